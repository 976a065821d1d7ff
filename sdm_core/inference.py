"""A memory as an importance sampler (Abbott, Hamrick & Griffiths 2013).

Write exemplars drawn from the prior, and let the read play the likelihood. One extra data bit, always 1, adds up the
total weight that a read reached; the other sums, divided by it, estimate the posterior mean.

`compare` does it all in one call. To build a memory once and ask it many times, take its steps yourself:

>>> patterns, prior = np.array([[0, 0], [1, 0], [1, 1]], np.uint8), [4, 3, 1]
>>> exemplars = patterns[draw_exemplars(prior, 10_000)]
>>> memory = store(draw_locations(patterns, prior, 3), exemplars, exemplars)
>>> likelihood = memory.addresses[:, 0]  # the first bit is seen to be 1
>>> means(memory.weighted_sums(likelihood))
array([1.        , 0.2...])
"""

from collections.abc import Callable
from numbers import Integral
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from sdm_core import bayes
from sdm_core._engine.progress import Progress, quiet, write_all
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, Bits, Words, as_batch
from sdm_core.errors import InputError, whole_number
from sdm_core.memory import Memory

_DIGITS = 48  # binary digits that hold one real value
_MOST_EXEMPLARS = 10**7


def draw_exemplars(prior: ArrayLike, count: int, seed: int = 0) -> Array:
    """Draw hypotheses from the prior, with repeats. Asking for more keeps the first ones the same.

    Parameters
    ----------
    prior : array, shape (patterns,)
        Weights, which need not add up to 1.
    count : int
    seed : int

    Returns
    -------
    ndarray of int, shape (count,)
        The index of each hypothesis that was drawn.

    Examples
    --------
    >>> draw_exemplars([0, 5, 0], 3).tolist()
    [1, 1, 1]
    """
    weights = _checked_prior(prior, np.size(prior))
    return Stream(seed, "exemplars").sample(weights, whole_number("exemplars", count, 1, _MOST_EXEMPLARS))


def draw_locations(patterns: Words, prior: ArrayLike, count: int, seed: int = 0) -> Bits:
    """Draw hard addresses from the prior, without repeats. Asking for more keeps the first ones the same.

    Long words need this: a uniform address is then unlike any pattern, so its likelihood says little about them.

    Parameters
    ----------
    patterns : words, shape (patterns, bits)
    prior : array, shape (patterns,)
        Weights, which need not add up to 1.
    count : int
    seed : int

    Returns
    -------
    ndarray, shape (locations, bits)
        The first ``count`` distinct patterns that turn up, or all that can, if those are fewer.

    Examples
    --------
    >>> draw_locations(["00", "01", "11"], [1, 0, 1000], count=3).tolist()
    [[1, 1], [0, 0]]
    """
    words, _ = as_batch(patterns, name="pattern")
    weights = _checked_prior(prior, len(words))
    count = whole_number("locations", count, 1)
    possible = np.flatnonzero(weights)
    # Each word first turns up after an exponential wait, with its weight as the rate. So no repeat need be drawn.
    waits = -np.log1p(-Stream(seed, "locations").uniform(len(possible))) / weights[possible]
    in_turn = possible[np.argsort(waits)]
    distinct = _without_repeats(words[in_turn[: 2 * count]])  # these are nearly always enough
    return (distinct if len(distinct) >= count else _without_repeats(words[in_turn]))[:count]


def _without_repeats(words: Bits) -> Bits:
    packed = np.ascontiguousarray(np.packbits(words, axis=1))
    _, first_places = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)  # each word as one item
    return words[np.sort(first_places)]


def with_total(data: Bits) -> Bits:
    """Append a bit that is always 1, so that its counter counts the writes to each location.

    Parameters
    ----------
    data : ndarray, shape (words, bits)

    Returns
    -------
    ndarray, shape (words, bits + 1)

    Examples
    --------
    >>> with_total(np.array([[0, 1], [0, 0]], np.uint8)).tolist()
    [[0, 1, 1], [0, 0, 1]]
    """
    return np.column_stack([data, np.ones(len(data), np.uint8)])


