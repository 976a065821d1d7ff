"""Settings and helpers for experiments on a memory with uniform locations."""

from typing import Any, Self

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
        return {"radius": cls._usual_radius(int(width))} | fields

    @classmethod
    def _usual_radius(cls, width: int) -> int:
        return _scaled_radius(cls.model_fields["radius"].default, cls.model_fields["address_bits"].default, width)

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The radius follows the word length."""
        return {"radius": self._radius_at(changes.get("address_bits", self.address_bits))}

    def _radius_at(self, width: int) -> int:
        """A default radius stays the default one. Scaling it from here would add to its rounding."""
        if self.radius == self._usual_radius(self.address_bits):
            return self._usual_radius(width)
        return _scaled_radius(self.radius, self.address_bits, width)

    def followers_at(self, width: int) -> dict[str, int]:
        """The settings that follow the word length, as they would be at another one."""
        return {"radius": self._radius_at(width)}

    def follows_from(self, start: Self) -> bool:
        """Whether those settings are what a change of word length alone makes of ``start``'s."""
        return all(getattr(self, name) == value for name, value in start.followers_at(self.address_bits).items())

    def resized(self, width: int, start: Self) -> Self:
        """A copy with another word length, after several changes of it that began at ``start``.

        Each change rounds the radius. Scaling from the start keeps that from adding up, so the way back restores it.

        Examples
        --------
        >>> start = UniformMemorySettings(radius=102)
        >>> short = start.changed(address_bits=12)
        >>> short.changed(address_bits=256).radius, short.resized(256, start).radius
        (100, 102)
        """
        checked = self.changed(address_bits=width)
        return checked.changed(**start.followers_at(checked.address_bits))

    def ceilings(self) -> dict[str, int]:
        """The radius is at most the word length."""
        return {"radius": self.address_bits}

    def telling_ranges(self) -> dict[str, tuple[float, float]]:
        """Two standard deviations of distance either way take a radius from hardly any rows to most of them."""
        reach = self.address_bits**0.5
        return {"radius": (self.radius - reach, self.radius + reach)}

    def memory_bytes(self, data_bits: int, counter_bytes: int = 1) -> int:
        """What the memory takes once every location has been written."""
        return self.locations * bytes_per_location(self.address_bits, data_bits, counter_bytes)

    def memory(self, run: int = 0, *, data_bits: int | None = None, rule: Rule | None = None) -> Memory:
        """An empty memory. Its locations depend on the seed and the run, and on nothing else."""
        seed = self.seed_of(run)
        return Memory(self.address_bits, self.locations, self.radius, data_bits=data_bits, rule=rule, seed=seed)

    def seed_of(self, run: int) -> int:
        """The seed of one run's locations."""
        return Stream(self.seed, "run", run).seed() if run else self.seed

    def random_words(self, count: int, purpose: str = "words", run: int = 0) -> Bits:
        """Uniform words, shaped (count, address_bits). Each purpose and each run gets different ones."""
        return Stream(self.seed, purpose, run).words(count, self.address_bits)


def _scaled_radius(radius: int, width: int, new_width: int) -> int:
    """The radius that lies as many standard deviations from half the new width."""
    offset = radius - width / 2
    stretch = (max(new_width, 1) / width) ** 0.5  # the deviation of distances grows with the root of the width
    return int(min(max(round(new_width / 2 + offset * stretch), 0), new_width))
