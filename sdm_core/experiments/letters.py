"""Figure 3 of Abbott, Hamrick & Griffiths (2013): correlation with exact Bayes, by locations and write radius."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from sdm_core import inference
from sdm_core._engine.progress import Progress, nth_of, quiet, stage, sums_of_all, write_all
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits
from sdm_core.experiments._shared.fields import numbers_option, runs_knob
from sdm_core.experiments._shared.grid import Layout, layouts_of, run_grid
from sdm_core.experiments._shared.letter_task import (
    MOST_CUES,
    MOST_LOCATIONS,
    WIDEST_FOR_UNIFORM,
    LetterSettings,
    Stimuli,
)
from sdm_core.experiments._shared.measures import SCORE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, Records, tidy
from sdm_core.experiments._shared.scores import score_measures, standard_error
from sdm_core.memory import Memory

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
        """Room for the largest of the memories, and for each run's sums from the one before."""
        for_sums = 8 * self.runs * MOST_CUES * (self.width + 1) if self.extends(min(self.locations)) else 0
        return self.bytes_at(max(self.locations)) + for_sums

    def extends(self, locations: int) -> bool:
        """Whether a memory of this size begins with the rows of the smaller ones, and is worth building on them.

        Examples
        --------
        >>> Settings().extends(4096), Settings().extends(2**14)  # the whole space is not drawn at random
        (True, False)
        """
        return self.placement == "uniform" and self.width <= WIDEST_FOR_UNIFORM and locations < 2**self.width

    @property
    def has_papers_task(self) -> bool:
        """Whether the letters, the prior, the exemplars and the noise are those of the paper."""
        return not self.departures()

    def departures(self) -> list[str]:
        """What the paper's task has, wherever this one differs."""
        differs = {
            "the 26 letters": self.own is not None,
            "the English prior": self.own is None and self.prior != "English",
            f"1,000 exemplars (not {self.exemplars:,})": self.exemplars != 1000,
            f"read radius 2 (not {self.read_radius})": self.read_radius != 2,
        }
        return [papers for papers, is_different in differs.items() if is_different]

    def radii(self) -> list[int]:
        """The write radii that are tried, in rising order. None is above the length of a pattern.

        Examples
        --------
        >>> Settings(write_radii=(2, 0, 2)).radii()
        [0, 2]
        """
        return sorted({min(radius, self.width) for radius in self.write_radii})

    def published_radii(self) -> list[int]:
        """The write radii whose published values can be set beside this run."""
        return sorted(set(self.write_radii) & set(PUBLISHED)) if self.has_papers_task else []


