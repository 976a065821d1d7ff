"""How large a memory does a job need? Advice from theory, and a simulation that checks it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, in_parts, quiet, stage, write_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import format_bytes
from sdm_core.bits import Array
from sdm_core.experiments import capacity
from sdm_core.experiments._shared.fields import address_bits_knob, words_knob
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory, bytes_per_location
from sdm_core.model import knob

CUES = 200
_SIZES = np.unique([float(f"{size:.2g}") for size in np.geomspace(10, 10**9, 130)]).astype(int)


class Design(NamedTuple):
    locations: int
    radius: int


class Settings(SeededSettings):
    address_bits: int = address_bits_knob(256)
    words: int = words_knob(100)
    noise: float = knob(
        0.1, 0, 0.45, "Noise to tolerate (share of bits)", "Cues this far off should still be recalled."
    )
    check: bool = False  # build the advised memory and try it

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        return {"check": False}

    def bytes_needed(self) -> int:
        if not self.check or not (found := designs(self)):
            return 0
        sizes = min(found)._asdict() | {"address_bits": self.address_bits, "words": self.words}
        return capacity.FULL_SIZE.model_copy(update=sizes).bytes_needed()


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The table has the locations that each workable radius needs."""

    design: Design | None
    recalled: float | None  # the share of cues that the check recalled exactly


def designs(settings: Settings) -> list[Design]:
    """For each radius that can do the job, the fewest locations with which it does."""
    width = settings.address_bits
    radii = sorted({theory.radius_for(width, share) for share in np.geomspace(1e-8, 0.5, 40)})
    return [Design(int(_SIZES[ok.argmax()]), radius) for radius in radii if (ok := _suffices(settings, radius)).any()]


def _suffices(settings: Settings, radius: int) -> Array:
    """Theory gives averages, and a design has to serve unlucky words too. Hence the margins: a cue shares eight rows
    with its word, one read removes four fifths of the noise, and the last wrong bit is almost surely put right."""
    width, flips = settings.address_bits, round(settings.noise * settings.address_bits)
    far, near = theory.next_distance(width, _SIZES, radius, settings.words, [[flips], [min(flips, 2)]], False)
    return (_SIZES * theory.overlap(width, radius, flips) >= 8) & (far <= max(flips / 5, 0.01)) & (near <= 0.01)


def run(settings: Settings, progress: Progress = quiet) -> Result:
    found, width = designs(settings), settings.address_bits
    locations, radii = np.array(found, int).reshape(-1, 2).T
    table = tidy([{"radius": radii, "locations": locations, "bytes": locations * bytes_per_location(width, width)}])
    if not found:
        summary = "No memory of up to a billion locations does this. Use longer words, fewer of them, or less noise."
        return Result(settings, summary, table, None, None)
    design, recalled = min(found), None
    summary = f"Use {design.locations:,} locations and radius {design.radius:,}. "
    summary += f"With 8-bit counters that takes {format_bytes(design.locations * bytes_per_location(width, width))}."
    if settings.check:
        recalled = _simulate(settings, design, progress)
        summary += f" Checked by simulation: {recalled:.1%} of {CUES} noisy cues were recalled exactly."
    return Result(settings, summary, table, design, recalled)


def _simulate(settings: Settings, design: Design, progress: Progress) -> float:
    memory = Memory(settings.address_bits, *design, seed=settings.seed)
    words = Stream(settings.seed, "words").words(settings.words, settings.address_bits)
    writing = settings.words / (settings.words + 3 * CUES)
    write_all(memory, words, words, stage(progress, 0, writing))
    targets, right = words[np.arange(CUES) % len(words)], 0
    cues = Stream(settings.seed, "noise").flip(targets, round(settings.noise * settings.address_bits))
    for part in in_parts(memory, CUES, stage(progress, writing, 1)):
        recall = memory.recall(cues[part], allow_empty=True)
        right += int(recall.found(targets[part]).sum())
    return right / CUES
