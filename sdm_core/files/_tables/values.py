"""Bit strings, numbers and NPY arrays as bits."""

import io
import math
import re
from collections.abc import Callable

import numpy as np

from sdm_core.bits import Array, Bits, as_batch, parse_bits
from sdm_core.errors import InputError
from sdm_core.files._tables import cells
from sdm_core.files._tables.rows import column_names, mostly_bits
from sdm_core.files._tables.table import Table
from sdm_core.files.limits import Limits

_AS_TEXT = "Format the column as Text, enter the bits again and save, or give each bit a column of its own."


def table_bits(
    header: list[str], table: Table, columns: list[int], threshold: float | None, limits: Limits
) -> tuple[Bits, float | None]:
    """Read the chosen columns, as bit strings or as one number a bit. Also return the threshold, if one was used."""
    limits.check(rows=len(table.lines), width=len(columns))
    kinds = table.kinds[table.codes][:, columns]
    in_groups = kinds.max() == cells.WORD or (table.delimiter == " " and kinds.min() == cells.EITHER)
    if len(columns) == 1 or (in_groups and not (kinds == cells.NUMBER).any()):
        if len(columns) == 1 and mostly_bits(header[columns[0]]):
            _word(header[columns[0]], "The line above the first pattern")
        return _words(table, columns, limits), None

    def where(row: int, bit: int) -> str:
        name, text = column_names(header)[columns[bit]], table.row(row)[columns[bit]]
        return f"Line {table.lines[row]}: {cells.quote(name)} is {cells.quote(text)}"

    if not kinds.all() and not any(header):
        _check_widths(np.count_nonzero(kinds, axis=1), table.lines)
    del kinds
    numbers = np.clip([cells.number(text) for text in table.texts], -1e38, 1e38).astype(np.float32)
    return number_bits(numbers[table.codes.take(columns, axis=1)], threshold, where)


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
            stray = first(~np.isin(values, (-1, 0, 1)))
            raise InputError(f"{stray}, which is not a bit. Correct it, or give a threshold if these are grey levels.")
        threshold = (low + high) / 2
    return (values > threshold).view(np.uint8), threshold


def _words(table: Table, columns: list[int], limits: Limits) -> Bits:
    words = []
    for line, *parts in zip(table.lines, *map(table.column, columns), strict=True):
        words.append(_word(" ".join(map(cells.bare, parts)).strip(), f"Line {line}"))
        limits.check(width=len(words[-1]))
    lost_zeros = all(word[0] or len(word) == 1 for word in words)
    hint = f" A spreadsheet may have dropped leading zeros. {_AS_TEXT}" if lost_zeros else ""
    _check_widths(np.array([len(word) for word in words]), table.lines, hint)
    signed = [row for c in columns for row, text in enumerate(table.column(c)) if re.search("[-−–]", text)]
    if signed and any("0" in text for c in columns for text in table.column(c)):
        raise InputError(f"Line {table.lines[signed[0]]} has -1 and other lines have 0, so 0 is ambiguous.")
    return np.array(words)


def _word(text: str, where: str) -> Bits:
    if not text:
        raise InputError(f"{where} has no bits.")
    if cells.DAMAGED.fullmatch(text):
        raise InputError(f"{where} is {text}: a spreadsheet turned the bits into a number and lost digits. {_AS_TEXT}")
    try:
        return parse_bits({cells.ZERO: "0", cells.ONE: "1"}.get(cells.kind(text), text))
    except InputError as error:
        raise InputError(f"{where} is {cells.quote(text)}. {error}") from None


def _check_widths(widths: Array, lines: Array, hint: str = "") -> None:
    uses = np.bincount(widths)[widths]
    usual = widths[uses.argmax()]
    if (widths != usual).any():
        row = (widths != usual).argmax()
        others = "the others have" if uses.max() == len(widths) - 1 else f"line {lines[uses.argmax()]} has"
        raise InputError(f"Line {lines[row]} has {widths[row]} bits where {others} {usual}.{hint}")


def read_array(data: bytes, limits: Limits) -> Array:
    """Read an NPY file as (patterns, bits) or (pictures, rows, columns), believing nothing in its header."""
    file, npy = io.BytesIO(data), np.lib.format
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
    except Exception as error:  # the header is Python text, and its parser fails in many ways
        raise InputError("The NPY file is damaged or cut short: its header cannot be read.") from error
    if dtype.hasobject:
        raise InputError("The NPY file holds pickled objects, which are never opened. Save an array of numbers.")
    is_text = dtype.kind == "U" and len(shape) == 1
    if not (dtype.kind in "biuf" or is_text) or not 1 <= len(shape) <= 3 or min(*shape, dtype.itemsize) < 1:
        raise InputError(f"The array is {dtype} of shape {shape}, but numbers in 1, 2 or 3 dimensions are needed.")
    stack = (1, *shape) if len(shape) == 1 and not is_text else shape
    limits.check(rows=stack[0], width=math.prod(stack[1:]))
    if math.prod(shape) * dtype.itemsize > len(data) - file.tell():
        raise InputError(f"The NPY file is cut short: it is too small for an array of shape {shape}.")
    array = np.ndarray(stack, dtype, data, file.tell(), order="F" if fortran_order else "C")
    if is_text:
        array = as_batch(array, name="pattern")[0]
        limits.check(width=array.shape[1])
    return array
