"""Recall against load, for a range of radii."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import address_bits_knob, locations_knob, own_address_option
from sdm_core.experiments._shared.footprint import scan_bytes
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.scores import wrong_share
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.model import knob

LOADS = 10
RADII = 9
CUES = 40  # read at each load
COLUMNS = 64  # columns of counters do not affect one another, so only the first few are stored

_LARGEST_SHARE = 0.25  # of the rows, that a swept radius activates

PRESETS: dict[str, dict[str, Any]] = {
    "Noisy cues": {"noise": 0.1},
    "A radius too large": {"address_bits": 256, "radius": 124},
}


class Settings(UniformMemorySettings):
    """How far to fill a memory. Its size and the seed are inherited from `UniformMemorySettings`.

    Parameters
    ----------
    words : int
        The heaviest load.
    noise : float
        The share of each cue's bits that are flipped.
    own_address : bool
        Whether each word is stored at its own address.
    """

    address_bits: int = address_bits_knob(256, 10, 1000)
    locations: int = locations_knob(2000, 100_000)
    words: int = knob(1000, 1, 30_000, "Most words T", "The heaviest load to try.", log=True, is_size=True)
    noise: float = knob(0.0, 0, 0.5, "Noise (share of bits flipped)", "How far each cue is from its word's address.")
    own_address: bool = own_address_option(False)

    def bytes_needed(self) -> int:
        """Room for one memory and its scan, and for the addresses and the data as they are drawn."""
        for_memory = self.memory_bytes(COLUMNS, counter_bytes=3) + scan_bytes(self.locations, self.words)
        return for_memory + 3 * self.words * self.address_bits

    def loads(self) -> Array:
        """The numbers of stored words at which the memory is read: up to ten, at equal ratios.

        Examples
        --------
        >>> Settings(words=5120).loads().tolist()
        [10, 20, 40, 80, 160, 320, 640, 1280, 2560, 5120]
        """
        lightest = min(10, self.words)
        return np.unique(np.geomspace(lightest, self.words, LOADS).round().astype(int))

    def radii(self) -> list[int]:
        """The radii to try: ``radius``, and others that activate from about one row to a quarter of all.

        Examples
        --------
        >>> Settings(radius=90).radii()
        [90, 102, ..., 123]
        """
        smallest_share = min(_LARGEST_SHARE, 1 / self.locations)
        shares = np.geomspace(smallest_share, _LARGEST_SHARE, RADII)
        swept = {theory.radius_for(self.address_bits, share) for share in shares}
        return sorted(swept | {self.radius})


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The error at each radius and load.

    The table has a row for each ``radius`` and number of stored ``words``. ``error`` is the measured share of wrong
    bits among the first 64 of each word, and ``theory`` the expected one. ``best`` marks, for each load, the radius
    that theory favours at this noise, among those tried.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Fill a memory at each of several radii, and measure how the error grows with the load.

    A small radius gives a word too few rows, and a large one makes words share too many.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.
    executor : concurrent.futures.Executor, optional
        Where to do the independent parts. The numbers are the same without one.

    Returns
    -------
    Result

    References
    ----------
    Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> run(Settings(words=20)).summary
    'At radius 111, at least 99% of bits are right at every load tried, up to 20 words. ...'
    """
    loads = settings.loads()
    radii = settings.radii()
    expected = np.array([_expected_errors(settings, radius, loads) for radius in radii])  # (radii, loads)
    result_of = partial(_result, settings, expected)
    return result_of(run_grid(partial(_errors, settings), [radii], progress, executor, so_far=result_of))


def _result(settings: Settings, expected: Array, measured: list[list[float]]) -> Result:
    """The result once the first radii have been ``measured``. The errors at the others are NaN."""
    loads = settings.loads()
    radii = settings.radii()
    errors = np.full(expected.shape, np.nan)
    errors[: len(measured)] = measured
    best = expected.argmin(axis=0)  # for each load, an index into the radii
    blocks: list[Block] = [
        {"radius": radius, "words": loads, "error": errors[index], "theory": expected[index], "best": best == index}
        for index, radius in enumerate(radii)
    ]
    if len(measured) < len(radii):
        summary = f"Measured so far: {len(measured)} of {len(radii)} radii."
    else:
        summary = _summary(settings, loads, dict(zip(radii, errors, strict=True)), best_radius=radii[best[-1]])
    return Result(settings=settings, summary=summary, _table=tidy(blocks))


def _errors(settings: Settings, radius: int, progress: Progress) -> list[float]:
    """Fill one memory, and stop at each load to read some words back."""
    width = settings.address_bits
    addresses = settings.random_words(settings.words)
    data = addresses if settings.own_address else settings.random_words(settings.words, "data")
    data = data[:, :COLUMNS]
    memory = settings.changed(radius=radius).memory(data_bits=data.shape[1])
    blank = np.zeros((CUES, width), np.uint8)
    noise = Stream(settings.seed, "noise").flip(blank, round(settings.noise * width))  # a 1 for each bit to flip

    errors = []
    stored = 0
    for load in settings.loads():
        writing = stage(progress, stored / settings.words, load / settings.words)
        write_all(memory, addresses[stored:load], data[stored:load], writing)
        stored = load
        chosen = np.arange(CUES) * load // CUES  # spread evenly over the stored words
        sums = memory.sums(addresses[chosen] ^ noise)
        errors.append(wrong_share(sums, data[chosen]).mean())
    return errors


def _expected_errors(settings: Settings, radius: int, loads: Array) -> Array:
    width = settings.address_bits
    flips = round(settings.noise * width)
    return theory.next_distance(width, settings.locations, radius, loads, flips, settings.own_address) / width


def _summary(settings: Settings, loads: Array, errors_by_radius: dict[int, Array], best_radius: int) -> str:
    """``best_radius`` is what theory favours at the heaviest load."""
    errors = errors_by_radius[settings.radius]
    too_heavy = np.flatnonzero(errors > 0.01)
    if len(too_heavy) == 0:
        verdict = f"at least 99% of bits are right at every load tried, up to {count_of(loads[-1], 'word')}"
    elif too_heavy[0] == 0:
        verdict = f"over 1% of bits are wrong even with {count_of(loads[0], 'word')}"
    else:
        last_good, first_bad = loads[too_heavy[0] - 1], loads[too_heavy[0]]
        verdict = f"99% of bits are right with {count_of(last_good, 'word')}, but not with {first_bad:,}"
    summary = f"At radius {settings.radius}, {verdict}. With {loads[-1]:,} stored, {errors[-1]:.1%} are wrong."
    if settings.noise == 0.5:
        return f"{summary} A cue with half its bits flipped is unrelated to its word."
    if best_radius == settings.radius:
        summary += " Of the radii tried, theory favours this one there."
    else:
        best_error = errors_by_radius[best_radius][-1]
        summary += f" Of the radii tried, theory favours {best_radius} there, with {best_error:.1%} measured."
    activated = settings.locations * theory.activation_probability(settings.address_bits, settings.radius)
    if activated < 1:
        summary += f" At radius {settings.radius} a cue reaches less than one row on average."
        summary += " An empty read counts as half wrong."
    return summary
