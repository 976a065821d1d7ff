"""SDM Explorer. Start it with ``streamlit run app.py``."""

import streamlit as st

from sdm_core import ui
from sdm_core.explorer.catalogue import PAGES


def main() -> None:
    pages = [
        st.Page(page.script, title=page.title, url_path=page.path or None, default=not page.path) for page in PAGES
    ]
    ui.visit(st.navigation(pages, position="top"))


app = st.App(main, lifespan=ui.lifespan, routes=ui.ROUTES)
