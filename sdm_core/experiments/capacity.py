"""How noisy may a cue be? The share of cues that are recalled, and what one read does to their distance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sdm_core import theory
from sdm_core._engine.packing import pack, unpack
from sdm_core._engine.progress import Progress, in_parts, quiet, stage, sums_of_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared.fields import own_address_option, rule_option, words_knob
from sdm_core.experiments._shared.footprint import MOST_WORDS_AT_ONCE, filled_memory_bytes
from sdm_core.experiments._shared.halfway import half_recalled_at
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.one_rule import against_exact, is_exact, mixed_order
from sdm_core.experiments._shared.recalling import share_recalled
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import wrong_share
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.rules import AnyRule, Clamped, Exact

POINTS = 17  # distances from which cues are read
PATHS = 16  # cues that are followed through iterated reads
READS = 10  # the most that a cue gets
PUBLISHED_CRITICAL_DISTANCE = 209  # Kanerva's estimate for FULL_SIZE

_NOISE: Kept[Array] = Kept(4_000_000)  # it stays the same while the load, the radius or the rule moves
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
    rule : Rule
        How a counter takes a vote. Any but `Exact` is compared with it, which takes twice as long.
    """

    words: int = words_knob(100)
    own_address: bool = own_address_option(True)
    cues: int = knob(100, 1, 500, "Cues at each distance", "More cues give a steadier curve.")
    rule: AnyRule = rule_option()

    def bytes_needed(self) -> int:
        """Room for the memory, the words, those that are being written, and the cues."""
        for_memory = filled_memory_bytes(
            self.address_bits, self.locations, self.radius, self.words, self.rule.dtype.itemsize
        )
        being_written = min(self.words, MOST_WORDS_AT_ONCE)
        return for_memory + (2 * self.words + 2 * being_written + 44 * self.cues) * self.address_bits

    @property
    def is_full_size(self) -> bool:
        """Whether this is the memory and the load for which Kanerva published a critical distance."""
        sizes = ("address_bits", "locations", "radius", "words")
        return all(getattr(self, name) == getattr(FULL_SIZE, name) for name in sizes)


FULL_SIZE = Settings(address_bits=1000, locations=10**6, radius=451, words=10**4)

PRESETS: dict[str, dict[str, Any]] = {
    "A light load": {"words": 20},
    "Overload": {"words": 1000},
    "Counters that stop at ±1": {"rule": Clamped(limit=1)},
    "Kanerva's million": FULL_SIZE.model_dump(include={"address_bits", "locations", "radius", "words"}),
}


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How far off a cue may be, and what one read does to its distance.

    The table has a row for each ``old_distance`` of a cue from its word's address. ``new_distance`` is the mean
    distance of one read's output from the word's data, and ``theory`` is what the formula expects. ``recalled`` is the
    share of cues that reach their word exactly. It is NaN beyond the first distance from which none does, since cues
    are not followed from there.

    Measures: ``recall_distance``; for cues with no noise, the share ``clean_recalled`` and the mean ``clean_errors``
    after one read; and theory's ``critical_distance``. Theory is for exact counters, whatever the rule.

    Attributes
    ----------
    measured_critical : float or None
        Where the measured mean of one read crosses the diagonal. None if it does not.
    paths : ndarray, shape (reads + 1, cues)
        Each cue's distance from its word, at the start and after each read. There are no cues unless words are stored
        at their own address.
    """

    measured_critical: float | None
    paths: Array

    @property
    def recall_distance(self) -> float:
        """How far off cues may be for half of them to reach their word exactly within ten reads.

        If the data are unrelated to the addresses, one read has to do. It is 0 if most exact cues fail. No cue is tried
        beyond half the word length, where it is unrelated to its word.
        """
        return self.headline["recall_distance"].value

    @property
    def critical(self) -> float | None:
        """Where theory's mean of one read crosses the diagonal. None if it does not."""
        critical = self.headline["critical_distance"].value
        return None if np.isnan(critical) else critical


