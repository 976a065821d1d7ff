"""Delete a share of the locations after writing, and see what is still recalled."""

from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Bits
from sdm_core.experiments._shared.picture_task import PictureSettings
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.model import knob

SHARES = (0, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
CUES, SHOWN = 40, 10


class Settings(PictureSettings):
    deleted: float = knob(
        0.5, 0, 0.99, "Share of locations deleted", "Rows are deleted at random, with their counters."
    )


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    pictures: Bits  # the first few
    outputs: Bits  # what the damaged memory recalls of them; blank after an empty read


def run(settings: Settings, progress: Progress = quiet) -> Result:
    pictures = settings.pictures()
    memory = settings.memory(pictures)
    write_all(memory, pictures, pictures, stage(progress, 0, 0.5))
    targets = pictures[np.arange(CUES) % len(pictures)]
    cues, doomed = settings.noisy(targets), Stream(settings.seed, "damage").order(memory.locations)
    shares, outputs, recalled = sorted({*SHARES, settings.deleted}), {}, {}
    for share in shares:
        damaged = memory.without(doomed[: int(share * memory.locations)])
        nearest = max(1, round(memory.nearest * (1 - share)))  # lost rows are not made up for by farther ones
        recall = damaged.recall(cues, nearest=min(nearest, damaged.locations), allow_empty=True)
        outputs[share] = recall.output * ~recall.empty[:, None]
        recalled[share] = recall.found(targets).mean()
        progress(0.5 + len(outputs) / len(shares) / 2)
    summary = (
        f"With {settings.deleted:.0%} of {memory.locations:,} locations gone, {recalled[settings.deleted]:.0%} of "
    )
    summary += f"{CUES} noisy cues are recalled exactly. The whole memory recalls {recalled[0]:.0%}."
    table, shown = tidy([{"deleted": shares, "recalled": list(recalled.values())}]), min(SHOWN, len(pictures))
    return Result(settings, summary, table, pictures[:shown], outputs[settings.deleted][:shown])
