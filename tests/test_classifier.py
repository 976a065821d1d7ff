"""SDMClassifier as a scikit-learn estimator, as a memory, and on streams."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from benchmarks import classifier as benchmark
from sdm_core import InputError, rules
from sdm_core.classifier import SDMClassifier

X, Y = datasets.load_iris(return_X_y=True)


def blobs(count, seed=0):
    return datasets.make_blobs(count, centers=[[0, 0], [6, 0], [0, 6]], random_state=seed)


def streamed(model, features, labels, size):
    for start in range(0, len(labels), size):
        model.partial_fit(features[start : start + size], labels[start : start + size])
    return model


@parametrize_with_checks([SDMClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_neither_the_library_nor_the_catalogue_loads_scikit_learn():
    code = (
        "import sys, sdm_core, sdm_core.explorer.catalogue, sdm_core.figures.gallery; print('sklearn' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.stdout.strip() == "False", done.stderr


@pytest.mark.parametrize(("locations", "nearest", "spread"), [(150, 7, 1), (30, 2, 3)])
def test_it_is_a_plain_memory_of_one_hot_labels(locations, nearest, spread):
    model = SDMClassifier(locations, nearest=nearest, spread=spread).fit(X, Y)
    addresses = model.memory_.addresses

    def activated(examples, count):
        distances = (model.code_.encode(examples)[:, None] != addresses).sum(axis=2)
        return (distances <= np.sort(distances)[:, [count - 1]]).astype(int)

    counts = activated(X, spread).T @ np.eye(3)[Y]
    np.testing.assert_array_equal(model.memory_.counters[:, :3], 2 * counts - counts.sum(axis=1, keepdims=True))
    votes = activated(X + 0.1, nearest) @ counts
    np.testing.assert_allclose(model.predict_proba(X + 0.1), votes / votes.sum(axis=1, keepdims=True))


def test_hamming_distance_follows_straight_line_distance_whatever_the_units():
    points = np.random.default_rng(0).random((200, 6))
    measured = points * [1e-6, 1, 1, 10, 1e3, 1e9] + 50
    addresses = SDMClassifier().fit(measured, np.zeros(200, int)).code_.encode(measured)
    assert np.corrcoef(pdist(points), pdist(addresses, "hamming"))[0, 1] > 0.99


def test_a_grid_search_over_a_pipeline_with_a_data_frame_and_named_classes():
    frame, names = pd.DataFrame(X, columns=list("abcd")), np.array(["setosa", "versicolor", "virginica"])[Y]
    grid = {"sdmclassifier__locations": [2, 100], "sdmclassifier__rule": ["Exact", rules.Clamped()]}
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), SDMClassifier())
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(frame, names)
    assert search.best_params_["sdmclassifier__locations"] == 100
    assert search.best_estimator_[-1].feature_names_in_.tolist() == list("abcd")
    assert search.predict(frame[:1]).tolist() == ["setosa"]


def test_a_pickled_classifier_goes_on_learning_as_the_original_does():
    model = SDMClassifier(40, rule=rules.Leaky()).fit(X[::2], Y[::2])
    first, second = (each.partial_fit(X[1::2], Y[1::2]) for each in (pickle.loads(pickle.dumps(model)), model))
    np.testing.assert_array_equal(first.predict_proba(X), second.predict_proba(X))


@pytest.mark.parametrize("locations", [30, 20_000])
@pytest.mark.parametrize("by", ["class", "feature"])
def test_a_sorted_stream_brings_new_classes_and_ranges(by, locations):
    features, labels = blobs(600)
    order = np.argsort(-labels if by == "class" else features[:, 0])
    names = np.array(["a", "bbb", "cc"])
    model = streamed(SDMClassifier(locations), features[order], names[labels[order]], 50)
    features, labels = blobs(300, seed=1)
    assert model.classes_.tolist() == names.tolist()
    assert model.score(features, names[labels]) > 0.95


def test_examples_can_come_one_at_a_time():
    assert streamed(SDMClassifier(), X[::3], Y[::3], 1).score(X[1::3], Y[1::3]) > 0.9


def test_a_range_can_drift_far_beyond_the_first():
    features, labels = blobs(1000)
    features[:, 0] += 20 * (np.arange(1000) // 200)
    known, new = (features[:900], labels[:900]), (features[900:], labels[900:])
    in_hindsight = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(*known)
    assert streamed(SDMClassifier(), *known, 100).score(*new) >= in_hindsight.score(*new) - 0.025


@pytest.mark.parametrize("rule", rules.every_rule(), ids=str)
def test_probabilities_under_every_rule(rule):
    features, labels = blobs(3000)
    model = SDMClassifier(6, rule=rule).partial_fit(features, labels, classes=[-1, 0, 1, 2])
    shares = model.predict_proba(features)
    assert (shares >= 0).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    if rule.name != "Wrapping":  # which has wrapped by now
        assert not shares[:, 0].any()
        assert shares[np.arange(3000), labels + 1].mean() > 0.85


@pytest.mark.parametrize(
    ("rule", "locations"),
    [(rules.Leaky(half_life=50), 20_000), (rules.Sarsa(step=0.3), 30), (rules.Clamped(limit=2), 30)],
)
def test_a_rule_that_forgets_follows_classes_that_change_places(rule, locations):
    features, labels = blobs(2100)
    labels[1500:] = (labels[1500:] + 1) % 3
    forgetting, exact = (
        streamed(SDMClassifier(locations, rule=each), features[:1900], labels[:1900], 100).score(
            features[1900:], labels[1900:]
        )
        for each in (rule, rules.Exact())
    )
    assert forgetting > 0.75
    assert exact < 0.5


def test_its_size_stops_growing():
    model = SDMClassifier(100, rule=rules.Sarsa())
    early = len(pickle.dumps(model.partial_fit(*blobs(200))))
    late = len(pickle.dumps(streamed(model, *blobs(5000), 1000)))
    assert model.memory_.locations == 100
    assert late < 1.01 * early


def test_a_rare_class_keeps_its_locations():
    features, labels = datasets.make_blobs([3000, 5, 5], centers=[[0], [50], [60]], random_state=0)
    assert SDMClassifier(30).fit(features, labels).predict([[0], [50], [60]]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("features", [3, 300])
def test_constant_features_leave_the_share_of_each_class(features):
    model = SDMClassifier().fit(np.ones((4, features)), [0, 1, 1, 1])
    assert model.predict_proba(np.zeros((1, features))).tolist() == [[0.25, 0.75]]


@pytest.mark.parametrize("name", ["locations", "nearest", "spread", "address_bits", "rule"])
def test_a_bad_parameter_is_named(name):
    with pytest.raises(InputError, match=name):
        SDMClassifier(**{name: 0}).fit(X, Y)


def test_the_rule_cannot_change_within_a_stream():
    with pytest.raises(InputError, match="Call fit"):
        SDMClassifier().fit(X, Y).set_params(rule="Leaky").partial_fit(X, Y)


@pytest.mark.slow
@pytest.mark.parametrize("data", ["cancer", "letters"])
def test_it_is_nearly_as_accurate_as_scaled_nearest_neighbours(data):
    features, labels = datasets.load_breast_cancer(return_X_y=True) if data == "cancer" else benchmark.letters(5000, 1)
    known, new, known_labels, new_labels = train_test_split(features, labels, test_size=0.4, random_state=0)
    ours, *theirs = (model.fit(known, known_labels).score(new, new_labels) for model in benchmark.MODELS.values())
    assert ours >= max(theirs) - 0.025
