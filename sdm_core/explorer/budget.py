"""This server's jobs, and what an experiment's settings ask of them."""

import hashlib
import os
from collections.abc import Hashable

from sdm_core._machine import memory_bytes
from sdm_core.errors import InputError
from sdm_core.experiments._shared.footprint import UNCOUNTED_BYTES
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import VIEWS, view_name
from sdm_core.explorer.jobs import Jobs
from sdm_core.model import hints_of


def default_budget(memory: int) -> int:
    """1,400 MB, or what a smaller machine has left beside the process itself."""
    return min(1_400_000_000, max(memory - 600_000_000, memory // 4))


JOBS = Jobs(budget=int(float(os.environ.get("SDM_BUDGET_MB", 0)) * 1e6) or default_budget(memory_bytes()))


def key_of(settings: BaseSettings) -> Hashable:
    """The JSON names each rule, so two rules with equal parameters never share a key."""
    return type(settings).__module__, hashlib.blake2b(settings.model_dump_json().encode()).digest()


def key_for(settings: BaseSettings, visitor: str) -> Hashable:
    """The key of a view's run. A timing belongs to one visitor, and is never shown to another."""
    return (key_of(settings), visitor) if VIEWS[view_name(settings)].timed else key_of(settings)


def check_budget(settings: BaseSettings) -> int:
    """The bytes that these settings need. If that is too many, refuse, and name a size that would fit."""
    if (needs := peak_of(settings)) <= JOBS.largest:
        return needs
    refusal = JOBS.too_large(needs)
    for name in _sizes(settings):
        if count := getattr(settings, name):
            smaller = (int(float(f"{count * 0.93**step:.2g}")) for step in range(1, 100))
            fitting = (
                size for size in smaller if size and peak_of(settings.model_copy(update={name: size})) <= JOBS.largest
            )
            if size := next(fitting, 0):
                raise InputError(f"{refusal} With {size:,} {name} it would fit.")
    raise InputError(f"{refusal} Choose smaller settings, or run it in Python.")


def peak_of(settings: BaseSettings) -> int:
    """The bytes to reserve for a run."""
    return settings.bytes_needed() + UNCOUNTED_BYTES


def _sizes(settings: BaseSettings) -> list[str]:
    return [name for name, field in type(settings).model_fields.items() if hints_of(field).is_size]
