"""Which planes `counting` must add for a *band* of cues. Plans take cues packed by `to_bytes`, lowest bit first.

Planes are sorted into *lots*. Lot 0b101 has those that the first and third cues of the band need, and no other.
``marks[lot]`` has a bit for each plane in a lot. ``picks`` lists their numbers, lot by lot, each from a whole group on.

A cue's *plan* has the bit that it has at its planes (its *side*), and how many 1s it has. That of a band's first cue
also says where each lot's picks end.
"""

import numpy as np
from numba.extending import register_jitable

from sdm_core._engine.vectors import GROUP, PLACES, copy_eight, keep_short, pack_eight, set_bits
from sdm_core.bits import Array

SIDE, ONES, ENDS = range(3)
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
def mark_whole(cues: Array, width: int, first_cue: int, members: int, marks: Array, plans: Array, each: int) -> None:
    """Each cue of a band needs the planes where it has its rarer bit. Their plans are rows ``each`` and on."""
    for byte in range(cues.shape[1]):
        marks[0, byte] = 0xFF
    for member in range(members):
        ones = 0
        for byte in range(cues.shape[1]):
            ones += set_bits(cues[first_cue + member, byte])
        side = 1 if 2 * ones <= width else 0
        plans[each + member, SIDE], plans[each + member, ONES] = side, ones
        for lot in range(1 << member):  # each lot so far is split in two
            for byte in range(cues.shape[1]):
                needed, marked = cues[first_cue + member, byte] ^ (side - 1), marks[lot, byte]
                marks[lot, byte], marks[lot + (1 << member), byte] = marked & ~needed, marked & needed


@register_jitable
def mark_with_gaps(cues: Array, known: Array, cue: int, marks: Array, plans: Array, each: int) -> None:
    """A cue with gaps is a band of its own. Lot 0 has the planes of its known 0s, and lot 1 those of its known 1s."""
    keep_short()
    ones = 0
    for byte in range(cues.shape[1]):
        marks[0, byte], marks[1, byte] = known[cue, byte] & ~cues[cue, byte], known[cue, byte] & cues[cue, byte]
        ones += set_bits(marks[1, byte])
    plans[each, SIDE], plans[each, ONES] = 1, ones


@register_jitable
def pick(marks: Array, width: int, first_lot: int, lots: int, picks: Array, band: int, plans: Array, each: int) -> None:
    """List the planes of lots ``first_lot:lots`` in row ``band``. A table spares a branch for each bit."""
    keep_short()
    end, row = 0, band * picks.shape[1]
    for lot in range(first_lot, lots):
        marks[lot, width >> 3] &= (1 << (width & 7)) - 1
        for byte in range(marks.shape[1]):
            copy_eight(picks, row + end, _PLACES, marks[lot, byte], 8 * byte)
            end += set_bits(marks[lot, byte])
        plans[each, ENDS + lot] = end
        for place in range(GROUP):  # fill up the last group with the plane of zeros, which follows the address's own
            picks[band, np.uint64(end + place)] = width
        end = next_group(end)


@register_jitable
def next_group(end: int) -> int:
    """Where the next lot's picks begin."""
    return end + -end % GROUP
