"""Figure 3 of Abbott, Hamrick & Griffiths (2013): correlation with exact Bayes, by locations and write radius."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet, stage, sums_of_all
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import numbers_option, runs_knob
from sdm_core.experiments._shared.letter_task import MOST_LOCATIONS, LetterSettings, Stimuli
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import correlation, spread
from sdm_core.experiments._shared.sweeping import sweep

PAPER_LOCATIONS = tuple(range(2048, 16_385, 2048))
PUBLISHED = {  # read from the paper's figure, by write radius
    0: (0.161, 0.259, 0.404, 0.462, 0.546, 0.640, 0.691, 0.963),
    1: (0.517, 0.700, 0.779, 0.824, 0.845, 0.862, 0.867, 0.892),
    2: (0.863, 0.881, 0.885, 0.887, 0.888, 0.887, 0.890, 0.894),
    3: (0.771, 0.777, 0.775, 0.777, 0.777, 0.776, 0.775, 0.780),
}


class Settings(LetterSettings):
    locations: tuple[Annotated[int, Field(ge=1, le=MOST_LOCATIONS)], ...] = numbers_option(
        PAPER_LOCATIONS, "Locations M"
    )
    write_radii: tuple[Annotated[int, Field(ge=0, le=14)], ...] = numbers_option((0, 1, 2, 3), "Write radii (bits)")
    runs: int = runs_knob(20)

    def bytes_needed(self) -> int:
        return self.bytes_at(max(self.locations))

    @property
    def has_papers_task(self) -> bool:
        return (self.own, self.prior, self.exemplars, self.read_radius) == (None, "English", 1000, 2)


NEAR = Settings(placement="near", locations=(64, 128, 256, 512, 1024, 2048), write_radii=(0, 1))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    baselines: tuple[tuple[str, float], ...]


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    stimuli = settings.stimuli()
    cells = list(product(sorted(set(settings.write_radii)), sorted(set(settings.locations))))
    cues, first, counts = np.unique(stimuli.cues, axis=0, return_index=True, return_counts=True)
    do_task = partial(_score, settings, Stimuli(cues, stimuli.exact[first]), counts)
    scores = np.reshape(
        sweep(do_task, list(product(range(settings.runs), cells)), progress, executor), (settings.runs, -1, 2)
    )
    (radii, locations), (mean, empty) = np.transpose(cells), scores.mean(axis=0).T
    published = np.array([_published(settings, *cell) for cell in cells])
    columns = {"locations": locations, "write_radius": radii, "correlation": mean}
    columns |= {
        "standard_error": spread(scores[..., 0]) / settings.runs**0.5,
        "empty_share": empty,
        "published": published,
    }
    best, baselines = mean.argmax(), settings.baselines(stimuli)
    summary = f"The best is {mean[best]:.3f}, with {locations[best]:,} locations and write radius {radii[best]}. "
    summary += f"The cue alone scores {baselines['Cue alone']:.3f}, and the prior alone {baselines['Prior alone']:.3f}."
    if len(gaps := np.abs(mean - published)[~np.isnan(published)]):
        summary += f" {np.count_nonzero(gaps <= 0.06)} of {len(gaps)} points lie within 0.06 of the published ones."
    return Result(settings, summary, tidy([columns]), tuple(baselines.items()))


def _published(settings: Settings, radius: int, locations: int) -> float:
    comparable = settings.has_papers_task and settings.placement == "uniform" and locations in PAPER_LOCATIONS
    return PUBLISHED[radius][PAPER_LOCATIONS.index(locations)] if comparable and radius in PUBLISHED else np.nan


def _score(
    settings: Settings, distinct: Stimuli, counts: Array, task: tuple[int, tuple[int, int]], progress: Progress
) -> tuple[float, float]:
    """One memory's score and its share of empty reads. A cue that comes from several letters is read only once."""
    run, (write_radius, locations) = task
    memory = settings.memory(locations, write_radius, stage(progress, 0, 0.5), run)
    sums = sums_of_all(memory, distinct.cues, stage(progress, 0.5, 1), radius=settings.read_radius)
    scores, empty = correlation(distinct.exact, sums[:, :-1]), sums[:, -1] == 0
    return np.average(scores, weights=counts), np.average(empty, weights=counts)
