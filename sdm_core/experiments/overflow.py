"""One counter under each rule, fed the same votes."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import field_validator

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array
from sdm_core.counters import follow
from sdm_core.experiments._shared.fields import Rules, rules_option
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.rule_comparison import per_rule
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.experiments._shared.typed_votes import parse_votes, plain_votes
from sdm_core.model import knob, option
from sdm_core.rules import Clamped, Exact, Geometric, Rule, Sarsa, Wrapping

BUCKETS = 400  # the most stretches that a run is cut into, for drawing
HEADROOM = 100  # votes
MOST_LISTED = 10_000  # a run of more votes has only some of them in its table
MOST_SPELLS = 1000  # of one counter, before the short ones are joined

PRESETS: dict[str, dict[str, Any]] = {
    "64 bits wrap too": {"rules": (Wrapping(bits=64),), "pattern": "all up", "votes": 300, "near_limit": True},
    "Change of mind": {"rules": (Exact(), Clamped(), Sarsa(target=80)), "pattern": "up then down", "votes": 300},
    "A million votes": {
        "rules": (Wrapping(bits=16), Clamped(limit=1000), Sarsa(step=0.001)),
        "pattern": "biased coin",
        "bias": 0.7,
        "votes": 10**6,
        "rescaled": True,
    },
}

_CYCLES = {"all up": "+", "alternating": "+-"}
_SECONDS_IN = {"year": 31_557_600, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


class Settings(SeededSettings):
    """The votes, and the counters that take them. ``seed``, from `SeededSettings`, matters only to the coin.

    Parameters
    ----------
    rules : tuple of Rule
        One counter for each, and at most one of each kind.
    pattern : {"all up", "up then down", "alternating", "biased coin", "typed"}
        The kind of votes.
    votes : int
        How many there are.
    bias : float
        The coin's chance of an up vote.
    typed : str
        Votes such as ``++-``, ``110`` or ``+1 +1 -1``, which repeat to fill the run. `run` refuses a mixture.
    near_limit : bool
        Whether the wrapping integer starts 100 votes below its top, so that even a wide one wraps. A narrow one
        still starts at 0.
    rescaled : bool
        Whether the figure divides each counter by its bound. The table has both forms anyway.
    """

    rules: Rules = rules_option(Wrapping(), Clamped(), Geometric(ratio=0.98), Sarsa(target=80))
    pattern: Literal["all up", "up then down", "alternating", "biased coin", "typed"] = option(
        "all up", "Kind of votes", "An up vote is a 1 written to this counter, and a down vote a 0."
    )
    votes: int = knob(300, 1, 1_000_000, "Votes", "How many times the counter is written.", log=True)
    bias: float = knob(0.7, 0, 1, "Chance of an up vote", "The coin's bias.")
    typed: str = option("+++-", "Your votes", "+ and -, or 1 and 0. They repeat to fill the run.", max_length=10_000)
    near_limit: bool = option(
        False, "Start near the limit", f"A wrapping integer of 8 bits or more starts {HEADROOM} votes below its top."
    )
    rescaled: bool = option(False, "Rescale to ±1", "Divide each counter by its bound, since the scales differ.")

    def material(self) -> dict[str, Material]:
        """The votes that the visitor typed."""
        return {"typed": Material.one("typed votes", self.typed, not self.is_default("typed"))}

    def bytes_needed(self) -> int:
        """Room for the votes, and for a counter's value after each, and the table."""
        return 64 * self.votes + 400 * len(self.rules) * min(self.votes, MOST_LISTED)

    @field_validator("typed")
    @classmethod
    def _is_votes(cls, text: str) -> str:
        plain_votes(text)  # a mixture is left to the run, so that saved work which holds one still opens
        return text


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The course of each counter.

    The table has a row for each ``rule`` and number of ``votes`` so far, with these columns:

    - ``value``: the counter as a float. ``integer`` is the exact value of an integer counter.
    - ``bound``: the most that the counter can hold, or NaN. A wrapping integer goes one lower than its negative.
    - ``rescaled``: the value divided by the bound, or by the farthest that it gets if it has none.
    - ``reads``: its bit. ``wrong`` is whether that is against the majority so far, and ``wrong_so_far`` counts those.
    - ``rows_left_out``: how many votes just before this one have no row. It is 0 in runs of up to 10,000 votes. A
      longer run keeps the highest and lowest point of each of 400 stretches, and both ends of each of its `spells`.

    Measures
    --------
    wrong_reads_<rule>
        After how many of the votes the counter reads against the majority.
    first_wrap
        The vote at which the wrapping integer first wraps. Only if there is one among the rules.
    down_votes_<rule>
        How many down votes it takes to read 0. Only for "up then down", and not for the wrapping integer.

    Attributes
    ----------
    ones : ndarray of bool, shape (rules, votes + 1)
        Whether the counter reads 1, before the first vote and after each.
    wrong : ndarray of bool, shape (rules, votes + 1)
        Whether that goes against a majority of the votes so far.
    drawn : ndarray of bool, shape (rows,)
        The rows of the table that are enough to draw the curves, with no wrap hidden.
    """

    ones: Array
    wrong: Array
    drawn: Array

    @property
    def first_wrap(self) -> int | None:
        """The vote at which the wrapping integer first wraps, if it does."""
        vote = self.measures.get("first_wrap", math.nan)
        return None if math.isnan(vote) else int(vote)

    def table(self) -> pd.DataFrame:
        """The numbers, with a gap where a counter is no integer. `records` has 0 there."""
        table = super().table()
        integer_rules = [str(rule) for rule in self.settings.rules if rule.dtype.kind == "i"]
        return table.assign(integer=table.integer.astype("Int64").where(table.rule.isin(integer_rules)))


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Follow one counter under each rule, vote by vote, and note when it reads against the majority.

    An integer that wraps flips its sign at once. The bounded rules never do, but they forget early votes.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If typed votes can be read in more than one way.

    References
    ----------
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> run(Settings(rules=(Wrapping(bits=8),), votes=200)).first_wrap
    128
    """
    votes = _votes(settings)
    tally = np.append(0, np.cumsum(votes))

    blocks: list[Block] = []
    ones = []
    wrong = []
    drawn = []
    sentences = []
    wrap: Headline = {}
    for rule in settings.rules:
        start = _start(settings, rule)
        values = follow(rule, votes, start)  # before the first vote, and after each
        ones.append(values >= 0)
        wrong.append(_against_majority(ones[-1], tally, start))

        outline = _outline(values)
        if isinstance(rule, Wrapping):
            wraps = _wraps(votes, values)
            wrap = {"first_wrap": Measure("First wrap", wraps[0] if len(wraps) > 0 else math.nan, "votes")}
            sentences.append(_about_wraps(rule, values, wraps, wrap["first_wrap"]))
            if len(wraps) > 0:
                outline = np.union1d(outline, [wraps[0] - 1, wraps[0]])

        listed = _listed(outline, ones[-1], wrong[-1])
        drawn.append(np.isin(listed, outline))
        blocks.append(_rows(rule, values, wrong[-1], listed))
        progress(len(blocks) / len(settings.rules))

    turns: Headline = {}
    if settings.pattern == "up then down":
        # A wrapping integer may read 0 before any down vote.
        steady = {rule: row for rule, row in zip(settings.rules, ones, strict=True) if not isinstance(rule, Wrapping)}
        downs = int(np.count_nonzero(votes < 0))
        needed = [_downs_needed(reads_one, downs) for reads_one in steady.values()]
        turns = per_rule("down_votes", "Down votes needed", steady, needed, "votes")
        sentences += _about_turning(tuple(steady), turns, downs)
    mistakes = per_rule("wrong_reads", "Wrong reads", settings.rules, map(np.count_nonzero, wrong), "votes")
    sentences.append(_verdict(settings.rules, wrong, mistakes))
    records = tidy(blocks)
    if settings.votes > MOST_LISTED:
        sentences.append(f"The table to download has {len(records):,} of the {len(ones) * len(tally):,} values.")
    return Result(
        settings=settings,
        summary=" ".join(sentences),
        records=records,
        ones=np.array(ones),
        wrong=np.array(wrong),
        drawn=np.concatenate(drawn),
        headline={**mistakes, **wrap, **turns},
    )


