"""The whole round in Chromium, from writing a lesson to the table of answers; and views in another origin's page."""

import csv
import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import Tab
from playwright.sync_api import expect
from test_lessons import FILE, HOSTILE, LESSON

from benchmarks.serving import Server
from sdm_core.explorer import links
from sdm_core.explorer.catalogue import VIEWS, default
from sdm_core.explorer.lessons import lesson_file

pytestmark = pytest.mark.slow
BLOCK_STORAGE = """if (window !== top) for (const name of ["indexedDB", "localStorage", "sessionStorage"])
    Object.defineProperty(window, name, { get() { throw new DOMException("blocked", "SecurityError"); } });"""
DUMP_STORAGE = """async () => {
    const open = indexedDB.open("sdm-explorer", 1);
    await new Promise((done) => (open.onsuccess = done));
    const all = open.result.transaction("entries").objectStore("entries").getAll();
    await new Promise((done) => (all.onsuccess = done));
    return [all.result, Object.keys(localStorage).filter((key) => key.startsWith("sdm"))];
}"""


def upload_all(tab, files):
    tab.page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/html", "buffer": data} for name, data in files.items()]
    )


def test_the_whole_round(visit):
    lecturer = visit("capacity?words=50")
    lecturer.press("Pin", "Add to my lesson")
    lecturer.write("Title of the lesson", "Week 3")
    lecturer.page.get_by_label("Title of the task").fill("Load")
    lecturer.page.keyboard.press("Tab")
    lecturer.page.keyboard.type("Further or nearer? " + HOSTILE, delay=5)  # while the title's answer arrives
    lecturer.write("What to do", "Double the load.")
    lecturer.write("Answer (optional)", "The secret is noise.")
    lecturer.press("Homework", "Done")
    lecturer.go_to("Pictures")
    lecturer.press("Add to my lesson", "Done")
    lecturer.page.get_by_title("Move it up").last.click()
    lecturer.idle()
    lecturer.page.reload()
    lecturer.idle()
    lecturer.press("Teach")
    expect(lecturer.page.get_by_label("Tasks of my lesson")).to_contain_text("2. Load")
    link = lecturer.page.locator(".sdm-copy code").inner_text()
    students_file = lecturer.download("Students' file, without answers")
    assert b"secret" not in students_file
    assert b"secret" in lecturer.download("My file, with answers")
    lecturer.press("Preview")
    lecturer.says("Week 3")
    lecturer.press("Close")

    by_link, by_file = visit(link), visit("geometry")
    by_file.press("Lesson", "Other lessons…")
    by_file.upload("week-3.toml", students_file)
    by_file.says("Week 3")
    reports = {}
    for name, student in ("Student A", by_link), ("=Student B", by_file):
        student.idle()
        student.write("Your explanation", "It is cleaned up.")
        student.press("Next")
        student.says("Further or nearer? " + HOSTILE)
        expect(student.page.locator(".sdm-figure")).to_have_count(0)
        student.page.get_by_label("Your prediction").fill("Nearer")
        student.press("Show the picture")
        student.set("Stored words T", 100)
        student.write("Your explanation", HOSTILE)
        student.page.reload()
        student.says("Recorded")
        student.idle()
        student.press("Hand in…")
        student.page.get_by_label("Your name").fill(name)
        reports[f"{name}.html"] = student.download("Download my report")

    report = reports["Student A.html"]
    assert len(report) < 500_000
    reader = by_link.page.context.new_page()
    requests = []
    reader.on("request", lambda request: requests.append(request.url))
    reader.set_content(report.decode())
    assert not [url for url in requests if not url.startswith("data:")]
    assert reader.evaluate("[document.scripts.length, [...document.images].map((each) => each.naturalWidth)]") == [
        0,
        [880] * 3,
    ]
    again = visit(reader.get_by_text("Open this view as I had it").last.get_attribute("href"))
    expect(again.page.get_by_label("Pins")).to_contain_text("50 → 100")

    lecturer.press("Teach", "The class's answers")
    upload_all(lecturer, reports | {"copy.html": report, "cut.html": report[:5000]})
    lecturer.says("Read 2 reports on “Week 3”.")
    lecturer.says("cut.html: it is cut short")
    expect(lecturer.page.get_by_label("Answers").get_by_text(HOSTILE)).to_have_count(2)
    rows = list(csv.DictReader(io.StringIO(lecturer.download("Answers as CSV").decode("utf-8-sig"))))
    assert [(row["student"], row["task"], row["prediction"]) for row in rows] == [
        ("'=Student B", "1", ""),
        ("'=Student B", "2", "Nearer"),
        ("Student A", "1", ""),
        ("Student A", "2", "Nearer"),
    ]


