"""Hopfield's network and attention against plain NumPy and the reference values, and the views that compare them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from claims import DEFAULT, assert_shows, cases, name_of_case
from scipy.special import softmax
from scipy.stats import binomtest, norm, sem

from sdm_core import EmptyReadError, InputError, Memory, format_bits
from sdm_core._engine.streams import Stream
from sdm_core.activation import Coordinates
from sdm_core.experiments import attention_weights, relatives_load, side_by_side
from sdm_core.figures import relatives as figures
from sdm_core.relatives import Attention, Hopfield

both = pytest.mark.parametrize("kind", [Hopfield, Attention])


def naive_sums(kind, words, cue, known=True, beta=10):
    stored, signs = 2 * words.astype(int) - 1, (2 * cue.astype(int) - 1) * known
    if kind is Hopfield:
        return (stored.T @ stored - len(words) * np.eye(len(cue), dtype=int)) @ signs
    return stored.T @ softmax(beta * stored @ signs / np.count_nonzero(signs))


def filled(kind, count=9, bits=40):
    words = Stream(0, "words").words(count, bits)
    model = kind(bits)
    model.write(words[:3])
    for word in words[3:]:
        model.write(word)
    return model, words, Stream(0, "noise").flip(words, bits // 4)


@both
@pytest.mark.parametrize("known", [None, np.arange(40) % 3 > 0])
def test_sums_reads_and_recall_are_plain_numpys(kind, known):
    model, words, cues = filled(kind)
    mask = True if known is None else known
    expected = np.array([naive_sums(kind, words, cue, mask) for cue in cues])
    np.testing.assert_allclose(model.sums(cues, known=known), expected, atol=1e-12)
    np.testing.assert_array_equal(model.read(cues, known=known), expected >= -1e-12)
    outputs = model.recall(cues, 4, known=known).output
    for cue, output in zip(cues, outputs, strict=True):
        word = cue
        for step in range(4):
            word = naive_sums(kind, words, word, True if step else mask) >= -1e-12
            word = word if known is None else np.where(known, cue, word)
        np.testing.assert_array_equal(output, word)
        np.testing.assert_array_equal(model.recall(cue, 4, known=known).output, word)


@both
def test_every_form_of_a_word_reads_alike(kind):
    model, _, cues = filled(kind)
    for form in format_bits(cues[0]), cues[0].astype(bool), 2.0 * cues[0] - 1, cues[0].tolist():
        np.testing.assert_array_equal(model.read(form), model.read(cues)[0])
    assert model.read(cues[:0]).shape == (0, 40)


@both
def test_data_may_differ_from_the_address(kind):
    addresses, data = Stream(0, "words").words(6, 64).reshape(2, 3, 64)
    model = kind(64)
    model.write(addresses, data)
    np.testing.assert_array_equal(model.read(addresses), data)


def test_a_tie_reads_as_1():
    network = Hopfield(2)
    network.write(["00", "01"])
    assert network.sums("00").tolist() == [0, 0]
    assert network.read("00").tolist() == [1, 1]
    addresses, data = Stream(0, "words").words(100, 40).reshape(2, 50, 40)
    attention = Attention(40, beta=3.3)
    attention.write(addresses, data)
    attention.write(addresses, 1 - data)
    assert attention.read(addresses).all()


@both
def test_an_unwritten_model_reads_as_an_unwritten_memory(kind):
    model = kind(4)
    for verb in model.read, model.recall:
        with pytest.raises(EmptyReadError, match="0110"):
            verb("0110")
    assert model.recall("0110", allow_empty=True).empty
    assert not model.sums("0110").any()


@both
@pytest.mark.parametrize(
    "misuse",
    [
        lambda model: model.write("011"),
        lambda model: model.write(["0110", "0111"], "0110"),
        lambda model: model.read([0, 1, 2, 0]),
        lambda model: model.read("0110", known="0000"),
        lambda model: model.recall("0110", steps=0),
    ],
)
def test_bad_input_gets_the_memorys_message(kind, misuse):
    messages = set()
    for model in kind(4), Memory(4, 10, radius=4):
        model.write("0110")
        with pytest.raises(InputError) as refusal:
            misuse(model)
        messages.add(str(refusal.value))
    assert len(messages) == 1


@pytest.mark.parametrize("beta", [-1, np.nan, "3", None, True])
def test_a_senseless_beta_is_refused(beta):
    with pytest.raises(InputError, match="beta"):
        Attention(4, beta)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("beta", "weights"), [(0, [1 / 3] * 3), *((beta, [0.5, 0.5, 0]) for beta in (1e4, 1e308, np.inf))]
)
def test_attention_is_safe_at_any_beta(beta, weights):
    attention = Attention(4, beta)
    attention.write(["1000", "0100", "1111"])
    np.testing.assert_allclose(attention.weights("0000"), weights)


REFERENCE = {  # the share recalled from 26 flipped bits of 256, with 20, 40, 60, 100 and 200 words stored
    "Hopfield": (lambda seed: Hopfield(256), [0.98, 0.28, 0, 0, 0]),
    "small SDM": (lambda seed: Memory(256, 256, 117, seed=seed), [0.01, 0, 0, 0, 0]),
    "SDM": (lambda seed: Memory(256, 2000, 111, seed=seed), [0.99, 0.97, 0.85, 0.37, 0]),
    "Jaeckel": (lambda seed: Memory(256, 2000, activation=Coordinates(6), seed=seed), [1, 1, 0.99, 0.84, 0.14]),
    "blunt attention": (lambda seed: Attention(256, 3.4), [1, 1, 0.92, 0.36, 0]),
    "attention": (lambda seed: Attention(256), [1, 1, 1, 1, 1]),
}


LOADS = (20, 40, 60, 100, 200)
# On these steep parts of the curves, two means of ten seeds can differ by more than 0.05. Over 200 seeds, plain NumPy
# gives 0.23, 0.96 and 0.27, and a mean of ten has a standard error of 0.025, 0.023 and 0.065.
STEEP = [("Hopfield", 40), ("blunt attention", 60), ("blunt attention", 100)]
MISSES = pytest.mark.xfail(
    reason="further than 0.05 from the reference's ten seeds", raises=AssertionError, strict=True
)


def ten_trials(name, count):
    """The words, their cues and their recall, for each seed."""
    for seed in range(10):
        words, model = Stream(seed, "words").words(count, 256), REFERENCE[name][0](seed)
        cues = Stream(seed, "noise").flip(words, 26)
        model.write(words)
        yield words, cues, model.recall(cues, allow_empty=True)


@pytest.mark.parametrize(
    ("name", "count", "expected"),
    [
        pytest.param(name, count, share, marks=[MISSES] if (name, count) in STEEP else [])
        for name, (_, shares) in REFERENCE.items()
        for count, share in zip(LOADS, shares, strict=True)
    ],
)
def test_recall_against_load_is_the_references(name, count, expected):
    measured = np.mean([recall.found(words) for words, _, recall in ten_trials(name, count)])
    assert measured == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(("name", "count"), STEEP)
def test_where_the_reference_is_missed_every_bit_is_plain_numpys(name, count):
    for words, cues, recall in ten_trials(name, count):
        stored, signs = 2.0 * words - 1, 2.0 * cues - 1
        for _ in range(10):
            if name == "Hopfield":
                sums = signs @ (stored.T @ stored - count * np.eye(256))
            else:
                sums = softmax(3.4 * signs @ stored.T / 256, axis=1) @ stored
            signs = np.where(sums >= 0, 1.0, -1.0)
        np.testing.assert_array_equal(recall.output, signs > 0)


def test_side_by_side_shows_the_reads_of_one_cue():
    result = side_by_side.run(side_by_side.Settings(stored="random words", words=40, unknown=0.25))
    words = Stream(0, "words").words(40, 256)
    rows = result.table().query("word == 3").set_index("model")
    for path in result.paths:
        np.testing.assert_array_equal(path.words[0], result.cue)
        assert np.sum(path.words[-1] != words[3]) == rows.bits_wrong[path.model]
    first = naive_sums(Hopfield, words, result.cue, result.known) >= 0
    np.testing.assert_array_equal(result.paths[2].words[1], np.where(result.known, result.cue, first))
    assert result.known.sum() == 192


def test_a_curve_written_in_steps_is_that_of_models_filled_afresh():
    table = relatives_load.run(relatives_load.Settings(words=60, noise=0, cues=20)).table()
    curve = table.query("model == 'Hopfield'").dropna()
    assert curve.recalled.min() < 0.5 < curve.recalled.max()
    for load, recalled in zip(curve.words, curve.recalled, strict=True):
        words = Stream(0, "words").words(load, 256)
        ends = targets = words[np.arange(20) * load // 20]
        network = Hopfield(256)
        network.write(words)
        for _ in range(10):
            ends = network.read(ends)
        assert (ends == targets).all(axis=1).mean() == recalled


def curves(**settings):
    """Each curve's table, by model and locations."""
    return dict(list(relatives_load.run(relatives_load.Settings(**settings)).table().groupby(["model", "locations"])))


