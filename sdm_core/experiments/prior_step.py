"""Does a tiny SARSA step keep the prior? It only delays the loss."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.fields import numbers_option
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.letter_stream import ENGLISH, FLAT_DISTANCE
from sdm_core.experiments._shared.measures import DISTANCE, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob
from sdm_core.rules import Exact, Rule, Sarsa

PRESETS: dict[str, dict[str, Any]] = {"Wait ten times as long": {"letters": 3_000_000}}

_STOPS = 30  # at which the prior is read off
_FIRST_STOP = 20  # letters


class Settings(SeededSettings):
    """A long stream of English letters. ``seed``, which draws them, is inherited from `SeededSettings`.

    Parameters
    ----------
    steps : tuple of float
        The SARSA steps α to compare with exact counters.
    letters : int
        How many are written.
    """

    steps: tuple[Annotated[float, Field(ge=1e-9, le=1)], ...] = numbers_option((0.05, 0.01, 0.001, 0.0001), "Steps α")
    letters: int = knob(300_000, 100, 3_000_000, "Letters written", "Drawn with English frequencies.", log=True)

    @property
    def distinct_steps(self) -> list[float]:
        """The steps in the order given. Those that print alike count as one."""
        return list({f"{step:g}": step for step in self.steps}.values())

    def bytes_needed(self) -> int:
        """Room for the letters."""
        return letter_stream.BYTES_PER_LETTER * self.letters


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How the implied prior fares as letters go on arriving.

    The table has a row for each ``rule`` and number of ``letters`` so far, with the total variation ``distance`` of
    the implied prior from the true one.

    Measures
    --------
    distance_smallest_step, distance_largest_step, distance_exact
        The distance at the end: under SARSA with the smallest step and the largest, and under exact counters.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Follow the implied prior under SARSA with several steps, and under exact counters.

    A SARSA counter stops counting after about 1/α writes to its row, however small α is.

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

    References
    ----------
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*, which advises a tiny step.

    Examples
    --------
    >>> table = run(Settings(steps=(0.05, 0.0001), letters=2000)).table()
    >>> exact, large_step, tiny_step = table[table.letters == 2000].distance
    >>> tiny_step < large_step
    True
    """
    letters = Stream(settings.seed, "letters").sample(ENGLISH, settings.letters).astype(np.uint8)
    stops = np.unique(np.geomspace(_FIRST_STOP, settings.letters, _STOPS).round().astype(int))
    rules = [Exact(), *(Sarsa(step=step) for step in settings.distinct_steps)]
    result_of = partial(_result, settings, stops, rules)
    return result_of(run_grid(partial(_distances, letters, stops), [rules], progress, executor, so_far=result_of))


def _result(settings: Settings, stops: Array, rules: list[Rule], curves: list[Array]) -> Result:
    """The result from the curves of the first one or more rules."""
    table = tidy(
        {"rule": str(rule), "letters": stops, "distance": curve} for rule, curve in zip(rules, curves, strict=False)
    )
    exact_curve, *sarsa_curves = curves
    exact = _final_distance("Exact", exact_curve)
    curve_at = dict(zip(settings.distinct_steps, sarsa_curves, strict=False))
    headline = {}
    if len(curves) == len(rules):
        headline = {
            "distance_smallest_step": _final_distance("smallest step", curve_at[min(curve_at)]),
            "distance_largest_step": _final_distance("largest step", curve_at[max(curve_at)]),
            "distance_exact": exact,
        }
    summary = f"Exact counters are at {exact}, and a flat prior at {FLAT_DISTANCE:.3f}."
    if ends := [f"{_final_distance('SARSA', curve)} at step {step:g}" for step, curve in curve_at.items()]:
        distances = listing(ends, most=len(ends))
        summary = f"After {settings.letters:,} letters the distance from the true prior is {distances}. {summary}"
    return Result(settings=settings, summary=summary, records=table, headline=headline)


def _final_distance(counters: str, curve: Array) -> Measure:
    return Measure(f"Prior's error, {counters}", curve[-1], DISTANCE, 3)


def _distances(letters: Array, stops: Array, rule: Rule, progress: Progress) -> Array:
    totals = letter_stream.totals(rule, letters, stops, progress)
    return letter_stream.error(totals, ENGLISH)
