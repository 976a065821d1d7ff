"""How large an imported file may be."""

import os
from dataclasses import dataclass
from typing import IO, TypeAlias

from sdm_core.bits import MAX_BITS
from sdm_core.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

_UNITS = {
    "file_bytes": "bytes",
    "unpacked_bytes": "bytes unpacked",
    "pixels": "pixels",
    "rows": "rows",
    "width": "bits a pattern",
}
_NOT_A_SOURCE = "Give a path, a file's bytes, or a file opened in binary mode."


class TooLargeError(InputError):
    """A file is past one of the limits.

    Examples
    --------
    >>> read_bytes(b"0110", Limits(file_bytes=3))
    Traceback (most recent call last):
    sdm_core.files.limits.TooLargeError: The file is too large: the limit is 3 bytes.
    """


@dataclass(frozen=True)
class Limits:
    """The most that the importer accepts.

    A small file can unpack into a huge one, so each limit is checked before the allocation that it guards.
    `LIBRARY_LIMITS` has the defaults, and `APP_LIMITS` has lower ones, for a server that many people share.

    Parameters
    ----------
    file_bytes : int
        The size of the file itself.
    unpacked_bytes : int
        The contents of a workbook or of any other packed file, or the size of a table at four bytes a cell.
    pixels : int
        Of a picture, before it is resized.
    rows : int
        The number of patterns.
    width : int
        The bits in one pattern.

    Examples
    --------
    >>> from sdm_core import load_patterns
    >>> load_patterns(b"01101", limits=Limits(width=4))
    Traceback (most recent call last):
    sdm_core.files.limits.TooLargeError: The file is too large: the limit is 4 bits a pattern. ...
    """

    file_bytes: int = 2_000_000_000
    unpacked_bytes: int = 4_000_000_000
    pixels: int = 250_000_000
    rows: int = 5_000_000
    width: int = MAX_BITS

    def check(self, **amounts: int) -> None:
        """Raise `TooLargeError` if an amount is above its limit.

        Parameters
        ----------
        **amounts : int
            Each under the name of its limit.

        Examples
        --------
        >>> Limits(rows=10).check(width=8, rows=11)
        Traceback (most recent call last):
        sdm_core.files.limits.TooLargeError: The file is too large: the limit is 10 rows.
        """
        for name, amount in amounts.items():
            limit = getattr(self, name)
            if amount > limit:
                advice = " If one row holds several patterns, give their size." if name == "width" else ""
                raise TooLargeError(f"The file is too large: the limit is {limit:,} {_UNITS[name]}.{advice}")


LIBRARY_LIMITS = Limits()
APP_LIMITS = Limits(file_bytes=25_000_000, unpacked_bytes=64_000_000, pixels=52_000_000, rows=100_000, width=4096)


def read_bytes(source: Source, limits: Limits) -> bytes:
    """Return the contents of a file, however it is given, unless it is too large.

    Parameters
    ----------
    source : path, bytes or binary file
    limits : Limits

    Returns
    -------
    bytes

    Examples
    --------
    >>> import io
    >>> read_bytes(io.BytesIO(b"0110"), APP_LIMITS)
    b'0110'
    """
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif isinstance(source, str | os.PathLike):
        data = _read_path(source, limits)
    elif hasattr(source, "read"):
        data = source.read(limits.file_bytes + 1)  # one byte more shows that it is too large
        if not isinstance(data, bytes):
            raise InputError(_NOT_A_SOURCE)
    else:
        raise InputError(_NOT_A_SOURCE)
    limits.check(file_bytes=len(data))
    return data


def _read_path(path: str | os.PathLike[str], limits: Limits) -> bytes:
    """Read a file on disk, after a look at its size."""
    try:
        limits.check(file_bytes=os.path.getsize(path))
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot open {os.fspath(path)[:200]!r}: {error.strerror}.") from error
