"""What surrounds every view: the tab's state, the header, notices and panels."""

import logging
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from html import escape
from typing import Any, NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from sdm_core.errors import InputError
from sdm_core.explorer import links
from sdm_core.explorer.catalogue import PAGE_OF, PAGES, VIEWS, Page, R, S, View, default
from sdm_core.explorer.glossary import GLOSSARY
from sdm_core.explorer.lessons import lesson_file, playing, shelf
from sdm_core.explorer.lessons.lesson import Lesson
from sdm_core.explorer.session import Notice
from sdm_core.model import plain_errors
from sdm_core.ui import components, lesson_card, lesson_editor, notices, panels, pins, running, share_panel, sweep_panel
from sdm_core.ui.channel import BUG, Channel
from sdm_core.ui.components import button, row
from sdm_core.ui.embedded import EmbeddedScreen
from sdm_core.ui.live import TABS
from sdm_core.ui.outline import NeedsRerun, here
from sdm_core.ui.screen import Screen
from sdm_core.ui.tab import Tab

_channel: ContextVar[Channel] = ContextVar("channel")


def visit(chosen: StreamlitPage) -> None:
    """Take in what the visitor did, and then draw the page that `st.navigation` chose."""
    page = next(page for page in PAGES if page.title == chosen.title)
    st.set_page_config(f"{page.title} · SDM Explorer", components.asset("icon.svg"), "wide")
    st.logo(components.asset("logo.svg"))
    if "tab" not in st.session_state:
        st.session_state.tab = _arrive(page)
    tab: Tab = st.session_state.tab
    with tab.lock:  # Streamlit may start a run while the last one is still winding down
        if tab.page is not page:
            tab.page = page
            tab.forget_refusals()
            if PAGE_OF[tab.session.work.shown] is not page:
                tab.session.show(tab.session.work.view_on(page))
        channel = Channel(tab)
        channel.receive()
        if (wanted := PAGE_OF[tab.session.work.shown]) is not page:
            st.switch_page(wanted.script)
        _channel.set(channel)
        chosen.run()
    if channel.waiting_for:  # outside the lock, so that a click need not wait
        running.wait_for_news(channel.waiting_for)
        st.rerun()


def _arrive(page: Page) -> Tab:
    tab = Tab()
    TABS[tab.token] = tab
    tab.page, tab.is_embedded = page, bool(st.context.is_embedded)
    tab.session.show(page.views[0].name)
    if parameters := links.ours((name, text) for name in st.query_params for text in st.query_params.get_all(name)):
        try:
            tab.link = _linked(parameters, page)
        except InputError as error:
            tab.session.notice = Notice("problem", f"The link was not opened. {error}")
        else:
            tab.open_link()
            tab.session.is_edited = False
    return tab


def _linked(parameters: dict[str, str], page: Page) -> links.Linked | Lesson:
    if "lesson" in parameters:
        return shelf.named(parameters["lesson"])
    if "lesson.z" in parameters:
        return lesson_file.from_packed(parameters["lesson.z"])
    return links.from_parameters(parameters, links.view_at(page.path))


class Script(NamedTuple):
    """A view, and the function that draws it."""

    view: View[Any, Any]
    draw: Callable[[Screen[Any, Any]], None]


def draws(view: View[S, R]) -> Callable[[Callable[[Screen[S, R]], None]], Script]:
    """Mark the function that draws a view, for `page`."""
    return lambda draw: Script(view, draw)


def page(*scripts: Script) -> None:
    """Draw the view that is open, given a script for each of the page's views."""
    channel, draw = _channel.get(), partial(_draw, scripts)
    draw(channel)
    channel.answer()
    channel.finish(draw)


