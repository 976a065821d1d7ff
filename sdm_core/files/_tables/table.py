"""Text and workbooks as a grid of cells."""

import codecs
import csv
import io
import itertools
import re
import sys
import zipfile
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._readers.formats import kind_of
from sdm_core.files._tables import cells
from sdm_core.files.limits import Limits

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

Rows: TypeAlias = Iterator[tuple[int, list[str]]]

_WRONG_TYPE = "This kind of file cannot be read. Use TXT, CSV, TSV or XLSX, or for patterns also NPY, PNG or JPEG."
_DAMAGED = "The file is damaged or cut short, or is an archive other than an XLSX workbook."
_SPARE_ROWS = 20  # room for titles
_SPARE_COLUMNS = 64  # room for labels
_SHEET_ROWS = 2**20


@dataclass(frozen=True)
class Table:
    """The rows that are not blank. A cell is an index into the distinct texts, so each text is parsed only once."""

    codes: Array  # (rows, columns); 0 is an empty cell
    lines: Array  # each row's line in the file
    texts: list[str]
    kinds: Array  # of each text
    delimiter: str
    notes: tuple[str, ...] = ()

    def row(self, index: int) -> list[str]:
        """The texts in one row."""
        return [self.texts[code] for code in self.codes[index].tolist()]

    def column(self, index: int) -> list[str]:
        """The texts in one column."""
        return [self.texts[code] for code in self.codes[:, index].tolist()]

    def amounts(self, index: int, name: str) -> Array:
        """Read a column of finite numbers, refusing those that could be read in two ways."""
        texts = self.column(index)
        values = np.array([cells.number(text) for text in texts])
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


def read_table(data: bytes, limits: Limits) -> Table:
    """Read a workbook or delimited text."""
    kind = kind_of(data)
    if kind == "zip":
        return _read_workbook(data, limits)
    if kind == "pickle":
        raise InputError("The file is a pickle, which is never opened. Save the patterns as NPY or CSV.")
    if kind != "text":
        raise InputError(_WRONG_TYPE)
    return parse_table(_decode(data), limits)


def _decode(data: bytes) -> str:
    """The text in a file. Its encoding is guessed, unless a byte-order mark rightly says that it is UTF-8."""
    if data.startswith(codecs.BOM_UTF8):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    text = min(map(str, readings), key=len, default=None)  # "Ω" is also valid cp1252, as two letters
    if text is None:
        raise InputError(_WRONG_TYPE)
    return text


def parse_table(text: str, limits: Limits) -> Table:
    """Read text whose cells are separated by tabs, semicolons, commas, bars or spaces."""
    if "\0" in text:
        raise InputError(_WRONG_TYPE)
    if "```" in text:  # copied with its Markdown fence
        text = re.sub(r"(?m)^```\w*", "", text)
    if shown := re.fullmatch(r"\s*+(?:np\.)?(?:array|tensor)\((\[.*\])[^\[\]]*\)\s*", text, re.DOTALL):
        text = shown[1]
    if re.fullmatch(r"\s*+\[(?:[\s\d\[\],.+\-'\"]|True|False)*+", text):  # a printed list or array
        if "..." in text:
            raise InputError("The array was printed with ... in place of some values. Save it as NPY instead.")
        if text.rstrip().endswith("]") and not re.search(r"['\"]|\d\d\s*[\r\n]", text):
            text = re.sub(r"(?<![\s\]])(?<!\],)[ \r]*+\n\s*+", " ", text)  # a long row wraps
        text = re.sub(r"\][ ,]*+\[|(?<=\d\d)['\"][, ]+\n?", "\n", text).translate(str.maketrans("[]'\"", "    "))
    text = text.replace("\ufeff", "").replace("\u200b", "").replace("\xa0", " ")
    delimiter = _delimiter([line for line in text[:200_000].splitlines() if line.strip()][:50])
    return _collect(_text_rows(text, delimiter, limits), delimiter, limits)


