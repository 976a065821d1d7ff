"""The view "Which class is this?"."""

import tracemalloc

import claims
import numpy as np
import pytest
import strokes
from pydantic import ValidationError
from scipy.spatial.distance import cdist

from sdm_core import InputError, format_bits, load_patterns
from sdm_core._engine.progress import quiet
from sdm_core.datasets import handwriting
from sdm_core.experiments import classify
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.figures.gallery import figures_of

STYLES = strokes.TUNED_ON | strokes.HELD_ASIDE


def loss(result):
    return result.measures["neighbours_accuracy"] - result.measures["accuracy"]


CLAIMS = {
    classify: {
        claims.DEFAULT: lambda result, _: loss(result) < 0.025,
        "A tenth of the rows": lambda result, _: 0.02 < loss(result) < 0.15,
        "Only ten rows": lambda result, _: loss(result) > 0.2,
        "Widely distributed": lambda result, _: loss(result) > 0.1,
    }
}


def noisy_classes(names, each, width, flip=0.1):
    random = np.random.default_rng(0)
    bits = np.tile(random.random((len(names), width)) < 0.5, (each, 1))
    return PatternSet.of(bits ^ (random.random(bits.shape) < flip), list(names) * each)


def read(grid):
    return classify.run(classify.Settings(sketch=format_bits(grid.ravel()))).answer


@pytest.mark.slow
@pytest.mark.parametrize(("experiment", "label", "claim"), list(claims.cases(CLAIMS)), ids=claims.name_of_case)
def test_presets_show_what_they_are_there_for(experiment, label, claim):
    claims.assert_shows(experiment, label, claim)


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_digits_drawn_with_a_mouse_are_mostly_read_correctly(style):
    random = np.random.default_rng(1)
    right = [read(strokes.drawn(path, random)) == str(digit) for digit, path in [*enumerate(STYLES[style])] * 10]
    assert np.mean(right) >= 0.75


@pytest.mark.slow
@pytest.mark.parametrize("digit", range(10))
def test_every_digit_is_read_correctly_two_times_in_three(digit):
    random = np.random.default_rng(1)
    right = [read(strokes.drawn(style[digit], random)) == str(digit) for style in [*STYLES.values()] * 15]
    assert np.mean(right) >= 2 / 3


@pytest.mark.parametrize(("rows", "column"), [(slice(0, 20), 0), (slice(12, 18), 15)])
def test_a_bare_line_is_a_one(rows, column):
    grid = np.zeros(classify.GRID, np.uint8)
    grid[rows, column] = 1
    assert read(grid) == "1"


def test_where_a_digit_is_drawn_does_not_matter():
    small = strokes.drawn(STYLES["print"][2], np.random.default_rng(0), side=12)
    corners = (handwriting.normalised(np.pad(small, margins)) for margins in ((0, 8), (8, 0)))
    np.testing.assert_array_equal(*corners)


def test_any_ink_can_be_read_but_none_cannot():
    for ink in np.s_[3, 3], np.s_[3, :], np.s_[:, :]:
        grid = np.zeros(classify.GRID, np.uint8)
        grid[ink] = 1
        assert read(grid).isdigit()
    with pytest.raises(InputError, match="blank"):
        handwriting.normalised(np.zeros(classify.GRID, np.uint8))


def test_the_vote_on_show_is_the_one_that_is_scored():
    settings = classify.Settings(labelled=noisy_classes("abc", 12, 16, flip=0.35), locations=12)
    counted = np.zeros((3, 3), int)
    for example in range(12):
        result = classify.run(settings.changed(example=example))
        counted["abc".index(result.truth), "abc".index(result.answer)] += 1
        assert ("That is right" in result.summary) == (result.truth == result.answer)
    np.testing.assert_array_equal(counted, result.confusions)
    assert result.measures["accuracy"] == counted.trace() / 12 < 1


def test_nearest_neighbours_are_scored_on_examples_that_they_never_saw():
    task = classify._task(None, 0)
    distances = cdist(task.held_out[0], task.training[0])
    assert distances.shape == (599, classify.TRAINING_DIGITS)
    assert distances.min() > 0
    answers = [np.bincount(five).argmax() for five in task.training[1][distances.argsort()[:, :5]]]
    assert classify._neighbours_accuracy(task) == pytest.approx(np.mean(answers == task.held_out[1]), abs=0.004)  # ties


def test_an_imported_table_is_learnt_and_can_be_drawn_on():
    table = b"label,a,b,c,d\n" + b"left,1,1,0,0\nright,0,0,1,1\n" * 3
    settings = classify.Settings(sketch="1" * 400).changed(labelled=load_patterns(table))
    assert settings.sketch == ""
    result = classify.run(settings.changed(sketch="0001"))
    assert (result.answer, result.truth, result.measures["accuracy"]) == ("right", None, 1)


@pytest.mark.parametrize(
    ("labels", "advice"),
    [("", "no labels"), ("aaaa", "at least two classes"), ("abcd", "must repeat"), ("aab ", "blank in 1 pattern")],
)
def test_patterns_without_classes_are_refused(labels, advice):
    with pytest.raises((InputError, ValidationError), match=advice):
        classify.Settings(labelled=PatternSet.of(np.eye(4, dtype=bool), list(labels)))


def fruits(*patterns):
    return PatternSet.of([each for each in patterns for _ in range(6)], ["apple"] * 6 + ["pear"] * 6 + ["plum"] * 6)


@pytest.mark.parametrize("seed", range(3))
def test_a_few_distinct_classes_are_read_correctly_with_a_row_or_more_each(seed):
    settings = classify.Settings(labelled=fruits("0101", "1010", "0000"), seed=seed)
    for locations in range(3, 13):
        result = classify.run(settings.changed(locations=locations))
        assert result.measures["accuracy"] == result.measures["neighbours_accuracy"] == 1
    (caution,) = result.cautions
    assert "Only 6 examples" in caution


def test_merged_classes_are_pointed_out():
    assert "For 4 of the 6" in classify.run(classify.Settings(labelled=fruits("0101", "0000", "0000"))).cautions[1]
    assert classify.run(classify.Settings(labelled=noisy_classes("abc", 30, 64))).cautions == ()


def test_the_locations_and_the_presets_follow_the_training_examples():
    small = classify.Settings(locations=5, spread=100).changed(labelled=fruits("0101", "1010", "0000"))
    assert (small.locations, small.spread) == (12, 12)
    assert small.changed(labelled=None).locations == classify.TRAINING_DIGITS
    tiny = classify.Settings(labelled=noisy_classes("ab", 2, 8))
    assert [tiny.changed(**changes).locations for changes in tiny.presets().values()] == [1, 2]


def test_labels_stay_text():
    result = classify.run(classify.Settings(labelled=noisy_classes(["<b>", "&"], 3, 16)))
    vote, _, confusions = figures_of(result)
    for html in vote.html(), confusions.html():
        assert "&lt;b&gt;" in html
        assert "<b>" not in html


@pytest.mark.slow
@pytest.mark.parametrize(("classes", "each", "width"), [(2, 244, 4096), (100, 20, 1000), (100, 20, 2), (2, 2, 4096)])
def test_the_largest_imports_fit_their_estimate_and_their_figures_are_small(classes, each, width):
    classify.run(classify.Settings(), quiet)
    settings = classify.Settings(labelled=noisy_classes(list(map(str, range(classes))), each, width))
    settings = settings.changed(**settings.presets()["Widely distributed"])
    tracemalloc.start()
    result = classify.run(settings)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < settings.bytes_needed()
    assert len(figures_of(result)[0].html()) < 150_000
