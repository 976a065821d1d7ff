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
    copies: int = knob(9, 1, 24, "Noisy copies stored", "Each has its own noise. The cue is one more such copy.")
    placement: Placement = placement_option("uniform")


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    prototype: Bits
    copies: Bits
    cue: Bits
    output: Bits | None  # None after an empty read


def run(settings: Settings, progress: Progress = quiet) -> Result:
    prototype = settings.pictures()[settings.picture]
    noisy = settings.noisy(np.tile(prototype, (settings.copies + 1, 1)))
    cue, copies = noisy[0], noisy[1:]
    memory = settings.memory(copies)
    write_all(memory, copies, copies, progress)
    recall = memory.recall(cue, allow_empty=True)
    output, each = None if recall.empty else recall.output, distance(cue, prototype)
    summary, error = f"Every stored copy is {count_of(each, 'bit')} off the prototype. ", np.nan
    if output is None:
        summary += "The read reached no written row, so nothing is recalled."
    elif (error := distance(output, prototype)) < each:
        summary += f"The output is {count_of(error, 'bit')} off: nearer to it than anything that was stored."
    elif not distance(copies, output).min():
        summary += "The output is just one of the copies: their votes did not mix."
    else:
        summary += f"The output is {count_of(error, 'bit')} off, which is no nearer."
    names = [*(f"copy {number + 1}" for number in range(len(copies))), "cue", "output"]
    table = tidy([{"picture": names, "distance": [*distance(copies, prototype), each, error]}])
    return Result(settings, summary, table, prototype, copies, cue, output)
