"""What a write or a read came to, and what went wrong, in plain words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared import advice
from sdm_core.experiments._shared.diagnosis import Audit
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe
from sdm_core.experiments._shared.steps import Write, WritePatterns
from sdm_core.reads import Trace, threshold

_MOST_READS = 5  # that are tried, each from the output of the last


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
        return f"“{step.labels()[place]}” of write {number}"
    return f"word {place + 1:,} of write {number}"


def headline_of(built: BuiltMemory, cue: Bits, trace: Trace, audit: Audit, is_read: bool) -> Headline:
    """The numbers of a read, scored against the stored word whose address is nearest. A write has only its rows."""
    wrong = gap = ties = np.nan
    if is_read and len(built.times) > 0:
        word, gap = _nearest(built, cue)
        if trace.output is not None:
            ties = int(trace.ties.sum())
            is_as_near = (distance(built.addresses, cue) == gap) & (audit.shared > 0)
            recalls_an_equal = gap > 0 and (built.data[is_as_near] == trace.output).all(axis=1).any()
            wrong = 0 if recalls_an_equal else int(distance(built.data[word], trace.output))
    return {
        "wrong_bits": Measure("Bits wrong in the output", wrong, "bits"),
        "activated_rows": Measure("Activated rows", len(trace.rows), "rows"),
        "cue_distance": Measure("Cue's distance from its word", gap, "bits"),
        "ties": Measure("Tied bits", ties, "bits"),
    }


def of_write(recipe: Recipe, built: BuiltMemory, trace: Trace, found: Headline) -> Iterator[Finding]:
    """Where the last step's words went. ``trace`` is taken at its last address."""
    number = built.steps[-1]
    reached = built.reached[built.steps == number]
    if not reached.any():
        yield Finding("problem", f"Write {number} was not stored: no row lies within {built.memory.activation}.")
    elif len(reached) > 1:
        stored = reached[reached > 0]
        words = f"{len(reached):,} words" if reached.all() else f"{len(stored):,} of {len(reached):,} words"
        rows = f"{stored.mean():,.1f} rows each on average"
        yield Finding("note", f"Write {number} stored {words} in {rows}. The picture shows the last one.")
    else:
        times = f", {built.times[-1]:,} times over" if built.times[-1] > 1 else ""
        rows = f"{found['activated_rows']} ({listing(trace.rows)})"
        yield Finding("note", f"Write {number} voted in {rows}: +1 for each 1 of the data, −1 for each 0{times}.")
    step = recipe.writes[number - 1]
    if isinstance(step, WritePatterns) and step.by_frequency and reached.any():
        yield _frequencies(step)
    if not built.reached.all():
        yield _lost_writes(built)
        yield Finding("note", advice.to_reach_rows(recipe, built.addresses))


def of_read(
    recipe: Recipe, built: BuiltMemory, cue: Bits, trace: Trace, audit: Audit, found: Headline
) -> Iterator[Finding]:
    """Whether a read recalled a word; and if not, why not, and what would help."""
    if trace.output is None:
        verdict = Finding("problem", f"The read is empty: {_why_empty(built, trace, found)}.")
    else:
        verdict = _verdict(recipe, built, cue, trace.output, audit, found)
    yield verdict

    remedy = None
    if verdict.level == "problem" and len(built.times) > 0 and not _is_the_rules_fault(built, cue, audit):
        word, gap = _nearest(built, cue)
        if _is_close(recipe, gap):
            remedy = advice.to_recall(recipe, built, cue, word, word_name(recipe, built, word))
    if remedy:
        yield Finding("note", remedy)
    if trace.output is not None:
        yield from _ties(trace, found["ties"])
    if not built.reached.all():
        yield _lost_writes(built)

    is_sparse = recipe.locations < 2**recipe.address_bits
    lacks_locations = verdict.level == "problem" and is_sparse and advice.has_few_locations(recipe)
    if not remedy and (lacks_locations or len(trace.rows) == 0 or not built.reached.all()):
        yield Finding("note", advice.to_reach_rows(recipe, np.vstack([built.addresses, cue])))


