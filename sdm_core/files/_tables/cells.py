"""What the text of one cell means."""

import math
import re

EMPTY, TEXT, ZERO, ONE, MINUS_ONE, NUMBER, EITHER, WORD = KINDS = range(8)  # from ZERO on, a cell holds a value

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


def kind(text: str) -> int:
    """Classify a cell. ``011`` and ``1100`` are WORDs; ``110`` is EITHER a word or a grey level."""
    value, plain = number(text), bare(text)
    if plain in ("10", "11", "100", "101", "110", "111"):
        return EITHER
    signed_or_decimal = not math.isnan(value) and not plain.isdigit()
    if DAMAGED.fullmatch(plain) or (not signed_or_decimal and _WORD.fullmatch(plain)):
        return WORD
    if math.isnan(value):
        return TEXT if text else EMPTY
    return {0.0: ZERO, 1.0: ONE, -1.0: MINUS_ONE}.get(value, NUMBER)


def quote(text: str) -> str:
    """Show a cell in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…") if text else "empty"
