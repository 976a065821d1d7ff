"""Figures for the page "Overflow"."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments import guard, overflow, saturation
from sdm_core.experiments._shared.results import Records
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
_BOTH = _Reading("0 and 1", "#d2d4c0", is_wrong=False)
_WRONG_ZERO = _Reading("0, wrong", "#ee8040", is_wrong=True)
_WRONG_ONE = _Reading("1, wrong", "#ee8040", is_wrong=True)
_WRONG_AT_TIMES = _Reading("wrong at times", "#f2ab80", is_wrong=True)

_LETTER_WIDTH = 0.025  # as a share of the chart's width, on a phone
_BAR_HEIGHT = 0.06  # as a share of its height
_HEADROOM = 0.14  # above the curves, as a share of their span
_MOST_POINTS = 400  # that are drawn of a smooth curve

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
    table = result.records[result.drawn].view(np.recarray)
    column = "rescaled" if settings.rescaled else "value"
    label = "Counter ÷ its bound" if settings.rescaled else "Counter value"
    chart = Chart("One counter under each rule", "Votes (bars: the bit that each counter reads)", label, height=420)
    chart.axes(x={"range": [0, settings.votes + 1]})  # a reading lasts until the next vote
    highest = np.abs(table.value).max()
    for rule, (name, rows) in zip(settings.rules, groups(table, "rule"), strict=True):
        legend = f"{name}, {_bound_in_words(rule)}"
        if settings.rescaled and rule.bound is None:
            legend += f": ÷ {max(1, np.abs(rows['value']).max()):,.0f}"
        chart.line(legend, rows["votes"], rows[column], style.of_rule(name))
        if rule.dtype.kind == "i" and highest > 1e6:  # the browser would round these
            exact = [f"{value:,}" for value in rows["integer"]]
            chart.traces[-1] |= {"text": exact, "hoverinfo": "x+text"}
    if settings.rescaled:
        chart.mark("y", 1)
    else:
        _mark_bounds(chart, settings.rules, table)
    if result.first_wrap:
        low, high = table[column].min(), max(table[column].max(), 1)
        chart.axes(y={"range": [low - 0.04 * (high - low), high + _HEADROOM * (high - low)]})  # room for the label
        chart.mark("x", result.first_wrap, f"wraps at {result.first_wrap:,}", style.RED)
    _add_readings(chart, result)
    _make_room_for_readings(chart, [rule.title for rule in settings.rules])
    return chart.over_time(seconds=6)


def _bound_in_words(rule: Rule) -> str:
    if rule.bound is None:
        return "no bound"
    if isinstance(rule, Wrapping) and rule.bits > 16:
        return f"from −2<sup>{rule.bits - 1}</sup> to 2<sup>{rule.bits - 1}</sup> − 1"
    if rule.lowest != -rule.bound:
        return f"from {signed(rule.lowest)} to {signed(rule.bound)}"
    return f"bound ±{signed(rule.bound, 4)}"


def _mark_bounds(chart: Chart, rules: tuple[Rule, ...], table: Records) -> None:
    """Draw the bounds that suit the chart's scale. The legend names them, since curves would run through labels."""
    for rule, (_, rows) in zip(rules, groups(table, "rule"), strict=True):
        if rule.bound is None:
            continue
        if rule.bound <= table.value.max() + _HEADROOM / 2 * np.ptp(table.value):
            chart.mark("y", rule.bound, colour=style.of_rule(rule.title).colour)
        if rows["value"].min() < rule.lowest / 2:
            chart.mark("y", rule.lowest, colour=style.of_rule(rule.title).colour)


def _reading(ones: Array, wrong: Array) -> _Reading:
    """Sum up what a counter reads over one spell of votes."""
    is_steady = ones.all() or not ones.any()
    if not wrong.any():
        return (_ONE if ones[0] else _ZERO) if is_steady else _BOTH
    if is_steady and wrong.all():
        return _WRONG_ONE if ones[0] else _WRONG_ZERO
    return _WRONG_AT_TIMES


def _hover(rule: Rule, first: int, wrong: Array, reading: _Reading) -> str:
    """The votes of a spell, and what is read at them."""
    votes = f"vote {first:,}" if len(wrong) == 1 else f"votes {first:,} to {first + len(wrong) - 1:,}"
    if reading is not _WRONG_AT_TIMES:
        return f"{rule.title}, {votes}: reads {reading.text}"
    mistakes = first + np.flatnonzero(wrong)
    return (
        f"{rule.title}, {votes}:<br>wrong at {len(mistakes):,} of them, "
        f"first at {mistakes[0]:,} and last at {mistakes[-1]:,}"
    )


def _text_that_fits(reading: _Reading, share_of_width: float) -> str:
    """A bar's text. A short bar gets only a cross if it is wrong, or else nothing."""
    letters = share_of_width / _LETTER_WIDTH
    if letters >= len(reading.text):
        return reading.text
    return "✗" if reading.is_wrong and letters >= 1 else ""


def _add_readings(chart: Chart, result: overflow.Result) -> None:
    """Add a row of bars for each rule. A bar runs from the vote that brings a reading to the vote that ends it."""
    rows, starts, lengths, texts, hovers, colours = [], [], [], [], [], []
    for row, (rule, ones, wrong) in enumerate(zip(result.settings.rules, result.ones, result.wrong, strict=True)):
        for first, stop in pairwise(overflow.spells(ones, wrong).tolist()):
            reading = _reading(ones[first:stop], wrong[first:stop])
            rows.append(row)
            starts.append(first)
            lengths.append(stop - first)
            texts.append(_text_that_fits(reading, (stop - first) / len(ones)))
            hovers.append(_hover(rule, first, wrong[first:stop], reading))
            colours.append(reading.colour)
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
        hovertext=hovers,
        hoverinfo="text",
        hoverlabel={"font": {"color": "#111"}},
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
    chart = Chart(f"Why counters level off: {part}", x_label, y_label, height=330)
    plain_looks = (style.GREY_SQUARES, style.PINK_TRIANGLES)
    for index, (name, rows) in enumerate(groups(result.records, "curve")):
        look = style.of_rule(name) if name in ("Geometric", "SARSA") else plain_looks[index]
        width = 5 if index == 0 else 3  # the first curve then shows under the second where they agree
        drawn = np.unique(np.linspace(0, len(rows["votes"]) - 1, _MOST_POINTS).astype(int))
        chart.line(name, rows["votes"][drawn], rows["value"][drawn], look, width)
    if part == "float32":
        chart.axes(y={"type": "log", "exponentformat": "power"})
    elif part in ("series", "recurrence"):
        chart.mark("y", result.settings.geometric().bound, "a / (1 − q)", place=0)
    elif part == "old votes":
        chart.mark("y", 0.5, "half")
    return chart.over_time()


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
    >>> chart.traces[0]["y"], chart.traces[0]["text"]
    (['Wrapping(8 bits)<br>1 byte a counter'], ['... µs'])
    """
    table = result.records
    texts = [f"{time:.2f} µs" for time in table.microseconds_per_write]
    labels = [
        f"{rule}<br>{count_of(size, 'byte')} a counter"
        for rule, size in zip(table.rule, table.bytes_per_counter, strict=True)
    ]
    looks = [style.of_rule(rule) for rule in table.rule]
    chart = Chart("Time for one write under each rule", "Microseconds a write", "Counter rule", height=450)
    return chart.bars(labels, table.microseconds_per_write, looks, texts)
