"""Counts, lists and sizes as they read in a sentence."""

from collections.abc import Iterable
from typing import Any


def count_of(count: Any, noun: str) -> str:
    """``1 row``, ``1,200 rows``."""
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def listing(items: Iterable[Any], most: int = 6) -> str:
    """``a, b and c``, or ``a, b and 7 more``."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def format_bytes(count: float) -> str:
    """A size in decimal units, such as ``1.1 GB``."""
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return f"{count / size:,.1f} {unit}"
    return f"{count:.0f} bytes"
