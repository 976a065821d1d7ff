"""Import patterns from a file or from pasted text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Literal, TypeAlias

from sdm_core.bits import Array, Bits
from sdm_core.errors import InputError
from sdm_core.files.cells import quote
from sdm_core.files.columns import Column, assign, listed
from sdm_core.files.headers import column_names, split_header
from sdm_core.files.limits import APP_LIMITS, LIBRARY_LIMITS, Limits, Source, read_bytes
from sdm_core.files.tables import Table, parse_table, read_table
from sdm_core.files.values import number_bits, read_array, table_bits

__all__ = ["APP_LIMITS", "LIBRARY_LIMITS", "Limits", "Patterns", "Survey", "load_patterns", "parse_patterns", "survey"]

Kind: TypeAlias = Literal["table", "image", "array"]
Size: TypeAlias = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Patterns:
    """Imported patterns, and what was decided on the way."""

    bits: Bits  # (patterns, width)
    labels: list[str] = field(default_factory=list)
    shape: Size | None = None  # (rows, columns) of one pattern
    weights: Array | None = None
    threshold: float | None = None  # set if the file held grey levels
    columns: list[str] = field(default_factory=list)  # those used as bits
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Survey:
    """A file's kind and, for a table, its columns with the part suggested for each."""

    kind: Kind
    columns: list[str] = field(default_factory=list)
    bit_columns: list[str] = field(default_factory=list)
    label: str | None = None
    weight: str | None = None
    doubt: str = ""  # why `load_patterns` needs `columns`, if it does


def load_patterns(
    source: Source,
    *,
    size: Size | None = None,
    columns: Sequence[Column] | None = None,
    label: Column | None = None,
    weight: Column | None = None,
    threshold: float | None = None,
    invert: bool = False,
    limits: Limits = LIBRARY_LIMITS,
) -> Patterns:
    """Read patterns from TXT, CSV, TSV, XLSX, NPY, PNG or JPEG, given as a path or as the file's bytes.

    An image is resized to `size`, which is (rows, columns); other files must already have that many bits.
    `columns`, `label` and `weight` choose a table's columns by name or by position from 0; ``""`` means none.
    A number above `threshold` is 1, and so is a pixel darker than it (0 to 255). `invert` swaps 0 and 1.
    """
    _check_options(size, threshold, limits)
    data = read_bytes(source, limits)
    kind = _kind(data)
    if kind == "table":
        header, table = split_header(read_table(data, limits))
        del data
        found = _from_table(header, table, columns, label, weight, threshold, limits)
    elif columns is not None or {label, weight} - {None, ""}:
        raise InputError(f"The file is an {kind}, so it has no columns to choose.")
    elif kind == "image":
        from sdm_core.files.images import image_bits

        picture, threshold = image_bits(data, size, threshold, limits)
        found = Patterns(picture.reshape(1, -1), shape=(len(picture), picture.shape[1]), threshold=threshold)
    else:
        found = _from_array(read_array(data, limits), threshold)
    return _finish(found, size, invert)


def parse_patterns(
    text: str,
    *,
    size: Size | None = None,
    columns: Sequence[Column] | None = None,
    label: Column | None = None,
    weight: Column | None = None,
    threshold: float | None = None,
    invert: bool = False,
    limits: Limits = LIBRARY_LIMITS,
) -> Patterns:
    """Read patterns from pasted text, with the options of `load_patterns`."""
    _check_options(size, threshold, limits)
    limits.check(file_bytes=len(text))
    header, table = split_header(parse_table(text, limits))
    return _finish(_from_table(header, table, columns, label, weight, threshold, limits), size, invert)


def survey(source: Source, limits: Limits = LIBRARY_LIMITS) -> Survey:
    """Describe a file so that its columns can be chosen, even if `load_patterns` finds it ambiguous."""
    data = read_bytes(source, limits)
    if (kind := _kind(data)) != "table":
        return Survey(kind)
    header, table = split_header(read_table(data, limits))
    names, roles = column_names(header), assign(header, table)
    label, weight = (None if column is None else names[column] for column in (roles.label, roles.weight))
    return Survey(kind, names, [names[column] for column in roles.bits], label, weight, roles.doubt)


def _kind(data: bytes) -> Kind:
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        return "image"
    return "array" if data.startswith(b"\x93NUMPY") else "table"


def _check_options(size: Size | None, threshold: float | None, limits: Limits) -> None:
    if size is not None:
        if not isinstance(size, Sequence) or [isinstance(n, Integral) and n > 0 for n in size] != [True, True]:
            raise InputError(f"The size must be (rows, columns), two whole numbers above 0, not {size!r}.")
        if math.prod(size) > limits.width:
            raise InputError(f"The size {size} is too large: the limit is {limits.width:,} bits a pattern.")
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise InputError(f"The threshold must be a number, not {threshold!r}.")


def _from_table(
    header: list[str],
    table: Table,
    columns: Sequence[Column] | None,
    label: Column | None,
    weight: Column | None,
    threshold: float | None,
    limits: Limits,
) -> Patterns:
    names, roles = column_names(header), assign(header, table, columns, label, weight, threshold is not None)
    if roles.doubt:
        raise InputError(roles.doubt)
    if not roles.bits:
        raise InputError(f"No column of bits was chosen or found. The columns are {listed(names)}.")
    bits, threshold = table_bits(header, table, roles.bits, threshold, limits)
    labels, weights, notes = [], None, list(table.notes)
    if roles.label is not None:
        labels = table.column(roles.label)
        notes.append(f"The labels are in {quote(names[roles.label])}.")
    if roles.weight is not None:
        weights = table.amounts(roles.weight, f"the weight {quote(names[roles.weight])}")
        if weights.min() < 0 or not weights.any():
            line = table.lines[weights.argmin()]
            raise InputError(f"Line {line} has the weight {weights.min():g}. None may be negative, nor all 0.")
        notes.append(f"The weights are in {quote(names[roles.weight])}.")
    used = {*roles.bits, roles.label, roles.weight}
    if unused := [name for c, name in enumerate(names) if c not in used and (header[c] or table.codes[:, c].any())]:
        notes.append(f"Left out {listed(unused)}.")
    return Patterns(bits, labels, None, weights, threshold, [names[column] for column in roles.bits], notes)


def _from_array(array: Array, threshold: float | None) -> Patterns:
    flat = array.reshape(len(array), -1)
    bits, threshold = number_bits(flat, threshold, lambda row, bit: f"Value {bit} of pattern {row} is {flat[row, bit]}")
    return Patterns(bits, shape=(array.shape[1], array.shape[2]) if array.ndim == 3 else None, threshold=threshold)


def _finish(found: Patterns, size: Size | None, invert: bool) -> Patterns:
    width = found.bits.shape[1]
    if size is not None and (math.prod(size) != width or found.shape not in (None, tuple(size))):
        actual = f"{width} bits" if found.shape is None else f"the shape {found.shape}"
        raise InputError(f"The size {size[0]}×{size[1]} has {math.prod(size)} bits, but the patterns have {actual}.")
    bits = (found.bits ^ bool(invert)).astype("uint8", order="C", copy=False)
    return replace(found, bits=bits, shape=found.shape if size is None else (int(size[0]), int(size[1])))
