"""Kanerva's Sparse Distributed Memory.

Start with `sdm_core.memory`, which opens with the whole model in ten lines of NumPy.
"""

from sdm_core import activation, placement, rules, theory
from sdm_core.bits import format_bits, parse_bits
from sdm_core.errors import EmptyReadError, EmptyWriteError, InputError
from sdm_core.files.patterns import load_patterns
from sdm_core.memory import Memory

__all__ = [
    "EmptyReadError",
    "EmptyWriteError",
    "InputError",
    "Memory",
    "activation",
    "format_bits",
    "load_patterns",
    "parse_bits",
    "placement",
    "rules",
    "theory",
]
