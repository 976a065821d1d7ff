"""Which locations and radius would do better. Advice on a read is tried out before it is given."""

from collections.abc import Iterator

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import quiet
from sdm_core._wording import count_of
from sdm_core.bits import Bits, distance
from sdm_core.datasets import kanerva
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe, replay
from sdm_core.memory import Memory

ROOMY_LOCATIONS = 2000
_FEW_LOCATIONS = 200  # with fewer, any radius gives a word too few rows, or too large a share of them
_ENOUGH_ROWS = 20  # activated on average, so that every address reaches some
_LARGEST_SHARE = 0.01  # of the rows; with more, words that are somewhat alike get mixed

_LOCATIONS_TO_TRY = (ROOMY_LOCATIONS, 20_000, 200_000)
_ROWS_TO_TRY = (30, 100, 10)
_MOST_BITS_TO_TRY = 60_000_000  # in the hard addresses of a trial
_MOST_ROWS_TO_TRY = 2000  # activated in a trial
_MOST_VOTES_TO_TRY = 200_000_000  # if every word went to all those rows


def radius_to_store(address_bits: int, locations: int, words: int) -> int:
    """A radius that gives each of so many words enough rows, and keeps the words apart."""
    share = min(_LARGEST_SHARE, theory.best_probability(locations, words))
    return theory.radius_for(address_bits, max(_ENOUGH_ROWS / locations, share))


def has_few_locations(recipe: Recipe) -> bool:
    """Whether it is locations that are lacking. The example's twelve were chosen to suit its words."""
    return recipe.addresses == "uniform" and recipe.locations < _FEW_LOCATIONS


def to_reach_rows(recipe: Recipe, addresses: Bits) -> str:
    """How to make all these addresses, shaped (words, bits), activate some rows."""
    if recipe.addresses == "example":
        hard_addresses = Memory.from_addresses(kanerva.ADDRESSES, kanerva.RADIUS).addresses
        nearest = np.min([distance(addresses, hard_address) for hard_address in hard_addresses], axis=0)
        return f"Try radius {max(kanerva.RADIUS, nearest.max())}."
    locations = ROOMY_LOCATIONS if has_few_locations(recipe) else recipe.locations
    radius = radius_to_store(recipe.address_bits, locations, len(addresses))
    return f"{_diagnosis(recipe)}Try {_layout(recipe, locations, radius)}."


def to_recall(recipe: Recipe, built: BuiltMemory, cue: Bits, word: int, name: str) -> str | None:
    """How to make the cue recall the stored word with this index and name, if any layout that is tried does so."""
    most_rows = min(_MOST_ROWS_TO_TRY, _MOST_VOTES_TO_TRY // (built.times.sum() * recipe.address_bits))
    if most_rows < min(_ROWS_TO_TRY):
        return None
    for locations, memory in _memories_to_try(recipe, built):
        distances = memory.trace(cue).distances
        for radius in _radii_to_try(recipe, locations):
            rows = np.flatnonzero(distances <= radius)  # a read depends on these alone
            if not 0 < len(rows) <= most_rows:
                continue
            trial = Memory.from_addresses(memory.addresses_at(rows), radius, rule=recipe.rule)
            reached = replay(trial, built.addresses, built.data, built.times, quiet)
            trace = trial.trace(cue)
            is_right = trace.output is not None and np.array_equal(trace.output, built.data[word])
            if is_right and reached[word] > 0 and not trace.ties.any():
                return f"{_diagnosis(recipe)}With {_layout(recipe, locations, radius)}, this cue recalls {name}."
    return None


def _memories_to_try(recipe: Recipe, built: BuiltMemory) -> Iterator[tuple[int, Memory]]:
    """The memory that there is, and then larger ones, each with its number of locations."""
    if not has_few_locations(recipe):
        yield recipe.locations, built.memory
    for locations in _LOCATIONS_TO_TRY:
        if locations > recipe.locations and locations * recipe.address_bits <= _MOST_BITS_TO_TRY:
            yield locations, Memory(recipe.address_bits, locations, radius=0, data_bits=1, seed=recipe.seed)


def _radii_to_try(recipe: Recipe, locations: int) -> list[int]:
    if locations < _FEW_LOCATIONS:  # the example
        return [kanerva.RADIUS, kanerva.RADIUS - 1, kanerva.RADIUS + 1]
    radii = [theory.radius_for(recipe.address_bits, rows / locations) for rows in _ROWS_TO_TRY]
    return list(dict.fromkeys(radii))


def _diagnosis(recipe: Recipe) -> str:
    return f"The memory has only {count_of(recipe.locations, 'location')}. " if has_few_locations(recipe) else ""


def _layout(recipe: Recipe, locations: int, radius: int) -> str:
    if locations == recipe.locations:
        return f"radius {radius}"
    return f"{locations:,} locations (under More settings) and radius {radius}"
