"""The argument for saturating counters, step by step, and then what that argument misses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.counters import follow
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
    """


class _Demonstration(NamedTuple):
    curves: dict[str, Array]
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
    curves, summary = demonstrate(settings)
    blocks: list[Block] = [
        {"curve": name, "votes": np.arange(len(curve)), "value": curve} for name, curve in curves.items()
    ]
    return Result(settings=settings, summary=summary, _table=tidy(blocks))


def _number(value: float, digits: int = 4) -> str:
    """So many significant digits, with no exponent and a true minus sign."""
    return np.format_float_positional(value, digits, fractional=False, trim="-").replace("-", "−")


def _terms(settings: Settings) -> Array:
    """0, and then a, aq, aq² and so on."""
    return np.append(0, settings.increment * settings.ratio ** np.arange(VOTES))


def _series(settings: Settings) -> _Demonstration:
    terms = _terms(settings)
    limit = _number(settings.geometric().bound, 6)
    return _Demonstration(
        curves={"Partial sum": terms.cumsum(), "Term": terms},
        summary=f"Each term is {settings.ratio:g} times the last, so the sum never passes a / (1 − q) = {limit}.",
    )


def _recurrence(settings: Settings) -> _Demonstration:
    sums = _terms(settings).cumsum()
    counter = follow(settings.geometric(), _UP)
    summary = (
        f"R′ = a + qR gives the same sums, with no count kept. After {VOTES} votes the counter holds "
        f"{_number(counter[-1])}, and {VOTES} terms add up to {_number(sums[-1])}."
    )
    return _Demonstration(curves={"Geometric": counter, "Partial sum": sums}, summary=summary)


def _no_way_down(settings: Settings) -> _Demonstration:
    unsigned = follow(settings.geometric(), _UP)  # to a rule that ignores the sign, every vote is an up vote
    signed = follow(settings.geometric(), _UP_THEN_DOWN)
    summary = (
        f"After {VOTES // 2} up votes come {VOTES // 2} down votes. R′ = a + qR has no place for the vote, "
        f"and ends at {_number(unsigned[-1], 3)}. With the vote's sign on a, it ends at {_number(signed[-1], 3)}."
    )
    return _Demonstration(curves={"R′ = a + qR": unsigned, "Geometric": signed}, summary=summary)


def _sarsa(settings: Settings) -> _Demonstration:
    counter = follow(settings.sarsa(), _UP_THEN_DOWN)
    summary = (
        f"Each vote closes {_number(100 * settings.step)}% of the gap to ±{settings.target:g}, so the counter "
        f"moves both ways and cannot overflow. "
        f"It climbs to {_number(counter.max(), 3)}, and ends at {_number(counter[-1], 3)}."
    )
    return _Demonstration(curves={"SARSA": counter}, summary=summary)


def _one_rule(settings: Settings) -> _Demonstration:
    geometric = follow(settings.geometric(), _UP_THEN_DOWN)
    sarsa = follow(settings.sarsa(), _UP_THEN_DOWN)
    gap = np.abs(geometric - sarsa).max()
    if gap < _ROUNDING:
        summary = "The curves lie on top of each other. With q = 1 − α and a = α·g, the two are one rule."
    else:
        summary = f"The curves differ by up to {_number(gap, 2)}. Set q = 1 − α and a = α·g to see they are one rule."
    return _Demonstration(curves={"SARSA": sarsa, "Geometric": geometric}, summary=summary)


def _target(settings: Settings) -> _Demonstration:
    curves = {}
    for target in 1000 * settings.target, settings.target:
        counter = follow(Sarsa(step=settings.step, target=target), _UP_THEN_DOWN)
        curves[f"g = {_number(target, 6)}"] = counter / target
    large, small = curves.values()
    differing = np.count_nonzero((large >= 0) != (small >= 0))
    summary = (
        f"A target 1,000 times larger gives the same curve, once divided by g. Bits read differently: {differing}."
    )
    return _Demonstration(curves=curves, summary=summary)


def _old_votes(settings: Settings) -> _Demonstration:
    """Turn the first vote round, and see how much of the difference is left later."""
    kept_share = max(1 - settings.step, 1e-300)  # a step of 1 keeps nothing, and 0 has no logarithm
    half_life = np.log(0.5) / np.log(kept_share)
    all_up = np.ones(int(5 * half_life) + 10, int)
    first_down = np.append(-1, all_up[1:])
    difference = follow(settings.sarsa(), all_up) - follow(settings.sarsa(), first_down)
    since_first_vote = difference[1:]
    if settings.step == 1:
        summary = "With α = 1 only the latest vote counts."
    else:
        summary = (
            f"A vote that is k votes old weighs (1 − α)ᵏ: half as much every {_number(half_life, 3)} "
            f"{'vote' if _number(half_life, 3) == '1' else 'votes'} in its row."
        )
    summary += " This cure for overflow works by forgetting."
    return _Demonstration(curves={"SARSA": since_first_vote / since_first_vote[0]}, summary=summary)


def _float32(settings: Settings) -> _Demonstration:
    """The share of the way that is left to the target, in both widths of float."""
    votes = np.ones(int(22 / settings.step), int)  # enough to leave e^−22 of it, far less than a 32-bit float can tell
    double = follow(settings.sarsa(), votes)
    single = follow(Sarsa(step=settings.step, target=settings.target, precision=32), votes)
    stall = np.flatnonzero(single == single[-1])[0]
    curves = {"float64": np.abs(1 - double / settings.target), "float32": np.abs(1 - single / settings.target)}
    last = np.float32(single[-1])
    if last == np.float32(settings.target):
        summary = f"With so large a step, a 32-bit float reaches its target after {count_of(stall, 'vote')}."
        summary += " Lower the step to see it stop short."
    else:
        summary = (
            f"A 32-bit float stops at {last!s} after {count_of(stall, 'vote')}, short of its target of "
            f"{settings.target:.10g}: what a vote would add is below its precision."
        )
    return _Demonstration(curves=curves, summary=summary)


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
