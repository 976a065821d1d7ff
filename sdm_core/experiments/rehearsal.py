"""Write one picture again and again, and read it back after every write."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.bits import Array, Bits
from sdm_core.datasets import glyphs
from sdm_core.experiments._shared.measures import SHARE, Headline
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.rule_comparison import RuleComparisonSettings, nothing_reached, per_rule, worst_error
from sdm_core.model import knob
from sdm_core.reads import threshold
from sdm_core.rules import Rule

BACKGROUND = 20  # random words that are written first

PRESETS: dict[str, dict[str, Any]] = {"Before the wrap": {"repeats": 5}}

_PICTURE_BITS = 256
_NEGATIVE = 0.9  # with more of its bits wrong than this, a picture looks like its negative


class Settings(RuleComparisonSettings):
    """How often to rehearse. The rules and the memory are inherited from `RuleComparisonSettings`.

    Parameters
    ----------
    repeats : int
        How many times the picture is written.
    """

    repeats: int = knob(28, 1, 1000, "Rehearsals", f"Writes of the picture, after {BACKGROUND} random words.", log=True)

    def bytes_needed(self) -> int:
        """Room for one memory of 64-bit counters, and for every read."""
        return self.memory_bytes(_PICTURE_BITS, counter_bytes=8) + 2 * len(self.rules) * self.repeats * _PICTURE_BITS


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """What rehearsal does under each rule.

    The table has a row for each ``rule`` and number of ``rehearsals`` so far, with the share of wrong bits as
    ``error``.

    Measures
    --------
    worst_error, error_<rule>
        The share of wrong bits after the last rehearsal.
    first_negative_wrapping
        The rehearsal at which the negative first comes back. Only if the wrapping integer is among the rules.

    Attributes
    ----------
    picture : ndarray, shape (256,)
        What was written.
    reads : ndarray, shape (rules, repeats, 256)
        What is read after each rehearsal.
    """

    picture: Bits
    reads: Bits

    @property
    def outputs(self) -> Bits:
        """What is read after the last rehearsal, shaped (rules, 256)."""
        return self.reads[:, -1]


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Rehearse a picture under each rule, and read it back each time.

    Rehearsal should only help. But when integer counters wrap, their signs flip, and the negative comes back.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If the picture's address activates no row.

    References
    ----------
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> from sdm_core.rules import Exact, Wrapping
    >>> run(Settings(rules=(Exact(), Wrapping(bits=4)), repeats=12)).summary
    'The negative first comes back under Wrapping(4 bits) at rehearsal 9. Exactly right at the end: Exact.'
    """
    picture = glyphs.load("letters")[glyphs.labels("letters").index("R")]
    errors = []
    reads = []
    for index, rule in enumerate(settings.rules):
        reads.append(_rehearse(settings, rule, picture, nth_of(progress, index, len(settings.rules))))
        errors.append((reads[-1] != picture).mean(axis=1))
    rehearsals = np.arange(1, settings.repeats + 1)
    table = tidy(
        {"rule": str(rule), "rehearsals": rehearsals, "error": curve}
        for rule, curve in zip(settings.rules, errors, strict=True)
    )
    final_errors = per_rule("error", "Bits wrong", settings.rules, [curve[-1] for curve in errors], SHARE)
    negatives = per_rule("first_negative", "First negative", settings.rules, map(_first_negative, errors), "rehearsals")
    # No other built-in rule can return the negative.
    by_wrapping = {name: first for name, first in negatives.items() if name == "first_negative_wrapping"}
    return Result(
        settings=settings,
        summary=_summary(settings.rules, final_errors, negatives),
        records=table,
        headline={**worst_error(final_errors), **final_errors, **by_wrapping},
        picture=picture,
        reads=np.array(reads),
    )


def _rehearse(settings: Settings, rule: Rule, picture: Bits, progress: Progress) -> Bits:
    """The read after each rehearsal, shaped (repeats, bits)."""
    addresses = settings.random_words(1 + BACKGROUND)
    address = addresses[0]
    background = Stream(settings.seed, "data").words(BACKGROUND, len(picture))
    memory = settings.memory(rule=rule, data_bits=len(picture))
    memory.write(addresses[1:], background, allow_empty=True)
    sums = []
    for _ in range(settings.repeats):
        rows_reached = memory.write(address, picture, allow_empty=True)
        if rows_reached == 0:
            raise nothing_reached(settings, "the picture's address")
        sums.append(memory.sums(address))
        progress(len(sums) / settings.repeats)
    return threshold(np.array(sums))


def _first_negative(errors: Array) -> float:
    """The rehearsal, counting from 1, or NaN."""
    negatives = np.flatnonzero(errors > _NEGATIVE)
    return int(negatives[0]) + 1 if len(negatives) > 0 else np.nan


def _summary(rules: tuple[Rule, ...], errors: Headline, negatives: Headline) -> str:
    inverted = []
    right = []
    for rule, error, first in zip(rules, errors.values(), negatives.values(), strict=True):
        if not np.isnan(first.value):
            inverted.append(f"{rule} at rehearsal {first.number}")
        if error.value == 0:
            right.append(rule.title)
    at_the_end = f"Exactly right at the end: {listing(right, len(rules)) or 'no rule'}."
    if inverted:
        return f"The negative first comes back under {listing(inverted, len(rules))}. {at_the_end}"
    return f"No rule has returned the negative. {at_the_end}"
