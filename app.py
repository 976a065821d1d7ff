"""SDM Explorer. Start it with ``streamlit run app.py``."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from sdm_core import ui
from sdm_core.explorer.catalogue import PAGES


def main() -> None:
    chapters: dict[str, list[StreamlitPage]] = {}
    for page in PAGES:
        entry = st.Page(page.script, title=page.title, url_path=page.path or None, default=not page.path)
        chapters.setdefault(page.chapter, []).append(entry)
    ui.visit(st.navigation(chapters, position="top"))


app = st.App(main, lifespan=ui.lifespan, routes=ui.ROUTES)
