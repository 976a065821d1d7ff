"""The number game, against plain NumPy and against reference values from an independent calculation."""

import math
import tracemalloc
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from claims import DEFAULT, assert_shows, cases, name_of_case
from pydantic import ValidationError

from sdm_core import InputError, inference, placement
from sdm_core.datasets.number_concepts import CONCEPTS, NAMES, PRIOR, likelihood
from sdm_core.experiments import number_game, number_game_size
from sdm_core.figures import number_game as figures


def play(**settings):
    return number_game.run(number_game.Settings(**settings))


@cache
def plain_hypotheses():
    """Each hypothesis as a set, and the prior."""
    numbers = range(1, 101)
    rules = [range(2, 101, 2), range(1, 101, 2), [n**2 for n in range(1, 11)], [1, 8, 27, 64]]
    rules.append([n for n in numbers if n > 1 and all(n % factor for factor in range(2, n))])
    rules += [range(factor, 101, factor) for factor in range(3, 13)]
    rules += [[base**power for power in range(1, 10) if base**power <= 100] for base in range(2, 11)]
    rules += [range(digit, 101, 10) for digit in range(1, 10)]
    intervals = [range(first, last + 1) for first in numbers for last in range(first, 101)]
    weights = np.array([len(interval) * math.exp(-len(interval) / 10) for interval in intervals])
    return [set(each) for each in rules + intervals], np.append([1 / 66] * 33, weights / weights.sum() / 2)


def plain_mean(examples, addresses, totals, counts):
    """Weight each row by the likelihood of its address. It holds ``counts`` words, which add up to ``totals``."""
    fits = np.array([all(address[number - 1] for number in examples) for address in addresses])
    weights = fits / addresses.sum(axis=1).astype(float) ** len(examples)
    return weights @ totals / (weights @ counts)


def test_the_hypotheses_and_their_prior():
    sets, prior = plain_hypotheses()
    assert [set(np.flatnonzero(word) + 1) for word in CONCEPTS] == sets
    np.testing.assert_allclose(PRIOR, prior)
    named = dict(zip(NAMES, sets, strict=True))
    assert len(named) == 5083
    assert (named["cubes"], named["7 alone"], named["98 to 100"]) == ({1, 8, 27, 64}, {7}, {98, 99, 100})


@pytest.mark.parametrize(
    ("examples", "reference"),
    [((16,), [0.5995, 0.1381, 0.2518, 0.3214, 0.0263]), ((16, 23, 19, 20), [0.0262, 0.1623, 1, 0.0866, 0.0028])],
)
def test_exact_bayes_has_the_reference_values(examples, reference):
    exact = play(examples=examples).table().set_index("number").bayes
    np.testing.assert_allclose(exact[[4, 10, 17, 32, 50]], reference, atol=5e-5)


@pytest.mark.parametrize("examples", [(), (16,), (16, 16, 16), (60, 80, 10)])
@pytest.mark.parametrize(("where", "reach"), [("prior", 1), ("uniform", 5)])
def test_all_three_answers_are_those_of_plain_numpy(examples, where, reach):
    table = play(examples=examples, placement=where, locations=150, exemplars=600, seed=3).table()
    assert list(table) == ["number", "bayes", "sampled", "sdm"]
    _, prior = plain_hypotheses()
    np.testing.assert_allclose(table.bayes, plain_mean(examples, CONCEPTS, prior[:, None] * CONCEPTS, prior))

    written = CONCEPTS[inference.draw_exemplars(PRIOR, 600, 3)].astype(float)
    np.testing.assert_allclose(table.sampled, plain_mean(examples, written[:150], written[:150], np.ones(150)))

    rows = inference.draw_locations(CONCEPTS, PRIOR, 150, 3) if where == "prior" else placement.uniform(100, 150, 3)
    distances = (rows[:, None] != written).sum(axis=2)
    reached = distances <= np.sort(distances, axis=0)[reach - 1]
    np.testing.assert_allclose(
        table.sdm, plain_mean(examples, rows, reached @ written, reached.sum(axis=1)), atol=1e-12
    )


@pytest.mark.slow
def test_the_scores_have_the_reference_values():
    """The reference is a mean of 20 runs, given to two or three decimals. So both sides have a standard error."""
    runs = 60
    result = number_game_size.run(number_game_size.Settings(locations=(100, 200, 500), runs=runs, exemplars=20_000))
    table = result.table()
    reference = [0.89, 0.985, 0.993, 0.86, 0.94, 0.98, 0.41, 0.44, 0.49]
    rounding = np.array([0.005, 0.0005, 0.0005, *[0.005] * 6])
    error_of_difference = table.standard_error * math.sqrt(1 + runs / 20)
    assert ((table.score - reference).abs() < 3 * error_of_difference + rounding).all()
    assert result.measures["examples_score"] == pytest.approx(0.59, abs=0.005)


def test_scores_are_correlations_with_exact_bayes():
    result = play(examples=(60, 52))
    table = result.table()
    answers = {"memory": table.sdm, "sampling": table.sampled, "examples": table.number.isin([60, 52])}
    for name, answer in (answers | {"prior": play(examples=()).table().bayes}).items():
        assert result.measures[f"{name}_score"] == pytest.approx(np.corrcoef(table.bayes, answer)[0, 1])


def test_the_leaders_are_the_likeliest_hypotheses():
    result = play(examples=(16, 8, 2, 64))
    assert result.leaders[:2] == ("powers of 2", "even numbers")
    assert result.shares[0] / result.shares[1] == pytest.approx((50 / 6) ** 4)
    assert play(examples=(16, 8, 2, 64), locations=1000).has_row[:2].all()
    assert not play(placement="uniform").has_row.any()
    assert play(examples=(1, 2, 100)).leaders == ("1 to 100",)


