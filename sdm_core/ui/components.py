"""The few components that Streamlit's own are too slow or too limited for. Their JavaScript is in ``web/``."""

from collections.abc import Iterable
from functools import cache
from html import escape
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import streamlit as st
from streamlit import runtime

from sdm_core.figures.chart import Chart
from sdm_core.figures.drawing import Drawing

PLOTLY_FILE = f"sdm-plotly-{version('plotly')}.js"


@cache
def asset(name: str) -> str:
    return (files("sdm_core.ui") / "web" / name).read_text("utf-8")


@cache
def _component(script: str, style: str | None, server: int) -> Any:
    """Each server has its own registry of components."""
    css = asset(style) if style else None
    return st.components.v2.component(
        f"sdm_{script}_{bool(style)}", js=asset(f"{script}.js"), css=css, isolate_styles=False
    )


def mount(script: str, key: str, data: dict[str, Any] | None, style: str | None = None, **options: Any) -> Any:
    return _component(script, style, id(runtime.get_instance()))(key=key, data=data, **options)


def markup(key: str, html: str) -> None:
    """Trusted HTML: any text in it must already be escaped."""
    mount("markup", key, {"html": html})


def figure(key: str, shown: Chart | Drawing) -> None:
    if isinstance(shown, Drawing):
        markup(f"{key}.drawing", shown.html())
    else:
        mount("chart", f"{key}.chart", shown.spec() | {"title": shown.title, "library": PLOTLY_FILE})


def notes(key: str, *lines: tuple[str, str], reveal: bool = False) -> None:
    """Sentences as plain text, each with its level: "note", "good" or "problem"."""
    shown = (
        f'<p class="sdm-note {level}" role="{"alert" if level == "problem" else "status"}">{escape(text)}</p>'
        for level, text in lines
    )
    markup(key, f'<div class="{"sdm-reveal" * reveal}">{"".join(shown)}</div>')


def button(event: str, label: str, *, pressed: bool | None = None, primary: bool = False, enabled: bool = True) -> str:
    state = ("" if pressed is None else f' aria-pressed="{str(pressed).lower()}"') + ' class="primary"' * primary
    return f'<button data-send="{escape(event)}"{state}{" disabled" * (not enabled)}>{escape(label)}</button>'


def row(buttons: Iterable[str], caption: str = "") -> str:
    return f'<div class="sdm-buttons">{f"<span>{escape(caption)}</span>" * bool(caption)}{"".join(buttons)}</div>'
