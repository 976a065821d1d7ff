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
from sdm_core.explorer.session import Session
from sdm_core.figures.chart import Chart
from sdm_core.figures.drawing import Drawing
from sdm_core.ui import components


def panel(session: Session, name: str) -> DeltaGenerator:
    """Draw what needs no result, and return the place for the rest."""
    settings = session.get(name)
    keep, take = st.container(border=True).columns(2, gap="medium")
    with keep:
        if query := links.query(settings):
            st.caption("A link to exactly this view")
            st.code(f"{st.context.url}?{query}", language=None)
        else:
            components.notes(
                "no link", ("note", "This work is too large for a link. Save it as a file, and share that.")
            )
        everything = list((session.settings | {name: settings}).values())
        _download("Save all my work", lambda: saved_work.dumps(everything, name), "sdm-work.json", "application/json")
        _open(session)
    with take:
        place, script = st.container(), st.expander("The same in Python", key="snippet", on_change="rerun")
        if script.open and len(code := exports.snippet(settings)) < 20_000:
            script.code(code)
        if script.open:
            with script:
                _download("Download the script", lambda: exports.snippet(settings), f"sdm_{name}.py", "text/x-python")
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


def _open(session: Session) -> None:
    """The uploader is replaced once its file is read, so that a file is opened only once."""
    upload = st.file_uploader(
        "Open saved work", key=f"open#{session.uploads}", max_upload_size=saved_work.MAX_BYTES // 10**6
    )
    if upload is None:
        return
    session.uploads += 1
    try:
        saved = saved_work.loads(upload.getvalue())
    except InputError as error:
        session.notice = "problem", f"The file was not opened, and your work is as it was. {error}"
    else:
        for settings in saved.views.values():
            session.replace(settings)
        session.show(saved.shown)
        session.notice, session.panel = ("good", "Opened. On each page, Undo brings back what was there."), None
    st.rerun()
