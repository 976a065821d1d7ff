"""Does a read bring a noisy cue nearer to its word? New distance against old, and iterated reads."""

from dataclasses import dataclass

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, in_parts, quiet, stage, sums_of_all, write_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, distance
from sdm_core.experiments._shared.fields import own_address_option, words_knob
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import wrong_share
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.model import knob

POINTS, PATHS, READS = 17, 16, 8
PUBLISHED_CRITICAL_DISTANCE = 209  # Kanerva's estimate for FULL_SIZE


class Settings(UniformMemorySettings):
    words: int = words_knob(100)
    own_address: bool = own_address_option(True)
    cues: int = knob(100, 1, 500, "Cues at each distance", "More cues give a steadier curve.")

    def bytes_needed(self) -> int:
        busiest = 1.5 * self.words * theory.activation_probability(self.address_bits, self.radius) + 30
        room = 1 if min(busiest, self.words) < 128 else 3 if self.words < 2**15 else 6  # exact counters may widen
        return self.memory_bytes(self.address_bits, room) + (2 * self.words + 40 * self.cues) * self.address_bits

    @property
    def is_full_size(self) -> bool:
        return all(
            getattr(self, name) == getattr(FULL_SIZE, name) for name in ("address_bits", "locations", "radius", "words")
        )


FULL_SIZE = Settings(address_bits=1000, locations=10**6, radius=451, words=10**4)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    critical: float  # by theory
    measured_critical: float
    paths: Array  # (reads + 1, cues): the distance from the word after each read; no paths for independent data


def run(settings: Settings, progress: Progress = quiet) -> Result:
    width, noise = settings.address_bits, Stream(settings.seed, "noise")
    addresses = settings.random_words(settings.words)
    data = addresses if settings.own_address else settings.random_words(settings.words, "data")
    memory, writing = settings.memory(), settings.words / (settings.words + POINTS * settings.cues + PATHS * READS)
    write_all(memory, addresses, data, stage(progress, 0, writing))

    before = np.unique(2 * np.linspace(0, width // 4, POINTS).astype(int))
    after, pace = np.zeros(len(before)), np.linspace(writing, 0.98, len(before) + 1)
    for point, flips in enumerate(before):
        chosen = (point * settings.cues + np.arange(settings.cues)) % settings.words
        sums = sums_of_all(memory, noise.flip(addresses[chosen], flips), stage(progress, *pace[point : point + 2]))
        after[point] = width * wrong_share(sums, data[chosen]).mean()

    paths = np.zeros((READS + 1, PATHS * settings.own_address), int)
    targets = addresses[np.arange(paths.shape[1]) % settings.words]
    cues = noise.flip(targets, np.linspace(width / 32, width * 0.4, len(targets)).astype(int))
    for part in in_parts(memory, len(cues), stage(progress, 0.98, 1)):
        path = distance(memory.recall(cues[part], READS, allow_empty=True).trajectory, targets[part])
        paths[:, part] = np.pad(path, ((0, READS + 1 - len(path)), (0, 0)), mode="edge")

    size = width, settings.locations, settings.radius, settings.words
    critical, measured = theory.critical_distance(*size, settings.own_address), theory.crossing(width, before, after)
    expected = theory.next_distance(*size, before, settings.own_address)
    table = tidy([{"old_distance": before, "new_distance": after, "theory": expected}])
    return Result(settings, _summary(settings, critical, measured, paths, after[0]), table, critical, measured, paths)


def _summary(settings: Settings, critical: float, measured: float, paths: Array, at_best: float) -> str:
    def told(distance: float) -> str:
        return f"{distance:.0f} bits{' or more' * (distance == settings.address_bits / 2)}"

    share = theory.activation_probability(settings.address_bits, settings.radius)
    summary = f"The critical distance is {told(critical)} by theory, and {told(measured)} as measured."
    if share * settings.locations < 1:
        summary += " This radius seldom reaches a row, and an empty read counts as a guess: half its bits are wrong."
    elif settings.words == 1:
        summary += " With one word stored, any read that reaches it returns it."
    elif share > 0.5:
        summary += " This radius activates most rows, so every read returns much the same blend of all words."
    elif not critical and share * settings.locations < 5:
        summary += " This radius activates so few rows that even a near cue often misses its word's."
    elif not critical:
        summary += f" The memory is overloaded: even a perfect cue leaves {at_best:.0f} bits wrong."
    if paths.size:
        summary += (
            f" {np.count_nonzero(paths[-1] == 0)} of {paths.shape[1]} cues reach their word within {READS} reads."
        )
    if settings.is_full_size:
        summary += f" Kanerva's published estimate is {PUBLISHED_CRITICAL_DISTANCE}."
        unrelated, own = (theory.critical_distance(1000, 10**6, 451, 10**4, pull) for pull in (False, True))
        summary += f" It understates the noise from other words, which alone gives {unrelated:.0f}, and leaves out "
        summary += f"their pull toward the cue, which raises that to {own:.0f} for words at their own address."
    return summary
