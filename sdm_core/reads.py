"""What a read can come to."""

from dataclasses import dataclass, field

import numpy as np

from sdm_core._excerpt import Excerpt
from sdm_core.activation import Activation
from sdm_core.bits import Array, Bits

_ZERO = np.array(0, np.int32)  # NumPy takes longer to convert a plain 0 than to compare a word with it


def threshold(sums: Array) -> Bits:
    """Turn column sums into bits: a negative sum reads as 0, and anything else as 1.

    Parameters
    ----------
    sums : array of any shape

    Returns
    -------
    array of 0 and 1, of the same shape

    Examples
    --------
    >>> threshold(np.array([-3, 0, 5]))
    array([0, 1, 1], dtype=uint8)
    """
    return (sums >= _ZERO).view(np.uint8)


@dataclass(frozen=True)
class Trace:
    """One read laid open, as `Memory.trace` gives it. A notebook shows it as Kanerva's diagram.

    Attributes
    ----------
    distances : (locations,) array
        From the cue to every location.
    rows : (activated,) array
        The activated rows, in order.
    sums : (data_bits,) array
        Of their counters, column by column.
    reached : int
        How many of those rows have been written.
    cue : (address_bits,) array
    activation : activation.Activation
        What chose the rows.
    known : (address_bits,) boolean array, or None
        The bits of the cue that counted, if some did not. The distances are over those alone.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> memory = Memory.from_addresses(["00"], radius=2)
    >>> rows = memory.write(["00", "01"])
    >>> memory.trace("00").output, memory.trace("00").ties
    (array([0, 1], dtype=uint8), array([False,  True]))
    """

    distances: Array
    rows: Array
    sums: Array
    reached: int
    cue: Bits = field(repr=False)
    activation: Activation = field(repr=False)
    known: Array | None = field(repr=False)
    _excerpt: Excerpt = field(repr=False)  # the rows that the diagram shows, as they were at the read

    @property
    def empty(self) -> bool:
        """Whether the cue reached no written row."""
        return self.reached == 0

    @property
    def output(self) -> Bits | None:
        """The word that was read, or None for an empty read."""
        return None if self.empty else threshold(self.sums)

    @property
    def ties(self) -> Array:
        """For each bit, whether its votes cancelled exactly. An empty read has no ties."""
        return np.zeros(len(self.sums), bool) if self.empty else self.sums == 0

    def _repr_html_(self) -> str:
        from sdm_core import _notebook

        return _notebook.trace_html(self)


@dataclass(frozen=True)
class Recall:
    """Iterated reads, as `Memory.recall` gives them.

    Attributes
    ----------
    trajectory : (reads + 1, bits) or (reads + 1, cues, bits) array
        The cue, then each read. A cue that has settled or gone empty repeats its last word.
    converged : bool, or (cues,) array
        Whether the last read gave back its own cue.
    empty : bool, or (cues,) array
        Whether a read reached no written row.

    Examples
    --------
    >>> from sdm_core import Memory, parse_bits
    >>> memory = Memory.from_addresses(["0000", "1111"], radius=1)
    >>> rows = memory.write("0000")
    >>> memory.recall(["0001", "1111"], allow_empty=True).found(parse_bits("0000"))
    array([ True, False])
    """

    trajectory: Bits
    converged: Array
    empty: Array

    @property
    def output(self) -> Bits:
        """The last word of each cue's path."""
        return self.trajectory[-1]

    def found(self, words: Bits) -> Array:
        """Whether each cue ended exactly on its word, given as one word or one for each. An empty read finds none."""
        return (self.output == words).all(axis=-1) & ~self.empty

    def _repr_html_(self) -> str:
        from sdm_core import _notebook

        return _notebook.recall_html(self)
