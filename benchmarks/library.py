"""Reads and writes through the public API, beside the peers and the hardware's limits."""

import sys
from collections.abc import Iterator

import numpy as np
from numba import njit

from benchmarks import peers
from benchmarks.timing import ms, race, table
from sdm_core import Memory, rules, theory
from sdm_core._engine import threads
from sdm_core._engine.streams import Stream
from sdm_core.activation import Coordinates

SIZES = {
    "S": (256, 10**4, 109),
    "L": (1000, 10**5, 451),
    "K": (1000, 10**6, 451),
    "14 bits": (14, 16_384, 2),
    "100 bits": (100, 30_000, 37),
    "784 bits": (784, 60_000, 351),
    "512 bits": (512, 250_000, 222),
    "2,000 bits": (2000, 20_000, 940),
}


def words_for(memory: Memory) -> np.ndarray:
    return Stream(0, "words").words(1000, memory.address_bits)


def against_peers(sizes: list[str]) -> Iterator[list[object]]:
    for size in sizes:
        memory = Memory(*SIZES[size])
        words = words_for(memory)
        rivals = {"ours": peers.ours(memory, words), **peers.installed(memory, words)}
        for operation in rivals["ours"]:
            times = race({name: each[operation] for name, each in rivals.items() if operation in each})
            sdm = min((seconds for name, seconds in times.items() if name.startswith("sdm")), default=None)
            best = min(filter(None, (sdm, times.get("torchhd"))), default=None)
            own, faiss = times["ours"], times.get("faiss")
            ratios = [f"{other / own:.1f}×" if other else "–" for other in (best, faiss)]
            yield [size, operation, ms(own), ms(sdm), ms(times.get("torchhd")), ms(faiss), *ratios]
        del rivals


@njit(nogil=True)
def _touch(first: int, last: int, limbs: np.ndarray, out: np.ndarray) -> None:
    total = np.uint64(0)
    for limb in limbs[first:last].ravel():
        total ^= limb
    out[0] = total


def one_pass(size: int):
    """Read this many bytes once, on every core, and do nothing with them."""
    limbs, out = np.ones(size // 8, np.uint64), np.zeros(1, np.uint64)
    return lambda: threads.split(_touch, len(limbs), limbs.nbytes, (limbs, out))


def against_limits() -> Iterator[list[object]]:
    memory = Memory(*SIZES["K"])
    times = race({"ours": peers.ours(memory, words_for(memory))["one read"], "limit": one_pass(64 * 10**6)})
    yield ["One read at K", "reading half of the addresses", *_against_limit(times)]
    for size in "S", "L", "K":
        memory = Memory(*SIZES[size])
        while memory.nbytes < 0.995 * memory.locations * (memory.address_bits * 1.125 + 24):  # write nearly every row
            memory.write(Stream(memory.nbytes, "words").words(1000, memory.address_bits))
        weights = Stream(0, "weights").uniform(memory.locations)
        limit = one_pass(memory.locations * memory.data_bits)
        times = race({"ours": lambda memory=memory, weights=weights: memory.weighted_sums(weights), "limit": limit})
        yield [f"A weighted read at {size}", "reading the counters", *_against_limit(times)]


def _against_limit(times: dict[str, float]) -> list[str]:
    return [ms(times["ours"]), ms(times["limit"]), f"{times['limit'] / times['ours']:.0%}"]


def against_default() -> Iterator[list[object]]:
    width, count, radius = SIZES["L"]
    nearest = round(count * theory.activation_probability(width, radius))
    memories = {str(rule): Memory(width, count, radius, rule=rule) for rule in rules.every_rule()}
    memories[f"nearest={nearest}"] = Memory(width, count, nearest=nearest)
    memories["Coordinates(10)"] = Memory(width, count, activation=Coordinates(10))  # 98 rows a cue, against 107
    rivals = {name: peers.ours(memory, words_for(memory)) for name, memory in memories.items()}
    times = [race({name: each[operation] for name, each in rivals.items()}, 3) for operation in rivals["Exact"]]
    for name in list(rivals)[1:]:
        yield [name, *(f"{each[name] / each['Exact']:.2f}×" for each in times)]


def main(sizes: list[str]) -> None:
    header = [
        "Size",
        "Operation",
        "Ours",
        "`sdm`",
        "`torch-hd`",
        "`faiss` scan",
        "Lead on SDM peers",
        "Lead on `faiss`",
    ]
    table("Against the peers (ms)", header, against_peers(sizes))
    table("Against the hardware (ms)", ["Operation", "Limit", "Ours", "The limit", "Share of it"], against_limits())
    header = ["At L", "One read", "One write", "Batch read", "Batch write"]
    table("Time relative to the default rule and activation", header, against_default())


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