NEAR = Settings(placement="near", locations=(64, 128, 256, 512, 1024, 2048), write_radii=(0, 1))
PRESETS: dict[str, dict[str, Any]] = {
    "Beyond the paper: near locations": NEAR.model_dump(include={"placement", "locations", "write_radii"})
}


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How near each memory comes to exact Bayes.

    The table has a row for each ``locations`` and ``write_radius``. ``correlation`` is averaged over cues and runs,
    and ``standard_error`` is over runs. ``empty_share`` is the share of reads that reach nothing, and score 0.
    ``published`` is the paper's value, or NaN where it has none for these settings. ``locations_used`` is the mean
    size of the memories, which is below ``locations`` if the patterns leave no room for so many.

    Measures
    --------
    best_score
        The highest ``correlation`` in the table.
    cue_score, prior_score
        The same as ``baselines``.
    matching_points
        How many points lie within 0.06 of the published ones. NaN if none can be compared.

    Attributes
    ----------
    baselines : tuple of (str, float)
        The scores of the cue alone and of the prior alone.
    """

    baselines: tuple[tuple[str, float], ...]


class _Reads(NamedTuple):
    """One memory's sums for each cue."""

    layout: Layout
    sums: Array


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Score memories of several sizes and write radii on restoring letters, beside the published values.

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
    Figure 3 of Abbott, Hamrick & Griffiths (2013), *Approximating Bayesian inference with a sparse distributed memory
    system*.

    Examples
    --------
    >>> run(Settings(locations=(4096,), write_radii=(2,), runs=1)).summary
    '... 1 of 1 point lies within 0.06 of the published values.'
    """
    stimuli = settings.stimuli()
    cues, first_places, counts = np.unique(stimuli.cues, axis=0, return_index=True, return_counts=True)
    distinct = Stimuli(cues=cues, exact=stimuli.exact[first_places])  # a cue that several letters give is read once

    layouts = layouts_of(settings.radii(), settings.locations)
    result_of = partial(_result, settings, layouts, settings.baselines(stimuli))
    runs_of = partial(_runs, settings, distinct, counts, {})
    return result_of(run_grid(runs_of, [layouts], progress, executor, so_far=result_of))


def _result(settings: Settings, layouts: list[Layout], baselines: dict[str, float], outcomes: list[Array]) -> Result:
    """The result for the first layouts: as many as there are outcomes of `_runs`."""
    layouts = layouts[: len(outcomes)]
    by_run = np.stack(outcomes, axis=1)  # (runs, layouts, 3)
    correlations, empty_shares, sizes = by_run.mean(axis=0).T
    errors = standard_error(by_run[..., 0])

    published = np.array([_published(settings, layout) for layout in layouts])
    columns: Block = {
        "locations": [layout.locations for layout in layouts],
        "write_radius": [layout.write_radius for layout in layouts],
        "correlation": correlations,
        "standard_error": errors,
        "empty_share": empty_shares,
        "published": published,
        "locations_used": sizes.round().astype(int),
    }
    table = tidy([columns])
    gaps = np.abs(correlations - published)[~np.isnan(published)]
    matching = int(np.count_nonzero(gaps <= _TOLERANCE)) if len(gaps) > 0 else np.nan
    headline = {
        "best_score": Measure("Best score", correlations.max(), SCORE, 3),
        **score_measures(baselines, 3),
        "matching_points": Measure("Points that match the paper", matching, "points"),
    }
    return Result(
        settings=settings,
        summary=_summary(settings, table, headline)
        + _against_the_paper(settings, headline["matching_points"], len(gaps)),
        records=table,
        headline=headline,
        baselines=tuple(baselines.items()),
    )


def _runs(
    settings: Settings, distinct: Stimuli, counts: Array, latest: dict[int, _Reads], layout: Layout, progress: Progress
) -> Array:
    """One point of the sweep: each run's score, share of empty reads and size.

    ``counts`` says how often each distinct cue occurs, and ``latest`` keeps each run's reads for the next point. Rows
    do not affect one another, so a larger memory's sums are a smaller one's plus those of its further rows.
    """
    extends = settings.extends(layout.locations)
    outcomes = []
    for run_index in range(settings.runs):
        addresses = settings.addresses(layout.locations, run_index)
        first_row, sums = 0, np.zeros((len(distinct.cues), settings.width + 1), np.int64)
        before = latest.get(run_index)
        if extends and before and before.layout.write_radius == layout.write_radius and before.layout < layout:
            first_row, sums = before.layout.locations, before.sums
        run_progress = nth_of(progress, run_index, settings.runs)
        sums = sums + _sums(
            settings, addresses[first_row:], layout.write_radius, distinct.cues, run_index, run_progress
        )
        if extends:
            latest[run_index] = _Reads(layout, sums)

        is_empty = sums[:, settings.width] == 0  # by the extra bit that is always 1
        scores = distinct.scores(inference.means(sums))
        outcomes.append((np.average(scores, weights=counts), np.average(is_empty, weights=counts), len(addresses)))
    return np.array(outcomes)


def _sums(
    settings: Settings, addresses: Bits, write_radius: int, cues: Bits, run_index: int, progress: Progress
) -> Array:
    """Write one run's exemplars to these rows, and read every cue. Rows that no write reaches would add nothing."""
    drawn, patterns = settings.draw(run_index), settings.patterns()
    reached = addresses[_is_reached(addresses, patterns[np.unique(drawn)], write_radius, stage(progress, 0, 0.1))]
    if len(reached) == 0:
        return np.zeros((len(cues), settings.width + 1), np.int64)
    words = patterns[drawn]
    memory = inference.store(reached, words, words, write_radius, stage(progress, 0.1, 0.6))
    return sums_of_all(memory, cues, stage(progress, 0.6, 1), radius=settings.read_radius)


def _is_reached(addresses: Bits, words: Bits, radius: int, progress: Progress) -> Array:
    """Whether each of the addresses would be written by any of the words."""
    memory = Memory.from_addresses(addresses, radius, data_bits=1)
    write_all(memory, words, np.ones((len(words), 1), np.uint8), progress)
    return memory.counters[:, 0] > 0


def _published(settings: Settings, layout: Layout) -> float:
    is_comparable = settings.has_papers_task and settings.placement == "uniform"
    if is_comparable and layout.write_radius in PUBLISHED and layout.locations in PAPER_LOCATIONS:
        return PUBLISHED[layout.write_radius][PAPER_LOCATIONS.index(layout.locations)]
    return np.nan


def _summary(settings: Settings, table: Records, found: Headline) -> str:
    best = table[table.correlation.argmax()]
    largest = table[table.locations.argmax()]
    if table.empty_share.min() == 1:
        summary = "Every read is empty, so every memory scores 0."
    else:
        summary = (
            f"The best score is {found['best_score']}, with {count_of(best.locations_used, 'location')} "
            f"and write radius {best.write_radius:.0f}."
        )
    summary += f" The cue alone scores {found['cue_score']}, and the prior alone {found['prior_score']}."
    if not settings.has_every_cue:
        summary += " The cues are a random sample."
    if max(settings.write_radii) > settings.width:
        summary += f" The write radius stops at {settings.width}, the length of a {settings.noun}."
    return summary + settings.shortfall(int(largest.locations), largest.locations_used)


def _against_the_paper(settings: Settings, matching: Measure, compared: int) -> str:
    """How many points match the published ones, or why there are none."""
    if not settings.published_radii():
        papers = listing(settings.departures()) or "write radii 0 to 3"
        return f" The published points are left out, because they are for {papers}."
    if compared == 0:
        return ""
    verb = "lies" if 1 in (matching.value, compared) else "lie"
    return f" {matching.number} of {count_of(compared, 'point')} {verb} within {_TOLERANCE} of the published values."
