"""A pinned result's figures, made to go with the live ones."""

import math
import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdm_core.figures.chart import Chart, Properties
from sdm_core.figures.drawing import Drawing
from sdm_core.figures.gallery import Figure
from sdm_core.figures.pin_letters import Letters, Point, span

_OPACITY = 0.42
_MOST_PLACES = 50
_MOST_POINTS = 100  # of a faint cloud: the browser styles each point again at every step of a drag
_STRIP_WIDTH, _STRIP_HEIGHT = 950, 260  # at most, in pixels
_KEPT = (
    "x",
    "y",
    "type",
    "mode",
    "line",
    "marker",
    "fill",
    "fillcolor",
    "orientation",
    "textposition",
)  # of a trace's properties
_FOR_INPUT = re.compile(r' (data-send|data-cells|tabindex|aria-pressed)="[^"]*"| role="(button|application)"')


class _StillDrawing(Drawing):
    """A drawing that takes no clicks, since they would act on the live result."""

    def html(self) -> str:
        return _FOR_INPUT.sub("", super().html())  # a quotation mark in any text is escaped, so no text matches


@dataclass(frozen=True)
class PinnedFigure:
    """One figure of a pinned result. What it gives is worked out once, since a drag asks for it at every step.

    Examples
    --------
    >>> PinnedFigure("A", Chart("Errors", "Age", "Error")).still.title
    'Pin A: Errors'
    """

    letter: str
    figure: Figure

    @cached_property
    def still(self) -> Figure:
        """The figure by itself, at rest, to stand beside the live one."""
        title = f"Pin {self.letter}: {self.figure.title}"
        if isinstance(self.figure, Drawing):
            return _StillDrawing(title, self.figure.panels)
        chart = copy(self.figure)
        chart.title, chart.film = title, None
        chart.traces = [{key: trace[key] for key in trace if key != "customdata"} for trace in chart.traces]
        return chart

    @property
    def is_strip(self) -> bool:
        """Whether it is a low row of panels, which half of the page's width would break up."""
        panels = self.figure.panels if isinstance(self.figure, Drawing) else []
        is_low = all(panel.height <= _STRIP_HEIGHT for panel in panels)
        return bool(panels) and is_low and sum(panel.width for panel in panels) <= _STRIP_WIDTH

    def fits_under(self, live: Figure) -> bool:
        """Whether both are charts on the same axes. Heatmaps would hide each other."""
        if not (isinstance(live, Chart) and isinstance(self.figure, Chart)):
            return False
        kinds = {trace["type"] for chart in (live, self.figure) for trace in _on_main_axes(chart)}
        return "heatmap" not in kinds and _frame_of(live) == _frame_of(self.figure)

    @cached_property
    def curves(self) -> list["_Curve"]:
        """The faint copies of a chart's traces."""
        assert isinstance(self.figure, Chart)
        return [_Curve.of(trace, self.letter) for trace in _on_main_axes(self.figure) if any(map(_is_set, trace["y"]))]

    @property
    def marks(self) -> list[Properties]:
        """A chart's upright dotted lines, such as the one at the radius."""
        assert isinstance(self.figure, Chart)
        return [shape for shape in self.figure.layout["shapes"] if shape.get("yref") == "paper"]


@dataclass(frozen=True)
class _Curve:
    trace: Properties
    places: list[Point]  # for its letter, from halfway up, where curves mostly lie furthest apart
    spans: tuple[float, float] = (0, 0)  # of its x and its y

    @classmethod
    def of(cls, trace: Properties, letter: str) -> "_Curve":
        if trace.get("mode") == "markers" and len(trace["x"]) > _MOST_POINTS:
            trace = trace | {axis: trace[axis][:: math.ceil(len(trace["x"]) / _MOST_POINTS)] for axis in "xy"}
        faint = {key: trace[key] for key in _KEPT if key in trace}
        faint |= {"name": f"Pin {letter}: {trace['name']}", "opacity": _OPACITY, "showlegend": False}
        if trace["type"] == "bar":
            return cls(
                faint | {"text": [f"{letter}: {text}" for text in trace["text"]], "cliponaxis": False, "opacity": 0.6},
                [],
            )
        heights = np.array([math.nan if y is None else y for y in trace["y"]], float)
        is_flat = np.nanmin(heights) == np.nanmax(heights) and len(heights) == 2  # a line of reference
        from_middle = np.abs(heights - (np.nanmin(heights) + np.nanmax(heights)) / 2)
        count = 0 if is_flat else min(_MOST_PLACES, np.isfinite(heights).sum())
        order = np.argsort(from_middle, kind="stable")[:count]
        places = [(trace["x"][index], trace["y"][index]) for index in order]
        return cls(faint | {"hoverlabel": {"namelength": -1}}, places, (span(trace["x"]), span(trace["y"])))


