"""Figures for the page "Overflow"."""

from itertools import pairwise
from typing import NamedTuple

from sdm_core.bits import Array
from sdm_core.experiments import guard, overflow, saturation
from sdm_core.figures import style
from sdm_core.figures.chart import Chart, groups, values
from sdm_core.figures.drawing import signed
from sdm_core.rules import Rule, Wrapping


class _Reading(NamedTuple):
    """What a counter reads over a stretch of votes, and how that is shown."""

    text: str
    colour: str
    is_wrong: bool


_ZERO = _Reading("0", "#f3d592", is_wrong=False)
_ONE = _Reading("1", "#b0d2ee", is_wrong=False)
_WRONG_ZERO = _Reading("0, wrong", "#ee8040", is_wrong=True)
_WRONG_ONE = _Reading("1, wrong", "#ee8040", is_wrong=True)
_WRONG_AT_TIMES = _Reading("wrong at times", "#f2ab80", is_wrong=True)

_LETTER_WIDTH = 0.012  # as a share of the chart's width
_BAR_HEIGHT = 0.06  # as a share of its height

# The steps of the argument whose axes are not "Votes" and "Counter value".
_X_LABELS = {"series": "Terms", "old votes": "Age of the vote (later votes in its row)"}
_Y_LABELS = {"target": "Counter ÷ target", "old votes": "Weight left", "float32": "Gap to the target, as a share of it"}


def counters(result: overflow.Result) -> Chart:
    """Chart one counter under each rule as the same votes arrive, above bars that show which bit it reads.

    Parameters
    ----------
    result : overflow.Result
        From `sdm_core.experiments.overflow.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import overflow
    >>> chart = counters(overflow.run(overflow.Settings()))
    >>> chart.layout["annotations"][-1]["text"]
    'wraps at 128'
    """
    settings = result.settings
    table = result.table()
    column = "rescaled" if settings.rescaled else "value"
    label = "Counter ÷ its bound" if settings.rescaled else "Counter value"
    chart = Chart("One counter under each rule", "Votes (bars: the bit that each counter reads)", label, height=440)
    chart.axes(x={"range": [0, settings.votes]})
    highest = table.value.abs().max()
    for rule, (name, rows) in zip(settings.rules, groups(table, "rule"), strict=True):
        chart.line(name, rows["votes"], rows[column], style.of_rule(name))
        if rule.dtype.kind == "i" and highest > 1e6:  # the browser would round these
            exact = [f"{value:,}" for value in table.integer[table.rule == name]]
            chart.traces[-1] |= {"text": exact, "hoverinfo": "x+text"}
        if not settings.rescaled:
            for bound in _bounds_to_mark(rule, rows["value"], highest):
                chart.mark("y", bound, f"bound {signed(bound)}", style.of_rule(name).colour)
    if settings.rescaled:
        chart.mark("y", 1, "bound")
    if result.first_wrap:
        chart.mark("x", result.first_wrap, f"wraps at {result.first_wrap:,}", style.RED)
    _add_readings(chart, result)
    _make_room_for_readings(chart, [rule.title for rule in settings.rules])
    return chart


def _bounds_to_mark(rule: Rule, counter: Array, highest: float) -> list[float]:
    """A saturating rule's bound, if it suits the chart's scale, and its negative too if the counter nears that."""
    bound = rule.bound
    if isinstance(rule, Wrapping) or not bound or not highest / 50 < bound < 1.5 * highest:
        return []
    return [bound, -bound] if counter.min() < -bound / 2 else [bound]


def _reading(share_of_ones: float, share_wrong: float) -> _Reading:
    """Sum up what a counter reads over one stretch of votes."""
    if share_wrong == 0:
        return _ONE if share_of_ones >= 0.5 else _ZERO
    if share_wrong < 0.5:
        return _WRONG_AT_TIMES
    return _WRONG_ONE if share_of_ones >= 0.5 else _WRONG_ZERO


