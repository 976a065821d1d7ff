"""What one drawing of a page consists of, so that the next can send only what differs.

A page is Streamlit's own elements, and *parts*: our components, each with its data. While a slider moves, the elements
nearly always stay as they are. So `live` draws the page without Streamlit, checks that they did, and sends the parts
whose data changed.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


class NeedsRerun(Exception):
    """This drawing takes Streamlit itself."""


class Part(NamedTuple):
    """A component's data, and the number of the drawing in which it last changed."""

    data: dict[str, Any]
    stamp: int


@dataclass
class Outline:
    """One drawing, as it is being made or as it was."""

    visitor: str
    number: int  # it counts a tab's drawings
    earlier_parts: dict[str, Part]
    is_live: bool = False  # it is made without Streamlit
    open_folds: set[str] = field(default_factory=set)
    elements: list[object] = field(default_factory=list)  # every call that makes one, and the key of every part
    parts: dict[str, Part] = field(default_factory=dict)

    def stamped(self, key: str, data: dict[str, Any]) -> dict[str, Any]:
        """Note a part. Its data comes back with a stamp, by which the browser knows which of two versions is later."""
        earlier = self.earlier_parts.get(key)
        self.parts[key] = earlier if earlier and earlier.data == data else Part(data, self.number)
        self.elements.append(key)
        return self._sent(key)

    def changed_parts(self) -> list[dict[str, Any]]:
        return [self._sent(key) for key, part in self.parts.items() if part.stamp == self.number]

    def _sent(self, key: str) -> dict[str, Any]:
        data, stamp = self.parts[key]
        return data | {"part": {"key": key, "session": self.visitor, "stamp": stamp}}


current: ContextVar[Outline] = ContextVar("outline")


class _Noted:
    """Stands for ``st`` or one of its containers. Each call is noted, and passed on unless the drawing is live."""

    def __init__(self, real: Any) -> None:
        self.real = real

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._call, name)

    def _call(self, name: str, *arguments: Any, **options: Any) -> Any:
        outline = current.get()
        outline.elements.append([name, *(each for each in (*arguments, *options.values()) if not callable(each))])
        if name == "columns":
            count = arguments[0] if isinstance(arguments[0], int) else len(arguments[0])
            return [
                _Noted(each)
                for each in ([None] * count if outline.is_live else self.real.columns(*arguments, **options))
            ]
        made = None if outline.is_live else getattr(self.real, name)(*arguments, **options)
        return _Noted(made) if outline.is_live or isinstance(made, DeltaGenerator) else made

    def __enter__(self) -> None:
        if self.real is not None:
            self.real.__enter__()

    def __exit__(self, *error: object) -> None:
        if self.real is not None:
            self.real.__exit__(*error)


here = cast(DeltaGenerator, _Noted(st))  # to use in place of ``st``, for all that is on a page while a slider moves


def fold(where: DeltaGenerator, title: str) -> DeltaGenerator | None:
    """A container if the fold is open, else None. Opening or closing one makes Streamlit draw the page again."""
    outline, expander = current.get(), where.expander(title, key=f"fold.{title}", on_change="rerun")
    if not outline.is_live and cast(_Noted, expander).real.open:
        outline.open_folds.add(title)
    return expander if title in outline.open_folds else None


def has_widget(key: str) -> bool:
    """Whether the last drawing had one of Streamlit's widgets."""
    return current.get().is_live or key in st.session_state  # if not, a live drawing differs anyway


def need_streamlit() -> None:
    """Call this before using ``st`` itself."""
    if current.get().is_live:
        raise NeedsRerun