def _draw(scripts: Sequence[Script], channel: Channel) -> None:
    tab = channel.tab
    view, draw = {script.view.name: script for script in scripts}[tab.session.work.shown]
    if not tab.is_embedded:
        _header(tab, channel.page, view)
    above = here.container(key="above")
    with above:
        notices.draw(tab)
        exports = share_panel.panel(channel, view.name) if tab.panel == "share" else None
        panel = st.container(key="panel", border=True) if tab.panel in panels.PANELS else None
    screen = (EmbeddedScreen if tab.is_embedded else Screen)(channel, view, above)
    with screen.side:
        _safely(screen, lambda _: lesson_card.card(tab))
    if playing.is_veiled(tab.session) and not tab.is_embedded:
        with screen.stage:
            lesson_card.veil()
    else:
        for part in draw, Screen.compare_with_pins, sweep_panel.draw:
            _safely(screen, part)
        if channel.page.chapter and not tab.is_embedded:
            _footer(screen)
    if panel:
        with panel:
            _safely(screen, lambda _: panels.draw(channel))
    if exports and screen.result and not channel.unfinished:
        with exports:
            share_panel.results(screen)


def _safely(screen: Screen[Any, Any], draw: Callable[[Screen[Any, Any]], None]) -> None:
    """Draw one part of a view. If it fails, say so, and leave the other parts to be drawn."""
    try:
        with plain_errors():
            draw(screen)
    except running.Stopped:
        pass
    except NeedsRerun:
        raise
    except InputError as error:
        screen.say(("problem", str(error)))
    except Exception:
        logging.getLogger(__name__).exception("A view failed")
        screen.say(BUG)


def _footer(screen: Screen[Any, Any]) -> None:
    if fold := screen.fold("Words and symbols", screen.stage):
        fold.markdown(GLOSSARY)
    views = list(VIEWS.values())
    following = views[(views.index(screen.view) + 1) % len(views)]
    label = f"Next: {following.question}" if PAGE_OF[following.name].chapter else "Back to the introduction"
    buttons = row([lesson_editor.add_button(screen.tab)]) + row([screen.link(f"{label} →", following)])
    with screen.stage:
        components.markup("next", f'<div class="sdm-next">{buttons}</div>')


def _header(tab: Tab, page: Page, view: View[Any, Any]) -> None:
    def open_view(name: str, _: object) -> None:
        tab.session.show(name)
        tab.forget_refusals()
        if tab.panel == "import":
            tab.panel = None

    question = f"<h1>{escape(view.question)}</h1>"
    tools = _tools(tab, page, view.name) if page.chapter else ""  # the introduction has nothing to undo or to save
    if len(page.views) > 1:
        tab.handlers |= {f"view.{each.name}": partial(open_view, each.name) for each in page.views}
        tabs = row(button(f"view.{each.name}", each.label, pressed=each is view) for each in page.views)
        top = f'<nav aria-label="Views">{tabs}</nav>{tools}{question}'
    else:
        top = question + tools
    opening = f'<div class="sdm-header" data-view="{view.name}">'
    components.markup("header", f"{opening}{top}<p>{escape(view.introduction)}</p></div>")


def _tools(tab: Tab, page: Page, view: str) -> str:
    def undo(_: object) -> None:
        if not tab.forget_refusals():
            tab.session.undo(page)

    def reset(_: object) -> None:
        tab.forget_refusals()
        tab.session.reset(view)

    def toggle_teaching(_: object) -> None:
        tab.panel = None if tab.panel in panels.TEACHING else "write"

    def toggle_lesson(_: object) -> None:
        tab.panel = tab.answer_shown = None
        tab.forget_refusals()
        playing.toggle(tab.session)

    session, refused = tab.session, tab.refused(view)
    history = session.work.histories.get(page)
    tab.handlers |= {"undo": undo, "redo": lambda _: tab.session.redo(page), "reset": reset}
    tab.handlers |= {"teach": toggle_teaching, "lesson": toggle_lesson}
    return row(
        [
            button("undo", "Undo", enabled=refused or bool(history and history.undo)),
            button("redo", "Redo", enabled=bool(history and history.redo)),
            button("reset", "Reset", enabled=refused or session.get(view) != default(view)),
            pins.pin_button(tab, view),
            tab.panel_button("share", "Share and save"),
            button("lesson", "Lesson", pressed=session.in_lesson),
            button(
                "teach", "Teach", pressed=tab.panel in panels.TEACHING, hint="Write a lesson, or read a class's answers"
            ),
        ]
    )
