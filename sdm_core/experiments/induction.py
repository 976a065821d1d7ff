"""Correlation with exact Bayes on property induction, by locations, write radius and sampling."""

from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core.bits import Array
from sdm_core.datasets.mammals import ANIMALS, SETS
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import numbers_option, runs_knob
from sdm_core.experiments._shared.induction_task import (
    PAIRS,
    TRIPLES,
    InductionSettings,
    Rating,
    Sampling,
    likelihood,
    ratings_field,
)
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import correlation, spread
from sdm_core.experiments._shared.sweeping import sweep
from sdm_core.model import option

SAMPLINGS: tuple[Sampling, ...] = ("weak", "strong")


class Settings(InductionSettings):
    arguments: Literal["all", "pairs", "triples", "rated"] = option(
        "all", "Arguments", "Pairs: the 36 about horses. Triples: all 120. All: both. Rated: those that you loaded."
    )
    ratings: tuple[Rating, ...] = ratings_field()
    locations: tuple[Annotated[int, Field(ge=1, le=len(SETS))], ...] = numbers_option(
        (128, 256, 512, 768, 1024), "Locations M"
    )
    write_radii: tuple[Annotated[int, Field(ge=0, le=len(ANIMALS))], ...] = numbers_option(
        (0, 1, 2), "Write radii (bits)"
    )
    runs: int = runs_knob(20)

    @model_validator(mode="after")
    def _has_arguments(self) -> Self:
        if not self.premises():
            raise InputError("There are no rated arguments yet. Load a file of them first.")
        return self

    def unavailable(self) -> set[str]:
        return set() if self.ratings else {"rated"}

    def bytes_needed(self) -> int:
        return 80 * len(SETS) * len(self.premises())

    def premises(self) -> list[tuple[str, ...]]:
        if self.arguments == "rated":
            return [premises for premises, _, _ in self.ratings]
        return [*(PAIRS if self.arguments != "triples" else ()), *(TRIPLES if self.arguments != "pairs" else ())]


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> BaseResult[Settings]:
    arguments = settings.premises()
    cells = list(product(sorted(set(settings.write_radii)), sorted(set(settings.locations))))
    exact = np.array([settings.exact(likelihood(arguments, sampling))[:, :-1] for sampling in SAMPLINGS])
    scores = np.array(sweep(partial(_scores, settings, cells, exact), range(settings.runs), progress, executor))
    seen = np.array([np.isin(ANIMALS, premises) for premises in arguments]) * 1.0
    alone, prior = (correlation(exact, answer).mean(axis=1) for answer in (seen, settings.probabilities() @ SETS))
    (radii, locations), mean, error = np.transpose(cells), scores.mean(axis=0), spread(scores) / settings.runs**0.5
    table = tidy(
        {"sampling": sampling, "locations": locations, "write_radius": radii, "correlation": mean[:, index]}
        | {"standard_error": error[:, index], "examples_alone": alone[index], "prior_alone": prior[index]}
        for index, sampling in enumerate(SAMPLINGS)
    )
    summary = (
        f"On {len(arguments):,} arguments the memory scores {mean.min():.2f} to {mean.max():.2f}. The examples alone "
    )
    summary += (
        f"score {alone[0]:.2f} (weak) and {alone[1]:.2f} (strong). The paper's Figure 4 is matched in shape only: "
    )
    summary += "it gives no parameters for its prior, and its values for write radii above 0 are lower."
    return BaseResult(settings, summary, table)


def _scores(settings: Settings, cells: list[tuple[int, int]], exact: Array, run: int, progress: Progress) -> Array:
    """(cells, samplings). An empty read scores 0."""
    weights, scores = np.concatenate([likelihood(settings.premises(), sampling) for sampling in SAMPLINGS]), []
    for index, (radius, locations) in enumerate(cells):
        estimate = settings.estimate(weights, locations, radius, nth_of(progress, index, len(cells)), run)
        scores.append(np.nan_to_num(correlation(exact, estimate[:, :-1].reshape(exact.shape))).mean(axis=1))
    return np.array(scores)
