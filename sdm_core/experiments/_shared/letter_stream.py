"""Stream letters into a memory, and read off the prior that it implies.

At write radius 0 the whole space is only ever written at the 26 letters' own addresses, so the memories here hold just
those rows. Their counters are the same.
"""

import numpy as np

from sdm_core import bayes
from sdm_core._engine.progress import Progress
from sdm_core.bits import Array
from sdm_core.datasets import segments
from sdm_core.memory import Memory
from sdm_core.rules import Rule

ENGLISH = segments.ENGLISH / segments.ENGLISH.sum()
FLAT = np.full(len(ENGLISH), 1 / len(ENGLISH))
REVERSED = np.sort(ENGLISH)[::-1][ENGLISH.argsort().argsort()]  # the rarest letter becomes the commonest


def totals(rule: Rule, letters: Array, stops: Array, progress: Progress) -> Array:
    """(stops, letters): the counter of a bit that is always 1, at each letter's address, after so many writes."""
    memory = Memory.from_addresses(segments.BITS, 0, data_bits=1, rule=rule)
    words, ones, counters, done = segments.BITS.take(letters, axis=0), np.ones((len(letters), 1), np.uint8), [], 0
    for stop in stops:
        memory.write(words[done:stop], ones[done:stop], allow_empty=True)
        counters.append(memory.counters[:, 0])
        progress((done := stop) / len(letters))
    return np.array(counters, float)


def implied(totals: Array) -> Array:
    """Clip at 0 and normalise. All zeros if no counter is positive."""
    clipped = np.maximum(totals, 0)
    return np.nan_to_num(bayes.ratio(clipped, clipped.sum(axis=-1, keepdims=True)))


def error(totals: Array, truth: Array) -> Array:
    """The total variation distance of the implied prior from the true one: 1 if nothing is implied."""
    return np.where((totals > 0).any(axis=-1), bayes.total_variation(implied(totals), truth), 1.0)
