"""A scikit-learn classifier on a `Memory`: encode, activate, vote.

1. **Encode.** Each bit of an address says whether the example lies beyond some mark, in some direction. In this
   *thermometer code*, the Hamming distance between two addresses follows the distance between their examples.
2. **Activate.** The hard locations lie at a bounded sample of the examples. An address activates the nearest few.
3. **Vote.** Learning writes an example's class into its rows, with a counter for each class. Predicting adds them up.

The better an SDM classifies, the nearer it is to nearest neighbours, and the less distributed: at the defaults,
until the locations run out, each example has one row to itself. What it keeps is a bounded size,
learning in one pass, and a counter rule that can follow drift.

Importing scikit-learn takes about a second, so ``import sdm_core`` leaves this module out.
"""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from sdm_core._engine.packing import pack
from sdm_core._engine.thermometer import Thermometer
from sdm_core.activation import Nearest
from sdm_core.bits import MAX_BITS, Array, Bits
from sdm_core.errors import InputError, whole_number
from sdm_core.memory import Memory
from sdm_core.rules import Exact, Rule, parse_rule

_VOTERS = 5  # examples that a prediction hears from, by default
_SURVEYED = 2000  # examples, at most, decide the code


class SDMClassifier(ClassifierMixin, BaseEstimator):
    """Classify numeric features by the vote of a Sparse Distributed Memory. They need no scaling.

    Parameters
    ----------
    locations : int
        The most hard locations, which bounds the size. Up to that many, each example gets one. Beyond it they lie at
        a random sample, shared evenly among the classes, and the other examples only vote.
    nearest : int, optional
        How many rows a prediction activates, ties apart. More smooth out noisy labels, and blur fine detail. By
        default, enough to hold the votes of about 5 examples, or of half an average class if that is fewer. Votes
        that have faded count for less.
    spread : int
        How many rows an example is written to, ties apart. More make the memory more distributed, and mostly less
        accurate.
    rule : rules.Rule or its name, optional
        What a vote does to a counter. By default ``rules.Exact()``, which never forgets. For drifting data,
        ``rules.Leaky(half_life=h)`` halves a vote's worth after h more examples. The other rules forget only
        in rows that are written again, so they need far fewer locations than there are examples.
    address_bits : int
        More measure distances more finely, and take longer.
    random_state : int, RandomState or None
        Draws the sample.

    Attributes
    ----------
    classes_ : (classes,) array
    code_ : Thermometer
        ``code_.encode(X)`` gives addresses.
    memory_ : Memory
        It has a column for each class, and a last one for no class. That is always voted against, so it shows where
        a counter stands without any votes in its favour, whatever the rule.
    examples_ : (locations, features) array
        The example at each location, from which its address is worked out again when the code changes.
    labels_ : (locations,) array
        Their classes, as places in ``classes_``.
    n_samples_seen_, n_features_in_, feature_names_in_
        As everywhere in scikit-learn.

    Examples
    --------
    >>> model = SDMClassifier().fit([[1.0], [1.2], [5.0], [5.5]], ["low", "low", "high", "high"])
    >>> model.predict([[0.9], [6.0]]).tolist()
    ['low', 'high']
    >>> model.partial_fit([[20.0], [21.0]], ["huge", "huge"]).predict([[19.0]]).tolist()
    ['huge']
    """

    classes_: Array
    code_: Thermometer
    memory_: Memory

    def __init__(
        self,
        locations: int = 50_000,
        *,
        nearest: int | None = None,
        spread: int = 1,
        rule: Rule | str | None = None,
        address_bits: int = 4096,
        random_state: Any = 0,
    ) -> None:
        self.locations = locations
        self.nearest = nearest
        self.spread = spread
        self.rule = rule
        self.address_bits = address_bits
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, and learn these examples in their order.

        Parameters
        ----------
        X : (examples, features) array or DataFrame
        y : (examples,) array of classes

        Returns
        -------
        SDMClassifier
        """
        if self.__sklearn_is_fitted__():
            del self.memory_
        return self.partial_fit(X, y)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn more examples. They may bring new classes, and values beyond all earlier ones.

        A call that adds a location suits the code to the sample again, so batches are much quicker than single
        examples.

        Parameters
        ----------
        X : (examples, features) array or DataFrame
        y : (examples,) array of classes
        classes : array, optional
            Classes that `predict_proba` should have a column for, even before they turn up.

        Returns
        -------
        SDMClassifier
        """
        is_first = not self.__sklearn_is_fitted__()
        examples, targets = validate_data(self, X, y, reset=is_first, dtype=[np.float64, np.float32])
        check_classification_targets(targets)
        named = [targets] if classes is None else [targets, np.asarray(classes)]
        all_classes = unique_labels(*named) if is_first else unique_labels(*named, self.classes_)
        locations, spread, bits, rule = self._checked_parameters()
        if is_first:
            self.classes_, self._random = all_classes, check_random_state(self.random_state)
            self.n_samples_seen_ = 0
            self.examples_, self.labels_, self._lots = examples[:0], np.zeros(0, int), np.zeros(0)
        elif rule != self.memory_.rule:
            raise InputError(f"The counters follow {self.memory_.rule}. Call fit to start again with {rule}.")

        labels = np.searchsorted(all_classes, targets)
        columns = np.full(len(all_classes) + 1, -1)  # the column that each one continues; a new class had no votes
        renumbered = np.searchsorted(all_classes, self.classes_)
        columns[renumbered] = np.arange(len(self.classes_))
        self.classes_, self.labels_ = all_classes, renumbered[self.labels_]
        stays, has_new = self._sample(examples, labels, locations)
        self.n_samples_seen_ += len(examples)

        activation = self._activation(rule)
        if is_first:
            self.memory_ = Memory.from_addresses(
                self._recode(bits), activation=activation, data_bits=len(columns), rule=rule
            )
        elif has_new or not stays.all() or self._differs(activation, bits, len(columns)):
            self.memory_ = _relocated(self.memory_, stays, columns, self._recode(bits), activation)
        for part in self.code_.parts(len(examples)):
            one_hot = labels[part, None] == np.arange(len(columns))
            self.memory_.write(self.code_.encode(examples[part]), one_hot, nearest=min(spread, len(self.examples_)))
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Each class's share of the votes in the activated rows. Equal shares, if all their votes have faded.

        Parameters
        ----------
        X : (examples, features) array or DataFrame

        Returns
        -------
        (examples, classes) array
            In the order of ``classes_``. These are not calibrated probabilities.
        """
        check_is_fitted(self)
        examples = validate_data(self, X, reset=False, dtype=[np.float64, np.float32])
        parts = self.code_.parts(len(examples))
        votes = votes_in(np.concatenate([self.memory_.sums(self.code_.encode(examples[part])) for part in parts]))
        votes[~votes.any(axis=1)] = 1
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> Array:
        """The class with the most votes. A tie goes to the first in ``classes_``.

        Parameters
        ----------
        X : (examples, features) array or DataFrame

        Returns
        -------
        (examples,) array
        """
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "memory_")

    def _checked_parameters(self) -> tuple[int, int, int, Rule]:
        if self.nearest is not None:
            whole_number("nearest", self.nearest, 1)
        return (
            whole_number("locations", self.locations, 1),
            whole_number("spread", self.spread, 1),
            whole_number("address_bits", self.address_bits, 1, MAX_BITS),
            Exact() if self.rule is None else parse_rule(self.rule),
        )

    def _activation(self, rule: Rule) -> Nearest:
        rows, seen = len(self.examples_), self.n_samples_seen_
        classes = len(np.unique(self.labels_))
        voters = voters_among(seen, classes)
        remembered = seen if rule.fade == 1 else min(seen, 1 / (1 - rule.fade))  # what all the votes are still worth
        enough = min(math.ceil(voters * rows / remembered), rows // classes)  # more would reach into other classes
        return Nearest(min(self.nearest or enough, rows))

    def _differs(self, activation: Nearest, bits: int, columns: int) -> bool:
        memory = self.memory_
        return (memory.activation, memory.address_bits, memory.data_bits) != (activation, bits, columns)

    def _sample(self, examples: Array, labels: Array, locations: int) -> tuple[Array, bool]:
        """Every example draws a lot, and the lowest of each class get the locations, however late they come.

        Return a mask of the earlier locations that stay, and whether there are any new ones.
        """
        earlier = len(self.examples_)
        labels = np.concatenate([self.labels_, labels])
        lots = np.concatenate([self._lots, self._random.random_sample(len(examples))])
        chosen = np.zeros(len(lots), bool)
        chosen[_taking_turns(labels, lots)[:locations]] = True
        stays, joins = chosen[:earlier], chosen[earlier:]
        if joins.any() or not stays.all():
            self.examples_ = np.concatenate([self.examples_[stays], examples[joins]])
            self.labels_, self._lots = labels[chosen], lots[chosen]
        return stays, bool(joins.any())

    def _recode(self, bits: int) -> Bits:
        """Suit the code to the sample, and return the sample's addresses."""
        surveyed = _taking_turns(self.labels_, self._lots)[:_SURVEYED]
        self.code_ = Thermometer.suiting(self.examples_[surveyed].astype(float), self.labels_[surveyed], bits)
        parts = self.code_.parts(len(self.examples_))
        return np.concatenate([self.code_.encode(self.examples_[part]) for part in parts])