def test_words_still_being_typed_survive_a_closed_tab_and_meet_the_copy_with_answers(visit):
    tab = visit(f"?{lesson_file.query(LESSON.without_answers())}")
    box = tab.page.get_by_label("Your prediction")
    box.press_sequentially("More ")
    tab.page.wait_for_timeout(1500)
    box.press_sequentially("rows")
    expect(box).to_have_value("More rows")
    tab.page.wait_for_timeout(1500)
    only_looking = visit(f"?{lesson_file.query(LESSON.without_answers())}", beside=tab)
    only_looking.press("2", "1")
    later = visit(f"?{lesson_file.query(LESSON)}", beside=tab)
    tab.page.close()
    later.says("Your earlier work: 1 answer to “Load and radius”")
    with later.page.expect_event("load"):
        later.page.get_by_role("button", name="Continue").click()
    expect(later.page.get_by_label("Your prediction")).to_have_value("More rows")
    later.press("Answer")
    later.says("Answer: More.")


def test_a_built_in_lesson_is_a_start_and_a_faulty_file_loses_nothing(visit):
    tab = visit("geometry")
    tab.press("Teach", "A first lesson on SDM")
    expect(tab.page.get_by_label("Tasks of my lesson").locator("li")).to_have_count(12)
    tab.unfold("Start from another lesson")
    tab.upload("mine.toml", FILE.replace("words = 50", "words = 0").encode())
    tab.says("Task 2, line")
    tab.upload("mine.toml", FILE.encode())
    tab.says("would remove 12 lesson tasks of yours")
    tab.press("Keep my work")
    expect(tab.page.get_by_label("Tasks of my lesson").locator("li")).to_have_count(12)


def test_a_lesson_opens_from_the_hosts_folder(visit, tmp_path, monkeypatch):
    (tmp_path / "week1.toml").write_text(FILE)
    monkeypatch.setenv("SDM_LESSONS", str(tmp_path))
    with Server() as server:
        visit(f"{server.url}/?lesson=week1").says("More rows or fewer?")
        visit(f"{server.url}/?lesson=week2").says("no lesson called")


@pytest.fixture(scope="module")
def slides():
    """Another origin, whose page holds whatever is put in ``slides.html``."""

    class Slide(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(host.html.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Slide) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.shutdown()


def embedded(page, slides, code):
    slides.html = code
    page.goto(f"http://127.0.0.1:{slides.server_port}/")
    frame = Tab(page.locator("iframe").element_handle().content_frame())
    frame.page.locator(".sdm-figure").first.wait_for()
    frame.idle()
    return frame


@pytest.mark.parametrize("script", ["", BLOCK_STORAGE], ids=["storage open", "storage blocked"])
def test_an_embedded_view_works_in_another_origin_and_leaves_the_visitors_work_alone(visit, slides, script):
    tab = visit("geometry")
    tab.set("Radius r (bits)", 115)
    tab.press("Share and save")
    tab.unfold("Embed in a slide")
    code = tab.page.locator("code", has_text="<iframe").inner_text()
    tab.page.wait_for_timeout(500)
    before, page = tab.page.evaluate(DUMP_STORAGE), tab.page.context.new_page()
    page.add_init_script(script)
    frame = embedded(page, slides, code)
    frame.says("Radius 115 activates")
    frame.set("Radius r (bits)", 100)
    frame.says("Radius 100 activates")
    assert frame.page.locator(".sdm-note").count() == frame.page.get_by_role("slider").count() == 1
    page.close(run_before_unload=True)
    tab.page.wait_for_timeout(500)
    assert tab.page.evaluate(DUMP_STORAGE) == before


@pytest.mark.parametrize("view", [view for view in VIEWS if not VIEWS[view].timed])
def test_each_embedded_view_fits_800_by_450(view, visit, server):
    tab = visit(links.link(default(view), server.url) + "&embed=true", viewport={"width": 800, "height": 450})
    tab.page.wait_for_function(
        """[".sdm-figure", ".st-key-embedded-control", ".sdm-note"].every((part) => {
            const box = document.querySelector(`.st-key-embedded ${part}`)?.getBoundingClientRect();
            return box?.height && box.top >= 0 && box.bottom <= 450 && box.right <= 800;
        })"""
    )
    assert tab.page.locator(".sdm-header").count() == 0
    shrunk = tab.page.evaluate("document.querySelector('.st-key-embedded').getBoundingClientRect().width / 800")
    assert shrunk > 0.7
