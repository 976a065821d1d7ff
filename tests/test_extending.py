"""A rule or an experiment of one's own either works, or is refused by name."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sdm_core
from sdm_core import InputError, Memory, rules
from sdm_core.counters import follow
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.model import knob, option

pytestmark = pytest.mark.usefixtures("own_rules")


def integer_rule(base=rules.Rule, update=lambda counter, vote, constants: counter + vote, **properties):
    body = {
        name: property(lambda _, value=value: value)
        for name, value in ({"dtype": np.dtype("int8")} | properties).items()
    }
    return type("Mine", (base,), body | {"update": staticmethod(update), "__module__": __name__})()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: integer_rule(rules.Exact, lambda counter, vote, _: counter + 2 * vote), "turns 0 into 2"),
        (lambda: integer_rule(rules.Exact, constants=(0.9,)), "cannot hold its constant 0.9"),
        (lambda: integer_rule(rules.Exact, constants=(200,)), "cannot hold its constant 200"),
        (lambda: integer_rule(update=lambda counter, vote, _: 0.9 * counter + vote), "turns 1 into 1.9"),
        (lambda: integer_rule(), "turns 127 into 128"),
        (lambda: integer_rule(dtype=np.dtype("int16")), "turns -32768 into -32769"),
        (lambda: integer_rule(rules.Exact, fade=0.5), "cannot fade"),
        (lambda: integer_rule(dtype=np.dtype("uint8")), "signed integer or a float"),
    ],
)
def test_integer_arithmetic_that_would_go_wrong_in_silence_is_refused(make, message):
    for use in (lambda rule: Memory(4, 4, rule=rule)), (lambda rule: follow(rule, [1])):
        with pytest.raises(InputError, match=f"The rule Mine .*{message}"):
            use(make())


def test_an_integer_rule_with_room_enough_works():
    rule = integer_rule(update=lambda counter, vote, _: counter + 2 * vote, dtype=np.dtype("int64"))
    memory = Memory(1, 1, radius=1, rule=rule)
    memory.write(["1"] * 100)
    assert memory.counters.tolist() == [[200]]


def test_a_rule_may_have_options_of_any_type():
    class Moody(rules.FloatRule):
        mood: str = option("calm", "Mood", "Any text.")
        gain: float = knob(0.5, 0, 1, "Gain", "A number.")

    assert str(Moody()) == "Moody(calm, 0.5)"
    assert str(Moody(precision=32)) == "Moody(calm, 0.5, float32)"


def test_a_rule_cannot_take_a_name_that_links_and_files_need():
    with pytest.raises(InputError, match="Exact is a built-in rule"):
        type("Exact", (rules.FloatRule,), {"__module__": __name__})
    with pytest.raises(InputError, match="field called 'name'"):
        type("Named", (rules.FloatRule,), {"__module__": __name__, "__annotations__": {"name": str}, "name": "x"})


@pytest.mark.parametrize("name", ["v", "view", "end", "embed", "utm_source"])
def test_a_setting_cannot_take_a_name_that_links_reserve(name):
    with pytest.raises(InputError, match=f"cannot be called '{name}'"):
        type("Settings", (BaseSettings,), {"__module__": __name__, "__annotations__": {name: int}, name: 0})


def test_a_field_is_treated_by_its_type_and_not_by_its_name():
    class Settings(BaseSettings):
        own: int = 1
        rules: int = 2
        counting: sdm_core.rules.AnyRule = sdm_core.rules.Clamped()

    tuned = Settings().with_rule_tuned(sdm_core.rules.Clamped(limit=3))
    assert (tuned.rules, tuned.counting.limit) == (2, 3)
    assert not Settings().material()


WRITE_AND_LOOK = """
from sdm_core import Memory
memory = Memory.from_addresses(["0", "0", "0"], radius=1)
print(memory.write("1"), memory.reached("1"), (memory.counters != 0).sum())
"""


@pytest.mark.slow
def test_an_edit_to_one_engine_file_reaches_every_cached_kernel(tmp_path):
    def run():
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        command = [sys.executable, "-c", WRITE_AND_LOOK]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stdout

    shutil.copytree(Path(sdm_core.__file__).parent, tmp_path / "sdm_core", ignore=shutil.ignore_patterns("__pycache__"))
    assert run() == "3 3 3\n"
    assert list(tmp_path.rglob("*.nbi"))
    masks = tmp_path / "sdm_core/_engine/masks.py"
    masks.write_text(masks.read_text("utf-8").replace("return np.int64(found)", "return np.int64(found) - 1"), "utf-8")
    assert run() == "3 2 2\n"  # a write counts its rows without that function
