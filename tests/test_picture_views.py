"""The page "Pictures": its presets show their point, its sizes are those in use, and its advice helps."""

import re

import numpy as np
import pytest
from claims import DEFAULT, assert_shows, cases, name_of_case

from sdm_core._engine.streams import Stream
from sdm_core.datasets import glyphs
from sdm_core.experiments import damage, pictures, prototype, sequence
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.figures import pictures as figures
from sdm_core.rules import Exact


def is_restored(result):
    truth = result.pictures[result.target]
    return (result.film[0] != truth).any() and (result.film[-1] == truth).all() and result.recalled.mean() >= 0.9


def is_a_copy(result):
    return result.output is not None and (result.copies == result.output).all(axis=1).any()


def right_reads(result):
    return (result.film == result.expected).all(axis=1)[1:].sum()


def blends(result):
    return result.measures["fork_errors"] > 10 and "No fold looks back past the crossing" in result.summary


def all_right(result):
    return all(
        np.array_equal(each.film[1:], truth[1:]) for each, truth in zip(result.replays, result.pictures, strict=True)
    )


def recalled_now(result):
    return result.table().set_index("deleted").recalled[result.deleted]


CLAIMS = {
    pictures: {
        DEFAULT: lambda result, _: is_restored(result),
        "Uniform locations": lambda result, _: result.recalled.sum() <= 1 and "blur together" in result.summary,
        "Erase the top": lambda result, _: not result.known[: 5 * 16].any() and is_restored(result),
        "Heavy noise": lambda result, _: (
            result.recalled.mean() <= 0.7 and (result.film[-1] != result.pictures[3]).any()
        ),
    },
    prototype: {
        DEFAULT: lambda result, _: (result.output != result.prototype).sum() < 51 / 3,
        "One copy": lambda result, _: is_a_copy(result),
        "Near locations": lambda result, _: is_a_copy(result),
        "Counters that wrap": lambda result, _: (  # most of a copy's 51 errors stay, where exact counters leave few
            result.measures["output_errors"] > 51 / 2
            and prototype.run(result.settings.changed(rule=Exact())).measures["output_errors"] < 51 / 3
        ),
    },
    sequence: {
        DEFAULT: lambda result, _: right_reads(result) == sequence.READS,
        "Two sequences cross": lambda result, _: blends(result),
        "Cure: two folds": lambda result, _: all_right(result),
        "A longer crossing": lambda result, _: blends(result),
        "Cure: three folds": lambda result, _: all_right(result),
        "Uniform locations": lambda result, _: right_reads(result) <= 1 and "blur together" in result.summary,
        "Heavy noise": lambda result, _: right_reads(result) <= 1,
    },
    damage: {
        DEFAULT: lambda result, _: recalled_now(result) >= 0.9,
        "Delete 99%": lambda result, _: recalled_now(result) < 0.5,
    },
}


@pytest.mark.parametrize(("experiment", "label", "claim"), list(cases(CLAIMS)), ids=name_of_case)
def test_a_preset_shows_its_point(experiment, label, claim):
    assert_shows(experiment, label, claim)


def only(count, width):
    return {"own": PatternSet.of(Stream(0, "own").words(count, width)), "builtin": "none", "picture": 0}


def advised(summary):
    """The settings that a summary advises, and the number of successes that it promises."""
    words, promised = re.search(r"With (.+?), (\d+) (?:come|of)", summary).groups()
    changes = {}
    for name, pattern in ("locations", r"([\d,]+) (?:near )?location"), ("nearest", r"(\d+) activated"):
        if found := re.search(pattern, words):
            changes[name] = int(found[1].replace(",", ""))
    if "near" in words:
        changes["placement"] = "near"
    if "noise" in words:
        changes["noise"] = float(words.split()[-1])
    if "unknown" in words:
        changes["gap_is_white"] = False
    if "erased" in words:
        changes["erase"] = "nothing"
    return changes, int(promised)


