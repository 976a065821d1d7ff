"""The panels for bringing one's own patterns and ratings: choose a file, see what was understood, and take it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from sdm_core._wording import count_of, listing
from sdm_core.bits import format_bits
from sdm_core.errors import InputError
from sdm_core.experiments._shared.pattern_set import PatternSet, most_patterns
from sdm_core.explorer.catalogue import R, S
from sdm_core.explorer.changes import resized
from sdm_core.figures.drawing import Drawing
from sdm_core.figures.tiles import tile
from sdm_core.files._footprint import bytes_to_read, bytes_to_size_up
from sdm_core.files._readers import sheets_of
from sdm_core.files._readers.formats import PICTURES, format_of
from sdm_core.files._tables.table import SPARE_COLUMNS
from sdm_core.files.choices import AmbiguousFileError
from sdm_core.files.patterns import APP_LIMITS, Patterns, load_patterns, survey
from sdm_core.model import plain_errors
from sdm_core.ui import components
from sdm_core.ui.import_options import Options, columns
from sdm_core.ui.screen import Screen
from sdm_core.ui.uploading import read_as_job

T = TypeVar("T")
_PREVIEWED = 10
_FORMATS = "TXT, CSV, TSV, XLSX, NPY, NPZ, MAT, IDX, PNG, JPEG, GIF, BMP, WebP, PBM, PGM or PPM. Any may be gzipped."
UPLOAD_MB = APP_LIMITS.file_bytes // 10**6


def opener(screen: Screen[S, R], label: str) -> str:
    """The button that opens and closes this view's panel."""
    tab = screen.tab

    def toggle(_: S) -> None:
        tab.panel = None if tab.panel == "import" else "import"

    return screen.button(label, toggle, pressed=tab.panel == "import")


def patterns(
    screen: Screen[S, R],
    verb: str,
    take: Callable[[S, PatternSet], S],
    image_shape: tuple[int, int],
    uses_weights: bool = True,
    adds_to: PatternSet | None = None,
) -> None:
    """If the panel is open, draw it. ``take(settings, patterns)`` gives the settings that use them.

    ``adds_to`` is a set that patterns of its own shape would join, and so share its limit with.
    """
    if screen.tab.panel != "import":
        return
    panel = screen.above.container(border=True)
    with panel:
        components.notes("import.start", ("note", "Nothing is stored until you confirm the preview."), reveal=True)
    source, preview = panel.columns([2, 3], gap="medium")
    screen.buttons("close", screen.button("Cancel", lambda _: setattr(screen.tab, "panel", None)), where=panel)
    with source:
        files, identity = _files()
    if not files:
        preview.caption("What is understood will appear here. Up to 2,000 patterns can be kept.")
        return
    formats = {format_of(data) for data in files.values()}
    options = Options(identity, is_text="text" in formats, usual_size=image_shape if formats & set(PICTURES) else None)
    with preview:
        try:
            with plain_errors():
                if found := _load(screen, files, identity, options):
                    if found.weights is not None and not uses_weights:
                        found = replace(found, weights=None, notes=[*found.notes, "This page does not use weights."])
                    _offer(screen, found, verb, take, identity, adds_to)
        except AmbiguousFileError as error:
            components.notes("import.error", ("problem", options.ask(error)))
        except InputError as error:
            components.notes("import.error", ("problem", str(error)))
    options.draw(source)


def _files() -> tuple[dict[str, bytes], str]:
    """What was uploaded or pasted, by name, and a text that changes whenever that does."""
    label = "Patterns: text, a table, an array, or several pictures"
    if uploads := st.file_uploader(
        label, accept_multiple_files=True, key="patterns.file", max_upload_size=UPLOAD_MB, help=_FORMATS
    ):
        files: dict[str, bytes] = {}
        for place, upload in enumerate(uploads, 1):
            files[upload.name if upload.name not in files else f"{place} {upload.name}"] = upload.getvalue()
        return files, str(hash(tuple(upload.file_id for upload in uploads)))
    text = st.text_area(
        "Or paste them, and press Ctrl+Enter", key="patterns.text", max_chars=2_000_000, placeholder="0110…"
    )
    return ({"": text.encode("utf-8-sig", "replace")} if text.strip() else {}), str(hash(text))


