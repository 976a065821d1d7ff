"""Which planes `counting` must add for a cue. Cues come packed into bytes, lowest bit first.

A cue's *picks* are plane numbers, in whole groups: first its opening, and then the rest. Its *plan* has four entries:
where the opening ends, where the picks end, the bit that the cue has at the rest (its *side*), and how many 1s it has.
"""

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine.vectors import GROUP, copy_eight, set_bits
from sdm_core.bits import Array

MIDDLE, END, SIDE, ONES = range(4)
_PLACES = np.array([sorted(range(8), key=lambda bit: ~byte >> bit & 1) for byte in range(256)], np.uint16)  # 1s first


@register_jitable
def plan_whole(cues: Array, width: int, cue: int, picks: Array, plans: Array, each: int) -> None:
    """Fill row ``each``: pick the planes where a cue has its rarer bit. The opening is among its partner's too."""
    partner = min(cue ^ 1, len(cues) - 1)
    ones = partners_ones = 0
    for byte in range(cues.shape[1]):
        ones += set_bits(cues[cue, byte])
        partners_ones += set_bits(cues[partner, byte])
    side, partners_side = int(2 * ones <= width), int(2 * partners_ones <= width)
    end = 0
    for shared in range(1, -1, -1):
        plans[each, MIDDLE] = end - end % GROUP
        for byte in range(cues.shape[1]):
            theirs = _equal(cues[partner, byte], partners_side)
            end = _pick(picks, each, end, width, byte, _equal(cues[cue, byte], side) & _equal(theirs, shared))
    plans[each, END], plans[each, SIDE], plans[each, ONES] = _fill_group(picks, each, end, width), side, ones


@register_jitable
def plan_with_gaps(cues: Array, known: Array, width: int, cue: int, picks: Array, plans: Array, each: int) -> None:
    """Fill row ``each``: pick the planes of a cue's known 0s, as the opening, and then those of its known 1s."""
    end = 0
    for side in range(2):
        middle = end
        for byte in range(cues.shape[1]):
            end = _pick(picks, each, end, width, byte, _equal(cues[cue, byte], side) & known[cue, byte])
        plans[each, MIDDLE], plans[each, SIDE], plans[each, ONES] = middle, side, end - middle
        plans[each, END] = end = _fill_group(picks, each, end, width)


@register_jitable
def _equal(bits: int, value: int) -> int:
    """A mask of the bits that equal ``value``."""
    return bits ^ (value - 1)


@register_jitable
def _pick(picks: Array, each: int, end: int, width: int, byte: int, marks: int) -> int:
    """Append the planes that one byte marks, and return the new end. A table spares a branch for each bit."""
    marks &= (1 << min(8, width - 8 * byte)) - 1
    copy_eight(picks, each * picks.shape[1] + end, _PLACES, marks, 8 * byte)
    return end + set_bits(marks)


@register_jitable
def _fill_group(picks: Array, each: int, end: int, width: int) -> int:
    """Fill up the last group with the plane of zeros, which follows the address's own, and return the new end."""
    for place in range(GROUP):
        picks[each, np.uint64(end + place)] = width
    return end + -end % GROUP
