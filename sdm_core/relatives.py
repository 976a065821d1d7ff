"""Two relatives of the memory: Hopfield's network, and attention.

With the stored words as the ±1 rows of X, and a ±1 cue c of N bits, a read is the sign of

- Hopfield: ``W @ c``, where ``W = X.T @ X`` with a zero diagonal;
- attention: ``X.T @ softmax(beta * X @ c / N)``.

Both take words as `Memory` does, and have its verbs. Jaeckel's design is a `Memory` with `activation.Coordinates`.
"""

from abc import ABC, abstractmethod
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from sdm_core._reading import as_known, empty_read, iterate
from sdm_core.bits import MAX_BITS, Array, Bits, Words, as_batch
from sdm_core.errors import InputError, check_fits_machine, whole_number
from sdm_core.reads import Recall, threshold

_HIGHEST_BETA = 1e300  # any higher gives the same weights, and could overflow
_WEIGHTS_AT_ONCE = 2**21  # a batch of cues is cut into parts with no more


class Relative(ABC):
    """`Memory`'s verbs, for a model that says how to store ±1 words and how to add them up for a ±1 cue.

    Attributes
    ----------
    bits : int
        N, the length of a word.
    stored : int
        T, how many words have been written.
    """

    def __init__(self, bits: int) -> None:
        self.bits = whole_number("bits", bits, 1, MAX_BITS)
        self.stored = 0

    @abstractmethod
    def _store(self, addresses: Array, data: Array) -> None:
        """Take in a batch of ±1 words."""

    @abstractmethod
    def _sums(self, cues: Array) -> Array:
        """The sums for a batch of ±1 cues, which have 0 for an unknown bit."""

    def write(self, address: Words, data: Words | None = None) -> None:
        """Store a word, or a batch of them.

        Parameters
        ----------
        address : (bits,) word, or (words, bits) batch
        data : (bits,) word, or (words, bits) batch, optional
            What a read of the address should give. By default, the address itself.

        Examples
        --------
        >>> network = Hopfield(4)
        >>> network.write(["1100", "1010"])
        >>> network.stored
        2
        """
        addresses, _ = as_batch(address, self.bits, "address")
        words = addresses if data is None else as_batch(data, self.bits, "data")[0]
        if len(words) != len(addresses):
            raise InputError(f"There are {len(addresses)} addresses, but {len(words)} data words.")
        signs = _signs(addresses)
        self._store(signs, signs if data is None else _signs(words))
        self.stored += len(words)

    def sums(self, cue: Words, *, known: ArrayLike | None = None) -> Array:
        """What a read takes the sign of; zeros if nothing has been written.

        Parameters
        ----------
        cue : (bits,) word, or (cues, bits) batch
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. The others play no part.

        Returns
        -------
        (bits,) or (cues, bits) array

        Examples
        --------
        >>> network = Hopfield(4)
        >>> network.write("1100")
        >>> network.sums("1101").tolist()
        [1, 1, -1, -3]
        """
        cues, single = as_batch(cue, self.bits, "cue")
        sums, _ = self._add_up(cues, as_known(known, cues))
        return sums[0] if single else sums

    def read(self, cue: Words, *, known: ArrayLike | None = None) -> Bits:
        """The sign of `sums`, for all bits at once. A tie reads as 1.

        Parameters
        ----------
        cue, known
            As for `sums`.

        Returns
        -------
        (bits,) or (cues, bits) array of 0 and 1

        Raises
        ------
        EmptyReadError
            If nothing has been written.

        Examples
        --------
        >>> network = Hopfield(4)
        >>> network.write("1100")
        >>> network.read("1101")
        array([1, 1, 0, 0], dtype=uint8)
        """
        self._check_written(cue)
        return threshold(self.sums(cue, known=known))

    def recall(
        self, cue: Words, steps: int = 10, *, known: ArrayLike | None = None, allow_empty: bool = False
    ) -> Recall:
        """Read, then read again from the output, until nothing changes or ``steps`` reads are done.

        Parameters
        ----------
        cue, steps, known, allow_empty
            As for `Memory.recall`. The known bits are held fixed throughout.

        Returns
        -------
        reads.Recall

        Examples
        --------
        >>> attention = Attention(4)
        >>> attention.write(["1100", "0011"])
        >>> attention.recall("1000", known="1000").output
        array([1, 1, 0, 0], dtype=uint8)
        """
        cues, single = as_batch(cue, self.bits, "cue")
        return iterate(self._add_up, cues, single, steps, as_known(known, cues), allow_empty)

    def _add_up(self, cues: Bits, known: Array | None) -> tuple[Array, Array]:
        """Every cue reaches every stored word."""
        return self._sums(_signs(cues, known)), np.full(len(cues), self.stored)

    def _check_written(self, cue: Words) -> None:
        if not self.stored:
            cues, _ = as_batch(cue, self.bits, "cue")
            if len(cues):
                raise empty_read(cues, np.arange(len(cues)))


