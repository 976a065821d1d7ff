"""The letter frequencies change midway. Which counter rule follows?"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.fields import SIX_RULES, Rules, rules_option
from sdm_core.experiments._shared.letter_stream import ENGLISH, REVERSED
from sdm_core.experiments._shared.measures import COUNTER, DISTANCE, Headline
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.reuse import recent_curves
from sdm_core.experiments._shared.rule_comparison import per_rule
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob
from sdm_core.rules import Rule

STOPS = 14  # at which the prior is read off, on each side of the change

PRESETS: dict[str, dict[str, Any]] = {"A long past": {"before": 100_000, "after": 10_000}}

_FIRST_STOP = 20  # letters


class Settings(SeededSettings):
    """A stream of letters whose frequencies change. ``seed``, which draws them, is inherited from `SeededSettings`.

    Parameters
    ----------
    rules : tuple of Rule
        At most one of each kind.
    before : int
        How many letters come with English frequencies.
    after : int
        How many follow with the ranks reversed, so that the rarest letter is the commonest.
    """

    rules: Rules = rules_option(*SIX_RULES)
    before: int = knob(5000, 20, 500_000, "Letters before the change", "These have English frequencies.", log=True)
    after: int = knob(3000, 20, 500_000, "Letters after it", "Now the rarest letter is the commonest.", log=True)

    def bytes_needed(self) -> int:
        """Room for the letters."""
        return letter_stream.BYTES_PER_LETTER * (self.before + self.after)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """How each rule's implied prior tracks the true one.

    The table has a row for each ``rule`` and number of ``letters`` so far. ``distance`` is the total variation
    distance from the prior that holds at that time, and ``largest_counter`` shows whether the counters stay bounded.

    Measures
    --------
    distance_<rule>
        The distance from the new prior, after the last letter.
    largest_counter_<rule>
        The largest counter by then. Only for a rule that has no bound.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Change the letter frequencies midway, and follow the prior that each rule's counters imply.

    Exact counters cling to the past, and saturating ones have lost the prior. Leaky counters keep it and follow it.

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
    >>> from sdm_core.rules import Exact, Leaky
    >>> table = run(Settings(rules=(Exact(), Leaky()))).table()
    >>> table[table.letters == 8000].set_index("rule").distance.idxmin()
    'Leaky(h=350)'
    """
    early = Stream(settings.seed, "letters").sample(ENGLISH, settings.before)
    late = Stream(settings.seed, "later letters").sample(REVERSED, settings.after)
    letters = np.concatenate([early, late])
    stops = _stops(settings)
    truth = np.where(stops[:, None] > settings.before, REVERSED, ENGLISH)  # (stops, 26)

    blocks: list[Block] = []
    final_distances = []
    unbounded = {}  # the largest counter at the end, by rule
    for index, rule in enumerate(settings.rules):
        rule_progress = nth_of(progress, index, len(settings.rules))
        alone = settings.changed(rules=(rule,))  # tuning one rule leaves the others' curves as they were
        totals = recent_curves.get(alone, partial(letter_stream.totals, rule, letters, stops, rule_progress))
        rule_progress(1)
        distances = letter_stream.error(totals, truth)
        largest = np.abs(totals).max(axis=1)
        blocks.append({"rule": str(rule), "letters": stops, "distance": distances, "largest_counter": largest})
        final_distances.append(distances[-1])
        if rule.bound is None:
            unbounded[rule] = largest[-1]

    errors = per_rule("distance", "Prior's error", settings.rules, final_distances, DISTANCE, 2)
    counters = per_rule("largest_counter", "Largest counter", unbounded, unbounded.values(), COUNTER)
    summary = " ".join([_outcome(settings, errors), *_warnings(list(unbounded), counters)])
    return Result(settings=settings, summary=summary, records=tidy(blocks), headline=errors | counters)


def _outcome(settings: Settings, errors: Headline) -> str:
    titles = [rule.title for rule in settings.rules]
    best_first = sorted(zip(errors.values(), titles, strict=True), key=lambda pair: (pair[0].value, pair[1]))
    ranking = listing([f"{error} for {title}" for error, title in best_first], most=8)
    return f"{settings.after:,} letters after the change, the distance from the new prior is {ranking}."


def _warnings(unbounded: list[Rule], counters: Headline) -> list[str]:
    return [
        f"{rule.title} has no bound: its largest counter is now {largest}."
        for rule, largest in zip(unbounded, counters.values(), strict=True)
    ]


def _stops(settings: Settings) -> Array:
    """After how many letters the prior is read off."""
    places = np.linspace(0, 1, STOPS) ** 1.5  # closer together at first, when most is learnt
    before = _FIRST_STOP + places * (settings.before - _FIRST_STOP)
    after = settings.before + 1 + places * (settings.after - 1)
    return np.unique(np.append(before, after).round().astype(int))
