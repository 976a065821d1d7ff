"""A grid of shades as a PNG. A drawing has dozens of tiny ones, on which an image library is several times slower."""

import struct
import zlib

import numpy as np

from sdm_core.bits import Array

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS_PER_PIXEL, _WITH_PALETTE = 8, 3


def encode(levels: Array, palette: bytes) -> bytes:
    """Make a PNG file with one pixel a cell.

    Parameters
    ----------
    levels : ndarray of uint8, shape (rows, columns)
        Each cell's place in the palette.
    palette : bytes
        Red, green, blue and opacity for each level.

    Returns
    -------
    bytes

    Examples
    --------
    >>> encode(np.zeros((2, 3), np.uint8), bytes([255, 0, 0, 255]))[1:4]
    b'PNG'
    """
    rows, columns = levels.shape
    lines = np.zeros((rows, 1 + columns), np.uint8)  # each begins with a 0, which says that it is not filtered
    lines[:, 1:] = levels
    colours = bytearray(palette)
    del colours[3::4]
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", columns, rows, _BITS_PER_PIXEL, _WITH_PALETTE, 0, 0, 0),
        b"PLTE": bytes(colours),
        b"tRNS": palette[3::4],
        b"IDAT": zlib.compress(lines.tobytes(), level=1),
        b"IEND": b"",
    }
    return _SIGNATURE + b"".join(_chunk(name, content) for name, content in chunks.items())


def _chunk(name: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))
