"""Uploads are read as jobs, so that reading counts against the budget, can be stopped and is not repeated."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import streamlit as st

from sdm_core._engine.progress import Progress
from sdm_core.errors import InputError
from sdm_core.explorer import saved_work
from sdm_core.explorer.budget import JOBS
from sdm_core.explorer.lessons import lesson_file
from sdm_core.explorer.session import Notice
from sdm_core.figures.drawing import shorten
from sdm_core.files._footprint import bytes_of
from sdm_core.files._progress import reporting_to
from sdm_core.ui import running
from sdm_core.ui.channel import Channel

T = TypeVar("T")


@dataclass(frozen=True)
class _Read(Generic[T]):
    value: T
    nbytes: int


def read_as_job(
    channel: Channel, slot: str, identity: Hashable, needs: int, read: Callable[[], T], keeps: int = 0
) -> T:
    """What ``read`` gives, for this visitor alone. It ``keeps`` so many bytes besides its arrays and lists."""

    def run(progress: Progress) -> _Read[T]:
        with reporting_to(progress):
            value = read()
        return _Read(value, keeps + bytes_of(value))

    return running.result_of(channel, slot, (channel.tab.token, slot, identity), min(JOBS.largest, needs), run).value


class FileKind(NamedTuple, Generic[T]):
    """One of the app's own formats."""

    loads: Callable[[bytes], T]
    bytes_to_load: Callable[[bytes], int]
    most_bytes: int


SAVED_WORK = FileKind(saved_work.loads, saved_work.bytes_to_load, saved_work.MAX_BYTES)
LESSON = FileKind(lesson_file.loads, lesson_file.bytes_to_load, lesson_file.MAX_BYTES)


def open_once(channel: Channel, label: str, kind: FileKind[T], use: Callable[[T], object]) -> None:
    """An uploader whose file is opened as soon as it arrives. It is then replaced, so that this happens only once."""
    tab = channel.tab
    upload = st.file_uploader(label, key=f"{label}#{tab.uploads}", max_upload_size=kind.most_bytes // 10**6)
    if upload is None:
        return
    data, tab.session.notice = upload.getvalue(), None
    try:
        needs = kind.bytes_to_load(data)
        use(read_as_job(channel, label, upload.file_id, needs, partial(kind.loads, data), keeps=3 * len(data)))
    except running.Stopped:
        return
    except InputError as error:
        name = shorten(upload.name, 60)
        tab.session.notice = Notice("problem", f"The file “{name}” was not opened, and your work is as it was. {error}")
    tab.uploads += 1
    st.rerun()
