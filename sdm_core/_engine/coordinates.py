"""The scan for Jaeckel's design, in which each location looks at only a few bits of a cue.

A location's coordinates are drawn from a hash of its address. So they go wherever the address goes, into copies and
files, and need no storage of their own. That makes the hash part of the file format: it must never change.
"""

from weakref import WeakKeyDictionary

import numpy as np

from sdm_core._engine import threads, vectors
from sdm_core._engine.compiler import kernel
from sdm_core._engine.scan import Locations
from sdm_core._engine.vectors import TILE
from sdm_core.bits import Array, Bits

_CUES_AT_ONCE = 64  # one for each bit of an integer
_ROWS_AT_ONCE = 2**16
_FIRST_LOOK = 4  # coordinates; 15 of 16 locations fail one of them, and need no more
_demands_by_memory: WeakKeyDictionary[Locations, Array] = WeakKeyDictionary()


def demands_of(locations: Locations, count: int) -> Array:
    """What each location demands of a cue, shaped (locations, count): twice the coordinate, plus the bit there."""
    demands = _demands_by_memory.get(locations)
    if demands is None or demands.shape[1] != count:
        demands = np.empty((locations.count, count), np.uint32)
        for start in range(0, locations.count, _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, locations.count))
            _draw(locations.packed(rows), locations.width, demands[start : start + len(rows)])
        _demands_by_memory[locations] = demands
    return demands


def agreeing(locations: Locations, count: int, cues: Bits, known: Array | None = None) -> Array:
    """The hit masks of the locations whose demands each cue meets. An unknown bit meets any."""
    demands = demands_of(locations, count)
    hits = np.zeros((len(cues), -(-locations.count // TILE)), np.uint64)
    bits = cues if known is None else np.where(known, cues, np.uint8(2))
    bytes_touched = 3 * demands.nbytes * -(-len(cues) // _CUES_AT_ONCE)
    threads.split(_scan, hits.shape[1], bytes_touched, (demands, bits, hits))
    return hits


@kernel
def _mixed(state: np.uint64) -> np.uint64:
    """One step of the generator SplitMix64."""
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _draw(packed: Array, width: int, demands: Array) -> None:
    """Fill ``demands`` with distinct coordinates for each packed address."""
    for row in range(len(packed)):
        state, drawn = np.uint64(0), 0
        for limb in packed[row]:
            state = _mixed(state ^ limb)
        while drawn < demands.shape[1]:
            state = _mixed(state)
            place = state % np.uint64(width)
            bit = (packed[row, place // np.uint64(64)] >> (place % np.uint64(64))) & np.uint64(1)
            demands[row, drawn] = np.uint64(2) * place + bit
            is_new = True
            for earlier in range(drawn):
                is_new &= demands[row, earlier] != demands[row, drawn]
            drawn += is_new


@kernel
def _scan(first: int, last: int, demands: Array, cues: Bits, hits: Array) -> None:
    """Mark the hits in tiles ``first:last``. A cue's bit is 2 where it is unknown."""
    count = demands.shape[1]
    meets = np.empty(2 * cues.shape[1], np.uint64)  # for each demand, a bit for each cue that meets it
    for start in range(0, len(cues), _CUES_AT_ONCE):
        meets[:] = 0
        for cue in range(min(_CUES_AT_ONCE, len(cues) - start)):
            for place in range(cues.shape[1]):
                meets[2 * place] |= np.uint64(cues[start + cue, place] != 1) << np.uint64(cue)
                meets[2 * place + 1] |= np.uint64(cues[start + cue, place] != 0) << np.uint64(cue)
        for row in range(np.uint64(first * TILE), np.uint64(min(last * TILE, len(demands)))):
            agree, looked = meets[demands[row, 0]], 1
            if count >= _FIRST_LOOK:
                agree &= meets[demands[row, 1]] & meets[demands[row, 2]] & meets[demands[row, 3]]
                looked = _FIRST_LOOK
            if not agree:
                continue
            for place in range(looked, count):
                agree &= meets[demands[row, place]]
            while agree:
                tile, mark = np.int64(row) // TILE, np.uint64(1) << np.uint64(np.int64(row) % TILE)
                hits[start + vectors.lowest_set_bit(agree), tile] |= mark
                agree &= agree - np.uint64(1)
