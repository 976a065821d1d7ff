"""Why one bit reads as it does: its votes, by row and by write."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from sdm_core._engine.progress import quiet
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments._shared import diagnosis
from sdm_core.experiments._shared.findings import word_name
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe

Voters: TypeAlias = tuple[tuple[str, float], ...]  # pairs of a name and its votes

_MOST_NAMED = 4  # voters on each side
_MOST_NAMED_ZEROS = 2  # rows whose counter is 0


@dataclass(frozen=True)
class Explanation:
    """Why one bit reads as it does.

    Attributes
    ----------
    sentence : str
        The bit's sum, and the votes behind it.
    rows, writes : tuple of (str, float)
        Who voted and how much, by row and by write. Positive votes are for 1. The heaviest of each side come first.
    """

    sentence: str
    rows: Voters
    writes: Voters


def explain_sum(recipe: Recipe, built: BuiltMemory, bit: int, rows: Array, audit: diagnosis.Audit) -> Explanation:
    """Explain one bit's sum over the activated rows. ``audit`` is of those rows and that bit."""
    votes = _votes_by_word(built, bit, audit)
    total = audit.column.sum()
    if votes.any():
        summed = f"Bit {bit} sums to {_signed(total)} over {count_of(len(rows), 'row')}"
        subject = "It" if len(rows) == 1 else "They"
        sentence = f"{summed}, {_outcome(total)}. {subject} took {_tally(votes)}."
    else:
        sentence = f"Nothing has voted on bit {bit} in the activated rows, so there is no output."
    return _with_voters(sentence, recipe, built, rows, audit.column, votes)


def explain_votes(recipe: Recipe, built: BuiltMemory, bit: int, rows: Array, audit: diagnosis.Audit) -> Explanation:
    """The same during a write, which sums nothing and has no output."""
    votes = _votes_by_word(built, bit, audit)
    sentence = f"In the {count_of(len(rows), 'activated row')}, bit {bit} has taken {_tally(votes)} so far."
    return _with_voters(sentence, recipe, built, rows, audit.column, votes)


def explain_counter(recipe: Recipe, built: BuiltMemory, bit: int, row: int) -> Explanation:
    """Explain one bit's counter in one row."""
    rows = np.array([row])
    audit = diagnosis.audit(built, rows, bit, quiet)
    votes = _votes_by_word(built, bit, audit)
    sentence = f"Row {row:,} holds {_signed(audit.column.sum())} for bit {bit}, after {_tally(votes)}."
    return _with_voters(sentence, recipe, built, rows, audit.column, votes)


def _votes_by_word(built: BuiltMemory, bit: int, audit: diagnosis.Audit) -> Array:
    signs = np.where(built.data[:, bit], 1, -1)
    return signs * audit.shared * built.times


def _signed(value: float) -> str:
    if value == 0:
        return "0"
    text = f"{round(value):+,}" if abs(value) >= 1000 and value == round(value) else f"{value:+,.6g}"
    return text.replace("-", "−", 1) if value < 0 else text


def _outcome(total: float) -> str:
    if total == 0:
        return "a tie"
    return "so it reads 1" if total > 0 else "so it reads 0"


def _tally(votes: Array) -> str:
    for_one = votes[votes > 0].sum()
    for_zero = -votes[votes < 0].sum()
    return f"{count_of(for_one, 'vote')} for 1 and {for_zero:,} for 0"


def _with_voters(
    sentence: str, recipe: Recipe, built: BuiltMemory, rows: Array, counters: Array, votes: Array
) -> Explanation:
    """Finish an explanation. ``counters`` go with ``rows``, and ``votes`` with the stored words."""
    if counters.sum() != votes.sum():
        sentence += f" A plain count would give {_signed(votes.sum())}; the rule {recipe.rule} makes the difference."
    by_row = _heaviest(counters, lambda index: f"row {rows[index]:,}", "row")
    return Explanation(
        sentence=sentence,
        rows=by_row + _rows_at_zero(rows[counters == 0]),
        writes=_heaviest(votes, partial(word_name, recipe, built), "word"),
    )


def _heaviest(votes: Array, name_of: Callable[[int], str], noun: str) -> Voters:
    """The heaviest few voters on each side, and the rest of that side as one."""
    named = []
    for is_on_side in votes > 0, votes < 0:
        heaviest_first = np.argsort(-np.abs(votes[is_on_side]), kind="stable")
        voters = np.flatnonzero(is_on_side)[heaviest_first]
        for voter in voters[:_MOST_NAMED]:
            named.append((name_of(voter), float(votes[voter])))
        rest = voters[_MOST_NAMED:]
        if len(rest) > 0:
            named.append((count_of(len(rest), f"more {noun}"), float(votes[rest].sum())))
    return tuple(named)


def _rows_at_zero(rows: Array) -> Voters:
    if len(rows) > _MOST_NAMED_ZEROS:
        return ((count_of(len(rows), "more row"), 0.0),)
    return tuple((f"row {row:,}", 0.0) for row in rows)
