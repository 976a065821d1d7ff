"""One counter under each rule, fed the same votes."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import field_validator

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits, parse_bits
from sdm_core.counters import follow
from sdm_core.experiments._shared.fields import Rules, rules_option
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob, option
from sdm_core.rules import Clamped, Geometric, Rule, Sarsa, Wrapping

BUCKETS = 400  # the most stretches that a run is cut into, for drawing
HEADROOM = 100  # votes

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
        Votes such as ``+++-`` or ``1110``, which repeat to fill the run.
    near_limit : bool
        Whether the wrapping integer starts 100 votes below its top, so that even a wide one wraps.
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
    near_limit: bool = option(False, "Start near the limit", f"The integer starts {HEADROOM} votes below its top.")
    rescaled: bool = option(False, "Rescale to ±1", "Divide each counter by its bound, since the scales differ.")

    def material(self) -> dict[str, Material]:
        """The votes that the visitor typed."""
        return {"typed": Material.one("typed votes", self.typed, not self.is_default("typed"))}

    def bytes_needed(self) -> int:
        """Room for the votes, and for a counter's value after each."""
        return 64 * self.votes

    @field_validator("typed")
    @classmethod
    def _is_votes(cls, text: str) -> str:
        _typed_bits(text)
        return text


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The course of each counter.

    The table has a row for each ``rule`` and number of ``votes`` so far. ``value`` is the counter as a float,
    ``rescaled`` is that divided by its bound, and ``integer`` is the exact value of an integer counter. A long run is
    thinned to the highest and lowest point of each of 400 stretches, so no wrap is hidden.

    Attributes
    ----------
    edges : ndarray, shape (stretches + 1,)
        Where those stretches begin and end, in votes.
    ones : ndarray, shape (rules, stretches)
        The share of each stretch in which the counter reads 1.
    wrong : ndarray, shape (rules, stretches)
        The share in which it goes against a majority of the votes so far.
    first_wrap : int or None
        The vote at which the wrapping integer first wraps, if it does.
    """

    edges: Array
    ones: Array
    wrong: Array
    first_wrap: int | None


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Follow one counter under each rule, vote by vote, and note when it reads against the majority.

    An integer that wraps flips its sign at once. The bounded rules never do, but they forget early votes.

    Parameters
    ----------
    settings : Settings
    progress : callable, optional
        Hears the share of the run that is done.

    Returns
    -------
    Result

    References
    ----------
    The post *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> run(Settings(rules=(Wrapping(bits=8),), votes=200)).first_wrap
    128
    """
    votes = _votes(settings)
    tally = np.cumsum(votes)
    stretch = math.ceil(len(votes) / BUCKETS)
    edges = np.append(np.arange(0, len(votes), stretch), len(votes))

    blocks: list[Block] = []
    integers: list[int | None] = []
    ones = []
    wrong = []
    turns = []
    sentences = []
    first_wrap = None
    for rule in settings.rules:
        start = _start(settings, rule)
        values = follow(rule, votes, start)  # before the first vote, and after each
        reads_one = values[1:] >= 0
        ones.append(_share_by_stretch(reads_one, edges))
        wrong.append(_share_by_stretch(_against_majority(reads_one, tally, start), edges))

        kept = _thin(values, stretch)
        if isinstance(rule, Wrapping):
            wraps = _wraps(votes, values)
            sentences.append(_about_wraps(rule, values, wraps))
            if len(wraps) > 0:
                first_wrap = int(wraps[0])
                kept = np.union1d(kept, [first_wrap - 1, first_wrap])
        elif settings.pattern == "up then down":
            turns.append(_about_turning(rule, reads_one[votes < 0]))

        blocks.append(_curve(rule, values, kept))
        is_integer = np.issubdtype(values.dtype, np.integer)
        integers += values[kept].tolist() if is_integer else [None] * len(kept)
        progress(len(blocks) / len(settings.rules))

    if turns:
        sentences.append(f"Under the down votes these turn to 0: {listing(turns)}.")
    sentences.append(_verdict(settings.rules, wrong))
    return Result(
        settings=settings,
        summary=" ".join(sentences),
        _table=tidy(blocks).assign(integer=pd.array(integers, "Int64")),
        edges=edges,
        ones=np.array(ones),
        wrong=np.array(wrong),
        first_wrap=first_wrap,
    )


