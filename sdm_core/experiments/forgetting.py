"""Recall error by the age of the word, under each rule."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import own_address_option, runs_knob, words_knob
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.measures import SHARE
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Records, tidy
from sdm_core.experiments._shared.reuse import Latest
from sdm_core.experiments._shared.rule_comparison import (
    COLUMNS,
    Replay,
    RuleComparisonSettings,
    about_empty_reads,
    per_rule,
)
from sdm_core.experiments._shared.scores import spread
from sdm_core.rules import Rule

WINDOW = 20  # words of neighbouring ages that are scored together
WINDOWS = 12

PRESETS: dict[str, dict[str, Any]] = {
    "A light load": {"words": 100},
    "Overload": {"words": 10_000, "own_address": False},
}


class Settings(RuleComparisonSettings):
    """A long history of random words. The rules and the memory are inherited from `RuleComparisonSettings`.

    Parameters
    ----------
    words : int
        How many are written, once each.
    runs : int
        How many memories are averaged for each rule.
    own_address : bool
        Whether each word is stored at its own address.
    """

    words: int = words_knob(1000, 2 * WINDOW, 30_000)
    runs: int = runs_knob(3)
    own_address: bool = own_address_option(True)

    def bytes_needed(self) -> int:
        """Room for the memory, the addresses and the data."""
        return super().bytes_needed() + self.words * (2 * self.address_bits + COLUMNS)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The forgetting curves.

    The table has a row for each ``rule`` and ``age``, which is the mean number of writes since a group of words was
    written. ``error`` is their share of wrong bits, and ``spread`` is its standard deviation over runs. Up to 12
    groups are read, each of the 20 words whose ages run from ``youngest`` to ``oldest``.

    Measures
    --------
    oldest_error_<rule>, newest_error_<rule>
        The share of wrong bits in the oldest 20 words, and in the newest 20.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Write many words under each rule, then read back young and old ones.

    Exact counters treat all ages alike. A bounded counter makes room for new words by losing old ones.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.
    executor : concurrent.futures.Executor, optional
        Where to do the independent parts. The numbers are the same without one.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If no word that is read activates a row.

    References
    ----------
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> from sdm_core.rules import Sarsa
    >>> errors = run(Settings(rules=(Sarsa(step=0.5),), words=500, runs=1)).table().error
    >>> print(errors.iloc[0] < errors.iloc[-1])  # the newest words against the oldest
    True
    """
    axes = range(settings.runs), settings.rules
    errors_of = partial(_errors, settings, Latest())
    outcomes = run_grid(errors_of, axes, progress, executor, so_far=partial(_so_far, settings))
    errors_by_task, empty_shares = zip(*outcomes, strict=True)
    errors = np.reshape(errors_by_task, (settings.runs, len(settings.rules), -1))
    means = errors.mean(axis=0)
    oldest = per_rule("oldest_error", "Oldest words wrong", settings.rules, means[:, -1], SHARE)
    newest = per_rule("newest_error", "Newest words wrong", settings.rules, means[:, 0], SHARE)
    ends = [
        f"{rule.title} {new} and {old}"
        for rule, new, old in zip(settings.rules, newest.values(), oldest.values(), strict=True)
    ]
    summary = f"Bits wrong in the newest {WINDOW} words and in the oldest {WINDOW}: {'; '.join(ends)}."
    summary += about_empty_reads(settings, float(np.mean(empty_shares)))
    return Result(settings=settings, summary=summary, records=_table(settings, errors), headline=oldest | newest)


def _so_far(settings: Settings, outcomes: list[tuple[Array, float]]) -> Result:
    """The curves of the first run as they come, and after that the mean of the runs that are complete."""
    rules = settings.rules[: len(outcomes)]
    runs = len(outcomes) // len(rules)
    errors = np.reshape([curve for curve, _ in outcomes[: runs * len(rules)]], (runs, len(rules), -1))
    done = settings.changed(rules=rules, runs=runs)
    return Result(settings=done, summary="Still running.", records=_table(done, errors))


def _table(settings: Settings, errors: Array) -> Records:
    """From errors shaped (runs, rules, windows)."""
    ages = _ages(settings)
    groups = {"age": ages.mean(axis=1), "youngest": ages[:, 0], "oldest": ages[:, -1]}
    return tidy(
        {"rule": str(rule), **groups, "error": mean, "spread": deviation}
        for rule, mean, deviation in zip(settings.rules, errors.mean(axis=0), spread(errors), strict=True)
    )


def _ages(settings: Settings) -> Array:
    """How many writes ago each scored word was written, shaped (windows, words)."""
    places = np.linspace(0, 1, WINDOWS) ** 2  # closer together among young words, where the curves bend most
    youngest = np.unique((places * (settings.words - WINDOW)).astype(int))
    return youngest[:, None] + np.arange(WINDOW)


def _replay(settings: Settings, run_index: int) -> Replay:
    """One run's words, of which those in the windows are read back."""
    addresses = settings.random_words(settings.words, run=run_index)
    data = addresses if settings.own_address else settings.random_words(settings.words, "data", run_index)
    newest = settings.words - 1
    return Replay(settings, run_index, addresses, data[:, :COLUMNS], read=newest - _ages(settings).ravel())


def _errors(
    settings: Settings, replays: Latest[Replay], run_index: int, rule: Rule, progress: Progress
) -> tuple[Array, float]:
    """For one rule in one run: the share of wrong bits in each window, and the share of reads that reach no row."""
    wrong, empty_share = replays.get(run_index, partial(_replay, settings, run_index)).under(rule, progress)
    return wrong.reshape(-1, WINDOW).mean(axis=1), empty_share
