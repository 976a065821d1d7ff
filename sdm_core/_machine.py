"""The memory and the cores that this process may use. In a container, that is less than the machine has.

Linux sets such limits on *control groups*, which are folders of small files, in a layout of version 1 or 2. A limit on
a group also holds for the groups inside it.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil


def memory_bytes(root: Path = Path("/")) -> int:
    """The machine's memory, or the tightest limit on it. ``root`` holds ``proc`` and ``sys``."""
    limits = [psutil.virtual_memory().total]
    for group in _groups(root, "memory"):
        limits += _numbers_in(group / "memory.max") or _numbers_in(group / "memory.limit_in_bytes")
    return min(limits)


def cores(root: Path = Path("/")) -> int:
    """The cores that this process may run on, or its tightest quota of them, rounded up."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _groups(root, "cpu"):
        match _numbers_in(group / "cpu.max") or _numbers_in(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits)


def _groups(root: Path, resource: str) -> Iterator[Path]:
    """The folders of this process's group, and of all the groups around it. A container may see only the outermost."""
    for line in _text_of(root / "proc/self/cgroup").splitlines():
        _, resources, path = line.split(":", 2)
        if not resources or resource in resources.split(","):  # version 2 has one tree for all, and names none
            top = root / "sys/fs/cgroup" / (resource if resources else "")
            own = PurePosixPath(path.lstrip("/"))
            yield from (top / group for group in (own, *own.parents))


def _numbers_in(*files: Path) -> list[int]:
    """The whole numbers in some files. That leaves out "max" and -1, which both mean no limit."""
    return [int(word) for file in files for word in _text_of(file).split() if word.isdigit()]


def _text_of(file: Path) -> str:
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""
