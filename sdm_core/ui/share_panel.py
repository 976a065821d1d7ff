"""The panel "Share and save". Files are built only when their button is pressed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sdm_core.errors import InputError
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.experiments._shared.sweeping import table_of
from sdm_core.explorer import exports, links, saved_work
from sdm_core.explorer.budget import check_budget, key_for
from sdm_core.explorer.catalogue import VIEWS, view_name
from sdm_core.explorer.report import report
from sdm_core.explorer.session import Notice
from sdm_core.ui import components, notices, running
from sdm_core.ui.screen import Screen
from sdm_core.ui.tab import Tab

_LONGEST_SCRIPT_SHOWN = 20_000
_OPENED = Notice("good", "Opened. On each page, Undo brings back what was there.")


def panel(tab: Tab, name: str) -> DeltaGenerator:
    """Draw what needs no result, and return the place for the rest."""
    settings, comparisons = tab.session.get(name), tab.session.comparisons(name)
    keep, take = st.container(border=True).columns(2, gap="medium")
    with keep:
        if query := links.query(settings, comparisons):
            components.copyable("link", "A link to exactly this view", f"{st.context.url}?{query}")
        else:
            components.notes(
                "no link", ("note", "This work is too large for a link. Save it as a file, and share that.")
            )
        _download("Save all my work", tab.session.saved, "sdm-work.json", "application/json")
        _open(tab)
    with take:
        place, script = st.container(), st.expander("The same in Python", key="snippet", on_change="rerun")
        if script.open:
            with script:
                if len(code := exports.snippet(settings, comparisons)) < _LONGEST_SCRIPT_SHOWN:
                    components.copyable("script", "A script that gives the same table", code)
                _download("Download the script", lambda: code, f"sdm_{name}.py", "text/x-python")
        _in_this_browser(tab)
    return place


def results(screen: Screen[Any, Any]) -> None:
    """Draw the exports of a view that has been drawn whole."""
    name, result, tab = screen.name, screen.result, screen.tab
    assert result

    def table() -> bytes:
        pinned = {run.pin.letter: _result_of(tab, run.pin.settings) for run in screen.pinned if not run.problem}
        return exports.table_csv(exports.with_pins(result, pinned))

    def page() -> str:
        return report(result, screen.figures, screen.compared, screen.swept, screen.sweep_summary)

    with st.container(horizontal=True):
        _download("Table as CSV", table, f"sdm-{name}.csv", "text/csv")
        if screen.swept:
            _download(
                "Sweep as CSV", lambda: exports.table_csv(table_of(screen.swept)), f"sdm-{name}-sweep.csv", "text/csv"
            )
        _download("Report as HTML", page, f"sdm-{name}.html", "text/html")
    components.mount("export", "export", {"titles": [figure.title for figure in screen.figures]})


def _result_of(tab: Tab, settings: BaseSettings) -> BaseResult[Any]:
    run = partial(VIEWS[view_name(settings)].run, settings)
    return running.wait_for(tab, key_for(settings, tab.token), check_budget(settings), run)


def _download(label: str, build: Callable[[], str | bytes], file_name: str, mime: str) -> None:
    st.download_button(label, build, file_name, mime, on_click="ignore", size="small")


def _open(tab: Tab) -> None:
    """The uploader is replaced once its file is read, so that a file is opened only once."""
    upload = st.file_uploader("Open saved work", key=f"open#{tab.uploads}")
    if upload is None:
        return
    tab.uploads += 1
    try:
        saved = saved_work.loads(upload.getvalue())
        tab.session.open(list(saved.views.values()), saved.shown, "Opening this file", _OPENED, saved.comparisons)
    except InputError as error:
        tab.session.notice = Notice("problem", f"The file was not opened, and your work is as it was. {error}")
    else:
        tab.panel = None
    st.rerun()


def _in_this_browser(tab: Tab) -> None:
    """The work of other tabs and earlier visits, and the button that erases all of it."""
    caption = "" if tab.storage_problem else "This browser keeps your work until you erase it."
    heading = "<small>From other tabs and earlier visits</small>" if tab.earlier else ""
    forget = components.row([notices.forget_button(tab)], caption)
    components.markup("earlier", forget + heading + notices.earlier_list(tab.earlier))
