"""Closed forms for a memory with uniform locations and random words. Nothing here touches a `Memory`.

N is the number of address bits, M the number of locations, r the radius and T the number of stored words. Two
quantities lead to all the rest: p, the share of the locations that one address activates, and the overlap I(d), the
number of locations that two addresses d bits apart both activate.

Probabilities below about 1e-308 come out as 0; the ``log_`` functions keep them.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, ndtr, ndtri

from sdm_core.bits import MAX_BITS, Array
from sdm_core.errors import InputError, whole_number

_ROUNDING = 1e-9  # a difference this small is taken for rounding error
_LEAST_VARIANCE = 1e-300  # stands in for 0, which cannot be divided by


def log_distance_distribution(address_bits: int) -> Array:
    """The natural logarithm of `distance_distribution`, which keeps chances too small for a float.

    Parameters
    ----------
    address_bits : int

    Returns
    -------
    ndarray, shape (N + 1,)

    Examples
    --------
    >>> round(log_distance_distribution(2000)[0] / np.log(2))
    -2000
    """
    n = whole_number("address_bits", address_bits, 0, MAX_BITS)
    log_factorials = _log_factorials(n)
    log_ways = log_factorials[n] - log_factorials - log_factorials[::-1]  # N! / (d! (N − d)!)
    return log_ways - n * np.log(2)


def distance_distribution(address_bits: int) -> Array:
    """The chance that two random words are d apart, for d = 0 … N.

    Each bit differs with probability ½, so this is Binomial(N, ½): nearly every pair of long words is about N/2 apart.

    Parameters
    ----------
    address_bits : int

    Returns
    -------
    ndarray, shape (N + 1,)

    Examples
    --------
    >>> distance_distribution(3)
    array([0.125, 0.375, 0.375, 0.125])
    """
    return np.exp(log_distance_distribution(address_bits))


def log_activation_probability(address_bits: int, radius: int) -> float:
    """The natural logarithm of `activation_probability`, which keeps chances too small for a float.

    Parameters
    ----------
    address_bits, radius : int

    Returns
    -------
    float

    Examples
    --------
    >>> activation_probability(2000, 0), round(log_activation_probability(2000, 0))
    (0.0, -1386)
    """
    n = whole_number("address_bits", address_bits, 1, MAX_BITS)
    r = whole_number("radius", radius, 0, n)
    return float(_log_within(n)[r])


def activation_probability(address_bits: int, radius: int) -> float:
    """p: the share of all addresses that lie within the radius of one.

    A read or a write activates p × M locations on average.

    Parameters
    ----------
    address_bits, radius : int

    Returns
    -------
    float

    Examples
    --------
    >>> round(1_000_000 * activation_probability(1000, 451), 2)
    1071.85
    """
    return float(np.exp(log_activation_probability(address_bits, radius)))


def radius_for(address_bits: int, probability: float) -> int:
    """The smallest radius that activates at least a given share of the locations.

    Parameters
    ----------
    address_bits : int
    probability : float
        The share, from 0 to 1.

    Returns
    -------
    int

    Examples
    --------
    >>> radius_for(1000, 0.001)
    451
    """
    if not 0 <= probability <= 1:
        raise InputError(f"probability must be from 0 to 1, not {probability!r}.")
    if probability == 0:
        return 0
    return int(np.searchsorted(_log_within(address_bits), np.log(probability) - _ROUNDING))


def best_probability(locations: int, stored: float) -> float:
    """The p that gives the best signal to noise from an exact cue: (2MT)^(−1/3).

    A smaller p leaves too few copies of each word. A larger one lets too many other words into its rows.

    Parameters
    ----------
    locations : int
    stored : float
        The number of stored words.

    Returns
    -------
    float

    References
    ----------
    Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> round(best_probability(1_000_000, 10_000), 6)
    0.000368
    """
    if not (locations >= 1 and stored >= 1):
        raise InputError("locations and stored must be at least 1.")
    return float((2 * float(locations) * float(stored)) ** (-1 / 3))


def best_radius(address_bits: int, locations: int, stored: float) -> int:
    """The smallest radius that reaches `best_probability`.

    Parameters
    ----------
    address_bits, locations : int
    stored : float
        The number of stored words.

    Returns
    -------
    int

    Examples
    --------
    >>> best_radius(1000, 1_000_000, 10_000)
    447
    """
    return radius_for(address_bits, best_probability(locations, stored))


def capacity(fidelity: float = 0.999) -> float:
    """The words per location that a very large memory can hold.

    It does not depend on N: to hold more words, a memory needs more locations and not longer words.

    Parameters
    ----------
    fidelity : float
        The share of bits that a read from an exact cue must get right, between 0.5 and 1.

    Returns
    -------
    float

    References
    ----------
    Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> round(capacity(0.999), 3)
    0.105
    """
    if not 0.5 < fidelity < 1:
        raise InputError(f"fidelity must lie between 0.5 and 1, not {fidelity!r}.")
    signal_to_noise = ndtri(fidelity)  # the inverse of the normal distribution function
    return float(signal_to_noise**-2)


@overload
def log_overlap(address_bits: int, radius: int, distance: int | np.integer) -> np.float64: ...
@overload
def log_overlap(address_bits: int, radius: int, distance: Sequence[int] | Array) -> Array: ...
def log_overlap(
    address_bits: int, radius: int, distance: int | np.integer | Sequence[int] | Array
) -> np.float64 | Array:
    """The natural logarithm of `overlap`, which keeps shares too small for a float.

    Parameters
    ----------
    address_bits, radius : int
    distance : int or array of int

    Returns
    -------
    float or ndarray
        In the shape of ``distance``. It is −inf where no address is shared.

    Examples
    --------
    >>> log_overlap(10, 2, [4, 5]).round(2)
    array([-5.14,  -inf])
    """
    n = whole_number("address_bits", address_bits, 1, MAX_BITS)
    r = whole_number("radius", radius, 0, n)
    return _log_overlaps(n, r)[_checked_distances(distance, n)]


@overload
def overlap(address_bits: int, radius: int, distance: int | np.integer) -> np.float64: ...
@overload
def overlap(address_bits: int, radius: int, distance: Sequence[int] | Array) -> Array: ...
def overlap(address_bits: int, radius: int, distance: int | np.integer | Sequence[int] | Array) -> np.float64 | Array:
    """I(d) / M: the share of all addresses within the radius of both of two that are ``distance`` apart.

    A read gets one vote for a stored word from each location that the cue shares with the word's address. The overlap
    falls quickly with distance, so the nearest word outvotes the others.

    Parameters
    ----------
    address_bits, radius : int
    distance : int or array of int

    Returns
    -------
    float or ndarray
        In the shape of ``distance``.

    References
    ----------
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> (1_000_000 * overlap(1000, 451, [0, 10, 100])).round()
    array([1072.,  796.,  286.])
    """
    return np.exp(log_overlap(address_bits, radius, distance))


class SoftmaxFit(NamedTuple):
    """The line ln(I(d) / M) ≈ intercept + beta × (1 − 2d/N), where 1 − 2d/N is the cosine between two addresses.

    Attributes
    ----------
    beta : float
        The inverse temperature of the softmax that weighs stored words as the memory does.
    intercept : float

    Examples
    --------
    >>> fit = softmax_fit(64, 11)
    >>> print(round(fit.intercept + fit.beta), round(log_overlap(64, 11, 0)))
    -17 -17
    """

    beta: float
    intercept: float


def softmax_fit(address_bits: int, radius: int) -> SoftmaxFit | None:
    """Fit an exponential to the overlap, by least squares on its logarithm over d < r.

    The fit is close, which is why softmax attention approximates a read.

    Parameters
    ----------
    address_bits, radius : int

    Returns
    -------
    SoftmaxFit or None
        None if the radius leaves fewer than two points to fit.

    References
    ----------
    Bricken & Pehlevan (2021).

    Examples
    --------
    >>> round(softmax_fit(64, 11).beta, 2)
    14.41
    """
    distances = np.arange(whole_number("radius", radius, 0, address_bits))
    if radius < 2:
        return None
    cosines = 1 - 2 * distances / address_bits
    beta, intercept = np.polyfit(cosines, log_overlap(address_bits, radius, distances), deg=1)
    return SoftmaxFit(beta=float(beta), intercept=float(intercept))


def effective_likelihood(address_bits: int, write_radius: int, read_radius: int) -> Array:
    """The weight that a read gives to a word written d away, relative to one written at the cue itself.

    The weight is the number of locations that the write and the read share. When a memory stands in for Bayes' rule,
    this is the likelihood that it really uses: a write radius above 0 blurs the read radius's sharp edge.

    Parameters
    ----------
    address_bits, write_radius, read_radius : int

    Returns
    -------
    ndarray, shape (N + 1,)
        For d = 0 … N.

    References
    ----------
    Abbott, Hamrick & Griffiths (2013).

    Examples
    --------
    >>> effective_likelihood(4, write_radius=0, read_radius=2)
    array([1., 1., 1., 0., 0.])
    >>> effective_likelihood(4, write_radius=1, read_radius=2)
    array([1. , 1. , 0.6, 0.6, 0. ])
    """
    n = whole_number("address_bits", address_bits, 1, MAX_BITS)
    write_radius = whole_number("write_radius", write_radius, 0, n)
    read_radius = whole_number("read_radius", read_radius, 0, n)
    log_shared = np.full(n + 1, -np.inf)
    for d in range(min(n, write_radius + read_radius) + 1):
        # In each of the d bits where the cue and the word's address differ, a location differs from just one of them.
        from_address = np.arange(d + 1)
        from_cue = d - from_address
        # In the other N − d bits it differs from both or from neither, as often as both radii still allow.
        allowed = np.minimum(np.minimum(write_radius - from_address, read_radius - from_cue), n - d)
        possible = allowed >= 0
        log_chances = log_distance_distribution(d)[possible] + _log_within(n - d)[allowed[possible]]
        log_shared[d] = np.logaddexp.reduce(log_chances)
    return np.exp(log_shared - log_shared[0])


@overload
def next_distance(
    address_bits: int, locations: float, radius: int, stored: float, distance: int, autoassociative: bool = True
) -> np.float64: ...
@overload
def next_distance(
    address_bits: int,
    locations: ArrayLike,
    radius: int,
    stored: ArrayLike,
    distance: ArrayLike,
    autoassociative: bool = True,
) -> Array: ...
def next_distance(
    address_bits: int,
    locations: ArrayLike,
    radius: int,
    stored: ArrayLike,
    distance: ArrayLike,
    autoassociative: bool = True,
) -> np.float64 | Array:
    """The expected distance from a stored word after one read from a cue ``distance`` away from its address.

    The sum for each bit is taken to be normal. The word's own votes are the signal, and those of the other words are
    noise. Words stored at their own address also pull the output toward the cue, right or wrong.

    Parameters
    ----------
    address_bits : int
    locations : int or array
    radius : int
    stored : float or array
        The number of stored words, this one included.
    distance : int or array of int
    autoassociative : bool
        Whether each word is stored at its own address. Otherwise the data are independent of the addresses.

    Returns
    -------
    float or ndarray
        In the shape to which ``locations``, ``stored`` and ``distance`` broadcast.

    Examples
    --------
    A cue 100 bits off is improved, and one 300 bits off is made worse:

    >>> next_distance(1000, 1_000_000, 451, 10_000, [100, 300]).round()
    array([ 22., 330.])
    """
    m = np.asarray(locations, float)
    others = np.asarray(stored, float) - 1
    if not ((m >= 1).all() and (others >= 0).all() and np.isfinite(m + others).all()):
        raise InputError("locations and stored must be finite, and at least 1.")
    d = _checked_distances(distance, address_bits)
    signal = m * overlap(address_bits, radius, d)

    unrelated = _unrelated_overlap(address_bits, radius)
    pull_of_each = m * unrelated.mean_times_cosine if autoassociative else 0.0
    variance_of_each = m * unrelated.mean + m**2 * unrelated.mean_square - pull_of_each**2
    pull = others * pull_of_each
    variance = signal + others * variance_of_each  # a count of shared locations has a variance equal to its mean
    noise = np.sqrt(np.maximum(variance, _LEAST_VARIANCE))

    # The pull helps in the N − d bits that the cue has right, and hinders in the d bits that it has wrong.
    right_bit_is_lost = ndtr(-(signal + pull) / noise)  # ndtr is the normal distribution function
    wrong_bit_stays = ndtr(-(signal - pull) / noise)
    return (address_bits - d) * right_bit_is_lost + d * wrong_bit_stays


def critical_distance(
    address_bits: int, locations: int, radius: int, stored: int, autoassociative: bool = True
) -> float | None:
    """The distance beyond which a read moves away from the stored word, on average.

    It is where `next_distance` crosses the diagonal. That curve zigzags, because I(2k − 1) = I(2k), so the crossing is
    interpolated between even distances. It describes the mean of one read. In a small memory, most cues fail to reach
    their word well inside it: `sdm_core.experiments.capacity` measures how far off they may be.

    Parameters
    ----------
    address_bits, locations, radius : int
    stored : int
        The number of stored words.
    autoassociative : bool
        Whether each word is stored at its own address. Otherwise the data are independent of the addresses.

    Returns
    -------
    float or None
        0 if no cue nearer than N/4 is improved. None if the curve stays below the diagonal up to N/2, so that there
        is no crossing. That does not mean that every cue is recalled.

    References
    ----------
    Kanerva (1988), *Sparse Distributed Memory*. For the memory below he estimates 209, with less noise and no pull
    toward the cue.

    Examples
    --------
    >>> round(critical_distance(1000, 1_000_000, 451, 10_000), 1)
    235.2
    >>> print(critical_distance(256, 2000, 111, 20))
    None
    """
    n = whole_number("address_bits", address_bits, 1, MAX_BITS)
    before = np.arange(0, n // 2 + 1, 2)
    after = next_distance(address_bits, locations, radius, stored, before, autoassociative)
    return crossing(address_bits, before, after)


def crossing(address_bits: int, before: Array, after: Array) -> float | None:
    """The critical distance of any curve of new against old distance, be it computed or measured.

    Parameters
    ----------
    address_bits : int
    before : ndarray, shape (points,)
        The distances of the cues, in rising order.
    after : ndarray, shape (points,)
        The distance that one read leaves from each.

    Returns
    -------
    float or None
        Where the curve first passes from below the diagonal to above it; or 0 or None, as in `critical_distance`.

    Examples
    --------
    >>> crossing(100, before=np.array([0, 10, 20, 30]), after=np.array([0, 2, 16, 34]))
    25.0
    """
    drift = after - before
    improving = np.flatnonzero((drift < -_ROUNDING) & (before < address_bits / 4))
    if len(improving) == 0:
        return 0.0
    # From N/2 a cue is unrelated to its word, so any curve may touch the diagonal there without crossing it.
    worsening = np.flatnonzero((drift > _ROUNDING) & (before > before[improving[0]]))
    if len(worsening) == 0:
        return None
    either_side = slice(worsening[0] - 1, worsening[0] + 1)
    return float(np.interp(0, drift[either_side], before[either_side]))


def _log_factorials(n: int) -> Array:
    """ln k! for k = 0 … n."""
    return gammaln(np.arange(n + 1) + 1)


@lru_cache(maxsize=32)
def _log_within(n: int) -> Array:
    """ln P(two random words are at most d apart), for d = 0 … N."""
    cumulative = np.logaddexp.accumulate(log_distance_distribution(n))
    return cumulative - cumulative[-1]  # so that the last chance is exactly 1, despite rounding


@lru_cache(maxsize=128)
def _log_overlaps(n: int, r: int) -> Array:
    """ln(I(d) / M) for d = 0 … N, in one pass.

    Moving two addresses from an even distance d to d + 1 loses the locations that were exactly r from both, and that
    side with the one that stays. Those differ from each in d/2 of the d bits that set the two apart, and in r - d/2
    of the other N - d - 1. The step from an odd distance loses nothing. I(d) is what is lost after d, plus what is
    still shared at N. All terms are positive, so the tail keeps its precision.
    """
    log_factorials = _log_factorials(n)

    def log_choose(total: Array, chosen: Array) -> Array:
        return log_factorials[total] - log_factorials[chosen] - log_factorials[total - chosen]

    half = np.arange(min(r, n - r - 1) + 1)
    even = 2 * half
    log_lost = np.full(n + 1, -np.inf)
    log_lost[even] = log_choose(even, half) + log_choose(n - even - 1, r - half) - n * np.log(2)

    # Opposite addresses share the locations that are from N − r to r away from either.
    log_lost[n] = np.logaddexp.reduce(log_distance_distribution(n)[n - r : r + 1], initial=-np.inf)

    log_lost_from_here_on = np.logaddexp.accumulate(log_lost[::-1])[::-1]
    return np.minimum(log_lost_from_here_on, 0)  # rounding must not lift a share above 1


class _UnrelatedOverlap(NamedTuple):
    """Means of the overlap I / M between a cue and a random address."""

    mean: np.float64
    mean_square: np.float64
    mean_times_cosine: np.float64


@lru_cache(maxsize=256)
def _unrelated_overlap(n: int, r: int) -> _UnrelatedOverlap:
    """Average the overlap over the distance between a cue and a random address."""
    overlaps = np.exp(_log_overlaps(n, r))
    chances = distance_distribution(n)
    cosines = 1 - 2 * np.arange(n + 1) / n
    return _UnrelatedOverlap(
        mean=np.dot(chances, overlaps),
        mean_square=np.dot(chances, overlaps**2),
        mean_times_cosine=np.dot(chances, overlaps * cosines),
    )


def _checked_distances(distance: ArrayLike, address_bits: int) -> Array:
    """Distances as an array of indices, if all are whole numbers from 0 to N."""
    distances = np.asarray(distance)
    is_whole = distances.dtype.kind in "iu"
    if not is_whole or (distances < 0).any() or (distances > address_bits).any():
        raise InputError(f"distance must be a whole number from 0 to {address_bits:,}.")
    return distances.astype(np.int64)
