"""Does a read bring a noisy cue nearer to its word? New distance against old, and iterated reads."""

from dataclasses import dataclass

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, in_parts, quiet, stage, sums_of_all, write_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared.fields import own_address_option, words_knob
from sdm_core.experiments._shared.footprint import filled_memory_bytes
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import wrong_share
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.memory import Memory
from sdm_core.model import knob

POINTS = 17  # distances at which one read is measured
PATHS = 16  # cues that are followed through iterated reads
READS = 8  # for each of those
PUBLISHED_CRITICAL_DISTANCE = 209  # Kanerva's estimate for FULL_SIZE

_PATHS_BEGIN = 0.98  # the share of a run that is done by then


class Settings(UniformMemorySettings):
    """A uniform memory and its load. The memory's size and the seed are inherited from `UniformMemorySettings`.

    Parameters
    ----------
    words : int
        How many random words are stored.
    own_address : bool
        Whether each word is stored at its own address, which iterated reads need.
    cues : int
        How many cues are read at each distance.
    """

    words: int = words_knob(100)
    own_address: bool = own_address_option(True)
    cues: int = knob(100, 1, 500, "Cues at each distance", "More cues give a steadier curve.")

    def bytes_needed(self) -> int:
        """Room for the memory, the words and the cues."""
        for_memory = filled_memory_bytes(self.address_bits, self.locations, self.radius, self.words)
        return for_memory + (2 * self.words + 40 * self.cues) * self.address_bits

    @property
    def is_full_size(self) -> bool:
        """Whether this is the memory and the load for which Kanerva published a critical distance."""
        sizes = ("address_bits", "locations", "radius", "words")
        return all(getattr(self, name) == getattr(FULL_SIZE, name) for name in sizes)


FULL_SIZE = Settings(address_bits=1000, locations=10**6, radius=451, words=10**4)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """What one read does to a cue's distance, and where iterated reads lead.

    The table has a row for each ``old_distance`` of a cue from its word's address. ``new_distance`` is the mean
    distance of the output from the word's data, and ``theory`` is what the formula expects.

    Attributes
    ----------
    critical, measured_critical : float
        The distance beyond which a read moves away from the word: by theory, and as measured.
    paths : ndarray, shape (reads + 1, cues)
        Each cue's distance from its word, at the start and after each read. There are no cues unless words are stored
        at their own address.
    """

    critical: float
    measured_critical: float
    paths: Array


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Fill a memory, read it from cues at many distances, and find the critical distance.

    Inside that distance a read improves the average cue, so that reading again can lead to the word.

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
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> table = run(Settings(words=10, cues=5)).table().set_index("old_distance")
    >>> print(table.new_distance[16])  # one read puts 16 wrong bits right
    0.0
    """
    width = settings.address_bits
    addresses = settings.random_words(settings.words)
    data = addresses if settings.own_address else settings.random_words(settings.words, "data")
    memory = settings.memory()
    writing_share = settings.words / (settings.words + POINTS * settings.cues + PATHS * READS)
    write_all(memory, addresses, data, stage(progress, 0, writing_share))

    noise = Stream(settings.seed, "noise")
    before = np.unique(2 * np.linspace(0, width // 4, POINTS).astype(int))  # even ones, or the curve would zigzag
    after = np.zeros(len(before))
    done = np.linspace(writing_share, _PATHS_BEGIN, len(before) + 1)
    for point, flips in enumerate(before):
        chosen = (point * settings.cues + np.arange(settings.cues)) % settings.words  # the words take turns
        cues = noise.flip(addresses[chosen], flips)
        sums = sums_of_all(memory, cues, stage(progress, done[point], done[point + 1]))
        after[point] = width * wrong_share(sums, data[chosen]).mean()

    if settings.own_address:
        paths = _paths(memory, addresses, noise, stage(progress, _PATHS_BEGIN, 1))
    else:
        paths = np.zeros((READS + 1, 0), int)

    critical = _critical_distance(settings, settings.own_address)
    measured = theory.crossing(width, before, after)
    expected = theory.next_distance(
        width, settings.locations, settings.radius, settings.words, before, settings.own_address
    )
    return Result(
        settings=settings,
        summary=_summary(settings, critical, measured, paths, errors_at_best=after[0]),
        _table=tidy([{"old_distance": before, "new_distance": after, "theory": expected}]),
        critical=critical,
        measured_critical=measured,
        paths=paths,
    )


def _paths(memory: Memory, words: Bits, noise: Stream, progress: Progress) -> Array:
    """Follow cues, from a little noise to a lot, through iterated reads."""
    width = memory.address_bits
    targets = words[np.arange(PATHS) % len(words)]
    flips = np.linspace(width / 32, width * 0.4, PATHS).astype(int)
    cues = noise.flip(targets, flips)
    paths = np.zeros((READS + 1, PATHS), int)
    for part in in_parts(memory, PATHS, progress):
        trajectory = memory.recall(cues[part], READS, allow_empty=True).trajectory
        distances = distance(trajectory, targets[part])
        paths[: len(distances), part] = distances
        paths[len(distances) :, part] = distances[-1]  # cues that settle early stay where they are
    return paths


def _critical_distance(settings: Settings, own_address: bool) -> float:
    return theory.critical_distance(
        settings.address_bits, settings.locations, settings.radius, settings.words, own_address
    )


def _summary(settings: Settings, critical: float, measured: float, paths: Array, errors_at_best: float) -> str:
    by_theory = _in_bits(critical, settings.address_bits)
    as_measured = _in_bits(measured, settings.address_bits)
    sentences = [f"The critical distance is {by_theory} by theory, and {as_measured} as measured."]
    if caveat := _caveat(settings, critical, errors_at_best):
        sentences.append(caveat)
    if settings.own_address:
        arrived = np.count_nonzero(paths[-1] == 0)
        sentences.append(f"{arrived} of {PATHS} cues reach their word within {READS} reads.")
    if settings.is_full_size:
        unrelated = _critical_distance(settings, own_address=False)
        own = _critical_distance(settings, own_address=True)
        sentences.append(
            f"Kanerva's published estimate is {PUBLISHED_CRITICAL_DISTANCE}. "
            f"It understates the noise from other words, which alone gives {unrelated:.0f}, and leaves out "
            f"their pull toward the cue, which raises that to {own:.0f} for words at their own address."
        )
    return " ".join(sentences)


def _in_bits(critical: float, width: int) -> str:
    """Half the word length stands for a curve that never crosses."""
    return f"{critical:.0f} bits or more" if critical == width / 2 else f"{critical:.0f} bits"


def _caveat(settings: Settings, critical: float, errors_at_best: float) -> str | None:
    """Why the curve looks odd, if it does."""
    share = theory.activation_probability(settings.address_bits, settings.radius)
    activated = share * settings.locations
    if activated < 1:
        return "This radius seldom reaches a row, and an empty read counts as a guess: half its bits are wrong."
    if settings.words == 1:
        return "With one word stored, any read that reaches it returns it."
    if share > 0.5:
        return "This radius activates most rows, so every read returns much the same blend of all words."
    if critical == 0 and activated < 5:
        return "This radius activates so few rows that even a near cue often misses its word's."
    if critical == 0:
        return f"The memory is overloaded: even a perfect cue leaves {errors_at_best:.0f} bits wrong."
    return None