def store(
    locations: Bits,
    addresses: Bits,
    data: Bits,
    write_radius: int | None = None,
    progress: Progress = quiet,
    *,
    nearest: int | None = None,
) -> Memory:
    """Make a memory and write exemplars to it. Those that reach no location are lost, as in the paper.

    Parameters
    ----------
    locations : ndarray, shape (locations, address bits)
    addresses : ndarray, shape (exemplars, address bits)
    data : ndarray, shape (exemplars, data bits)
    write_radius : int, optional
        Without one, each exemplar goes to its nearest location, and to all that tie with it, so none is lost.
    progress : callable, optional
        Is told the share that is done, from 0 to 1.
    nearest : int, optional
        In place of a radius: write to so many of the nearest locations, and to all that tie with the last of them.

    Returns
    -------
    Memory
        Its last data bit is the one that `with_total` adds.

    Examples
    --------
    >>> from sdm_core.placement import whole_space
    >>> exemplars = np.array([[0, 1], [0, 1], [1, 1]], np.uint8)
    >>> memory = store(whole_space(2), exemplars, exemplars, write_radius=0)
    >>> memory.sums("01").tolist()
    [-2, 2, 2]
    """
    if write_radius is None and nearest is None:
        nearest = 1
    memory = Memory.from_addresses(locations, write_radius, nearest=nearest, data_bits=data.shape[1] + 1)
    write_all(memory, addresses, with_total(data), progress)
    return memory


def means(sums: Array) -> Array:
    """Turn the sums of a read into the probability that each data bit is 1.

    Parameters
    ----------
    sums : ndarray, shape (..., data bits + 1)
        The last is the total, from the bit that `with_total` adds.

    Returns
    -------
    ndarray, shape (..., data bits)
        NaN for a read that reached nothing.

    Examples
    --------
    Of four exemplars, all, half and one voted for a 1:

    >>> means(np.array([4, 0, -2, 4]))
    array([1.  , 0.5 , 0.25])
    """
    votes = sums[..., :-1]
    total = sums[..., -1:]
    mean_vote = bayes.ratio(votes, total)  # from −1 to +1
    return (mean_vote + 1) / 2