def test_examples_that_nothing_held_fits_have_no_answer():
    result = play(examples=(1, 2, 100), locations=20)
    table = result.table()
    assert (table.bayes == 1).all()
    assert table[["sampled", "sdm"]].isna().all(axis=None)
    assert result.measures["memory_score"] == result.measures["sampling_score"] == 0
    assert "no row's address holds" in result.summary
    assert "has none that holds" in result.summary
    assert figures.generalisation(result).html().count("No answer") == 2
    assert "never written" in play(examples=(3, 50, 98), locations=5000, exemplars=1).summary


def test_both_views_say_how_many_exemplars_each_method_saw():
    sizes = number_game_size.run(number_game_size.Settings(locations=(50,), exemplars=900, runs=1))
    for result in play(locations=50, exemplars=900), sizes:
        assert "uneven: the memory saw 900 exemplars, and the sampler only 50" in result.summary
    assert "uneven" not in play(locations=50, exemplars=50).summary


def test_the_most_repeats_do_not_underflow():
    result = play(examples=(7,) * number_game.MOST_EXAMPLES)
    assert result.leaders[0] == "7 alone"
    assert result.table().notna().all(axis=None)


@pytest.mark.parametrize("number", [0, 101, 2.5])
def test_an_example_has_to_be_on_the_board(number):
    with pytest.raises(ValidationError):
        number_game.Settings(examples=(number,))
    with pytest.raises(InputError, match="example"):
        likelihood([number])


def test_other_examples_only_read_the_memory(monkeypatch):
    play(seed=77)
    monkeypatch.setattr(inference, "store", None)
    assert play(seed=77, examples=(60,)).measures["memory_score"] > 0.9


def test_a_stopped_run_leaves_no_half_written_memory():
    def stop(done):
        if done > 0:
            raise KeyboardInterrupt

    settings = number_game.Settings(seed=78, examples=(), locations=1)
    with pytest.raises(KeyboardInterrupt):
        number_game.run(settings, stop)
    written = CONCEPTS[inference.draw_exemplars(PRIOR, settings.exemplars, 78)]
    np.testing.assert_allclose(number_game.run(settings).table().sdm, written.mean(axis=0))


def test_the_board_frames_the_examples():
    board = ElementTree.fromstring(figures.generalisation(play(examples=(1, 23, 100))).panels[0].svg())
    cells = [shape for shape in board if shape.get("rx")]
    assert [place + 1 for place, cell in enumerate(cells) if cell.get("stroke")] == [1, 23, 100]


def test_locations_are_distinct_and_drawn_by_weight():
    patterns, prior = ["00", "01", "01", "11"], [6, 1, 2, 0]
    assert sorted(inference.draw_locations(patterns, prior, 9).tolist()) == [[0, 0], [0, 1]]
    firsts = [inference.draw_locations(patterns, prior, 1, seed)[0, 1] for seed in range(900)]
    assert np.mean(firsts) == pytest.approx(1 / 3, abs=3 * math.sqrt(2 / 9 / 900))


@pytest.mark.parametrize(("prior", "count"), [([0, 0], 1), ([1, -1], 1), ([[1, 1]], 1), ([1, 1], 0), ([1, 1], 1.5)])
def test_senseless_draws_are_refused(prior, count):
    with pytest.raises(InputError):
        inference.draw_exemplars(prior, count)
    with pytest.raises(InputError):
        inference.draw_locations(["0", "1"], prior, count)


def test_a_write_has_a_radius_or_a_count_but_not_both():
    words = placement.whole_space(2)
    with pytest.raises(InputError):
        inference.store(words, words, words, write_radius=1, nearest=2)


@pytest.mark.slow
@pytest.mark.parametrize("exemplars", [9000, 100_000])
@pytest.mark.parametrize("locations", [200, 5000])
def test_bytes_needed_bounds_the_peak(locations, exemplars):
    settings = number_game_size.Settings(locations=(locations,), exemplars=exemplars, runs=1)
    number_game_size.run(settings.changed(seed=1))  # so that no loop is compiled meanwhile
    tracemalloc.start()
    try:
        number_game_size.run(settings)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < settings.bytes_needed()


def chance(result, number):
    return result.table().set_index("number").sdm[number]


def beats(result, better, worse):
    return result.measures[f"{better}_score"] > result.measures[f"{worse}_score"]


CLAIMS = {
    number_game: {
        DEFAULT: lambda result, _: chance(result, 64) > 0.9 and chance(result, 10) < 0.1,
        "One example": lambda result, _: 0.1 < chance(result, 17) < chance(result, 4) < 0.9,
        "The same one, six times": lambda result, _: chance(result, 17) < 0.1 and chance(result, 16) > 0.9,
        "Close together": lambda result, _: chance(result, 18) > 0.9 and chance(result, 64) < 0.1,
        "Uniform locations": lambda result, usual: (
            result.measures["memory_score"] < usual().measures["memory_score"] - 0.2
        ),
        "No row fits": lambda result, _: result.table().sdm.isna().all(),
    },
    number_game_size: {
        DEFAULT: lambda result, _: result.measures["memory_score"] > 0.98 and beats(result, "examples", "uniform"),
        "Too few locations": lambda result, _: beats(result, "examples", "memory"),
        "Too few exemplars": lambda result, _: beats(result, "sampling", "memory"),
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(("experiment", "label", "claim"), list(cases(CLAIMS)), ids=name_of_case)
def test_each_preset_shows_what_it_is_there_for(experiment, label, claim):
    assert_shows(experiment, label, claim)
