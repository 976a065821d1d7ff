"""Is a guard against overflow slow? Time the same writes under each rule, on this machine."""

import time
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core.bits import Array, Bits
from sdm_core.experiments._shared.fields import SIX_RULES, Rules, radius_knob, rules_option
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.memory import Memory
from sdm_core.rules import Clamped, Rule, Sarsa, Wrapping

WORDS = 500  # written in each round
ROUNDS = 7  # that are timed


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
        """Room for all the memories at once."""
        return sum(self.memory_bytes(self.address_bits, max(3, rule.dtype.itemsize)) for rule in self.rules)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The timings, which differ from run to run.

    The table has a row for each ``rule``, with its ``microseconds_per_write`` and its ``bytes_per_counter``.
    """


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Time a batch of writes under each rule, to see what it costs to check a counter's limit at every vote.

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
    The post *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*. It assumes that the check is slow.

    Examples
    --------
    >>> run(Settings(rules=(Clamped(), Sarsa()), locations=50)).table().bytes_per_counter.tolist()
    [1, 8]
    """
    memories = [settings.memory(rule=rule) for rule in settings.rules]
    microseconds = _best_seconds(memories, settings.random_words(WORDS), progress) / WORDS * 1e6
    columns: Block = {
        "rule": [str(rule) for rule in settings.rules],
        "microseconds_per_write": microseconds,
        "bytes_per_counter": [memory.counter_bytes for memory in memories],
    }
    return Result(settings=settings, summary=_summary(settings.rules, microseconds), _table=tidy([columns]))


def _best_seconds(memories: list[Memory], words: Bits, progress: Progress) -> Array:
    """The memories take turns, and each keeps its best time. The first round, which allocates, is not counted."""
    seconds = np.zeros((ROUNDS + 1, len(memories)))
    batches_done = 0
    for round_index in range(ROUNDS + 1):
        for index, memory in enumerate(memories):
            start = time.perf_counter()
            memory.write(words, allow_empty=True)
            seconds[round_index, index] = time.perf_counter() - start
            batches_done += 1
            progress(batches_done / seconds.size)
    return seconds[1:].min(axis=0)


def _summary(rules: tuple[Rule, ...], microseconds: Array) -> str:
    summary = f"Fastest here: {rules[microseconds.argmin()]}. Slowest: {rules[microseconds.argmax()]}."
    time_of = {type(rule): each for rule, each in zip(rules, microseconds, strict=True)}
    for kind, name in (Wrapping, "a wrapping integer"), (Sarsa, "a SARSA float"):
        if Clamped in time_of and kind in time_of:
            ratio = time_of[Clamped] / time_of[kind]
            summary += f" The guarded (clamped) integer takes {ratio:.2f} times as long as {name}."
    return summary
