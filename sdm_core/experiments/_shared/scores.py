"""How right a memory's answers are, and how much that varies."""

import numpy as np

from sdm_core.bits import Array, Bits
from sdm_core.reads import threshold


def spread(runs: Array) -> Array:
    """The standard deviation over the first axis, or 0 for a single run."""
    return runs.std(axis=0, ddof=min(1, len(runs) - 1))


def correlation(first: Array, second: Array) -> Array:
    """Pearson correlation along the last axis. A constant row, such as an empty read, scores 0."""
    a, b = _centred(first), _centred(second)
    scale = np.sqrt(np.einsum("...i,...i", a, a) * np.einsum("...i,...i", b, b))
    return np.einsum("...i,...i", a, b) / np.where(scale > 1e-18, scale, np.inf)


def _centred(rows: Array) -> Array:
    return rows - (np.einsum("...i->...", rows) / rows.shape[-1])[..., None]


def wrong_share(sums: Array, truth: Bits) -> Array:
    """The share of bits read wrongly, for each read. A read with no votes at all is a guess: one half."""
    return np.where(sums.any(axis=-1), (threshold(sums) != truth).mean(axis=-1), 0.5)
