"""Delete a share of the locations after writing, and see what is still recalled."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, quiet, stage
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits
from sdm_core.datasets import glyphs
from sdm_core.experiments._shared.measures import SHARE, Measure
from sdm_core.experiments._shared.one_rule import against_exact, is_exact
from sdm_core.experiments._shared.picture_task import PictureSettings, paragraph
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.reads import Recall

SHARES = (0, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)  # of the locations, deleted
CUES = 40
SHOWN = 10  # built-in pictures, after the visitor's own

PRESETS: dict[str, dict[str, Any]] = {"Delete 99%": {"deleted": 0.99}}


class Settings(PictureSettings):
    """How much damage to show. The pictures, the noise, the memory and its rule are inherited from `PictureSettings`.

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

    The table has a row for each share that is ``deleted``, with the share of noisy cues ``recalled`` exactly. Shares
    are those of whole rows, of which at least one is kept.

    Measures: ``recalled`` after the chosen damage, and ``recalled_undamaged``, as shares of the cues.

    Attributes
    ----------
    labels : tuple of str
        The names of the pictures on show: the visitor's own, and then the first few built-in ones.
    pictures : ndarray, shape (shown, bits)
        Those pictures.
    outputs : ndarray, shape (shown, bits)
        What the memory recalls of them at ``settings.deleted``. Blank after an empty read.
    empty : ndarray of bool, shape (shown,)
        Which of those reads were empty.
    deleted : float
        The share of whole rows that ``settings.deleted`` comes to.
    """

    labels: tuple[str, ...]
    pictures: Bits
    outputs: Bits
    empty: Array
    deleted: float


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store pictures, delete more and more rows, and read from the same noisy cues each time.

    Each picture is spread over many rows, so recall fades gradually.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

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
    memory = settings.memory_holding(pictures, CUES, stage(progress, 0, 0.5))
    builtin_count = len(glyphs.labels(settings.builtin))
    own_first = np.roll(np.arange(len(pictures)), -builtin_count)
    sources = np.resize(own_first, CUES)  # the pictures take turns
    targets = pictures[sources]
    cues = settings.noisy(targets)

    deletion_order = Stream(settings.seed, "damage").order(memory.locations)
    lost_now = _rows_lost(settings.deleted, memory)
    losses = sorted({lost_now, *(_rows_lost(share, memory) for share in SHARES)})
    reading = stage(progress, 0.5, 0.9)
    recalls = {}
    for lost in losses:
        recalls[lost] = _recall_after_damage(memory, cues, deletion_order[:lost])
        reading(len(recalls) / len(losses))
    recalled = {lost: recall.found(targets).mean() for lost, recall in recalls.items()}

    found = {
        "recalled": Measure("Cues recalled exactly", recalled[lost_now], SHARE),
        "recalled_undamaged": Measure("Cues recalled with no damage", recalled[0], SHARE),
    }
    exactly = found["recalled"]
    if not is_exact(settings.rule):
        exact = settings.with_exact_counters().memory_holding(pictures, CUES, stage(progress, 0.9, 1))
        recall = _recall_after_damage(exact, cues, deletion_order[:lost_now])
        exactly = replace(exactly, value=recall.found(targets).mean())

    deleted = lost_now / memory.locations
    under_rule = "" if is_exact(settings.rule) else " under that rule"
    summary = paragraph(
        f"With {deleted:.0%} of {count_of(memory.locations, 'location')} gone, {found['recalled']} of {CUES} "
        f"{'noisy' if settings.flips else 'clean'} cues are recalled exactly.",
        against_exact(settings.rule, found["recalled"], exactly),
        f"The whole memory recalls {found['recalled_undamaged']}{under_rule}." if lost_now else "",
        f"The cues come from {CUES} of the {len(pictures):,} stored pictures." if len(pictures) > CUES else "",
        settings.about_sizes(memory),
    )
    shown = sources[: len(pictures) - builtin_count + min(SHOWN, builtin_count)]
    empty = recalls[lost_now].empty[: len(shown)]
    labels = settings.labels
    return Result(
        settings=settings,
        summary=summary,
        records=tidy([{"deleted": np.array(losses) / memory.locations, "recalled": list(recalled.values())}]),
        headline=found,
        labels=tuple(labels[index] for index in shown),
        pictures=pictures[shown],
        outputs=np.where(empty[:, None], 0, recalls[lost_now].output[: len(shown)]),
        empty=empty,
        deleted=deleted,
    )


def _rows_lost(share: float, memory: Memory) -> int:
    """The nearest whole number of rows. At least one is kept."""
    return min(round(share * memory.locations), memory.locations - 1)


def _recall_after_damage(memory: Memory, cues: Bits, lost_rows: Array) -> Recall:
    assert memory.nearest is not None
    damaged = memory.without(lost_rows)
    share_left = damaged.locations / memory.locations
    nearest = max(1, round(memory.nearest * share_left))  # lost rows are not made up for by farther ones
    return damaged.recall(cues, nearest=nearest, allow_empty=True)
