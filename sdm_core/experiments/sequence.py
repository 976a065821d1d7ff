"""Kanerva's second demonstration: write each picture at the address of the one before, and replay the chain.

Where two sequences cross, one picture has two successors, and a read blends them. More folds tell them apart.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, quiet, stage
from sdm_core._engine.storage import bytes_per_location
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits, distance
from sdm_core.errors import InputError
from sdm_core.experiments._shared import picture_advice
from sdm_core.experiments._shared.folds import Replay, replay, stored_in_folds
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.one_rule import is_exact
from sdm_core.experiments._shared.picture_task import PictureSettings, paragraph
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.memory import Memory
from sdm_core.model import knob

READS = 7  # round the loop

PRESETS: dict[str, dict[str, Any]] = {
    "Two sequences cross": {"crossing": 1, "folds": 1},
    "Cure: two folds": {"crossing": 1, "folds": 2},
    "A longer crossing": {"crossing": 2, "folds": 2},
    "Cure: three folds": {"crossing": 2, "folds": 3},
    "Uniform locations": {"placement": "uniform"},
    "Heavy noise": {"noise": 0.47},
}

_ARMS = 4  # of a crossing: each sequence has one that leads in, and one that leads out
_LONGEST_ARM = 2  # pictures


class Settings(PictureSettings):
    """One loop of pictures, or two sequences that cross.

    Parameters
    ----------
    crossing : int
        How many pictures in a row two sequences share. With 0 there is just one sequence, a loop of all the pictures.
    folds : int
        How many of the last pictures cue a read, each in a memory of its own.
    picture : int
        Where the replay starts. Sequences that cross take their pictures in order from here.
    noise : float
        The share of the first cue's bits that are flipped.
    builtin, own, placement, locations, nearest, rule, seed
        See `PictureSettings`.
    """

    crossing: int = knob(
        0, 0, 2, "Pictures that two sequences share", "At 0 there is just one sequence, a loop of all the pictures."
    )
    folds: int = knob(
        1,
        1,
        4,
        "Folds (steps that a read looks back)",
        "Each fold is a memory. Fold 1 is cued by the last picture, fold 2 by the one before, and their votes add up.",
    )

    def bytes_at_own_size(self) -> int:
        """Room for one memory, and for each further fold with its like in a trial of some advice."""
        counter_bytes = max(2, self.rule.dtype.itemsize)
        fold = self.locations * bytes_per_location(self.width, self.width, counter_bytes)
        return super().bytes_at_own_size() + 2 * (self.folds - 1) * fold

    def sequences(self) -> Array:
        """The number of each picture in each stored sequence, shaped (sequences, length).

        Examples
        --------
        >>> Settings(picture=0, crossing=1).sequences().tolist()
        [[0, 1, 2, 3, 4], [5, 6, 2, 7, 8]]
        """
        count = len(self.labels)
        if not self.crossing:
            return np.arange(count)[None]
        if self._arm < 1:
            raise InputError(
                f"Two sequences that share {count_of(self.crossing, 'picture')} need at least "
                f"{_ARMS + self.crossing} pictures, and there {'is' if count == 1 else 'are'} only {count}. "
                "Add pictures, or let the sequences share fewer."
            )
        first = np.arange(self.fork + self._arm)
        others = len(first) + np.arange(2 * self._arm)
        second = np.concatenate([others[: self._arm], first[self.shared], others[self._arm :]])
        return (self.picture + np.array([first, second])) % count

    def routes(self) -> Array:
        """The picture that each frame of each replay should be, shaped (sequences, reads + 1)."""
        if self.crossing:
            return self.sequences()
        return (self.picture + np.arange(READS + 1))[None] % len(self.labels)

    @property
    def shared(self) -> slice:
        """The frames that two crossing sequences have in common."""
        return slice(self._arm, self.fork)

    @property
    def fork(self) -> int:
        """The read at which two crossing sequences have to part."""
        return self._arm + self.crossing

    @property
    def _arm(self) -> int:
        return min(_LONGEST_ARM, (len(self.labels) - self.crossing) // _ARMS)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The replay of each sequence, beside what it should have been.

    The table has a row for each ``read``, where 0 is the cue. It names the ``expected`` picture, and counts the
    ``errors`` in bits. If there are two, it also says of which ``sequence``.

    Measures: ``right_reads``, how many of all the reads give the right picture exactly; ``cue_errors``; and with a
    crossing ``fork_errors``, the mean of the wrong bits where the sequences part (NaN after an empty read).

    Attributes
    ----------
    expected : ndarray, shape (frames, bits)
        The pictures of the first sequence in their true order.
    film : ndarray, shape (frames, bits)
        Its cue, then each read. It ends early at an empty read.
    replays : tuple of Replay
        The film and the folds' votes for each sequence.
    pictures : ndarray, shape (sequences, reads + 1, bits)
        What each frame of those should be.
    """

    expected: Bits
    film: Bits
    replays: tuple[Replay, ...]
    pictures: Bits

    @property
    def nbytes(self) -> int:
        """About how much room the result takes in a cache."""
        return super().nbytes + sum(each.nbytes for each in self.replays)


