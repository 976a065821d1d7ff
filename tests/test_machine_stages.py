"""What "Write and read" shows in each stage, against answers that are worked out here."""

from xml.etree import ElementTree

import numpy as np
import pytest

from sdm_core import format_bits
from sdm_core.datasets import kanerva
from sdm_core.experiments import machine
from sdm_core.experiments._shared.recipe import build
from sdm_core.experiments.machine import Settings
from sdm_core.explorer.catalogue import default
from sdm_core.figures import machine as figures
from sdm_core.figures.machine_maths import equations
from sdm_core.rules import RULES

OPENING = Settings(**machine.OPENING)


def tree_of(settings):
    return ElementTree.fromstring(figures.machine(machine.run(settings)).html())


def texts_in(part, frame):
    """The lines of text that a frame shows while nothing is pointed at."""
    is_in_frame = int(part.get("data-from", 0)) <= frame <= int(part.get("data-to", frame))
    if not is_in_frame or part.get("class") == "sdm-pointed":
        return []
    if part.tag.endswith("text"):
        return [" ".join(part.itertext())]
    return [text for child in part for text in texts_in(child, frame)]


def test_the_app_opens_on_a_cue_that_is_not_exact_and_recalls_the_word():
    assert default("machine") == machine.EXAMPLES["10-bit example"]() == OPENING
    assert OPENING.address not in dict(kanerva.WRITES)
    result = machine.run(OPENING)
    assert format_bits(result.sums > 0) == kanerva.WRITES[1][1]
    assert result.summary == "Recalled write 2 exactly, from a cue 1 bit off."
    assert result.held == (("write 2", 3), ("write 1", 1))


def test_each_stage_of_a_read_adds_its_part():
    tree = tree_of(OPENING)
    parts = ["Distance", "3 activated (≤ 3 bits)", "−2 −4 −2 4 4 2 −2 2 −2 2", "Output"]
    for frame in range(4):
        assert [part in texts_in(tree, frame) for part in parts] == [place <= frame for place in range(4)]


def test_the_counters_of_a_write_change_when_it_votes():
    tree = tree_of(Settings().at_step(2))
    row_9 = "0 −2 0 2 2 0 0 0 0 0"
    assert [row_9 in texts_in(tree, frame) for frame in range(3)] == [False, False, True]
    assert texts_in(tree, 1).count("1 −1 1 1 1 −1 1 −1 1 −1") == 3  # the first write, in rows 1, 4 and 9


@pytest.mark.parametrize("rule", RULES.values())
def test_the_counters_before_a_write_are_those_of_the_memory_without_it(rule):
    earlier = machine.random_memory(64, 500, 26, words=40).changed(rule=rule()).after_write(140)
    result = machine.run(earlier.randomised("data").after_write(3))
    assert np.array_equal(result.counters_before, build(earlier.recipe()).memory.counters_at(result.rows))
    assert not np.array_equal(result.counters_before, result.counters)


@pytest.mark.parametrize("settings", [OPENING, Settings(address="1101100111"), machine.EXAMPLES["256 bits × 2,000"]()])
def test_pointing_marks_the_bits_that_differ(settings):
    pointed = [part for part in tree_of(settings).iter() if part.get("class") == "sdm-pointed"]
    for part, address in zip(pointed, machine.run(settings).addresses, strict=True):
        lengths = [int(length) for length in part[0].get("stroke-dasharray").split()]
        marked = [place % 2 == 0 for place, length in enumerate(lengths) for _ in range(length)]
        assert marked == [ours != theirs for ours, theirs in zip(format_bits(address), settings.address, strict=True)]
        assert f"differs in {sum(marked)} bit" in "".join(part.itertext())


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (OPENING, "d_{2} = 0 + 0 + 0 + 1 + 0 + 0 + 1 + 0 + 0 + 0 = 2$"),
        (OPENING, r"= \{2, 7, 9\}$"),
        (OPENING.changed(bit=1), "s_{1} = (-1) + (-1) + (-2) = -4$"),
        (OPENING.changed(bit=3), "$s_{3} = 4$, so $z_{3} = 1$"),
        (Settings().at_step(2).changed(bit=1, row=9), "$c_{9,1}$ from $-1$ to $-2$"),
        (Settings().at_step(2).changed(bit=0, row=1), "$c_{1,0} = 1$ gets no vote"),
        (Settings(radius=0), "this read has no output"),
    ],
)
def test_the_maths_has_the_present_numbers(settings, expected):
    assert expected in equations(machine.run(settings))


@pytest.mark.parametrize(("bits", "radius"), [(24, 7), (256, 111), (1000, 465)])
def test_the_figure_stays_small_and_fits_the_stage(bits, radius):
    drawing = figures.machine(machine.run(machine.random_memory(bits, 2000, radius, words=300).changed(bit=3)))
    assert len(drawing.html().encode()) < 150_000
    assert sum(panel.width for panel in drawing.panels) < 890
    assert max(panel.width for panel in drawing.panels) < 375


def test_the_page_draws_a_read_that_advises_reading_again(draw):
    stored = machine.EXAMPLES["256 bits × 2,000"]()
    cues = (stored.changed(noise=percent / 100).made_noisy("address") for percent in range(10, 30))
    screen = draw(next(cue for cue in cues if "Read from output" in machine.run(cue).summary))
    screen.tab.handlers["machine.Read from output"](None)
    assert screen.tab.session.get("machine").address == format_bits(screen.result.sums >= 0)
    assert screen.tab.replays == 1
