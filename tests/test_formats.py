"""Saved memories, saved work and links: round trips, refusals, and the samples that every release must open."""

import base64
import csv
import io
import json
import pickle
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdm_core import InputError, Memory, rules
from sdm_core._engine.streams import Stream
from sdm_core.experiments import letter_cue, machine, overflow, pictures
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer import exports, links, saved_work
from sdm_core.explorer.catalogue import VIEWS, view_name

SAMPLES = Path(__file__).parent / "samples"
LABELS = ["0011", "=1+1", "<b>x</b>", "$x$", "Zoë 日本", "'\"\\\n&#", "1E5"]
quick = settings(max_examples=60, derandomize=True, deadline=None)


@pytest.mark.parametrize("rule", [*rules.every_rule(), rules.Wrapping(bits=64), rules.Leaky(precision=32)], ids=str)
@pytest.mark.parametrize("activation", [{"radius": 30}, {"nearest": 9}], ids=str)
def test_writing_on_after_a_load_equals_never_having_saved(rule, activation, tmp_path):
    addresses, data = (np.tile(Stream(0, "words").words(5, width), (140, 1)) for width in (70, 33))
    memory = Memory(70, 300, data_bits=33, rule=rule, **activation)
    memory.write(addresses, data)
    memory.save(tmp_path / "memory")
    loaded, weights = Memory.load(tmp_path / "memory"), Stream(0, "weights").uniform(300)
    for each in memory, loaded:
        each.write(1 - addresses[:7], data[:7])
        each.write(addresses[:7], data[1:8])
    assert repr(loaded) == repr(memory)
    assert np.array_equal(loaded.addresses, memory.addresses)
    assert np.array_equal(loaded.counters, memory.counters)
    assert np.array_equal(loaded.weighted_sums(weights), memory.weighted_sums(weights))


def test_an_unwritten_memory_round_trips(tmp_path):
    Memory(8, 4, 8).save(tmp_path / "memory")
    assert Memory.load(tmp_path / "memory").reached("0" * 8) == 0


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fail(file, **_):
        file.write(b"half")
        raise OSError("disk full")

    (tmp_path / "memory").write_text("earlier")
    monkeypatch.setattr(np, "savez", fail)
    with pytest.raises(OSError, match="disk full"):
        Memory(8, 4).save(tmp_path / "memory")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def altered(save=np.savez, header=None, **arrays):
    with np.load(SAMPLES / "v1/memory-Exact.npz") as sample:
        contents = dict(sample) | arrays
    contents["header"] = json.dumps(json.loads(contents["header"].item()) | (header or {}))
    save(file := io.BytesIO(), **contents)
    return file.getvalue()


def lying_header():
    np.lib.format.write_array_header_1_0(
        lie := io.BytesIO(), {"descr": "<u8", "fortran_order": False, "shape": (10**15,)}
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("header.npy", lie.getvalue())
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a saved memory"),
        (lambda: altered()[:-40], "damaged"),
        (lambda: pickle.dumps(Memory(8, 4)), "not a saved memory"),
        (lambda: altered(values=np.array([{}])), "allow_pickle"),
        (lambda: altered(header={"version": 2}), "version 2"),
        (lambda: altered(header={"radius": 99}), "radius"),
        (lambda: altered(rows=np.arange(6) + 100), "do not agree"),
        (lambda: altered(np.savez_compressed, values=np.zeros(10**7)), "unpacks to more"),
        (lying_header, "damaged"),
    ],
)
def test_bad_memory_files_are_refused(make, message, tmp_path):
    (tmp_path / "bad").write_bytes(make())
    with pytest.raises(InputError, match=message):
        Memory.load(tmp_path / "bad")


@st.composite
def some_settings(draw):
    floats = st.floats(0.001, 0.999)
    rule = draw(st.builds(rules.Sarsa, step=floats) | st.builds(rules.Wrapping, bits=st.integers(2, 64)))
    shape = draw(st.tuples(st.integers(1, 9), st.integers(2, 9)))
    labels = draw(st.lists(st.text(max_size=9) | st.sampled_from(LABELS), min_size=1, max_size=5))
    own = PatternSet.of(Stream(draw(st.integers(0, 99)), "own").words(len(labels), shape[0] * shape[1]), labels, shape)
    return draw(
        st.sampled_from(
            [
                machine.Settings(rule=rule).after_write(3).after_patterns(own).after_random_words(4).changed(bit=1),
                overflow.Settings(rules=(rule,), bias=draw(floats), typed="1 0 1"),
                pictures.Settings(seed=draw(st.integers(0, 2**32 - 1))).with_imported(own),
                letter_cue.Settings(text=draw(st.text(max_size=400) | st.sampled_from(["", "null", "007"]))).with_own(
                    own
                ),
            ]
        )
    )


