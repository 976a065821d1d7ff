"""The compiled loops of the scan, which count differing bits for 512 locations at once.

Numbers are *bit-sliced*: ``totals[level]`` is a plane with binary digit ``level`` of every location's number. So
AND, OR and XOR do arithmetic on a whole block. It wraps round, and flipping every digit turns x into −x − 1.

Say that a cue has n 1s, and that an address has s₁ 1s where the cue has a 1, and s₀ where it has a 0. Their distance is
n + s₀ − s₁. Each of s₀ and s₁ is a sum of planes. Together they make the address's *weight*, which is stored, so a
cue without unknown bits needs only the shorter sum. It reads half of the planes at most. Such cues also go in
*bands* of up to four. The planes that several of them need are added up once, and each of those cues takes the sum.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine import vectors
from sdm_core._engine.compiler import kernel
from sdm_core._engine.planning import ENDS, ONES, SIDE, mark_whole, mark_with_gaps, next_group, pick, to_bytes
from sdm_core._engine.vectors import GROUP, GROUP_LEVELS, SMALL_GROUP, SMALL_LEVELS, TILE, TILES, load, repeat, store
from sdm_core.bits import Array

PRESENT, WEIGHT = 1, 2  # the planes after an address's own are: all 0s; a 1 for each location; the weight's digits
_CACHED_BLOCKS = 6144  # of all planes together, which serve every cue of a batch while they sit in the cache
_LONGEST_STRIP = 64  # blocks
_CUES_AT_ONCE = 240  # whole bands, of any size
_PLACES = np.arange(TILE)[None]


@kernel
def measure(
    first: int, last: int, planes: Array, width: int, cues: Array, known: Array, offsets: Array, kept: int, out: Array
) -> None:
    """For blocks ``first:last``, find each cue's distances plus its offset.

    ``known`` is empty if every bit is known, and one offset may stand for all. The highest ``kept`` digits go into
    ``out``, shaped (cues × kept, tiles). The very highest is the sign.
    """
    vectors.keep_short()
    # A whole cue starts from the flipped weight, and adds each of its planes twice, which is once at digit 1.
    # A cue with gaps starts from 0, adds the planes of its 0s (lot 0), flips the totals, and adds those of its 1s.
    whole, cues = len(known) == 0, to_bytes(cues)
    known = cues if whole else to_bytes(known)
    lowest, if_whole = (1, -1) if whole else (0, 0)
    depth, at_once = len(planes) - width - WEIGHT, min(len(cues), _CUES_AT_ONCE)
    size = max(1, min(_band_size(width), len(cues))) if whole else 1
    # A few cues wait for main memory, which is quickest in long strips. Many share a short one from the cache.
    strip = min(last - first, _LONGEST_STRIP, max(2, _CACHED_BLOCKS // width, _LONGEST_STRIP // max(1, len(cues))))
    room = max(depth, 1 + GROUP_LEVELS)  # planes for each number: one for each cue of a band, and one for a lot
    totals = vectors.on_cache_line(np.empty(((size + 1) * room + 1, (strip | 1) * TILES), np.uint64))
    marks, plans = np.empty((1 << size, cues.shape[1]), np.uint8), np.empty((at_once, ENDS + (1 << size)), np.int64)
    picks = np.empty((-(-at_once // size), width + (GROUP << size) + 1), np.uint16)
    for first_cue in range(0, len(cues), _CUES_AT_ONCE):
        batch = min(at_once, len(cues) - first_cue)
        for band, each in enumerate(range(0, batch, size)):
            members = min(size, batch - each)
            if whole:
                mark_whole(cues, width, first_cue + each, members, marks, plans, each)
            else:
                mark_with_gaps(cues, known, first_cue + each, marks, plans, each)
            pick(marks, width, lowest, 1 << members, picks, band, plans, each)
        for start in range(first, last, strip):
            blocks = min(strip, last - start)
            for band, each in enumerate(range(0, batch, size)):
                members, begin = min(size, batch - each), 0
                for member in range(members):
                    _copy(totals, member * room, depth, blocks, planes, width + WEIGHT, start, if_whole, if_whole)
                for lot in range(lowest, 1 << members):
                    end, is_shared = plans[each, ENDS + lot], vectors.set_bits(lot) > 1
                    base = room * (size if is_shared else vectors.lowest_set_bit(max(lot, 1)))  # or its one cue's
                    if is_shared:
                        _copy(totals, base, depth, blocks, totals, 0, 0, 0, 0)  # clear it
                    _add(totals, base + depth, blocks, base + lowest, planes, start, picks, band, begin, end)
                    if is_shared:
                        _share(totals, base, depth, blocks, room, lot)
                    elif lot == 0:
                        _copy(totals, base, depth, blocks, totals, base, 0, -1, -1)  # flip it
                    begin = next_group(end)
                for member in range(members):
                    cue, side = first_cue + each + member, plans[each + member, SIDE]
                    constant = plans[each + member, ONES] + offsets[min(cue, len(offsets) - 1)] + 1 - side
                    _finish(totals, member * room, depth, blocks, side, constant, planes, start, out, cue, kept)


@register_jitable
def _band_size(width: int) -> int:
    """A larger band adds fewer planes for each cue, but has twice the lots to share out. That pays on long words."""
    if width < 600:
        return 1 if width < 48 else 2
    return 3 if width < 1200 else 4


@register_jitable
def _finish(
    totals: Array,
    base: int,
    depth: int,
    blocks: int,
    side: int,
    constant: int,
    planes: Array,
    start: int,
    out: Array,
    cue: int,
    kept: int,
) -> None:
    """Add a constant to a cue's totals, and put the highest ``kept`` digits into ``out``.

    By the 1s, the totals are s₁ − s₀ − 1, and first need a flip. By the 0s, they are s₀ − s₁ − 1.
    """
    vectors.keep_short()
    for block in range(blocks):
        carry, present = repeat(0), load(planes, len(planes) - depth - WEIGHT + PRESENT, start + block)
        for level in range(depth):
            a, b = load(totals, base + level, block) ^ repeat(-side), repeat(-(constant >> level & 1))
            if level >= depth - kept:
                store(out, (cue + 1) * kept - depth + level, start + block, (a ^ b ^ carry) & present)
            carry = (a & b) | ((a ^ b) & carry)


@register_jitable
def _copy(
    totals: Array, base: int, depth: int, blocks: int, planes: Array, lowest: int, start: int, keep: int, flip: int
) -> None:
    """Set ``totals[base:]`` to ``(x & keep) ^ flip``. The digits of x are ``planes[lowest:]``, from block ``start``."""
    for level in range(depth):
        for block in range(blocks):
            digit = load(planes, lowest + level, start + block)
            store(totals, base + level, block, digit & repeat(keep) ^ repeat(flip))


@register_jitable
def _share(totals: Array, base: int, depth: int, blocks: int, room: int, lot: int) -> None:
    """Add the sum of a lot, in ``totals[base:]``, to the totals of each cue that needs it."""
    vectors.keep_short()
    while lot:
        own = room * vectors.lowest_set_bit(lot)
        for block in range(blocks):
            carry = repeat(0)
            for level in range(1, depth):
                a, b = load(totals, own + level, block), load(totals, base + level, block)
                store(totals, own + level, block, a ^ b ^ carry)
                carry = (a & b) | ((a ^ b) & carry)
        lot &= lot - 1


@register_jitable
def _add(
    totals: Array,
    depth: int,
    blocks: int,
    lowest: int,
    planes: Array,
    start: int,
    picks: Array,
    band: int,
    first: int,
    last: int,
) -> None:
    """Add the planes ``picks[band, first:last]``, from block ``start`` on, to digit ``lowest`` of the totals."""
    vectors.keep_short()
    while first < last:
        is_small, group = last - first <= 2 * SMALL_GROUP, band * picks.shape[1] + first
        if is_small:
            for block in range(blocks):
                carry = vectors.add_small_group(totals, lowest, block, planes, start + block, picks, group)
                _carry_on(totals, lowest + SMALL_LEVELS, depth, block, carry)
        else:
            for block in range(blocks):
                carry = vectors.add_group(totals, lowest, block, planes, start + block, picks, group)
                _carry_on(totals, lowest + GROUP_LEVELS, depth, block, carry)
        first += SMALL_GROUP if is_small else GROUP


@register_jitable(forceinline=True)
def _carry_on(totals: Array, lowest: int, depth: int, block: int, carry: Any) -> None:
    """Add a carry to one block of the totals, at digit ``lowest``."""
    for level in range(lowest, depth):
        digit = load(totals, level, block)
        store(totals, level, block, digit ^ carry)
        carry = digit & carry


@kernel
def mark_nearest(first: int, last: int, distances: Array, present: Array, wanted: int, hits: Array) -> None:
    """Fill the hit masks of cues ``first:last``, from distances shaped (cues, digits, tiles).

    The distance of the last wanted location is found digit by digit, from the highest. Locations that match it so far
    are *tied*, and those that fell below it are hits.
    """
    tied = np.empty(hits.shape[1], np.uint64)
    for cue in range(first, last):
        missing = wanted
        for tile in range(len(tied)):
            tied[tile], hits[cue, tile] = present[tile], 0
        for level in range(distances.shape[1] - 2, -1, -1):
            lower = 0
            for tile in range(len(tied)):
                lower += vectors.set_bits(tied[tile] & ~distances[cue, level, tile])
            if lower >= missing:
                for tile in range(len(tied)):
                    tied[tile] &= ~distances[cue, level, tile]
            else:
                missing -= lower
                for tile in range(len(tied)):
                    hits[cue, tile] |= tied[tile] & ~distances[cue, level, tile]
                    tied[tile] &= distances[cue, level, tile]
        for tile in range(len(tied)):
            hits[cue, tile] |= tied[tile]


@kernel
def to_numbers(digits: Array, numbers: Array) -> None:
    """Fill ``numbers``, shaped (tiles, 64), from their planes, shaped (digits, tiles). None is negative."""
    vectors.keep_short()
    for tile in range(digits.shape[1]):
        for part in range(TILE // TILES):  # here a vector holds eight whole numbers
            number, places = repeat(0), load(_PLACES, 0, part)
            for level in range(len(digits) - 2, -1, -1):
                number = number << repeat(1) | repeat(digits[level, tile]) >> places & repeat(1)
            store(numbers, tile, part, number)
