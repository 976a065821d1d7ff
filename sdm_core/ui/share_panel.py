"""The panel "Share and save". Files are built only when their button is pressed."""

from functools import partial
from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sdm_core.experiments._shared.sweeping import table_of
from sdm_core.explorer import exports, links, saved_work
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS
from sdm_core.explorer.report import report
from sdm_core.explorer.session import Notice
from sdm_core.ui import components, notices
from sdm_core.ui.channel import Channel
from sdm_core.ui.screen import Screen
from sdm_core.ui.tab import Tab
from sdm_core.ui.uploading import SAVED_WORK, open_once

_LONGEST_SCRIPT_SHOWN = 20_000
_OPENED = Notice("good", "Opened. On each page, Undo brings back what was there.")


def panel(channel: Channel, name: str) -> DeltaGenerator:
    """Draw what needs no result, and return the place for the rest."""
    tab = channel.tab
    settings, comparisons = tab.session.get(name), tab.session.comparisons(name)
    page_address = f"{components.server_address(PAGE_OF[name])}/{PAGE_OF[name].path}"
    keep, take = st.container(border=True).columns(2, gap="medium")
    with keep:
        if query := links.query(settings, comparisons):
            components.copyable("link", "A link to exactly this view", f"{page_address}?{query}")
        else:
            components.notes(
                "no link", ("note", "This work is too large for a link. Save it as a file, and share that.")
            )
        components.download("Save all my work", tab.session.saved, "sdm-work.json")
        open_once(channel, "Open saved work", SAVED_WORK, partial(_open, tab))
    with take:
        place, script = st.container(), st.expander("The same in Python", key="snippet", on_change="rerun")
        if script.open:
            with script:
                if len(code := exports.snippet(settings, comparisons)) < _LONGEST_SCRIPT_SHOWN:
                    components.copyable("script", "A script that gives the same table", code)
                components.download("Download the script", lambda: code, f"sdm_{name}.py")
        if query:
            _embedding(f"{page_address}?{query}", name)
        _in_this_browser(tab)
    return place


def results(screen: Screen[Any, Any]) -> None:
    """Draw the exports of a view that has been drawn whole."""
    name, result = screen.name, screen.result
    assert result

    def table() -> bytes:
        pinned = {run.pin: run.table for run in screen.pinned if run.table is not None}
        return exports.table_csv(exports.with_pins(result, pinned))

    def page() -> str:
        return report(result, screen.figures, screen.compared, screen.swept, screen.sweep_summary)

    with st.container(horizontal=True):
        components.download("Table as CSV", table, f"sdm-{name}.csv")
        if screen.swept:
            components.download(
                "Sweep as CSV", lambda: exports.table_csv(table_of(screen.swept)), f"sdm-{name}-sweep.csv"
            )
        components.download("Report as HTML", page, f"sdm-{name}.html")
    components.mount(("saving", "export"), "export", {"titles": [figure.title for figure in screen.figures]})


def _open(tab: Tab, saved: saved_work.SavedWork) -> None:
    views = list(saved.views.values())
    tab.session.open(views, saved.shown, "Opening this file", _OPENED, saved.comparisons, saved.course)
    tab.panel = None


def _embedding(address: str, name: str) -> None:
    if (fold := st.expander("Embed in a slide or a page", key="embedding", on_change="rerun")).open:
        source, title = escape(f"{address}&embed=true"), escape(VIEWS[name].question)
        code = f'<iframe src="{source}" title="{title}" width="800" height="450" style="border: 0"></iframe>'
        with fold:
            components.copyable("iframe code", "The figure, its main control and its sentence", code)


def _in_this_browser(tab: Tab) -> None:
    """The work of other tabs and earlier visits, and the button that erases all of it."""
    caption = "" if tab.storage_problem else "This browser keeps your work until you erase it."
    heading = "<small>From other tabs and earlier visits</small>" if tab.earlier else ""
    forget = components.row([notices.forget_button(tab)], caption)
    components.markup("earlier", forget + heading + notices.earlier_list(tab.earlier))
