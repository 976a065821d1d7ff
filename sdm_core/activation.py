"""Activation: which rows a cue reaches.

This is the one place that decides it, for writes and reads alike. To try a kind of your own, subclass `Activation`.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sdm_core._engine.scan import Locations, to_hit_masks
from sdm_core.bits import Array, Bits
from sdm_core.errors import InputError, whole_number


class Activation:
    """How a memory chooses the rows that a cue reaches.

    A subclass is a frozen dataclass with a method `reaches`. It works in every method of a memory but ``save``. The
    built-in kinds give `hit_masks` instead, which is the same for a batch, on the compiled scan.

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

    This is Kanerva's design: ``(addresses != cue).sum(axis=1) <= radius``.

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

    def unreached(self, locations: Locations, cues: Bits) -> Array:
        return np.zeros(0, int)

    def check(self, address_bits: int, locations: int) -> None:
        whole_number("nearest", self.count, 1, locations)

    def for_fewer(self, locations: int) -> "Nearest":
        return Nearest(min(self.count, locations))

    def __str__(self) -> str:
        return f"the nearest {self.count}"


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
