"""Settings and helpers for experiments on a memory with uniform locations."""

from typing import Any

import numpy as np
from pydantic import model_validator

from sdm_core._engine.streams import Stream
from sdm_core.bits import MAX_BITS, Bits
from sdm_core.experiments._shared.fields import (
    address_bits_knob,
    locations_knob,
    radius_knob,
)
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory, bytes_per_location


class UniformMemorySettings(SeededSettings):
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
