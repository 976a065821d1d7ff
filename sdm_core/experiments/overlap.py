"""The rows that two cues share, as they move apart."""

from dataclasses import dataclass

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core.experiments._shared.fields import locations_knob, runs_knob
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.model import knob


class Settings(UniformMemorySettings):
    locations: int = locations_knob(10_000)
    distance: int = knob(20, 0, 10_000, "Distance d between the cues (bits)", "In how many bits the two cues differ.")
    runs: int = runs_knob(10)

    def ceilings(self) -> dict[str, int]:
        return super().ceilings() | {"distance": self.address_bits}

    def bytes_needed(self) -> int:
        return self.memory_bytes(1, 16)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    rows: tuple[int, int, int]  # in the first run: of the first cue alone, of both, of the second alone
    beta: float | None  # of the softmax fit


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Write at one cue. The written rows that the other cue reaches are the shared ones."""
    width, radius, count = settings.address_bits, settings.radius, settings.locations
    distances = np.union1d(np.linspace(0, width, 41).astype(int), settings.distance)
    here, shared = int(np.searchsorted(distances, settings.distance)), []
    for run in range(settings.runs):
        memory, cue = settings.memory(run, data_bits=1), settings.random_words(1, "cue", run)[0]
        others = cue ^ (Stream(settings.seed, "walk", run).order(width) < distances[:, None])
        written = memory.write(cue, "1", allow_empty=True)
        shared.append(memory.reached(others))
        if not run:
            both = int(shared[0][here])
            rows = written - both, both, len(memory.activated(others[here])) - both
        progress(len(shared) / settings.runs)
    exact, fit = count * theory.overlap(width, radius, distances), theory.softmax_fit(width, radius)
    softmax = count * np.exp(fit.intercept + fit.beta * (1 - 2 * distances / width)) if fit else np.nan
    table = tidy([{"distance": distances, "measured": np.mean(shared, axis=0), "exact": exact, "softmax": softmax}])
    summary = f"Two cues {settings.distance:,} bits apart share {both:,} of the first one's {sum(rows[:2]):,} rows. "
    summary += f"Theory expects {exact[here]:,.1f} of {exact[0]:,.1f}. "
    if exact[0] < 1:
        summary += "This radius seldom reaches a row at all, so there is next to nothing to share."
    elif radius >= width / 2:
        summary += "A radius of half the word or more takes in most of the space, so even unrelated cues share rows."
    elif fit:
        summary += (
            f"The fall is nearly exponential (β = {fit.beta:.3g}), "
            "like the softmax weights in a transformer's attention."
        )
    return Result(settings, summary, table, rows, fit.beta if fit else None)