def spells(ones: Array, wrong: Array) -> Array:
    """Cut a run into spells, in each of which a counter reads one bit, and is right or wrong throughout.

    If there are over 1,000, neighbours that are too short to see are joined, so those spells are mixed.

    Parameters
    ----------
    ones, wrong : ndarray of bool, shape (votes + 1,)
        One counter's rows of `Result.ones` and `Result.wrong`.

    Returns
    -------
    ndarray, shape (spells + 1,)
        The first vote of each spell, and then one more than the last vote.

    Examples
    --------
    >>> result = run(Settings(rules=(Wrapping(bits=8),), votes=300))
    >>> spells(result.ones[0], result.wrong[0]).tolist()
    [1, 128, 256, 301]
    """
    changes = np.flatnonzero((ones[2:] != ones[1:-1]) | (wrong[2:] != wrong[1:-1])) + 2
    if len(changes) >= MOST_SPELLS:
        is_long = np.diff(changes, prepend=1, append=len(ones)) >= len(ones) / BUCKETS
        changes = changes[is_long[:-1] | is_long[1:]]
    return np.concatenate([[1], changes, [len(ones)]])


def _votes(settings: Settings) -> Array:
    """The votes, as +1 and −1."""
    count = settings.votes
    if settings.pattern == "biased coin":
        is_up = Stream(settings.seed, "votes").uniform(count) < settings.bias
    elif settings.pattern == "up then down":
        is_up = np.arange(count) < count / 2
    else:
        cycle = parse_votes(settings.typed if settings.pattern == "typed" else _CYCLES[settings.pattern])
        is_up = np.tile(cycle, math.ceil(count / len(cycle)))[:count]
    return np.where(is_up, np.int8(1), np.int8(-1))


