"""The argument for saturating counters, step by step, and then what that argument misses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core.bits import Array
from sdm_core.counters import follow
from sdm_core.experiments._shared.measures import COUNTER, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.model import knob, option
from sdm_core.rules import Geometric, Sarsa

Part = Literal["series", "recurrence", "no way down", "SARSA", "one rule", "target", "old votes", "float32"]
VOTES = 100

_UP = np.ones(VOTES, int)
_UP_THEN_DOWN = np.repeat([1, -1], VOTES // 2)
_ROUNDING = 1e-9  # curves that differ by less are the same
_LEAST_INCREMENT = 0.001
_MOST_INCREMENT = 100
_LEAST_MATCHED_STEP = 0.001  # since the ratio goes up to 0.999


class Settings(BaseSettings):
    """One part of the argument, and the two rules that it is about. No field is inherited.

    Parameters
    ----------
    part : {"series", "recurrence", "no way down", "SARSA", "one rule", "target", "old votes", "float32"}
        The first four make the argument, and the rest are what it misses.
    increment, ratio : float
        The geometric rule's a and q.
    step, target : float
        SARSA's α and g.
    """

    part: Part = option("series", "Step of the argument", "Four steps make the argument, and four test it.")
    increment: float = knob(1.0, _LEAST_INCREMENT, _MOST_INCREMENT, "Increment a", "What one vote adds.", log=True)
    ratio: float = knob(0.9, 0, 0.999, "Ratio q", "The share of the counter that a vote keeps.", step=0.001)
    step: float = knob(0.05, 0.0001, 1, "Step α", "How far one vote moves the counter to its target.", log=True)
    target: float = knob(5.0, 0.1, 1000, "Target g", "The value that the counter approaches.", log=True)

    def bytes_needed(self) -> int:
        """Room for the table of the parts that run longer, the smaller the step is."""
        return int(10_000 / self.step) if self.part in ("old votes", "float32") else 0

    def geometric(self) -> Geometric:
        """The geometric rule with this increment and ratio."""
        return Geometric(increment=self.increment, ratio=self.ratio)

    def sarsa(self) -> Sarsa:
        """The SARSA rule with this step and target."""
        return Sarsa(step=self.step, target=self.target)

    def matched(self) -> "Settings":
        """A copy with the geometric rule set equal to SARSA: q = 1 − α and a = α·g.

        SARSA's own parameters give way if the others would leave their range.

        Examples
        --------
        >>> same = Settings(step=0.25, target=8).matched()
        >>> same.ratio, same.increment
        (0.75, 2.0)
        """
        step = max(self.step, _LEAST_MATCHED_STEP)
        target = min(max(self.target, _LEAST_INCREMENT / step), _MOST_INCREMENT / step)
        return self.changed(step=step, target=target, ratio=1 - step, increment=step * target)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The curves that make one part's point.

    The table has a row for each ``curve`` and number of ``votes`` so far, with its ``value``.

    Measures
    --------
    limit, final_sum
        For "series": what the sum approaches, and what 100 terms come to.
    final_counter, final_sum
        For "recurrence": the counter after 100 votes, and that same sum.
    final_counter, final_unsigned
        For "no way down": where the counter ends with the vote's sign, and without it.
    peak, final_counter
        For "SARSA": the counter's highest value, and its last.
    largest_gap
        For "one rule": how far the two counters get apart.
    differing_reads
        For "target": after how many of the votes the two counters read different bits.
    half_life
        For "old votes": the age at which a vote weighs half. NaN if only the latest counts.
    votes_to_stop, final_counter
        For "float32": when the 32-bit float stops moving, and where.
    """


