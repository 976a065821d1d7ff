"""The manual's examples run, its links lead somewhere, and the lesson says what the library finds."""

import ast
import doctest
import re
from pathlib import Path

import pytest

from docs import teaching
from sdm_core.explorer.lessons import lesson_file
from sdm_core.explorer.lessons.lesson import run
from sdm_core.explorer.lessons.shelf import BUILT_IN
from sdm_core.explorer.links import open_link

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TASKS = [task for lesson in BUILT_IN.values() for task in lesson.tasks]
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
    assert [sum(task.minutes for task in lesson.tasks) for lesson in BUILT_IN.values()] == [90, 45]
    for url, task in zip(LINK.findall(text), TASKS, strict=True):
        opened = open_link(url)
        assert opened == task.start
        assert task.explain(run(opened), run(opened.changed(**task.changes))) in text
    assert LINK.sub("", text) == LINK.sub("", teaching.markdown()), "run: make lesson"


def test_the_lesson_in_the_manual_opens():
    (text,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/formats.md").read_text("utf-8"), re.DOTALL)
    (task,) = lesson_file.loads(text.encode()).tasks
    assert (task.start.words, task.comparisons.pins[0].settings.words, task.comparisons.sweep.seeds) == (50, 20, 5)


@pytest.mark.slow
def test_what_the_second_lesson_claims_in_words_is_what_its_runs_give():
    storage, growth, attention, crossing, digits, numbers = (
        (run(task.start).measures, run(task.end).measures) for task in BUILT_IN["second"].tasks
    )
    assert storage[0]["hopfield_recalled"] > storage[0]["sdm_recalled"] < storage[1]["sdm_recalled"]
    assert all(
        growth[0][name] < growth[1][name] < growth[1]["attention_words"] for name in ("sdm_words", "jaeckel_words")
    )
    assert growth[0]["hopfield_words"] == growth[1]["hopfield_words"]
    assert attention[1]["gap"] < 0.1 < attention[0]["gap"]
    assert crossing[0]["fork_errors"] > crossing[1]["fork_errors"] == 0
    assert digits[1]["accuracy"] < digits[0]["accuracy"] - 0.02
    assert numbers[1]["memory_score"] < numbers[1]["examples_score"] < numbers[0]["memory_score"]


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
