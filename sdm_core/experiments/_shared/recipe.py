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
from sdm_core.experiments._shared.fields import address_bits_knob, locations_knob, radius_knob
from sdm_core.experiments._shared.steps import MAX_WORDS, Step, Write, WriteRandom, size_of, words_of
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.memory import Memory
from sdm_core.model import option
from sdm_core.rules import AnyRule, Exact, smallest_integer
from sdm_core.theory import activation_probability

MAX_STEPS = 1000


class Recipe(UniformMemorySettings):
    address_bits: int = address_bits_knob(10, 2, 4096)
    locations: int = locations_knob(12)
    radius: int = radius_knob(kanerva.RADIUS)
    addresses: Literal["example", "uniform"] = "example"
    rule: AnyRule = option(Exact(), "Counter rule", "How a counter takes a vote.")
    writes: tuple[Step, ...] = tuple(Write(address=address, data=data) for address, data in kanerva.WRITES)

    @model_validator(mode="after")
    def _writes_fit(self) -> Self:
        if self.addresses == "example" and (self.address_bits, self.locations) != (10, 12):
            raise InputError('addresses: the example has 10 bits and 12 locations. Choose "uniform" for another size.')
        if len(self.writes) > MAX_STEPS or sum(map(size_of, self.writes)) > MAX_WORDS:
            raise InputError(f"writes: a memory here takes {MAX_STEPS:,} steps, and {MAX_WORDS:,} words in all.")
        for number, step in enumerate(self.writes, 1):
            if isinstance(step, WriteRandom):
                continue
            widths = {len(step.address), len(step.data)} if isinstance(step, Write) else {step.patterns.width}
            if widths != {self.address_bits}:
                raise InputError(f"writes: the words of write {number} do not have {self.address_bits} bits.")
        return self

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        moved = {
            name
            for name in ("address_bits", "locations", "seed")
            if changes.get(name, getattr(self, name)) != getattr(self, name)
        }
        follow = super().consequences(changes) | ({"addresses": "uniform"} if moved else {})
        return follow | ({"writes": ()} if "address_bits" in moved else {})

    def lost_in(self, new: Self) -> str:
        gone = new.writes[: len(self.writes)] != self.writes
        return "The earlier writes have gone." if gone else ""

    def bytes_needed(self) -> int:
        """The whole memory, or more if repeated writes make exact counters widen; and the words themselves."""
        times = [step.times if isinstance(step, Write) else 1 for step in self.writes]
        distinct = sum(size_of(step) // each for step, each in zip(self.writes, times, strict=True))
        share = activation_probability(self.address_bits, self.radius)
        needed = self.memory_bytes(self.address_bits, self.rule.dtype.itemsize)
        if self.rule.widens:
            repeated = sum(each for each in times if each > 1)
            width = smallest_integer(repeated + min(distinct, int(1.5 * share * distinct) + 30)).itemsize
            written = min(1.0, 1.2 * share * distinct) * self.locations * self.address_bits
            needed = max(needed, self.memory_bytes(0) + int(written * width * (1.5 if width > 1 else 1)))
        return needed + 4 * distinct * self.address_bits


@dataclass(frozen=True)
class BuiltMemory:
    """A recipe carried out. ``addresses``, ``data``, ``times``, ``steps`` and ``reached`` go word by word."""

    memory: Memory
    addresses: Bits
    data: Bits
    times: Array
    steps: Array  # the step that wrote the word, from 1
    reached: Array  # how many rows the word went to

    @cached_property
    def nbytes(self) -> int:
        return self.memory.nbytes + 2 * self.addresses.nbytes


def build(recipe: Recipe, progress: Progress = quiet) -> BuiltMemory:
    """Replay the writes into a fresh memory, and freeze it."""
    if recipe.addresses == "example":
        memory = Memory.from_addresses(kanerva.ADDRESSES, recipe.radius, rule=recipe.rule)
    else:
        memory = recipe.memory(rule=recipe.rule)
    none = recipe.random_words(0)
    pairs = [words_of(step, recipe.address_bits) for step in recipe.writes]
    addresses, data = (np.concatenate([none, *(pair[side] for pair in pairs)]) for side in (0, 1))
    steps = np.repeat(np.arange(len(pairs)) + 1, [len(pair[0]) for pair in pairs])
    times = np.array([0, *(step.times if isinstance(step, Write) else 1 for step in recipe.writes)])[steps]
    reached = replay(memory, addresses, data, times, progress)
    for array in addresses, data, times, steps, reached:
        array.flags.writeable = False
    return BuiltMemory(memory.freeze(), addresses, data, times, steps, reached)


def replay(memory: Memory, addresses: Bits, data: Bits, times: Array, progress: Progress) -> Array:
    """Write each word its number of times. Return how many rows each one reached."""
    order, reached = np.repeat(np.arange(len(times)), times), np.zeros(len(times), int)
    for part in in_parts(memory, len(order), progress):
        reached[order[part]] = memory.write(addresses[order[part]], data[order[part]], allow_empty=True)
    return reached
