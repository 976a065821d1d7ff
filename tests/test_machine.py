"""The recipe behind "Write and read": replay, explanations and diagnoses."""

import numpy as np
import pytest

from sdm_core import format_bits, rules
from sdm_core._engine.streams import Stream
from sdm_core.experiments import machine
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.recipe import build
from sdm_core.experiments.machine import Settings

EMPTY = machine.random_memory(256, 2000, 111, 1).changed(writes=())


def test_the_defaults_give_kanervas_read_and_step_through_his_writes():
    assert machine.run(Settings()).table()["sum"].tolist() == [-3, -5, -3, 5, 5, 3, -3, 3, -3, 3]
    first = machine.run(Settings().at_step(1))
    assert np.flatnonzero(first.counters.any(axis=1)).tolist() == [1, 4, 9]
    assert format_bits(first.data) == "1011101010"


def test_why_this_bit():
    why = machine.run(Settings(bit=0)).explanation
    assert dict(why.writes) == {"write 1": 1, "write 2": -4}
    assert dict(why.rows) == {"row 2": -1, "row 7": -1, "row 10": -1, "row 9": 0}
    assert dict(machine.run(Settings(bit=1, row=9)).explanation.writes) == {"write 1": -1, "write 2": -1}


def test_the_votes_add_up_to_the_sum_in_a_crowded_memory():
    result = machine.run(machine.random_memory(100, 9000, 52, 300).after_write(7).changed(step=0, bit=5))
    assert result.activated > 4096
    assert (
        sum(dict(result.explanation.writes).values()) == sum(dict(result.explanation.rows).values()) == result.sums[5]
    )


def alike():
    first = EMPTY.after_write()
    second = first.changed(noise=0.02).made_noisy("address").randomised("data").after_write(2)
    return second.changed(address=first.address)


@pytest.mark.parametrize(
    ("settings", "finding"),
    [
        (Settings(radius=0), "no row lies within radius 0"),
        (Settings(radius=0).at_step(1), "Write 1 was not stored"),
        (Settings(writes=()), "nothing was ever written"),
        (
            Settings(address="1011011110", radius=10, writes=())
            .after_write()
            .changed(data="1" * 10)
            .after_write()
            .at_step(0),
            "A tie",
        ),
        (Settings(rule=rules.Wrapping()).after_write(130).at_step(0), "wrapped"),
        (machine.random_memory(256, 2000, 111, 1500), "Too many words"),
        (Settings(radius=10), "radius is so large"),
        (alike(), "too alike"),
        (
            EMPTY.changed(rule=rules.Leaky(half_life=2))
            .after_write()
            .after_random_words(20)
            .changed(address=EMPTY.address),
            "forgotten",
        ),
    ],
)
def test_diagnoses(settings, finding):
    assert any(level == "problem" and finding in text for level, text in machine.run(settings).findings)


def test_an_empty_read_has_no_output():
    result = machine.run(Settings(writes=()))
    assert result.empty
    assert result.table().output.isna().all()


def test_a_change_replays_the_writes_unless_the_word_length_changes():
    for change in {"seed": 5}, {"locations": 500}, {"radius": 4}, {"rule": rules.Sarsa()}:
        assert Settings().changed(**change).writes == Settings().writes
    longer = Settings().changed(address_bits=40)
    assert (longer.writes, len(longer.address), longer.addresses) == ((), 40, "uniform")


def test_a_large_memory_shows_its_activated_rows_first():
    result = machine.run(machine.random_memory(256, 2000, 111, 20))
    assert 0 < result.activated < len(result.rows)
    assert (result.distances <= 111).tolist() == [index < result.activated for index in range(len(result.rows))]


def test_imported_patterns_get_a_memory_of_their_width():
    own = PatternSet.of(Stream(0, "own").words(5, 64), list("abcde"))
    assert "Recalled “e” of write 1" in machine.run(Settings().after_patterns(own).at_step(0)).summary


def test_a_built_memory_cannot_be_changed():
    built = build(Settings().recipe())
    with pytest.raises(ValueError, match="frozen"):
        built.memory.write("0101010110")
    with pytest.raises(ValueError, match="read-only"):
        built.addresses[0, 0] = 1
