"""Figures for the page "Property induction"."""

import numpy as np

from sdm_core.datasets.mammals import ANIMALS, TREE, Branch
from sdm_core.experiments import argument, induction, people
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.figures import style
from sdm_core.figures.chart import Chart, groups
from sdm_core.figures.drawing import INK, Drawing, Panel, button

_TOP, _ROW = 44, 33
_HEIGHT = _TOP + 11 * _ROW


def _y(row: float) -> float:
    return _TOP + (row + 0.5) * _ROW


def tree(result: argument.Result) -> Drawing:
    legend = "Click an animal to see it once, twice, three times, or not at all. The orange line is the prior alone."
    return Drawing("Who has the property", [_animals(result), _leaders(result)], legend)


def _animals(result: argument.Result) -> Panel:
    panel, table, left, width = Panel(500, _HEIGHT), result.table(), 216, 236
    _branch(panel, TREE)
    panel.text(144, 12, "Examples", 15, font_weight=600)
    panel.text(left, 12, "Probability of the property", 15, "start", font_weight=600)
    for x, method in (left, "Exact Bayes"), (left + 110, "SDM"):
        panel.rect(x, 27, 12, 10, style.METHODS[method].colour)
        panel.text(x + 16, 32, method, 13, "start")
    for row, (exact, sdm, prior) in enumerate(zip(table.bayes, table.sdm, table.prior_alone, strict=True)):
        y, seen = _y(row), result.settings.examples.count(ANIMALS[row]) if row < len(ANIMALS) else 0
        name = (*ANIMALS, "all ten")[row]
        panel.text(
            144, y, name + (" ✓" if seen == 1 else f" ×{seen}" if seen else ""), 16, font_weight=700 if seen else 400
        )
        if row < len(ANIMALS):
            target = button("animal", row, f"{name}, seen {seen} times", seen > 0)
            panel.rect(88, y - 14, 112, 28, style.ACTIVE if seen else INK, 0.28 if seen else 0.06, rx=6, **target)
        for top, share, method in (y - 13, exact, "Exact Bayes"), (y + 1, sdm, "SDM"):
            panel.rect(left, top, width * float(np.nan_to_num(share)), 12, style.METHODS[method].colour)
            panel.text(left + width + 6, top + 6, "empty" if np.isnan(share) else f"{share:.2f}", 13, "start")
        panel.line(
            left + width * prior,
            y - 15,
            left + width * prior,
            y + 15,
            style.METHODS["Prior alone"].colour,
            stroke_width=2.5,
        )
    return panel


def _branch(panel: Panel, branch: Branch) -> tuple[float, float]:
    """Draw a branch, and return where it joins its parent."""
    x, ends = 88.0 - 17 * branch.height, [_branch(panel, child) for child in branch.children]
    for end in ends:
        panel.add(
            "path",
            d=f"M{end[0]} {end[1]}H{x}V{(ends[0][1] + ends[1][1]) / 2}",
            fill="none",
            stroke=style.GREY,
            stroke_width=2,
        )
    return x, (ends[0][1] + ends[1][1]) / 2 if ends else _y(branch.first)


def _leaders(result: argument.Result) -> Panel:
    panel = Panel(320, _HEIGHT)
    panel.text(200, 12, "Leading hypotheses", 15, font_weight=600)
    for row, name in enumerate((*ANIMALS, "posterior")):
        panel.text(76, _y(row), name, 14, "end")
    for column, (members, share) in enumerate(zip(result.leaders, result.shares, strict=True)):
        x = 108 + 46 * column
        panel.rect(x - 19, _TOP, 38, 10 * _ROW, INK, 0.05, rx=6)
        panel.text(x, _y(10), f"{share:.0%}" if share >= 0.01 else "<1%", 15)
        for row in np.flatnonzero(members).tolist():
            panel.add("circle", cx=x, cy=_y(row), r=8, fill=style.GREY)
    return panel


def by_locations(result: BaseResult[induction.Settings]) -> list[Chart]:
    charts, table = [], result.table()
    for sampling, part in table.groupby("sampling", sort=False):
        chart = Chart(
            f"{sampling} sampling", f"Locations M, {sampling} sampling", "Correlation with exact Bayes (± 1 SE)"
        )
        chart.axes(y={"range": [min(table.correlation.min(), table.prior_alone.min()) - 0.06, 1.02]})
        for radius, rows in groups(part, "write_radius"):
            chart.measured(
                f"Write radius {radius}",
                rows["locations"],
                rows["correlation"],
                rows["standard_error"],
                style.nth(radius),
            )
        chart.mark("y", part.examples_alone.iloc[0], "examples alone", style.METHODS["Cue alone"].colour)
        charts.append(chart.mark("y", part.prior_alone.iloc[0], "prior alone", style.METHODS["Prior alone"].colour))
    return charts


def ratings(result: BaseResult[people.Settings]) -> list[Chart]:
    """People against each model; or, until there are ratings, one model against the other."""
    charts, rated = [], bool(result.settings.ratings)
    for kind, rows in groups(result.table(), "kind"):
        about = "one animal" if kind == "specific" else "all mammals"
        x, y = (f"Model: P({about})", "People's rating") if rated else (f"Exact Bayes: P({about})", f"SDM: P({about})")
        chart = Chart(f"Arguments about {about}", x, y)
        names = [f"{premises} → {end}" for premises, end in zip(rows["premises"], rows["conclusion"], strict=True)]
        if rated:
            for method, column in ("Exact Bayes", "bayes"), ("SDM", "sdm"):
                chart.points(method, rows[column], rows["people"], style.METHODS[method], text=names)
        else:
            ends = [rows["bayes"].min(), rows["bayes"].max()]
            chart.line("Agreement", ends, ends, style.REFERENCE, 1.5).points(
                "One argument", rows["bayes"], rows["sdm"], style.MEASURED, text=names
            )
        charts.append(chart)
    return charts
