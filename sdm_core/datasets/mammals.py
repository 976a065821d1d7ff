"""Ten mammals, their tree, and two priors over the 1,024 sets of them. A set is a 10-bit word, in counting order."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple, get_args

import numpy as np

from sdm_core.bits import Array

Animal = Literal["horse", "cow", "elephant", "rhino", "chimp", "gorilla", "mouse", "squirrel", "dolphin", "seal"]
ANIMALS: tuple[Animal, ...] = get_args(Animal)
SETS = (np.arange(1024)[:, None] >> np.arange(9, -1, -1) & 1).astype(np.uint8)
SETS.flags.writeable = False


class Branch(NamedTuple):
    """The animals ``first:last``, joined at some height."""

    first: int
    last: int
    height: int = 0
    children: tuple["Branch", ...] = ()

    def all(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.all()


def _join(left: Branch, right: Branch, height: int) -> Branch:
    return Branch(left.first, right.last, height, (left, right))


_PAIRS = [_join(Branch(index, index + 1), Branch(index + 1, index + 2), 1) for index in range(0, 10, 2)]
TREE = _join(_join(_join(_join(_PAIRS[0], _PAIRS[1], 2), _PAIRS[2], 3), _PAIRS[3], 4), _PAIRS[4], 5)


def mutation_prior(rate: float) -> Array:
    """A property starts at the root with probability ½, and flips along the branches (after Kemp & Tenenbaum 2009)."""

    def below(branch: Branch) -> Array:
        """P(the leaves under this branch | it lacks the property, it has it), for every set."""
        if not branch.children:
            return np.array([SETS[:, branch.first] == 0, SETS[:, branch.first] == 1], float)
        chances = np.ones((2, len(SETS)))
        for child in branch.children:
            flip = -np.expm1(-2 * rate * (branch.height - child.height) / TREE.height) / 2
            leaves = below(child)
            chances *= (1 - flip) * leaves + flip * leaves[::-1]
        return chances

    weights = below(TREE).mean(axis=0) * SETS.any(axis=1)
    return weights / weights.sum()


def cluster_prior(penalty: float) -> Array:
    """A union of k ≤ 3 branches weighs ``penalty ** -k``, at its smallest k (after Sanjana & Tenenbaum 2003)."""
    weights = np.where(_fewest_branches() > 0, float(penalty) ** -_fewest_branches(), 0)
    return weights / weights.sum()


@cache
def _fewest_branches() -> Array:
    clusters, fewest = [(1024 >> branch.first) - (1024 >> branch.last) for branch in TREE.all()], np.zeros(1024, int)
    for count in 3, 2, 1:
        fewest[np.bitwise_or.reduce(list(combinations(clusters, count)), axis=1)] = count
    return fewest
