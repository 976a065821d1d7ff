"""Property induction: the read weights every location by a likelihood."""

from sdm_core import ui
from sdm_core.datasets.mammals import ANIMALS
from sdm_core.figures import induction as figures
from sdm_core.ui import importer

MODEL = r"""
A **hypothesis** $h$ is the set of animals that have the property: a word of ten bits. Under **weak sampling** the
likelihood of $n$ examples is 1 if $h$ holds them all. Under **strong sampling** they were drawn from $h$, so it is
$1/|h|^n$. That is the **size principle**: each further example favours smaller sets.

The **mutation** prior lets the property flip along a branch of length $t$ with probability $(1 - e^{-2\lambda t})/2$
(after Kemp & Tenenbaum 2009). The **cluster** prior gives a union of $k \le 3$ branches the weight $\varphi^{-k}$
(after Sanjana & Tenenbaum 2003).

The memory stores $K$ hypotheses drawn from the prior, its **exemplars**, each at its own address. A read weights each
location by the likelihood of its address. An eleventh data bit says whether a hypothesis is all ten animals.
"""


def prior(screen: ui.Screen) -> None:
    screen.controls("prior", "rate" if screen.settings.prior == "mutation" else "penalty")


def argument(screen: ui.Screen) -> None:
    """A hypothesis is a set of animals that might have some property. The examples rule out some sets, and the prior
    favours sets of close relatives."""
    screen.controls("sampling")
    prior(screen)
    screen.controls("locations")
    screen.presets(
        {
            "One cow": {"examples": ("cow",)},
            "Three cows": {"examples": ("cow",) * 3},
            "Diverse examples": {"examples": ("cow", "squirrel", "seal")},
            "Too few locations": {"locations": 16},
        }
    )
    screen.more("rate", "penalty")
    screen.on("animal", lambda now, row: now.with_one_more(ANIMALS[int(row)]))
    screen.show(figures.tree(screen.run()))
    screen.say()
    screen.maths(MODEL)


def induction(screen: ui.Screen) -> None:
    """The memory against exact Bayes on many arguments. With 1,024 locations, every set of animals has its own."""
    screen.controls("arguments", "runs")
    prior(screen)
    screen.presets({"Tiny memories": {"locations": (8, 16, 32, 64, 128)}})
    screen.more("rate", "penalty")
    screen.show(*figures.by_locations(screen.run()))
    screen.say()
    screen.maths(MODEL)


def people(screen: ui.Screen) -> None:
    """Have a class rate arguments such as “cows and rhinos have it, so horses do”, and load the ratings. A model that
    ignored the premises would rank them all alike."""
    importer.rated_arguments(screen)
    screen.controls("sampling")
    prior(screen)
    screen.more("rate", "penalty")
    screen.show(*figures.ratings(screen.run()))
    screen.say()
    screen.maths(MODEL)


ui.page(argument, induction, people)
