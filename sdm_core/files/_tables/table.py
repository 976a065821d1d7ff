"""A table of cells, from text or from a workbook."""

import itertools
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._progress import report, reporting
from sdm_core.files._tables import cells
from sdm_core.files.choices import Reading
from sdm_core.files.limits import Limits

SPARE_COLUMNS = 64  # room for labels
_SPARE_ROWS = 20  # room for titles
_SHEET_ROWS = 2**20
_BYTES_A_COLUMN = 256  # what a column costs while its role is worked out


@dataclass(frozen=True)
class Table:
    """The rows that are not blank. A cell is an index into the distinct texts, so each text is parsed only once."""

    codes: Array  # (rows, columns); 0 is an empty cell
    lines: Array  # each row's line in the file
    texts: list[str]
    kinds: Array  # of each text
    delimiter: str
    notes: tuple[str, ...] = ()
    header_line: int = 0

    def row(self, index: int) -> list[str]:
        """The texts in one row."""
        report()
        return [self.texts[code] for code in self.codes[index].tolist()]

    def column(self, index: int) -> list[str]:
        """The texts in one column."""
        report()
        return [self.texts[code] for code in self.codes[:, index].tolist()]

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """The rows as lines of text, with a blank line wherever rows were blank."""
        for index, line in enumerate(self.lines.tolist()):
            if index and line > self.lines[index - 1] + 1:
                yield line - 1, ""
            yield line, "\t".join(self.row(index)).strip()

    def amounts(self, index: int, name: str) -> Array:
        """Read a column of finite numbers, refusing those that could be read in two ways."""
        texts = self.column(index)
        values = np.array([cells.number(text) for text in reporting(texts)])
        faults = dict.fromkeys(np.flatnonzero(~np.isfinite(values)).tolist(), "a number is needed")
        for mark in ",." if self.delimiter == ";" else ",":
            marked = [row for row, text in enumerate(texts) if mark in text]
            if marked and all(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", texts[row]) for row in marked):
                faults[marked[0]] = "that could be thousands or decimals. Drop the separator, or add a decimal place"
        if any("%" in text for text in texts):
            plain = [row for row, text in enumerate(texts) if "%" not in text and values[row] > 1]
            faults |= dict.fromkeys(plain, "other lines have percent signs")
        if faults:
            row = min(faults)
            raise InputError(f"Line {self.lines[row]}: {name} is {cells.quote(texts[row])}, but {faults[row]}.")
        return values


def limits_for(reading: Reading) -> Limits:
    """With a size, one row may hold many patterns, so only the limit on all its cells applies to it."""
    limits = reading.limits
    return replace(limits, width=limits.unpacked_bytes // _BYTES_A_COLUMN) if reading.size else limits


def collect(
    rows: Iterable[tuple[int, list[str]]], delimiter: str, limits: Limits, notes: tuple[str, ...] = ()
) -> Table:
    """Gather numbered rows of cells, within the limits."""
    known: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": 0})
    flat, lengths, lines, width, seen = array("H"), [], [], 0, 0
    for line, row in rows:
        seen += len(row)
        while row and not row[-1].strip():
            row.pop()
        if row:
            lines.append(line)
            lengths.append(len(row))
            width = max(width, len(row))
        limits.check(
            rows=max(len(lines) - _SPARE_ROWS, line - _SHEET_ROWS),
            width=width - SPARE_COLUMNS,
            unpacked_bytes=4 * max(seen, width * len(lines)),
        )
        coded = list(map(known.__getitem__, row))
        if len(known) > 2**16 and flat.typecode == "H":
            flat = array("I", flat)
        flat.fromlist(coded)
    codes = np.zeros((len(lines), width), np.min_scalar_type(len(known)))
    codes[np.arange(width) < np.array(lengths, int)[:, None]] = np.asarray(flat)
    texts = [text.strip() for text in reporting(known)]
    return Table(codes, np.array(lines), texts, _kinds(texts, codes), delimiter, notes)


def _kinds(texts: list[str], codes: Array) -> Array:
    """The kind of each text. The letters y and n are bits in a table that has more of them than of other values."""
    kinds = np.array([cells.kind(text) for text in reporting(texts)], np.uint8)
    answers = [code for code, text in enumerate(reporting(texts)) if text.lower() in cells.ANSWERS]
    if answers:
        uses = np.bincount(codes[:1000].ravel(), minlength=len(texts))
        if uses[answers].sum() > uses[kinds > cells.MISSING].sum():
            kinds[answers] = [cells.ONE if cells.ANSWERS[texts[code].lower()] else cells.ZERO for code in answers]
    return kinds