class Hopfield(Relative):
    """Hopfield's network: a weight for each pair of bits, which counts how often they agree, less how often they don't.

    It has N² weights however many words are written, so its capacity is fixed by the word length.

    Parameters
    ----------
    bits : int
        N, the length of a word.

    References
    ----------
    Hopfield (1982). There the bits change one at a time; here they all change at once.

    Examples
    --------
    >>> network = Hopfield(8)
    >>> network.write(["11110000", "10101010"])
    >>> network.recall("01110000").output
    array([1, 1, 1, 1, 0, 0, 0, 0], dtype=uint8)
    """

    def __init__(self, bits: int) -> None:
        super().__init__(bits)
        try:
            check_fits_machine(self.bits, 2 * 8 * self.bits)  # a write holds a second matrix
        except InputError:
            raise InputError(f"{self.bits:,} bits need {self.bits**2:,} weights, too many for this machine.") from None
        self._weights = np.zeros((self.bits, self.bits))  # whole numbers, but floats multiply far faster

    def _store(self, addresses: Array, data: Array) -> None:
        self._weights += addresses.T @ data
        np.fill_diagonal(self._weights, 0)

    def _sums(self, cues: Array) -> Array:
        return (cues @ self._weights).astype(np.int64)

    def __repr__(self) -> str:
        return f"Hopfield(bits={self.bits})"


class Attention(Relative):
    """Softmax attention, or a modern Hopfield network: keep every word, and blend those most like the cue.

    Parameters
    ----------
    bits : int
        N, the length of a word.
    beta : float
        How sharply nearer words are favoured. At 0 all count alike, and at infinity only the nearest do.

    References
    ----------
    Bricken & Pehlevan (2021).

    Examples
    --------
    >>> attention = Attention(8)
    >>> attention.write(["11110000", "10101010"])
    >>> attention.read("01110000")
    array([1, 1, 1, 1, 0, 0, 0, 0], dtype=uint8)
    """

    def __init__(self, bits: int, beta: float = 10) -> None:
        super().__init__(bits)
        if isinstance(beta, bool) or not isinstance(beta, Real) or not beta >= 0:
            raise InputError(f"beta must be a number, at least 0, not {beta!r}.")
        self._beta: float = float(beta)
        self._words: Array = np.zeros((2, 0, self.bits))  # the addresses and the data, with room to spare

    @property
    def beta(self) -> float:
        """How sharply nearer words are favoured."""
        return self._beta

    def weights(self, cue: Words, *, known: ArrayLike | None = None) -> Array:
        """The share of a read that each stored word gets, in the order of writing.

        Parameters
        ----------
        cue : (bits,) word, or (cues, bits) batch
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. Their number then takes the place of N.

        Returns
        -------
        (stored,) or (cues, stored) array

        Raises
        ------
        EmptyReadError
            If nothing has been written.

        Examples
        --------
        >>> attention = Attention(4, beta=1)
        >>> attention.write(["1100", "1010"])
        >>> attention.weights("1100").round(2)
        array([0.73, 0.27])
        """
        self._check_written(cue)
        cues, single = as_batch(cue, self.bits, "cue")
        weights = self._softmax(_signs(cues, as_known(known, cues)))
        return weights[0] if single else weights

    def _store(self, addresses: Array, data: Array) -> None:
        end = self.stored + len(addresses)
        if end > self._words.shape[1]:  # doubling the room keeps many single writes quick
            roomier = np.empty((2, end + self.stored, self.bits))
            roomier[:, : self.stored] = self._words[:, : self.stored]
            self._words = roomier
        self._words[0, self.stored : end] = addresses
        self._words[1, self.stored : end] = data

    def _softmax(self, cues: Array) -> Array:
        cosines = cues @ self._words[0, : self.stored].T / np.count_nonzero(cues, axis=1, keepdims=True)
        behind = cosines - cosines.max(axis=1, keepdims=True, initial=-1)  # at most 0, so exp cannot overflow
        weights = np.exp(min(self._beta, _HIGHEST_BETA) * behind)
        return weights / weights.sum(axis=1, keepdims=True)

    def _sums(self, cues: Array) -> Array:
        parts = np.array_split(cues, 1 + len(cues) * self.stored // _WEIGHTS_AT_ONCE)
        sums = np.vstack([self._softmax(part) @ self._words[1, : self.stored] for part in parts])
        sums[np.abs(sums) < self.stored * np.finfo(float).eps] = 0  # or rounding would decide a tie
        return sums

    def __repr__(self) -> str:
        return f"Attention(bits={self.bits}, beta={self._beta:g})"


def _signs(words: Bits, known: Array | None = None) -> Array:
    """+1 for a 1, −1 for a 0, and 0 for an unknown bit."""
    signs = 2.0 * words - 1
    return signs if known is None else signs * known
