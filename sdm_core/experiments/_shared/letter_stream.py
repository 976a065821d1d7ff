"""Stream letters into a memory, and read off the prior that it implies.

At write radius 0 the whole space is only ever written at the 26 letters' own addresses, so the memories here hold just
those rows. Their counters are the same.
"""

import numpy as np

from sdm_core import bayes
from sdm_core._engine.progress import Progress
from sdm_core.activation import Radius
from sdm_core.bits import Array
from sdm_core.datasets import segments
from sdm_core.memory import Memory
from sdm_core.rules import Rule

_OWN_ROW = Radius(0)
BYTES_PER_LETTER = 64  # to draw it, spell it in bits and write it


def _with_ranks_reversed(prior: Array) -> Array:
    """The same probabilities, dealt so that the rarest letter becomes the commonest."""
    rarest_first = np.argsort(prior)
    reversed_prior = np.empty_like(prior)
    reversed_prior[rarest_first] = prior[rarest_first[::-1]]
    return reversed_prior


ENGLISH = segments.ENGLISH / segments.ENGLISH.sum()
FLAT = np.full(len(ENGLISH), 1 / len(ENGLISH))
REVERSED = _with_ranks_reversed(ENGLISH)
FLAT_DISTANCE = float(bayes.total_variation(FLAT, ENGLISH))  # and as much from REVERSED


def totals(rule: Rule, letters: Array, stops: Array, progress: Progress, scan: Radius = _OWN_ROW) -> Array:
    """The counter of a bit that is always 1, at each letter's address, after so many writes. Shaped (stops, 26).

    Rules that get the same letters can be given one ``SharedScan(0)``.
    """
    memory = Memory.from_addresses(segments.BITS, activation=scan, data_bits=1, rule=rule)
    addresses = segments.BITS.take(letters, axis=0)
    ones = np.ones((len(letters), 1), np.uint8)
    counters = []
    written = 0
    for stop in stops:
        memory.write(addresses[written:stop], ones[written:stop], allow_empty=True)
        written = stop
        counters.append(memory.counters[:, 0])
        progress(written / len(letters))
    return np.array(counters, float)


def implied(totals: Array) -> Array:
    """The prior that these counters imply: clipped at 0 and normalised. All zeros if no counter is positive."""
    clipped = np.maximum(totals, 0)
    return np.nan_to_num(bayes.ratio(clipped, clipped.sum(axis=-1, keepdims=True)))


def error(totals: Array, truth: Array) -> Array:
    """The total variation distance of the implied prior from the true one: 1 if nothing is implied."""
    implies_a_prior = (totals > 0).any(axis=-1)
    return np.where(implies_a_prior, bayes.total_variation(implied(totals), truth), 1.0)
