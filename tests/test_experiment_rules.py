"""The experiments under counter rules that are not built in, and the rows that they take to be activated."""

import subprocess
import sys
from pathlib import Path

from sdm_core.explorer.catalogue import VIEWS

DEFAULTS_WITH_A_SEVENTH_RULE = """
from sdm_core import rules

class Seventh(rules.Clamped):
    pass

assert "Seventh" in rules.RULES
from sdm_core.explorer.catalogue import VIEWS

for view in VIEWS.values():
    print(ascii(view.experiment.Settings()))
"""


def test_a_seventh_rule_changes_no_default():
    """Defaults are fixed on import, so the rule has to come first, in a fresh process."""
    command = [sys.executable, "-c", DEFAULTS_WITH_A_SEVENTH_RULE]
    output = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True)
    assert output.stdout.splitlines() == [ascii(view.experiment.Settings()) for view in VIEWS.values()]
