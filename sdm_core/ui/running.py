"""Run an experiment as one of the server's jobs. A slow one shows its progress, and can be stopped."""

from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, wait
from contextlib import nullcontext
from typing import Any, TypeVar, cast

import streamlit as st

from sdm_core._engine.progress import Progress
from sdm_core._engine.waiting import is_waiting
from sdm_core.explorer.budget import JOBS
from sdm_core.explorer.jobs import Job, TooLongError
from sdm_core.ui import components
from sdm_core.ui.channel import Channel
from sdm_core.ui.outline import here, need_streamlit
from sdm_core.ui.tab import Halt, Tab

T = TypeVar("T")
SWEEP_SLOT = "sweep"  # its job remembers the runs that are done, and so can carry on after Stop
_PATIENCE = 0.3  # seconds before progress is shown


class Stopped(Exception):
    """The visitor stopped a run, and the page has said so."""


def result_of(
    channel: Channel, slot: str, key: Hashable, needs: int, run: Callable[[Progress], T], patience: float = _PATIENCE
) -> T:
    """Each visitor waits for one job in each ``slot``: asking for another gives up the last.

    A sweep that is still running gives what it has so far, and the page is then drawn again until it is done. One that
    was stopped gives what it had. Either way, the slot is noted in ``channel.unfinished``.
    """
    tab = channel.tab
    if slot in tab.halted and tab.halted[slot].job.key == key:
        return _halted(channel, slot)
    if slot in tab.jobs and tab.jobs[slot].key != key:
        give_up(tab, slot)
    tab.halted.pop(slot, None)
    # A sweep may end between two drawings. If it failed it is not cached, and would start all over again.
    earlier = tab.jobs.get(slot)
    job = tab.jobs[slot] = (
        earlier if earlier and earlier.future.done() else JOBS.submit(key, needs, run, (tab.token, slot))
    )
    if not _ends_soon(job, 0 if job is earlier else patience) and (so_far := _wait_with_progress(channel, job, slot)):
        channel.waiting_for = job
        channel.unfinished.add(slot)
        return cast(T, so_far())
    del tab.jobs[slot]
    try:
        return cast(T, job.future.result())
    except CancelledError:  # it was dropped just as this visitor joined it
        return result_of(channel, slot, key, needs, run, patience)
    except TooLongError as refusal:
        if not job.so_far:
            raise
        tab.halted[slot] = Halt(job, str(refusal))
        return _halted(channel, slot)


def _ends_soon(job: Job, patience: float) -> bool:
    """Wait a moment; or several, if only a busy server holds the job up, which progress bars would make worse."""
    for _ in range(8):
        if wait([job.future], patience).done:
            return True
        if not job.is_slight or job.queued or is_waiting(job.thread):
            break
    return False


def give_up(tab: Tab, slot: str) -> None:
    """Stop waiting for a slot's job. It is dropped, unless another visitor waits for it too."""
    if job := tab.jobs.pop(slot, None):
        job.leave((tab.token, slot))


def wait_for_news(job: Job) -> None:
    """Wait until a sweep has more to draw, but not so long that it would seem unwanted, or its bar would seem stuck."""
    drawn = job.so_far
    for _ in range(4):
        if wait([job.future], _PATIENCE).done or job.so_far is not drawn:
            return


def _halted(channel: Channel, slot: str) -> Any:
    """Say that a job was stopped, and return the part that it had done."""
    tab, (job, reason) = channel.tab, channel.tab.halted[slot]
    if reason:
        components.notes(f"stopped {slot}", ("problem", f"Stopped. {reason}"))
    else:
        tab.handlers[f"run again {slot}"] = lambda _: tab.halted.pop(slot, None)
        again = components.button(f"run again {slot}", "Carry on" if slot == SWEEP_SLOT else "Run again")
        # Without figures, the top of the page may be out of sight: so say it where Stop was.
        with nullcontext() if job.so_far else here.container(key=f"progress stopped {slot}"):
            words = "Stopped." if job.so_far else "Stopped, so there is no result."
            components.markup(f"stopped {slot}", components.row([again], words))
    if not job.so_far:
        raise Stopped
    channel.unfinished.add(slot)
    return job.so_far()


def _wait_with_progress(channel: Channel, job: Job, slot: str) -> Callable[[], Any] | None:
    """Wait until the job is done; or until it has a part to show, and then return what gives that part.

    Each update also lets Streamlit end this run of the script, if the visitor has moved on.
    """
    need_streamlit()
    tab = channel.tab

    def stop(_: object) -> None:
        if tab.jobs.get(slot) is job and not job.future.done():
            give_up(tab, slot)
            tab.halted[slot] = Halt(job)

    tab.handlers["stop"] = stop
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
    if is_waiting(job.thread):
        return min(1.0, job.done), "Compiling and loading code for its first use…"
    return min(1.0, job.done), "Waiting for a turn on the server…" if job.queued else f"Running: {job.done:.0%}"
