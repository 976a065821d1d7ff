"""Import patterns from a file or from pasted text."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

from sdm_core.errors import InputError
from sdm_core.files import _patterns, _readers
from sdm_core.files._patterns import Patterns
from sdm_core.files._progress import part_of_several
from sdm_core.files._readers.arrays import Numbers
from sdm_core.files._readers.grids import Grids
from sdm_core.files._readers.pictures import Picture
from sdm_core.files._tables.columns import Columns
from sdm_core.files._tables.roles import Column, assign
from sdm_core.files._tables.rows import split_header
from sdm_core.files._tables.table import Table, limits_for
from sdm_core.files._tables.values import check_header
from sdm_core.files.choices import AmbiguousFileError, Layout, Reading, Size
from sdm_core.files.limits import APP_LIMITS, LIBRARY_LIMITS, Limits, Source, read_bytes

__all__ = [
    "APP_LIMITS",
    "LIBRARY_LIMITS",
    "AmbiguousFileError",
    "Limits",
    "Patterns",
    "Survey",
    "load_patterns",
    "parse_patterns",
    "survey",
]

Kind: TypeAlias = Literal["table", "grids", "image", "array"]
Several: TypeAlias = list[Source] | tuple[Source, ...] | Mapping[str, Source]
_KINDS: dict[type, Kind] = {Table: "table", Grids: "grids", Picture: "image", Numbers: "array"}


@dataclass(frozen=True)
class Survey:
    r"""A file's kind and, for a table, its columns with the part suggested for each.

    Attributes
    ----------
    kind : {"table", "grids", "image", "array"}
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
    source: Source | Several,
    *,
    size: Size | None = None,
    columns: Sequence[Column] | None = None,
    label: Column | None = None,
    weight: Column | None = None,
    threshold: float | None = None,
    invert: bool = False,
    header: bool | None = None,
    layout: Layout | None = None,
    sheet: str | int | None = None,
    array: str | None = None,
    encoding: str | None = None,
    limits: Limits = LIBRARY_LIMITS,
) -> Patterns:
    r"""Read patterns from text, a table, a workbook, an array or a picture; docs/importing.md lists the forms.

    A faulty file is refused with the place at fault. One that could be read in two ways raises `AmbiguousFileError`,
    which names the option that settles it.

    Parameters
    ----------
    source : path, bytes or binary file
        Its kind is told from its contents. A list of paths, or a mapping from names to files, is read as one set,
        labelled by file name.
    size : (rows, columns), optional
        An image is resized to it. In other files it is the shape of one pattern, by which a long row is cut up, or
        short lines are gathered.
    columns : sequence of str or int, optional
        The columns of a table that hold the bits, by name or by position from 0. By default they are worked out.
    label, weight : str or int, optional
        Likewise the column of labels, and that of weights. ``""`` means that there is none.
    threshold : float, optional
        A number above it is 1, and so is a pixel darker than it (0 to 255). By default it lies midway.
    invert : bool
        Whether to swap 0 and 1.
    header : bool, optional
        Whether a table has a header. By default that is worked out.
    layout : {"rows", "grids"}, optional
        Whether a pattern is a line, or a block of lines. By default that is worked out.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. By default the first with rows of values.
    array : str, optional
        The name of the array in an NPZ or MAT file.
    encoding : str, optional
        That of a text file which is neither Unicode nor Windows-1252, such as ``"cp1251"``.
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
    _check_threshold(threshold)
    reading = _reading(size, layout, sheet, array, encoding, limits)

    def load(data: bytes) -> Patterns:
        contents = _readers.read(data, reading)
        del data  # a large file need not stay in memory beside its bits
        if isinstance(contents, Table):
            found = Columns(*split_header(contents, header))
            del contents
            roles = assign(found, columns, label, weight, has_threshold=threshold is not None, size=reading.size)
            if header is None:
                check_header(found, roles.bits)
            patterns = _patterns.from_table(found, roles, threshold, limits_for(reading))
        elif columns is not None or label not in (None, "") or weight not in (None, ""):
            raise InputError("The file is no table, so it has no columns to choose.")
        elif isinstance(contents, Grids):
            patterns = _patterns.from_grids(contents)
        elif isinstance(contents, Picture):
            patterns = _patterns.from_picture(contents, reading.size, threshold, limits)
        else:
            patterns = _patterns.from_numbers(contents, threshold, limits_for(reading))
        return _patterns.in_shape(patterns, reading.size)

    if isinstance(source, Mapping | list | tuple):
        patterns = _load_several(source, load, limits)
    else:
        patterns = load(read_bytes(source, limits))
    limits.check(rows=len(patterns.bits), width=patterns.bits.shape[1])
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
    options["encoding"] = "utf-8"
    return load_patterns(text.encode("utf-8-sig", errors="replace"), **options)


def survey(
    source: Source,
    limits: Limits = LIBRARY_LIMITS,
    *,
    size: Size | None = None,
    header: bool | None = None,
    layout: Layout | None = None,
    sheet: str | int | None = None,
    array: str | None = None,
    encoding: str | None = None,
) -> Survey:
    r"""Describe a file so that its columns can be chosen, even if `load_patterns` finds it ambiguous.

    Parameters
    ----------
    source : path, bytes or binary file
    limits : Limits
    size, header, layout, sheet, array, encoding : optional
        As for `load_patterns`.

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
    contents = _readers.read(read_bytes(source, limits), _reading(size, layout, sheet, array, encoding, limits))
    if not isinstance(contents, Table):
        return Survey(kind=_KINDS[type(contents)])
    found = Columns(*split_header(contents, header))
    roles = assign(found, size=size)
    return Survey(
        kind="table",
        columns=found.names,
        bit_columns=[found.names[column] for column in roles.bits],
        label=None if roles.label is None else found.names[roles.label],
        weight=None if roles.weight is None else found.names[roles.weight],
        doubt=roles.doubt,
    )


def _load_several(sources: Several, load: Callable[[bytes], Patterns], limits: Limits) -> Patterns:
    """The limit on a file's bytes holds for all of them together, and an error names the file at fault."""
    named = (
        sources.items()
        if isinstance(sources, Mapping)
        else [(_name_of(each, place), each) for place, each in enumerate(sources, 1)]
    )
    files: list[tuple[str, Patterns]] = []
    total = rows = 0
    for place, (name, source) in enumerate(named):
        try:
            data = read_bytes(source, limits)
            total += len(data)
            limits.check(file_bytes=total)
            with part_of_several(place, len(named)):
                files.append((name, load(data)))
            rows += len(files[-1][1].bits)
            limits.check(rows=rows)
        except AmbiguousFileError as error:
            raise AmbiguousFileError(f"{name}: {error.problem}", error.option, error.advice, error.choices) from None
        except InputError as error:
            raise type(error)(f"{name}: {error}") from None
    if not files:
        raise InputError("No file was given.")
    return _patterns.joined(files)


def _name_of(source: Source, place: int) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", f"file {place}")
    return os.path.basename(str(path))


def _reading(
    size: Size | None,
    layout: Layout | None,
    sheet: str | int | None,
    array: str | None,
    encoding: str | None,
    limits: Limits,
) -> Reading:
    _check_size(size, limits)
    if layout not in (None, "rows", "grids"):
        raise InputError(f"The layout must be 'rows' or 'grids', not {layout!r}.")
    return Reading(size and (int(size[0]), int(size[1])), sheet, array, encoding, layout, limits)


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
