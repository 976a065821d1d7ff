"""Figures for the page "Capacity"."""

import numpy as np

from sdm_core.experiments import capacity, designer, load
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, PERCENT, Chart, groups, values


def new_against_old(result: capacity.Result) -> Chart:
    table, half = result.table(), result.settings.address_bits / 2
    chart = Chart("New distance against old", "Distance before the read (bits)", "Distance after one read (bits)")
    chart.line("No change", [0, half], [0, half], style.REFERENCE, 1.5)
    chart.line("Theory", table.old_distance, table.theory, style.THEORY)
    chart.points("Measured", table.old_distance, table.new_distance, style.MEASURED)
    if 0 < result.critical < half:
        chart.mark("x", result.critical, f"critical: {result.critical:.0f}", style.ORANGE)
    if result.settings.is_full_size:
        published = capacity.PUBLISHED_CRITICAL_DISTANCE
        chart.mark("x", published, f"published: {published}", place=0.2)
    return chart


def trajectories(result: capacity.Result) -> Chart:
    chart = Chart("Iterated reads", "Reads", "Distance from the word (bits)").axes(y=FROM_ZERO)
    arrived, steps = result.paths[-1] == 0, np.append(np.arange(len(result.paths)), np.nan)
    for name, look, chosen in (
        ("Reach the word", style.LOOKS[4], arrived),
        ("Do not", style.Look(style.RED, "4px,3px"), ~arrived),
    ):
        paths = np.vstack([result.paths[:, chosen], np.full(chosen.sum(), np.nan)])  # a gap ends each path
        chart.line(name if chosen.any() else None, np.tile(steps, chosen.sum()), paths.T.ravel(), look, 1.8)
    return chart.mark("y", result.critical, "", style.ORANGE) if result.critical else chart


def error_by_load(result: BaseResult[load.Settings]) -> Chart:
    rows = dict(groups(result.table(), "radius"))[result.settings.radius]
    chart = Chart("Recall against load", "Stored words T", "Bits wrong after one read").axes(
        LOG, {"tickformat": "~%"} | FROM_ZERO
    )
    chart.line("Theory", rows["words"], rows["theory"], style.THEORY)
    return chart.points(f"Measured at radius {result.settings.radius}", rows["words"], rows["error"], style.MEASURED)


def radius_by_load(result: BaseResult[load.Settings]) -> Chart:
    table, loads, radii = result.table(), result.settings.loads().astype(str), np.array(result.settings.radii(), str)
    chart = Chart("Bits wrong, by radius and load", "Stored words T", "Radius r (bits)").axes(
        {"type": "category", "dtick": 3, "tickangle": 0}, {"type": "category"}
    )
    shades = [[0, "rgba(213,94,0,0.03)"], [0.2, "rgba(213,94,0,0.45)"], [1, style.WRONG]]
    bar = {"title": {"text": "Bits wrong", "side": "right"}, "thickness": 10, "outlinewidth": 0} | PERCENT
    errors = values(table.error.to_numpy().reshape(len(radii), -1))
    chart.add(None, loads, radii, type="heatmap", z=errors, zmin=0, zmax=0.5, colorscale=shades, colorbar=bar)
    best = table[table.best]
    return chart.points(
        "Best radius, by theory",
        best.words.astype(str),
        best.radius.astype(str),
        style.Look(style.BLUE, symbol="star"),
        12,
    )


def locations_by_radius(result: designer.Result) -> Chart:
    table = result.table()
    chart = Chart("Locations needed at each radius", "Radius r (bits)", "Locations needed").axes(
        y=LOG | {"exponentformat": "SI"}
    )
    chart.line("Theory, with a margin", table.radius, table.locations, style.THEORY, mode="lines+markers")
    if result.design:
        chart.points(
            "Advice", [result.design.radius], [result.design.locations], style.Look(style.BLUE, symbol="star"), 18
        )
    return chart
