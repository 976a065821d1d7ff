"""Run an experiment as one of the server's jobs. A slow one shows its progress, and can be stopped."""

import hashlib
import os
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, wait
from typing import Any

import streamlit as st

from sdm_core.checks import format_bytes
from sdm_core.experiments.base import Settings
from sdm_core.jobs import Job, Jobs
from sdm_core.progress import Progress
from sdm_core.ui import components
from sdm_core.ui.channel import Channel
from sdm_core.ui.state import Work

JOBS = Jobs(budget=int(float(os.environ.get("SDM_BUDGET_MB", "1400")) * 1e6))
_PATIENCE = 0.3  # seconds before progress is shown


class Stopped(Exception):
    """The visitor stopped a run, and the page has said so."""


def key_of(settings: Settings) -> Hashable:
    """The JSON names each rule, so two rules with equal parameters never share a key."""
    return type(settings).__module__, hashlib.blake2b(settings.model_dump_json().encode()).digest()


def must_fit(settings: Settings) -> int:
    """The bytes that these settings need. If that is too many, refuse, and name a size that would fit."""
    if (needs := settings.bytes_needed()) <= JOBS.budget:
        return needs
    refusal = f"This needs {format_bytes(needs)}, and the server allows {format_bytes(JOBS.budget)}."
    for name in "locations", "words", "exemplars":
        if isinstance(count := getattr(settings, name, None), int):
            smaller = (int(float(f"{count * 0.93**step:.2g}")) for step in range(1, 100))
            fitting = (
                size
                for size in smaller
                if size and settings.model_copy(update={name: size}).bytes_needed() <= JOBS.budget
            )
            if size := next(fitting, 0):
                raise ValueError(f"{refusal} With {size:,} {name} it would fit.")
    raise ValueError(f"{refusal} Choose smaller settings, or run it in Python.")


def result_of(channel: Channel, slot: str, key: Hashable, needs: int, run: Callable[[Progress], Any]) -> Any:
    """Each visitor waits for one job in each ``slot``: asking for another gives up the last."""
    work, watcher = channel.work, (channel.work.token, slot)
    if (earlier := work.jobs.pop(slot, None)) and (earlier.key != key or work.stopped == key):
        earlier.leave(watcher)
    if work.stopped == key:
        work.handlers["run again"] = lambda _: setattr(work, "stopped", None)
        components.markup("stopped", components.row([components.button("run again", "Run again")], "Stopped."))
        raise Stopped
    job = work.jobs[slot] = JOBS.submit(key, needs, run, watcher)
    if not wait([job.future], _PATIENCE).done:
        _show_progress(channel, job, slot)
    del work.jobs[slot]
    try:
        return job.future.result()
    except CancelledError:  # it was dropped just as this visitor joined it
        return result_of(channel, slot, key, needs, run)


def wait_for(work: Work, key: Hashable, needs: int, run: Callable[[Progress], Any]) -> Any:
    job = JOBS.submit(key, needs, run, work.token)
    while not wait([job.future], 0.2).done:
        job.watch(work.token)
    return job.future.result()


def _show_progress(channel: Channel, job: Job, slot: str) -> None:
    """Each update also lets Streamlit end this run of the script, if the visitor has moved on."""
    key, work = job.key, channel.work
    work.handlers["stop"] = lambda _: setattr(work, "stopped", key)
    bar = st.empty()
    with bar.container(key=f"progress {slot}", horizontal=True, vertical_alignment="center"):
        meter = st.progress(0.0)
        with st.container(width="content"):
            components.markup(f"stop {slot}", components.row([components.button("stop", "Stop")]))
    channel.answer()
    while not job.future.done():
        job.watch((work.token, slot))
        meter.progress(
            min(1.0, job.done), "Waiting for a turn on the server…" if job.queued else f"Running: {job.done:.0%}"
        )
        wait([job.future], 0.2)
    bar.empty()
