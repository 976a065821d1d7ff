"""How large a memory does a job need? Advice from theory, and a simulation that checks it."""

from dataclasses import dataclass
from math import factorial
from typing import Any, NamedTuple

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core._engine.storage import bytes_per_location
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, format_bytes
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import address_bits_knob, words_knob
from sdm_core.experiments._shared.footprint import filled_memory_bytes
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.recalling import share_recalled
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob

CUES = 200  # in the simulation
TARGET = 0.95  # the share of them that a design has to recall

PRESETS: dict[str, dict[str, Any]] = {
    "10,000 long words": {"address_bits": 1000, "words": 10_000},
    "Too much to ask": {"address_bits": 32, "noise": 0.3},
}

# The numbers of locations to choose from, each rounded to two digits.
_SIZES = np.unique([float(f"{size:.2g}") for size in np.geomspace(10, 10**9, 130)]).astype(int)

# Theory gives averages, and a design has to serve unlucky words too. Hence these margins.
_FEWEST_SHARED_ROWS = 8  # between a noisy cue and its word
_NOISE_REDUCTION = 5  # one read divides the noise by this
_NEARLY_THERE = 2  # bits; from here, one read almost surely finds the word
_NEGLIGIBLE = 0.01  # wrong bits, on average
_RIVAL_CHANCE = 0.002  # that another word lies nearer to a cue than a design allows for
_MOST_RIVALS = 3  # that the cue's word has to outvote together, or reads may settle on a blend with them
_LEAD = 1.5  # over those rivals, in square roots of shared rows. By chance, each root varies by about ½.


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
        return {"check": False} if changes else {}

    @property
    def flips(self) -> int:
        """How many of a cue's bits are wrong."""
        return round(self.noise * self.address_bits)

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

    Measures: the advised ``locations`` and ``radius``, and the ``bytes`` that they take; with ``check``, also the share
    ``recalled``. All are NaN if no memory can be advised.
    """

    @property
    def design(self) -> Design | None:
        """The one with the fewest locations. None if a billion are too few."""
        locations, radius = self.measures["locations"], self.measures["radius"]
        return None if np.isnan(locations) else Design(int(locations), int(radius))

    @property
    def recalled(self) -> float | None:
        """The share of cues that the check recalled exactly. None without a check."""
        recalled = self.measures.get("recalled", np.nan)
        return None if np.isnan(recalled) else recalled

    @property
    def passed(self) -> bool | None:
        """Whether the check recalled at least 95% of its cues. None without a check."""
        return None if self.recalled is None else self.recalled >= TARGET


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
    rival_distances = _rival_distances(settings)
    found = []
    for radius in sorted(radii):
        sizes = _sizes_that_suffice(settings, radius, rival_distances)
        if len(sizes) > 0:
            found.append(Design(locations=int(sizes[0]), radius=radius))
    return found


def _sizes_that_suffice(settings: Settings, radius: int, rival_distances: list[int]) -> Array:
    width = settings.address_bits
    flips = settings.flips
    cue_distances = [[flips], [min(flips, _NEARLY_THERE)]]  # as a column, so that each meets every size
    # The other words' pull toward the cue protects its right bits, but also holds its wrong ones. Allow for the worse.
    after_first_read, after_last_read = np.maximum(
        theory.next_distance(width, _SIZES, radius, settings.words, cue_distances, autoassociative=False),
        theory.next_distance(width, _SIZES, radius, settings.words, cue_distances, autoassociative=True),
    )
    own_rows = _SIZES * theory.overlap(width, radius, flips)
    rival_rows = _SIZES * sum(theory.overlap(width, radius, distance) for distance in rival_distances)
    shares_enough_rows = own_rows >= _FEWEST_SHARED_ROWS
    outvotes_rivals = np.sqrt(own_rows) - np.sqrt(rival_rows) >= _LEAD
    removes_most_noise = after_first_read <= max(flips / _NOISE_REDUCTION, _NEGLIGIBLE)
    ends_on_the_word = after_last_read <= _NEGLIGIBLE
    return _SIZES[shares_enough_rows & outvotes_rivals & removes_most_noise & ends_on_the_word]


def _rival_distances(settings: Settings) -> list[int]:
    """How near to a cue the nearest few of the other words come, with bad luck.

    The formula for one read spreads the noise evenly over all other words. But a few that happen to lie near can
    draw the cue to themselves or to a blend, and further reads do not undo that.
    """
    others = settings.words - 1
    ranks = range(1, min(others, _MOST_RIVALS) + 1)
    # Within a distance where x words are expected, k of them lie with a chance of about x^k / k!.
    expected = [(_RIVAL_CHANCE * factorial(k)) ** (1 / k) for k in ranks]
    return [theory.radius_for(settings.address_bits, x / others) for x in expected]


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Advise on the smallest memory that holds the words and recalls them from noisy cues.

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
    Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> run(Settings(words=10, check=True)).passed
    True
    """
    found = designs(settings)
    bytes_each = bytes_per_location(settings.address_bits, settings.address_bits)
    radii = np.array([design.radius for design in found], int)
    locations = np.array([design.locations for design in found], int)
    table = tidy([{"radius": radii, "locations": locations, "bytes": locations * bytes_each}])
    best = min(found, default=None)
    size, radius = best or (np.nan, np.nan)
    headline = {
        "locations": Measure("Locations needed", size, "locations"),
        "radius": Measure("Radius advised", radius, "bits"),
        "bytes": Measure("Room needed", size * bytes_each, "bytes"),
    }
    if settings.check:
        recalled = _simulate(settings, best, progress) if best else np.nan
        headline["recalled"] = Measure("Cues recalled in the check", recalled, SHARE, 1)
    summary = _advice(settings, headline) if best else _why_none(settings)
    return Result(settings=settings, summary=summary, records=table, headline=headline)


def _advice(settings: Settings, headline: Headline) -> str:
    cues = f"cues that are {count_of(settings.flips, 'bit')} off" if settings.flips else "exact cues"
    advice = (
        f"Use {headline['locations']} and radius {headline['radius'].number} "
        f"to recall at least {TARGET:.0%} of {cues}. "
        f"With 8-bit counters that takes {format_bytes(headline['bytes'].value)}."
    )
    if not settings.check:
        return advice
    recalled = headline["recalled"]
    verdict = "passed" if recalled.value >= TARGET else "failed"
    return f"{advice} The check {verdict}: a simulation recalled {round(recalled.value * CUES)} of {CUES} ({recalled})."


def _why_none(settings: Settings) -> str:
    remedies = "longer words or fewer of them" if settings.flips == 0 else "longer words, fewer of them, or less noise"
    if any(distance <= settings.flips for distance in _rival_distances(settings)):
        reason = "another word may lie as near to a cue as its own"
    else:
        reason = "even a billion locations leave too little margin"
    return f"No memory can be advised: {reason}. Use {remedies}."


def _simulate(settings: Settings, design: Design, progress: Progress) -> float:
    """The share of noisy cues that a real memory of this design recalls exactly."""
    memory = Memory(settings.address_bits, design.locations, design.radius, seed=settings.seed)
    words = Stream(settings.seed, "words").words(settings.words, settings.address_bits)
    writing_share = settings.words / (settings.words + 3 * CUES)  # a cue takes about three reads
    write_all(memory, words, words, stage(progress, 0, writing_share))

    targets = words[np.arange(CUES) % len(words)]
    cues = Stream(settings.seed, "noise").flip(targets, settings.flips)
    return share_recalled(memory, cues, targets, stage(progress, writing_share, 1))
