"""The app's frame, controls and state: the only part of the package that imports Streamlit."""

from sdm_core.ui.frame import page, visit
from sdm_core.ui.server import ROUTES, lifespan
from sdm_core.ui.view import View

__all__ = ["ROUTES", "View", "lifespan", "page", "visit"]
