"""Is a guard against overflow slow? Time the same writes under each rule, on this machine."""

import secrets
import time
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, in_parts, nth_of, quiet
from sdm_core._wording import listing
from sdm_core.bits import Array, Bits
from sdm_core.experiments._shared.fields import SIX_RULES, Rules, radius_knob, rules_option
from sdm_core.experiments._shared.footprint import scan_bytes
from sdm_core.experiments._shared.measures import RATIO, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.rule_comparison import nothing_reached, per_rule
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.memory import Memory
from sdm_core.rules import Clamped, Exact, Rule, Sarsa

WORDS = 500  # written in each round
ROUNDS = 7  # that are timed

# What the guard is compared with. Wrapping is no yardstick: to have any width, it tests for its limit too.
_YARDSTICKS = {
    "clamped_over_exact": (Exact, "an unguarded (exact) one"),
    "clamped_over_sarsa": (Sarsa, "a SARSA float"),
}


class Settings(UniformMemorySettings):
    """The rules to time. The memory's size and the seed are inherited from `UniformMemorySettings`.

    Parameters
    ----------
    rules : tuple of Rule
        At most one of each kind.
    trial : int
        Changes nothing in the run. The app keeps results by their settings, so another number measures afresh.
    """

    radius: int = radius_knob(120)  # wide, so that counter updates outweigh the scan
    rules: Rules = rules_option(*SIX_RULES)
    trial: int = Field(default=0, ge=0, description="Another number is another measurement.")

    def bytes_needed(self) -> int:
        """Room for all the memories at once, one scan, and the words."""
        for_memories = sum(self.memory_bytes(self.address_bits, max(3, rule.dtype.itemsize)) for rule in self.rules)
        return for_memories + scan_bytes(self.locations, WORDS) + 2 * WORDS * self.address_bits

    def afresh(self) -> "Settings":
        """A copy with a trial of its own. Counting up would repeat a number, and its timing, after an undo."""
        return self.changed(trial=1 + secrets.randbelow(10**12))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The timings, which differ from run to run.

    The table has a row for each ``rule``, with its ``microseconds_per_write`` and its ``bytes_per_counter``.

    Measures
    --------
    write_time_<rule>
        The microseconds that a write takes. Being timed, these measures differ between runs of the same settings.
    clamped_over_exact, clamped_over_sarsa
        How many times as long the guarded integer takes. Only if both rules are in use.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Time a batch of writes under each rule, to see what it costs to check a counter's limit at every vote.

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
        If no write activates a row, so that no counter would be timed.

    References
    ----------
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*. It assumes that the check is slow.

    Examples
    --------
    >>> run(Settings(rules=(Clamped(), Sarsa()), locations=50)).table().bytes_per_counter.tolist()
    [1, 8]
    """
    memories = [settings.memory(rule=rule) for rule in settings.rules]
    words = settings.random_words(WORDS)
    microseconds = _best_seconds(settings, memories, words, progress) / WORDS * 1e6
    columns: Block = {
        "rule": [str(rule) for rule in settings.rules],
        "microseconds_per_write": microseconds,
        "bytes_per_counter": [memory.counter_bytes for memory in memories],
    }
    times = per_rule("write_time", "Time per write", settings.rules, microseconds, "µs", 2)
    ratios = _ratios(settings.rules, microseconds)
    summary = _summary(settings.rules, times, ratios)
    return Result(settings=settings, summary=summary, records=tidy([columns]), headline={**times, **ratios})


def _best_seconds(settings: Settings, memories: list[Memory], words: Bits, progress: Progress) -> Array:
    """The memories take turns, and each keeps its best time. The first round, which allocates, is not counted."""
    seconds = np.zeros((ROUNDS + 1, len(memories)))
    for batch, (round_index, index) in enumerate(np.ndindex(seconds.shape)):
        memory, rows_reached = memories[index], 0
        for part in in_parts(memory, len(words), nth_of(progress, batch, seconds.size)):
            start = time.perf_counter()  # for each part, so that a wait for a turn is not timed
            reached = memory.write(words[part], allow_empty=True)
            seconds[round_index, index] += time.perf_counter() - start
            rows_reached += np.sum(reached)
        if rows_reached == 0:
            raise nothing_reached(settings, "any word")
    return seconds[1:].min(axis=0)


def _ratios(rules: tuple[Rule, ...], microseconds: Array) -> Headline:
    time_of = {type(rule): each for rule, each in zip(rules, microseconds, strict=True)}
    return {
        name: Measure(f"Time of Clamped over {kind.title}", time_of[Clamped] / time_of[kind], RATIO, 2)
        for name, (kind, _) in _YARDSTICKS.items()
        if Clamped in time_of and kind in time_of
    }


def _summary(rules: tuple[Rule, ...], times: Headline, ratios: Headline) -> str:
    if len(rules) == 1:
        (only,) = times.values()
        return f"A write takes {only} under {rules[0]}. Add another rule to compare it with."
    microseconds = np.array([each.value for each in times.values()])
    summary = f"Fastest on this machine: {rules[microseconds.argmin()]}. Slowest: {rules[microseconds.argmax()]}."
    compared = [
        f"{ratios[name]} times as long as {other}" for name, (_, other) in _YARDSTICKS.items() if name in ratios
    ]
    return f"{summary} The guarded (clamped) integer takes {listing(compared)}." if compared else summary
