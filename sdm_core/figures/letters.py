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
_SMALLEST_RULED_CELL = 9  # pixels
_PICTURE_SQUARE = (8, 34, 144)  # x, y and side

# The layout of Bayes' rule: three rows of bars, with a column for each pattern.
_MOST_COLUMNS = 26
_COLUMN_WIDTH = 27
_BARS_LEFT = 94
_BAR_WIDTH = 20
_FIRST_BASE = 54
_ROW_HEIGHT = 56

_WHY_NO_ANSWER = {"Exact Bayes": "no posterior", "Importance sampling": "no exemplar fits", "SDM": "empty read"}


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
    probabilities = dict(result.answers)
    cue = _letter("Cue: click to change", probabilities.pop("Cue alone"), own, clickable=True)
    answers = [_letter(method, shares, own) for method, shares in probabilities.items()]
    legend = "The stronger a part is shaded, the likelier it was on before the noise."
    return Drawing("The cue and its reconstructions", [cue, *answers], legend)


def _letter(title: str, shares: Array, own: PatternSet | None, clickable: bool = False) -> Panel:
    """The probability of each bit, as segments of the font or as pixels of the visitor's own patterns."""
    panel = Panel(160, 184)
    panel.text(80, 10, title, 15, font_weight=600 if clickable else 400)
    look = style.METHODS.get(title, style.METHODS["Cue alone"])
    panel.rect(20, 22, 120, 3, look.colour)
    if np.isnan(shares).any():
        panel.text(80, 100, _WHY_NO_ANSWER[title], font_style="italic")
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
        if cell >= _SMALLEST_RULED_CELL:
            for row in range(own.rows + 1):
                panel.line(x, y + row * cell, x + own.columns * cell, y + row * cell)
            for column in range(own.columns + 1):
                panel.line(x + column * cell, y, x + column * cell, y + own.rows * cell)
        panel.cells("pixel", "Cue: Enter flips a bit", box, own.rows, own.columns)


def _stroke_of(segment: str) -> str:
    start, stop = np.reshape(SEGMENTS[segment], (2, 2)) * _FONT_UNIT + _FONT_CORNER
    direction = (stop - start) / np.hypot(*(stop - start))
    gap = 17 if "diagonal" in segment else 10  # left at both ends, so that segments do not touch
    x1, y1 = start + direction * gap
    x2, y2 = stop - direction * gap
    return f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"


_STROKES = {segment: _stroke_of(segment) for segment in SEGMENTS}


def _draw_segments(panel: Panel, shares: Array, clickable: bool) -> None:
    """Draw a letter whose segments are as strong as they are likely."""
    for bit, (name, stroke) in enumerate(_STROKES.items()):
        target = button("segment", bit, f"Segment {name}", pressed=bool(shares[bit])) if clickable else {}
        panel.path(
            stroke,
            stroke=INK,
            stroke_width=11,
            stroke_linecap="round",
            stroke_opacity=0.08 + 0.92 * float(shares[bit]),  # from faint to solid
            **target,
        )


