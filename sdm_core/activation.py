"""Activation: which rows a cue reaches.

This is the one place that decides it, for writes and reads alike. To try a kind of your own, subclass `Activation`.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import ClassVar

import numpy as np

from sdm_core import theory
from sdm_core._engine import coordinates
from sdm_core._engine.masks import to_hit_masks
from sdm_core._engine.packing import pack
from sdm_core._engine.scan import Locations
from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits, Words, as_batch
from sdm_core.errors import InputError, whole_number


class Activation:
    """How a memory chooses the rows that a cue reaches.

    A subclass is a frozen dataclass with a method `reaches`. It works in every method of a memory but ``save``, on
    cues without unknown bits. The built-in kinds give `hit_masks` instead: the same for a batch, but compiled.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> from sdm_core import Memory
    >>> @dataclass(frozen=True)
    ... class SameFirstBit(Activation):
    ...     def reaches(self, addresses, cue):
    ...         return addresses[:, 0] == cue[0]
    >>> Memory.from_addresses(["00", "10", "11"], activation=SameFirstBit()).activated("10")
    array([1, 2])
    """

    scratch_bits: ClassVar[int] = 8  # for each cue and location while a batch is scanned; this bounds a batch's parts

    def reaches(self, addresses: Bits, cue: Bits) -> Array:
        """Which rows one cue activates.

        Parameters
        ----------
        addresses : (locations, address_bits) array of 0 and 1
        cue : (address_bits,) array of 0 and 1

        Returns
        -------
        (locations,) array of bool
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method reaches(addresses, cue).")

    def hit_masks(self, locations: Locations, cues: Bits) -> Array:
        """`reaches` for a (cues, address_bits) batch, packed as the engine's hit masks."""
        addresses = locations.bits(np.arange(locations.count))
        reached = np.zeros((len(cues), locations.count), bool)
        for index, cue in enumerate(cues):
            rows = np.asarray(self.reaches(addresses, cue))
            if rows.dtype != bool or rows.shape != (locations.count,):
                raise InputError(f"{type(self).__name__}.reaches must give one boolean for each location.")
            reached[index] = rows
        return to_hit_masks(reached)

    def hit_masks_given(self, locations: Locations, cues: Bits, known: Array) -> Array:
        """`hit_masks` for cues of which only the bits that ``known`` marks count."""
        raise InputError(f"known= needs a built-in activation: {type(self).__name__} does not say what a gap means.")

    def on_fewer_bits(self, address_bits: int, known_bits: int) -> "Activation":
        """What this comes to for a cue of which only so many bits are known."""
        return self

    def unreached(self, locations: Locations, cues: Bits) -> Array:
        """The indices of the cues that activate no row at all."""
        return np.flatnonzero([not self.hit_masks(locations, cue[None]).any() for cue in cues])

    def check(self, address_bits: int, locations: int) -> None:
        """Raise `InputError` if this does not suit a memory of that size."""

    def for_fewer(self, locations: int) -> "Activation":
        """The activation of a damaged copy that has only so many locations left."""
        return self

    def __str__(self) -> str:
        return f"reach of {self!r}"


@dataclass(frozen=True)
class Radius(Activation):
    """Activate every location whose address differs from the cue in at most ``radius`` bits.

    This is Kanerva's design: ``(addresses != cue).sum(axis=1) <= radius``. For a cue with unknown bits, the radius
    shrinks to the one that activates most nearly the same share of uniform locations.

    Parameters
    ----------
    radius : int
        From 0 to the number of address bits.

    References
    ----------
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> Memory.from_addresses(["0000", "0011", "1111"], activation=Radius(1)).activated("0001")
    array([0, 1])
    """

    radius: int
    scratch_bits = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", whole_number("radius", self.radius, 0))

    def hit_masks(self, locations: Locations, cues: Bits) -> Array:
        return locations.within(cues, self.radius)

    def hit_masks_given(self, locations: Locations, cues: Bits, known: Array) -> Array:
        radii = [self.on_fewer_bits(locations.width, count).radius for count in known.sum(axis=1).tolist()]
        return locations.within(cues, np.array(radii), known)

    def on_fewer_bits(self, address_bits: int, known_bits: int) -> "Radius":
        return Radius(_radius_with_same_share(self.radius, address_bits, known_bits))

    def unreached(self, locations: Locations, cues: Bits) -> Array:
        return locations.unreached(cues, self.radius)

    def check(self, address_bits: int, locations: int) -> None:
        whole_number("radius", self.radius, 0, address_bits)

    def __str__(self) -> str:
        return f"radius {self.radius}"


