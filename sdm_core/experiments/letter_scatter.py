"""One memory against exact Bayes, on every corrupted letter."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core import inference
from sdm_core._engine.progress import Progress, quiet, stage, sums_of_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array, format_bits
from sdm_core.experiments._shared.letter_task import LetterMemorySettings, Stimuli
from sdm_core.experiments._shared.measures import SHARE, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Records, tidy
from sdm_core.experiments._shared.scores import score_measures

POINTS = 400  # in the table, at most

PRESETS: dict[str, dict[str, Any]] = {
    "The whole space": {"locations": 2**14, "write_radius": 0, "placement": "uniform"},
    "A write radius too large": {"write_radius": 5},
}


class Settings(LetterMemorySettings):
    """One memory on the letter task. It has only the fields of `LetterMemorySettings`.

    Parameters
    ----------
    locations, write_radius : int
        The memory's size, and how far a write reaches.
    own, prior, edits, text, exemplars, read_radius, placement, seed
        See `LetterSettings`.
    """


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How near the memory comes to exact Bayes.

    The table is a sample of the cues that the memory answered. Each row has a ``cue``, one ``bit`` of it, and the
    probability of a 1 there by ``bayes`` and by ``sdm``.

    Measures
    --------
    memory_score, sampling_score, cue_score, prior_score
        The same as ``scores``.
    empty_reads
        The share of the cues that reached no written row, and so score 0.

    Attributes
    ----------
    scores : tuple of (str, float)
        The correlation with exact Bayes over all cues: for importance sampling, the memory and two baselines.
    answered : int
        How many cues reached a written row. The table has at most `POINTS` of them.
    locations_used : int
        Fewer than were asked for, if the patterns leave no room for more.
    """

    scores: tuple[tuple[str, float], ...]
    answered: int
    locations_used: int


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Read every corrupted letter from one memory, and compare each answer with the exact posterior mean.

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
    Abbott, Hamrick & Griffiths (2013), *Approximating Bayesian inference with a sparse distributed memory system*.

    Examples
    --------
    >>> scores = dict(run(Settings()).scores)
    >>> scores["Importance sampling"] > scores["SDM"] > scores["Cue alone"]
    True
    """
    stimuli = settings.stimuli()
    memory = settings.memory(settings.locations, settings.write_radius, stage(progress, 0, 0.5))
    means = inference.means(sums_of_all(memory, stimuli.cues, stage(progress, 0.5, 1), radius=settings.read_radius))
    sampled = settings.from_exemplars(settings.likelihood(stimuli.cues))
    scores = {"Importance sampling": stimuli.score(sampled), "SDM": stimuli.score(means)} | settings.baselines(stimuli)

    is_empty = np.isnan(means).all(axis=1)
    answered = np.flatnonzero(~is_empty)
    table = _sample(settings, stimuli, means, answered)
    by_method = score_measures({"SDM": scores["SDM"]} | scores, 2)  # with the memory first
    found = by_method | {"empty_reads": Measure("Empty reads", is_empty.mean(), SHARE)}
    summary = (
        f"Over {settings.describe(stimuli)}, the memory scores {found['memory_score']} against exact Bayes, and the "
        f"cue alone {found['cue_score']}. {_reads(len(means), len(answered), len(table), found['empty_reads'])}"
    )
    return Result(
        settings=settings,
        summary=summary + settings.shortfall(settings.locations, memory.locations),
        records=table,
        headline=found,
        scores=tuple(scores.items()),
        answered=len(answered),
        locations_used=memory.locations,
    )


def _reads(cues: int, answered: int, plotted: int, empty_share: Measure) -> str:
    """How many reads are empty, and what the points stand for."""
    if answered == 0:
        return "Every read is empty and scores 0, so there are no points to plot."
    empty = cues - answered
    if empty == 0:
        reads = "No read is empty."
    else:
        verbs = "is empty and scores" if empty == 1 else "are empty and score"
        reads = f"{count_of(empty, 'read')} ({empty_share}) {verbs} 0."
    which = f"{plotted:,} of the {answered:,} answered cues" if plotted < answered else "every answered cue"
    return f"{reads} The points are a sample: one random bit each from {which}."


def _sample(settings: Settings, stimuli: Stimuli, means: Array, answered: Array) -> Records:
    """One random bit from each of some answered cues."""
    stream = Stream(settings.seed, "points")
    chosen = answered[stream.order(len(answered))[:POINTS]]
    bits = (stream.uniform(len(chosen)) * settings.width).astype(int)
    digits = format_bits(stimuli.cues[chosen].ravel())  # all at once is far quicker than one by one
    cues = np.array([digits[start : start + settings.width] for start in range(0, len(digits), settings.width)], str)
    return tidy([{"cue": cues, "bit": bits, "bayes": stimuli.exact[chosen, bits], "sdm": means[chosen, bits]}])
