"""Importing patterns from text, workbooks and arrays."""

import csv
import io
import json
import pickle
import subprocess
import sys
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sdm_core import InputError
from sdm_core.bits import format_bits
from sdm_core.files.patterns import APP_LIMITS, Limits, load_patterns, parse_patterns, survey

INPUTS = Path(__file__).parent / "inputs"
ZOO = Path(__file__).parents[2] / "shared" / "data" / "zoo.csv"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
REFUSALS = {
    "damaged-by-spreadsheet.csv": "Line 2 .* lost digits. Format the column as Text",
    "ragged.txt": "Line 2 has 9 bits where the others have 10",
    "mixed-codings.csv": "0 is ambiguous",
}
WORDS = ["0110", "1100", "1011"]
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
matrices = arrays(np.uint8, st.tuples(st.integers(1, 6), st.integers(2, 20)), elements=st.integers(0, 1))


def words(patterns):
    return [format_bits(word) for word in patterns.bits]


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def xlsx(*sheets, number_format="General"):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            cell.number_format = number_format
            if isinstance(cell.value, str):
                cell.data_type = "s"
    book.save(file := io.BytesIO())
    return file.getvalue()


def edited_workbook(old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(INPUTS / "workbook.xlsx") as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new) if "sheet1" in name else source.read(name))
    return file.getvalue()


@pytest.mark.parametrize("name", [name for name in EXPECTED if "bits" in EXPECTED[name]])
def test_sample_files_by_path_and_as_uploads(name):
    for source in (INPUTS / name, str(INPUTS / name), (INPUTS / name).read_bytes()):
        patterns = load_patterns(source, size=EXPECTED[name].get("size"))
        assert patterns.bits.dtype == np.uint8
        assert words(patterns) == EXPECTED[name]["bits"]
        assert patterns.labels == EXPECTED[name].get("labels", [])


@pytest.mark.parametrize("name", [name for name in EXPECTED if "error" in EXPECTED[name]])
def test_faulty_sample_files(name):
    with pytest.raises(InputError, match=REFUSALS[name]):
        load_patterns(INPUTS / name)


