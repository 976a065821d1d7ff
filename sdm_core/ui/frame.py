"""What surrounds every view: the visit's state, the header, notices and panels."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from html import escape
from typing import Any, NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from sdm_core.errors import InputError
from sdm_core.explorer import links
from sdm_core.explorer.catalogue import PAGE_OF, PAGES, VIEWS, Page, R, S, View, view_name
from sdm_core.explorer.glossary import GLOSSARY
from sdm_core.explorer.session import Session, default
from sdm_core.model import plain_errors
from sdm_core.ui import components, lesson_card, share_panel
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import button, row
from sdm_core.ui.running import Stopped
from sdm_core.ui.screen import Screen

_channel: ContextVar[Channel] = ContextVar("channel")
_BUG = "Something went wrong here. Your work is kept, and Undo takes back the last change."


def visit(chosen: StreamlitPage) -> None:
    """Take in what the visitor did, and then draw the page that `st.navigation` chose."""
    page = next(page for page in PAGES if page.title == chosen.title)
    st.set_page_config(f"{page.title} · SDM Explorer", components.asset("icon.svg"), "wide")
    if "session" not in st.session_state:
        st.session_state.session = _arrive(page)
    session: Session = st.session_state.session
    with session.lock:  # Streamlit may start a run while the last one is still winding down
        channel = Channel(session, page)
        try:
            channel.receive()
        except Exception:
            logging.getLogger(__name__).exception("An event failed")
            session.notice = "problem", _BUG
        if session.going_to and PAGE_OF[session.going_to] != page:
            st.switch_page(PAGE_OF[session.going_to].script)
        session.going_to = None
        if session.page != page:
            session.page = page
            session.forget_refusals()
        _channel.set(channel)
        chosen.run()
        channel.answer()


def _arrive(page: Page) -> Session:
    session = Session()
    if parameters := links.ours(st.query_params.to_dict()):
        try:
            settings = links.from_parameters(parameters, page.views[0].name)
        except InputError as error:
            session.notice = "problem", f"The link was not opened. {error}"
        else:
            session.linked = view_name(settings)
            session.replace(settings)
            session.show(session.linked)
    return session


class Script(NamedTuple):
    """A view, and the function that draws it."""

    view: View[Any, Any]
    draw: Callable[[Screen[Any, Any]], None]


def draws(view: View[S, R]) -> Callable[[Callable[[Screen[S, R]], None]], Script]:
    """Mark the function that draws a view, for `page`."""
    return lambda draw: Script(view, draw)


def page(*scripts: Script) -> None:
    """Draw the view that is open, given a script for each of the page's views."""
    channel = _channel.get()
    session, name = channel.session, channel.session.view_on(channel.page)
    view, draw = {script.view.name: script for script in scripts}[name]
    _header(session, channel.page, name, view.introduction)
    above = st.container(key="above")
    with above:
        if session.notice:
            components.notes("notice", session.notice, reveal=session.notice[0] == "problem")
        exports = share_panel.panel(session, name) if session.panel == "share" else None
    screen = Screen(channel, view, above)
    try:
        with plain_errors():
            with screen.side:
                lesson_card.card(session, name)
            draw(screen)
    except Stopped:
        pass
    except InputError as error:
        screen.say(("problem", str(error)))
    except Exception:
        logging.getLogger(__name__).exception("A view failed")
        screen.say(("problem", _BUG))
    if fold := screen.fold("Words and symbols", screen.stage):
        fold.markdown(GLOSSARY)
    if exports and screen.result:
        with exports:
            share_panel.results(screen.result, screen.figures)


def _header(session: Session, page: Page, name: str, introduction: str) -> None:
    def toggle_share(_: Any) -> None:
        session.panel = None if session.panel == "share" else "share"

    def reset(_: Any) -> None:
        session.forget_refusals()
        session.replace(default(name))

    def open_view(view: str, _: Any) -> None:
        session.show(view)
        session.forget_refusals()
        session.panel = None if session.panel == "import" else session.panel

    session.handlers |= {f"view.{view.name}": partial(open_view, view.name) for view in page.views}
    session.handlers |= {
        "undo": lambda _: session.step_back(page),
        "redo": lambda _: session.step_forward(page),
        "reset": reset,
    }
    refused = any(field.error for key, field in session.fields.items() if key.startswith(f"{name}."))
    session.handlers |= {"share": toggle_share, "lesson": lambda _: lesson_card.toggle(session)}
    tabs = row(button(f"view.{view.name}", view.label, pressed=view.name == name) for view in page.views)
    tools = [
        button("undo", "Undo", enabled=refused or bool(session.undo.get(page.path))),
        button("redo", "Redo", enabled=bool(session.redo.get(page.path))),
        button("reset", "Reset", enabled=refused or session.get(name) != default(name)),
        button("share", "Share and save", pressed=session.panel == "share"),
        button("lesson", "Lesson", pressed=session.touring),
    ]
    question = f"<h1>{escape(VIEWS[name].question)}</h1>"
    parts = (
        (f'<nav aria-label="Views">{tabs}</nav>', row(tools), question)
        if len(page.views) > 1
        else (question, row(tools))
    )
    components.markup("header", f'<div class="sdm-header">{"".join(parts)}<p>{escape(introduction)}</p></div>')