def bayes_rule(result: letter_cue.Result) -> Drawing:
    """Draw Bayes' rule as three rows of numbered bars: the prior times the likelihood, scaled, is the posterior.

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
    legend = f"The {len(shown)} likeliest of {len(labels):,} patterns. " if len(shown) < len(labels) else ""
    if total := 100 * float(result.prior @ result.likelihood):
        legend += f"Posterior = prior × likelihood ÷ {total:.3g}%, the sum of those products."
    return Drawing("Bayes' rule", panels, legend.strip())


def _bayes_panel(result: letter_cue.Result, patterns: list[int], slanted: bool) -> Panel:
    """The three rows of bars for some of the patterns, above their labels."""
    panel = Panel(92 + _COLUMN_WIDTH * len(patterns), 240 if slanted else 196)
    _draw_bars(panel, 0, "Prior (%)", 100 * result.prior, patterns, style.ORANGE, tallest=34)
    _draw_bars(panel, 1, "× Likelihood", result.likelihood, patterns, style.PINK, tallest=22)
    _draw_bars(panel, 2, "Posterior (%)", 100 * result.posterior, patterns, style.GREY, tallest=34)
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
    panel: Panel, row: int, name: str, shares: Array, patterns: list[int], colour: str, tallest: int
) -> None:
    """Draw one row of bars with their numbers, scaled to the largest share of any pattern."""
    base = _FIRST_BASE + _ROW_HEIGHT * row
    panel.text(_BARS_LEFT - 8, base - 10, name, 14, "end")
    panel.line(_BARS_LEFT - 4, base, panel.width, base)
    largest = shares.max() or 1
    for column, pattern in enumerate(patterns):
        share = shares[pattern]
        x = _BARS_LEFT + _COLUMN_WIDTH * column
        height = float(tallest * share / largest)
        panel.rect(x, base - height, _BAR_WIDTH, height, colour)
        panel.text(x + _BAR_WIDTH // 2, base - height - 7, _in_four_characters(share), 11)


def _in_four_characters(number: float) -> str:
    """A number from 0 to 100, as precisely as fits above a bar."""
    if 0 < number < 0.005:
        return "<.01"
    if 99.95 <= number < 100:
        return ">99"
    return f"{round(number, 2):.3g}" if number < 10 else f"{number:.3g}"


def scatter(result: letter_scatter.Result) -> Chart:
    """Chart the memory's probability for a sample of bits against the exact one. On the diagonal, they agree.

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
    'A sample: 400 of ... bits'
    """
    table = result.records
    zero_to_one = {"range": [-0.04, 1.04]}
    chart = Chart("SDM against exact Bayes", "Exact Bayes: P(bit is on)", "SDM: P(bit is on)")
    chart.axes(x=zero_to_one, y=zero_to_one)
    chart.line(None, [0, 1], [0, 1], style.REFERENCE, width=1.5, hoverinfo="skip")
    name = f"A sample: {len(table):,} of {result.answered * result.settings.width:,} bits"
    return chart.points(name, table.bayes, table.sdm, style.MEASURED, opacity=0.6, customdata=table.cue.tolist())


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
    texts = [f"{correlation:z.3f}" for correlation in correlations]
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
    table = result.records
    chart = Chart("Effective likelihood", "Distance from the stored pattern (bits)", "Weight, relative to distance 0")
    chart.axes(x={"dtick": 1 + len(table) // 12}, y=FROM_ZERO)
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
    table = result.records
    lowest = min(table.correlation.min(), *(score for _, score in result.baselines))
    chart.axes(y={"range": [0 if lowest > 0.04 else float(lowest) - 0.04, 1.04]})
    looks = _looks_of_radii(result)
    for radius, rows in groups(table, "write_radius"):
        name = f"Write radius {radius}"
        chart.measured(name, rows["locations_used"], rows["correlation"], rows["standard_error"], looks[radius])
    _add_published(chart, result.settings, looks)

    left = min(min(trace["x"]) for trace in chart.traces)
    right = max(max(trace["x"]) for trace in chart.traces)
    if left == right:  # one size: a baseline still has to be a line
        left, right = 0.9 * left, 1.1 * right
    for (name, score), dash in zip(result.baselines, ("solid", "2px,4px"), strict=True):
        chart.line(name, [left, right], [score, score], style.Look(style.GREY, dash), width=1.5)
    return chart


def _looks_of_radii(result: letters.Result) -> dict[int, style.Look]:
    """A look for each write radius, measured yet or not. Grey is left to the baselines, so six colours take turns."""
    looks = {}
    for index, radius in enumerate(result.settings.radii()):
        turn, look = index // 6, style.nth(index % 6)
        looks[radius] = look._replace(dash=f"{turn}px,6px", symbol=("square", "hourglass")[turn - 1]) if turn else look
    return looks


def _add_published(chart: Chart, settings: letters.Settings, looks: dict[int, style.Look]) -> None:
    """Add the paper's values for each write radius that was run, under one entry in the legend."""
    name = "Published (uniform)" if settings.placement == "near" else "Published"
    for index, radius in enumerate(settings.published_radii()):
        rings = looks[radius]._replace(symbol="circle-open")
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
    looks = _looks_of_radii(result)
    for radius, rows in groups(result.records, "write_radius"):
        chart.line(None, rows["locations_used"], rows["empty_share"], looks[radius], mode="lines+markers")
    return chart


def _against_locations(result: letters.Result, title: str, y: str, height: int) -> Chart:
    """An empty chart over the number of locations. Near placement needs far fewer, so its axis is logarithmic."""
    chart = Chart(title, "Locations M", y, height)
    if result.settings.placement == "near":
        sizes = result.records.locations_used
        is_wide = sizes.max() >= 16 * sizes.min() or result.settings.published_radii()
        ticks = [4**power for power in range(9)] if is_wide else [2**power for power in range(17)]
        chart.axes(x={"type": "log", "tickvals": ticks, "tickformat": ",d"})
    return chart.axes(x={"exponentformat": "none"})
