"""One corrupted letter, restored by exact Bayes, by importance sampling and by a memory."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from sdm_core import bayes, inference
from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, format_bits, parse_bits
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import Word
from sdm_core.experiments._shared.letter_task import LetterMemorySettings
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import correlation

_CUE = "11100010100100"  # a P with one segment lost and one gained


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
            raise InputError(f"The cue has {len(self.cue)} bits, but {self.width} are needed.")
        return self

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Other patterns bring a cue that fits them."""
        own = changes.get("own", self.own)
        if own == self.own:
            return {}
        return {"cue": format_bits(own.bits[0]) if own else _CUE}


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """Bayes' rule for one cue, and each method's answer.

    The table has a row for each ``method`` and ``bit``, with the ``probability`` that the original has a 1 there. It
    is NaN where a method has nothing to go on.

    Attributes
    ----------
    prior, likelihood, posterior : ndarray, shape (patterns,)
        The posterior is all 0 if no pattern explains the cue.
    effective_samples : float
        How many of the exemplars fit the cue.
    """

    prior: Array
    likelihood: Array
    posterior: Array
    effective_samples: float


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Infer the original of one cue in three ways, and set two baselines beside them.

    A read adds up the exemplars near its cue. That is importance sampling, with the read radius as the likelihood.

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
    effective_samples = float(sampled.effective_samples)
    memory = settings.memory(settings.locations, settings.write_radius, progress)
    answers = {
        "Exact Bayes": bayes.expectation(prior, likelihood, patterns),
        "Importance sampling": sampled.mean,
        "SDM": inference.means(memory.sums(cue, radius=settings.read_radius)),
        "Cue alone": cue.astype(float),
        "Prior alone": prior @ patterns,
    }
    bits = np.arange(len(cue))
    return Result(
        settings=settings,
        summary=_summary(settings, posterior, answers, effective_samples),
        _table=tidy({"method": name, "bit": bits, "probability": means} for name, means in answers.items()),
        prior=prior,
        likelihood=likelihood,
        posterior=np.nan_to_num(posterior),
        effective_samples=effective_samples,
    )


def _summary(settings: Settings, posterior: Array, answers: dict[str, Array], effective_samples: float) -> str:
    read_is_empty = bool(np.isnan(answers["SDM"]).any())
    if np.isnan(posterior).any():
        return _no_posterior(settings, read_is_empty)
    likeliest_first = np.argsort(-posterior, kind="stable")
    leaders = [f"{settings.labels[index]} {posterior[index]:.0%}" for index in likeliest_first if posterior[index] > 0]
    scores = {name: correlation(answers["Exact Bayes"], means) for name, means in answers.items()}
    if read_is_empty:
        outcome = "The memory's read is empty"
    else:
        outcome = f"The memory's answer correlates {scores['SDM']:.2f} with exact Bayes"
    return (
        f"The posterior: {listing(leaders, most=4)}. {outcome}; "
        f"the cue alone scores {scores['Cue alone']:.2f}, and the prior alone {scores['Prior alone']:.2f}. "
        f"Of the {settings.exemplars:,} exemplars, {effective_samples:,.0f} fit the cue: the effective sample size."
    )


def _no_posterior(settings: Settings, read_is_empty: bool) -> str:
    noun = "pattern" if settings.own else "letter"
    within = count_of(settings.read_radius, "bit")
    outcome = "reaches nothing either" if read_is_empty else "still answers, because its write radius reaches further"
    return (
        f"No {noun} explains this cue: none with a prior lies within {within}, so there is no posterior. "
        f"The memory {outcome}."
    )