def of_counters(audit: Audit) -> Iterator[Finding]:
    """A warning if any of the audited counters wrapped."""
    if audit.wrapped:
        counters = count_of(audit.wrapped, "counter")
        yield Finding(
            "problem", f"{counters} in the activated rows wrapped: one vote past the end lands on the other end."
        )


def _frequencies(step: WritePatterns) -> Finding:
    repeats = step.repeats()
    how = "Each word was written as often as its frequency says"
    if not np.array_equal(repeats, step.patterns.weights):
        how = "The frequencies were scaled to whole numbers of writes, at least 1 each"
    written = zip(step.labels(), repeats[repeats > 0], strict=True)
    counts = [f"“{label}” {count_of(times, 'time')}" for label, times in written]
    left_out = np.count_nonzero(repeats == 0)
    unwritten = f" Frequency 0 leaves out {count_of(left_out, 'word')}." if left_out else ""
    return Finding("note", f"{how}: {listing(counts, most=4)}.{unwritten}")


def _why_empty(built: BuiltMemory, trace: Trace, found: Headline) -> str:
    activated = found["activated_rows"]
    if activated.value == 0:
        nearest = count_of(trace.distances.min(), "bit")
        return f"no row lies within {built.memory.activation}. The nearest is {nearest} away"
    rows = "the activated row" if activated.value == 1 else f"the {activated.number} activated rows"
    if len(built.times) == 0:
        return f"nothing was ever written to {rows}. Press Write to store a word"
    return f"nothing was ever written to {rows}. The nearest write was {found['cue_distance']} from this cue"


def _ties(trace: Trace, ties: Measure) -> Iterator[Finding]:
    if ties.value > 0:
        tied = np.flatnonzero(trace.ties)
        noun = "bit" if ties.value == 1 else "bits"
        yield Finding(
            "problem", f"A tie at {noun} {listing(tied)}: the votes cancel. A tie reads as 1, which is only a guess."
        )


def _lost_writes(built: BuiltMemory) -> Finding:
    is_lost = built.reached == 0
    words = count_of(np.count_nonzero(is_lost), "word")
    steps = np.unique(built.steps[is_lost])
    noun = "write" if len(steps) == 1 else "writes"
    return Finding("problem", f"{words} ({noun} {listing(steps)}) reached no row.")


def _nearest(built: BuiltMemory, cue: Bits, among: Array | None = None) -> tuple[int, int]:
    """The index of the word whose address is nearest the cue, and that distance. The newest wins a tie."""
    gaps = distance(built.addresses, cue)
    words = np.arange(len(gaps)) if among is None else np.flatnonzero(among)
    word = words[gaps[words] == gaps[words].min()][-1]
    return int(word), int(gaps[word])


def _is_close(recipe: Recipe, gap: int) -> bool:
    """Whether two words are much nearer than unrelated ones, which differ in half of their bits."""
    return gap <= recipe.address_bits / 4


def _is_the_rules_fault(built: BuiltMemory, cue: Bits, audit: Audit) -> bool:
    """Whether exact counters would have recalled the nearest word."""
    word, _ = _nearest(built, cue)
    if audit.exact_sums is None or audit.shared[word] == 0:
        return False
    return np.array_equal(threshold(audit.exact_sums), built.data[word])


def _verdict(recipe: Recipe, built: BuiltMemory, cue: Bits, output: Bits, audit: Audit, found: Headline) -> Finding:
    """Say which stored word the output is, if any. If it is not the one whose address is nearest, say why not."""
    word, gap = _nearest(built, cue)
    name = word_name(recipe, built, word)
    nearest = f"{name}, whose address is " + (f"nearest ({found['cue_distance']})" if gap else "the cue")
    has_votes = audit.shared > 0
    is_output = (built.data == output).all(axis=1)

    if (is_output & has_votes).any():
        recalled, its_gap = _nearest(built, cue, among=is_output & has_votes)
        its_name = word_name(recipe, built, recalled)
        source = f"a cue {count_of(its_gap, 'bit')} off" if its_gap else "its own address"
        success = f"Recalled {its_name} exactly, from {source}."
        if found["wrong_bits"].value == 0:
            return Finding("good", success)
        if gap > 0 and not has_votes[word]:
            return Finding("note", f"{success} The cue shares no row with {nearest}.")
        miss = f"The output is exactly {its_name}, and not {nearest}"
    elif is_output.any():
        twin = word_name(recipe, built, _nearest(built, cue, among=is_output)[0])
        return Finding("problem", f"The output equals {twin}, but by chance: the cue shares no row with it.")
    else:
        miss = f"The output is {found['wrong_bits']} off {name}"

    if not has_votes[word]:
        return Finding("problem", f"{miss}: the cue shares no row with it.")
    return Finding("problem", miss + _cause(recipe, built, cue, output, audit))


