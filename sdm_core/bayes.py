"""Posterior expectations over a finite set of hypotheses. Nothing here touches a `Memory`.

A likelihood is p(observation | hypothesis), with hypotheses on its last axis and any observations before it. Values
are f(hypothesis), one row for each. An observation that nothing explains has no posterior, and gives NaN.
"""

from typing import NamedTuple

import numpy as np

from sdm_core.bits import Array


class Estimate(NamedTuple):
    """What `importance_sample` found, and how far it can be trusted.

    Attributes
    ----------
    mean : ndarray, shape (...) or (..., values)
        The estimate of E[f | observation].
    effective_samples : ndarray, shape (...)
        How many equally weighted exemplars would be as good.

    Examples
    --------
    Only two of these five exemplars can explain the observation:

    >>> estimate = importance_sample(np.array([0, 0, 0, 1, 1]), np.array([0, 0.3]), np.array([10, 20]))
    >>> print(estimate.mean, estimate.effective_samples)
    20.0 2.0
    """

    mean: Array
    effective_samples: Array


def posterior(prior: Array, likelihood: Array) -> Array:
    """p(hypothesis | observation), by Bayes' rule.

    Parameters
    ----------
    prior : ndarray, shape (hypotheses,)
        Weights, which need not add up to 1.
    likelihood : ndarray, shape (..., hypotheses)

    Returns
    -------
    ndarray, shape (..., hypotheses)

    Examples
    --------
    >>> posterior(np.array([0.5, 0.5]), np.array([0.1, 0.4]))
    array([0.2, 0.8])
    """
    joint = prior * likelihood
    evidence = joint.sum(axis=-1, keepdims=True)
    return ratio(joint, evidence)


def expectation(prior: Array, likelihood: Array, values: Array) -> Array:
    """E[f | observation], exactly: the answer that a sampler or a memory is measured against.

    Parameters
    ----------
    prior : ndarray, shape (hypotheses,)
    likelihood : ndarray, shape (..., hypotheses)
    values : ndarray, shape (hypotheses,) or (hypotheses, values)

    Returns
    -------
    ndarray, shape (...) or (..., values)

    Examples
    --------
    >>> print(expectation(np.array([0.5, 0.5]), np.array([0.1, 0.4]), np.array([10, 20])))
    18.0
    """
    return posterior(prior, likelihood) @ values


def importance_sample(exemplars: Array, likelihood: Array, values: Array) -> Estimate:
    """Estimate E[f | observation] from exemplars drawn from the prior, each weighted by its likelihood.

    The prior itself is not needed: how often a hypothesis was drawn takes its place.

    Parameters
    ----------
    exemplars : ndarray of int, shape (exemplars,)
        The index of each hypothesis that was drawn.
    likelihood : ndarray, shape (..., hypotheses)
    values : ndarray, shape (hypotheses,) or (hypotheses, values)

    Returns
    -------
    Estimate
        If no exemplar explains an observation, its mean is NaN and its effective samples are 0.

    References
    ----------
    Abbott, Hamrick & Griffiths (2013).

    Examples
    --------
    >>> print(importance_sample(np.array([0, 1, 1, 0]), np.array([0.1, 0.4]), np.array([10, 20])).mean)
    18.0
    """
    counts = np.bincount(exemplars, minlength=likelihood.shape[-1])
    of_exemplars = np.where(counts > 0, likelihood, 0)
    # Scale the largest weight to 1, or the squares of tiny likelihoods would all round to 0.
    weights = np.nan_to_num(ratio(of_exemplars, of_exemplars.max(axis=-1, keepdims=True)))
    total = (counts * weights).sum(axis=-1)
    total_of_squares = (counts * weights**2).sum(axis=-1)
    return Estimate(
        mean=expectation(counts, weights, values),
        effective_samples=np.nan_to_num(ratio(total**2, total_of_squares)),
    )


def total_variation(first: Array, second: Array) -> Array:
    """The share of probability that has to move to turn one distribution into the other.

    Parameters
    ----------
    first, second : ndarray, shape (..., outcomes)

    Returns
    -------
    ndarray, shape (...)
        From 0, for equal distributions, to 1, for those with no outcome in common.

    Examples
    --------
    >>> print(total_variation(np.array([0.5, 0.5]), np.array([0.25, 0.75])))
    0.25
    """
    return np.abs(first - second).sum(axis=-1) / 2


def ratio(part: Array, total: Array) -> Array:
    """``part / total``, or NaN where the total is not positive.

    Parameters
    ----------
    part, total : ndarray
        In shapes that broadcast together.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> ratio(np.array([1, 1]), np.array([4, 0]))
    array([0.25,  nan])
    """
    return part / np.where(total > 0, total, np.nan)


def distances(cues: Array, patterns: Array) -> Array:
    """The Hamming distance from every cue to every pattern.

    It uses plain arithmetic and not the memory's scan, so that the one can check the other.

    Parameters
    ----------
    cues : ndarray of 0 and 1, shape (cues, bits)
    patterns : ndarray of 0 and 1, shape (patterns, bits)

    Returns
    -------
    ndarray of int, shape (cues, patterns)

    Examples
    --------
    >>> distances(np.array([[0, 1, 1]]), np.array([[0, 1, 1], [0, 0, 1], [1, 0, 0]])).tolist()
    [[0, 1, 3]]
    """
    # With bits as ±1, a dot product counts agreements less disagreements, which is N − 2d.
    signed_cues = 2 * cues.astype(np.float32) - 1
    signed_patterns = 2 * patterns.astype(np.float32) - 1
    dot_products = (signed_cues @ signed_patterns.T).astype(np.int32)
    return (cues.shape[-1] - dot_products) // 2


def within(cues: Array, patterns: Array, radius: int) -> Array:
    """The likelihood that is uniform within a radius, and 0 outside it.

    A read with that radius weighs locations in the same way. The constant cancels in Bayes' rule, so it is left at 1.

    Parameters
    ----------
    cues : ndarray of 0 and 1, shape (cues, bits)
    patterns : ndarray of 0 and 1, shape (patterns, bits)
    radius : int

    Returns
    -------
    ndarray, shape (cues, patterns)

    Examples
    --------
    >>> within(np.array([[0, 1, 1]]), np.array([[0, 1, 1], [0, 0, 1], [1, 0, 0]]), radius=1)
    array([[1., 1., 0.]])
    """
    return (distances(cues, patterns) <= radius).astype(float)