def voters_among(examples: int, classes: int) -> int:
    """How many examples a prediction should hear from: 5, or so few that other classes cannot easily outvote its own.

    Parameters
    ----------
    examples, classes : int
        How many have been learnt.

    Returns
    -------
    int

    Examples
    --------
    >>> voters_among(1000, 10), voters_among(12, 3)
    (5, 2)
    """
    return min(_VOTERS, math.ceil(examples / classes / 2))


def votes_in(counters: Array) -> Array:
    """The votes for each class: how far its counter stands above that for no class, in steps from −1 to +1.

    Parameters
    ----------
    counters : (..., classes + 1) array
        Rows of a classifier's ``memory_``, or their sums.

    Returns
    -------
    (..., classes) array
        Never negative, though counters that wrap can fall below the last.

    Examples
    --------
    >>> votes_in(np.array([1, -1, -3])).tolist()  # three examples were written
    [2.0, 1.0]
    """
    return np.maximum(counters[..., :-1] - counters[..., -1:], 0) / 2


def _taking_turns(labels: Array, lots: Array) -> Array:
    """An order of the examples: the lowest lot of each class, then the second lowest of each, and so on."""
    by_class = np.lexsort((lots, labels))
    turns = np.arange(len(labels)) - np.searchsorted(labels[by_class], labels[by_class])
    return by_class[np.lexsort((lots[by_class], turns))]


def _relocated(memory: Memory, stays: Array, columns: Array, addresses: Bits, activation: Nearest) -> Memory:
    """A memory at new addresses. Its first rows are those that stay, with these columns of their counters."""
    contents = memory._contents()
    written = contents.written.only(stays)
    return Memory._from_contents(
        contents._replace(
            address_bits=addresses.shape[1],
            addresses=pack(addresses),
            activation=activation,
            written=written._replace(values=written.values[:, columns]),
        )
    )
