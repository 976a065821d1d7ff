"""What a write or a read came to, and what went wrong, in plain words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared.diagnosis import Audit
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe
from sdm_core.experiments._shared.steps import Write, WritePatterns
from sdm_core.reads import Trace, threshold


class Finding(NamedTuple):
    """One remark, and whether it is good news."""

    level: Literal["good", "note", "problem"]
    text: str


def word_name(recipe: Recipe, built: BuiltMemory, word: int) -> str:
    """What to call the stored word with this index."""
    number = built.steps[word]
    step = recipe.writes[number - 1]
    if isinstance(step, Write):
        return f"write {number}"
    first_of_step = np.searchsorted(built.steps, number)
    place = word - first_of_step
    if isinstance(step, WritePatterns):
        return f"“{step.patterns.labels[place]}” of write {number}"
    return f"word {place + 1:,} of write {number}"


def of_write(built: BuiltMemory, trace: Trace) -> Iterator[Finding]:
    """Where the last step's words went. ``trace`` is taken at its last address."""
    number = built.steps[-1]
    in_step = built.steps == number
    words = np.count_nonzero(in_step)
    if words > 1:
        rows = f"{built.reached[in_step].mean():,.1f} rows each on average"
        yield Finding("note", f"Write {number} stored {words:,} words in {rows}. The picture shows the last one.")
    elif len(trace.rows) == 0:
        yield _no_row(built, trace, f"Write {number} was not stored")
        return
    else:
        times = f", {built.times[-1]:,} times over" if built.times[-1] > 1 else ""
        rows = f"{count_of(len(trace.rows), 'row')} ({listing(trace.rows)})"
        yield Finding("note", f"Write {number} voted in {rows}: +1 for each 1 of the data, −1 for each 0{times}.")
    yield from _lost_writes(built)


def of_read(recipe: Recipe, built: BuiltMemory, cue: Bits, trace: Trace, audit: Audit) -> Iterator[Finding]:
    """Whether a read recalled a word, and if not, why not."""
    if len(trace.rows) == 0:
        yield _no_row(built, trace, "The read is empty")
    elif trace.output is None:
        rows = count_of(len(trace.rows), "activated row")
        yield Finding("problem", f"The read is empty: nothing was ever written to the {rows}.")
    else:
        yield _verdict(recipe, built, cue, trace.output, audit)
        yield from _ties(trace)
    yield from _lost_writes(built)


def of_counters(audit: Audit) -> Iterator[Finding]:
    """A warning if any of the audited counters wrapped."""
    if audit.wrapped:
        counters = count_of(audit.wrapped, "counter")
        yield Finding(
            "problem", f"{counters} in the activated rows wrapped: one vote past the end lands on the other end."
        )


def _no_row(built: BuiltMemory, trace: Trace, outcome: str) -> Finding:
    nearest = trace.distances.min()
    advice = f"The nearest is {count_of(nearest, 'bit')} away, so try radius {nearest}."
    return Finding("problem", f"{outcome}: no row lies within {built.memory.activation}. {advice}")


def _ties(trace: Trace) -> Iterator[Finding]:
    tied = np.flatnonzero(trace.ties)
    if len(tied) > 0:
        noun = "bit" if len(tied) == 1 else "bits"
        yield Finding(
            "problem", f"A tie at {noun} {listing(tied)}: the votes cancel. A tie reads as 1, which is only a guess."
        )


def _lost_writes(built: BuiltMemory) -> Iterator[Finding]:
    is_lost = built.reached == 0
    if is_lost.any():
        words = count_of(np.count_nonzero(is_lost), "word")
        steps = listing(np.unique(built.steps[is_lost]))
        yield Finding("problem", f"{words} (write {steps}) reached no row. Raise the radius to store all.")


def _verdict(recipe: Recipe, built: BuiltMemory, cue: Bits, output: Bits, audit: Audit) -> Finding:
    """Compare the output with the word whose address is nearest the cue, and name the likeliest cause of an error."""
    gaps = distance(built.addresses, cue)
    word = int(np.flatnonzero(gaps == gaps.min())[-1])  # among equally near words, the newest
    name = word_name(recipe, built, word)
    gap = int(gaps[word])
    errors = distance(built.data[word], output)
    if errors == 0:
        source = f"a cue {count_of(gap, 'bit')} off" if gap else "its own address"
        return Finding("good", f"Recalled {name} exactly, from {source}.")

    miss = f"The output is {count_of(errors, 'bit')} off {name}"
    votes = audit.shared * built.times  # that each stored word has in the activated rows
    if audit.wrapped:
        return Finding("problem", f"{miss}.")  # `of_counters` gives the cause
    if votes[word] == 0:
        nearest = f"whose address is nearest ({count_of(gap, 'bit')})"
        return Finding("problem", f"Not a recall: the cue shares no row with {name}, {nearest}.")
    if audit.exact_sums is not None and np.array_equal(threshold(audit.exact_sums), built.data[word]):
        return Finding("problem", f"{miss}, which {recipe.rule} has partly forgotten. Exact counters would recall it.")

    has_other_data = (built.data != built.data[word]).any(axis=1)
    rival_votes = np.where(has_other_data, votes, 0)
    own_votes = int(votes[~has_other_data].sum())
    cause = (
        _blame_one_rival(recipe, built, word, own_votes, rival_votes)
        or _blame_the_cue(built, word, gap)
        or _blame_the_crowd(recipe, own_votes, rival_votes)
    )
    return Finding("problem", miss + cause)


def _blame_one_rival(recipe: Recipe, built: BuiltMemory, word: int, own_votes: int, rival_votes: Array) -> str | None:
    """The rest of the sentence, if the strongest other word is too alike, or was written more often."""
    rival = int(rival_votes.argmax())
    name = word_name(recipe, built, rival)
    apart = distance(built.addresses[rival], built.addresses[word])
    is_close = apart <= recipe.address_bits / 4
    if is_close and rival_votes[rival] >= own_votes / 2:
        if apart == 0:
            alike = f"It has the address of {name}"
        else:
            alike = f"The address of {name} is only {count_of(apart, 'bit')} away"
        return f". Two words are too alike. {alike}, so they share rows."
    if rival_votes[rival] >= own_votes and built.times[rival] > built.times[word]:
        return f", outvoted by {name}, which was written {built.times[rival]:,} times."
    return None


def _blame_the_cue(built: BuiltMemory, word: int, gap: int) -> str | None:
    """The rest of the sentence, if a read at the word's own address would have recalled it."""
    address = built.addresses[word]
    data = built.data[word]
    if gap == 0 or not np.array_equal(built.memory.read(address), data):
        return None
    advice = " Reading again from the output may help." if np.array_equal(address, data) else ""
    return f": the cue, {count_of(gap, 'bit')} away, reaches too few of its rows.{advice}"


def _blame_the_crowd(recipe: Recipe, own_votes: int, rival_votes: Array) -> str:
    """The rest of the sentence, when the other words are at fault together."""
    rivals = count_of(np.count_nonzero(rival_votes), "other word")
    tally = f"in these rows it has {count_of(own_votes, 'vote')}, against {rival_votes.sum():,} from {rivals}"
    if recipe.radius >= recipe.address_bits / 2:
        return f". The radius is so large that unrelated words share rows: {tally}."
    return f". Too many words for this memory and radius: {tally}."
