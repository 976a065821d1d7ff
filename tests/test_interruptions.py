"""Ctrl-C, other threads and awkward installs never leave a memory torn."""

import copy
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from sdm_core import Memory, rules
from sdm_core import memory as memory_module
from sdm_core._engine import kernels, threads
from sdm_core._engine.streams import Stream

WORDS = np.tile(Stream(0, "words").words(2, 64), (140, 1))  # exact counters widen on the way


def make(rule=None):
    return Memory(64, 800, 30, rule=rule)


def assert_holds_whole_words(memory, tmp_path):
    """It is just as if the first so many words had been written, and it can be saved and written on."""
    memory.save(tmp_path / "memory")
    written, expected = memory._counters.clock, make(memory.rule)
    expected.write(WORDS[:written])
    for each in memory, Memory.load(tmp_path / "memory"):
        assert np.array_equal(each.reached(WORDS[:2]), expected.reached(WORDS[:2]))
        assert np.array_equal(each.counters, expected.counters)
    return written


@pytest.mark.parametrize("rule", [rules.Exact(), rules.Leaky()], ids=str)
@pytest.mark.parametrize("worth_a_thread", [1, 10**12], ids=["threads", "one thread"])
def test_ctrl_c_at_any_call_of_a_write(rule, worth_a_thread, monkeypatch, tmp_path):
    monkeypatch.setattr(threads, "worth_a_thread", worth_a_thread)
    monkeypatch.setattr(threads, "count", 2)
    monkeypatch.setattr(memory_module, "_SCRATCH_BYTES", 14_000)  # 140 words at a time
    make(rule).write(WORDS)
    outcomes, usual = set(), signal.signal(signal.SIGINT, signal.default_int_handler)
    for moment in itertools.count():
        memory, calls = make(rule), itertools.count()

        def press(frame, event, argument, moment=moment, calls=calls):
            if (
                frame.f_globals.get("__name__", "").startswith("sdm_core")
                and event != "c_call"
                and next(calls) == moment
            ):
                signal.raise_signal(signal.SIGINT)

        sys.setprofile(press)
        try:
            memory.write(WORDS, allow_empty=True)
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.setprofile(None)
        outcomes.add(assert_holds_whole_words(memory, tmp_path))
    signal.signal(signal.SIGINT, usual)
    assert outcomes == {0, 140, 280}


def test_ctrl_c_during_the_first_compile(monkeypatch, tmp_path, own_rules):
    class Fresh(rules.Leaky):
        pass

    def interrupted(*_):
        raise KeyboardInterrupt

    memory = make(Fresh())
    with monkeypatch.context() as patch:
        patch.setattr(kernels.for_rule(Fresh).vote, "compile", interrupted)
        with pytest.raises(KeyboardInterrupt):
            memory.write(WORDS)
    assert assert_holds_whole_words(memory, tmp_path) == 0


@pytest.mark.parametrize(
    "twin_of", [copy.deepcopy, lambda memory: pickle.loads(pickle.dumps(memory)), lambda memory: memory.without([])]
)
def test_a_copy_made_during_writes_on_another_thread_is_whole(twin_of):
    memory, word, done = Memory(512, 4000, 512), np.ones((3, 512), np.uint8), threading.Event()
    memory.write(word)

    def keep_writing():
        while not done.wait(0.0001):
            memory.write(word)

    (writer := threading.Thread(target=keep_writing)).start()
    try:
        for _ in range(15):
            twin = twin_of(memory)
            assert (twin.counters == twin._counters.clock).all()
    finally:
        done.set()
        writer.join()


def run_python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout


AFTER_THE_MAIN_THREAD = """
import threading
import numpy as np
from sdm_core import Memory

memory, words = Memory(256, 100_000, 105), np.random.default_rng(0).integers(0, 2, (50, 256))
memory.write(words)

def read_later():
    threading.main_thread().join()
    print((memory.read(words) == words).all())

threading.Thread(target=read_later).start()
"""


def test_a_large_read_from_a_thread_that_outlives_the_main_one():
    assert run_python(AFTER_THE_MAIN_THREAD, NUMBA_NUM_THREADS="2") == "True\n"


NOWHERE_TO_WRITE = """
import tempfile

def refuse(*arguments, **options):  # how Numba tries a folder; permissions alone would not stop root
    raise PermissionError

tempfile.TemporaryFile = refuse
from sdm_core import Memory
from sdm_core._engine import packing
print(Memory(4, 3, 4).write("0110"), packing.pack.stats.cache_path)
"""


@pytest.mark.slow
def test_the_library_works_where_nothing_can_be_written():
    assert run_python(NOWHERE_TO_WRITE) == "3 None\n"
