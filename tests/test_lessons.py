"""Lessons of a lecturer's own, students' answers and reports, and the class's table, without a browser."""

import base64
import csv
import io
import json
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_pages import AWKWARD
from test_pins_and_sweeps import pinned, plan_of

from sdm_core import InputError
from sdm_core._engine.progress import quiet
from sdm_core.experiments import capacity, geometry, pictures
from sdm_core.explorer import exports, links, saved_work
from sdm_core.explorer.catalogue import VIEWS, default
from sdm_core.explorer.lessons import class_answers, hand_in, lesson_file, playing, shelf
from sdm_core.explorer.lessons.class_answers import read_reports
from sdm_core.explorer.lessons.lesson import Lesson, Task
from sdm_core.explorer.session import Session
from sdm_core.rules import Exact, Sarsa

SAMPLES = Path(__file__).parent / "samples/v1"
HOSTILE = '=cmd|"x" <img src=//example.org/x onerror=alert(1)> </dd><script>x</script> ![a](http://example.org) $mark'
SERVER = "http://localhost:8501"
LESSON = Lesson(
    "Load and radius",
    (
        Task("Rows", geometry.Settings(), "More rows or fewer?", "Raise the radius.", "More."),
        Task(
            "Load",
            capacity.Settings(words=50, cues=10),
            "Further or nearer?",
            "Double the load.",
            "Nearer, by far.",
            homework=True,
            comparisons=pinned(
                capacity.Settings(words=20, cues=10, rule=Sarsa()),
                plan=plan_of(words=[10, 20], rule=[Exact(), Sarsa()]),
            ),
        ),
    ),
)
FILE = lesson_file.dumps(LESSON)


def student(name="A student", words="More.", lesson=LESSON):
    session = Session()
    playing.open_lesson(session, lesson)
    playing.predict(session, 0, words)
    playing.show_picture(session, 0)
    session.change(geometry.Settings(radius=120))
    playing.explain(session, 0, words)
    session.change_course(replace(session.course, student=name))
    return session


def report_of(session):
    sheet = session.course.sheet
    seen = hand_in.SeenJob(sheet, "visitor").run(quiet).by_task
    return hand_in.report(sheet, session.course.student, seen, SERVER)[0].encode()


# The file and the link


