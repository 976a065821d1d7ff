"""The weight that one read gives each stored word, in SDM and in attention."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.storage import bytes_per_location
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.experiments._shared.fields import locations_knob
from sdm_core.experiments._shared.four_models import BITS, beta_knob
from sdm_core.experiments._shared.measures import DISTANCE, RATIO, SHARE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.relatives import Attention

FEW_ROWS = 30  # with fewer activated, chance shows plainly in the weights

PRESETS: dict[str, dict[str, Any]] = {
    "Sharp attention": {"beta": 15.0},
    "A wide radius": {"radius": 124},
    "Too few locations": {"locations": 200},
}


class Settings(SeededSettings):
    """A uniform memory of 256-bit words, and attention over the same words.

    Parameters
    ----------
    radius, locations : int
        The memory's activation radius, and its number of hard locations.
    beta : float
        How sharply attention favours nearer words.
    words : int
        How many words are stored. They lie at even steps from the cue itself to 128 bits away.
    seed : int
        Decides the locations and the words.
    """

    radius: int = knob(
        111, 0, BITS, "Radius r (bits)", "A row is activated if its address is at most this far away.", span=(95, 135)
    )
    beta: float = beta_knob(3.4, slider_end=20)
    locations: int = locations_knob(20_000, 500_000)
    words: int = knob(17, 2, 65, "Stored words T", "They lie at even steps from the cue, up to 128 bits away.")

    def bytes_needed(self) -> int:
        """Room for the addresses as they are drawn, and for the lists of activated rows."""
        return self.locations * (2 * bytes_per_location(BITS, 1) + 32)

    def telling_ranges(self) -> dict[str, tuple[float, float]]:
        """From hardly any rows to half of them."""
        return {"radius": (100, 128)}

    @property
    def fitting_beta(self) -> float | None:
        """The β of `theory.softmax_fit` for this radius, to one decimal. None if the radius is too small for a fit."""
        fit = theory.softmax_fit(BITS, self.radius)
        return None if fit is None else max(0.0, round(fit.beta, 1))

    def with_fitting_beta(self) -> Self:
        """A copy with the β that fits the radius, if one does.

        Examples
        --------
        >>> Settings(radius=111, beta=10).with_fitting_beta().beta
        3.4
        """
        beta = self.fitting_beta
        return self if beta is None else self.changed(beta=beta)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """Each stored word's share of one read.

    The table has a row for each word: its ``distance`` from the cue, the ``shared_rows`` that both activate, and its
    weight in the ``sdm`` (NaN if the read is empty) and under ``attention``. ``theory`` is the weight in a memory with
    every possible location.

    Measures: the ``gap`` between the two models' weights, as total variation; the ``fitting_beta``; and the weight of
    the word at the cue itself, as ``sdm_nearest`` and ``attention_nearest``.
    """


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Count the rows that each word shares with one cue, and set that beside attention's softmax.

    A read adds a word once for each row that it shares with the cue, so that count is the word's weight.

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
    Bricken & Pehlevan (2021).

    Examples
    --------
    >>> run(Settings()).measures["gap"] < run(Settings(beta=15)).measures["gap"]
    True
    """
    distances = np.linspace(0, BITS // 2, settings.words).round().astype(int)
    cue = Stream(settings.seed, "cue").words(1, BITS)[0]
    words = Stream(settings.seed, "words").flip(np.tile(cue, (settings.words, 1)), distances)

    memory = Memory(BITS, settings.locations, settings.radius, data_bits=1, seed=settings.seed)
    is_read = np.zeros(settings.locations, bool)
    is_read[memory.activated(cue)] = True
    shared = np.zeros(settings.words, int)
    for index, word in enumerate(words):
        shared[index] = is_read[memory.activated(word)].sum()
        progress((index + 1) / settings.words)
    sdm = shared / shared.sum() if shared.any() else np.full(settings.words, np.nan)
    overlaps = theory.overlap(BITS, settings.radius, distances)

    attention = Attention(BITS, settings.beta)
    attention.write(words)
    softmax = attention.weights(cue)

    fitting = settings.fitting_beta
    found = {
        "gap": Measure("Gap between the weights", np.abs(sdm - softmax).sum() / 2, DISTANCE, 2),
        "fitting_beta": Measure("β that fits the radius", np.nan if fitting is None else fitting, RATIO, 1),
        "sdm_nearest": Measure("SDM's weight on the nearest word", sdm[0], SHARE),
        "attention_nearest": Measure("Attention's weight on the nearest word", softmax[0], SHARE),
    }
    weights = {"sdm": sdm, "attention": softmax, "theory": overlaps / overlaps.sum()}
    table = tidy([{"distance": distances, "shared_rows": shared} | weights])
    return Result(settings, _summary(settings, found, int(is_read.sum())), table, headline=found)


def _summary(settings: Settings, found: Headline, activated: int) -> str:
    if not activated:
        return (
            "The cue activates no row, so SDM's read is empty: raise the radius, or add locations. Attention always "
            f"answers, and gives the nearest word {found['attention_nearest']} of the weight."
        )
    sentences = [
        f"SDM gives the nearest word {found['sdm_nearest']} of the weight, and attention {found['attention_nearest']}.",
        f"The gap is {found['gap']}: that share of the weight would have to move for the two to agree.",
    ]
    if settings.fitting_beta is not None:
        sentences.append(f"By theory, β = {found['fitting_beta']} fits radius {settings.radius}.")
    if activated < FEW_ROWS:
        sentences.append(f"The cue activates only {count_of(activated, 'row')}, so SDM's weights are coarse.")
    return " ".join(sentences)
