"""`experiments.sweep`, and the measures that it gathers."""

import math

import numpy as np
import pandas as pd
import pytest

from sdm_core import InputError, theory
from sdm_core.experiments import capacity, geometry, overwrite, pictures, sweep
from sdm_core.experiments._shared.measures import SHARE, Measure
from sdm_core.explorer.catalogue import VIEWS, default
from sdm_core.rules import Exact, Sarsa

QUICK = {"letters": {"runs": 1}, "induction": {"runs": 1}, "guard": {"locations": 100}, "prior_step": {"letters": 2000}}


@pytest.mark.parametrize("view", VIEWS)
def test_every_result_names_its_measures_and_its_sentence_has_them(view):
    result = VIEWS[view].run(default(view).changed(**QUICK.get(view, {})))
    assert result.measures
    assert not result.measures.keys() & type(result.settings).model_fields.keys()
    for name, measure in result.headline.items():
        assert name.isidentifier()
        assert measure.label
        assert measure.unit
        assert type(result.measures[name]) is float
        assert math.isfinite(result.measures[name])
    assert any(each.number in result.summary or f"{each:g}" in result.summary for each in result.headline.values())


@pytest.mark.parametrize(
    ("measure", "text"),
    [
        (Measure("Rows", 1.2, "rows"), "1 row"),
        (Measure("Rows", 1200, "rows"), "1,200 rows"),
        (Measure("Time", 1, "µs"), "1 µs"),
        (Measure("Wrong", 0.001, SHARE), "<1%"),
        (Measure("Wrong", 0.9999, SHARE, 1), ">99.9%"),
        (Measure("Wrong", 1, SHARE), "100%"),
        (Measure("Rows", math.nan, "rows"), "none"),
    ],
)
def test_a_measure_in_words(measure, text):
    assert f"{measure}" == text


def test_a_row_is_the_run_of_its_settings():
    start, heard = capacity.Settings(cues=10), []
    table = sweep(start, words=np.array([20, 50]), seed=range(2), progress=heard.append)
    expected = [
        {"words": words, "seed": seed} | capacity.run(capacity.Settings(cues=10, words=words, seed=seed)).measures
        for words in (20, 50)
        for seed in (0, 1)
    ]
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected), check_exact=True)
    assert heard == sorted(heard)
    assert heard[-1] == 1


@pytest.mark.slow
def test_recall_distance_against_load_has_the_reference_values():
    means = sweep(capacity.Settings(), words=[20, 50], seed=range(10)).groupby("words").recall_distance.mean()
    assert means.tolist() == pytest.approx([80, 58], abs=3)


def test_the_radius_follows_a_swept_word_length():
    table = sweep(geometry.Settings(locations=100_000), address_bits=[100, 256, 1000])
    usual = 100_000 * theory.activation_probability(256, 111)
    assert table.iloc[:, 1].tolist() == pytest.approx([usual] * 3, rel=0.2)


def test_a_rule_and_its_parameters_can_be_swept():
    start = overwrite.Settings(rules=(Sarsa(),), rehearsals=2000)
    table = sweep(start, **{"Sarsa.step": [0.01, 0.05, 0.3]})
    assert table.iloc[:, 1].tolist() == [math.ceil(math.log(0.5, 1 - step)) for step in (0.01, 0.05, 0.3)]
    table = sweep(capacity.Settings(cues=2), rule=[Exact(), Sarsa()], **{"Sarsa.step": 0.5})
    assert table.rule.tolist() == ["Exact", str(Sarsa())]
    assert table.refused.tolist() == ["Sarsa.step: the rule Sarsa is not in use.", ""]


def test_sets_of_own_patterns_are_numbered():
    sets = [np.random.default_rng(count).integers(0, 2, (count, 8, 8)) for count in (3, 5)]
    table = sweep(pictures.Settings(noise=0), own=sets, seed=[0, 1])
    assert table[["own", "recalled"]].to_numpy().tolist() == [[0, 3], [0, 3], [1, 5], [1, 5]]
    assert sweep(pictures.Settings(noise=0), own=sets[1]).recalled.tolist() == [5]


def test_a_refused_combination_is_a_gap_with_its_reason():
    table = sweep(geometry.Settings(), address_bits=[100, 256], radius=[40, 200])
    assert table.iloc[:, 2].isna().tolist() == [False, True, False, False]
    assert table.refused.tolist() == ["", "radius: should be at most 100 with these settings, not 200.", "", ""]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"raduis": [1]}, "raduis: is not a setting here. These are: seed, "),
        ({"radius": []}, "at least one value"),
        ({"radius": [300, 400]}, "Every run .* at most 256"),
        ({"seed": range(10**12)}, "at most 100,000 runs"),
        ({"seed": range(1000), "radius": range(200)}, "at most 100,000 runs"),
        ({"seed": [1], "progress": "yes"}, "progress must be"),
    ],
)
def test_a_senseless_sweep_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        sweep(geometry.Settings(), **values)


def test_a_refusal_from_the_progress_ends_the_sweep_and_is_no_gap():
    def stop(done):
        heard.append(done)
        raise InputError("Enough.")

    heard = []
    with pytest.raises(InputError, match=r"^Enough"):
        sweep(capacity.Settings(), seed=range(3), progress=stop)
    assert len(heard) == 1


def test_a_bar_is_shown_only_when_asked_for(capsys):
    plain = geometry.run(geometry.Settings(), progress=None)
    assert not capsys.readouterr().err
    assert geometry.run(geometry.Settings(), progress=True).measures == plain.measures
    sweep(geometry.Settings(), seed=[1, 2], progress=True)
    assert capsys.readouterr().err.count("\n") == 2
