"""Words packed into 64-bit integers, called limbs, so that one instruction compares 64 bits."""

import numpy as np

from sdm_core._engine.compiler import kernel
from sdm_core.bits import Array, Bits


@kernel
def pack(words: Bits) -> Array:
    """Pack each word into 64-bit limbs, lowest bit first, padded with zeros."""
    packed = np.empty((len(words), (words.shape[1] + 63) // 64), np.uint64)
    for word in range(len(words)):
        for limb in range(packed.shape[1]):
            bits = words[word, 64 * limb : 64 * limb + 64]
            value = np.uint64(0)
            for bit in range(len(bits)):
                value |= np.uint64(bits[bit]) << np.uint64(bit)
            packed[word, limb] = value
    return packed


def unpack(packed: Array, width: int) -> Bits:
    """Undo `pack`."""
    return np.unpackbits(np.ascontiguousarray(packed).view(np.uint8), axis=-1, count=width, bitorder="little")
