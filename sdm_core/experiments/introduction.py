"""SDM from zero: one picture followed through a write and its reads, in a memory that holds other words too."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob

SHAPE = (16, 16)
BITS = 256
LOCATIONS = 4000
RADIUS = 112
RANDOM_WORDS = 16  # stored beside the pictures. In an emptier memory, the first read would always be perfect.
MOST_READS = 8

# Row by row in hexadecimal. Any two differ in about half their bits, which suits uniform locations.
_PICTURES = {
    "cat": "c003e007f00ff81fffffffffffffc7e3c7e3fffffe7f7ffe3dbc1e7807e00000",
    "tree": "0ff03ffc7ffeffffffffffffffff7ffe3ffc03c003c003c003c003c007e01ff8",
    "hourglass": "ffffffff600660063ffc1ff807e00180018006601818318c67e67ffeffffffff",
    "note": "07ff07ff07ff060306030603060306030603061f3e3f7e7ffe7ffe3e7c1c3800",
}
NAMES = tuple(_PICTURES)
PICTURES = np.unpackbits(np.frombuffer(bytes.fromhex("".join(_PICTURES.values())), np.uint8)).reshape(-1, BITS)
WORDS = len(PICTURES) + RANDOM_WORDS

OPENING, WORD, SCATTER, WRITE, OVERLAP, VOTE, AGAIN, ENDING = range(8)


class Settings(SeededSettings):
    """Where the reader is, and what they are looking at. None of it is work to undo.

    Parameters
    ----------
    step : int
        From `OPENING` to `ENDING`.
    picture : int
        Which of `PICTURES` is followed.
    noise : int
        How many of its bits are flipped in the cue.
    location : int
        Which of the locations outside the picture's circle is looked into. It counts round.
    """

    viewing: ClassVar[frozenset[str]] = frozenset({"step", "picture", "noise", "location", "seed"})

    step: int = knob(OPENING, OPENING, ENDING, "Step", "The opening, the six steps, and the ending.")
    picture: int = knob(0, 0, len(PICTURES) - 1, "Picture", "Which of the stored pictures is followed.")
    noise: int = knob(60, 0, BITS // 2, "Pixels flipped", "Of 256. At 128, nothing of the picture is left.")
    location: int = knob(0, 0, LOCATIONS - 1, "Location", "Which location is looked into.")

    def bytes_needed(self) -> int:
        """Room for the memory, and for copies of the activated rows."""
        return 4 * LOCATIONS * BITS


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """All that the steps show. The summary is that of the present step.

    The table has a row for the cue (``read`` 0) and for each read, with its ``wrong_bits`` and its ``shared_rows``:
    those that it activates and the picture was written to.

    Measures: the picture's ``final_errors`` after so many ``reads``, its ``first_read_errors``, the cue's
    ``shared_rows``, and how many of the four pictures are ``recalled``. They are the same at every step.

    Attributes
    ----------
    address : ndarray, shape (256,)
        Of the location that is looked into.
    counters : ndarray, shape (2, 256)
        Of one row in the picture's circle: after the picture alone, and after all the words.
    distances : ndarray, shape (2, locations)
        From the picture and from the cue.
    shared, others : ndarray, shape (rows, 256)
        The counters of the cue's rows: those that the picture was written to, and the rest.
    path : ndarray, shape (reads + 1, 256)
        The cue, and then each read that changed it. There is always a first read.
    rows : ndarray, shape (reads + 1, 4)
        For each word of the path: the rows of the picture alone, of both, of that word alone, and of neither.
    cues, recalled : ndarray, shape (pictures, 256)
        Every picture spoilt alike, and where its reads end.
    """

    address: Bits
    counters: Array
    distances: Array
    shared: Array
    others: Array
    path: Bits
    rows: Array
    cues: Bits
    recalled: Bits

    @property
    def picture(self) -> Bits:
        """The picture that is followed."""
        return np.asarray(PICTURES[self.settings.picture])

    @property
    def name(self) -> str:
        """What it shows."""
        return NAMES[self.settings.picture]


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store four pictures among random words, each at its own address, and recall them from spoilt copies.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    Examples
    --------
    >>> wrong = run(Settings()).table().wrong_bits.tolist()
    >>> wrong[0], wrong[-1]
    (60, 0)
    """
    picture = PICTURES[settings.picture]
    memory = Memory(BITS, LOCATIONS, RADIUS, seed=settings.seed)
    written = memory.activated(picture)
    memory.write(picture)
    at_first = memory.counters_at(written)
    memory.write(np.delete(PICTURES, settings.picture, axis=0))
    memory.write(Stream(settings.seed, "words").words(RANDOM_WORDS, BITS))
    at_last = memory.counters_at(written)
    example = np.argmax(np.abs(at_last).max(axis=1) == 2)  # a row with one more word, so the picture still shows
    progress(0.5)

    cues = PICTURES ^ (
        Stream(settings.seed, "noise").order(BITS) < settings.noise
    )  # more noise keeps the earlier flips
    recall = memory.recall(cues, MOST_READS, allow_empty=True)
    path = _until_settled(recall.trajectory[:, settings.picture])
    wrong = distance(path, picture)
    rows = np.array([_regions(written, memory.activated(word)) for word in path])
    activated = memory.activated(path[0])
    unwritten = np.setdiff1d(np.arange(LOCATIONS), written)
    (address,) = memory.addresses_at([unwritten[settings.location % len(unwritten)]])
    found = {
        "final_errors": Measure("Wrong pixels at the end", wrong[-1], "wrong pixels"),
        "first_read_errors": Measure("Wrong pixels after one read", wrong[1], "wrong pixels"),
        "shared_rows": Measure("Shared rows", rows[0, 1], "shared rows"),
        "reads": Measure("Reads made", len(path) - 1, "reads"),
        "recalled": Measure("Pictures recalled exactly", np.sum(distance(recall.output, PICTURES) == 0), "pictures"),
    }
    return Result(
        settings=settings,
        summary=_summary(settings, found, rows[0], address),
        records=tidy([{"read": np.arange(len(path)), "wrong_bits": wrong, "shared_rows": rows[:, 1]}]),
        headline=found,
        address=address,
        counters=np.stack([at_first[example], at_last[example]]),
        distances=np.stack([memory.distances(picture), memory.distances(path[0])]),
        shared=memory.counters_at(activated)[np.isin(activated, written)],
        others=memory.counters_at(activated)[~np.isin(activated, written)],
        path=path,
        rows=rows,
        cues=cues,
        recalled=recall.output,
    )


