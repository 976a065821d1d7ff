"""Tell a table's data from its title, header and footer."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._tables import cells
from sdm_core.files._tables.table import Table

_HEADING = re.compile(r"name|label|id|bits?|patterns?|word|(b|bit|pixel|x|v)[ _]?\d+", re.IGNORECASE)


def split_header(table: Table) -> tuple[list[str], Table]:
    """Return the header, which is all blank if there is none, and the rows of data."""
    kinds = table.kinds[table.codes]
    values, filled = (kinds >= cells.ZERO).sum(axis=1), (kinds != cells.EMPTY).sum(axis=1)
    if not len(values):
        raise InputError("The file is empty.")
    if not values.any():
        last = cells.quote(max(table.row(-1), key=len))
        raise InputError(f"No bits were found. Line {table.lines[-1]}, for example, has {last}.")
    start = _first_data_row(table, kinds, values, filled)
    header = [""] * kinds.shape[1]
    spare = int(filled[start - 1] - filled[start])
    fits = spare in (-1, 0) and table.row(start - 1)[0] != "#" if table.delimiter == " " else 2 * spare > -filled[start]
    if has_header := start > 0 and bool(fits):
        header = table.row(start - 1)
        if not header[-1] and header[0] and kinds[start:, -1].all() and _has_row_names(table, start, header[0]):
            header = ["", *header[:-1]]
    keep = (np.arange(len(values)) >= start) & ~footer(table, values == 0)
    for row in np.flatnonzero(keep & (2 * values <= filled)).tolist():
        texts = table.row(row)
        comment = texts[0] == "#" if table.delimiter == " " else texts[0].startswith("# ") and not values[row]
        keep[row] = texts != header and not comment
    if not keep.any():
        raise InputError("No bits were found below the header.")
    skipped = [row for row in np.flatnonzero(~keep).tolist() if row != start - 1 or not has_header]
    notes = [f"Skipped line {table.lines[r]}: {cells.quote(' '.join(table.row(r)).strip())}." for r in skipped[:5]]
    if len(skipped) > 5:
        notes.append(f"Skipped {len(skipped) - 5} more lines.")
    if has_header:
        notes.append(f"Line {table.lines[start - 1]} is the header.")
    elif (kinds == cells.NUMBER).any():
        notes.append("No header was found, so numbers in the first row and column count as data.")
    return header, replace(table, codes=table.codes[keep], lines=table.lines[keep], notes=(*table.notes, *notes))


def _first_data_row(table: Table, kinds: Array, values: Array, filled: Array) -> int:
    """A faulty first row has to count as data, so that it is reported and not skipped as a title."""
    typical = np.flatnonzero(values)[np.count_nonzero(values) // 2]
    has_word = (kinds[:, kinds[typical] == cells.WORD] == cells.WORD).any(axis=1)
    alike = kinds[:, (kinds[typical] >= cells.ZERO) & (kinds[typical] != cells.WORD)] >= cells.ZERO
    is_data = (2 * values > filled) | (2 * alike.sum(axis=1) > values[typical]) | has_word
    start = int(is_data.argmax() if is_data.any() else typical)
    under_a_header = start > 0 and filled[start - 1] >= filled[start] and table.delimiter != " "
    if start + 1 < len(values) and not under_a_header and _numbers_the_columns(table.row(start)):
        return start + 1
    while start > 1 and table.delimiter != " " and filled[start - 2] >= filled[typical] > 1:
        if table.lines[start - 1] - table.lines[start - 2] > 1 or any(map(_HEADING.fullmatch, table.row(start - 1))):
            break
        start -= 1
    return start


def footer(table: Table, is_text: Array) -> Array:
    """Mark the rows at the end that are totals, or remarks set off by a blank line."""
    end = len(table.lines)
    for row in range(end - 1, 0, -1):
        first = next(text for text in table.row(row) if text)
        kinds = set(table.kinds[table.codes[row]].tolist())
        has_sums = cells.NUMBER in kinds and cells.WORD not in kinds
        total = has_sums and re.fullmatch(r"(grand )?(totals?|sum):?", first, re.IGNORECASE)
        if not total and (not is_text[row] or mostly_bits(first)):
            break
        if (total and end == row + 1) or (not total and table.lines[row] > table.lines[row - 1] + 1):
            end = row
    return np.arange(len(table.lines)) >= end


def mostly_bits(text: str) -> bool:
    """Whether a text is more likely a mistyped word than a title."""
    return len(text) > 3 and text.count("0") + text.count("1") > 0.7 * len(text.replace(" ", ""))


def column_names(header: list[str]) -> list[str]:
    """Give every column a name of its own."""
    uses = Counter(header)
    names = []
    for place, text in enumerate(header, 1):
        if not text:
            names.append(f"column {place}")
        elif uses[text] > 1:
            names.append(f"{text} (column {place})")
        else:
            names.append(text)
    return names


def counts_up(texts: list[str]) -> bool:
    """Whether the texts are 0, 1, 2, ... or 1, 2, 3, ..."""
    first = 1 if texts[:1] == ["1"] else 0
    return len(texts) > 2 and all(text == str(place) for place, text in enumerate(texts, first))


def _numbers_the_columns(row: list[str]) -> bool:
    return (row[:3] == ["", "0", "1"] and not any(row[3:])) or counts_up([text for text in row if text.isdigit()])


def _has_row_names(table: Table, start: int, heading: str) -> bool:
    """R writes row names with no heading above them, so that the header is one cell short."""
    unnamed = not re.search("name|label|id", heading, re.IGNORECASE)
    return unnamed and (table.kinds[table.codes[start, 0]] == cells.TEXT or counts_up(table.column(0)[start:]))
