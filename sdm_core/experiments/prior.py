"""Write frequency is the prior. Which counter rules keep it?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array
from sdm_core.datasets import segments
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.fields import SIX_RULES, Rules, rules_option
from sdm_core.experiments._shared.letter_stream import ENGLISH, FLAT_DISTANCE
from sdm_core.experiments._shared.measures import DISTANCE, Headline
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.reuse import SHARED_SCAN_BYTES, SharedScan
from sdm_core.experiments._shared.rule_comparison import per_rule
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob

PRESETS: dict[str, dict[str, Any]] = {"Before they saturate": {"letters": 150}}

_STOPS = 24  # at most, at which the counters are read off
_FIRST_STOP = 10  # letters


class Settings(SeededSettings):
    """A stream of English letters. ``seed``, which draws them, is inherited from `SeededSettings`.

    Parameters
    ----------
    rules : tuple of Rule
        At most one of each kind.
    letters : int
        How many are written.
    """

    rules: Rules = rules_option(*SIX_RULES)
    letters: int = knob(5000, 1, 1_000_000, "Letters written", "Drawn with English frequencies.", log=True)

    def bytes_needed(self) -> int:
        """Room for the letters, and for the scan that the rules share."""
        return letter_stream.BYTES_PER_LETTER * self.letters + SHARED_SCAN_BYTES


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The prior that each rule's counters imply.

    The table has a row for each ``rule`` and ``letter``, with its ``true`` and its ``implied`` probability.
    ``counter`` is what the latter comes from, and ``clipped`` marks a negative counter, which was taken as 0.

    Measures
    --------
    distance_<rule>
        The total variation distance of the implied prior from the true one.

    Attributes
    ----------
    stops : ndarray, shape (stops,)
        Rising numbers of letters, of which the last is all of them.
    history : ndarray, shape (rules, stops, 26)
        Each letter's counter after so many letters.
    """

    stops: Array
    history: Array

    @property
    def distances(self) -> tuple[float, ...]:
        """The measures, in the order of the rules."""
        return tuple(self.measures.values())


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Write letters as often as English has them, and read the prior off each rule's counters.

    A memory knows the prior only by how often each letter was written. A counter that saturates stops counting.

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
    >>> from sdm_core.rules import Clamped, Exact
    >>> exact, clamped = run(Settings(rules=(Exact(), Clamped()))).distances
    >>> exact < 0.05 and clamped > 0.25
    True
    """
    letters = Stream(settings.seed, "letters").sample(ENGLISH, settings.letters)
    stops = np.unique(np.geomspace(min(_FIRST_STOP, len(letters)), len(letters), _STOPS).round().astype(int))
    history, scan = [], SharedScan(0)
    blocks: list[Block] = []
    distances = []
    for index, rule in enumerate(settings.rules):
        history.append(letter_stream.totals(rule, letters, stops, nth_of(progress, index, len(settings.rules)), scan))
        totals = history[-1][-1]
        distances.append(float(letter_stream.error(totals, ENGLISH)))
        blocks.append(
            {
                "rule": str(rule),
                "letter": segments.LETTERS,
                "true": ENGLISH,
                "implied": letter_stream.implied(totals),
                "counter": totals,
                "clipped": totals < 0,
            }
        )
    headline = per_rule("distance", "Prior's error", settings.rules, distances, DISTANCE, 3)
    return Result(
        settings=settings,
        summary=_summary(settings, headline),
        records=tidy(blocks),
        headline=headline,
        stops=stops,
        history=np.array(history),
    )


def _summary(settings: Settings, distances: Headline) -> str:
    titles: dict[str, list[str]] = {}  # by distance as it is printed, so that rules that tie are named together
    for distance, rule in zip(distances.values(), settings.rules, strict=True):
        titles.setdefault(distance.number, []).append(rule.title)
    least, most = min(titles), max(titles)
    if len(titles) == 1:
        outcome = f"is {least} for {listing(titles[least])}"
    else:
        outcome = f"runs from {least} for {listing(titles[least])} to {most} for {listing(titles[most])}"
    return (
        f"After {count_of(settings.letters, 'letter')}, the distance from the true prior {outcome}. "
        f"A flat prior, with all letters alike, is {FLAT_DISTANCE:.3f} away."
    )
