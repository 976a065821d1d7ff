"""Correlation with exact Bayes on property induction, by locations, write radius and sampling."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from sdm_core import inference
from sdm_core._engine.progress import Progress, nth_of, quiet, stage
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.datasets.mammals import ANIMALS, SETS
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import numbers_option, runs_knob
from sdm_core.experiments._shared.grid import Layout, layouts_of, run_grid
from sdm_core.experiments._shared.induction_task import (
    CONCLUSIONS,
    PAIRS,
    TRIPLES,
    InductionSettings,
    Rating,
    Sampling,
    animals_only,
    likelihood,
    memory_of,
    ratings_field,
)
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.measures import SCORE, SHARE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.reuse import Latest
from sdm_core.experiments._shared.scores import score, standard_error
from sdm_core.model import option

SAMPLINGS: tuple[Sampling, ...] = ("weak", "strong")

_Memories: TypeAlias = list[tuple[Array, Array]]  # for each run, the sets that have a row, and those rows' counters

PRESETS: dict[str, dict[str, Any]] = {"Tiny memories": {"locations": (8, 16, 32, 64, 128)}}


class Settings(InductionSettings):
    """Which arguments and which memories to try. The prior and the exemplars are inherited from `InductionSettings`.

    Parameters
    ----------
    arguments : {"all", "pairs", "triples", "rated"}
        The 36 pairs without horse, the 120 triples, both of those, or the arguments in ``ratings``.
    ratings : tuple of (premises, conclusion, strength)
        Only their premises are used here.
    locations, write_radii : tuple of int
        Every pair of these is tried.
    runs : int
        How many memories are averaged for each pair.
    """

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
        """The choice "rated" needs ratings."""
        return set() if self.ratings else {"rated"}

    def material(self) -> dict[str, Material]:
        """The ratings that were loaded."""
        return {"ratings": Material.several("rated argument", self.ratings)}

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Without ratings, there are no rated arguments to sweep."""
        if self.arguments == "rated" and not changes.get("ratings", self.ratings):
            return {"arguments": "all"}
        return {}

    def bytes_needed(self) -> int:
        """Room for the exemplars, each run's counters, and the likelihood of every set under every argument."""
        for_counters = 8 * self.runs * (len(CONCLUSIONS) + 2)
        return super().bytes_needed() + len(SETS) * (for_counters + 80 * len(self.premises()))

    def premises(self) -> list[tuple[str, ...]]:
        """List the example animals of each chosen argument.

        Examples
        --------
        >>> Settings(arguments="pairs").premises()[:2]
        [('cow', 'elephant'), ('cow', 'rhino')]
        """
        if self.arguments == "rated":
            return [premises for premises, _conclusion, _strength in self.ratings]
        if self.arguments == "pairs":
            return list(PAIRS)
        if self.arguments == "triples":
            return list(TRIPLES)
        return [*PAIRS, *TRIPLES]


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How near each memory comes to exact Bayes.

    The table has a row for each ``sampling``, ``locations`` and ``write_radius``. ``correlation`` is taken over the
    ten animals, and averaged over arguments and runs; ``standard_error`` is over runs. ``examples_alone`` and
    ``prior_alone`` are the scores of two answers that infer nothing. An empty read scores 0. Where exact Bayes gives
    all the animals the same probability, the score falls from 1 with the mean error instead.

    Measures
    --------
    best_score, worst_score
        The highest and the lowest ``correlation`` in the table.
    examples_score_weak, examples_score_strong
        ``examples_alone``, under each sampling.
    most_empty_reads
        The share of reads that are empty, in the memory that has the most.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Score memories of several sizes and write radii on property induction, under weak and strong sampling.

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
    That paper's Figure 4 is matched in shape only.

    Examples
    --------
    >>> table = run(Settings(arguments="pairs", locations=(1024,), write_radii=(0,), runs=1)).table()
    >>> print((table.correlation > table.examples_alone).all())
    True
    """
    arguments = settings.premises()
    layouts = layouts_of(settings.write_radii, settings.locations)
    weights = [likelihood(arguments, sampling) for sampling in SAMPLINGS]
    exact = np.array([animals_only(settings.exact(each)) for each in weights])  # (samplings, arguments, animals)
    scores_of = partial(_scores, settings, np.concatenate(weights), exact, Latest())
    result_of = partial(_result, settings, layouts, exact)
    return result_of(run_grid(scores_of, [layouts], progress, executor, so_far=result_of))


def _result(settings: Settings, layouts: list[Layout], exact: Array, outcomes: list[tuple[Array, Array]]) -> Result:
    """The result for the first layouts: as many as there are outcomes of `_scores`."""
    arguments = settings.premises()
    layouts = layouts[: len(outcomes)]
    scores, empty_shares = (np.stack(part, axis=1) for part in zip(*outcomes, strict=True))  # (runs, layouts, ...)
    means = scores.mean(axis=0)
    errors = standard_error(scores)

    is_example = np.array([np.isin(ANIMALS, premises) for premises in arguments], float)
    examples_alone = score(exact, is_example).mean(axis=1)
    prior_alone = score(exact, animals_only(settings.prior_alone())).mean(axis=1)
    blocks: list[Block] = [
        {
            "sampling": sampling,
            "locations": [layout.locations for layout in layouts],
            "write_radius": [layout.write_radius for layout in layouts],
            "correlation": means[:, index],
            "standard_error": errors[:, index],
            "examples_alone": examples_alone[index],
            "prior_alone": prior_alone[index],
        }
        for index, sampling in enumerate(SAMPLINGS)
    ]
    weak, strong = examples_alone
    headline = {
        "best_score": Measure("Best score", means.max(), SCORE, 2),
        "worst_score": Measure("Worst score", means.min(), SCORE, 2),
        "examples_score_weak": Measure("Examples' score, weak", weak, SCORE, 2),
        "examples_score_strong": Measure("Examples' score, strong", strong, SCORE, 2),
        "most_empty_reads": Measure("Empty reads, at most", empty_shares.mean(axis=0).max(), SHARE),
    }
    return Result(
        settings=settings, summary=_summary(len(arguments), headline), records=tidy(blocks), headline=headline
    )


def _summary(arguments: int, found: Headline) -> str:
    lowest, highest = found["worst_score"].number, found["best_score"].number
    span = lowest if lowest == highest else f"{lowest} to {highest}"
    most_empty = found["most_empty_reads"]
    empty = f"Up to {most_empty} of a memory's reads are empty, and score 0. " if most_empty.value >= 0.01 else ""
    return (
        f"On {count_of(arguments, 'argument')} the memory scores {span}. {empty}"
        f"The examples alone score {found['examples_score_weak']} (weak) "
        f"and {found['examples_score_strong']} (strong). "
        "Figure 4 of Abbott et al. (2013), whose prior is not given in full, is matched in shape only."
    )


def _largest_memories(settings: Settings, write_radius: int, progress: Progress) -> _Memories:
    """Fill each run's largest memory. Rows do not affect one another, so its first rows are the smaller memories."""
    prior = settings.probabilities()
    memories = []
    for run_index in range(settings.runs):
        rows = settings.sets_with_a_row(max(settings.locations), run_index)
        exemplars = settings.drawn_exemplars(run_index, prior)
        memory = memory_of(rows, exemplars, write_radius, nth_of(progress, run_index, settings.runs))
        memories.append((rows, memory.counters))
    return memories


def _scores(
    settings: Settings, weights: Array, exact: Array, filled: Latest[_Memories], layout: Layout, progress: Progress
) -> tuple[Array, Array]:
    """One layout's scores, shaped (runs, samplings), and each run's share of empty reads, which score 0."""
    fill = partial(_largest_memories, settings, layout.write_radius, stage(progress, 0, 0.5))
    scores = []
    empty_shares = []
    for run_index, (rows, counters) in enumerate(filled.get(layout.write_radius, fill)):
        by_set = np.zeros((len(SETS), counters.shape[1]))  # a set without a location counts nothing
        by_set[rows[: layout.locations]] = counters[: layout.locations]
        answers = inference.means(weights @ by_set)  # as `Memory.weighted_sums` gives them
        scores.append(score(exact, animals_only(answers).reshape(exact.shape)).mean(axis=1))
        empty_shares.append(np.isnan(answers[:, 0]).mean())
        progress(0.5 + 0.5 * (run_index + 1) / settings.runs)
    return np.array(scores), np.array(empty_shares)
