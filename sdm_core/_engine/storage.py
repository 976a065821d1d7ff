"""The up/down counters of a memory."""

import math
from typing import NamedTuple

import numpy as np

from sdm_core._engine import kernels, threads
from sdm_core._engine.vectors import aligned_zeros
from sdm_core.bits import Array, Bits
from sdm_core.rules import Rule, smallest_integer

_HIGHEST = {size: 2 ** (8 * size - 1) - 1 for size in (1, 2, 4, 8)}  # of an integer of so many bytes
_BOOKKEEPING_BYTES = 24  # for each location: its slot, its row, its writes and its stamp


def bytes_per_location(address_bits: int, data_bits: int, counter_bytes: int = 1) -> int:
    """What one location takes once it has been written. The scan's own planes add 2.5 bytes at most, uncounted."""
    return 8 * math.ceil(address_bits / 64) + data_bits * counter_bytes + _BOOKKEEPING_BYTES


class WrittenRows(NamedTuple):
    """All that the counters hold. The arrays have an entry for each written row, in the order of first writes."""

    rows: Array
    values: Array  # (rows, data bits), in the storage type
    writes: Array  # how often each row was written
    stamps: Array  # under a rule that fades, the clock at each row's last write
    clock: int  # words written so far

    def copy(self) -> "WrittenRows":
        """With arrays of its own."""
        return WrittenRows(self.rows.copy(), self.values.copy(), self.writes.copy(), self.stamps.copy(), self.clock)

    def only(self, kept: Array) -> "WrittenRows":
        """What is left if only the locations in the mask ``kept`` remain, and are numbered afresh."""
        left, new_numbers = kept[self.rows], np.cumsum(kept) - 1
        return WrittenRows(
            new_numbers[self.rows[left]], self.values[left], self.writes[left], self.stamps[left], self.clock
        )


