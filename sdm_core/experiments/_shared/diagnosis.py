"""Gather the evidence on a read: who voted in its rows, and what exact counters would have made of the votes."""

from typing import NamedTuple

import numpy as np

from sdm_core._engine.progress import Progress, nth_of
from sdm_core.bits import Array
from sdm_core.experiments._shared.one_rule import is_exact
from sdm_core.experiments._shared.recipe import BuiltMemory, replay
from sdm_core.memory import Memory
from sdm_core.rules import Wrapping

ROWS_AT_ONCE = 2048


class Audit(NamedTuple):
    """The votes behind some rows of a memory.

    Attributes
    ----------
    shared : ndarray, shape (words,)
        For each stored word, how many of the rows it was written to.
    column : ndarray, shape (rows,)
        The rows' counters for one bit.
    wrapped : int
        How many of their counters an integer's wrap has spoilt.
    exact_sums : ndarray, shape (bits,), or None
        What exact counters would sum to. None if the memory's own counters are exact.
    """

    shared: Array
    column: Array
    wrapped: int
    exact_sums: Array | None


def audit(built: BuiltMemory, rows: Array, bit: int, progress: Progress) -> Audit:
    """Replay the writes into these rows alone, with exact counters."""
    memory = built.memory
    counts_exactly = is_exact(memory.rule)
    if counts_exactly:  # then only who reached the rows is unknown, and one write of one bit tells that
        data = built.data[:, :1]
        times = np.ones_like(built.times)
    else:
        data = built.data
        times = built.times

    shared = np.zeros(len(built.times), int)
    sums = np.zeros(data.shape[1], int)
    columns = [np.zeros(0, int)]  # gives an empty column when there are no rows
    wrapped = 0
    starts = range(0, len(rows), ROWS_AT_ONCE)
    for index, start in enumerate(starts):
        part = rows[start : start + ROWS_AT_ONCE]
        exact = Memory.from_addresses(memory.addresses_at(part), activation=memory.activation, data_bits=data.shape[1])
        shared += replay(exact, built.addresses, data, times, nth_of(progress, index, len(starts)))
        counters = memory.counters_at(part)
        exact_counters = exact.counters
        if isinstance(memory.rule, Wrapping):
            wrapped += int(np.count_nonzero(exact_counters != counters))
        sums += exact_counters.sum(axis=0)
        columns.append(counters[:, bit].copy())  # a view would keep all the other columns alive
    return Audit(
        shared=shared, column=np.concatenate(columns), wrapped=wrapped, exact_sums=None if counts_exactly else sums
    )