@pytest.mark.parametrize("model", ["SDM", "Jaeckel"])
@pytest.mark.parametrize(("locations", "flips"), [(256, 0), (2000, 26), (2000, 77), (16_000, 51)])
def test_a_noisy_cue_shares_about_the_wanted_rows_with_its_word(model, locations, flips):
    memory = relatives_load._Design(model, locations, shared=6).empty(flips, seed=0)
    words = Stream(0, "words").words(300, 256)
    pairs = zip(words, Stream(0, "noise").flip(words, flips), strict=True)
    shared = [len(np.intersect1d(*map(memory.activated, pair))) for pair in pairs]
    half_step, doubt = np.sqrt(2 / (1 - flips / 256)), 3 * sem(shared)  # a step in k is the coarser of the two
    assert 6 / half_step - doubt < np.mean(shared) < 6 * half_step + doubt


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0.1, 0.3])
def test_more_locations_hold_more_words_at_any_noise(noise):
    for seed in range(10):
        found = curves(locations=16_000, noise=noise, seed=seed)
        for model in "SDM", "Jaeckel":
            small, middling, large = (found[model, size].held.iloc[0] for size in (256, 1024, 16_000))
            assert small < middling < large


@pytest.mark.slow
def test_the_likely_range_mostly_holds_the_mean_of_many_seeds():
    table = pd.concat(curve.head(1) for seed in range(30) for curve in curves(seed=seed).values())
    table = table.query("model != 'Attention'")
    mean = table.groupby(["model", "locations"]).held.transform("mean")
    assert mean.between(table.held_low, table.held_high).mean() > 0.8  # 1.5 standard errors cover 87%
    assert (table.held_high / table.held_low).median() < 2


