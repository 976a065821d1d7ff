"""Classification: one vote, accuracy against locations, and the confusions."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments.classify import Result
from sdm_core.figures import style
from sdm_core.figures.chart import LOG, PERCENT, Chart
from sdm_core.figures.drawing import Drawing, Panel, shorten
from sdm_core.figures.tiles import shade

MOST_ROWS = 10
MOST_CLASSES = 10
_HEIGHT = 250
_MOST_SHADED = 400  # pixels; larger pictures are drawn as bitmaps, which take less room


def vote(result: Result) -> Drawing:
    """Draw the cue, the rows that it activates, and their votes.

    Examples
    --------
    >>> from sdm_core.experiments import classify
    >>> len(vote(classify.run(classify.Settings())).panels)
    3
    """
    cue = Panel(170, _HEIGHT)
    cue.text(85, 12, "A held-out example" if result.truth is not None else "Your drawing, as read", 15)
    _picture(cue, (5, 32, 160), result.cue, result.shape)
    if result.truth is not None:
        cue.text(85, 208, f"Its label is “{shorten(result.truth, 10)}”", 14)
    legend = (
        "Each row is drawn as the training example at which it lies, above its leading class and that class’s votes."
    )
    return Drawing("The vote for a class", [cue, _rows(result), _totals(result)], legend)


def accuracy(result: Result) -> Chart:
    """Chart the accuracy on held-out examples against the number of locations, beside nearest neighbours.

    Examples
    --------
    >>> from sdm_core.experiments import classify
    >>> [trace["name"] for trace in accuracy(classify.run(classify.Settings())).traces]
    ['SDM', 'Nearest neighbours', 'This memory']
    """
    table, measures = result.records, result.measures
    ends = [table.locations.min(), table.locations.max()]
    chart = Chart("Accuracy against locations", "Locations M (rows)", "Held-out examples right", 370)
    chart.layout["margin"]["t"] = 62  # the legend is as wide as the chart, so it goes below the toolbar
    chart.line("SDM", table.locations, table.accuracy, style.MEASURED, mode="lines+markers")
    chart.line("Nearest neighbours", ends, [measures["neighbours_accuracy"]] * 2, style.REFERENCE)
    chart.points("This memory", [result.settings.locations], [measures["accuracy"]], style.GREEN_DIAMONDS, 13)
    return chart.axes(LOG | {"tickvals": [1, 3, 10, 30, 100, 300, 1000]}, PERCENT | {"range": [0, 1.05]})


def confusions(result: Result) -> Drawing:
    """Draw how many held-out examples of each class were read as each class.

    Examples
    --------
    >>> from sdm_core.experiments import classify
    >>> confusions(classify.run(classify.Settings())).title
    'Confusions'
    """
    counts = result.confusions
    mistakes = counts - np.diag(counts.diagonal())
    shown = _leading(mistakes.sum(axis=0) + mistakes.sum(axis=1))
    names = [shorten(result.classes[place], 9) for place in shown]
    longest = max(map(len, names))
    left, top, cell = 30 + 7 * longest, 40 if longest <= 3 else 30 + 7 * longest, 27
    side = cell * len(shown)
    panel = Panel(left + side + 10, top + side + 10)
    panel.text(left + side / 2, 9, "Read as", 14)
    panel.text(9, top + side / 2, "Label", 14, transform=f"rotate(-90 9 {top + side / 2})")
    for index, name in enumerate(names):
        x, y = left + cell * (index + 0.5), top + cell * (index + 0.5)
        panel.text(left - 6, y, name, 13, "end")
        if longest <= 3:
            panel.text(x, top - 10, name, 13)
        else:
            panel.text(x, top - 5, name, 13, "start", transform=f"rotate(-90 {x} {top - 5})")
    for (row, column), count in np.ndenumerate(counts[np.ix_(shown, shown)]):
        if count:
            x, y = left + cell * column, top + cell * row
            colour = style.POSITIVE if row == column else style.WRONG
            panel.rect(x, y, cell, cell, colour, 0.2 + 0.35 * float(count / counts[shown[row]].sum()))
            panel.text(x + cell / 2, y + cell / 2, count, 13)
    panel.frame(left, top, side, side)
    legend = "Confusions: the held-out examples. Those off the diagonal are mistakes."
    if len(shown) < len(counts):
        legend += f" These are the {len(shown)} most confused of {len(counts)} classes."
    return Drawing("Confusions", [panel], legend)


def _rows(result: Result) -> Panel:
    panel, count = Panel(360, _HEIGHT), len(result.rows)
    which = f"; {MOST_ROWS} are shown" if count > MOST_ROWS else ", nearest first" if count > 1 else ""
    panel.text(180, 12, f"activates {count_of(count, 'row')}{which}", 15)
    across = min(count, 5)
    for index, (picture, votes) in enumerate(zip(result.rows[:MOST_ROWS], result.votes, strict=False)):
        middle, y = 180 + 72 * (index % 5 - (across - 1) / 2), 32 + 110 * (index // 5)
        _picture(panel, (middle - 32, y, 64), picture, result.shape)
        panel.text(middle, y + 80, f"“{shorten(result.classes[votes.argmax()], 7)}”", 14, font_weight="bold")
        panel.text(middle, y + 96, f"{votes.max():,.0f} of {votes.sum():,.0f}", 12)
    return panel


def _totals(result: Result) -> Panel:
    panel, totals = Panel(270, _HEIGHT), result.votes.sum(axis=0)
    panel.text(135, 12, f"The vote: “{shorten(result.answer, 14)}”", 18, font_weight="bold")
    shown = _leading(totals)
    names = [shorten(result.classes[place], 10) for place in shown]
    left = 22 + 8 * max(map(len, names))
    for index, (place, name) in enumerate(zip(shown, names, strict=True)):
        y, length = 42 + 21.5 * index, float((220 - left) * totals[place] / totals.max())
        panel.text(left - 8, y, name, 14, "end", font_weight="bold")
        panel.rect(left, y - 8, max(length, 1.0), 16, style.ACTIVE if place == totals.argmax() else style.GREY)
        if totals[place]:
            panel.text(left + length + 5, y, f"{totals[place]:,.0f}", 13, "start")
    return panel


def _leading(scores: Array) -> Array:
    """The classes with the highest scores, as many as fit, in their own order."""
    return np.sort(np.argsort(-scores, kind="stable")[:MOST_CLASSES])


def _picture(panel: Panel, box: tuple[float, float, float], shades: Array, shape: tuple[int, int]) -> None:
    x, y, side = box
    height, width = (side * length / max(shape) for length in shape)
    if shades.size > _MOST_SHADED:
        panel.bitmap(x, y, width, height, shades.reshape(shape).astype(np.uint8))
    else:
        shade(panel, box, shades, shape)
    panel.frame(x, y, width, height)
