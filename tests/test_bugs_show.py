"""A bug in any layer is logged, fails the tests that draw pages, and is never shown as advice."""

import numpy as np
import pytest

from sdm_core import Memory, theory
from sdm_core._engine import scan
from sdm_core.experiments import geometry, overflow, pictures
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer import links, saved_work
from sdm_core.explorer.jobs import Jobs
from sdm_core.figures import chart
from sdm_core.files import patterns
from sdm_core.model import plain_errors
from sdm_core.ui import controls, running
from sdm_core.ui.tab import refusal_of

SHAPE_ERROR = "could not be broadcast"


def bug(*_, **__):
    return np.zeros(2) + np.zeros(3)


LAYERS = {
    "engine": (scan.Locations, "distances"),
    "model": (Memory, "trace"),
    "theory": (theory, "distance_distribution"),
    "experiment": (geometry, "tidy"),
    "figure": (chart.Chart, "mark"),
    "explorer": (Jobs, "submit"),
    "ui": (controls, "_slider"),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_bug_while_drawing_is_logged_and_fails_the_page_tests(layer, draw, monkeypatch, caplog):
    monkeypatch.setattr(running, "JOBS", Jobs(10**9))  # with nothing cached
    monkeypatch.setattr(*LAYERS[layer], bug)
    with pytest.raises(AssertionError, match="an error was logged"):
        draw(geometry.Settings())
    assert SHAPE_ERROR in caplog.text
    assert draw.screens[-1].said.startswith("Something went wrong")


def test_a_bug_in_an_action_is_no_refusal():
    with pytest.raises(ValueError, match=SHAPE_ERROR):
        refusal_of(bug, None)


def test_a_bug_in_a_validator_is_no_refusal(monkeypatch):
    link, file = links.link(overflow.Settings()), saved_work.dumps([overflow.Settings()], "overflow")
    monkeypatch.setattr(overflow.Settings, "ceilings", bug)
    for action in (lambda: links.open_link(link), lambda: saved_work.loads(file), overflow.Settings):
        with pytest.raises(ValueError, match=SHAPE_ERROR) as raised, plain_errors():
            action()
        assert raised.type is ValueError


def test_a_bug_in_a_consequence_is_not_swallowed(monkeypatch):
    monkeypatch.setattr(geometry.Settings, "consequences", lambda *_: None + 1)
    with pytest.raises(TypeError):
        geometry.Settings().changed(radius=3)


def test_a_bug_in_the_importer_is_no_refusal(monkeypatch):
    monkeypatch.setattr("sdm_core.files._tables.values.parse_bits", bug)
    with pytest.raises(ValueError, match=SHAPE_ERROR) as raised:
        patterns.parse_patterns("0110\n1100")
    assert raised.type is ValueError


def test_damaged_patterns_are_a_refusal():
    own = PatternSet.of(["0110"]).model_dump() | {"packed": "A"}
    assert "Base64" in refusal_of(lambda fields: pictures.Settings(own=fields, builtin="none"), own)
