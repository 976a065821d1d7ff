"""Words: checking them, typing them and comparing them."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdm_core._engine.compiler import kernel
from sdm_core.errors import InputError

Array: TypeAlias = NDArray[Any]
Bits: TypeAlias = NDArray[np.uint8]
Words: TypeAlias = str | Sequence[str] | ArrayLike

MAX_BITS = 65_000  # distances are held in 16 bits

_SEPARATORS = r"\s,;_|\[\]()'\"\u200b\ufeff"
_MINUS = str.maketrans("−–", "--")
_MIXED = "mixes 0 and -1, so 0 is ambiguous. Use 0 and 1, or -1 and +1."
_ZERO, _MINUS_ONE, _OTHER = 1, 2, 4  # flags


def parse_bits(text: str) -> Bits:
    """Read one typed word, such as ``0110``, ``0110 1001``, ``[0, 1, 1, 0]`` or ``-1 +1 +1 -1``.

    Parameters
    ----------
    text : str
        Spaces, commas and brackets between the bits are ignored.

    Returns
    -------
    (bits,) array of 0 and 1

    Examples
    --------
    >>> parse_bits("-1 +1 +1 -1")
    array([0, 1, 1, 0], dtype=uint8)
    """
    if not isinstance(text, str):
        raise InputError(f"A typed word must be text, not {type(text).__name__}.")
    signed = text.translate(_MINUS)
    if stray := re.search(rf"[^01+\-{_SEPARATORS}]|[+\-](?!1)", signed):
        raise InputError(f"Character {stray.start() + 1} is {text[stray.start()]!r}, which is not a bit (0 or 1).")
    if "-" in signed and "0" in signed:
        raise InputError(f"The word {_MIXED}")
    digits = re.sub(rf"[+{_SEPARATORS}]", "", signed.replace("-1", "0"))
    if not digits:
        raise InputError("The word has no bits.")
    return np.frombuffer(digits.encode(), np.uint8) - np.uint8(ord("0"))


def format_bits(word: Words) -> str:
    """Write one word as 0s and 1s.

    Parameters
    ----------
    word : (bits,) word

    Returns
    -------
    str

    Examples
    --------
    >>> format_bits([True, False, True])
    '101'
    """
    words, _ = as_batch(word)
    if len(words) != 1:
        raise InputError(f"This takes one word, not a batch of {len(words)}.")
    return (words + np.uint8(ord("0"))).tobytes().decode()


def flip_bit(text: str, bit: int) -> str:
    """A bit string with one bit flipped.

    Parameters
    ----------
    text : str
        Of 0s and 1s alone.
    bit : int
        Counted from 0. One that the word does not have changes nothing.

    Returns
    -------
    str

    Examples
    --------
    >>> flip_bit("0000", 1)
    '0100'
    """
    opposite = {"0": "1", "1": "0"}
    return "".join(opposite[digit] if place == bit else digit for place, digit in enumerate(text))


def as_batch(words: Words, width: int | None = None, name: str = "word") -> tuple[Bits, bool]:
    """Check a word or a batch, and bring it into the one form that the rest of the library uses.

    Parameters
    ----------
    words : (bits,) word, or (words, bits) batch
        Bit strings, or arrays of 0/1, booleans or ±1.
    width : int, optional
        The number of bits that each word must have.
    name : str
        What an error calls a word.

    Returns
    -------
    batch : (words, bits) array of 0 and 1
    single : bool
        Whether it was one word.

    Examples
    --------
    >>> as_batch("011")
    (array([[0, 1, 1]], dtype=uint8), True)
    """
    array = words if type(words) is np.ndarray and words.dtype.kind in "biuf" else _to_array(words, name)
    single = array.ndim == 1
    if single:
        array = array[None]
    elif array.ndim != 2:
        raise InputError(f"The {name} must be one word or a 2-D batch of words, not {array.ndim}-D.")
    if array.shape[1] != width and width is not None:
        raise InputError(f"The {name} has {array.shape[1]} bits, but {width} are needed.")
    return _zeros_and_ones(array, name), single


def _to_array(words: Words, name: str) -> Array:
    if isinstance(words, str):
        return parse_bits(words)
    if np.ma.is_masked(words):
        raise InputError(f"The {name} has masked values, which are not bits.")
    try:
        array = np.asarray(words)
    except ValueError:
        raise InputError(f"Every {name} in a batch needs the same number of bits.") from None
    if array.dtype.kind == "O":
        array = np.array(array.tolist())
    if array.dtype.kind in "UT" and array.ndim == 1:
        return _to_array([parse_bits(text) for text in array.tolist()], name)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The {name} must be a bit string, or an array of 0/1, booleans or -1/+1.")
    return array


def _zeros_and_ones(array: Array, name: str) -> Bits:
    if array.dtype == np.uint8:
        codes = array if array.flags.carray else array.copy()  # one layout, so one compiled loop
        if _kinds_of_code(codes) <= _ZERO:
            return codes
    else:
        with np.errstate(invalid="ignore"):
            small = array.astype(np.int8, order="C")
        kinds = _kinds_of_code(small.view(np.uint8))
        if kinds < _OTHER and (small == array).all():
            if kinds == _ZERO | _MINUS_ONE:
                raise InputError(f"The {name} {_MIXED}")
            return (small > 0).view(np.uint8)
    word, bit = np.argwhere(~np.isin(array, (-1, 0, 1)))[0]
    where = name if len(array) == 1 else f"{name} at index {word}"
    value = "NaN" if np.isnan(array[word, bit]) else array[word, bit]
    raise InputError(f"Bit {bit} of the {where} is {value}. Bits are 0/1, booleans or -1/+1.")


@kernel
def _kinds_of_code(codes: Bits) -> int:
    """Which values other than 1 occur, as flags. As an unsigned byte, -1 is 255."""
    kinds = np.uint8(0)
    for code in codes.ravel():
        kinds |= np.uint8(0 if code == 1 else _ZERO if code == 0 else _MINUS_ONE if code == 255 else _OTHER)
    return int(kinds)


def distance(first: Array, second: Array) -> Array:
    """Hamming distance: the number of bits that differ, along the last axis.

    Parameters
    ----------
    first, second : (..., bits) arrays that broadcast together

    Returns
    -------
    integer array of the other axes' shape

    Examples
    --------
    >>> distance(np.array([[0, 0, 0], [0, 1, 1]]), np.array([1, 1, 1]))
    array([3, 1])
    """
    return np.count_nonzero(first != second, axis=-1)
