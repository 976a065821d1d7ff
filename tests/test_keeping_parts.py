"""The cache for parts of a run."""

import numpy as np

from sdm_core.experiments._shared.keeping import Kept


def test_the_longest_unused_value_makes_room_and_one_too_large_is_never_kept():
    kept, made = Kept(budget=25_000), []
    for key in ["a", "b", "a", "c", "a", "b", "huge", "huge", "a"]:
        kept.get(key, lambda key=key: made.append(key) or np.zeros(10_000 * len(key), np.uint8))
    assert made == ["a", "b", "c", "b", "huge", "huge"]
