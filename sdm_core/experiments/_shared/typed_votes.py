"""Read votes that were typed as signs, as bits or as numbers."""

import re

import numpy as np

from sdm_core.bits import Array
from sdm_core.errors import InputError

_SEPARATOR = r"[\s,;_|\[\]()'\"\u200b\ufeff]"

# Each way to write votes: the pattern of a whole text, and that of one vote in it.
_NOTATIONS = (
    (r"[-+ ]+", r"[-+]"),  # ++-
    (r"[01 ]+", r"[01]"),  # 110
    (r"( *[-+]?1(?!1))+ *", r"[-+]?1"),  # +1 1 -1
)


def plain_votes(text: str) -> str:
    """The text with a space for each separator, and one kind of minus. Anything else in it must be part of a vote."""
    plain = re.sub("[−–]", "-", re.sub(_SEPARATOR, " ", text))
    if stray := re.search("[^-+01 ]", plain):
        raise InputError(f"Character {stray.start() + 1} is {stray.group()!r}. Type + and -, or 1 and 0.")
    if not plain.strip():
        raise InputError("Type at least one vote, such as + or -.")
    return plain


def parse_votes(text: str) -> Array:
    """Whether each vote is an up vote. A mixture is refused, since ``+-1`` could be two votes or three.

    Examples
    --------
    >>> [parse_votes(text).tolist() for text in ("-+", "01", "-1 +1")]
    [[False, True], [False, True], [False, True]]
    """
    plain = plain_votes(text)
    for whole, vote in _NOTATIONS:
        if re.fullmatch(whole, plain):
            return np.array([each[0] in "+1" for each in re.findall(vote, plain)])
    raise InputError("Your votes can be read in more than one way. Type them all alike: ++-, or 110, or +1 +1 -1.")
