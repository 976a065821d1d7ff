"""Does a tiny SARSA step keep the prior? It only delays the loss."""

from concurrent.futures import Executor
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.fields import numbers_option
from sdm_core.experiments._shared.letter_stream import ENGLISH
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.experiments._shared.sweeping import sweep
from sdm_core.model import knob
from sdm_core.rules import Exact, Rule, Sarsa


class Settings(SeededSettings):
    steps: tuple[Annotated[float, Field(ge=1e-9, le=1)], ...] = numbers_option((0.05, 0.01, 0.001, 0.0001), "Steps α")
    letters: int = knob(300_000, 100, 3_000_000, "Letters written", "Drawn with English frequencies.", log=True)

    def bytes_needed(self) -> int:
        return 64 * self.letters


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> BaseResult[Settings]:
    letters = Stream(settings.seed, "letters").sample(ENGLISH, settings.letters).astype(np.uint8)
    stops = np.unique(np.geomspace(20, settings.letters, 30).round().astype(int))
    rules = [Exact(), *(Sarsa(step=step) for step in dict.fromkeys(settings.steps))]
    errors = sweep(partial(_errors, letters, stops), rules, progress, executor)
    table = tidy(
        {"rule": str(rule), "letters": stops, "distance": error} for rule, error in zip(rules, errors, strict=True)
    )
    ends = listing(
        f"{error[-1]:.3f} at step {step:g}"
        for step, error in zip(dict.fromkeys(settings.steps), errors[1:], strict=True)
    )
    summary = (
        f"After {settings.letters:,} letters the distance from the true prior is {ends}. "
        f"Exact counters are at {errors[0][-1]:.3f}."
    )
    return BaseResult(settings, summary, table)


def _errors(letters: Array, stops: Array, rule: Rule, progress: Progress) -> Array:
    return letter_stream.error(letter_stream.totals(rule, letters, stops, progress), ENGLISH)