@dataclass(frozen=True)
class Nearest(Activation):
    """Activate the ``count`` locations that are nearest to the cue, and all that tie with the last of them.

    Every cue then reaches some rows. That suits locations that lie in clusters, where no one radius fits every cue.

    Parameters
    ----------
    count : int
        From 1 to the number of locations.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> memory = Memory.from_addresses(["0000", "0011", "1111"], activation=Nearest(1))
    >>> memory.activated("1110"), memory.activated("0001")  # the second has a tie
    (array([2]), array([0, 1]))
    """

    count: int
    scratch_bits = 16

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", whole_number("nearest", self.count, 1))

    def hit_masks(self, locations: Locations, cues: Bits) -> Array:
        return locations.nearest(cues, self.count)

    def hit_masks_given(self, locations: Locations, cues: Bits, known: Array) -> Array:
        return locations.nearest(cues, self.count, known)

    def unreached(self, locations: Locations, cues: Bits) -> Array:
        return np.zeros(0, int)

    def check(self, address_bits: int, locations: int) -> None:
        whole_number("nearest", self.count, 1, locations)

    def for_fewer(self, locations: int) -> "Nearest":
        return Nearest(min(self.count, locations))

    def __str__(self) -> str:
        return f"the nearest {self.count}"


@dataclass(frozen=True)
class Coordinates(Activation):
    """Activate every location that agrees with the cue on all of its own ``count`` coordinates.

    This is Jaeckel's design: ``(addresses[row, own] == cue[own]).all()``, where ``own`` is a few distinct places that
    each row has to itself. A cue activates 1 in ``2 ** count`` of uniform locations. The rows that two cues share fall
    off more gently with their distance than under a radius, so noisy cues do better. An unknown bit counts as agreeing.

    A location's coordinates follow from its address, so equal addresses have equal coordinates.

    Parameters
    ----------
    count : int
        From 1 to 64, and at most the number of address bits.

    References
    ----------
    Jaeckel (1989), *An Alternative Design for a Sparse Distributed Memory*.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> memory = Memory(256, 64_000, activation=Coordinates(6))
    >>> round(len(memory.activated("01" * 128)), -2)
    1000
    """

    count: int
    scratch_bits = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", whole_number("coordinates", self.count, 1, 64))

    def selected(self, addresses: Words) -> Array:
        """The coordinates that locations look at.

        Parameters
        ----------
        addresses : (locations, address_bits) batch of words

        Returns
        -------
        (locations, count) array of places in an address, counting from 0

        Examples
        --------
        >>> sorted(Coordinates(3).selected(["101"])[0].tolist())
        [0, 1, 2]
        """
        rows, _ = as_batch(addresses, name="address")
        self.check(rows.shape[1], len(rows))
        demands = coordinates.demands_of(Locations.from_packed(pack(rows), rows.shape[1]), self.count)
        return demands.astype(np.int64) // 2

    def hit_masks(self, locations: Locations, cues: Bits) -> Array:
        return coordinates.agreeing(locations, self.count, cues)

    def hit_masks_given(self, locations: Locations, cues: Bits, known: Array) -> Array:
        return coordinates.agreeing(locations, self.count, cues, known)

    def unreached(self, locations: Locations, cues: Bits) -> Array:
        parts = np.array_split(cues, len(cues) // 64 + 1)
        return np.flatnonzero(np.concatenate([~self.hit_masks(locations, part).any(axis=1) for part in parts]))

    def check(self, address_bits: int, locations: int) -> None:
        whole_number("coordinates", self.count, 1, address_bits)

    def __str__(self) -> str:
        return f"agreement on {count_of(self.count, 'coordinate')}"


@lru_cache(maxsize=4096)
def _radius_with_same_share(radius: int, address_bits: int, fewer_bits: int) -> int:
    """Shares are compared by their logarithms, since they may be too small for a float."""
    wanted = theory.log_activation_probability(address_bits, radius)
    share_at = partial(theory.log_activation_probability, fewer_bits)
    enough = min(bisect_left(range(fewer_bits + 1), wanted, key=share_at), fewer_bits)
    return min({max(enough - 1, 0), enough}, key=lambda candidate: abs(share_at(candidate) - wanted))


def chosen(radius: int | None, nearest: int | None, activation: Activation | None) -> Activation | None:
    """The activation that a call asks for, in full or by shorthand; None if it asks for none.

    Examples
    --------
    >>> chosen(radius=3, nearest=None, activation=None)
    Radius(radius=3)
    """
    if activation is None:
        if nearest is None:
            return None if radius is None else Radius(radius)
        if radius is None:
            return Nearest(nearest)
        raise InputError("Give radius or nearest, not both.")
    if radius is not None or nearest is not None:
        raise InputError("Give activation, or its shorthand radius or nearest, not both.")
    if not isinstance(activation, Activation):
        raise InputError(f"activation must be one such as activation.Radius(111), not {activation!r:.60}.")
    return activation
