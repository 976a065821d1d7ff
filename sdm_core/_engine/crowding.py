"""Whether hard addresses lie in clusters, and how large those are, judged from the distances between them."""

import numpy as np

from sdm_core import theory
from sdm_core._engine.scan import Locations
from sdm_core.bits import Array

_PROBES = 32  # rows, each of which is compared with all the others
_CHANCE_PAIRS = 20  # near pairs that a few uniform addresses may have by luck


def cluster_size(locations: Locations) -> int | None:
    """About how many rows lie close together, or None if the addresses are spread as uniform ones are."""
    within = _others_within(locations)
    share_if_uniform = np.cumsum(theory.distance_distribution(locations.width))
    pairs_if_uniform = len(within) * (locations.count - 1) * share_if_uniform
    if np.all(within.sum(axis=0) <= 2 * pairs_if_uniform + _CHANCE_PAIRS):
        return None

    # A row's cluster is itself, and the rows that are about as near as its nearest neighbour. A distance d that is
    # made of chance flips varies by about √d.
    nearest = (within > 0).argmax(axis=1)
    edge = np.minimum(nearest + 2 * np.sqrt(nearest), locations.width).astype(int)
    return 1 + int(np.median(within[np.arange(len(within)), edge]))


def _others_within(locations: Locations) -> Array:
    """For a few rows, how many other rows lie within each distance. Shaped (probes, width + 1)."""
    rows = np.linspace(0, locations.count - 1, min(_PROBES, locations.count)).astype(int)
    counts = [
        np.bincount(locations.distances(probe[None]), minlength=locations.width + 1) for probe in locations.bits(rows)
    ]
    return np.cumsum(counts, axis=1) - 1  # less the row itself
