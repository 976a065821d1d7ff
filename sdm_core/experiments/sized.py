"""Settings and helpers for experiments on a memory with uniform locations."""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, model_validator

from sdm_core.bits import MAX_BITS, Array, Bits
from sdm_core.chance import Stream
from sdm_core.experiments.base import Seeded
from sdm_core.memory import Memory, bytes_per_location
from sdm_core.model import knob, option
from sdm_core.reads import threshold
from sdm_core.rules import AnyRule, Rule


def address_bits_knob(default: int, low: int = 10, high: int = 10_000) -> Any:
    return knob(default, low, high, "Word length N (bits)", "The number of bits in an address.", log=True)


def locations_knob(default: int, high: int = 2_000_000) -> Any:
    return knob(default, 1, high, "Locations M", "The rows that exist, each at a fixed hard address.", log=True)


def radius_knob(default: int) -> Any:
    return knob(default, 0, 10_000, "Radius r (bits)", "A row is activated if its address is at most this far away.")


def words_knob(default: int, low: int = 1, high: int = 100_000) -> Any:
    return knob(default, low, high, "Stored words T", "How many random words are written.", log=True)


def runs_knob(default: int) -> Any:
    return knob(default, 1, 1000, "Runs", "Repeats with fresh locations and words. More runs give steadier means.")


def numbers_option(default: tuple[float, ...], title: str) -> Any:
    return option(default, title, "The values to sweep, with spaces between them.", min_length=1, max_length=16)


def own_address_option(default: bool) -> Any:
    return option(default, "Store words at their own address", "If off, each word's data is unrelated to its address.")


def _one_of_a_kind(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    if not rules or len({rule.name for rule in rules}) < len(rules):
        raise ValueError("Choose at least one rule, and each kind only once.")
    return rules


Rules = Annotated[tuple[AnyRule, ...], AfterValidator(_one_of_a_kind)]


def rules_option(*default: Rule) -> Any:
    return option(default, "Counter rules", "How a counter takes a vote. Every rule gets the same writes.")


class Sized(Seeded):
    """A memory's size. When the word length changes alone, the radius follows, to activate about the same share."""

    address_bits: int = address_bits_knob(256)
    locations: int = locations_knob(2000)
    radius: int = radius_knob(111)

    @model_validator(mode="before")
    @classmethod
    def _default_radius(cls, fields: Any) -> Any:
        if (
            isinstance(fields, dict)
            and isinstance(width := fields.get("address_bits"), int | np.integer)
            and 0 < width <= MAX_BITS
        ):
            defaults = cls.model_fields
            return {"radius": _like(defaults["radius"].default, defaults["address_bits"].default, int(width))} | fields
        return fields

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        return {"radius": _like(self.radius, self.address_bits, changes.get("address_bits", self.address_bits))}

    def ceilings(self) -> dict[str, int]:
        return {"radius": self.address_bits}

    def memory_bytes(self, data_bits: int, counter_bytes: int = 1) -> int:
        return self.locations * bytes_per_location(self.address_bits, data_bits, counter_bytes)

    def memory(self, run: int = 0, **options: Any) -> Memory:
        """An empty memory. Its locations depend on the seed and the run, and on nothing else."""
        seed = Stream(self.seed, "run", run).seed() if run else self.seed
        return Memory(self.address_bits, self.locations, self.radius, seed=seed, **options)

    def random_words(self, count: int, purpose: str = "words", run: int = 0) -> Bits:
        return Stream(self.seed, purpose, run).words(count, self.address_bits)


def _like(radius: int, width: int, new_width: int) -> int:
    """The radius that lies as many standard deviations from half the new width."""
    return int(np.clip(round(new_width / 2 + (radius - width / 2) * (max(new_width, 1) / width) ** 0.5), 0, new_width))


def wrong_share(sums: Array, truth: Bits) -> Array:
    """The share of bits read wrongly, for each read. A read with no votes at all is a guess: one half."""
    return np.where(sums.any(axis=-1), (threshold(sums) != truth).mean(axis=-1), 0.5)
