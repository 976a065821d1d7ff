"""From a grey picture to bits: dark is 1, and strokes of any width survive shrinking."""

import numpy as np

from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._progress import report
from sdm_core.files._readers.pictures import Grey
from sdm_core.files.choices import Size

_DETAIL = 16  # strokes are followed on a grid this many times finer than the result
_WIDEST_STROKE = 1.5  # in cells; a wider one always covers half of some cell


def dark_cells(picture: Grey, size: Size | None, threshold: float | None) -> tuple[Array, float]:
    """(rows, columns) of booleans, and the grey level (0 to 255) below which a pixel is dark."""
    report()
    level = _between_ink_and_paper(picture) if threshold is None else threshold
    dark = picture.levels < level * picture.unit
    if not dark.any():
        raise InputError(f"The picture is blank: nothing in it is darker than the threshold, {level:g}.")
    if size is None:
        return dark, level
    report()
    is_dark_paper = dark.mean() > 0.5
    strokes = _shrink(~dark if is_dark_paper else dark, *size)
    if not strokes.any() and not dark.all():
        raise InputError(f"The picture is blank at {size[0]}×{size[1]}: its marks are too small. Crop it.")
    return ~strokes if is_dark_paper else strokes, level


def _between_ink_and_paper(picture: Grey) -> float:
    """The paper is the usual shade, since the brightest may be glare. The ink is the shade farthest from it."""
    darkest, lightest = float(picture.levels.min()), float(picture.levels.max())
    if darkest == lightest:
        raise InputError("The picture is blank: it has only one shade.")
    if darkest >= 0.85 * lightest:
        middle = (darkest + lightest) / 2 / picture.unit
        raise InputError(f"The picture is blank, or very faint. If it has marks, give a threshold near {middle:.0f}.")
    paper = float(np.median(picture.levels[::4, ::4]))
    ink = darkest if paper > (darkest + lightest) / 2 else lightest
    return (ink + paper) / 2 / picture.unit


def _shrink(ink: Array, rows: int, columns: int) -> Array:
    """A cell is ink if ink covers half of it, or if the middle of a stroke runs half way across it."""
    from PIL import Image

    mask = Image.fromarray(ink.view(np.uint8) * np.uint8(255))
    covered = np.asarray(mask.resize((columns, rows), Image.Resampling.BOX)) > 127
    high, wide = min(_DETAIL, -(-ink.shape[0] // rows)), min(_DETAIL, -(-ink.shape[1] // columns))
    fine = np.asarray(mask.resize((columns * wide, rows * high), Image.Resampling.BOX)) > 0
    return covered | _crossed(fine, high, wide) | _crossed(fine.T, wide, high).T


def _crossed(fine: Array, high: int, wide: int) -> Array:
    """The cells, each ``high`` by ``wide``, that a more or less horizontal stroke crosses.

    In each column of ``fine``, such a stroke is a short run of ink. The middles of those runs form its middle line.
    """
    edges = np.diff(fine.T, prepend=False, append=False)
    column, place = np.nonzero(edges)
    column, top, bottom = column[::2], place[::2], place[1::2]
    is_short = bottom - top <= _WIDEST_STROKE * high
    passes = np.zeros((len(fine) // high, fine.shape[1]), bool)
    passes[(top + bottom - 1)[is_short] // 2 // high, column[is_short]] = True
    return passes.reshape(len(passes), -1, wide).mean(axis=2) >= 0.5
