"""A visitor's memory as a recipe: its settings and its writes, in order. The arrays are only a cache of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from sdm_core._engine.progress import Progress, in_parts, quiet
from sdm_core.bits import Array, Bits
from sdm_core.datasets import kanerva
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import address_bits_knob, locations_knob, radius_knob, rule_option
from sdm_core.experiments._shared.footprint import exact_counter_bytes
from sdm_core.experiments._shared.steps import (
    MAX_WORDS,
    Step,
    Write,
    has_width,
    size_of,
    times_of,
    word_count,
    words_of,
)
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.memory import Memory
from sdm_core.rules import AnyRule
from sdm_core.theory import activation_probability

MAX_STEPS = 1000
EXAMPLE_BITS = 10
EXAMPLE_LOCATIONS = 12


class Recipe(UniformMemorySettings):
    """How to make a memory. The defaults are Kanerva's worked example.

    Parameters
    ----------
    addresses : {"example", "uniform"}
        The twelve hard addresses of the example, or random ones.
    rule : Rule
        How a counter takes a vote.
    writes : tuple of Write, WriteRandom or WritePatterns
        The steps, in order.
    address_bits, locations, radius, seed
        See `UniformMemorySettings`.
    """

    address_bits: int = address_bits_knob(EXAMPLE_BITS, 2, 4096)
    locations: int = locations_knob(EXAMPLE_LOCATIONS)
    radius: int = radius_knob(kanerva.RADIUS)
    addresses: Literal["example", "uniform"] = "example"
    rule: AnyRule = rule_option()
    writes: tuple[Step, ...] = tuple(Write(address=address, data=data) for address, data in kanerva.WRITES)

    @model_validator(mode="after")
    def _writes_fit(self) -> Self:
        has_example_size = self.address_bits == EXAMPLE_BITS and self.locations == EXAMPLE_LOCATIONS
        if self.addresses == "example" and not has_example_size:
            raise InputError('addresses: the example has 10 bits and 12 locations. Choose "uniform" for another size.')
        if len(self.writes) > MAX_STEPS or sum(size_of(step) for step in self.writes) > MAX_WORDS:
            raise InputError(
                f"A memory here takes {MAX_STEPS:,} steps, and {MAX_WORDS:,} words in all, counting repeats. "
                "Clear it, or write fewer."
            )
        for number, step in enumerate(self.writes, 1):
            if not has_width(step, self.address_bits):
                raise InputError(f"writes: the words of write {number} do not have {self.address_bits} bits.")
        return self

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Another size or seed leaves the example's addresses behind, and another word length leaves the writes."""
        following = super().consequences(changes)
        if any(self._is_changed(name, changes) for name in ("address_bits", "locations", "seed")):
            following["addresses"] = "uniform"
        if self._is_changed("address_bits", changes):
            following["writes"] = ()
        return following

    def _is_changed(self, name: str, changes: dict[str, Any]) -> bool:
        return name in changes and changes[name] != getattr(self, name)

    def bytes_needed(self) -> int:
        """The whole memory, or more if repeated writes make exact counters widen; and the words themselves."""
        words = sum(word_count(step) for step in self.writes)
        for_memory = self.memory_bytes(self.address_bits, self.rule.dtype.itemsize)
        if self.rule.widens:
            for_memory = max(for_memory, self._widened_bytes(words))
        return for_memory + 4 * words * self.address_bits

    def _widened_bytes(self, words: int) -> int:
        """The memory with widened counters. Only rows that are written take room for theirs."""
        share = activation_probability(self.address_bits, self.radius)
        repeated_writes = sum(size_of(step) for step in self.writes if size_of(step) > word_count(step))
        written_rows = min(1.0, 1.2 * share * words) * self.locations  # a little over the mean
        for_counters = written_rows * self.address_bits * exact_counter_bytes(share, words, repeated_writes)
        return self.memory_bytes(data_bits=0) + int(for_counters)


@dataclass(frozen=True)
class BuiltMemory:
    """A recipe carried out, with a record of every word that went in.

    Attributes
    ----------
    memory : Memory
        Frozen, so that it can be shared.
    addresses, data : ndarray, shape (words, address_bits)
        The words in the order of writing. One that a step repeats is listed once.
    times : ndarray, shape (words,)
        How often each was written.
    steps : ndarray, shape (words,)
        The step that wrote it, counting from 1.
    reached : ndarray, shape (words,)
        How many rows it went to.
    """

    memory: Memory
    addresses: Bits
    data: Bits
    times: Array
    steps: Array
    reached: Array

    @cached_property
    def nbytes(self) -> int:
        """About how much room this takes in a cache."""
        return self.memory.nbytes + self.addresses.nbytes + self.data.nbytes


def build(recipe: Recipe, progress: Progress = quiet) -> BuiltMemory:
    """Replay the writes into a fresh memory, and freeze it."""
    if recipe.addresses == "example":
        memory = Memory.from_addresses(kanerva.ADDRESSES, recipe.radius, rule=recipe.rule)
    else:
        memory = recipe.memory(rule=recipe.rule)
    addresses, data = _all_words(recipe)
    counts = [word_count(step) for step in recipe.writes]
    steps = np.repeat(np.arange(1, len(recipe.writes) + 1), counts)
    times = np.concatenate([np.zeros(0, int), *map(times_of, recipe.writes)])
    reached = replay(memory, addresses, data, times, progress)
    for array in addresses, data, times, steps, reached:
        array.flags.writeable = False
    return BuiltMemory(
        memory=memory.freeze(), addresses=addresses, data=data, times=times, steps=steps, reached=reached
    )


def _all_words(recipe: Recipe) -> tuple[Bits, Bits]:
    """The addresses and the data of every step, joined."""
    no_words = np.zeros((0, recipe.address_bits), np.uint8)  # gives the shape when there are no steps
    addresses = [no_words]
    data = [no_words]
    for step in recipe.writes:
        step_addresses, step_data = words_of(step, recipe.address_bits)
        addresses.append(step_addresses)
        data.append(step_data)
    return np.concatenate(addresses), np.concatenate(data)


def replay(memory: Memory, addresses: Bits, data: Bits, times: Array, progress: Progress) -> Array:
    """Write each word its number of times. Return how many rows each one reached."""
    order = np.repeat(np.arange(len(times)), times)
    reached = np.zeros(len(times), int)
    for part in in_parts(memory, len(order), progress):
        words = order[part]
        reached[words] = memory.write(addresses[words], data[words], allow_empty=True)
    return reached
