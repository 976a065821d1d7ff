"""Figures for the page "Geometry"."""

import numpy as np

from sdm_core.experiments import geometry, overlap
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, Chart
from sdm_core.figures.drawing import Drawing, Panel


def distances(result: geometry.Result) -> Chart:
    """The axis always runs over the whole word, so the peak is seen to narrow as words grow."""
    table, settings = result.table(), result.settings
    chart = Chart("Distances from a cue to the locations", "Distance from the cue (bits)", "Locations", 430)
    chart.axes({"range": [-0.5, settings.address_bits + 0.5]}, FROM_ZERO)
    inside = (table.distance <= settings.radius).to_numpy()
    edges = np.repeat(table.distance.to_numpy(), 2) + np.tile([-0.5, 0.5], len(table))
    for name, colour, rows in ("Activated", style.ACTIVE, inside), ("Not activated", style.GREY, ~inside):
        counts = np.repeat(table.observed.to_numpy() * rows, 2)
        chart.add(name, edges, counts, type="scatter", mode="none", fill="tozeroy", fillcolor=colour)
    chart.line("Theory: binomial", table.distance, table.expected, style.THEORY._replace(dash="solid"), 2)
    return chart.mark("x", settings.radius + 0.5, f"radius {settings.radius:,}", style.ACTIVE)


def shared_rows(result: overlap.Result, log: bool) -> Chart:
    table, settings = result.table(), result.settings
    scale, floor = "log scale" if log else "linear scale", min(0.01, table.exact.max() / 1000)
    chart = Chart(f"Shared rows, {scale}", "Distance d between the cues (bits)", f"Shared rows ({scale})", 350)
    chart.axes(
        {"range": [0, settings.address_bits]},
        {"type": "log", "dtick": 1, "exponentformat": "power"} if log else FROM_ZERO,
    )
    table = table.mask((table < floor) & (table.columns != "distance")) if log else table
    chart.line("Exact", table.distance, table.exact, style.THEORY._replace(dash="solid"))
    chart.points("Measured", table.distance, table.measured, style.MEASURED, 6)
    if result.beta is not None:
        chart.line("Softmax fit", table.distance, table.softmax, style.LOOKS[5])
    return chart.mark("x", settings.distance, f"d = {settings.distance:,}")


def two_cues(result: overlap.Result) -> Drawing:
    """The two cues' rows as bars that overlap by what they share."""
    first, both, second = result.rows
    panel, unit = Panel(520, 62), 516 / max(1, sum(result.rows))
    panel.rect(2 + first * unit, 0, both * unit, 42, style.ACTIVE, 0.3)
    panel.rect(2, 4, (first + both) * unit, 15, style.BLUE)
    panel.rect(2 + first * unit, 23, (both + second) * unit, 15, style.PINK)
    for x, text, anchor in (
        (2, f"{first:,} rows: first cue only", "start"),
        (260, f"{both:,} shared", "middle"),
        (518, f"{second:,}: second cue only", "end"),
    ):
        panel.text(x, 53, text, 15, anchor)
    return Drawing("The rows of two cues", [panel])
