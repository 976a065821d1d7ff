"""A chart, built as Plotly's plain JSON. That is many times quicker than its Python objects, and tests validate it."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from sdm_core.figures import style
from sdm_core.figures.style import Look

PLOTLY_JS = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
PERCENT = {"tickformat": ".0%"}
LOG = {"type": "log", "dtick": 1, "exponentformat": "none"}
FROM_ZERO = {"rangemode": "tozero"}
_GRID = "rgba(128,128,128,0.18)"


class Chart:
    def __init__(self, title: str, x: str, y: str, height: int = 400) -> None:
        """``title`` names the file and describes the chart to screen readers. ``x`` and ``y`` label the axes."""
        self.title = title
        self.traces: list[dict[str, Any]] = []
        axis = {"gridcolor": _GRID, "zerolinecolor": "rgba(128,128,128,0.5)"}
        self.layout: dict[str, Any] = {
            "height": height,
            "margin": {"l": 62, "r": 14, "t": 10, "b": 46},
            "xaxis": axis | {"title": {"text": x, "standoff": 6, "font": {"size": 15}}},
            "yaxis": axis | {"title": {"text": y, "standoff": 6, "font": {"size": 15}}},
            "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
            "font": {"size": 14},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "shapes": [],
            "annotations": [],
        }

    def axes(self, x: dict[str, Any] | None = None, y: dict[str, Any] | None = None) -> Self:
        self.layout["xaxis"] |= x or {}
        self.layout["yaxis"] |= y or {}
        return self

    def add(self, name: str | None, x: ArrayLike, y: ArrayLike, **trace: Any) -> Self:
        """Any trace. Without a name it stays out of the legend."""
        self.traces.append({"name": name or "", "showlegend": bool(name), "x": values(x), "y": values(y)} | trace)
        return self

    def line(self, name: str | None, x: ArrayLike, y: ArrayLike, look: Look, width: float = 0, **trace: Any) -> Self:
        line = {"color": look.colour, "dash": look.dash, "width": width or look.width}
        marker = {"symbol": look.symbol, "size": 7}
        mode = "lines" if np.size(x) > 1 else "markers"
        return self.add(name, x, y, **{"type": "scatter", "mode": mode, "line": line, "marker": marker} | trace)

    def points(self, name: str | None, x: ArrayLike, y: ArrayLike, look: Look, size: int = 8, **trace: Any) -> Self:
        marker = {"color": look.colour, "symbol": look.symbol, "size": size}
        return self.add(name, x, y, type="scatter", mode="markers", marker=marker, **trace)

    def measured(self, name: str | None, x: ArrayLike, y: ArrayLike, error: ArrayLike, look: Look) -> Self:
        bars = {"array": values(error), "thickness": 1.2, "width": 3, "color": look.colour}
        return self.line(name, x, y, look, mode="lines+markers", error_y=bars)

    def bars(self, labels: list[str], lengths: ArrayLike, looks: list[Look], texts: list[str]) -> Self:
        """Horizontal bars, top to bottom, each with its text."""
        marker, room = {"color": [look.colour for look in looks]}, 1.1 + 0.03 * max(map(len, texts))
        self.axes(x={"range": [min(0, room * np.min(values(lengths))), room * np.max(values(lengths)) or 1]})
        self.axes(
            y={"autorange": "reversed", "automargin": True, "type": "category", "showgrid": False, "ticksuffix": " "}
        )
        return self.add(
            None,
            lengths,
            labels,
            type="bar",
            orientation="h",
            marker=marker,
            text=texts,
            textposition="outside",
            cliponaxis=False,
        )

    def mark(self, axis: str, at: float, label: str = "", colour: str = style.GREY, place: float = 1) -> Self:
        """A labelled line across the chart, at ``x`` or ``y``. ``place`` is where along it the label goes, 0 to 1."""
        other, at = "y" if axis == "x" else "x", float(at)
        ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
        self.layout["shapes"].append({"type": "line", "line": {"color": colour, "width": 1.5, "dash": "dot"}} | ends)
        if label:
            spot = float(np.log10(at)) if self.layout[f"{axis}axis"].get("type") == "log" else at
            anchors = ("left", "top") if axis == "x" else ("right" if place > 0.5 else "left", "bottom")
            note = {axis: spot, other: place, f"{other}ref": "paper", "xanchor": anchors[0], "yanchor": anchors[1]}
            self.layout["annotations"].append(note | {"text": label, "showarrow": False, "font": {"size": 13}})
        return self

    def spec(self) -> dict[str, Any]:
        return {"data": self.traces, "layout": self.layout}

    def figure(self) -> go.Figure:
        """As a Plotly figure, to show or edit in a notebook."""
        return go.Figure(self.spec()).update_layout(template="none")


def values(array: ArrayLike) -> list[Any]:
    """As JSON can hold them: a missing number is None."""
    items = np.asarray(array)
    return (np.where(np.isfinite(items), items, None) if items.dtype.kind == "f" else items).tolist()  # type: ignore[call-overload]


def groups(table: pd.DataFrame, by: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each value of one column, in order of appearance, with its rows' columns as arrays."""
    columns = {str(name): column.to_numpy() for name, column in table.items()}
    for key in dict.fromkeys(columns[by].tolist()):
        rows = columns[by] == key
        yield key, {name: column[rows] for name, column in columns.items()}


def by_rule(chart: Chart, table: pd.DataFrame, x: str, y: str) -> Chart:
    for rule, rows in groups(table, "rule"):
        chart.line(rule, rows[x], rows[y], style.of_rule(rule))
    return chart
