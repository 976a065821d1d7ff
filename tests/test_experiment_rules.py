"""The experiments under counter rules that are not built in, and the rows that they take to be activated."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from sdm_core import rules
from sdm_core._engine.progress import quiet
from sdm_core.experiments import capacity, machine, overflow, overwrite, rehearsal
from sdm_core.experiments._shared import diagnosis
from sdm_core.experiments._shared.recipe import build
from sdm_core.explorer.catalogue import VIEWS

DEFAULTS_WITH_A_SEVENTH_RULE = """
from sdm_core import rules

class Seventh(rules.Clamped):
    pass

assert "Seventh" in rules.RULES
from sdm_core.explorer.catalogue import VIEWS

for view in VIEWS.values():
    print(ascii(view.settings()))
"""


def test_a_seventh_rule_changes_no_default():
    """Defaults are fixed on import, so the rule has to come first, in a fresh process."""
    command = [sys.executable, "-c", DEFAULTS_WITH_A_SEVENTH_RULE]
    output = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True)
    assert output.stdout.splitlines() == [ascii(view.settings()) for view in VIEWS.values()]


@pytest.fixture
def rules_restored():
    """Defining a rule registers it, and other tests must not see that."""
    before = dict(rules.RULES)
    yield
    rules.RULES.clear()
    rules.RULES.update(before)


@pytest.fixture
def stubborn(rules_restored):
    class Stubborn(rules.Exact):
        """Keep the first vote for ever."""

        @staticmethod
        def update(counter, vote, constants):
            return vote if counter == 0 else counter

    return Stubborn()


def test_overwrite_gives_up_on_a_rule_that_never_changes_its_mind(stubborn):
    result = overwrite.run(overwrite.Settings(rules=(stubborn, rules.Exact())))
    np.testing.assert_array_equal(result.table().writes_needed, [np.nan, 101])
    assert result.summary.endswith("needs 101 under Exact. Stubborn did not change its mind within 10,000 writes.")


def test_overwrite_has_a_summary_when_no_rule_changes_its_mind(stubborn):
    result = overwrite.run(overwrite.Settings(rules=(stubborn,)))
    assert result.table().writes_needed.isna().all()
    assert result.summary == "After 100 writes of the old data: Stubborn did not change its mind within 10,000 writes."


def test_summaries_name_a_seventh_rule(rules_restored):
    class Seventh(rules.Clamped):
        pass

    seven = rules.every_rule()
    for summary in (
        overwrite.run(overwrite.Settings(rules=seven)).summary,
        rehearsal.run(rehearsal.Settings(rules=seven)).summary,
        overflow.run(overflow.Settings(rules=seven, pattern="up then down")).summary,
    ):
        assert all(rule.title in summary for rule in seven)
        assert "more" not in summary


@pytest.mark.parametrize("precision", [32, 64])
@pytest.mark.slow
def test_the_slowest_built_in_rules_change_their_minds_long_before_that(precision):
    slowest = (
        rules.Exact(),
        rules.Wrapping(bits=64),
        rules.Clamped(limit=10**9),
        rules.Geometric(ratio=0.999999999, precision=precision),
        rules.Sarsa(step=1e-9, precision=precision),
        rules.Leaky(half_life=1e9, precision=precision),
    )
    most_rehearsals = overwrite.Settings.model_json_schema()["properties"]["rehearsals"]["maximum"]
    needed = overwrite.run(overwrite.Settings(rules=slowest, rehearsals=most_rehearsals)).table().writes_needed
    assert needed.dtype.kind == "i"
    assert needed.max() == most_rehearsals + 1 < overwrite.MOST_WRITES / 4


def test_an_audit_does_not_take_a_subclass_of_exact_for_exact(stubborn):
    rows = np.array([2, 7, 9, 10])  # those of Kanerva's read
    exact = build(machine.Settings().recipe())
    assert diagnosis.audit(exact, rows, 0, quiet).exact_sums is None
    inexact = build(machine.Settings(rule=stubborn).recipe())
    assert diagnosis.audit(inexact, rows, 0, quiet).exact_sums.tolist() == [-3, -5, -3, 5, 5, 3, -3, 3, -3, 3]


def test_the_machine_marks_the_rows_that_the_memory_activated():
    result = machine.run(machine.Settings())
    assert result.rows[result.active].tolist() == [2, 7, 9, 10]
    assert not machine.run(machine.Settings(radius=0)).active.any()

    large = machine.random_memory(256, 2000, 111, words=20)
    result = machine.run(large)
    activated = build(large.recipe()).memory.activated(large.address)
    assert sorted(result.rows[result.active]) == activated.tolist()


def test_the_marks_come_from_the_memory_and_not_from_the_radius_in_the_settings():
    result = machine.run(machine.Settings(radius=0), built=build(machine.Settings(radius=3).recipe()))
    assert result.rows[result.active].tolist() == [2, 7, 9, 10]


def test_kanervas_million_fits_the_default_budget():
    million = machine.random_memory(1000, 10**6, 451, words=20)
    for settings in capacity.FULL_SIZE, capacity.FULL_SIZE.changed(cues=500), million, million.after_write(200):
        assert 10**9 < settings.bytes_needed() <= 1_400_000_000
