"""Where a memory's error comes from: too few exemplars, the write radius, or too few locations."""

from dataclasses import dataclass

import numpy as np

from sdm_core import bayes, inference, theory
from sdm_core._engine.progress import Progress, quiet, stage, sums_of_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.experiments._shared.letter_task import LetterMemorySettings
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.memory import Memory

PROBES, PROBED = 12, 26  # cues at each distance from each of so many patterns


class Settings(LetterMemorySettings):
    pass


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The table has the likelihood by distance, scaled to 1 at distance 0."""

    scores: tuple[tuple[str, float], ...]  # as one approximation after another is added, then the baselines


def run(settings: Settings, progress: Progress = quiet) -> Result:
    stimuli, patterns = settings.stimuli(), settings.patterns()
    memory = settings.memory(settings.locations, settings.write_radius, stage(progress, 0, 0.5))
    blur = theory.effective_likelihood(settings.width, settings.write_radius, settings.read_radius)
    ladder = {
        "Exact Bayes": stimuli.exact,
        "+ few exemplars": settings.from_exemplars(settings.likelihood(stimuli.cues)),
        "+ write radius": settings.from_exemplars(blur[bayes.distances(stimuli.cues, patterns)]),
        "+ few locations": inference.means(
            sums_of_all(memory, stimuli.cues, stage(progress, 0.5, 1), radius=settings.read_radius)
        ),
    }
    scores = {name: stimuli.score(means) for name, means in ladder.items()}
    costs = -np.diff(list(scores.values()))
    causes = ("too few exemplars", "the write radius", "too few locations")
    losses = (f"{cost:z.3f} to {cause}" for cause, cost in zip(causes, costs, strict=True))
    summary = f"Of the correlation, it loses {listing(losses)}. "
    summary += "A negative loss is a gain: the blur reaches cues that no exemplar fits. " * bool(costs[1] < -0.0005)
    summary += (
        f"The largest error is from {causes[costs.argmax()]}."
        if costs.max() > 0.0005
        else "The memory is all but exact."
    )
    span = np.arange(min(settings.width, settings.write_radius + settings.read_radius + 2) + 1)
    measured = _shared_rows(settings, memory, span)
    curves = {
        "true": (span <= settings.read_radius) * 1.0,
        "effective": blur[span],
        "measured": bayes.ratio(measured, measured[0]),
    }
    return Result(
        settings, summary, tidy([{"distance": span, **curves}]), tuple((scores | settings.baselines(stimuli)).items())
    )


def _shared_rows(settings: Settings, memory: Memory, span: Array) -> Array:
    """How many of a pattern's rows a cue reads, by its distance from the pattern, in this very memory."""
    stream, shared = Stream(settings.seed, "probes"), np.zeros(len(span))
    for pattern in settings.patterns()[np.argsort(-settings.probabilities(), kind="stable")[:PROBED]]:
        if len(rows := memory.activated(pattern)):
            cues = stream.flip(np.tile(pattern, (len(span) * PROBES, 1)), span.repeat(PROBES))
            shared += (
                bayes.within(cues, memory.addresses_at(rows), settings.read_radius).reshape(len(span), -1).sum(axis=1)
            )
    return shared
