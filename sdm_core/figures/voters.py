"""The locations that voted in a read of a picture, and what one of them holds."""

import math

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments import pictures
from sdm_core.experiments._shared.ballot import MOST_OTHERS, MOST_VOTERS, Ballot
from sdm_core.experiments._shared.one_rule import is_exact
from sdm_core.figures import style
from sdm_core.figures.drawing import INK, Drawing, Panel, button
from sdm_core.figures.tiles import Slot, slots
from sdm_core.rules import Rule

_MAP_SIDE = 50  # the most cells along a side of the map of locations
_LINES = 3  # of small addresses
_CELL = 37  # pixels for each of those
_TOP = 20  # under a title


def voters(result: pictures.Result) -> Drawing:
    """Draw the addresses of locations that voted in a read and of some that did not, with one of them opened.

    Parameters
    ----------
    result : pictures.Result
        From `sdm_core.experiments.pictures.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import pictures
    >>> voters(pictures.run(pictures.Settings())).html()
    '...>Voted in read 1: ...>Did not vote<...>Its address<...>Its counters<...'
    """
    ballot = result.ballot
    shape = result.settings.shape
    opened = min(result.settings.opened, len(ballot.rows) - 1)
    count = len(ballot.activated)
    sample = f" ({MOST_VOTERS} shown)" if count > MOST_VOTERS else ""
    title = f"Voted in read {result.read}: {count_of(count, 'location')}{sample}. Click an address to open it."
    panels = [_gallery(title, ballot, np.flatnonzero(ballot.voted), MOST_VOTERS, opened, shape)]
    if not ballot.voted.all():
        panels.append(_gallery("Did not vote", ballot, np.flatnonzero(~ballot.voted), MOST_OTHERS, opened, shape))

    address, counters = slots(2, shape, size=94, gap=12)
    address.bits("Its address", ballot.addresses[opened], note=f"location {ballot.rows[opened]:,}")
    counters.counters("Its counters", ballot.counters[opened])
    panels.append(address.panel)
    for panel in panels:
        panel.grow = True
    legend = _about_location(ballot, opened, result.settings.rule)
    if not ballot.counters.any(axis=1).all():
        legend += " A faint, dashed address has only zeros in its counters."
    return Drawing("The locations that voted", panels, legend)


def _gallery(title: str, ballot: Ballot, places: Array, room: int, opened: int, shape: tuple[int, int]) -> Panel:
    """The addresses at these places in the ballot's sample, as buttons. The panel has ``room`` for so many."""
    columns = room // _LINES
    panel = Panel(columns * _CELL, _TOP + _LINES * _CELL)
    panel.text(0, 9, title, 14, "start", font_weight=600)
    height, width = ((_CELL - 7) * side / max(shape) for side in shape)
    for index, place in enumerate(places.tolist()):
        x = _CELL * (index % columns) + 1
        y = _CELL * (index // columns) + _TOP
        is_blank = not ballot.counters[place].any()
        panel.bitmap(x + 2, y + 2, width, height, ballot.addresses[place].reshape(shape), 0.5 if is_blank else 1)
        is_open = place == opened
        colour = style.ACTIVE if ballot.voted[place] else style.GREY
        target = button("location", place, f"Location {ballot.rows[place]}", pressed=is_open)
        outline = {"stroke": INK if is_open else colour, "stroke_width": 3 if is_open else 1}
        if is_blank:
            outline["stroke_dasharray"] = "3 3"
        panel.rect(x, y, _CELL - 3, _CELL - 3, colour, opacity=0.08, **outline, **target)
    return panel


def _about_location(ballot: Ballot, place: int, rule: Rule) -> str:
    cue = "this read's cue"
    if ballot.known_bits is not None:
        cue = f"the {count_of(ballot.known_bits, 'known bit')} of {cue}"
    start = f"Location {ballot.rows[place]:,} is {count_of(ballot.distances[place], 'bit')} from {cue}"
    if not ballot.voted[place]:
        return f"{start}. Only those within {ballot.distances[ballot.voted].max()} voted."
    if not ballot.counters[place].any():
        return f"{start}, so it was activated. Its counters are all 0, so its vote changes nothing."
    if not is_exact(rule):
        return f"{start}, so it voted. Its counters hold what {rule} kept of the pictures written to it."
    return f"{start}, so it voted. Its counters add up the pictures written to it."


def draw_map(slot: Slot, ballot: Ballot) -> None:
    """Draw all the locations in order of their numbers, with a dot for each that voted.

    Parameters
    ----------
    slot : Slot
        Where to draw.
    ballot : Ballot

    Examples
    --------
    >>> from sdm_core.experiments import pictures
    >>> (slot,) = slots(1, (16, 16), 170)
    >>> draw_map(slot, pictures.run(pictures.Settings()).ballot)
    >>> slot.panel.svg()
    '...>Who votes<... of 2,000<...'
    """
    side = min(math.ceil(math.sqrt(ballot.locations)), _MAP_SIDE)
    cells = min(ballot.locations, side * side)  # in a large memory, neighbours share a cell
    x, y, width, height = slot.box
    step_x, step_y = width / side, height / side
    dot = min(step_x, step_y)

    every_line = ""
    for first in range(0, cells, side):
        length = (min(side, cells - first) - 0.5) * step_x
        every_line += f"M{x + step_x / 2:.1f} {y + (first // side + 0.5) * step_y:.1f}h{length:.1f}"
    dotted = {"stroke_linecap": "round", "stroke_dasharray": f"0 {step_x:.3f}"}
    slot.panel.path(every_line, stroke=style.GREY, stroke_width=0.4 * dot, **dotted)

    lit = np.unique(ballot.activated.astype(np.int64) * cells // ballot.locations).tolist()
    dots = "".join(f"M{x + (cell % side + 0.5) * step_x:.1f} {y + (cell // side + 0.5) * step_y:.1f}h0" for cell in lit)
    slot.panel.path(dots, stroke=style.ACTIVE, stroke_width=max(slot.size / 28, 0.7 * dot), stroke_linecap="round")
    slot.label("Who votes", f"{len(ballot.activated):,} of {ballot.locations:,}")
