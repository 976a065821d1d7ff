"""The app in a real browser. With SDM_REQUIRE_BROWSER set, a missing browser fails these tests; otherwise they skip."""

import io
import socket
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from browsing import FOLD, draw_and_store
from PIL import Image
from playwright.sync_api import expect
from test_import import xlsx

from sdm_core.explorer import links
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, view_name
from sdm_core.explorer.lessons.first import TASKS

INPUTS = Path(__file__).parent / "inputs"
pytestmark = pytest.mark.slow


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {(each.family, each.laddr.ip) for each in sockets if each.status == "LISTEN"} == {
        (socket.AF_INET, "127.0.0.1")
    }


def test_write_read_explain_and_undo(visit):
    tab = visit()
    tab.says("Recalled write 2 exactly, from a cue 1 bit off")
    tab.click_cell("output", 0, 0)
    tab.says("Bit 0 sums to −2 over 3 rows")
    tab.click_cell("counter", 9, 1)
    tab.says("Row 9 holds −2 for bit 1")
    tab.press("◀ Earlier", "◀ Earlier")
    tab.says("Write 1 voted in 3 rows (1, 4 and 9)")
    tab.address.fill("11011 01101")  # not yet entered when Write is clicked
    tab.press("Write")
    tab.says("Write 3 voted")
    tab.page.wait_for_url("**address=1101101101**")
    tab.press("Read", "Read from output")
    expect(tab.address).to_have_value("1011101010")
    tab.press("Clear")
    tab.says("The read is empty")
    tab.press("Undo")
    expect(tab.page.get_by_text("A read, after 3 writes")).to_be_visible()


def test_a_read_plays_in_stages_unless_motion_is_reduced_and_a_row_can_be_pointed_at(visit):
    def parts(tab):
        figure = tab.page.locator(".sdm-panels")
        return [figure.get_by_text(text, exact=True) for text in ("3 activated (≤ 3 bits)", "Sums", "Output")]

    tab = visit()
    for shown, stage in enumerate(["Compare", "Select", "Sum", "Threshold"]):
        tab.press(stage)
        assert [part.is_visible() for part in parts(tab)] == [place < shown for place in range(3)]
    tab.press("Read")
    expect(parts(tab)[-1]).to_be_hidden()
    tab.says("Recalled write 2 exactly")  # the answer does not wait for the film
    expect(parts(tab)[-1]).to_be_visible()

    pointed = tab.page.locator(".sdm-pointed").get_by_text("differs").locator("visible=true")
    expect(pointed).to_have_count(0)
    tab.page.locator(".sdm-pointable").nth(9).hover()
    expect(pointed).to_have_text("Row 9 differs in 2 bits.")

    still = visit(reduced_motion="reduce")
    still.press("Write")
    still.says("Write 3 voted")
    assert still.page.locator(".sdm-player [aria-pressed=true]").inner_text() == "Vote"
    still.press("▶ Play")
    expect(still.page.get_by_role("button", name="Pause")).to_be_visible()


def test_an_explanation_and_a_changed_rule_stay_in_sight(visit):
    tab = visit()
    tab.press("Overload")
    expect(tab.page.get_by_text("The 60 nearest rows")).to_be_visible()
    tab.click_cell("output", 0, 100)
    for text in "+ votes for 1", "sums to":
        expect(tab.page.get_by_text(text)).to_be_in_viewport(ratio=1)
    tab.unfold(FOLD)
    tab.press("A wrap")
    tab.page.reload()
    expect(tab.page.get_by_role("combobox", name="Counter rule")).to_be_visible()


def test_a_mistyped_address_is_kept_and_never_written(visit):
    tab = visit()
    tab.address.fill("01x")
    tab.press("Write")
    tab.says("Character 3 is 'x'")
    tab.says("Nothing was done")
    expect(tab.address).to_have_value("01x")
    expect(tab.page.get_by_text("A read, after 2 writes")).to_be_visible()
    tab.press("Undo")
    expect(tab.address).to_have_value("0001010110")


def test_another_word_length_asks_before_writes_go_and_can_be_undone(visit):
    tab = visit()
    tab.press("Write", "Read")
    tab.page.get_by_text("More settings").click()
    tab.set("Word length N (bits)", 11)
    tab.says("would remove 1 write of yours")
    tab.press("Keep my work")
    expect(tab.page.get_by_label("Word length N (bits): exact value")).to_have_value("10")
    tab.set("Word length N (bits)", 11)
    tab.press("Go ahead")
    tab.says("The read is empty")
    tab.press("Undo")
    tab.says("Recalled write 3 exactly")