@dataclass(frozen=True)
class _Attempt:
    """All the sequences, stored and replayed. ``errors`` is shaped as the routes, with NaN from an empty read on."""

    first_fold: Memory
    replays: tuple[Replay, ...]
    errors: Array

    @property
    def reads(self) -> int:
        return self.errors[:, 1:].size

    @property
    def right(self) -> int:
        return int(np.count_nonzero(self.errors[:, 1:] == 0))

    @property
    def first_failure(self) -> tuple[int, int]:
        """The earliest read that is wrong or empty, and its sequence. If none is, the read after the last."""
        sequences, frames = self.errors.shape
        failures = (
            (read, index) for read in range(1, frames) for index in range(sequences) if self.errors[index, read]
        )
        return next(failures, (frames, 0))


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store each picture so that it points to the next, and follow the sequence by using each output as a cue.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If there are too few pictures for two sequences that cross.

    References
    ----------
    Kanerva (1988), *Sparse Distributed Memory*. Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> table = run(Settings(picture=8)).table()
    >>> table.expected[:4].tolist(), table.errors[:4].tolist()
    (['8', '9', '0', '1'], [51, 0, 0, 0])
    >>> [run(Settings(crossing=1, folds=folds)).measures["fork_errors"] > 0 for folds in (1, 2)]
    [True, False]
    """
    attempt = _attempt(settings, stage(progress, 0, 0.4))
    found = {
        "right_reads": Measure("Reads exactly right", attempt.right, "reads"),
        "cue_errors": Measure("Bits wrong in the cue", attempt.errors[0, 0], "bits"),
    }
    if settings.crossing:
        found["fork_errors"] = Measure("Bits wrong after the crossing", attempt.errors[:, settings.fork].mean(), "bits")
    verb = "gives" if attempt.right == 1 else "give"
    sentences = [
        _about_start(settings, found),
        f"{found['right_reads'].number} of {attempt.reads} reads {verb} the right picture exactly.",
    ]
    if attempt.right < attempt.reads:
        sentences.append(_blame_the_rule(settings, attempt, stage(progress, 0.4, 0.5)) or _why_not(settings, attempt))
        sentences.append(_advice(settings, attempt, stage(progress, 0.5, 1)))
    elif 0 < settings.crossing < settings.folds:
        sentences.append(f"Fold {settings.crossing + 1} looks back past the crossing, and so tells the two apart.")

    pictures = settings.pictures()[settings.routes()]
    film = attempt.replays[0].film
    return Result(
        settings=settings,
        summary=paragraph(*sentences, settings.about_sizes(attempt.first_fold)),
        records=tidy(_rows(settings, attempt, index) for index in range(len(pictures))),
        headline=found,
        expected=pictures[0, : len(film)],
        film=film,
        replays=attempt.replays,
        pictures=pictures,
    )


def _attempt(settings: Settings, progress: Progress) -> _Attempt:
    pictures, routes = settings.pictures(), settings.routes()
    sequences = [pictures[order] for order in settings.sequences()]
    folds = stored_in_folds(settings.memory(pictures), sequences, settings.folds, not settings.crossing, progress)
    replays = tuple(replay(folds, cue, routes.shape[1] - 1) for cue in settings.noisy(pictures[routes[:, 0]]))
    errors = np.full(routes.shape, np.nan)
    for index, each in enumerate(replays):
        frames = len(each.film)
        errors[index, :frames] = distance(each.film, pictures[routes[index, :frames]])
    return _Attempt(folds[0], replays, errors)


def _rows(settings: Settings, attempt: _Attempt, index: int) -> Block:
    """The table's rows for one sequence."""
    frames = np.arange(len(attempt.replays[index].film))
    rows: Block = {
        "read": frames,
        "expected": np.array(settings.labels)[settings.routes()[index, frames]],
        "errors": attempt.errors[index, frames].astype(int),
    }
    return {"sequence": index + 1, **rows} if settings.crossing else rows


