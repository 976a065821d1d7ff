"""Kanerva's first demonstration: noisy copies of a picture yield the picture, which was never stored."""

from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import Progress, quiet, write_all
from sdm_core._wording import count_of
from sdm_core.bits import Bits, distance
from sdm_core.experiments._shared.fields import Placement, placement_option
from sdm_core.experiments._shared.picture_task import PictureSettings
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.model import knob


class Settings(PictureSettings):
    """How many copies to store. The picture, the noise and the memory are inherited from `PictureSettings`.

    Parameters
    ----------
    copies : int
        Each has its own noise.
    placement : {"uniform", "near"}
        Uniform by default, because locations near the copies would keep their votes apart.
    """

    copies: int = knob(9, 1, 24, "Noisy copies stored", "Each has its own noise. The cue is one more such copy.")
    placement: Placement = placement_option("uniform")


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """What went in, and what came out.

    The table has a row for each ``picture`` (the copies, the cue and the output), with its ``distance`` from the
    prototype. The output's is NaN after an empty read.

    Attributes
    ----------
    prototype : ndarray, shape (bits,)
        The clean picture.
    copies : ndarray, shape (copies, bits)
        The noisy ones that were stored.
    cue : ndarray, shape (bits,)
        One more noisy copy.
    output : ndarray, shape (bits,), or None
        Where iterated reads end. None after an empty read.
    """

    prototype: Bits
    copies: Bits
    cue: Bits
    output: Bits | None


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store noisy copies of a picture, and read from one more.

    The copies share rows. There their noise cancels, and what they have in common adds up.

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
    >>> result = run(Settings())
    >>> print(distance(result.output, result.prototype) < distance(result.copies, result.prototype).min())
    True
    """
    prototype = settings.pictures()[settings.picture]
    noisy = settings.noisy(np.tile(prototype, (settings.copies + 1, 1)))
    cue = noisy[0]
    copies = noisy[1:]
    memory = settings.memory(copies)
    write_all(memory, copies, copies, progress)
    recall = memory.recall(cue, allow_empty=True)
    output = None if recall.empty else recall.output

    flips = distance(cue, prototype)  # the same for every copy
    errors = np.nan if output is None else distance(output, prototype)
    summary = f"Every stored copy is {count_of(flips, 'bit')} off the prototype. "
    if output is None:
        summary += "The read reached no written row, so nothing is recalled."
    elif errors < flips:
        summary += f"The output is {count_of(errors, 'bit')} off: nearer to it than anything that was stored."
    elif distance(copies, output).min() == 0:
        summary += "The output is just one of the copies: their votes did not mix."
    else:
        summary += f"The output is {count_of(errors, 'bit')} off, which is no nearer."

    names = [f"copy {number}" for number in range(1, len(copies) + 1)] + ["cue", "output"]
    distances = np.hstack([distance(copies, prototype), flips, errors])
    return Result(
        settings=settings,
        summary=summary,
        _table=tidy([{"picture": names, "distance": distances}]),
        prototype=prototype,
        copies=copies,
        cue=cue,
        output=output,
    )
