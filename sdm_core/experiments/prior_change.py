"""The letter frequencies change midway. Which counter rule follows?"""

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.fields import Rules, rules_option
from sdm_core.experiments._shared.letter_stream import ENGLISH, REVERSED
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob
from sdm_core.rules import every_rule

STOPS = 14  # in each half


class Settings(SeededSettings):
    rules: Rules = rules_option(*every_rule())
    before: int = knob(5000, 20, 500_000, "Letters before the change", "These have English frequencies.", log=True)
    after: int = knob(3000, 20, 500_000, "Letters after it", "Now the rarest letter is the commonest.", log=True)

    def bytes_needed(self) -> int:
        return 64 * (self.before + self.after)


def run(settings: Settings, progress: Progress = quiet) -> BaseResult[Settings]:
    halves = (ENGLISH, settings.before, "letters"), (REVERSED, settings.after, "later letters")
    letters = np.concatenate([Stream(settings.seed, purpose).sample(prior, count) for prior, count, purpose in halves])
    pace = np.linspace(0, 1, STOPS) ** 1.5
    stops = np.unique(
        np.append(20 + pace * (settings.before - 20), settings.before + 1 + pace * (settings.after - 1))
        .round()
        .astype(int)
    )
    truth, blocks, count = np.where(stops[:, None] > settings.before, REVERSED, ENGLISH), [], len(settings.rules)
    for index, rule in enumerate(settings.rules):
        totals = letter_stream.totals(rule, letters, stops, nth_of(progress, index, count))
        columns = {"distance": letter_stream.error(totals, truth), "largest_counter": np.abs(totals).max(axis=1)}
        blocks.append({"rule": str(rule), "letters": stops, **columns})
    ends = sorted((block["distance"][-1], rule.title) for block, rule in zip(blocks, settings.rules, strict=True))
    summary = f"{settings.after:,} letters after the change, the distance from the new prior is "
    summary += f"{listing((f'{distance:.2f} for {name}' for distance, name in ends), 8)}."
    for block, rule in zip(blocks, settings.rules, strict=True):
        if rule.bound is None:
            summary += f" {rule.title} has no bound: its largest counter is now {block['largest_counter'][-1]:,.0f}."
    return BaseResult(settings, summary, tidy(blocks))
