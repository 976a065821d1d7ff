"""The panels for bringing one's own patterns and ratings: choose a file, see what was understood, and take it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

import streamlit as st

from sdm_core._wording import count_of, listing
from sdm_core.bits import format_bits
from sdm_core.errors import InputError
from sdm_core.experiments._shared.pattern_set import PatternSet, most_patterns
from sdm_core.explorer.catalogue import R, S
from sdm_core.explorer.changes import resized
from sdm_core.figures.drawing import Drawing
from sdm_core.figures.tiles import tile
from sdm_core.files._readers.formats import kind_of
from sdm_core.files.patterns import APP_LIMITS, Patterns, Survey, load_patterns, survey
from sdm_core.model import plain_errors
from sdm_core.ui import components, running
from sdm_core.ui.screen import Screen

T = TypeVar("T")
_PREVIEWED, _COLUMNS_TO_PICK = 10, 100
UPLOAD_MB = APP_LIMITS.file_bytes // 10**6


@dataclass(frozen=True)
class _Parsed(Generic[T]):
    value: T
    nbytes: int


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
) -> None:
    """If the panel is open, draw it. ``take(settings, patterns)`` gives the settings that use them."""
    if screen.tab.panel != "import":
        return
    panel = screen.above.container(border=True)
    with panel:
        components.notes("import.start", ("note", "Nothing is stored until you confirm the preview."), reveal=True)
    source, preview = panel.columns([2, 3], gap="medium")
    screen.buttons("close", screen.button("Cancel", lambda _: setattr(screen.tab, "panel", None)), where=panel)
    with source:
        upload = st.file_uploader(
            "Patterns: TXT, CSV, TSV, XLSX, NPY, PNG or JPEG", key="patterns.file", max_upload_size=UPLOAD_MB
        )
        text = (
            ""
            if upload
            else st.text_area(
                "Or paste them, one to a line, and press Ctrl+Enter",
                key="patterns.text",
                max_chars=2_000_000,
                placeholder="0110…",
            )
        )
    with preview:
        if not upload and not text.strip():
            st.caption("What is understood will appear here. Up to 2,000 patterns can be kept.")
            return
        data, identity = (upload.getvalue(), upload.file_id) if upload else (text.encode(), str(hash(text)))
        parse = partial(parse_upload, screen, data, identity)
        try:
            with source:
                options = _options(parse(survey), identity, image_shape)
            with plain_errors():
                found = parse(load_patterns, **options)
                if found.weights is not None and not uses_weights:
                    found = replace(found, weights=None, notes=[*found.notes, "This page does not use weights."])
                _offer(screen, found, verb, take, identity)
        except InputError as error:
            components.notes("import.error", ("problem", str(error)))


def parse_upload(screen: Screen[S, R], data: bytes, identity: str, read: Callable[..., T], **options: Any) -> T:
    """As a job, so that it counts against the budget and is not repeated. The key is private to this visitor."""

    def run(_: object) -> _Parsed[T]:
        value = read(data, limits=APP_LIMITS, **options)
        return _Parsed(value, value.bits.nbytes if isinstance(value, Patterns) else len(data))

    is_compressed = kind_of(data) in ("zip", "png", "jpeg")
    needs = min(running.JOBS.budget, 25 * len(data) + (4 * APP_LIMITS.unpacked_bytes if is_compressed else 0))
    key = screen.tab.token, identity, read.__name__, repr(options)
    return running.result_of(screen.channel, read.__name__, key, needs, run).value


def _options(found: Survey, identity: str, image_shape: tuple[int, int]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if found.kind == "table" and len(found.columns) > 1:
        options = _columns(found, identity)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = "{}×{}".format(*image_shape) if found.kind == "image" else ""
        shape = st.text_input("Rows × columns", usual, key=f"shape.{identity}", placeholder="automatic")
        options["threshold"] = st.number_input(
            "Threshold", value=None, key=f"threshold.{identity}", placeholder="automatic", format="%g"
        )
        options["invert"] = st.toggle("Invert", key=f"invert.{identity}")
    if shape.strip() and not (sides := re.fullmatch(r"\s*(\d{1,5})\s*[x×*, ]\s*(\d{1,5})\s*", shape.lower())):
        raise InputError("Write the shape as rows × columns, such as 28x28.")
    return options | {"size": (int(sides[1]), int(sides[2])) if shape.strip() and sides else None}


def _columns(found: Survey, identity: str) -> dict[str, Any]:
    names = found.columns
    with st.container(horizontal=True):
        label, weight = (
            st.selectbox(
                title,
                names,
                names.index(usual) if usual else None,
                key=f"{title}.{identity}",
                placeholder="none",
                width=150,
            )
            for title, usual in (("Labels in", found.label), ("Frequencies in", found.weight))
        )
    if len(names) <= _COLUMNS_TO_PICK:
        bits = st.multiselect("Bits in", names, found.bit_columns, key=f"bits.{identity}")
    else:
        usual = set(found.bit_columns)
        left_out = set(
            st.multiselect("Not bits", names, [name for name in names if name not in usual], key=f"bits.{identity}")
        )
        bits = [name for name in names if name not in left_out]
    chosen = set(bits) - {label, weight}
    return {
        "columns": [index for index, name in enumerate(names) if name in chosen],
        "label": label or "",
        "weight": weight or "",
    }


def _offer(screen: Screen[S, R], found: Patterns, verb: str, take: Callable[[S, PatternSet], S], identity: str) -> None:
    total, width = found.bits.shape
    facts = [f"Found {count_of(total, 'pattern')} of {count_of(width, 'bit')}."]
    facts += [f"Labels: {listing(label[:20] for label in found.labels)}." if found.labels else "No labels."]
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
    most = count = min(total, most_patterns(width))
    if total > 1:
        count = st.number_input(
            f"How many rows to take (at most {most:,})",
            1,
            most,
            min(most, 200),
            key=f"count.{identity}.{most}",
            width=260,
        )
    weights = None if found.weights is None else found.weights[:count]
    chosen, tab = PatternSet.of(found.bits[:count], found.labels[:count], found.shape, weights), screen.tab

    taken = take(screen.settings, chosen)
    if changes := resized(screen.settings, taken):
        components.notes("import.changes", ("note", f"To suit them, {listing(changes)}."))
    lost = tab.session.would_lose(taken)
    label = f"{verb} {count_of(count, 'pattern')}"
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
