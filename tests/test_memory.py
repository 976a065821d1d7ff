import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import NaiveMemory

from sdm_core import (
    EmptyReadError,
    EmptyWriteError,
    InputError,
    Memory,
    format_bits,
    parse_bits,
    placement,
    rules,
    theory,
)
from sdm_core import memory as memory_module
from sdm_core._engine import threads
from sdm_core._engine.streams import Stream
from sdm_core.datasets import glyphs, kanerva

RULES = [
    *rules.every_rule(),
    rules.Wrapping(bits=2),
    rules.Wrapping(bits=64),
    rules.Clamped(limit=2),
    rules.Leaky(half_life=3),
    rules.Sarsa(step=0.3, target=5, precision=32),
]


@pytest.fixture
def example():
    memory = Memory.from_addresses(kanerva.ADDRESSES, radius=3)
    for address, data in kanerva.WRITES:
        memory.write(address, data)
    return memory


def test_kanervas_worked_example(example):
    assert example.activated("1011001010").tolist() == [1, 4, 9]
    trace = example.trace("0101010110")
    assert trace.rows.tolist() == [2, 7, 9, 10]
    assert trace.sums.tolist() == [-3, -5, -3, 5, 5, 3, -3, 3, -3, 3]
    assert format_bits(trace.output) == format_bits(example.read("0101010110")) == "0001110101"
    assert not trace.ties.any()


@pytest.mark.parametrize("rule", RULES, ids=str)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(data=st.data())
def test_agrees_with_the_naive_memory(rule, data):
    width = data.draw(st.sampled_from([1, 5, 14, 63, 64, 65, 100, 129]))
    data_bits, count = data.draw(st.integers(1, 70)), data.draw(st.integers(1, 100))
    activation = data.draw(
        st.fixed_dictionaries({"radius": st.integers(width // 3, width)})
        | st.fixed_dictionaries({"nearest": st.integers(1, count)})
    )
    random = np.random.default_rng(data.draw(st.integers(0, 1000)))
    rows, pool, cues = (random.integers(0, 2, (n, width)) for n in (count, 4, 6))
    picks = random.integers(0, 4, data.draw(st.integers(1, 15)))
    addresses, words = pool[picks], random.integers(0, 2, (4, data_bits))[picks]
    memory = Memory.from_addresses(rows, data_bits=data_bits, rule=rule, **activation)
    naive = NaiveMemory(rows, data_bits, rule, **activation)
    tolerance = 1e-4 if rule.dtype == np.float32 else 1e-9

    reached = memory.write(addresses, words, allow_empty=True)

    assert reached.tolist() == [naive.write(*pair) for pair in zip(addresses, words, strict=True)]
    assert (memory.addresses == rows).all()
    np.testing.assert_allclose(memory.counters, naive.counters, rtol=tolerance, atol=tolerance)
    np.testing.assert_allclose(memory.sums(cues), [naive.sums(cue) for cue in cues], rtol=tolerance, atol=tolerance)
    assert memory.reached(cues).tolist() == [naive.reached(cue) for cue in cues]
    assert memory.activated(cues[0]).tolist() == naive.activated(cues[0])
    assert memory.trace(cues[0]).distances.tolist() == naive.distances(cues[0])
    weights = random.normal(size=(2, count))
    np.testing.assert_allclose(memory.weighted_sums(weights), weights @ naive.counters, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("activation", [{"radius": 44}, {"nearest": 150}], ids=str)
def test_a_batch_equals_single_writes_at_any_thread_count(rule, activation, monkeypatch):
    words = np.tile(Stream(0, "words").words(3, 100), (150, 1))
    weights = Stream(0, "weights").uniform(3001)
    single = Memory(100, 3001, rule=rule, **activation)
    reached = [single.write(word) for word in words]
    expected = single.sums(words[:9]), single.weighted_sums(weights)
    monkeypatch.setattr(threads, "worth_a_thread", 1)
    monkeypatch.setattr(memory_module, "_SCRATCH_BYTES", 50_000)
    for count in 1, 2, 7:
        monkeypatch.setattr(threads, "count", count)
        batch = Memory(100, 3001, rule=rule, **activation)
        assert batch.write(words).tolist() == reached
        assert np.array_equal(batch.counters, single.counters)
        assert np.array_equal(batch.sums(words[:9]), expected[0])
        assert np.array_equal(batch.weighted_sums(weights), expected[1])


def test_the_default_rule_never_wraps():
    memory = Memory(8, 5, radius=8)
    for total in 127, 128, 32_767, 32_768, 70_000:
        memory.write(np.tile([1, 0] * 4, (total - memory.counters[0, 0], 1)))
        assert memory.counters[3].tolist() == [total, -total] * 4
        assert memory.sums("00000000")[0] == 5 * total


def test_writers_on_several_threads_lose_nothing():
    words, shared, alone = Stream(0, "words").words(400, 64), Memory(64, 2000, 26), Memory(64, 2000, 26)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shared.write, words))
    alone.write(words)
    assert np.array_equal(shared.counters, alone.counters)


@pytest.mark.parametrize(
    "cue",
    [
        "01010 10110",
        "[0, 1, 0, 1, 0, 1, 0, 1, 1, 0]",
        "−1 +1 −1 +1 −1 +1 −1 +1 +1 −1\n",
        [0, 1, 0, 1, 0, 1, 0, 1, 1, 0],
        parse_bits("0101010110") > 0,
        parse_bits("0101010110") * 2.0 - 1,
        parse_bits("0110101010")[::-1],
    ],
)
def test_every_coding_of_a_word_reads_alike(example, cue):
    output = example.read(cue)
    assert (output.dtype, format_bits(output)) == (np.uint8, "0001110101")


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("010101011", "9 bits, but 10"),
        ("01010x0110", "Character 6 is 'x'"),
        ("", "no bits"),
        (["0101010110", "0101"], "same number of bits"),
        ([0, 1, 0, 1, 0, 1, 0, 1, 1, np.nan], "Bit 9 of the address is NaN"),
        ([0, 1, 0, 1, 0, 1, 0, 1, 1, -1], "mixes 0 and -1"),
        ([0, 1, 0, 1, 0, 1, 0, 1, 1, 256], "is 256"),
        ([0, 1, 0, 1, 0, 1, 0, 1, 1, 0.5], "is 0.5"),
        (np.array([255] * 5 + [1] * 5, np.uint8), "is 255"),
        (np.zeros((2, 2, 10)), "not 3-D"),
        (None, "bit string"),
        (["0101010110", "0000000001", "0000100000"], "0000000001 .index 1; 2 of 3"),
    ],
)
def test_a_bad_write_names_its_cause_and_changes_nothing(example, address, message):
    before = example.counters
    with pytest.raises(InputError, match=message):
        example.write(address, radius=2)
    assert np.array_equal(example.counters, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"radius": 11}, "radius must be a whole number from 0 to 10"),
        ({"radius": 2.5}, "radius"),
        ({"radius": 3, "nearest": 2}, "not both"),
        ({"nearest": 13}, "nearest"),
        ({"locations": 0}, "locations"),
        ({"seed": -1}, "seed"),
        ({"rule": rules.Exact}, "rule must be one of"),
        ({"address_bits": 10_000, "locations": 10**9}, "would fit"),
    ],
)
def test_impossible_settings_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Memory(**{"address_bits": 10, "locations": 12, **arguments})


