"""Kanerva's first demonstration: noisy copies of a picture yield the picture, which was never stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core.bits import Array, Bits, distance
from sdm_core.experiments._shared.fields import Placement, placement_option
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.one_rule import against_exact, is_exact
from sdm_core.experiments._shared.picture_task import PictureSettings, paragraph
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.model import knob
from sdm_core.reads import Recall
from sdm_core.rules import Wrapping

PRESETS: dict[str, dict[str, Any]] = {
    "One copy": {"copies": 1},
    "Near locations": {"placement": "near"},
    "Counters that wrap": {"copies": 12, "rule": Wrapping(bits=2)},
}


class Settings(PictureSettings):
    """How many copies to store. The picture, the noise, the memory and its rule are inherited from `PictureSettings`.

    Parameters
    ----------
    copies : int
        Each has its own noise.
    placement : {"uniform", "near"}
        Uniform by default, because locations near the copies would keep their votes apart.
    """

    copies: int = knob(9, 1, 24, "Noisy copies stored", "Each has its own noise. The cue is one more such copy.")
    placement: Placement = placement_option("uniform")


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """What went in, and what came out.

    The table has a row for each ``picture`` (the copies, the cue and the output), with its ``distance`` from the
    prototype. The output's is NaN after an empty read.

    Measures: ``output_errors`` (NaN after an empty read) and ``copy_errors``, in bits off the prototype.

    Attributes
    ----------
    prototype : ndarray, shape (bits,)
        The clean picture.
    copies : ndarray, shape (copies, bits)
        The noisy ones that were stored.
    cue : ndarray, shape (bits,)
        One more noisy copy.
    output : ndarray, shape (bits,), or None
        Where iterated reads end. None after an empty read.
    outputs, sums : ndarray, shape (copies, bits)
        After each copy was stored: where iterated reads ended, and the sums of the last read. The locations are the
        same throughout.
    empty : ndarray of bool, shape (copies,)
        Which of those ended in an empty read.
    """

    prototype: Bits
    copies: Bits
    cue: Bits
    output: Bits | None
    outputs: Bits
    sums: Array
    empty: Array


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store noisy copies of a picture, and read from one more.

    The copies share rows. There their noise cancels, and what they have in common adds up.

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
    >>> result = run(Settings())
    >>> print(distance(result.output, result.prototype) < distance(result.copies, result.prototype).min())
    True
    """
    prototype = settings.pictures()[settings.picture]
    noisy = settings.noisy(np.tile(prototype, (settings.copies + 1, 1)))
    cue = noisy[0]
    copies = noisy[1:]
    memory = settings.memory(copies)
    recalls = []
    sums = []
    for copy in copies:
        memory.write(copy, allow_empty=True)
        recall = memory.recall(cue, allow_empty=True)
        recalls.append(recall)
        sums.append(memory.sums(recall.trajectory[-2]))  # from the cue of the last read
        progress(len(recalls) / len(copies))
    output = None if recalls[-1].empty else recalls[-1].output

    errors = _errors_of(recalls[-1], prototype)
    found = {"output_errors": errors, "copy_errors": Measure("Bits wrong in each copy", settings.flips, "bits")}
    exact_errors = errors if is_exact(settings.rule) else _errors_of(_exact_recall(settings, copies, cue), prototype)
    summary = paragraph(
        _summary(found, copies, output, is_the_rules_fault=exact_errors.value < errors.value),
        against_exact(settings.rule, errors, exact_errors),
        settings.about_sizes(memory),
    )
    names = [f"copy {number}" for number in range(1, len(copies) + 1)] + ["cue", "output"]
    distances = np.hstack(
        [distance(copies, prototype), settings.flips, np.nan if output is None else int(errors.value)]
    )
    return Result(
        settings=settings,
        summary=summary,
        records=tidy([{"picture": names, "distance": distances}]),
        headline=found,
        prototype=prototype,
        copies=copies,
        cue=cue,
        output=output,
        outputs=np.array([recall.output for recall in recalls]),
        sums=np.array(sums),
        empty=np.array([recall.empty for recall in recalls]),
    )


def _errors_of(recall: Recall, prototype: Bits) -> Measure:
    return Measure(
        "Bits wrong in the output", np.nan if recall.empty else int(distance(recall.output, prototype)), "bits"
    )


def _exact_recall(settings: Settings, copies: Bits, cue: Bits) -> Recall:
    memory = settings.with_exact_counters().memory(copies)
    memory.write(copies, allow_empty=True)
    return memory.recall(cue, allow_empty=True)


def _summary(found: Headline, copies: Bits, output: Bits | None, is_the_rules_fault: bool) -> str:
    errors, flips = found["output_errors"], found["copy_errors"]
    if flips.value == 0 and errors.value == 0:
        return "No bit is flipped, so the prototype itself was stored, and it comes back. Add noise to hide it."
    subject = "The one stored copy" if len(copies) == 1 else "Every stored copy"
    stored = f"{subject} is {flips} off the prototype."
    if output is None:
        return f"{stored} The read reached no written row, so nothing is recalled."
    if errors.value < flips.value:
        return f"{stored} The output is {errors} off: nearer to it than anything that was stored."
    if distance(copies, output).min() > 0:
        return f"{stored} The output is {errors} off, which is no nearer."
    if len(copies) == 1:
        return f"{stored} It comes back as it went in: there is no other copy to outvote its errors."
    if is_the_rules_fault:
        return f"{stored} The output is just one of the copies, {errors} off."
    return f"{stored} The output is just one of the copies: it outvotes the others in the rows that were read."
