"""Who voted in a read: the activated locations, and some of the others for comparison."""

from dataclasses import dataclass

import numpy as np

from sdm_core.bits import Array, Bits
from sdm_core.memory import Memory

MOST_VOTERS = 39  # that are kept to be looked at
MOST_OTHERS = 9


@dataclass(frozen=True)
class Ballot:
    """One read, with a sample of the memory's locations laid open.

    Attributes
    ----------
    locations : int
        How many the memory has.
    activated : ndarray, shape (activated,)
        Every row that voted. One that was never written votes 0 on each bit.
    written : int
        How many of those have been written.
    sums : ndarray, shape (bits,)
        Of their counters.
    rows : ndarray, shape (sampled,)
        The sample, nearest to the cue first.
    voted, distances : ndarray, shape (sampled,)
        Whether each of those was activated, and how far it is from the cue.
    addresses, counters : ndarray, shape (sampled, bits)
        What each of those holds.
    known_bits : int or None
        If the cue had a gap, how many bits it had outside it. The distances are over those alone.
    """

    locations: int
    activated: Array
    written: int
    sums: Array
    rows: Array
    voted: Array
    distances: Array
    addresses: Bits
    counters: Array
    known_bits: int | None

    def __post_init__(self) -> None:
        for array in self._arrays():
            array.flags.writeable = False

    @property
    def nbytes(self) -> int:
        """The room that it takes."""
        return sum(array.nbytes for array in self._arrays())

    def _arrays(self) -> list[Array]:
        return [value for value in vars(self).values() if isinstance(value, np.ndarray)]


def ballot_of(memory: Memory, cue: Bits, known: Array | None = None) -> Ballot:
    """Read once, and keep a sample of the voters and of the other locations, each from nearest to farthest.

    Examples
    --------
    >>> ballot = ballot_of(Memory.from_addresses(["11", "00", "01"], radius=1), np.array([0, 0]))
    >>> ballot.rows.tolist(), ballot.voted.tolist()
    ([1, 2, 0], [True, True, False])
    """
    trace = memory.trace(cue, known=known)
    nearest_first = np.argsort(trace.distances, kind="stable")
    is_voter = np.isin(nearest_first, trace.rows)
    voters = _evenly(nearest_first[is_voter], MOST_VOTERS)
    others = _evenly(nearest_first[~is_voter], MOST_OTHERS)
    rows = np.concatenate([voters, others])
    return Ballot(
        locations=memory.locations,
        activated=trace.rows,
        written=trace.reached,
        sums=trace.sums,
        rows=rows,
        voted=np.arange(len(rows)) < len(voters),
        distances=trace.distances[rows],
        addresses=memory.addresses_at(rows),
        counters=memory.counters_at(rows),
        known_bits=None if trace.known is None else int(trace.known.sum()),
    )


def _evenly(rows: Array, most: int) -> Array:
    """All the rows, or ``most`` of them at even steps from the first to the last."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]
