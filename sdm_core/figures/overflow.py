"""Figures for the page "Overflow"."""

import numpy as np

from sdm_core.experiments import guard, overflow, saturation
from sdm_core.experiments.base import Result
from sdm_core.figures import style
from sdm_core.figures.chart import Chart, groups
from sdm_core.figures.drawing import Drawing, Panel, signed
from sdm_core.rules import Wrapping


def counters(result: overflow.Result) -> Chart:
    settings, table = result.settings, result.table()
    column, label = ("rescaled", "Counter ÷ its bound") if settings.rescaled else ("value", "Counter value")
    chart = Chart("One counter under each rule", "Votes", label, 320).axes({"range": [0, settings.votes]})
    highest = table.value.abs().max()
    for rule, (name, rows) in zip(settings.rules, groups(table, "rule"), strict=True):
        exact = (
            [f"{value:,}" for value in table.integer[table.rule == name]]
            if np.abs(rows["value"]).max() > 1e6 and rule.dtype.kind == "i"
            else None
        )
        chart.line(
            name,
            rows["votes"],
            rows[column],
            style.of_rule(name),
            **{"text": exact, "hoverinfo": "x+text"} if exact else {},
        )
        if (
            not settings.rescaled
            and rule.bound
            and highest / 50 < rule.bound < 1.5 * highest
            and not isinstance(rule, Wrapping)
        ):
            sides = (1, -1) if rows["value"].min() < -rule.bound / 2 else (1,)
            for side in sides:
                chart.mark("y", side * rule.bound, f"bound {signed(side * rule.bound)}", style.of_rule(name).colour)
    if settings.rescaled:
        chart.mark("y", 1, "bound")
    return (
        chart.mark("x", result.first_wrap, f"wraps at {result.first_wrap:,}", style.RED) if result.first_wrap else chart
    )


def bits_read(result: overflow.Result) -> Drawing:
    """Lined up under the chart's axis."""
    panel, left, width = Panel(900, 21 * len(result.settings.rules), grow=True), 62, 824
    edges = left + width * result.edges / result.edges[-1]
    for index, rule in enumerate(result.settings.rules):
        y, states = 21 * index, (result.ones[index] >= 0.5) + 2 * result.wrong[index]
        panel.text(left - 3, y + 9, rule.name, 12.5, "end")
        changes = np.flatnonzero(np.diff(states, prepend=-1, append=-1)).tolist()
        for first, last in zip(changes, changes[1:], strict=False):
            x, length, (wrong, bit) = (
                float(edges[first]),
                float(edges[last] - edges[first]),
                divmod(int(states[first]), 2),
            )
            panel.rect(x, y, length, 18, style.POSITIVE if bit else style.NEGATIVE, 0.35)
            if wrong:
                panel.rect(x, y + 14, length, 4, style.WRONG)
            if length > 12:
                panel.text(x + length / 2, y + 8, f"{bit}, wrong" if wrong and length > 60 else bit, 13)
    return Drawing(
        "The bit that each counter reads",
        [panel],
        "The bit that each counter reads. Underlined: against the majority of the votes so far.",
    )


def argument(result: Result[saturation.Settings]) -> Chart:
    part = result.settings.part
    labels = {
        "target": "Counter ÷ target",
        "old votes": "Weight left",
        "float32": "Gap to the target, as a share of it",
    }
    x = {"series": "Terms", "old votes": "Age of the vote (later votes in its row)"}.get(part, "Votes")
    chart = Chart(f"The argument: {part}", x, labels.get(part, "Counter value"), 340)
    for index, (name, rows) in enumerate(groups(result.table(), "curve")):
        look = style.of_rule(name) if name in ("Geometric", "Sarsa") else (style.LOOKS[0], style.LOOKS[5])[index]
        chart.line(name, rows["votes"], rows["value"], look, 3 if index else 5)
    if part == "float32":
        chart.axes(y={"type": "log", "exponentformat": "power"})
    if part in ("series", "recurrence"):
        chart.mark("y", result.settings.geometric().bound, "a / (1 − q)", place=0)
    return chart.mark("y", 0.5, "half") if part == "old votes" else chart


def timings(result: Result[guard.Settings]) -> Chart:
    table = result.table()
    chart = Chart("Time for one write under each rule", "Microseconds for one write (less is faster)", "Counter rule")
    texts = [
        f"{time:.2f} µs, {size} byte{'s' * (size > 1)} a counter"
        for time, size in zip(table.microseconds_per_write, table.bytes_per_counter, strict=True)
    ]
    return chart.bars(
        list(table.rule), table.microseconds_per_write, [style.of_rule(rule) for rule in table.rule], texts
    )
