"""Figures for the page "Letters"."""

import numpy as np

from sdm_core.bits import Array
from sdm_core.datasets.segments import SEGMENTS
from sdm_core.experiments import letter_cue, letter_errors, letter_scatter, letters
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, PERCENT, Chart, groups
from sdm_core.figures.drawing import INK, Drawing, Panel, button, shorten
from sdm_core.figures.tiles import shade

# Where a letter lies in its panel, in pixels.
_FONT_CORNER = (30.0, 38.0)
_FONT_UNIT = (50, 68)  # the width and height of one step of the font's grid
_PICTURE_SQUARE = (8, 34, 144)  # x, y and side

# The layout of Bayes' rule: three rows of bars, with a column for each pattern.
_MOST_COLUMNS = 26
_COLUMN_WIDTH = 26
_BARS_LEFT = 94
_BAR_WIDTH = 20
_FIRST_BASE = 54
_ROW_HEIGHT = 56

_WHY_NO_ANSWER = {"SDM": "empty read", "Exact Bayes": "no posterior"}


def reconstructions(result: letter_cue.Result) -> Drawing:
    """Draw a noisy cue, which can be clicked, beside each method's guess at the letter behind it.

    Parameters
    ----------
    result : letter_cue.Result
        From `sdm_core.experiments.letter_cue.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import letter_cue
    >>> drawing = reconstructions(letter_cue.run(letter_cue.Settings()))
    >>> len(drawing.panels)  # the cue, exact Bayes, importance sampling, SDM and the prior alone
    5
    """
    own = result.settings.own
    probabilities = {method: rows["probability"] for method, rows in groups(result.table(), "method")}
    cue = _letter("Cue: click to change", probabilities.pop("Cue alone"), own, clickable=True)
    answers = [_letter(method, shares, own) for method, shares in probabilities.items()]
    legend = "The stronger a part is shaded, the likelier it was on before the noise."
    return Drawing("Three reconstructions", [cue, *answers], legend)


def _letter(title: str, shares: Array, own: PatternSet | None, clickable: bool = False) -> Panel:
    """The probability of each bit, as segments of the font or as pixels of the visitor's own patterns."""
    panel = Panel(160, 184)
    panel.text(80, 10, title, 15, font_weight=600 if clickable else 400)
    look = style.METHODS.get(title, style.METHODS["Cue alone"])
    panel.rect(20, 22, 120, 3, look.colour)
    if np.isnan(shares).any():
        panel.text(80, 100, _WHY_NO_ANSWER.get(title, "no exemplar fits"), font_style="italic")
    elif own:
        _draw_pixels(panel, shares, own, clickable)
    else:
        _draw_segments(panel, shares, clickable)
    return panel


def _draw_pixels(panel: Panel, shares: Array, own: PatternSet, clickable: bool) -> None:
    """Draw a picture whose pixels are as strong as they are likely."""
    shade(panel, _PICTURE_SQUARE, shares, own.shape)
    if clickable:
        x, y, side = _PICTURE_SQUARE
        cell = side / max(own.shape)
        box = (x, y, own.columns * cell, own.rows * cell)
        panel.cells("pixel", "Cue: Enter flips a bit", box, own.rows, own.columns)


def _draw_segments(panel: Panel, shares: Array, clickable: bool) -> None:
    """Draw a letter whose segments are as strong as they are likely."""
    for bit, (name, ends) in enumerate(SEGMENTS.items()):
        start, stop = np.reshape(ends, (2, 2)) * _FONT_UNIT + _FONT_CORNER
        direction = (stop - start) / np.hypot(*(stop - start))
        gap = 17 if "diagonal" in name else 10  # left at both ends, so that segments do not touch
        x1, y1 = start + direction * gap
        x2, y2 = stop - direction * gap
        target = button("segment", bit, f"Segment {name}", pressed=bool(shares[bit])) if clickable else {}
        panel.add(
            "path",
            d=f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}",
            stroke=INK,
            stroke_width=11,
            stroke_linecap="round",
            stroke_opacity=0.08 + 0.92 * float(shares[bit]),  # from faint to solid
            **target,
        )


