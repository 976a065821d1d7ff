"""Weights from typed text."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from sdm_core.errors import InputError


@lru_cache(maxsize=8)
def count_labels(text: str) -> Counter[str]:
    """Letters without their accents, and also whole words, which may be the labels of a visitor's patterns."""
    words = re.findall(r"\w{2,}", text.upper())
    return Counter(unicodedata.normalize("NFKD", text).upper()) + Counter(words)


def parse_edits(text: str) -> list[tuple[str, float]]:
    pairs, position = [], 0
    entry = re.compile(r"[\s,;]*([^=:,;\n]+)[=:] *(\d{1,12}(?:[.,]\d+)?|\.\d+) *%?(?=[\s,;]|$)")
    while match := entry.match(text, position):
        pairs.append((match[1].strip(), float(match[2].replace(",", "."))))
        position = match.end()
    if rest := text[position:].strip(" ,;\n\r\t"):
        raise InputError(
            f"edits: cannot read {rest[:20]!r}. Write a label, =, and a weight of 0 or more, as in E=12.7."
        )
    return pairs
