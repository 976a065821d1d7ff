"""One server's work and memory, shared among all its visitors.

Every run is a job with a thread to itself. Visitors who ask for the same thing share one job, and its result is cached.
A job that nobody waits for any more is dropped.

Room: a job starts when its bytes fit. A part of the budget is set aside for small jobs, so that they never wait for
large ones. In the rest, no job takes room that an earlier one waits for.

Time: a job that is not over at once takes turns. Small, short jobs do so among themselves, and so do all the others.
Both kinds pause for the jobs that have only just begun, and for the answers to sliders.
"""

import gc
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any
from weakref import WeakSet

from sdm_core._engine.progress import Progress
from sdm_core._engine.waiting import working_time
from sdm_core._machine import cores
from sdm_core._wording import format_bytes
from sdm_core.errors import InputError
from sdm_core.explorer.result_cache import QUICK_SECONDS, Results
from sdm_core.explorer.right_of_way import RightOfWay

TURN_SECONDS, SHORT_SECONDS, LONGEST_SECONDS = 0.5, 2.0, 120.0  # of processor time
PATIENCE_SECONDS = 3.0  # for a visitor to ask again
STALL_SECONDS = 15.0  # for results in use to be let go
MOST_JOBS = 200
SET_ASIDE, SMALL = 0.05, 0.04  # of the budget: the part for small jobs, and the most that one of them needs

_BUSY = "The server is too busy to take more work. Try again in a moment."


class TooLongError(InputError):
    """A job has reached the limit on time."""


class Job:
    """One run, and the visitors who wait for it."""

    def __init__(self, key: Hashable, needs: int) -> None:
        self.key, self.needs = key, needs
        self.future: Future[Any] = Future()
        self.done = 0.0  # the share of the work
        self.so_far: Callable[[], Any] | None = None  # gives what it has found, if it is a sweep
        self.queued = False
        self.is_slight = False  # it is small, and has taken next to no processor time
        self.thread: threading.Thread | None = None  # while it runs
        self.watchers: dict[Hashable, float] = {}  # who waits for it, and when they last asked

    def watch(self, watcher: Hashable) -> None:
        """Note that someone still waits."""
        self.watchers = self.watchers | {watcher: time.monotonic()}

    def leave(self, watcher: Hashable) -> None:
        """Note that someone has stopped waiting."""
        self.watchers = {other: when for other, when in self.watchers.items() if other != watcher}

    @property
    def is_wanted(self) -> bool:
        """Whether anybody has asked for it lately."""
        return any(time.monotonic() - when <= PATIENCE_SECONDS for when in self.watchers.values())

    def stop_if_unwanted(self) -> None:
        """Raise if it is not wanted."""
        if not self.is_wanted:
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


