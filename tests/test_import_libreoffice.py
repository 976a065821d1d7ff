"""Workbooks and CSVs that LibreOffice itself saved, with the formulas worked out by it."""

import os
import shutil
import subprocess

import openpyxl
import pytest
from test_import import words

from sdm_core import InputError, load_patterns
from sdm_core.datasets.mammals import ANIMALS
from sdm_core.files.ratings import load_ratings

pytestmark = pytest.mark.slow
BOOKS = {
    "columns": [
        ["Week 3"],
        [],
        ["name", "b1", "b2", "b3", "count", "note"],
        ["Zoë", 0, 1, 1, 2.5, '=IF(B4=1,"odd","")'],
        ["not Zoë", "=1-B4", "=1-C4", "=1-D4", "=E4*2"],
        ["Total", "=SUM(B4:B5)", "=SUM(C4:C5)", "=SUM(D4:D5)", "=SUM(E4:E5)"],
    ],
    "strings": [["name", "bits"], ["A", "=DEC2BIN(3,4)"], ["B", '="1"&LEFT(B2,3)'], ["C", 101]],
    "truths": [["=1>2", "=2>1", "=2>1"], ["=NOT(A1)", "=NOT(B1)", "=NOT(C1)"]],
    "ratings": [
        ["premise1", "premise2", "conclusion", "strength"],
        ["cow", "rhino", "horse", "=3/4"],
        ["seal", None, "all mammals", "=1-D2"],
    ],
}
SAVED_AS = {  # the filter's options: separator, quotation mark, encoding, first line
    "workbook": "xlsx:Calc MS Excel 2007 XML",
    "commas": "csv:Text - txt - csv (StarCalc):44,34,76,1",
    "semicolons in Windows-1252": "csv:Text - txt - csv (StarCalc):59,34,1,1",
    "tabs in UTF-16": "csv:Text - txt - csv (StarCalc):9,34,65535,1",
}


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    if not shutil.which("soffice"):
        give_up = pytest.fail if os.environ.get("SDM_REQUIRE_LIBREOFFICE") else pytest.skip
        give_up("LibreOffice (soffice) is not on the PATH.")
    folder = tmp_path_factory.mktemp("books")
    for name, rows in BOOKS.items():
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        if name == "strings":
            book.active["B4"].number_format = r"00\ 00"
        book.save(folder / f"{name}.xlsx")

    def convert(saved_as):
        out, profile = tmp_path_factory.mktemp("saved"), f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", saved_as, "--outdir", out, *folder.glob("*.xlsx")]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return {path.stem: path for path in out.iterdir()}

    return convert


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_patterns_and_ratings(saved_as, convert):
    files = convert(SAVED_AS[saved_as])
    columns, strings = load_patterns(files["columns"]), load_patterns(files["strings"])
    assert (words(columns), columns.labels, columns.weights.tolist()) == (["011", "100"], ["Zoë", "not Zoë"], [2.5, 5])
    assert (words(strings), strings.labels) == (["0011", "1001", "0101"], ["A", "B", "C"])
    assert words(load_patterns(files["truths"])) == ["011", "100"]
    assert load_ratings(files["ratings"], ANIMALS) == [(("cow", "rhino"), "horse", 0.75), (("seal",), "all", 0.25)]


@pytest.mark.parametrize(("saved_as", "name"), [("ods", "OpenDocument"), ("xls", "old Excel")])
def test_its_other_formats_are_refused_by_name(saved_as, name, convert):
    with pytest.raises(InputError, match=f"{name}.*Save it as XLSX"):
        load_patterns(convert(saved_as)["columns"])
