"""One look for each rule and each method, on every page and in both themes.

The colours follow Okabe and Ito's palette for colour-blind readers. Lines also differ in dash, and points in shape.
"""

from typing import NamedTuple

from sdm_core.rules import RULES

GREY, RED, GREEN, ORANGE, BLUE, PINK, SKY = "#8a8f98", "#d55e00", "#009e73", "#e69f00", "#2a83cc", "#cc79a7", "#56b4e9"
POSITIVE, NEGATIVE, ACTIVE, WRONG = BLUE, ORANGE, GREEN, RED


class Look(NamedTuple):
    colour: str
    dash: str = "solid"
    symbol: str = "circle"
    width: float = 2.5


LOOKS = (
    Look(GREY, "solid", "square"),
    Look(RED, "solid", "x"),
    Look(GREEN, "10px,3px,2px,3px", "diamond"),
    Look(ORANGE, "9px,5px", "triangle-up", 4.5),  # wide, so that it shows under SARSA when the two agree
    Look(BLUE, "solid", "circle"),
    Look(PINK, "3px,3px", "triangle-down"),
    Look(SKY, "14px,4px", "star"),
)
MEASURED, THEORY, REFERENCE = LOOKS[4], Look(ORANGE, "9px,5px", "triangle-up"), Look(GREY, "3px,3px")
METHODS = {
    "Exact Bayes": LOOKS[0],
    "Importance sampling": LOOKS[2],
    "SDM": MEASURED,
    "Cue alone": Look(PINK),
    "Prior alone": Look(ORANGE),
}


def of_rule(label: str) -> Look:
    """The look of a rule, given its title or its label."""
    return LOOKS[[kind.title for kind in RULES.values()].index(label.partition("(")[0]) % len(LOOKS)]


def nth(index: int) -> Look:
    """For series that are neither rules nor methods."""
    return LOOKS[(4, 3, 2, 5, 1, 6, 0)[index % len(LOOKS)]]._replace(width=2.5)
