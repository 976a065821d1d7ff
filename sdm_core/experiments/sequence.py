"""Kanerva's second demonstration: write each picture at the address of the one before, and replay the chain."""

from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import Progress, quiet, write_all
from sdm_core._wording import count_of
from sdm_core.bits import Bits, distance
from sdm_core.experiments._shared.picture_task import PictureSettings
from sdm_core.experiments._shared.results import BaseResult, tidy

READS = 7


class Settings(PictureSettings):
    pass


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    expected: Bits
    film: Bits  # the cue, then each read


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """The last picture leads back to the first."""
    pictures = settings.pictures()
    memory = settings.memory(pictures)
    write_all(memory, pictures, np.roll(pictures, -1, axis=0), progress)
    film = [settings.noisy(pictures[settings.picture])]
    while len(film) <= READS and memory.reached(film[-1]):
        film.append(memory.read(film[-1]))
    order = (settings.picture + np.arange(len(film))) % len(pictures)
    errors = distance(np.array(film), pictures[order])
    summary = f"The cue is {count_of(errors[0], 'bit')} off “{settings.labels[order[0]]}”. "
    summary += f"{np.count_nonzero(errors[1:] == 0)} of {READS} reads give the next picture exactly."
    summary += "" if len(film) > READS else f" Read {len(film)} reached no written row."
    if errors[1:].any():
        uniform = "The pictures are so alike that they share uniform rows, and their successors blur together."
        summary += " " + (uniform if settings.placement == "uniform" else "A cue was too like another picture.")
    table = tidy([{"read": np.arange(len(film)), "expected": np.array(settings.labels)[order], "errors": errors}])
    return Result(settings, summary, table, pictures[order], np.array(film))
