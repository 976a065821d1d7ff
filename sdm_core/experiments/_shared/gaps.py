"""Cues of which a part is unknown, and the rest may be noisy. ``known`` is one mask for all; None means no gap."""

import numpy as np

from sdm_core.bits import Array, Bits
from sdm_core.memory import Memory
from sdm_core.reads import Recall


def known_part(words: Bits, known: Array | None) -> Bits:
    """These words without their unknown bits.

    Examples
    --------
    >>> known_part(np.array([1, 0, 1]), np.array([False, True, True])).tolist()
    [0, 1]
    """
    return words if known is None else words[..., known]


def clean_up(memory: Memory, cue: Bits, known: Array | None, reads: int) -> Recall:
    """Iterated reads, two or more, of which only the first leaves out the unknown bits. An empty read ends a path.

    `Memory.recall` would hold the known bits fixed, and so keep their noise.

    Examples
    --------
    >>> memory = Memory.from_addresses(["0000000", "1111111"], nearest=1)
    >>> rows = memory.write(memory.addresses)
    >>> clean_up(memory, np.array([0, 0, 0, 0, 0, 1, 1]), np.arange(7) >= 4, reads=3).output.tolist()
    [1, 1, 1, 1, 1, 1, 1]
    """
    if known is None:
        return memory.recall(cue, reads, allow_empty=True)
    cues = np.atleast_2d(cue)
    empty = np.asarray(memory.reached(cues, known=known)) == 0
    converged = np.zeros(len(cues), bool)
    trajectory = np.stack([cues, cues])
    if len(moving := np.flatnonzero(~empty)):
        later = memory.recall(memory.read(cues[moving], known=known), reads - 1, allow_empty=True)
        trajectory = np.stack([cues] * (1 + len(later.trajectory)))
        trajectory[1:, moving] = later.trajectory
        converged[moving], empty[moving] = later.converged, later.empty
    if cue.ndim == 1:
        return Recall(trajectory[:, 0], converged[0], empty[0])
    return Recall(trajectory, converged, empty)
