"""The chart of any sweep: one measure against one setting, or against two."""

import math
from dataclasses import dataclass, replace
from html import escape
from typing import NamedTuple

import numpy as np

from sdm_core.bits import Array
from sdm_core.experiments._shared.measures import SHARE, Measure
from sdm_core.figures import style
from sdm_core.figures.chart import Chart, Properties, values

EVENT = "sweep point"  # a click sends the point's place in the second setting's values, and then in the first's
_HEIGHT = 330
_SHADES = [[0, "rgba(42,131,204,0.08)"], [1, style.BLUE]]
_GAP = style.Look(style.RED, symbol="x")


class SweptSetting(NamedTuple):
    """One side of a sweep."""

    title: str
    labels: list[str]  # of its values
    present: str  # the label of the value that its control has now, which need not be one of them
    numbers: list[float] | None = None  # the values, and last the present one; None if they are choices
    log: bool = False


@dataclass(frozen=True)
class SweptMeasure:
    """One measure at every point of a sweep. Arrays have a row for each value of the second setting, or one row.

    Attributes
    ----------
    measure : Measure
        Its value is that of the live result, or NaN if there is none.
    along, across : SweptSetting
        The first setting, and the second if there is one.
    means, spreads, counts : ndarray, shape (across, along)
        The mean and the standard deviation over the seeds that gave a value, and how many did. NaN without enough.
    gaps : dict
        Why a point has no value, by its row and column.
    seeds : int
        How many each point gets.
    """

    measure: Measure
    along: SweptSetting
    across: SweptSetting | None
    means: Array
    spreads: Array
    counts: Array
    gaps: dict[tuple[int, int], str]
    seeds: int

    def place(self, row: int, column: int) -> str:
        """A point's settings, in words."""
        where = f"{self.along.title} = {self.along.labels[column]}"
        return f"{where}, {self.across.title} = {self.across.labels[row]}" if self.across else where

    def amount(self, row: int, column: int) -> str:
        """A point's mean with its spread, such as ``58 ± 3 bits``."""
        mean, spread = (replace(self.measure, value=each[row, column]) for each in (self.means, self.spreads))
        if math.isnan(spread.value):
            return str(mean)
        return str(mean).replace(mean.number, f"{mean.number} ± {spread.number}", 1)


def sweep_chart(swept: SweptMeasure, heatmap: bool = False) -> Chart:
    """Chart a sweep, with the present value marked and a cross for each gap. A click on a point sends `EVENT`.

    Parameters
    ----------
    swept : SweptMeasure
    heatmap : bool
        Whether a second setting gives rows of cells, and not lines.

    Returns
    -------
    Chart

    Examples
    --------
    >>> words = SweptSetting("Words", ["10", "20"], "10", [10, 20, 10])
    >>> means, spreads, counts = np.array([[[80, 60]], [[2, 3]], [[5, 5]]])
    >>> swept = SweptMeasure(Measure("Reach", 0, "bits"), words, None, means, spreads, counts, gaps={}, seeds=5)
    >>> sweep_chart(swept).traces[0]["hovertext"][0]
    'Words = 10<br>Reach: 80 ± 2 bits'
    """
    title = f"Sweep: {swept.measure.label} against {swept.along.title}"
    chart = Chart(title, swept.along.title, swept.measure.title, _HEIGHT)
    chart.layout |= {"meta": {"click": EVENT}, "showlegend": True}
    return _cells(chart, swept, swept.across) if heatmap and swept.across else _lines(chart, swept)


