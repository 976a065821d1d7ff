"""The property-induction task's prior, likelihood and memory, which its experiments share."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from sdm_core import bayes, inference
from sdm_core._engine.progress import Progress
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array
from sdm_core.datasets import mammals
from sdm_core.datasets.mammals import ANIMALS, SETS, Animal
from sdm_core.experiments._shared.fields import exemplars_knob, locations_knob, write_radius_knob
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob, option

Sampling = Literal["weak", "strong"]
Examples = Annotated[tuple[Animal, ...], Field(max_length=30)]
Rating = tuple[Examples, Animal | Literal["all"], float]  # premises, conclusion, strength

CONCLUSIONS = (*ANIMALS, "all")
FACTS = np.column_stack([SETS, SETS.all(axis=1)]).astype(np.uint8)  # "all" is no product of marginals, so it gets a bit
PAIRS, TRIPLES = list(combinations(ANIMALS[1:], 2)), list(combinations(ANIMALS, 3))


def ratings_field() -> Any:
    return Field((), max_length=2000, description="People's ratings of arguments.")


def likelihood(arguments: Sequence[Sequence[str]], sampling: Sampling) -> Array:
    """(arguments, sets). Strong sampling draws each example from the set, so small sets explain them better."""
    examples = np.array([[premises.count(animal) for animal in ANIMALS] for premises in arguments], float)
    holds = examples @ (1.0 - SETS.T) == 0
    if sampling == "weak":
        return holds * 1.0
    by_size = np.maximum(np.arange(len(ANIMALS) + 1), 1) ** -examples.sum(axis=1, keepdims=True)
    return holds * by_size[:, SETS.sum(axis=1)]


class InductionSettings(SeededSettings):
    prior: Literal["mutation", "clusters"] = option(
        "mutation", "Prior", "Mutation: the property flips along the tree. Clusters: it covers one to three branches."
    )
    rate: float = knob(0.5, 0.01, 10, "Mutation rate λ", "Larger makes relatives less alike.", log=True)
    penalty: float = knob(
        5.0, 1, 100, "Cluster penalty φ", "Each further branch makes a set so many times rarer.", log=True
    )
    exemplars: int = exemplars_knob()

    def probabilities(self) -> Array:
        return mammals.mutation_prior(self.rate) if self.prior == "mutation" else mammals.cluster_prior(self.penalty)

    def exact(self, weights: Array) -> Array:
        """(arguments, conclusions): each one's probability by exact Bayes, given the likelihood of every set."""
        return bayes.expectation(self.probabilities(), weights, FACTS)

    def estimate(self, weights: Array, locations: int, write_radius: int, progress: Progress, run: int = 0) -> Array:
        """The same from a memory. Each location is weighted by the likelihood of its own address."""
        drawn = Stream(self.seed, "exemplars", run).sample(self.probabilities(), self.exemplars)
        chosen = Stream(self.seed, "locations", run).order(len(SETS))[:locations]
        memory = inference.store(SETS[chosen], SETS[drawn], FACTS[drawn], write_radius, progress)
        return inference.means(memory.weighted_sums(weights[:, chosen]))


class InductionMemorySettings(InductionSettings):
    sampling: Sampling = option(
        "strong", "Sampling", "Weak: the examples just happen to have it. Strong: they were drawn from those that do."
    )
    locations: int = locations_knob(512, len(SETS))
    write_radius: int = write_radius_knob(0, len(ANIMALS))

    def answers(self, arguments: Sequence[Sequence[str]], progress: Progress) -> tuple[Array, Array]:
        """By exact Bayes, and by the memory."""
        weights = likelihood(arguments, self.sampling)
        return self.exact(weights), self.estimate(weights, self.locations, self.write_radius, progress)
