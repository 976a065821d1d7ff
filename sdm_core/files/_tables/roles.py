"""What each column of a table is for. The rules in `RULES` decide in turn, and what they leave open is asked."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sdm_core.errors import InputError
from sdm_core.files._progress import reporting
from sdm_core.files._tables import cells
from sdm_core.files._tables.columns import Columns
from sdm_core.files._tables.rows import counts_up
from sdm_core.files.choices import Size

Column: TypeAlias = str | int

_LABEL = r"(.* )?(label|name)s?|class|category|target|digit|letter|character|symbol"
_ID = r"(.* )?(id|index)|idx|no|nr|number|row|unnamed 0|#"
_WEIGHT = r"(.* )?(freq|frequency|frequencies|counts?|weights?|prior|prob|probability)"
_REMARK = r"(note|comment|remark|description)s?"
_BITS = r"(.* )?(bit|pattern|word|string|bitstring)s?"
_CLASS = r"(is )?(class|label|digit|target|y) ?\w+"
_SMALLEST_PICTURE = 64  # pixels
_CONVINCING_ROWS = 10  # so many are not one-hot by chance


@dataclass(frozen=True)
class Roles:
    """Columns by position. With a ``doubt``, the bit columns are only a suggestion."""

    bits: list[int]
    label: int | None
    weight: int | None
    classes: list[int]  # one-hot columns that stand for a label
    doubt: str


class _Draft:
    """The roles so far. A rule takes columns out of ``free``; those that stay there to the end are the bits."""

    def __init__(self, columns: Columns, free: list[int], has_threshold: bool, pixels: int) -> None:
        self.pixels = pixels  # in a pattern, if the caller gave a size
        self.columns, self.free, self.has_threshold = columns, free, has_threshold
        self.labels: list[int] = []  # the best first
        self.numbers: list[int] = []  # of rows or classes: labels if there are no others
        self.weights: list[int] = []
        self.classes: list[int] = []
        self.doubts: list[str] = []

    def take(self, chosen: list[int]) -> list[int]:
        """These are not bits."""
        taken = set(chosen)
        self.free = [column for column in self.free if column not in taken]
        return chosen

    def where(self, holds: Callable[[int], object]) -> list[int]:
        """The free columns of which something is true."""
        return [column for column in reporting(self.free) if holds(column)]

    def named(self, pattern: str) -> list[int]:
        """The free columns with such a heading."""
        return self.where(lambda column: re.fullmatch(pattern, self.columns.keys[column]))

    def set_aside(self, odd: list[int]) -> None:
        """These may or may not be bits."""
        if self.take(odd):
            self.doubts.append(
                f"It is not clear what to do with {self.columns.listed(odd)}: {self.columns.example(odd[0])}."
            )


def headings_name_roles(draft: _Draft) -> None:
    """A column called name, count, id, note or the like is what it says."""
    draft.labels += draft.take(draft.named(_LABEL))
    draft.weights += draft.take(draft.named(_WEIGHT))
    draft.numbers += draft.take(draft.named(_ID))
    draft.take(draft.named(_REMARK))


def first_column_numbers_the_rows(draft: _Draft) -> None:
    """It does if it alone has no heading, or if it counts up."""
    columns, first = draft.columns, draft.free[:1]
    if (
        first == columns.used[:1]
        and not columns.header[first[0]]
        and (columns.has_header or counts_up(columns.texts(first[0])))
    ):
        draft.numbers += draft.take(first)


def text_gives_labels(draft: _Draft) -> None:
    """Unless it stands among the bits, or could be bits itself: then it may be a fault, or data."""
    columns = draft.columns
    texts = draft.take(draft.where(columns.is_text))
    series = {columns.stem(column) for column in draft.free} - {""}
    for column in texts:
        is_among_bits = bool(draft.free) and draft.free[0] < column < draft.free[-1]
        could_be_bits = len(draft.free) > 1 and columns.is_yes_or_no(column)
        if is_among_bits or could_be_bits or columns.has_bracketed_bit(column) or columns.stem(column) in series:
            draft.set_aside([column])
        else:
            draft.labels.append(column)


def one_column_holds_bit_strings(draft: _Draft) -> None:
    """Unless the strings are groups of one word, typed with spaces. One other column beside it gives the labels."""
    columns, free = draft.columns, draft.free
    strings = draft.where(columns.is_bit_strings)
    if len(called_bits := [column for column in draft.named(_BITS) if column in strings]) == 1:
        draft.numbers += draft.take([column for column in free if column not in called_bits])[:1]
        return
    if strings and columns.are_groups_of_one_word(free, strings):
        draft.numbers += draft.take(free[: free.index(strings[0])])
        return
    words = [column for column in strings if columns.count(column, cells.WORD)]
    if words and 4 * len(words) >= len(free):
        longest = max(words, key=lambda column: len(columns.table.row(0)[column]))
        others = [column for column in free if column != longest]
        if len(others) == 1 and others != words[:1] and others != words[1:] and not draft.labels:
            draft.numbers += draft.take(others)
        else:
            draft.set_aside(others)


def class_stands_beside_a_picture(draft: _Draft) -> None:
    """Without a header, a first or last column of small whole numbers beside a square grey picture, as in MNIST."""
    columns, free = draft.columns, draft.free
    if columns.has_header or len(free) < 10 or not _is_square(len(free) - 1) or not columns.are_grey(free[1:-1]):
        return
    ends = [column for column in (free[0], free[-1]) if columns.could_be_classes(column)]
    if len(ends) == 1 and len(free) > _SMALLEST_PICTURE:
        draft.numbers[:0] = draft.take(ends)
    elif ends:
        draft.numbers[:0] = draft.take(ends[-1:])
        draft.doubts.append(
            f"There is one column more than a square picture has, so {columns.listed(ends[-1:])} could be a class."
        )


def one_hot_classes_follow_the_pixels(draft: _Draft) -> None:
    """Last columns of which each row has just one, if their headings say so or the rest is one picture."""
    columns, free = draft.columns, draft.free
    named, pixels = draft.named(_CLASS), draft.pixels or math.isqrt(len(free)) ** 2
    if 1 < len(named) < len(free) and columns.are_one_hot(named):
        draft.classes = draft.take(named)
    elif (draft.pixels or pixels >= _SMALLEST_PICTURE) and columns.are_one_hot(free[pixels:]):
        draft.classes = draft.take(free[pixels:])
        if len(columns.table.lines) < _CONVINCING_ROWS and not draft.pixels:
            draft.doubts.append(f"The last {len(draft.classes)} columns could be bits, or could mark each row's class.")


def the_rest_is_bits_or_grey_levels(draft: _Draft) -> None:
    """Grey levels need headings that form a series, or none. Other numbers among bits, such as legs, need a choice."""
    columns, free = draft.columns, draft.free
    with_levels = draft.where(columns.has_levels)
    if len(free) < 2 or not with_levels or all(map(columns.is_bit_strings, free)):
        return
    ((stem, uses),) = Counter(map(columns.stem, free)).most_common(1)
    series = draft.where(lambda column: columns.stem(column) == stem)
    if (
        2 * uses > len(free)
        and any(map(columns.has_levels, series))
        and (draft.has_threshold or columns.are_grey(series))
    ):
        draft.set_aside(draft.where(lambda column: columns.stem(column) != stem))
    elif 2 * len(with_levels) <= len(free) and not columns.are_grey(free):
        draft.set_aside(with_levels)
    elif not draft.has_threshold or len(with_levels) < len(free):
        draft.doubts.append(
            f"These columns could all be grey levels, or some could be other data: {columns.example(with_levels[0])}."
        )


RULES = (
    headings_name_roles,
    first_column_numbers_the_rows,
    text_gives_labels,
    one_column_holds_bit_strings,
    class_stands_beside_a_picture,
    one_hot_classes_follow_the_pixels,
    the_rest_is_bits_or_grey_levels,
)
_FOR_LEFTOVERS = RULES[:3]  # when the caller has chosen the bits


def assign(
    columns: Columns,
    bits: Sequence[Column] | Column | None = None,
    label: Column | None = None,
    weight: Column | None = None,
    has_threshold: bool = False,
    size: Size | None = None,
) -> Roles:
    """Take the roles that the caller chose, and let the rules decide the others."""
    chosen_bits = _find([bits] if isinstance(bits, str | int) else [] if bits is None else bits, columns)
    chosen_label, chosen_weight = (
        _find([] if choice in (None, "") else [choice], columns) for choice in (label, weight)
    )
    chosen = [*chosen_bits, *chosen_label, *chosen_weight]
    if len(set(chosen)) < len(chosen):
        raise InputError("A column is chosen twice. Each can be a bit, the label or the weight.")
    draft = _Draft(columns, list(columns.used), has_threshold, math.prod(size) if size else 0)
    draft.take(chosen)
    for rule in RULES if bits is None else _FOR_LEFTOVERS:
        is_all_there_is = bits is None and len(draft.free) == 1
        if draft.free and not is_all_there_is:
            rule(draft)
    if bits is not None and columns.are_one_hot(draft.free):
        draft.classes = draft.free
    found_label = next(filter(columns.is_filled, draft.labels if draft.classes else draft.labels + draft.numbers), None)
    found_weight = next(filter(columns.is_filled, draft.weights), None)
    return Roles(
        bits=draft.free if bits is None else chosen_bits,
        label=found_label if label is None else next(iter(chosen_label), None),
        weight=found_weight if weight is None else next(iter(chosen_weight), None),
        classes=draft.classes if label is None and found_label is None else [],
        doubt=" ".join(draft.doubts[:3]) if bits is None else "",
    )


def _is_square(count: int) -> bool:
    return math.isqrt(count) ** 2 == count


def _find(choices: Sequence[Column], columns: Columns) -> list[int]:
    places: dict[Column, int] = {key: place for place, name in enumerate(columns.names) for key in (name, place)}
    for choice in choices:
        if isinstance(choice, bool | np.bool_) or choice not in places:
            available = columns.listed(range(len(columns.names)))
            raise InputError(f"There is no column {choice!r}. The columns are {available}.")
    return [places[choice] for choice in choices]
