"""The introduction."""

from sdm_core import ui
from sdm_core.experiments import introduction
from sdm_core.explorer import catalogue


@ui.draws(catalogue.INTRODUCTION)
def draw_introduction(screen: ui.Screen[introduction.Settings, introduction.Result]) -> None:
    screen.run()
    screen.say()


ui.page(draw_introduction)
