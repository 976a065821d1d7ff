"""What a read can come to."""

from dataclasses import dataclass

import numpy as np

from sdm_core.bits import Array, Bits


def threshold(sums: Array) -> Bits:
    """A negative sum reads as 0, and anything else as 1."""
    return (sums >= 0).view(np.uint8)


@dataclass(frozen=True)
class Trace:
    """One read laid open."""

    distances: Array  # from the cue to every location
    rows: Array  # the activated rows, in order
    sums: Array  # of their counters, column by column
    reached: int  # how many of those rows have been written

    @property
    def empty(self) -> bool:
        return self.reached == 0

    @property
    def output(self) -> Bits | None:
        """The word that was read, or None for an empty read."""
        return None if self.empty else threshold(self.sums)

    @property
    def ties(self) -> Array:
        """For each bit, whether its votes cancelled exactly. An empty read has no ties."""
        return (self.sums == 0) & (not self.empty)


@dataclass(frozen=True)
class Recall:
    """Iterated reads. For a batch, ``trajectory`` has a cue axis after the step axis, and the flags are arrays."""

    trajectory: Bits  # the cue, then each read; a cue that has settled or gone empty repeats its last word
    converged: Array  # the last read gave back its own cue
    empty: Array  # a read reached no written row

    @property
    def output(self) -> Bits:
        return self.trajectory[-1]

    def found(self, words: Bits) -> Array:
        """Whether each cue ended exactly on its word. An empty read finds nothing."""
        return (self.output == words).all(axis=-1) & ~self.empty
