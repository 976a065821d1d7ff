"""One look for each rule and each method, on every page and in both themes.

The colours follow Okabe and Ito's palette for colour-blind readers. Lines also differ in dash, and points in shape.
"""

from typing import NamedTuple

from sdm_core.rules import RULES

GREY = "#8a8f98"
RED = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
BLUE = "#2a83cc"
PINK = "#cc79a7"
SKY = "#56b4e9"

POSITIVE = BLUE  # a count for 1
NEGATIVE = ORANGE  # a count for 0
ACTIVE = GREEN  # an activated row, or what the visitor has chosen
WRONG = RED

_LINE_WIDTH = 2.5


class Look(NamedTuple):
    """How one series is drawn.

    Parameters
    ----------
    colour : str
        A CSS colour.
    dash : str
        ``"solid"``, or the lengths of dashes and gaps, such as ``"9px,5px"``.
    symbol : str
        Plotly's name for the shape of a point.
    width : float
        Of the line, in pixels.

    Examples
    --------
    >>> Look(GREEN, symbol="star")
    Look(colour='#009e73', dash='solid', symbol='star', width=2.5)
    """

    colour: str
    dash: str = "solid"
    symbol: str = "circle"
    width: float = _LINE_WIDTH


GREY_SQUARES = Look(GREY, "solid", "square")
RED_CROSSES = Look(RED, "6px,2px", "x")
GREEN_DIAMONDS = Look(GREEN, "10px,3px,2px,3px", "diamond")
ORANGE_TRIANGLES = Look(ORANGE, "9px,5px", "triangle-up")
BLUE_CIRCLES = Look(BLUE, "solid", "circle")
PINK_TRIANGLES = Look(PINK, "2px,4px", "triangle-down")
SKY_STARS = Look(SKY, "12px,3px,2px,3px,2px,3px", "star")

# The looks of the rules, in the order in which the rules are defined. No two have the same dashes.
LOOKS = (
    GREY_SQUARES._replace(dash="16px,4px"),  # Exact
    RED_CROSSES,  # Wrapping
    GREEN_DIAMONDS,  # Clamped
    ORANGE_TRIANGLES._replace(width=4.5),  # Geometric: wide, so that it shows under SARSA when the two agree
    BLUE_CIRCLES,  # SARSA
    PINK_TRIANGLES,  # Leaky
    SKY_STARS,  # the first rule that a user adds
)
_SERIES = (BLUE_CIRCLES, ORANGE_TRIANGLES, GREEN_DIAMONDS, PINK_TRIANGLES, RED_CROSSES, SKY_STARS, GREY_SQUARES)

MEASURED = BLUE_CIRCLES
THEORY = ORANGE_TRIANGLES
REFERENCE = Look(GREY, "3px,3px")
METHODS = {
    "Exact Bayes": GREY_SQUARES,
    "Importance sampling": GREEN_DIAMONDS,
    "SDM": MEASURED,
    "Cue alone": Look(PINK),
    "Prior alone": Look(ORANGE),
}


def of_rule(label: str) -> Look:
    """Return the look of a counter rule, which is the same on every page.

    Parameters
    ----------
    label : str
        The rule's title, with or without its parameters in brackets.

    Returns
    -------
    Look

    Examples
    --------
    >>> of_rule("Clamped(15)") == of_rule("Clamped") == GREEN_DIAMONDS
    True
    """
    title, _, _ = label.partition("(")
    titles = [rule.title for rule in RULES.values()]
    return LOOKS[titles.index(title) % len(LOOKS)]


def nth(index: int) -> Look:
    """Return a look for one of several series that are neither rules nor methods.

    Parameters
    ----------
    index : int
        The number of the series, from 0. The looks repeat after seven.

    Returns
    -------
    Look

    Examples
    --------
    >>> nth(0) == nth(7) == BLUE_CIRCLES
    True
    """
    return _SERIES[index % len(_SERIES)]
