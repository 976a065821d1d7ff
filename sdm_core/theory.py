"""Closed forms for a memory with uniform locations and random words. Nothing here touches a `Memory`.

N is the number of address bits, M of locations, r the radius and T the number of stored words. Probabilities below
about 1e-308 come out as 0; the ``log_`` functions keep them.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, ndtr, ndtri

from sdm_core.bits import MAX_BITS, Array
from sdm_core.errors import InputError, whole_number


def log_distance_distribution(address_bits: int) -> Array:
    """ln P(two random words are d apart), for d = 0 … N."""
    n = whole_number("address_bits", address_bits, 0, MAX_BITS)
    log_factorials = gammaln(np.arange(n + 1) + 1)
    return log_factorials[n] - log_factorials - log_factorials[::-1] - n * np.log(2)


def distance_distribution(address_bits: int) -> Array:
    """P(two random words are d apart), for d = 0 … N: Binomial(N, ½)."""
    return np.exp(log_distance_distribution(address_bits))


@lru_cache(maxsize=32)
def _log_within(address_bits: int) -> Array:
    cumulative = np.logaddexp.accumulate(log_distance_distribution(address_bits))
    return cumulative - cumulative[-1]


def log_activation_probability(address_bits: int, radius: int) -> float:
    n = whole_number("address_bits", address_bits, 1, MAX_BITS)
    return float(_log_within(n)[whole_number("radius", radius, 0, n)])


def activation_probability(address_bits: int, radius: int) -> float:
    """p: the share of all addresses that lie within the radius of one."""
    return float(np.exp(log_activation_probability(address_bits, radius)))


def radius_for(address_bits: int, probability: float) -> int:
    """The smallest radius that activates at least this share of the locations."""
    if not 0 <= probability <= 1:
        raise InputError(f"probability must be from 0 to 1, not {probability!r}.")
    return int(np.searchsorted(_log_within(address_bits), np.log(probability) - 1e-9)) if probability else 0


def best_probability(locations: int, stored: float) -> float:
    """The p that gives the best signal to noise from an exact cue: (2MT)^(-1/3)."""
    if not (locations >= 1 and stored >= 1):
        raise InputError("locations and stored must be at least 1.")
    return float((2 * float(locations) * float(stored)) ** (-1 / 3))


def best_radius(address_bits: int, locations: int, stored: float) -> int:
    return radius_for(address_bits, best_probability(locations, stored))


def capacity(fidelity: float = 0.999) -> float:
    """The words per location that a very large memory holds with this share of bits right (Kanerva 1993)."""
    if not 0.5 < fidelity < 1:
        raise InputError(f"fidelity must lie between 0.5 and 1, not {fidelity!r}.")
    return float(ndtri(fidelity) ** -2)


@lru_cache(maxsize=128)
def _log_overlaps(n: int, r: int) -> Array:
    """ln(I(d) / M) for d = 0 … N, in one pass.

    Moving two addresses from an even distance d to d + 1 loses the locations that were exactly r from both, and that
    side with the one that stays. Those differ from each in d/2 of the d bits that set the two apart, and in r - d/2
    of the other N - d - 1. The step from an odd distance loses nothing. I(d) is what is lost after d, plus what is
    still shared at N. All terms are positive, so the tail keeps its precision.
    """
    log_factorial = gammaln(np.arange(n + 1) + 1)

    def log_choose(total: Array, chosen: Array) -> Array:
        return log_factorial[total] - log_factorial[chosen] - log_factorial[total - chosen]

    half = np.arange(min(r, n - r - 1) + 1)
    lost = np.full(n + 1, -np.inf)
    lost[2 * half] = log_choose(2 * half, half) + log_choose(n - 2 * half - 1, r - half) - n * np.log(2)
    lost[n] = np.logaddexp.reduce(log_distance_distribution(n)[n - r : r + 1], initial=-np.inf)
    return np.minimum(np.logaddexp.accumulate(lost[::-1])[::-1], 0)


def log_overlap(address_bits: int, radius: int, distance: ArrayLike) -> Any:
    n = whole_number("address_bits", address_bits, 1, MAX_BITS)
    return _log_overlaps(n, whole_number("radius", radius, 0, n))[_distances(distance, n)]


def overlap(address_bits: int, radius: int, distance: ArrayLike) -> Any:
    """I(d) / M: the share of all addresses within the radius of both of two that are ``distance`` apart."""
    return np.exp(log_overlap(address_bits, radius, distance))


class SoftmaxFit(NamedTuple):
    """ln(I(d) / M) ≈ intercept + beta × (1 − 2d/N), where 1 − 2d/N is the cosine between the two addresses."""

    beta: float
    intercept: float


def softmax_fit(address_bits: int, radius: int) -> SoftmaxFit | None:
    """Least squares over d < r (Bricken & Pehlevan 2021). None if the radius leaves fewer than two points."""
    distances = np.arange(whole_number("radius", radius, 0, address_bits))
    if radius < 2:
        return None
    beta, intercept = np.polyfit(1 - 2 * distances / address_bits, log_overlap(address_bits, radius, distances), 1)
    return SoftmaxFit(float(beta), float(intercept))


def effective_likelihood(address_bits: int, write_radius: int, read_radius: int) -> Array:
    """The weight that a read gives a word written d away, for d = 0 … N, relative to d = 0: their shared rows."""
    n = whole_number("address_bits", address_bits, 1, MAX_BITS)
    write, read = whole_number("write_radius", write_radius, 0, n), whole_number("read_radius", read_radius, 0, n)
    logs = np.full(n + 1, -np.inf)
    for d in range(min(n, write + read) + 1):
        k = np.arange(d + 1)  # of the d bits that differ, those in which a location sides with the cue
        room = np.minimum(np.minimum(write - k, read - (d - k)), n - d)
        logs[d] = np.logaddexp.reduce(log_distance_distribution(d)[room >= 0] + _log_within(n - d)[room[room >= 0]])
    return np.exp(logs - logs[0])


@lru_cache(maxsize=256)
def _stranger(n: int, r: int) -> tuple[Any, Any, Any]:
    """For an unrelated word: its mean overlap with a cue, the mean square, and the mean of overlap × cosine."""
    shares, weights = np.exp(_log_overlaps(n, r)), distance_distribution(n)
    return weights @ shares, weights @ shares**2, weights @ (shares * (1 - 2 * np.arange(n + 1) / n))


def next_distance(
    address_bits: int, locations: Any, radius: int, stored: Any, distance: ArrayLike, autoassociative: bool = True
) -> Any:
    """The expected distance from a stored word after one read from a cue ``distance`` away from its address.

    Words stored at their own address also pull the output toward the cue, right or wrong. ``locations``, ``stored``
    and ``distance`` may be arrays.
    """
    count, others = np.asarray(locations, float), np.asarray(stored, float) - 1
    if not ((count >= 1).all() and (others >= 0).all() and np.isfinite(count + others).all()):
        raise InputError("locations and stored must be finite, and at least 1.")
    d, signal = _distances(distance, address_bits), count * overlap(address_bits, radius, distance)
    mean, square, cosine = _stranger(address_bits, radius)
    pull = count * cosine if autoassociative else 0.0
    spread = np.sqrt(np.maximum(signal + others * (count * mean + count**2 * square - pull**2), 1e-300))
    return (address_bits - d) * ndtr(-(signal + others * pull) / spread) + d * ndtr(-(signal - others * pull) / spread)


def critical_distance(
    address_bits: int, locations: int, radius: int, stored: int, autoassociative: bool = True
) -> float:
    """The distance beyond which a read moves away from the stored word.

    It is 0 if no cue nearer than N/4 is improved, and N/2 if every cue up to there is. The curve zigzags, because
    I(2k − 1) = I(2k), so the crossing is interpolated between even distances.
    """
    even = np.arange(0, whole_number("address_bits", address_bits, 1, MAX_BITS) // 2 + 1, 2)
    return crossing(address_bits, even, next_distance(address_bits, locations, radius, stored, even, autoassociative))


def crossing(address_bits: int, before: Array, after: Array) -> float:
    """The critical distance of any curve of new against old distance, be it computed or measured."""
    drift = after - before
    improving = np.flatnonzero((drift < -1e-9) & (before < address_bits / 4))
    if not len(improving):
        return 0.0
    worsening = np.flatnonzero((drift >= 0) & (before > before[improving[0]]))
    if not len(worsening):
        return address_bits / 2
    pair = slice(worsening[0] - 1, worsening[0] + 1)
    return float(np.interp(0, drift[pair], before[pair]))


def _distances(distance: ArrayLike, address_bits: int) -> Array:
    array = np.asarray(distance)
    if array.dtype.kind not in "iu" or (array < 0).any() or (array > address_bits).any():
        raise InputError(f"distance must be a whole number from 0 to {address_bits:,}.")
    return array.astype(np.int64)
