"""A view as a link. Every setting is spelt out, so a link does not depend on any release's defaults."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import FOREIGN_PREFIXES, BaseSettings
from sdm_core.explorer.catalogue import MACHINE, PAGE_OF, PAGES, VIEWS, view_name
from sdm_core.explorer.comparisons import NO_COMPARISONS, Comparisons
from sdm_core.model import plain_errors

VERSION = "1"
MAX_LENGTH, MAX_UNPACKED = 6000, 1_000_000  # proxies refuse addresses over about 8,000 characters
_LONG, _PACKED = 200, ".z"


class Linked(NamedTuple):
    """What a link holds."""

    settings: BaseSettings
    comparisons: Comparisons


def query(settings: BaseSettings, comparisons: Comparisons = NO_COMPARISONS) -> str | None:
    """What follows the ``?``, or None if the work is too large for a link."""
    fields, room = {"v": VERSION, "view": view_name(settings)}, MAX_UNPACKED
    for name, value in (settings.model_dump(mode="json") | comparisons.as_json(settings)).items():
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        if len(text) <= _LONG:
            fields[name] = text
            continue
        room -= len(text.encode())
        if room < 0 or (packed := pack(text)) is None:
            return None
        fields[name + _PACKED] = packed
    encoded = urlencode(fields | {"end": 1})
    return encoded if len(encoded) <= MAX_LENGTH else None


def link(
    settings: BaseSettings, server: str = "http://localhost:8501", comparisons: Comparisons = NO_COMPARISONS
) -> str:
    """The whole address of a view on a server."""
    if (encoded := query(settings, comparisons)) is None:
        raise InputError("This work is too large for a link. Save it as a file.")
    return f"{server}/{PAGE_OF[view_name(settings)].path}?{encoded}"


def open_link(url: str) -> BaseSettings:
    """The settings that an address holds."""
    return read_link(url).settings


def read_link(url: str) -> Linked:
    """All that an address holds."""
    parts = urlsplit(url)
    view = view_at(parts.path.rstrip("/").rpartition("/")[2])
    return from_parameters(ours(parse_qsl(parts.query, keep_blank_values=True)), view)


def view_at(path: str) -> str:
    """The view that settings are for if a link names none. With settings, the bare address is the memory's."""
    return next((page.views[0].name for page in PAGES if path and page.path == path), MACHINE.name)


def ours(parameters: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Without what mail programs and embedding pages add: all that follows ``end``, and some known parameters."""
    kept: dict[str, str] = {}
    for name, text in parameters:
        if name == "end" and "v" in kept:
            return kept | {"end": text[:1]}
        is_repeat = name in kept and "v" in kept
        if not is_repeat and not name.startswith(FOREIGN_PREFIXES):
            kept[name] = text
    return kept


def from_parameters(parameters: Mapping[str, str], default_view: str) -> Linked:
    """The view in what `ours` gave. A link typed by hand, with no version, gets defaults for what it omits."""
    fields = dict(parameters)
    if sum(len(name) + len(text) for name, text in fields.items()) > MAX_LENGTH:
        raise InputError(f"The link is longer than the limit of {MAX_LENGTH:,} characters.")
    has_end = fields.pop("end", None) == "1"
    cut_short = "v" in fields and not has_end
    if (version := fields.pop("v", VERSION)) != VERSION:
        raise InputError(f"v: the link has format version {version[:20]!r}, and this release reads {VERSION}.")
    if cut_short:
        raise InputError("The link is cut short: it should finish with end=1.")
    if (view := fields.pop("view", default_view)) not in VIEWS:
        raise InputError(f"view: there is no view called {view[:40]!r}.")
    kind = VIEWS[view].settings
    texts = {
        name.removesuffix(_PACKED): unpack(name, text) if name.endswith(_PACKED) else text
        for name, text in fields.items()
    }
    plain = {name for name, field in kind.model_fields.items() if isinstance(field.default, str)}
    values = {name: text if name in plain else from_json(text) for name, text in texts.items()}
    compared = {name: values.pop(name) for name in ("pins", "sweep") if name in values}
    with plain_errors():
        settings = kind(**kind.migrated(values) if "v" in parameters else values)
    return Linked(settings, Comparisons.from_json(compared, settings))


def pack(text: str) -> str | None:
    """A long text as a link holds it, or None as soon as it turns out too long for one."""
    data, packer, packed = text.encode(), zlib.compressobj(), b""
    for start in range(0, len(data), 2**14):
        if (
            len(packed := packed + packer.compress(data[start : start + 2**14])) > MAX_LENGTH
            or len(data) > MAX_UNPACKED
        ):
            return None
    return base64.urlsafe_b64encode(packed + packer.flush()).decode().rstrip("=")


def unpack(name: str, text: str) -> str:
    """Undo `pack`, for the parameter of that name."""
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), MAX_UNPACKED + 1)
        if len(data) <= MAX_UNPACKED and unpacker.eof:
            return data.decode()
    except (zlib.error, ValueError):
        data = b""
    fault = f"unpacks to more than {MAX_UNPACKED:,} bytes" if len(data) > MAX_UNPACKED else "is cut short or damaged"
    raise InputError(f"{name[:40].removesuffix(_PACKED)}: this part of the link {fault}.")


def from_json(text: str) -> Any:
    """A text that is not JSON stays a text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text  # the field's own check then says what it wanted
