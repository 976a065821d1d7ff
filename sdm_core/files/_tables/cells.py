"""What the text of one cell means."""

import math
import re

from sdm_core._wording import count_of

EMPTY, TEXT, MISSING, ZERO, ONE, MINUS_ONE, NUMBER, EITHER, WORD = KINDS = range(9)
VALUE = MISSING  # from this kind on, a cell holds a value or stands for one
VALUES, LEVELS = KINDS[VALUE:], KINDS[NUMBER:]
ANSWERS = {"y": 1.0, "t": 1.0, "n": 0.0, "f": 0.0}  # bits in some tables, and letters in others
MISSING_MARKS = ("?", "na", "n/a", "nan", "null")

# What a spreadsheet makes of a long bit string that it takes for a number.
DAMAGED = re.compile(r"1([.,][01]+)?[eE]\+?(0?[5-9]|[1-9]\d+)")

_NUMBER = re.compile(r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)")
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_WORD = re.compile(r"(?:[\s,;_|\[\]()]*+(?:[+\-−–]?1|0)){2,}+[\s,;\])]*")


def bare(text: str) -> str:
    """Remove the marks that keep a cell as text in a spreadsheet: ``'0011`` and ``="0011"``."""
    return text.removeprefix('="').strip("'\"")


def number(text: str) -> float:
    """Read ``-1``, ``0,5``, ``79%`` or ``TRUE``. Anything else is NaN."""
    plain = bare(text).lower().replace("−", "-").replace("–", "-")
    if match := _NUMBER.fullmatch(plain):
        return float(match[1].replace(",", ".")) / (100 if match[2] else 1)
    return _TRUTH.get(plain, math.nan)


def bit_or_level(text: str) -> float:
    """`number`, for a cell that is known to hold a bit or a grey level, so that y and n are no letters."""
    return ANSWERS.get(text.lower(), number(text))


def mostly_bits(text: str) -> bool:
    """Whether a text is more likely a mistyped word, such as ``O11O`` or ``01x0``, than a heading or a title."""
    marks = text.replace(" ", "")
    digits, look_alikes = sum(map(marks.count, "01")), sum(map(marks.count, "OolI"))
    if digits == 0:
        return len(marks) > 2 and look_alikes == len(marks)
    return len(marks) > 2 and digits + look_alikes > 0.7 * len(marks)


def kind(text: str) -> int:
    """Classify a cell. ``011`` and ``1100`` are WORDs; ``110`` is EITHER a word or a grey level."""
    value, plain = number(text), bare(text)
    if plain in ("10", "11", "100", "101", "110", "111"):
        return EITHER
    signed_or_decimal = not math.isnan(value) and not plain.isdigit()
    if DAMAGED.fullmatch(plain) or (not signed_or_decimal and _WORD.fullmatch(plain)):
        return WORD
    if math.isnan(value):
        return {"": EMPTY, "?": MISSING}.get(text, TEXT)
    return {0.0: ZERO, 1.0: ONE, -1.0: MINUS_ONE}.get(value, NUMBER)


def quote(text: str) -> str:
    """Show a cell in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…") if text else "empty"


def skipped_notes(lines: list[tuple[int, str]]) -> list[str]:
    """Say which numbered lines were skipped."""
    notes = [f"Skipped line {number}: {quote(text)}." for number, text in lines[:5]]
    return [*notes, f"Skipped {count_of(len(lines) - 5, 'more line')}."] if len(lines) > 5 else notes
