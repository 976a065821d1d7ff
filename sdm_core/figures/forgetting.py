"""Figures for the page "Forgetting"."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.datasets import glyphs
from sdm_core.experiments import forgetting, history, overwrite, rehearsal, retention
from sdm_core.experiments._shared.rule_comparison import COLUMNS, percent
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, PERCENT, Chart, by_rule, groups
from sdm_core.figures.drawing import Drawing, Panel, signed
from sdm_core.figures.tiles import tile

# The layout of one rule's panel, in pixels: a heatmap above a histogram of the same width.
_LEFT = 16
_WIDTH = 256
_RIGHT = _LEFT + _WIDTH
_HEATMAP_TOP = 22
_HEATMAP_HEIGHT = 108
_HISTOGRAM_BASE = 182
_TALLEST_BAR = 44


def counters(result: history.Result) -> Drawing:
    """Draw what the same writes leave in the counters under each rule: a heatmap of a few, and a histogram.

    Parameters
    ----------
    result : history.Result
        From `sdm_core.experiments.history.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import history
    >>> drawing = counters(history.run(history.Settings()))
    >>> len(drawing.panels) == len(history.Settings().rules)
    True
    """
    panels = []
    for index, (rule, rows) in enumerate(groups(result.table(), "rule")):
        scale = float(result.scales[index])
        panel = Panel(280, 202)
        panel.text(_LEFT, 9, rule, 15, "start", font_weight=600)
        panel.text(_RIGHT, 9, _verdict(result.errors[index]), 13, "end")
        _draw_heatmap(panel, result.counters[index] / scale)
        _draw_histogram(panel, rows["counter"], rows["count"], scale)
        panels.append(panel)
    return Drawing("Counters under each rule", panels, _legend(result.settings.locations))


def _legend(locations: int) -> str:
    half = history.ROWS // 2
    if locations > history.ROWS:
        shown = f"the {half} rows nearest the repeated word, and the {half} farthest"
    else:
        shown = "every row, by distance from the repeated word"
    counted = "the whole memory"
    if locations > history.SAMPLED_ROWS:
        counted = f"{history.SAMPLED_ROWS} of the {count_of(locations, 'row')}"
    return (
        f"Heatmaps: {COLUMNS} bits of {shown}. Blue counts for 1, orange for 0. "
        f"Bars: how common each value is in {counted} (square-root scale)."
    )


def _verdict(error: float) -> str:
    """How well the repeated word is recalled, or nothing if it is not stored."""
    if np.isnan(error):
        return ""
    return f"✗ {percent(error)} wrong" if error else "✓ recalled"


def _draw_heatmap(panel: Panel, scaled_counters: Array) -> None:
    """Draw the rows nearest the repeated word above a dashed line, and the farthest below it."""
    panel.heatmap(_LEFT, _HEATMAP_TOP, _WIDTH, _HEATMAP_HEIGHT, scaled_counters)
    panel.frame(_LEFT, _HEATMAP_TOP, _WIDTH, _HEATMAP_HEIGHT)
    if len(scaled_counters) < history.ROWS:  # there are not two groups
        return
    middle = _HEATMAP_TOP + _HEATMAP_HEIGHT // 2
    quarter = _HEATMAP_HEIGHT // 4
    panel.line(_LEFT, middle, _RIGHT, middle, stroke_dasharray="4 3")
    for y, name in (middle - quarter, "nearest"), (middle + quarter, "farthest"):
        panel.text(7, y, name, 12, transform=f"rotate(-90 7 {y})")


def _draw_histogram(panel: Panel, counter_values: Array, counts: Array, scale: float) -> None:
    """Draw how many counters hold each value from -scale to scale, coloured by its sign."""
    step = _WIDTH / len(counts)
    bar_width = step - 1
    heights = _TALLEST_BAR * np.sqrt(counts / counts.max())
    for sign, colour in (-1, style.NEGATIVE), (0, style.GREY), (1, style.POSITIVE):
        outline = ""
        for bar in np.flatnonzero(np.sign(counter_values) == sign):
            x = _LEFT + bar * step
            outline += f"M{x:.1f} {_HISTOGRAM_BASE}h{bar_width:.1f}v{-heights[bar]:.1f}h{-bar_width:.1f}z"
        panel.add("path", d=outline, fill=colour)
    y = _HISTOGRAM_BASE + 10
    panel.text(_LEFT, y, signed(-scale), 13, "start")
    panel.text(_LEFT + _WIDTH // 2, y, "counter value", 13)
    panel.text(_RIGHT, y, signed(scale), 13, "end")


def recalled(result: rehearsal.Result) -> Drawing:
    """Draw the rehearsed picture as it was written, and then as each rule recalls it.

    Parameters
    ----------
    result : rehearsal.Result
        From `sdm_core.experiments.rehearsal.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import rehearsal
    >>> drawing = recalled(rehearsal.run(rehearsal.Settings()))
    >>> len(drawing.panels) == 1 + len(rehearsal.Settings().rules)
    True
    """
    size = 110
    panels = [tile("Written", result.picture, glyphs.SHAPE, size)]
    for rule, output in zip(result.settings.rules, result.outputs, strict=True):
        error = np.mean(output != result.picture)
        panels.append(tile(rule.title, output, glyphs.SHAPE, size, note=f"{percent(error)} wrong"))
    return Drawing("The picture as each rule recalls it", panels)


def error_by_rehearsal(result: rehearsal.Result) -> Chart:
    """Chart the share of the picture that each rule gets wrong, against how often it was rehearsed.

    Parameters
    ----------
    result : rehearsal.Result
        From `sdm_core.experiments.rehearsal.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import rehearsal
    >>> chart = error_by_rehearsal(rehearsal.run(rehearsal.Settings()))
    >>> len(chart.traces) == len(rehearsal.Settings().rules)
    True
    """
    chart = Chart("Error against rehearsals", "Rehearsals", "Bits wrong", height=280)
    chart.axes(y=PERCENT | {"range": [-0.05, 1.05]})
    return by_rule(chart, result.table(), "rehearsals", "error")


def error_by_age(result: forgetting.Result) -> Chart:
    """Chart the share of wrong bits against a word's age. The line of a rule that forgets rises.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.forgetting.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import forgetting
    >>> chart = error_by_age(forgetting.run(forgetting.Settings(words=100)))
    >>> len(chart.traces) == len(forgetting.Settings().rules)
    True
    """
    x_label = f"Age in writes (a point is {forgetting.WINDOW} words)"
    chart = Chart("Recall error by age", x_label, _error_label(result.settings.runs), height=420)
    chart.axes(y=PERCENT | FROM_ZERO)
    for rule, rows in groups(result.table(), "rule"):
        chart.measured(rule, rows["age"], rows["error"], rows["spread"], style.of_rule(rule))
    return chart


def _error_label(runs: int) -> str:
    return "Bits wrong (one run)" if runs == 1 else f"Bits wrong (± 1 SD over {runs} runs)"


def writes_needed(result: overwrite.Result) -> Chart:
    """Chart how many writes of new data each rule needs before it gives up the old.

    A rule that has not done so by the last write gets no bar, and nor does an integer that has wrapped: a short bar
    would say that it is quick. Each gets a text instead.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.overwrite.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import overwrite
    >>> chart = writes_needed(overwrite.run(overwrite.Settings(rehearsals=100)))
    >>> chart.traces[0]["y"][0], chart.traces[0]["text"][0]
    ('Exact', '101')
    """
    table = result.table()
    texts = [_writes_text(writes, wrapped) for writes, wrapped in zip(table.writes_needed, table.wrapped, strict=True)]
    lengths = table.writes_needed.fillna(0).mask(table.wrapped, 0)  # Plotly would leave out the text of a NaN
    looks = [style.of_rule(rule) for rule in table.rule]
    chart = Chart("Writes needed to overwrite", "Writes of new data needed", "Counter rule")
    return chart.bars(list(table.rule), lengths, looks, texts, hoverinfo="y+text")


def _writes_text(writes: float, wrapped: bool) -> str:
    if np.isnan(writes):
        return f"over {overwrite.MOST_WRITES:,}"
    return f"wrapped ({writes:,.0f})" if wrapped else f"{writes:,.0f}"


def error_by_step(result: retention.Result) -> Chart:
    """Chart the two errors that SARSA's step trades: a large step loses old words, and a small one is slow to change.

    Parameters
    ----------
    result : retention.Result
        From `sdm_core.experiments.retention.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import retention
    >>> chart = error_by_step(retention.run(retention.Settings(runs=1)))
    >>> [trace["name"] for trace in chart.traces]
    ['Retention: words written once', 'Adaptation: changed data']
    """
    chart = Chart("Retention against adaptation", "SARSA step α", _error_label(result.settings.runs), height=420)
    chart.axes(x=LOG, y=PERCENT | FROM_ZERO)
    names = {"Retention": "Retention: words written once", "Adaptation": "Adaptation: changed data"}
    for index, (measure, rows) in enumerate(groups(result.table(), "measure")):
        chart.measured(names[measure], rows["step"], rows["error"], rows["spread"], style.nth(index))
    for step in result.best_steps[1:]:
        chart.mark("x", step, colour=style.GREEN)
    if result.best_step is not None:
        label = f"best: {result.best_step:g}" if len(result.best_steps) == 1 else "tied best"
        chart.mark("x", result.best_step, label, style.GREEN)
    return chart