@quick
@given(some_settings())
def test_links_and_files_round_trip(original):
    assert links.open_link(links.link(original)) == original
    assert saved_work.loads(saved_work.dumps([original], "machine").encode()).views == {view_name(original): original}


@pytest.mark.parametrize("view", VIEWS)
def test_a_link_spells_out_every_setting(view):
    default = VIEWS[view].settings()
    names = {pair.partition("=")[0].removesuffix(".z") for pair in links.query(default).split("&")}
    assert names == {"v", "view", "end", *type(default).model_fields}
    for added in "&utm_source=mail", "&authuser=0", ".", ").", "&seed=9":
        assert links.open_link(links.link(default) + added) == default
    assert links.open_link("/?" + "&".join(sorted(links.query(default).split("&")))) == default


def test_large_work_has_no_link():
    large = pictures.Settings().with_imported(PatternSet.of(Stream(0, "own").words(500, 256)))
    with pytest.raises(InputError, match="too large for a link"):
        links.link(large)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("radius=banana", "radius: .*'banana'"),
        ("radius=300", "radius: .*at most 256"),
        ("radius=NaN", "radius"),
        ("address_bits=1e400", "address_bits"),
        ("raduis=3", "raduis: is not a setting"),
        ("v=2", "version '2'"),
        ("v=1&view=geometry&radius=11", "cut short"),
        ("address_bits=" + "9" * 400, "address_bits"),
        ("view=os", "no view"),
        ("view=overflow&rules=[{%22name%22:%22Sarsa%22,%22step%22:7}]", "rules.step: .* 1, not 7"),
        ("view=overflow&rules.z=eJyLrl", "rules: .*cut short"),
        (
            "view=letters&text.z=" + base64.urlsafe_b64encode(zlib.compress(b"a" * 3 * 10**6)).decode(),
            "text: .*unpacks to more",
        ),
        ("seed=" + "[" * 5000, "seed"),
        ("seed=" + "1" * 7000, "longer than the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_link_is_refused_by_name(query, message):
    with pytest.raises(InputError, match=message):
        links.open_link(f"http://localhost/geometry?{query}")


GOOD = saved_work.dumps([machine.Settings()], "machine")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (GOOD[:-30], "cut short"),
        (pickle.dumps({}), "not saved work"),
        ("[1]", "not work"),
        ("[" * 10**5, "not saved work"),
        (GOOD.replace('"version": 1', '"version": 2'), "version 2"),
        (GOOD.replace('"radius":3', '"radius":30'), "machine.*radius"),
        (b" " * (saved_work.MAX_BYTES + 1), "larger than the limit"),
    ],
    ids=range(8),
)
def test_bad_work_files_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        saved_work.loads(data)


def test_work_that_an_editor_saved_again_still_opens():
    for encoding in "utf-8-sig", "utf-16":
        assert saved_work.loads(GOOD.replace("\n", "\r\n").encode(encoding)).views["machine"] == machine.Settings()


def test_labels_stay_text_in_a_spreadsheet():
    data = exports.table_csv(pd.DataFrame({"label": [*LABELS, "7"], "value": -1.5}))
    _, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert [row[0] for row in rows] == ["'0011", "'=1+1", *LABELS[2:6], "'1E5", "7"]
    assert {row[1] for row in rows} == {"-1.5"}


@pytest.mark.parametrize("release", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_the_samples_of_every_format_version_open_whole(release):
    """This also pins what each seed gives: an old link has to show the same numbers."""
    expected = json.loads((release / "expected.json").read_text("utf-8"))
    for name, sums in expected["sums"].items():
        assert Memory.load(release / name).sums("0101010110") == pytest.approx(sums)
    saved = saved_work.loads((release / "work.json").read_bytes()).views
    opened = [links.open_link(line) for line in (release / "links.txt").read_text().split()]
    assert {view_name(each): each for each in opened} == saved
    for view, totals in expected["column totals"].items():
        table = VIEWS[view].run(saved[view]).table()
        assert table[list(totals)].sum().to_dict() == pytest.approx(totals, rel=1e-6)


def test_a_stored_weight_that_is_now_ambiguous_opens_as_it_was_read():
    stored = letter_cue.Settings(prior="edited", edits="F=1.000 P=500")
    link, file = (
        links.link(stored).replace("1.000", "1%2C000"),
        saved_work.dumps([stored], "letter_cue").replace("1.000", "1,000"),
    )
    assert links.open_link(link) == saved_work.loads(file).views["letter_cue"] == stored
