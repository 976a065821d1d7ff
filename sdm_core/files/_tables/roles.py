"""Which columns of a table hold the bits, the labels and the weights."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._tables.cells import EITHER, KINDS, MINUS_ONE, NUMBER, ONE, TEXT, WORD, ZERO, number, quote
from sdm_core.files._tables.rows import column_names, counts_up
from sdm_core.files._tables.table import Table

Column: TypeAlias = str | int

MOST_LISTED = 9  # columns that a message names

_LABEL = re.compile(r"(.* )?(label|name)s?|class|category|target|digit|letter|character|symbol")
_ID = re.compile(r"(.* )?(id|index)|idx|no|nr|number|row|unnamed 0|#")
_WEIGHT = re.compile(r"(.* )?(freq|frequency|frequencies|counts?|weights?|prior|prob|probability)")
_REMARK = re.compile(r"(note|comment|remark|description)s?")
_BITS = re.compile(r"(.* )?(bit|pattern|word|string|bitstring)s?")


@dataclass(frozen=True)
class Roles:
    """Columns by position. `doubt` says why the bit columns are only a suggestion, if they are."""

    bits: list[int]
    label: int | None
    weight: int | None
    doubt: str = ""


def assign(
    header: list[str],
    table: Table,
    columns: Sequence[Column] | None = None,
    label: Column | None = None,
    weight: Column | None = None,
    has_threshold: bool = False,
) -> Roles:
    """Take the roles that the caller chose, and work out the others from names and contents."""
    names = column_names(header)
    if isinstance(columns, str | int):
        columns = [columns]
    bits = [] if columns is None else _find(columns, names)
    labels, weights = (_find([] if choice in (None, "") else [choice], names) for choice in (label, weight))
    if len({*bits, *labels, *weights}) < len(bits + labels + weights):
        raise InputError("A column is chosen twice. Each can be a bit, the label or the weight.")
    kinds = table.kinds[table.codes]
    counts = np.array([(kinds == kind).sum(axis=0, dtype=np.int32) for kind in KINDS])
    filled, chosen = counts[TEXT:].sum(axis=0), {*bits, *labels, *weights}
    free = [c for c, text in enumerate(header) if (text or filled[c]) and c not in chosen]
    keys = [" ".join(re.sub(r"\(.*\)|[^\w#]|_", " ", text).lower().split()) for text in header]

    def named(pattern: re.Pattern[str]) -> list[int]:
        return [c for c in free if pattern.fullmatch(keys[c])]

    ids = named(_ID) + [c for c in free[:1] if not header[c] and (any(header) or counts_up(table.column(c)))]
    taken = {*ids, *named(_LABEL), *named(_WEIGHT), *named(_REMARK)}
    texts = [c for c in free if c not in taken and (2 * counts[TEXT, c] > filled[c] or not filled[c])]
    odd: list[int] = []
    if columns is None:
        found = free if len(free) == 1 else sorted({*free} - taken - {*texts})
        classes = [] if any(header) or labels else _unnamed_class(table, found, counts)
        found, ids = [c for c in found if c not in classes], classes + ids
        bits, odd = _sort_out(header, table, found, counts, named(_BITS), has_threshold)
        ids += [c for c in found[:1] if c not in bits + odd]
        series = {_stem(header[c]) for c in bits if header[c]}
        odd += [c for c in texts if (bits and bits[0] < c < bits[-1]) or (header[c] and _stem(header[c]) in series)]
    if label is None:
        labels = [c for c in named(_LABEL) + texts + ids if filled[c] and c not in bits]
    if weight is None:
        weights = [c for c in named(_WEIGHT) if filled[c] and c not in bits]
    return Roles(
        bits=bits,
        label=labels[0] if labels else None,
        weight=weights[0] if weights else None,
        doubt=_doubt(table, odd, names) if odd else "",
    )


def _find(choices: Sequence[Column], names: list[str]) -> list[int]:
    places: dict[Column, int] = {key: place for place, name in enumerate(names) for key in (name, place)}
    for choice in choices:
        if isinstance(choice, bool | np.bool_) or choice not in places:
            raise InputError(
                f"There is no column {choice!r}. The columns are {listing(map(quote, names), MOST_LISTED)}."
            )
    return [places[choice] for choice in choices]


def _stem(name: str) -> str:
    return re.sub(r"\d+", "", name)


def _unnamed_class(table: Table, bits: list[int], counts: Array) -> list[int]:
    """Find the class beside a square picture in a file with no header, as in copies of MNIST."""
    if len(bits) < 65 or math.isqrt(len(bits) - 1) ** 2 != len(bits) - 1 or not counts[NUMBER, bits[1:-1]].any():
        return []
    return [c for c in (bits[0], bits[-1]) if 0 < max(map(number, set(table.column(c)))) < 100][:1]


def _sort_out(
    header: list[str], table: Table, found: list[int], counts: Array, preferred: list[int], has_threshold: bool
) -> tuple[list[int], list[int]]:
    """Split columns of values into those that make one pattern, and those that cast doubt on it."""
    if len(found) < 2:
        return found, []
    strings = [c for c in found if 2 * counts[EITHER:, c].sum() > counts[ZERO:, c].sum()]
    if len(called_bits := [c for c in strings if c in preferred]) == 1:
        return called_bits, []
    words = [c for c in strings if counts[WORD, c]]
    if (words or strings == found) and table.delimiter == " " and not any(header):
        groups = found[found.index(strings[0]) :]
        if not counts[NUMBER, groups].any():
            return groups, []  # one word typed in groups
    if words and 4 * len(words) >= len(found):
        longest = max(words, key=lambda c: len(table.row(0)[c]))
        return [longest], [c for c in found if c != longest] if len(found) > 2 or len(words) > 1 else []
    stems = {c: _stem(header[c]) for c in found}
    stem, uses = Counter(stems.values()).most_common(1)[0]
    others = counts[NUMBER:].sum(axis=0)
    if not others[found].any():
        return found, []
    series = [c for c in found if stems[c] == stem]
    grey = has_threshold or others[series].sum() > counts[[ONE, MINUS_ONE]][:, series].sum()
    if 2 * uses > len(found) and others[series].any() and grey:
        return series, [c for c in found if stems[c] != stem]
    binary = [c for c in found if not others[c]]
    return binary or found, [c for c in found if others[c]] if binary or not has_threshold else []


def _doubt(table: Table, odd: list[int], names: list[str]) -> str:
    row = int(np.isin(table.kinds[table.codes[:, odd[0]]], (ZERO, ONE, MINUS_ONE)).argmin())
    unclear = listing([quote(names[column]) for column in odd], MOST_LISTED)
    return (
        f"It is not clear what to do with {unclear}: on line {table.lines[row]}, "
        f"{quote(names[odd[0]])} is {quote(table.row(row)[odd[0]])}. Choose the columns to use as bits, or correct it."
    )
