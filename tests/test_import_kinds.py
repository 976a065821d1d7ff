"""The kinds of file that coursework and public data sets come in. Nothing that could be data goes in silence."""

import gzip
import io
import json
import struct
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from test_import import INPUTS, npy, seeded, words, xlsx

from sdm_core import InputError
from sdm_core.files.patterns import APP_LIMITS, AmbiguousFileError, Limits, load_patterns, parse_patterns, survey

MORE = INPUTS / "more"
EXPECTED = json.loads((MORE / "expected.json").read_text(encoding="utf-8"))
REFUSALS = {
    "missing-votes.data": r"Line 2: 'column 3' is '\?', a missing value",
    "unsaved-formulas.xlsx": "Row 3 .* formulas with no saved results. Open the file in a spreadsheet",
    "weka.arff": "ARFF.* Save it as CSV",
    "json.json": "JSON.* as CSV or NPY",
}
ASKED = {"one-value-a-line.pat": "size", "one-hot-class.data": "columns", "grey-under-word-headings.csv": "columns"}
PICTURES = np.random.default_rng(0).integers(0, 2, (12, 8, 8))
FLAT = PICTURES.reshape(12, -1)


def csv(rows, header=""):
    np.savetxt(file := io.BytesIO(), rows, "%d", ",", header=header, comments="")
    return file.getvalue()


def asks(option, source, **options):
    with pytest.raises(AmbiguousFileError, match=option) as raised:
        load_patterns(source.encode() if isinstance(source, str) else source, **options)
    assert raised.value.option == option
    return raised.value


@pytest.mark.parametrize("name", EXPECTED)
def test_samples(name):
    expected, options = EXPECTED[name], {key: EXPECTED[name].get(key) for key in ("size", "encoding")}
    if name in REFUSALS:
        with pytest.raises(InputError, match=REFUSALS[name]):
            load_patterns(MORE / name)
        return
    if name in ASKED:
        asks(ASKED[name], MORE / name)
        options |= {"size": (4, 3)} if ASKED[name] == "size" else {"columns": survey(MORE / name).bit_columns}
    for source in MORE / name, gzip.compress((MORE / name).read_bytes()):
        patterns = load_patterns(source, **options)
        assert (words(patterns), patterns.labels) == (expected["bits"], expected.get("labels", []))


