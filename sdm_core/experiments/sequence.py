"""Kanerva's second demonstration: write each picture at the address of the one before, and replay the chain."""

from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import Progress, quiet, write_all
from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared.picture_task import PictureSettings
from sdm_core.experiments._shared.results import BaseResult, tidy

READS = 7


class Settings(PictureSettings):
    """A chain of pictures. It has only the fields of `PictureSettings`.

    Parameters
    ----------
    picture : int
        Where in the chain the replay starts.
    noise : float
        The share of that first cue's bits that are flipped.
    builtin, own, placement, locations, nearest, seed
        See `PictureSettings`.
    """


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The replay, beside what it should have been.

    The table has a row for each ``read``, where 0 is the cue. It names the ``expected`` picture, and counts the
    ``errors`` in bits.

    Attributes
    ----------
    expected : ndarray, shape (frames, bits)
        The pictures in their true order.
    film : ndarray, shape (frames, bits)
        The cue, then each read. It ends early at an empty read.
    """

    expected: Bits
    film: Bits


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store the pictures as a loop, each pointing to the next, and follow it by using each output as a cue.

    Parameters
    ----------
    settings : Settings
    progress : callable, optional
        Hears the share of the run that is done.

    Returns
    -------
    Result

    References
    ----------
    Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> table = run(Settings(picture=8)).table()
    >>> table.expected[:4].tolist(), table.errors[:4].tolist()
    (['8', '9', '0', '1'], [51, 0, 0, 0])
    """
    pictures = settings.pictures()
    successors = np.roll(pictures, -1, axis=0)
    memory = settings.memory(pictures)
    write_all(memory, pictures, successors, progress)

    frames = [settings.noisy(pictures[settings.picture])]
    for _ in range(READS):
        cue = frames[-1]
        if memory.reached(cue) == 0:
            break
        frames.append(memory.read(cue))
    film = np.array(frames)

    reads = np.arange(len(film))
    order = (settings.picture + reads) % len(pictures)
    expected = pictures[order]
    errors = distance(film, expected)
    table = tidy([{"read": reads, "expected": np.array(settings.labels)[order], "errors": errors}])
    return Result(settings=settings, summary=_summary(settings, errors), _table=table, expected=expected, film=film)


def _summary(settings: Settings, errors: Array) -> str:
    cue_errors = errors[0]
    read_errors = errors[1:]
    summary = (
        f"The cue is {count_of(cue_errors, 'bit')} off “{settings.labels[settings.picture]}”. "
        f"{np.count_nonzero(read_errors == 0)} of {READS} reads give the next picture exactly."
    )
    if len(read_errors) < READS:
        summary += f" Read {len(read_errors) + 1} reached no written row."
    if not read_errors.any():
        return summary
    if settings.placement == "uniform":
        return f"{summary} The pictures are so alike that they share uniform rows, and their successors blur together."
    return f"{summary} A cue was too like another picture."
