"""The compiled loops of the scan, which count differing bits for 512 locations at once.

Numbers are *bit-sliced*: ``totals[level]`` is a plane with binary digit ``level`` of every location's number. So
AND, OR and XOR do arithmetic on a whole block. It wraps round, and flipping every digit turns x into −x − 1.

Say that a cue has n 1s, and that an address has s₁ 1s where the cue has a 1, and s₀ where it has a 0. Their distance is
n + s₀ − s₁. Each of s₀ and s₁ is a sum of planes. Together they make the address's *weight*, which is stored, so a
cue without unknown bits needs only the shorter sum. It reads half of the planes at most. Such cues also go in
pairs: the planes that both need are their *opening*, which is added only once.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine import vectors
from sdm_core._engine.compiler import kernel
from sdm_core._engine.planning import END, MIDDLE, ONES, SIDE, plan_whole, plan_with_gaps, to_bytes
from sdm_core._engine.vectors import GROUP, GROUP_LEVELS, SMALL_GROUP, SMALL_LEVELS, TILE, TILES, load, repeat, store
from sdm_core.bits import Array

PRESENT, WEIGHT = 1, 2  # the planes after an address's own are: all 0s; a 1 for each location; the weight's digits
_CACHED_BLOCKS = 6144  # of all planes together, which serve every cue of a batch while they sit in the cache
_LONGEST_STRIP = 64  # blocks
_CUES_AT_ONCE = 256  # an even number, so that pairs stay together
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
    # A cue with gaps starts from 0, adds the planes of its 0s, flips the totals, and adds the planes of its 1s.
    whole, cues = len(known) == 0, to_bytes(cues)
    known = cues if whole else to_bytes(known)
    lowest, if_whole = (1, -1) if whole else (0, 0)
    depth, at_once = len(planes) - width - WEIGHT, min(len(cues), _CUES_AT_ONCE)
    # A few cues wait for main memory, which is quickest in long strips. Many share a short one from the cache.
    strip = min(last - first, _LONGEST_STRIP, max(2, _CACHED_BLOCKS // width, _LONGEST_STRIP // max(1, len(cues))))
    shape = max(depth, 1 + GROUP_LEVELS) + 1, (strip | 1) * TILES
    totals = vectors.on_cache_line(np.empty(shape, np.uint64))
    opening = vectors.on_cache_line(np.empty(shape, np.uint64))
    picks, plans = np.empty((at_once, width + 2 * GROUP + 1), np.uint16), np.empty((at_once, 4), np.int64)
    for first_cue in range(0, len(cues), _CUES_AT_ONCE):
        batch = min(at_once, len(cues) - first_cue)
        for each in range(batch):
            if whole:
                plan_whole(cues, width, first_cue + each, picks, plans, each)
            else:
                plan_with_gaps(cues, known, width, first_cue + each, picks, plans, each)
        for start in range(first, last, strip):
            blocks = min(strip, last - start)
            for each in range(batch):
                cue, middle, end = first_cue + each, plans[each, MIDDLE], plans[each, END]
                if not whole or cue % 2 == 0:  # otherwise its partner has left the same opening
                    _copy(opening, depth, blocks, planes, width + WEIGHT, start, if_whole, if_whole)
                    _add(opening, depth, blocks, lowest, planes, start, picks, each, 0, middle)
                _copy(totals, depth, blocks, opening, 0, 0, -1, ~if_whole)
                _add(totals, depth, blocks, lowest, planes, start, picks, each, middle, end)

                # By the 1s, the totals are now s₁ − s₀ − 1, and need a flip. By the 0s, they are s₀ − s₁ − 1.
                flip = repeat(-plans[each, SIDE])
                constant = plans[each, ONES] + offsets[min(cue, len(offsets) - 1)] + 1 - plans[each, SIDE]
                for block in range(blocks):
                    carry, present = repeat(0), load(planes, width + PRESENT, start + block)
                    for level in range(depth):
                        a, b = load(totals, level, block) ^ flip, repeat(-(constant >> level & 1))
                        if level >= depth - kept:
                            store(out, (cue + 1) * kept - depth + level, start + block, (a ^ b ^ carry) & present)
                        carry = (a & b) | ((a ^ b) & carry)


@register_jitable
def _copy(totals: Array, depth: int, blocks: int, planes: Array, lowest: int, start: int, keep: int, flip: int) -> None:
    """Set the totals to ``(x & keep) ^ flip``, where x has its digits in ``planes[lowest:]``, from block ``start``."""
    for level in range(depth):
        for block in range(blocks):
            store(totals, level, block, load(planes, lowest + level, start + block) & repeat(keep) ^ repeat(flip))


@register_jitable
def _add(
    totals: Array,
    depth: int,
    blocks: int,
    lowest: int,
    planes: Array,
    start: int,
    picks: Array,
    each: int,
    first: int,
    last: int,
) -> None:
    """Add the planes ``picks[each, first:last]``, from block ``start`` on, to digit ``lowest`` of the totals."""
    vectors.keep_short()
    while first < last:
        is_small, group = last - first <= 2 * SMALL_GROUP, each * picks.shape[1] + first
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