def test_the_range_of_a_share_is_wilsons():
    level = 2 * norm.cdf(1.5) - 1
    for found in 0, 7, 20:
        expected = binomtest(found, 20).proportion_ci(level, "wilson")
        np.testing.assert_allclose(relatives_load._likely_range(np.array(found / 20), 20), expected, atol=1e-12)


def test_a_chance_dip_does_not_end_a_curve():
    assert relatives_load._held(np.array([10, 20, 30, 40, 50]), np.array([1, 0.4, 0.9, 0.6, 0])) == 35


def test_no_winner_is_named_within_the_noise():
    held = relatives_load._Held
    assert relatives_load._verdict({"A": held(30, 25, 35), "B": held(20, 15, 24)}) == "A holds the most."
    close = relatives_load._verdict({"A": held(30, 25, 35), "B": held(20, 15, 26), "C": held(5, 4, 6)})
    assert "cannot tell which of A and B holds" in close


def test_another_m_measures_only_its_own_two_curves(monkeypatch):
    settings = relatives_load.Settings(words=20, seed=5)
    relatives_load.run(settings)
    measure, measured = relatives_load._measure, []
    monkeypatch.setattr(relatives_load, "_measure", lambda *given: measured.append(given[1]) or measure(*given))
    relatives_load.run(settings.changed(locations=2345))
    assert [design.locations for design in measured] == [2345, 2345]


