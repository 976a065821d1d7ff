"""Streamlit's AppTest runs a script and not an ``st.App``. This one draws the page that the link names."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import streamlit as st

from sdm_core import ui
from sdm_core.explorer.catalogue import PAGE_OF

page = PAGE_OF[st.query_params["view"]]
ui.visit(SimpleNamespace(title=page.title, run=lambda: runpy.run_path(str(Path(__file__).parents[1] / page.script))))
