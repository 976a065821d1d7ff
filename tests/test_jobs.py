"""The server's budget. Jobs here wait on events, so that nothing depends on how fast the machine is."""

import threading
import time
import tracemalloc
import weakref
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass

import pytest

from sdm_core import Memory, rules
from sdm_core.errors import InputError
from sdm_core.experiments import machine, overflow
from sdm_core.explorer import jobs, result_cache
from sdm_core.explorer.budget import JOBS, check_budget, key_of
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.explorer.jobs import Jobs

WAIT = 30


@dataclass
class Result:
    nbytes: int


def sized(nbytes):
    return lambda progress: Result(nbytes)


class Held:
    """Work that keeps reporting progress until it is let go."""

    def __init__(self):
        self.started, self.go, self.calls = threading.Event(), threading.Event(), 0

    def __call__(self, progress):
        self.calls += 1
        self.started.set()
        while not self.go.wait(0.005):
            progress(0.5)
        return Result(1)


def test_visitors_who_ask_alike_share_one_run_and_its_result():
    server, run = Jobs(100), Held()
    asked = [server.submit("key", 60, run, visitor) for visitor in range(30)]
    run.go.set()
    results = [job.future.result(WAIT) for job in asked] + [server.submit("key", 60, run, "late").future.result(WAIT)]
    assert run.calls == 1
    assert len(set(map(id, results))) == 1


def test_a_job_waits_for_room_while_small_ones_pass():
    server, first, second = Jobs(100), Held(), Held()
    server.submit("first", 60, first, "a")
    first.started.wait(WAIT)
    waiting = server.submit("second", 60, second, "b")
    server.submit("small", 10, sized(1), "c").future.result(WAIT)
    assert not second.started.is_set()
    first.go.set()
    second.go.set()
    assert waiting.future.result(WAIT).nbytes == 1


def test_long_jobs_take_turns(monkeypatch):
    monkeypatch.setattr(jobs, "QUICK_SECONDS", 0)
    monkeypatch.setattr(jobs, "TURN_SECONDS", 0)
    server, running, overlaps = Jobs(100, long_jobs=1), [], []

    def run(progress):
        for _ in range(20):
            progress(0.5)
            running.append(None)
            threading.Event().wait(0.001)
            overlaps.append(len(running))
            running.pop()
        return Result(1)

    for job in [server.submit(key, 1, run, key) for key in range(3)]:
        job.future.result(WAIT)
    assert overlaps == [1] * 60


@pytest.fixture
def patient(monkeypatch):
    """No job is dropped because the test is slow to ask again."""
    monkeypatch.setattr(jobs, "PATIENCE_SECONDS", WAIT)


@pytest.fixture
def clock(monkeypatch):
    """Each thread's processor time is what its job says: ``clock.now += seconds``."""

    class Clock(threading.local):
        now = 0.0

    fake = Clock()
    monkeypatch.setattr(jobs, "working_time", lambda: fake.now)
    return fake


def until(holds):
    for _ in range(200 * WAIT):
        if holds():
            return
        time.sleep(0.005)
    pytest.fail("It never came to hold.")


def started(server, key, needs):
    run = Held()
    server.submit(key, needs, run, key)
    assert run.started.wait(WAIT)
    return run


def queued(server, key, needs):
    job = server.submit(key, needs, sized(1), key)
    until(lambda: job.queued or job.future.done())
    assert not job.future.done()
    return job


def test_a_small_job_has_room_beside_the_largest_and_its_queue(patient):
    server = Jobs(1000)
    largest, waiting = started(server, "largest", server.largest), queued(server, "next", server.largest)
    for key in range(5):
        server.submit(key, 40, sized(30), "a").future.result(WAIT)
        assert server.bytes_in_use <= 1000
    largest.go.set()
    waiting.future.result(WAIT)
    with pytest.raises(InputError, match="the server allows 950"):
        server.submit("too large", 951, sized(1), "a")


