"""Where a memory's error comes from: too few exemplars, the write radius, or too few locations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core import bayes, inference, theory
from sdm_core._engine.progress import Progress, quiet, stage, sums_of_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.experiments._shared.letter_task import LetterMemorySettings
from sdm_core.experiments._shared.measures import SCORE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, Records, tidy
from sdm_core.experiments._shared.scores import score_measures
from sdm_core.memory import Memory

PROBED = 26  # how many of the commonest patterns the likelihood is measured around
PROBES = 12  # cues at each distance from each of them

PRESETS: dict[str, dict[str, Any]] = {
    "Few exemplars": {"exemplars": 30},
    "Few locations": {"locations": 1024, "write_radius": 0},
    "A wide write": {"write_radius": 4},
}

_BYTES_PER_PROBED_BIT = 26  # its random key, in a few copies while they are sorted
_NEGLIGIBLE = 0.0005  # a loss of correlation that prints as 0.000
_CAUSES = {  # of each loss, in the order that the approximations are made
    "exemplars_loss": "too few exemplars",
    "write_radius_loss": "the write radius",
    "locations_loss": "too few locations",
}


class Settings(LetterMemorySettings):
    """One memory on the letter task. It has only the fields of `LetterMemorySettings`.

    Parameters
    ----------
    exemplars, write_radius, locations : int
        The three sources of error.
    own, prior, edits, text, read_radius, placement, seed
        See `LetterSettings`.
    """

    def bytes_needed(self) -> int:
        """Room for the memory, and for drawing the probes around one pattern."""
        return super().bytes_needed() + _BYTES_PER_PROBED_BIT * PROBES * len(_distances(self)) * self.width


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """What each approximation costs, and the likelihood that the memory really uses.

    The table has a row for each ``distance`` between a cue and a pattern. ``true`` is the task's likelihood,
    ``effective`` is what theory says the two radii make of it, and ``measured`` is from this memory's own rows. Each
    is scaled to 1 at distance 0.

    Measures
    --------
    memory_score
        The memory's correlation with exact Bayes.
    exemplars_loss, write_radius_loss, locations_loss
        How much of the score each approximation costs. A negative loss is a gain.

    Attributes
    ----------
    scores : tuple of (str, float)
        The correlation with exact Bayes as one approximation after another is added, and then for the baselines.
    locations_used : int
        Fewer than were asked for, if the patterns leave no room for more.
    """

    scores: tuple[tuple[str, float], ...]
    locations_used: int


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Go from exact Bayes to a real memory in three steps, and score each.

    Exemplars take the place of the prior. Then the write radius blurs the likelihood. Last, only some addresses have a
    location.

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
    >>> run(Settings(locations=200, write_radius=0)).summary
    '... The largest error is from too few locations.'
    """
    stimuli = settings.stimuli()
    memory = settings.memory(settings.locations, settings.write_radius, stage(progress, 0, 0.4))
    sums = sums_of_all(memory, stimuli.cues, stage(progress, 0.4, 0.8), radius=settings.read_radius)
    blurred = theory.effective_likelihood(settings.width, settings.write_radius, settings.read_radius)  # by distance
    answers = {
        "Exact Bayes": stimuli.exact,
        "+ few exemplars": settings.from_exemplars(settings.likelihood(stimuli.cues)),
        "+ write radius": settings.from_exemplars(blurred[bayes.distances(stimuli.cues, settings.patterns())]),
        "+ few locations": inference.means(sums),
    }
    scores = {name: stimuli.score(means) for name, means in answers.items()}
    with_baselines = scores | settings.baselines(stimuli)
    table = _likelihoods(settings, memory, blurred, stage(progress, 0.8, 1))
    headline = _headline(list(scores.values()))
    summary = f"Over {settings.describe(stimuli)}, {_losses(headline)}"
    if np.isnan(table.measured).all():
        which = f"the {PROBED} commonest" if len(settings.labels) > PROBED else "the"
        summary += f" This memory has no likelihood to plot: no location is near enough to {which} {settings.noun}s."
    return Result(
        settings=settings,
        summary=summary + settings.shortfall(settings.locations, memory.locations),
        records=table,
        headline=headline,
        scores=tuple(with_baselines.items()),
        locations_used=memory.locations,
    )


def _headline(scores: list[float]) -> Headline:
    """From the score of exact Bayes, and the score after each approximation."""
    losses = {
        name: Measure(f"Score lost to {cause}", loss, SCORE, 3)
        for (name, cause), loss in zip(_CAUSES.items(), -np.diff(scores), strict=True)
    }
    return score_measures({"SDM": scores[-1]}, 3) | losses


def _losses(found: Headline) -> str:
    losses = {cause: found[name].value for name, cause in _CAUSES.items()}
    each = listing(f"{found[name]} to {cause}".replace("-", "−") for name, cause in _CAUSES.items())
    summary = f"the memory scores {found['memory_score']} out of 1. It loses {each}. "
    if min(losses.values()) < -_NEGLIGIBLE:
        summary += "A negative loss is a gain: that step makes up for some of the error before it. "
    worst = max(losses, key=lambda cause: losses[cause])
    if losses[worst] > _NEGLIGIBLE:
        return f"{summary}The largest error is from {worst}."
    return f"{summary}It is all but exact."


def _distances(settings: Settings) -> Array:
    farthest = min(settings.width, settings.write_radius + settings.read_radius + 2)  # a little past where all are 0
    return np.arange(farthest + 1)


def _likelihoods(settings: Settings, memory: Memory, blurred: Array, progress: Progress) -> Records:
    distances = _distances(settings)
    shared = _shared_rows(settings, memory, distances, progress)
    columns: Block = {
        "distance": distances,
        "true": (distances <= settings.read_radius).astype(float),
        "effective": blurred[distances],
        "measured": bayes.ratio(shared, shared[0]),
    }
    return tidy([columns])


def _shared_rows(settings: Settings, memory: Memory, distances: Array, progress: Progress) -> Array:
    """How many of a pattern's rows a cue reads, by its distance from the pattern, in this very memory."""
    stream = Stream(settings.seed, "probes")
    commonest = np.argsort(-settings.probabilities(), kind="stable")[:PROBED]
    flips = distances.repeat(PROBES)
    shared = np.zeros(len(distances))
    for index, pattern in enumerate(settings.patterns()[commonest]):
        progress(index / len(commonest))
        rows = memory.activated(pattern)
        if len(rows) == 0:
            continue
        its_rows = Memory.from_addresses(memory.addresses_at(rows), settings.write_radius, data_bits=1)
        its_rows.write(pattern, "1")  # only written rows count as reached
        cues = stream.flip(np.tile(pattern, (len(flips), 1)), flips)
        reached = its_rows.reached(cues, radius=settings.read_radius)
        shared += np.reshape(reached, (len(distances), PROBES)).sum(axis=1)
    return shared
