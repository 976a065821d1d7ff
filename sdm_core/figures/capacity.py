"""Figures for the page "Capacity"."""

import numpy as np

from sdm_core.experiments import capacity, designer, load
from sdm_core.experiments._shared.one_rule import is_exact
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, PERCENT, Chart, groups, values
from sdm_core.rules import Rule

_HEIGHT = 380  # of the capacity charts, in pixels
_PLAYER = 36  # the height of the bar under a chart that plays
_LOST = style.Look(style.RED, "4px,3px")
_BEST = style.Look(style.BLUE, symbol="star")
_ERROR_SHADES = [[0, "rgba(213,94,0,0.03)"], [0.2, "rgba(213,94,0,0.45)"], [1, style.WRONG]]


def share_recalled(result: capacity.Result) -> Chart:
    """Chart the share of cues that reach their word exactly, against how far off they start.

    The recall distance is where it falls through one half.

    Parameters
    ----------
    result : capacity.Result
        From `sdm_core.experiments.capacity.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import capacity
    >>> chart = share_recalled(capacity.run(capacity.Settings()))
    >>> [trace["name"] for trace in chart.traces]
    ['Within 10 reads', 'Not tried: none came back']
    """
    table = result.records
    half = result.settings.address_bits / 2
    reads = f"Within {capacity.READS} reads" if result.settings.own_address else "In one read"
    chart = Chart("Share recalled", "Cue's distance (bits)", "Cues recalled exactly", height=_HEIGHT)
    chart.axes(x={"range": [-0.03 * half, 1.03 * half]}, y=PERCENT | {"range": [-0.04, 1.14], "dtick": 0.25})
    chart.layout["showlegend"] = True  # Plotly would hide a legend of one entry
    chart.line(reads, table.old_distance, table.recalled, style.MEASURED, mode="lines+markers")
    farthest = table.old_distance[~np.isnan(table.recalled)].max()
    if farthest < table.old_distance.max():
        chart.line("Not tried: none came back", [farthest, table.old_distance.max()], [0, 0], style.REFERENCE)
    chart.mark("y", 0.5)
    if 0 < result.recall_distance < table.old_distance.max():
        _mark_distance(chart, "recall distance", result.recall_distance, style.BLUE, result.recall_distance > half / 2)
    return chart


def _theory(rule: Rule) -> str:
    return "Theory" if is_exact(rule) else "Theory, exact counters"


def _mark_distance(chart: Chart, name: str, at: float, colour: str, label_left: bool, place: float = 1) -> None:
    chart.mark("x", at, f"{name}: {at:.0f}", colour, place)
    if label_left:
        chart.layout["annotations"][-1]["xanchor"] = "right"


def new_against_old(result: capacity.Result) -> Chart:
    """Chart a cue's distance from its word after one read, against its distance before.

    Below the diagonal, a read brings the cue nearer. The critical distance is where the curve crosses it.

    Parameters
    ----------
    result : capacity.Result
        From `sdm_core.experiments.capacity.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import capacity
    >>> chart = new_against_old(capacity.run(capacity.Settings()))
    >>> [trace["name"] for trace in chart.traces]
    ['No change', 'Theory', 'Measured']
    """
    table = result.records
    half = result.settings.address_bits / 2
    chart = Chart("New distance against old", "Distance before (bits)", "Mean after one read (bits)", height=_HEIGHT)
    chart.line("No change", [0, half], [0, half], style.REFERENCE, width=1.5)
    chart.line(_theory(result.settings.rule), table.old_distance, table.theory, style.THEORY)
    chart.points("Measured", table.old_distance, table.new_distance, style.MEASURED)
    if result.critical:
        _mark_distance(chart, "critical", result.critical, style.ORANGE, result.critical > half / 2)
    if result.settings.is_full_size:
        published = capacity.PUBLISHED_CRITICAL_DISTANCE
        _mark_distance(chart, "Kanerva", published, style.GREY, published < (result.critical or 0), place=0.9)
    return chart


