"""What a write or a read came to, in plain words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from sdm_core._wording import count_of, listing
from sdm_core.bits import Bits, distance
from sdm_core.experiments._shared.diagnosis import Audit
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe
from sdm_core.experiments._shared.steps import WritePatterns
from sdm_core.reads import Trace, threshold


class Finding(NamedTuple):
    level: Literal["good", "note", "problem"]
    text: str


def word_name(recipe: Recipe, built: BuiltMemory, word: int) -> str:
    """What to call a stored word."""
    number = built.steps[word]
    step, place = recipe.writes[number - 1], word - np.searchsorted(built.steps, number)
    if isinstance(step, WritePatterns):
        return f"“{step.patterns.labels[place]}” of write {number}"
    return f"write {number}" if step.kind == "word" else f"word {place + 1:,} of write {number}"


def of_write(built: BuiltMemory, trace: Trace) -> Iterator[Finding]:
    number = built.steps[-1]
    words = built.steps == number
    if words.sum() > 1:
        rows = f"{built.reached[words].mean():,.1f} rows each on average"
        yield Finding("note", f"Write {number} stored {words.sum():,} words in {rows}. The picture shows the last one.")
    elif not len(trace.rows):
        yield _no_row(built, trace, f"Write {number} was not stored")
        return
    else:
        times = f", {built.times[-1]:,} times over" if built.times[-1] > 1 else ""
        rows = f"{count_of(len(trace.rows), 'row')} ({listing(trace.rows)})"
        yield Finding("note", f"Write {number} voted in {rows}: +1 for each 1 of the data, −1 for each 0{times}.")
    yield from _lost_writes(built)


def of_read(recipe: Recipe, built: BuiltMemory, cue: Bits, trace: Trace, votes: Audit) -> Iterator[Finding]:
    if not len(trace.rows):
        yield _no_row(built, trace, "The read is empty")
    elif trace.output is None:
        rows = count_of(len(trace.rows), "activated row")
        yield Finding("problem", f"The read is empty: nothing was ever written to the {rows}.")
    else:
        yield _verdict(recipe, built, cue, trace.output, votes)
        if trace.ties.any():
            bits = listing(np.flatnonzero(trace.ties))
            yield Finding(
                "problem",
                (
                    f"A tie at bit{'s' * int(trace.ties.sum() > 1)} {bits}: the votes cancel. A tie reads as 1, "
                    "which is only a guess."
                ),
            )
    yield from _lost_writes(built)


def of_counters(votes: Audit) -> Iterator[Finding]:
    if votes.wrapped:
        counters = count_of(votes.wrapped, "counter")
        yield Finding(
            "problem", f"{counters} in the activated rows wrapped: one vote past the end lands on the other end."
        )


def _no_row(built: BuiltMemory, trace: Trace, outcome: str) -> Finding:
    nearest = trace.distances.min()
    advice = f"The nearest is {count_of(nearest, 'bit')} away, so try radius {nearest}."
    return Finding("problem", f"{outcome}: no row lies within radius {built.memory.radius}. {advice}")


def _lost_writes(built: BuiltMemory) -> Iterator[Finding]:
    if lost := np.count_nonzero(built.reached == 0):
        steps = listing(np.unique(built.steps[built.reached == 0]))
        yield Finding(
            "problem", f"{count_of(lost, 'word')} (write {steps}) reached no row. Raise the radius to store all."
        )


def _verdict(recipe: Recipe, built: BuiltMemory, cue: Bits, output: Bits, votes: Audit) -> Finding:
    """Compare the output with the word whose address is nearest the cue, and name the likeliest cause of an error."""
    gaps, errors, weights = distance(built.addresses, cue), distance(built.data, output), votes.shared * built.times
    word = int(np.lexsort((-np.arange(len(gaps)), gaps))[0])  # the nearest; among equals, the newest
    name, gap, wrong = word_name(recipe, built, word), count_of(gaps[word], "bit"), count_of(errors[word], "bit")
    if not errors[word]:
        return Finding(
            "good", f"Recalled {name} exactly, from {f'a cue {gap} off' if gaps[word] else 'its own address'}."
        )
    miss = f"The output is {wrong} off {name}"
    if votes.wrapped:
        return Finding("problem", f"{miss}.")
    if not weights[word]:
        return Finding("problem", f"Not a recall: the cue shares no row with {name}, whose address is nearest ({gap}).")
    if votes.exact_sums is not None and np.array_equal(threshold(votes.exact_sums), built.data[word]):
        return Finding("problem", f"{miss}, which {recipe.rule} has partly forgotten. Exact counters would recall it.")
    rivals = weights * (built.data != built.data[word]).any(axis=1)
    rival, own = int(rivals.argmax()), weights.sum() - rivals.sum()
    apart, other = distance(built.addresses[rival], built.addresses[word]), word_name(recipe, built, rival)
    if apart <= recipe.address_bits / 4 and 2 * rivals[rival] >= own:
        alike = (
            f"The address of {other} is only {count_of(apart, 'bit')} away"
            if apart
            else f"It has the address of {other}"
        )
        return Finding("problem", f"{miss}. Two words are too alike. {alike}, so they share rows.")
    if rivals[rival] >= own and built.times[rival] > built.times[word]:
        return Finding("problem", f"{miss}, outvoted by {other}, which was written {built.times[rival]:,} times.")
    if gaps[word] and np.array_equal(built.memory.read(built.addresses[word]), built.data[word]):
        again = (
            " Reading again from the output may help."
            if np.array_equal(built.addresses[word], built.data[word])
            else ""
        )
        return Finding("problem", f"{miss}: the cue, {gap} away, reaches too few of its rows.{again}")
    crowd = f"in these rows it has {count_of(own, 'vote')}, against {rivals.sum():,} from "
    crowd += count_of(np.count_nonzero(rivals), "other word")
    if 2 * recipe.radius >= recipe.address_bits:
        return Finding("problem", f"{miss}. The radius is so large that unrelated words share rows: {crowd}.")
    return Finding("problem", f"{miss}. Too many words for this memory and radius: {crowd}.")
