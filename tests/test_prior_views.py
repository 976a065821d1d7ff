"""The page "Learning the prior": its presets show their point, and its sentences and lines can be told apart."""

import numpy as np
import pytest
from claims import DEFAULT, assert_shows, cases, name_of_case

from sdm_core.experiments import prior, prior_change, prior_step
from sdm_core.experiments._shared.letter_stream import ENGLISH
from sdm_core.figures import prior as figures
from sdm_core.rules import Geometric, Sarsa

FLAT = np.abs(ENGLISH - 1 / 26).sum() / 2


def only_exact_and_leaky_keep_it(result, _):
    exact, wrapping, clamped, geometric, sarsa, leaky = result.distances
    return max(exact, leaky) < FLAT / 4 and min(wrapping, clamped, geometric, sarsa) > 0.75 * FLAT


def all_are_as_good_as_exact(result, _):
    return np.ptp(result.distances) < 0.05 and max(result.distances) < 0.65 * FLAT


def ends(result):
    table = result.table()
    return table[table.letters == table.letters.max()].distance.to_numpy()


def only_leaky_follows(result, _):
    *others, leaky = ends(result)
    return leaky < FLAT / 4 and min(others) > 0.9 * FLAT


def exact_clings_longer(result, usual):
    return only_leaky_follows(result, usual) and ends(result)[0] > ends(usual())[0] + 0.1


def every_step_learns_and_then_loses(result, _):
    exact, *steps = (rows.distance.to_numpy() for _, rows in result.table().groupby("rule", sort=False))
    return exact[-1] < 0.01 and all(curve[-1] > curve.min() + 0.1 for curve in steps)


CLAIMS = {
    prior: {DEFAULT: only_exact_and_leaky_keep_it, "Before they saturate": all_are_as_good_as_exact},
    prior_change: {DEFAULT: only_leaky_follows, "A long past": exact_clings_longer},
}


@pytest.mark.parametrize(("experiment", "label", "claim"), list(cases(CLAIMS)), ids=name_of_case)
def test_a_preset_shows_its_point(experiment, label, claim):
    assert_shows(experiment, label, claim)


@pytest.mark.slow
def test_a_tiny_step_only_delays_the_loss():
    assert_shows(prior_step, DEFAULT, every_step_learns_and_then_loses)


@pytest.mark.slow
def test_waiting_longer_loses_the_prior_at_the_tiniest_step():
    """Three million letters are too many for 20 seeds. One run is held to the expected counters, which have no seed."""
    (changes,) = prior_step.PRESETS.values()
    settings = prior_step.Settings(**changes)
    assert settings.letters == 10 * prior_step.Settings().letters
    counters = 1 - (1 - np.outer(settings.steps, ENGLISH)) ** settings.letters
    expected = np.abs(counters / counters.sum(axis=1, keepdims=True) - ENGLISH).sum(axis=1) / 2
    assert expected.min() > 0.8 * FLAT
    assert ends(prior_step.run(settings))[1:] == pytest.approx(expected, abs=0.005)


def test_rules_that_tie_are_named_together():
    alone = prior.run(prior.Settings(rules=(Sarsa(step=1),), letters=100_000))
    assert f"the distance from the true prior is {FLAT:.3f} for SARSA." in alone.summary
    assert "for Geometric and SARSA." in prior.run(prior.Settings(rules=(Geometric(), Sarsa()))).summary


def test_every_step_has_its_own_line_and_number():
    steps = tuple(2.0**-power for power in range(16))
    result = prior_step.run(prior_step.Settings(steps=steps, letters=100))
    assert result.summary.count("at step") == 16
    assert len({(trace["line"]["dash"], trace["marker"]["symbol"]) for trace in figures.by_step(result).traces}) == 17


def test_steps_that_print_alike_are_one_line():
    result = prior_step.run(prior_step.Settings(steps=(0.10000001, 0.10000002, 0.5), letters=100))
    assert [trace["name"] for trace in figures.by_step(result).traces] == ["Exact", "SARSA, α = 0.1", "SARSA, α = 0.5"]
