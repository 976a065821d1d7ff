"""Compile a loop with Numba, and keep it on disk for as long as the engine's source stays the same.

Numba copies into each loop the code that it calls, but watches only the loop's own file for changes. It files its
cache under the function's name, so here that name carries a checksum of every file in the engine.
"""

import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from numba import config, njit

Function = TypeVar("Function", bound=Callable[..., object])


def checksum(files: Iterable[Path]) -> str:
    """A short text that changes when any of the files does."""
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in sorted(files))):08x}"


_ENGINE = checksum(Path(__file__).parent.glob("*.py"))


def kernel(function: Function, *, variant: str = "", cache: bool = True, fuse: bool = False) -> Function:
    """The compiled form of a function. It releases Python's lock, so threads can run it side by side.

    ``variant`` tells apart the kernels that are made from one function. With ``fuse``, a multiplication and an
    addition may become one instruction, which rounds once.
    """
    function.__qualname__ = f"{function.__name__}_{variant}_{_ENGINE}"
    compiled = njit(nogil=True, no_cfunc_wrapper=True, fastmath={"contract"} if fuse else False)(function)
    if cache and not config.DISABLE_JIT:
        with suppress(RuntimeError):  # no folder can be written to, so each process compiles afresh
            compiled.enable_caching()
    return compiled


def fused_kernel(function: Function) -> Function:
    """`kernel` with ``fuse``, as a decorator."""
    return kernel(function, fuse=True)
