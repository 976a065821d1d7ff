from fractions import Fraction
from math import comb

import numpy as np
import pytest
from scipy.stats import binom, norm

from sdm_core import Memory, placement, theory


def test_published_values():
    assert 1e6 * theory.activation_probability(1000, 447) == pytest.approx(445, abs=0.5)
    assert 1e6 * theory.activation_probability(1000, 451) == pytest.approx(1071.85, abs=0.005)
    assert 1e6 * theory.overlap(1000, 451, [10, 100]) == pytest.approx([795.8736, 285.8306], abs=5e-5)
    assert theory.softmax_fit(64, 11).beta == pytest.approx(14.41, abs=0.005)
    assert theory.best_probability(10**6, 10**4) == pytest.approx(0.000368, abs=5e-7)
    assert theory.capacity(0.999) == pytest.approx(0.105, abs=5e-4)


@pytest.mark.parametrize("width", [1, 2, 7, 10])
def test_overlap_equals_a_count_over_the_whole_space(width):
    memory = Memory.from_addresses(placement.whole_space(width))
    for radius in range(width + 1):
        rows = [set(memory.activated("1" * d + "0" * (width - d), radius=radius)) for d in range(width + 1)]
        shares = [len(rows[0] & other) / 2**width for other in rows]
        assert theory.overlap(width, radius, np.arange(width + 1)) == pytest.approx(shares, abs=1e-12)


def summed_overlap(n, r, d):
    k = np.arange(d + 1)
    return binom.pmf(k, d, 0.5) @ binom.cdf(r - np.maximum(k, d - k), n - d, 0.5)


@pytest.mark.parametrize("radius", [4500, 4850, 5000, 5200])
def test_stable_at_ten_thousand_bits(radius):
    for distance in 0, 1, 1000, 5001, 8000:
        expected = summed_overlap(10_000, radius, distance)
        assert theory.overlap(10_000, radius, distance) == pytest.approx(expected, rel=1e-8, abs=0)


def test_tiny_probabilities_survive_as_logarithms():
    exact = Fraction(sum(comb(10_000, d) for d in range(101)), 2**10_000) * 10**2700
    assert theory.log_activation_probability(10_000, 100) == pytest.approx(np.log(float(exact)) - 2700 * np.log(10))


@pytest.mark.parametrize(("own_address", "simulated"), [(False, 155), (True, 231)])
def test_critical_distance_of_kanervas_memory(own_address, simulated):
    every = np.arange(1001)
    shared, weights = np.array([1e6 * summed_overlap(1000, 451, d) for d in every]), binom.pmf(every, 1000, 0.5)
    pull = 9999 * weights @ (shared * (1 - every / 500)) * own_address
    spread = np.sqrt(shared + 9999 * weights @ (shared + shared**2) - pull**2 / 9999)
    after = (1000 - every) * norm.cdf(-(shared + pull) / spread) + every * norm.cdf(-(shared - pull) / spread)
    assert theory.next_distance(1000, 10**6, 451, 10**4, every, own_address) == pytest.approx(after)
    critical = theory.critical_distance(1000, 10**6, 451, 10**4, own_address)
    below = int(critical) // 2 * 2
    assert after[below] < below
    assert after[below + 2] > below + 2
    assert critical == pytest.approx(simulated, rel=0.02)


@pytest.mark.parametrize("own_address", [True, False])
def test_degenerate_memories_have_finite_answers(own_address):
    for radius in 0, 1, 128, 256:
        for stored in 1, 2, 10**6:
            assert np.isfinite(theory.next_distance(256, 2000, radius, stored, np.arange(257), own_address)).all()
    assert theory.next_distance(256, 2000, 0, 1, 50, own_address) == 128
    assert theory.critical_distance(256, 2000, 0, 10, own_address) == 0
    assert theory.critical_distance(256, 2000, 256, 1, own_address) is None
    assert theory.critical_distance(256, 2000, 111, 10**4, False) == 0


@pytest.mark.parametrize(("locations", "words"), [(2000, 20), (2000, 50), (10_000, 100)])
def test_a_curve_that_stays_below_the_diagonal_has_no_critical_distance(locations, words):
    assert theory.critical_distance(256, locations, 111, words) is None


def test_the_crossing_of_a_small_memory():
    assert theory.critical_distance(256, 2000, 111, 100) == pytest.approx(46, abs=0.5)


def test_touching_the_diagonal_is_not_crossing_it():
    assert theory.crossing(100, np.array([0, 10, 30, 50]), np.array([0, 2, 20, 50])) is None
