"""Figures for the page "Learning the prior"."""

from itertools import cycle

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.datasets import segments
from sdm_core.experiments import prior, prior_change, prior_step
from sdm_core.experiments._shared.letter_stream import ENGLISH, FLAT_DISTANCE, error, implied
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, Chart, by_rule, groups
from sdm_core.figures.drawing import INK, Drawing, Panel
from sdm_core.figures.film import Film

_DISTANCE_LABEL = "Distance from the true prior (total variation)"
_COMMONEST_FIRST = np.argsort(-ENGLISH)
# All steps have SARSA's colour. Five shapes and four dashes make twenty different pairs.
_STEP_SYMBOLS = ("circle", "triangle-up-open", "x-thin-open", "diamond", "star")
_STEP_DASHES = ("solid", "12px,5px", "2px,4px", "10px,3px,2px,3px")

# The layout of one rule's panel, in pixels.
_WIDTH = 430
_LEFT = 40
_TOP = 24
_BASE = 108
_COLUMN_WIDTH = 15
_BAR_WIDTH = 13
_MIDDLES = _LEFT + _COLUMN_WIDTH * (np.arange(len(ENGLISH)) + 0.5)
_BARS = "".join(f"M{x} {_BASE}v-%.1f" for x in _MIDDLES)  # a path, with a blank for the length of each bar


def implied_priors(result: prior.Result) -> Drawing:
    """Draw the letter frequencies that the counters hold under each rule, against those of English.

    A saturating counter stops counting, so its bars flatten: the memory has lost the prior. The film shows the
    bars as the letters arrive.

    Parameters
    ----------
    result : prior.Result
        From `sdm_core.experiments.prior.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import prior
    >>> drawing = implied_priors(prior.run(prior.Settings()))
    >>> len(drawing.panels) == len(prior.Settings().rules)
    True
    """
    table = result.records
    top_share = max(0.15, np.ceil(table.implied.max() * 20) / 20)  # the same for all panels, and a multiple of 5%
    panels = []
    for rule, history in zip(result.settings.rules, result.history, strict=True):
        panel = Panel(_WIDTH, 130, grow=True)
        panel.text(_LEFT, 9, rule, 15, "start", font_weight=600)
        _draw_axis(panel, top_share)
        colour = style.of_rule(str(rule)).colour
        shares = implied(history)
        for frame, distance in enumerate(error(history, ENGLISH)):
            with panel.during(frame, frame if frame < len(history) - 1 else None):
                panel.text(_WIDTH - 2, 9, f"distance {distance:.3f}", 14, "end")
                _draw_bars(panel, shares[frame] / top_share, history[frame] < 0, colour)
        _draw_english(panel, top_share)
        panels.append(panel)
    legend = "Bars: the prior in the memory. Line: English."
    if (result.history < 0).any():
        legend += " × marks a negative counter, which counts as 0."
    if implied(result.history).max() > top_share:
        legend += " In the film, taller bars are cut off at the top."
    captions = tuple(f"After {count_of(stop, 'letter')}" for stop in result.stops)
    film = Film(len(captions), seconds=0.35, captions=captions) if len(captions) > 1 else None
    return Drawing("The prior that each rule implies", panels, legend, film)


def _draw_axis(panel: Panel, top_share: float) -> None:
    """Draw a labelled line at 0% and another at the top of the scale."""
    for y, label in (_BASE, "0%"), (_TOP, f"{top_share:.0%}"):
        panel.text(_LEFT - 6, y, label, 12, "end")
        panel.line(_LEFT - 2, y, _WIDTH, y, stroke_opacity=0.5)
    middle = (_TOP + _BASE) // 2
    panel.text(24, middle, "share", 12, transform=f"rotate(-90 24 {middle})")


def _draw_bars(panel: Panel, heights: Array, is_negative: Array, colour: str) -> None:
    """Draw each letter's bar, whose height is a share of the scale, or a cross if its counter is negative."""
    lengths = (_BASE - _TOP) * np.minimum(heights[_COMMONEST_FIRST], 1)
    panel.path(_BARS % tuple(lengths.tolist()), stroke=colour, stroke_width=_BAR_WIDTH)
    if is_negative.any():
        crosses = "".join(f"M{x - 3} {_BASE - 10}l6 6m0-6l-6 6" for x in _MIDDLES[is_negative[_COMMONEST_FIRST]])
        panel.path(crosses, stroke=INK)


def _draw_english(panel: Panel, top_share: float) -> None:
    """Draw the letters, and a staircase of their true shares."""
    levels = _BASE - (_BASE - _TOP) / top_share * ENGLISH[_COMMONEST_FIRST]
    staircase = "".join(f"V{y:.1f}h{_COLUMN_WIDTH}" for y in levels)
    panel.path(f"M{_LEFT} {levels[0]:.1f}{staircase}", fill="none", stroke=INK, stroke_width=1.5)
    panel.texts(_LEFT, _BASE + 12, _COLUMN_WIDTH, [segments.LETTERS[index] for index in _COMMONEST_FIRST], 13)


def by_step(result: prior_step.Result) -> Chart:
    """Chart how far the implied prior is from the true one as letters are written, for each SARSA step.

    A smaller step puts off the loss of the prior, but does not prevent it.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.prior_step.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import prior_step
    >>> chart = by_step(prior_step.run(prior_step.Settings(steps=(0.05,), letters=2000)))
    >>> [trace["name"] for trace in chart.traces]
    ['Exact', 'SARSA, α = 0.05']
    """
    chart = Chart("Distance from the true prior, by step", "Letters written", _DISTANCE_LABEL, height=420)
    chart.axes(x=LOG, y=FROM_ZERO)
    (_, exact), *sarsa_curves = groups(result.records, "rule")
    chart.line("Exact", exact["letters"], exact["distance"], style.of_rule("Exact"))
    steps = result.settings.distinct_steps
    for step, (_, rows), dash, symbol in zip(steps, sarsa_curves, cycle(_STEP_DASHES), cycle(_STEP_SYMBOLS)):
        look = style.of_rule("SARSA")._replace(dash=dash, symbol=symbol, width=1.5)
        chart.line(f"SARSA, α = {step:g}", rows["letters"], rows["distance"], look, mode="lines+markers")
    return chart.mark("y", FLAT_DISTANCE, "flat prior", place=0.4).over_time(6)


def through_a_change(result: prior_change.Result) -> Chart:
    """Chart how far each rule's implied prior is from the true one, before and after the frequencies reverse.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.prior_change.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import prior_change
    >>> chart = through_a_change(prior_change.run(prior_change.Settings(before=500, after=300)))
    >>> [(note["x"], note["text"]) for note in chart.layout["annotations"]]
    [(500.0, 'frequencies reverse')]
    """
    chart = Chart("Distance from the true prior over time", "Letters written", _DISTANCE_LABEL, height=420)
    chart.axes(x={"exponentformat": "none"}, y={"range": [0, 1.02]})
    by_rule(chart, result.records, "letters", "distance")
    chart.mark("x", result.settings.before, "frequencies reverse")
    if result.settings.before > result.settings.after:  # the label goes on the side that has more room
        chart.layout["annotations"][-1]["xanchor"] = "right"
    return chart.over_time(6)
