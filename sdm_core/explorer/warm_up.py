"""Compile every loop that the app can reach, or load it from Numba's cache, while the server already serves.

A visitor who gets ahead of this has their own job compile what it needs.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from threading import Event

import numpy as np

from sdm_core._engine.waiting import import_scikit_learn
from sdm_core.activation import Coordinates
from sdm_core.counters import follow
from sdm_core.explorer.catalogue import INTRODUCTION
from sdm_core.memory import Memory
from sdm_core.rules import Clamped, Exact, Geometric, Leaky, Rule, Sarsa, Wrapping, every_rule

_LONG_STEP_SECONDS = 0.1  # a step that only loads from the cache takes less
_LULL_SECONDS, _MOST_LOOKS = 0.1, 20
_WIDTHS = (1, 2**7, 2**15)  # so many writes take exact counters to each of their widths
_OTHER_STORAGE = (
    *(Wrapping(bits=bits) for bits in (16, 32, 64)),
    *(Clamped(limit=limit) for limit in (10**3, 10**6)),
    *(kind(precision=32) for kind in (Geometric, Sarsa, Leaky)),
)


def warm_up(stop: Event) -> None:
    """Take all the steps, unless told to stop. After a long one, let visitors go first."""
    for step in steps():
        if stop.is_set():
            return
        began = time.thread_time()
        step()
        if time.thread_time() - began > _LONG_STEP_SECONDS:
            _wait_for_a_lull(stop)


def steps() -> Iterator[Callable[[], object]]:
    """The first page's needs, then the others' in teaching order, and last what only unusual settings need."""
    yield lambda: INTRODUCTION.run(INTRODUCTION.settings())
    for writes in _WIDTHS[:2]:
        yield partial(_use, Exact(), writes)
    yield lambda: Memory.from_addresses(["0"], radius=0)
    yield import_scikit_learn
    for rule in every_rule():
        yield partial(_use, rule)
    yield lambda: Memory(1, 1, activation=Coordinates(1)).sums("0")
    yield partial(_use, Exact(), _WIDTHS[2])
    for rule in _OTHER_STORAGE:
        yield partial(_use, rule)
    yield _add_up_many_rows


def _use(rule: Rule, writes: int = 1) -> None:
    words = np.zeros((writes, 1), np.uint8)
    memory = Memory(1, 1, nearest=1, rule=rule)
    memory.write(words)
    memory.trace(words[0], radius=1)
    if rule.widens:
        memory.weighted_sums([1])
    follow(rule, [1])


def _add_up_many_rows() -> None:
    """Sums over very many 16-bit rows have a loop of their own."""
    memory = Memory(1, 2**16, 1, rule=Wrapping(bits=16))
    memory.write("0")
    memory.sums("0")


def _wait_for_a_lull(stop: Event) -> None:
    """Rest until the server's other threads are nearly idle, but not for ever: a full hall has no lull."""
    for _ in range(_MOST_LOOKS):
        before = time.process_time()
        if stop.wait(_LULL_SECONDS) or time.process_time() - before < _LULL_SECONDS / 5:
            return
