"""Counts, lists and sizes as they read in a sentence."""

from collections.abc import Iterable
from typing import SupportsFloat


def count_of(count: SupportsFloat, noun: str) -> str:
    """A count with its noun: ``1 row``, ``1,200 rows``."""
    number = round(float(count))
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(items: Iterable[object], most: int = 6) -> str:
    """``a, b and c``; or, with more than ``most`` items, ``a, b and 7 more``."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def format_bytes(count: float) -> str:
    """A size in decimal units, such as ``1.1 GB``."""
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return f"{count / size:,.1f} {unit}"
    return f"{count:.0f} bytes"
