"""Some animals have a property. Which others do?"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sdm_core import bayes
from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import listing
from sdm_core.bits import Array, Bits
from sdm_core.datasets.mammals import ANIMALS, SETS, Animal
from sdm_core.experiments._shared.induction_task import (
    CONCLUSIONS,
    Examples,
    InductionMemorySettings,
    animals_only,
    likelihood,
)
from sdm_core.experiments._shared.measures import PROBABILITY, SHARE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import score, score_measures

LEADERS = 5  # how many of the likeliest hypotheses are kept
MOST_REPEATS = 3  # of one animal among the examples

PRESETS: dict[str, dict[str, Any]] = {
    "One cow": {"examples": ("cow",)},
    "Three cows": {"examples": ("cow",) * 3},
    "Diverse examples": {"examples": ("cow", "squirrel", "seal")},
    "Too few locations": {"locations": 16},
}


class Settings(InductionMemorySettings):
    """One argument. The prior's fields and the memory's are inherited from `InductionMemorySettings`.

    Parameters
    ----------
    examples : tuple of str
        The animals that are known to have the property. One may be seen more than once.
    """

    examples: Examples = ("cow", "rhino")

    def with_one_more(self, animal: Animal) -> Self:
        """A copy in which this animal is seen once more; or not at all, if it was seen three times.

        Parameters
        ----------
        animal : str

        Examples
        --------
        >>> Settings().with_one_more("cow").examples
        ('cow', 'rhino', 'cow')
        """
        if self.examples.count(animal) >= MOST_REPEATS:
            return self.changed(examples=tuple(other for other in self.examples if other != animal))
        return self.changed(examples=(*self.examples, animal))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How likely each conclusion is, and the hypotheses behind that.

    The table has a row for each ``conclusion``: the ten animals, and "all". Its probability is given by ``bayes``, by
    ``sdm`` (NaN after an empty read), and by two baselines, ``examples_alone`` and ``prior_alone``.

    Measures
    --------
    memory_score, examples_score, prior_score
        How well the memory and the baselines match exact Bayes, over the ten animals. An empty read scores 0.
    largest_error
        The memory's largest error in a conclusion's probability. NaN after an empty read.
    leader_posterior
        The probability of the likeliest hypothesis.

    Attributes
    ----------
    leaders : ndarray, shape (leaders, 10)
        The likeliest sets of animals, up to five.
    shares : ndarray, shape (leaders,)
        Their posterior probabilities.
    """

    leaders: Bits
    shares: Array


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Infer which animals have the property, by exact Bayes and by a memory that holds samples of the prior.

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
    Abbott, Hamrick & Griffiths (2013), *Approximating Bayesian inference with a sparse distributed memory system*.

    Examples
    --------
    >>> chances = run(Settings(examples=("chimp",))).table().set_index("conclusion").bayes
    >>> print(chances["gorilla"] > chances["dolphin"])
    True
    """
    (exact,), (sdm,) = settings.answers([settings.examples], progress)
    prior = settings.probabilities()
    examples_alone = np.isin(CONCLUSIONS, settings.examples).astype(float)
    prior_alone = settings.prior_alone()
    answers = {"bayes": exact, "sdm": sdm, "examples_alone": examples_alone, "prior_alone": prior_alone}

    (weights,) = likelihood([settings.examples], settings.sampling)
    posterior = bayes.posterior(prior, weights)
    likeliest = np.argsort(-posterior, kind="stable")[:LEADERS]
    leaders = likeliest[posterior[likeliest] != 0]

    compared = {"SDM": sdm, "Examples alone": examples_alone, "Prior alone": prior_alone}
    scores = {method: score(animals_only(exact), animals_only(answer)) for method, answer in compared.items()}
    errors = np.abs(sdm - exact)
    found = score_measures(scores, 2) | {
        "largest_error": Measure("Memory's largest error", errors.max(), PROBABILITY, 2),
        "leader_posterior": Measure("Leading hypothesis's posterior", posterior[leaders[0]], SHARE),
    }
    leader = _leader(posterior, leaders[0], found["leader_posterior"])
    return Result(
        settings=settings,
        summary=f"{leader} {_comparison(settings, found, animals_only(exact), CONCLUSIONS[errors.argmax()])}",
        headline=found,
        records=tidy([{"conclusion": CONCLUSIONS, **answers}]),
        leaders=SETS[leaders],
        shares=posterior[leaders],
    )


def _leader(posterior: Array, best: int, share: Measure) -> str:
    name = _name_of(SETS[best])
    equals = np.count_nonzero(np.isclose(posterior, share.value, rtol=1e-9, atol=0))
    if equals > 1:
        return f"{equals:,} hypotheses share the lead, at {share} each; one is {name}."
    return f"The leading hypothesis is {name}, at {share}."


def _name_of(hypothesis: Bits) -> str:
    if hypothesis.all():
        return "all ten"
    members = [animal for animal, has_it in zip(ANIMALS, hypothesis, strict=True) if has_it]
    return f"{members[0]} alone" if len(members) == 1 else listing(members, most=len(ANIMALS))


def _comparison(settings: Settings, found: Headline, exact: Array, worst_conclusion: str) -> str:
    """How near the memory and the baselines come to exact Bayes."""
    largest = found["largest_error"]
    if np.isnan(largest.value):
        return f"The memory's read is empty: {_why_empty(settings)}"
    about = "all ten" if worst_conclusion == "all" else f"the {worst_conclusion}"
    error = (
        "It is right to two decimals." if largest.value < 0.005 else f"Its largest error is {largest:.2f}, on {about}."
    )
    if np.allclose(exact, exact[0], rtol=0, atol=1e-9):
        return f"Exact Bayes gives every animal {exact[0]:.2f}, and the memory scores {found['memory_score']}. {error}"
    baselines = f"the examples alone {found['examples_score']}, the prior alone {found['prior_score']}"
    return f"The memory correlates {found['memory_score']} with exact Bayes ({baselines}). {error}"


def _why_empty(settings: Settings) -> str:
    """The rest of the sentence. Either no exemplar holds the examples, or those that do have no row."""
    (weights,) = likelihood([settings.examples], settings.sampling)
    if weights[settings.drawn_exemplars()].any():
        return f"the exemplars that fit the examples have no row. With {len(SETS):,} locations they would."
    return "no exemplar holds all the examples. Raise Exemplars K."
