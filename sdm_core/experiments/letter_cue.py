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
    cue: Word = _CUE

    @model_validator(mode="after")
    def _cue_fits(self) -> Self:
        if len(self.cue) != self.width:
            raise InputError(f"The cue has {len(self.cue)} bits, but {self.width} are needed.")
        return self

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        if changes.get("own", self.own) == self.own:
            return {}
        return {"cue": format_bits(changes["own"].bits[0]) if changes["own"] else _CUE}


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The table has each method's probability for each bit: empty where a method has nothing to go on."""

    prior: Array
    likelihood: Array
    posterior: Array
    effective_samples: float


def run(settings: Settings, progress: Progress = quiet) -> Result:
    cue, patterns, prior = parse_bits(settings.cue), settings.patterns(), settings.probabilities()
    likelihood, memory = settings.likelihood(cue), settings.memory(settings.locations, settings.write_radius, progress)
    sampled = bayes.importance_sample(settings.draw(), likelihood, patterns)
    posterior = bayes.posterior(prior, likelihood)
    answers = {
        "Exact Bayes": bayes.expectation(prior, likelihood, patterns),
        "Importance sampling": sampled.mean,
        "SDM": inference.means(memory.sums(cue, radius=settings.read_radius)),
        "Cue alone": cue * 1.0,
        "Prior alone": prior @ patterns,
    }
    table = tidy({"method": name, "bit": np.arange(len(cue)), "probability": means} for name, means in answers.items())
    summary = _summary(settings, posterior, answers, float(sampled.effective_samples))
    return Result(
        settings, summary, table, prior, likelihood, np.nan_to_num(posterior), float(sampled.effective_samples)
    )


def _summary(settings: Settings, posterior: Array, answers: dict[str, Array], effective: float) -> str:
    noun, empty = "pattern" if settings.own else "letter", np.isnan(answers["SDM"]).any()
    if np.isnan(posterior).any():
        memory = "reaches nothing either" if empty else "still answers, because its write radius reaches further"
        within = count_of(settings.read_radius, "bit")
        return (
            f"No {noun} explains this cue: none with a prior lies within {within}, so there is no posterior. "
            f"The memory {memory}."
        )
    leaders = [
        f"{settings.labels[index]} {posterior[index]:.0%}"
        for index in np.argsort(-posterior, kind="stable")
        if posterior[index]
    ]
    scores = {name: correlation(answers["Exact Bayes"], means) for name, means in answers.items()}
    summary = f"The posterior: {listing(leaders, 4)}. "
    summary += (
        "The memory's read is empty"
        if empty
        else f"The memory's answer correlates {scores['SDM']:.2f} with exact Bayes"
    )
    summary += f"; the cue alone scores {scores['Cue alone']:.2f}, and the prior alone {scores['Prior alone']:.2f}. "
    return (
        summary + f"Of the {settings.exemplars:,} exemplars, {effective:,.0f} fit the cue: the effective sample size."
    )
