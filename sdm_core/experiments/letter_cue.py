"""One corrupted letter, restored by exact Bayes, by importance sampling and by a memory."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from sdm_core import bayes, inference
from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, format_bits, parse_bits
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import Word
from sdm_core.experiments._shared.letter_task import LetterMemorySettings
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, Records, tidy
from sdm_core.experiments._shared.scores import score, score_measures

_CUE = "11100010100100"  # a P with one segment lost and one gained

PRESETS: dict[str, dict[str, Any]] = {
    "Too few locations": {"locations": 32},
    "Too few exemplars": {"exemplars": 5},
    "No letter fits": {"cue": "1" * 14, "read_radius": 2},
}


class Settings(LetterMemorySettings):
    """One cue. The patterns, the prior and the memory are inherited from `LetterMemorySettings`.

    Parameters
    ----------
    cue : str
        The corrupted pattern, as a bit string.
    """

    cue: Word = _CUE

    @model_validator(mode="after")
    def _cue_fits(self) -> Self:
        if len(self.cue) != self.width:
            raise InputError(f"The cue has {count_of(len(self.cue), 'bit')}, but {self.width:,} are needed.")
        return self

    @classmethod
    def defaults_for(cls, own: PatternSet | None) -> dict[str, Any]:
        """The cue is the first of the patterns."""
        return super().defaults_for(own) | {"cue": format_bits(own.bits[0]) if own else _CUE}

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Other patterns bring a cue that fits them."""
        own = changes.get("own", self.own)
        if own == self.own:
            return super().consequences(changes)
        return {"cue": self.defaults_for(own)["cue"]}

    def with_pattern_as_cue(self, index: int) -> Self:
        """A copy whose cue is one of the patterns, without noise."""
        return self.changed(cue=format_bits(self.patterns()[index]))


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """Bayes' rule for one cue, and each method's answer.

    The table has a row for each ``method`` and ``bit``, with the ``probability`` that the original has a 1 there. It
    is NaN where a method has nothing to go on. Then come the rows of the method "Bayes' rule", one for each
    ``pattern``, with its ``distance`` from the cue, and its ``prior``, ``likelihood`` and ``posterior``.

    Measures
    --------
    memory_score, cue_score, prior_score
        How well the memory and two baselines match exact Bayes. An empty read scores 0. NaN if there is no posterior.
    effective_samples
        How many of the exemplars fit the cue.

    Attributes
    ----------
    prior, likelihood, posterior : ndarray, shape (patterns,)
        The posterior is all 0 if no pattern explains the cue.
    answers : tuple of (str, ndarray)
        Each method's probabilities, as in the table.
    locations_used : int
        Fewer than were asked for, if the patterns leave no room for more.
    """

    prior: Array
    likelihood: Array
    posterior: Array
    answers: tuple[tuple[str, Array], ...]
    locations_used: int

    @property
    def effective_samples(self) -> float:
        """How many of the exemplars fit the cue."""
        return self.headline["effective_samples"].value


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Infer the original of one cue in three ways, and set two baselines beside them.

    A read adds up the exemplars near its cue. That is importance sampling, with the read radius as the likelihood.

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
    >>> result = run(Settings(locations=500))
    >>> result.settings.labels[result.posterior.argmax()]
    'F'
    """
    cue = parse_bits(settings.cue)
    patterns = settings.patterns()
    prior = settings.probabilities()
    likelihood = settings.likelihood(cue)
    posterior = bayes.posterior(prior, likelihood)
    sampled = bayes.importance_sample(settings.draw(), likelihood, patterns)
    memory = settings.memory(settings.locations, settings.write_radius, progress)
    answers = {
        "Exact Bayes": bayes.expectation(prior, likelihood, patterns),
        "Importance sampling": sampled.mean,
        "SDM": inference.means(memory.sums(cue, radius=settings.read_radius)),
        "Cue alone": cue.astype(float),
        "Prior alone": prior @ patterns,
    }
    for means in answers.values():
        means.flags.writeable = False
    headline = _headline(answers, float(sampled.effective_samples))
    summary = _summary(settings, headline, posterior, read_is_empty=bool(np.isnan(answers["SDM"]).any()))
    return Result(
        settings=settings,
        summary=summary + settings.shortfall(settings.locations, memory.locations),
        records=_table(settings, answers, likelihood, posterior),
        headline=headline,
        prior=prior,
        likelihood=likelihood,
        posterior=np.nan_to_num(posterior),
        answers=tuple(answers.items()),
        locations_used=memory.locations,
    )


def _table(settings: Settings, answers: dict[str, Array], likelihood: Array, posterior: Array) -> Records:
    """Rows for bits, and then rows for patterns. Each kind leaves the other's columns empty."""
    after_bits = len(answers) * settings.width
    count = len(settings.labels)

    def for_bits(values: ArrayLike) -> Array:
        return np.append(values, np.full(count, np.nan))

    def for_patterns(values: Array) -> Array:
        return np.append(np.full(after_bits, np.nan), values)

    distances = bayes.distances(parse_bits(settings.cue), settings.patterns())
    columns: Block = {
        "method": [method for method in answers for _ in range(settings.width)] + ["Bayes' rule"] * count,
        "bit": for_bits(np.arange(after_bits) % settings.width),
        "probability": for_bits(list(answers.values())),
        "pattern": [""] * after_bits + list(settings.labels),
        "distance": for_patterns(distances),
        "prior": for_patterns(settings.probabilities()),
        "likelihood": for_patterns(likelihood),
        "posterior": for_patterns(posterior),
    }
    return tidy([columns])


def _headline(answers: dict[str, Array], effective_samples: float) -> Headline:
    exact = answers["Exact Bayes"]
    scores = {
        method: np.nan if np.isnan(exact).any() else float(score(exact, answers[method]))
        for method in ("SDM", "Cue alone", "Prior alone")
    }
    fitting = Measure("Exemplars that fit the cue", effective_samples, "exemplars")
    return score_measures(scores, 2) | {"effective_samples": fitting}


def _summary(settings: Settings, found: Headline, posterior: Array, read_is_empty: bool) -> str:
    if np.isnan(posterior).any():
        return _no_posterior(settings, read_is_empty)
    likeliest_first = np.argsort(-posterior, kind="stable")[: np.count_nonzero(posterior)]
    leaders = [f"{settings.labels[index]} {Measure('Posterior', posterior[index], SHARE)}" for index in likeliest_first]
    baselines = f"cue alone scores {found['cue_score']}, and the prior alone {found['prior_score']}."
    if read_is_empty:
        scores = f"The memory's read is empty, which scores 0. Against exact Bayes, the {baselines}"
    else:
        scores = f"Against exact Bayes, the memory scores {found['memory_score']}; the {baselines}"
    return (
        f"The posterior: {listing(leaders, most=4)}. {scores.replace('-', '−')} "
        f"Exemplars that fit the cue, and so count: {found['effective_samples'].number} of {settings.exemplars:,}."
    )


def _no_posterior(settings: Settings, read_is_empty: bool) -> str:
    within = count_of(settings.read_radius, "bit")
    outcome = "reaches nothing either" if read_is_empty else "still answers, because its write radius reaches further"
    return (
        f"No {settings.noun} explains this cue: none with a prior above 0 lies within {within}, "
        f"so there is no posterior. The memory {outcome}."
    )