def test_every_view_opens_as_a_small_job_and_the_million_fits():
    for view in VIEWS.values():
        assert check_budget(view.settings(**view.opens_on)) <= jobs.SMALL * JOBS.budget, view.name
    for radius in 451, 500:
        assert check_budget(machine.random_memory(1000, 10**6, radius, 20)) > JOBS.budget / 2


def test_later_jobs_cannot_starve_a_large_one(patient):
    server = Jobs(1000)
    first, large = started(server, "first", 300), queued(server, "large", 800)
    harmless, later = started(server, "harmless", 100), queued(server, "later", 100)
    first.go.set()
    large.future.result(WAIT)
    later.future.result(WAIT)
    harmless.go.set()


def test_a_short_job_never_waits_for_a_long_ones_turn(patient, clock):
    server, has_turn, go = Jobs(1000, long_jobs=1), threading.Event(), threading.Event()

    def long(progress):
        clock.now += 10
        progress(0.5)
        has_turn.set()
        go.wait(2 * WAIT)

    def short(progress):
        for _ in range(3):
            clock.now += 0.6
            progress(0.5)
        return Result(1)

    server.submit("long", 1, long, "a")
    has_turn.wait(WAIT)
    server.submit("short", 1, short, "b").future.result(WAIT)
    go.set()


def test_an_evicted_result_counts_and_is_shared_while_it_is_in_use(patient):
    server = Jobs(1000)
    in_use = server.submit("built", 600, sized(600), "a").future.result(WAIT)
    waiting = queued(server, "another", 900)
    assert server.bytes_in_use == 600
    assert server.submit("built", 600, sized(600), "a").future.result(0) is in_use
    server.submit("a look at it", 300, sized(1), "a").future.result(WAIT)  # which the waiting job must let pass
    del in_use
    waiting.future.result(WAIT)


def test_an_idle_tab_keeps_no_result_alive_through_its_job(patient):
    server = Jobs(1000)
    kept_by_a_tab = server.submit("built", 600, sized(600), "a")
    result = weakref.ref(kept_by_a_tab.future.result(WAIT))
    kept_by_a_tab.leave("a")
    server.submit("another", 600, sized(1), "b").future.result(WAIT)
    assert result() is None
    with pytest.raises(CancelledError):
        kept_by_a_tab.future.result(0)


def test_a_job_is_refused_if_the_room_is_never_let_go(patient, monkeypatch):
    monkeypatch.setattr(jobs, "STALL_SECONDS", 0)
    server = Jobs(1000)
    in_use = server.submit("built", 600, sized(600), "a").future.result(WAIT)
    with pytest.raises(InputError, match="too busy"):
        server.submit("another", 600, sized(1), "b").future.result(WAIT)
    assert server.bytes_in_use == in_use.nbytes


@pytest.mark.parametrize("done", [0, 0.001, 1])
def test_only_the_time_spent_ends_a_job_whatever_share_it_reports(done, clock):
    def taking(seconds):
        def run(progress):
            for _ in range(seconds):
                clock.now += 1
                progress(done)
            return Result(1)

        return run

    server = Jobs(100)
    for key in range(2):  # the second has the first one's thread, but not its time
        assert server.submit(key, 1, taking(119), "a").future.result(WAIT) == Result(1)
    with pytest.raises(jobs.TooLongError):
        server.submit("longer", 1, taking(121), "a").future.result(WAIT)


def test_jobs_in_a_row_share_one_thread():
    server, threads = Jobs(100), set()
    for key in range(20):
        server.submit(key, 1, lambda _: threads.add(threading.current_thread()), "a").future.result(WAIT)
    assert len(threads) == 1


def test_a_job_that_nobody_wants_is_dropped_and_frees_its_room():
    server = Jobs(100)
    job = server.submit("key", 90, Held(), "a")
    job.leave("a")
    with pytest.raises(CancelledError):
        job.future.result(WAIT)
    assert server.bytes_in_use == 0


