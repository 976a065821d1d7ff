"""Write and read: its verdicts are true, its advice helps, and its examples show what they are named for."""

import re

import numpy as np
import pytest
from claims import ENOUGH, SEEDS

from sdm_core import InputError, format_bits, parse_bits
from sdm_core._engine.streams import Stream
from sdm_core.datasets import kanerva
from sdm_core.experiments import machine
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.recipe import build
from sdm_core.experiments._shared.steps import WritePatterns
from sdm_core.experiments.machine import Settings, run
from sdm_core.explorer import links

FOUR = ["1111100000", "0000011111", "1010101010", "1100110011"]


def gap(first, second):
    return sum(a != b for a, b in zip(first, second, strict=True))


def output(result):
    return format_bits(result.table().output.to_numpy(int))


def redrawn(settings, seed):
    """The same number of random words in a memory of the same size, with other locations and other words."""
    return settings.changed(seed=seed, writes=()).after_random_words(settings.writes[0].count).at_step(0)


def followed(result):
    """The settings of a visitor who does as the sentence says."""
    advice = re.search(r"(?:Try|With) (?:([\d,]+) locations \(.*?\) and )?radius (\d+)", result.summary)
    assert advice, result.summary
    locations = int(advice[1].replace(",", "")) if advice[1] else result.settings.locations
    return result.settings.changed(locations=locations, radius=int(advice[2]))


@pytest.mark.slow
def test_every_cue_of_the_example_gets_a_true_verdict():
    built = build(Settings().recipe())
    names = {data: f"write {number}" for number, (_, data) in enumerate(kanerva.WRITES, 1)}
    for number in range(1024):
        result = run(Settings(address=f"{number:010b}"), built=built)
        name = None if result.empty else names.get(output(result))
        if name:
            assert result.summary.startswith((f"Recalled {name} exactly", f"The output is exactly {name},"))
        else:
            assert "exactly" not in result.summary
        if promise := re.search(r"this cue recalls (write \d)", result.summary):
            assert names[output(run(followed(result)))] == promise[1]


def test_the_word_that_came_out_is_named_though_another_is_as_near():
    assert run(Settings(address="0001101100")).summary == "Recalled write 1 exactly, from a cue 5 bits off."


def test_an_outvoted_write_is_not_called_a_recall():
    settings = Settings(data="1" * 10).after_write(5).changed(data="0" * 10).after_write().at_step(0)
    level, text = run(settings).findings[0]
    assert level == "problem"
    assert text.startswith("The output is exactly write 3, and not write 4")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_noise_adds_up_and_never_undoes_itself(seed):
    settings = start = Settings(seed=seed)
    for presses in range(1, 11):
        settings = settings.made_noisy("address").randomised("data").after_write().at_step(0)
        settings = links.open_link(links.link(settings))
        assert gap(settings.address, start.address) == presses
    with pytest.raises(InputError, match="already flipped every bit"):
        settings.made_noisy("address")
    edited = settings.flipped("address", 0)
    assert gap(edited.made_noisy("address").address, edited.address) == 1


def test_random_does_not_cycle():
    settings, words = Settings(), []
    for _ in range(500):
        settings = settings.randomised("address")
        words.append(settings.address)
    assert all(map(str.__ne__, words, words[1:]))
    assert len(set(words)) == pytest.approx(1024 * (1 - (1 - 1 / 1024) ** 500), abs=30)  # as for independent draws


@pytest.mark.parametrize(
    ("weights", "times", "said"),
    [
        ([5, 1, 0, 2], [5, 1, 0, 2], "“a” 5 times, “b” 1 time and “d” 2 times. Frequency 0 leaves out 1 word."),
        ([0.5, 0.3, 0.2, 0.0001], [100, 60, 40, 1], "scaled"),
        ([4e9, 2e9, 1e9, 1e9], [4, 2, 1, 1], "scaled"),
    ],
)
def test_frequencies_are_repeated_writes(weights, times, said):
    settings = Settings(writes=()).after_patterns(PatternSet.of(FOUR, list("abcd"), weights=np.array(weights, float)))
    memory = build(settings.recipe()).memory
    expected = np.zeros((settings.locations, 10), int)
    for word, count in zip(map(parse_bits, FOUR), times, strict=True):
        expected[(memory.addresses != word).sum(axis=1) <= settings.radius] += count * np.where(word, 1, -1)
    assert np.array_equal(memory.counters, expected)
    assert said in run(settings).summary
    for index, label in enumerate(settings.imported_labels()):
        assert settings.cued_with(index).address == FOUR["abcd".index(label)]
        assert f"Recalled “{label}” of write 1 exactly" in run(settings.cued_with(index)).summary


