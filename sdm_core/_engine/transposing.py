"""Turn packed addresses into planes, and back. Plane b holds bit b of every address, side by side."""

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine.compiler import kernel
from sdm_core._engine.vectors import BLOCK, TILE, TILES, keep_short, load, repeat, store
from sdm_core.bits import Array

RUN = 32  # addresses whose limbs a seed draws side by side. It decides what a seed gives, so it must never change.


@kernel
def to_planes(runs: Array, width: int, planes: Array, first: int, squares: Array) -> None:
    """Fill the planes, from block ``first`` on, with addresses that are laid out as ``[run, limb, address]``.

    ``squares`` is scratch space, shaped (64, 8).
    """
    for start in range(0, len(runs), BLOCK // RUN):
        for limb in range(runs.shape[1]):
            for run in range(min(BLOCK // RUN, len(runs) - start)):
                source, row, column = np.uint64(start + run), np.uint64(run % 2 * RUN), np.uint64(run // 2)
                for address in range(np.uint64(RUN)):
                    squares[row + address, column] = runs[source, limb, address]
            bits = min(64, width - 64 * limb)
            _transpose(squares, bits)
            for bit in range(bits):
                store(planes, 64 * limb + bit, first + start * RUN // BLOCK, load(squares, bit, 0))


@kernel
def from_planes(planes: Array, width: int, rows: Array, order: Array, packed: Array, squares: Array) -> None:
    """Fill ``packed`` with the addresses of some rows. ``order`` sorts the rows, so each block is turned only once."""
    keep_short()
    start = 0
    while start < len(order):
        block, stop = rows[order[start]] // BLOCK, start + 1
        while stop < len(order) and rows[order[stop]] // BLOCK == block:
            stop += 1
        for limb in range(packed.shape[1]):
            for bit in range(64):
                plane = 64 * limb + bit
                store(squares, bit, 0, load(planes, plane, block) if plane < width else repeat(0))
            _transpose(squares, TILE)
            for place in range(start, stop):
                row = rows[order[place]]
                packed[order[place], limb] = squares[row % TILE, row // TILE % TILES]
        start = stop


@register_jitable
def _transpose(squares: Array, wanted: int) -> None:
    """Transpose eight squares of 64 by 64 bits, one in each column, as far as the first ``wanted`` rows need.

    Swap a square's upper right quarter with its lower left, then do the same within each quarter, and so on.
    """
    keep_short()
    size, low_halves = 32, 0xFFFFFFFF
    while size:
        shift, mask = repeat(size), repeat(low_halves)
        for corner in range(0, wanted, 2 * size):
            for row in range(corner, corner + size):
                upper, lower = load(squares, row, 0), load(squares, row + size, 0)
                changes = ((upper >> shift) ^ lower) & mask
                store(squares, row, 0, upper ^ (changes << shift))
                store(squares, row + size, 0, lower ^ changes)
        size //= 2
        low_halves ^= low_halves << size
