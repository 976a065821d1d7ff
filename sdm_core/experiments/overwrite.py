"""Rehearse a word, then write its opposite at the same address. How soon does each rule change its mind?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet, stage, write_all
from sdm_core._wording import count_of, listing
from sdm_core.experiments._shared.measures import Headline
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.rule_comparison import COLUMNS, RuleComparisonSettings, nothing_reached, per_rule
from sdm_core.model import knob
from sdm_core.rules import Rule, Wrapping

# A rule gets this many writes to change its mind. No built-in one needs over 2,001: one more than the most rehearsals.
MOST_WRITES = 10_000

PRESETS: dict[str, dict[str, Any]] = {"A deep habit": {"rehearsals": 1000}}


class Settings(RuleComparisonSettings):
    """How deep the old habit is. The rules and the memory are inherited from `RuleComparisonSettings`.

    Parameters
    ----------
    rehearsals : int
        How many times the old data is written.
    """

    rehearsals: int = knob(100, 1, 2000, "Writes of the old data", "How deep the old habit is.", log=True)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How long each rule holds on to the old data.

    The table has a row for each ``rule``, with the ``writes_needed`` until the new data is read back exactly. That
    is NaN for a rule that has not changed its mind after 10,000 writes. ``wrapped`` marks an integer that wrapped
    under the old data: its count tells where it happened to stop, and not how quickly it adapts.

    Measures
    --------
    writes_needed_<rule>
        As in the table, and so no sign of adapting for an integer that wrapped.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Count the writes of new data that it takes to outvote the old, under each rule.

    Exact counters have to match every old vote. A bounded counter has forgotten most of them, so it turns sooner.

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
        If the address activates no row.

    References
    ----------
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> from sdm_core.rules import Clamped, Exact
    >>> run(Settings(rules=(Exact(), Clamped(limit=15)), rehearsals=200)).table().writes_needed.tolist()
    [201, 16]
    """
    needed = []
    for index, rule in enumerate(settings.rules):
        needed.append(_writes_needed(settings, rule, nth_of(progress, index, len(settings.rules))))
    wrapped = [_has_wrapped(settings, rule) for rule in settings.rules]
    table = tidy([{"rule": [str(rule) for rule in settings.rules], "writes_needed": needed, "wrapped": wrapped}])
    headline = per_rule("writes_needed", "Writes needed", settings.rules, needed, "writes")
    return Result(settings=settings, summary=_summary(settings, headline), records=table, headline=headline)


def _writes_needed(settings: Settings, rule: Rule, progress: Progress) -> float:
    """NaN if `MOST_WRITES` are not enough."""
    (address,) = settings.random_words(1)
    old = settings.random_words(1, "data")[0, :COLUMNS]
    new = 1 - old
    memory = settings.memory(rule=rule, data_bits=COLUMNS)
    if len(memory.activated(address)) == 0:
        raise nothing_reached(settings, "the address")
    repeated = (settings.rehearsals, 1)
    write_all(memory, np.tile(address, repeated), np.tile(old, repeated), stage(progress, 0, 0.5))

    writes = 0
    while (memory.read(address) != new).any():
        if writes == MOST_WRITES:
            return np.nan
        memory.write(address, new)
        writes += 1
        progress(0.5 + 0.5 * min(1, writes / settings.rehearsals))
    return writes


def _has_wrapped(settings: Settings, rule: Rule) -> bool:
    return isinstance(rule, Wrapping) and settings.rehearsals > rule.bound


def _summary(settings: Settings, needed: Headline) -> str:
    ranked = []
    others = []
    for rule, writes in zip(settings.rules, needed.values(), strict=True):
        if np.isnan(writes.value):
            others.append(f"{rule.title} did not change its mind within {MOST_WRITES:,} writes.")
        elif _has_wrapped(settings, rule):
            others.append(f"{rule.title} has wrapped and lost count, so its {writes.number} is no sign of adapting.")
        else:
            ranked.append((writes.value, rule.title, writes.number))

    opening = f"After {count_of(settings.rehearsals, 'write')} of the old data"
    if not ranked:
        return f"{opening}: {' '.join(others)}"
    counts = listing((f"{number} under {title}" for _, title, number in sorted(ranked)), len(ranked))
    return " ".join([f"{opening}, the new data needs {counts}.", *others])
