"""The manual's examples run, its links lead somewhere, and the lesson says what the library finds."""

import ast
import doctest
import re
from pathlib import Path

import pytest

from docs import teaching
from sdm_core.explorer.lessons.first import TASKS
from sdm_core.explorer.lessons.lesson import run
from sdm_core.explorer.links import open_link

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LINK = re.compile(r"^\[\d+\]: (\S+)$", re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_examples_print_what_their_comments_say(page, tmp_path, monkeypatch, capsys, own_rules):
    """A line that ends in ``# → text`` has to print that text."""
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    exec(code, {"__name__": "example"})
    expected = re.findall(r"# → (.*)", code)
    assert expected
    assert doctest.OutputChecker().check_output(
        "..." + "\n...".join(expected) + "\n...", capsys.readouterr().out, doctest.ELLIPSIS
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_memory_follows_the_prior_in_the_lesson_on_letters():
    (task,) = (task for task in TASKS if task.changes == {"prior": "flat"})
    english, flat = (
        run(each).table().query("method == 'SDM' and bit == 5").probability.item() for each in (task.start, task.end)
    )
    assert english > flat + 0.2


def test_the_lessons_links_open_its_tasks_and_its_numbers_are_the_librarys():
    text = (ROOT / "docs/teaching.md").read_text("utf-8")
    assert sum(task.minutes for task in TASKS) == 90
    for url, task in zip(LINK.findall(text), TASKS, strict=True):
        opened = open_link(url)
        assert opened == task.start
        assert task.explain(run(opened), run(opened.changed(**task.changes))) in text
    assert LINK.sub("", text) == LINK.sub("", teaching.markdown()), "run: make lesson"


def public_definitions():
    """Every function and class without a leading underscore, in the library's public modules."""
    for path in sorted((ROOT / "sdm_core").rglob("*.py")):
        parts = path.relative_to(ROOT / "sdm_core").parts
        is_app_or_private = parts[0] in ("ui", "explorer", "cli.py") or any(part.startswith("_") for part in parts)
        is_importer_step = parts[0] == "files" and path.stem not in ("patterns", "ratings")
        if not is_app_or_private and not is_importer_step:
            for node in ast.parse(path.read_text("utf-8")).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
                    yield "/".join(parts), node


def test_every_public_name_is_documented_and_every_function_has_an_example():
    lacking = []
    for path, node in public_definitions():
        text = ast.get_docstring(node) or ""
        is_overload = any(ast.unparse(decorator) == "overload" for decorator in node.decorator_list)
        if not is_overload and (not text or (isinstance(node, ast.FunctionDef) and ">>>" not in text)):
            lacking.append(f"{path}: {node.name}")
    assert not lacking
