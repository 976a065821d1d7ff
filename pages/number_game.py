"""The number game: inference over words of 100 bits."""

from sdm_core import ui
from sdm_core.datasets.number_concepts import USUAL_EXAMPLES
from sdm_core.experiments import number_game, number_game_size
from sdm_core.explorer import catalogue
from sdm_core.figures import number_game as figures

MODEL = r"""
The game is after Tenenbaum (1999). A **hypothesis** $h$ is a set of the numbers 1 to 100: a word of 100 bits. Half of
the **prior** is shared equally by 33 rules: even, odd, squares, cubes, primes, multiples of 3 to 12, powers of 2 to 10,
and numbers ending in 1 to 9. The other half goes to the 5,050 intervals, in proportion to $|h|\,e^{-|h|/10}$.

The $n$ examples are drawn from $h$, so their **likelihood** is $1/|h|^n$ if it holds them all, and otherwise 0. **Exact
Bayes** weights every hypothesis by prior × likelihood, and adds up the share of those that hold a number.

**Importance sampling** draws $M$ hypotheses from the prior, its **exemplars**, and weights each by its likelihood.

The **memory** has $M$ rows, and is written with $K$ exemplars, each at its own address. A read weights each row by the
likelihood of its address. If the addresses are distinct draws **from the prior**, a write goes to the nearest, and a
row's counters record how often its hypothesis, or one like it, came up. So the memory and the sampler have as many
rows, but not as much experience: the memory has seen $K$ exemplars, and wastes no row on a repeat.

If the addresses are **uniform**, as in Abbott, Hamrick & Griffiths (2013), a write goes to the nearest five. A random
address holds about 50 numbers and is unlike any hypothesis, so its likelihood says little about what was written there.
That study has words of 10 and 14 bits. The number game, and locations from the prior, go beyond it.

An answer's **score** is its correlation with exact Bayes over the 100 numbers, and no answer scores 0. Where exact
Bayes gives all numbers the same probability, the score is 1 minus twice the mean error.
"""


@ui.draws(catalogue.NUMBER_GAME)
def draw_number_game(screen: ui.Screen[number_game.Settings, number_game.Result]) -> None:
    screen.controls("examples", "placement", "locations")
    clear = screen.button(
        "Clear the examples", lambda now: now.changed(examples=()), enabled=bool(screen.settings.examples)
    )
    screen.buttons("clear", clear)
    screen.presets(number_game.PRESETS)
    screen.more()
    screen.on("number", lambda now, cell: now.toggled(figures.COLUMNS * int(cell[0]) + int(cell[1]) + 1))
    screen.show(figures.generalisation(screen.run()))
    screen.say()
    screen.maths(MODEL)


@ui.draws(catalogue.NUMBER_GAME_SIZE)
def draw_number_game_size(screen: ui.Screen[number_game_size.Settings, number_game_size.Result]) -> None:
    screen.controls("locations", "runs")
    screen.presets(number_game_size.PRESETS)
    screen.more()
    screen.show(figures.by_locations(screen.run()))
    screen.say()
    games = "; ".join(", ".join(map(str, examples)) for examples in USUAL_EXAMPLES)
    screen.maths(f"{MODEL}\nEach point is the mean over the runs, and over eight sets of examples: {games}.")


ui.page(draw_number_game, draw_number_game_size)