def test_undo_goes_to_the_view_of_the_last_change_and_redo_returns(visit):
    tab = visit("pictures")
    draw_and_store(tab)
    tab.press("Damage", "Undo")
    tab.says("10 of 10 pictures")
    tab.press("Redo")
    tab.says("11 of 11 pictures")


def test_quick_clicks_all_count(visit):
    tab = visit()
    for bit in range(6):
        tab.click_cell("address", 0, bit)
    expect(tab.address).to_have_value("1110100110")
    tab.page.get_by_role("button", name="Write", exact=True).click(click_count=3)
    expect(tab.page.get_by_text("Write 5 of 5")).to_be_visible()
    tab.press("256 bits × 2,000", "Go ahead")
    before = tab.address.input_value()
    for bit in range(6):
        tab.page.get_by_role("button", name=f"bit {bit}", exact=True).first.click()
    expect(tab.address).to_have_value("".join("10"[int(bit)] for bit in before[:6]) + before[6:])


def test_by_keyboard_alone(visit):
    tab = visit()
    keys = tab.page.keyboard
    tab.page.get_by_role("slider").first.focus()
    keys.press("ArrowLeft")
    for _ in range(40):
        keys.press("Tab")
        if tab.page.evaluate("document.activeElement.dataset.cells") == "address":
            break
    for key in "ArrowRight", "Enter", "ArrowRight", "Enter":
        keys.press(key)
        tab.idle()
    expect(tab.address).to_have_value("0111010110")
    expect(tab.page.get_by_role("slider").first).to_have_value("2")
    tab = visit("pictures")
    tab.page.get_by_role("button", name="bit 0", exact=True).focus()
    for key in "Space", "ArrowDown", "Enter":
        tab.page.keyboard.press(key)
    tab.page.wait_for_url("**canvas.z=**")
    tab.press("Use it as the cue")
    tab.page.wait_for_url("**from_canvas=true**")
    assert links.open_link(tab.page.url).drawing().nonzero()[0].tolist() == [0, 16]


def test_a_drag_repaints_ends_on_its_value_keeps_the_zoom_and_is_one_undo(visit):
    tab = visit("geometry")
    chart, slider, mouse = tab.page.locator(".js-plotly-plot"), tab.page.get_by_role("slider").first, tab.page.mouse
    area = chart.locator(".nsewdrag").bounding_box()
    mouse.move(area["x"] + 250, area["y"] + 100)
    mouse.down()
    mouse.move(area["x"] + 550, area["y"] + 300, steps=5)
    mouse.up()
    tab.page.wait_for_function("document.querySelector('.js-plotly-plot').layout.xaxis.range[0] > 0")
    zoom, track = chart.evaluate("chart => chart.layout.xaxis.range"), slider.bounding_box()
    mouse.move(track["x"] + track["width"] * 0.44, track["y"] + 8)
    mouse.down()
    for share in 0.47, 0.55:
        mouse.move(track["x"] + track["width"] * share, track["y"] + 8, steps=10)
        tab.says(f"Radius {slider.input_value()} activates")  # while the button is still down
    mouse.up()
    assert chart.evaluate("chart => chart.layout.xaxis.range") == zoom
    tab.press("Undo")
    expect(slider).to_have_value("111")


def test_a_value_out_of_range_names_the_bound(visit):
    tab = visit("overflow")
    tab.set("Integer width (bits)", 65)
    tab.says("at most 64")
    expect(tab.page.get_by_label("Integer width (bits): exact value")).to_have_value("8")


def test_the_million_runs_and_its_floats_are_refused(visit):
    tab = visit()
    tab.press("Kanerva's million")
    tab.says("Recalled word 20 of write 1 exactly")
    expect(tab.page.get_by_text("more activated rows")).to_be_visible()
    tab.unfold(FOLD)
    rule = tab.page.get_by_role("combobox", name="Counter rule")
    rule.hover()  # scrolls to it first, since scrolling closes an open list
    rule.click()
    tab.page.get_by_role("option", name="SARSA").click()
    tab.says("This needs 8.2 GB")


def test_a_long_run_shows_progress_and_can_be_stopped(visit):
    tab = visit("letters?view=letters&runs=1")
    tab.type("Runs: exact value", 150)
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    tab.press("Stop")
    expect(tab.page.get_by_role("button", name="Run again")).to_be_visible()
    tab.press("One cue")
    tab.says("The posterior")


def test_progress_has_words_before_its_bar_has_loaded(visit):
    tab = visit("capacity")
    tab.page.route("**/Progress.*.js", lambda route: None)  # never answered
    tab.page.get_by_role("button", name="Kanerva's million").click()
    box = tab.page.locator("[class*=st-key-progress]")
    assert box.evaluate("(box) => getComputedStyle(box, '::before').content") == '"Working…"'
    tab.press("Stop")


