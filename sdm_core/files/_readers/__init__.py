"""One small reader for each format of file. Each loads its library only when it is needed."""

import gzip
import io

from sdm_core.errors import InputError
from sdm_core.files._progress import report
from sdm_core.files._readers import arrays, grids, pictures, text, workbook
from sdm_core.files._readers.arrays import Numbers
from sdm_core.files._readers.formats import PICTURES, readable_format, refusing_damage
from sdm_core.files._readers.grids import Grids
from sdm_core.files._readers.pictures import Picture
from sdm_core.files._tables.table import Table
from sdm_core.files.choices import Reading
from sdm_core.files.limits import Limits

_ARRAY_READERS = {"NPY": arrays.read_npy, "NPZ": arrays.read_npz, "MAT": arrays.read_mat, "IDX": arrays.read_idx}


def read(data: bytes, reading: Reading) -> Table | Grids | Numbers | Picture:
    """What a file holds, before anything is decided about bits, labels and weights."""
    data, name = unpacked(data, reading.limits)
    if name in PICTURES:
        return pictures.read(data, name, reading.limits)
    if name in _ARRAY_READERS:
        return _ARRAY_READERS[name](data, reading)
    if name == "XLSX":
        table = workbook.read(data, reading)
        return grids.read(table.numbered_lines(), table.notes, reading) or table
    contents, notes = text.decode(data, reading.encoding)
    return grids.read(text.numbered_lines(contents), notes, reading) or text.read_table(contents, notes, reading)


def read_table(data: bytes, reading: Reading) -> Table:
    """A workbook or delimited text, and nothing else."""
    data, name = unpacked(data, reading.limits)
    if name == "XLSX":
        return workbook.read(data, reading)
    if name != "text":
        raise InputError(f"The file is in the format {name}, but a table is needed. Use CSV or XLSX.")
    return text.read_table(*text.decode(data, reading.encoding), reading)


def sheets_of(data: bytes, limits: Limits) -> list[str]:
    """The names of a workbook's visible sheets; none for any other file."""
    data, name = unpacked(data, limits)
    return workbook.sheet_names(data) if name == "XLSX" else []


def unpacked(data: bytes, limits: Limits) -> tuple[bytes, str]:
    """A file's contents, out of their gzip wrapping if they have one, and the name of their format."""
    if (name := readable_format(data, limits)) != "gzip":
        return data, name
    contents, file = bytearray(), gzip.GzipFile(fileobj=io.BytesIO(data))
    while True:
        with refusing_damage("gzip file"):
            part = file.read(2**22)
        if not part:
            break
        report()
        contents += part
        limits.check(unpacked_bytes=len(contents))
    if (name := readable_format(data := bytes(contents), limits)) == "gzip":
        raise InputError("The file is gzipped twice. Unpack it first.")
    return data, name