def _delimiter(sample: list[str]) -> str:
    def score(mark: str) -> tuple[int, int]:
        rows = [next(csv.reader([line.strip()[:2000]], delimiter=mark, skipinitialspace=True)) for line in sample]
        return sum(len(row) > 1 for row in rows), sum(cells.kind(c.strip()) >= cells.ZERO for r in rows for c in r[:20])

    best = max("\t;,|", key=score)
    return best if 2 * score(best)[0] >= score(" ")[0] else " "


def _text_rows(text: str, delimiter: str, limits: Limits) -> Rows:
    def lines() -> Iterator[str]:
        for match in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text):
            if len(match[0]) > 64 * (limits.width + _SPARE_COLUMNS):
                limits.check(width=len(match[0]))
            yield match[0]

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} has an unmatched quotation mark or too long a cell ({error}).") from None


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """For calls into zipfile and openpyxl only, whose zip, XML and workbook layers each fail in many ways."""
    try:
        yield
    except Exception as error:
        raise InputError(_DAMAGED) from error


def _read_workbook(data: bytes, limits: Limits) -> Table:
    """The first visible sheet with rows of values, or else the largest."""
    from openpyxl import load_workbook

    with _refusing_damage(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    limits.check(unpacked_bytes=sum(member.file_size for member in members))
    with _refusing_damage():
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if not sheets:
        raise InputError(_DAMAGED)
    tables = []
    for sheet in sheets:
        notes = (f"Read the sheet {sheet.title!r}, one of {len(sheets)}.",) if len(sheets) > 1 else ()
        rows = ([_shown(cell) for cell in row] for row in _sheet_rows(sheet))
        table = _collect(enumerate(rows, 1), "", limits, notes)
        with_values = (table.kinds[table.codes] >= cells.ZERO).sum(axis=1) > 0
        if with_values.any() and with_values[len(with_values) // 2 :].mean() >= 0.5:
            return table
        tables.append(table)
    return max(tables, key=lambda table: table.codes.size)


def _sheet_rows(sheet: "ReadOnlyWorksheet") -> Iterator[tuple["ReadOnlyCell", ...]]:
    """A sheet is parsed as it is read, so damage can turn up at any row."""
    with _refusing_damage():
        sheet.reset_dimensions()  # the size that a sheet claims is often wrong
        yield from sheet.iter_rows()


def _shown(cell: "ReadOnlyCell") -> str:
    """A cell as the spreadsheet shows it: with the leading zeros of its format, and no more than 15 digits."""
    if type(value := cell.value) not in (int, float):
        return "" if value is None else str(value)
    if isinstance(value, int) and abs(value) > sys.float_info.max:  # no spreadsheet writes such a number
        raise InputError(_DAMAGED)
    if abs(value) >= 1e15:
        return f"{value:.14E}"
    if value % 1:
        return str(value)
    try:
        number_format = cell.number_format
    except Exception as error:  # as in `_refusing_damage`, which is too slow to enter for every cell
        raise InputError(_DAMAGED) from error
    return str(int(value)).zfill(len(number_format) if set(number_format) == {"0"} else 0)


def _collect(
    rows: Iterable[tuple[int, list[str]]], delimiter: str, limits: Limits, notes: tuple[str, ...] = ()
) -> Table:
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
            width=width - _SPARE_COLUMNS,
            unpacked_bytes=4 * max(seen, width * len(lines)),
        )
        coded = list(map(known.__getitem__, row))
        if len(known) > 2**16 and flat.typecode == "H":
            flat = array("I", flat)
        flat.fromlist(coded)
    codes = np.zeros((len(lines), width), np.min_scalar_type(len(known)))
    codes[np.arange(width) < np.array(lengths, int)[:, None]] = np.asarray(flat)
    texts = [text.strip() for text in known]
    return Table(codes, np.array(lines), texts, np.array([cells.kind(t) for t in texts], np.uint8), delimiter, notes)