class Expectations(NamedTuple):
    """The three answers of `compare`. Each has the axes of the observations, and then that of the values.

    Attributes
    ----------
    exact : ndarray
        By Bayes' rule.
    sampled : ndarray
        By importance sampling. It differs from ``exact`` because the exemplars are few.
    effective_samples : ndarray
        For each observation, how many equally weighted exemplars would be as good.
    sdm : ndarray
        By the memory. It differs from ``sampled`` because the locations are few, or the write radius is above 0.

    Examples
    --------
    The memory has no location for the second pattern, so it loses it:

    >>> found = compare(["0", "1"], [1, 1], lambda words: np.ones(len(words)), locations=["0"])
    >>> print(found.exact, found.sampled.round(1), found.sdm)
    [0.5] [0.5] [0.]
    """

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
    locations: Words | int = 500,
    exemplars: int = 1000,
    write_radius: int | None = None,
    seed: int = 0,
) -> Expectations:
    """Find E[f(pattern) | observation] by exact Bayes, by importance sampling, and by a memory.

    The sampler and the memory get the same exemplars, so the error of sampling can be told from that of the memory.

    Parameters
    ----------
    patterns : words, shape (patterns, bits)
        The hypotheses.
    prior : array, shape (patterns,)
        Weights, which need not add up to 1.
    likelihood : callable
        Maps words of shape (words, bits) to p(observation | word), of shape (words,) or (observations, words). It is
        asked about the patterns and about the locations.
    values : array, shape (patterns,) or (patterns, values), optional
        f for each pattern. By default, the pattern's own bits.
    locations : int, or words of shape (locations, bits)
        How many distinct patterns to draw from the prior as hard addresses (all of them, if there are fewer), or the
        hard addresses themselves. Uniform ones, as in the paper, work only for short words.
    exemplars : int
        How many patterns to draw from the prior.
    write_radius : int, optional
        By default a write reaches the nearest of drawn locations, and has radius 0 among given ones.
    seed : int

    Returns
    -------
    Expectations
        An estimate with nothing to go on is NaN.

    Raises
    ------
    InputError
        If the memory loses every exemplar, or can answer no observation though the sampler can.

    References
    ----------
    Abbott, Hamrick & Griffiths (2013), *Approximating Bayesian inference with a sparse distributed memory system*.

    Examples
    --------
    The first bit is seen to be 1. With a location at every address, the memory is the importance sampler:

    >>> from sdm_core.placement import whole_space
    >>> found = compare(["00", "10", "11"], [4, 3, 1], lambda words: words[:, 0], locations=whole_space(2))
    >>> found.exact
    array([1.  , 0.25])
    >>> np.allclose(found.sdm, found.sampled)
    True

    The default locations suit words of any length:

    >>> found = compare(["0" * 100, "1" * 100], [1, 1], lambda words: 1 + 2 * words[:, 0], values=[0, 1])
    >>> print(found.exact, found.sdm.round(1))
    0.75 0.7
    """
    words, _ = as_batch(patterns, name="pattern")
    prior_weights = _checked_prior(prior, len(words))
    f = np.asarray(words if values is None else values, float)
    if f.ndim not in (1, 2) or len(f) != len(words) or not np.isfinite(f).all():
        raise InputError(f"values must be finite, with a number or a row for each of the {len(words)} patterns.")
    value_rows = f.reshape(len(f), -1)
    pattern_likelihood = _checked_weights("likelihood", likelihood(words), len(words))

    drawn = draw_exemplars(prior_weights, exemplars, seed)

    if isinstance(locations, Integral | float):
        hard_addresses = draw_locations(words, prior_weights, cast(int, locations), seed)
    else:
        hard_addresses, _ = as_batch(cast(Words, locations), words.shape[1], "location")
        write_radius = 0 if write_radius is None else write_radius

    data, decode = _encode(value_rows)
    memory = store(hard_addresses, words[drawn], data[drawn], write_radius)
    if memory.weighted_sums(np.ones(memory.locations))[-1] == 0:
        raise InputError(
            f"Every exemplar was lost: none has a location within write radius {write_radius}. "
            "Raise write_radius, or leave out locations and write_radius to have locations drawn from the prior."
        )
    location_likelihood = _checked_weights("likelihood", likelihood(hard_addresses), len(hard_addresses))
    sdm = decode(means(memory.weighted_sums(location_likelihood)))

    sampled = bayes.importance_sample(drawn, pattern_likelihood, value_rows)
    if np.isnan(sdm).all() and sampled.effective_samples.any():
        raise InputError(
            "The exemplars that fit were lost: no location that was written has a likelihood above 0. "
            "Use more locations, drawn from the prior."
        )
    exact = bayes.expectation(prior_weights, pattern_likelihood, value_rows)

    observations_shape = pattern_likelihood.shape[:-1]
    shape = observations_shape + f.shape[1:]
    return Expectations(
        exact=exact.reshape(shape),
        sampled=sampled.mean.reshape(shape),
        effective_samples=sampled.effective_samples,
        sdm=sdm.reshape(shape),
    )


def _checked_prior(prior: ArrayLike, count: int) -> Array:
    """A prior as floats, if it is one weight for each of ``count`` words, and they are not all 0."""
    weights = _checked_weights("prior", prior, count)
    if weights.ndim != 1 or not weights.any():
        raise InputError("The prior must give some pattern a positive weight.")
    return weights


def _checked_weights(name: str, weights: ArrayLike, count: int) -> Array:
    """Weights as floats, if the last axis has one for each of ``count`` words and none is negative."""
    array = np.asarray(weights, float)
    if array.shape[-1:] != (count,) or not (np.isfinite(array) & (array >= 0)).all():
        raise InputError(f"The {name} must have a finite weight, 0 or more, for each of the {count:,} words.")
    return array


def _encode(values: Array) -> tuple[Bits, Callable[[Array], Array]]:
    """Values as bits that a memory can hold, and a function from the means of those bits to the means of the values.

    A real value becomes a binary fraction of its column's range. A mean is linear, so it can be taken digit by digit.
    """
    if np.isin(values, (0, 1)).all():
        return values.astype(np.uint8), lambda bit_means: bit_means

    lowest = values.min(axis=0)
    step = np.ptp(values, axis=0) / (2**_DIGITS - 1)
    divisor = np.where(step > 0, step, 1)  # a constant column has no range
    levels = np.rint((values - lowest) / divisor).astype(np.int64)
    places = np.arange(_DIGITS)
    digits = (levels[..., None] >> places) & 1  # (patterns, values, digits)

    def decode(bit_means: Array) -> Array:
        digit_means = bit_means.reshape(*bit_means.shape[:-1], -1, _DIGITS)
        mean_levels = digit_means @ 2.0**places
        return lowest + step * mean_levels

    return digits.astype(np.uint8).reshape(len(values), -1), decode
