"""Run an experiment as one of the server's jobs. A slow one shows its progress, and can be stopped."""

from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, wait
from typing import Any, TypeVar

import streamlit as st

from sdm_core._engine.progress import Progress
from sdm_core.explorer.budget import JOBS
from sdm_core.explorer.jobs import Job
from sdm_core.ui import components
from sdm_core.ui.channel import Channel
from sdm_core.ui.tab import Tab

T = TypeVar("T")
_PATIENCE = 0.3  # seconds before progress is shown


class Stopped(Exception):
    """The visitor stopped a run, and the page has said so."""


def result_of(channel: Channel, slot: str, key: Hashable, needs: int, run: Callable[[Progress], T]) -> T:
    """Each visitor waits for one job in each ``slot``: asking for another gives up the last.

    A sweep that is still running gives what it has so far, and the page is then drawn again until it is done.
    """
    tab, watcher = channel.tab, (channel.tab.token, slot)
    if (earlier := tab.jobs.pop(slot, None)) and (earlier.key != key or tab.stopped == key):
        earlier.leave(watcher)
    if tab.stopped == key:
        tab.handlers["run again"] = lambda _: setattr(tab, "stopped", None)
        components.markup("stopped", components.row([components.button("run again", "Run again")], "Stopped."))
        raise Stopped
    # A sweep may end between two drawings. If it failed it is not cached, and would start all over again.
    ended = earlier if earlier and earlier.key == key and earlier.future.done() else None
    job = tab.jobs[slot] = ended or JOBS.submit(key, needs, run, watcher)
    is_slow = not wait([job.future], _PATIENCE).done
    if is_slow and (so_far := _wait_with_progress(channel, job, slot)):
        channel.waiting_for = job
        partial_result: T = so_far()
        return partial_result
    del tab.jobs[slot]
    try:
        return job.future.result()
    except CancelledError:  # it was dropped just as this visitor joined it
        return result_of(channel, slot, key, needs, run)


def wait_for(tab: Tab, key: Hashable, needs: int, run: Callable[[Progress], T]) -> T:
    """Wait for a job without showing its progress."""
    job = JOBS.submit(key, needs, run, tab.token)
    while not wait([job.future], 0.2).done:
        job.watch(tab.token)
    return job.future.result()


def _wait_with_progress(channel: Channel, job: Job, slot: str) -> Callable[[], Any] | None:
    """Wait until the job is done; or until it has a part to show, and then return what gives that part.

    Each update also lets Streamlit end this run of the script, if the visitor has moved on.
    """
    key, tab = job.key, channel.tab
    tab.handlers["stop"] = lambda _: setattr(tab, "stopped", key)
    # A sweep is drawn many times, and `st.empty` would take the bar away at each, from under a click on Stop.
    so_far = job.so_far
    place, name = (st, "progress so far") if so_far else (st.empty(), "progress")
    with place.container(key=f"{name} {slot}", horizontal=True, vertical_alignment="center"):
        meter = st.progress(*_state_of(job))
        with st.container(width="content"):
            components.markup(f"stop {slot}", components.row([components.button("stop", "Stop")]))
    while not (so_far or job.future.done()):
        job.watch((tab.token, slot))
        meter.progress(*_state_of(job))
        channel.answer()
        wait([job.future], 0.2)
        so_far = job.so_far
    if not so_far:
        place.empty()
    return so_far


def _state_of(job: Job) -> tuple[float, str]:
    """The length and the text of a job's progress bar."""
    return min(1.0, job.done), "Waiting for a turn on the server…" if job.queued else f"Running: {job.done:.0%}"