class Jobs:
    """The running jobs and their results, within a budget of bytes."""

    def __init__(self, budget: int, long_jobs: int = max(1, cores() // 2)) -> None:
        self.budget, self._long_jobs = budget, long_jobs
        self.right_of_way = RightOfWay()
        self._changed = threading.Condition()
        self._jobs: dict[Hashable, Job] = {}  # in the order of arrival
        self._finished: WeakSet[Job] = WeakSet()  # a tab may still refer to one, and so to its result
        self._results = Results()
        self._in_main: set[Job] = set()  # running in the main part of the budget
        self._in_aside: set[Job] = set()  # running in the part that is set aside
        self._short_turns: deque[Job] = deque()  # the first few of each line may run
        self._long_turns: deque[Job] = deque()
        self._to_start: SimpleQueue[tuple[Job, Callable[[Progress], Any]]] = SimpleQueue()
        self._threads = 0
        self._moved = self._collected = time.monotonic()  # when a job last made way, and garbage was last collected

    @property
    def largest(self) -> int:
        """The most bytes that one job may need: the main part of the budget."""
        return self.budget - int(SET_ASIDE * self.budget)

    @property
    def bytes_in_use(self) -> int:
        with self._changed:
            return _needs(self._in_main | self._in_aside) + self._results.nbytes

    def too_large(self, needs: int) -> str:
        """The sentence that refuses a job of so many bytes."""
        needed, allowed = format_bytes(needs), format_bytes(self.largest)
        return f"This needs {'over ' if needed == allowed else ''}{needed}, and the server allows {allowed}."

    def submit(self, key: Hashable, needs: int, run: Callable[[Progress], Any], watcher: Hashable) -> Job:
        """``run`` returns something unchangeable that has ``nbytes``. ``needs`` is its peak, in bytes.

        The job's future is cancelled if the job is dropped, which may also happen once it is done. Then submit again.
        """
        if needs > self.largest:
            raise InputError(self.too_large(needs))
        with self._changed:
            if kept := self._results.get(key):
                job = Job(key, needs)
                job.future.set_result(kept.result)
                self._finished.add(job)
            elif key in self._jobs:
                job = self._jobs[key]
            else:
                job = self._start(Job(key, needs), run)
            job.watch(watcher)
            return job

    def result_within(self, key: Hashable, run: Callable[[], Any]) -> Any:
        """For a job that is made of many runs: the cached result of one, or else a new one, which is kept if slow."""
        with self._changed:
            if kept := self._results.get(key):
                return kept.result
        began = working_time()
        result = run()
        if (seconds := working_time() - began) > QUICK_SECONDS:
            with self._changed:
                return self._keep(key, result, seconds)
        return result

    def seconds_for(self, key: Hashable) -> float:
        """How long a cached result took, or 0 if there is none."""
        with self._changed:
            return kept.seconds if (kept := self._results.get(key)) else 0

    # Threads

    def _start(self, job: Job, run: Callable[[Progress], Any]) -> Job:
        """There are as many threads as there have ever been jobs at once, so one is always free."""
        if len(self._jobs) >= MOST_JOBS:
            raise InputError(_BUSY)
        if self._threads == len(self._jobs):
            threading.Thread(target=self._serve, name="sdm job", daemon=True).start()
            self._threads += 1
        self._jobs[job.key], job.is_slight = job, self._is_small(job)
        self._to_start.put((job, run))
        return job

    def _serve(self) -> None:
        while True:
            self._run(*self._to_start.get())  # with no variable, which would keep the last job alive

    def _run(self, job: Job, run: Callable[[Progress], Any]) -> None:
        future, began, result, error = job.future, working_time(), None, None
        job.thread = threading.current_thread()
        try:
            with self._changed:
                self._wait_for_room(job)
            if job.is_slight:
                self.right_of_way.claim(job)
            result = run(_Reporter(job, self._progress(job)))
        except Exception as caught:
            error = caught
            traceback.clear_frames(caught.__traceback__)  # or the error would keep the job's arrays alive
        job.thread = None
        self.right_of_way.release(job)
        del run  # and what it was given, such as another job's result
        with self._changed:
            self._release(job)
            del self._jobs[job.key]
            if result is not None:
                result = self._keep(job.key, result, working_time() - began)
            self._finished.add(job)
            self._changed.notify_all()
        if error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def _wait(self, job: Job, ready: Callable[[], bool]) -> None:
        while not ready():
            job.queued = True
            job.stop_if_unwanted()
            self._changed.wait(0.25)
        job.queued = False

    def _release(self, job: Job) -> None:
        """Take back its room and its turn."""
        if not self._is_small(job):
            self._moved = time.monotonic()
        self._in_main.discard(job)
        self._in_aside.discard(job)
        self._leave_turns(job)

    # Room

    def _is_small(self, job: Job) -> bool:
        return job.needs <= SMALL * self.budget

    def _wait_for_room(self, job: Job) -> None:
        """If no job is in the way, but only results that are never let go, it is refused rather than left waiting."""
        arrived = time.monotonic()

        def has_room() -> bool:
            if self._take_room(job):
                return True
            self._free_idle_results(job)
            is_stalled = job.needs + self._results.held_bytes > self.largest and all(map(self._is_small, self._in_main))
            if is_stalled and time.monotonic() - max(arrived, self._moved) > STALL_SECONDS:
                self._moved = time.monotonic()  # its visitor may now let go of what the others wait for
                raise InputError(_BUSY)
            return self._take_room(job)

        self._wait(job, has_room)

    def _take_room(self, job: Job) -> bool:
        """In the main part if it can, so that the other stays free for when it is needed."""
        in_main, in_aside = _needs(self._in_main), _needs(self._in_aside)
        aside = self.budget - self.largest
        if not self._would_delay_others(job) and self._results.shrink_to(self.largest - in_main - job.needs):
            self._in_main.add(job)
            return True
        fits_aside = self._is_small(job) and in_aside + job.needs <= aside
        if fits_aside and self._results.shrink_to(self.budget - in_main - in_aside - job.needs):
            self._in_aside.add(job)
            return True
        return False

    def _would_delay_others(self, job: Job) -> bool:
        """Whether it would take room that an earlier job needs, once those before that one have ended.

        A job that waits for a result to be let go holds nobody back: that result's user may need a job to finish.
        """
        free = self.largest - self._results.held_bytes
        later, is_earlier = job.needs, False  # the bytes of the jobs that would have passed the other
        for other in reversed(self._jobs.values()):
            if other is job:
                is_earlier = True
            elif other in self._in_main:
                later += other.needs
            elif is_earlier and other not in self._in_aside and other.needs <= free < other.needs + later:
                return True
        return False

    def _free_idle_results(self, job: Job) -> None:
        """Take results from the finished jobs that nobody has asked for lately, and from cycles of garbage."""
        for idle in [each for each in self._finished if each.future.done() and not each.is_wanted]:
            self._finished.remove(idle)
            idle.future = _cancelled()
        if job.needs + self._results.held_bytes > self.largest and time.monotonic() - self._collected > 2:
            gc.collect()
            self._collected = time.monotonic()

    def _keep(self, key: Hashable, result: Any, seconds: float) -> Any:
        result = self._results.keep(key, result, seconds)
        self._results.shrink_to(max(self._results.held_bytes, self.budget - _needs(self._in_main | self._in_aside)))
        return result

    # Time

    def _progress(self, job: Job) -> Progress:
        """Times are this thread's processor time, less any compiling. A busy server does not stretch them.

        Nothing is foretold from the share that is done: a run's first hundredth may well take half of its time.
        """
        began, turn_ends, paused = working_time(), QUICK_SECONDS, QUICK_SECONDS

        def progress(done: float) -> None:
            nonlocal turn_ends, paused
            job.done, spent = done, working_time() - began
            job.stop_if_unwanted()
            if spent > LONGEST_SECONDS:
                raise TooLongError(
                    f"This takes over {LONGEST_SECONDS / 60:.0f} minutes, which is the limit here. "
                    "Make it smaller, or run it in Python: “Share and save” has the script."
                )
            if spent >= turn_ends:
                job.is_slight = False
                self.right_of_way.release(job)
                is_short = self._is_small(job) and spent < SHORT_SECONDS
                self._wait_for_turn(job, self._short_turns if is_short else self._long_turns)
                turn_ends = spent + TURN_SECONDS
            if spent > paused:
                self.right_of_way.give_way(spent - paused)
                paused = spent

        return progress

    def _wait_for_turn(self, job: Job, line: deque[Job]) -> None:
        with self._changed:
            self._leave_turns(job)
            line.append(job)
            self._changed.notify_all()
            self._wait(job, lambda: line.index(job) < self._long_jobs)

    def _leave_turns(self, job: Job) -> None:
        for line in self._short_turns, self._long_turns:
            if job in line:
                line.remove(job)


def _needs(jobs: set[Job]) -> int:
    return sum(job.needs for job in jobs)


def _cancelled() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(CancelledError())
    return future
