"""How far away the locations are, and how many a radius takes in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings

_VISIBLE = 1e-3  # of the histogram's peak

PRESETS: dict[str, dict[str, Any]] = {
    "10 bits": {"address_bits": 10, "radius": 2},
    "1,000 bits": {"address_bits": 1000, "radius": 467},
    "10,000 bits": {"address_bits": 10_000, "radius": 4897},
    "A radius too small": {"address_bits": 256, "radius": 90},
}


class Settings(UniformMemorySettings):
    """A uniform memory. It has only the fields of `UniformMemorySettings`.

    Parameters
    ----------
    address_bits, locations, radius : int
        N, M and r.
    seed : int
        Decides the locations and the cue.
    """

    def bytes_needed(self) -> int:
        """Room for the addresses, and for a distance to each."""
        return self.memory_bytes(data_bits=1, counter_bytes=40)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """A histogram of the distances from one cue to every location.

    The table has a row for each ``distance`` at which a location is at all likely, with the number of locations
    ``observed`` there and the number ``expected``.

    Measures: ``activated_rows`` and ``expected_rows``; the distance of the ``nearest_row``; and ``near_end`` and
    ``far_end``, between which 99% of all addresses lie.
    """

    @property
    def expected(self) -> float:
        """How many rows the radius activates on average."""
        return self.headline["expected_rows"].value

    @property
    def observed(self) -> int:
        """How many it activates for this cue."""
        return int(self.headline["activated_rows"].value)


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Measure the distance from a random cue to every location, and compare with the binomial distribution.

    With long words, nearly everything is about half the word length away. A radius a little under that activates only
    a small share of the rows.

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
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> run(Settings(address_bits=1000)).summary
    '99% of all addresses lie 459 to 541 bits from the cue: ...'
    """
    width = settings.address_bits
    (cue,) = settings.random_words(1, "cue")
    trace = settings.memory(data_bits=1).trace(cue)

    observed = np.bincount(trace.distances, minlength=width + 1)
    expected = settings.locations * theory.distance_distribution(width)
    visible = np.flatnonzero((observed > 0) | (expected > _VISIBLE * expected.max()))
    distances = np.arange(visible[0], visible[-1] + 1)

    expected_rows = settings.locations * theory.activation_probability(width, settings.radius)
    found = {
        "activated_rows": Measure("Activated rows", len(trace.rows), "rows"),
        "expected_rows": Measure("Activated rows, by theory", expected_rows, "rows", 1),
        "nearest_row": Measure("Distance of the nearest row", trace.distances.min(), "bits"),
        "near_end": Measure("99% of addresses lie from", theory.radius_for(width, 0.005), "bits"),
        "far_end": Measure("99% of addresses lie up to", theory.radius_for(width, 0.995), "bits"),
    }
    return Result(
        settings=settings,
        summary=_summary(settings, found),
        records=tidy([{"distance": distances, "observed": observed[distances], "expected": expected[distances]}]),
        headline=found,
    )


def _summary(settings: Settings, found: Headline) -> str:
    width = settings.address_bits
    low, high, activated, expected = (
        found[name] for name in ("near_end", "far_end", "activated_rows", "expected_rows")
    )
    summary = (
        f"99% of all addresses lie {low.number} to {high} from the cue: "
        f"{low.value / width:.0%} to {high.value / width:.0%} of its length. "
        f"Radius {settings.radius:,} activates {activated} of {settings.locations:,}, "
        f"and theory expects {_expectation(settings, expected)}."
    )
    if activated.value == 0:
        summary += f" Nothing can be written or read at this cue: the nearest row is {found['nearest_row']} away."
    elif activated.value == settings.locations and expected.value > 0.99 * settings.locations:
        summary += " With every row activated, all words land on top of one another."
    return summary


def _expectation(settings: Settings, expected: Measure) -> str:
    """The expected rows in words. A tiny number comes from logarithms, since a float would round it to 0."""
    if expected.value >= 1:
        return expected.number
    if expected.value >= 0.001:
        return f"{expected:.2g}"
    log_share = theory.log_activation_probability(settings.address_bits, settings.radius)
    power = np.log10(settings.locations) + log_share / np.log(10)
    return f"only about 1 cue in 10^{-power:.0f} to reach a row"