def _lines(chart: Chart, swept: SweptMeasure) -> Chart:
    along, across = swept.along, swept.across
    x, now = _lay_out(chart, along)
    chart.axes(y=_number_format(swept.measure))
    for row in range(len(swept.means)):
        name = across.labels[row] if across else None
        chart.measured(name, x, swept.means[row], swept.spreads[row], style.nth(row))
        chart.traces[-1] |= _pointing(swept, [(row, column) for column in range(len(x))])
        chart.traces[-1]["marker"]["size"] = 10
        if not along.numbers:
            chart.traces[-1]["mode"] = "markers"  # nothing lies between two choices
        if across and name == across.present:
            chart.traces[-1]["name"] += " (now)"
    if across:
        chart.layout["legend"] |= {"title": {"text": f"{across.title}:", "side": "left"}}
    if swept.gaps:
        chart.layout["yaxis2"] = {"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True}
        gaps = list(swept.gaps)
        heights = [0.04 + 0.05 * row for row, _ in gaps]
        chart.points(None, [x[column] for _, column in gaps], heights, _GAP, 10, yaxis="y2", **_pointing(swept, gaps))
    if now is None:
        return chart
    if not math.isnan(swept.measure.value):
        _ring(chart, f"This run: {swept.measure}", now, swept.measure.value)
    return chart.mark("x", now, f"now: {along.present}" if along.numbers else "", style.ACTIVE)


def _ring(chart: Chart, name: str, x: float, y: float) -> None:
    ring = {"color": style.ACTIVE, "symbol": "circle-open", "size": 18, "line": {"width": 3}}
    chart.add(name, [x], [y], type="scatter", mode="markers", marker=ring, hoverinfo="skip")


def _lay_out(chart: Chart, along: SweptSetting) -> tuple[list[float], float | None]:
    """Fix the x axis, so that it stands still as points arrive. Return where the values go, and the present one."""
    if not along.numbers:
        chart.axes(x=_as_steps(along))
        return list(range(len(along.labels))), _index_of_present(along)
    *x, now = along.numbers
    is_log = along.log and min(along.numbers) > 0
    ends = np.array([min(along.numbers), max(along.numbers)], float)
    low, high = (np.log10(ends) if is_log else ends).tolist()
    margin = (high - low) or 1
    chart.axes(x={"range": [low - 0.04 * margin, high + 0.1 * margin]})
    if is_log:
        chart.axes(x={"type": "log", "tickvals": x, "ticktext": along.labels})
    return x, now


def _cells(chart: Chart, swept: SweptMeasure, across: SweptSetting) -> Chart:
    rows, columns = (list(range(count)) for count in swept.means.shape)
    chart.axes(x=_as_steps(swept.along), y=_as_steps(across) | {"automargin": True})
    chart.layout["yaxis"]["title"]["text"] = across.title
    by_row = [_pointing(swept, [(row, column) for column in columns]) for row in rows]
    scale = {"title": {"text": swept.measure.title, "side": "right"}, "thickness": 10, "outlinewidth": 0}
    chart.add(
        None,
        columns,
        rows,
        type="heatmap",
        z=values(swept.means),
        colorscale=_SHADES,
        colorbar=scale | _number_format(swept.measure),
        xgap=1,
        ygap=1,
        hoverinfo="text",
        hovertext=[each["hovertext"] for each in by_row],
        customdata=[each["customdata"] for each in by_row],
    )
    if swept.gaps:
        gap_rows, gap_columns = zip(*swept.gaps, strict=True)
        chart.points(None, gap_columns, gap_rows, _GAP, 10, hoverinfo="skip")
    x, y = (_index_of_present(setting) for setting in (swept.along, across))
    if x is not None and y is not None:
        _ring(chart, "Now", x, y)
    return chart


def _as_steps(setting: SweptSetting) -> Properties:
    """An axis on which the values are evenly spaced, at 0, 1, 2 and so on."""
    count = len(setting.labels)
    ticks = {
        "tickvals": list(range(count)),
        "ticktext": setting.labels,
        "automargin": True,
        "ticklabeloverflow": "allow",
    }
    return ticks | {"range": [-0.5, count - 0.5], "showgrid": False, "zeroline": False}


def _index_of_present(setting: SweptSetting) -> float | None:
    """Where the present value lies among those steps. None if it is beyond them."""
    if setting.present in setting.labels:
        return setting.labels.index(setting.present)
    if not setting.numbers:
        return None
    *numbers, now = setting.numbers
    return float(np.interp(now, numbers, range(len(numbers)))) if min(numbers) < now < max(numbers) else None


def _number_format(measure: Measure) -> Properties:
    return {"tickformat": "~%"} if measure.unit == SHARE else {}


def _pointing(swept: SweptMeasure, points: list[tuple[int, int]]) -> Properties:
    """What each of these points says when it is pointed at, and sends when it is clicked."""
    texts = []
    for point in points:
        said = swept.gaps.get(point) or f"{swept.measure.label}: {swept.amount(*point)}"
        if 0 < swept.counts[point] < swept.seeds:
            said += f", from {swept.counts[point]} of {swept.seeds} seeds"
        texts.append(f"{escape(swept.place(*point), quote=False)}<br>{escape(said, quote=False)}")
    return {"hoverinfo": "text", "hovertext": texts, "customdata": [f"{row} {column}" for row, column in points]}
