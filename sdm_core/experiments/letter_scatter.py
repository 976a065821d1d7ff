"""One memory against exact Bayes, on every corrupted letter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sdm_core import inference
from sdm_core._engine.progress import Progress, quiet, stage, sums_of_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, format_bits
from sdm_core.experiments._shared.letter_task import LetterMemorySettings, Stimuli
from sdm_core.experiments._shared.results import BaseResult, tidy

POINTS = 400  # in the table, at most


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

    Attributes
    ----------
    scores : tuple of (str, float)
        The correlation with exact Bayes over all cues: for importance sampling, the memory and two baselines.
    """

    scores: tuple[tuple[str, float], ...]


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Read every corrupted letter from one memory, and compare each answer with the exact posterior mean.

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
    empty_share = 1 - len(answered) / len(means)
    summary = (
        f"Over {len(means):,} cues the memory correlates {scores['SDM']:.2f} with exact Bayes, where the cue alone "
        f"scores {scores['Cue alone']:.2f}. {empty_share:.0%} of its reads are empty, and score 0."
    )
    table = _sample(settings, stimuli, means, answered)
    return Result(settings=settings, summary=summary, _table=table, scores=tuple(scores.items()))


def _sample(settings: Settings, stimuli: Stimuli, means: Array, answered: Array) -> pd.DataFrame:
    """One random bit from each of some answered cues."""
    stream = Stream(settings.seed, "points")
    chosen = answered[stream.order(len(answered))[:POINTS]]
    bits = (stream.uniform(len(chosen)) * settings.width).astype(int)
    cues = np.array([format_bits(cue) for cue in stimuli.cues[chosen]], str)
    return tidy([{"cue": cues, "bit": bits, "bayes": stimuli.exact[chosen, bits], "sdm": means[chosen, bits]}])
