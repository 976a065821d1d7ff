"""Why one bit reads as it does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import quiet
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments._shared import diagnosis
from sdm_core.experiments._shared.findings import word_name
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe


@dataclass(frozen=True)
class Explanation:
    """Why one bit reads as it does. Votes are (who, how many), the heaviest first; positive ones are for 1."""

    sentence: str
    rows: tuple[tuple[str, float], ...]
    writes: tuple[tuple[str, float], ...]


def explain(
    recipe: Recipe, bit: int | None, row: int | None, built: BuiltMemory, rows: Array, votes: diagnosis.Audit
) -> Explanation | None:
    if bit is None:
        return None
    if row is not None:
        rows = np.array([row])
        votes = diagnosis.audit(built, rows, bit, quiet)
    by_word, total = votes.shared * built.times * np.where(built.data[:, bit], 1, -1), votes.column.sum()
    cast = f"{count_of(by_word[by_word > 0].sum(), 'vote')} for 1 and {-by_word[by_word < 0].sum():,} for 0"
    if row is not None:
        sentence = f"Row {row:,} holds {total:+.6g} for bit {bit}, after {cast}."
    elif not by_word.any():
        sentence = f"Nothing has voted on bit {bit} in the activated rows, so there is no output."
    else:
        outcome = "a tie" if total == 0 else f"so it reads {int(total > 0)}"
        sentence = f"Bit {bit} sums to {total:+.6g} over {count_of(len(rows), 'row')}, {outcome}. They took {cast}."
    if total != by_word.sum():
        sentence += f" A plain count would give {by_word.sum():+,}; the rule {recipe.rule} makes the difference."
    silent = [f"row {row:,}" for row in rows[votes.column == 0][:3]]
    if len(silent) > 2:
        silent = [count_of(np.count_nonzero(votes.column == 0), "more row")]
    return Explanation(
        sentence.replace(" -", " −"),
        _heaviest(votes.column, lambda index: f"row {rows[index]:,}", "row") + tuple((name, 0.0) for name in silent),
        _heaviest(by_word, lambda word: word_name(recipe, built, word), "word"),
    )


def _heaviest(votes: Array, name: Callable[[int], str], noun: str, most: int = 4) -> tuple[tuple[str, float], ...]:
    """The heaviest few voters on each side, and the rest of that side as one."""
    named = []
    for side in votes > 0, votes < 0:
        voters = np.flatnonzero(side)[np.argsort(-np.abs(votes[side]), kind="stable")]
        named += [(name(voter), float(votes[voter])) for voter in voters[:most]]
        if len(rest := voters[most:]):
            named.append((count_of(len(rest), f"more {noun}"), float(votes[rest].sum())))
    return tuple(named)
