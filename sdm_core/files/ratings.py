"""Import people's ratings of arguments such as "cows and chimps have it, so horses do"."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from sdm_core._wording import count_of, listing
from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._progress import reporting
from sdm_core.files._readers import read_table
from sdm_core.files._tables import cells
from sdm_core.files._tables.rows import footer
from sdm_core.files._tables.table import Table
from sdm_core.files.choices import Reading
from sdm_core.files.limits import LIBRARY_LIMITS, Limits, Source, read_bytes

MAX_ARGUMENTS = 2000
MAX_PREMISES = 30  # of one argument
MAX_ROWS = 50_000
MAX_CELLS = 500_000
TEMPLATE = """premise1,premise2,premise3,conclusion,strength
cow,rhino,,horse,
chimp,gorilla,,horse,
dolphin,seal,,horse,
horse,cow,rhino,all mammals,
horse,mouse,seal,all mammals,
chimp,gorilla,squirrel,all mammals,
"""

_PREMISE_HEADING = re.compile(r"premis|^p[\W_]*[1-9]$")  # "premises", "Third premise", "P1"
_PLAIN_PREMISE_HEADING = re.compile(r"^premises?[\W_]*(\d+|[a-z])?$")  # "premises", "premise 1", "premise_a"
_CONCLUSION_HEADING = re.compile("conclusion")
_STRENGTH_HEADING = re.compile("strength|rating|score")
_PERSON = "(student|rater|participant|subject|respondent|person)"
_WHO_HEADING = re.compile(rf"^({_PERSON}\W*(id|name|no\.?|number)?|name)$")  # over the raters' names
_RATER_HEADING = re.compile(rf"{_PERSON}|^[a-z]?\d*$")  # over one rater's numbers: "Student 2", "S2", or nothing
_MEAN_HEADING = re.compile(r"\b(mean|average|avg|median)\b")
_OTHER_HEADING = re.compile(  # over numbers that are no ratings
    r"^(n|#|no\.?|id|number|min|max|se)$|\b(sd|std|stdev|sem|deviation|error|variance|count|total|sum|rank|index|item"
    r"|trial|order|group|age|year|week|date|time|rt|confidence|similarity|model|bayes|sdm|raters|students)\b"
)
_NO_RATING = ("", "-", "na", "n/a")
_BETWEEN_ANIMALS = re.compile(r"\band\b|[\s,;|+&/\[\]()'\"]+")
_NO_ANIMAL = ("", "-", "na")
_OTHER_NAMES = {"mice": "mouse", "chimpanzee": "chimp", "rhinoceros": "rhino"}
_ALL_MAMMALS = ("all", "all mammals", "mammals", "mammal", "all mammal")

_Argument: TypeAlias = tuple[tuple[str, ...], str]  # premises and conclusion
_ByRater: TypeAlias = dict[tuple[str, int], list[float]]  # a rater is a name and a column


@dataclass(frozen=True)
class Ratings:
    """What a file of ratings holds.

    Attributes
    ----------
    arguments : list of (premises, conclusion, strength)
        Each argument once, with the mean over those who rated it.
    raters : int
        How many people rated any of them.
    notes : list of str
        Which columns were averaged or ignored, and whether ratings are missing.
    """

    arguments: list[tuple[tuple[str, ...], str, float]]
    raters: int
    notes: list[str]


@dataclass(frozen=True)
class _Columns:
    """Which column of a table holds what."""

    premises: list[int]
    conclusion: int
    strengths: list[int]
    who: int | None  # the rater's name, if a row is one rater's


def load_ratings(
    source: Source, animals: Sequence[str], limits: Limits = LIBRARY_LIMITS
) -> list[tuple[tuple[str, ...], str, float]]:
    r"""Read rated arguments from CSV or XLSX, so that a model's strengths can be compared with people's.

    Parameters
    ----------
    source : path, bytes or binary file
        A table with the columns of `TEMPLATE`. The premises may also share one column. Several raters may have a
        column each, or a row each for every argument.
    animals : sequence of str
        The animals that may be named, in lower case. The file may use capitals and plurals.
    limits : Limits

    Returns
    -------
    list of (premises, conclusion, strength)
        A conclusion about all mammals is ``"all"``. Each argument is listed once, with the mean of its ratings.

    References
    ----------
    The arguments have the form of those in Osherson, Smith, Wilkie, López & Shafir (1990).

    Examples
    --------
    >>> sheet = b"premises,conclusion,strength\nCows and mice,horses,0.8\nhorse,all mammals,0.3"
    >>> load_ratings(sheet, ["cow", "horse", "mouse"])
    [(('cow', 'mouse'), 'horse', 0.8), (('horse',), 'all', 0.3)]
    """
    return read_ratings(source, animals, limits).arguments


def read_ratings(source: Source, animals: Sequence[str], limits: Limits = LIBRARY_LIMITS) -> Ratings:
    r"""Read rated arguments as `load_ratings` does, and also tell how many raters were averaged.

    Parameters
    ----------
    source : path, bytes or binary file
    animals : sequence of str
    limits : Limits

    Returns
    -------
    Ratings

    Examples
    --------
    >>> found = read_ratings(b"premises,conclusion,Ann,Bo\ncow,horse,7,4", ["cow", "horse"])
    >>> found.arguments, found.raters
    ([(('cow',), 'horse', 5.5)], 2)
    """
    whole_table = read_table(
        read_bytes(source, limits), Reading(limits=replace(limits, rows=min(limits.rows, MAX_ROWS)))
    )
    if whole_table.codes.size > MAX_CELLS:
        raise InputError(f"The file is too large: the limit is {MAX_CELLS:,} cells.")
    header = _find_header(whole_table)
    headings = whole_table.row(header)
    table = _rows_of_arguments(whole_table, header)
    columns = _find_columns(table, headings, animals, whole_table.lines[header])
    _refuse_decimal_commas(table, headings, columns)

    arguments = []
    raters: set[tuple[str, int]] = set()
    counts = []
    for (premises, conclusion), by_rater in _by_argument(table, columns, animals).items():
        arguments.append((premises, conclusion, _mean([_mean(given) for given in by_rater.values()])))
        raters.update(by_rater)
        counts.append(len(by_rater))
    notes = _notes(table, headings, columns)
    if incomplete := sum(count < len(raters) for count in counts):
        notes.append(f"Ratings are missing for {count_of(incomplete, 'argument')}: a mean is over those given.")
    return Ratings(arguments, len(raters), notes)


def _find_header(table: Table) -> int:
    """Find the first row that names premises and, in another cell, a conclusion."""
    for index in range(len(table.lines)):
        headings = _plain(table.row(index))
        premises = _matching(_PREMISE_HEADING, headings)
        conclusions = _matching(_CONCLUSION_HEADING, headings)
        if conclusions and set(premises) - set(conclusions):
            return index
    raise InputError("No header was found. It needs premise1, premise2, ... (or premises), conclusion and strength.")


def _plain(headings: list[str]) -> list[str]:
    return [heading.lower().replace("_", " ") for heading in headings]


def _matching(pattern: re.Pattern[str], headings: list[str]) -> list[int]:
    """The columns in whose heading the pattern is found."""
    return [column for column, heading in enumerate(headings) if pattern.search(heading)]


def _rows_of_arguments(table: Table, header: int) -> Table:
    """The rows below the header, less any repeats of the header and any footer."""
    is_below_header = np.arange(len(table.lines)) > header
    repeats_header = (table.codes == table.codes[header]).all(axis=1)
    has_one_cell = np.count_nonzero(table.codes, axis=1) == 1
    return _only(table, is_below_header & ~repeats_header & ~footer(table, is_text=has_one_cell))


def _only(table: Table, keep: Array) -> Table:
    return replace(table, codes=table.codes[keep], lines=table.lines[keep])


def _find_columns(table: Table, header: list[str], animals: Sequence[str], line: int) -> _Columns:
    """Tell the columns apart by their headings and, where those leave doubt, by what they hold."""
    headings = _plain(header)
    conclusions = _matching(_CONCLUSION_HEADING, headings)
    if len(conclusions) > 1:  # "conclusion strength" is a strength
        conclusions = [column for column in conclusions if not _numbers_in(table, column)] or conclusions
    if len(conclusions) > 1:
        raise InputError(f"Line {line} names {len(conclusions)} conclusion columns. Keep one.")
    premises = [
        column
        for column in _matching(_PREMISE_HEADING, headings)
        if column != conclusions[0]
        and (_PLAIN_PREMISE_HEADING.search(headings[column]) or _names_an_animal(table.column(column), animals))
    ]
    who = _matching(_WHO_HEADING, headings)
    if len(who) > 1:  # "student, student, student" is a column for each
        who = [column for column in who if column < conclusions[0] or not _numbers_in(table, column)]
    free = [column for column in range(len(headings)) if column not in (*premises, *conclusions, *who)]
    strengths = _strength_columns(table, headings, free, conclusions[0])
    if not strengths:
        raise InputError("No strengths are filled in. Give each argument a number in a column headed strength.")
    return _Columns(premises, conclusions[0], strengths, who[0] if who else None)


def _names_an_animal(texts: list[str], animals: Sequence[str]) -> bool:
    words = " ".join(set(texts)).lower()
    return any(name in words for name in (*animals, *_OTHER_NAMES))


def _numbers_in(table: Table, column: int) -> list[float]:
    """A column's numbers, or none if it holds mostly words."""
    values = [cells.number(text) for text in reporting(table.column(column)) if text.lower() not in _NO_RATING]
    numbers = [value for value in values if math.isfinite(value)]
    return numbers if 2 * len(numbers) >= len(values) else []