@seeded
@given(
    shape=st.tuples(st.integers(2, 4), st.integers(3, 9), st.integers(3, 9)),
    marks=st.sampled_from(
        [".#", ".*", "-X", " #", "01", "oX", "-+", ("0 ", "1 "), ("-1 ", " 1 "), ("0,", "1,"), (". ", "# ")]
    ),
    between=st.sampled_from(["blank", "name", "comment", "name and blank", "class", "rule"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    seed=st.integers(0, 99),
)
def test_any_grids_in_any_spelling(shape, marks, between, newline, seed):
    grids, lines = np.random.default_rng(seed).integers(0, 2, shape), []
    grids[:, :, -1], grids[:, 0, 1] = 1, 0
    for number, grid in enumerate(grids):
        name = "ABCD"[number]
        lines += {"name": [name], "comment": [f"# {name}"], "name and blank": ["", f"{name}:", ""]}.get(between, [])
        lines += ["".join(marks[bit] for bit in row).rstrip(",") for row in grid]
        lines += {"blank": [""], "class": [f" {number}"], "rule": ["=" * 20]}.get(between, [])
    patterns = parse_patterns(newline.join(lines))
    assert np.array_equal(patterns.bits, grids.reshape(len(grids), -1))
    assert patterns.shape == shape[1:]
    assert "".join(patterns.labels) == {"blank": "", "rule": "", "class": "0123"}.get(between, "ABCD")[: len(grids)]


def test_grids_in_a_workbook():
    rows = [row for grid in PICTURES[:3].tolist() for row in [*grid, []]]
    assert np.array_equal(load_patterns(xlsx(rows)).bits, FLAT[:3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("###\n.#.\n.#.\n\n#..\n#..\n\n#.#\n#.#\n###", "grid at line 5 has 2 rows, but 3"),
        ("###\n.#.\n.#.\n\n#..\n#.\n###\n\n#.#\n#.#\n###", r"Line 6 is '#\.'"),
        ("### #..\n.#. #..\n.#. ###", "side by side"),
        ("1 1 1\n1 1\n1 1 1", "Line 2 has 2 bits"),
        ("###\n.#.\n.#.\n\n#..\n#,.\n###", "Line 6"),
        ("0111\n0100\n0110\n\n1O01\n1001\n1111\n\n1001\n1001\n0110", "Line 5 is '1O01'"),
    ],
)
def test_a_faulty_grid_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_patterns(text)


def test_blocks_that_could_be_grids_or_rows_are_asked_about():
    text = "0110\n1100\n\n1011\n0001"
    asks("layout", text)
    assert words(parse_patterns(text, layout="rows")) == text.split()
    assert (
        words(parse_patterns(text, layout="grids"))
        == words(parse_patterns(text, size=(2, 4)))
        == ["01101100", "10110001"]
    )


@pytest.mark.parametrize("delimiter", [",", " ", "\n", ""])
def test_a_size_cuts_up_a_long_row_or_gathers_values(delimiter):
    many = np.tile(FLAT, (10, 1))
    patterns = parse_patterns(delimiter.join(map(str, many.ravel())), size=(8, 8), limits=APP_LIMITS)
    assert np.array_equal(patterns.bits, many)
    with pytest.raises(InputError, match="size 7×7"):
        parse_patterns(delimiter.join(map(str, many.ravel())), size=(7, 7))


def test_grids_with_nothing_between_them():
    text = "\n".join("".join(".#"[bit] for bit in row) for row in PICTURES.reshape(-1, 8))
    asks("size", text)
    asks("size", f"8 8 12\n{text}")
    assert np.array_equal(parse_patterns(text, size=(8, 8)).bits, FLAT)
    assert np.array_equal(parse_patterns(f"8x8\n{text}").bits, FLAT)


@pytest.mark.parametrize(
    "text", ["O11O\n1100\n1011", "O,1,1,O\n1,1,0,0\n1,0,1,1", "A,Ol1O\nB,1100\nC,1011", "OllO\n1100\n1011"]
)
def test_a_mistyped_first_row_is_no_header_until_it_is_said_to_be(text):
    asks("header", text)
    assert words(parse_patterns(text, header=True)) == ["1100", "1011"]
    with pytest.raises(InputError, match="ine 1"):
        parse_patterns(text, header=False)


@pytest.mark.parametrize("text", ["O11O\nbits\n1100", "1100\n1011\n\nO11O", "A,1100\nB,1011\n\nC,O11O"])
def test_a_mistyped_row_is_no_title_and_no_remark(text):
    with pytest.raises(InputError, match="O11O"):
        parse_patterns(text)


@pytest.mark.parametrize(
    "text",
    [
        "0,0;1,0;1,0\n1,0;0,0;1,0",
        "0,0\t1,0\t1,0\n1,0\t0,0\t1,0",
        "0,00 1,00 1,00\n1,00 0,00 1,00",
        "N Y Y\nY N Y",
        "f,t,t\nt,f,t",
        "x,y,n\n0,1,1\n1,0,1",
    ],
)
def test_other_spellings_of_bits(text):
    assert words(parse_patterns(text)) == ["011", "101"]


def test_letters_and_answers():
    assert parse_patterns("Y,0,1\nN,1,1").labels == ["Y", "N"]
    mixed = b"fur,eggs,fins,milk\n0,1,1,n\n1,0,0,y\n1,1,0,y"
    asks("columns", mixed)
    assert words(load_patterns(mixed, columns=range(4))) == ["0110", "1001", "1101"]


@pytest.mark.parametrize("text", ["?,?,?,y\nn,y,y,y", "a,b\n0,NA\n1,1", "01?0\n1100", "0 1\n? 1"])
def test_missing_values_are_called_so(text):
    with pytest.raises(InputError, match=r"missing value|'\?'"):
        parse_patterns(text)


def test_one_hot_classes():
    rows = np.hstack([FLAT, np.eye(3, dtype=int)[np.arange(12) % 3]])
    patterns = load_patterns(csv(rows))
    assert np.array_equal(patterns.bits, FLAT)
    assert patterns.labels == list("012") * 4
    named = load_patterns(csv(rows[:, 60:], "a,b,c,d,class_x,class_y,class_z"))
    assert (named.bits.shape, named.labels[:2]) == ((12, 4), ["class_x", "class_y"])
    assert load_patterns(csv(rows), columns=range(67)).bits.shape == (12, 67)


def test_grey_pixels_under_any_headings_are_all_suggested():
    grey = FLAT * np.random.default_rng(0).integers(9, 17, FLAT.shape)
    grey[:, ::13] = 0  # as at a picture's edges
    data = csv(grey, ",".join(row + column for row in "abcdefgh" for column in "stuvwxyz"))
    asks("columns", data)
    assert len(survey(data).bit_columns) == 64


def test_a_class_that_could_be_at_either_end_is_asked_about():
    grey = np.column_stack([FLAT * 16, np.arange(12) % 10])
    asks("columns", csv(grey))
    assert np.array_equal(load_patterns(csv(grey), columns=range(64), label=64).bits, FLAT)


def test_sheets():
    data = xlsx([[0, 1, 1]], [[1, 0], [1, 1]])
    assert "Not read: 'Sheet1'" in load_patterns(data).notes[0]
    assert words(load_patterns(data, sheet="Sheet1")) == words(load_patterns(data, sheet=1)) == ["10", "11"]
    assert asks("sheet", data, sheet="nothing").choices == ("Sheet", "Sheet1")


@pytest.mark.parametrize("number_format", ["00 00", r"00\ 00", '00" "00', "00-00", r"0\-0\-0\-0"])
def test_grouped_zero_formats(number_format):
    assert words(load_patterns(xlsx([[110], [1]], number_format=number_format))) == ["0110", "0001"]


def test_formulas_whose_results_are_only_placeholders():
    book = openpyxl.Workbook()
    book.active.append([0, "=1-A1"])
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(zeroed := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"<v></v>", b"<v />").replace(b"<v />", b"<v>0</v>"))
    for file in plain, zeroed:
        with pytest.raises(InputError, match=r"Row 1 .* no saved results"):
            load_patterns(file.getvalue())


def test_encodings():
    assert "not Unicode" in load_patterns(MORE / "other-code-page.csv").notes[0]
    assert not any("Unicode" in note for note in load_patterns("name,bits\nZoë,01".encode()).notes)
    asks("encoding", japanese := "name,bits\n、猫,01".encode("cp932"))
    assert load_patterns(japanese, encoding="cp932").labels == ["、猫"]
    with pytest.raises(InputError, match="no text encoding called 'zip'"):
        load_patterns(japanese, encoding="zip")


def packed(save, **arrays):
    file = io.BytesIO()
    if save is scipy.io.savemat:
        save(file, arrays)
    else:
        save(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed, scipy.io.savemat])