def bayes_rule(result: letter_cue.Result) -> Drawing:
    """Draw Bayes' rule as three rows of bars: the prior times the likelihood gives the posterior.

    Of many patterns, only the likeliest are shown. A long row comes in two panels, so that it can wrap.

    Parameters
    ----------
    result : letter_cue.Result
        From `sdm_core.experiments.letter_cue.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import letter_cue
    >>> drawing = bayes_rule(letter_cue.run(letter_cue.Settings()))
    >>> [panel.svg().count("<rect") for panel in drawing.panels]  # three bars for each of 13 letters
    [39, 39]
    """
    labels = result.settings.labels
    likeliest_first = np.lexsort((-result.prior, -result.posterior))  # by posterior, and then by prior
    shown = np.sort(likeliest_first[:_MOST_COLUMNS])
    slanted = any(len(labels[pattern]) > 2 for pattern in shown)
    panel_count = 2 if len(shown) > _MOST_COLUMNS / 2 else 1
    panels = [_bayes_panel(result, part.tolist(), slanted) for part in np.array_split(shown, panel_count)]
    legend = f"The {len(shown)} likeliest of {len(labels):,} patterns." if len(shown) < len(labels) else ""
    return Drawing("Bayes' rule", panels, legend)


def _bayes_panel(result: letter_cue.Result, patterns: list[int], slanted: bool) -> Panel:
    """The three rows of bars for some of the patterns, above their labels."""
    panel = Panel(92 + _COLUMN_WIDTH * len(patterns), 240 if slanted else 196)
    _draw_bars(panel, 0, "Prior", result.prior, patterns, style.ORANGE)
    _draw_bars(panel, 1, "× Likelihood", result.likelihood, patterns, style.PINK, tallest=26)
    _draw_bars(panel, 2, "= Posterior", result.posterior, patterns, style.GREY, with_numbers=True)
    labels = result.settings.labels
    for column, pattern in enumerate(patterns):
        x = _BARS_LEFT + _COLUMN_WIDTH * column + _BAR_WIDTH // 2
        label = shorten(labels[pattern], 11)
        if slanted:
            panel.text(x, 174, label, 13, "end", transform=f"rotate(-55 {x} 174)")
        else:
            panel.text(x, 181, label, 15)
    return panel