def test_empty_reads_and_writes_are_told_from_ties():
    memory = Memory.from_addresses(["0000", "1111"], radius=1)
    with pytest.raises(EmptyWriteError, match="0011"):
        memory.write("0011")
    assert memory.write("0011", allow_empty=True) == 0
    memory.write(["0000", "0001"])
    with pytest.raises(EmptyReadError, match="1111"):
        memory.read(["0000", "1111"])
    assert memory.sums("1111").tolist() == [0, 0, 0, 0]
    assert memory.trace("1111").output is None
    assert not memory.trace("1111").ties.any()
    assert memory.trace("0000").ties.tolist() == [False, False, False, True]
    assert format_bits(memory.read("0000")) == "0001"


def test_a_late_location_is_found_by_the_check_before_a_batch():
    rows = np.zeros((5000, 12), np.uint8)
    rows[-1] = 1
    assert Memory.from_addresses(rows, radius=0).write(["1" * 12, "0" * 12]).tolist() == [1, 4999]


def test_recall_follows_single_reads_to_a_fixed_point():
    memory, words = Memory(256, 2000, 111), Stream(0, "words").words(20, 256)
    memory.write(words)
    cues = Stream(0, "noise").flip(words[:5], 20)
    recall = memory.recall(cues[0])
    assert recall.converged
    assert np.array_equal(recall.trajectory[0], cues[0])
    assert np.array_equal(recall.trajectory[1:], memory.read(recall.trajectory[:-1]))
    assert np.array_equal(memory.recall(cues).output, words[:5])
    assert not memory.recall(cues[0], steps=1).converged
    with pytest.raises(EmptyReadError):
        memory.recall(cues[0], radius=0)
    lost = memory.recall(cues[0], radius=0, allow_empty=True)
    assert (lost.empty, lost.converged) == (True, False)


def test_damage_removes_rows_from_a_copy(example):
    before = example.counters
    damaged = example.without([2, 9])
    assert np.array_equal(damaged.counters, np.delete(before, [2, 9], axis=0))
    assert np.array_equal(damaged.addresses, np.delete(example.addresses, [2, 9], axis=0))
    damaged.write("0101010110")
    assert np.array_equal(example.counters, before)


def test_copies_are_independent(example):
    for twin in copy.deepcopy(example), pickle.loads(pickle.dumps(example)):
        twin.write(*kanerva.WRITES[1])
        assert (twin.sums("0101010110")[0], example.sums("0101010110")[0]) == (-7, -3)


def test_the_default_radius_is_the_smallest_with_the_best_probability():
    radius = Memory(1000, 10**6).radius
    assert theory.activation_probability(1000, radius - 1) < 0.000368 <= theory.activation_probability(1000, radius)


