"""Figures for the page "Forgetting"."""

from contextlib import AbstractContextManager
from functools import cache
from itertools import pairwise

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits
from sdm_core.datasets import glyphs
from sdm_core.experiments import forgetting, history, overwrite, rehearsal, retention
from sdm_core.experiments._shared.measures import SHARE, Measure
from sdm_core.experiments._shared.rule_comparison import COLUMNS
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, PERCENT, Chart, by_rule, groups
from sdm_core.figures.drawing import Drawing, Panel, shorten, signed
from sdm_core.figures.film import Film

# The layout of one rule's panel, in pixels: a heatmap above a histogram of the same width.
_LEFT = 16
_WIDTH = 266
_RIGHT = _LEFT + _WIDTH
_HEATMAP_TOP = 22
_HEATMAP_HEIGHT = 108
_HISTOGRAM_BASE = 176
_TALLEST_BAR = 38

# The layout of a recalled picture, between its title and its note.
_PICTURE_TOP = 20
_PICTURE_SIDE = 106
_MOST_REHEARSALS = 60  # that get a frame


def counters(result: history.Result) -> Drawing:
    """Draw what the same writes leave in the counters under each rule: a heatmap of a few, and a histogram.

    Play shows them filling, with a frame for each moment at which the memories were looked at.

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
    frames = len(result.moments)
    panels = []
    for index, rule in enumerate(result.settings.rules):
        scale = float(result.scales[index])
        panel = Panel(_RIGHT + 8, _HISTOGRAM_BASE + 20)
        panel.text(_LEFT, 9, rule, 15, "start", font_weight=600)
        for frame in range(frames):
            with _during(panel, frame, frame, frames):
                panel.text(_RIGHT, 9, _verdict(result.errors_by_moment[index, frame]), 13, "end")
                panel.heatmap(_LEFT, _HEATMAP_TOP, _WIDTH, _HEATMAP_HEIGHT, result.snapshots[index, frame] / scale)
                _draw_histogram(panel, result.histograms[index][frame])
        _label_heatmap(panel, len(result.counters[index]))
        _label_histogram(panel, scale)
        panels.append(panel)
    captions = tuple(
        f"After {count_of(writes, 'write')}, {repeats:,} of the repeated word"
        for writes, repeats in zip(result.moments, result.repeats, strict=True)
    )
    film = Film(frames, seconds=0.6, captions=captions) if frames > 1 else None
    return Drawing("Counters under each rule", panels, _legend(result.settings.locations), film)


def _during(panel: Panel, first: int, last: int, frames: int) -> AbstractContextManager[None]:
    """`Panel.during`, but what lasts to the final frame is also seen at rest."""
    return panel.during(first, last if last < frames - 1 else None)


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
    return f"✗ {Measure('Bits wrong', error, SHARE)} wrong" if error else "✓ recalled"


def _label_heatmap(panel: Panel, rows: int) -> None:
    """Part the rows nearest the repeated word from the farthest by a dashed line."""
    panel.frame(_LEFT, _HEATMAP_TOP, _WIDTH, _HEATMAP_HEIGHT)
    if rows < history.ROWS:  # there are not two groups
        return
    middle = _HEATMAP_TOP + _HEATMAP_HEIGHT // 2
    quarter = _HEATMAP_HEIGHT // 4
    panel.line(_LEFT, middle, _RIGHT, middle, stroke_dasharray="4 3")
    for y, name in (middle - quarter, "nearest"), (middle + quarter, "farthest"):
        panel.text(7, y, name, 12, transform=f"rotate(-90 7 {y})")


def _draw_histogram(panel: Panel, counts: Array) -> None:
    """Draw how many counters hold each value, coloured by its sign. The middle bin is 0, and a bar is a thick line."""
    zero, bars = len(counts) // 2, _blank_bars(len(counts))
    heights = (_TALLEST_BAR * np.sqrt(counts / counts.max())).tolist()
    signs = (style.NEGATIVE, slice(zero)), (style.GREY, slice(zero, zero + 1)), (style.POSITIVE, slice(zero + 1, None))
    for colour, bins in signs:
        path = "".join([bar % height for bar, height in zip(bars[bins], heights[bins], strict=True) if height])
        if path:
            panel.path(path, stroke=colour, stroke_width=_WIDTH / len(counts) - 1)


@cache
def _blank_bars(count: int) -> list[str]:
    """The path of each bar, with a blank for its height."""
    return [f"M{_LEFT + (place + 0.5) * (_WIDTH / count):.1f} {_HISTOGRAM_BASE}v-%.1f" for place in range(count)]


def _label_histogram(panel: Panel, scale: float) -> None:
    y = _HISTOGRAM_BASE + 10
    panel.text(_LEFT, y, signed(-scale), 13, "start")
    panel.text(_LEFT + _WIDTH // 2, y, "counter value", 13)
    panel.text(_RIGHT, y, signed(scale), 13, "end")


def recalled(result: rehearsal.Result) -> Drawing:
    """Draw the rehearsed picture as it was written, and then as each rule recalls it.

    Play shows the read after each rehearsal, or after 60 of them, evenly spread.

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
    repeats = result.settings.repeats
    rehearsals = np.linspace(1, repeats, min(repeats, _MOST_REHEARSALS)).round().astype(int)
    frames = len(rehearsals)
    panels = [_picture_panel("Written")]
    _draw_picture(panels[0], result.picture, "")
    for rule, reads in zip(result.settings.rules, result.reads[:, rehearsals - 1], strict=True):
        panel = _picture_panel(rule.title)
        changes = np.flatnonzero((reads[1:] != reads[:-1]).any(axis=1)) + 1  # a read is drawn once while it stays
        for first, stop in pairwise([0, *changes.tolist(), frames]):
            with _during(panel, first, stop - 1, frames):
                _draw_picture(panel, reads[first], _verdict(np.mean(reads[first] != result.picture)))
        panels.append(panel)
    captions = tuple(f"Read after {count_of(count, 'rehearsal')}" for count in rehearsals)
    film = Film(frames, seconds=0.3, captions=captions) if frames > 1 else None
    return Drawing("The picture as each rule recalls it", panels, film=film)