TROUBLES = [
    {"noise": 0.5},
    {"placement": "uniform"},
    {"placement": "uniform", "nearest": 1},
    {"locations": 1},
    {"locations": 5, "noise": 0},
]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("experiment", "trouble"),
    [
        *((experiment, trouble) for experiment in (pictures, sequence) for trouble in TROUBLES),
        (pictures, {"nearest": 1}),
        (pictures, {"builtin": "letters", "erase": "bottom", "noise": 0, "gap_is_white": True}),
        (pictures, {"builtin": "letters", "erase": "bottom", "noise": 0.35}),
    ],
    ids=name_of_case,
)
def test_following_the_advice_gives_what_it_promises(experiment, trouble, seed):
    successes = right_reads if experiment is sequence else lambda result: result.recalled.sum()
    settings = experiment.Settings(seed=seed).changed(**trouble)
    before = experiment.run(settings)
    changes, promised = advised(before.summary)
    assert successes(experiment.run(settings.changed(**changes))) == promised > successes(before)
    assert settings.noise > 0 or "noise" not in before.summary


@pytest.mark.parametrize("experiment", [pictures, prototype, sequence, damage], ids=name_of_case)
def test_sizes_that_were_not_used_are_corrected(experiment):
    assert "not" not in experiment.run(experiment.Settings(placement="near")).summary.split()
    few = experiment.run(experiment.Settings(placement="near", locations=90))  # 9 or 10 for each picture or copy
    assert f"Activated rows are held to {5 if experiment is prototype else 4}, not 30" in few.summary
    short = experiment.run(experiment.Settings(placement="near", **only(2, 3)))
    assert "only 8 locations, not 2,000" in short.summary


def test_a_sample_of_the_pictures_is_called_one():
    result = pictures.run(pictures.Settings(**only(2000, 64) | {"picture": 500}))
    assert "Of 2,000 stored pictures, the first 200 were tried" in result.summary
    assert "without a mark were not tried" in figures.shelf(result).html()
    assert "40 of the 2,000 stored pictures" in damage.run(damage.Settings(**only(2000, 64))).summary


def test_the_distance_between_pictures_is_the_mean_of_all_pairs():
    digits = glyphs.load("digits")
    apart = np.mean([(digits[a] != digits[b]).sum() for a in range(10) for b in range(a)])
    assert f"about {apart:.0f} bits apart" in pictures.run(pictures.Settings(placement="uniform")).summary


def test_a_prototype_without_noise_is_not_said_to_be_unseen():
    result = prototype.run(prototype.Settings(noise=0))
    assert "the prototype itself was stored" in result.summary
    assert "never stored" not in figures.emergence(result).html()


def test_a_chain_through_one_picture_twice_names_the_fork():
    twin = PatternSet.of(glyphs.load("digits")[3:4], ["twin"])
    assert "“3” and “twin” are the same picture" in sequence.run(sequence.Settings(own=twin, noise=0)).summary


def test_damage_shows_own_pictures_first():
    own = PatternSet.of(Stream(0, "own").words(2, 256), ["cat", "dog"])
    result = damage.run(damage.Settings(builtin="letters", own=own))
    assert result.labels == ("cat", "dog", *"ABCDEFGHIJ")
    assert np.array_equal(result.outputs[:2], own.bits)
    assert "Showing 12 of 28" in figures.survivors(result).html()


def test_damage_counts_whole_rows():
    result = damage.run(damage.Settings(locations=4, deleted=0.99))
    assert result.table().deleted.tolist() == [0, 0.25, 0.5, 0.75]
    assert result.summary.startswith("With 75% of 4 locations gone")


def test_a_blank_output_is_not_an_empty_read():
    dots = PatternSet.of(np.eye(3, 64, dtype=np.uint8))  # in one shared row, each dot is outvoted
    blank = damage.run(damage.Settings(builtin="none", own=dots, locations=1))
    assert not blank.outputs.any()
    assert "empty read" not in figures.survivors(blank).html()
    empty = damage.run(damage.Settings(nearest=1))
    assert figures.survivors(empty).html().count(">empty read<") == empty.empty.sum() > 0
