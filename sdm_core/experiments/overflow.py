"""One counter under each rule, fed the same votes."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import field_validator

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, parse_bits
from sdm_core.counters import follow
from sdm_core.experiments._shared.fields import Rules, rules_option
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob, option
from sdm_core.rules import Clamped, Geometric, Rule, Sarsa, Wrapping

BUCKETS, HEADROOM = 400, 100


class Settings(SeededSettings):
    rules: Rules = rules_option(Wrapping(), Clamped(), Geometric(ratio=0.98), Sarsa(target=80))
    pattern: Literal["all up", "up then down", "alternating", "biased coin", "typed"] = option(
        "all up", "Kind of votes", "An up vote is a 1 written to this counter, and a down vote a 0."
    )
    votes: int = knob(300, 1, 1_000_000, "Votes", "How many times the counter is written.", log=True)
    bias: float = knob(0.7, 0, 1, "Chance of an up vote", "The coin's bias.")
    typed: str = option("+++-", "Your votes", "+ and -, or 1 and 0. They repeat to fill the run.", max_length=10_000)
    near_limit: bool = option(False, "Start near the limit", f"The integer starts {HEADROOM} votes below its top.")
    rescaled: bool = option(False, "Rescale to ±1", "Divide each counter by its bound, since the scales differ.")

    def bytes_needed(self) -> int:
        return 64 * self.votes

    @field_validator("typed")
    @classmethod
    def _is_votes(cls, text: str) -> str:
        _typed_bits(text)
        return text


def _typed_bits(text: str) -> Array:
    return parse_bits(re.sub("[-−–]1?", "0", re.sub(r"\+1?", "1", text)))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """A long run is thinned to the highest and lowest point of each of 400 stretches, so no wrap is hidden."""

    edges: Array  # of those stretches, in votes
    ones: Array  # (rules, stretches): the share of the stretch in which the counter reads 1
    wrong: Array  # (rules, stretches): the share in which it goes against a majority of the votes
    first_wrap: int | None


def run(settings: Settings, progress: Progress = quiet) -> Result:
    votes = _votes(settings)
    tally, size = np.cumsum(votes), -(-len(votes) // BUCKETS)
    starts = np.arange(0, len(votes), size)
    blocks, ones, wrong, sentences, first_wrap = [], list[Array](), list[Array](), [], None
    turns: list[str] = []
    integers: list[int | None] = []
    for rule in settings.rules:
        start = max(0, rule.bound - HEADROOM) if settings.near_limit and isinstance(rule, Wrapping) else 0
        values = follow(rule, votes, start)
        reads, kept = values[1:] >= 0, _thin(values, size)
        for shares, marks in (ones, reads), (wrong, (reads != (tally > -start)) & (tally != -start)):
            shares.append(np.add.reduceat(marks, starts, dtype=np.int32) / np.diff(starts, append=len(votes)))
        if isinstance(rule, Wrapping):
            first_wrap, sentence = _first_wrap(rule, votes, values)
            kept = np.union1d(kept, [first_wrap - 1, first_wrap]) if first_wrap else kept
            sentences.append(sentence)
        if settings.pattern == "up then down" and not isinstance(rule, Wrapping):
            zeros = np.flatnonzero(~reads[-(-len(votes) // 2) :])
            turns.append(f"{rule.title} after {zeros[0] + 1:,}" if len(zeros) else f"{rule.title} not yet")
        scale = rule.bound or max(1, np.abs(values).max())
        blocks.append({"rule": str(rule), "votes": kept, "value": values[kept] * 1.0, "rescaled": values[kept] / scale})
        integers += values[kept].tolist() if values.dtype.kind == "i" else [None] * len(kept)
        progress(len(blocks) / len(settings.rules))
    table = tidy(blocks).assign(integer=pd.array(integers, "Int64"))
    sentences += [f"Under the down votes these turn to 0: {listing(turns)}."] if turns else []
    sentences.append(_verdict(settings.rules, wrong))
    edges = np.append(starts, len(votes))
    return Result(settings, " ".join(sentences), table, edges, np.array(ones), np.array(wrong), first_wrap)


def _votes(settings: Settings) -> Array:
    count = settings.votes
    if settings.pattern == "biased coin":
        ups = Stream(settings.seed, "votes").uniform(count) < settings.bias
    elif settings.pattern == "up then down":
        ups = np.arange(count) < count / 2
    else:
        cycle = _typed_bits({"all up": "+", "alternating": "+-"}.get(settings.pattern, settings.typed))
        ups = np.tile(cycle, -(-count // len(cycle)))[:count]
    return 2 * ups.astype(np.int8) - 1


def _thin(values: Array, size: int) -> Array:
    """The positions of both ends, and of the extremes of each stretch. Stretches overlap, so no jump falls between."""
    if size <= 2:
        return np.arange(len(values))
    padded = np.pad(values, (0, -(len(values) - 1) % size), mode="edge")
    stretches = np.lib.stride_tricks.sliding_window_view(padded, size + 1)[::size]
    offsets = np.arange(len(stretches)) * size
    ends = [0, len(values) - 1]
    return np.unique(np.concatenate([ends, offsets + stretches.argmin(axis=1), offsets + stretches.argmax(axis=1)]))


def _first_wrap(rule: Wrapping, votes: Array, values: Array) -> tuple[int | None, str]:
    wraps = np.flatnonzero((values[1:] > values[:-1]) != (votes > 0)) + 1
    seconds = (rule.bound + 1) / 1e9
    wait = f" From zero that takes {rule.bound + 1:,} up votes"
    wait += f": {_duration(seconds)} at a billion a second." if seconds >= 1 else "."
    if not len(wraps):
        return None, f"The {rule.bits}-bit integer does not wrap here.{wait}"
    at = int(wraps[0])
    jump = f"{values[at - 1]:,} becomes {values[at]:,}".replace("-", "−")
    again = f" It wraps {len(wraps):,} times in all." if len(wraps) > 1 else ""
    return at, f"The {rule.bits}-bit integer wraps at vote {at:,}: {jump}.{wait if values[0] else ''}{again}"


def _duration(seconds: float) -> str:
    units = {"year": 31_557_600, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
    return next(count_of(seconds / size, unit) for unit, size in units.items() if seconds >= size)


def _verdict(rules: tuple[Rule, ...], wrong: list[Any]) -> str:
    mistaken = [rule.title for rule, stretches in zip(rules, wrong, strict=True) if stretches.any()]
    if not mistaken:
        return "Every counter always reads the bit that most votes were for."
    return f"“Wrong” is against the majority of all votes so far, and happens under {listing(mistaken)}."
