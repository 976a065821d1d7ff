"""Hit masks, which say what rows each cue reaches: one bit for each location, in tiles of 64, ``[cue, tile]``."""

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine import vectors
from sdm_core._engine.compiler import kernel
from sdm_core._engine.vectors import PLACES, TILE
from sdm_core.bits import Array

_PLACES = PLACES.astype(np.uint32)


def rows_of(mask: Array) -> Array:
    """The rows that one cue's hit mask marks, in order."""
    return np.unpackbits(mask.view(np.uint8), bitorder="little").view(bool).nonzero()[0]


def to_hit_masks(reached: Array) -> Array:
    """Hit masks from a (cues, locations) array of booleans."""
    padded = np.pad(reached, ((0, 0), (0, -reached.shape[1] % TILE)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)


@kernel
def count_rows(hits: Array, counts: Array) -> int:
    """Fill ``counts`` with the number of rows that each hit mask marks. Return how many masks mark none."""
    empty = 0
    for cue in range(len(hits)):
        count = 0
        for tile in range(hits.shape[1]):
            count += vectors.set_bits(hits[cue, tile])
        counts[cue] = count
        empty += count == 0
    return empty


@register_jitable
def hit_rows(hits: Array, cue: int, first: int, last: int, room: Array) -> np.int64:
    """Write the rows that a cue hits in tiles ``first:last``, in order, into `room_for` them. Return how many.

    Hits fall at random, so a branch on them is often mispredicted. These loops store first, and then decide by
    arithmetic whether to keep what they stored.
    """
    busy = end = np.uint64(len(room) - (last - first) - 1)  # the tiles that have a hit are listed at the far end
    in_eights = last - (last - first) % 8
    for tile in range(first, in_eights, 8):
        are_busy = vectors.pack_eight(hits, cue * hits.shape[1] + tile)
        vectors.copy_eight(room, end, _PLACES, are_busy, tile)
        end += np.uint64(vectors.set_bits(are_busy))
    for tile in range(np.uint64(in_eights), np.uint64(last)):
        room[end] = tile
        end += np.uint64(hits[cue, tile] != 0)
    found = np.uint64(0)
    for place in range(busy, end):
        tile = room[place]
        marks = hits[cue, tile]
        while marks:
            for _ in range(3):
                room[found] = tile * TILE + vectors.lowest_set_bit(marks)
                found += np.uint64(marks != 0)
                marks &= marks - np.uint64(1)
    return np.int64(found)


@register_jitable
def room_for(tiles: int) -> Array:
    """Scratch space for `hit_rows` on so many tiles."""
    return np.empty(tiles * (TILE + 1) + 2, np.uint32)
