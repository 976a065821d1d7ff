"""The few rows of a memory that a picture of it shows."""

from typing import NamedTuple

import numpy as np

from sdm_core._engine.packing import unpack
from sdm_core.bits import Array, Bits

NUMBERED_BITS = 24  # the longest word whose bits and counters the picture shows as numbers
_NUMBERED_ROWS = 16  # the rows that fit into the picture as numbers
_SHADED_ROWS = 60  # and as shades
_MOST_CELLS = 2**18  # so that very long words get fewer rows
_SAMPLED = 8192  # distances that tell how far off the nearest rows can be at most


class Excerpt(NamedTuple):
    """A copy of some rows, which later writes leave as it is."""

    rows: Array
    packed_addresses: Array
    address_bits: int
    counters: Array

    @property
    def addresses(self) -> Bits:
        """The hard addresses, shaped (rows, address_bits)."""
        return unpack(self.packed_addresses, self.address_bits)


def rows_that_fit(address_bits: int, data_bits: int) -> int:
    """How many rows a picture has room for."""
    most = _NUMBERED_ROWS if min(address_bits, data_bits) <= NUMBERED_BITS else _SHADED_ROWS
    return max(1, min(most, _MOST_CELLS // max(address_bits, data_bits)))


def rows_of_read(distances: Array, activated: Array, most: int) -> Array:
    """Every row in order, if they fit. Otherwise the activated rows and then the others, each nearest first."""
    if len(distances) <= most:
        return np.arange(len(distances))
    rows = activated[distances[activated].argsort(kind="stable")[:most]]
    if len(rows) == most:
        return rows
    farthest = np.partition(distances[:_SAMPLED], most)[most]  # this spares sorting a million rows
    is_candidate = distances <= farthest
    is_candidate[activated] = False
    others = is_candidate.nonzero()[0]
    return np.concatenate([rows, others[distances[others].argsort(kind="stable")[: most - len(rows)]]])
