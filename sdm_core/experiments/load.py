"""Recall against load, for a range of radii."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import address_bits_knob, locations_knob, own_address_option, rule_option
from sdm_core.experiments._shared.footprint import scan_bytes
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.one_rule import against_exact, is_exact
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.reuse import recent_curves
from sdm_core.experiments._shared.scores import wrong_share
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.model import knob
from sdm_core.rules import AnyRule, Exact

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
    rule : Rule
        How a counter takes a vote.
    """

    address_bits: int = address_bits_knob(256, 10, 1000)
    locations: int = locations_knob(2000, 100_000)
    words: int = knob(1000, 1, 30_000, "Most words T", "The heaviest load to try.", log=True, is_size=True)
    noise: float = knob(0.0, 0, 0.5, "Noise (share of bits flipped)", "How far each cue is from its word's address.")
    own_address: bool = own_address_option(False)
    rule: AnyRule = rule_option()

    def bytes_needed(self) -> int:
        """Room for one memory and its scan, and for the addresses and the data as they are drawn."""
        counter_bytes = max(3, self.rule.dtype.itemsize)  # exact ones take three while they widen
        for_memory = self.memory_bytes(COLUMNS, counter_bytes) + scan_bytes(self.locations, self.words)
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
    that theory favours at this noise, among those tried. Theory is for exact counters, whatever the rule.

    Measures: ``words_that_fit``, the last load before over 1% of bits are wrong (NaN if the first is too heavy); and at
    the heaviest load, the ``error``, theory's ``best_radius``, and the ``best_error`` that is measured there.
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
    exact_error = np.nan
    if not is_exact(settings.rule):
        exact_error = _errors(settings.changed(rule=Exact()), settings.radius, stage(progress, 0, 0))[-1]
    result_of = partial(_result, settings, expected, exact_error)
    return result_of(run_grid(partial(_errors, settings), [radii], progress, executor, so_far=result_of))


def _result(settings: Settings, expected: Array, exact_error: float, measured: list[Array]) -> Result:
    """The result once the first radii have been ``measured``. The errors at the others are NaN.

    ``exact_error`` is that of exact counters at the chosen radius and the heaviest load, if the rule is another.
    """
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
        return Result(settings, f"Measured so far: {len(measured)} of {len(radii)} radii.", tidy(blocks))

    errors_here = errors[radii.index(settings.radius)]
    fitting = loads[np.logical_and.accumulate(errors_here <= 0.01)]
    found = {
        "words_that_fit": Measure("Words held with 99% right", fitting[-1] if len(fitting) else np.nan, "words"),
        "error": Measure("Bits wrong at the heaviest load", errors_here[-1], SHARE, 1),
        "best_radius": Measure("Best radius, by theory", radii[best[-1]], "bits"),
        "best_error": Measure("Bits wrong at the best radius", errors[best[-1], -1], SHARE, 1),
    }
    return Result(
        settings=settings, summary=_summary(settings, found, exact_error), records=tidy(blocks), headline=found
    )


def _errors(settings: Settings, radius: int, progress: Progress) -> Array:
    """The error at each load. Choosing another radius leaves the curves of the swept ones as they were."""
    at_radius = settings.changed(radius=radius)
    return recent_curves.get(at_radius, partial(_measure, at_radius, progress))


def _measure(settings: Settings, progress: Progress) -> Array:
    """Fill one memory, and stop at each load to read some words back."""
    width = settings.address_bits
    addresses = settings.random_words(settings.words)
    data = addresses if settings.own_address else settings.random_words(settings.words, "data")
    data = data[:, :COLUMNS]
    memory = settings.memory(data_bits=data.shape[1], rule=settings.rule)
    blank = np.zeros((CUES, width), np.uint8)
    noise = Stream(settings.seed, "noise").flip(blank, round(settings.noise * width))  # a 1 for each bit to flip

    errors = []
    stored = 0
    for load in settings.loads():
        writing = stage(progress, stored / settings.words, load / settings.words)
        # Each cue below is the first word of its fortieth. Half a fortieth later, it is written in the middle of it,
        # which is fair to a rule that forgets. Exact counters end the same in any order.
        order = np.roll(np.arange(stored, load), load // (2 * CUES))
        write_all(memory, addresses[order], data[order], writing)
        stored = load
        chosen = np.arange(CUES) * load // CUES  # spread evenly over the stored words
        sums = memory.sums(addresses[chosen] ^ noise)
        errors.append(wrong_share(sums, data[chosen]).mean())
    return np.array(errors)


def _expected_errors(settings: Settings, radius: int, loads: Array) -> Array:
    width = settings.address_bits
    flips = round(settings.noise * width)
    return theory.next_distance(width, settings.locations, radius, loads, flips, settings.own_address) / width


def _summary(settings: Settings, found: Headline, exact_error: float) -> str:
    loads, fitting, error = settings.loads(), found["words_that_fit"], found["error"]
    if np.isnan(fitting.value):
        verdict = f"over 1% of bits are wrong even with {count_of(loads[0], 'word')}"
    elif fitting.value == loads[-1]:
        verdict = f"at least 99% of bits are right at every load tried, up to {fitting}"
    else:
        verdict = f"99% of bits are right with {fitting}, but not with {loads[loads > fitting.value][0]:,}"
    summary = f"At radius {settings.radius}, {verdict}. With {loads[-1]:,} stored, {error} are wrong."
    if not is_exact(settings.rule):
        summary += f" {against_exact(settings.rule, error, replace(error, value=exact_error))}"
    if settings.noise == 0.5:
        return f"{summary} A cue with half its bits flipped is unrelated to its word."
    whose = "theory" if is_exact(settings.rule) else "theory, which is for exact counters,"
    if found["best_radius"].value == settings.radius:
        summary += f" Of the radii tried, {whose} favours this one there."
    else:
        favoured = found["best_radius"].number
        summary += f" Of the radii tried, {whose} favours {favoured} there, with {found['best_error']} measured."
    activated = settings.locations * theory.activation_probability(settings.address_bits, settings.radius)
    if activated < 1:
        summary += f" At radius {settings.radius} a cue reaches less than one row on average."
        summary += " An empty read counts as half wrong."
    return summary
