"""The hypotheses of the number game, their prior and their likelihood, after Tenenbaum (1999).

A hypothesis is a set of the numbers 1 to 100: a 100-bit word, with a bit for each of `NUMBERS`. `CONCEPTS` has the 33
rules and then the 5,050 intervals as rows, `NAMES` says each in words, and `PRIOR` gives each a probability.

Examples
--------
>>> NUMBERS[CONCEPTS[NAMES.index("powers of 3")] == 1].tolist()
[3, 9, 27, 81]
"""

from collections.abc import Sequence

import numpy as np

from sdm_core.bits import Array, Bits
from sdm_core.errors import whole_number

LARGEST = 100
NUMBERS = np.arange(1, LARGEST + 1)

# One number, or four that suggest a rule or an interval.
USUAL_EXAMPLES = (
    (16,),
    (16, 8, 2, 64),
    (16, 23, 19, 20),
    (60,),
    (60, 80, 10, 30),
    (60, 52, 57, 55),
    (81, 25, 4, 36),
    (81, 98, 86, 93),
)

_RULES_SHARE = 0.5  # of the prior
_LIKELIEST_SIZE = 10  # of an interval

_RULES = {
    "even numbers": NUMBERS % 2 == 0,
    "odd numbers": NUMBERS % 2 == 1,
    "squares": np.isin(NUMBERS, NUMBERS**2),
    "cubes": np.isin(NUMBERS, NUMBERS**3),
    "primes": (NUMBERS[:, None] % NUMBERS == 0).sum(axis=1) == 2,
    **{f"multiples of {factor}": NUMBERS % factor == 0 for factor in range(3, 13)},
    **{f"powers of {base}": np.isin(NUMBERS, base ** np.arange(1, 7)) for base in range(2, 11)},
    **{f"numbers ending in {digit}": np.equal(NUMBERS % 10, digit) for digit in range(1, 10)},
}
_FIRSTS, _LASTS = (NUMBERS[ends] for ends in np.triu_indices(LARGEST))
_INTERVALS = (_FIRSTS[:, None] <= NUMBERS) & (_LASTS[:, None] >= NUMBERS)


def _interval_prior() -> Array:
    """An Erlang distribution over sizes, which favours neither tiny intervals nor huge ones."""
    sizes = _LASTS - _FIRSTS + 1
    weights = sizes * np.exp(-sizes / _LIKELIEST_SIZE)
    return weights / weights.sum()


def _interval_name(first: int, last: int) -> str:
    return f"{first} alone" if first == last else f"{first} to {last}"


CONCEPTS = np.vstack([*_RULES.values(), _INTERVALS]).astype(np.uint8)
NAMES = (*_RULES, *map(_interval_name, _FIRSTS.tolist(), _LASTS.tolist()))
PRIOR = np.concatenate([np.full(len(_RULES), _RULES_SHARE / len(_RULES)), (1 - _RULES_SHARE) * _interval_prior()])
NUMBERS.flags.writeable = CONCEPTS.flags.writeable = PRIOR.flags.writeable = False


def likelihood(examples: Sequence[int], words: Bits = CONCEPTS) -> Array:
    """p(examples | set) under strong sampling: 1 / size^n if the set holds all n examples, and otherwise 0.

    Parameters
    ----------
    examples : sequence of int
        From 1 to 100. One that is repeated counts each time.
    words : ndarray, shape (words, 100)
        Any sets of numbers, such as a memory's hard addresses.

    Returns
    -------
    ndarray, shape (words,)

    Examples
    --------
    >>> print(likelihood([4, 64])[NAMES.index("powers of 4")])  # each is one of 4, 16 and 64
    0.111...
    """
    places = [whole_number("example", example, 1, LARGEST) - 1 for example in examples]
    holds_all = words[:, places].all(axis=1)
    sizes = np.maximum(words.sum(axis=1, dtype=np.uint8), 1.0)  # the empty set counts as 1, so as not to divide by 0
    return holds_all / sizes ** len(places)
