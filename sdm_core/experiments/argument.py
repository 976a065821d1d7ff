"""Some animals have a property. Which others do?"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sdm_core import bayes
from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import listing
from sdm_core.bits import Array, Bits
from sdm_core.datasets.mammals import ANIMALS, SETS, Animal
from sdm_core.experiments._shared.induction_task import (
    CONCLUSIONS,
    FACTS,
    Examples,
    InductionMemorySettings,
    animals_only,
    likelihood,
)
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import correlation

LEADERS = 5  # how many of the likeliest hypotheses are kept
MOST_REPEATS = 3  # of one animal among the examples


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

    Attributes
    ----------
    leaders : ndarray, shape (leaders, 10)
        The likeliest sets of animals, up to five.
    shares : ndarray, shape (leaders,)
        Their posterior probabilities.
    """

    leaders: Bits
    shares: Array


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Infer which animals have the property, by exact Bayes and by a memory that holds samples of the prior.

    Parameters
    ----------
    settings : Settings
    progress : callable, optional
        Hears the share of the run that is done.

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
    prior_alone = prior @ FACTS
    answers = {"bayes": exact, "sdm": sdm, "examples_alone": examples_alone, "prior_alone": prior_alone}

    (weights,) = likelihood([settings.examples], settings.sampling)
    posterior = bayes.posterior(prior, weights)
    likeliest = np.argsort(-posterior, kind="stable")[:LEADERS]
    leaders = likeliest[posterior[likeliest] != 0]

    best = leaders[0]
    summary = f"The leading hypothesis is {_name_of(SETS[best])}, at {posterior[best]:.0%}. "
    summary += _comparison(settings, answers)
    return Result(
        settings=settings,
        summary=summary,
        _table=tidy([{"conclusion": CONCLUSIONS, **answers}]),
        leaders=SETS[leaders],
        shares=posterior[leaders],
    )


def _name_of(hypothesis: Bits) -> str:
    if hypothesis.all():
        return "all ten"
    members = [animal for animal, has_it in zip(ANIMALS, hypothesis, strict=True) if has_it]
    return listing(members, most=len(ANIMALS))


def _comparison(settings: Settings, answers: dict[str, Array]) -> str:
    """How near the memory and the baselines come to exact Bayes."""
    if np.isnan(answers["sdm"]).any():
        return "The memory's read is empty: no written row holds all the examples."
    if len(set(settings.examples)) in (0, len(ANIMALS)):
        return "Choose some of the animals, but not all, to tell them apart."
    exact = animals_only(answers["bayes"])
    scores = {name: correlation(exact, animals_only(answer)) for name, answer in answers.items()}
    return (
        f"The memory correlates {scores['sdm']:.2f} with exact Bayes; "
        f"the examples alone score {scores['examples_alone']:.2f}, and the prior alone {scores['prior_alone']:.2f}."
    )
