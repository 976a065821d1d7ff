"""Figure 3 of Abbott, Hamrick & Griffiths (2013): correlation with exact Bayes, by locations and write radius."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet, stage, sums_of_all
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import numbers_option, runs_knob
from sdm_core.experiments._shared.letter_task import MOST_LOCATIONS, LetterSettings, Stimuli
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.scores import correlation, standard_error
from sdm_core.experiments._shared.sweeping import Layout, layouts_of, sweep

PAPER_LOCATIONS = tuple(range(2048, 16_385, 2048))
PUBLISHED = {  # read from the paper's figure, by write radius
    0: (0.161, 0.259, 0.404, 0.462, 0.546, 0.640, 0.691, 0.963),
    1: (0.517, 0.700, 0.779, 0.824, 0.845, 0.862, 0.867, 0.892),
    2: (0.863, 0.881, 0.885, 0.887, 0.888, 0.887, 0.890, 0.894),
    3: (0.771, 0.777, 0.775, 0.777, 0.777, 0.776, 0.775, 0.780),
}

_TOLERANCE = 0.06  # within which a point counts as matching the published one


class Settings(LetterSettings):
    """Which memories to try; by default the paper's. The patterns and the prior are inherited from `LetterSettings`.

    Parameters
    ----------
    locations, write_radii : tuple of int
        Every pair of these is tried.
    runs : int
        How many memories are averaged for each pair.
    """

    locations: tuple[Annotated[int, Field(ge=1, le=MOST_LOCATIONS)], ...] = numbers_option(
        PAPER_LOCATIONS, "Locations M"
    )
    write_radii: tuple[Annotated[int, Field(ge=0, le=14)], ...] = numbers_option((0, 1, 2, 3), "Write radii (bits)")
    runs: int = runs_knob(20)

    def bytes_needed(self) -> int:
        """Room for the largest of the memories."""
        return self.bytes_at(max(self.locations))

    @property
    def has_papers_task(self) -> bool:
        """Whether the letters, the prior, the exemplars and the noise are those of the paper."""
        return self.own is None and self.prior == "English" and self.exemplars == 1000 and self.read_radius == 2


NEAR = Settings(placement="near", locations=(64, 128, 256, 512, 1024, 2048), write_radii=(0, 1))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How near each memory comes to exact Bayes.

    The table has a row for each ``locations`` and ``write_radius``. ``correlation`` is averaged over cues and runs,
    and ``standard_error`` is over runs. ``empty_share`` is the share of reads that reach nothing, and score 0.
    ``published`` is the paper's value, or NaN where it has none for these settings.

    Attributes
    ----------
    baselines : tuple of (str, float)
        The scores of the cue alone and of the prior alone.
    """

    baselines: tuple[tuple[str, float], ...]


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Score memories of several sizes and write radii on restoring letters, beside the published values.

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
    Abbott, Hamrick & Griffiths (2013), *Approximating Bayesian inference with a sparse distributed memory system*.
    This is its Figure 3.

    Examples
    --------
    >>> run(Settings(locations=(4096,), write_radii=(2,), runs=1)).summary
    '... 1 of 1 points lie within 0.06 of the published ones.'
    """
    stimuli = settings.stimuli()
    cues, first_places, counts = np.unique(stimuli.cues, axis=0, return_index=True, return_counts=True)
    distinct = Stimuli(cues=cues, exact=stimuli.exact[first_places])  # a cue that several letters give is read once

    layouts = layouts_of(settings.write_radii, settings.locations)
    tasks = [(run_index, layout) for run_index in range(settings.runs) for layout in layouts]
    outcomes = sweep(partial(_score, settings, distinct, counts), tasks, progress, executor)
    by_run = np.reshape(outcomes, (settings.runs, len(layouts), 2))
    correlations, empty_shares = by_run.mean(axis=0).T
    errors, _ = standard_error(by_run).T

    published = np.array([_published(settings, layout) for layout in layouts])
    columns: Block = {
        "locations": [layout.locations for layout in layouts],
        "write_radius": [layout.write_radius for layout in layouts],
        "correlation": correlations,
        "standard_error": errors,
        "empty_share": empty_shares,
        "published": published,
    }
    baselines = settings.baselines(stimuli)
    return Result(
        settings=settings,
        summary=_summary(layouts, correlations, published, baselines),
        _table=tidy([columns]),
        baselines=tuple(baselines.items()),
    )


def _score(
    settings: Settings, distinct: Stimuli, counts: Array, task: tuple[int, Layout], progress: Progress
) -> tuple[float, float]:
    """One memory's score and its share of empty reads. ``counts`` says how often each distinct cue occurs."""
    run_index, layout = task
    memory = settings.memory(layout.locations, layout.write_radius, stage(progress, 0, 0.5), run_index)
    sums = sums_of_all(memory, distinct.cues, stage(progress, 0.5, 1), radius=settings.read_radius)
    pattern_sums = sums[:, : settings.width]
    totals = sums[:, settings.width]  # from the extra bit that is always 1
    scores = correlation(distinct.exact, pattern_sums)
    return np.average(scores, weights=counts), np.average(totals == 0, weights=counts)


def _published(settings: Settings, layout: Layout) -> float:
    is_comparable = settings.has_papers_task and settings.placement == "uniform"
    if is_comparable and layout.write_radius in PUBLISHED and layout.locations in PAPER_LOCATIONS:
        return PUBLISHED[layout.write_radius][PAPER_LOCATIONS.index(layout.locations)]
    return np.nan


def _summary(layouts: list[Layout], correlations: Array, published: Array, baselines: dict[str, float]) -> str:
    best = layouts[correlations.argmax()]
    summary = (
        f"The best is {correlations.max():.3f}, with {best.locations:,} locations and write radius "
        f"{best.write_radius}. The cue alone scores {baselines['Cue alone']:.3f}, "
        f"and the prior alone {baselines['Prior alone']:.3f}."
    )
    gaps = np.abs(correlations - published)[~np.isnan(published)]
    if len(gaps) > 0:
        matching = np.count_nonzero(gaps <= _TOLERANCE)
        summary += f" {matching} of {len(gaps)} points lie within {_TOLERANCE} of the published ones."
    return summary
