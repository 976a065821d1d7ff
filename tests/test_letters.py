"""The page "Letters": its presets show their points, and its numbers and sentences are true."""

import re

import numpy as np
import pytest
from claims import DEFAULT, assert_shows, cases, name_of_case

from sdm_core._engine.streams import Stream
from sdm_core.datasets import segments
from sdm_core.experiments import letter_cue, letter_errors, letter_scatter, letters
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer.session import Session
from sdm_core.figures import letters as figures

SEVEN_BITS = PatternSet.of(["1111110", "0110000", "1101101", "1111111"], ["zero", "one", "two", "eight"])


def labelled(*labels):
    return PatternSet.of(Stream(0, "own").words(len(labels), 12), labels)


def agreement(result, method="SDM"):
    answers = dict(result.answers)
    return 0 if np.isnan(answers[method]).any() else np.corrcoef(answers["Exact Bayes"], answers[method])[0, 1]


def score_of(result, method="SDM"):
    return dict(result.scores)[method]


def blames(cause):
    return lambda result, _: result.summary.endswith(f"The largest error is from {cause}.")


def locations_cost_least(result, _):
    exemplars, write_radius, locations = -np.diff([score for _, score in result.scores[:4]])
    return min(exemplars, write_radius) > abs(locations)


CLAIMS = {
    letter_cue: {
        DEFAULT: lambda result, _: (
            agreement(result) > max(agreement(result, f"{each} alone") for each in ("Cue", "Prior"))
        ),
        "Too few locations": lambda result, usual: agreement(result) < agreement(usual()) - 0.3,
        "Too few exemplars": lambda result, usual: (
            result.effective_samples < 2 and agreement(result) < agreement(usual())
        ),
        "No letter fits": lambda result, _: not result.posterior.any(),
    },
    letter_scatter: {
        DEFAULT: lambda result, _: score_of(result) > score_of(result, "Cue alone") + 0.1,
        "The whole space": lambda result, usual: (
            score_of(result) == pytest.approx(score_of(result, "Importance sampling"))
            and score_of(result) > score_of(usual())
        ),
        "A write radius too large": lambda result, _: score_of(result) < score_of(result, "Cue alone"),
    },
    letter_errors: {
        DEFAULT: locations_cost_least,
        "Few exemplars": blames("too few exemplars"),
        "Few locations": blames("too few locations"),
        "A wide write": blames("the write radius"),
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(("experiment", "label", "claim"), list(cases(CLAIMS)), ids=name_of_case)
def test_each_preset_shows_its_point(experiment, label, claim):
    assert_shows(experiment, label, claim)


@pytest.mark.slow
def test_near_locations_beat_every_published_sparse_memory():
    """On single runs, which vary more than the preset's mean of 20. The default rests on `test_figure_3`."""
    (preset,) = letters.PRESETS.values()
    published = max(max(values[:-1]) for values in letters.PUBLISHED.values())
    tables = [letters.run(letters.Settings(seed=seed, runs=1, **preset)).table() for seed in range(20)]
    assert sum(table.correlation.max() > published for table in tables) >= 16


def test_one_cue_gives_the_numbers_of_a_hand_calculation():
    """Only F (2.228% of English) and P (1.929%) lie within 2 segments of the cue."""
    result = letter_cue.run(letter_cue.Settings())
    rows = result.table().query("likelihood > 0")
    assert (rows.pattern.tolist(), rows.distance.tolist()) == (["F", "P"], [2, 2])
    assert rows.prior.tolist() == pytest.approx([0.02228, 0.01929], rel=1e-4)
    assert rows.posterior.tolist() == pytest.approx([2.228 / 4.157, 1.929 / 4.157])
    drawing = figures.bayes_rule(result)
    assert {"2.23", "1.93", "53.6", "46.4"} <= set(re.findall(r">([\d.]+)</text>", drawing.html()))
    assert "÷ 4.16%" in drawing.legend


def test_each_missing_answer_gives_its_own_reason():
    drawing = figures.reconstructions(letter_cue.run(letter_cue.Settings(cue="1" * 14, write_radius=0)))
    for panel, reason in zip(drawing.panels[1:], ("no posterior", "no exemplar fits", "empty read"), strict=False):
        assert reason in panel.svg()


def test_a_pattern_becomes_the_cue():
    assert letter_cue.Settings().with_pattern_as_cue(segments.LETTERS.index("T")).cue == "00100001010000"
    assert letter_cue.Settings().with_own(SEVEN_BITS).with_pattern_as_cue(2).cue == "1101101"


def test_an_exactly_right_answer_of_all_ones_scores_1():
    own = PatternSet.of(["1111111", "0000000"])

    def run(experiment, **more):
        return experiment.run(experiment.Settings().with_own(own).changed(read_radius=1, **more))

    assert "the memory scores 1.00" in run(letter_cue).summary
    assert score_of(run(letter_scatter)) == pytest.approx(1)
    assert score_of(run(letter_errors), "+ few locations") == pytest.approx(1)
    assert run(letters, runs=1, write_radii=(0,)).table().correlation.tolist() == pytest.approx([1] * 8)


def test_the_cue_alone_is_scored_rightly_on_wide_patterns():
    own = PatternSet.of(Stream(0, "own").words(2, 784))
    settings = letter_scatter.Settings().with_own(own)
    stimuli = settings.stimuli()
    expected = np.mean([np.corrcoef(cue, exact)[0, 1] for cue, exact in zip(*stimuli, strict=True)])
    assert settings.baselines(stimuli)["Cue alone"] == pytest.approx(expected)


@pytest.mark.parametrize("weight", ["1,000", "12,702", "1,000,000"])
def test_a_comma_that_could_mean_thousands_is_refused(weight):
    with pytest.raises(ValueError, match="ambiguous"):
        letter_cue.Settings(prior="edited", edits=f"F={weight} P=500")


@pytest.mark.parametrize("edits", ["F=1000 P=500", "F=1000,P=500", "f=0,250; p=0,125", "F=2,5 P=1.25"])
def test_other_weights_are_read(edits):
    assert "F 67% and P 33%" in letter_cue.run(letter_cue.Settings(prior="edited", edits=edits)).summary


@pytest.mark.parametrize(
    ("labels", "text", "counts"),
    [
        (("é", "e", "ñ"), "été É e\u0301 ñ n", [4, 0, 1]),
        (("e\u0301", "E"), "é e è", [1, 2]),
        (("a", "A"), "aaA", [2, 1]),
        (("Zoë", "café"), "ZOË zoe\u0308 cafés café", [2, 1]),
        (("#1", "#10", "red fox"), "#1 #1 #10, Red\nfox", [2, 1, 1]),
    ],
)
def test_a_text_counts_any_label(labels, text, counts):
    settings = letter_cue.Settings().with_own(labelled(*labels)).changed(prior="text", text=text)
    assert settings.probabilities() == pytest.approx(np.divide(counts, sum(counts)))


def test_any_label_can_be_given_a_weight():
    settings = letter_cue.Settings().with_own(labelled("=1+1", "a, b", "a", "A", "e\u0301"))
    edited = settings.changed(prior="edited", edits="=1+1=2 a, b=3 a=4 A=5 É=6")
    assert edited.probabilities() == pytest.approx(np.array([2, 3, 4, 5, 6]) / 20)


@pytest.mark.parametrize("prior", ["edited", "text"])
@pytest.mark.parametrize("labels", [("cow", "hen"), ("#1", "#2"), ("=1+1", " x:3 "), ("0", "1"), ("日本", "'\"\\\n&#")])
def test_a_typed_prior_can_always_be_chosen(prior, labels):
    session = Session()
    for own in labelled(*labels), None:
        session.change(session.get("letter_cue").with_own(own), agreed=["own", "cue"])
        session.change(session.get("letter_cue").changed(prior=prior))
        assert session.question is None
        assert session.get("letters").prior == prior


def test_what_was_typed_for_other_patterns_is_not_replaced_unasked():
    session = Session()
    session.change(letter_cue.Settings(edits="Q=5").with_own(SEVEN_BITS))
    session.change(session.get("letter_cue").changed(prior="edited"))
    assert "edited weights" in session.question.text
    session.answer(yes=True)
    assert session.get("letter_cue").edits == "zero=1 one=1"


@pytest.mark.parametrize("experiment", [letter_cue, letter_scatter, letter_errors], ids=name_of_case)
def test_the_locations_really_used_are_reported(experiment):
    short = experiment.run(experiment.Settings().with_own(SEVEN_BITS))
    assert short.locations_used == 2**7
    assert "Asked for 4,096, the memory has 128 locations" in short.summary
    assert "Asked for" not in experiment.run(experiment.Settings()).summary


def test_figure_3_plots_the_locations_really_used():
    settings = letters.Settings(placement="near", locations=(16_384,), write_radii=(0,), runs=1)
    used = len(np.unique(settings.memory(16_384, 0).addresses, axis=0))
    result = letters.run(settings)
    assert used < 16_384
    assert f"with {used:,} locations" in result.summary
    assert figures.figure_3(result).traces[0]["x"] == [used]
    assert "with 128 locations" in letters.run(letters.Settings(runs=1).with_own(SEVEN_BITS)).summary


def test_figure_3_takes_patterns_shorter_than_its_write_radii():
    result = letters.run(letters.Settings(runs=1).with_own(PatternSet.of(["01", "10"])))
    assert set(result.table().write_radius) == {0, 1, 2}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"exemplars": 5}, "1,000 exemplars (not 5)"),
        ({"prior": "flat", "read_radius": 1}, "the English prior and read radius 2 (not 1)"),
        ({"write_radii": (4,)}, "write radii 0 to 3"),
        ({"own": SEVEN_BITS, "prior": "own"}, "the 26 letters"),
    ],
)
def test_figure_3_says_why_the_published_points_are_missing(changes, reason):
    result = letters.run(letters.Settings(runs=1, locations=(2048,)).changed(**changes))
    assert result.summary.endswith(f"left out, because they are for {reason}.")
    assert "Published" not in [trace["name"] for trace in figures.figure_3(result).traces]


def test_the_scatter_says_what_it_samples():
    """There are 26 × C(14, 2) = 2,366 cues at read radius 2, and 9,464 at 3."""
    summary = letter_scatter.run(letter_scatter.Settings(write_radius=4)).summary
    assert summary.startswith("Over all 2,366 cues")
    assert "400 of the 2,366 answered cues" in summary
    assert "a random sample of 2,600 cues" in letter_scatter.run(letter_scatter.Settings(read_radius=3)).summary
