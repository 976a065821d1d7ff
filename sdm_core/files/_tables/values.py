"""Bit strings and numbers as bits."""

import math
import re
from collections.abc import Callable, Iterator

import numpy as np

from sdm_core.bits import Array, Bits, parse_bits
from sdm_core.errors import InputError
from sdm_core.files._progress import report, reporting
from sdm_core.files._tables import cells
from sdm_core.files._tables.columns import Columns
from sdm_core.files._tables.table import Table
from sdm_core.files.choices import AmbiguousFileError
from sdm_core.files.limits import Limits

_AS_TEXT = "Format the column as Text, enter the bits again and save, or give each bit a column of its own."


def table_bits(
    columns: Columns, chosen: list[int], threshold: float | None, limits: Limits
) -> tuple[Bits, float | None]:
    """Read the chosen columns, as bit strings or as one number a bit. Also return the threshold, if one was used."""
    table = columns.table
    limits.check(rows=len(table.lines), width=len(chosen))
    has_numbers = columns.count(chosen, cells.NUMBER) > 0
    has_words = columns.count(chosen, cells.WORD) > 0
    is_all_groups = table.delimiter == " " and columns.count(chosen, cells.EITHER) == len(chosen) * len(table.lines)
    is_one_column_of_words = len(chosen) == 1 and (has_words or not has_numbers)
    if is_one_column_of_words or ((has_words or is_all_groups) and not has_numbers):
        return _words(table, chosen, limits), None

    def where(row: int, bit: int) -> str:
        text = table.row(row)[chosen[bit]]
        missing = ", a missing value" if text.lower() in cells.MISSING_MARKS else ""
        return f"Line {table.lines[row]}: {cells.quote(columns.names[chosen[bit]])} is {cells.quote(text)}{missing}"

    if columns.count(chosen, cells.EMPTY) and not columns.has_header:
        _check_widths(np.count_nonzero(table.codes[:, chosen], axis=1), table.lines)
    numbers = np.clip([cells.bit_or_level(text) for text in reporting(table.texts)], -1e38, 1e38).astype(np.float32)
    return number_bits(numbers[table.codes.take(chosen, axis=1)], threshold, where)


def check_header(columns: Columns, chosen: list[int]) -> None:
    """Ask about a header that could just as well be a mistyped pattern."""
    headings = [columns.header[column] for column in chosen]
    single_bits = sum(heading in ("0", "1", "-1", "+1") for heading in headings)
    is_numbered = len(set(headings)) == len(headings) and all(heading.isdigit() for heading in headings)
    if (cells.mostly_bits(" ".join(headings)) and len(chosen) == 1) or (single_bits and not is_numbered):
        line = cells.quote(" ".join(columns.header).strip())
        stray = re.search(r"[^01+\- ]", " ".join(headings))
        fault = f": {stray[0]!r} is no bit" if stray else ""
        problem = f"Line {columns.table.header_line} is {line}, which could be a header or a mistyped pattern{fault}."
        raise AmbiguousFileError(problem, "header", "Correct it, or give header=True.")


def number_bits(values: Array, threshold: float | None, where: Callable[[int, int], str]) -> tuple[Bits, float | None]:
    """Read 0/1 or -1/+1 as they are. In grey levels, a value above the threshold is 1."""

    def first(mask: Array) -> str:
        return where(*divmod(int(mask.argmax()), mask.shape[1]))

    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        raise InputError(f"{first(~np.isfinite(values))}, but a bit or a grey level is needed.")
    zeros, ones, minus_ones = (np.count_nonzero(values == level) for level in (0, 1, -1))
    others = values.size - zeros - ones - minus_ones
    if not others and not (zeros and minus_ones):
        return (values > 0).view(np.uint8), None
    if threshold is None:
        if not others:
            raise InputError(f"{first(values == -1)}, and 0 occurs too, so 0 is ambiguous. Use 0 and 1, or -1 and +1.")
        if others <= ones + minus_ones or low == high:
            problem = f"{first(~np.isin(values, (-1, 0, 1)))}, which is not a bit."
            raise AmbiguousFileError(problem, "threshold", "Correct it, or give a threshold if these are grey levels.")
        threshold = (low + high) / 2
    return (values > threshold).view(np.uint8), threshold


def _words(table: Table, columns: list[int], limits: Limits) -> Bits:
    words = []
    for line, *parts in zip(table.lines, *map(table.column, columns), strict=True):
        report()
        words.append(_word(" ".join(map(cells.bare, parts)).strip(), f"Line {line}"))
        limits.check(width=len(words[-1]))
    lost_zeros = all(word[0] or len(word) == 1 for word in words)
    hint = f" A spreadsheet may have dropped leading zeros. {_AS_TEXT}" if lost_zeros else ""
    _check_widths(np.array([len(word) for word in words]), table.lines, hint)

    def texts() -> Iterator[tuple[int, str]]:
        return reporting((row, text) for column in columns for row, text in enumerate(table.column(column)))

    signed = next((row for row, text in texts() if re.search("[-−–]", text)), None)
    if signed is not None and any(
        "0" in text and cells.kind(text) not in (cells.ONE, cells.MINUS_ONE) for _, text in texts()
    ):
        raise InputError(f"Line {table.lines[signed]} has -1 and other lines have 0, so 0 is ambiguous.")
    return np.array(words)


def _word(text: str, where: str) -> Bits:
    if not text:
        raise InputError(f"{where} has no bits.")
    if cells.DAMAGED.fullmatch(text):
        raise InputError(f"{where} is {text}: a spreadsheet turned the bits into a number and lost digits. {_AS_TEXT}")
    if "?" in text:
        raise InputError(f"{where} is {cells.quote(text)}, and '?' is a missing value. Every bit is needed.")
    single_bit = (
        {0.0: "0", 1.0: "1", -1.0: "0"}.get(cells.bit_or_level(text)) if cells.kind(text) != cells.WORD else None
    )
    try:
        return parse_bits(single_bit or text)
    except InputError as error:
        raise InputError(f"{where} is {cells.quote(text)}. {error}") from None


def _check_widths(widths: Array, lines: Array, hint: str = "") -> None:
    uses = np.bincount(widths)[widths]
    usual = widths[uses.argmax()]
    if (widths != usual).any():
        row = (widths != usual).argmax()
        others = "the others have" if uses.max() == len(widths) - 1 else f"line {lines[uses.argmax()]} has"
        raise InputError(f"Line {lines[row]} has {widths[row]} bits where {others} {usual}.{hint}")
