"""Delete a share of the locations after writing, and see what is still recalled."""

from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, Bits
from sdm_core.experiments._shared.picture_task import PictureSettings
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.reads import Recall

SHARES = (0, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)  # of the locations, deleted
CUES = 40
SHOWN = 10  # pictures


class Settings(PictureSettings):
    """How much damage to show. The pictures, the noise and the memory are inherited from `PictureSettings`.

    Parameters
    ----------
    deleted : float
        The share of the locations that is deleted.
    """

    deleted: float = knob(
        0.5, 0, 0.99, "Share of locations deleted", "Rows are deleted at random, with their counters."
    )


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """What survives the damage.

    The table has a row for each share that is ``deleted``, with the share of noisy cues ``recalled`` exactly.

    Attributes
    ----------
    pictures : ndarray, shape (shown, bits)
        The first few stored pictures.
    outputs : ndarray, shape (shown, bits)
        What the memory recalls of them at ``settings.deleted``. Blank after an empty read.
    """

    pictures: Bits
    outputs: Bits


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store pictures, delete more and more rows, and read from the same noisy cues each time.

    Each picture is spread over many rows, so recall fades gradually.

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
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> result = run(Settings(locations=500, noise=0.1, deleted=0.5))
    >>> np.array_equal(result.outputs, result.pictures)
    True
    """
    pictures = settings.pictures()
    memory = settings.memory(pictures)
    write_all(memory, pictures, pictures, stage(progress, 0, 0.5))
    targets = pictures[np.arange(CUES) % len(pictures)]
    cues = settings.noisy(targets)

    deletion_order = Stream(settings.seed, "damage").order(memory.locations)
    shares = sorted({*SHARES, settings.deleted})
    reading = stage(progress, 0.5, 1)
    outputs = {}
    recalled = {}
    for share in shares:
        recall = _recall_after_damage(memory, cues, deletion_order, share)
        outputs[share] = np.where(recall.empty[:, None], 0, recall.output)
        recalled[share] = recall.found(targets).mean()
        reading(len(recalled) / len(shares))

    summary = (
        f"With {settings.deleted:.0%} of {memory.locations:,} locations gone, {recalled[settings.deleted]:.0%} of "
        f"{CUES} noisy cues are recalled exactly. The whole memory recalls {recalled[0]:.0%}."
    )
    shown = min(SHOWN, len(pictures))
    return Result(
        settings=settings,
        summary=summary,
        _table=tidy([{"deleted": shares, "recalled": list(recalled.values())}]),
        pictures=pictures[:shown],
        outputs=outputs[settings.deleted][:shown],
    )


def _recall_after_damage(memory: Memory, cues: Bits, deletion_order: Array, share: float) -> Recall:
    assert memory.nearest is not None
    damaged = memory.without(deletion_order[: int(share * memory.locations)])
    nearest = max(1, round(memory.nearest * (1 - share)))  # lost rows are not made up for by farther ones
    return damaged.recall(cues, nearest=min(nearest, damaged.locations), allow_empty=True)
