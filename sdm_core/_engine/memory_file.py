"""The file that holds one memory: an uncompressed NumPy archive with a JSON header, and never a pickle."""

import json
import os
import secrets
import tokenize
import zipfile
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sdm_core.bits import MAX_BITS, Array
from sdm_core.errors import whole_number
from sdm_core.model import explain
from sdm_core.rules import Rule, parse_rule, smallest_integer

FORMAT, VERSION = "sdm-memory", 1
_DAMAGE = (zipfile.BadZipFile, KeyError, TypeError, EOFError, MemoryError, RuntimeError, tokenize.TokenError)


class Contents(NamedTuple):
    address_bits: int
    radius: int | None
    nearest: int | None
    rule: Rule
    clock: int  # words written so far
    addresses: Array  # packed
    written: dict[str, Array]  # as `Counters.written` gives them


def save(path: str | PathLike[str], contents: Contents) -> None:
    header = {"format": FORMAT, "version": VERSION, **contents._asdict(), "rule": contents.rule.model_dump()}
    arrays = {"addresses": header.pop("addresses"), **header.pop("written")}
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise ValueError(f"Cannot save {target.name}: there is no folder {target.parent}.")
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


def load(path: str | PathLike[str]) -> Contents:
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > os.fstat(file.fileno()).st_size:
                    raise ValueError("It unpacks to more than its own size, which a saved memory never does.")
                return _read(archive)
        except ValueError as error:
            raise ValueError(f"Cannot load {Path(path).name}. {explain(error)}") from None
        except (*_DAMAGE, OSError):
            raise ValueError(f"Cannot load {Path(path).name}. It is damaged, or is not a saved memory.") from None


def _read(archive: zipfile.ZipFile) -> Contents:
    def array(name: str) -> Array:
        with archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    header = json.loads(array("header").item())
    if header["format"] != FORMAT:
        raise KeyError("format")
    if header["version"] != VERSION:
        raise ValueError(f"It has format version {header['version']}, and this release reads {VERSION}. Upgrade.")
    contents = Contents(
        whole_number("address_bits", header["address_bits"], 1, MAX_BITS),
        header["radius"],
        header["nearest"],
        parse_rule(header["rule"]),
        whole_number("clock", header["clock"], 0, 2**62),
        array("addresses"),
        {name: array(name) for name in ("rows", "values", "writes", "stamps")},
    )
    if not _consistent(contents):
        raise ValueError("Its arrays do not agree with its header.")
    return contents


def _consistent(contents: Contents) -> bool:
    """The compiled loops trust these arrays, so a file has to earn that trust."""
    addresses, rule, width = contents.addresses, contents.rule, contents.address_bits
    rows, values, writes, stamps = contents.written.values()

    def within(array: Array, low: int, high: int) -> object:
        return array.shape == values.shape[:1] and array.dtype.kind == "i" and ((low <= array) & (array <= high)).all()

    return bool(
        addresses.dtype == np.uint64
        and addresses.shape[1:] == (-(-width // 64),)
        and (addresses[:, -1] <= 2**64 - 1 >> -width % 64).all()
        and values.ndim == 2
        and within(rows, 0, len(addresses) - 1)
        and within(writes, 1, contents.clock)
        and within(stamps, 0, contents.clock)
        and np.bincount(rows).max(initial=0) <= 1
        and values.dtype == (smallest_integer(int(writes.max(initial=0))) if rule.widens else rule.dtype)
        and (values.dtype.kind == "i" or np.isfinite(values).all())
    )