def trajectories(result: capacity.Result) -> Chart:
    """Chart each cue's distance from its word, read after read: some reach the word, and some drift away.

    Play uncovers the reads in order.

    Parameters
    ----------
    result : capacity.Result
        From `sdm_core.experiments.capacity.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import capacity
    >>> chart = trajectories(capacity.run(capacity.Settings()))
    >>> [trace["name"] for trace in chart.traces]
    ['Reach the word', 'Miss the word']
    """
    chart = Chart("Iterated reads", "Reads in a row", "Distance from the word (bits)", height=_HEIGHT - _PLAYER)
    chart.axes(y=FROM_ZERO)
    arrived = result.paths[-1] == 0
    reads = np.append(np.arange(len(result.paths)), np.nan)
    for name, look, chosen in ("Reach the word", style.MEASURED, arrived), ("Miss the word", _LOST, ~arrived):
        # All these paths make one trace, in which a NaN parts each from the next.
        count = chosen.sum()
        paths = np.vstack([result.paths[:, chosen], np.full(count, np.nan)])
        chart.line(name if count else None, np.tile(reads, count), paths.T.ravel(), look, width=1.8)
    return chart.over_time()


def error_by_load(result: load.Result) -> Chart:
    """Chart the share of bits read wrongly as the memory fills, at the chosen radius.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.load.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import load
    >>> chart = error_by_load(load.run(load.Settings(words=50, radius=111)))
    >>> [trace["name"] for trace in chart.traces]
    ['Theory', 'Measured at radius 111']
    """
    radius = result.settings.radius
    rows_by_radius = dict(groups(result.records, "radius"))
    rows = rows_by_radius[radius]
    chart = Chart("Recall against load", "Stored words T", "Bits wrong after one read")
    chart.axes(x=LOG, y={"tickformat": "~%"} | FROM_ZERO)
    chart.line(_theory(result.settings.rule), rows["words"], rows["theory"], style.THEORY)
    return chart.points(f"Measured at radius {radius}", rows["words"], rows["error"], style.MEASURED)


def radius_by_load(result: load.Result) -> Chart:
    """Chart the share of wrong bits as a heatmap over radius and load, with a star at each load's best radius.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.load.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import load
    >>> chart = radius_by_load(load.run(load.Settings(words=50)))
    >>> [trace["type"] for trace in chart.traces]
    ['heatmap', 'scatter']
    """
    table = result.records
    # Both axes hold texts, so that all cells have one size however the numbers are spaced.
    loads = result.settings.loads().astype(str)
    radii = np.array(result.settings.radii(), str)
    chart = Chart("Bits wrong, by radius and load", "Stored words T", "Radius r (bits)")
    chart.axes(x={"type": "category", "dtick": 3, "tickangle": 0}, y={"type": "category"})

    errors = values(table.error.reshape(len(radii), -1))
    scale = {"title": {"text": "Bits wrong", "side": "right"}, "thickness": 10, "outlinewidth": 0} | PERCENT
    chart.add(None, loads, radii, type="heatmap", z=errors, zmin=0, zmax=0.5, colorscale=_ERROR_SHADES, colorbar=scale)
    best = dict(groups(table, "best"))[True]
    name = "Best radius, by theory" if is_exact(result.settings.rule) else "Best for exact counters, by theory"
    return chart.points(name, best["words"].astype(str), best["radius"].astype(str), _BEST, size=12)


def locations_by_radius(result: designer.Result) -> Chart:
    """Chart how many locations the task needs at each radius, with a star at the design that is advised.

    Parameters
    ----------
    result : designer.Result
        From `sdm_core.experiments.designer.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import designer
    >>> chart = locations_by_radius(designer.run(designer.Settings()))
    >>> [trace["name"] for trace in chart.traces]
    ['Theory, with a margin', 'Advice']
    """
    table = result.records
    chart = Chart("Locations needed at each radius", "Radius r (bits)", "Locations needed")
    chart.axes(y=LOG | {"exponentformat": "SI"})
    if table.locations.max() < 100 * table.locations.min():
        chart.axes(y={"dtick": "D2", "minorloglabels": "complete"})  # at 2 and 5 too, since powers of ten are few
    chart.line("Theory, with a margin", table.radius, table.locations, style.THEORY, mode="lines+markers")
    if result.design:
        chart.points("Advice", [result.design.radius], [result.design.locations], _BEST, size=18)
    return chart
