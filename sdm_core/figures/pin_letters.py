"""The letters that say which pin a faint curve belongs to, placed so that they do not cover one another."""

from collections.abc import Sequence
from typing import TypeAlias

from sdm_core.figures.chart import Chart

Point: TypeAlias = tuple[object, object]  # a coordinate is a number, or the name of a category

_ROOM = 0.04  # about what a letter takes of the span of the curves


class Letters:
    """The letters of one chart, whose pinned curves have these spans along x and along y."""

    def __init__(self, spans: Sequence[tuple[float, float]]) -> None:
        self._room = [_ROOM * max((each[axis] for each in spans), default=0) for axis in (0, 1)]
        self._placed: list[tuple[Point, str]] = []

    def place(self, letter: str, places: Sequence[Point]) -> None:
        """At the first of the places that is clear. If none is, only a pin's first letter is placed all the same."""
        place = next(filter(self._is_clear, places), None)
        if place is None and places and all(other != letter for _, other in self._placed):
            place = places[0]
        if place is not None:
            self._placed.append((place, letter))

    def added_to(self, chart: Chart) -> Chart:
        """The same chart, with a trace for the letters if there are any."""
        if not self._placed:
            return chart
        x, y, texts = map(list, zip(*((*place, letter) for place, letter in self._placed), strict=True))
        looks = {"textposition": "middle center", "textfont": {"size": 14, "weight": 700}, "hoverinfo": "skip"}
        return chart.add(None, x, y, type="scatter", mode="text", text=texts, **looks)

    def _is_clear(self, place: Point) -> bool:
        return not any(all(map(_is_within, place, taken, self._room)) for taken, _ in self._placed)


def span(values: Sequence[object]) -> float:
    """From the least number to the greatest. Names span nothing.

    Examples
    --------
    >>> span([3, None, 10]), span(["near", "uniform"])
    (7, 0)
    """
    numbers = [value for value in values if isinstance(value, int | float)]
    return max(numbers, default=0) - min(numbers, default=0)


def _is_within(first: object, second: object, gap: float) -> bool:
    if isinstance(first, int | float) and isinstance(second, int | float):
        return abs(first - second) <= gap
    return first == second
