"""One memory against exact Bayes, on every corrupted letter."""

from dataclasses import dataclass

import numpy as np

from sdm_core import inference
from sdm_core._engine.progress import Progress, quiet, stage, sums_of_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import format_bits
from sdm_core.experiments._shared.letter_task import LetterMemorySettings
from sdm_core.experiments._shared.results import BaseResult, tidy

POINTS = 400


class Settings(LetterMemorySettings):
    pass


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The scores are over all cues. The table is a sample of single bits from those that the memory answered."""

    scores: tuple[tuple[str, float], ...]


def run(settings: Settings, progress: Progress = quiet) -> Result:
    stimuli = settings.stimuli()
    memory = settings.memory(settings.locations, settings.write_radius, stage(progress, 0, 0.5))
    means = inference.means(sums_of_all(memory, stimuli.cues, stage(progress, 0.5, 1), radius=settings.read_radius))
    sampled = settings.from_exemplars(settings.likelihood(stimuli.cues))
    scores = {"Importance sampling": stimuli.score(sampled), "SDM": stimuli.score(means)} | settings.baselines(stimuli)
    answered, stream = np.flatnonzero(~np.isnan(means[:, 0])), Stream(settings.seed, "points")
    cues = answered[stream.order(len(answered))[:POINTS]]
    bits = (stream.uniform(len(cues)) * settings.width).astype(int)
    words = np.array([format_bits(cue) for cue in stimuli.cues[cues]], str)
    table = tidy([{"cue": words, "bit": bits, "bayes": stimuli.exact[cues, bits], "sdm": means[cues, bits]}])
    summary = (
        f"Over {len(means):,} cues the memory correlates {scores['SDM']:.2f} with exact Bayes, where the cue alone "
    )
    summary += (
        f"scores {scores['Cue alone']:.2f}. {1 - len(answered) / len(means):.0%} of its reads are empty, and score 0."
    )
    return Result(settings, summary, table, tuple(scores.items()))
