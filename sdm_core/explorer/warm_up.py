"""Compile every loop that the app can reach, or load it from Numba's cache."""

import numpy as np

from sdm_core.activation import Coordinates
from sdm_core.counters import follow
from sdm_core.memory import Memory
from sdm_core.rules import Clamped, Geometric, Leaky, Sarsa, Wrapping, every_rule

_OTHER_STORAGE = (
    *(Wrapping(bits=bits) for bits in (16, 32, 64)),
    *(Clamped(limit=limit) for limit in (10**3, 10**6)),
    *(kind(precision=32) for kind in (Geometric, Sarsa, Leaky)),
)


def warm_up() -> None:
    words = np.zeros((2**15, 1), np.uint8)
    for rule in (*every_rule(), *_OTHER_STORAGE):
        memory = Memory(1, 1, nearest=1, rule=rule)
        for count in (1, 2**7, 2**15) if rule.widens else (1,):  # through each width of exact counters
            memory.write(words[:count])
            memory.trace(words[0], radius=1)
            if rule.widens:
                memory.weighted_sums([1])
        follow(rule, [1])
    Memory(1, 1, activation=Coordinates(1)).sums(words[0])
    memory = Memory(1, 2**16, 1, rule=Wrapping(bits=16))  # sums over very many 16-bit rows have a loop of their own
    memory.write(words[0])
    memory.sums(words[0])
