"""Seeded randomness: words, noise and samples.

Everything is derived from a bit generator's raw stream, which NumPy keeps stable between releases, so a seed in an
old link still gives the same memory.
"""

import zlib

import numpy as np

from sdm_core._engine.packing import unpack
from sdm_core.bits import Array, Bits
from sdm_core.errors import whole_number


class Stream:
    """Random numbers for one purpose. Streams with the same seed and different purposes are independent."""

    def __init__(self, seed: int, *purpose: str | int) -> None:
        key = [zlib.crc32(part.encode()) if isinstance(part, str) else part for part in purpose]
        self._generator = np.random.PCG64(np.random.SeedSequence(whole_number("seed", seed, 0), spawn_key=key))

    def raw(self, *shape: int) -> Array:
        """Uniform 64-bit integers."""
        return self._generator.random_raw(shape)

    def seed(self) -> int:
        """A seed for one run of many."""
        return int(self.raw(1)[0])

    def uniform(self, *shape: int) -> Array:
        """Floats in [0, 1)."""
        return (self.raw(*shape) >> np.uint64(11)) * 2.0**-53

    def words(self, count: int, width: int) -> Bits:
        """Uniform random words. Asking for more keeps the first ones the same."""
        return unpack(self.raw(count, (width + 63) // 64), width)

    def order(self, count: int) -> Array:
        """The numbers below ``count``, shuffled."""
        return np.argsort(self.raw(count))

    def sample(self, weights: Array, count: int) -> Array:
        """Indices drawn with replacement, in proportion to their weights."""
        edges = np.cumsum(weights)
        return np.searchsorted(edges / edges[-1], self.uniform(count), side="right")

    def flip(self, words: Bits, count: int | Array) -> Bits:
        """Flip exactly ``count`` bits in each word (one count for all, or one a word)."""
        width = words.shape[-1]
        keys = (self.raw(*words.shape) << np.uint64(16)) | np.arange(width, dtype=np.uint64)  # no two are equal
        counts = np.broadcast_to(count, words.shape[:-1])[..., None]
        last = np.take_along_axis(np.sort(keys), np.maximum(counts - 1, 0), axis=-1)
        return words ^ ((keys <= last) & (counts > 0))

    def flip_each(self, words: Bits, probability: float) -> Bits:
        """Flip every bit independently, with a probability that is honoured to 1 part in 65,536."""
        draws = self.raw((words.size + 3) // 4).view(np.uint16)[: words.size]
        return words ^ (draws.reshape(words.shape) < round(probability * 2**16))
