"""Learning the prior: where counter rules meet Bayesian inference."""

from sdm_core import ui
from sdm_core.figures import prior as figures

IMPLIED = r"""
Each letter is written at its own address, at write radius 0, with one data bit that is always 1. That bit's counter,
clipped at 0 and divided by the sum over all letters, is the **implied prior**. Its **distance** from the true one is
total variation, $\tfrac12 \sum |p - q|$: the share of probability that is in the wrong place.

A saturating counter stops counting once its row has had about $1/\alpha$ writes, so common and rare letters end up
alike. A leaky memory shrinks *every* row at each write, by $2^{-1/h}$ for a half-life of $h$, so their ratios survive.
"""


def prior(view: ui.View) -> None:
    """A common letter is written more often, so its counters grow larger: write frequency is the memory's prior. That
    lasts only while counters keep counting."""
    view.controls("letters", "Sarsa.step")
    view.presets({"Before they saturate": {"letters": 150}})
    view.more()
    view.show(figures.implied_priors(view.run()))
    view.say()
    view.maths(IMPLIED)


def prior_step(view: ui.View) -> None:
    """A smaller step fills the counters more slowly. Each curve falls as the prior is learnt, and rises again as the
    counters fill."""
    view.controls("letters", "steps")
    view.presets({"Wait ten times as long": {"letters": 3_000_000}})
    view.more()
    view.show(figures.by_step(view.run()))
    view.say()
    view.maths(IMPLIED)


def prior_change(view: ui.View) -> None:
    """Midway, rare letters become common and common ones rare. A leaky memory fades all its rows alike, to half in one
    half-life."""
    view.controls("Leaky.half_life", "before", "after")
    view.presets({"A long past": {"before": 100_000, "after": 10_000}})
    view.more()
    view.show(figures.through_a_change(view.run()))
    view.say()
    view.maths(IMPLIED)


ui.page(prior, prior_step, prior_change)
