"""The compiled loops that vote into counters and add them up. `storage.Counters` describes the arrays."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from sdm_core import rules
from sdm_core._engine import rule_check, vectors
from sdm_core._engine.compiler import checksum, fused_kernel, kernel
from sdm_core._engine.masks import hit_rows, room_for
from sdm_core.bits import Array, Bits
from sdm_core.rules import Rule

USED, BUSIEST, CLOCK = range(3)  # places in the tally: slots in use, the most writes to one row, words written
_AHEAD = 4  # activated rows lie anywhere, so the processor cannot guess the next ones: ask so many rows in advance
_RULES_SOURCE = checksum([Path(rules.__file__)])


class RuleKernels(NamedTuple):
    """The loops that depend on the rule."""

    vote: Callable[..., int]
    follow: Callable[..., Array]


@register_jitable
def _to_slots(rows: Array, count: np.int64, slots: Array) -> np.int64:
    """Turn the first rows into their slots, in place. Those that were never written drop out. Return how many stay."""
    written = np.uint64(0)
    for place in range(count):
        rows[written] = slot = slots[rows[place]]
        written += np.uint64(slot >= 0)  # counts it without a branch, which would often be mispredicted
    return np.int64(written)


@cache
def for_rule(kind: type[Rule]) -> RuleKernels:
    """The loops for one kind of rule, with its ``update`` inlined."""
    update = register_jitable(kind.update)

    def vote(
        first: int,
        last: int,
        claims: bool,
        hits: Array,
        data: Bits,
        values: Array,
        slots: Array,
        stamps: Array,
        fade: float,
        constants: Array,
        rows: Array,
        writes: Array,
        tally: Array,
        most_writes: int,
    ) -> int:
        """Write each word, in order, to its rows in tiles ``first:last``, and return 0.

        With ``claims``, first `claim` the rows in all tiles. If that fails, return what it did.
        """
        busiest = claim(hits, slots, rows, writes, tally, most_writes) if claims else 0
        if busiest or first == last:
            return busiest
        found, clock = room_for(last - first), tally[CLOCK] - len(hits)  # as it stood before the claim
        votes = np.empty(data.shape[1], values.dtype)
        own_constants = constants.copy()  # a private copy cannot overlap the counters, so the loop vectorises
        for word in range(len(hits)):
            for bit in range(len(votes)):
                votes[bit] = 2 * data[word, bit] - 1
            count = _to_slots(found, hit_rows(hits, word, first, last, found), slots)
            for place in range(count):
                slot = found[place]
                if place + _AHEAD < count:
                    vectors.prefetch_row(values, found[place + _AHEAD])
                if vectors.holds_floats(values) and fade != 1.0:
                    missed = fade ** float(clock + word + 1 - stamps[slot])
                    stamps[slot] = clock + word + 1
                    for bit in range(len(votes)):
                        values[slot, bit] = values[slot, bit] * missed
                for bit in range(len(votes)):
                    values[slot, bit] = update(values[slot, bit], votes[bit], own_constants)
        return 0

    def follow(votes: Array, values: Array, fade: float, constants: Array) -> Array:
        """Fill ``values[1:]`` with one counter's value after each vote."""
        for step in range(len(votes)):
            values[step + 1] = values[step]
            if fade != 1.0:  # apart from the line above, which must not pass a 64-bit integer through a float
                values[step + 1] = values[step] * fade
            values[step + 1] = update(values[step + 1], votes[step], constants)
        return values

    # A rule from outside `rules` may depend on code that no checksum covers, so it is compiled afresh in each process.
    built_in, variant = kind.__module__ == rules.__name__, f"{kind.__name__}_{_RULES_SOURCE}"
    return RuleKernels(kernel(vote, variant=variant, cache=built_in), kernel(follow, variant=variant, cache=built_in))


