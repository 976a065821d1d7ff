"""XLSX workbooks, through openpyxl."""

import io
import re
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from sdm_core._wording import listing
from sdm_core.errors import InputError
from sdm_core.files._progress import ReportingFile, report
from sdm_core.files._readers.formats import refusing_damage
from sdm_core.files._tables import cells
from sdm_core.files._tables.table import Table, collect, limits_for
from sdm_core.files.choices import AmbiguousFileError, Reading

if TYPE_CHECKING:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet


def read(data: bytes, reading: Reading) -> Table:
    """The chosen sheet; or else the first visible one with rows of values, or failing that the largest."""
    sheets, tables = _visible_sheets(data, results=True), {}
    for name in _candidates(list(sheets), reading.sheet):
        rows = ([_shown(cell) for cell in row] for row in _rows(sheets[name]))
        table = tables[name] = collect(enumerate(rows, 1), "", limits_for(reading))
        _check_formulas(data, name, sheets[name])
        has_values = (table.kinds[table.codes] >= cells.VALUE).sum(axis=1) > 0
        if has_values.any() and has_values[len(has_values) // 2 :].mean() >= 0.5:
            break
    else:
        name = max(tables, key=lambda name: tables[name].codes.size)
    others = listing(repr(other) for other in sheets if other != name)
    note = f"Read the sheet {name!r}, one of {len(sheets)}. Not read: {others}."
    return replace(tables[name], notes=(note,) if others else ())


def sheet_names(data: bytes) -> list[str]:
    """Those of the visible sheets."""
    return list(_visible_sheets(data, results=True))


def _visible_sheets(data: bytes, results: bool) -> dict[str, "ReadOnlyWorksheet"]:
    from openpyxl import load_workbook

    with refusing_damage("workbook"):
        book = load_workbook(ReportingFile(data), read_only=True, data_only=results, keep_links=False)
    if sheets := {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}:
        return sheets
    raise InputError("The workbook has no visible sheet.")


def _candidates(names: list[str], chosen: str | int | None) -> list[str]:
    if chosen is None:
        return names
    if matching := [name for place, name in enumerate(names) if chosen in (name, place)]:
        return matching
    raise AmbiguousFileError(
        f"There is no sheet {chosen!r:.40}.", "sheet", f"The sheets are {listing(map(repr, names))}.", names
    )


def _rows(sheet: "ReadOnlyWorksheet") -> Iterator[tuple["ReadOnlyCell", ...]]:
    """A sheet is parsed as it is read, so damage can turn up at any row."""

    def parsed() -> Iterator[tuple["ReadOnlyCell", ...]]:
        with refusing_damage("workbook"):
            sheet.reset_dimensions()  # the size that a sheet claims is often wrong
            yield from sheet.iter_rows()

    claimed = sheet.max_row
    for index, row in enumerate(parsed()):
        report(min(1, index / claimed) if claimed else 0)
        yield row


def _check_formulas(data: bytes, name: str, sheet: "ReadOnlyWorksheet") -> None:
    """A script that writes formulas cannot work them out. It saves no result, or saves 0 and asks to recalculate."""
    with refusing_damage("workbook"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        paths = [path for path in archive.namelist() if "sheet" in path]
        has_formulas = any(re.search(rb"<(\w+:)?f[ >]", archive.read(path)) for path in paths)
        asks_to_recalculate = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    if not has_formulas:
        return
    results = [
        result
        for written, saved in zip(_rows(_visible_sheets(data, results=False)[name]), _rows(sheet), strict=True)
        for formula, result in zip(written, saved, strict=True)
        if formula.data_type == "f"
    ]
    unsaved = [result for result in results if result.value is None and result.data_type == "n"]
    if asks_to_recalculate and all(result.value == 0 for result in results):
        unsaved = results
    if unsaved:
        raise InputError(
            f"Row {unsaved[0].row} of the sheet {name!r} holds formulas with no saved results. "
            "Open the file in a spreadsheet program, have it recalculate, and save it."
        )


def _shown(cell: "ReadOnlyCell") -> str:
    """A cell as the spreadsheet shows it: with the leading zeros of its format, and no more than 15 digits."""
    if type(value := cell.value) not in (int, float):
        return "" if value is None else str(value)
    if abs(value) >= 1e15:
        return f"{min(value, sys.float_info.max) if value > 0 else max(value, -sys.float_info.max):.14E}"
    if value % 1:
        return str(value)
    try:
        number_format = cell.number_format
    except Exception as error:  # as `refusing_damage` does, which is too slow to enter for every cell
        raise InputError("The workbook is damaged or cut short.") from error
    return str(int(value)).zfill(_digits_shown(number_format))


@lru_cache(maxsize=64)
def _digits_shown(number_format: str) -> int:
    """The zeros in a format such as ``0000`` or ``0000 0000``; none for any other kind of format."""
    digits = re.sub(r'\\.|"[^"]*"|[ \-]', "", number_format.partition(";")[0])
    return len(digits) if set(digits) == {"0"} else 0
