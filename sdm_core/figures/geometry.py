"""Figures for the page "Geometry"."""

import numpy as np

from sdm_core.experiments import geometry, overlap
from sdm_core.figures import circles, style
from sdm_core.figures.chart import FROM_ZERO, Chart
from sdm_core.figures.drawing import Drawing

_SOLID_THEORY = style.THEORY._replace(dash="solid")


def distances(result: geometry.Result) -> Chart:
    """Chart how many locations lie at each distance from a cue, and which of them the radius activates.

    The axis always runs over the whole word, so the peak is seen to narrow as words grow.

    Parameters
    ----------
    result : geometry.Result
        From `sdm_core.experiments.geometry.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import geometry
    >>> chart = distances(geometry.run(geometry.Settings()))
    >>> [trace["name"] for trace in chart.traces]
    ['Activated', 'Not activated', 'Theory: binomial']
    """
    table = result.records
    settings = result.settings
    chart = Chart("Distances from a cue to the locations", "Distance from the cue (bits)", "Locations", height=430)
    chart.axes(x={"range": [-0.5, settings.address_bits + 0.5]}, y=FROM_ZERO)

    # The histogram is a filled outline, with two corners for each distance: half a bit to its left and to its right.
    corners = np.repeat(table.distance, 2) + np.tile([-0.5, 0.5], len(table))
    inside = table.distance <= settings.radius
    for name, colour, chosen in ("Activated", style.ACTIVE, inside), ("Not activated", style.GREY, ~inside):
        counts = np.where(chosen, table.observed, 0)
        chart.add(name, corners, np.repeat(counts, 2), type="scatter", mode="none", fill="tozeroy", fillcolor=colour)
    chart.line("Theory: binomial", table.distance, table.expected, _SOLID_THEORY, width=2)
    chart.mark("x", settings.radius + 0.5, f"radius {settings.radius:,}", style.ACTIVE)
    share = settings.radius / settings.address_bits
    if 0.3 < share < 0.5 or share > 0.75:  # on its right, the label would run into the peak or off the edge
        chart.layout["annotations"][-1]["xanchor"] = "right"
    return chart


def shared_rows(result: overlap.Result, log: bool) -> Chart:
    """Chart how many rows two cues share, against the distance between them.

    The fall is almost exponential, so on a logarithmic axis it is almost straight. That is why softmax attention
    approximates a read (Bricken & Pehlevan 2021).

    Parameters
    ----------
    result : overlap.Result
        From `sdm_core.experiments.overlap.run`.
    log : bool
        Whether the rows are counted on a logarithmic axis.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import overlap
    >>> chart = shared_rows(overlap.run(overlap.Settings()), log=True)
    >>> [trace["name"] for trace in chart.traces]
    ['Exact', 'Measured', 'Softmax fit']
    """
    settings = result.settings
    table = result.records[np.isin(result.records.distance, settings.even_distances())]  # so d moves only its mark
    distances = table["distance"]
    curves = np.array([table[name] for name in ("exact", "measured", "softmax")])
    scale = "log scale" if log else "linear scale"
    chart = Chart(f"Shared rows, {scale}", "Distance d between the cues (bits)", f"Shared rows ({scale})", height=350)
    chart.axes(x={"range": [0, settings.address_bits]})
    if log:
        chart.axes(y={"type": "log", "dtick": 1, "exponentformat": "power"})
        smallest_shown = min(0.01, curves[0].max() / 1000)  # the far tail would squash all the rest
        curves[curves < smallest_shown] = np.nan
    else:
        chart.axes(y=FROM_ZERO)
    exact, measured, softmax = curves
    chart.line("Exact", distances, exact, _SOLID_THEORY)
    chart.points("Measured", distances, measured, style.MEASURED, size=6)
    if result.beta is not None:
        chart.line("Softmax fit", distances, softmax, style.PINK_TRIANGLES)
    return chart.mark("x", settings.distance, f"d = {settings.distance:,}")


def two_cues(result: overlap.Result) -> Drawing:
    """Draw the circles of two cues, as the textbooks sketch them and to scale.

    Parameters
    ----------
    result : overlap.Result
        From `sdm_core.experiments.overlap.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import overlap
    >>> drawing = two_cues(overlap.run(overlap.Settings(distance=0)))
    >>> ">0 first only" in drawing.html()
    True
    """
    settings = result.settings
    rows = (*result.rows, settings.locations - sum(result.rows))
    names = "first", "second"
    panels = circles.side_by_side(result.distances, settings.distance, settings.radius, rows, names, height=400)
    drawn = result.distances.shape[1]
    which = "every location" if drawn == settings.locations else f"each of the first {drawn:,} locations"
    legend = (
        f"The sketch makes up where the dots lie. To scale, {which} is at its true distance from both cues, and a "
        "larger dot is several locations."
    )
    return Drawing("The rows of two cues", panels, legend)
