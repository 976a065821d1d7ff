"""JSON cut into pieces that are named after their contents.

Every large value becomes a piece, and leaves ``{"#": name}`` in its place. So a hundred steps of history that all
contain one import hold that import once, and refer to it.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sdm_core.errors import InputError

_LARGE = 400  # characters
_MOST_JOINED = 50_000_000  # characters; more than one page's work may hold


class Pieces(NamedTuple):
    """One JSON value."""

    root: str  # the name of the outermost piece
    texts: Mapping[str, str]  # of all its pieces, by name


def split(value: object, known: Mapping[str, str]) -> Pieces:
    """Cut a value up. A piece that is ``known`` already is shared, and not held a second time."""
    texts: dict[str, str] = {}

    def keep(text: str) -> str:
        name = hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
        texts[name] = known.get(name, text)
        return name

    def shrink(value: object) -> object:
        if isinstance(value, dict):
            value = {key: shrink(item) for key, item in value.items()}
        elif isinstance(value, list):
            value = [shrink(item) if isinstance(item, dict) else item for item in value]
        elif not isinstance(value, str):
            return value
        text = _dumps(value)
        return {"#": keep(text)} if len(text) > _LARGE else value

    return Pieces(keep(_dumps(shrink(value))), texts)


def gather(root: str, known: Mapping[str, str], found: dict[str, Pieces]) -> Pieces:
    """Pick out the pieces of one value. ``found`` remembers the answers, so that no piece is searched twice."""
    if root not in found:
        if root not in known:
            raise InputError("A part of it is missing.")
        texts = {root: known[root]}
        found[root] = Pieces(root, texts)
        for rest in known[root].split('{"#":"')[1:]:  # within a JSON text, quotation marks are escaped
            texts |= gather(rest.partition('"')[0], known, found).texts
    return found[root]


def join(pieces: Pieces) -> Any:
    """Put a value together again."""
    room = _MOST_JOINED

    def expand(value: dict[str, Any]) -> Any:
        nonlocal room
        if value.keys() != {"#"}:
            return value
        room -= len(pieces.texts[value["#"]])
        if room < 0:
            raise InputError("It is larger than any work can be.")
        return json.loads(pieces.texts[value["#"]], object_hook=expand)

    return expand({"#": pieces.root})


def _dumps(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
