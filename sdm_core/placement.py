"""Where hard locations go. Each function gives rows for `Memory.from_addresses`."""

from numbers import Real

import numpy as np

from sdm_core._engine.packing import pack
from sdm_core._engine.scan import Locations
from sdm_core._engine.streams import Stream
from sdm_core.bits import MAX_BITS, Bits, Words, as_batch
from sdm_core.errors import InputError, check_fits_machine, whole_number

_ROUNDS = 20  # of draws, before `near` gives up
_WIDEST_WHOLE_SPACE = 24  # bits


def uniform(address_bits: int, locations: int, seed: int = 0, *, distinct: bool = False) -> Bits:
    """Draw addresses uniformly at random, which suits words that are random too.

    Parameters
    ----------
    address_bits, locations : int
    seed : int
    distinct : bool
        Whether all must differ. Otherwise they are drawn with replacement, and are the addresses that `Memory` draws
        from the same seed.

    Returns
    -------
    ndarray, shape (locations, address_bits)

    References
    ----------
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> sorted(uniform(2, 4, distinct=True).tolist())
    [[0, 0], [0, 1], [1, 0], [1, 1]]
    """
    width = whole_number("address_bits", address_bits, 1, MAX_BITS)
    count = whole_number("locations", locations, 1)
    check_fits_machine(count, width + 24)  # a byte for each bit, and some for indices
    if distinct:
        return _uniform_distinct(width, count, seed)
    return Locations.uniform(count, width, seed).bits(np.arange(count))


def whole_space(address_bits: int) -> Bits:
    """Every address, in counting order: the limit in which a memory is no longer sparse.

    Parameters
    ----------
    address_bits : int
        At most 24.

    Returns
    -------
    ndarray, shape (2 ** address_bits, address_bits)

    Examples
    --------
    >>> whole_space(2).tolist()
    [[0, 0], [0, 1], [1, 0], [1, 1]]
    """
    width = whole_number("address_bits of a whole space", address_bits, 1, _WIDEST_WHOLE_SPACE)
    numbers = np.arange(2**width, dtype=">u4")  # four bytes each, the highest first
    digits = np.unpackbits(numbers.view(np.uint8).reshape(-1, 4), axis=1)
    return digits[:, -width:].copy()


def near(patterns: Words, locations: int, flip: float = 0.1, seed: int = 0, *, allow_fewer: bool = False) -> Bits:
    """Draw distinct addresses, each a noisy copy of one of the patterns.

    Real patterns crowd into a small part of the space, where they would all activate the same few uniform locations.
    Locations near the patterns keep them apart. The patterns take turns in a random order, so each gets its share.

    Parameters
    ----------
    patterns : words, shape (patterns, bits)
    locations : int
    flip : float
        The probability that each bit of a copy is flipped.
    seed : int
    allow_fewer : bool
        Short patterns have few near neighbours. If 20 rounds of draws find too few, return those instead of refusing.

    Returns
    -------
    ndarray, shape (locations, bits)

    Examples
    --------
    >>> rows = near(["0" * 100], locations=50, flip=0.1)
    >>> print(rows.shape, rows.mean().round(1))
    (50, 100) 0.1
    """
    words, _ = as_batch(patterns, name="pattern")
    count = whole_number("locations", locations, 1)
    if words.size == 0:
        raise InputError("Near placement needs at least one pattern.")
    if not (isinstance(flip, Real) and 0 <= float(flip) <= 1):
        raise InputError(f"flip must be a probability from 0 to 1, not {flip!r}.")
    check_fits_machine(count, 6 * words.shape[1])  # a round holds several copies of each row

    stream = Stream(seed, "locations")
    rows = np.empty((0, words.shape[1]), np.uint8)
    for _ in range(_ROUNDS):
        turns = np.resize(stream.order(len(words)), count)  # one random order, repeated
        copies = stream.flip_each(words[turns], flip)
        rows = _without_repeats(np.vstack([rows, copies]))
        if len(rows) >= count:
            return rows[:count]
    if allow_fewer:
        return rows
    raise InputError(
        f"Only {len(rows):,} distinct locations turned up near these patterns. Ask for fewer, or raise flip."
    )


def _uniform_distinct(width: int, count: int, seed: int) -> Bits:
    """Uniform addresses without replacement."""
    stream = Stream(seed, "locations")
    possible = 2**width
    if count > possible:
        raise InputError(f"There are only {possible:,} distinct addresses of {width} bits, not {count:,}.")
    if possible <= 8 * count:  # draws would often repeat, so shuffle the whole space instead
        chosen = stream.order(possible)[:count]
        return whole_space(width)[chosen]
    rows = np.empty((0, width), np.uint8)
    while len(rows) < count:
        rows = _without_repeats(np.vstack([rows, stream.words(count, width)]))
    return rows[:count]


def _without_repeats(rows: Bits) -> Bits:
    """The rows in their order, less each that repeats an earlier one."""
    # One key for each row is far quicker to sort than the rows: its one integer, or else its raw bytes.
    packed = pack(rows)
    bytes_per_row = packed.strides[0]
    keys = packed if packed.shape[1] == 1 else packed.view(f"V{bytes_per_row}")
    _, first_places = np.unique(keys.ravel(), return_index=True)
    return rows[np.sort(first_places)]
