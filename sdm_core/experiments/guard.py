"""Is a guard against overflow slow? Time the same writes under each rule, on this machine."""

import time

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core.experiments._shared.fields import Rules, radius_knob, rules_option
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.rules import Clamped, Sarsa, Wrapping, every_rule

WORDS, ROUNDS = 500, 7


class Settings(UniformMemorySettings):
    radius: int = radius_knob(120)  # wide, so that counter updates outweigh the scan
    rules: Rules = rules_option(*every_rule())
    trial: int = Field(default=0, ge=0, description="Another number is another measurement.")

    def bytes_needed(self) -> int:
        return sum(self.memory_bytes(self.address_bits, max(3, rule.dtype.itemsize)) for rule in self.rules)


def run(settings: Settings, progress: Progress = quiet) -> BaseResult[Settings]:
    """The rules take turns, and each keeps its best time. The first round, which allocates, is not counted."""
    memories, words = [settings.memory(rule=rule) for rule in settings.rules], settings.random_words(WORDS)
    seconds = np.zeros((ROUNDS + 1, len(memories)))
    for turn, index in np.ndindex(seconds.shape):
        start = time.perf_counter()
        memories[index].write(words, allow_empty=True)
        seconds[turn, index] = time.perf_counter() - start
        progress((turn * len(memories) + index + 1) / seconds.size)
    micros = seconds[1:].min(axis=0) / WORDS * 1e6
    columns = {"rule": [str(rule) for rule in settings.rules], "microseconds_per_write": micros}
    table = tidy([columns | {"bytes_per_counter": [memory.counter_bytes for memory in memories]}])
    by_kind = {type(rule): each for rule, each in zip(settings.rules, micros, strict=True)}
    summary = f"Fastest here: {settings.rules[micros.argmin()]}. Slowest: {settings.rules[micros.argmax()]}."
    for kind, rival in (Wrapping, "a wrapping integer"), (Sarsa, "a SARSA float"):
        if Clamped in by_kind and kind in by_kind:
            summary += (
                f" The guarded (clamped) integer takes {by_kind[Clamped] / by_kind[kind]:.2f} times as long as {rival}."
            )
    return BaseResult(settings, summary, table)
