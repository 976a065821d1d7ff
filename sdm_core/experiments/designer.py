"""How large a memory does a job need? Advice from theory, and a simulation that checks it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, in_parts, quiet, stage, write_all
from sdm_core._engine.storage import bytes_per_location
from sdm_core._engine.streams import Stream
from sdm_core._wording import format_bytes
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import address_bits_knob, words_knob
from sdm_core.experiments._shared.footprint import filled_memory_bytes
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob

CUES = 200  # in the simulation

# The numbers of locations to choose from, each rounded to two digits.
_SIZES = np.unique([float(f"{size:.2g}") for size in np.geomspace(10, 10**9, 130)]).astype(int)

# Theory gives averages, and a design has to serve unlucky words too. Hence these margins.
_FEWEST_SHARED_ROWS = 8  # between a noisy cue and its word
_NOISE_REDUCTION = 5  # one read divides the noise by this
_NEARLY_THERE = 2  # bits; from here, one read almost surely finds the word
_NEGLIGIBLE = 0.01  # wrong bits, on average


class Design(NamedTuple):
    """A size of memory. Designs sort by their locations, so the least is the cheapest.

    Attributes
    ----------
    locations, radius : int
        M and r.

    Examples
    --------
    >>> min(Design(locations=5000, radius=105), Design(locations=2000, radius=111))
    Design(locations=2000, radius=111)
    """

    locations: int
    radius: int


class Settings(SeededSettings):
    """The job that a memory has to do. ``seed``, from `SeededSettings`, matters only to the simulation.

    Parameters
    ----------
    address_bits : int
        The word length.
    words : int
        How many random words it has to hold.
    noise : float
        The share of a cue's bits that may be wrong.
    check : bool
        Whether to build the advised memory and try it.
    """

    address_bits: int = address_bits_knob(256)
    words: int = words_knob(100)
    noise: float = knob(
        0.1, 0, 0.45, "Noise to tolerate (share of bits)", "Cues this far off should still be recalled."
    )
    check: bool = False

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Any change turns the check off, since the new design may be huge."""
        return {"check": False}

    def bytes_needed(self) -> int:
        """Room for the simulation, if there is one."""
        found = designs(self) if self.check else []
        if not found:
            return 0
        best = min(found)
        for_memory = filled_memory_bytes(self.address_bits, best.locations, best.radius, self.words)
        return for_memory + (2 * self.words + 20 * CUES) * self.address_bits


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The advice.

    The table has a row for each ``radius`` that can do the job, with the ``locations`` and ``bytes`` that it needs.

    Attributes
    ----------
    design : Design or None
        The one with the fewest locations. None if a billion are too few.
    recalled : float or None
        The share of cues that the check recalled exactly. None without a check.
    """

    design: Design | None
    recalled: float | None


def designs(settings: Settings) -> list[Design]:
    """Find, for each radius that can do the job, the fewest locations with which it does.

    Parameters
    ----------
    settings : Settings

    Returns
    -------
    list of Design
        By rising radius. Empty if no memory of up to a billion locations will do.

    Examples
    --------
    >>> min(designs(Settings(words=10))) < min(designs(Settings(words=100)))
    True
    """
    radii = {theory.radius_for(settings.address_bits, share) for share in np.geomspace(1e-8, 0.5, 40)}
    found = []
    for radius in sorted(radii):
        sizes = _sizes_that_suffice(settings, radius)
        if len(sizes) > 0:
            found.append(Design(locations=int(sizes[0]), radius=radius))
    return found


def _sizes_that_suffice(settings: Settings, radius: int) -> Array:
    width = settings.address_bits
    flips = round(settings.noise * width)
    cue_distances = [[flips], [min(flips, _NEARLY_THERE)]]  # as a column, so that each meets every size
    after_first_read, after_last_read = theory.next_distance(
        width, _SIZES, radius, settings.words, cue_distances, autoassociative=False
    )
    shares_enough_rows = _SIZES * theory.overlap(width, radius, flips) >= _FEWEST_SHARED_ROWS
    removes_most_noise = after_first_read <= max(flips / _NOISE_REDUCTION, _NEGLIGIBLE)
    ends_on_the_word = after_last_read <= _NEGLIGIBLE
    return _SIZES[shares_enough_rows & removes_most_noise & ends_on_the_word]


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Advise on the smallest memory that holds the words and recalls them from noisy cues.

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
    >>> run(Settings(words=10, check=True)).recalled > 0.95
    True
    """
    found = designs(settings)
    bytes_each = bytes_per_location(settings.address_bits, settings.address_bits)
    radii = np.array([design.radius for design in found], int)
    locations = np.array([design.locations for design in found], int)
    table = tidy([{"radius": radii, "locations": locations, "bytes": locations * bytes_each}])
    if not found:
        summary = "No memory of up to a billion locations does this. Use longer words, fewer of them, or less noise."
        return Result(settings=settings, summary=summary, _table=table, design=None, recalled=None)

    best = min(found)
    summary = (
        f"Use {best.locations:,} locations and radius {best.radius:,}. "
        f"With 8-bit counters that takes {format_bytes(best.locations * bytes_each)}."
    )
    recalled = None
    if settings.check:
        recalled = _simulate(settings, best, progress)
        summary += f" Checked by simulation: {recalled:.1%} of {CUES} noisy cues were recalled exactly."
    return Result(settings=settings, summary=summary, _table=table, design=best, recalled=recalled)


def _simulate(settings: Settings, design: Design, progress: Progress) -> float:
    """The share of noisy cues that a real memory of this design recalls exactly."""
    memory = Memory(settings.address_bits, design.locations, design.radius, seed=settings.seed)
    words = Stream(settings.seed, "words").words(settings.words, settings.address_bits)
    writing_share = settings.words / (settings.words + 3 * CUES)  # a cue takes about three reads
    write_all(memory, words, words, stage(progress, 0, writing_share))

    targets = words[np.arange(CUES) % len(words)]
    cues = Stream(settings.seed, "noise").flip(targets, round(settings.noise * settings.address_bits))
    recalled = 0
    for part in in_parts(memory, CUES, stage(progress, writing_share, 1)):
        recall = memory.recall(cues[part], allow_empty=True)
        recalled += int(recall.found(targets[part]).sum())
    return recalled / CUES