def test_a_stopped_run_says_so_where_a_phone_can_see_it(visit):
    tab = visit("capacity")
    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.page.get_by_role("button", name="Kanerva's million").click()
    tab.press("Stop")
    expect(tab.page.get_by_text("Stopped, so there is no result.")).to_be_in_viewport(ratio=1)


def test_exports(visit):
    for page, title, text in (
        ("memory", "The memory", "Hard addresses"),
        ("overflow", "One counter under each rule", "0, wrong"),
    ):
        tab = visit(page, color_scheme="dark")
        tab.press("Share and save")
        assert text in "".join(ElementTree.fromstring(tab.download(f"{title} as SVG")).itertext())
        image = Image.open(io.BytesIO(tab.download(f"{title} as PNG")))
        assert image.width > 1000
        assert image.convert("L").getextrema()[0] < 100
    assert b"Wrapping(8 bits),128,-128.0" in tab.download("Table as CSV")
    offline = tab.page.context.new_page()
    report = tab.download("Report as HTML").decode()
    tab.page.context.set_offline(True)
    offline.set_content(report)
    expect(offline.locator(".js-plotly-plot").get_by_text("wraps at 128")).to_be_visible()


def test_an_upload_is_previewed_and_written_once(visit):
    tab = visit()
    tab.press("Import words…")
    tab.upload("ragged.txt", (INPUTS / "ragged.txt").read_bytes())
    tab.says("Line 2 has 9 bits")
    tab.press("Cancel", "Import words…")
    tab.upload("week3.csv", (INPUTS / "title-above-header.csv").read_bytes())
    tab.says("Found 3 patterns of 10 bits. Labels: Zoë, 0011 and =1+1.")
    tab.page.get_by_role("button", name="Write 3 patterns").dblclick()
    tab.press("Read")
    tab.says("“=1+1” of write 3")
    expect(tab.page.get_by_text("A read, after 5 words")).to_be_visible()


def test_what_opens_above_the_picture_comes_into_view_on_a_phone(visit):
    tab = visit("pictures", viewport={"width": 375, "height": 700})
    tab.press("Store it")
    expect(tab.page.get_by_text("The canvas is blank")).to_be_in_viewport()
    tab.press("Import pictures…")
    expect(tab.page.get_by_text("Patterns: text")).to_be_in_viewport()


def test_columns_are_chosen_and_become_hypotheses(visit):
    tab = visit("letters")
    tab.press("Use your own patterns…")
    tab.upload(
        "zoo.csv", b"name,fur,eggs,milk,fins,legs,count\n<b>x</b>,1,0,1,0,4,3\n$x$,0,1,0,1,0,1\nhen,0,1,0,0,2,1\n"
    )
    tab.says("It is not clear what to do with 'legs'")
    expect(tab.page.get_by_role("button", name="Use 3 patterns")).to_have_count(0)
    tab.page.get_by_text("These columns are right").click()
    tab.says("Found 3 patterns of 4 bits")
    tab.press("Use 3 patterns")
    tab.says("The posterior: <b>x</b> 100%")


def test_ratings_are_loaded_and_swept(visit):
    tab = visit("induction?view=people")
    assert tab.download("Blank template").startswith(b"premise1")
    tab.upload("class.csv", b"premises;conclusion;strength\ncow+rhino;horse;0,9\nchimp;horse;0,5\nseal;horse;0,1\n")
    tab.says("3 specific arguments: people's ranking correlates (Spearman) 1.000 with exact Bayes")
    tab.press("Many arguments")
    tab.page.get_by_text("Rated", exact=True).click()
    tab.says("On 3 arguments")


def test_a_point_of_the_scatter_opens_its_cue(visit):
    tab = visit("letters?view=letter_scatter")
    point = tab.page.locator(".scatterlayer .point").first.bounding_box()
    tab.page.mouse.move(point["x"] + 3, point["y"] + 3, steps=3)
    tab.page.locator(".hovertext").first.wait_for()
    tab.page.mouse.down()
    tab.page.mouse.up()
    tab.page.wait_for_url("**view=letter_cue**")
    assert links.open_link(tab.page.url).cue != VIEWS["letter_cue"].settings().cue


