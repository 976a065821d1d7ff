"""A memory as an importance sampler (Abbott, Hamrick & Griffiths 2013).

Write exemplars drawn from the prior, and let the read play the likelihood. One extra data bit, always 1, adds up the
total weight that a read reached; the other sums, divided by it, estimate the posterior mean.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sdm_core import bayes
from sdm_core._engine.progress import Progress, quiet, write_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, Bits, Words, as_batch
from sdm_core.errors import InputError, whole_number
from sdm_core.memory import Memory

_DIGITS = 48  # binary digits that hold one real value


def with_total(data: Bits) -> Bits:
    """Append the bit that is always 1."""
    return np.column_stack([data, np.ones(len(data), np.uint8)])


def store(locations: Bits, addresses: Bits, data: Bits, write_radius: int, progress: Progress = quiet) -> Memory:
    """A memory that holds these exemplars. Those that reach no location are lost, as in the paper."""
    memory = Memory.from_addresses(locations, write_radius, data_bits=data.shape[1] + 1)
    write_all(memory, addresses, with_total(data), progress)
    return memory


def means(sums: Array) -> Array:
    """The probability that each data bit is 1, from sums that end in the total. NaN for an empty read."""
    return (bayes.ratio(sums[..., :-1], sums[..., -1:]) + 1) / 2


class Expectations(NamedTuple):
    exact: Array
    sampled: Array
    effective_samples: Array
    sdm: Array


def compare(
    patterns: Words,
    prior: ArrayLike,
    likelihood: Callable[[Bits], ArrayLike],
    values: ArrayLike | None = None,
    *,
    locations: Words,
    exemplars: int = 1000,
    write_radius: int = 0,
    seed: int = 0,
) -> Expectations:
    """E[f(x*) | observation] by exact Bayes, by importance sampling, and by a memory at ``locations``.

    ``likelihood`` maps a batch of words to p(observation | word); it is asked about the patterns and about the
    locations, and may return a row for each of several observations. ``values`` has f for each pattern: a number or a
    row of them, by default the pattern's own bits. An estimate with nothing to go on is NaN.
    """
    words, _ = as_batch(patterns, name="pattern")
    rows, _ = as_batch(locations, words.shape[1], "location")
    weights, f = _weights("prior", prior, len(words)), np.asarray(words if values is None else values, float)
    if weights.ndim != 1 or not weights.any():
        raise InputError("The prior must give some pattern a positive weight.")
    if f.ndim not in (1, 2) or len(f) != len(words) or not np.isfinite(f).all():
        raise InputError(f"values must be finite, with a number or a row for each of the {len(words)} patterns.")
    table, fit = f.reshape(len(f), -1), _weights("likelihood", likelihood(words), len(words))
    drawn = Stream(seed, "exemplars").sample(weights, whole_number("exemplars", exemplars, 1, 10**7))
    data, decode = _as_bits(table)
    sums = store(rows, words[drawn], data[drawn], write_radius).weighted_sums(
        _weights("likelihood", likelihood(rows), len(rows))
    )
    sampled, shape = bayes.importance_sample(drawn, fit, table), fit.shape[:-1] + f.shape[1:]
    exact, sdm = bayes.expectation(weights, fit, table), decode(means(sums))
    return Expectations(
        exact.reshape(shape), sampled.mean.reshape(shape), sampled.effective_samples, sdm.reshape(shape)
    )


def _weights(name: str, weights: ArrayLike, count: int) -> Array:
    array = np.asarray(weights, float)
    if array.shape[-1:] != (count,) or not (np.isfinite(array) & (array >= 0)).all():
        raise InputError(f"The {name} must have a finite weight, 0 or more, for each of the {count:,} words.")
    return array


def _as_bits(values: Array) -> tuple[Bits, Callable[[Array], Array]]:
    """Real values as binary fractions of their range. A mean is linear, so the digits' means give the values' means."""
    if np.isin(values, (0, 1)).all():
        return values.astype(np.uint8), lambda shares: shares
    low, unit = values.min(axis=0), np.ptp(values, axis=0) / (2**_DIGITS - 1)
    levels = np.rint((values - low) / np.where(unit > 0, unit, 1)).astype(np.int64)
    digits = (levels[..., None] >> np.arange(_DIGITS) & 1).astype(np.uint8).reshape(len(values), -1)
    return (
        digits,
        lambda shares: low + unit * (shares.reshape(*shares.shape[:-1], -1, _DIGITS) @ 2.0 ** np.arange(_DIGITS)),
    )
