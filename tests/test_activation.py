"""Activation as a type: the built-in kinds, and one of a user's own."""

import copy
import dataclasses

import numpy as np
import pytest

from sdm_core import EmptyWriteError, InputError, Memory, activation
from sdm_core._engine.streams import Stream

WORDS = Stream(0, "words").words(30, 70)


@dataclasses.dataclass(frozen=True)
class PlainRadius(activation.Activation):
    radius: int

    def reaches(self, addresses, cue):
        return (addresses != cue).sum(axis=1) <= self.radius


@pytest.mark.parametrize(
    ("kind", "shorthand"),
    [
        (activation.Radius(30), {"radius": 30}),
        (activation.Nearest(9), {"nearest": 9}),
        (PlainRadius(30), {"radius": 30}),
    ],
    ids=repr,
)
def test_an_activation_gives_what_its_shorthand_does(kind, shorthand):
    spelt_out, short = Memory(70, 333, activation=kind), Memory(70, 333, **shorthand)
    assert spelt_out.write(WORDS).tolist() == short.write(WORDS).tolist()
    assert np.array_equal(spelt_out.counters, short.counters)
    assert np.array_equal(copy.deepcopy(spelt_out).without([3]).sums(WORDS), short.without([3]).sums(WORDS))
    assert np.array_equal(Memory(70, 333, 0).activated(WORDS[0], activation=kind), short.trace(WORDS[0]).rows)


@pytest.mark.parametrize("kind", [activation.Radius(30), activation.Nearest(9)], ids=repr)
def test_an_activation_is_frozen_and_saved_with_the_memory(kind, tmp_path):
    Memory(70, 50, activation=kind).save(tmp_path / "memory")
    assert Memory.load(tmp_path / "memory").activation == kind
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(kind, dataclasses.fields(kind)[0].name, 1)


def test_an_activation_of_ones_own_is_refused_by_name_where_it_cannot_work(tmp_path):
    with pytest.raises(InputError, match="PlainRadius"):
        Memory(70, 50, activation=PlainRadius(30)).save(tmp_path / "memory")
    assert not list(tmp_path.iterdir())
    with pytest.raises(EmptyWriteError, match="PlainRadius"):
        Memory(70, 50, activation=PlainRadius(0)).write(WORDS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"activation": activation.Radius(11)}, "from 0 to 10, not 11"),
        ({"activation": activation.Nearest(13)}, "from 1 to 12, not 13"),
        ({"activation": activation.Radius(3), "radius": 3}, "not both"),
        ({"activation": 3}, "such as activation.Radius"),
    ],
)
def test_an_unsuitable_activation_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Memory(10, 12, **arguments)
    with pytest.raises(InputError, match=message):
        Memory(10, 12).sums("0" * 10, **arguments)