def test_the_tour_visits_every_task(visit):
    tab = visit()
    tab.press("Lesson")
    for number, task in enumerate(TASKS, 1):
        tab.says(task.predict)
        expect(tab.page.get_by_role("heading", level=1)).to_have_text(VIEWS[view_name(task.start)].question)
        expect(tab.page.locator(".sdm-figure")).to_have_count(0)
        tab.press("Show the picture")
        if task.homework:
            expect(tab.page.get_by_role("button", name="Answer", exact=True)).to_be_disabled()
            tab.write("Your explanation", "Because.")
        tab.press("Answer")
        tab.says(task.answer())
        summary = tab.page.locator(".st-key-summary").bounding_box()
        assert summary["y"] + summary["height"] <= 720
        tab.press("Next" if number < len(TASKS) else "Back")
    tab.page.reload()
    tab.says(TASKS[-2].do)
    tab.press("Lesson")
    expect(tab.page.locator(".sdm-lesson")).to_have_count(0)
    tab.press("Lesson")
    tab.says(TASKS[-2].do)


@pytest.mark.parametrize("name", [name for name in VIEWS if name != "guard"])
def test_each_view_fits_a_projector_and_a_phone(name, visit):
    tab = visit(f"{PAGE_OF[name].path}?view={name}")
    for part in "h1", ".st-key-controls", ".sdm-figure":
        box = tab.page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] <= 720, part
    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.page.wait_for_function(
        "[...document.querySelectorAll('.sdm-panels > svg, .main-svg, "
        ".sdm-buttons button, .xtitle')].every(e => e.getBoundingClientRect().right <= 375)"
    )


def test_parts_outlive_the_cleanup_of_a_drawing_that_was_overtaken(visit):
    tab = visit("geometry")
    tab.page.locator(".main-svg").first.wait_for()
    tab.page.evaluate("async () => { for (const part of Object.values(sdmParts)) (await part.draw())?.(); }")
    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.page.wait_for_function("document.querySelector('.main-svg')?.getBoundingClientRect().right <= 375")
    box = tab.page.get_by_role("spinbutton").first
    before = box.input_value()
    box.fill("-5")
    box.press("Enter")
    expect(box).to_have_value(before)


def zoom_in(tab):
    area, mouse = tab.page.locator(".nsewdrag").first.bounding_box(), tab.page.mouse
    mouse.move(area["x"] + 0.7 * area["width"], area["y"] + 40)
    mouse.down()
    mouse.move(area["x"] + 0.9 * area["width"], area["y"] + 140, steps=5)
    mouse.up()
    tab.page.wait_for_function(f"{LEFT_EDGE} > 10")


LEFT_EDGE = "document.querySelector('.js-plotly-plot').layout.xaxis.range[0]"


@pytest.mark.parametrize(
    ("path", "action"),
    [
        ("geometry?radius=100", lambda tab: tab.press("Reset")),
        ("geometry", lambda tab: tab.press("A radius too small")),
        ("forgetting?view=rehearsal", lambda tab: tab.set("Rehearsals", 3)),
    ],
)
def test_a_zoom_ends_with_reset_a_preset_or_its_data(path, action, visit):
    tab = visit(path)
    zoom_in(tab)
    action(tab)
    tab.page.wait_for_function(f"{LEFT_EDGE} < 2")


def test_what_another_view_changed_is_shown_and_errors_use_the_labels(visit):
    tab = visit("letters")
    tab.press("Too few exemplars", "Memory size")
    expect(tab.page.locator(".sdm-changes")).to_contain_text("Exemplars K: ")
    tab.page.get_by_text("More settings").click()
    tab.type("Locations M", "")
    tab.says("Locations M: has too few values")


def choose(tab, question, answer):
    tab.page.get_by_role("combobox", name=question).click()
    tab.page.get_by_role("option", name=answer, exact=True).click()


def test_the_importer_asks_what_it_cannot_tell(visit):
    tab = visit()
    tab.press("Import words…")
    tab.upload("typo.txt", b"O11O\n1100\n1011")
    tab.says("could be a header or a mistyped pattern")
    choose(tab, "The first line is", "a header")
    tab.says("Found 2 patterns of 4 bits")
    tab.press("Cancel", "Import words…")
    tab.upload("tee.pat", (INPUTS / "more/one-value-a-line.pat").read_bytes())
    tab.says("Say which under “Rows × columns”")
    tab.type("Rows × columns", "4x3")
    tab.says("Found 1 pattern of 12 bits")
    tab.press("Cancel", "Import words…")
    tab.upload("book.xlsx", xlsx([[0, 1, 1]], [[1, 0], [1, 1]]))
    tab.says("Found 1 pattern of 3 bits")
    choose(tab, "Sheet", "Sheet1")
    tab.says("Found 2 patterns of 2 bits")


def test_several_pictures_are_labelled_by_file_name(visit):
    tab = visit("pictures")
    tab.press("Import pictures…")
    tab.page.locator("input[type=file]").set_input_files([INPUTS / "phone-rotated.jpg", INPUTS / "more/netpbm.pbm"])
    tab.says("Labels: phone-rotated and netpbm")
    tab.press("Store 2 patterns")
    tab.says("of 12 pictures")
