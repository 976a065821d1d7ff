"""The most room that reading a file can take, so that a server can set it aside first."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import NamedTuple

from sdm_core.errors import InputError
from sdm_core.files._progress import report
from sdm_core.files._readers import pictures, unpacked
from sdm_core.files._readers.formats import PICTURES, format_of
from sdm_core.files.limits import Limits

_LIBRARIES = 4_000_000  # their buffers
_PER_PIXEL = 20  # four bytes in each of a few copies: decoded, turned upright, and laid on paper
_PER_WEBP_PIXEL = 24  # its decoder keeps two more
_PER_CHARACTER = 50  # at worst, every few characters are a text of their own in Python
_PER_CELL = 6  # of a table, in which short rows are filled up to the longest
_PER_ARRAY_BYTE = 12
_PER_ITEM = 200  # of a list
_MAT_PROCESS = 100_000_000  # another Python, with SciPy
_TIGHTEST_PACKING = 1100  # of deflate


class _Needs(NamedTuple):
    passing: int  # while one file is read
    kept: int  # for its patterns


def bytes_to_size_up(data: bytes, limits: Limits) -> int:
    """What `bytes_to_read` itself takes."""
    name = format_of(data)
    if name == "gzip":
        return 4 * min(limits.unpacked_bytes, _TIGHTEST_PACKING * len(data)) + _LIBRARIES
    return (12 if name == "ZIP" else 2) * len(data)


def bytes_to_read(files: Sequence[bytes], limits: Limits) -> int:
    """The peak while files are read in turn as one set, from their formats and from the sizes in their headers."""
    needs = [_for_file(data, limits) for data in files]
    for_patterns = min(sum(each.kept for each in needs), limits.rows * (limits.width + _PER_ITEM))
    return _LIBRARIES + max(each.passing for each in needs) + 2 * for_patterns  # joining them makes a copy


def bytes_of(found: object) -> int:
    """About how much room is taken by what was read: its arrays, and its lists of labels and the like."""
    parts = vars(found).values() if is_dataclass(found) else [found]
    return sum(_PER_ITEM * len(part) if isinstance(part, list) else getattr(part, "nbytes", 0) for part in parts)


def _for_file(data: bytes, limits: Limits) -> _Needs:
    report()
    try:
        passing, kept = _for_contents(*unpacked(data, limits), limits)
    except InputError:  # reading it will fail as early, and say why
        passing = kept = 0
    return _Needs(bytes_to_size_up(data, limits) + passing, kept)


def _for_contents(data: bytes, name: str, limits: Limits) -> _Needs:
    most_cells = limits.unpacked_bytes // 4
    if name in PICTURES:
        # A later frame may be larger than the first, and is checked only against the limit.
        pixels, frames = pictures.pixels_and_frames(data, name, limits)
        pixels = pixels if frames == 1 or name in ("PNG", "WebP") else limits.pixels // frames
        return _Needs(pixels * (_PER_WEBP_PIXEL if name == "WebP" else _PER_PIXEL), frames * (limits.width + _PER_ITEM))
    if name == "text":
        lines = 1 + data.count(b"\n") + data.count(b"\r") + data.count(b"[") + data.count(b";")
        cells = min(most_cells, lines * min(len(data), limits.width))
        return _Needs(_PER_CHARACTER * len(data) + _PER_CELL * cells, len(data))
    if name == "MAT":
        size = min(limits.unpacked_bytes, _TIGHTEST_PACKING * len(data))
        return _Needs(_MAT_PROCESS + _PER_ARRAY_BYTE * size, size)
    size = len(data)
    if name in ("XLSX", "NPZ"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if name == "XLSX":  # a cell of a few characters may stand far to the right
        return _Needs(_PER_CHARACTER * size + _PER_CELL * min(most_cells, size // 20 * limits.width), size)
    return _Needs(_PER_ARRAY_BYTE * size, size)
