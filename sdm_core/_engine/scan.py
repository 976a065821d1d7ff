"""The Hamming scan: which hard locations lie near each cue.

Addresses are kept as *planes*, ``[bit, tile]``: plane b holds bit b of every location, 64 to a tile. `counting` adds
planes up to give distances. The answer is a hit mask for each cue, as `masks` describes.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Self

import numpy as np

from sdm_core._engine import counting, threads, transposing
from sdm_core._engine.counting import PRESENT, WEIGHT
from sdm_core._engine.packing import unpack
from sdm_core._engine.streams import Stream
from sdm_core._engine.transposing import RUN
from sdm_core._engine.vectors import BLOCK, TILE, TILES, aligned_zeros
from sdm_core.bits import Array, Bits

_PART_BYTES = 2**20  # of addresses or hit masks, where a long job goes in parts
_ALL_KNOWN = np.empty((0, 0), np.uint8)


class Locations:
    """The hard addresses. They never change, so memories can share them.

    Cues are (cues, bits) arrays. Where ``known`` is given, it has their shape, and only the bits that it marks count.
    """

    def __init__(self, planes: Array, count: int, width: int) -> None:
        self.planes, self.count, self.width = planes, count, width
        self._blocks, self._digits = -(-count // BLOCK), len(planes) - width - WEIGHT
        self._tiles, self._nbytes = self._blocks * TILES, self._blocks * width * BLOCK // 8

    @classmethod
    def uniform(cls, count: int, width: int, seed: int) -> Self:
        """Random addresses. Asking for more keeps the first ones the same."""
        stream, limbs = Stream(seed, "locations"), -(-width // 64)
        return cls._from_runs(count, width, lambda first, last: stream.raw(-((first - last) // RUN), limbs, RUN))

    @classmethod
    def from_packed(cls, packed: Array, width: int) -> Self:
        """The addresses that `packing.pack` gave."""

        def runs_of(first: int, last: int) -> Array:
            rows = np.empty((-((first - last) // RUN) * RUN, packed.shape[1]), np.uint64)
            rows[: last - first] = packed[first:last]
            return np.ascontiguousarray(rows.reshape(-1, RUN, packed.shape[1]).transpose(0, 2, 1))

        return cls._from_runs(len(packed), width, runs_of)

    @classmethod
    def _from_runs(cls, count: int, width: int, runs_of: Callable[[int, int], Array]) -> Self:
        """``runs_of(first, last)`` gives those rows as `transposing.to_planes` takes them. It is called in order."""
        digits = width.bit_length() + 1  # of a distance, with a sign
        blocks = -(-count // BLOCK) | 1  # with an even number, the planes would compete for the same places in a cache
        planes = aligned_zeros((width + WEIGHT + digits, blocks * TILES), np.uint64)
        step, squares = BLOCK * max(1, 8 * _PART_BYTES // BLOCK // max(64, width)), np.empty((TILE, TILES), np.uint64)
        for first in range(0, count, step):
            transposing.to_planes(runs_of(first, min(first + step, count)), width, planes, first // BLOCK, squares)
        planes[width + PRESENT, : count // TILE] = 2**TILE - 1
        if count % TILE:
            planes[width + PRESENT, count // TILE] = 2 ** (count % TILE) - 1
        # An address's weight is its distance from all 0s. Giving ``known`` makes the scan do without weights.
        zeros, weights = np.zeros((1, width), np.uint8), planes[width + WEIGHT :]
        counting.measure(0, -(-count // BLOCK), planes, width, zeros, zeros + 1, _one_offset(0), digits, weights)
        return cls(planes, count, width)

    def packed(self, rows: Array) -> Array:
        """Some addresses, as (rows, limbs)."""
        packed, squares = np.empty((len(rows), -(-self.width // 64)), np.uint64), np.empty((TILE, TILES), np.uint64)
        transposing.from_planes(self.planes, self.width, rows, rows.argsort(kind="stable"), packed, squares)
        return packed

    def bits(self, rows: Array) -> Bits:
        """Some addresses, as (rows, bits)."""
        return unpack(self.packed(rows), self.width)

    def within(self, cues: Bits, radius: int | Array, known: Array | None = None) -> Array:
        """The hit masks of the locations at most ``radius`` from each cue (one radius for all, or one a cue)."""
        hits = np.empty((len(cues), self._tiles), np.uint64)
        # With these offsets a hit is negative, so the signs are the hit mask.
        offsets = _one_offset(-radius - 1) if isinstance(radius, int) else -radius.astype(np.int64) - 1
        self._measure(cues, known, offsets, 1, hits)
        return hits

    def nearest(self, cues: Bits, count: int, known: Array | None = None) -> Array:
        """The hit masks of the ``count`` nearest locations, and of all that tie with the last."""
        distances, present = self._distance_planes(cues, known), self.planes[self.width + PRESENT]
        hits = np.empty((len(cues), self._tiles), np.uint64)
        threads.split(counting.mark_nearest, len(cues), 4 * distances.nbytes, (distances, present, count, hits))
        return hits

    def distances(self, cue: Bits, known: Array | None = None) -> Array:
        """The distance from one cue, shaped (1, bits), to every location."""
        distances = np.empty((self._tiles, TILE), np.int64)
        counting.to_numbers(self._distance_planes(cue, known)[0], distances)
        return distances.ravel()[: self.count]

    def unreached(self, cues: Bits, radius: int) -> Array:
        """The indices of the cues with no location within ``radius``. Most find one among the first few locations."""
        waiting, count = np.arange(len(cues)), 0
        while len(waiting) and count < self.count:
            count = min(self.count, max(BLOCK, 8 * count))
            first_few, step = Locations(self.planes, count, self.width), max(16, 8 * _PART_BYTES // max(BLOCK, count))
            parts = [waiting[start : start + step] for start in range(0, len(waiting), step)]
            waiting = np.concatenate([part[~first_few.within(cues[part], radius).any(axis=1)] for part in parts])
        return waiting

    def _distance_planes(self, cues: Bits, known: Array | None) -> Array:
        """Shaped (cues, digits, tiles)."""
        digits = np.empty((len(cues) * self._digits, self._tiles), np.uint64)
        self._measure(cues, known, _one_offset(0), self._digits, digits)
        return digits.reshape(len(cues), self._digits, digits.shape[1])

    def _measure(self, cues: Bits, known: Array | None, offsets: Array, kept: int, out: Array) -> None:
        known = _ALL_KNOWN if known is None else np.array(known, np.uint8, order="C")
        arguments = self.planes, self.width, np.ascontiguousarray(cues, np.uint8), known, offsets, kept, out
        threads.split(counting.measure, self._blocks, len(cues) * self._nbytes, arguments)


@lru_cache(maxsize=256)
def _one_offset(offset: int) -> Array:
    """An offset for all cues. It is kept, since making an array shows in the time of a small scan."""
    return np.array([offset], np.int64)
