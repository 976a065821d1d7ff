"""How far away the locations are, and how many a radius takes in."""

from dataclasses import dataclass

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings


class Settings(UniformMemorySettings):
    def bytes_needed(self) -> int:
        return self.memory_bytes(1, 16)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The table covers the distances at which a location is at all likely."""

    expected: float
    observed: int


def run(settings: Settings, progress: Progress = quiet) -> Result:
    width, count = settings.address_bits, settings.locations
    trace = settings.memory(data_bits=1).trace(settings.random_words(1, "cue")[0])
    observed, expected = np.bincount(trace.distances, minlength=width + 1), count * theory.distance_distribution(width)
    seen = np.flatnonzero((observed > 0) | (expected > 1e-3 * expected.max()))
    span = np.arange(seen[0], seen[-1] + 1)
    low, high = (theory.radius_for(width, share) for share in (0.005, 0.995))
    active = count * theory.activation_probability(width, settings.radius)
    summary = (
        f"99% of all addresses lie {low:,} to {high:,} bits from the cue: "
        f"{low / width:.0%} to {high / width:.0%} of its length. "
    )
    summary += (
        f"Radius {settings.radius:,} activates {count_of(len(trace.rows), 'row')} of {count:,}, "
        f"and theory expects {_number(settings, active)}."
    )
    if not len(trace.rows):
        summary += f" Nothing can be written or read: the nearest row is {trace.distances.min():,} bits away."
    elif len(trace.rows) == count:
        summary += " With every row activated, all words land on top of one another."
    table = tidy([{"distance": span, "observed": observed[span], "expected": expected[span]}])
    return Result(settings, summary, table, active, len(trace.rows))


def _number(settings: Settings, active: float) -> str:
    if active >= 0.001:
        return f"{active:,.1f}" if active >= 1 else f"{active:.2g}"
    power = np.log10(settings.locations) + theory.log_activation_probability(
        settings.address_bits, settings.radius
    ) / np.log(10)
    return f"1 in 10^{-power:,.0f} cues to find one"
