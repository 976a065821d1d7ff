"""Serving while the compiler works: a job's wait is named, and is not counted against it."""

import asyncio
import gc
import sys
import threading
import time
from types import SimpleNamespace

import pytest
from numba.core.compiler_lock import global_compiler_lock

from sdm_core._engine import waiting
from sdm_core._engine.compiler import kernel
from sdm_core.explorer import jobs, warm_up
from sdm_core.ui import running, server

WAIT = 60


def until(is_so):
    deadline = time.monotonic() + WAIT
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_job_says_that_it_waits_for_the_compiler_and_then_that_it_runs():
    compiled, go = threading.Event(), threading.Event()

    def run(progress):
        kernel(lambda: 1, cache=False)()
        compiled.set()
        go.wait(WAIT)
        return SimpleNamespace(nbytes=1)

    with global_compiler_lock:  # as when the warm-up is compiling something else
        job = jobs.Jobs(100).submit("key", 1, run, "visitor")
        until(lambda: "Compiling" in running._state_of(job)[1])
    assert compiled.wait(WAIT)
    assert "Running" in running._state_of(job)[1]
    go.set()


def test_time_in_the_compiler_does_not_count_against_a_job(monkeypatch):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr(time, "thread_time", lambda: clock.seconds)

    def run(progress):
        with global_compiler_lock, global_compiler_lock:
            clock.seconds += 10 * jobs.LONGEST_SECONDS
        progress(0.01)
        clock.seconds += 0.125
        return SimpleNamespace(nbytes=1, seconds=waiting.working_time())

    assert jobs.Jobs(100).submit("key", 1, run, "visitor").future.result(WAIT).seconds == 0.125


def test_importing_scikit_learn_is_a_wait_even_if_it_fails(monkeypatch):
    seen = []

    def fail(module):
        seen.append(waiting.is_waiting(threading.current_thread()))
        raise ImportError(module)

    monkeypatch.setattr(waiting, "import_module", fail)
    with pytest.raises(ImportError, match="sklearn"):
        waiting.import_scikit_learn.__wrapped__()
    assert seen == [True]
    assert not waiting.is_waiting(threading.current_thread())


@pytest.mark.parametrize(("busy_looks", "looks"), [(0, 1), (3, 4), (1000, warm_up._MOST_LOOKS)])
def test_the_warm_up_gives_way_to_visitors_but_not_for_ever(busy_looks, looks, monkeypatch):
    rests, own = [], []
    clocks = SimpleNamespace(thread_time=lambda: len(own), process_time=lambda: min(len(rests), busy_looks))
    monkeypatch.setattr(warm_up, "time", clocks)
    monkeypatch.setattr(warm_up, "steps", lambda: [lambda: own.append("a second"), lambda: None])
    warm_up.warm_up(SimpleNamespace(is_set=lambda: False, wait=rests.append))
    assert len(rests) == looks


def test_the_server_serves_before_the_warm_up_ends_and_stops_it_on_leaving(monkeypatch):
    began, events = threading.Event(), []

    def slow_warm_up(stop):
        began.set()
        events.append("stopped" if stop.wait(WAIT) else "never stopped")

    async def serve():
        async with server.lifespan(None):
            assert await asyncio.to_thread(began.wait, WAIT)
            events.append("serving")

    monkeypatch.setattr(server, "warm_up", slow_warm_up)
    for owner, name in (server, "announce"), (server, "threadpool_limits"), (sys, "setswitchinterval"), (gc, "freeze"):
        monkeypatch.setattr(owner, name, lambda *_: None)
    asyncio.run(serve())
    assert events == ["serving", "stopped"]
