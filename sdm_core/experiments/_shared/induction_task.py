"""The property-induction task's prior, likelihood and memory, which its experiments share.

A hypothesis is the set of animals that have a property, as a 10-bit word. An argument gives some animals that have
it, its *premises*, and asks about a *conclusion*: another animal, or all of them.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Literal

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
from sdm_core.memory import Memory
from sdm_core.model import knob, option

Sampling = Literal["weak", "strong"]
Examples = Annotated[tuple[Animal, ...], Field(max_length=30)]
Rating = tuple[Examples, Animal | Literal["all"], float]  # premises, conclusion, strength

CONCLUSIONS = (*ANIMALS, "all")
# Whether each conclusion holds in each set. "all" is no product of the animals' own probabilities, so it gets a bit.
FACTS = np.column_stack([SETS, SETS.all(axis=1)]).astype(np.uint8)

# The premises of the standard arguments. A pair's conclusion is "horse", and a triple's is "all".
PAIRS = list(combinations([animal for animal in ANIMALS if animal != "horse"], 2))
TRIPLES = list(combinations(ANIMALS, 3))


def ratings_field() -> tuple[Rating, ...]:
    """Declare people's ratings, which come from a file and have no control."""
    return Field((), max_length=2000, description="People's ratings of arguments.")


def animals_only(answers: Array) -> Array:
    """Leave out the conclusion "all", which is last on the last axis."""
    return answers[..., : len(ANIMALS)]


def likelihood(arguments: Sequence[Sequence[str]], sampling: Sampling) -> Array:
    """p(premises | set), shaped (arguments, sets).

    Under weak sampling it is 1 for every set that holds the examples. Strong sampling draws each of n examples from
    the set, which gives 1 / size^n, so small sets explain them better.
    """
    times_seen = np.array([[premises.count(animal) for animal in ANIMALS] for premises in arguments], float)
    examples_outside = times_seen @ (1.0 - SETS.T)
    holds_all = examples_outside == 0
    if sampling == "weak":
        return holds_all.astype(float)
    sizes = np.maximum(np.arange(len(ANIMALS) + 1), 1)  # the empty set counts as 1, so as not to divide by 0
    examples = times_seen.sum(axis=1, keepdims=True)
    chance_by_size = sizes**-examples
    return holds_all * chance_by_size[:, SETS.sum(axis=1)]


def memory_of(rows: Array, exemplars: Array, write_radius: int, progress: Progress) -> Memory:
    """A memory with a location at each of some sets, which holds the facts of others. Both are indices into `SETS`."""
    return inference.store(SETS[rows], SETS[exemplars], FACTS[exemplars], write_radius, progress)


class InductionSettings(SeededSettings):
    """The prior over sets of animals, and how many samples of it a memory gets.

    Parameters
    ----------
    prior : {"mutation", "clusters"}
        The property flips along the branches of the tree, or it covers one to three whole branches.
    rate : float
        The mutation rate λ.
    penalty : float
        The cluster penalty φ.
    exemplars : int
        How many sets are drawn from the prior and written.
    seed : int
        Decides the exemplars and the locations.
    """

    prior: Literal["mutation", "clusters"] = option(
        "mutation", "Prior", "Mutation: the property flips along the tree. Clusters: it covers one to three branches."
    )
    rate: float = knob(0.5, 0.01, 10, "Mutation rate λ", "Larger makes relatives less alike.", log=True)
    penalty: float = knob(
        5.0, 1, 100, "Cluster penalty φ", "Each further branch makes a set so many times rarer.", log=True
    )
    exemplars: int = exemplars_knob()

    def bytes_needed(self) -> int:
        """Room for the exemplars, as they are drawn and written."""
        return 64 * self.exemplars

    def probabilities(self) -> Array:
        """The prior of each of the 1,024 sets."""
        if self.prior == "mutation":
            return mammals.mutation_prior(self.rate)
        return mammals.cluster_prior(self.penalty)

    def prior_alone(self) -> Array:
        """Each conclusion's probability before any example. Rounding keeps equal probabilities exactly equal."""
        return np.round(self.probabilities() @ FACTS, 12)

    def exact(self, weights: Array) -> Array:
        """Each conclusion's probability by exact Bayes, shaped (arguments, conclusions), given `likelihood` weights."""
        return bayes.expectation(self.probabilities(), weights, FACTS)

    def drawn_exemplars(self, run: int = 0, prior: Array | None = None) -> Array:
        """The sets that are written, as indices into `SETS`. Many runs can share the `probabilities` as ``prior``."""
        prior = self.probabilities() if prior is None else prior
        return Stream(self.seed, "exemplars", run).sample(prior, self.exemplars)

    def sets_with_a_row(self, locations: int, run: int = 0) -> Array:
        """The hard addresses, as indices into `SETS`. Asking for more keeps the first ones the same."""
        return Stream(self.seed, "locations", run).order(len(SETS))[:locations]

    def estimate(self, weights: Array, locations: int, write_radius: int, progress: Progress, run: int = 0) -> Array:
        """The same from a memory. Each location is weighted by the likelihood of its own address."""
        rows = self.sets_with_a_row(locations, run)
        memory = memory_of(rows, self.drawn_exemplars(run), write_radius, progress)
        return inference.means(memory.weighted_sums(weights[:, rows]))


class InductionMemorySettings(InductionSettings):
    """The induction task, given to one memory.

    Parameters
    ----------
    sampling : {"weak", "strong"}
        Whether the examples just happen to have the property, or were drawn from the animals that have it.
    locations : int
        How many of the 1,024 addresses have a location. The size principle rests on a few small sets, such as the cow
        alone, so it shows reliably only if they all do.
    write_radius : int
        An exemplar is written to the rows at most this far away.
    prior, rate, penalty, exemplars, seed
        See `InductionSettings`.
    """

    sampling: Sampling = option(
        "strong", "Sampling", "Weak: the examples just happen to have it. Strong: they were drawn from those that do."
    )
    locations: int = locations_knob(len(SETS), len(SETS))
    write_radius: int = write_radius_knob(0, len(ANIMALS))

    def answers(self, arguments: Sequence[Sequence[str]], progress: Progress) -> tuple[Array, Array]:
        """Each conclusion's probability by exact Bayes, and by the memory. Both are shaped (arguments, conclusions)."""
        weights = likelihood(arguments, self.sampling)
        return self.exact(weights), self.estimate(weights, self.locations, self.write_radius, progress)
