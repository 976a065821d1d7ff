"""The compiled loops of the scan, which count differing bits for 512 locations at once.

Numbers are *bit-sliced*: ``totals[level]`` is a plane with binary digit ``level`` of every location's number. So
AND, OR and XOR do arithmetic on a whole block. It wraps round, and flipping every digit turns x into −x − 1.

Say that a cue has n 1s, and that an address has s₁ 1s where the cue has a 1, and s₀ where it has a 0. Their distance is
n + s₀ − s₁. Each of s₀ and s₁ is a sum of planes. Together they make the address's *weight*, which is stored, so a
cue without unknown bits needs only the shorter sum. It reads half of the planes at most.
"""

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine.compiler import kernel
from sdm_core._engine.vectors import GROUP, GROUP_LEVELS, TILE, TILES, add_group, load, repeat, set_bits, store
from sdm_core.bits import Array, Bits

ZEROS, PRESENT, WEIGHT = range(3)  # planes after the address's own: all 0; 1 for each location; the weight's digits
_CACHED_BLOCKS = 4096  # of all planes together, which serve every cue of a batch while they sit in the cache
_LONGEST_STRIP = 64  # blocks
_CUES_AT_ONCE = 256


@kernel
def measure(
    first: int, last: int, planes: Array, cues: Bits, known: Array, offsets: Array, kept: int, out: Array
) -> None:
    """For blocks ``first:last``, find each cue's distances plus its offset. ``known`` is empty if every bit is.

    The highest ``kept`` digits go into ``out``, shaped (cues × kept, tiles). The very highest is the sign.
    """
    width, whole = cues.shape[1], len(known) == 0
    depth = len(planes) - width - WEIGHT
    # A few cues wait for main memory, which is quickest in long strips. Many share a short one from the cache.
    strip = min(last - first, _LONGEST_STRIP, max(2, _CACHED_BLOCKS // width, _LONGEST_STRIP // max(1, len(cues))))
    totals = _aligned_planes(depth + GROUP_LEVELS, strip | 1)
    at_once, room = min(len(cues), _CUES_AT_ONCE), width + GROUP
    picks = np.empty(2 * at_once * room, np.uint16)  # for each cue, a list of its 0s and then one of its 1s
    counts = np.empty(2 * at_once, np.int64)

    for first_cue in range(0, len(cues), _CUES_AT_ONCE):
        batch = min(at_once, len(cues) - first_cue)
        for each in range(batch):
            _list_planes(cues, known, first_cue + each, picks, counts, 2 * each)
        for start in range(first, last, strip):
            blocks = min(strip, last - start)
            for each in range(batch):
                cue, zeros, ones = first_cue + each, 2 * each, 2 * each + 1
                if whole:
                    side = ones if counts[ones] <= counts[zeros] else zeros
                    _flip(totals, depth, planes, width + WEIGHT, start, blocks)
                    _add(totals, 1, depth, planes, start, blocks, picks, side * room, counts[side])  # twice each
                else:
                    side = ones
                    _clear(totals, depth, blocks)
                    _add(totals, 0, depth, planes, start, blocks, picks, zeros * room, counts[zeros])
                    _flip(totals, depth, totals, 0, 0, blocks)
                    _add(totals, 0, depth, planes, start, blocks, picks, ones * room, counts[ones])
                # By the 1s, the totals are now s₁ − s₀ − 1, and need a flip. By the 0s, they are s₀ − s₁ − 1.
                flip = repeat(-1 if side == ones else 0)
                constant = counts[ones] + offsets[cue] + (0 if side == ones else 1)
                for block in range(blocks):
                    carry, present = repeat(0), load(planes, width + PRESENT, start + block)
                    for level in range(depth):
                        a, b = load(totals, level, block) ^ flip, repeat(-(constant >> level & 1))
                        if level >= depth - kept:
                            store(out, (cue + 1) * kept - depth + level, start + block, (a ^ b ^ carry) & present)
                        carry = (a & b) | ((a ^ b) & carry)


@register_jitable
def _aligned_planes(count: int, blocks: int) -> Array:
    spare = np.empty((count * blocks + 1) * TILES, np.uint64)
    skipped = -np.int64(spare.ctypes.data) // 8 % TILES
    return spare[skipped : skipped + count * blocks * TILES].reshape(count, blocks * TILES)


@register_jitable
def _list_planes(cues: Bits, known: Array, cue: int, picks: Array, counts: Array, first_list: int) -> None:
    """List where a cue has its known 0s, and then its known 1s. The plane of zeros fills up the last group of each."""
    width = cues.shape[1]
    ones = 0
    for bit in range(width):
        ones += cues[cue, bit]
    for value in range(2):
        start = end = (first_list + value) * (width + GROUP)
        if len(known):
            for bit in range(width):
                picks[np.uint64(end)] = bit  # kept by arithmetic, since a branch would often be mispredicted
                end += (cues[cue, bit] == value) & known[cue, bit]
        elif value == (2 * ones <= width):
            for bit in range(width):
                picks[np.uint64(end)] = bit
                end += cues[cue, bit] == value
        else:  # the longer list of a whole cue is not read
            end += ones if value else width - ones
        counts[first_list + value] = end - start
        for place in range(GROUP):
            picks[np.uint64(end + place)] = width + ZEROS


@register_jitable
def _clear(totals: Array, depth: int, blocks: int) -> None:
    for level in range(depth):
        for block in range(blocks):
            store(totals, level, block, repeat(0))


@register_jitable
def _flip(totals: Array, depth: int, planes: Array, lowest: int, start: int, blocks: int) -> None:
    """Set the totals to −x − 1, where x has its digits in ``planes[lowest:]``, from block ``start`` on."""
    for level in range(depth):
        for block in range(blocks):
            store(totals, level, block, load(planes, lowest + level, start + block) ^ repeat(-1))


@register_jitable
def _add(
    totals: Array, lowest: int, depth: int, planes: Array, start: int, blocks: int, picks: Array, first: int, count: int
) -> None:
    """Add the planes ``picks[first : first + count]``, from block ``start`` on, to digit ``lowest`` of the totals."""
    for group in range(first, first + count, GROUP):
        for block in range(blocks):
            carry = add_group(totals, lowest, block, planes, start + block, picks, group)
            for level in range(lowest + GROUP_LEVELS, depth):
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
                lower += set_bits(tied[tile] & ~distances[cue, level, tile])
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
    """Fill ``numbers`` from their planes, shaped (digits, tiles). None is negative."""
    for tile in range(digits.shape[1]):
        for place in range(TILE):
            numbers[tile, place] = 0
        for level in range(len(digits) - 1):
            marks = digits[level, tile]
            for place in range(numbers.shape[1]):
                numbers[tile, place] |= (marks >> np.uint64(place) & np.uint64(1)) << np.uint64(level)
