"""Patterns drawn as small pictures."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.figures import style
from sdm_core.figures.drawing import INK, Attributes, Panel, shorten

MARKS = "Wrong bits: a dot is ink that should not be there, and a cross is ink that is missing."

# SVG paths that start at the top left corner of a cell that is 1 wide.
_SQUARE = "h1v1h-1z"
_DOT = "m.5 .5h0"  # a line of no length, which its round ends make a dot
_CROSS = "m.2 .2l.6 .6m0-.6l-.6 .6"

_TOP = 20  # of the picture, under its title
_LETTER_WIDTH = 7  # in the title
_EMPTY_HEIGHT = 22  # the least that holds the words "empty read"


def tile(
    title: str, bits: Array | None, shape: tuple[int, int], size: int, truth: Array | None = None, note: str = ""
) -> Panel:
    """Draw a pattern as a picture under its title.

    Parameters
    ----------
    title : str
    bits : ndarray of shape (rows * columns,), or None
        The pattern, row by row. None stands for an empty read.
    shape : tuple of int
        The picture's rows and columns.
    size : int
        The panel's width, in pixels.
    truth : ndarray of shape (rows * columns,), optional
        What the pattern should be. Wrong bits are then marked, as `MARKS` explains, and counted.
    note : str
        What to write under the picture, in place of that count.

    Returns
    -------
    Panel

    Examples
    --------
    >>> panel = tile("Cue", np.array([1, 0, 0, 0]), (2, 2), 60, truth=np.array([1, 0, 0, 1]))
    >>> "1 bit off" in panel.svg()
    True
    """
    rows, columns = shape
    cell = (size - 2) / max(shape)
    width = columns * cell
    height = rows * cell
    left = (size - width) / 2
    if bits is None:
        height = max(height, _EMPTY_HEIGHT)
    elif truth is not None and not note:
        wrong = np.count_nonzero(bits != truth)
        note = f"{count_of(wrong, 'bit')} off" if wrong else "exact"

    room_for_text = 40 if note else 22
    panel = Panel(size, round(height) + room_for_text)
    panel.text(size / 2, 9, shorten(title, size // _LETTER_WIDTH), 13)
    panel.text(size / 2, height + 31, note, 13)
    panel.frame(left, _TOP, width, height)
    if bits is None:
        panel.text(size / 2, _TOP + height / 2, "empty read", 12)
    else:
        transform = f"translate({left:.2f} {_TOP}) scale({cell:.3f})"
        _draw_bits(panel, bits, bits if truth is None else truth, columns, transform)
    return panel


def _draw_bits(panel: Panel, bits: Array, truth: Array, columns: int, transform: str) -> None:
    """Draw right ink as squares, extra ink as dots, and missing ink as crosses."""
    panel.add("path", d=_path(bits & truth, columns, _SQUARE), transform=transform, shape_rendering="crispEdges")
    if (bits != truth).any():
        extra = bits > truth
        missing = bits < truth
        pen: Attributes = {"transform": transform, "stroke": style.WRONG, "stroke_linecap": "round"}
        panel.add("path", d=_path(extra, columns, _DOT), stroke_width=0.85, **pen)
        panel.add("path", d=_path(missing, columns, _CROSS), stroke_width=0.2, **pen)


def shade(panel: Panel, box: tuple[float, float, float], shares: Array, shape: tuple[int, int]) -> None:
    """Draw probabilities as shades of ink, to the nearest tenth.

    Parameters
    ----------
    panel : Panel
        Where to draw.
    box : tuple of float
        The x, y and side of a square that the picture fits in.
    shares : ndarray, shape (rows * columns,)
        The probability that each bit is on, row by row.
    shape : tuple of int
        The picture's rows and columns.

    Examples
    --------
    >>> panel = Panel(40, 40)
    >>> shade(panel, (0, 0, 40), np.array([0, 0.5, 0.51, 1]), (2, 2))
    >>> panel.svg().count("<path")  # one for each shade
    3
    """
    x, y, side = box
    _, columns = shape
    transform = f"translate({x} {y}) scale({side / max(shape):.3f})"
    tenths = np.rint(shares * 10)
    for level in np.unique(tenths):
        panel.add(
            "path",
            d=_path(tenths == level, columns, _SQUARE),
            transform=transform,
            fill=INK,
            fill_opacity=0.06 + 0.094 * float(level),  # from faint to solid
            shape_rendering="crispEdges",
        )


def _path(bits: Array, columns: int, mark: str) -> str:
    """One SVG path that repeats a mark in every cell whose bit is on."""
    return "".join(f"M{index % columns} {index // columns}{mark}" for index in np.flatnonzero(bits).tolist())
