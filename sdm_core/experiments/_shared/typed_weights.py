"""Weights for a prior, from what a visitor types: a text to count, or a list of edits."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from sdm_core.errors import InputError

_EDIT = re.compile(
    r"""
    [\s,;]*                                     # whatever separates it from the edit before
    (?P<label> [^=:,;\n]+ )
    [=:] [ ]*
    (?P<weight> \d{1,12} (?:[.,]\d+)? | \.\d+ ) # with a decimal point or a decimal comma
    [ ]* %?
    (?= [\s,;] | $ )                            # then a separator, or the end
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=8)
def count_labels(text: str) -> Counter[str]:
    """Count, in capitals, letters without their accents, and whole words, which may label a visitor's patterns."""
    letters = unicodedata.normalize("NFKD", text).upper()  # an accent becomes a character of its own
    words = re.findall(r"\w{2,}", text.upper())
    return Counter(letters) + Counter(words)


def parse_edits(text: str) -> list[tuple[str, float]]:
    """Read labels and their weights.

    Examples
    --------
    >>> parse_edits("E=1; F: 12,5%")
    [('E', 1.0), ('F', 12.5)]
    """
    edits = []
    position = 0
    while match := _EDIT.match(text, position):
        weight = float(match["weight"].replace(",", "."))
        edits.append((match["label"].strip(), weight))
        position = match.end()
    rest = text[position:].strip(" ,;\n\r\t")
    if rest:
        raise InputError(
            f"edits: cannot read {rest[:20]!r}. Write a label, =, and a weight of 0 or more, as in E=12.7."
        )
    return edits