@pytest.mark.parametrize(
    "text",
    [
        "0110\r1100\r1011",
        "Week 3 patterns\n0110\n1100\n1011",
        "Week 3, patterns\n\n0 1 1 0\n1  1 0 0\n 1 0 1 1 ",
        "My week 3 patterns\n0 1 1 0\n1 1 0 0\n1 0 1 1",
        "# saved today\n0110\n# the rest\n1100\n1011\n\nDrawn in class",
        "# a b c d\n0 1 1 0\n1 1 0 0\n1 0 1 1",
        'bits\n\'0110\n="1100"\n"1011"',
        "01 10\n11 00\n10 11",
        "[[0, 1, 1, 0], [1, 1, 0, 0], [1, 0, 1, 1]]",
        "[[-1  1  1 -1]\n [ 1  1 -1 -1]\n [ 1 -1  1  1]]",
        "['0110', '1100', '1011']",
        "```csv\n0,1,1,0\n1,1,0,0\n1,0,1,1\n```",
        "sep=;\n0,0;1,0;1,0;0,0\n1,0;1,0;0,0;0,0\n1,0;0,0;1,0;1,0",
        "0,1,2,3\n0,1,1,0\n1,1,0,0\n1,0,1,1",
        "a,b,c,d\nno,yes,yes,no\nYes,Yes,No,No\na,b,c,d\nyes,no,yes,yes\nTotal,2,2,2,1",
        "0.000e+00 1.000e+00 1.000e+00 0.000e+00\n1e0 1e0 0e0 0e0\n1.0 0.0 1.0 1.0",
        "0.1,0.9,0.8,0\n0.7,1,0.2,0.1\n0.9,0.3,0.6,0.8",
        "0,110,101,0\n111,100,10,0\n110,11,100,101",
    ],
)
def test_forms_without_labels(text):
    patterns = parse_patterns(text)
    assert (words(patterns), patterns.labels) == (WORDS, [])


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Week 3 patterns\nA 0110\nB 1100\nC 1011", "ABC"),
        ("Week 3, patterns\nname,bits\nA,0110\nB,1100\nC,1011", "ABC"),
        ("A,0 1 1 0\nB,1 1 0 0\nC,1 0 1 1", "ABC"),
        ('A,"0,1,1,0"\nB,"1,1,0,0"\nC,"1,0,1,1"', "ABC"),
        ("0,1,1,0,A\n1,1,0,0,B\n1,0,1,1,C", "ABC"),
        ('"a","b","c","d"\n"A",0,1,1,0\n"B",1,1,0,0\n"C",1,0,1,1', "ABC"),
        ("7,0110\n2,1100\n5,1011", "725"),
        ("No,bits\n1,0110\n2,1100\n3,1011", "123"),
        (",0,1,2,3\n0,0,1,1,0\n1,1,1,0,0\n2,1,0,1,1", "012"),
        ("Unnamed: 0,a,b,c,d,Class\n0,0,1,1,0,1\n1,1,1,0,0,0\n2,1,0,1,1,1", "101"),
        ("name,pattern\n0011,0110\nNA,1100\n$x$,1011", ["0011", "NA", "$x$"]),
    ],
)
def test_forms_with_labels(text, labels):
    patterns = parse_patterns(text)
    assert (words(patterns), patterns.labels) == (WORDS, list(labels))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n,,\n", "empty"),
        ("name,bits\n", "No bits"),
        ("01x0101\n0110101\n1100101", "'x'"),
        ("0110\n01x0\n1100", "Line 2 .*'x'"),
        ("0110\n1100\n\n01x01", "Line 4"),
        ("name,bits\nA,unknown\nB,0110\nC,1100", "Line 2"),
        ("name,bits,count\nA,0110,\nB,1100,2\nC,1011,3", "Line 2: the weight 'count' is empty"),
        ("name,bits,count\nA,,1\nB,1100,2\nC,1011,3", "Line 2"),
        ("name,bits\nA,110\nB,1100\nC,1011", "Line 2 has 3 bits .* leading zeros"),
        ("0,1,1,0\n1,1,0\n1,0,1,1", "Line 2 has 3 bits where the others have 4"),
        ("0,1,1,0\n1,1,0,0,1\n1,0,1,1", "Line 2 has 5 bits where the others have 4"),
        ("a,b,c\n0,1,1\n1,,0", "Line 3: 'b' is empty"),
        ("b0,b1,b2\n0,1,1\n1,2,0", "line 3, 'b1' is '2'"),
        ("b0,b1,b2\n0,1,\n1,1,", "'b2' is empty"),
        ("0,x,1,1", "'column 2' is 'x'"),
        ("address,data\n0110,1100", "Choose the columns"),
        ("name,bits\nA,-1 1 1\nB,0 1 1", "ambiguous"),
        ('bits,name\n0110,"A\n1100,B', "Line 2 .* quotation"),
        ("bits,count\n0110,-2\n1100,3", "Line 2 has the weight -2"),
        ('bits,count\n0110,"1,200"\n1100,3', "Line 2.*thousands or decimals"),
        ("255,255\n255,255", "give a threshold"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_patterns(text)


def test_columns_that_are_not_binary_need_a_choice():
    data = b"name,hair,eggs,legs,tail,type\ncat,1,0,4,1,1\nhen,0,1,2,1,2\nape,1,0,2,0,1\n"
    for options in ({}, {"threshold": 0.5}):
        with pytest.raises(InputError, match=r"'legs' and 'type'.*Choose the columns"):
            load_patterns(data, **options)
    found = survey(data)
    assert (found.kind, found.bit_columns, found.label) == ("table", ["hair", "eggs", "tail"], "name")
    patterns = load_patterns(data, columns=found.bit_columns)
    assert words(patterns) == ["101", "011", "100"]
    assert "Left out 'legs' and 'type'." in patterns.notes
    with pytest.raises(InputError, match="Line 2: 'legs' is '4'"):
        load_patterns(data, columns=["hair", "eggs", "legs", "tail"])
    chosen = load_patterns(data, columns=[3, 1], label="type", threshold=0.5)
    assert (words(chosen), chosen.labels, chosen.columns) == (["11", "10", "11"], ["1", "2", "1"], ["legs", "hair"])


@pytest.mark.skipif(not ZOO.exists(), reason="the reference data is not here")
def test_zoo():
    with pytest.raises(InputError, match="'legs' and 'type'"):
        load_patterns(ZOO)
    patterns = load_patterns(ZOO, columns=survey(ZOO).bit_columns)
    assert (patterns.bits.shape, patterns.labels[0], words(patterns)[0]) == ((101, 15), "aardvark", "100100111100001")


def test_weights():
    data = b"letter;a;b;Frequency (%)\nE;0;1;12,702\nQ;1;1;0,095\n"
    assert survey(data).weight == "Frequency (%)"
    assert load_patterns(data).weights.tolist() == [12.702, 0.095]
    bare = load_patterns(data, label="", weight="")
    assert (words(bare), bare.labels, bare.weights) == (["01", "11"], [], None)
    assert parse_patterns("a,b,n\n0,1,3\n1,1,0", weight="n").weights.tolist() == [3, 0]


def test_grey_levels_size_and_invert():
    text = "0,200,90,0\n120,0,0,200"
    assert (words(parse_patterns(text)), parse_patterns(text).threshold) == (["0100", "1001"], 100)
    patterns = parse_patterns(text, threshold=50, invert=True, size=(2, 2))
    assert (words(patterns), patterns.threshold, patterns.shape) == (["1001", "0110"], 50, (2, 2))


@pytest.mark.parametrize("class_first", [True, False])
def test_class_beside_a_square_picture_without_a_header(class_first):
    pictures = np.random.default_rng(0).integers(0, 2, (4, 64)) * 250
    pictures[:, [0, -1]] = 0
    parts = [np.array([[7], [0], [1], [3]]), pictures]
    np.savetxt(file := io.BytesIO(), np.hstack(parts if class_first else parts[::-1]), "%d", ",")
    patterns = load_patterns(file.getvalue())
    assert patterns.labels == list("7013")
    assert np.array_equal(patterns.bits, pictures > 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (3, 3)}, "9 bits, but the patterns have 2"),
        ({"size": 2}, "rows, columns"),
        ({"size": (-1, -2)}, "above 0"),
        ({"threshold": float("nan")}, "threshold"),
        ({"columns": ["c"]}, "no column 'c'"),
        ({"columns": []}, "No column"),
        ({"columns": ["a", "b"], "label": "a"}, "twice"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        parse_patterns("a,b\n0,1", **options)


def test_workbooks():
    patterns = load_patterns(xlsx([["Read me"]], [[], [None, "name", "bits"], [None, "=1+1", "0110"]]))
    assert (words(patterns), patterns.labels) == (["0110"], ["=1+1"])
    assert "one of 2" in patterns.notes[0]
    assert words(load_patterns(xlsx([[110], [1100], [1011]], number_format="0000"))) == WORDS
    assert words(load_patterns(xlsx([[True, False], [False, True]]))) == ["10", "01"]
    with pytest.raises(InputError, match="lost digits"):
        load_patterns(xlsx([[10110010101100101]]))


@pytest.mark.parametrize("claim", [b"A1:XFD1048576", b"A1:B2"])
def test_the_size_that_a_sheet_claims_is_ignored(claim):
    assert words(load_patterns(edited_workbook(b"A1:K4", claim), limits=APP_LIMITS)) == EXPECTED["plain.txt"]["bits"]


def test_arrays():
    stack = np.arange(12).reshape(2, 2, 3)
    for stored in (stack, np.asfortranarray(stack), stack.astype(">f4")):
        patterns = load_patterns(npy(stored))
        assert (words(patterns), patterns.shape, patterns.threshold) == (["000000", "111111"], (2, 3), 5.5)
    assert words(load_patterns(npy([True, False]))) == ["10"]
    assert words(load_patterns(npy(WORDS))) == WORDS
    assert survey(npy(stack)).kind == "array"


BAD_FILES = {
    "empty": b"",
    "pickle": pickle.dumps([[0, 1]]),
    "pickled objects": npy(np.array([{}, 1])),
    "1, 2 or 3 dimensions": npy(np.zeros((1, 1, 1, 2))),
    "Value 1 of pattern 0 is nan": npy([0, np.nan]),
    "NPY file is cut short": npy(np.zeros((2, 8))).replace(b"(2, 8), }       ", b"(99999, 4000), }"),
    "picture is damaged": b"GIF89a\1\0\1\0\x80\0\0\xff\xff\xff",
    "a PDF, which cannot be read": b"%PDF-1.4\n1 0 obj\n0 1\n",
    "The file is damaged": b"PK\3\4" + bytes(40),
    "100,000 rows": b"01\n" * 100_001,
    "4,096 bits": b"0" * 4097,
    "limit is 4,096": b"0," * 1_000_000,
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_bad_files(message):
    with pytest.raises(InputError, match=message):
        load_patterns(BAD_FILES[message], limits=APP_LIMITS)


def test_limits_on_bytes_and_cells(tmp_path):
    with pytest.raises(InputError, match="Cannot open"):
        load_patterns(tmp_path / "missing.csv")
    with pytest.raises(InputError, match="limit is 10 bytes"):
        load_patterns(INPUTS / "plain.txt", limits=Limits(file_bytes=10))
    bomb = edited_workbook(b"<sheetData>", b"<sheetData>" + b" " * 2_000_000)
    for data in (bomb, b"0," * 1000 + b"\n0" * 1000):
        with pytest.raises(InputError, match="1,000,000 bytes unpacked"):
            load_patterns(data, limits=Limits(unpacked_bytes=1_000_000))


@pytest.mark.parametrize("name", ["workbook.xlsx", "plus-minus-one.npy", "grey-16-bit.png", "phone-rotated.jpg"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_truncated_files(name, share):
    data = (INPUTS / name).read_bytes()
    with pytest.raises(InputError, match="cut short"):
        load_patterns(data[: int(share * len(data))])


def test_a_large_table_takes_a_small_multiple_of_its_size():
    rng = np.random.default_rng(0)
    grey = rng.integers(1, 256, (1000, 784)) * (rng.random((1000, 784)) < 0.2)
    np.savetxt(file := io.BytesIO(), grey, "%d", ",")
    data = file.getvalue()
    load_patterns(b"0,1")
    tracemalloc.start()
    bits = load_patterns(data).bits
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(bits, grey > 127.5)
    assert peak < 6 * len(data)


def test_a_table_with_more_distinct_cells_than_16_bits_can_number():
    grey = np.random.default_rng(0).random((300, 256))
    np.savetxt(file := io.BytesIO(), grey, "%.7f", ",")
    assert np.array_equal(load_patterns(file.getvalue(), threshold=0.5).bits, grey > 0.5)


def test_the_importer_loads_its_readers_only_when_needed():
    code = "import sys, sdm_core.files.patterns; print({'pandas', 'openpyxl', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=INPUTS.parents[1], text=True).strip() == "set()"


@seeded
@given(
    bits=matrices,
    delimiter=st.sampled_from(",;\t| "),
    coding=st.sampled_from([("0", "1"), ("-1", "+1"), ("−1", "1"), ("FALSE", "TRUE"), ("0.0", "1.0")]),
    encoding=st.sampled_from(["utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.booleans(),
)
def test_any_matrix_survives_any_spelling(bits, delimiter, coding, encoding, newline, header):
    rows = [[f"b{n}" for n in range(bits.shape[1])]] * header + [[coding[bit] for bit in row] for row in bits]
    assert np.array_equal(load_patterns(newline.join(map(delimiter.join, rows)).encode(encoding)).bits, bits)


@seeded
@given(bits=matrices, delimiter=st.sampled_from(",;\t"), joined=st.booleans(), data=st.data())
def test_labels_stay_text(bits, delimiter, joined, data):
    awkward = st.sampled_from(["0011", "=1+1", "<b>x</b>", "$x$", "NA", "1e5", "TRUE", "#1", "Total", "# 2"])
    label = awkward | st.text("ab01 ,;\"'ë=", min_size=1, max_size=6).map(str.strip)
    labels = data.draw(st.lists(label, min_size=len(bits), max_size=len(bits)))
    writer = csv.writer(file := io.StringIO(), delimiter=delimiter)
    writer.writerow(["name", *(["bits"] if joined else [f"b{n}" for n in range(bits.shape[1])])])
    writer.writerows([text, *([format_bits(row)] if joined else row)] for text, row in zip(labels, bits, strict=True))
    patterns = parse_patterns(file.getvalue())
    assert np.array_equal(patterns.bits, bits)
    assert patterns.labels == (labels if any(labels) else [])


@seeded
@given(text=st.text('01,;\t\n -2."x[]#', max_size=30))
def test_any_text_is_read_as_bits_or_refused(text):
    with suppress(InputError):
        bits = parse_patterns(text).bits
        assert bits.ndim == 2
        assert set(bits.ravel()) in ({0}, {1}, {0, 1})


@seeded
@given(name=st.sampled_from(sorted(EXPECTED)), place=st.floats(0, 1), noise=st.binary(min_size=1, max_size=3))
def test_a_corrupted_file_is_read_as_bits_or_refused(name, place, noise):
    data = bytearray((INPUTS / name).read_bytes())
    at = int(place * len(data))
    data[at : at + len(noise)] = noise
    with suppress(InputError):
        assert set(load_patterns(data, limits=APP_LIMITS).bits.ravel()) in ({0}, {1}, {0, 1})


def test_a_first_row_that_happens_to_count_up_is_data():
    assert load_patterns(b"name,fur,eggs,legs\nhen,0,1,2\ncow,1,0,4\n", columns=["fur", "eggs"]).labels == [
        "hen",
        "cow",
    ]


@pytest.mark.parametrize("label", ["Ω", "×", "猫", "Müller", "’s"])
def test_short_files_keep_their_labels(label):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", *(["cp1252"] if label not in "Ω猫" else [])):
        assert load_patterns(f"name,bits\n{label},0110\n".encode(encoding)).labels == [label]


@pytest.mark.parametrize("shape", [(3, 4), (1, 74), (3, 40), (74,)])
@pytest.mark.parametrize("show", [str, repr])
@pytest.mark.parametrize("kind", [int, float, bool, np.uint8])
def test_a_printed_array_keeps_every_bit(shape, show, kind):
    bits = np.random.default_rng(0).integers(0, 2, shape)
    assert np.array_equal(parse_patterns(show(bits.astype(kind))).bits, np.atleast_2d(bits))


def test_an_abridged_array_is_refused_and_a_comment_is_no_header():
    with pytest.raises(InputError, match="in place of some values"):
        parse_patterns(repr(np.zeros((50, 50), int)))
    assert words(parse_patterns("# seed 1\n0 1 1 0\n1 0 0 1\n")) == ["0110", "1001"]