def _draw_bars(
    panel: Panel,
    row: int,
    name: str,
    shares: Array,
    patterns: list[int],
    colour: str,
    tallest: int = 38,
    with_numbers: bool = False,
) -> None:
    """Draw one row of bars, scaled to the largest share of any pattern."""
    base = _FIRST_BASE + _ROW_HEIGHT * row
    panel.text(_BARS_LEFT - 8, base - 10, name, 14, "end")
    panel.line(_BARS_LEFT - 4, base, panel.width, base)
    largest = shares.max() or 1
    for column, pattern in enumerate(patterns):
        share = shares[pattern]
        x = _BARS_LEFT + _COLUMN_WIDTH * column
        height = float(tallest * share / largest)
        panel.rect(x, base - height, _BAR_WIDTH, height, colour)
        if with_numbers and share:
            panel.text(x + _BAR_WIDTH // 2, base - height - 7, f"{share:.0%}", 11)


def scatter(result: letter_scatter.Result) -> Chart:
    """Chart the memory's probability for each bit of each cue against the exact one. On the diagonal, they agree.

    Parameters
    ----------
    result : letter_scatter.Result
        From `sdm_core.experiments.letter_scatter.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import letter_scatter
    >>> chart = scatter(letter_scatter.run(letter_scatter.Settings()))
    >>> chart.traces[-1]["name"]
    'One bit of one cue (correlation 0...)'
    """
    table = result.table()
    zero_to_one = {"range": [-0.04, 1.04]}
    chart = Chart("SDM against exact Bayes", "Exact Bayes: P(bit is on)", "SDM: P(bit is on)")
    chart.axes(x=zero_to_one, y=zero_to_one)
    chart.line(None, [0, 1], [0, 1], style.REFERENCE, width=1.5, hoverinfo="skip")
    correlation = dict(result.scores)["SDM"]
    name = f"One bit of one cue (correlation {correlation:.2f})"
    return chart.points(name, table.bayes, table.sdm, style.MEASURED, opacity=0.6, customdata=list(table.cue))


def scores(result: letter_scatter.Result | letter_errors.Result) -> Chart:
    """Chart each method's correlation with exact Bayes, as bars.

    Parameters
    ----------
    result : letter_scatter.Result or letter_errors.Result
        From the `run` of either experiment.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import letter_scatter
    >>> chart = scores(letter_scatter.run(letter_scatter.Settings()))
    >>> "SDM" in chart.traces[0]["y"]
    True
    """
    methods = [method for method, _ in result.scores]
    correlations = [correlation for _, correlation in result.scores]
    looks = [style.METHODS.get(method, style.MEASURED) for method in methods]
    texts = [f"{correlation:.3f}" for correlation in correlations]
    chart = Chart("Correlation with exact Bayes", "Correlation with exact Bayes", "Method")
    return chart.bars(methods, correlations, looks, texts)


def likelihoods(result: letter_errors.Result) -> Chart:
    """Chart the weight that a read gives a stored pattern at each distance, beside the true likelihood.

    A write radius above 0 blurs the likelihood, however many locations there are.

    Parameters
    ----------
    result : letter_errors.Result
        From `sdm_core.experiments.letter_errors.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import letter_errors
    >>> chart = likelihoods(letter_errors.run(letter_errors.Settings()))
    >>> [trace["name"] for trace in chart.traces]
    ['True likelihood', 'With every location', 'This memory']
    """
    table = result.table()
    chart = Chart("Effective likelihood", "Distance from the stored pattern (bits)", "Weight, relative to distance 0")
    chart.axes(x={"dtick": 1}, y=FROM_ZERO)
    chart.line("True likelihood", table.distance, table["true"], style.METHODS["Exact Bayes"], mode="lines+markers")
    chart.line("With every location", table.distance, table.effective, style.THEORY)
    return chart.points("This memory", table.distance, table.measured, style.MEASURED, size=10)


def figure_3(result: letters.Result) -> Chart:
    """Chart the correlation with exact Bayes against the number of locations, for each write radius.

    This is Figure 3 of Abbott, Hamrick & Griffiths (2013). If the task is theirs, their values are shown as rings.

    Parameters
    ----------
    result : letters.Result
        From `sdm_core.experiments.letters.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import letters
    >>> chart = figure_3(letters.run(letters.Settings(locations=(512, 2048), write_radii=(2,), runs=1)))
    >>> [trace["name"] for trace in chart.traces]
    ['Write radius 2', 'Published', ...]
    """
    chart = _against_locations(result, "Correlation against locations", "Correlation with Bayes", height=310)
    chart.axes(y={"range": [0, 1.04]})
    for radius, rows in groups(result.table(), "write_radius"):
        name = f"Write radius {radius}"
        chart.measured(name, rows["locations"], rows["correlation"], rows["standard_error"], style.nth(radius))
    if result.settings.has_papers_task:
        _add_published(chart, result.settings)

    left = min(min(trace["x"]) for trace in chart.traces)
    right = max(max(trace["x"]) for trace in chart.traces)
    for (name, score), dash in zip(result.baselines, ("solid", "2px,4px"), strict=True):
        chart.line(name, [left, right], [score, score], style.Look(style.GREY, dash), width=1.5)
    return chart


def _add_published(chart: Chart, settings: letters.Settings) -> None:
    """Add the paper's values for each write radius that was run, under one entry in the legend."""
    name = "Published (uniform)" if settings.placement == "near" else "Published"
    radii = sorted(set(settings.write_radii) & set(letters.PUBLISHED))
    for index, radius in enumerate(radii):
        rings = style.nth(radius)._replace(symbol="circle-open")
        chart.points(name if index == 0 else None, letters.PAPER_LOCATIONS, letters.PUBLISHED[radius], rings, size=11)


def empty_reads(result: letters.Result) -> Chart:
    """Chart the share of reads that reach nothing. They score 0, which explains the low curves of `figure_3`.

    Parameters
    ----------
    result : letters.Result
        From `sdm_core.experiments.letters.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import letters
    >>> chart = empty_reads(letters.run(letters.Settings(locations=(512, 2048), write_radii=(0,), runs=1)))
    >>> chart.traces[0]["y"][0] > chart.traces[0]["y"][1]  # a larger memory has fewer
    True
    """
    chart = _against_locations(result, "Empty reads", "Empty", height=125)
    chart.axes(y=PERCENT | {"range": [-0.1, 1.1], "dtick": 0.5})
    for radius, rows in groups(result.table(), "write_radius"):
        chart.line(None, rows["locations"], rows["empty_share"], style.nth(radius), mode="lines+markers")
    return chart


def _against_locations(result: letters.Result, title: str, y: str, height: int) -> Chart:
    """An empty chart over the number of locations. Near placement needs far fewer, so its axis is logarithmic."""
    chart = Chart(title, "Locations M", y, height)
    if result.settings.placement == "near":
        chart.axes(x={"type": "log", "dtick": "D2", "minorloglabels": "complete"})  # D2 puts ticks at 1, 2 and 5
    return chart.axes(x={"exponentformat": "none"})
