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

_COLUMNS = 26


def reconstructions(result: letter_cue.Result) -> Drawing:
    means = {method: rows["probability"] for method, rows in groups(result.table(), "method")}
    cue = _letter("Cue: click to change", means.pop("Cue alone"), result.settings.own, clickable=True)
    answers = [_letter(method, shares, result.settings.own) for method, shares in means.items()]
    return Drawing(
        "Three reconstructions",
        [cue, *answers],
        "The stronger a part is shaded, the likelier it was on before the noise.",
    )


def _letter(title: str, shares: Array, own: PatternSet | None, clickable: bool = False) -> Panel:
    panel = Panel(160, 184)
    panel.text(80, 10, title, 15, font_weight=600 if clickable else 400)
    panel.rect(20, 22, 120, 3, style.METHODS.get(title, style.METHODS["Cue alone"]).colour)
    if np.isnan(shares).any():
        panel.text(
            80,
            100,
            {"SDM": "empty read", "Exact Bayes": "no posterior"}.get(title, "no exemplar fits"),
            font_style="italic",
        )
    elif own:
        shade(panel, (8, 34, 144), shares, own.shape)
        if clickable:
            step = 144 / max(own.shape)
            panel.cells("pixel", "Cue: Enter flips a bit", (8, 34, own.columns * step, own.rows * step), *own.shape)
    else:
        for bit, (name, ends) in enumerate(SEGMENTS.items()):
            start, stop = np.reshape(ends, (2, 2)) * (50, 68) + (30.0, 38.0)
            inset = (stop - start) / np.hypot(*(stop - start)) * (17 if "diagonal" in name else 10)
            line = (*(start + inset).tolist(), *(stop - inset).tolist())
            target = button("segment", bit, f"Segment {name}", bool(shares[bit])) if clickable else {}
            panel.add(
                "path",
                d="M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*line),
                stroke=INK,
                stroke_width=11,
                stroke_linecap="round",
                stroke_opacity=0.08 + 0.92 * float(shares[bit]),
                **target,
            )
    return panel


def bayes_rule(result: letter_cue.Result) -> Drawing:
    """Of many hypotheses, the likeliest are shown. They come in two panels, so that they can wrap."""
    labels = result.settings.labels
    shown = np.sort(np.lexsort((-result.prior, -result.posterior))[:_COLUMNS])
    rows = {"Prior": result.prior, "× Likelihood": result.likelihood, "= Posterior": result.posterior}
    slanted, panels = max(len(labels[index]) for index in shown) > 2, []
    for part in np.array_split(shown, 1 + (len(shown) > _COLUMNS / 2)):
        panel = Panel(92 + 26 * len(part), 240 if slanted else 196)
        for row, (name, shares) in enumerate(rows.items()):
            base = 56 * row + 54
            panel.text(86, base - 10, name, 14, "end")
            panel.line(90, base, panel.width, base)
            for place, index in enumerate(part.tolist()):
                height, x = float((38 if row != 1 else 26) * shares[index] / (shares.max() or 1)), 94 + 26 * place
                panel.rect(x, base - height, 20, height, (style.ORANGE, style.PINK, style.GREY)[row])
                if row == 2 and shares[index]:
                    panel.text(x + 10, base - height - 7, f"{shares[index]:.0%}", 11)
        for place, index in enumerate(part.tolist()):
            x = 104 + 26 * place
            turn = {"anchor": "end", "transform": f"rotate(-55 {x} 174)"} if slanted else {}
            panel.text(x, 174 if slanted else 181, shorten(labels[index], 11), 13 if slanted else 15, **turn)
        panels.append(panel)
    return Drawing(
        "Bayes' rule",
        panels,
        f"The {len(shown)} likeliest of {len(labels):,} patterns." if len(shown) < len(labels) else "",
    )


def scatter(result: letter_scatter.Result) -> Chart:
    table, unit = result.table(), {"range": [-0.04, 1.04]}
    chart = Chart("SDM against exact Bayes", "Exact Bayes: P(bit is on)", "SDM: P(bit is on)").axes(unit, unit)
    chart.line(None, [0, 1], [0, 1], style.REFERENCE, 1.5, hoverinfo="skip")
    name = f"One bit of one cue (correlation {dict(result.scores)['SDM']:.2f})"
    return chart.points(name, table.bayes, table.sdm, style.MEASURED, opacity=0.6, customdata=list(table.cue))


def scores(result: letter_scatter.Result | letter_errors.Result) -> Chart:
    names, numbers = zip(*result.scores, strict=True)
    chart = Chart("Correlation with exact Bayes", "Correlation with exact Bayes", "Method")
    return chart.bars(
        list(names),
        numbers,
        [style.METHODS.get(name, style.MEASURED) for name in names],
        [f"{score:.3f}" for score in numbers],
    )


def likelihoods(result: letter_errors.Result) -> Chart:
    table = result.table()
    chart = Chart(
        "Effective likelihood", "Distance from the stored pattern (bits)", "Weight, relative to distance 0"
    ).axes({"dtick": 1}, FROM_ZERO)
    chart.line("True likelihood", table.distance, table["true"], style.LOOKS[0], mode="lines+markers")
    chart.line("With every location", table.distance, table.effective, style.THEORY)
    return chart.points("This memory", table.distance, table.measured, style.MEASURED, 10)


def _against_locations(result: letters.Result, title: str, y: str, height: int) -> Chart:
    log = {"type": "log", "dtick": "D2", "minorloglabels": "complete"} if result.settings.placement == "near" else {}
    return Chart(title, "Locations M", y, height).axes(log | {"exponentformat": "none"})


def figure_3(result: letters.Result) -> Chart:
    settings = result.settings
    chart = _against_locations(result, "Correlation against locations", "Correlation with Bayes", 310).axes(
        y={"range": [0, 1.04]}
    )
    for radius, rows in groups(result.table(), "write_radius"):
        chart.measured(
            f"Write radius {radius}", rows["locations"], rows["correlation"], rows["standard_error"], style.nth(radius)
        )
    published = sorted(set(settings.write_radii) & set(letters.PUBLISHED)) if settings.has_papers_task else []
    for radius in published:
        name = "Published" + " (uniform)" * (settings.placement == "near") if radius == published[0] else None
        chart.points(
            name,
            letters.PAPER_LOCATIONS,
            letters.PUBLISHED[radius],
            style.nth(radius)._replace(symbol="circle-open"),
            11,
        )
    ends = [min(min(trace["x"]) for trace in chart.traces), max(max(trace["x"]) for trace in chart.traces)]
    for (name, score), dash in zip(result.baselines, ("solid", "2px,4px"), strict=True):
        chart.line(name, ends, [score, score], style.Look(style.GREY, dash), 1.5)
    return chart


def empty_reads(result: letters.Result) -> Chart:
    chart = _against_locations(result, "Empty reads", "Empty", 125).axes(
        y=PERCENT | {"range": [-0.1, 1.1], "dtick": 0.5}
    )
    for radius, rows in groups(result.table(), "write_radius"):
        chart.line(None, rows["locations"], rows["empty_share"], style.nth(radius), mode="lines+markers")
    return chart