def _strength_columns(table: Table, headings: list[str], free: list[int], conclusion: int) -> list[int]:
    """The columns that hold one rater's numbers each; or, failing those, a mean that was taken already."""
    filled = [column for column in free if any(table.column(column))]
    usable = [column for column in filled if not _OTHER_HEADING.search(headings[column])]
    means = [column for column in usable if _MEAN_HEADING.search(headings[column])]
    named = [column for column in usable if _STRENGTH_HEADING.search(headings[column]) and column not in means]
    scales = {_scale(table, column) for column in named or means}

    def is_a_rater(column: int) -> bool:
        if column < min([conclusion, *named]) or column in means or not _numbers_in(table, column):
            return False
        return bool(_RATER_HEADING.search(headings[column])) or not scales or _scale(table, column) in scales

    raters = [column for column in usable if column in named or is_a_rater(column)]
    if means and not named and len(raters) < 2:
        return means[:1]
    return raters or [column for column in filled if _STRENGTH_HEADING.search(headings[column])][:1]


def _scale(table: Table, column: int) -> int:
    """0 for a column of numbers up to 1, 1 for numbers up to 10, 2 for up to 100, and so on."""
    return math.ceil(math.log10(max([1.0, *map(abs, _numbers_in(table, column))])))


def _refuse_decimal_commas(table: Table, headings: list[str], columns: _Columns) -> None:
    """Digits spill past the last heading when the strength 0,79 is split at its comma."""
    last = max(column for column, heading in enumerate(headings) if heading)
    if table.delimiter != "," or last not in columns.strengths:
        return
    for index, line in enumerate(table.lines):
        whole, *spilt = table.row(index)[last:]
        if "." not in whole and "".join(spilt).removesuffix("%").isdigit():
            raise InputError(
                f"Line {line} has more cells than the header. "
                "Write the strength with a decimal point, and give each rater's column a heading."
            )


