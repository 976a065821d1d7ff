"""One server's work and memory, shared among all its visitors.

Every run is a job on its own thread. Visitors who ask for the same thing share one job, and its result is cached.
A job starts when its bytes fit the budget. One that turns out to be long takes turns with the other long ones, so
that they never crowd out the quick ones. A job that nobody waits for any more is dropped.
"""

import os
import threading
import time
import traceback
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from typing import Any, NamedTuple

from sdm_core._engine.progress import Progress
from sdm_core._wording import format_bytes
from sdm_core.errors import InputError

QUICK_SECONDS, TURN_SECONDS, LONGEST_SECONDS, PATIENCE_SECONDS = 0.15, 0.5, 120.0, 3.0
MOST_JOBS, MOST_CACHED = 200, 64  # the second holds for quick results and for slow ones, each


class TooLongError(InputError):
    """A job would pass the limit on time."""


class Job:
    """One run, and the visitors who wait for it."""

    def __init__(self, key: Hashable, needs: int) -> None:
        self.key, self.needs = key, needs
        self.future: Future[Any] = Future()
        self.done = 0.0  # the share of the work
        self.so_far: Callable[[], Any] | None = None  # gives what it has found, if it is a sweep
        self.queued = False
        self.watchers: dict[Hashable, float] = {}  # who waits for it, and when they last asked

    def watch(self, watcher: Hashable) -> None:
        """Note that someone still waits."""
        self.watchers = self.watchers | {watcher: time.monotonic()}

    def leave(self, watcher: Hashable) -> None:
        """Note that someone has stopped waiting."""
        self.watchers = {other: when for other, when in self.watchers.items() if other != watcher}

    def stop_if_unwanted(self) -> None:
        """Raise if nobody has asked for it lately."""
        if time.monotonic() - max(self.watchers.values(), default=-PATIENCE_SECONDS) > PATIENCE_SECONDS:
            raise CancelledError


@dataclass(frozen=True)
class _Reporter:
    """What a run reports to: a `Progress` that also takes previews."""

    job: Job
    progress: Progress

    def __call__(self, done: float) -> None:
        self.progress(done)

    def preview(self, so_far: Callable[[], object]) -> None:
        self.job.so_far = so_far


class _Cached(NamedTuple):
    result: Any
    size: int
    seconds: float  # of processor time


class Jobs:
    """The running jobs and the cached results, within a budget of bytes."""

    def __init__(self, budget: int, long_jobs: int = max(1, (os.cpu_count() or 1) // 2)) -> None:
        self.budget, self._long_jobs = budget, long_jobs
        self._changed = threading.Condition()
        self._jobs: dict[Hashable, Job] = {}
        self._cache: OrderedDict[Hashable, _Cached] = OrderedDict()
        self._turns: deque[Job] = deque()  # long jobs; the first few may run
        self._reserved = 0

    @property
    def bytes_in_use(self) -> int:
        with self._changed:
            return self._reserved + sum(cached.size for cached in self._cache.values())

    def submit(self, key: Hashable, needs: int, run: Callable[[Progress], Any], watcher: Hashable) -> Job:
        """``run`` returns something unchangeable that has ``nbytes``. ``needs`` is its peak, in bytes."""
        if needs > self.budget:
            raise InputError(f"This needs {format_bytes(needs)}, and the server allows {format_bytes(self.budget)}.")
        with self._changed:
            job = self._jobs.get(key) or Job(key, needs)
            job.watch(watcher)
            if key in self._cache:
                self._cache.move_to_end(key)
                job.future.set_result(self._cache[key].result)
            elif key not in self._jobs:
                if len(self._jobs) >= MOST_JOBS:
                    raise InputError("The server is too busy to take more work. Try again in a moment.")
                self._jobs[key] = job
                threading.Thread(target=self._run, args=(job, run), daemon=True).start()
            return job

    def result_within(self, key: Hashable, run: Callable[[], Any]) -> Any:
        """For a job that is made of many runs: the cached result of one, or else a new one, which is kept if slow."""
        with self._changed:
            if key in self._cache:
                return self._cache[key].result
        began = time.thread_time()
        result = run()
        if (seconds := time.thread_time() - began) > QUICK_SECONDS:
            with self._changed:
                self._cache[key] = _Cached(result, result.nbytes, seconds)
                self._evict()
        return result

    def seconds_for(self, key: Hashable) -> float:
        """How long a cached result took, or 0 if there is none."""
        with self._changed:
            return self._cache[key].seconds if key in self._cache else 0

    def _run(self, job: Job, run: Callable[[Progress], Any]) -> None:
        reserved, result, error = 0, None, None
        try:
            with self._changed:
                self._wait(job, lambda: self._reserved + job.needs <= self.budget)
                reserved = job.needs
                self._reserved += reserved
                self._evict()
            result = run(_Reporter(job, self._progress(job)))
        except Exception as caught:
            error = caught
            traceback.clear_frames(caught.__traceback__)  # or the error would keep the job's arrays alive
        with self._changed:
            self._reserved -= reserved
            del self._jobs[job.key]
            if job in self._turns:
                self._turns.remove(job)
            if result is not None:
                self._cache[job.key] = _Cached(result, result.nbytes, time.thread_time())
                self._evict()
            self._changed.notify_all()
        if error:
            job.future.set_exception(error)
        else:
            job.future.set_result(result)

    def _progress(self, job: Job) -> Progress:
        """Times are this thread's processor time, which a busy server does not stretch."""
        turn_ends = QUICK_SECONDS

        def progress(done: float) -> None:
            nonlocal turn_ends
            job.done, spent = done, time.thread_time()
            job.stop_if_unwanted()
            if spent < turn_ends or done >= 1:
                return
            if spent > 1 and spent > LONGEST_SECONDS * done:
                raise TooLongError(
                    f"This would take over {LONGEST_SECONDS / 60:.0f} minutes, which is the limit here. "
                    "Make it smaller, or run it in Python: “Share and save” has the script."
                )
            with self._changed:
                if job in self._turns:
                    self._turns.remove(job)
                self._turns.append(job)
                self._changed.notify_all()
                self._wait(job, lambda: self._turns.index(job) < self._long_jobs)
            turn_ends = spent + TURN_SECONDS

        return progress

    def _wait(self, job: Job, ready: Callable[[], bool]) -> None:
        while not ready():
            job.queued = True
            job.stop_if_unwanted()
            self._changed.wait(0.25)
        job.queued = False

    def _evict(self) -> None:
        """Oldest first. Quick and slow results are counted apart, so dragging a slider never costs anyone a sweep."""
        for slow in False, True:
            alike = [key for key, cached in self._cache.items() if (cached.seconds > QUICK_SECONDS) == slow]
            for key in alike[:-MOST_CACHED]:
                del self._cache[key]
        while self._cache and self.bytes_in_use > self.budget:
            self._cache.popitem(last=False)
