"""Write frequency is the prior. Which counter rules keep it?"""

from dataclasses import dataclass

import numpy as np

from sdm_core import bayes
from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.datasets import segments
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.fields import Rules, rules_option
from sdm_core.experiments._shared.letter_stream import ENGLISH, FLAT
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob
from sdm_core.rules import every_rule


class Settings(SeededSettings):
    rules: Rules = rules_option(*every_rule())
    letters: int = knob(5000, 1, 1_000_000, "Letters written", "Drawn with English frequencies.", log=True)

    def bytes_needed(self) -> int:
        return 64 * self.letters


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    distances: tuple[float, ...]  # of each rule's implied prior from the true one


def run(settings: Settings, progress: Progress = quiet) -> Result:
    letters, count = Stream(settings.seed, "letters").sample(ENGLISH, settings.letters), len(settings.rules)
    totals = np.concatenate(
        [
            letter_stream.totals(rule, letters, np.array([len(letters)]), nth_of(progress, index, count))
            for index, rule in enumerate(settings.rules)
        ]
    )
    implied, distances = letter_stream.implied(totals), letter_stream.error(totals, ENGLISH)
    table = tidy(
        {"rule": str(rule), "letter": segments.LETTERS, "true": ENGLISH, "implied": implied[index]}
        | {"counter": totals[index], "clipped": totals[index] < 0}
        for index, rule in enumerate(settings.rules)
    )
    best, worst = (
        f"{settings.rules[index].title} ({distances[index]:.3f})" for index in (distances.argmin(), distances.argmax())
    )
    summary = (
        f"After {count_of(settings.letters, 'letter')}, nearest to the true prior is {best} and farthest is {worst}. "
    )
    summary += f"A flat prior, which has learnt nothing, is {bayes.total_variation(FLAT, ENGLISH):.3f} away."
    return Result(settings, summary, table, tuple(distances.tolist()))