def test_stored_work_keeps_one_write_for_each_pattern():
    step = WritePatterns(patterns=PatternSet.of(FOUR, weights=np.array([5.0, 1, 0, 2])))
    assert build(Settings(writes=(step,)).recipe()).times.tolist() == [1, 1, 1, 1]


def test_a_write_has_votes_and_no_sums_or_output():
    result = run(Settings(bit=0).at_step(1))
    assert list(result.table()) == ["bit", "address", "data", "vote"]
    assert result.table().vote.tolist() == [1, -1, 1, 1, 1, -1, 1, -1, 1, -1]
    assert not re.search("sums|reads", result.explanation.sentence)


@pytest.mark.slow
@pytest.mark.parametrize("start", [Settings(), Settings().changed(address_bits=256)], ids=["example", "256 bits"])
def test_four_imported_words_come_back(start):
    successes = 0
    for seed in range(SEEDS):
        words = Stream(seed, "own").words(4, start.address_bits)
        settings = start.after_patterns(PatternSet.of(words))
        assert settings.writes[:-1] == start.writes
        successes += all(output(run(settings.cued_with(index))) == format_bits(words[index]) for index in range(4))
    assert successes >= ENOUGH


def test_an_import_leaves_a_roomy_memory_as_it_is():
    start = machine.random_memory(256, 1000, 112, words=5)
    after = start.after_patterns(PatternSet.of(Stream(0, "own").words(4, 256)))
    assert (after.locations, after.radius) == (1000, 112)


@pytest.mark.slow
def test_256_bits_in_12_locations_are_told_to_add_locations():
    for seed in range(SEEDS):
        empty = Settings(seed=seed).changed(address_bits=256)
        roomy = followed(run(empty))
        assert roomy.locations == 2000
        assert run(roomy.after_random_words(20).at_step(0)).summary.startswith("Recalled")
        crowded = run(empty.after_random_words(20).at_step(0))
        if not crowded.summary.startswith("Recalled"):
            assert "only 12 locations" in crowded.summary
            assert output(run(followed(crowded))) == crowded.settings.address


@pytest.mark.slow
@pytest.mark.parametrize(("radius", "words"), [(0, 20), (95, 20), (130, 20), (256, 20), (111, 1500)])
def test_following_the_advice_recalls_the_word(radius, words):
    for seed in range(5):
        failed = run(redrawn(machine.random_memory(256, 2000, radius, words), seed))
        if not failed.summary.startswith("Recalled"):
            assert output(run(followed(failed))) == failed.settings.address


def test_following_the_advice_stores_every_word():
    for settings in Settings(radius=0).after_random_words(50), machine.random_memory(256, 2000, 98, 200).at_step(1):
        assert not build(settings.recipe()).reached.all()
        assert build(followed(run(settings)).recipe()).reached.all()


def test_reading_again_is_suggested_only_if_it_works():
    suggested = 0
    for seed in range(SEEDS):
        clean = redrawn(machine.random_memory(256, 2000, 111, 20), seed)
        result = run(clean.changed(noise=0.2).made_noisy("address"))
        if reads := re.search(r"gets there in (\d) more read", result.summary):
            suggested += 1
            for _ in range(int(reads[1])):
                result = run(clean.changed(address=output(result)))
            assert output(result) == clean.address
    assert suggested > 0


def test_the_examples_on_kanervas_addresses():
    """These have nothing random in them."""
    assert output(run(machine.EXAMPLES["10-bit example"]())) == kanerva.WRITES[-1][1]
    wrapped = run(machine.EXAMPLES["A wrap"]())
    assert gap(output(wrapped), wrapped.settings.data) == 10
    assert "40 counters in the activated rows wrapped" in wrapped.summary


@pytest.mark.slow
@pytest.mark.parametrize(("label", "said"), [("256 bits × 2,000", "Recalled word 20"), ("Overload", "Too many words")])
def test_the_random_examples_show_their_point(label, said):
    example = machine.EXAMPLES[label]()
    assert said in run(example).summary
    assert sum(said in run(redrawn(example, seed)).summary for seed in range(SEEDS)) >= ENOUGH


@pytest.mark.slow
def test_kanervas_million_recalls():
    """It is too large for 20 seeds, but with 20 words in a million rows chance plays no part."""
    assert run(machine.EXAMPLES["Kanerva's million"]()).summary.startswith("Recalled word 20 of write 1 exactly")
