"""The file that holds one memory: an uncompressed NumPy archive with a JSON header, and never a pickle."""

import json
import os
import secrets
import tokenize
import zipfile
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from sdm_core._engine.storage import WrittenRows
from sdm_core.activation import Activation, Coordinates, Nearest, Radius, chosen
from sdm_core.bits import MAX_BITS, Array
from sdm_core.errors import InputError, whole_number
from sdm_core.model import plain_errors
from sdm_core.rules import Rule, parse_rule, smallest_integer

FORMAT, VERSION = "sdm-memory", 1
_DAMAGE = (
    zipfile.BadZipFile,
    KeyError,
    TypeError,
    EOFError,
    MemoryError,
    RuntimeError,
    tokenize.TokenError,
    OSError,
    ValueError,
)
_NOT_A_MEMORY = "It is damaged, or is not a saved memory."
_ARRAYS = {"addresses", "rows", "values", "writes", "stamps"}


class Contents(NamedTuple):
    """All that makes one memory."""

    address_bits: int
    activation: Activation
    rule: Rule
    addresses: Array  # packed
    written: WrittenRows


def save(path: str | PathLike[str], contents: Contents) -> None:
    """Write the file beside its target and then rename it, so that a failure leaves an earlier file whole."""
    header = {
        "format": FORMAT,
        "version": VERSION,
        "address_bits": contents.address_bits,
        **_activation_fields(contents.activation),
        "rule": contents.rule.model_dump(),
        "clock": contents.written.clock,
    }
    arrays = {"addresses": contents.addresses, **contents.written._asdict()}
    del arrays["clock"]
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot save {target.name}: there is no folder {target.parent}.")
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            np.savez(file, header=json.dumps(header), allow_pickle=False, **arrays)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _activation_fields(activation: Activation) -> dict[str, int | None]:
    if type(activation) is Radius:
        return {"radius": activation.radius, "nearest": None}
    if type(activation) is Nearest:
        return {"radius": None, "nearest": activation.count}
    if type(activation) is Coordinates:
        return {"radius": None, "nearest": None, "coordinates": activation.count}
    raise InputError(f"A file cannot hold the activation {type(activation).__name__}, which is not built in.")


def load(path: str | PathLike[str]) -> Contents:
    """Read a file that `save` wrote, and refuse any other."""
    with open(path, "rb") as file, plain_errors(f"Cannot load {Path(path).name}. "):
        header, arrays = _unzip(file)
        return _contents(header, arrays)


def _unzip(file: BinaryIO) -> tuple[object, dict[str, Array]]:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > os.fstat(file.fileno()).st_size:
                raise InputError("It unpacks to more than its own size, which a saved memory never does.")
            arrays = {name.removesuffix(".npy"): _array(archive, name) for name in archive.namelist()}
        return json.loads(arrays.pop("header").item()), arrays
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(_NOT_A_MEMORY) from None


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        try:
            return np.lib.format.read_array(member, allow_pickle=False)
        except ValueError as error:
            raise InputError(f"{error}.") from None


def _contents(header: object, arrays: dict[str, Array]) -> Contents:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(_NOT_A_MEMORY)
    if header.get("version") != VERSION:
        raise InputError(f"It has format version {header.get('version')}, and this release reads {VERSION}. Upgrade.")
    if not {"address_bits", "radius", "nearest", "rule", "clock"} <= set(header) or not set(arrays) >= _ARRAYS:
        raise InputError(_NOT_A_MEMORY)
    selected = Coordinates(header["coordinates"]) if "coordinates" in header else None
    activation = chosen(header["radius"], header["nearest"], selected)
    if activation is None:
        raise InputError(_NOT_A_MEMORY)
    clock = whole_number("clock", header["clock"], 0, 2**62)
    contents = Contents(
        address_bits=whole_number("address_bits", header["address_bits"], 1, MAX_BITS),
        activation=activation,
        rule=parse_rule(header["rule"]),
        addresses=arrays["addresses"],
        written=WrittenRows(arrays["rows"], arrays["values"], arrays["writes"], arrays["stamps"], clock),
    )
    if not _consistent(contents):
        raise InputError("Its arrays do not agree with its header.")
    return contents


def _consistent(contents: Contents) -> bool:
    """The compiled loops trust these arrays, so a file has to earn that trust."""
    addresses, rule, width = contents.addresses, contents.rule, contents.address_bits
    rows, values, writes, stamps, clock = contents.written

    def within(array: Array, low: int, high: int) -> object:
        return array.shape == values.shape[:1] and array.dtype.kind == "i" and ((low <= array) & (array <= high)).all()

    return bool(
        addresses.dtype == np.uint64
        and addresses.shape[1:] == (-(-width // 64),)
        and (addresses[:, -1] <= 2**64 - 1 >> -width % 64).all()
        and values.ndim == 2
        and within(rows, 0, len(addresses) - 1)
        and within(writes, 1, clock)
        and within(stamps, 0, clock)
        and np.bincount(rows).max(initial=0) <= 1
        and values.dtype == (smallest_integer(int(writes.max(initial=0))) if rule.widens else rule.dtype)
        and (values.dtype.kind == "i" or np.isfinite(values).all())
    )
