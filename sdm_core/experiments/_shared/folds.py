"""Kanerva's k-fold memory, which predicts the next word of a sequence from the last k."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet, write_all
from sdm_core.bits import Array, Bits
from sdm_core.memory import Memory
from sdm_core.reads import threshold


@dataclass(frozen=True)
class Replay:
    """A sequence as it came back.

    Attributes
    ----------
    film : ndarray, shape (frames, bits)
        The cue, then each read. It ends early at an empty read.
    votes : tuple of ndarray, each shaped (folds in use, bits)
        For each read, the sums of each fold that had a cue.
    """

    film: Bits
    votes: tuple[Array, ...]

    def __post_init__(self) -> None:
        for array in (self.film, *self.votes):
            array.flags.writeable = False

    @property
    def nbytes(self) -> int:
        """The room that it takes."""
        return sum(array.nbytes for array in (self.film, *self.votes))


def stored_in_folds(
    empty: Memory, sequences: Sequence[Bits], count: int, loop: bool = False, progress: Progress = quiet
) -> list[Memory]:
    """So many memories, of which ``empty`` becomes the first. Fold j holds, at each word, the word j steps ahead.

    In a ``loop``, a sequence's first word follows its last.

    Examples
    --------
    >>> empty = Memory.from_addresses(["00", "01", "11"], radius=0)
    >>> first, second = stored_in_folds(empty, [np.array([[0, 0], [0, 1], [1, 1]])], 2)
    >>> first.read("00").tolist(), second.read("00").tolist()
    ([0, 1], [1, 1])
    """
    folds = [empty, *(deepcopy(empty) for _ in range(count - 1))]
    for steps, fold in enumerate(folds, start=1):
        for index, words in enumerate(sequences):
            addresses = words if loop else words[:-steps]
            ahead = np.roll(words, -steps, axis=0)[: len(addresses)]
            write_all(fold, addresses, ahead, nth_of(nth_of(progress, steps - 1, count), index, len(sequences)))
    return folds


def replay(folds: Sequence[Memory], cue: Bits, reads: int) -> Replay:
    """Follow a sequence from one word. A read adds the sums of all folds, where the word j steps back cues fold j.

    A fold takes no part until the replay is long enough to give it a cue. A read is empty if no fold reaches a
    written row.

    References
    ----------
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> words = np.array([[0, 0], [0, 1], [1, 1]])
    >>> folds = stored_in_folds(Memory.from_addresses(words, radius=0), [words], 2)
    >>> replay(folds, words[0], reads=5).film.tolist()
    [[0, 0], [0, 1], [1, 1]]
    """
    film, votes = [cue], []
    for _ in range(reads):
        cued = list(zip(folds, reversed(film), strict=False))
        if not any(fold.reached(word) for fold, word in cued):
            break
        votes.append(np.array([fold.sums(word) for fold, word in cued]))
        film.append(threshold(votes[-1].sum(axis=0)))
    return Replay(np.array(film), tuple(votes))
