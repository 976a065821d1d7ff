"""Other SDM libraries behind one face. Each gets its words in its own format, converted before the clock starts."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import cycle
from typing import Any

import numpy as np

from sdm_core import Memory
from sdm_core._engine import threads

Operations = dict[str, Callable[[], Any]]


def ours(memory: Memory, words: np.ndarray) -> Operations:
    word = cycle(words)
    memory.write(words)
    return {
        "one read": lambda: memory.read(next(word)),
        "one write": lambda: memory.write(next(word)),
        "batch read": lambda: memory.read(words),
        "batch write": lambda: memory.write(words),
    }


def _sdm(memory: Memory, words: np.ndarray) -> Iterator[tuple[str, Operations]]:
    import sdm

    width, count = memory.address_bits, memory.locations
    space, counters = sdm.AddressSpace.init_random(width, count), sdm.Counter.init_zero(width, count)
    strings = [sdm.Bitstring.init_random(width) for _ in words]
    word = cycle(strings)
    for name, scanner in ("linear", sdm.SDM_SCANNER_LINEAR), ("threads", sdm.SDM_SCANNER_THREAD):
        peer = sdm.SDM(space, counters, memory.radius, scanner, thread_count=threads.count)
        operations = {
            "one read": lambda peer=peer: peer.read(next(word)),
            "one write": lambda peer=peer: peer.write(each := next(word), each),
            "batch read": lambda peer=peer: [peer.read(each) for each in strings],
            "batch write": lambda peer=peer: [peer.write(each, each) for each in strings],
        }
        yield f"sdm {name}", operations


def _torchhd(memory: Memory, words: np.ndarray) -> Iterator[tuple[str, Operations]]:
    import torch
    from torchhd.memory import SparseDistributed

    peer = SparseDistributed(memory.locations, memory.address_bits, memory.data_bits)
    peer.threshold = memory.address_bits - 2 * memory.radius
    batch = torch.tensor(2.0 * words - 1, dtype=torch.float32)
    word, parts = cycle(batch), batch.split(2 * 10**8 // memory.locations)  # whole, the largest takes 13 GB
    operations = {
        "one read": lambda: peer.read(next(word)).sign(),
        "one write": lambda: peer.write(each := next(word), each),
        "batch read": lambda: [peer.read(part).sign() for part in parts],
        "batch write": lambda: [peer.write(part, part) for part in parts],
    }
    yield "torchhd", operations


def _faiss(memory: Memory, words: np.ndarray) -> Iterator[tuple[str, Operations]]:
    import faiss

    padding = ((0, 0), (0, -memory.address_bits % 64))  # whole 64-bit limbs are its fast path
    rows, cues = (np.packbits(np.pad(bits, padding), axis=1) for bits in (memory.addresses, words))
    index = faiss.IndexBinaryFlat(8 * rows.shape[1])
    index.add(rows)
    yield "faiss", {"batch read": lambda: index.range_search(cues, memory.radius + 1)}  # it matches below its radius


def installed(memory: Memory, words: np.ndarray) -> dict[str, Operations]:
    """The operations of each peer that is installed, at the same size and radius as ``memory``."""
    peers = {"sdm": _sdm, "torchhd": _torchhd, "faiss": _faiss}
    return dict(entry for module, make in peers.items() if find_spec(module) for entry in make(memory, words))
