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
    likelihood,
)
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import correlation

LEADERS, MOST_REPEATS = 5, 3


class Settings(InductionMemorySettings):
    examples: Examples = ("cow", "rhino")

    def with_one_more(self, animal: Animal) -> Self:
        """See this animal once more; or not at all, if it was seen three times."""
        if self.examples.count(animal) >= MOST_REPEATS:
            return self.changed(examples=tuple(other for other in self.examples if other != animal))
        return self.changed(examples=(*self.examples, animal))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    leaders: Bits  # the likeliest sets of animals
    shares: Array  # their posterior probabilities


def run(settings: Settings, progress: Progress = quiet) -> Result:
    ((exact,), (sdm,)), prior = settings.answers([settings.examples], progress), settings.probabilities()
    posterior = bayes.posterior(prior, likelihood([settings.examples], settings.sampling)[0])
    leaders = [index for index in np.argsort(-posterior, kind="stable")[:LEADERS] if posterior[index]]
    seen, before = np.isin(CONCLUSIONS, settings.examples) * 1.0, prior @ FACTS
    table = tidy(
        [{"conclusion": CONCLUSIONS, "bayes": exact, "sdm": sdm, "examples_alone": seen, "prior_alone": before}]
    )
    first = "all ten" if SETS[leaders[0]].all() else listing(np.array(ANIMALS)[SETS[leaders[0]] > 0], 9)
    score, alone, usual = correlation(exact[:-1], np.array([sdm, seen, before])[:, :-1])
    summary = f"The leading hypothesis is {first}, at {posterior[leaders[0]]:.0%}. "
    if np.isnan(sdm).any():
        summary += "The memory's read is empty: no written row holds all the examples."
    elif len(set(settings.examples)) in (0, len(ANIMALS)):
        summary += "Choose some of the animals, but not all, to tell them apart."
    else:
        summary += f"The memory correlates {score:.2f} with exact Bayes; "
        summary += f"the examples alone score {alone:.2f}, and the prior alone {usual:.2f}."
    return Result(settings, summary, table, SETS[leaders], posterior[leaders])