def test_side_by_side_says_why_some_words_get_no_cue():
    few, many = (side_by_side.run(side_by_side.Settings(stored="random words", words=count)) for count in (26, 60))
    assert "Each stored word gets one cue" in few.summary
    assert "only the first 26 of the 60" in many.summary


def test_every_partial_result_of_the_load_draws():
    class Watcher(list):
        def __call__(self, done):
            pass

        def preview(self, so_far):
            self.append(so_far())

    relatives_load.run(relatives_load.Settings(words=20), previews := Watcher())
    for draw in figures.recall_by_load, figures.words_by_locations:
        assert [len(draw(result).traces) for result in previews] == [1, 2, 3, *[4] * 5]


def test_the_shared_rows_are_the_weights_of_a_real_read():
    table = attention_weights.run(attention_weights.Settings()).table()
    cue = Stream(0, "cue").words(1, 256)[0]
    words = Stream(0, "words").flip(np.tile(cue, (17, 1)), table.distance.to_numpy())
    memory = Memory(256, 20_000, 111)
    memory.write(words)
    np.testing.assert_array_equal(memory.sums(cue), table.shared_rows.to_numpy() @ (2 * words.astype(int) - 1))
    np.testing.assert_allclose(table.attention, softmax(3.4 * (1 - table.distance / 128)))


def claim(test):
    """A claim on a result's measures, given as keywords."""
    return lambda result, usual: test(**result.measures)


CLAIMS = {
    side_by_side: {
        DEFAULT: claim(lambda sdm_recalled, hopfield_recalled, **_: sdm_recalled >= 0.9 and hopfield_recalled < 0.2),
        "60 random words": claim(lambda sdm_recalled, hopfield_recalled, **_: sdm_recalled > 0.6 > hopfield_recalled),
        "Equal storage": claim(lambda sdm_recalled, hopfield_recalled, **_: hopfield_recalled > sdm_recalled + 0.2),
        "Half unknown": claim(lambda **shares: min(shares.values()) >= 0.8),
        "Pictures in uniform locations": claim(lambda sdm_recalled, **_: sdm_recalled < 0.5),
    },
    relatives_load: {
        DEFAULT: claim(lambda sdm_words, hopfield_words, **_: sdm_words > 2 * hopfield_words),
        "Equal storage": claim(lambda sdm_words, hopfield_words, **_: sdm_words < hopfield_words),
        "Many locations": lambda result, usual: result.measures["sdm_words"] > 3 * usual().measures["sdm_words"],
        "Blunt attention": claim(lambda attention_words, **_: attention_words < 150),
        "Heavy noise": claim(lambda sdm_words, hopfield_words, **_: sdm_words < hopfield_words),
    },
    attention_weights: {
        DEFAULT: claim(lambda gap, **_: gap < 0.1),
        "Sharp attention": claim(lambda sdm_nearest, attention_nearest, **_: attention_nearest > 2 * sdm_nearest),
        "A wide radius": claim(lambda sdm_nearest, attention_nearest, **_: attention_nearest > 1.5 * sdm_nearest),
        "Too few locations": lambda result, usual: not result.measures["gap"] < 2 * usual().measures["gap"],
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(("experiment", "label", "shown"), list(cases(CLAIMS)), ids=name_of_case)
def test_each_preset_shows_what_it_is_there_for(experiment, label, shown):
    assert_shows(experiment, label, shown)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("experiment", "largest"),
    [
        (side_by_side, {"locations": 10_000, "stored": "letters"}),
        (side_by_side, {"locations": 10_000, "stored": "random words", "words": 500, "activated": 200}),
        (relatives_load, {"locations": 50_000, "words": 3000, "cues": 200, "shared": 50, "noise": 0.5}),
        (relatives_load, {"locations": 50_000, "words": 3000, "cues": 200, "shared": 50}),
        (relatives_load, {"locations": 64, "words": 3000, "cues": 200}),
        (attention_weights, {"locations": 500_000, "radius": 256, "words": 65}),
    ],
)
def test_bytes_needed_bounds_the_peak(experiment, largest):
    experiment.run(experiment.Settings())
    settings = experiment.Settings(seed=99, **largest)
    tracemalloc.start()
    try:
        experiment.run(settings)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak <= settings.bytes_needed()
