"""Pictures, geometry and capacity: the claims that their pages make, and theory against the real memory."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sdm_core.experiments import capacity, damage, designer, geometry, load, overlap, pictures, prototype, sequence
from sdm_core.experiments._shared.pattern_set import PatternSet

SEEDS = range(30)


def recall_rate(**fields):
    return np.mean([pictures.run(pictures.Settings(seed=seed, **fields)).recalled for seed in SEEDS])


def scribbles(seed, count):
    """One to three wobbly strokes each, as a hand with a mouse makes them."""
    random, drawings = np.random.default_rng(seed), []
    for _ in range(count):
        image = Image.new("1", (16, 16))
        for _ in range(random.integers(1, 4)):
            heading = random.uniform(0, 2 * np.pi) + random.normal(0, 0.6, random.integers(6, 14)).cumsum()
            path = random.uniform(4, 12, 2) + 1.5 * np.column_stack([np.cos(heading), np.sin(heading)]).cumsum(axis=0)
            ImageDraw.Draw(image).line(path.clip(0, 15).ravel().tolist(), fill=1, width=int(random.integers(1, 3)))
        drawings.append(np.array(image).ravel())
    return PatternSet.of(np.array(drawings))


def test_pictures_come_back_from_20_percent_noise():
    assert recall_rate(builtin="digits") >= 0.95
    assert recall_rate(builtin="letters") >= 0.90
    assert recall_rate(builtin="shapes") >= 0.95


@pytest.mark.parametrize(("builtin", "count"), [("digits", 1), ("digits", 8), ("none", 1), ("none", 3), ("none", 20)])
def test_freehand_drawings_come_back(builtin, count):
    runs = (pictures.Settings(builtin=builtin, own=scribbles(seed, count), seed=seed) for seed in SEEDS)
    assert np.mean([pictures.run(settings).recalled[-count:] for settings in runs]) >= 0.95


def test_uniform_locations_collapse_and_the_page_says_why():
    assert recall_rate(placement="uniform") < 0.05
    assert "blur together" in pictures.run(pictures.Settings(placement="uniform")).summary


def test_storing_and_removing_a_drawing():
    stored = pictures.Settings(canvas="1" * 20 + "0" * 236).with_drawing_stored()
    result = pictures.run(stored)
    assert (stored.canvas, stored.labels[stored.picture], result.film[-1].tolist()) == ("", "#1", [1] * 20 + [0] * 236)
    assert stored.with_picture_removed().own is None


def test_an_erased_third_is_blank_and_is_restored():
    result = pictures.run(pictures.Settings(erase="top", noise=0))
    assert not result.film[0][: 5 * 16].any()
    assert np.array_equal(result.film[-1], result.pictures[3])


def test_a_prototype_emerges_on_uniform_locations_only():
    for seed in SEEDS:
        *copies, _, output = prototype.run(prototype.Settings(seed=seed, picture=seed % 10)).table().distance
        assert output < min(copies)
    assert "just one of the copies" in prototype.run(prototype.Settings(placement="near")).summary


def test_a_chain_is_replayed_from_a_noisy_element():
    table = sequence.run(sequence.Settings()).table()
    assert table.expected.tolist() == list("34567890")
    assert table.errors.tolist() == [51] + [0] * 7


def test_damage_changes_little_until_it_is_severe():
    recalled = np.mean([damage.run(damage.Settings(seed=seed)).table().recalled for seed in SEEDS], axis=0)
    assert recalled[damage.SHARES.index(0.5)] > 0.9
    assert recalled[-1] < 0.5


@pytest.mark.parametrize("bits", [10, 256, 10_000])
def test_distances_follow_the_binomial(bits):
    result = geometry.run(geometry.Settings(address_bits=bits, locations=20_000))
    table = result.table()
    assert table.observed.sum() == 20_000
    assert (np.abs(table.observed - table.expected) <= 5 * np.sqrt(table.expected + 1)).all()
    assert abs(result.observed - result.expected) <= 4 * result.expected**0.5


def test_shared_rows_follow_the_exact_curve():
    table = overlap.run(overlap.Settings(runs=40)).table()
    assert (np.abs(table.measured - table.exact) <= 4 * np.sqrt((table.exact + 0.1) / 40)).all()


@pytest.mark.parametrize("own_address", [True, False])
@pytest.mark.parametrize("words", [20, 200])
def test_theory_is_within_about_two_bits_of_the_memory(words, own_address):
    tables = [
        capacity.run(capacity.Settings(words=words, own_address=own_address, seed=seed)).table() for seed in SEEDS
    ]
    measured = np.array([table.new_distance for table in tables])
    error = measured.std(axis=0, ddof=1) / len(SEEDS) ** 0.5
    assert (np.abs(measured.mean(axis=0) - tables[0].theory) <= 2 + 3 * error).all()


@pytest.mark.parametrize(("own_address", "reference"), [(True, 231), (False, 155)])
@pytest.mark.slow
def test_kanervas_full_size_memory(own_address, reference):
    """A read's distance varies by some 40 bits, and the curve crosses the diagonal at a relative slope of 0.6 or more:
    with 200 cues at each distance, one standard error is under 5 bits."""
    result = capacity.run(capacity.FULL_SIZE.changed(own_address=own_address, cues=200))
    assert result.measured_critical == pytest.approx(reference, abs=10)
    assert "209" in result.summary
    assert 0 < result.recall_distance < result.measured_critical


def test_error_grows_with_load_and_the_marked_radius_is_near_the_best():
    table = load.run(load.Settings()).table()
    heaviest = table[table.words == 1000]
    assert table[table.radius == 111].error.iloc[[0, -1]].tolist() == pytest.approx(
        [0, heaviest.query("radius == 111").theory.item()], abs=0.03
    )
    assert heaviest.query("best").error.item() <= heaviest.error.min() + 0.03


@pytest.mark.parametrize(
    ("bits", "words", "noise"),
    [(100, 10, 0.05), (256, 1, 0.2), (256, 500, 0.1), (256, 50, 0.2), (784, 300, 0.15), (1000, 1000, 0)],
)
def test_the_designers_advice_works(bits, words, noise):
    assert designer.run(designer.Settings(address_bits=bits, words=words, noise=noise, check=True)).recalled >= 0.95


@pytest.mark.parametrize(
    ("experiment", "fields", "explanation"),
    [
        (geometry, {"radius": 0}, "Nothing can be written"),
        (geometry, {"radius": 256}, "every row"),
        (overlap, {"radius": 0}, "next to nothing"),
        (overlap, {"radius": 256}, "most of the space"),
        (capacity, {"radius": 0}, "Raise the radius"),
        (capacity, {"locations": 12}, "Add locations"),
        (capacity, {"radius": 256}, "activates most rows"),
        (capacity, {"words": 20, "radius": 125}, "radius is too large"),
        (capacity, {"words": 1}, "one word"),
        (capacity, {"words": 5000}, "overloaded"),
        (designer, {"address_bits": 32, "noise": 0.3}, "No memory"),
    ],
)
def test_degenerate_settings_are_explained(experiment, fields, explanation):
    assert explanation in experiment.run(experiment.Settings(**fields)).summary
