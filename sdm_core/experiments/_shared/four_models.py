"""SDM, Jaeckel's design, Hopfield's network and attention, as the experiments that compare them set them up."""

import math
from typing import TypeAlias

from sdm_core import theory
from sdm_core.activation import Activation, Coordinates, Radius
from sdm_core.bits import Bits
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.relatives import Relative

AnyModel: TypeAlias = Memory | Relative

BITS = 256
READS = 10  # the most that a cue gets
SHARP_BETA = 30.0  # high enough to tell apart pictures that are much alike
SDM, JAECKEL, HOPFIELD, ATTENTION = MODELS = ("SDM", "Jaeckel", "Hopfield", "Attention")


def beta_knob(default: float, slider_end: float = 50) -> float:
    """Declare attention's β."""
    meaning = "How sharply attention favours nearer words. At 0 all count alike."
    return knob(default, 0, 1000, "Attention's β", meaning, span=(0, slider_end), step=0.1)


def noise_knob(default: float) -> float:
    """Declare the noise of a cue."""
    return knob(default, 0, 0.5, "Noise (share of bits flipped)", "At 0.5 nothing is left of the word.")


def uniform_activation(model: str, locations: int, activated: int) -> Activation:
    """SDM's radius or Jaeckel's coordinates, whichever activates most nearly so many of the uniform locations."""
    share = min(0.5, activated / locations)
    if model == JAECKEL:
        return Coordinates(round(-math.log2(share)))
    enough = theory.radius_for(BITS, share)
    return Radius(min(enough - 1, enough, key=lambda r: abs(math.log(theory.activation_probability(BITS, r) / share))))


def store(model: AnyModel, words: Bits) -> None:
    """Write words at their own addresses. One that reaches no row is lost."""
    if isinstance(model, Memory):
        model.write(words, allow_empty=True)
    else:
        model.write(words)