def test_named_arrays(save):
    patterns = load_patterns(packed(save, x=PICTURES, y=np.arange(12.0), version=np.array(3)))
    assert np.array_equal(patterns.bits, FLAT)
    assert (patterns.labels[:2], patterns.shape) == (["0", "1"], (8, 8))
    two = packed(save, train=FLAT, test=FLAT[:2])
    assert asks("array", two).choices == ("train", "test")
    assert len(load_patterns(two, array="test").bits) == 2


def test_matlab_stacks_pictures_along_the_last_axis():
    assert np.array_equal(load_patterns(packed(scipy.io.savemat, x=np.moveaxis(PICTURES, 0, 2))).bits, FLAT)
    oblong = packed(scipy.io.savemat, x=np.moveaxis(PICTURES[:, :5], 0, 2))
    asks("size", oblong)
    assert np.array_equal(load_patterns(oblong, size=(5, 8)).bits, FLAT[:, :40])


def test_the_limit_on_unpacked_size_holds_for_every_format():
    zeros = np.zeros((1000, 1000), np.uint8)
    scipy.io.savemat(mat := io.BytesIO(), {"x": zeros}, do_compression=True)
    idx = struct.pack(">4B3I", 0, 0, 8, 3, 1000, 10, 100) + zeros.tobytes()
    for data in mat.getvalue(), packed(np.savez_compressed, x=zeros), gzip.compress(idx), gzip.compress(npy(zeros)):
        with pytest.raises(InputError, match="100,000 bytes unpacked"):
            load_patterns(data, limits=Limits(unpacked_bytes=100_000))


def zipped(name):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, "0110")
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(9), "old Excel.*XLSX"),
        (zipped("mimetype"), "OpenDocument.*XLSX"),
        (zipped("a/data.pkl"), "PyTorch.*NPY"),
        (zipped("bits.txt"), "archive.*Unpack"),
        (b"MATLAB 7.3 MAT-file", "7.3.*-v7"),
        (b"II*\0", "TIFF.*PNG"),
        (b"<!DOCTYPE html><p>0110", "HTML.*raw file"),
        (b'<?xml version="1.0"?><svg>', "SVG.*PNG"),
        (struct.pack(">4BI", 0, 0, 8, 1, 2) + b"\1\0", "only labels"),
    ],
    ids=range(9),
)
def test_other_formats_are_refused_by_name(data, message):
    with pytest.raises(InputError, match=message):
        load_patterns(data)


