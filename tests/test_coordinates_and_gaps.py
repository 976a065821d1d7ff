"""Jaeckel's selected coordinates and cues with unknown bits, against plain NumPy and the closed forms."""

import copy
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from naive import NaiveMemory
from scipy.stats import binom, chisquare

from sdm_core import EmptyWriteError, InputError, Memory, rules
from sdm_core._engine import threads
from sdm_core._engine.streams import Stream
from sdm_core.activation import Activation, Coordinates, Nearest, Radius


class NaiveJaeckel(NaiveMemory):
    def __init__(self, memory):
        super().__init__(memory.addresses, memory.data_bits, memory.rule)
        self.own = memory.activation.selected(memory.addresses)

    def activated(self, cue):
        return [row for row, own in enumerate(self.own) if (self.addresses[row, own] == cue[own]).all()]


@pytest.mark.parametrize("count", [1, 3, 4, 5])
@pytest.mark.parametrize("rule", rules.every_rule(), ids=str)
def test_coordinates_write_and_read_as_the_naive_memory(rule, count, monkeypatch):
    monkeypatch.setattr(threads, "worth_a_thread", 1)
    memory = Memory(70, 75, activation=Coordinates(count), data_bits=5, rule=rule)
    naive, addresses, data = NaiveJaeckel(memory), Stream(1, "words").words(70, 70), Stream(1, "data").words(70, 5)
    reached = memory.write(addresses, data, allow_empty=True)
    assert reached.tolist() == [naive.write(*word) for word in zip(addresses, data, strict=True)]
    np.testing.assert_allclose(memory.sums(addresses), [naive.sums(cue) for cue in addresses], atol=1e-9)
    assert memory.trace(addresses[0]).rows.tolist() == naive.activated(addresses[0])


def test_coordinates_are_distinct_uniform_and_shared_as_the_closed_form_says():
    memory = Memory(256, 200_000, activation=Coordinates(6), data_bits=1)
    own = Coordinates(6).selected(memory.addresses_at(np.arange(20_000)))
    assert (np.diff(np.sort(own), axis=1) > 0).all()
    assert chisquare(np.bincount(own.ravel())).pvalue > 0.001
    (cue,) = Stream(0, "cue").words(1, 256)
    rows = memory.write(cue, "1")
    assert rows == pytest.approx(200_000 / 64, abs=4 * math.sqrt(rows))
    for distance in 10, 26, 64:
        expected = rows * math.comb(256 - distance, 6) / math.comb(256, 6)
        assert memory.reached(cue ^ (np.arange(256) < distance)) == pytest.approx(expected, abs=4 * math.sqrt(expected))


def test_coordinates_survive_copies_files_and_damage(tmp_path):
    memory, words = Memory(100, 500, activation=Coordinates(4)), Stream(0, "words").words(8, 100)
    memory.write(words)
    memory.save(tmp_path / "memory")
    for other in copy.deepcopy(memory), pickle.loads(pickle.dumps(memory)), Memory.load(tmp_path / "memory"):
        assert other.activation == Coordinates(4)
        np.testing.assert_array_equal(other.sums(words), memory.sums(words))
    rows = memory.activated(words[0])
    assert memory.without(range(200)).activated(words[0]).tolist() == (rows[rows >= 200] - 200).tolist()
    assert len(memory.activated(words[0], activation=Coordinates(1))) > 4 * len(rows)


def test_the_stored_sample_has_the_coordinates_that_it_was_written_with():
    memory = Memory.load(Path(__file__).parent / "samples/v1/coordinates.npz")
    again = Memory.from_addresses(memory.addresses, activation=Coordinates(3), data_bits=4)
    again.write(Stream(0, "words").words(9, 70), Stream(0, "data").words(9, 4))
    np.testing.assert_array_equal(again.counters, memory.counters)


def test_bad_coordinates_are_refused_and_a_lost_word_changes_nothing():
    for make in (lambda: Coordinates(0), lambda: Coordinates(65), lambda: Memory(5, 9, activation=Coordinates(6))):
        with pytest.raises(InputError, match="coordinates must be"):
            make()
    memory = Memory.from_addresses(["0000"], activation=Coordinates(4))
    with pytest.raises(EmptyWriteError, match=r"index 70.*4 coordinates"):
        memory.write(["0000"] * 70 + ["0001"])
    assert not memory.counters.any()


def naive_rows(memory, cue, known):
    differs, activation = (memory.addresses != cue) & known, memory.activation
    if isinstance(activation, Coordinates):
        return np.flatnonzero(~np.take_along_axis(differs, activation.selected(memory.addresses), 1).any(axis=1))
    distances = differs.sum(axis=1)
    if isinstance(activation, Nearest):
        return np.flatnonzero(distances <= np.sort(distances)[activation.count - 1])
    shares = binom.logcdf(np.arange(known.sum() + 1), known.sum(), 0.5)
    return np.flatnonzero(distances <= np.abs(shares - binom.logcdf(activation.radius, len(cue), 0.5)).argmin())


@pytest.mark.parametrize("activation", [Radius(42), Nearest(9), Coordinates(5)], ids=str)
def test_unknown_bits_are_left_out_whatever_stands_in_them(activation):
    memory, cues = Memory(100, 333, activation=activation), Stream(0, "words").words(9, 100)
    memory.write(cues)
    known = Stream(0, "gaps").uniform(9, 100) < np.linspace(0.2, 1, 9)[:, None]
    rows = [naive_rows(memory, *each) for each in zip(cues, known, strict=True)]
    for given in cues, cues ^ ~known:
        np.testing.assert_array_equal(memory.sums(given, known=known), [memory.counters[each].sum(0) for each in rows])
        assert memory.activated(given[2], known=known[2]).tolist() == rows[2].tolist()
    np.testing.assert_array_equal(memory.read(cues, known=known[4])[4], memory.counters[rows[4]].sum(0) >= 0)
    trace = memory.trace(cues[2], known=known[2])
    assert trace.distances.tolist() == ((memory.addresses != cues[2]) & known[2]).sum(axis=1).tolist()
    assert "unknown" in trace._repr_html_()


def test_recall_holds_the_known_bits_and_fills_in_the_others():
    """Half of each cue is unknown. The reference recalls 0.96 of the words, and 0.27 with zeros in the gap."""
    known, shares = np.arange(256) < 128, []
    for seed in range(10):
        memory, words = Memory(256, 2000, nearest=39, seed=seed), Stream(seed, "words").words(50, 256)
        memory.write(words)
        recall = memory.recall(words * known, known=known)
        assert (recall.trajectory[:, :, known] == words[:, known]).all()
        shares.append([recall.found(words).mean(), memory.recall(words * known).found(words).mean()])
    assert np.mean(shares, axis=0) == pytest.approx([0.96, 0.27], abs=0.05)


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ([0, 2], "needed"),
        ([False] * 4, "at least one known"),
        ([[True] * 4] * 2, "one for each"),
        ([0, 1, 2, 3], "mask"),
    ],
)
def test_a_bad_mask_is_refused(known, message):
    with pytest.raises(InputError, match=message):
        Memory(4, 10).sums("0110", known=known)


def test_an_activation_of_ones_own_does_not_ignore_a_mask():
    class Everywhere(Activation):
        def reaches(self, addresses, cue):
            return np.ones(len(addresses), bool)

    with pytest.raises(InputError, match="built-in activation"):
        Memory(4, 10, activation=Everywhere()).sums("0110", known="1100")
