"""The few components that Streamlit's own are too slow or too limited for. Their JavaScript is in ``web/``."""

import mimetypes
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from functools import cache
from html import escape
from importlib.metadata import version
from importlib.resources import files
from typing import Any, Literal, TypeAlias, TypedDict, Unpack
from urllib.parse import urlsplit

import streamlit as st
from streamlit import runtime

from sdm_core.explorer.catalogue import Page
from sdm_core.explorer.room import is_loopback
from sdm_core.figures.chart import Chart
from sdm_core.figures.drawing import Drawing
from sdm_core.ui import outline
from sdm_core.ui.network import student_urls

Level: TypeAlias = Literal["note", "good", "problem"]
PLOTLY_FILE = f"sdm-plotly-{version('plotly')}.js"


@cache
def asset(name: str) -> str:
    """The text of a file in ``web/``."""
    return (files("sdm_core.ui") / "web" / name).read_text("utf-8")


@cache
def _component(scripts: tuple[str, ...], style: str | None, is_part: bool, server: int) -> Any:
    """Several scripts are joined into one module. Each server has its own registry of components."""
    module = "".join(asset(f"{script}.js") for script in scripts)
    if is_part:
        module = module.replace("export default ", "const render = ") + asset("part.js")
    name = f"sdm_{'_'.join(scripts)}_{bool(style)}"
    return st.components.v2.component(name, js=module, css=asset(style) if style else None, isolate_styles=False)


def mount(script: str | tuple[str, ...], key: str, data: dict[str, Any], style: str | None = None) -> None:
    """Place a component on the page, as one of its parts."""
    drawing = outline.current.get()
    stamped = drawing.stamped(key, data)
    if not drawing.is_live:
        scripts = (script,) if isinstance(script, str) else script
        _component(scripts, style, True, id(runtime.get_instance()))(key=key, data=stamped)


def mount_channel(key: str, data: dict[str, Any] | None, style: str | None = None, **options: Any) -> Any:
    """Place one end of the channel on the page, and return what it last sent."""
    return _component(("storage", "channel"), style, False, id(runtime.get_instance()))(key=key, data=data, **options)


def markup(key: str, html: str) -> None:
    """Trusted HTML: any text in it must already be escaped."""
    mount("markup", key, {"html": html})


def figure(key: str, shown: Chart | Drawing, framing: int = 0, replays: int = 0) -> None:
    """Place a chart or a drawing on the page.

    A chart keeps its zoom while ``framing`` stays the same. A figure that has a film plays it when ``replays`` changes.
    """
    playing = {"film": asdict(shown.film) if shown.film else None, "replay": replays}
    if isinstance(shown, Chart):
        about = {"title": shown.title, "framing": framing, "library": PLOTLY_FILE}
        mount(("plotly", "player", "chart"), f"{key}.chart", shown.spec() | about | playing)
    elif shown.film:
        mount(("player", "markup"), f"{key}.film", {"html": shown.html()} | playing)
    else:
        markup(f"{key}.drawing", shown.html())


def notes(key: str, *lines: tuple[Level, str], reveal: bool = False) -> None:
    """Sentences as plain text, each with its level. With ``reveal``, they are scrolled into view."""
    paragraphs = "".join(
        f'<p class="sdm-note {level}" role="{"alert" if level == "problem" else "status"}">{escape(text)}</p>'
        for level, text in lines
    )
    markup(key, f'<div class="{"sdm-reveal" if reveal else ""}">{paragraphs}</div>')


def copyable(key: str, caption: str, text: str) -> None:
    """A text with a Copy button. Streamlit's own needs https, which a class on a local network does not have."""
    copy = row([f'<button data-copy aria-label="Copy the {key}">Copy</button>'], caption)
    markup(key, f'<div class="sdm-copy">{copy}<code>{escape(text)}</code></div>')


class ButtonLooks(TypedDict, total=False):
    """How a button looks. Only a switch has ``pressed``."""

    pressed: bool
    primary: bool
    enabled: bool
    once: bool  # a double click counts as one
    hint: str  # shown to a pointer that rests on it


def button(event: str, label: str, value: str = "", **looks: Unpack[ButtonLooks]) -> str:
    """The markup of a button that sends ``event``."""
    attributes = [f'data-send="{escape(event)}"']
    if value:
        attributes.append(f'data-value="{escape(value)}"')
    if "hint" in looks:
        attributes.append(f'title="{escape(looks["hint"])}"')
    if looks.get("once"):
        attributes.append("data-once")
    if "pressed" in looks:
        attributes.append(f'aria-pressed="{"true" if looks["pressed"] else "false"}"')
    if looks.get("primary"):
        attributes.append('class="primary"')
    if not looks.get("enabled", True):
        attributes.append("disabled")
    return f"<button {' '.join(attributes)}>{escape(label)}</button>"


def menu(event: str, label: str, options: Mapping[str, str], chosen: str = "") -> str:
    """The markup of a list that sends the key of what is chosen in it. Only a screen reader says the ``label``."""
    items = "".join(
        f'<option value="{escape(key)}"{" selected" if key == chosen else ""}>{escape(text)}</option>'
        for key, text in options.items()
    )
    return f'<select data-enter="{escape(event)}" aria-label="{escape(label)}">{items}</select>'


def entry(event: str, label: str, text: str, longest: int = 1000) -> str:
    """The markup of a box that sends its text on Enter, or when it is left."""
    named = f'data-enter="{escape(event)}" aria-label="{escape(label)}"'
    return f'<input {named} value="{escape(text)}" maxlength="{longest}">'


def text_box(event: str, label: str, text: str, longest: int, rows: int = 2, placeholder: bool = True) -> str:
    """The same for several lines. It sends them on Ctrl+Enter, or when it is left."""
    named = f'aria-label="{escape(label)}" placeholder="{escape(label) if placeholder else ""}"'
    size = f'rows="{rows}" maxlength="{longest}"'
    return f'<textarea data-enter="{escape(event)}" {named} {size}>{escape(text)}</textarea>'


def row(buttons: Iterable[str], caption: str = "", after: str = "") -> str:
    """The markup of some buttons in a row that wraps, with any words before and after them."""
    first, last = (f"<span>{escape(text)}</span>" if text else "" for text in (caption, after))
    return f'<div class="sdm-buttons">{first}{"".join(buttons)}{last}</div>'


def download(label: str, build: Callable[[], str | bytes], file_name: str) -> None:
    """A button for a file that is built only when it is pressed."""
    mime = mimetypes.guess_type(file_name)[0] or "application/octet-stream"
    st.download_button(label, build, file_name, mime, on_click="ignore", size="small")


def server_address(page: Page) -> str:
    """The app's address for links, without a slash at the end. At the server's own keyboard, it is the room's."""
    reached_as = (st.context.url or "").rstrip("/").removesuffix(f"/{page.path}")
    in_the_room = student_urls() if is_loopback(urlsplit(reached_as).hostname or "") else []
    return in_the_room[0] if in_the_room else reached_as
