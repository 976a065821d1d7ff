"""The handwritten digits that come with scikit-learn, and a way to make a drawing look like them."""

from functools import cache

import numpy as np

from sdm_core.bits import Array, Bits
from sdm_core.errors import InputError

SHAPE = (8, 8)
DARKEST = 16
CREDIT = (
    "The digits are the test set of “Optical Recognition of Handwritten Digits”, by E. Alpaydin and C. Kaynak (1998), "
    "from the UCI Machine Learning Repository, as it comes with scikit-learn: 1,797 digits written by 13 people."
)

_SIDE = 32  # pixels of a scanned digit, before they were counted in blocks of 4 × 4
_INK = 313  # pixels in the average one. This is much the same for every digit, even 1.
_HEIGHT, _WIDTH = 28, 15  # of the path that the middle of the pen takes
_SPREADS = 3.3  # a drawing's width, in standard deviations: a bar that sticks out, as in a 4, then squeezes it less
_THIN = 0.3  # a drawing that is narrower than this, for its height, keeps its proportions
_NARROW = 0.45  # a drawing that is narrower than this, for its height, is not stretched to the full width
_UPRIGHT = 0.9  # the share of the slant that is taken out: some of it belongs to the shape, as in a 7
_LEAN = 0.05  # to the right, as the scanned digits do


@cache
def load() -> tuple[Array, Array]:
    """The 1,797 pictures, each as 64 counts of ink from 0 to 16, and their digits. This imports scikit-learn.

    Examples
    --------
    >>> pictures, digits = load()
    >>> pictures.shape, digits[:3].tolist()
    ((1797, 64), [0, 1, 2])
    """
    from sklearn.datasets import load_digits

    pictures, digits = load_digits(return_X_y=True)
    pictures.flags.writeable = digits.flags.writeable = False
    return pictures, digits


def normalised(drawing: Bits) -> Array:
    """A drawing as the scanned digits are: upright, centred, as high as the frame, in a thick pen, and then 8 × 8.

    Parameters
    ----------
    drawing : (rows, columns) array of 0 and 1

    Returns
    -------
    (64,) array of counts from 0 to 16

    Examples
    --------
    >>> line = np.ones((9, 1), np.uint8)
    >>> np.flatnonzero(normalised(line).reshape(SHAPE)[3]).tolist()  # it becomes a thick 1
    [2, 3, 4, 5]
    """
    if not drawing.any():
        raise InputError("The drawing is blank.")
    y, x = _pen_path(drawing).T
    y, x = y - y.mean(), x - x.mean()
    slant = (x @ y) / max(y @ y, 1e-9)
    x = x - _UPRIGHT * np.clip(slant, -1, 1) * y
    height, width = max(np.ptp(y), 1), _SPREADS * x.std()
    x = x * _WIDTH / max(width, _NARROW * height if width > _THIN * height else height)
    y = (y - (y.min() + y.max()) / 2) * _HEIGHT / height
    x = x - _LEAN * y

    pixels = np.arange(_SIDE) - (_SIDE - 1) / 2
    squared = (pixels[:, None, None] - y) ** 2 + (pixels[None, :, None] - x) ** 2
    gaps = squared.min(axis=2).round(6)  # from each pixel to the path
    ink = gaps <= np.sort(gaps, axis=None)[_INK]
    return ink.reshape(8, 4, 8, 4).sum(axis=(1, 3)).ravel()


def _pen_path(drawing: Bits) -> Array:
    """The (row, column) of each inked cell, and of the middle of each two that touch, so enlarging leaves no gaps."""
    cells = np.argwhere(drawing)
    first, second = np.nonzero(np.abs(cells[:, None] - cells).max(axis=2) <= 1)
    return np.unique(cells[first] + cells[second], axis=0) / 2
