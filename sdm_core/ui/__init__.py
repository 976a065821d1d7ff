"""The app's frame, controls and state: the only part of the package that imports Streamlit."""

from sdm_core.ui import live, server
from sdm_core.ui.frame import draws, page, visit
from sdm_core.ui.screen import Screen
from sdm_core.ui.server import lifespan

ROUTES = [live.ROUTE, *server.ROUTES]

__all__ = ["ROUTES", "Screen", "draws", "lifespan", "page", "visit"]