def _named(settings: Settings, pictures: Array) -> str:
    return listing(f"“{settings.labels[picture]}”" for picture in pictures)


def _about_start(settings: Settings, found: Headline) -> str:
    if not settings.crossing:
        return f"The cue is {found['cue_errors']} off “{settings.labels[settings.picture]}”."
    shared = f"The sequences share {_named(settings, settings.routes()[0, settings.shared])}"
    errors = found["fork_errors"]
    if np.isnan(errors.value):
        return f"{shared}."
    if errors.value == 0:
        return f"{shared}, and both go on correctly."
    return f"{shared}, and the read after that is {errors} off on average."


def _blame_the_rule(settings: Settings, attempt: _Attempt, progress: Progress) -> str:
    """A sentence if exact counters get past the read at which the chain breaks."""
    read, _ = attempt.first_failure
    if is_exact(settings.rule) or _attempt(settings.with_exact_counters(), progress).first_failure[0] <= read:
        return ""
    return f"The rule {settings.rule} breaks the chain at read {read}."


def _why_not(settings: Settings, attempt: _Attempt) -> str:
    """What broke the chain, where that can be told."""
    pictures, routes = settings.pictures(), settings.routes()
    read, index = attempt.first_failure
    if settings.folds <= settings.crossing and read == settings.fork:
        return f"No fold looks back past the crossing, so {_named(settings, routes[:, read])} both get votes."
    shortest = min(len(each.film) for each in attempt.replays)
    if shortest < routes.shape[1]:
        return f"Read {shortest} reached no written row."
    if blur := picture_advice.about_blur(settings, pictures):
        return blur
    source = routes[index, read - 1]
    gaps = distance(pictures, attempt.replays[index].film[read - 1])
    rivals = [other for other in np.unique(settings.sequences()) if other != source and gaps[other] <= gaps[source]]
    if not rivals:
        return ""
    rival = min(rivals, key=lambda other: gaps[other])
    name, rival_name = settings.labels[source], settings.labels[rival]
    if np.array_equal(pictures[source], pictures[rival]):
        return f"“{name}” and “{rival_name}” are the same picture, so two successors share its rows."
    return f"The cue of read {read} is at least as near to “{rival_name}” as to “{name}”."


def _count_right(settings: Settings, progress: Progress) -> int:
    return _attempt(settings, progress).right


def _advice(settings: Settings, attempt: _Attempt, progress: Progress) -> str:
    """A change that was tried, and made more reads right. Empty if none did."""
    remedies = list(picture_advice.remedies(settings, attempt.first_fold))
    if settings.folds <= settings.crossing:
        enough = settings.crossing + 1
        remedies.insert(0, (count_of(enough, "fold"), {"folds": enough}))
    best = picture_advice.best_remedy(settings, remedies, _count_right, attempt.right, attempt.reads, progress)
    if best is None:
        return ""
    change, count = best
    return f"With {change}, {count} of {attempt.reads} {'is' if count == 1 else 'are'} right."
