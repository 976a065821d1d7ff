"""Tell a table's data from its title, header and footer."""

import re
from dataclasses import replace

import numpy as np

from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._tables import cells
from sdm_core.files._tables.table import Table

_HEADING = re.compile(r"name|label|id|bits?|patterns?|word|(b|bit|pixel|x|v)[ _]?\d+", re.IGNORECASE)


class _Rows:
    """A table, with how many cells of each row are filled, and how many hold values."""

    def __init__(self, table: Table) -> None:
        self.table, self.kinds = table, table.kinds[table.codes]
        self.values, self.filled = (self.kinds >= cells.VALUE).sum(axis=1), (self.kinds != cells.EMPTY).sum(axis=1)
        self.is_spaced = table.delimiter == " "  # then the words of a title look like cells

    def first_of_data(self) -> int:
        """A faulty first row has to count as data, so that it is reported and not skipped as a title."""
        table, kinds, values, filled = self.table, self.kinds, self.values, self.filled
        typical = np.flatnonzero(values)[np.count_nonzero(values) // 2]
        has_word = (kinds[:, kinds[typical] == cells.WORD] == cells.WORD).any(axis=1)
        alike = kinds[:, (kinds[typical] >= cells.VALUE) & (kinds[typical] != cells.WORD)] >= cells.VALUE
        is_data = (2 * values > filled) | (2 * alike.sum(axis=1) > values[typical]) | has_word
        start = int(is_data.argmax() if is_data.any() else typical)
        is_under_a_header = start > 0 and filled[start - 1] >= filled[start] and not self.is_spaced
        if start + 1 < len(values) and (
            self._is_size_line(start) or (not is_under_a_header and _numbers_the_columns(table.row(start)))
        ):
            return start + 1
        while start > 1 and not self.is_spaced and filled[start - 2] >= filled[typical] > 1:  # two full rows of text
            if table.lines[start - 1] - table.lines[start - 2] > 1 or any(
                map(_HEADING.fullmatch, table.row(start - 1))
            ):
                break
            start -= 1
        return start

    def _is_size_line(self, row: int) -> bool:
        """Whether it has just two numbers: how many rows follow, and how long they are."""
        texts, below = [text for text in self.table.row(row) if text], self.table.row(row + 1)
        length = self.filled[row + 1] if self.filled[row + 1] > 1 else len(below[0])
        return texts == [str(len(self.filled) - row - 1), str(length)]

    def has_header_above(self, start: int) -> bool:
        """A header has about as many cells as the data, and a title has fewer."""
        if start == 0 or self._is_size_line(start - 1):
            return False
        spare = int(self.filled[start - 1] - self.filled[start])
        if self.is_spaced:
            return spare in (-1, 0) and self.table.row(start - 1)[0] != "#"
        return bool(2 * spare > -self.filled[start])

    def header_above(self, start: int) -> list[str]:
        """R writes row names with no heading above them, so that the header is one cell short."""
        header = self.table.row(start - 1)
        is_short = not header[-1] and header[0] and self.kinds[start:, -1].all()
        if not is_short or re.search("name|label|id", header[0], re.IGNORECASE):
            return header
        has_row_names = self.kinds[start, 0] == cells.TEXT or counts_up(self.table.column(0)[start:])
        return ["", *header[:-1]] if has_row_names else header

    def is_comment(self, row: int) -> bool:
        """Whether it starts with a hash and a space."""
        first = self.table.row(row)[0]
        return first == "#" if self.is_spaced else first.startswith("# ") and not self.values[row]


def split_header(table: Table, has_header: bool | None = None) -> tuple[list[str], Table]:
    """The header, which is all blank if there is none, and the rows of data. Unless it is told, it works out which."""
    rows = _Rows(table)
    if not len(table.lines):
        raise InputError("The file is empty.")
    if not rows.values.any():
        raise InputError(
            f"No bits were found. Line {table.lines[-1]}, for example, has {cells.quote(max(table.row(-1), key=len))}. "
            "Write patterns such as 0110, or draw them with # and dots."
        )
    start = rows.first_of_data()
    found = rows.has_header_above(start)
    if has_header is not None and has_header != found:
        start, found = start + 1 if has_header else start - 1, has_header
    if start == len(table.lines):
        raise InputError("No bits were found below the header.")
    header = rows.header_above(start) if found else [""] * table.codes.shape[1]
    keep = (np.arange(len(table.lines)) >= start) & ~footer(table, rows.values == 0)
    for row in np.flatnonzero(keep & (2 * rows.values <= rows.filled)).tolist():
        keep[row] = table.row(row) != header and not rows.is_comment(row)
    if not keep.any():
        raise InputError("No bits were found below the header.")

    skipped = [row for row in np.flatnonzero(~keep).tolist() if row != start - 1 or not found]
    for row in skipped:
        if row < start and not rows.is_comment(row) and cells.mostly_bits(text := " ".join(table.row(row)).strip()):
            raise InputError(
                f"Line {table.lines[row]} is {cells.quote(text)}, like a mistyped pattern. Correct or delete it."
            )
    notes = cells.skipped_notes([(table.lines[row], " ".join(table.row(row)).strip()) for row in skipped])
    if found:
        notes.append(f"Line {table.lines[start - 1]} is the header.")
    elif (rows.kinds == cells.NUMBER).any():
        notes.append("No header was found, so numbers in the first row count as data.")
    data = replace(table, codes=table.codes[keep], lines=table.lines[keep], notes=(*table.notes, *notes))
    return header, replace(data, header_line=table.lines[start - 1] if found else 0)


def footer(table: Table, is_text: Array) -> Array:
    """Mark the rows at the end that are totals, or remarks set off by a blank line."""
    end = len(table.lines)
    for row in range(end - 1, 0, -1):
        texts = [text for text in table.row(row) if text]
        kinds = set(table.kinds[table.codes[row]].tolist())
        has_sums = cells.NUMBER in kinds and cells.WORD not in kinds
        is_total = has_sums and re.fullmatch(r"(grand )?(totals?|sum):?", texts[0], re.IGNORECASE)
        if not is_total and (not is_text[row] or any(map(cells.mostly_bits, texts))):
            break
        if (is_total and end == row + 1) or (not is_total and table.lines[row] > table.lines[row - 1] + 1):
            end = row
    return np.arange(len(table.lines)) >= end


def counts_up(texts: list[str]) -> bool:
    """Whether the texts are 0, 1, 2, ... or 1, 2, 3, ..."""
    first = 1 if texts[:1] == ["1"] else 0
    return len(texts) > 2 and all(text == str(place) for place, text in enumerate(texts, first))


def _numbers_the_columns(row: list[str]) -> bool:
    return (row[:3] == ["", "0", "1"] and not any(row[3:])) or counts_up([text for text in row if text.isdigit()])
