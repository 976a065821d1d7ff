"""How large an imported file may be."""

import os
from dataclasses import dataclass
from typing import IO, TypeAlias

from sdm_core.bits import MAX_BITS
from sdm_core.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]


class TooLargeError(InputError):
    """A file is past one of the limits."""


@dataclass(frozen=True)
class Limits:
    """The most that the importer accepts. Each limit is checked before the allocation that it guards."""

    file_bytes: int = 2_000_000_000
    unpacked_bytes: int = 4_000_000_000  # a workbook's contents, or a table at four bytes a cell
    pixels: int = 250_000_000
    rows: int = 5_000_000
    width: int = MAX_BITS

    def check(self, **amounts: int) -> None:
        """Refuse an amount above the limit of the same name."""
        for name, amount in amounts.items():
            if amount > (limit := getattr(self, name)):
                unit = {"file_bytes": "bytes", "unpacked_bytes": "bytes unpacked", "width": "bits a pattern"}
                raise TooLargeError(f"The file is too large: the limit is {limit:,} {unit.get(name, name)}.")


LIBRARY_LIMITS = Limits()
APP_LIMITS = Limits(file_bytes=25_000_000, unpacked_bytes=64_000_000, pixels=52_000_000, rows=100_000, width=4096)


def read_bytes(source: Source, limits: Limits) -> bytes:
    """Return the contents of a path or an upload."""
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif not isinstance(source, str | os.PathLike):
        if not hasattr(source, "read") or not isinstance(data := source.read(limits.file_bytes + 1), bytes):
            raise InputError("Give a path, a file's bytes, or a file opened in binary mode.")
    else:
        try:
            limits.check(file_bytes=os.path.getsize(source))
            with open(source, "rb") as file:
                data = file.read()
        except OSError as error:
            raise InputError(f"Cannot open {os.fspath(source)[:200]!r}: {error.strerror}.") from error
    limits.check(file_bytes=len(data))
    return data
