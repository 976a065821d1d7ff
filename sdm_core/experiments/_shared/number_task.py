"""The number game's answers by exact Bayes, by a sampler and by a memory, which its experiments share.

A game is one set of examples. An answer is the probability that each number fits.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from sdm_core import bayes, inference, placement
from sdm_core._engine.progress import Progress
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.datasets.number_concepts import CONCEPTS, LARGEST, NUMBERS, PRIOR, likelihood
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob

Placement = Literal["prior", "uniform"]
Games: TypeAlias = Sequence[Sequence[int]]  # the examples of each

MOST_LOCATIONS = 5000  # a little under the number of hypotheses, so that each location can be another one
UNIFORM_REACH = 5  # how many of the nearest uniform locations a write goes to

_FITS = CONCEPTS.astype(float)  # converted once, and not at every product
PRIOR_ALONE = PRIOR @ _FITS


class NumberSettings(SeededSettings):
    """How many samples of the prior a memory gets.

    Parameters
    ----------
    exemplars : int
        How many hypotheses are drawn from the prior and written.
    seed : int
        Decides the exemplars and the locations.
    """

    exemplars: int = knob(
        4000, 1, 100_000, "Exemplars K", "How many samples from the prior the memory gets.", log=True, is_size=True
    )


def memory_bytes(locations: int, exemplars: int) -> int:
    """Room for the hypotheses, for the exemplars, and for their distances from the locations as they are written."""
    return 10_000_000 + 250 * exemplars + 10_000 * locations


class Design(NamedTuple):
    """All that decides a memory. The examples do not: they come in only when it is read."""

    placement: Placement
    locations: int
    exemplars: int
    seed: int


def filled_memory(design: Design, progress: Progress) -> Memory:
    """A memory with each exemplar written at its own address."""
    if design.placement == "prior":
        locations = inference.draw_locations(CONCEPTS, PRIOR, design.locations, design.seed)
        nearest = 1
    else:
        locations = placement.uniform(LARGEST, design.locations, design.seed)
        nearest = min(UNIFORM_REACH, design.locations)
    exemplars = CONCEPTS[inference.draw_exemplars(PRIOR, design.exemplars, design.seed)]
    return inference.store(locations, exemplars, exemplars, progress=progress, nearest=nearest).freeze()


def on_experience(written: int, sampled: int) -> str:
    """A sentence on how many exemplars each method had, without which their scores would mislead."""
    if written > sampled:
        return f"The match is uneven: the memory saw {written:,} exemplars, and the sampler only {sampled:,}."
    return f"The memory saw {count_of(written, 'exemplar')}, and the sampler {sampled:,}."


def likelihoods(games: Games) -> Array:
    """Of every hypothesis, shaped (games, hypotheses)."""
    return np.array([likelihood(examples) for examples in games])


def by_bayes(weights: Array) -> Array:
    """The exact answers, shaped (games, numbers), from `likelihoods`."""
    return bayes.expectation(PRIOR, weights, _FITS)


def by_sampler(weights: Array, exemplars: int, seed: int) -> Array:
    """The same by importance sampling. NaN where no exemplar holds the examples."""
    return bayes.importance_sample(inference.draw_exemplars(PRIOR, exemplars, seed), weights, _FITS).mean


def by_memory(games: Games, memory: Memory) -> Array:
    """The same by a read that weights each location by the likelihood of its address. NaN after an empty read."""
    addresses = memory.addresses
    return inference.means(memory.weighted_sums([likelihood(examples, addresses) for examples in games]))


def examples_alone(games: Games) -> Array:
    """The answers that generalise to nothing: 1 for an example, and 0 for any other number."""
    return np.array([np.isin(NUMBERS, examples) for examples in games], float)
