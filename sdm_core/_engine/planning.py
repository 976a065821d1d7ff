"""Which planes `counting` must add for a cue. Plans take cues packed by `to_bytes`, lowest bit first.

A cue's *picks* are plane numbers: first its opening, in whole groups, and then the rest. Its *plan* has four entries:
where the opening ends, where the picks end, the bit that the cue has at the rest (its *side*), and how many 1s it has.
``byte ^ (side - 1)`` marks the bits of a byte that equal ``side``.
"""

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine.vectors import GROUP, PLACES, copy_eight, keep_short, pack_eight, set_bits
from sdm_core.bits import Array

MIDDLE, END, SIDE, ONES = range(4)
_PLACES = PLACES.astype(np.uint16)


@register_jitable
def to_bytes(words: Array) -> Array:
    """Pack each word's bits. For short words, NumPy's ``packbits`` would take as long as their scan."""
    keep_short()
    whole_bytes, rest = words.shape[1] >> 3, words.shape[1] & 7
    packed = np.empty((len(words), whole_bytes + 1), np.uint8)
    for word in range(len(words)):
        for byte in range(whole_bytes):
            packed[word, byte] = pack_eight(words, word * words.shape[1] + 8 * byte)
        packed[word, whole_bytes] = 0
        for bit in range(rest):
            packed[word, whole_bytes] |= words[word, 8 * whole_bytes + bit] << bit
    return packed


@register_jitable
def plan_whole(cues: Array, width: int, cue: int, picks: Array, plans: Array, each: int) -> None:
    """Fill row ``each``: pick the planes where a cue has its rarer bit. The opening is among its partner's too."""
    keep_short()
    partner = min(cue ^ 1, len(cues) - 1)
    ones = partners_ones = 0
    for byte in range(cues.shape[1]):
        ones += set_bits(cues[cue, byte])
        partners_ones += set_bits(cues[partner, byte])
    side, partners_side = 1 if 2 * ones <= width else 0, 1 if 2 * partners_ones <= width else 0
    end = 0
    for shared in range(1, -1, -1):
        plans[each, MIDDLE] = end - end % GROUP
        for byte in range(cues.shape[1]):
            mine, theirs = cues[cue, byte] ^ (side - 1), cues[partner, byte] ^ (partners_side - 1)
            end = _pick(picks, each, end, width, byte, mine & (theirs if shared else ~theirs))
    _fill_group(picks, each, end, width)
    plans[each, END], plans[each, SIDE], plans[each, ONES] = end, side, ones


@register_jitable
def plan_with_gaps(cues: Array, known: Array, width: int, cue: int, picks: Array, plans: Array, each: int) -> None:
    """Fill row ``each``: pick the planes of a cue's known 0s, as the opening, and then those of its known 1s."""
    keep_short()
    end = 0
    for side in range(2):
        middle = end
        for byte in range(cues.shape[1]):
            end = _pick(picks, each, end, width, byte, (cues[cue, byte] ^ (side - 1)) & known[cue, byte])
        plans[each, MIDDLE], plans[each, SIDE], plans[each, ONES] = middle, side, end - middle
        plans[each, END] = end = _fill_group(picks, each, end, width)


@register_jitable
def _pick(picks: Array, each: int, end: int, width: int, byte: int, marks: int) -> int:
    """Append the planes that one byte marks, and return the new end. A table spares a branch for each bit."""
    marks &= 0xFF if byte < width >> 3 else (1 << (width & 7)) - 1
    copy_eight(picks, each * picks.shape[1] + end, _PLACES, marks, 8 * byte)
    return end + set_bits(marks)


@register_jitable
def _fill_group(picks: Array, each: int, end: int, width: int) -> int:
    """Fill up the last group with the plane of zeros, which follows the address's own, and return the new end."""
    for place in range(GROUP):
        picks[each, np.uint64(end + place)] = width
    return end + -end % GROUP
