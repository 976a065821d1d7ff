"""Figures for the page "Forgetting"."""

import numpy as np

from sdm_core.datasets import glyphs
from sdm_core.experiments import forgetting, history, overwrite, rehearsal, retention
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, PERCENT, Chart, by_rule, groups
from sdm_core.figures.drawing import Drawing, Panel, signed
from sdm_core.figures.tiles import tile


def counters(result: history.Result) -> Drawing:
    panels = []
    for index, (rule, rows) in enumerate(groups(result.table(), "rule")):
        panel, scale, error = Panel(280, 202), float(result.scales[index]), result.errors[index]
        panel.text(16, 9, rule, 15, "start", font_weight=600)
        panel.text(272, 9, "" if np.isnan(error) else f"✗ {error:.0%} wrong" if error else "✓ recalled", 13, "end")
        panel.heatmap(16, 22, 256, 108, result.counters[index] / scale)
        panel.frame(16, 22, 256, 108)
        panel.line(16, 76, 272, 76, stroke_dasharray="4 3")
        for y, name in (49, "its rows"), (103, "others"):
            panel.text(7, y, name, 12, transform=f"rotate(-90 7 {y})")
        width, heights = 256 / len(rows["count"]), 44 * np.sqrt(rows["count"] / rows["count"].max())
        for sign, colour in (-1, style.NEGATIVE), (0, style.GREY), (1, style.POSITIVE):
            bars = np.flatnonzero(np.sign(rows["counter"]) == sign)
            panel.add(
                "path",
                d="".join(
                    f"M{16 + bar * width:.1f} 182h{width - 1:.1f}v{-heights[bar]:.1f}h{1 - width:.1f}z" for bar in bars
                ),
                fill=colour,
            )
        for x, text, anchor in (
            (16, signed(-scale), "start"),
            (144, "counter value", "middle"),
            (272, signed(scale), "end"),
        ):
            panel.text(x, 192, text, 13, anchor)
        panels.append(panel)
    legend = (
        "Heatmaps: 32 bits of the 12 rows nearest the repeated word, and of 12 others. Blue counts for 1, "
        "orange for 0. "
    )
    return Drawing(
        "Counters under each rule", panels, legend + "Bars: how many counters hold each value (square-root scale)."
    )


def recalled(result: rehearsal.Result) -> Drawing:
    outputs = zip(result.settings.rules, result.outputs, strict=True)
    panels = [
        tile(rule.title, word, glyphs.SHAPE, 110, note=f"{np.mean(word != result.picture):.0%} wrong")
        for rule, word in outputs
    ]
    return Drawing("The picture as each rule recalls it", [tile("Written", result.picture, glyphs.SHAPE, 110), *panels])


def error_by_rehearsal(result: rehearsal.Result) -> Chart:
    chart = Chart("Error against rehearsals", "Rehearsals", "Bits wrong", 280).axes(
        y=PERCENT | {"range": [-0.05, 1.05]}
    )
    return by_rule(chart, result.table(), "rehearsals", "error")


def error_by_age(result: BaseResult[forgetting.Settings]) -> Chart:
    chart = Chart("Recall error by age", "Age of the word (writes since)", "Bits wrong (± 1 SD over runs)", 420).axes(
        y=PERCENT | FROM_ZERO
    )
    for rule, rows in groups(result.table(), "rule"):
        chart.measured(rule, rows["age"], rows["error"], rows["spread"], style.of_rule(rule))
    return chart


def writes_needed(result: BaseResult[overwrite.Settings]) -> Chart:
    table = result.table()
    chart = Chart("Writes needed to overwrite", "Writes of the new data until it is read back", "Counter rule")
    return chart.bars(
        list(table.rule),
        table.writes_needed,
        [style.of_rule(rule) for rule in table.rule],
        [f"{count:,}" for count in table.writes_needed],
    )


def error_by_step(result: retention.Result) -> Chart:
    chart = Chart("Retention against adaptation", "SARSA step α", "Bits wrong (± 1 SD over runs)", 420).axes(
        LOG, PERCENT | FROM_ZERO
    )
    names = {"Retention": "Retention: words written once", "Adaptation": "Adaptation: changed data"}
    for index, (measure, rows) in enumerate(groups(result.table(), "measure")):
        chart.measured(names[measure], rows["step"], rows["error"], rows["spread"], style.nth(index))
    return chart.mark("x", result.best_step, f"best: {result.best_step:g}", style.GREEN)