def _cause(recipe: Recipe, built: BuiltMemory, cue: Bits, output: Bits, audit: Audit) -> str:
    """The rest of the sentence: the likeliest reason why the nearest word, which has votes here, was not recalled."""
    if _is_the_rules_fault(built, cue, audit):
        if audit.wrapped:
            return "."  # `of_counters` gives the cause
        return f". The rule {recipe.rule} has partly forgotten it, and exact counters would recall it."
    word, gap = _nearest(built, cue)
    votes = audit.shared * built.times  # that each stored word has in the activated rows
    has_other_data = (built.data != built.data[word]).any(axis=1)
    rival_votes = np.where(has_other_data, votes, 0)
    own_votes = int(votes[~has_other_data].sum())
    return (
        _blame_one_rival(recipe, built, word, own_votes, rival_votes)
        or _blame_the_cue(built, word, gap, output)
        or _blame_the_crowd(recipe, own_votes, rival_votes)
    )


def _blame_one_rival(recipe: Recipe, built: BuiltMemory, word: int, own_votes: int, rival_votes: Array) -> str | None:
    """The rest of the sentence, if the strongest other word is too alike, or was written more often."""
    rival = int(rival_votes.argmax())
    name = word_name(recipe, built, rival)
    apart = int(distance(built.addresses[rival], built.addresses[word]))
    if _is_close(recipe, apart) and rival_votes[rival] >= own_votes / 2:
        if apart == 0:
            alike = f"It has the address of {name}"
        else:
            alike = f"The address of {name} is only {count_of(apart, 'bit')} away"
        return f". Two words are too alike. {alike}, so they share rows."
    if rival_votes[rival] >= own_votes and built.times[rival] > built.times[word]:
        return f". It is outvoted by {name}, which was written {built.times[rival]:,} times."
    return None


def _blame_the_cue(built: BuiltMemory, word: int, gap: int, output: Bits) -> str | None:
    """The rest of the sentence, if a read at the word's own address would have recalled it."""
    address = built.addresses[word]
    data = built.data[word]
    if gap == 0 or not np.array_equal(built.memory.read(address), data):
        return None
    cause = f". The cue, {count_of(gap, 'bit')} away, reaches too few of its rows."
    if np.array_equal(address, data) and (reads := _reads_to_reach(built, output, data)):
        return f"{cause} “Read from output” gets there in {count_of(reads, 'more read')}."
    return cause


def _reads_to_reach(built: BuiltMemory, cue: Bits, word: Bits) -> int | None:
    """How many reads, each from the output of the last, lead from the cue to the word; if a few do."""
    for reads in range(1, _MOST_READS + 1):
        output = built.memory.trace(cue).output
        if output is None:
            return None
        if np.array_equal(output, word):
            return reads
        cue = output
    return None


def _blame_the_crowd(recipe: Recipe, own_votes: int, rival_votes: Array) -> str:
    """The rest of the sentence, when the other words are at fault together."""
    rivals = count_of(np.count_nonzero(rival_votes), "other word")
    tally = f"in these rows it has {count_of(own_votes, 'vote')}, against {rival_votes.sum():,} from {rivals}"
    if recipe.radius >= recipe.address_bits / 2:
        return f". The radius is so large that unrelated words share rows: {tally}."
    return f". Too many words for this memory and radius: {tally}."
