"""Arrays of numbers: NumPy's NPY and NPZ, MATLAB's MAT, and MNIST's IDX. No header is believed before it is checked."""

import io
import math
import struct
import subprocess
import sys
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np

from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.files._progress import report, reporting
from sdm_core.files._readers.formats import refusing_damage
from sdm_core.files.choices import AmbiguousFileError, Reading

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15
_MAT_SECONDS = 120
_MAT_TO_NPZ = """
import io, sys, numpy, scipy.io
data = io.BytesIO(sys.stdin.buffer.read())
plain = [name for name, _, kind in scipy.io.whosmat(data) if kind in ("double", "single", "logical") or "int" in kind]
found = scipy.io.loadmat(data, variable_names=plain)
numpy.savez(sys.stdout.buffer, **{"_" + name: found[name] for name in plain}, allow_pickle=False)
"""


class Numbers(NamedTuple):
    """One pattern (1-D), a batch (2-D), a stack of pictures (3-D), or bit strings (1-D)."""

    values: Array
    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def read_npy(data: bytes, reading: Reading) -> Numbers:
    """One array."""
    return Numbers(_npy(data))


def read_npz(data: bytes, reading: Reading) -> Numbers:
    """One of several named arrays."""
    return _choose(_npz(data), reading)


def read_mat(data: bytes, reading: Reading) -> Numbers:
    """One of a file's numeric variables. SciPy reads it in a process of its own, since a damaged file can crash it."""
    _check_unpacked_mat(data, reading)
    arrays = {name[1:]: array for name, array in _npz(_mat_as_npz(data)).items()}
    if not arrays:
        raise InputError(
            "The MAT file has no matrix of numbers. Save one that is not in a struct or a cell, nor sparse."
        )
    found = _choose(
        {name: array.ravel() if array.size in array.shape else array for name, array in arrays.items()}, reading
    )
    if found.values.ndim == 3:
        return found._replace(values=_pictures_first(found.values, reading))
    if (
        found.values.ndim == 2
        and not reading.size
        and not found.labels
        and len(found.values) > 2 * found.values.shape[1]
    ):
        rows, columns = found.values.shape
        problem = f"The matrix has {rows:,} rows and {columns:,} columns. MATLAB programs keep patterns either way."
        raise AmbiguousFileError(problem, "size", f"Give size=(1, {rows}) to read columns, or (1, {columns}) for rows.")
    return found


def read_idx(data: bytes, reading: Reading) -> Numbers:
    """Two zero bytes, a type, a number of dimensions, their sizes, and then the values."""
    dtype, dimensions = np.dtype(_IDX_TYPES[data[2]]), data[3]
    with refusing_damage("IDX file"):
        shape = struct.unpack_from(f">{dimensions}I", data, 4)
    start = 4 + 4 * dimensions
    if math.prod(shape) * dtype.itemsize != len(data) - start:
        raise InputError(f"The IDX file is damaged or cut short: its size does not suit an array of shape {shape}.")
    if dimensions == 1:
        raise InputError("This IDX file holds only labels. Choose the one with the images.")
    return Numbers(np.frombuffer(data, dtype, offset=start).reshape(shape))


def _npy(data: bytes) -> Array:
    file, npy = io.BytesIO(data), np.lib.format
    with refusing_damage("NPY file"):
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError("The file holds pickled objects, which are never opened. Save an array of numbers.")
    if min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize > len(data) - file.tell():
        raise InputError(f"The NPY file is cut short: it is too small for an array of shape {shape}.")
    with refusing_damage("NPY file"):
        return np.ndarray(shape, dtype, data, file.tell(), order="F" if fortran_order else "C")


def _npz(data: bytes) -> dict[str, Array]:
    with refusing_damage("NPZ file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name.removesuffix(".npy"): archive.read(name) for name in reporting(archive.namelist())}
    return {name: _npy(contents) for name, contents in reporting(members.items())}


def _choose(arrays: dict[str, Array], reading: Reading) -> Numbers:
    """The only array that can hold patterns. If just one other has a value for each pattern, those are the labels."""
    batches = [name for name, array in arrays.items() if array.ndim > 1]
    candidates = batches or [name for name, array in arrays.items() if array.size > 1] or list(arrays)
    name = reading.array or candidates[0]
    if name not in arrays or (reading.array is None and len(candidates) > 1):
        problem = f"The file has the arrays {listing(map(repr, arrays), 12)}."
        raise AmbiguousFileError(problem, "array", f"Choose one, such as array={candidates[0]!r}.", list(arrays))
    values, notes = arrays[name], [f"Read the array {name!r}."]
    labels: tuple[str, ...] = ()
    others = [other for other in arrays if other != name]
    fitting = [other for other in others if values.ndim > 1 and arrays[other].shape == values.shape[:1]]
    if len(fitting) == 1:
        reading.limits.check(rows=len(values))
        labels = tuple(
            f"{label:g}" if isinstance(label, float) else str(label) for label in reporting(arrays[fitting[0]].tolist())
        )
        notes.append(f"The labels are in {fitting[0]!r}.")
        others.remove(fitting[0])
    if others:
        notes.append(f"Not read: {listing(map(repr, others))}.")
    return Numbers(values, labels, tuple(notes))


def _mat_as_npz(data: bytes) -> bytes:
    """The other process ends if the reading is stopped, or if it takes longer than any sound file does."""
    command, pipe = [sys.executable, "-P", "-c", _MAT_TO_NPZ], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process, ThreadPoolExecutor(1) as waiter:
        answer = waiter.submit(process.communicate, data, _MAT_SECONDS)
        try:
            while not wait([answer], 0.1).done:
                report()
        finally:
            process.kill()
    if answer.exception() or process.returncode:
        raise InputError("The MAT file is damaged or cut short.")
    return answer.result()[0]


def _check_unpacked_mat(data: bytes, reading: Reading) -> None:
    """After its header, a MAT file is a run of (type, length, contents), of which any may be compressed."""
    order = "<" if data[_MAT_HEADER_BYTES - 2 : _MAT_HEADER_BYTES] == b"IM" else ">"
    place, total = _MAT_HEADER_BYTES, 0
    while place + 8 <= len(data):
        report()
        kind, length = struct.unpack_from(f"{order}II", data, place)
        contents, place = data[place + 8 : place + 8 + length], place + 8 + length
        if kind == _MAT_COMPRESSED:
            with refusing_damage("MAT file"):
                contents = zlib.decompressobj().decompress(contents, reading.limits.unpacked_bytes - total + 1)
        total += len(contents)
        reading.limits.check(unpacked_bytes=total)


def _pictures_first(stack: Array, reading: Reading) -> Array:
    """MATLAB stacks pictures along the last axis, and Python along the first. A size, or square ones, tell which."""
    first, last = stack.shape[1:], stack.shape[:2]
    fits_first, fits_last = (shape == reading.size if reading.size else shape[0] == shape[1] for shape in (first, last))
    if fits_last and (reading.size or not fits_first):
        return np.moveaxis(stack, 2, 0)
    if fits_first and not fits_last:
        return stack
    problem = (
        f"The array has the shape {stack.shape}, so its pictures could be {last[0]}×{last[1]} or {first[0]}×{first[1]}."
    )
    raise AmbiguousFileError(problem, "size", f"Give size={last} or size={first}.")
