"""A chart, built as Plotly's plain JSON. That is many times quicker than its Python objects, and tests validate it."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.offline import get_plotlyjs

from sdm_core.experiments._shared.results import Records
from sdm_core.figures import style
from sdm_core.figures.film import Film
from sdm_core.figures.style import Look

Properties: TypeAlias = dict[str, Any]  # of a trace, an axis or a layout, under Plotly's names

# Properties of an axis, for `Chart.axes`. Combine them with |.
PERCENT: Properties = {"tickformat": ".0%"}
LOG: Properties = {"type": "log", "dtick": 1, "exponentformat": "none"}
FROM_ZERO: Properties = {"rangemode": "tozero"}

_GRID = "rgba(128,128,128,0.18)"
_ZERO_LINE = "rgba(128,128,128,0.5)"
_CLEAR = "rgba(0,0,0,0)"


class Chart:
    """A Plotly chart under construction. Each method that adds to it returns it, so calls can be chained.

    Parameters
    ----------
    title : str
        Names the exported file, and describes the chart to screen readers. It is not drawn.
    x, y : str
        The labels of the axes.
    height : int
        In pixels.

    Attributes
    ----------
    traces : list of dict
        Plotly's word for the series: one for each line, set of points or set of bars.
    layout : dict
        Everything else: axes, margins, legend and marks.

    Examples
    --------
    >>> chart = Chart("Squares", "n", "n²").line("Theory", [1, 2, 3], [1, 4, 9], style.THEORY)
    >>> chart.traces[0]["y"]
    [1, 4, 9]
    """

    def __init__(self, title: str, x: str, y: str, height: int = 400) -> None:
        self.title = title
        self.traces: list[Properties] = []
        self.film: Film | None = None
        self.layout: Properties = {
            "height": height,
            "margin": {"l": 62, "r": 14, "t": 10, "b": 46},
            "xaxis": _axis(x),
            "yaxis": _axis(y),
            "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
            "font": {"size": 14},
            "paper_bgcolor": _CLEAR,
            "plot_bgcolor": _CLEAR,
            "shapes": [],
            "annotations": [],
        }

    def axes(self, x: Properties | None = None, y: Properties | None = None) -> Self:
        """Set properties of the axes, and keep those set before.

        Parameters
        ----------
        x, y : dict, optional
            Plotly's properties of an axis, such as `PERCENT`, `LOG` or `FROM_ZERO`.

        Returns
        -------
        Chart

        Examples
        --------
        >>> Chart("Growth", "Day", "Cells").axes(y=LOG).layout["yaxis"]["type"]
        'log'
        """
        self.layout["xaxis"] |= x or {}
        self.layout["yaxis"] |= y or {}
        return self

    def add(self, name: str | None, x: ArrayLike, y: ArrayLike, **trace: Any) -> Self:
        """Add a trace of any kind.

        Parameters
        ----------
        name : str or None
            Its entry in the legend. Without a name it has none.
        x, y : array_like, shape (points,)
        **trace
            Plotly's properties of the trace.

        Returns
        -------
        Chart

        Examples
        --------
        >>> Chart("Votes", "Bit", "Votes").add(None, [0, 1], [3, 5], type="bar").traces
        [{'name': '', 'showlegend': False, 'x': [0, 1], 'y': [3, 5], 'type': 'bar'}]
        """
        self.traces.append({"name": name or "", "showlegend": bool(name), "x": values(x), "y": values(y)} | trace)
        return self

    def line(self, name: str | None, x: ArrayLike, y: ArrayLike, look: Look, width: float = 0, **trace: Any) -> Self:
        """Add a line. A line of one point is drawn as that point, so that it still shows.

        Parameters
        ----------
        name : str or None
            Its entry in the legend.
        x, y : array_like, shape (points,)
            NaN leaves a gap.
        look : Look
        width : float, optional
            In pixels, in place of the look's own width.
        **trace
            More of Plotly's properties, which take precedence.

        Returns
        -------
        Chart

        Examples
        --------
        >>> Chart("One run", "x", "y").line(None, [1], [2], style.MEASURED).traces[0]["mode"]
        'markers'
        """
        defaults = {
            "type": "scatter",
            "mode": "lines" if np.size(x) > 1 else "markers",
            "line": {"color": look.colour, "dash": look.dash, "width": width or look.width},
            "marker": {"symbol": look.symbol, "size": 7},
        }
        return self.add(name, x, y, **(defaults | trace))

    def points(self, name: str | None, x: ArrayLike, y: ArrayLike, look: Look, size: int = 8, **trace: Any) -> Self:
        """Add points that are not joined.

        Parameters
        ----------
        name : str or None
            Their entry in the legend.
        x, y : array_like, shape (points,)
        look : Look
        size : int
            Of a point, in pixels.
        **trace
            More of Plotly's properties.

        Returns
        -------
        Chart

        Examples
        --------
        >>> Chart("Runs", "x", "y").points(None, [1, 2], [3, 5], style.SKY_STARS).traces[0]["marker"]["symbol"]
        'star'
        """
        marker = {"color": look.colour, "symbol": look.symbol, "size": size}
        return self.add(name, x, y, type="scatter", mode="markers", marker=marker, **trace)

    def measured(self, name: str | None, x: ArrayLike, y: ArrayLike, error: ArrayLike, look: Look) -> Self:
        """Add joined points with error bars.

        Parameters
        ----------
        name : str or None
            Their entry in the legend.
        x, y : array_like, shape (points,)
        error : array_like, shape (points,)
            How far each bar reaches above and below its point.
        look : Look

        Returns
        -------
        Chart

        Examples
        --------
        >>> chart = Chart("Runs", "x", "y").measured("Mean", [1, 2], [3, 5], [0.1, 0.2], style.MEASURED)
        >>> chart.traces[0]["error_y"]["array"]
        [0.1, 0.2]
        """
        error_bars = {"array": values(error), "thickness": 1.2, "width": 3, "color": look.colour}
        return self.line(name, x, y, look, mode="lines+markers", error_y=error_bars)

    def bars(self, labels: list[str], lengths: ArrayLike, looks: list[Look], texts: list[str], **trace: Any) -> Self:
        """Add horizontal bars, from top to bottom, and stretch the x axis to leave room for their texts.

        Parameters
        ----------
        labels : list of str
            What stands before each bar.
        lengths : array_like, shape (bars,)
        looks : list of Look
        texts : list of str
            What stands at the end of each bar.
        **trace
            More of Plotly's properties.

        Returns
        -------
        Chart

        Examples
        --------
        >>> chart = Chart("Times", "Seconds", "Task").bars(["Read"], [2], [style.MEASURED], ["2 s"])
        >>> chart.layout["xaxis"]["range"]
        [0, 2.38...]
        """
        longest_text = max(len(text) for text in texts)
        stretch = 1.1 + 0.03 * longest_text
        left = min(0, stretch * np.min(values(lengths)).item())
        right = stretch * np.max(values(lengths)).item()
        self.axes(
            x={"range": [left, right or 1]},
            y={"autorange": "reversed", "automargin": True, "type": "category", "showgrid": False, "ticksuffix": " "},
        )
        return self.add(
            None,
            lengths,
            labels,
            type="bar",
            orientation="h",
            marker={"color": [look.colour for look in looks]},
            text=texts,
            textposition="outside",
            cliponaxis=False,
            **trace,
        )

    def mark(
        self, axis: Literal["x", "y"], at: float, label: str = "", colour: str = style.GREY, place: float = 1
    ) -> Self:
        """Draw a dotted line across the whole chart. Make an axis logarithmic before marking it.

        Parameters
        ----------
        axis : {"x", "y"}
            The axis that the line crosses.
        at : float
            Where it crosses.
        label, colour : str
        place : float
            Where along the line the label goes, from 0 (bottom or left) to 1.

        Returns
        -------
        Chart

        Examples
        --------
        >>> note = Chart("Distances", "Bits", "Rows").mark("x", 111, "radius").layout["annotations"][0]
        >>> note["x"], note["text"]
        (111.0, 'radius')
        """
        other = "y" if axis == "x" else "x"
        at = float(at)
        # Plotly's "paper" coordinates run from 0 to 1 across the chart, whatever the data.
        ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
        self.layout["shapes"].append({"type": "line", "line": {"color": colour, "width": 1.5, "dash": "dot"}} | ends)
        if not label:
            return self

        is_log = self.layout[f"{axis}axis"].get("type") == "log"
        label_at = float(np.log10(at)) if is_log else at  # Plotly places a label by its logarithm, but not a line
        position = {axis: label_at, other: place, f"{other}ref": "paper"}
        if axis == "x":
            anchors = {"xanchor": "left", "yanchor": "top"}
        else:
            anchors = {"xanchor": "right" if place > 0.5 else "left", "yanchor": "bottom"}
        text = {"text": label, "showarrow": False, "font": {"size": 13}}
        self.layout["annotations"].append(position | anchors | text)
        return self

    def over_time(self, seconds: float = 4) -> Self:
        """Say that x is time, so that Play uncovers the traces from left to right.

        Parameters
        ----------
        seconds : float
            How long that takes.

        Examples
        --------
        >>> Chart("A counter", "Votes", "Value").over_time().film.count
        120
        """
        self.film = Film(round(30 * seconds), seconds=1 / 30)
        return self

    def spec(self) -> Properties:
        """Return the chart as plotly.js takes it.

        Returns
        -------
        dict
            Ready for `json.dumps`.

        Examples
        --------
        >>> list(Chart("Empty", "x", "y").spec())
        ['data', 'layout']
        """
        return {"data": self.traces, "layout": self.layout}

    def figure(self) -> go.Figure:
        """Return the chart as a Plotly figure, to show or edit in a notebook.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> Chart("Empty", "x", "y", height=300).figure().layout.height
        300
        """
        return go.Figure(self.spec()).update_layout(template="none")

    def __repr__(self) -> str:
        return f"<Chart: {self.title}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Properties:
        from sdm_core import _notebook

        return _notebook.chart_bundle(self)


def _axis(label: str) -> Properties:
    """The properties that every axis starts with."""
    title = {"text": label, "standoff": 6, "font": {"size": 15}}
    return {"gridcolor": _GRID, "zerolinecolor": _ZERO_LINE, "title": title}


@cache
def plotly_js() -> str:
    """Return the source of plotly.js, the script that draws charts in a browser.

    It comes with the Plotly package, so neither the app nor a report needs a network.

    Returns
    -------
    str

    Examples
    --------
    >>> "plotly.js v" in plotly_js()
    True
    """
    return get_plotlyjs()


def values(array: ArrayLike) -> list[Any]:
    """Turn an array into a list that JSON can hold: NaN and infinity become None.

    Parameters
    ----------
    array : array_like
        Numbers or texts, of any shape.

    Returns
    -------
    list
        Nested as deeply as the array.

    Examples
    --------
    >>> values([0.5, np.nan, np.inf])
    [0.5, None, None]
    """
    items = np.asarray(array)
    if items.dtype.kind == "f":
        items = np.where(np.isfinite(items), items, np.array(None))
    return items.tolist()


def groups(table: Records, by: str) -> Iterator[tuple[Any, Records]]:
    """Split a table by the values of one column, in order of appearance.

    Parameters
    ----------
    table : numpy.recarray
    by : str
        The name of the column.

    Yields
    ------
    value : object
        One of that column's values.
    rows : numpy.recarray
        Those with that value.

    Examples
    --------
    >>> table = np.rec.fromrecords([("Leaky", 1), ("Exact", 2), ("Leaky", 3)], names="rule, error")
    >>> [(rule, rows["error"].tolist()) for rule, rows in groups(table, "rule")]
    [('Leaky', [1, 3]), ('Exact', [2])]
    """
    for value in dict.fromkeys(table[by].tolist()):
        yield value, table[table[by] == value]


def by_rule(chart: Chart, table: Records, x: str, y: str) -> Chart:
    """Add one line for each counter rule in a table, in that rule's look.

    Parameters
    ----------
    chart : Chart
    table : numpy.recarray
        With a column ``rule``.
    x, y : str
        The names of the columns to draw.

    Returns
    -------
    Chart
        The one that was passed in.

    Examples
    --------
    >>> table = np.rec.fromrecords([("Exact", 1, 0.1), ("Leaky", 1, 0.2)], names="rule, age, error")
    >>> chart = by_rule(Chart("Errors", "Age", "Error"), table, "age", "error")
    >>> [trace["name"] for trace in chart.traces]
    ['Exact', 'Leaky']
    """
    for rule, rows in groups(table, "rule"):
        chart.line(rule, rows[x], rows[y], style.of_rule(rule))
    return chart
