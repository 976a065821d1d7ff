"""Sweep SARSA's step: a small one retains old words, and a large one adapts when data changes."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core.experiments._shared.fields import runs_knob, words_knob
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.rule_comparison import COLUMNS, FewColumnsSettings
from sdm_core.experiments._shared.scores import spread, wrong_share
from sdm_core.experiments._shared.sweeping import sweep
from sdm_core.model import knob
from sdm_core.rules import Sarsa

STEPS = np.array([0.003, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1])
CHANGED, SCORED = 5, 100  # addresses whose data changes; the most words that retention is scored on


class Settings(FewColumnsSettings):
    words: int = words_knob(300, 1, 30_000)
    old_writes: int = knob(6, 1, 200, "Writes of the old data", f"First, {CHANGED} addresses get old data this often.")
    new_writes: int = knob(3, 1, 200, "Writes of the new data", "Last, they get new data this often.")
    runs: int = runs_knob(3)

    def bytes_needed(self) -> int:
        return super().bytes_needed() + 4 * self.words * self.address_bits


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    best_step: float  # with the lowest mean of the two errors


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    tasks = [(float(step), run) for run in range(settings.runs) for step in STEPS]
    errors = np.reshape(sweep(partial(_errors, settings), tasks, progress, executor), (settings.runs, len(STEPS), 2))
    mean, deviation = errors.mean(axis=0), spread(errors)
    best = int(mean.mean(axis=1).argmin())
    table = tidy(
        {"measure": name, "step": STEPS, "error": mean[:, index], "spread": deviation[:, index]}
        for index, name in enumerate(("Retention", "Adaptation"))
    )
    summary = (
        f"For {settings.words:,} words the best step is {STEPS[best]:g}: {mean[best, 0]:.0%} of bits are wrong in the "
        f"words written once (retention), and {mean[best, 1]:.0%} at the addresses whose data changed (adaptation)."
    )
    return Result(settings, summary, table, float(STEPS[best]))


def _errors(settings: Settings, task: tuple[float, int], progress: Progress) -> tuple[float, float]:
    """The history is the old data, then the words, then the new data."""
    step, run = task
    addresses = settings.random_words(CHANGED + settings.words, run=run)
    data, old = (
        settings.random_words(count, name, run)[:, :COLUMNS]
        for count, name in ((len(addresses), "data"), (CHANGED, "old"))
    )
    memory = settings.memory(run, rule=Sarsa(step=step), data_bits=COLUMNS)
    changed = np.arange(CHANGED)
    once = np.arange(CHANGED, len(data))
    before, after = np.tile(changed, settings.old_writes), np.append(once, np.tile(changed, settings.new_writes))
    write_all(memory, addresses[before], old[before], stage(progress, 0, 0.1))
    write_all(memory, addresses[after], data[after], stage(progress, 0.1, 1))
    kept = once[:: -(-len(once) // SCORED)]
    retention, adaptation = (wrong_share(memory.sums(addresses[rows]), data[rows]).mean() for rows in (kept, changed))
    return retention, adaptation