@pytest.mark.parametrize("view", VIEWS)
def test_a_task_on_any_view_goes_through_a_file(view):
    lesson = Lesson("L", (Task("T", default(view)),))
    assert lesson_file.loads(lesson_file.dumps(lesson).encode()) == lesson


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff\u200b\xa0`"), max_size=90)
    | st.just('"""\\\n[[task]]')
)
def test_any_words_go_through_a_file_and_a_link(words):
    own = pictures.Settings(own=AWKWARD, builtin="none")
    lesson = Lesson(
        words, (Task(words, own, words, words, words, comparisons=pinned(pictures.Settings())), *LESSON.tasks)
    )
    assert lesson_file.loads(lesson_file.dumps(lesson).encode()) == lesson
    assert lesson_file.from_packed(parse_qs(lesson_file.query(lesson))["lesson.z"][0]) == lesson


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_that_notepad_saved_is_the_same_lesson(encoding):
    lesson = replace(LESSON, title="Mémoire “distribuée”").with_task(0, replace(LESSON.tasks[0], do="One.\nTwo."))
    assert lesson_file.loads(lesson_file.dumps(lesson).replace("\n", "\r\n").encode(encoding)) == lesson


def test_the_students_copy_has_no_answers_and_files_answers_under_the_same_key():
    for lesson in LESSON, *shelf.BUILT_IN.values():
        text = lesson_file.dumps(lesson.without_answers())
        assert not re.search(r"(?m)^answer", text)
        assert [task.homework for task in lesson.without_answers().tasks] == [task.homework for task in lesson.tasks]
        assert not any(task.has_answer for task in lesson_file.loads(text.encode()).tasks)
    assert lesson_file.loads(lesson_file.dumps(LESSON.without_answers()).encode()).key == LESSON.key


@pytest.mark.parametrize(
    ("old", "new", "task", "message"),
    [
        ("words = 50", "words = 0", 2, "words: should be at least 1"),
        ("words = 50", "wrods = 50", 2, "wrods: is not a setting.* Did you mean words"),
        ("homework = true", "homework = True", 2, "small letters"),
        ('answer = "More."', 'anwser = "More."', 1, "Did you mean answer"),
        ("words = 20", "words = -1", 2, "In pin A: words"),
        ("seeds = 1", "seeds = 99", 2, "In the sweep: seeds"),
        ('view = "geometry"', 'view = "geomtry"', 1, "no view called"),
        ('do = "Double the load."', "do = “Double the load.”", 2, "curly"),
        ('do = "Double the load."', "do = Double the load.", 2, "A text stands between"),
        ('do = "Double the load."', r'do = "See C:\work."', 2, "backslash"),
        ('do = "Raise the radius."', 'todo = "Raise the radius."', 1, "todo"),
        ("homework = true", 'homework = "yes"', 2, "true or false"),
        ('title = "Rows"', f'title = "{"x" * 101}"', 1, "limit is 100"),
        ("version = 1", "version = 7", 0, "it is 7"),
    ],
    ids=lambda value: str(value)[:18],
)
def test_a_fault_is_reported_by_task_and_line(old, new, task, message):
    line = FILE.split("\n").index(old) + 1
    with pytest.raises(InputError, match=f"^{f'Task {task}' if task else 'At the top'}, line {line}: .*{message}"):
        lesson_file.loads(FILE.replace(old, new).encode())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a lesson"),
        (b"\x89PNG\0\0", "not a lesson"),
        (saved_work.dumps([], "geometry").encode(), "At the top|not a lesson"),
        (FILE[: FILE.index("[[task]]")].encode(), "no task"),
        (FILE.encode() + b'[[task]]\nview = "geometry"\n' * 49, "at most 50 tasks"),
        (FILE.encode() + b"#" * 5_000_000, "larger than the limit"),
        (b'format = "sdm-lesson"\nx = ' + b"[" * 10**5, "nested too deeply"),
    ],
    ids=range(7),
)
def test_what_is_no_lesson_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        lesson_file.loads(data)


def test_a_link_that_is_cut_short_is_refused_and_a_large_lesson_has_none():
    with pytest.raises(InputError, match="cut short"):
        lesson_file.from_packed(parse_qs(lesson_file.query(LESSON))["lesson.z"][0][:-9])
    words = geometry.Settings(address_bits=2000).random_words(50)
    assert (
        lesson_file.query(Lesson("L", tuple(Task("T", default("geometry"), "".join(map(str, w))) for w in words)))
        is None
    )


def test_the_hosts_folder_offers_its_lessons_by_name_and_names_the_faulty(tmp_path, monkeypatch):
    (tmp_path / "week 1.toml").write_text(FILE)
    (tmp_path / "broken.toml").write_text(FILE.replace("words = 50", "words = 0"))
    (tmp_path / "notes.txt").write_text(FILE)
    monkeypatch.setenv("SDM_LESSONS", str(tmp_path))
    assert list(shelf.offered()) == ["broken", "week 1", *shelf.BUILT_IN]
    assert shelf.named("week 1") == LESSON
    with pytest.raises(InputError, match=r"broken\.toml has a fault\. Task 2, line"):
        shelf.named("broken")
    with pytest.raises(InputError, match="no lesson called"):
        shelf.named(f"../{tmp_path.name}/week 1")


# Answering


def test_the_prediction_comes_before_the_picture_and_homeworks_answer_after_the_explanation():
    session = Session()
    playing.open_lesson(session, LESSON, 1)
    assert playing.is_veiled(session)
    assert session.comparisons("capacity") == LESSON.tasks[1].comparisons
    playing.predict(session, 1, " Nearer ")
    playing.show_picture(session, 1)
    assert not playing.is_veiled(session)
    with pytest.raises(InputError, match="prediction stands"):
        playing.predict(session, 1, "Further")
    with pytest.raises(InputError, match="Explain"):
        playing.see_answer(session)
    playing.explain(session, 1, "Noise.")
    playing.see_answer(session)
    playing.explain(session, 1)
    assert not session.course.sheet.answers[1].words.after_answer
    playing.explain(session, 1, "Nearer, by far.")
    words = session.course.sheet.answers[1].words
    assert (words.prediction, words.after_answer) == ("Nearer", True)


def test_answers_hold_their_moment_and_are_kept_like_other_work():
    session = student()
    session.change(geometry.Settings(radius=5))
    session.change_course(replace(session.course, draft=LESSON))
    playing.open_lesson(session, shelf.BUILT_IN["first"])
    saved, elsewhere = saved_work.loads(session.saved()), Session()
    elsewhere.open([], saved.shown, "It", course=saved.course)
    for kept in Session.from_entries(json.loads(json.dumps(session.entries()))), elsewhere:
        assert kept.course == session.course
        playing.open_lesson(kept, LESSON.without_answers())
        assert kept.get("geometry").radius == 120
    assert session.summary() == "1 answer to “Load and radius” and your lesson “Load and radius” (2 tasks)"
    assert not session.own.histories


def test_nothing_replaces_answers_or_a_draft_unasked():
    session, other = student(words="Mine"), student(words="Theirs")
    session.open([], "geometry", "Opening this file", course=other.course)
    assert session.question.text == "Opening this file would remove 1 answer of yours. That cannot be undone."
    session.answer(False)
    session.change_course(replace(session.course, draft=LESSON))
    session.change_course(replace(session.course, draft=Lesson()), "Starting afresh")
    assert "2 lesson tasks of yours" in session.question.text
    assert (session.course.draft, session.course.sheet.answers[0].words.prediction) == (LESSON, "Mine")


def test_going_on_asks_only_about_what_no_task_or_answer_holds():
    session, lesson = Session(), LESSON.with_task(0, Task("Plain", capacity.Settings()))
    playing.open_lesson(session, lesson, 1)
    playing.open_lesson(session, lesson, 0)
    assert not session.question
    session.compare("capacity", pinned(capacity.Settings(words=7)))
    playing.open_lesson(session, lesson, 1)
    assert "1 pin of yours" in session.question.text
    playing.explain(session, 0, "With my pin.")
    playing.open_lesson(session, lesson, 1)
    assert (session.question, session.course.sheet.at) == (None, 1)


# Reports and the table


def test_a_report_has_the_students_words_numbers_and_link_and_nothing_that_runs():
    session = student(HOSTILE[:100], HOSTILE, replace(LESSON, title="<b>L</b>"))
    playing.open_lesson(session, session.course.sheet.lesson, 1)
    playing.explain(session, 1, "With a pin and a sweep.")
    page = report_of(session).decode()
    assert not re.search(r"<script|<img src|<b>L|Nearer, by far", page)
    assert geometry.run(geometry.Settings(radius=120)).summary in page
    assert all(part in page for part in ("Radius r (bits): 111 → 120", "From pin A", "Sweep: Recall distance"))
    first, second = (links.read_link(url.replace("&amp;", "&")) for url in re.findall(r'<a href="([^"]*)"', page))
    assert (first.settings.radius, second.comparisons) == (120, LESSON.tasks[1].comparisons)
    table = read_reports([("a.html", page.encode())], "http://elsewhere").table
    assert (table.prediction[0], table.link[0].partition("?")[0]) == (HOSTILE, "http://elsewhere/geometry")
    row = next(csv.DictReader(io.StringIO(exports.table_csv(table).decode("utf-8-sig"))))
    assert row["student"][:2] == row["prediction"][:2] == row["explanation"][:2] == "'="


def with_data(report, change):
    (packed,) = re.findall(rb'sdm-answers" value="([^"]*)"', report)
    data = json.loads(zlib.decompress(base64.urlsafe_b64decode(packed)))
    return report.replace(packed, base64.urlsafe_b64encode(zlib.compress(change(data))))


def test_damaged_duplicate_and_foreign_files_are_named_and_the_rest_are_read(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1e9)
    twice = student("Student A", "First thought")
    early, namesake, other = report_of(twice), report_of(student("student a")), report_of(student("Student B"))
    monkeypatch.setattr("time.time", lambda: 2e9)
    playing.explain(twice, 0, "Second thought")

    def with_link(data):
        data["tasks"][0]["link"] = "javascript:alert(1)"
        return json.dumps(data).encode()

    files = {
        "early.html": (early, "an earlier version of late.html"),
        "late.html": (report_of(twice), ""),
        "namesake.html": (namesake.replace(b"\n", b"\r\n"), ""),
        "b.html": (other.decode().encode("utf-16"), ""),
        "b (1).html": (other, "a duplicate of b.html"),
        "cut.html": (other[:-200], "cut short"),
        "bits.html": (other[:-60] + other[-50:], "damaged"),
        "essay.pdf": (b"%PDF-1.7", "not a report"),
        "week2.html": (report_of(student(lesson=replace(LESSON, title="Week 2"))), "another lesson, “Week 2”"),
        "later.html": (with_data(other, lambda data: json.dumps(data | {"version": 9}).encode()), "version 9"),
        "bomb.html": (with_data(other, lambda _: b" " * 10**7), "damaged"),
        "link.html": (with_data(other, with_link), "damaged"),
        "all.zip": (b"PK\3\4", "archive is damaged"),
    }
    found = read_reports([(name, data) for name, (data, _) in files.items()], SERVER)
    problems = dict(problem.split(": ", 1) for problem in found.problems)
    assert problems.keys() == {name for name, (_, fault) in files.items() if fault}
    assert all(fault in problems.get(name, "") for name, (_, fault) in files.items())
    assert (found.students, found.table.task.tolist()) == (3, [1, 2] * 3)
    assert found.table.student.nunique() == 3
    assert found.table.explanation[found.table.file == "late.html"].tolist() == ["Second thought", ""]


def test_an_archive_of_reports_is_read_within_the_limits(monkeypatch):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(3):
            archive.writestr(f"class/{number}/report.html", report_of(student(f"Student {number}")))
        archive.writestr("__MACOSX/._report.html", "x")
        archive.writestr("huge.html", bytes(200_000))
    monkeypatch.setattr(class_answers, "MAX_REPORT_BYTES", 100_000)
    found = read_reports([("class.ZIP", file.getvalue())], SERVER)
    assert (found.students, [problem.partition(",")[0] for problem in found.problems]) == (
        3,
        ["huge.html: it is larger than a report can be"],
    )
    with pytest.raises(InputError, match="At most 1,000 reports"):
        read_reports([("a", b"")] * 1001, SERVER)


def test_the_stored_samples_open_whole():
    assert lesson_file.loads((SAMPLES / "lesson.toml").read_bytes()) == LESSON
    assert lesson_file.from_packed(parse_qs((SAMPLES / "lesson-link.txt").read_text())["lesson.z"][0]) == LESSON
    course = saved_work.loads((SAMPLES / "course-work.json").read_bytes()).course
    assert course == Session.from_entries(json.loads((SAMPLES / "course-browser.json").read_bytes())).course
    assert (course.draft, course.sheet.answers[0].state.start.radius) == (LESSON, 120)
    table = read_reports([("report.html", (SAMPLES / "report.html").read_bytes())], SERVER).table
    assert table[["student", "prediction"]].to_numpy().tolist() == [["A student", "More."], ["A student", ""]]
    assert links.open_link(table.link[0]).radius == 120


def test_a_lesson_and_saved_work_are_told_apart_in_each_others_uploader():
    with pytest.raises(InputError, match="It is saved work"):
        lesson_file.loads(Session().saved().encode())
    with pytest.raises(InputError, match="It is a lesson"):
        saved_work.loads(lesson_file.dumps(LESSON).encode())
