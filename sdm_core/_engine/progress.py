"""Reporting progress, and cutting long batches into parts so that there is some to report."""

import time
from collections.abc import Callable, Iterator
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from sdm_core.bits import Array, Bits
from sdm_core.memory import Memory

Progress: TypeAlias = Callable[[float], None]  # hears the share of the work done, and may raise to stop it

FIRST_PART_BYTES, PART_SECONDS = 4e9, 0.15


def quiet(done: float) -> None:
    """Ignore progress."""


def stage(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of one part of a run, which takes it from ``start`` to ``stop``."""
    return lambda done: progress(start + (stop - start) * done)


def nth_of(progress: Progress, index: int, count: int) -> Progress:
    """The progress of one of ``count`` equal parts."""
    return lambda done: progress((index + done) / count)


def in_parts(memory: Memory, count: int, progress: Progress) -> Iterator[slice]:
    """Parts of a batch that take a fraction of a second each. How a batch is cut changes no result.

    The first part allows for every row being activated, and later ones follow the measured pace.
    """
    worst = memory.locations * (memory.address_bits / 8 + max(64, memory.data_bits * memory.counter_bytes))
    start, size = 0, FIRST_PART_BYTES / worst
    while start < count:
        size, began = int(min(max(size, 1), 4096)), time.perf_counter()
        yield slice(start, start + size)
        start, size = start + size, size * min(8, PART_SECONDS / (time.perf_counter() - began + 1e-6))
        progress(min(1, start / count))


def write_all(memory: Memory, addresses: Bits, data: Bits, progress: Progress) -> None:
    """Write a batch. Words that reach no row are lost."""
    for part in in_parts(memory, len(addresses), progress):
        memory.write(addresses[part], data[part], allow_empty=True)


def sums_of_all(memory: Memory, cues: Bits, progress: Progress, radius: int | None = None) -> Array:
    """`Memory.sums` for a batch."""
    return np.concatenate([memory.sums(cues[part], radius=radius) for part in in_parts(memory, len(cues), progress)])


@runtime_checkable
class Previewing(Protocol):
    """A `Progress` that can also show what a run has found so far."""

    def __call__(self, done: float) -> None: ...

    def preview(self, so_far: Callable[[], object]) -> None:
        """Take a function that gives the result so far. It is called later, if at all, and on another thread."""
