"""What kind of file some bytes are."""

from typing import Literal, TypeAlias

FileKind: TypeAlias = Literal["png", "jpeg", "npy", "zip", "pickle", "document", "text"]

_FIRST_BYTES: dict[FileKind, tuple[bytes, ...]] = {
    "png": (b"\x89PNG",),
    "jpeg": (b"\xff\xd8\xff",),
    "npy": (b"\x93NUMPY",),
    "zip": (b"PK\x03\x04",),
    "pickle": (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),  # one for each protocol
    "document": (b"%PDF", b"{\\rtf"),
}


def kind_of(data: bytes) -> FileKind:
    r"""Tell the kind of a file from its first bytes, since its name may be missing or wrong.

    Parameters
    ----------
    data : bytes
        The file's contents.

    Returns
    -------
    {"png", "jpeg", "npy", "zip", "pickle", "document", "text"}
        An XLSX workbook is a ``"zip"``, and PDF and RTF are each a ``"document"``. Plain text has no mark of its own,
        so whatever is not recognised is ``"text"``.

    Examples
    --------
    >>> kind_of(b"\x89PNG\r\n"), kind_of(b"0110\n1100")
    ('png', 'text')
    """
    for kind, first_bytes in _FIRST_BYTES.items():
        if data.startswith(first_bytes):
            return kind
    return "text"
