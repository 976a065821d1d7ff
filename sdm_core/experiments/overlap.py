"""The rows that two cues share, as they move apart."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import locations_knob, runs_knob
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.measures import RATIO, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.model import knob

_POINTS = 41  # distances on the curve
_MOST_DRAWN = 20_000  # locations; they are in random order, so the first are a fair sample
_FEWEST_FITTED = 5  # distances; a fit through fewer says nothing about the curve's shape

PRESETS: dict[str, dict[str, Any]] = {
    "Unrelated cues": {"distance": 128, "address_bits": 256, "radius": 111},
    "A radius too large": {"address_bits": 256, "radius": 135},
}


class Settings(UniformMemorySettings):
    """Two cues in a uniform memory, whose size and seed are inherited from `UniformMemorySettings`.

    Parameters
    ----------
    distance : int
        In how many bits the two cues differ.
    runs : int
        How many memories the measured curve is averaged over.
    """

    locations: int = locations_knob(10_000)
    distance: int = knob(20, 0, 10_000, "Distance d between the cues (bits)", "In how many bits the two cues differ.")
    runs: int = runs_knob(10)

    def ceilings(self) -> dict[str, int]:
        """The radius and the distance are at most the word length."""
        return super().ceilings() | {"distance": self.address_bits}

    def followers_at(self, width: int) -> dict[str, int]:
        """The distance gives way to a shorter word, too."""
        return super().followers_at(width) | {"distance": min(self.distance, width)}

    def bytes_needed(self) -> int:
        """Room for the addresses, and for marking the activated rows."""
        return self.memory_bytes(data_bits=1, counter_bytes=16)

    def even_distances(self) -> Array:
        """Where the curve is measured, whichever ``distance`` is chosen."""
        return np.linspace(0, self.address_bits, _POINTS).astype(int)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How the shared rows fall with distance.

    The table has a row for each ``distance`` between two cues, with their shared rows as ``measured``, by the
    ``exact`` formula, and by the ``softmax`` fit (NaN without one).

    Measures: at ``settings.distance``, the ``shared_rows`` in the first run, ``mean_shared_rows`` over all runs, and
    ``expected_shared_rows``; the first cue's ``activated_rows`` in the first run; and ``beta``.

    Attributes
    ----------
    rows : tuple of three int
        At ``settings.distance`` in the first run: the rows of the first cue alone, of both, and of the second alone.
    distances : ndarray, shape (2, locations)
        From those two cues to the locations, or to the first 20,000 of them.
    """

    rows: tuple[int, int, int]
    distances: Array

    @property
    def beta(self) -> float | None:
        """The inverse temperature of the softmax fit. None if the radius is too small to fit one."""
        beta = self.headline["beta"].value
        return None if np.isnan(beta) else beta


class _Counts(NamedTuple):
    """The activated rows in one run."""

    first: int
    second: int  # of the cue at the chosen distance
    shared: Array  # with the first cue, at every distance
    distances: Array  # from the two cues to some locations, in the first run only


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Count the rows that two cues both activate, at every distance between them.

    That count is the weight which a read gives a stored word. It falls almost exponentially, as attention weights do.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.
    executor : concurrent.futures.Executor, optional
        Where to do the runs. The numbers are the same without one.

    Returns
    -------
    Result

    References
    ----------
    Bricken & Pehlevan (2021), for the softmax fit.

    Examples
    --------
    >>> round(run(Settings(address_bits=64, radius=11, locations=100, runs=1)).beta, 2)
    14.41
    """
    width = settings.address_bits
    distances = np.union1d(settings.even_distances(), settings.distance)
    chosen = int(np.searchsorted(distances, settings.distance))
    exact = settings.locations * theory.overlap(width, settings.radius, distances)
    result_of = partial(_result, settings, distances, chosen, exact, theory.softmax_fit(width, settings.radius))
    count_rows = partial(_count_rows, settings, distances, chosen)
    return result_of(run_grid(count_rows, [range(settings.runs)], progress, executor, so_far=result_of))


def _result(
    settings: Settings, distances: Array, chosen: int, exact: Array, fit: theory.SoftmaxFit | None, runs: list[_Counts]
) -> Result:
    """The result of the runs that are done. ``chosen`` is the place of ``settings.distance`` among the distances."""
    measured = np.mean([counts.shared for counts in runs], axis=0)
    cosines = 1 - 2 * distances / settings.address_bits
    softmax = settings.locations * np.exp(fit.intercept + fit.beta * cosines) if fit else np.nan

    example = runs[0]
    both = int(example.shared[chosen])
    found = {
        "shared_rows": Measure("Shared rows", both, "rows"),
        "mean_shared_rows": Measure("Shared rows, mean of the runs", measured[chosen], "rows", 1),
        "expected_shared_rows": Measure("Shared rows, by theory", exact[chosen], "rows", 1),
        "activated_rows": Measure("Rows of the first cue", example.first, "rows"),
        "beta": Measure("Softmax β", fit.beta if fit else np.nan, RATIO, 1),
    }
    summary = (
        f"Two cues {count_of(settings.distance, 'bit')} apart share {found['shared_rows'].number} of the first one's "
        f"{found['activated_rows']}. Theory expects {found['expected_shared_rows'].number} of {exact[0]:,.1f}. "
        f"{_remark(settings, exact[0], found['beta'])}"
    ).strip()
    return Result(
        settings=settings,
        summary=summary,
        records=tidy([{"distance": distances, "measured": measured, "exact": exact, "softmax": softmax}]),
        rows=(example.first - both, both, example.second - both),
        distances=example.distances,
        headline=found,
    )


def _count_rows(settings: Settings, distances: Array, chosen: int, run_index: int, progress: Progress) -> _Counts:
    """Write at one cue. The written rows that another cue reaches are the shared ones."""
    memory = settings.memory(run_index, data_bits=1)
    (cue,) = settings.random_words(1, "cue", run_index)
    flip_order = Stream(settings.seed, "walk", run_index).order(settings.address_bits)
    is_flipped = flip_order < distances[:, None]  # each cue keeps the flips of the one before, and adds more
    others = cue ^ is_flipped
    written = memory.write(cue, "1", allow_empty=True)
    drawn = (cue, others[chosen]) if run_index == 0 else ()
    return _Counts(
        first=int(written),
        second=len(memory.activated(others[chosen])),
        shared=np.asarray(memory.reached(others)),
        distances=np.array([memory.distances(word)[:_MOST_DRAWN].copy() for word in drawn]),
    )


def _remark(settings: Settings, expected_rows: float, beta: Measure) -> str:
    if expected_rows < 1:
        return "A cue reaches less than one row on average, so there is next to nothing to share."
    if settings.radius >= settings.address_bits / 2:
        return "A radius of half the word or more takes in most of the space, so even unrelated cues share rows."
    if np.isnan(beta.value) or settings.radius < _FEWEST_FITTED:
        return ""
    return (
        f"Up to {count_of(settings.radius - 1, 'bit')} apart, the fall is roughly exponential (β = {beta}), "
        "like the softmax weights in a transformer's attention."
    )
