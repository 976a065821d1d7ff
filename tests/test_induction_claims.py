"""Property induction: its defaults and presets show their point, and its sentences are true."""

import numpy as np
import pytest
from claims import DEFAULT, ENOUGH, SEEDS, assert_shows, cases, name_of_case

from sdm_core.datasets.mammals import ANIMALS
from sdm_core.experiments import argument, induction, people

RATINGS = [(("cow",), "horse", 0.9), (("chimp",), "horse", 0.5), (("seal",), "horse", 0.1)]


def sdm(result):
    return result.table().set_index("conclusion").sdm


def largest_error(result):
    table = result.table()
    return np.abs(table.sdm - table.bayes).fillna(1).max()


def with_examples(result, *examples):
    return argument.run(result.settings.changed(examples=examples))


CLAIMS = {
    argument: {
        DEFAULT: lambda result, _: largest_error(result) < 0.15 and sdm(result).horse > sdm(result).seal + 0.1,
        "One cow": lambda result, _: sdm(result).horse > sdm(result).chimp > sdm(result).seal,
        "Three cows": lambda result, _: sdm(result).horse < sdm(with_examples(result, "cow")).horse - 0.3,
        "Diverse examples": lambda result, _: (
            sdm(result)["all"] > sdm(with_examples(result, "cow", "horse", "rhino"))["all"]
        ),
        "Too few locations": lambda result, usual: largest_error(result) > 2 * largest_error(usual()),
    },
    people: {DEFAULT: lambda result, _: result.table().sdm.corr(result.table().bayes) > 0.95},
}


@pytest.mark.slow
@pytest.mark.parametrize(("experiment", "label", "claim"), list(cases(CLAIMS)), ids=name_of_case)
def test_it_shows_its_point(experiment, label, claim):
    assert_shows(experiment, label, claim)


@pytest.mark.slow
def test_the_sweep_climbs_to_1_and_tiny_memories_lose_to_the_examples_alone():
    """With fewer runs than the page has, which is quicker, and only makes the curves less steady."""
    (tiny_memories,) = induction.PRESETS.values()
    climbs = loses = 0
    for seed in range(SEEDS):
        settings = induction.Settings(seed=seed, runs=4, write_radii=(0,))
        scores = induction.run(settings).table().correlation.to_numpy().reshape(2, -1)  # (samplings, locations)
        climbs += (np.diff(scores[:, ::2]) > 0).all() and (scores[:, -1] > 0.97).all()
        tiny = induction.run(settings.changed(**tiny_memories)).table().query("locations <= 32")
        loses += (tiny.correlation < tiny.examples_alone).all()
    assert min(climbs, loses) >= ENOUGH


def test_the_memory_shows_the_size_principle_at_its_default_size():
    shown = 0
    for seed in range(SEEDS):
        horse = [sdm(argument.run(argument.Settings(seed=seed, examples=("cow",) * cows))).horse for cows in (1, 2, 3)]
        shown += (np.diff(horse) < -0.1).all() and horse == pytest.approx([0.73, 0.50, 0.25], abs=0.12)
    assert shown >= ENOUGH


def test_an_exactly_right_answer_of_all_ones_scores_1():
    assert "the memory scores 1.00" in argument.run(argument.Settings(examples=ANIMALS)).summary
    settings = induction.Settings(ratings=[(ANIMALS, "all", 1)], arguments="rated", locations=(1024,), write_radii=(0,))
    result = induction.run(settings.changed(runs=2))
    assert result.table().correlation.tolist() == pytest.approx([1, 1])
    assert result.summary.startswith("On 1 argument the memory scores 1.00.")


def test_a_prior_that_treats_all_animals_alike_scores_0():
    assert "the prior alone 0.00" in argument.run(argument.Settings()).summary
    assert induction.run(induction.Settings(runs=1)).table().prior_alone.abs().max() < 1e-9


def test_a_shared_lead_is_said():
    """With no examples, each of the 19 single clusters has the same prior."""
    assert argument.run(argument.Settings(prior="clusters", examples=())).summary.startswith("19 hypotheses share")


def test_the_advice_after_an_empty_read_helps():
    remedies = {"With 1,024 locations": {"locations": 1024}, "Raise Exemplars K": {"exemplars": 1000}}
    for start in argument.Settings(locations=1), argument.Settings(exemplars=1):
        (remedy,) = [changes for advice, changes in remedies.items() if advice in argument.run(start).summary]
        assert sdm(argument.run(start.changed(**remedy))).notna().all()


def test_the_raters_are_counted_for_as_long_as_their_ratings_stay():
    settings = people.Settings().changed(ratings=RATINGS, raters=24)
    assert "averaged over 24 raters" in people.run(settings.changed(ratings=settings.ratings, rate=1)).summary
    assert "raters" not in people.run(settings.changed(ratings=RATINGS[:2])).summary


def test_a_model_without_a_ranking_gets_no_correlation():
    assert "the memory ranks them all alike" in people.run(people.Settings(ratings=RATINGS, write_radius=10)).summary
