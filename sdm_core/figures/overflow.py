"""Figures for the page "Overflow"."""

from itertools import pairwise

import numpy as np

from sdm_core.experiments import guard, overflow, saturation
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.figures import style
from sdm_core.figures.chart import Chart, groups, values
from sdm_core.figures.drawing import signed
from sdm_core.rules import Wrapping

_STATES = (
    ("0", "#f3d592"),
    ("1", "#b0d2ee"),
    ("0, wrong", "#ee8040"),
    ("1, wrong", "#ee8040"),
    ("wrong at times", "#f2ab80"),
)


def counters(result: overflow.Result) -> Chart:
    settings, table = result.settings, result.table()
    column, label = ("rescaled", "Counter ÷ its bound") if settings.rescaled else ("value", "Counter value")
    chart = Chart("One counter under each rule", "Votes (bars: the bit that each counter reads)", label, 440)
    chart.axes({"range": [0, settings.votes]})
    highest = table.value.abs().max()
    for rule, (name, rows) in zip(settings.rules, groups(table, "rule"), strict=True):
        chart.line(name, rows["votes"], rows[column], style.of_rule(name))
        if rule.dtype.kind == "i" and highest > 1e6:  # the browser would round these
            exact = [f"{value:,}" for value in table.integer[table.rule == name]]
            chart.traces[-1] |= {"text": exact, "hoverinfo": "x+text"}
        bound = 0 if isinstance(rule, Wrapping) else rule.bound or 0
        if not settings.rescaled and highest / 50 < bound < 1.5 * highest:
            for level in (bound, -bound) if rows["value"].min() < -bound / 2 else (bound,):
                chart.mark("y", level, f"bound {signed(level)}", style.of_rule(name).colour)
    if settings.rescaled:
        chart.mark("y", 1, "bound")
    if result.first_wrap:
        chart.mark("x", result.first_wrap, f"wraps at {result.first_wrap:,}", style.RED)
    return _with_bits_read(chart, result)


def _with_bits_read(chart: Chart, result: overflow.Result) -> Chart:
    """A bar for each rule, under the curves and on their axis."""
    stretches = []
    for row, (ones, wrong) in enumerate(zip(result.ones, result.wrong, strict=True)):
        states = np.where((wrong > 0) & (wrong < 0.5), 4, (ones >= 0.5) + 2 * (wrong > 0))
        changes = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
        stretches += [(row, *result.edges[[first, last]], states[first]) for first, last in pairwise(changes)]
    rows, starts, stops, states = np.transpose(stretches)
    texts, colours = np.array(_STATES)[states].T
    room = (stops - starts) / result.edges[-1] / 0.012  # in letters
    texts = np.where(room >= np.strings.str_len(texts), texts, np.where((room >= 1) & (states > 1), "✗", ""))
    marker = {"color": list(colours), "line": {"width": 0}}
    labels = {"text": list(texts), "textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
    chart.add(None, stops - starts, rows, type="bar", orientation="h", base=values(starts), yaxis="y2", marker=marker)
    chart.traces[-1] |= labels | {
        "textfont": {"color": "#111", "size": 13},
        "hoverinfo": "skip",
        "constraintext": "none",
    }
    names, share = [rule.title for rule in result.settings.rules], 0.06 * len(result.ones)
    ticks = {"tickvals": list(range(len(names))), "ticktext": names, "tickfont": {"size": 13}}
    chart.layout["yaxis2"] = ticks | {
        "domain": [0, share],
        "range": [len(names) - 0.5, -0.5],
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
    }
    chart.layout["margin"]["l"] = 70
    return chart.axes({"anchor": "y2"}, {"domain": [share + 0.03, 1]})


def argument(result: BaseResult[saturation.Settings]) -> Chart:
    part = result.settings.part
    labels = {
        "target": "Counter ÷ target",
        "old votes": "Weight left",
        "float32": "Gap to the target, as a share of it",
    }
    x = {"series": "Terms", "old votes": "Age of the vote (later votes in its row)"}.get(part, "Votes")
    chart = Chart(f"The argument: {part}", x, labels.get(part, "Counter value"), 340)
    for index, (name, rows) in enumerate(groups(result.table(), "curve")):
        look = style.of_rule(name) if name in ("Geometric", "SARSA") else (style.LOOKS[0], style.LOOKS[5])[index]
        chart.line(name, rows["votes"], rows["value"], look, 3 if index else 5)
    if part == "float32":
        chart.axes(y={"type": "log", "exponentformat": "power"})
    if part in ("series", "recurrence"):
        chart.mark("y", result.settings.geometric().bound, "a / (1 − q)", place=0)
    return chart.mark("y", 0.5, "half") if part == "old votes" else chart


def timings(result: BaseResult[guard.Settings]) -> Chart:
    table = result.table()
    chart = Chart("Time for one write under each rule", "Microseconds for one write (less is faster)", "Counter rule")
    texts = [
        f"{time:.2f} µs, {size} byte{'s' * (size > 1)} a counter"
        for time, size in zip(table.microseconds_per_write, table.bytes_per_counter, strict=True)
    ]
    return chart.bars(
        list(table.rule), table.microseconds_per_write, [style.of_rule(rule) for rule in table.rule], texts
    )
