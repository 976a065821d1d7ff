"""Tell a file's format from its contents, since its name may be missing or wrong."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from sdm_core.errors import InputError
from sdm_core.files.limits import Limits

PICTURES = ("PNG", "JPEG", "GIF", "BMP", "WebP", "Netpbm")

_GAP = rb"(?:\s|#[^\n]*\n)++"  # between the numbers of a Netpbm header
_FIRST_BYTES = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM....\0\0\0\0",
    "WebP": rb"RIFF....WEBP",
    "Netpbm": rb"(?:P[4-6]|P[1-3](?![^#]*\n[A-Za-z]))" + (_GAP + rb"[1-9]\d{0,4}") * 2 + rb"\s(?![01 ]*\r?\nP\d)",
    "NPY": rb"\x93NUMPY",
    "MAT": rb"MATLAB 5",
    "IDX": rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]",
    "gzip": rb"\x1f\x8b",
    "ZIP": rb"PK\x03\x04",
    "a pickle": rb"\x80[\x02-\x05]",
    "a MAT file of version 4": rb"[\0\x0a\x14\x1e\x28\x32]\0{3}.{8}\0{4}.\0{3}[A-Za-z]",  # type, shape, real, name
    "a MAT file of version 7.3": rb"MATLAB 7",
    "an HDF5 file": rb"\x89HDF",
    "a Parquet file": rb"PAR1\x15",
    "an old Excel or Word file": rb"\xd0\xcf\x11\xe0",
    "a PDF": rb"%PDF",
    "an RTF document": rb"\{\\rtf",
    "a TIFF picture": rb"II\*\0|MM\0\*",
    "a HEIC or AVIF picture": rb"....ftyp",
    "an SVG picture": rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<svg",
    "an HTML or XML page": rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|table))",
    "JSON": rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"',
    "a Weka ARFF file": rb"(?i:(?:%[^\n]*\n|\s)*+@relation)",
    "an archive": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar",
}
_ZIP_MEMBERS = {
    "XLSX": r"xl/workbook\.xml",
    "NPZ": r".*\.npy",
    "an OpenDocument file": "mimetype",
    "a Word document": "word/.*",
    "a PyTorch file": r".*data\.pkl",
}
_INSTEAD = {  # of the formats that are not read
    "a pickle": "It is never opened, since it can run code. Save the patterns as NPY or CSV.",
    "a PyTorch file": "It is never opened, since it can run code. Save the patterns as NPY.",
    "a MAT file of version 4": "Save it again with save(..., '-v7'), or as CSV.",
    "a MAT file of version 7.3": "Save it again with save(..., '-v7'), or as CSV.",
    "an HDF5 file": "Save the patterns as NPY or CSV.",
    "a Parquet file": "Save it as CSV.",
    "an old Excel or Word file": "Save it as XLSX, CSV or plain text.",
    "an OpenDocument file": "Save it as XLSX, CSV or plain text.",
    "a Word document": "Save it as plain text.",
    "a PDF": "Copy the patterns into plain text, or save a picture as PNG.",
    "an RTF document": "Save it as plain text.",
    "a TIFF picture": "Save it as PNG.",
    "a HEIC or AVIF picture": "Save it as PNG or JPEG.",
    "an SVG picture": "Save it as PNG.",
    "an HTML or XML page": "Save the table as CSV. If this was a download, fetch the raw file instead.",
    "JSON": "Save the patterns as CSV or NPY, or paste just their list.",
    "a Weka ARFF file": "Save it as CSV.",
    "an archive": "Unpack it, and choose the files that are in it.",
}


def format_of(data: bytes) -> str:
    """The name of a format. Plain text has no mark of its own, so whatever is not recognised is "text"."""
    start = data[:20_000]
    return next((name for name, mark in _FIRST_BYTES.items() if re.match(mark, start, re.DOTALL)), "text")


def readable_format(data: bytes, limits: Limits) -> str:
    """`format_of`, with a look inside a ZIP file. A format that is not read is refused by name."""
    name = format_of(data)
    if name == "ZIP":
        with refusing_damage("file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
        limits.check(unpacked_bytes=sum(member.file_size for member in members))
        kinds = (
            kind for kind, path in _ZIP_MEMBERS.items() for member in members if re.fullmatch(path, member.filename)
        )
        name = next(kinds, "an archive")
    if name in _INSTEAD:
        raise InputError(f"The file is {name}, which cannot be read. {_INSTEAD[name]}")
    return name


@contextmanager
def refusing_damage(what: str) -> Iterator[None]:
    """For calls into other libraries only, whose decoders fail in many ways."""
    try:
        yield
    except Exception as error:
        raise InputError(f"The {what} is damaged or cut short.") from error
