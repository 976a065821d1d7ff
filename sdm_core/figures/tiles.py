"""Patterns drawn as small pictures."""

from dataclasses import dataclass

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.figures import style
from sdm_core.figures.drawing import INK, Attributes, Panel, shorten, signed

MARKS = "Wrong bits: a dot is ink that should not be there, and a cross is ink that is missing."
SHADES = "Blue counts for ink, and orange against."
GAP = "Hatched pixels are unknown."

# SVG paths that start at the top left corner of a cell that is 1 wide.
_SQUARE = "h1v1h-1z"
_DOT = "m.5 .5h0"  # a line of no length, which its round ends make a dot
_CROSS = "m.2 .2l.6 .6m0-.6l-.6 .6"
_HATCH = "m0 1l1-1"

_TOP = 20  # of the picture, under its title
_NOTE_HEIGHT = 20  # under the picture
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
    has_note = bool(note) or (bits is not None and truth is not None)
    _, height = _extent(shape, size)
    if bits is None:
        height = max(height, _EMPTY_HEIGHT)
    panel = Panel(size, round(height) + (_TOP + _NOTE_HEIGHT if has_note else _TOP + 2))
    Slot(panel, 0, size, shape).bits(title, bits, truth, note)
    return panel


def _extent(shape: tuple[int, int], size: int) -> tuple[float, float]:
    """The width and height of a picture whose longer side fills ``size``, but for its outline."""
    rows, columns = shape
    cell = (size - 2) / max(shape)
    return columns * cell, rows * cell


@dataclass(frozen=True)
class Slot:
    """A place for a picture in a panel. Unlike a `tile`, it can show something else in each frame of a film.

    Parameters
    ----------
    panel : Panel
    left, size : int
        Where the place starts, and how wide it is, in pixels.
    shape : tuple of int
        The picture's rows and columns.
    top : int
        How far down the panel the place starts.
    room : int, optional
        How wide its title may be, if that is more than ``size``.

    Examples
    --------
    >>> slot = Slot(Panel(90, 130), 0, 90, (1, 2))
    >>> slot.counters("Sums", np.array([-3, 2]))
    >>> slot.panel.svg()
    '...>Sums<...>−3 to 2<...'
    """

    panel: Panel
    left: int
    size: int
    shape: tuple[int, int]
    top: int = 0
    room: int | None = None

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The picture's x, y, width and height."""
        width, height = _extent(self.shape, self.size)
        return self.left + (self.size - width) / 2, self.top + _TOP, width, height

    def label(self, title: str, note: str = "", least_height: float = 0) -> None:
        """Draw the outline, with a title above it and a note below."""
        x, y, width, height = self.box
        height = max(height, least_height)
        middle = self.left + self.size / 2
        self.panel.text(middle, self.top + 9, shorten(title, (self.room or self.size) // _LETTER_WIDTH), 13)
        self.panel.text(middle, self.top + height + 31, note, 13)
        self.panel.frame(x, y, width, height)

    def bits(
        self, title: str, bits: Array | None, truth: Array | None = None, note: str = "", known: Array | None = None
    ) -> None:
        """Draw a pattern, as `tile` does. Bits outside the mask ``known`` are hatched, and never count as wrong."""
        x, y, width, height = self.box
        if bits is None:
            self.label(title, note, _EMPTY_HEIGHT)
            self.panel.text(x + width / 2, y + max(height, _EMPTY_HEIGHT) / 2, "empty read", 12)
            return
        if known is not None:
            bits = bits & known
            truth = None if truth is None else truth & known
        if truth is not None and not note:
            wrong = np.count_nonzero(bits != truth)
            note = f"{count_of(wrong, 'bit')} off" if wrong or known is not None else "exact"
        self.label(title, note)
        _, columns = self.shape
        transform = f"translate({x:.2f} {y}) scale({width / columns:.3f})"
        _draw_bits(self.panel, bits, bits if truth is None else truth, columns, transform)
        if known is not None:
            _draw_gap(self.panel, ~known, columns, transform)

    def counters(self, title: str, values: Array, note: str = "") -> None:
        """Draw a number for each pixel, as `SHADES` explains, with a note or else their range below."""
        strongest = np.abs(values).max()
        self.panel.heatmap(*self.box, values.reshape(self.shape) / (strongest or 1), opacity=0.85)
        self.label(title, note or (_range_of(values) if strongest else "all 0"))


def _range_of(values: Array) -> str:
    """Two floats would not fit under a small picture, so those get only their greatest size, to two digits."""
    if values.dtype.kind == "f":
        strongest = float(f"{np.abs(values).max():.2g}")
        return f"up to ±{strongest:g}"
    return f"{signed(values.min())} to {signed(values.max())}"


def slots(count: int, shape: tuple[int, int], size: int, gap: int = 0) -> list[Slot]:
    """Make a new panel, with a row of places for pictures.

    Parameters
    ----------
    count : int
    shape : tuple of int
        A picture's rows and columns.
    size, gap : int
        The width of each place, and of the space after it, in pixels.

    Returns
    -------
    list of Slot

    Examples
    --------
    >>> first, second = slots(2, (16, 16), 100, gap=10)
    >>> second.left, second.panel is first.panel
    (110, True)
    """
    _, height = _extent(shape, size)
    panel = Panel(count * (size + gap), _TOP + round(max(height, _EMPTY_HEIGHT)) + _NOTE_HEIGHT)
    return [Slot(panel, index * (size + gap), size, shape) for index in range(count)]


def _draw_bits(panel: Panel, bits: Array, truth: Array, columns: int, transform: str) -> None:
    """Draw right ink as squares, extra ink as dots, and missing ink as crosses."""
    panel.path(_path(bits & truth, columns, _SQUARE), transform=transform, shape_rendering="crispEdges")
    if (bits != truth).any():
        extra = bits > truth
        missing = bits < truth
        pen: Attributes = {"transform": transform, "stroke": style.WRONG, "stroke_linecap": "round"}
        panel.path(_path(extra, columns, _DOT), stroke_width=0.85, **pen)
        panel.path(_path(missing, columns, _CROSS), stroke_width=0.2, **pen)


def _draw_gap(panel: Panel, unknown: Array, columns: int, transform: str) -> None:
    """Hatch these cells, on a grey ground."""
    ground: Attributes = {"fill": style.GREY, "fill_opacity": 0.3, "shape_rendering": "crispEdges"}
    panel.path(_path(unknown, columns, _SQUARE), transform=transform, **ground)
    panel.path(_path(unknown, columns, _HATCH), transform=transform, stroke=style.GREY, stroke_width=0.18)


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
        panel.path(
            _path(tenths == level, columns, _SQUARE),
            transform=transform,
            fill=INK,
            fill_opacity=0.06 + 0.094 * float(level),  # from faint to solid
            shape_rendering="crispEdges",
        )


def _path(bits: Array, columns: int, mark: str) -> str:
    """One SVG path that repeats a mark in every cell whose bit is on."""
    return "".join(f"M{index % columns} {index // columns}{mark}" for index in np.flatnonzero(bits).tolist())