def _picture_panel(title: str) -> Panel:
    """An empty frame under its title."""
    panel = Panel(_PICTURE_SIDE + 2, _PICTURE_TOP + _PICTURE_SIDE + 20)
    panel.text(panel.width / 2, 9, shorten(title, 15), 13)
    panel.frame(1, _PICTURE_TOP, _PICTURE_SIDE, _PICTURE_SIDE)
    return panel


def _draw_picture(panel: Panel, bits: Bits, note: str) -> None:
    panel.bitmap(1, _PICTURE_TOP, _PICTURE_SIDE, _PICTURE_SIDE, bits.reshape(glyphs.SHAPE))
    panel.text(panel.width / 2, _PICTURE_TOP + _PICTURE_SIDE + 11, note, 13)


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
    return by_rule(chart, result.records, "rehearsals", "error")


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
    chart = Chart("Recall error by age", x_label, _error_label(result.settings.runs), height=390)
    chart.axes(y=PERCENT | FROM_ZERO)
    for rule, rows in groups(result.records, "rule"):
        chart.measured(rule, rows["age"], rows["error"], rows["spread"], style.of_rule(rule))
    return chart.over_time()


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
    table = result.records
    texts = [_writes_text(writes, wrapped) for writes, wrapped in zip(table.writes_needed, table.wrapped, strict=True)]
    lengths = np.where(table.wrapped, 0, np.nan_to_num(table.writes_needed))  # Plotly would leave out the text of a NaN
    looks = [style.of_rule(rule) for rule in table.rule]
    chart = Chart("Writes needed to overwrite", "Writes of new data needed", "Counter rule")
    chart.bars(table.rule.tolist(), lengths, looks, texts, hoverinfo="y+text")
    chart.traces[0]["cliponaxis"] = True  # so that Play uncovers each count with its bar
    chart.layout["xaxis"]["range"][1] *= 1.1  # and no count is cut off on a phone
    return chart.over_time()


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
    all_steps = np.log10([retention.STEPS[0] / 1.3, retention.STEPS[-1] * 1.3]).tolist()  # even before they are run
    chart.axes(x=LOG | {"range": all_steps}, y=PERCENT | FROM_ZERO)
    names = {"Retention": "Retention: words written once", "Adaptation": "Adaptation: changed data"}
    for index, (measure, rows) in enumerate(groups(result.records, "measure")):
        chart.measured(names[measure], rows["step"], rows["error"], rows["spread"], style.nth(index))
    for step in result.best_steps[1:]:
        chart.mark("x", step, colour=style.GREEN)
    if result.best_step is not None:
        label = f"best: {result.best_step:g}" if len(result.best_steps) == 1 else "tied best"
        chart.mark("x", result.best_step, label, style.GREEN)
    return chart
