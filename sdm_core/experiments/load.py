"""Recall against load, for a range of radii."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import address_bits_knob, locations_knob, own_address_option
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import wrong_share
from sdm_core.experiments._shared.sweeping import sweep
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.model import knob

LOADS, RADII, CUES, COLUMNS = 10, 9, 40, 64  # columns do not affect one another, so only the first few are stored


class Settings(UniformMemorySettings):
    address_bits: int = address_bits_knob(256, 10, 1000)
    locations: int = locations_knob(2000, 100_000)
    words: int = knob(1000, 1, 30_000, "Most words T", "The heaviest load to try.", log=True, is_size=True)
    noise: float = knob(0.0, 0, 0.5, "Noise (share of bits flipped)", "How far each cue is from its word's address.")
    own_address: bool = own_address_option(False)

    def bytes_needed(self) -> int:
        return self.memory_bytes(COLUMNS, 3) + 2 * self.words * self.address_bits

    def loads(self) -> Array:
        return np.unique(np.geomspace(min(10, self.words), self.words, LOADS).round().astype(int))

    def radii(self) -> list[int]:
        shares = np.geomspace(min(0.25, 1 / self.locations), 0.25, RADII)
        return sorted({self.radius, *(theory.radius_for(self.address_bits, share) for share in shares)})


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> BaseResult[Settings]:
    """``best`` marks, for each load, the radius that theory favours at this noise."""
    width, loads, radii = settings.address_bits, settings.loads(), settings.radii()
    errors = np.array(sweep(partial(_errors, settings), radii, progress, executor))
    flips = round(settings.noise * width)
    expected = (
        np.array(
            [theory.next_distance(width, settings.locations, r, loads, flips, settings.own_address) for r in radii]
        )
        / width
    )
    best = expected.argmin(axis=0)
    table = tidy(
        {"radius": radius, "words": loads, "error": errors[index], "theory": expected[index], "best": best == index}
        for index, radius in enumerate(radii)
    )
    own = errors[radii.index(settings.radius)]
    held = loads[np.logical_and.accumulate(own <= 0.01)]
    summary = f"At radius {settings.radius}, "
    summary += (
        f"99% of bits are right up to {held[-1]:,} words. "
        if len(held)
        else f"over 1% of bits are wrong even with {loads[0]:,} stored. "
    )
    summary += (
        f"With {loads[-1]:,} stored, {own[-1]:.0%} are wrong. Theory favours radius {radii[best[-1]]} there, "
        f"which measures {errors[best[-1], -1]:.0%}."
    )
    if settings.locations * theory.activation_probability(width, settings.radius) < 1:
        summary += " Your radius seldom reaches a row, and an empty read counts as half wrong."
    return BaseResult(settings, summary, table)


def _errors(settings: Settings, radius: int, progress: Progress) -> list[float]:
    """Fill one memory, and stop at each load to read some words back."""
    addresses = settings.random_words(settings.words)
    data = (addresses if settings.own_address else settings.random_words(settings.words, "data"))[:, :COLUMNS]
    memory, errors, stored = settings.changed(radius=radius).memory(data_bits=data.shape[1]), [], 0
    noise = Stream(settings.seed, "noise").flip(
        np.zeros((CUES, settings.address_bits), np.uint8), round(settings.noise * settings.address_bits)
    )
    for load in settings.loads():
        write_all(
            memory, addresses[stored:load], data[stored:load], stage(progress, stored / len(data), load / len(data))
        )
        stored, chosen = load, np.arange(CUES) * load // CUES
        errors.append(wrong_share(memory.sums(addresses[chosen] ^ noise), data[chosen]).mean())
    return errors