def _typed_bits(text: str) -> Bits:
    """Read + or +1 as 1, and any kind of minus, alone or before a 1, as 0."""
    with_ones = re.sub(r"\+1?", "1", text)
    return parse_bits(re.sub("[-−–]1?", "0", with_ones))


def _votes(settings: Settings) -> Array:
    """The votes, as +1 and −1."""
    count = settings.votes
    if settings.pattern == "biased coin":
        is_up = Stream(settings.seed, "votes").uniform(count) < settings.bias
    elif settings.pattern == "up then down":
        is_up = np.arange(count) < count / 2
    else:
        cycle = _typed_bits(settings.typed if settings.pattern == "typed" else _CYCLES[settings.pattern])
        is_up = np.tile(cycle == 1, math.ceil(count / len(cycle)))[:count]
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


def _share_by_stretch(marks: Array, edges: Array) -> Array:
    """The share of true marks between each edge and the next."""
    return np.add.reduceat(marks, edges[:-1], dtype=np.int32) / np.diff(edges)


def _thin(values: Array, stretch: int) -> Array:
    """The positions of both ends, and of the extremes of each stretch. Stretches overlap, so no jump falls between."""
    if stretch <= 2:
        return np.arange(len(values))
    last = len(values) - 1
    missing = math.ceil(last / stretch) * stretch - last  # from the last stretch
    padded = np.pad(values, (0, missing), mode="edge")
    stretches = np.lib.stride_tricks.sliding_window_view(padded, stretch + 1)[::stretch]
    starts = np.arange(len(stretches)) * stretch
    lowest = starts + stretches.argmin(axis=1)
    highest = starts + stretches.argmax(axis=1)
    return np.unique(np.concatenate([[0, last], lowest, highest]))


def _curve(rule: Rule, values: Array, kept: Array) -> Block:
    scale = rule.bound or max(1, np.abs(values).max())  # a rule with no bound is scaled by the farthest that it got
    return {"rule": str(rule), "votes": kept, "value": values[kept].astype(float), "rescaled": values[kept] / scale}


def _wraps(votes: Array, values: Array) -> Array:
    """The votes, counting from 1, at which the integer moved against its vote."""
    went_up = values[1:] > values[:-1]
    return np.flatnonzero(went_up != (votes > 0)) + 1


def _about_wraps(rule: Wrapping, values: Array, wraps: Array) -> str:
    if len(wraps) == 0:
        return f"The {rule.bits}-bit integer does not wrap here. {_time_to_wrap(rule)}"
    first = wraps[0]
    jump = f"{values[first - 1]:,} becomes {values[first]:,}".replace("-", "−")
    text = f"The {rule.bits}-bit integer wraps at vote {first:,}: {jump}."
    if values[0] != 0:
        text += f" {_time_to_wrap(rule)}"
    if len(wraps) > 1:
        text += f" It wraps {len(wraps):,} times in all."
    return text


def _time_to_wrap(rule: Wrapping) -> str:
    votes = rule.bound + 1
    seconds = votes / 1e9
    for unit, length in _SECONDS_IN.items():
        if seconds >= length:
            duration = count_of(seconds / length, unit)
            return f"From zero that takes {votes:,} up votes: {duration} at a billion a second."
    return f"From zero that takes {votes:,} up votes."


def _about_turning(rule: Rule, reads_one: Array) -> str:
    """How many down votes it took to read 0. ``reads_one`` covers the down votes alone."""
    zeros = np.flatnonzero(~reads_one)
    if len(zeros) == 0:
        return f"{rule.title} not yet"
    return f"{rule.title} after {zeros[0] + 1:,}"


def _verdict(rules: tuple[Rule, ...], wrong: list[Array]) -> str:
    mistaken = [rule.title for rule, shares in zip(rules, wrong, strict=True) if shares.any()]
    if not mistaken:
        return "Every counter always reads the bit that most votes were for."
    return f"“Wrong” is against the majority of all votes so far, and happens under {listing(mistaken)}."
