"""Imported patterns, from what each kind of reader gives."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np

from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits, as_batch
from sdm_core.errors import InputError
from sdm_core.files._ink import dark_cells
from sdm_core.files._readers.arrays import Numbers
from sdm_core.files._readers.grids import Grids
from sdm_core.files._readers.pictures import Picture
from sdm_core.files._tables.columns import Columns
from sdm_core.files._tables.roles import Roles
from sdm_core.files._tables.values import number_bits, table_bits
from sdm_core.files.choices import AmbiguousFileError, Size
from sdm_core.files.limits import Limits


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
    >>> from sdm_core.files.patterns import parse_patterns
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

    def __repr__(self) -> str:
        count, width = self.bits.shape
        labels = f": {listing(label[:20] for label in self.labels)}" if self.labels else ""
        return f"<{count_of(count, 'pattern')} of {count_of(width, 'bit')}{labels}>"

    def _repr_html_(self) -> str:
        from sdm_core import _notebook

        return _notebook.patterns_html(self)


def from_picture(picture: Picture, size: Size | None, threshold: float | None, limits: Limits) -> Patterns:
    """A picture as one pattern, or an animation as one for each frame."""
    frames: list[Array] = []
    for frame in picture.frames:
        if size is None and frame.levels.size > limits.width:
            rows, columns = frame.levels.shape
            problem = (
                f"The picture has {rows} rows of {columns} pixels, and the limit is {limits.width:,} bits a pattern."
            )
            raise AmbiguousFileError(problem, "size", "Give a size to shrink it to, such as (16, 16).")
        dark, level = dark_cells(frame, size, threshold)
        if frames and dark.shape != frames[0].shape:
            raise AmbiguousFileError("The frames differ in size.", "size", "Give a size for all of them.")
        frames.append(dark)
    notes = [f"Each of the {len(frames)} frames is a pattern."] if len(frames) > 1 else []
    if frames[0].mean() > 0.5:
        notes.append("The file is mostly dark, and dark is 1. If it is a light drawing on a dark ground, invert it.")
    bits = np.reshape(frames, (len(frames), -1)).view(np.uint8)
    return Patterns(bits, shape=(frames[0].shape[0], frames[0].shape[1]), threshold=level, notes=notes)


def from_grids(grids: Grids) -> Patterns:
    """Each grid as a pattern of its shape. Named lines are grids of one row, which is no picture's shape."""
    count, rows, columns = grids.bits.shape
    shape = (rows, columns) if rows > 1 else None
    return Patterns(grids.bits.reshape(count, -1), list(grids.labels), shape, notes=list(grids.notes))


def from_numbers(numbers: Numbers, threshold: float | None, limits: Limits) -> Patterns:
    """The patterns in an array."""
    array = numbers.values
    is_text = array.dtype.kind == "U" and array.ndim == 1
    if not (array.dtype.kind in "biuf" or is_text) or not 1 <= array.ndim <= 3 or not array.nbytes:
        raise InputError(
            f"The array is {array.dtype} of shape {array.shape}, but numbers in 1, 2 or 3 dimensions are needed."
        )
    if is_text:
        limits.check(rows=len(array))
        array, _ = as_batch(array, name="pattern")
    values = np.atleast_2d(array) if array.ndim < 3 else array.reshape(len(array), -1)
    limits.check(rows=len(values), width=values.shape[1])

    def describe(pattern: int, bit: int) -> str:
        return f"Value {bit} of pattern {pattern} is {values[pattern, bit]}"

    bits, threshold = number_bits(values, threshold, describe)
    shape = (array.shape[1], array.shape[2]) if array.ndim == 3 else None
    return Patterns(bits, list(numbers.labels), shape, threshold=threshold, notes=list(numbers.notes))


