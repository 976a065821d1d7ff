"""Property induction: the read weights every location by a likelihood."""

from typing import TypeVar

from sdm_core import ui
from sdm_core.datasets.mammals import ANIMALS
from sdm_core.experiments import argument, induction, people
from sdm_core.experiments._shared.induction_task import InductionSettings
from sdm_core.explorer import catalogue
from sdm_core.explorer.catalogue import R
from sdm_core.figures import induction as figures
from sdm_core.figures import rating_form
from sdm_core.ui import ratings_panel

MODEL = r"""
A **hypothesis** $h$ is the set of animals that have the property: a word of ten bits. Under **weak sampling** the
likelihood of $n$ examples is 1 if $h$ holds them all. Under **strong sampling** they were drawn from $h$, so it is
$1/|h|^n$. That is the **size principle**: each further example favours smaller sets.

The **mutation** prior lets the property flip along a branch of length $t$ with probability $(1 - e^{-2\lambda t})/2$
(after Kemp & Tenenbaum 2009). The **cluster** prior gives a union of $k \le 3$ branches the weight $\varphi^{-k}$
(after Sanjana & Tenenbaum 2003).

The memory stores $K$ hypotheses drawn from the prior, its **exemplars**, each at its own address. A read weights each
location by the likelihood of its address. An eleventh data bit says whether a hypothesis is all ten animals.

An answer's **score** is its correlation with exact Bayes over the ten animals. Where exact Bayes gives them all the
same probability there is nothing to correlate, and the score is 1 minus twice the mean error.
"""


S = TypeVar("S", bound=InductionSettings)


def more_settings(screen: ui.Screen[S, R]) -> None:
    """The folded settings, without the parameter of the prior that is not in use."""
    screen.more("penalty" if screen.settings.prior == "mutation" else "rate")


@ui.draws(catalogue.ARGUMENT)
def draw_argument(screen: ui.Screen[argument.Settings, argument.Result]) -> None:
    screen.controls("sampling", "prior", "locations")
    screen.presets(argument.PRESETS)
    more_settings(screen)
    screen.on("animal", lambda now, row: now.with_one_more(ANIMALS[int(row)]))
    screen.show(figures.tree(screen.run()))
    screen.say()
    screen.maths(MODEL)


@ui.draws(catalogue.INDUCTION)
def draw_induction(screen: ui.Screen[induction.Settings, induction.Result]) -> None:
    screen.controls("arguments", "runs", "prior")
    screen.presets(induction.PRESETS)
    more_settings(screen)
    screen.show(*figures.by_locations(screen.run()))
    screen.say()
    screen.maths(MODEL)


@ui.draws(catalogue.PEOPLE)
def draw_people(screen: ui.Screen[people.Settings, people.Result]) -> None:
    screen.controls("sampling", "prior")
    ratings_panel.rated_arguments(screen)
    more_settings(screen)
    screen.on("rate", lambda now, choice: now.with_rating(*rating_form.chosen(int(choice))), replaces=["own_ratings"])
    result = screen.run()
    if screen.settings.ratings:
        screen.show(*figures.ratings(result))
        screen.say()
    else:
        screen.show(rating_form.form(result))
        screen.say()
        if fold := screen.fold("The two models on all the standard arguments", screen.stage):
            screen.show(*figures.ratings(result), where=fold)
    screen.maths(MODEL)


ui.page(draw_argument, draw_induction, draw_people)
