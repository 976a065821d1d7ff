"""A result's headline numbers. Its sentence, a pin's comparison and a sweep are all made from them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

# Units that are not written after the number. Any other is a plural noun or a symbol, such as "bits" or "µs".
SHARE = "share"  # from 0 to 1, and written as a percentage
SCORE = "score"  # up to 1, which is exact Bayes
CORRELATION = "correlation"
DISTANCE = "total variation"  # between two distributions
PROBABILITY = "probability"
RATIO = "ratio"
COUNTER = "counter value"
_UNSPOKEN = (SHARE, SCORE, CORRELATION, DISTANCE, PROBABILITY, RATIO, COUNTER)


@dataclass(frozen=True)
class Measure:
    """One headline number. In an f-string it gives its number and its unit, or with a format only its value.

    Attributes
    ----------
    label : str
        What it is, as an axis would say it.
    value : float
        NaN if this run has none.
    unit : str
    decimals : int
        How many are worth writing.

    Examples
    --------
    >>> print(Measure("Recall distance", 27.6, "bits"), Measure("Cues recalled", 0.25, SHARE), sep=", ")
    28 bits, 25%
    """

    label: str
    value: float
    unit: str
    decimals: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", float(self.value))

    @property
    def number(self) -> str:
        """The value in figures, without the unit. A share that is neither none nor all is never rounded to either."""
        if math.isnan(self.value):
            return "none"
        if self.unit != SHARE:
            return f"{self.value:z,.{self.decimals}f}"
        least = 10.0 ** -(2 + self.decimals)
        if 0 < self.value < least:
            return f"<{least:.{self.decimals}%}"
        if 1 - least < self.value < 1:
            return f">{1 - least:.{self.decimals}%}"
        return f"{self.value:.{self.decimals}%}"

    @property
    def title(self) -> str:
        """The label with the unit, for an axis."""
        is_plain = self.unit == SHARE or self.unit in self.label.lower()
        return self.label if is_plain else f"{self.label} ({self.unit})"

    def __str__(self) -> str:
        if self.unit in _UNSPOKEN or math.isnan(self.value):
            return self.number
        is_one_thing = self.number == "1" and self.unit.isascii()
        return f"{self.number} {self.unit.removesuffix('s') if is_one_thing else self.unit}"

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)


Headline: TypeAlias = Mapping[str, Measure]  # by name, with the one that answers the view's question first
