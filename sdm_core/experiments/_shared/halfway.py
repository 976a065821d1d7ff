"""Where a falling curve of recall passes one half."""

import numpy as np

from sdm_core.bits import Array


def half_recalled_at(places: Array, recalled: Array) -> float:
    """Where the share recalled first falls below one half, on a straight line between the two places around it.

    It is 0 if the share starts below, and the last place if it never falls below.
    """
    if recalled[0] < 0.5:
        return 0.0
    failing = np.flatnonzero(recalled < 0.5)
    if len(failing) == 0:
        return float(places[-1])
    either_side = [failing[0], failing[0] - 1]  # so that the shares rise, as `interp` needs
    return float(np.interp(0.5, recalled[either_side], places[either_side]))