def _start(settings: Settings, rule: Rule) -> int:
    if settings.near_limit and isinstance(rule, Wrapping):
        return max(0, rule.bound - HEADROOM)
    return 0


def _against_majority(reads_one: Array, tally: Array, start: int) -> Array:
    """After each vote, whether the counter reads the bit that is behind. Its start counts as so many up votes."""
    ones_lead = tally > -start  # adding the start to the tally could overflow
    is_tied = tally == -start
    return (reads_one != ones_lead) & ~is_tied


def _outline(values: Array) -> Array:
    """The positions of both ends, and of the extremes of each stretch. Stretches overlap, so no jump falls between."""
    last = len(values) - 1
    stretch = math.ceil(last / BUCKETS)
    if stretch <= 2:
        return np.arange(len(values))
    missing = math.ceil(last / stretch) * stretch - last  # from the last stretch
    padded = np.pad(values, (0, missing), mode="edge")
    stretches = np.lib.stride_tricks.sliding_window_view(padded, stretch + 1)[::stretch]
    starts = np.arange(len(stretches)) * stretch
    lowest = starts + stretches.argmin(axis=1)
    highest = starts + stretches.argmax(axis=1)
    return np.unique(np.concatenate([[0, last], lowest, highest]))


def _listed(outline: Array, ones: Array, wrong: Array) -> Array:
    """The votes that get a row in the table: all of them, unless the run is long."""
    if len(ones) - 1 <= MOST_LISTED:
        return np.arange(len(ones))
    edges = spells(ones, wrong)
    return np.unique(np.concatenate([outline, edges[:-1], edges[1:] - 1]))