def with_pins(
    live: Figure, pins: Sequence[Sequence[PinnedFigure]], is_first: bool
) -> tuple[Figure, list[PinnedFigure]]:
    """Bring one figure of a view together with each pin's counterpart of it.

    Parameters
    ----------
    live : Chart or Drawing
    pins : sequence of sequences of PinnedFigure
        All the figures of each pin.
    is_first : bool
        Whether it is the view's first figure. A copy takes much room, so only that one gets any.

    Returns
    -------
    figure : Chart or Drawing
        The live one, with whatever fits under it.
    beside : list of PinnedFigure
        The copies that go next to it.

    Examples
    --------
    >>> _, beside = with_pins(Drawing("Tiles", []), [[PinnedFigure("A", Drawing("Tiles", []))]], is_first=True)
    >>> beside[0].still.title
    'Pin A: Tiles'
    """
    counterparts = []
    for figures in pins:
        same = [pin for pin in figures if pin.figure.title == live.title]
        counterparts += (same or list(figures) if is_first else same)[:1]
    beside = [pin for pin in counterparts if is_first and not pin.fits_under(live)]
    if isinstance(live, Chart):
        live = underlaid(live, [pin for pin in counterparts if pin.fits_under(live)])
    return live, beside


def underlaid(live: Chart, pinned: Sequence[PinnedFigure]) -> Chart:
    """Lay faint curves under a chart's own, or faint bars beside its own, each with its pin's letter.

    A curve that is already on the chart is not drawn again.

    Parameters
    ----------
    live : Chart
        It is left as it is.
    pinned : sequence of PinnedFigure
        Each of which `fits_under` it.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.figures.style import MEASURED
    >>> old, new = (Chart("Errors", "Age", "Error").line("SARSA", [1, 2], [0, top], MEASURED) for top in (1, 2))
    >>> [trace["name"] for trace in underlaid(new, [PinnedFigure("A", old)]).traces]
    ['Pin A: SARSA', 'SARSA', '']
    """
    if not pinned:
        return live
    chart, faint = copy(live), []
    letters = Letters([curve.spans for pin in pinned for curve in pin.curves])
    chart.layout = dict(live.layout)
    drawn = [(trace["y"], trace["x"]) for trace in live.traces]
    live_points = {point for y, x in drawn for point in zip(x, y, strict=False)}  # a letter there would mislead
    for pin in pinned:
        for curve in pin.curves:
            if (points := (curve.trace["y"], curve.trace["x"])) not in drawn:
                drawn.append(points)
                faint.append(curve.trace)
                letters.place(pin.letter, [place for place in curve.places if place not in live_points])
        label = {"text": pin.letter, "textposition": "end", "textangle": 0, "xanchor": "center", "yanchor": "bottom"}
        moved = [
            mark | {"opacity": _OPACITY, "y1": 0.85, "label": label}
            for mark in pin.marks
            if mark not in live.layout["shapes"]
        ]
        chart.layout["shapes"] = [*chart.layout["shapes"], *moved]
        assert isinstance(pin.figure, Chart)
        for axis in "xaxis", "yaxis":
            chart.layout[axis] = _with_room_for(chart.layout[axis], pin.figure.layout[axis])
    chart.traces = [*_joined(faint), *live.traces]
    return letters.added_to(chart)


def _joined(faint: list[Properties]) -> list[Properties]:
    """The pins' copies of one curve as one trace with gaps, since the browser's time goes with the number of traces."""
    alike: dict[object, list[Properties]] = {}
    for place, trace in enumerate(faint):
        looks = {key: value for key, value in trace.items() if key not in ("x", "y", "name")}
        stays_apart = trace["type"] == "bar" or "fill" in trace
        alike.setdefault(place if stays_apart else (_series_of(trace), repr(looks)), []).append(trace)
    return [_as_one(copies) if len(copies) > 1 else copies[0] for copies in alike.values()]


def _as_one(copies: list[Properties]) -> Properties:
    """Pointing at a place on it says which pin that is from."""
    joined = {axis: [value for trace in copies for value in (*trace[axis], None)] for axis in "xy"}
    pins = [trace["name"].partition(":")[0] for trace in copies for _ in range(len(trace["x"]) + 1)]
    return copies[0] | joined | {"name": _series_of(copies[0]), "hovertext": pins}


def _series_of(faint: Properties) -> str:
    return str(faint["name"].partition(": ")[2])


def _with_room_for(axis: Properties, other: Properties) -> Properties:
    """An axis whose fixed range, if it has one, takes in the other's."""
    if "range" not in axis:
        return axis
    if "range" not in other:
        return {key: value for key, value in axis.items() if key != "range"}
    ends = [*axis["range"], *other["range"]]
    return axis | {"range": [min(ends), max(ends)]}


def _on_main_axes(chart: Chart) -> list[Properties]:
    return [trace for trace in chart.traces if "yaxis" not in trace]


def _frame_of(chart: Chart) -> list[object]:
    return [(chart.layout[axis]["title"]["text"], chart.layout[axis].get("type")) for axis in ("xaxis", "yaxis")]


def _is_set(value: object) -> bool:
    return value is not None
