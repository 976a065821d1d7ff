"""What the server relies on in every run: it stays within its bytes, and reports before it has done much work."""

import random
import tracemalloc
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from pydantic import ValidationError

from sdm_core import Memory, rules
from sdm_core._engine import progress as pacing
from sdm_core.errors import InputError
from sdm_core.experiments import geometry, letter_errors, machine
from sdm_core.explorer.budget import JOBS, peak_of
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.model import hints_of

MOST_WORK = 2.5e10  # bytes of counters between two reports: a few seconds
FEW_LOCATIONS, FEW_WORDS = 100, 3000


def ends_of(settings, name):
    """The lowest and the highest value of a number, or all the choices of any other control."""
    field, value = type(settings).model_fields[name], getattr(settings, name)
    if name == "runs":  # more are only the same run, more often
        return [1]
    if hints_of(field).span:
        low, high = (next(getattr(m, bound) for m in field.metadata if hasattr(m, bound)) for bound in ("ge", "le"))
        return [low, min(high, settings.ceilings().get(name, high))]
    if get_origin(field.annotation) is Literal and field.title:
        return list(get_args(field.annotation))
    if field.annotation is bool:
        return [False, True]
    if name in settings.rules_by_field():
        return [rules.Exact(), rules.Sarsa()] if isinstance(value, rules.Rule) else [(rules.Sarsa(),), value]
    return [value]


def towards(settings, name, value, most_bytes):
    """With this value; or with the largest half, quarter and so on of it that stays within so many bytes."""
    while True:
        with suppress(InputError, ValidationError):
            if (changed := settings.changed(**{name: value})).bytes_needed() <= most_bytes:
                return changed
        if type(value) is not int or value <= 1:
            return settings
        value //= 2


def peak_while_running(run, settings, most_reports=400):
    """A long run is cut short: by then it only repeats itself."""
    reports = iter(range(most_reports))

    def progress(done):
        if next(reports, None) is None:
            raise CancelledError

    tracemalloc.start()
    try:
        with suppress(InputError, CancelledError):
            run(settings, progress)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def stays_within_its_bytes(run, settings):
    """The first run may also have had to compile or import something."""
    return any(peak_while_running(run, settings) <= peak_of(settings) for _ in range(2))


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """A busy pool may hold on to the last memory's arrays a moment longer."""
    monkeypatch.setattr("sdm_core._engine.threads.count", 1)


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
def test_a_run_stays_within_its_bytes_with_its_controls_at_their_ends(view):
    chance = random.Random(0)
    for _ in range(6):
        settings = VIEWS[view].settings()
        most_bytes = settings.bytes_needed() + 30_000_000
        if hasattr(settings, "with_own") and chance.random() < 0.5:
            with suppress(InputError, ValidationError):
                settings = settings.with_own(np.random.default_rng(0).integers(0, 2, (12, chance.choice([16, 1024]))))
                most_bytes += settings.bytes_needed()
        names = list(type(settings).model_fields)
        for name in chance.sample(names, len(names)):
            value = chance.choice(ends_of(settings, name))
            if type(value) is int and name not in ("locations", "address_bits", "radius"):
                value = min(value, 300)  # to be quick; `test_jobs` turns these up
            settings = towards(settings, name, value, most_bytes)
        assert stays_within_its_bytes(VIEWS[view].run, settings), repr(settings)[:1000]


@pytest.mark.slow
def test_wide_probes_and_short_addresses_stay_within_their_bytes():
    wide = letter_errors.Settings().with_own(np.random.default_rng(0).integers(0, 2, (3, 4096)))
    assert stays_within_its_bytes(letter_errors.run, wide.changed(locations=30, write_radius=14, read_radius=14))
    assert stays_within_its_bytes(geometry.run, geometry.Settings(locations=2_000_000, radius=256))
    assert stays_within_its_bytes(machine.run, machine.Settings().changed(locations=2_000_000, radius=10))


def heaviest(view, longest_words):
    """Every whole number at its highest, with as many locations as the server allows."""
    settings = VIEWS[view].settings()
    if longest_words and hasattr(settings, "address_bits"):
        settings = towards(settings, "address_bits", min(1000, ends_of(settings, "address_bits")[-1]), JOBS.largest)
    if view == "machine":
        settings = settings.after_random_words(FEW_WORDS)
    for name, value in settings:
        if type(value) in (int, bool) and name not in ("address_bits", "locations"):
            highest = ends_of(settings, name)[-1]
            settings = towards(settings, name, min(highest, 100 if view == "designer" else FEW_WORDS), JOBS.largest)
    if type(getattr(settings, "locations", None)) is int:
        settings = towards(settings, "locations", ends_of(settings, "locations")[-1], JOBS.largest)
    return settings


@pytest.mark.slow
@pytest.mark.parametrize("longest_words", [False, True])
@pytest.mark.parametrize("view", VIEWS)
def test_a_run_reports_before_it_has_done_much_work(view, longest_words, monkeypatch):
    """A small memory stands in for the largest, and each word counts for the work that it would be there."""
    settings, scale, work = heaviest(view, longest_words), 1, [0]
    if type(getattr(settings, "locations", None)) is int:
        settings, scale = settings.changed(locations=FEW_LOCATIONS), settings.locations / FEW_LOCATIONS
    monkeypatch.setattr(pacing, "FIRST_PART_BYTES", pacing.FIRST_PART_BYTES / scale)
    monkeypatch.setattr(pacing, "PART_SECONDS", 0)  # the pace here says nothing of that there

    def counted(method):
        def count_and_call(memory, words, *arguments, **options):
            locations = memory.locations * (scale if memory.locations <= FEW_LOCATIONS else 1)
            for_scan = locations * memory.address_bits / 32  # it is several times as quick, byte for byte
            for_rows = (memory.nearest or locations) * max(64, memory.data_bits * memory.counter_bytes)
            work[-1] += len(np.atleast_2d(words)) * (for_scan + for_rows)
            return method(memory, words, *arguments, **options)

        return count_and_call

    for name in "write", "_add_up":
        monkeypatch.setattr(Memory, name, counted(getattr(Memory, name)))
    VIEWS[view].run(settings, lambda done: work.append(0))
    assert max(work) <= MOST_WORK
