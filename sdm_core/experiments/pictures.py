"""Store pictures, spoil one, and let iterated reads clean it up."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from sdm_core import bayes
from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits, distance, parse_bits
from sdm_core.errors import InputError
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.picture_task import PictureSettings
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.model import option

READS, TESTED = 6, 200


class Settings(PictureSettings):
    viewing = frozenset({"picture", "from_canvas"})

    erase: Literal["nothing", "top", "bottom", "left", "right"] = option(
        "nothing", "Erase", "Blank a third of the cue."
    )
    canvas: Annotated[str, Field(pattern="^[01]*$", max_length=4096)] = ""  # the drawing in progress
    from_canvas: bool = False  # read from the drawing as it is, not from a spoilt picture

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        return {"from_canvas": False} if {"picture", "noise", "erase"} & set(changes) else {}

    def drawing(self) -> Bits:
        width = self.shape[0] * self.shape[1]
        return parse_bits(self.canvas) if len(self.canvas) == width else np.zeros(width, np.uint8)

    def with_drawing_stored(self) -> Self:
        if not self.drawing().any():
            raise InputError("The canvas is blank. Draw something first.")
        return self.with_imported(PatternSet.of(self.drawing(), shape=self.shape)).changed(canvas="")

    def with_imported(self, new: PatternSet) -> Self:
        """Add pictures, with enough locations for them. Those of another shape take the place of all the others."""
        if new.shape != self.shape:
            return self.changed(own=new, builtin="none", picture=0, locations=max(self.locations, 20 * len(new.labels)))
        own = self.own.followed_by(new) if self.own else new
        return self.changed(own=own, picture=len(self.labels), locations=max(self.locations, 20 * len(own.labels)))

    def with_picture_removed(self) -> Self:
        """Without the chosen picture, if it is one of the visitor's own."""
        index = self.picture - len(self.labels) + (len(self.own.labels) if self.own else 0)
        if self.own is None or index < 0:
            raise InputError("Choose one of your own pictures first.")
        labels = self.own.labels[:index] + self.own.labels[index + 1 :]
        if not labels:
            return self.without_own()
        return self.changed(own=PatternSet.of(np.delete(self.own.bits, index, axis=0), labels, self.shape))

    def without_own(self) -> Self:
        return self.changed(own=None, builtin="digits" if self.builtin == "none" else self.builtin)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The table has a row for each of the first 200 pictures."""

    pictures: Bits
    target: int  # the picture that the film is scored against
    film: Bits  # the cue, then each read that changed it
    empty: bool  # the film ends in an empty read
    recalled: Array


def run(settings: Settings, progress: Progress = quiet) -> Result:
    pictures = settings.pictures()
    memory, tested = settings.memory(pictures), pictures[: max(TESTED, settings.picture + 1)]
    write_all(memory, pictures, pictures, stage(progress, 0, 0.7))
    cues = _erased(settings.noisy(tested), settings)
    cue = settings.drawing() if settings.from_canvas else cues[settings.picture]
    target = int(distance(pictures, cue).argmin()) if settings.from_canvas else settings.picture
    tested, cues = tested[:TESTED], cues[:TESTED]
    every, one = (memory.recall(start, READS, allow_empty=True) for start in (cues, cue))
    recalled = every.found(tested)
    errors = {"cue_errors": distance(cues, tested), "final_errors": distance(every.output, tested)}
    table = tidy([{"picture": settings.labels[:TESTED], **errors, "empty": every.empty, "recalled": recalled}])
    film = one.trajectory[: max(2 - one.empty, len(one.trajectory) - int(one.converged | one.empty))]
    name = f"“{settings.labels[target]}”" + (" (the nearest stored picture)" if settings.from_canvas else "")
    start, end = (count_of(distance(word, pictures[target]), "bit") for word in (cue, film[-1]))
    outcome = (
        "A read reached no written row, so nothing is recalled"
        if one.empty
        else f"After {count_of(len(film) - 1, 'read')} it is {end} off"
    )
    summary = (
        f"The cue is {start} off {name}. {outcome}. {recalled.sum():,} of {len(tested):,} pictures come back exactly."
    )
    if not recalled.all():
        summary += " " + _why_not(settings, pictures, cues[~recalled], np.flatnonzero(~recalled))
    return Result(settings, summary, table, pictures, target, film, bool(one.empty), recalled)


def _why_not(settings: Settings, pictures: Bits, cues: Bits, sources: Array) -> str:
    gaps, width = bayes.distances(cues, pictures), pictures.shape[1]
    if settings.placement == "uniform" and len(pictures) > 1:
        apart = distance(pictures[1:], pictures[:-1]).mean()
        if apart < 0.45 * width:
            alike = f"These pictures are about {apart:.0f} bits apart, where random words are {width / 2:.0f}."
            return f"{alike} So they share uniform rows, and blur together."
    if hopeless := np.count_nonzero((gaps <= gaps[np.arange(len(cues)), sources, None]).sum(axis=1) > 1):
        return f"For {hopeless:,} of the rest, the cue is at least as near to another picture. Less noise would help."
    return "The other cues reach too few of their own picture's rows. Less noise, or more locations, would help."


def _erased(cues: Bits, settings: Settings) -> Bits:
    down, across = ((np.indices(settings.shape) + 0.5) / np.reshape(settings.shape, (2, 1, 1))).reshape(2, -1)
    edge = {"nothing": np.ones_like(down), "top": down, "bottom": 1 - down, "left": across, "right": 1 - across}
    return cues * (edge[settings.erase] > 1 / 3)
