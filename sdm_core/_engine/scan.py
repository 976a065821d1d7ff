"""The Hamming scan: which hard locations lie near each cue.

Addresses are kept as *tiles* of 32 locations, ``[tile, limb, location]``, so that one vector instruction compares a
cue with many locations. The answer is a *hit mask*: one bit for each cue and location, ``[cue, tile]``.
"""

from typing import Self

import numpy as np

from sdm_core._engine import threads, vectors
from sdm_core._engine.compiler import kernel
from sdm_core._engine.packing import pack, unpack
from sdm_core._engine.streams import Stream
from sdm_core._engine.vectors import LANES
from sdm_core.bits import Array, Bits

_CACHED_BYTES = 32_768  # of addresses, compared with every cue of a batch while they sit in the fastest cache
_NO_MASK = np.empty((0, 0), np.uint32)
_NO_DISTANCES = np.empty((0, 0), np.uint16)


class Locations:
    """The hard addresses. They never change, so memories can share them. Cues are (cues, bits) arrays."""

    def __init__(self, tiles: Array, count: int, width: int) -> None:
        self.tiles, self.count, self.width = tiles, count, width

    @classmethod
    def uniform(cls, count: int, width: int, seed: int) -> Self:
        """Random addresses. Asking for more keeps the first ones the same."""
        tiles, stream = _empty_tiles(count, width), Stream(seed, "locations")
        for part in np.array_split(tiles, tiles.nbytes // 2**20 + 1):
            part[:] = stream.raw(*part.shape)
        tiles[:, -1] &= np.uint64(2**64 - 1 >> -width % 64)
        return cls(tiles, count, width)

    @classmethod
    def from_packed(cls, packed: Array, width: int) -> Self:
        """The addresses that `packing.pack` gave."""
        tiles = _empty_tiles(len(packed), width)
        for lane in range(LANES):
            rows = packed[lane::LANES]
            tiles[: len(rows), :, lane] = rows
        return cls(tiles, len(packed), width)

    def packed(self, rows: Array) -> Array:
        """Some addresses, as (rows, limbs)."""
        return self.tiles[rows // LANES, :, rows % LANES]

    def bits(self, rows: Array) -> Bits:
        """Some addresses, as (rows, bits)."""
        return unpack(self.packed(rows), self.width)

    def within(self, cues: Bits, radius: int) -> Array:
        """The hit mask of the locations at most ``radius`` from each cue."""
        tiles = self.tiles
        hits = np.empty((len(cues), len(tiles)), np.uint32)
        threads.split(
            _scan, len(tiles), len(cues) * tiles.nbytes, tiles, self.count, pack(cues), radius, hits, _NO_DISTANCES
        )
        return hits

    def within_given(self, cues: Bits, known: Array, radii: Array) -> Array:
        """The same on only the ``known`` bits, with a radius for each cue."""
        return to_hit_masks(self._padded_distances(cues, known)[:, : self.count] <= radii[:, None].astype(np.uint16))

    def nearest(self, cues: Bits, count: int, known: Array | None = None) -> Array:
        """The hit mask of the ``count`` nearest locations, and of all that tie with the last."""
        distances = self._padded_distances(cues, known)
        hits = np.empty((len(cues), len(self.tiles)), np.uint32)
        threads.split(_mark_nearest, len(cues), 4 * distances.nbytes, distances, self.count, self.width, count, hits)
        return hits

    def distances(self, cue: Bits, known: Array | None = None) -> Array:
        """The distance from one cue, shaped (1, bits), to every location."""
        return self._padded_distances(cue, known)[0, : self.count].astype(np.int64)

    def unreached(self, cues: Bits, radius: int) -> Array:
        """The indices of the cues with no location within ``radius``. A cue is dropped once it finds one."""
        waiting, first = np.arange(len(cues)), 0
        while len(waiting) and first < len(self.tiles):
            last = first + max(1, min(first + 16, 2**22 // len(waiting)))
            part = Locations(self.tiles[first:last], min(self.count, last * LANES) - first * LANES, self.width)
            waiting, first = waiting[~part.within(cues[waiting], radius).any(axis=1)], last
        return waiting

    def _padded_distances(self, cues: Bits, known: Array | None = None) -> Array:
        if known is not None:
            # Flipping a cue's k known bits turns their distance d into k − d, and leaves that of the others as it is.
            twice = self._padded_distances(cues).astype(np.int32) - self._padded_distances(cues ^ known)
            twice += known.sum(axis=1, keepdims=True, dtype=np.int32)
            return (twice >> 1).astype(np.uint16)
        tiles = self.tiles
        distances = np.empty((len(cues), len(tiles) * LANES), np.uint16)
        threads.split(
            _scan, len(tiles), len(cues) * tiles.nbytes, tiles, self.count, pack(cues), 0, _NO_MASK, distances
        )
        return distances


def rows_of(mask: Array) -> Array:
    """The rows that one cue's hit mask marks, in order."""
    return hit_rows(mask, 0, len(mask), room_for(len(mask))).astype(np.int64)


def to_hit_masks(reached: Array) -> Array:
    """Hit masks from a (cues, locations) array of booleans."""
    padded = np.pad(reached, ((0, 0), (0, -reached.shape[1] % LANES)))
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint32)


def _empty_tiles(count: int, width: int) -> Array:
    return vectors.aligned_zeros((-(-count // LANES), -(-width // 64), LANES), np.uint64)


@kernel
def _scan(
    first: int, last: int, tiles: Array, count: int, cues: Array, radius: int, hits: Array, distances: Array
) -> None:
    """Compare tiles ``first:last`` with every cue. Fill ``hits``, or ``distances`` if ``hits`` is empty."""
    limbs, masking = tiles.shape[1], hits.size > 0

    def record(cue: int, tile: int, total: object) -> None:
        if masking:
            hits[cue, tile] = vectors.at_most(total, radius)
        else:
            vectors.store(distances, cue * distances.shape[1] + tile * LANES, total)

    block = max(4, _CACHED_BYTES // (8 * LANES * limbs))
    for start in range(first, last, block):
        stop = min(start + block, last)
        for cue in range(0, len(cues) - 3, 4):  # four cues share each load
            for tile in range(start, stop):
                a = b = c = d = vectors.zeros()
                for limb in range(limbs):
                    addresses = vectors.load(tiles, (tile * limbs + limb) * LANES)
                    a = vectors.add_differences(a, addresses, cues[cue, limb])
                    b = vectors.add_differences(b, addresses, cues[cue + 1, limb])
                    c = vectors.add_differences(c, addresses, cues[cue + 2, limb])
                    d = vectors.add_differences(d, addresses, cues[cue + 3, limb])
                record(cue, tile, a)
                record(cue + 1, tile, b)
                record(cue + 2, tile, c)
                record(cue + 3, tile, d)
        for cue in range(len(cues) // 4 * 4, len(cues)):
            for tile in range(start, stop):
                a = vectors.zeros()
                for limb in range(limbs):
                    a = vectors.add_differences(a, vectors.load(tiles, (tile * limbs + limb) * LANES), cues[cue, limb])
                record(cue, tile, a)
    if masking and last == len(tiles):
        _drop_padding(hits, count)


@kernel
def _drop_padding(hits: Array, count: int) -> None:
    """Clear the lanes of the last tile that hold no location."""
    for cue in range(len(hits)):
        hits[cue, -1] &= 0xFFFFFFFF >> (-count % LANES)


@kernel
def _mark_nearest(first: int, last: int, distances: Array, count: int, width: int, wanted: int, hits: Array) -> None:
    """Fill the hit masks of cues ``first:last``. Each cue's radius is the first guess for the next."""
    radius = width // 2
    for cue in range(first, last):
        radius = _smallest_radius(distances[cue, :count], wanted, width, radius)
        for tile in range(hits.shape[1]):
            hits[cue, tile] = vectors.at_most(vectors.load(distances, cue * distances.shape[1] + tile * LANES), radius)
    _drop_padding(hits[first:last], count)


@kernel
def _smallest_radius(distances: Array, wanted: int, width: int, guess: int) -> int:
    """The smallest radius that holds ``wanted`` locations: step away from the guess in doubling strides, then halve."""
    too_small, enough, stride = -1, width, 1
    while enough - too_small > 1:
        if not too_small < guess < enough:
            guess = (too_small + enough) // 2
        inside, limit = np.int32(0), np.uint16(guess)
        for row in range(len(distances)):
            inside = np.int32(inside + (distances[row] <= limit))
        if inside >= wanted:
            enough, guess = guess, guess - stride
        else:
            too_small, guess = guess, guess + stride
        stride *= 2
    return enough


@kernel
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
        marks = np.uint64(mask[tile])
        while marks:
            for _ in range(3):
                room[found] = tile * LANES + vectors.lowest_set_bit(marks)
                found += np.uint64(marks != 0)
                marks &= marks - np.uint64(1)
    return room[:found]


@kernel
def room_for(tiles: int) -> Array:
    """Scratch space for `hit_rows` on so many tiles."""
    return np.empty(tiles * (LANES + 1) + 2, np.uint32)
