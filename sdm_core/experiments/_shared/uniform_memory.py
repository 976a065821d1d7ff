"""Settings and helpers for experiments on a memory with uniform locations."""

from typing import Any

import numpy as np
from pydantic import model_validator

from sdm_core._engine.storage import bytes_per_location
from sdm_core._engine.streams import Stream
from sdm_core.bits import MAX_BITS, Bits
from sdm_core.experiments._shared.fields import address_bits_knob, locations_knob, radius_knob
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.rules import Rule


class UniformMemorySettings(SeededSettings):
    """A memory's size. When the word length changes alone, the radius follows, to activate about the same share.

    Parameters
    ----------
    address_bits : int
        The word length N.
    locations : int
        The number of hard locations M.
    radius : int
        A location is activated if its address is at most this many bits away.
    seed : int
        Decides the locations, the words and the noise.
    """

    address_bits: int = address_bits_knob(256)
    locations: int = locations_knob(2000)
    radius: int = radius_knob(111)

    @model_validator(mode="before")
    @classmethod
    def _default_radius(cls, fields: object) -> object:
        """Scale the default radius to the word length. A senseless length is left for its field to refuse."""
        if not isinstance(fields, dict):
            return fields
        width = fields.get("address_bits")
        if not isinstance(width, int | np.integer) or not 0 < width <= MAX_BITS:
            return fields
        default_radius = cls.model_fields["radius"].default
        default_width = cls.model_fields["address_bits"].default
        return {"radius": _scaled_radius(default_radius, default_width, int(width))} | fields

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The radius follows the word length."""
        new_width = changes.get("address_bits", self.address_bits)
        return {"radius": _scaled_radius(self.radius, self.address_bits, new_width)}

    def ceilings(self) -> dict[str, int]:
        """The radius is at most the word length."""
        return {"radius": self.address_bits}

    def memory_bytes(self, data_bits: int, counter_bytes: int = 1) -> int:
        """What the memory takes once every location has been written."""
        return self.locations * bytes_per_location(self.address_bits, data_bits, counter_bytes)

    def memory(self, run: int = 0, *, data_bits: int | None = None, rule: Rule | None = None) -> Memory:
        """An empty memory. Its locations depend on the seed and the run, and on nothing else."""
        seed = Stream(self.seed, "run", run).seed() if run else self.seed
        return Memory(self.address_bits, self.locations, self.radius, data_bits=data_bits, rule=rule, seed=seed)

    def random_words(self, count: int, purpose: str = "words", run: int = 0) -> Bits:
        """Uniform words, shaped (count, address_bits). Each purpose and each run gets different ones."""
        return Stream(self.seed, purpose, run).words(count, self.address_bits)


def _scaled_radius(radius: int, width: int, new_width: int) -> int:
    """The radius that lies as many standard deviations from half the new width."""
    offset = radius - width / 2
    stretch = (max(new_width, 1) / width) ** 0.5  # the deviation of distances grows with the root of the width
    return int(np.clip(round(new_width / 2 + offset * stretch), 0, new_width))
