"""Weights for a prior, from what a visitor types: a text to count, or a list of edits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from sdm_core.errors import InputError

_EDIT = r"""
    [\s,;]*                                     # whatever separates it from the edit before
    (?P<label> %s )
    [=:] [ ]*
    (?P<weight> \d{1,12} (?:[.,]\d+)? | \.\d+ ) # with a decimal point or a decimal comma
    [ ]* %%?
    (?= [\s,;] | $ )                            # then a separator, or the end
"""
_PLAIN_LABEL = re.compile(r"[^=:,;\n]+")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}")  # thousands in English, and a decimal in most other languages


@lru_cache(maxsize=8)
def count_labels(text: str, labels: tuple[str, ...]) -> tuple[int, ...]:
    """How often each label occurs: one of a single character anywhere, and a longer one as whole words.

    Examples
    --------
    >>> count_labels("Zoë sees ZOË", ("E", "Zoë", "see"))
    (4, 2, 0)
    """
    names = [_composed(label) for label in labels]
    characters = _count_characters(_composed(text), names)
    words = _spaced(text)
    return tuple(characters[name] if len(name) < 2 else words.count(_spaced(name)) for name in names)


def _count_characters(text: str, labels: Sequence[str]) -> Counter[str]:
    """A character counts for its own label. If it has none, its accent is dropped: é then counts for E."""
    counts: Counter[str] = Counter()
    letters = {label for label in labels if len(label) == 1}
    for character, times in Counter(text).items():
        found = _same_as(character, letters)
        if not found:
            parts = unicodedata.normalize("NFKD", character).upper()  # an accent becomes a character of its own
            found = [label for part in parts for label in _same_as(part, letters)]
        for label in found:
            counts[label] += times
    return counts


def _same_as(character: str, letters: set[str]) -> list[str]:
    """The character itself if it is a label, or else its other case."""
    return [character] if character in letters else list({character.upper(), character.lower()} & letters)


def _spaced(text: str) -> str:
    """In one case, with a space on both sides of every word and sign, so that only whole words can match."""
    return "".join(f" {part} " for part in re.findall(r"\w+|\S", _composed(text.casefold()))) or "\n"


def _composed(text: str) -> str:
    """Keyboards and files differ in whether a letter and its accent are one character. Here they are."""
    return unicodedata.normalize("NFC", text).strip()


def places_of(typed: str, labels: Sequence[str]) -> list[int]:
    """Where a typed label is among the labels. Case matters only if it tells two of them apart.

    Examples
    --------
    >>> places_of("a", ["A", "a"]), places_of("b", ["A", "B"])
    ([1], [1])
    """
    wanted, names = _composed(typed), [_composed(label) for label in labels]
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(names) if name.casefold() == wanted.casefold()]


def parse_edits(text: str, labels: Sequence[str] = ()) -> list[tuple[str, float]]:
    """Read labels and their weights. Only a label among ``labels`` may itself hold a separator, as ``1:2`` does.

    Examples
    --------
    >>> parse_edits("E=1; F: 12,5%")
    [('E', 1.0), ('F', 12.5)]
    """
    unusual = [
        label for label in map(str.strip, labels) if label and label in text and not _PLAIN_LABEL.fullmatch(label)
    ]
    choices = [*map(re.escape, sorted(unusual, key=len, reverse=True)), _PLAIN_LABEL.pattern]
    edit = re.compile(_EDIT % "|".join(choices), re.VERBOSE)
    edits = []
    position = 0
    while match := edit.match(text, position):
        edits.append((match["label"].strip(), _weight(match["weight"])))
        position = match.end()
    rest = text[position:].strip(" ,;\n\r\t")
    if rest:
        raise InputError(f"Cannot read “{rest[:20]}”. Write a label, =, and a weight of 0 or more, as in E=12.7.")
    return edits


def _weight(typed: str) -> float:
    with_point = typed.replace(",", ".")
    if _AMBIGUOUS.fullmatch(typed):
        raise InputError(f"The weight {typed} is ambiguous. Write {typed.replace(',', '')} or {float(with_point):g}.")
    return float(with_point)
