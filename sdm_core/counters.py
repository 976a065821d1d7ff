"""One counter on its own, to see what a rule does to it."""

import numpy as np
from numpy.typing import ArrayLike

from sdm_core._engine import kernels
from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.rules import Rule


def follow(rule: Rule, votes: ArrayLike, start: float = 0) -> Array:
    """One counter's value before the first vote and after each, from the same code that a memory runs.

    Parameters
    ----------
    rule : rules.Rule
    votes : (votes,) array of +1 and -1
    start : int or float
        The counter's first value, within the rule's bounds.

    Returns
    -------
    (votes + 1,) array of int64 or float64

    Examples
    --------
    >>> from sdm_core import rules
    >>> follow(rules.Wrapping(bits=3), [1, 1, 1, 1, -1])
    array([ 0,  1,  2,  3, -4,  3])
    """
    votes = np.asarray(votes)
    if votes.ndim != 1 or (np.abs(votes) != 1).any():
        raise InputError("Votes must be a sequence of +1 and -1.")
    if rule.bound is not None and not rule.lowest <= start <= rule.bound:
        raise InputError(f"A {rule} counter cannot start at {start}: its bound is {rule.bound}.")
    constants = kernels.constants_of(rule)
    dtype = np.dtype(np.int64) if rule.widens else rule.dtype
    values = np.full(len(votes) + 1, start, dtype)
    kernels.for_rule(type(rule)).follow(votes.astype(dtype), values, rule.fade, constants.astype(dtype))
    return values.astype(np.float64 if dtype.kind == "f" else np.int64, copy=False)
