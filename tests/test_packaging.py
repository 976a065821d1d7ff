import asyncio
import re
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder

from benchmarks.serving import Server
from benchmarks.visitor import Visitor

ROOT = Path(__file__).parent.parent


def test_requirements_are_in_step_with_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    floors = dict(re.match(r"(.+)>=([\d.]+)", line).groups() for line in project["dependencies"])
    tested = dict(re.findall(r"^(\S+)==(\S+)$", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    assert {name: ".".join(version.split(".")[:2]) for name, version in tested.items()} == floors


@pytest.mark.slow
def test_the_wheel_serves_the_app_from_any_folder(tmp_path, monkeypatch):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    assert [path.name for path in (tmp_path / "site").iterdir() if path.suffix != ".dist-info"] == ["sdm_core"]
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    async def first_sentence(port):
        async with Visitor(port, "overflow") as visitor:
            await visitor.rerun()
            return visitor.text

    with Server(launcher=["-c", "from sdm_core.cli import main; main()"]) as server:
        assert "wraps at vote 128" in asyncio.run(first_sentence(server.port))
        assert {each.laddr.ip for each in psutil.Process(server.process.pid).net_connections()} == {"127.0.0.1"}
    assert list((tmp_path / "site").rglob("*.nbi")), "it ran the wheel's code, and not the checkout's"


def test_the_readmes_windows_steps_need_neither_new_syntax_nor_a_script():
    """PowerShell 5.1 has no ``&&``, and by default refuses to run the script that activates an environment."""
    (steps,) = re.findall(r"```powershell\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert not re.search(r"&&|\|\||activate", steps, re.IGNORECASE)
    assert {line.split()[0] for line in steps.splitlines()} == {"py", r".\.venv\Scripts\python.exe"}


def test_every_package_that_is_imported_is_declared():
    imported = set()
    for path in [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "sdm_core").rglob("*.py")]:
        imported |= set(
            re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+))", path.read_text("utf-8"), re.MULTILINE)
        )
    outside = {"".join(match) for match in imported} - {"sdm_core", *sys.stdlib_module_names}
    outside -= {"IPython"}  # imported only by code that IPython itself calls
    distributions = packages_distributions()
    needed = {distributions[name][0].lower().replace("_", "-") for name in outside}
    assert needed == set(re.findall(r"^(\S+)==", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
