"""Figures for the page "Learning the prior"."""

import numpy as np

from sdm_core import bayes
from sdm_core.experiments import prior, prior_change, prior_step
from sdm_core.experiments._shared.letter_stream import ENGLISH, FLAT
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, Chart, by_rule, groups
from sdm_core.figures.drawing import INK, Drawing, Panel

_DISTANCE = "Distance from the true prior (total variation)"
_FLAT = float(bayes.total_variation(FLAT, ENGLISH))


def implied_priors(result: prior.Result) -> Drawing:
    order, panels, table = np.argsort(-ENGLISH), [], result.table()
    top = max(0.15, np.ceil(table.implied.max() * 20) / 20)
    for (rule, rows), distance in zip(groups(table, "rule"), result.distances, strict=True):
        panel, unit = Panel(430, 132), 84 / top
        panel.text(40, 9, rule, 15, "start", font_weight=600)
        panel.text(428, 9, f"distance {distance:.3f}", 14, "end")
        for y, share in (108, "0%"), (24, f"{top:.0%}"):
            panel.text(34, y, share, 12, "end")
            panel.line(38, y, 430, y, stroke_opacity=0.5)
        panel.text(24, 66, "share", 12, transform="rotate(-90 24 66)")
        bars = "".join(
            f"M{41 + 15 * place} 108h13v{-unit * share:.1f}h-13z" for place, share in enumerate(rows["implied"][order])
        )
        panel.add("path", d=bars, fill=style.of_rule(rule).colour)
        truth = "".join(f"V{108 - unit * share:.1f}h15" for share in ENGLISH[order])
        panel.add("path", d=f"M40 {108 - unit * ENGLISH.max():.1f}{truth}", fill="none", stroke=INK, stroke_width=1.5)
        panel.texts(40, 120, 15, list(rows["letter"][order]), 13)
        panel.texts(40, 101, 15, ["×" if clipped else "" for clipped in rows["clipped"][order]], 15)
        panels.append(panel)
    return Drawing(
        "The prior that each rule implies",
        panels,
        "Bars: the prior in the memory. Line: English. × marks a negative counter, which counts as 0.",
    )


def by_step(result: BaseResult[prior_step.Settings]) -> Chart:
    chart = Chart("Distance from the true prior, by step", "Letters written", _DISTANCE, 420).axes(LOG, FROM_ZERO)
    steps = ["Exact", *(f"SARSA, α = {step:g}" for step in dict.fromkeys(result.settings.steps))]
    for index, (name, (_, rows)) in enumerate(zip(steps, groups(result.table(), "rule"), strict=False)):
        dash = ("solid", "12px,4px", "6px,4px", "2px,3px")[(index - 1) % 4]
        chart.line(
            name,
            rows["letters"],
            rows["distance"],
            style.of_rule("SARSA")._replace(dash=dash) if index else style.of_rule(name),
        )
    return chart.mark("y", _FLAT, "flat prior", place=0.4)


def through_a_change(result: BaseResult[prior_change.Settings]) -> Chart:
    chart = Chart("Distance from the true prior over time", "Letters written", _DISTANCE, 420).axes(
        {"exponentformat": "none"}, {"range": [0, 1.02]}
    )
    return by_rule(chart, result.table(), "letters", "distance").mark(
        "x", result.settings.before, "frequencies reverse"
    )
