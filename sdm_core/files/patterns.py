"""Import patterns from a file or from pasted text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

from sdm_core._wording import listing
from sdm_core.bits import Array, Bits
from sdm_core.errors import InputError
from sdm_core.files._readers.formats import FileKind, kind_of
from sdm_core.files._tables.cells import quote
from sdm_core.files._tables.roles import MOST_LISTED, Column, Roles, assign
from sdm_core.files._tables.rows import column_names, split_header
from sdm_core.files._tables.table import Table, read_table
from sdm_core.files._tables.values import number_bits, read_array, table_bits
from sdm_core.files.limits import APP_LIMITS, LIBRARY_LIMITS, Limits, Source, read_bytes

__all__ = ["APP_LIMITS", "LIBRARY_LIMITS", "Limits", "Patterns", "Survey", "load_patterns", "parse_patterns", "survey"]

Kind: TypeAlias = Literal["table", "image", "array"]
Size: TypeAlias = tuple[int, int]

_READ_AS: dict[FileKind, Kind] = {"png": "image", "jpeg": "image", "npy": "array"}  # any other is tried as a table


@dataclass(frozen=True, eq=False)
class Patterns:
    r"""Imported patterns, and what was decided on the way.

    Attributes
    ----------
    bits : ndarray of 0 and 1, shape (patterns, width)
    labels : list of str
        One for each pattern, or none at all.
    shape : (rows, columns) or None
        Of one pattern, if it is known.
    weights : ndarray of shape (patterns,), or None
        How frequent each pattern is.
    threshold : float or None
        Where grey levels were cut, if the file held any.
    columns : list of str
        The columns of a table that were used as bits.
    notes : list of str
        Sentences on what was skipped or decided.

    Examples
    --------
    >>> parse_patterns("name,bits\nhen,0110\ncow,1100").notes
    ['Line 1 is the header.', "The labels are in 'name'."]
    """

    bits: Bits
    labels: list[str] = field(default_factory=list)
    shape: Size | None = None
    weights: Array | None = None
    threshold: float | None = None
    columns: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Survey:
    r"""A file's kind and, for a table, its columns with the part suggested for each.

    Attributes
    ----------
    kind : {"table", "image", "array"}
    columns : list of str
        The names of all the columns.
    bit_columns : list of str
        Those that seem to hold the bits.
    label, weight : str or None
        Those that seem to hold the labels and the weights.
    doubt : str
        Why `load_patterns` needs ``columns``. It is empty if it does not.

    Examples
    --------
    >>> survey(b"name,bits,count\nhen,0110,3\ncow,1100,5")
    Survey(kind='table', columns=['name', 'bits', 'count'], bit_columns=['bits'], label='name', weight='count',
           doubt='')
    """

    kind: Kind
    columns: list[str] = field(default_factory=list)
    bit_columns: list[str] = field(default_factory=list)
    label: str | None = None
    weight: str | None = None
    doubt: str = ""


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
    r"""Read patterns from TXT, CSV, TSV, XLSX, NPY, PNG or JPEG.

    A file that is faulty, or could be read in two ways, is refused with the place at fault. Nothing is padded.

    Parameters
    ----------
    source : path, bytes or binary file
        Its kind is told from its contents.
    size : (rows, columns), optional
        An image is resized to it. The patterns in any other file must already have that many bits.
    columns : sequence of str or int, optional
        The columns of a table that hold the bits, by name or by position from 0. By default they are worked out.
    label, weight : str or int, optional
        Likewise the column of labels, and that of weights. ``""`` means that there is none.
    threshold : float, optional
        A number above it is 1, and so is a pixel darker than it (0 to 255). By default it lies midway.
    invert : bool
        Whether to swap 0 and 1.
    limits : Limits

    Returns
    -------
    Patterns

    Examples
    --------
    >>> patterns = load_patterns(b"name,fur,eggs\nhen,0,1\ncow,1,0\n")
    >>> patterns.labels, patterns.bits.tolist()
    (['hen', 'cow'], [[0, 1], [1, 0]])
    """
    _check_size(size, limits)
    _check_threshold(threshold)
    data = read_bytes(source, limits)
    kind = _READ_AS.get(kind_of(data), "table")
    chose_columns = columns is not None or label not in (None, "") or weight not in (None, "")
    if chose_columns and kind != "table":
        raise InputError(f"The file is an {kind}, so it has no columns to choose.")

    if kind == "image":
        patterns = _from_image(data, size, threshold, limits)
    elif kind == "array":
        patterns = _from_array(read_array(data, limits), threshold)
    else:
        header, table = split_header(read_table(data, limits))
        del data  # a large file need not stay in memory beside its bits
        roles = assign(header, table, columns, label, weight, has_threshold=threshold is not None)
        patterns = _from_table(header, table, roles, threshold, limits)

    if size is not None:
        patterns = _with_shape(patterns, size)
    bits = 1 - patterns.bits if invert else patterns.bits
    return replace(patterns, bits=bits.astype("uint8", order="C", copy=False))


def parse_patterns(text: str, **options: Any) -> Patterns:
    r"""Read patterns from pasted text.

    Parameters
    ----------
    text : str
        A pattern on each line, a table, or a printed list or array.
    **options
        Those of `load_patterns`.

    Returns
    -------
    Patterns

    Examples
    --------
    >>> parse_patterns("0110\n1100", invert=True).bits.tolist()
    [[1, 0, 0, 1], [0, 0, 1, 1]]
    """
    # This encoding starts with a byte-order mark, so the text cannot be taken for another kind of file.
    return load_patterns(text.encode("utf-8-sig", errors="replace"), **options)


def survey(source: Source, limits: Limits = LIBRARY_LIMITS) -> Survey:
    r"""Describe a file so that its columns can be chosen, even if `load_patterns` finds it ambiguous.

    Parameters
    ----------
    source : path, bytes or binary file
    limits : Limits

    Returns
    -------
    Survey

    Examples
    --------
    >>> found = survey(b"name,fur,eggs,legs\nhen,0,1,2\ncow,1,0,4\n")
    >>> found.bit_columns
    ['fur', 'eggs']
    >>> found.doubt
    "It is not clear what to do with 'legs': ..."
    """
    data = read_bytes(source, limits)
    kind = _READ_AS.get(kind_of(data), "table")
    if kind != "table":
        return Survey(kind=kind)
    header, table = split_header(read_table(data, limits))
    names = column_names(header)
    roles = assign(header, table)
    return Survey(
        kind=kind,
        columns=names,
        bit_columns=[names[column] for column in roles.bits],
        label=None if roles.label is None else names[roles.label],
        weight=None if roles.weight is None else names[roles.weight],
        doubt=roles.doubt,
    )


def _check_size(size: Size | None, limits: Limits) -> None:
    """Refuse a size that is not two whole numbers, or that has too many bits."""
    if size is None:
        return
    is_pair = isinstance(size, Sequence) and len(size) == 2
    if not (is_pair and all(isinstance(side, Integral) and side > 0 for side in size)):
        raise InputError(f"The size must be (rows, columns), two whole numbers above 0, not {size!r}.")
    if math.prod(size) > limits.width:
        raise InputError(f"The size {size} is too large: the limit is {limits.width:,} bits a pattern.")


def _check_threshold(threshold: float | None) -> None:
    """Refuse a threshold that is not a finite number."""
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise InputError(f"The threshold must be a number, not {threshold!r}.")


def _from_image(data: bytes, size: Size | None, threshold: float | None, limits: Limits) -> Patterns:
    """A picture as one pattern."""
    from sdm_core.files._readers.pictures import image_bits

    picture, threshold = image_bits(data, size, threshold, limits)
    rows, columns = picture.shape
    return Patterns(bits=picture.reshape(1, -1), shape=(rows, columns), threshold=threshold)


def _from_array(array: Array, threshold: float | None) -> Patterns:
    """The patterns in an array of shape (patterns, bits) or (pictures, rows, columns)."""
    values = array.reshape(len(array), -1)

    def describe(pattern: int, bit: int) -> str:
        return f"Value {bit} of pattern {pattern} is {values[pattern, bit]}"

    bits, threshold = number_bits(values, threshold, describe)
    shape = (array.shape[1], array.shape[2]) if array.ndim == 3 else None
    return Patterns(bits=bits, shape=shape, threshold=threshold)


def _from_table(header: list[str], table: Table, roles: Roles, threshold: float | None, limits: Limits) -> Patterns:
    """The patterns in the rows of a table, with their labels and weights."""
    names = column_names(header)
    if roles.doubt:
        raise InputError(roles.doubt)
    if not roles.bits:
        available = listing(map(quote, names), MOST_LISTED)
        raise InputError(f"No column of bits was chosen or found. The columns are {available}.")
    bits, threshold = table_bits(header, table, roles.bits, threshold, limits)

    notes = list(table.notes)
    labels = []
    if roles.label is not None:
        labels = table.column(roles.label)
        notes.append(f"The labels are in {quote(names[roles.label])}.")
    weights = None
    if roles.weight is not None:
        weights = _weights(table, roles.weight, names[roles.weight])
        notes.append(f"The weights are in {quote(names[roles.weight])}.")
    left_out = [quote(names[column]) for column in _unused_columns(header, table, roles)]
    if left_out:
        notes.append(f"Left out {listing(left_out, MOST_LISTED)}.")

    return Patterns(
        bits=bits,
        labels=labels,
        weights=weights,
        threshold=threshold,
        columns=[names[column] for column in roles.bits],
        notes=notes,
    )


def _weights(table: Table, column: int, name: str) -> Array:
    """Read a column of weights, of which none may be negative and some must be positive."""
    weights = table.amounts(column, f"the weight {quote(name)}")
    if weights.min() < 0 or not weights.any():
        line = table.lines[weights.argmin()]
        raise InputError(f"Line {line} has the weight {weights.min():g}. None may be negative, nor all 0.")
    return weights


def _unused_columns(header: list[str], table: Table, roles: Roles) -> list[int]:
    """The columns that have no role, though they have a heading or some contents."""
    used = {*roles.bits, roles.label, roles.weight}
    unused = [column for column in range(len(header)) if column not in used]
    return [column for column in unused if header[column] or table.codes[:, column].any()]


def _with_shape(patterns: Patterns, size: Size) -> Patterns:
    """Give the patterns the size that was asked for as their shape, if it fits them."""
    rows, columns = size
    width = patterns.bits.shape[1]
    if patterns.shape is None:
        fits = rows * columns == width
        actual = f"{width} bits"
    else:
        fits = (rows, columns) == patterns.shape
        actual = f"the shape {patterns.shape}"
    if not fits:
        raise InputError(f"The size {rows}×{columns} has {rows * columns} bits, but the patterns have {actual}.")
    return replace(patterns, shape=(int(rows), int(columns)))
