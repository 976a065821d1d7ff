"""Numbers as addresses, such that the Hamming distance follows the distance between the numbers."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, Bits

_DIRECTIONS = 256  # with more features than this, they lie where the examples vary most
_LEAST_WEIGHT = 0.5  # of a feature that says nothing on its own: it may still matter together with others
_FENCE = 1.0  # how far beyond the middle 90% of the values an outlier starts, in widths of that middle
_CELLS_AT_ONCE = 2**19


@dataclass(frozen=True)
class Thermometer:
    """A thermometer code: an example is measured along some directions, and a bit says if a reading exceeds a mark.

    Two addresses differ in as many bits as there are marks between their readings. The directions are slanted at
    random, so that this follows the straight-line distance. One thermometer a feature would follow city blocks.

    Attributes
    ----------
    low, high : (features,) arrays
        Values beyond these count as these.
    directions : (features, directions) array
    counts : (directions,) array
        How many bits each direction has.
    marks : (address_bits,) array
        For each bit, the reading that has to be exceeded.

    Examples
    --------
    >>> code = Thermometer.suiting(np.array([[0.0], [4.0]]), np.array([0, 1]), bits=1000)
    >>> zero, one, four = code.encode(np.array([[0.0], [1.0], [4.0]]))
    >>> print(round((zero != one).mean(), 1), (zero != four).mean())
    0.2 1.0
    """

    low: Array
    high: Array
    directions: Array
    counts: Array
    marks: Array

    @classmethod
    def suiting(cls, examples: Array, labels: Array, bits: int) -> Self:
        """A code for examples like these. Features count by their range, and more if they tell the classes apart."""
        classes = [labels == label for label in np.unique(labels)]
        low, high = _usual_range(examples, classes)
        shifted = examples.clip(low, high) - low
        ranges = np.where(high > low, high - low, np.inf)
        weights = (_LEAST_WEIGHT + _relevance(shifted / ranges, classes)) / ranges
        axes = _main_axes(shifted * weights)
        directions = weights[:, None] * axes @ _slanted(_DIRECTIONS, axes.shape[1]).T
        readings = shifted @ directions
        return cls(low, high, directions, *_even_marks(readings.min(axis=0), readings.max(axis=0), bits))

    def encode(self, examples: Array) -> Bits:
        """The (examples, address_bits) addresses of an (examples, features) array."""
        shifted = examples.clip(self.low, self.high)
        shifted -= self.low
        readings = (shifted @ self.directions).astype(np.float32)
        return (readings.repeat(self.counts, axis=1) > self.marks).view(np.uint8)

    def parts(self, count: int) -> list[slice]:
        """Cut so many examples into runs that are small enough to encode at once."""
        size = max(1, _CELLS_AT_ONCE // max(len(self.marks), len(self.low)))
        return [slice(start, start + size) for start in range(0, count, size)]


def _usual_range(examples: Array, classes: list[Array]) -> tuple[Array, Array]:
    """Each feature's range without its outliers, which would squeeze the rest. A rare class is no outlier."""
    ordered, tail = np.sort(examples, axis=0), len(examples) // 20
    medians = np.array([np.sort(examples[members], axis=0)[members.sum() // 2] for members in classes])
    low, high = np.minimum(ordered[tail], medians.min(axis=0)), np.maximum(ordered[-1 - tail], medians.max(axis=0))
    margin = np.where(high > low, _FENCE * (high - low), np.inf)
    return np.maximum(ordered[0], low - margin), np.minimum(ordered[-1], high + margin)


def _relevance(examples: Array, classes: list[Array]) -> Array:
    """Each feature's correlation ratio with the class, from 0 to 1, less twice what chance would explain."""
    centred = examples - examples.mean(axis=0)
    between = sum(members.sum() * centred[members].mean(axis=0) ** 2 for members in classes)
    explained = between / np.maximum((centred**2).sum(axis=0), 1e-12)
    return np.sqrt(np.maximum(explained - 2 * (len(classes) - 1) / len(examples), 0))


def _main_axes(examples: Array) -> Array:
    """(features, axes): nearly the span of the leading principal components, by power iteration."""
    features = examples.shape[1]
    if features <= _DIRECTIONS:
        return np.eye(features)
    centred, axes = examples - examples.mean(axis=0), _slanted(features, _DIRECTIONS)
    for _ in range(2):
        axes = np.linalg.qr(centred.T @ (centred @ axes)).Q
    return axes


@lru_cache(maxsize=2)
def _slanted(rows: int, columns: int) -> Array:
    """Columns of length 1, at right angles to each other and otherwise random."""
    return np.linalg.qr(Stream(0, "directions").uniform(rows, columns) - 0.5).Q


def _even_marks(lowest: Array, highest: Array, bits: int) -> tuple[Array, Array]:
    """Lay the thermometers end to end, and mark that line at even steps. Return how many each gets, and the marks."""
    ends = np.cumsum(highest - lowest)
    places = (np.arange(bits) + 0.5) / bits * ends[-1]
    scales = np.searchsorted(ends, places)
    marks = highest[scales] - (ends[scales] - places)
    return np.bincount(scales, minlength=len(ends)), marks.astype(np.float32)
