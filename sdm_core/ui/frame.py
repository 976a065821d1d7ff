"""What surrounds every view: the visit's state, the header, notices and panels."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from sdm_core.catalogue import PAGE_OF, PAGES, VIEWS, Page, name_of
from sdm_core.files import links
from sdm_core.glossary import GLOSSARY
from sdm_core.model import explain
from sdm_core.ui import components, take_away, tour
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import button, row
from sdm_core.ui.running import Stopped
from sdm_core.ui.state import Work, default
from sdm_core.ui.view import View

_channel: ContextVar[Channel] = ContextVar("channel")
_BUG = "Something went wrong here. Your work is kept, and Undo takes back the last change."


def visit(chosen: Any) -> None:
    """Take in what the visitor did, and then draw the page that `st.navigation` chose."""
    page = next(page for page in PAGES if page.title == chosen.title)
    st.set_page_config(f"{page.title} · SDM Explorer", components.asset("icon.svg"), "wide")
    if "work" not in st.session_state:
        st.session_state.work = _arrive(page)
    work: Work = st.session_state.work
    with work.lock:  # Streamlit may start a run while the last one is still winding down
        channel = Channel(work, page)
        try:
            channel.receive()
        except Exception:
            logging.getLogger(__name__).exception("An event failed")
            work.notice = "problem", _BUG
        if work.going_to and PAGE_OF[work.going_to] != page:
            st.switch_page(PAGE_OF[work.going_to].script)
        work.going_to = None
        if work.page != page:
            work.page = page
            work.forget_refusals()
        _channel.set(channel)
        chosen.run()
        channel.answer()


def _arrive(page: Page) -> Work:
    work = Work()
    if parameters := links.ours(st.query_params.to_dict()):
        try:
            settings = links.from_parameters(parameters, page.views[0].name)
        except ValueError as error:
            work.notice = "problem", f"The link was not opened. {error}"
        else:
            work.linked = name_of(settings)
            work.replace(settings)
            work.show(work.linked)
    return work


def page(*views: Callable[[View], None]) -> None:
    """Draw the view that is open. Each function is named after its view, and its docstring introduces it."""
    channel = _channel.get()
    work, name = channel.work, channel.work.view_on(channel.page)
    draw = next(view for view in views if view.__name__ == name)
    _header(work, channel.page, name, " ".join((draw.__doc__ or "").split()))
    above = st.container(key="above")
    with above:
        if work.notice:
            components.notes("notice", work.notice, reveal=work.notice[0] == "problem")
        exports = take_away.panel(work, name) if work.panel == "share" else None
    view = View(channel, name, above)
    try:
        with view.side:
            tour.card(work, name)
        draw(view)
    except Stopped:
        pass
    except ValueError as error:
        view.say(("problem", explain(error)))
    except Exception:
        logging.getLogger(__name__).exception("A view failed")
        view.say(("problem", _BUG))
    if fold := view.fold("Words and symbols", view.stage):
        fold.markdown(GLOSSARY)
    if exports and view.result:
        with exports:
            take_away.results(view.result, view.figures)


def _header(work: Work, page: Page, name: str, introduction: str) -> None:
    def toggle_share(_: Any) -> None:
        work.panel = None if work.panel == "share" else "share"

    def reset(_: Any) -> None:
        work.forget_refusals()
        work.replace(default(name))

    def open_view(view: str, _: Any) -> None:
        work.show(view)
        work.forget_refusals()
        work.panel = None if work.panel == "import" else work.panel

    work.handlers |= {f"view.{view.name}": partial(open_view, view.name) for view in page.views}
    work.handlers |= {"undo": lambda _: work.step_back(page), "redo": lambda _: work.step_forward(page), "reset": reset}
    refused = any(field.error for key, field in work.fields.items() if key.startswith(f"{name}."))
    work.handlers |= {"share": toggle_share, "lesson": lambda _: tour.toggle(work)}
    tabs = row(button(f"view.{view.name}", view.label, pressed=view.name == name) for view in page.views)
    tools = [
        button("undo", "Undo", enabled=refused or bool(work.undo.get(page.path))),
        button("redo", "Redo", enabled=bool(work.redo.get(page.path))),
        button("reset", "Reset", enabled=refused or work.get(name) != default(name)),
        button("share", "Share and save", pressed=work.panel == "share"),
        button("lesson", "Lesson", pressed=work.touring),
    ]
    question = f"<h1>{escape(VIEWS[name].question)}</h1>"
    parts = (
        (f'<nav aria-label="Views">{tabs}</nav>', row(tools), question)
        if len(page.views) > 1
        else (question, row(tools))
    )
    components.markup("header", f'<div class="sdm-header">{"".join(parts)}<p>{escape(introduction)}</p></div>')