def _until_settled(trajectory: Bits) -> Bits:
    """Leave out the reads at the end that changed nothing, but never the first read."""
    changing_reads = np.count_nonzero(distance(trajectory[1:], trajectory[:-1]))
    return trajectory[: max(1, int(changing_reads)) + 1]


def _regions(first: Array, second: Array) -> tuple[int, int, int, int]:
    """How many rows are in the first list alone, in both, in the second alone, and in neither."""
    both = len(np.intersect1d(first, second))
    return len(first) - both, both, len(second) - both, LOCATIONS - len(first) - len(second) + both


def _summary(settings: Settings, found: Headline, rows: Array, address: Bits) -> str:
    picture, name = PICTURES[settings.picture], NAMES[settings.picture]
    picture_only, _, cue_only, _ = rows.tolist()
    shared = int(found["shared_rows"].value)
    return {
        OPENING: _outcome(name, settings.noise, found),
        WORD: f"The {name} is a word of {BITS} bits: {picture.sum()} ones and {BITS - picture.sum()} zeros.",
        SCATTER: (
            f"This location's address differs from the {name} in {distance(address, picture)} of {BITS} bits. "
            "Nearly every address differs in about half."
        ),
        WRITE: f"The {name} went into {picture_only + shared} of the {LOCATIONS:,} rows.",
        OVERLAP: (
            f"A cue with {count_of(settings.noise, 'wrong bit')} reaches {count_of(shared + cue_only, 'row')}. "
            f"The {name} was written to {shared or 'none'} of them."
        ),
        VOTE: _vote(settings.noise, cue_only, found),
        AGAIN: _outcome(name, settings.noise, found),
        ENDING: (
            f"From cues with {count_of(settings.noise, 'wrong bit')}, "
            f"{found['recalled'].number} of the {len(PICTURES)} pictures came back exactly."
        ),
    }[settings.step]


def _vote(before: int, others: int, found: Headline) -> str:
    shared, after = found["shared_rows"].value, int(found["first_read_errors"].value)
    sides = f"{found['shared_rows']} against {count_of(others, 'other')}"
    if shared and after <= 0.75 * before:
        verdict = "the shared rows win"
    elif shared and after < before:
        verdict = "the shared rows barely tip the vote"
    else:
        verdict = "that is too few"
    return f"It is {sides}, and {verdict}: the wrong bits go from {before} to {after}."


def _outcome(name: str, flipped: int, found: Headline) -> str:
    reads, wrong = found["reads"], found["final_errors"]
    if flipped == wrong.value == 0:
        return f"Nothing was flipped, and a read gives the {name} back as it is."
    if wrong.value == 0:
        return f"{flipped} of the {BITS} pixels were flipped. After {reads}, the {name} is back exactly."
    return f"After {reads}, the {name} still has {wrong}. The memory has limits: flip fewer pixels."
