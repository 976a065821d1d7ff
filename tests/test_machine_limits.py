"""A container's limits, on made-up files."""

import os
from types import SimpleNamespace

import psutil
import pytest

from sdm_core import _machine

GB = 10**9
CASES = {
    "not Linux": (None, {}, 64 * GB, 16),
    "v2, no limit": ("0::/", {"memory.max": "max", "cpu.max": "max 100000"}, 64 * GB, 16),
    "v2, in a container": ("0::/", {"memory.max": 2 * GB, "cpu.max": "150000 100000"}, 2 * GB, 2),
    "v2, more than the machine has": ("0::/", {"memory.max": 99 * GB, "cpu.max": "9900000 100000"}, 64 * GB, 16),
    "v2, an outer group is tighter": (
        "0::/pod/app:1",
        {
            "pod/memory.max": GB,
            "pod/app:1/memory.max": 3 * GB,
            "pod/cpu.max": "400000 100000",
            "pod/app:1/cpu.max": "10000 100000",
            "other/memory.max": 1,
        },
        GB,
        1,
    ),
    "v1, no limit": (
        "4:memory:/\n1:cpu,cpuacct:/",
        {"memory/memory.limit_in_bytes": 2**63 - 4096, "cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000},
        64 * GB,
        16,
    ),
    "v1, in a container that sees only its own group": (
        "9:name=systemd:/docker/a\n4:memory:/docker/a\n1:cpu,cpuacct:/docker/a\n0::/",
        {"memory/memory.limit_in_bytes": GB, "cpu/cpu.cfs_quota_us": 150000, "cpu/cpu.cfs_period_us": 50000},
        GB,
        3,
    ),
    "v1, a group for each resource": (
        "4:memory:/a\n3:cpuset:/b",
        {"memory/a/memory.limit_in_bytes": 5 * GB, "memory/b/memory.limit_in_bytes": 1},
        5 * GB,
        16,
    ),
}


@pytest.mark.parametrize(("groups", "files", "memory", "cores"), CASES.values(), ids=CASES)
def test_the_tightest_limit_holds(groups, files, memory, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=64 * GB))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups} if groups else {}).items():
        if os.name == "nt" and ":" in name:
            pytest.skip("Windows allows no colon in a name")
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (_machine.memory_bytes(tmp_path), _machine.cores(tmp_path)) == (memory, cores)


def test_a_system_without_affinity_counts_all_its_cores(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    assert _machine.cores(tmp_path) == 6
