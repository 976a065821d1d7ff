"""The panel "Share and save". Files are built only when their button is pressed."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sdm_core.errors import InputError
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.explorer import exports, links, saved_work
from sdm_core.explorer.catalogue import view_name
from sdm_core.explorer.report import report
from sdm_core.explorer.session import Notice
from sdm_core.figures.chart import Chart
from sdm_core.figures.drawing import Drawing
from sdm_core.ui import components, notices
from sdm_core.ui.tab import Tab

_LONGEST_SCRIPT_SHOWN = 20_000
_OPENED = Notice("good", "Opened. On each page, Undo brings back what was there.")


def panel(tab: Tab, name: str) -> DeltaGenerator:
    """Draw what needs no result, and return the place for the rest."""
    settings = tab.session.get(name)
    keep, take = st.container(border=True).columns(2, gap="medium")
    with keep:
        if query := links.query(settings):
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
                if len(code := exports.snippet(settings)) < _LONGEST_SCRIPT_SHOWN:
                    components.copyable("script", "A script that gives the same table", code)
                _download("Download the script", lambda: code, f"sdm_{name}.py", "text/x-python")
        _in_this_browser(tab)
    return place


def results(result: BaseResult[Any], figures: Sequence[Chart | Drawing]) -> None:
    """Draw the exports of a result."""
    name = view_name(result.settings)
    with st.container(horizontal=True):
        _download("Table as CSV", lambda: exports.table_csv(result.table()), f"sdm-{name}.csv", "text/csv")
        _download("Report as HTML", lambda: report(result, figures), f"sdm-{name}.html", "text/html")
    components.mount("export", "export", {"titles": [figure.title for figure in figures]})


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
        tab.session.open(list(saved.views.values()), saved.shown, "Opening this file", _OPENED)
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
