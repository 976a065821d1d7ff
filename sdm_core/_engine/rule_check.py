"""Try a rule in plain Python before it is compiled, where an integer would wrap or be cut off in silence."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from sdm_core.errors import InputError
from sdm_core.rules import Rule

_VOTES_IN_A_ROW = 130  # enough to cross the ends of an 8-bit counter
_USE_FLOATS = "Subclass rules.FloatRule instead."


def check(rule: Rule) -> None:
    """Refuse, by name, a rule whose arithmetic its storage cannot hold."""
    if rule.dtype.kind == "i":
        _check_integers(rule)
    elif rule.dtype.kind != "f":
        raise InputError(f"The rule {rule.name} needs a signed integer or a float as its dtype, not {rule.dtype}.")


@lru_cache(maxsize=256)
def _check_integers(rule: Rule) -> None:
    storage = np.iinfo(rule.dtype.name)
    integers = f"The rule {rule.name} has {storage.bits}-bit integer counters"
    if rule.fade != 1:
        raise InputError(f"{integers}, which cannot fade. {_USE_FLOATS}")
    for constant in rule.constants:
        if constant != int(constant) or not storage.min <= constant <= storage.max:
            raise InputError(f"{integers}, which cannot hold its constant {constant}. {_USE_FLOATS}")
    for before, vote, after in _trial_votes(rule):
        step = f"a vote of {vote:+} turns {before} into {after}"
        if after != int(after):
            raise InputError(f"{integers}, but {step}. {_USE_FLOATS}")
        if rule.widens and abs(after) > abs(before) + 1:
            raise InputError(f"The rule {rule.name} widens as if a vote added at most 1, but {step}. {_USE_FLOATS}")
        if not rule.widens and not storage.min <= after <= storage.max:
            raise InputError(f"{integers}, but {step}. Give it a bound that it keeps to, or a wider dtype.")


def _trial_votes(rule: Rule) -> Iterator[tuple[int, int, float]]:
    """(counter, vote, new counter) along runs of equal votes: from zero, and from each end of the counter's range."""
    constants = np.array([int(constant) for constant in rule.constants], object)  # Python's integers never wrap
    for start, length in [(0, _VOTES_IN_A_ROW), *((end, 2) for end in _ends(rule))]:
        for vote in 1, -1:
            counter = start
            for _ in range(length):
                after = rule.update(counter, vote, constants)
                yield counter, vote, after
                counter = int(after)


def _ends(rule: Rule) -> tuple[int, ...]:
    if rule.bound is not None:
        return int(rule.lowest), int(rule.bound)
    if rule.dtype.itemsize == 8:  # counting to either end would take centuries
        return ()
    storage = np.iinfo("int32" if rule.widens else rule.dtype.name)
    return storage.min, storage.max
