"""Sweep SARSA's step: a small one retains old words, and a large one adapts when data changes."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import runs_knob, words_knob
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.measures import RATIO, SHARE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Records, tidy
from sdm_core.experiments._shared.reuse import Latest
from sdm_core.experiments._shared.rule_comparison import COLUMNS, FewColumnsSettings, Replay, about_empty_reads
from sdm_core.experiments._shared.scores import spread
from sdm_core.model import knob
from sdm_core.rules import Sarsa

STEPS = np.array([0.003, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 1])
CHANGED = 5  # addresses whose data changes
SCORED = 100  # the most words that retention is scored on

PRESETS: dict[str, dict[str, Any]] = {
    "A light load": {"words": 30},
    "A stubborn habit": {"old_writes": 60, "new_writes": 2},
}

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
        writes = self.words + CHANGED * (self.old_writes + self.new_writes)
        return super().bytes_needed() + 4 * writes * self.address_bits


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """Both errors, at each step.

    The table has a row for each ``measure`` ("Retention" or "Adaptation") and ``step``. ``error`` is the share of
    wrong bits, and ``spread`` is its standard deviation over runs. ``words_read`` of the ``words_written`` are scored:
    at most 100, evenly spread in age.

    Measures
    --------
    best_step
        The smallest of the best steps, or NaN if there are none.
    retention_error, adaptation_error
        The shares of wrong bits at that step, or at the first if all do equally well. NaN if most reads reach no row.

    Attributes
    ----------
    best_steps : tuple of float
        The steps that tie for the lowest mean of the two errors. It is empty if all steps do equally well, or if
        most reads reach no row.
    """

    best_steps: tuple[float, ...]

    @property
    def best_step(self) -> float | None:
        """The smallest of the best steps, if there are any."""
        return self.best_steps[0] if self.best_steps else None


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Find the SARSA step that best balances keeping words against following a change.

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
    >>> 0.003 < run(Settings(runs=1)).best_step < 1  # neither extreme is best
    True
    """
    axes = range(settings.runs), STEPS.tolist()
    errors_of = partial(_errors, settings, Latest())
    outcomes = run_grid(errors_of, axes, progress, executor, so_far=partial(_so_far, settings))
    errors_by_task, empty_shares = zip(*outcomes, strict=True)
    errors = np.reshape(errors_by_task, (settings.runs, len(STEPS), len(_MEASURES)))
    means = errors.mean(axis=0)
    table = _table(settings, errors)

    empty_share = float(np.mean(empty_shares))
    warning = about_empty_reads(settings, empty_share)
    if empty_share > 0.5:
        best_steps: tuple[float, ...] = ()
        headline = _headline(best_steps, math.nan, math.nan)
        summary = "No step can be called best."
    else:
        overall = means.mean(axis=1)
        is_best = np.isclose(overall, overall.min(), rtol=0, atol=1e-12)
        best_steps = () if is_best.all() else tuple(STEPS[is_best].tolist())
        headline = _headline(best_steps, *means[is_best.argmax()])
        summary = _summary(settings, headline, best_steps)
    return Result(settings=settings, summary=summary + warning, records=table, headline=headline, best_steps=best_steps)


def _so_far(settings: Settings, outcomes: list[tuple[tuple[float, float], float]]) -> Result:
    """The points of the first run as they come, and after that the mean of the runs that are complete."""
    steps = min(len(outcomes), len(STEPS))
    runs = len(outcomes) // steps
    errors = np.reshape([pair for pair, _ in outcomes[: runs * steps]], (runs, steps, len(_MEASURES)))
    done = settings.changed(runs=runs)
    return Result(settings=done, summary="Still running.", records=_table(done, errors), best_steps=())


def _table(settings: Settings, errors: Array) -> Records:
    """From errors shaped (runs, steps, measures), for the first so many steps."""
    means = errors.mean(axis=0)
    deviations = spread(errors)
    steps = STEPS[: len(means)]
    sizes = (
        {"words_read": len(_scored(settings)), "words_written": settings.words},
        {"words_read": CHANGED, "words_written": CHANGED},
    )
    return tidy(
        {"measure": name, "step": steps, "error": means[:, index], "spread": deviations[:, index], **sizes[index]}
        for index, name in enumerate(_MEASURES)
    )


def _headline(best_steps: tuple[float, ...], retention: float, adaptation: float) -> Headline:
    return {
        "best_step": Measure("Best step α", min(best_steps, default=math.nan), RATIO, 3),
        "retention_error": Measure("Retention error at best step", retention, SHARE),
        "adaptation_error": Measure("Adaptation error at best step", adaptation, SHARE),
    }


def _summary(settings: Settings, found: Headline, best_steps: tuple[float, ...]) -> str:
    if not best_steps:
        verdict = f"no step is better than another. At {STEPS[0]:g},"
    elif len(best_steps) > 1:
        steps = listing((f"{step:g}" for step in best_steps), len(STEPS))
        verdict = f"the steps {steps} tie for best. At {found['best_step']:g},"
    else:
        verdict = f"the best step is {found['best_step']:g}:"
    words = count_of(settings.words, "word")
    read = len(_scored(settings))
    sample = f"a sample of {read} words"
    if read == settings.words:
        sample = "the word" if read == 1 else "the words"
    retention, adaptation = found["retention_error"], found["adaptation_error"]
    return (
        f"For {words} {verdict} {retention} of bits are wrong in {sample} written once (retention), and "
        f"{adaptation} at the {CHANGED} addresses whose data changed (adaptation)."
    )


def _scored(settings: Settings) -> Array:
    """Which of the words written once are read back, counting from 0."""
    return np.arange(0, settings.words, math.ceil(settings.words / SCORED))


def _replay(settings: Settings, run_index: int) -> Replay:
    """One run's history. The changed addresses are read back first, and then some of the words written once."""
    count = CHANGED + settings.words
    addresses = settings.random_words(count, run=run_index)
    data = settings.random_words(count, "data", run_index)[:, :COLUMNS]
    old_data = settings.random_words(CHANGED, "old", run_index)[:, :COLUMNS]
    changed = np.arange(CHANGED)

    early = np.tile(changed, settings.old_writes)
    later = np.append(np.arange(CHANGED, count), np.tile(changed, settings.new_writes))
    order = np.append(early, later)
    read = np.append(len(order) - CHANGED + changed, len(early) + _scored(settings))
    return Replay(settings, run_index, addresses[order], np.vstack([old_data[early], data[later]]), read)


def _errors(
    settings: Settings, replays: Latest[Replay], run_index: int, step: float, progress: Progress
) -> tuple[tuple[float, float], float]:
    """For one step in one run: the errors of retention and adaptation, and the share of reads that reach no row."""
    replay = replays.get(run_index, partial(_replay, settings, run_index))
    wrong, empty_share = replay.under(Sarsa(step=step), progress)
    return (wrong[CHANGED:].mean(), wrong[:CHANGED].mean()), empty_share
