"""The up/down counters of a memory."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sdm_core._engine import kernels
from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.rules import Rule, Wrapping


def follow(rule: Rule, votes: ArrayLike, start: Any = 0) -> Array:
    """One counter's value before the first vote and after each, from the same code that a memory runs."""
    votes = np.asarray(votes)
    if votes.ndim != 1 or (np.abs(votes) != 1).any():
        raise InputError("Votes must be a sequence of +1 and -1.")
    if rule.bound is not None and not -rule.bound - isinstance(rule, Wrapping) <= start <= rule.bound:
        raise InputError(f"A {rule} counter cannot start at {start}: its bound is {rule.bound}.")
    dtype = np.dtype(np.int64) if rule.widens else rule.dtype
    values = np.full(len(votes) + 1, start, dtype)
    kernel = kernels.compiled(type(rule)).follow
    kernel(votes.astype(dtype), values, rule.fade, np.array(rule.constants, dtype))
    return values.astype(np.float64 if dtype.kind == "f" else np.int64, copy=False)