def test_locations_depend_on_the_seed_alone():
    rows = Memory(70, 50, seed=3).addresses
    assert np.array_equal(rows, Memory(70, 90, seed=3, rule=rules.Sarsa()).addresses[:50])
    assert np.array_equal(rows, placement.uniform(70, 50, seed=3))
    assert not np.array_equal(rows, Memory(70, 50, seed=4).addresses)


def test_placements():
    assert [format_bits(row) for row in placement.whole_space(2)] == ["00", "01", "10", "11"]
    for width, count in (6, 64), (12, 300):
        assert len(np.unique(placement.uniform(width, count, distinct=True), axis=0)) == count
    patterns = Stream(0, "words").words(4, 300)
    rows = placement.near(patterns, 400)
    distances = (rows[:, None] != patterns).sum(axis=2)
    assert len(np.unique(rows, axis=0)) == 400
    assert np.bincount(distances.argmin(axis=1)).tolist() == [100] * 4
    assert distances.min(axis=1).mean() == pytest.approx(30, abs=4 * (300 * 0.09 / 400) ** 0.5)
    with pytest.raises(InputError, match="distinct"):
        placement.near(["000"], 9)
    assert len(placement.near(["000"], 9, allow_fewer=True)) <= 8


def test_noise_flips_exactly_as_many_bits_as_asked():
    counts = np.array([0, 1, 17, 40])
    assert Stream(0, "noise").flip(np.zeros((4, 40), np.uint8), counts).sum(axis=1).tolist() == counts.tolist()


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.slow
def test_kanervas_full_memory_fits_in_one_and_a_half_gigabytes():
    output = run_python("""
from sdm_core import Memory
from sdm_core._engine.streams import Stream
memory, words = Memory(1000, 10**6, 451), Stream(0, "words").words(10_000, 1000)
memory.write(words)
print((memory.read(words[:50]) == words[:50]).all(), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
""")
    recalled, peak = output.split()
    assert recalled == "True"
    assert int(peak) * 1024 < 1.5e9


def test_the_library_loads_neither_streamlit_nor_plotly():
    assert run_python("import sdm_core, sys; print({'streamlit', 'plotly'} & set(sys.modules))") == "set()\n"


def test_an_empty_batch_is_no_write(example):
    assert example.write(np.zeros((0, 10))).tolist() == example.read(np.zeros((0, 10))).tolist() == []


def real_patterns(kind):
    random = np.random.default_rng(7)
    made_up = {
        "sparse": random.random((60, 500)) < 0.05,
        "one family": (random.random(800) < 0.5) ^ (random.random((30, 800)) < 0.1),
        "random": random.random((150, 128)) < 0.5,
        "stripes": np.array([np.arange(300) // period % 2 for period in range(2, 14)]),
    }
    return made_up[kind].astype(np.uint8) if kind in made_up else glyphs.load(kind)


@pytest.mark.parametrize("kind", ["digits", "letters", "shapes", "sparse", "one family", "random", "stripes"])
@pytest.mark.parametrize("rows_each", [15, 300, None])
def test_locations_near_patterns_recall_them_by_default(kind, rows_each):
    patterns = real_patterns(kind)
    if rows_each:
        memory = Memory.from_addresses(placement.near(patterns, rows_each * len(patterns)))
    else:
        memory = Memory.for_patterns(patterns)
    memory.write(patterns)
    assert np.array_equal(memory.read(patterns), patterns)
    copies = np.tile(patterns, (4, 1))
    cues = Stream(0, "noise").flip(copies, patterns.shape[1] * 15 // 100)
    assert memory.recall(cues, allow_empty=True).found(copies).mean() >= 0.95


@pytest.mark.parametrize("width", [1, 3, 8, 14, 256])
def test_uniform_addresses_keep_the_default_radius(width):
    for count in 1, 2, 12, 32, 100, 2000:
        for seed in range(10):
            given = Memory.from_addresses(placement.uniform(width, count, seed))
            assert given.activation == Memory(width, count).activation
    if width < 20:
        for rows in placement.whole_space(width), placement.uniform(width, 2 ** (width - 1), distinct=True):
            assert Memory.from_addresses(rows).activation == Memory(width, len(rows)).activation


def test_for_patterns_is_empty_and_holds_its_rows_to_half_a_share():
    digits = glyphs.load("digits")
    memory = Memory.for_patterns(digits, 200, nearest=30, flip=0.2, data_bits=3, rule=rules.Clamped(), seed=4)
    assert (memory.nearest, memory.data_bits, memory.rule) == (10, 3, rules.Clamped())
    assert np.array_equal(memory.addresses, placement.near(digits, 200, 0.2, seed=4))
    assert not memory.counters.any()
    assert Memory.for_patterns(digits, nearest=30).nearest == 30
    assert Memory.for_patterns(["000", "111"]).locations == 8


@pytest.mark.parametrize("wrong", [{"nearest": 0}, {"nearest": "3"}, {"locations": 0}, {"flip": 2}, {"patterns": []}])
def test_for_patterns_refuses_nonsense(wrong):
    with pytest.raises(InputError):
        Memory.for_patterns(**({"patterns": ["0110"]} | wrong))
