"""For views that run under one counter rule: a fair order of writing, and the comparison with exact counters."""

import math

import numpy as np

from sdm_core.bits import Array
from sdm_core.experiments._shared.measures import Measure
from sdm_core.rules import Exact, Rule

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def is_exact(rule: Rule) -> bool:
    """Whether these are the counters that theory is for. A subclass of `Exact` may count in its own way.

    Examples
    --------
    >>> is_exact(Exact())
    True
    """
    return type(rule) is Exact


def mixed_order(count: int) -> Array:
    """An order in which to write words, so that any stretch of their list has old and new ones in fair shares.

    Cues are made from such stretches, and a rule that forgets treats words by their age. Exact counters end the same
    in any order. Multiples of the golden ratio fall round a circle more evenly than a shuffle would.

    Examples
    --------
    >>> mixed_order(8).tolist()
    [4, 1, 6, 3, 0, 5, 2, 7]
    """
    return np.argsort(np.arange(1, count + 1) * _GOLDEN_RATIO % 1)


def against_exact(rule: Rule, found: Measure, exact: Measure) -> str:
    """What to say after a number that was found under this rule. Nothing, if the rule is `Exact`.

    Examples
    --------
    >>> from sdm_core.rules import Clamped
    >>> against_exact(Clamped(), Measure("Error", 9, "bits"), Measure("Error", 2, "bits"))
    'That is under Clamped(±15), against 2 bits with exact counters.'
    """
    if is_exact(rule):
        return ""
    if found.number == exact.number:
        return f"That is the same under {rule} as with exact counters."
    if math.isnan(exact.value):
        return f"That is under {rule}. With exact counters the read is empty."
    return f"That is under {rule}, against {exact} with exact counters."