def from_table(columns: Columns, roles: Roles, threshold: float | None, limits: Limits) -> Patterns:
    """The patterns in the rows of a table, with their labels and weights."""
    table, notes = columns.table, list(columns.table.notes)
    if roles.doubt:
        raise AmbiguousFileError(
            roles.doubt, "columns", "Choose the columns to use as bits with columns=, or correct it."
        )
    if not roles.bits:
        raise InputError(
            f"No column of bits was chosen or found. The columns are {columns.listed(range(len(columns.names)))}."
        )
    bits, threshold = table_bits(columns, roles.bits, threshold, limits)
    labels, weights = [], None
    if roles.label is not None:
        labels = table.column(roles.label)
        notes.append(f"The labels are in {columns.listed([roles.label])}.")
    elif roles.classes:
        names = [columns.header[column] or str(place) for place, column in enumerate(roles.classes)]
        labels = [names[place] for place in columns.ones(roles.classes).argmax(axis=1)]
        notes.append(f"The labels are the classes that {columns.listed(roles.classes)} mark.")
    if roles.weight is not None:
        weights = _weights(columns, roles.weight)
        notes.append(f"The weights are in {columns.listed([roles.weight])}.")
    used = {*roles.bits, *roles.classes, roles.label, roles.weight}
    if left_out := [column for column in columns.used if column not in used]:
        notes.append(f"Left out {columns.listed(left_out)}.")
    return Patterns(bits, labels, None, weights, threshold, [columns.names[column] for column in roles.bits], notes)


def _weights(columns: Columns, column: int) -> Array:
    """Read a column of weights, of which none may be negative and some must be positive."""
    weights = columns.table.amounts(column, f"the weight {columns.listed([column])}")
    if weights.min() < 0 or not weights.any():
        line = columns.table.lines[weights.argmin()]
        raise InputError(f"Line {line} has the weight {weights.min():g}. None may be negative, nor all 0.")
    return weights


def in_shape(patterns: Patterns, size: Size | None) -> Patterns:
    """Give the patterns a size as their shape. It may cut up a long row, gather short lines, or read by columns."""
    count, width = patterns.bits.shape
    if size is None:
        if width == 1 and count > 1:
            problem = f"The file has one value a line, {count:,} in all, so the length of a pattern is not known."
            raise AmbiguousFileError(
                problem, "size", f"Give size=(rows, columns), or size=(1, {count}) for one pattern."
            )
        if count == 1 and width > 64 and patterns.shape is None:
            return replace(
                patterns, notes=[*patterns.notes, "If this one row holds several patterns, give their size."]
            )
        return patterns
    rows, columns = size
    if patterns.shape is not None:
        if patterns.shape != size:
            raise InputError(f"The size {rows}×{columns} does not suit patterns of the shape {patterns.shape}.")
        return patterns
    if width == rows * columns:
        return replace(patterns, shape=size)
    can_regroup = (count == 1 or width in (1, columns)) and not patterns.labels and patterns.weights is None
    if not can_regroup and count == rows * columns and not patterns.labels and patterns.weights is None:
        note = f"Took each of the {width:,} columns as a pattern."
        return replace(patterns, bits=patterns.bits.T, shape=size, columns=[], notes=[*patterns.notes, note])
    if not can_regroup or patterns.bits.size % (rows * columns):
        raise InputError(f"The size {rows}×{columns} has {rows * columns} bits, but the patterns have {width:,} bits.")
    bits = patterns.bits.reshape(-1, rows * columns)
    note = f"Took {count_of(count, 'line')} of {count_of(width, 'value')} as {count_of(len(bits), 'pattern')}."
    return replace(patterns, bits=bits, shape=size, notes=[*patterns.notes, note])


def joined(files: list[tuple[str, Patterns]]) -> Patterns:
    """The patterns of several files, by file name. Those without labels of their own are labelled by that name."""
    first_name, first = files[0]
    labels, notes = [], []
    for name, patterns in files:
        if (patterns.bits.shape[1], patterns.shape) != (first.bits.shape[1], first.shape):
            raise AmbiguousFileError(
                f"{first_name} and {name} have patterns of different sizes.", "size", "Give a size for all of them."
            )
        if (patterns.weights is None) != (first.weights is None):
            raise InputError(f"Only one of {first_name} and {name} has weights. Import them one at a time.")
        stem, count = PurePath(name).stem, len(patterns.bits)
        labels += patterns.labels or ([stem] if count == 1 else [f"{stem} {number + 1}" for number in range(count)])
        notes += [f"{name}: {note}" if len(files) > 1 else note for note in patterns.notes]
    weights = (
        None if first.weights is None else np.hstack([each.weights for _, each in files if each.weights is not None])
    )
    threshold = first.threshold if len({each.threshold for _, each in files}) == 1 else None
    return Patterns(
        np.vstack([each.bits for _, each in files]), labels, first.shape, weights, threshold, first.columns, notes
    )
