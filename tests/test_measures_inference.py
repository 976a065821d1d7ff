"""The headline numbers of the experiments on inference and the prior, against plain NumPy on their tables."""

import math

import numpy as np
import pytest

from sdm_core.experiments import (
    argument,
    induction,
    letter_cue,
    letter_errors,
    letter_scatter,
    letters,
    people,
    prior,
    prior_change,
    prior_step,
)
from sdm_core.rules import Clamped, Exact


def pearson(first, second):
    return np.corrcoef(first, second)[0, 1]


def test_one_cue_is_scored_against_exact_bayes():
    settings = letter_cue.Settings(locations=500)
    result = letter_cue.run(settings)
    answers = dict(result.answers)
    methods = {"memory_score": "SDM", "cue_score": "Cue alone", "prior_score": "Prior alone"}
    expected = {name: pearson(answers["Exact Bayes"], answers[method]) for name, method in methods.items()}
    distances = (settings.patterns()[settings.draw()] != answers["Cue alone"]).sum(axis=1)
    assert result.measures == pytest.approx(expected | {"effective_samples": np.count_nonzero(distances <= 2)})


def test_a_cue_with_no_posterior_has_no_scores():
    measures = letter_cue.run(letter_cue.Settings(**letter_cue.PRESETS["No letter fits"])).measures
    assert measures.pop("effective_samples") == 0
    assert np.isnan(list(measures.values())).tolist() == [True] * 3


def test_every_cue_is_scored_and_the_empty_reads_are_counted():
    settings = letter_scatter.Settings(locations=300, write_radius=1, read_radius=1)
    result = letter_scatter.run(settings)
    cues, exact = settings.stimuli()
    sums = settings.memory(300, 1).sums(cues, radius=1)
    is_empty = sums[:, -1] == 0
    scores = [pearson(truth, row[:-1]) if np.ptp(row[:-1]) else 0 for truth, row in zip(exact, sums, strict=True)]
    assert list(result.measures) == ["memory_score", "sampling_score", "cue_score", "prior_score", "empty_reads"]
    assert result.measures["memory_score"] == pytest.approx(np.mean(scores))
    assert result.measures["cue_score"] == pytest.approx(np.mean(list(map(pearson, exact, cues))))
    assert 0 < result.measures["empty_reads"] == is_empty.mean() < 1


def test_the_letter_sweep_gives_its_best_score_and_its_matches():
    result = letters.run(letters.Settings(locations=(2048, 3000), write_radii=(0, 2), runs=1))
    table, baselines = result.table(), dict(result.baselines)
    assert result.measures == {
        "best_score": table.correlation.max(),
        "cue_score": baselines["Cue alone"],
        "prior_score": baselines["Prior alone"],
        "matching_points": ((table.correlation - table.published).abs() <= 0.06).sum(),
    }


def test_another_task_matches_no_number_of_published_points():
    result = letters.run(letters.Settings(locations=(2048,), write_radii=(2,), runs=1, exemplars=50))
    assert math.isnan(result.measures["matching_points"])


def test_the_three_losses_lead_from_exact_bayes_to_the_memory():
    result = letter_errors.run(letter_errors.Settings(locations=200))
    exact, sampled, blurred, memory = (score for _, score in result.scores[:4])
    losses = {"exemplars_loss": 1 - sampled, "write_radius_loss": sampled - blurred, "locations_loss": blurred - memory}
    assert exact == pytest.approx(1)
    assert result.measures == pytest.approx({"memory_score": memory, **losses})


def test_an_argument_is_scored_over_the_ten_animals():
    result = argument.run(argument.Settings(prior="clusters", locations=700))
    table = result.table()
    animals = table[table.conclusion != "all"]
    assert result.measures == pytest.approx(
        {
            "memory_score": pearson(animals.bayes, animals.sdm),
            "examples_score": pearson(animals.bayes, animals.examples_alone),
            "prior_score": pearson(animals.bayes, animals.prior_alone),
            "largest_error": (table.sdm - table.bayes).abs().max(),
            "leader_posterior": result.shares.max(),
        }
    )


def test_an_empty_read_scores_0_and_has_no_largest_error():
    result = argument.run(argument.Settings(locations=1))
    assert result.table().sdm.isna().all()
    assert result.measures["memory_score"] == 0
    assert math.isnan(result.measures["largest_error"])


def test_the_induction_sweep_gives_its_range_of_scores():
    settings = induction.Settings(arguments="pairs", locations=(16, 1024), write_radii=(0,), runs=1)
    result = induction.run(settings)
    table = result.table()
    alone = table.groupby("sampling").examples_alone.first()
    small = people.run(people.Settings(locations=16)).table()  # the same memory, read on the same pairs
    assert result.measures == {
        "best_score": table.correlation.max(),
        "worst_score": table.correlation.min(),
        "examples_score_weak": alone["weak"],
        "examples_score_strong": alone["strong"],
        "most_empty_reads": small[small.kind == "specific"].sdm.isna().mean(),
    }


def test_without_ratings_there_are_no_correlations():
    result = people.run(people.Settings(locations=16))
    table = result.table()
    expected = {"mean_error": np.nanmean(np.abs(table.sdm - table.bayes)), "empty_reads": table.sdm.isna().sum()}
    assert result.measures == pytest.approx(expected)


def test_peoples_correlations_follow_spearmans_formula():
    """Four different ratings about horses, and too few about all ten."""
    result = people.run(people.Settings(own_ratings=(5, 7, 2, 1, 4, 0, 0, 0)))
    ranks = result.questions().iloc[:4][["people", "sdm", "bayes"]].rank()
    for model, column in ("memory", ranks.sdm), ("bayes", ranks.bayes):
        assert column.is_unique
        expected = 1 - 6 * ((ranks.people - column) ** 2).sum() / (4 * (4**2 - 1))
        assert result.measures[f"{model}_correlation_specific"] == pytest.approx(expected)
        assert math.isnan(result.measures[f"{model}_correlation_general"])


def test_the_priors_distance_is_half_the_sum_of_its_errors():
    result = prior.run(prior.Settings(rules=(Exact(), Clamped())))
    table = result.table()
    exact, clamped = (table.implied - table.true).abs().groupby(table.rule, sort=False).sum() / 2
    assert result.measures == pytest.approx({"distance_exact": exact, "distance_clamped": clamped})
    assert result.distances == pytest.approx((exact, clamped))


def test_the_extreme_steps_are_found_in_any_order():
    result = prior_step.run(prior_step.Settings(steps=(0.01, 0.2, 0.001, 0.05), letters=2000))
    exact, _, largest, smallest, _ = result.table().query("letters == 2000").distance
    expected = {"distance_smallest_step": smallest, "distance_largest_step": largest, "distance_exact": exact}
    assert result.measures == expected


def test_a_changed_prior_is_measured_at_the_end():
    result = prior_change.run(prior_change.Settings(rules=(Clamped(), Exact()), before=500, after=300))
    clamped, exact = result.table().query("letters == 800").itertuples()
    assert result.measures == {
        "distance_clamped": clamped.distance,
        "distance_exact": exact.distance,
        "largest_counter_exact": exact.largest_counter,
    }
