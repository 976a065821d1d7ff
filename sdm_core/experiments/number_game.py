"""Some numbers from 1 to 100 fit a concept. Which others do?"""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from sdm_core import bayes
from sdm_core._engine.progress import Progress, quiet
from sdm_core.bits import Array
from sdm_core.datasets.number_concepts import CONCEPTS, LARGEST, NAMES, NUMBERS, PRIOR, likelihood
from sdm_core.experiments._shared import number_task as task
from sdm_core.experiments._shared.fields import locations_knob
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.measures import PROBABILITY, SHARE, Headline, Measure
from sdm_core.experiments._shared.number_task import MOST_LOCATIONS, Design, NumberSettings, Placement
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import score, score_measures
from sdm_core.memory import Memory
from sdm_core.model import option

LEADERS = 4  # how many of the likeliest hypotheses are kept
MOST_EXAMPLES = LARGEST

PRESETS: dict[str, dict[str, Any]] = {
    "One example": {"examples": (16,)},
    "The same one, six times": {"examples": (16,) * 6},
    "Close together": {"examples": (16, 23, 19, 20)},
    "Uniform locations": {"placement": "uniform"},
    "No row fits": {"examples": (3, 50, 98)},
}

_MEMORIES: Kept[Memory] = Kept(8_000_000)  # so that other examples cost only a read


class Settings(NumberSettings):
    """The examples and the memory. The exemplars and the seed are inherited from `NumberSettings`.

    Parameters
    ----------
    examples : tuple of int
        Numbers from 1 to 100 that fit the concept. There may be none, and one may be seen more than once.
    placement : {"prior", "uniform"}
        The locations are distinct draws from the prior, and a write reaches the nearest; or they are random words, and
        it reaches the nearest five.
    locations : int
        The memory's rows. The importance sampler gets as many exemplars.
    """

    examples: tuple[Annotated[int, Field(ge=1, le=LARGEST)], ...] = option(
        (16, 8, 2),
        "Examples",
        "Numbers from 1 to 100, with spaces between them. Type one twice to see it twice.",
        max_length=MOST_EXAMPLES,
    )
    placement: Placement = option(
        "prior", "Placement of locations", "Prior: hypotheses drawn from the prior. Uniform: random sets of numbers."
    )
    locations: int = locations_knob(200, MOST_LOCATIONS)

    def bytes_needed(self) -> int:
        """Room for the memory, while it is written."""
        return task.memory_bytes(self.locations, self.exemplars)

    def toggled(self, number: int) -> Self:
        """A copy in which this number is an example; or is none, if it was one.

        Parameters
        ----------
        number : int

        Examples
        --------
        >>> Settings(examples=(16, 8, 16)).toggled(16).toggled(4).examples
        (8, 4)
        """
        if number in self.examples:
            return self.changed(examples=tuple(other for other in self.examples if other != number))
        return self.changed(examples=(*self.examples, number))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How likely each number is to fit, and the hypotheses behind that.

    The table has a row for each ``number``. Its probability is given by ``bayes``, by importance sampling
    (``sampled``) and by the memory (``sdm``). The last two are NaN if they hold nothing that fits the examples.

    Measures
    --------
    memory_score, sampling_score, examples_score, prior_score
        How well each answer matches exact Bayes over the 100 numbers. No answer scores 0.
    largest_error
        The memory's largest error in a number's probability. NaN after an empty read.
    leader_posterior
        The probability of the likeliest hypothesis.

    Attributes
    ----------
    examples_alone, prior_alone : ndarray, shape (100,)
        Two baselines: answers that infer nothing.
    leaders : tuple of str
        The likeliest hypotheses by exact Bayes, up to four.
    shares : ndarray, shape (leaders,)
        Their posterior probabilities.
    has_row : ndarray of bool, shape (leaders,)
        Whether each is the address of one of the memory's locations.
    """

    examples_alone: Array
    prior_alone: Array
    leaders: tuple[str, ...]
    shares: Array
    has_row: Array


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Infer which numbers fit, by exact Bayes, by importance sampling and by a memory that holds samples of the prior.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    References
    ----------
    Tenenbaum (1999), *A Bayesian framework for concept learning*.

    Examples
    --------
    >>> result = run(Settings(examples=(16, 8, 2)))
    >>> result.leaders[0], list(result.table())
    ('powers of 2', ['number', 'bayes', 'sampled', 'sdm'])
    """
    design = Design(settings.placement, settings.locations, settings.exemplars, settings.seed)
    memory = _MEMORIES.get(design, lambda: task.filled_memory(design, progress))
    games = [settings.examples]
    weights = task.likelihoods(games)
    (exact,) = task.by_bayes(weights)
    (sampled,) = task.by_sampler(weights, settings.locations, settings.seed)
    (sdm,) = task.by_memory(games, memory)
    (examples_alone,) = task.examples_alone(games)

    posterior = bayes.posterior(PRIOR, weights[0])
    likeliest = np.argsort(-posterior, kind="stable")[:LEADERS]
    leaders = likeliest[posterior[likeliest] > 0]

    answers = {
        "SDM": sdm,
        "Importance sampling": sampled,
        "Examples alone": examples_alone,
        "Prior alone": task.PRIOR_ALONE,
    }
    found = score_measures({method: score(exact, answer) for method, answer in answers.items()}, 2) | {
        "largest_error": Measure("Memory's largest error", np.abs(sdm - exact).max(), PROBABILITY, 2),
        "leader_posterior": Measure("Leading hypothesis's posterior", posterior[leaders[0]], SHARE),
    }
    sentences = [
        _on_leader(settings, posterior, NAMES[leaders[0]], found["leader_posterior"]),
        task.on_experience(settings.exemplars, settings.locations),
        _on_memory(settings, found, memory, np.abs(sdm - exact)),
        _on_sampler(found, sampled),
    ]
    return Result(
        settings=settings,
        summary=" ".join(sentences),
        headline=found,
        records=tidy([{"number": NUMBERS, "bayes": exact, "sampled": sampled, "sdm": sdm}]),
        examples_alone=examples_alone,
        prior_alone=task.PRIOR_ALONE,
        leaders=tuple(NAMES[leader] for leader in leaders),
        shares=posterior[leaders],
        has_row=np.array([memory.distances(CONCEPTS[leader]).min() == 0 for leader in leaders]),
    )


def _on_leader(settings: Settings, posterior: Array, name: str, share: Measure) -> str:
    if not settings.examples:
        return "With no examples, exact Bayes gives the prior."
    equals = np.count_nonzero(np.isclose(posterior, share.value, rtol=1e-9, atol=0))
    if equals > 1:
        return f"{equals:,} hypotheses share the lead, at {share} each; one is “{name}”."
    return f"The leading hypothesis is “{name}”, at {share}."


def _on_memory(settings: Settings, found: Headline, memory: Memory, errors: Array) -> str:
    largest = found["largest_error"]
    if np.isnan(largest.value):
        if likelihood(settings.examples, memory.addresses).any():
            return "The memory's read is empty: the rows whose addresses hold all the examples were never written."
        return "The memory's read is empty: no row's address holds all the examples."
    if largest.value < 0.005:
        return f"The memory scores {found['memory_score']}, and is right to two decimals."
    worst = NUMBERS[errors.argmax()]
    return f"The memory scores {found['memory_score']}; its largest error is {largest}, on {worst}."


def _on_sampler(found: Headline, sampled: Array) -> str:
    if np.isnan(sampled).all():
        return "The sampler has none that holds all the examples."
    return f"The sampler scores {found['sampling_score']}."