@pytest.mark.parametrize("dtype", [float, np.float32, np.int16, np.uint8])
def test_a_mat_file_of_version_4_is_refused_by_name(dtype):
    scipy.io.savemat(file := io.BytesIO(), {"patterns": np.eye(4, dtype=dtype)}, format="4")
    with pytest.raises(InputError, match=r"version 4.*-v7"):
        load_patterns(file.getvalue())


@pytest.mark.parametrize("text", ["P1 1 1 0\nP2 0 1 1", "BMI 1 1 0\nage 0 1 1", "PAR1 1 1 0\nPAR2 0 1 1"])
def test_a_label_is_not_taken_for_the_mark_of_a_format(text):
    assert words(load_patterns(text.encode())) == ["110", "011"]


@seeded
@given(name=st.sampled_from(sorted(set(EXPECTED) - {"matlab.mat"})), place=st.floats(0, 1), noise=st.binary(max_size=3))
def test_a_corrupted_or_cut_file_is_read_as_bits_or_refused(name, place, noise):
    data = (MORE / name).read_bytes()
    at = int(place * len(data))
    with suppress(InputError):
        bits = load_patterns(data[:at] + noise + (data[at + len(noise) :] if noise else b""), limits=APP_LIMITS).bits
        assert set(bits.ravel()) in ({0}, {1}, {0, 1})


def test_a_damaged_mat_file_is_refused():
    data = bytearray((MORE / "matlab.mat").read_bytes())
    data[184:186] = b"\xff\x7f"  # the type of its numbers
    with pytest.raises(InputError, match="damaged"):
        load_patterns(data)


@pytest.mark.parametrize("between", ["", " "])
def test_a_size_line_over_one_block_is_asked_about(between):
    text = "3 4\n" + "\n".join(between.join(word) for word in ("0110", "1100", "1011"))
    asks("layout", text)
    assert words(parse_patterns(text, layout="rows")) == ["0110", "1100", "1011"]
    assert parse_patterns(text, layout="grids").shape == (3, 4)


@pytest.mark.parametrize("between", ",; ")
def test_blocks_under_a_header_are_a_table_and_under_a_title_grids(between):
    blocks = "011\n110\n111\n\n011\n110\n001"
    table = "\n".join(between.join(line) for line in ["abc", *blocks.split("\n")])
    assert len(parse_patterns(table).bits) == 6
    assert len(parse_patterns(f"Digits{between}drawn{between}today\n{blocks}").bits) == 2


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("A = [-1, 1, 1, -1]\nT = [1, 1,\n     -1, -1]", ["A", "T"]),
        ("A = np.array([[0, 1], [1, 0]])\nT = np.array([[1, 1], [0, 0]])", ["A", "T"]),
        ("A = [0 1; 1 0];\nT = [1 1; 0 0];", ["A", "T"]),
        ("patterns = [[0, 1, 1, 0],\n  [1, 1, 0, 0]]", []),
        ("P = [0 1 1 0; 1 1 0 0];", []),
    ],
)
def test_lists_from_a_program_keep_their_first_and_last_bits(text, labels):
    patterns = parse_patterns(text)
    assert (words(patterns), patterns.labels) == (["0110", "1100"], labels)


def test_bits_in_brackets_are_never_taken_for_labels():
    asks("columns", "A: (0, 1, 1, 0)\nT: (1, 1, 0, 0)")


def test_a_size_reads_patterns_that_stand_in_columns():
    data = packed(scipy.io.savemat, P=FLAT.T)
    asks("size", data)
    assert np.array_equal(load_patterns(data, size=(8, 8)).bits, FLAT)
    assert np.array_equal(load_patterns(data, size=(1, 12)).bits, FLAT.T)


def test_a_size_tells_one_hot_classes_from_pixels():
    patterns = load_patterns(csv(np.hstack([FLAT[:3, :35], np.eye(3)[::-1]])), size=(7, 5))
    assert (patterns.bits.tolist(), patterns.labels) == (FLAT[:3, :35].tolist(), ["2", "1", "0"])