def constants_of(rule: Rule) -> Array:
    """A rule's constants in its storage type, once it is known that the type can hold its arithmetic."""
    rule_check.check(rule)
    return np.array(rule.constants, rule.dtype)


@register_jitable
def claim(hits: Array, slots: Array, rows: Array, writes: Array, tally: Array, most_writes: int) -> int:
    """Give each newly hit row a slot, count the hits, bring the tally up to date, and return 0.

    If that would take a row past ``most_writes``, change nothing, and return the writes of the busiest row.
    """
    vectors.keep_short()
    found = room_for(hits.shape[1])
    used, busiest = tally[USED], tally[BUSIEST]
    for word in range(len(hits)):
        for place in range(hit_rows(hits, word, 0, hits.shape[1], found)):
            row = found[place]
            if slots[row] < 0:
                slots[row], rows[used] = used, row
                used += 1
            writes[row] += 1
            busiest = max(busiest, writes[row])
    if busiest > most_writes:
        for word in range(len(hits)):
            for place in range(hit_rows(hits, word, 0, hits.shape[1], found)):
                writes[found[place]] -= 1
        for slot in range(tally[USED], used):
            slots[rows[slot]] = -1
        return busiest
    tally[USED], tally[BUSIEST] = used, busiest
    tally[CLOCK] += len(hits)
    return 0


@kernel
def add_up(
    first: int,
    last: int,
    hits: Array,
    values: Array,
    slots: Array,
    stamps: Array,
    clock: int,
    fade: float,
    sums: Array,
    reached: Array,
) -> None:
    """For cues ``first:last``, add up the written rows that each one hits, and count them."""
    found = room_for(hits.shape[1])
    total = np.empty(sums.shape[1], sums.dtype)
    for cue in range(first, last):
        for bit in range(len(total)):
            total[bit] = 0
        count = _to_slots(found, hit_rows(hits, cue, 0, hits.shape[1], found), slots)
        in_fours = 0 if vectors.holds_floats(values) else count // 4 * 4
        for place in range(0, in_fours, 4):  # four rows share each trip to the total
            for ahead in range(place + _AHEAD, min(place + _AHEAD + 4, count)):
                vectors.prefetch_row(values, found[ahead])
            a, b, c, d = found[place], found[place + 1], found[place + 2], found[place + 3]
            for bit in range(len(total)):
                total[bit] += values[a, bit] + values[b, bit] + values[c, bit] + values[d, bit]
        for place in range(in_fours, count):
            slot = found[place]
            if place + _AHEAD < count:
                vectors.prefetch_row(values, found[place + _AHEAD])
            if not vectors.holds_floats(values) or fade == 1.0:
                for bit in range(len(total)):
                    total[bit] += values[slot, bit]
            else:
                missed = fade ** float(max(0, clock - stamps[slot]))  # a write on another thread may be ahead
                for bit in range(len(total)):
                    total[bit] += values[slot, bit] * missed
        for bit in range(len(total)):
            sums[cue, bit] = total[bit]
        reached[cue] = count


@fused_kernel
def weigh(first: int, last: int, size: int, values: Array, weights: Array, partial: Array) -> None:
    """Add up blocks ``first:last`` of ``size`` slots under each set of weights, into ``partial[block]``."""
    for block in range(first, last):
        start, stop = block * size, min(block * size + size, weights.shape[1])
        stride = (stop - start) // 4
        for query in range(len(weights)):
            total, weight = partial[block, query], weights[query]
            for a in range(start, start + stride):  # four long runs of rows share each trip to the total
                b, c, d = a + stride, a + 2 * stride, a + 3 * stride
                wa, wb, wc, wd = weight[a], weight[b], weight[c], weight[d]
                for bit in range(len(total)):
                    total[bit] += wa * values[a, bit] + wb * values[b, bit] + wc * values[c, bit] + wd * values[d, bit]
            for slot in range(start + 4 * stride, stop):
                for bit in range(len(total)):
                    total[bit] += weight[slot] * values[slot, bit]