def test_the_cache_is_bounded_in_bytes_and_in_entries():
    for size, most in (30, 100), (1, result_cache.MOST_CACHED):
        server = Jobs(100)
        for key in range(200):
            server.submit(key, size, sized(size), "a").future.result(WAIT)
        assert 0 < server.bytes_in_use <= most


def test_rules_with_equal_numbers_have_different_keys():
    same_numbers = rules.Wrapping(bits=8), rules.Clamped(limit=8)
    assert len({key_of(overflow.Settings(rules=(rule,))) for rule in same_numbers}) == 2


def test_the_million_in_floats_is_refused_with_a_size_that_fits():
    million = machine.random_memory(1000, 10**6, 451, 20)
    assert check_budget(million.recipe()) <= JOBS.largest
    with pytest.raises(ValueError, match=r"needs 8\.2 GB.*With [\d,]+ locations") as refusal:
        check_budget(million.changed(rule=rules.Sarsa()).recipe())
    size = int(str(refusal.value).split("With ")[1].split()[0].replace(",", ""))
    assert JOBS.largest / 2 < check_budget(million.changed(rule=rules.Sarsa(), locations=size).recipe())


def test_a_shared_result_cannot_be_changed():
    result = overflow.run(overflow.Settings())
    table = result.table()
    table.loc[0, "value"] = 99
    assert result.table().value[0] == 0
    with pytest.raises(ValueError, match="read-only"):
        result.wrong[0] = True


LARGE = {
    "votes": 10**6,
    "words": 20_000,
    "letters": 10**6,
    "before": 500_000,
    "exemplars": 100_000,
    "locations": 50_000,
    "address_bits": 1000,
}


def large(view, **fields):
    """The view's settings with every size that it allows turned up."""
    settings = VIEWS[view].settings()
    for name, value in (LARGE | {"runs": 1} | fields).items():
        with suppress(ValueError):
            settings = settings.changed(**{name: value})
    return settings


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.slow
def test_a_run_stays_within_the_bytes_that_it_declares(view, monkeypatch):
    """On one thread, because a busy pool may hold on to the last memory's arrays a moment longer."""
    monkeypatch.setattr("sdm_core._engine.threads.count", 1)
    settings = large(view, locations=5000, write_radii=(1,))
    VIEWS[view].run(settings)  # so that compiling and imports are not counted
    tracemalloc.start()
    VIEWS[view].run(settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= settings.bytes_needed() + 2_000_000


@pytest.mark.parametrize("view", sorted(set(VIEWS) - {"machine", "geometry", "saturation", "designer", "readings"}))
def test_a_large_run_can_be_stopped_before_it_has_written_much(view, monkeypatch):
    def stop(done):
        raise CancelledError

    written, write = [], Memory.write
    monkeypatch.setattr(
        Memory,
        "write",
        lambda self, words, *data, **options: (written.append(len(words)), write(self, words, *data, **options))[1],
    )
    with pytest.raises(CancelledError):
        VIEWS[view].run(large(view), stop)
    assert sum(written) <= 5000 or view.startswith("prior")  # those write 26 rows, in a fraction of a second


def test_a_long_job_pauses_for_quick_work_and_goes_on_when_that_ends(clock, patient):
    server, quick, has_worked, has_reported = Jobs(100), Held(), threading.Event(), threading.Event()

    def long(progress):
        clock.now += 60
        has_worked.set()
        progress(0.5)
        has_reported.set()
        return Result(1)

    server.submit("quick", 1, quick, "a")
    quick.started.wait(WAIT)
    job = server.submit("long", 50, long, "b")
    has_worked.wait(WAIT)
    assert not has_reported.wait(0.1)
    quick.go.set()
    assert job.future.result(WAIT).nbytes == 1


def test_endless_quick_work_does_not_starve_a_long_job(clock, patient):
    def long(progress):
        clock.now += jobs.QUICK_SECONDS + 0.01
        progress(0.5)
        return Result(1)

    server = Jobs(100)
    server.right_of_way.claim("a busy hall")
    assert server.submit("long", 1, long, "a").future.result(WAIT).nbytes == 1