class Counters:
    """One row of counters for each location.

    A row gets the next free *slot* of ``values`` when it is first written. The system hands out memory only as it is
    touched, so a large memory with few words stays small. Under a rule that fades, a row catches up on the writes
    that it missed only when it is next used; its *stamp* says when that last was.
    """

    def __init__(self, locations: int, width: int, rule: Rule) -> None:
        self.rule, self.fade = rule, rule.fade
        self._hold(aligned_zeros((locations, width), rule.dtype), kernels.constants_of(rule))
        self.stamps = np.zeros(locations, np.int64)  # by slot
        self.rows = np.zeros(locations, np.int32)  # by slot
        self.slots = np.full(locations, -1, np.int32)  # by row
        self.writes = np.zeros(locations, np.int64)  # by row
        self._tally = np.zeros(3, np.int64)
        self._vote = kernels.for_rule(type(rule)).vote
        self.public_type = np.dtype(np.float64 if rule.dtype.kind == "f" else np.int64)

    def _hold(self, values: Array, constants: Array) -> None:
        """Take ``values``, by slot, as the counters, with all that follows from their type."""
        # Under a rule that widens, no counter is further from zero than its row's number of writes.
        most_writes = _HIGHEST[values.itemsize if self.rule.widens else 8]
        private = max(1, values.strides[0] - 128)  # threads fight over the cache lines at a row's ends
        self.values, self._constants, self._most_writes, self._private_bytes = values, constants, most_writes, private

    def restore(self, written: WrittenRows) -> None:
        """Fill unwritten counters with what `written` gave."""
        used, busiest = len(written.rows), int(written.writes.max(initial=0))
        self._make_room_for(busiest)
        self.values[:used] = written.values
        self.stamps[:used] = written.stamps
        self.rows[:used] = written.rows
        self.slots[written.rows] = np.arange(used)
        self.writes[written.rows] = written.writes
        self._tally[[kernels.USED, kernels.BUSIEST, kernels.CLOCK]] = used, busiest, written.clock

    def written(self) -> WrittenRows:
        """All that the counters hold, without a copy."""
        used, rows = self.used, self.rows[: self.used]
        values = self.values[:used]
        if self.rule.widens:  # they may have widened for a write that Ctrl-C then stopped
            values = values.astype(smallest_integer(self._tally.item(kernels.BUSIEST)), copy=False)
        return WrittenRows(rows, values, self.writes[rows], self.stamps[:used], self.clock)

    @property
    def used(self) -> int:
        """How many rows have been written."""
        return self._tally.item(kernels.USED)

    @property
    def clock(self) -> int:
        """How many words have been written."""
        return self._tally.item(kernels.CLOCK)

    @property
    def nbytes(self) -> int:
        """The room that the written rows take."""
        return self.values[: self.used].nbytes

    def vote(self, hits: Array, data: Bits, reached: Array) -> None:
        """Write each word to the rows of its hit mask, given how many each mask has ``reached``.

        Wherever Ctrl-C strikes, either all the words have claimed their rows and voted, or none has.
        """
        while busiest := self._try_to_vote(hits, data, reached):
            self._make_room_for(busiest)

    def _try_to_vote(self, hits: Array, data: Bits, reached: Array) -> int:
        """0 if it is done. Otherwise nothing has changed, and the counters need room for so many writes."""
        vote, tiles = self._vote, hits.shape[1]
        arguments = (
            hits,
            data,
            self.values,
            self.slots,
            self.stamps,
            self.fade,
            self._constants,
            self.rows,
            self.writes,
            self._tally,
            self._most_writes,
        )
        bytes_touched = 4 * sum(reached.tolist()) * self._private_bytes
        if not threads.is_worth_sharing(bytes_touched):
            return vote(0, tiles, True, *arguments)  # one compiled call, which nothing interrupts
        with threads.interrupts_deferred():
            busiest = vote(0, 0, True, *arguments)
            if not busiest:
                threads.split(vote, tiles, bytes_touched, (False, *arguments))
        return busiest

    def _make_room_for(self, writes: int) -> None:
        if writes > self._most_writes:
            wider = aligned_zeros(self.values.shape, smallest_integer(writes))
            wider[: self.used] = self.values[: self.used]
            self._hold(wider, self._constants.astype(wider.dtype))

    def add_up(self, hits: Array) -> tuple[Array, Array]:
        """The column sums over each hit mask, and how many written rows went into them."""
        values = self.values
        narrow = values.itemsize <= 2 and self.used << 8 * values.itemsize < 2**32  # then faster 32-bit sums are safe
        sums = np.empty((len(hits), values.shape[1]), np.int32 if narrow else self.public_type)
        reached = np.empty(len(hits), np.int64)
        bytes_touched = (len(hits) - 1) * (hits.strides[0] + 256 * values.strides[0])
        arguments = hits, values, self.slots, self.stamps, self.clock, self.fade, sums, reached
        threads.split(kernels.add_up, len(hits), bytes_touched, arguments)
        return sums, reached

    def weigh(self, weights: Array) -> Array:
        """Column sums with a weight for each row; ``weights`` is (reads, locations)."""
        by_slot = weights.take(self.rows[: self.used], axis=1)
        if self.fade != 1:
            by_slot *= self._missed(np.arange(self.used))
        size = max(1024, -(-self.used // 32))  # blocks do not depend on the thread count, so neither does rounding
        partial = np.zeros((-(-self.used // size), len(weights), self.values.shape[1]))
        bytes_touched = 2 * by_slot.size * self.values.strides[0]
        threads.split(kernels.weigh, len(partial), bytes_touched, (size, self.values, by_slot, partial))
        return partial.sum(axis=0)

    def at(self, rows: Array) -> Array:
        """A copy of some rows, as int64 or float64."""
        slots = self.slots[rows]
        counters = self.values.take(slots, axis=0, mode="clip").astype(self.public_type, copy=False)
        if self.fade != 1:
            counters *= self._missed(slots)[:, None]
        counters[slots < 0] = 0  # never written
        return counters

    def _missed(self, slots: Array) -> Array:
        return self.fade ** np.maximum(0, self.clock - self.stamps[slots])