class _Curves(NamedTuple):
    """What was measured in one memory. The first three have an entry for each distance of the cues."""

    before: Array
    after: Array
    recalled: Array
    paths: Array


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Fill a memory, read it from cues at many distances, and find how far off they may be.

    The critical distance of theory is where one read stops improving the average cue. The recall distance is where
    half of the cues stop reaching their word. In a small memory the two differ widely.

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
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> result = run(Settings(words=20))
    >>> round(result.recall_distance, -1), result.critical
    (80.0, None)
    >>> table = run(Settings(words=10, cues=5)).table().set_index("old_distance")
    >>> print(table.new_distance[16])  # one read puts 16 wrong bits right
    0.0
    """
    if is_exact(settings.rule):
        curves = exact_curves = _measure(settings, progress)
    else:
        curves = _measure(settings, stage(progress, 0, 0.5))
        exact_curves = _measure(settings.changed(rule=Exact()), stage(progress, 0.5, 1))
    before, after, recalled, paths = curves
    critical = _critical_distance(settings, settings.own_address)
    found, exactly = _headline(curves, critical), _headline(exact_curves, critical)

    width = settings.address_bits
    expected = theory.next_distance(
        width, settings.locations, settings.radius, settings.words, before, settings.own_address
    )
    sentences = [
        _on_recall(settings, found, recalled),
        _on_rule(settings, found, exactly),
        _reason(settings, exactly),
        "" if is_exact(settings.rule) else "Theory is for exact counters.",
        _on_crossing(settings, found["critical_distance"]),
    ]
    return Result(
        settings=settings,
        summary=" ".join(sentence for sentence in sentences if sentence),
        records=tidy([{"old_distance": before, "new_distance": after, "theory": expected, "recalled": recalled}]),
        headline=found,
        measured_critical=theory.crossing(width, before, after),
        paths=paths,
    )


def _measure(settings: Settings, progress: Progress) -> _Curves:
    """Fill one memory, and read it from every distance."""
    width = settings.address_bits
    addresses = settings.random_words(settings.words)
    data = addresses if settings.own_address else settings.random_words(settings.words, "data")
    memory = settings.memory(rule=settings.rule)
    writing_share = settings.words / (settings.words + (POINTS * settings.cues + PATHS) * READS / 2)
    order = mixed_order(settings.words)
    for part in in_parts(memory, settings.words, stage(progress, 0, writing_share)):
        memory.write(addresses[order[part]], data[order[part]], allow_empty=True)

    before = np.unique(2 * np.linspace(0, width // 4, POINTS).astype(int))  # even ones, or the curve would zigzag
    draw_noise = partial(_noise, settings, before, lambda: progress(writing_share))
    noise = _NOISE.get((settings.seed, width, settings.cues), draw_noise)
    after = np.zeros(len(before))
    recalled = np.full(len(before), np.nan)
    done = np.linspace(writing_share, _PATHS_BEGIN, len(before) + 1)
    for point in range(len(before)):
        turns = point * settings.cues + np.arange(settings.cues)
        chosen = turns % settings.words  # the words take turns
        cues = addresses[chosen] ^ unpack(noise[turns], width)
        reading = stage(progress, done[point], done[point + 1])
        wrong = wrong_share(sums_of_all(memory, cues, stage(reading, 0, 1 / READS)), data[chosen])
        after[point] = width * wrong.mean()
        if point > 0 and not recalled[point - 1] > 0:
            continue  # lost cues are the slowest to follow, and nearer ones were all lost
        if settings.own_address:
            recalled[point] = share_recalled(memory, cues, data[chosen], stage(reading, 1 / READS, 1), READS)
        else:
            recalled[point] = np.mean(wrong == 0)

    if settings.own_address:
        paths = _paths(memory, addresses, unpack(noise[-PATHS:], width), stage(progress, _PATHS_BEGIN, 1))
    else:
        paths = np.zeros((READS + 1, 0), int)
    return _Curves(before, after, recalled, paths)


def _noise(settings: Settings, distances: Array, report: Callable[[], None]) -> Array:
    """The bits to flip, packed: a row for each cue at each distance, and then one for each path."""
    stream, width = Stream(settings.seed, "noise"), settings.address_bits
    on_paths = np.linspace(width / 32, width * 0.4, PATHS).astype(int)
    rows = []
    for flips in *(np.full(settings.cues, each) for each in distances), on_paths:
        rows.append(pack(stream.flip(np.zeros((len(flips), width), np.uint8), flips)))
        report()
    return np.concatenate(rows)


def _headline(curves: _Curves, critical: float | None) -> Headline:
    return {
        "recall_distance": Measure("Recall distance", half_recalled_at(curves.before, curves.recalled), "bits"),
        "clean_recalled": Measure("Clean cues recalled", curves.recalled[0], SHARE),
        "clean_errors": Measure("Bits wrong from a clean cue", curves.after[0], "bits"),
        "critical_distance": Measure("Critical distance, by theory", np.nan if critical is None else critical, "bits"),
    }


def _paths(memory: Memory, words: Bits, noise: Bits, progress: Progress) -> Array:
    """Follow cues, from a little noise to a lot, through iterated reads."""
    targets = words[np.arange(PATHS) % len(words)]
    cues = targets ^ noise
    paths = np.zeros((READS + 1, PATHS), int)
    for part in in_parts(memory, PATHS, progress):
        trajectory = memory.recall(cues[part], READS, allow_empty=True).trajectory
        distances = distance(trajectory, targets[part])
        paths[: len(distances), part] = distances
        paths[len(distances) :, part] = distances[-1]  # cues that settle early stay where they are
    return paths


def _critical_distance(settings: Settings, own_address: bool) -> float | None:
    return theory.critical_distance(
        settings.address_bits, settings.locations, settings.radius, settings.words, own_address
    )


def _on_recall(settings: Settings, found: Headline, recalled: Array) -> str:
    arrive = f"reach their word within {READS} reads" if settings.own_address else "give their exact data in one read"
    recall_distance, clean = found["recall_distance"], found["clean_recalled"]
    if clean.value < 0.5:
        return f"The recall distance is 0: even without noise, {clean} of the cues {arrive}."
    if (recalled >= 0.5).all():
        return f"At least half of the cues {arrive} from every distance tried, up to {recall_distance}."
    return f"The recall distance is {recall_distance}: from that far off, half of the cues {arrive}."


def _on_rule(settings: Settings, found: Headline, exactly: Headline) -> str:
    """Compare the number that `_on_recall` ends on."""
    name = "clean_recalled" if found["clean_recalled"].value < 0.5 else "recall_distance"
    return against_exact(settings.rule, found[name], exactly[name])


def _reason(settings: Settings, exactly: Headline) -> str:
    """Why recall is odd or fails, if it does. It goes by exact counters, so nothing is blamed for what a rule did."""
    share = theory.activation_probability(settings.address_bits, settings.radius)
    activated = share * settings.locations
    if activated < 1:
        remedy = "Add locations" if share >= 0.01 else "Raise the radius"
        return f"A cue reaches less than one row on average, and an empty read counts as half wrong. {remedy}."
    if settings.words == 1:
        return "With one word stored, any read that reaches one of its rows returns it."
    if activated < 5:
        return f"A cue reaches only about {count_of(activated, 'row')}, and an empty read counts as half wrong."
    if exactly["clean_recalled"].value >= 0.5 or exactly["clean_errors"].value < 1:
        return ""
    if share > 0.5:
        return "This radius activates most rows, so every read returns much the same blend of all words."
    wrong = f"one read puts {exactly['clean_errors']} wrong on average"
    if not is_exact(settings.rule):
        wrong = f"even with exact counters, {wrong}"
    width, locations, words = settings.address_bits, settings.locations, settings.words
    best = theory.best_radius(width, locations, words)
    if best < settings.radius and theory.next_distance(width, locations, best, words, 0, settings.own_address) < 1:
        return f"The radius is too large for this load: {wrong}. Try {best:,}."
    return f"The memory is overloaded: {wrong}."


def _on_crossing(settings: Settings, critical: Measure) -> str:
    if np.isnan(critical.value):
        return "Theory has no critical distance here: on average, one read does not turn from helping to harming."
    if critical.value == 0:
        return "By theory, one read does not improve the average near cue."
    sentence = f"Theory's critical distance, where one read stops helping on average, is {critical}."
    if settings.is_full_size:
        unrelated = _critical_distance(settings, own_address=False)
        own = _critical_distance(settings, own_address=True)
        sentence += (
            f" Kanerva (1988) estimates {PUBLISHED_CRITICAL_DISTANCE}. "
            f"He understates the noise from other words, which alone gives {unrelated:.0f}, and leaves out "
            f"their pull toward the cue, which raises that to {own:.0f} for words at their own address."
        )
    return sentence
