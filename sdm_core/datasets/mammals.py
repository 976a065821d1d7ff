"""Ten mammals, their tree, and two priors over which of them share a property.

A hypothesis is a set of animals: a 10-bit word, with a bit for each of `ANIMALS`. `SETS` has all 1,024 of them as
rows, in counting order, and a prior has a probability for each row.

Examples
--------
>>> [animal for animal, bit in zip(ANIMALS, SETS[0b1100000000]) if bit]
['horse', 'cow']
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple, get_args

import numpy as np

from sdm_core.bits import Array

Animal = Literal["horse", "cow", "elephant", "rhino", "chimp", "gorilla", "mouse", "squirrel", "dolphin", "seal"]
ANIMALS: tuple[Animal, ...] = get_args(Animal)

_PLACE_VALUES = 2 ** np.arange(len(ANIMALS))[::-1]  # of each animal's bit, in the number of a set
_SET_NUMBERS = np.arange(2 ** len(ANIMALS))
SETS = (_SET_NUMBERS[:, None] // _PLACE_VALUES % 2).astype(np.uint8)
SETS.flags.writeable = False


class Branch(NamedTuple):
    """A branch of the tree: one animal, or two smaller branches that are joined.

    Attributes
    ----------
    first, last : int
        Its animals are ``ANIMALS[first:last]``.
    height : int
        The height of the join, which is 0 for one animal.
    children : tuple of Branch

    Examples
    --------
    >>> land, sea = TREE.children
    >>> ANIMALS[sea.first : sea.last]
    ('dolphin', 'seal')
    """

    first: int
    last: int
    height: int = 0
    children: tuple["Branch", ...] = ()

    def all(self) -> Iterator["Branch"]:
        """Yield this branch, and then every branch below it.

        Examples
        --------
        >>> len(list(TREE.all()))
        19
        """
        yield self
        for child in self.children:
            yield from child.all()


def _leaf(animal: Animal) -> Branch:
    """The branch of one animal."""
    place = ANIMALS.index(animal)
    return Branch(first=place, last=place + 1)


def _join(left: Branch, right: Branch, height: int) -> Branch:
    """The branch that joins two neighbours."""
    return Branch(first=left.first, last=right.last, height=height, children=(left, right))


def _tree() -> Branch:
    """Five pairs of close relatives, joined one after another."""
    farm_animals = _join(_leaf("horse"), _leaf("cow"), height=1)
    giants = _join(_leaf("elephant"), _leaf("rhino"), height=1)
    apes = _join(_leaf("chimp"), _leaf("gorilla"), height=1)
    rodents = _join(_leaf("mouse"), _leaf("squirrel"), height=1)
    swimmers = _join(_leaf("dolphin"), _leaf("seal"), height=1)
    grazers = _join(farm_animals, giants, height=2)
    large_land_animals = _join(grazers, apes, height=3)
    land_animals = _join(large_land_animals, rodents, height=4)
    return _join(land_animals, swimmers, height=5)


TREE = _tree()


def mutation_prior(rate: float) -> Array:
    """The prior of a property that starts at the root with probability ½, and flips at random along the branches.

    Close relatives have had little time to differ, so they tend to share it. The empty set is left out.

    Parameters
    ----------
    rate : float
        The mean number of flips on the way from the root to an animal.

    Returns
    -------
    ndarray, shape (1024,)
        The probability of each row of `SETS`.

    References
    ----------
    After Kemp & Tenenbaum (2009).

    Examples
    --------
    >>> prior = mutation_prior(0.5)
    >>> horse_and_cow, horse_and_seal = 0b1100000000, 0b1000000001
    >>> print(prior[horse_and_cow] > prior[horse_and_seal])
    True
    """
    weights = _chances_below(TREE, rate).mean(axis=0)
    is_empty = ~SETS.any(axis=1)
    weights[is_empty] = 0
    return weights / weights.sum()


def cluster_prior(penalty: float) -> Array:
    """The prior of a property that belongs to one, two or three whole branches.

    A set that takes k branches to make weighs ``penalty ** -k``, so simple sets are the likeliest.

    Parameters
    ----------
    penalty : float
        How many times less likely each further branch makes a set.

    Returns
    -------
    ndarray, shape (1024,)
        The probability of each row of `SETS`.

    References
    ----------
    After Sanjana & Tenenbaum (2003).

    Examples
    --------
    >>> prior = cluster_prior(5)
    >>> horse_and_cow, horse_and_seal = 0b1100000000, 0b1000000001
    >>> print(np.count_nonzero(prior), round(prior[horse_and_cow] / prior[horse_and_seal]))
    411 5
    """
    branches = _fewest_branches()
    weights = np.where(branches > 0, float(penalty) ** -branches, 0)
    return weights / weights.sum()


def _chances_below(branch: Branch, rate: float) -> Array:
    """(2, sets): the chance that a branch's animals are as each set says, if it lacks the property and if it has it."""
    if not branch.children:
        has_property = SETS[:, branch.first]
        return np.array([has_property == 0, has_property == 1], float)
    chances = np.ones((2, len(SETS)))
    for child in branch.children:
        length = branch.height - child.height
        flip = -np.expm1(-2 * rate * length / TREE.height) / 2  # the chance of an odd number of flips
        if_kept = _chances_below(child, rate)
        if_flipped = if_kept[::-1]
        chances *= (1 - flip) * if_kept + flip * if_flipped
    return chances


@cache
def _fewest_branches() -> Array:
    """For each set, the fewest branches of which it is the union; or 0, if three are not enough."""
    branch_sets = [_PLACE_VALUES[branch.first : branch.last].sum() for branch in TREE.all()]
    fewest = np.zeros(len(SETS), int)
    for count in (3, 2, 1):  # a smaller count overwrites a larger one
        unions = np.bitwise_or.reduce(list(combinations(branch_sets, count)), axis=1)
        fewest[unions] = count
    return fewest