def _text_that_fits(reading: _Reading, share_of_width: float) -> str:
    """A bar's text. A short bar gets only a cross if it is wrong, or else nothing."""
    letters = share_of_width / _LETTER_WIDTH
    if letters >= len(reading.text):
        return reading.text
    return "✗" if reading.is_wrong and letters >= 1 else ""


def _add_readings(chart: Chart, result: overflow.Result) -> None:
    """Add a row of bars for each rule, with a new bar wherever its reading changes."""
    edges = result.edges.tolist()
    rows, starts, lengths, texts, colours = [], [], [], [], []
    for row, (ones, wrong) in enumerate(zip(result.ones.tolist(), result.wrong.tolist(), strict=True)):
        readings = list(map(_reading, ones, wrong))
        changes = [index for index in range(1, len(readings)) if readings[index] is not readings[index - 1]]
        for first, stop in pairwise([0, *changes, len(readings)]):
            length = edges[stop] - edges[first]
            rows.append(row)
            starts.append(edges[first])
            lengths.append(length)
            texts.append(_text_that_fits(readings[first], length / edges[-1]))
            colours.append(readings[first].colour)
    chart.add(
        None,
        lengths,
        rows,
        type="bar",
        orientation="h",
        base=values(starts),
        yaxis="y2",
        marker={"color": colours, "line": {"width": 0}},
        text=texts,
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={"color": "#111", "size": 13},
        hoverinfo="skip",
        constraintext="none",
    )


def _make_room_for_readings(chart: Chart, names: list[str]) -> None:
    """Give the bars a y axis of their own under the curves, on the same x axis."""
    share_of_height = _BAR_HEIGHT * len(names)
    chart.layout["yaxis2"] = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "tickfont": {"size": 13},
        "domain": [0, share_of_height],
        "range": [len(names) - 0.5, -0.5],  # the first rule on top
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
    }
    chart.layout["margin"]["l"] = 70
    chart.axes(x={"anchor": "y2"}, y={"domain": [share_of_height + 0.03, 1]})


def argument(result: saturation.Result) -> Chart:
    """Chart the one or two curves of a step in the argument for saturating counters.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.saturation.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import saturation
    >>> chart = argument(saturation.run(saturation.Settings(part="one rule")))
    >>> [trace["name"] for trace in chart.traces]
    ['SARSA', 'Geometric']
    """
    part = result.settings.part
    x_label = _X_LABELS.get(part, "Votes")
    y_label = _Y_LABELS.get(part, "Counter value")
    chart = Chart(f"The argument: {part}", x_label, y_label, height=340)
    plain_looks = (style.GREY_SQUARES, style.PINK_TRIANGLES)
    for index, (name, rows) in enumerate(groups(result.table(), "curve")):
        look = style.of_rule(name) if name in ("Geometric", "SARSA") else plain_looks[index]
        width = 5 if index == 0 else 3  # the first curve then shows under the second where they agree
        chart.line(name, rows["votes"], rows["value"], look, width)
    if part == "float32":
        chart.axes(y={"type": "log", "exponentformat": "power"})
    elif part in ("series", "recurrence"):
        chart.mark("y", result.settings.geometric().bound, "a / (1 − q)", place=0)
    elif part == "old votes":
        chart.mark("y", 0.5, "half")
    return chart


def timings(result: guard.Result) -> Chart:
    """Chart the time of one write under each rule, with the size of its counters: what a guard on overflow costs.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.guard.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import guard
    >>> from sdm_core.rules import Wrapping
    >>> chart = timings(guard.run(guard.Settings(locations=200, rules=[Wrapping(bits=8)])))
    >>> chart.traces[0]["text"]
    ['... µs, 1 byte a counter']
    """
    table = result.table()
    texts = []
    for time, size in zip(table.microseconds_per_write, table.bytes_per_counter, strict=True):
        unit = "bytes" if size > 1 else "byte"
        texts.append(f"{time:.2f} µs, {size} {unit} a counter")
    looks = [style.of_rule(rule) for rule in table.rule]
    chart = Chart("Time for one write under each rule", "Microseconds for one write (less is faster)", "Counter rule")
    return chart.bars(list(table.rule), table.microseconds_per_write, looks, texts)