def _rows(rule: Rule, values: Array, wrong: Array, listed: Array) -> Block:
    scale = rule.bound or max(1, np.abs(values).max())
    return {
        "rule": str(rule),
        "votes": listed,
        "value": values[listed].astype(float),
        "bound": float(rule.bound or np.nan),
        "rescaled": values[listed] / scale,
        "reads": (values[listed] >= 0).astype(int),
        "wrong": wrong[listed],
        "wrong_so_far": np.searchsorted(np.flatnonzero(wrong), listed, side="right"),
        "rows_left_out": np.diff(listed, prepend=-1) - 1,
        "integer": values[listed].astype(np.int64) if rule.dtype.kind == "i" else 0,
    }


def _wraps(votes: Array, values: Array) -> Array:
    """The votes, counting from 1, at which the integer moved against its vote."""
    went_up = values[1:] > values[:-1]
    return np.flatnonzero(went_up != (votes > 0)) + 1


def _about_wraps(rule: Wrapping, values: Array, wraps: Array, first_wrap: Measure) -> str:
    text = f"The {rule.bits}-bit integer"
    if values[0] != 0:
        text += f" starts {HEADROOM} up votes below its top, and"
    if len(wraps) == 0:
        return f"{text} does not wrap here. {_time_to_wrap(rule)}"
    first = int(first_wrap.value)
    jump = f"{values[first - 1]:,} becomes {values[first]:,}".replace("-", "−")
    text += f" wraps at vote {first_wrap.number}: {jump}."
    if len(wraps) > 1:
        back = np.count_nonzero(values[wraps] > 0)
        if back in (0, len(wraps)):
            text += f" It wraps {len(wraps):,} times in all."
        else:
            forward = count_of(len(wraps) - back, "time")
            text += f" In all it wraps {forward} from top to bottom, and {back:,} back as votes waver."
    if values[0] != 0:
        text += f" {_time_to_wrap(rule)}"
    return text


def _time_to_wrap(rule: Wrapping) -> str:
    votes = rule.bound + 1
    seconds = votes / 1e9
    for unit, length in _SECONDS_IN.items():
        if seconds >= length:
            duration = count_of(seconds / length, unit)
            return f"From zero, a wrap takes {votes:,} up votes: {duration} at a billion a second."
    return f"From zero, a wrap takes {votes:,} up votes."


def _downs_needed(reads_one: Array, downs: int) -> float:
    """How many of the down votes that end the run it takes a counter to read 0. NaN if they are too few."""
    zeros = np.flatnonzero(~reads_one[len(reads_one) - downs :])
    return int(zeros[0]) + 1 if len(zeros) > 0 else math.nan


def _about_turning(rules: tuple[Rule, ...], turns: Headline, downs: int) -> list[str]:
    if downs == 0:
        return []
    turned = []
    unmoved = []
    for rule, needed in zip(rules, turns.values(), strict=True):
        if math.isnan(needed.value):
            unmoved.append(rule.title)
        else:
            turned.append(f"{needed.number} under {rule.title}")
    sentences = []
    if turned:
        sentences.append(f"Down votes needed to read 0: {listing(turned, len(rules))}.")
    if unmoved:
        verb = "reads" if len(unmoved) == 1 else "read"
        sentences.append(f"{listing(unmoved, len(rules))} still {verb} 1 after {count_of(downs, 'down vote')}.")
    return sentences


def _verdict(rules: tuple[Rule, ...], wrong: list[Array], mistakes: Headline) -> str:
    each = [
        f"{rule.title} {_when(marks, count)}"
        for rule, marks, count in zip(rules, wrong, mistakes.values(), strict=True)
        if count.value > 0
    ]
    if not each:
        return "No counter ever reads against the majority of the votes so far."
    return f"A counter is wrong if it reads against the majority of the votes so far: {'; '.join(each)}."


def _when(marks: Array, count: Measure) -> str:
    """The votes that are marked, of which there is at least one."""
    first, last = np.flatnonzero(marks)[[0, -1]]
    if count.value == 1:
        return f"at vote {first:,}"
    if count.value == last - first + 1:
        return f"at votes {first:,} to {last:,}"
    return f"at {count.number} of the votes from {first:,} to {last:,}"