class _Demonstration(NamedTuple):
    curves: dict[str, Array]
    headline: Headline
    summary: str


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Compute one part of the argument that a geometric series cures overflow.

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
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> run(Settings(part="series", increment=1, ratio=0.5)).summary
    'Each term is 0.5 times the last, so the sum never passes a / (1 − q) = 2.'
    """
    demonstrate = _PARTS[settings.part]
    curves, headline, summary = demonstrate(settings)
    blocks: list[Block] = [
        {"curve": name, "votes": np.arange(len(curve)), "value": curve} for name, curve in curves.items()
    ]
    return Result(settings=settings, summary=summary, records=tidy(blocks), headline=headline)


def _number(value: float, digits: int = 4) -> str:
    """So many significant digits, with no exponent and a true minus sign."""
    return np.format_float_positional(value, digits, fractional=False, trim="-").replace("-", "−")


def _terms(settings: Settings) -> Array:
    """0, and then a, aq, aq² and so on."""
    return np.append(0, settings.increment * settings.ratio ** np.arange(VOTES))


def _final_counter(counter: Array) -> Measure:
    return Measure("Counter at the end", counter[-1], COUNTER, 3)


def _final_sum(sums: Array) -> Measure:
    return Measure(f"Sum of {VOTES} terms", sums[-1], COUNTER, 3)


def _series(settings: Settings) -> _Demonstration:
    terms = _terms(settings)
    sums = terms.cumsum()
    limit = Measure("Limit of the sum", settings.geometric().bound, COUNTER, 3)
    summary = (
        f"Each term is {settings.ratio:g} times the last, so the sum never passes "
        f"a / (1 − q) = {_number(limit.value, 6)}."
    )
    headline = {"limit": limit, "final_sum": _final_sum(sums)}
    return _Demonstration({"Partial sum": sums, "Term": terms}, headline, summary)


def _recurrence(settings: Settings) -> _Demonstration:
    sums = _terms(settings).cumsum()
    counter = follow(settings.geometric(), _UP)
    end, total = _final_counter(counter), _final_sum(sums)
    summary = (
        f"R′ = a + qR gives the same sums, with no count kept. After {VOTES} votes the counter holds "
        f"{_number(end.value)}, and {VOTES} terms add up to {_number(total.value)}."
    )
    headline = {"final_counter": end, "final_sum": total}
    return _Demonstration({"Geometric": counter, "Partial sum": sums}, headline, summary)


def _no_way_down(settings: Settings) -> _Demonstration:
    unsigned = follow(settings.geometric(), _UP)  # to a rule that ignores the sign, every vote is an up vote
    signed = follow(settings.geometric(), _UP_THEN_DOWN)
    end, unsigned_end = _final_counter(signed), Measure("At the end, without the sign", unsigned[-1], COUNTER, 3)
    summary = (
        f"After {VOTES // 2} up votes come {VOTES // 2} down votes. R′ = a + qR has no place for the vote, "
        f"and ends at {_number(unsigned_end.value, 3)}. With the vote's sign on a, it ends at {_number(end.value, 3)}."
    )
    headline = {"final_counter": end, "final_unsigned": unsigned_end}
    return _Demonstration({"R′ = a + qR": unsigned, "Geometric": signed}, headline, summary)


def _sarsa(settings: Settings) -> _Demonstration:
    counter = follow(settings.sarsa(), _UP_THEN_DOWN)
    peak, end = Measure("Counter at its highest", counter.max(), COUNTER, 3), _final_counter(counter)
    summary = (
        f"Each vote closes {_number(100 * settings.step)}% of the gap to ±{settings.target:g}, so the counter "
        f"moves both ways and cannot overflow. "
        f"It climbs to {_number(peak.value, 3)}, and ends at {_number(end.value, 3)}."
    )
    return _Demonstration({"SARSA": counter}, {"peak": peak, "final_counter": end}, summary)


def _one_rule(settings: Settings) -> _Demonstration:
    geometric = follow(settings.geometric(), _UP_THEN_DOWN)
    sarsa = follow(settings.sarsa(), _UP_THEN_DOWN)
    gap = Measure("Largest gap between the rules", np.abs(geometric - sarsa).max(), COUNTER, 3)
    if gap.value < _ROUNDING:
        summary = "The curves lie on top of each other. With q = 1 − α and a = α·g, the two are one rule."
    else:
        summary = (
            f"The curves differ by up to {_number(gap.value, 2)}. Set q = 1 − α and a = α·g to see they are one rule."
        )
    return _Demonstration({"SARSA": sarsa, "Geometric": geometric}, {"largest_gap": gap}, summary)


def _target(settings: Settings) -> _Demonstration:
    curves = {}
    for target in 1000 * settings.target, settings.target:
        counter = follow(Sarsa(step=settings.step, target=target), _UP_THEN_DOWN)
        curves[f"g = {_number(target, 6)}"] = counter / target
    large, small = curves.values()
    differing = Measure("Bits read differently", ((large >= 0) != (small >= 0)).sum(), "bits")
    summary = (
        "A target 1,000 times larger gives the same curve, once divided by g. "
        f"Bits read differently: {differing.number}."
    )
    return _Demonstration(curves, {"differing_reads": differing}, summary)


def _old_votes(settings: Settings) -> _Demonstration:
    """Turn the first vote round, and see how much of the difference is left later."""
    kept_share = max(1 - settings.step, 1e-300)  # a step of 1 keeps nothing, and 0 has no logarithm
    half_life = np.log(0.5) / np.log(kept_share)
    all_up = np.ones(int(5 * half_life) + 10, int)
    first_down = np.append(-1, all_up[1:])
    difference = follow(settings.sarsa(), all_up) - follow(settings.sarsa(), first_down)
    since_first_vote = difference[1:]
    halving = Measure("Half-life of a vote", half_life if settings.step < 1 else np.nan, "votes", 1)
    if settings.step == 1:
        summary = "With α = 1 only the latest vote counts."
    else:
        age = _number(halving.value, 3)
        summary = (
            f"A vote that is k votes old weighs (1 − α)ᵏ: half as much every {age} "
            f"{'vote' if age == '1' else 'votes'} in its row."
        )
    summary += " This cure for overflow works by forgetting."
    return _Demonstration({"SARSA": since_first_vote / since_first_vote[0]}, {"half_life": halving}, summary)


def _float32(settings: Settings) -> _Demonstration:
    """The share of the way that is left to the target, in both widths of float."""
    votes = np.ones(int(22 / settings.step), int)  # enough to leave e^−22 of it, far less than a 32-bit float can tell
    double = follow(settings.sarsa(), votes)
    single = follow(Sarsa(step=settings.step, target=settings.target, precision=32), votes)
    stall = Measure("Votes until it stops", np.flatnonzero(single == single[-1])[0], "votes")
    end = _final_counter(single)
    curves = {"float64": np.abs(1 - double / settings.target), "float32": np.abs(1 - single / settings.target)}
    last = np.float32(end.value)
    if last == np.float32(settings.target):
        summary = f"With so large a step, a 32-bit float reaches its target after {stall}."
        summary += " Lower the step to see it stop short."
    else:
        summary = (
            f"A 32-bit float stops at {last!s} after {stall}, short of its target of "
            f"{settings.target:.10g}: what a vote would add is below its precision."
        )
    return _Demonstration(curves, {"votes_to_stop": stall, "final_counter": end}, summary)


_PARTS: dict[Part, Callable[[Settings], _Demonstration]] = {
    "series": _series,
    "recurrence": _recurrence,
    "no way down": _no_way_down,
    "SARSA": _sarsa,
    "one rule": _one_rule,
    "target": _target,
    "old votes": _old_votes,
    "float32": _float32,
}