def _load(screen: Screen[S, R], files: dict[str, bytes], identity: str, options: Options) -> Patterns | None:
    """The patterns; or None while the visitor has yet to settle a table's columns."""
    first = next(iter(files.values()))
    if len(files) > 1 or format_of(first) in PICTURES:
        return parse_upload(screen, files, identity, load_patterns, **options.reading(), **options.shading())
    if format_of(first) == "ZIP" and len(sheets := parse_upload(screen, first, identity, sheets_of)) > 1:
        options.offer("sheet", sheets)
    chosen: dict[str, Any] | None = {}
    found = parse_upload(screen, first, identity, survey, **options.reading())
    if 1 < len(found.columns) <= APP_LIMITS.width + SPARE_COLUMNS:
        chosen = columns(found, identity)
    if chosen is None:
        return None
    return parse_upload(screen, first, identity, load_patterns, **options.reading(), **options.shading(), **chosen)


def parse_upload(
    screen: Screen[S, R], source: bytes | dict[str, bytes], identity: str, read: Callable[..., T], **options: Any
) -> T:
    """Read it as a job. A job before that finds how much room it takes."""
    files = [source] if isinstance(source, bytes) else list(source.values())
    channel, name, key = screen.channel, read.__name__, (identity, repr(options))
    to_size_up = max(bytes_to_size_up(data, APP_LIMITS) for data in files)
    needs = read_as_job(channel, f"size for {name}", key, to_size_up, partial(bytes_to_read, files, APP_LIMITS))
    return read_as_job(channel, name, key, needs, partial(read, source, limits=APP_LIMITS, **options))


def _counted(labels: Iterable[str]) -> list[str]:
    """Each label once, with how often it occurs if it is repeated."""
    return [label[:20] + (f" (×{count:,})" if count > 1 else "") for label, count in Counter(labels).items()]


def _offer(
    screen: Screen[S, R],
    found: Patterns,
    verb: str,
    take: Callable[[S, PatternSet], S],
    identity: str,
    adds_to: PatternSet | None,
) -> None:
    total, width = found.bits.shape
    facts = [f"Found {count_of(total, 'pattern')} of {count_of(width, 'bit')}."]
    facts += [f"Labels: {listing(_counted(found.labels))}." if found.labels else "No labels."]
    facts += [] if found.threshold is None else [f"Grey levels were cut at {found.threshold:g}."]
    components.notes("import.facts", ("note", " ".join(facts + found.notes)))
    first = PatternSet.of(found.bits[:_PREVIEWED], found.labels[:_PREVIEWED], found.shape)
    if found.shape or math.isqrt(width) ** 2 == width or width > 64:
        panels = [tile(label, bits, first.shape, 60) for label, bits in zip(first.labels, first.bits, strict=True)]
        components.figure("import.preview", Drawing("Preview", panels))
    else:
        st.code(
            "\n".join(
                f"{format_bits(bits)}  {label}" for label, bits in zip(first.labels[:5], first.bits, strict=False)
            ),
            language=None,
        )
    kept = len(adds_to.labels) if adds_to and adds_to.shape == first.shape else 0
    if kept == most_patterns(width):
        raise InputError(f"You have {kept:,} patterns of this size, which is the limit. Remove some first.")
    most = count = min(total, most_patterns(width) - kept)
    if total > 1:
        count = st.number_input(
            f"How many patterns to take (at most {most:,})",
            1,
            most,
            most,
            key=f"count.{identity}.{most}",
            width=260,
        )
    weights = None if found.weights is None else found.weights[:count]
    chosen, tab = PatternSet.of(found.bits[:count], found.labels[:count], found.shape, weights), screen.tab

    taken = take(screen.settings, chosen)
    if changes := resized(screen.settings, taken):
        components.notes("import.changes", ("note", f"To suit them, {listing(changes)}."))
    lost = tab.session.would_lose(taken)
    label = f"{verb} {count_of(count, 'pattern')}" if count == total else f"{verb} the first {count:,} of {total:,}"
    if lost:
        components.notes(
            "import.loss", ("problem", f"These would take the place of {listing(lost.values())}. You could undo it.")
        )
        label += " in place of mine"

    def accept(settings: S) -> S | None:
        """Closing the panel also makes a second click harmless."""
        if tab.panel != "import":
            return None
        new, tab.panel = take(settings, chosen), None
        return new

    screen.buttons("accept", screen.button(label, accept, "accept", replaces=lost, primary=True), where=st.container())
