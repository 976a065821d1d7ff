"""The argument for saturating counters, step by step, and then what that argument misses."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core.bits import Array
from sdm_core.counters import follow
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.model import knob, option
from sdm_core.rules import Geometric, Sarsa

Part = Literal["series", "recurrence", "no way down", "SARSA", "one rule", "target", "old votes", "float32"]
Curves = tuple[dict[str, Array], str]
VOTES = 100
_UP = np.ones(VOTES, int)
_UP_THEN_DOWN = np.repeat([1, -1], VOTES // 2)


class Settings(BaseSettings):
    part: Part = option("series", "Step of the argument", "The first four are the post's; the rest is what it missed.")
    increment: float = knob(1.0, 0.001, 100, "Increment a", "What one vote adds.", log=True)
    ratio: float = knob(0.9, 0, 0.999, "Ratio q", "The share of the counter that a vote keeps.", step=0.001)
    step: float = knob(0.05, 0.0001, 1, "Step α", "How far one vote moves the counter to its target.", log=True)
    target: float = knob(5.0, 0.1, 1000, "Target g", "The value that the counter approaches.", log=True)

    def geometric(self) -> Geometric:
        return Geometric(increment=self.increment, ratio=self.ratio)

    def sarsa(self) -> Sarsa:
        return Sarsa(step=self.step, target=self.target)

    def matched(self) -> "Settings":
        """With the geometric rule set equal to SARSA: q = 1 − α and a = α·g."""
        step = max(self.step, 0.001)
        target = min(max(self.target, 0.001 / step), 100 / step)
        return self.changed(step=step, target=target, ratio=1 - step, increment=step * target)


def run(settings: Settings, progress: Progress = quiet) -> BaseResult[Settings]:
    curves, summary = _PARTS[settings.part](settings)
    kept = {name: np.unique(np.linspace(0, len(curve) - 1, 400).astype(int)) for name, curve in curves.items()}
    blocks = ({"curve": name, "votes": kept[name], "value": curve[kept[name]]} for name, curve in curves.items())
    return BaseResult(settings, summary, tidy(blocks))


def _terms(settings: Settings) -> Array:
    return np.append(0, settings.increment * settings.ratio ** np.arange(VOTES))


def _series(settings: Settings) -> Curves:
    terms, limit = _terms(settings), settings.geometric().bound
    curves = {"Partial sum": terms.cumsum(), "Term": terms}
    return curves, f"Each term is {settings.ratio:g} of the last, so the sum never passes a / (1 − q) = {limit:.4g}."


def _recurrence(settings: Settings) -> Curves:
    sums, counter = _terms(settings).cumsum(), follow(settings.geometric(), _UP)
    gap = f"The two differ by at most {np.abs(sums - counter).max():.1g}, which is rounding."
    return {"Geometric": counter, "Partial sum": sums}, f"R′ = a + qR gives the same sums, with no count kept. {gap}"


def _no_way_down(settings: Settings) -> Curves:
    unsigned, signed = follow(settings.geometric(), _UP), follow(settings.geometric(), _UP_THEN_DOWN)
    curves = {"R′ = a + qR": unsigned, "Geometric": signed}
    summary = f"After {VOTES // 2} up votes come {VOTES // 2} down votes. R′ = a + qR has no place for the vote"
    return curves, f"{summary}, and ends at {unsigned[-1]:.3g}. With the vote's sign on a, it ends at {signed[-1]:.3g}."


def _sarsa(settings: Settings) -> Curves:
    counter = follow(settings.sarsa(), _UP_THEN_DOWN)
    summary = f"Each vote closes {settings.step:.2%} of the gap to ±{settings.target:g}, so the counter moves both ways"
    return {
        "SARSA": counter
    }, f"{summary} and cannot overflow. It climbs to {counter.max():.3g}, and ends at {counter[-1]:.3g}."


def _one_rule(settings: Settings) -> Curves:
    geometric, sarsa = follow(settings.geometric(), _UP_THEN_DOWN), follow(settings.sarsa(), _UP_THEN_DOWN)
    gap = np.abs(geometric - sarsa).max()
    verdict = "They are one rule" if gap < 1e-9 else "Set q = 1 − α and a = α·g to see that they are one rule"
    return {"SARSA": sarsa, "Geometric": geometric}, f"The curves differ by at most {gap:.2g}. {verdict}."


def _target(settings: Settings) -> Curves:
    targets = (1000 * settings.target, settings.target)
    curves = {f"g = {g:g}": follow(Sarsa(step=settings.step, target=g), _UP_THEN_DOWN) / g for g in targets}
    changed = np.count_nonzero(np.diff([curve >= 0 for curve in curves.values()], axis=0))
    return (
        curves,
        f"A target 1,000 times larger gives the same curve, once divided by g. Bits read differently: {changed}.",
    )


def _old_votes(settings: Settings) -> Curves:
    """Turn one vote round, and see how much of the difference is left later."""
    half_life = np.log(0.5) / np.log(max(1 - settings.step, 1e-300))
    votes = np.ones(int(5 * half_life) + 10, int)
    left = (follow(settings.sarsa(), votes) - follow(settings.sarsa(), np.append(-1, votes[1:])))[1:]
    summary = f"A vote that is k votes old weighs (1 − α)^k: half as much every {half_life:,.1f} votes in its row."
    return {"SARSA": left / left[0]}, f"{summary} The cure for overflow is to forget."


def _float32(settings: Settings) -> Curves:
    votes = np.ones(int(22 / settings.step), int)
    runs = {bits: follow(settings.sarsa().model_copy(update={"precision": bits}), votes) for bits in (64, 32)}
    stall = int(np.argmax(runs[32] == runs[32][-1]))
    curves = {f"float{bits}": np.abs(1 - counter / settings.target) for bits, counter in runs.items()}
    summary = f"A 32-bit float stops at {runs[32][-1]:.7g} after {stall:,} votes"
    return curves, f"{summary}: what a vote would add is below its precision. The target is {settings.target:g}."


_PARTS: dict[Part, Callable[[Settings], Curves]] = {
    "series": _series,
    "recurrence": _recurrence,
    "no way down": _no_way_down,
    "SARSA": _sarsa,
    "one rule": _one_rule,
    "target": _target,
    "old votes": _old_votes,
    "float32": _float32,
}
