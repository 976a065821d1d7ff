"""Sweep SARSA's step: a small one retains old words, and a large one adapts when data changes."""

import math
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
CHANGED = 5  # addresses whose data changes
SCORED = 100  # the most words that retention is scored on

_MEASURES = ("Retention", "Adaptation")


class Settings(FewColumnsSettings):
    """A history of old data, many words and new data. The memory is inherited from `UniformMemorySettings`.

    Parameters
    ----------
    words : int
        How many words are written once each, in the middle of the history.
    old_writes, new_writes : int
        How often five addresses get their old data before those words, and their new data after them.
    runs : int
        How many memories are averaged for each step.
    """

    words: int = words_knob(300, 1, 30_000)
    old_writes: int = knob(6, 1, 200, "Writes of the old data", f"First, {CHANGED} addresses get old data this often.")
    new_writes: int = knob(3, 1, 200, "Writes of the new data", "Last, they get new data this often.")
    runs: int = runs_knob(3)

    def bytes_needed(self) -> int:
        """Room for the memory, and for the words as they are drawn and put in order."""
        return super().bytes_needed() + 4 * self.words * self.address_bits


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """Both errors, at each step.

    The table has a row for each ``measure`` ("Retention" or "Adaptation") and ``step``. ``error`` is the share of
    wrong bits, and ``spread`` is its standard deviation over runs.

    Attributes
    ----------
    best_step : float
        The step with the lowest mean of the two errors.
    """

    best_step: float


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Find the SARSA step that best balances keeping words against following a change.

    Parameters
    ----------
    settings : Settings
    progress : callable, optional
        Hears the share of the run that is done.
    executor : concurrent.futures.Executor, optional
        Where to do the independent parts. The numbers are the same without one.

    Returns
    -------
    Result

    References
    ----------
    The post *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> 0.003 < run(Settings(runs=1)).best_step < 1  # neither extreme is best
    True
    """
    tasks = [(float(step), run_index) for run_index in range(settings.runs) for step in STEPS]
    outcomes = sweep(partial(_errors, settings), tasks, progress, executor)
    errors = np.reshape(outcomes, (settings.runs, len(STEPS), len(_MEASURES)))
    means = errors.mean(axis=0)
    deviations = spread(errors)
    table = tidy(
        {"measure": name, "step": STEPS, "error": means[:, index], "spread": deviations[:, index]}
        for index, name in enumerate(_MEASURES)
    )

    best = int(means.mean(axis=1).argmin())
    retention, adaptation = means[best]
    summary = (
        f"For {settings.words:,} words the best step is {STEPS[best]:g}: {retention:.0%} of bits are wrong in the "
        f"words written once (retention), and {adaptation:.0%} at the addresses whose data changed (adaptation)."
    )
    return Result(settings=settings, summary=summary, _table=table, best_step=float(STEPS[best]))


def _errors(settings: Settings, task: tuple[float, int], progress: Progress) -> tuple[float, float]:
    """The errors of retention and of adaptation, for one step in one run."""
    step, run_index = task
    count = CHANGED + settings.words
    addresses = settings.random_words(count, run=run_index)
    data = settings.random_words(count, "data", run_index)[:, :COLUMNS]
    old_data = settings.random_words(CHANGED, "old", run_index)[:, :COLUMNS]
    changed = np.arange(CHANGED)
    written_once = np.arange(CHANGED, count)

    memory = settings.memory(run_index, rule=Sarsa(step=step), data_bits=COLUMNS)
    early = np.tile(changed, settings.old_writes)
    write_all(memory, addresses[early], old_data[early], stage(progress, 0, 0.1))
    later = np.append(written_once, np.tile(changed, settings.new_writes))
    write_all(memory, addresses[later], data[later], stage(progress, 0.1, 1))

    stride = math.ceil(settings.words / SCORED)
    scored = written_once[::stride]
    retention = wrong_share(memory.sums(addresses[scored]), data[scored]).mean()
    adaptation = wrong_share(memory.sums(addresses[changed]), data[changed]).mean()
    return retention, adaptation
