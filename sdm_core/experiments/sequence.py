"""Kanerva's second demonstration: write each picture at the address of the one before, and replay the chain."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, quiet, stage, write_all
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared import picture_advice
from sdm_core.experiments._shared.measures import Measure
from sdm_core.experiments._shared.one_rule import is_exact
from sdm_core.experiments._shared.picture_task import PictureSettings, paragraph
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.memory import Memory

READS = 7

PRESETS: dict[str, dict[str, Any]] = {"Uniform locations": {"placement": "uniform"}, "Heavy noise": {"noise": 0.47}}


class Settings(PictureSettings):
    """A chain of pictures. It has only the fields of `PictureSettings`.

    Parameters
    ----------
    picture : int
        Where in the chain the replay starts.
    noise : float
        The share of that first cue's bits that are flipped.
    builtin, own, placement, locations, nearest, rule, seed
        See `PictureSettings`.
    """


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The replay, beside what it should have been.

    The table has a row for each ``read``, where 0 is the cue. It names the ``expected`` picture, and counts the
    ``errors`` in bits.

    Measures: ``right_reads``, how many of the seven give the right picture exactly, and ``cue_errors``.

    Attributes
    ----------
    expected : ndarray, shape (frames, bits)
        The pictures in their true order.
    film : ndarray, shape (frames, bits)
        The cue, then each read. It ends early at an empty read.
    """

    expected: Bits
    film: Bits


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store the pictures as a loop, each pointing to the next, and follow it by using each output as a cue.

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
    >>> table = run(Settings(picture=8)).table()
    >>> table.expected[:4].tolist(), table.errors[:4].tolist()
    (['8', '9', '0', '1'], [51, 0, 0, 0])
    """
    pictures = settings.pictures()
    memory = _stored(settings, pictures, stage(progress, 0, 0.5))
    film = _replay(settings, memory, pictures)
    order = _order(settings, len(film))
    expected = pictures[order]
    errors = distance(film, expected)
    table = tidy([{"read": np.arange(len(film)), "expected": np.array(settings.labels)[order], "errors": errors}])

    right = int(np.count_nonzero(errors[1:] == 0))
    found = {
        "right_reads": Measure("Reads exactly right", right, "reads"),
        "cue_errors": Measure("Bits wrong in the cue", errors[0], "bits"),
    }
    verb = "gives" if right == 1 else "give"
    sentences = [
        f"The cue is {found['cue_errors']} off “{settings.labels[settings.picture]}”.",
        f"{found['right_reads'].number} of {READS} reads {verb} the right picture exactly.",
    ]
    if right < READS:
        sentences.append(_blame_the_rule(settings, errors) or _why_not(settings, pictures, film, errors))
        sentences.append(_advice(settings, memory, right, stage(progress, 0.5, 1)))
    summary = paragraph(*sentences, settings.about_sizes(memory))
    return Result(settings=settings, summary=summary, _table=table, headline=found, expected=expected, film=film)


def _stored(settings: Settings, pictures: Bits, progress: Progress = quiet) -> Memory:
    memory = settings.memory(pictures)
    successors = np.roll(pictures, -1, axis=0)
    write_all(memory, pictures, successors, progress)
    return memory


def _replay(settings: Settings, memory: Memory, pictures: Bits) -> Bits:
    """The noisy cue and then each read, up to the first that is empty."""
    frames = [settings.noisy(pictures[settings.picture])]
    while len(frames) <= READS and memory.reached(frames[-1]) > 0:
        frames.append(memory.read(frames[-1]))
    return np.array(frames)


def _order(settings: Settings, frames: int) -> Array:
    """The picture that each frame should be."""
    return (settings.picture + np.arange(frames)) % len(settings.labels)


def _first_failure(errors: Array) -> int:
    """The first read that is wrong or empty. If none is, the one after the last."""
    return next((read for read in range(1, len(errors)) if errors[read]), len(errors))


def _blame_the_rule(settings: Settings, errors: Array) -> str:
    """A sentence if exact counters get past the read at which the chain breaks."""
    read = _first_failure(errors)
    if is_exact(settings.rule) or _first_failure(_errors_under(settings.with_exact_counters())) <= read:
        return ""
    return f"The rule {settings.rule} breaks the chain at read {read}."


def _why_not(settings: Settings, pictures: Bits, film: Bits, errors: Array) -> str:
    """What broke the chain, where that can be told."""
    if len(film) <= READS:
        return f"Read {len(film)} reached no written row."
    if blur := picture_advice.about_blur(settings, pictures):
        return blur
    read = _first_failure(errors)
    source = _order(settings, read)[-1]
    gaps = distance(pictures, film[read - 1])
    rivals = [index for index in np.flatnonzero(gaps <= gaps[source]) if index != source]
    if not rivals:
        return ""
    rival = min(rivals, key=lambda index: gaps[index])
    name, rival_name = settings.labels[source], settings.labels[rival]
    if np.array_equal(pictures[source], pictures[rival]):
        return f"“{name}” and “{rival_name}” are the same picture, so two successors share its rows."
    return f"The cue of read {read} is at least as near to “{rival_name}” as to “{name}”."


def _advice(settings: Settings, memory: Memory, right: int, progress: Progress) -> str:
    """A change that was tried, and made more reads right. Empty if none did."""
    remedies = list(picture_advice.remedies(settings, memory))
    best = picture_advice.best_remedy(settings, remedies, _count_right, right, READS, progress)
    if best is None:
        return ""
    change, count = best
    return f"With {change}, {count} of {READS} {'is' if count == 1 else 'are'} right."


def _errors_under(settings: Settings) -> Array:
    """The wrong bits in each frame of a trial replay."""
    pictures = settings.pictures()
    film = _replay(settings, _stored(settings, pictures), pictures)
    return distance(film, pictures[_order(settings, len(film))])


def _count_right(settings: Settings) -> int:
    return int(np.count_nonzero(_errors_under(settings)[1:] == 0))
