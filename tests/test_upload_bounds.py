"""Reading an upload is a job like any other: it stays within its bytes, reports often, and can be stopped."""

import gzip
import io
import subprocess
import sys
import tracemalloc
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from openpyxl import Workbook
from PIL import Image

from sdm_core.datasets.mammals import ANIMALS
from sdm_core.errors import InputError
from sdm_core.experiments import machine
from sdm_core.explorer import saved_work
from sdm_core.explorer.catalogue import VIEWS, default
from sdm_core.explorer.lessons import first, lesson_file
from sdm_core.files._footprint import bytes_to_read
from sdm_core.files._progress import reporting_to
from sdm_core.files.patterns import APP_LIMITS, load_patterns
from sdm_core.files.ratings import read_ratings

pytestmark = pytest.mark.slow
ROWS = 6000
MOST_CALLS = 100_000  # of functions, between two reports


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def workbook(file):
    book = Workbook()
    for row in range(ROWS // 4):
        book.active.append([f"row {row}", 0, 1, row % 2])
    book.save(file)


def picture(side, mode="RGBA"):
    image = Image.new(mode, (side, side), "white" if mode != "I;16" else 65535)
    image.paste(Image.new(mode, (side // 2, side), "black" if mode != "I;16" else 0))
    return image


BITS = np.random.default_rng(0).integers(0, 2, (ROWS, 16), np.uint8)
FILES = {
    "words": lambda: b"".join(b"%s\n" % format(row, "016b").encode() for row in range(ROWS)),
    "table": lambda: saved(lambda file: np.savetxt(file, BITS, "%d", ",")),
    "distinct cells": lambda: saved(lambda file: np.savetxt(file, np.arange(8 * ROWS).reshape(-1, 8), "%d", ",")),
    "ragged": lambda: b"0,1\n" * 3000 + b"0,1," * 2000,
    "grids": lambda: b"".join(b"grid %d\n#.#\n.#.\n##.\n" % row for row in range(ROWS // 2)),
    "gzip": lambda: gzip.compress(FILES["table"]()),
    "workbook": lambda: saved(workbook),
    "NPZ": lambda: saved(lambda file: np.savez_compressed(file, bits=np.tile(BITS, 100), labels=np.arange(ROWS))),
    "MAT": lambda: saved(lambda file: scipy.io.savemat(file, {"bits": BITS})),
    "PNG": lambda: saved(lambda file: picture(500).save(file, "PNG")),
    "ratings": lambda: b"premise1,conclusion,strength\n" + b"horse,cow,0.5\n" * ROWS,
}


@cache
def upload(kind):
    """A file, and a function that reads it. That is tried once, so that no import is counted later."""
    data = FILES[kind]()
    reader = partial(read_ratings, animals=ANIMALS) if kind == "ratings" else load_patterns
    options = {"size": (4, 4)} if kind in ("PNG", "MAT") else {}

    def read(progress):
        with reporting_to(progress), suppress(InputError if kind == "ragged" else ()):
            reader(data, limits=APP_LIMITS, **options)

    read(lambda done: None)
    return data, read


@pytest.mark.parametrize("kind", FILES)
def test_reading_reports_often_and_never_goes_back(kind):
    (_, read), calls, shares = upload(kind), [0], []

    def count(frame, event, argument):
        calls[-1] += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        read(lambda done: (calls.append(0), shares.append(done)))
    finally:
        sys.setprofile(None)
    assert max(calls) <= MOST_CALLS
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1


@pytest.mark.parametrize("kind", FILES)
def test_a_stop_is_never_taken_for_a_damaged_file(kind):
    for allowed in range(4):
        reports = iter(range(allowed))

        def progress(done, reports=reports):
            if next(reports, None) is None:
                raise CancelledError

        with pytest.raises(CancelledError):
            upload(kind)[1](progress)


@pytest.mark.parametrize("kind", FILES)
def test_reading_stays_within_its_bytes(kind):
    data, read = upload(kind)
    tracemalloc.start()
    read(lambda done: None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= bytes_to_read([data], APP_LIMITS)


LONG_WORK = [machine.random_memory(256, 100, 111, words=3000), *map(default, set(VIEWS) - {"machine"})]
OWN_FILES = {
    "saved work": (saved_work, lambda: saved_work.dumps(LONG_WORK, "machine").encode()),
    "nested lists": (saved_work, lambda: b"[%s0]" % ((b"[" * 100 + b"]" * 100 + b",") * 100)),
    "lesson": (lesson_file, lambda: lesson_file.dumps(first.LESSON).encode()),
    "headings": (lesson_file, lambda: b'format = "sdm-lesson"\n' + b"".join(b"[a%d]\n" % n for n in range(5000))),
    "an endless key": (lesson_file, lambda: b'format = "sdm-lesson"\n' + b'a."b".' * 2000 + b"a = 1"),
}


@pytest.mark.parametrize("kind", OWN_FILES)
def test_the_apps_own_files_stay_within_their_bytes(kind):
    module, make = OWN_FILES[kind]
    data = make()
    for _ in range(2):  # the first time imports
        tracemalloc.start()
        with suppress(InputError):
            module.loads(data)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak <= module.bytes_to_load(data)


@pytest.mark.parametrize("kind", ["saved work", "lesson"])
def test_the_apps_own_files_can_be_stopped_at_each_view_or_task(kind):
    module, make = OWN_FILES[kind]
    reports = iter(range(10))

    def progress(done):
        if next(reports, None) is None:
            raise CancelledError

    with pytest.raises(CancelledError), reporting_to(progress):
        module.loads(make())


GROWTH = """
import re, sys, PIL.WebPImagePlugin, PIL.ImageOps
from sdm_core.files.patterns import load_patterns
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
data, before = sys.stdin.buffer.read(), peak()
load_patterns(data, size=(16, 16))
print(peak() - before)
"""


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="Pillow's memory shows only in the process's size")
@pytest.mark.parametrize(("name", "mode"), [("PNG", "RGBA"), ("PNG", "I;16"), ("WebP", "RGBA"), ("JPEG", "RGB")])
def test_a_picture_stays_within_its_bytes(name, mode):
    image, turned = picture(3000, mode), Image.Exif()
    turned[0x0112] = 6
    if mode == "RGBA":
        image.putpixel((0, 0), (0, 0, 0, 0))
    data = saved(lambda file: image.save(file, name, exif=turned, method=0))
    growth = int(subprocess.run([sys.executable, "-c", GROWTH], input=data, capture_output=True, check=True).stdout)
    assert image.width * image.height < growth <= bytes_to_read([data], APP_LIMITS)
