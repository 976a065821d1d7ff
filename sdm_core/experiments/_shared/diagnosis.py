"""Who voted in a read."""

from typing import NamedTuple

import numpy as np

from sdm_core._engine.progress import Progress, nth_of
from sdm_core.bits import Array
from sdm_core.experiments._shared.recipe import BuiltMemory, replay
from sdm_core.memory import Memory
from sdm_core.rules import Exact, Wrapping

ROWS_AT_ONCE = 4096


class Audit(NamedTuple):
    shared: Array  # for each stored word, how many of the rows it was written to
    column: Array  # the rows' counters for one bit
    wrapped: int  # how many of their counters an integer's wrap has spoilt
    exact_sums: Array | None  # what exact counters would sum to, under a rule that is not exact


def audit(built: BuiltMemory, rows: Array, bit: int, progress: Progress) -> Audit:
    """Replay the writes into these rows alone, with exact counters."""
    memory, shared, columns, wrapped = built.memory, np.zeros(len(built.times), int), [np.zeros(0, int)], 0
    inexact = not isinstance(memory.rule, Exact)
    data, times = (built.data, built.times) if inexact else (built.data[:, :1], np.ones_like(built.times))
    sums, starts = np.zeros(data.shape[1], int), range(0, len(rows), ROWS_AT_ONCE)
    for index, start in enumerate(starts):
        part = rows[start : start + ROWS_AT_ONCE]
        exact = Memory.from_addresses(memory.addresses_at(part), memory.radius, data_bits=data.shape[1])
        shared += replay(exact, built.addresses, data, times, nth_of(progress, index, len(starts)))
        counters, counts = memory.counters_at(part), exact.counters
        wrapped += int(np.count_nonzero(counts != counters)) if isinstance(memory.rule, Wrapping) else 0
        sums += counts.sum(axis=0)
        columns.append(counters[:, bit].copy())
    return Audit(shared, np.concatenate(columns), wrapped, sums if inexact else None)
