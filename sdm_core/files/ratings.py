"""Import people's ratings of arguments such as "cows and chimps have it, so horses do"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sdm_core.errors import InputError
from sdm_core.files import cells
from sdm_core.files.headers import footer
from sdm_core.files.limits import LIBRARY_LIMITS, Limits, Source, read_bytes
from sdm_core.files.tables import Table, read_table

MAX_ARGUMENTS = 2000
TEMPLATE = """premise1,premise2,premise3,conclusion,strength
cow,rhino,,horse,
chimp,gorilla,,horse,
dolphin,seal,,horse,
horse,cow,rhino,all mammals,
horse,mouse,seal,all mammals,
chimp,gorilla,squirrel,all mammals,
"""

_PREMISE_HEADING = re.compile(r"^premises?[\W_]*(\d+|[a-z])?$")  # "premises", "premise 1", "premise_a"
_CONCLUSION_HEADING = re.compile("conclusion")
_STRENGTH_HEADING = re.compile("strength|rating|score")
_BETWEEN_ANIMALS = re.compile(r"\band\b|[\s,;|+&/\[\]()'\"]+")
_NO_ANIMAL = ("", "-", "na")
_OTHER_NAMES = {"mice": "mouse", "chimpanzee": "chimp", "rhinoceros": "rhino"}
_ALL_MAMMALS = ("all", "all mammals", "mammals", "mammal", "all mammal")


@dataclass(frozen=True)
class _Header:
    """Which row of a table is the header, and which column holds what."""

    row: int
    premises: list[int]
    conclusion: int
    strength: int
    last_column: int  # that has a heading


def load_ratings(
    source: Source, animals: Sequence[str], limits: Limits = LIBRARY_LIMITS
) -> list[tuple[tuple[str, ...], str, float]]:
    r"""Read rated arguments from CSV or XLSX, so that a model's strengths can be compared with people's.

    Parameters
    ----------
    source : path, bytes or binary file
        A table with the columns of `TEMPLATE`. The premises may also share one column.
    animals : sequence of str
        The animals that may be named, in lower case. The file may use capitals and plurals.
    limits : Limits

    Returns
    -------
    list of (premises, conclusion, strength)
        A conclusion about all mammals is ``"all"``.

    References
    ----------
    The arguments have the form of those in Osherson, Smith, Wilkie, López & Shafir (1990).

    Examples
    --------
    >>> sheet = b"premises,conclusion,strength\nCows and mice,horses,0.8\nhorse,all mammals,0.3"
    >>> load_ratings(sheet, ["cow", "horse", "mouse"])
    [(('cow', 'mouse'), 'horse', 0.8), (('horse',), 'all', 0.3)]
    """
    table_limits = replace(limits, rows=min(limits.rows, MAX_ARGUMENTS))
    whole_table = read_table(read_bytes(source, limits), table_limits)
    header = _find_header(whole_table)
    table = _rows_of_arguments(whole_table, header)
    if len(table.lines) > MAX_ARGUMENTS:
        raise InputError(f"The file is too large: the limit is {MAX_ARGUMENTS:,} rows.")
    if not any(table.column(header.strength)):
        raise InputError("No strengths are filled in. Give each argument a number in the strength column.")

    arguments = []
    for index, strength in enumerate(table.amounts(header.strength, "the strength").tolist()):
        row = table.row(index)
        line = table.lines[index]
        if table.delimiter == "," and _has_digits_after_strength(row, header):
            raise InputError(f"Line {line} has more cells than the header. Write the strength with a decimal point.")
        premises = _premises([row[column] for column in header.premises], animals, line)
        conclusion = _conclusion(row[header.conclusion], animals, line)
        arguments.append((premises, conclusion, strength))
    return arguments


def _find_header(table: Table) -> _Header:
    """Find the first row that names premises, a conclusion and a strength."""
    for index, line in enumerate(table.lines):
        headings = [text.lower() for text in table.row(index)]
        premises = _columns_matching(_PREMISE_HEADING, headings)
        conclusions = _columns_matching(_CONCLUSION_HEADING, headings)
        strengths = _columns_matching(_STRENGTH_HEADING, headings)
        if not (premises and conclusions and strengths) or conclusions == strengths:
            continue
        for name, columns in (("conclusion", conclusions), ("strength", strengths)):
            if len(columns) > 1:
                raise InputError(f"Line {line} names {len(columns)} {name} columns. Keep one.")
        return _Header(
            row=index,
            premises=premises,
            conclusion=conclusions[0],
            strength=strengths[0],
            last_column=max(column for column, heading in enumerate(headings) if heading),
        )
    raise InputError("No header was found. It needs premise1, premise2, ... (or premises), conclusion and strength.")


def _columns_matching(pattern: re.Pattern[str], headings: list[str]) -> list[int]:
    """The columns in whose heading the pattern is found."""
    return [column for column, heading in enumerate(headings) if pattern.search(heading)]


def _rows_of_arguments(table: Table, header: _Header) -> Table:
    """The rows below the header, less any repeats of the header and any footer."""
    is_below_header = np.arange(len(table.lines)) > header.row
    repeats_header = (table.codes == table.codes[header.row]).all(axis=1)
    has_one_cell = np.count_nonzero(table.codes, axis=1) == 1
    keep = is_below_header & ~repeats_header & ~footer(table, is_text=has_one_cell)
    return replace(table, codes=table.codes[keep], lines=table.lines[keep])


def _has_digits_after_strength(row: list[str], header: _Header) -> bool:
    """Whether digits spill past the last heading, as they do when the strength 0,79 is split at its comma."""
    return header.strength == header.last_column and "".join(row[header.strength + 1 :]).isdigit()


def _premises(texts: list[str], animals: Sequence[str], line: int) -> tuple[str, ...]:
    """The animals in the premise cells of one row. A cell may list several."""
    names = _BETWEEN_ANIMALS.split(" ".join(texts).lower())
    premises = tuple(_animal(name, animals, line) for name in names if name not in _NO_ANIMAL)
    if not premises:
        raise InputError(f"Line {line} has no premise.")
    return premises


def _conclusion(text: str, animals: Sequence[str], line: int) -> str:
    """The animal in a conclusion cell, or ``"all"``."""
    words = text.lower().replace("_", " ").split()
    name = " ".join(words)
    return "all" if name in _ALL_MAMMALS else _animal(name, animals, line)


def _animal(name: str, animals: Sequence[str], line: int) -> str:
    """The animal that a name stands for, be it a plural or another of its names."""
    for form in (name, name.removesuffix("s"), name.removesuffix("es")):
        animal = _OTHER_NAMES.get(form, form)
        if animal in animals:
            return animal
    raise InputError(f"Line {line}: an animal is {cells.quote(name)}, but must be one of {', '.join(animals)}.")
