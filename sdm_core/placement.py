"""Where hard locations go. Each function gives rows for `Memory.from_addresses`."""

from numbers import Real

import numpy as np

from sdm_core._engine.packing import pack
from sdm_core._engine.scan import Locations
from sdm_core._engine.streams import Stream
from sdm_core.bits import MAX_BITS, Bits, Words, as_batch
from sdm_core.errors import InputError, check_fits_machine, whole_number

_ROUNDS = 20


def uniform(address_bits: int, locations: int, seed: int = 0, *, distinct: bool = False) -> Bits:
    """Uniform addresses: with replacement, the same that `Memory` draws from this seed, or else all different."""
    width, count = whole_number("address_bits", address_bits, 1, MAX_BITS), whole_number("locations", locations, 1)
    check_fits_machine(count, width + 24)
    if not distinct:
        return Locations.uniform(count, width, seed).bits(np.arange(count))
    stream = Stream(seed, "locations")
    if count > 2**width:
        raise InputError(f"There are only {2**width:,} distinct addresses of {width} bits, not {count:,}.")
    if 2**width <= 8 * count:
        return whole_space(width)[stream.order(2**width)[:count]]
    rows = stream.words(0, width)
    while len(rows) < count:
        rows = _distinct(np.vstack([rows, stream.words(count, width)]))
    return rows[:count]


def whole_space(address_bits: int) -> Bits:
    """Every address, in counting order."""
    width = whole_number("address_bits of a whole space", address_bits, 1, 24)
    return np.unpackbits(np.arange(2**width, dtype=">u4").view(np.uint8).reshape(-1, 4), axis=1)[:, -width:].copy()


def near(patterns: Words, locations: int, flip: float = 0.1, seed: int = 0, *, allow_fewer: bool = False) -> Bits:
    """Distinct addresses, each one of the patterns with every bit flipped with probability ``flip``.

    The patterns take turns in a random order, so each gets its share. Short patterns have few near neighbours: if 20
    rounds of draws find too few, that is an error, unless ``allow_fewer``.
    """
    words, _ = as_batch(patterns, name="pattern")
    count = whole_number("locations", locations, 1)
    if not words.size:
        raise InputError("Near placement needs at least one pattern.")
    if not (isinstance(flip, Real) and 0 <= float(flip) <= 1):
        raise InputError(f"flip must be a probability from 0 to 1, not {flip!r}.")
    check_fits_machine(count, 6 * words.shape[1])
    stream, rows = Stream(seed, "locations"), words[:0]
    for _ in range(_ROUNDS):
        drawn = stream.flip_each(words[np.resize(stream.order(len(words)), count)], flip)
        rows = _distinct(np.vstack([rows, drawn]))
        if len(rows) >= count:
            return rows[:count]
    if allow_fewer:
        return rows
    raise InputError(
        f"Only {len(rows):,} distinct locations turned up near these patterns. Ask for fewer, or raise flip."
    )


def _distinct(rows: Bits) -> Bits:
    """The first of each kind of row, in order."""
    packed = pack(rows)
    keys = packed if packed.shape[1] == 1 else packed.view(f"V{packed.strides[0]}")
    return rows[np.sort(np.unique(keys.ravel(), return_index=True)[1])]
