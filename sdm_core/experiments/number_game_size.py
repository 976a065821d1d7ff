"""The number game's score against the number of locations, for two placements and for an importance sampler."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.datasets.number_concepts import USUAL_EXAMPLES
from sdm_core.experiments._shared import number_task as task
from sdm_core.experiments._shared.fields import numbers_option, runs_knob
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.measures import SCORE, Headline, Measure
from sdm_core.experiments._shared.number_task import MOST_LOCATIONS, Design, NumberSettings, Placement
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import score, score_measures, standard_error

METHODS = ("SDM, locations from the prior", "Importance sampling", "SDM, uniform locations")

_RUNS: Kept[Array] = Kept(4_000_000)  # so that one more run or size costs only itself

PRESETS: dict[str, dict[str, Any]] = {
    "Too few locations": {"locations": (5, 10, 20)},
    "Too few exemplars": {"exemplars": 50},
}


class Settings(NumberSettings):
    """Which memories to try. The exemplars and the seed are inherited from `NumberSettings`.

    Parameters
    ----------
    locations : tuple of int
        The sizes of the memories. At each, the importance sampler gets as many exemplars.
    runs : int
        How many memories and samplers are averaged at each size.
    """

    locations: tuple[Annotated[int, Field(ge=1, le=MOST_LOCATIONS)], ...] = numbers_option(
        (20, 50, 100, 200, 500), "Locations M"
    )
    runs: int = runs_knob(5)

    def bytes_needed(self) -> int:
        """Room for the largest memory, while it is written, and for the scores."""
        return task.memory_bytes(max(self.locations), self.exemplars) + 500 * self.runs * len(self.locations)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How near each method comes to exact Bayes.

    The table has a row for each ``method`` and number of ``locations``. ``score`` is the correlation with exact Bayes
    over the 100 numbers, averaged over eight sets of examples and over runs; ``standard_error`` is over runs. ``empty``
    is the share of games with no answer, which score 0.

    Measures
    --------
    memory_score, sampling_score, uniform_score
        At the largest size: the scores with locations from the prior, by the sampler, and with uniform locations.
    examples_score, prior_score
        The scores of two answers that infer nothing.
    """


class _Games(NamedTuple):
    """What is the same in every run. Each has a row for each set of examples."""

    weights: Array
    exact: Array


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Score two kinds of memory and an importance sampler on the number game, at several sizes.

    This goes beyond Abbott, Hamrick & Griffiths (2013), who use uniform locations, and words of 10 and 14 bits.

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
    Abbott, Hamrick & Griffiths (2013), *Approximating Bayesian inference with a sparse distributed memory system*.

    Examples
    --------
    >>> found = run(Settings(locations=(200,), runs=2)).measures
    >>> found["memory_score"] > found["examples_score"] > found["uniform_score"]
    True
    """
    sizes = sorted(set(settings.locations))
    result_of = partial(_result, settings, sizes)
    return result_of(run_grid(partial(_all_runs, settings), [sizes], progress, executor, so_far=result_of))


@cache
def _games() -> _Games:
    weights = task.likelihoods(USUAL_EXAMPLES)
    return _Games(weights, task.by_bayes(weights))


def _all_runs(settings: Settings, locations: int, progress: Progress) -> Array:
    """`_one_run` for each run at one size, shaped (runs, 2, methods)."""
    outcomes = []
    for index in range(settings.runs):
        seed = Stream(settings.seed, "run", index).seed()
        key = locations, settings.exemplars, seed
        outcomes.append(_RUNS.get(key, partial(_one_run, *key, nth_of(progress, index, settings.runs))))
    return np.array(outcomes)


def _one_run(locations: int, exemplars: int, seed: int, progress: Progress) -> Array:
    """Each method's mean score, and its share of games with no answer, shaped (2, methods)."""

    def by_memory(placement: Placement, progress: Progress) -> Array:
        memory = task.filled_memory(Design(placement, locations, exemplars, seed), progress)
        return task.by_memory(USUAL_EXAMPLES, memory)

    answers = np.array(
        [
            by_memory("prior", nth_of(progress, 0, 2)),
            task.by_sampler(_games().weights, locations, seed),
            by_memory("uniform", nth_of(progress, 1, 2)),
        ]
    )
    return np.array([score(_games().exact, answers).mean(axis=1), np.isnan(answers[..., 0]).mean(axis=1)])


def _result(settings: Settings, sizes: list[int], outcomes: list[Array]) -> Result:
    """The result for the first sizes: as many as there are outcomes."""
    sizes = sizes[: len(outcomes)]
    scores, empty = np.transpose(outcomes, (2, 1, 3, 0))  # each is (runs, methods, sizes)
    means, errors, empty_shares = scores.mean(axis=0), standard_error(scores), empty.mean(axis=0)
    table = tidy(
        {"method": method, "locations": sizes, "score": mean, "standard_error": error, "empty": empty_share}
        for method, mean, error, empty_share in zip(METHODS, means, errors, empty_shares, strict=True)
    )

    from_prior, sampled, uniform = means[:, -1]
    by_method = {
        "SDM": from_prior,
        "Importance sampling": sampled,
        "Examples alone": score(_games().exact, task.examples_alone(USUAL_EXAMPLES)).mean(),
        "Prior alone": score(_games().exact, task.PRIOR_ALONE).mean(),
    }
    found = score_measures(by_method, 2) | {"uniform_score": Measure("Uniform locations' score", uniform, SCORE, 2)}
    return Result(settings=settings, summary=_summary(settings, sizes[-1], found), records=table, headline=found)


def _summary(settings: Settings, largest: int, found: Headline) -> str:
    return (
        f"{task.on_experience(settings.exemplars, largest)} "
        f"Over {len(USUAL_EXAMPLES)} sets of examples, a memory with {count_of(largest, 'location')} drawn from the "
        f"prior scores {found['memory_score']}, and the sampler {found['sampling_score']}. "
        f"With uniform locations it scores {found['uniform_score']}, and the examples alone {found['examples_score']}."
    )
