"""Learning the prior: where counter rules meet Bayesian inference."""

from sdm_core import ui
from sdm_core.experiments import prior, prior_change, prior_step
from sdm_core.explorer import catalogue
from sdm_core.figures import prior as figures

SCALES = ("Geometric.increment", "Sarsa.target")  # they scale all counters alike, which leaves the prior as it is

IMPLIED = r"""
Each letter is written at its own address, at write radius 0, with one data bit that is always 1. That bit's counter,
clipped at 0 and divided by the sum over all letters, is the **implied prior**. Its **distance** from the true one is
total variation, $\tfrac12 \sum |p - q|$: the share of probability that is in the wrong place.

A saturating counter stops counting: Clamped at its limit, SARSA once its row has had about $1/\alpha$ writes, and
Geometric after about $1/(1-q)$. Common and rare letters then end up alike. A leaky memory shrinks *every* row at each
write, by $2^{-1/h}$ for a half-life of $h$, so their ratios survive. If no counter is positive, no prior is implied,
and the distance counts as 1.
"""


@ui.draws(catalogue.PRIOR)
def draw_prior(screen: ui.Screen[prior.Settings, prior.Result]) -> None:
    screen.controls("letters", "Sarsa.step")
    screen.presets(prior.PRESETS)
    screen.more(idle=SCALES)
    screen.show(figures.implied_priors(screen.run()))
    screen.say()
    screen.maths(IMPLIED)


@ui.draws(catalogue.PRIOR_STEP)
def draw_prior_step(screen: ui.Screen[prior_step.Settings, prior_step.Result]) -> None:
    screen.controls("letters", "steps")
    screen.presets(prior_step.PRESETS)
    screen.more()
    screen.show(figures.by_step(screen.run()))
    screen.say()
    screen.maths(IMPLIED)


@ui.draws(catalogue.PRIOR_CHANGE)
def draw_prior_change(screen: ui.Screen[prior_change.Settings, prior_change.Result]) -> None:
    screen.controls("Leaky.half_life", "before", "after")
    screen.presets(prior_change.PRESETS)
    screen.more(idle=SCALES)
    screen.show(figures.through_a_change(screen.run()))
    screen.say()
    screen.maths(IMPLIED)


ui.page(draw_prior, draw_prior_step, draw_prior_change)
