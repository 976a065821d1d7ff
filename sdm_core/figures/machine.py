"""The figure of "Write and read": Kanerva's diagram, which plays in stages, and bars that explain it."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.activation import Radius
from sdm_core.experiments.machine import Explanation, Result
from sdm_core.figures import style
from sdm_core.figures.diagram import KEY, MOST_BITS_MARKED_AT_ONCE, SELECT, VOTE, Scene, halves, rows_left_out
from sdm_core.figures.drawing import Drawing, Panel, shorten, signed
from sdm_core.figures.film import Film

_SECONDS = 1.3

# The layout of the bars beside them.
_WHY_WIDTH = 190
_WHY_HEADING_HEIGHT = 26
_WHY_LINE_HEIGHT = 20


def machine(result: Result) -> Drawing:
    """Draw the whole memory during one write or read, in the layout of Kanerva's worked example.

    The first panel has the hard addresses and their distances from the address register, and the second their
    counters. The third lists the words that the activated rows hold or, if a bit is selected, the votes that it got.
    The film's stages are compare, select, and then vote for a write, or sum and threshold for a read.

    Parameters
    ----------
    result : machine.Result
        From `sdm_core.experiments.machine.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments.machine import Settings, run
    >>> drawing = machine(run(Settings()))
    >>> "4 activated" in drawing.html()
    True
    >>> drawing.film.stages
    ('Compare', 'Select', 'Sum', 'Threshold')
    """
    settings = result.settings
    scene = Scene(
        address=result.address,
        rows=result.rows,
        active=result.active,
        addresses=result.addresses,
        distances=result.distances,
        counters=result.counters,
        activation=Radius(settings.radius),
        activated=result.activated,
        sums=result.sums,
        empty=result.empty,
        data=result.data,
        before=result.counters_before if settings.step else None,
        bit=settings.bit,
        row=settings.row,
        clickable=("address", "data", "counter", "output"),
    )
    addresses, counters = halves(scene)
    bars = _why(result.explanation, counters.height) if result.explanation else _held(result)
    clickable = "a counter" if settings.step else "a counter or an output bit"
    legend = f"{rows_left_out(scene, settings.locations)}{KEY} Click {clickable} to ask why."
    return Drawing("The memory", [addresses, counters, bars], legend, _film(result))


def _film(result: Result) -> Film:
    """The stages, each with what it comes to."""
    word = "address" if result.settings.step else "cue"
    rows = count_of(result.activated, "activated row")
    nearest = count_of(result.distances.min(), "bit")
    within = f"{result.activated:,} of {count_of(result.settings.locations, 'row')}"
    marked = " (pink)" if result.settings.address_bits <= MOST_BITS_MARKED_AT_ONCE else ""
    captions = {
        "Compare": f"Count the bits in which each row differs from the {word}{marked}. The nearest is {nearest} off.",
        "Select": f"Activate each row within {count_of(result.settings.radius, 'bit')} of the {word}: {within}.",
    }
    if result.settings.step:
        voted = f"The data votes in the {rows}: +1 for each 1, and −1 for each 0."
        captions["Vote"] = voted if result.activated else "No row is activated, so no counter gets a vote."
    elif result.empty:
        captions["Sum"] = "No activated row was ever written, so there is nothing to add up."
        captions["Threshold"] = "An empty read has no output."
    else:
        ties = np.count_nonzero(result.sums == 0)
        captions["Sum"] = f"Add up each column of counters over the {rows}."
        captions["Threshold"] = "A negative sum reads as 0, and any other sum as 1."
        if ties:
            captions["Threshold"] += f" That leaves {count_of(ties, 'tie')}, read as 1."
    return Film(len(captions), _SECONDS, tuple(captions.values()), stages=tuple(captions))


def _bar(panel: Panel, y: float, name: str, value: str, share: float, colour: str) -> None:
    """One line of a list: a name and a value, over a bar."""
    panel.rect(0, y - 7, _WHY_WIDTH * share, 14, colour, opacity=0.4)
    panel.text(3, y, shorten(name, 29 - len(value)), 13, "start")
    panel.text(_WHY_WIDTH - 3, y, value, 13, "end")


def _held(result: Result) -> Panel:
    """The stored words as bars: how many of the activated rows each one was written to."""
    unnamed = result.words_held - len(result.held)
    lines = len(result.held) + 1 if unnamed else max(1, len(result.held))
    panel = Panel(_WHY_WIDTH, 24 + _WHY_LINE_HEIGHT * lines)
    with panel.during(VOTE if result.settings.step else SELECT):
        panel.text(0, 10, "The activated rows hold", 15, "start", font_weight=600)
        y = 14
        for name, rows in result.held:
            y += _WHY_LINE_HEIGHT
            _bar(panel, y, name, count_of(rows, "row"), rows / result.activated, style.ACTIVE)
        if unnamed:
            panel.text(3, y + _WHY_LINE_HEIGHT, f"and {count_of(unnamed, 'more word')}", 13, "start")
        if not result.held:
            panel.text(0, y + _WHY_LINE_HEIGHT, "nothing", 13, "start")
    return panel


def _why(explanation: Explanation, most_height: float) -> Panel:
    """The votes for the selected bit as bars: first by the row that holds them, then by the write that cast them."""
    sections = {"Why this bit? By row": explanation.rows, "By write": explanation.writes}
    lines = sum(max(1, len(votes)) for votes in sections.values())
    other_height = 22 + _WHY_HEADING_HEIGHT * len(sections)
    line_height = int(np.clip((most_height - other_height) // lines, 15, _WHY_LINE_HEIGHT))
    panel = Panel(_WHY_WIDTH, other_height + line_height * lines)
    y = 10
    for title, votes in sections.items():
        panel.text(0, y, title, 15, "start", font_weight=600)
        largest = max((abs(count) for _, count in votes), default=1) or 1
        for name, count in votes or [("no votes", 0)]:
            y += line_height
            colour = style.POSITIVE if count > 0 else style.NEGATIVE
            plus = "+" if count > 0 else ""
            _bar(panel, y, name, plus + signed(count), abs(count) / largest, colour)
        y += _WHY_HEADING_HEIGHT
    panel.text(0, y, "+ votes for 1, − votes for 0", 13, "start")
    return panel