def _strengths(table: Table, column: int) -> Array:
    """The numbers in a column, with NaN where a rating is missing."""
    is_given = np.array([text.lower() not in _NO_RATING for text in table.column(column)])
    strengths = np.full(len(is_given), np.nan)
    strengths[is_given] = _only(table, is_given).amounts(column, "the strength")
    return strengths


def _by_argument(table: Table, columns: _Columns, animals: Sequence[str]) -> dict[_Argument, _ByRater]:
    """Gather each argument's ratings. The order of its premises does not matter, and the first is kept."""
    strengths = np.column_stack([_strengths(table, column) for column in columns.strengths])
    spellings: dict[_Argument, _Argument] = {}
    lines: dict[_Argument, int] = {}
    rows_seen: Counter[_Argument] = Counter()
    found: dict[_Argument, _ByRater] = defaultdict(lambda: defaultdict(list))
    for index, line in enumerate(table.lines):
        row = table.row(index)
        premises = _premises([row[column] for column in columns.premises], animals, line)
        conclusion = _conclusion(row[columns.conclusion], animals, line)
        argument = spellings.setdefault((tuple(sorted(premises)), conclusion), (premises, conclusion))
        lines.setdefault(argument, line)
        rows_seen[argument] += 1
        name = row[columns.who].lower() if columns.who is not None else ""
        for place, strength in enumerate(strengths[index].tolist()):
            if not math.isnan(strength):
                found[argument][name or f"row {rows_seen[argument]}", place].append(strength)

    if len(lines) > MAX_ARGUMENTS:
        raise InputError(f"The file is too large: the limit is {MAX_ARGUMENTS:,} different arguments.")
    for argument, line in lines.items():
        if argument not in found:
            raise InputError(f"Line {line}: the strength is empty, but a number is needed.")
    return {argument: found[argument] for argument in lines}


def _mean(values: list[float]) -> float:
    return math.fsum(value / len(values) for value in values)  # dividing first cannot overflow


def _notes(table: Table, headings: list[str], columns: _Columns) -> list[str]:
    """Name the columns that were averaged, and those that were not used."""

    def named(chosen: list[int]) -> str:
        return listing(cells.quote(headings[column]) if headings[column] else f"no. {column + 1}" for column in chosen)

    used = (*columns.premises, columns.conclusion, *columns.strengths, columns.who)
    ignored = [column for column in range(len(headings)) if column not in used and any(table.column(column))]
    notes = []
    if len(columns.strengths) > 1:
        notes.append(f"Each of the columns {named(columns.strengths)} is taken as one rater.")
    if ignored:
        notes.append(f"Ignored {count_of(len(ignored), 'column')}: {named(ignored)}.")
    return notes


def _premises(texts: list[str], animals: Sequence[str], line: int) -> tuple[str, ...]:
    """The animals in the premise cells of one row. A cell may list several."""
    names = _BETWEEN_ANIMALS.split(" ".join(texts).lower())
    premises = tuple(_animal(name, animals, line) for name in names if name not in _NO_ANIMAL)
    if not premises:
        raise InputError(f"Line {line} has no premise.")
    if len(premises) > MAX_PREMISES:
        raise InputError(f"Line {line} has more than {MAX_PREMISES} premises.")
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
