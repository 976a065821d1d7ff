"""Posterior expectations over a finite set of hypotheses. Nothing here touches a `Memory`.

A likelihood is p(observation | hypothesis), with hypotheses on its last axis and any observations before it. Values
are f(hypothesis), one row for each. An observation that nothing explains has no posterior, and gives NaN.
"""

from typing import NamedTuple

import numpy as np

from sdm_core.bits import Array


class Estimate(NamedTuple):
    mean: Array
    effective_samples: Array  # how many equally weighted exemplars would be as good


def posterior(prior: Array, likelihood: Array) -> Array:
    joint = prior * likelihood
    return ratio(joint, joint.sum(axis=-1, keepdims=True))


def expectation(prior: Array, likelihood: Array, values: Array) -> Array:
    """E[f | observation], exactly."""
    return posterior(prior, likelihood) @ values


def importance_sample(exemplars: Array, likelihood: Array, values: Array) -> Estimate:
    """The same from exemplars, which are indices of hypotheses drawn from the prior, weighted by their likelihood."""
    counts = np.bincount(exemplars, minlength=likelihood.shape[-1])
    scaled = np.nan_to_num(ratio(likelihood, (likelihood * (counts > 0)).max(axis=-1, keepdims=True))) * (counts > 0)
    effective = ratio((counts * scaled).sum(axis=-1) ** 2, (counts * scaled**2).sum(axis=-1))
    return Estimate(expectation(counts, scaled, values), np.nan_to_num(effective))


def total_variation(first: Array, second: Array) -> Array:
    """The share of probability that has to move to turn one distribution into the other."""
    return np.abs(first - second).sum(axis=-1) / 2


def ratio(part: Array, total: Array) -> Array:
    """``part / total``, or NaN where the total is not positive."""
    return part / np.where(total > 0, total, np.nan)


def distances(cues: Array, patterns: Array) -> Array:
    """(cues, patterns): Hamming distances by plain arithmetic, which owes nothing to the memory's scan."""
    agreement = (2 * cues.astype(np.float32) - 1) @ (2 * patterns.astype(np.float32) - 1).T
    return (cues.shape[-1] - agreement.astype(np.int32)) // 2


def within(cues: Array, patterns: Array, radius: int) -> Array:
    """The likelihood that is uniform within a radius. Its constant cancels, so it is left at 1."""
    return (distances(cues, patterns) <= radius).astype(float)
