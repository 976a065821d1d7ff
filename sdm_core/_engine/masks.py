"""Hit masks, which say what rows each cue reaches: one bit for each location, in tiles of 64, ``[cue, tile]``."""

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine import vectors
from sdm_core._engine.vectors import TILE
from sdm_core.bits import Array


def rows_of(mask: Array) -> Array:
    """The rows that one cue's hit mask marks, in order."""
    return np.unpackbits(mask.view(np.uint8), bitorder="little").view(bool).nonzero()[0]


def to_hit_masks(reached: Array) -> Array:
    """Hit masks from a (cues, locations) array of booleans."""
    padded = np.pad(reached, ((0, 0), (0, -reached.shape[1] % TILE)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)


@register_jitable
def hit_rows(mask: Array, first: int, last: int, room: Array) -> Array:
    """The rows that one cue's hit mask marks in tiles ``first:last``, in order, written into `room_for` them.

    Hits fall at random, so a branch on them is often mispredicted. These loops store first, and then decide by
    arithmetic whether to keep what they stored.
    """
    busy, count = room[len(room) - (last - first) - 1 :], np.uint64(0)
    for tile in range(first, last):
        busy[count] = tile
        count += np.uint64(mask[np.uint64(tile)] != 0)
    found = np.uint64(0)
    for tile in busy[:count]:
        marks = mask[tile]
        while marks:
            for _ in range(3):
                room[found] = tile * TILE + vectors.lowest_set_bit(marks)
                found += np.uint64(marks != 0)
                marks &= marks - np.uint64(1)
    return room[:found]


@register_jitable
def room_for(tiles: int) -> Array:
    """Scratch space for `hit_rows` on so many tiles."""
    return np.empty(tiles * (TILE + 1) + 2, np.uint32)
