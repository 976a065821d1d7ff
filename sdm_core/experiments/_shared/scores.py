"""How right a memory's answers are, and how much that varies."""

from collections.abc import Mapping
from typing import SupportsFloat

import numpy as np

from sdm_core.bits import Array, Bits
from sdm_core.experiments._shared.measures import SCORE, Measure
from sdm_core.reads import threshold

_ROUNDING_ERROR = 1e-18
_EQUAL = 1e-9  # probabilities that differ by less are the same
_NAME_AND_LABEL = {  # of each method's score, as a measure
    "SDM": ("memory_score", "Memory's score"),
    "Importance sampling": ("sampling_score", "Importance sampling's score"),
    "Cue alone": ("cue_score", "Score of the cue alone"),
    "Examples alone": ("examples_score", "Score of the examples alone"),
    "Prior alone": ("prior_score", "Score of the prior alone"),
}


def spread(runs: Array) -> Array:
    """The sample standard deviation over the first axis, or 0 for a single run."""
    return runs.std(axis=0, ddof=1 if len(runs) > 1 else 0)


def standard_error(runs: Array) -> Array:
    """The standard error of the mean over the first axis."""
    return spread(runs) / len(runs) ** 0.5


def correlation(first: Array, second: Array) -> Array:
    """Pearson correlation along the last axis. A constant row, such as an empty read, scores 0."""
    a = _centred(first)
    b = _centred(second)
    scale = np.sqrt(_dot(a, a) * _dot(b, b))
    return _dot(a, b) / np.where(scale > _ROUNDING_ERROR, scale, np.inf)


def score(truth: Array, answer: Array) -> Array:
    """How well an answer's probabilities match the true ones, along the last axis: 1 at best, and 0 for no answer.

    This is their correlation. That is undefined where all true probabilities are equal, as when every bit is surely
    on, so there the score falls from 1 to -1 with the mean error instead.
    """
    scores = correlation(truth, answer)
    by_column = np.moveaxis(truth, -1, 0).copy()  # a few long rows are quicker to compare than many short ones
    is_constant = np.ptp(by_column, axis=0) < _EQUAL
    if is_constant.any():
        scores = np.where(is_constant, 1 - 2 * np.abs(truth - answer).mean(axis=-1), scores)
    return np.nan_to_num(scores)


def score_measures(by_method: Mapping[str, SupportsFloat], decimals: int) -> dict[str, Measure]:
    """Some methods' scores as measures, which have the same names in every experiment.

    Examples
    --------
    >>> print(score_measures({"SDM": 0.876}, 2)["memory_score"])
    0.88
    """
    measures = {}
    for method, value in by_method.items():
        name, label = _NAME_AND_LABEL[method]
        measures[name] = Measure(label, float(value), SCORE, decimals)
    return measures


def _centred(rows: Array) -> Array:
    rows = np.asarray(rows, float)  # bits would be added up in eight bits
    means = np.einsum("...i->...", rows) / rows.shape[-1]  # einsum is quicker than mean on many short rows
    return rows - means[..., None]


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("...i,...i", first, second)


def wrong_share(sums: Array, truth: Bits) -> Array:
    """The share of bits read wrongly, for each read. A read with no votes at all is a guess: one half."""
    has_votes = sums.any(axis=-1)
    wrong = threshold(sums) != truth
    return np.where(has_votes, wrong.mean(axis=-1), 0.5)
