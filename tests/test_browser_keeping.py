"""Nothing that a visitor makes is lost: reloads, closed tabs, restarts, the lesson, and storage that fails."""

import io
import json

import numpy as np
import pytest
from browsing import Tab, draw_and_store
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, QUIET
from sdm_core._engine.streams import Stream
from sdm_core.experiments import letter_cue
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer import links

pytestmark = pytest.mark.slow


def shows(tab, text):
    expect(tab.page.get_by_text(text).first).to_be_visible()


def reload(tab):
    tab.page.reload()
    tab.idle()


def choose_pictures(tab, opener, count, seed=0):
    np.save(file := io.BytesIO(), Stream(seed, "own").words(count, 784).reshape(-1, 28, 28))
    tab.press(opener)
    tab.upload("pictures.npy", file.getvalue())
    tab.says(f"Found {count:,} patterns")


def test_work_survives_a_page_change_a_refresh_and_a_restart(visit, server):
    tab = visit()
    tab.press("Write")
    other = visit(beside=tab)
    tab.go_to("Pictures")
    draw_and_store(tab)
    tab.page.reload()
    tab.says("off “#1”")
    tab.set("Noise (share of bits flipped)", 0.1)
    server.stop()
    tab.page.get_by_role("button", name="Picture 7").click()  # while there is no server
    server.start()
    tab.says("The cue is 26 bits off “7”")
    tab.says("11 of 11 pictures")
    tab.go_to("Write and read")
    expect(tab.page.get_by_text("Write 3 of 3")).to_be_visible()
    tab.press("Undo")
    for each in tab, other:
        expect(each.page.get_by_text("A read, after 2 writes")).to_be_visible()


def test_a_click_made_while_the_connection_is_down_counts_once(visit):
    tab = visit()
    tab.page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(...a) { super(...a); window.line = this } }"
    )
    tab.page.reload()
    tab.press("Write")
    tab.page.evaluate("line.close(); document.querySelector('[data-send=\"machine.Write\"]').click()")
    expect(tab.page.get_by_text("Write 4 of 4")).to_be_visible()
    tab.press("Read")
    expect(tab.page.get_by_text("A read, after 4 writes")).to_be_visible()


def test_a_link_reproduces_the_view_and_never_costs_present_work(visit, server):
    tab = visit("pictures")
    draw_and_store(tab)
    tab.press("Share and save")
    link, summary = tab.page.locator("code").inner_text(), tab.page.locator(".st-key-summary").inner_text()
    assert visit(link).page.locator(".st-key-summary").inner_text() == summary
    tab.page.goto(f"{server.url}/pictures?noise=7")
    tab.says("The link was not opened. noise: should be at most 0.5")
    tab.says("off “#1”")
    tab.page.goto(f"{server.url}/pictures?builtin=shapes")
    tab.says("Opening this link would remove 1 picture of yours")
    tab.says("off “#1”")
    tab.press("Go ahead")
    tab.says("8 of 8 pictures")
    tab.press("Undo")
    tab.says("off “#1”")


def test_saved_work_opens_elsewhere_and_a_bad_file_changes_nothing(visit):
    tab = visit("pictures")
    draw_and_store(tab)
    tab.press("Share and save")
    saved, other = tab.download("Save all my work"), visit()
    other.press("Write", "Share and save")
    other.upload("work.json", saved[:-50])
    other.says("cut short")
    expect(other.page.get_by_text("Write 3 of 3")).to_be_visible()
    other.upload("work.json", saved)
    other.says("off “#1”")


def test_closing_the_browser_loses_nothing_until_it_is_forgotten(browser, server, tmp_path):
    def start():
        context = browser.browser_type.launch_persistent_context(tmp_path, executable_path=CHROMIUM, args=QUIET)
        return context, open_tab(context)

    def open_tab(context):
        tab = Tab(context.new_page())
        tab.page.goto(f"{server.url}/memory")
        tab.idle()
        return tab

    context, tab = start()
    tab.go_to("Pictures")
    draw_and_store(tab)
    context.close()
    context, tab = start()
    tab.says("Your earlier work: Pictures")
    tab.press("Continue")
    tab.says("off “#1”")
    tab.press("Undo")
    tab.says("10 of 10 pictures")
    other = open_tab(context)
    other.press("Forget my work", "Erase it all")
    expect(other.page.get_by_text("Your earlier work")).to_have_count(0)
    expect(tab.page.get_by_role("button", name="Redo")).to_be_disabled()
    last = open_tab(context)
    expect(last.page.get_by_text("Your earlier work")).to_have_count(0)
    assert not last.page.evaluate(STORED)
    context.close()


STORED = """new Promise((resolve) => indexedDB.open("sdm-explorer").onsuccess = ({ target }) =>
    target.result.transaction("entries").objectStore("entries").getAll().onsuccess = ({ target }) =>
        resolve(target.result.join("").length))"""


def test_a_tab_that_continues_an_open_one_works_on_a_copy(visit):
    first = visit()
    first.press("Write")
    second = visit(beside=first)
    second.press("Continue")
    shows(second, "Write 3 of 3")
    second.press("Write")
    for tab, text in (first, "Write 3 of 3"), (second, "Write 4 of 4"):
        reload(tab)
        shows(tab, text)


def test_a_closed_tab_is_continued_and_not_copied(visit):
    keeper = visit()
    for writes in 3, 4:
        tab = visit(beside=keeper)
        if writes > 3:
            tab.press("Continue")
            shows(tab, "Write 3 of 3")
        tab.press("Write")
        tab.page.goto("about:blank")
        tab.page.close()
    tab = visit(beside=keeper)
    expect(tab.page.get_by_role("button", name="more…")).to_have_count(0)
    tab.press("Continue")
    shows(tab, "Write 4 of 4")


NEVER_WRITES = """const transact = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = function (stores, mode) {
        const endless = { objectStore: () => ({ put() {}, delete() {} }) };
        return mode === "readwrite" ? endless : transact.call(this, stores, mode);
    }"""


def test_a_tab_that_closes_before_its_first_write_ends_is_offered(visit):
    keeper = visit()
    tab = visit(beside=keeper, script=NEVER_WRITES)
    tab.press("Write")
    tab.page.goto("about:blank")
    tab = visit(beside=keeper)
    tab.press("Continue")
    shows(tab, "Write 3 of 3")
    reload(tab)
    shows(tab, "Write 3 of 3")


@pytest.mark.parametrize("milliseconds", [0, 30, 150])
def test_a_reload_just_after_a_write_keeps_it_once(milliseconds, visit):
    tab = visit()
    tab.press("Write")
    tab.page.wait_for_url("**step=3**")
    with tab.page.expect_navigation(wait_until="load", url=lambda url: True):
        tab.page.evaluate(
            """(wait) => { document.querySelector('[data-send="machine.Write"]').click(); window.old = true;
                           setTimeout(() => location.reload(), wait); }""",
            milliseconds,
        )
    tab.page.wait_for_function("!window.old")
    tab.idle()
    shows(tab, "Write 4 of 4")


def test_back_past_a_link_rolls_nothing_back(visit, server):
    tab = visit()
    tab.page.wait_for_url("**end=1")
    tab.page.goto(f"{server.url}/geometry?radius=100")
    tab.idle()
    tab.go_to("Write and read")
    tab.press("Write")
    for _ in range(tab.page.evaluate("navigation.currentEntry.index")):
        tab.page.go_back()
        tab.idle()
    shows(tab, "Write 3 of 3")


def test_the_lesson_runs_on_a_copy(visit):
    tab = visit()
    choose_pictures(tab, "Import words…", 3)
    tab.press("Write 3 patterns", "Lesson", "Show the picture")
    shows(tab, "Write 1 of 2")
    tab.press("Next", "Share and save")
    assert json.loads(tab.download("Save all my work"))["views"]["machine"]["address_bits"] == 784
    reload(tab)
    tab.press("Close")
    tab.says("Write 1 stored 3 words")


def test_large_imports_are_stored_once_and_clear_is_undone_after_a_reload(visit):
    tab = visit()
    for seed in 0, 1:
        choose_pictures(tab, "Import words…", 2000, seed)
        tab.press("Write 2,000 patterns")
    tab.press("Random", "Random", "Clear")
    reload(tab)
    assert tab.page.evaluate(STORED) < 2.5 * 2000 * 784 / 6
    tab.press("Undo")
    shows(tab, "A read, after 4,000 words")


def test_reset_asks_and_all_views_follow(visit):
    tab = visit("pictures")
    draw_and_store(tab)
    tab.press("Sequence", "Reset")
    tab.says("Reset would remove 1 picture of yours")
    tab.press("Go ahead", "Clean up")
    tab.says("10 of 10 pictures")
    tab.press("Undo", "Clean up")
    tab.says("11 of 11 pictures")


def test_a_link_with_own_patterns_reaches_every_view_whatever_is_appended(visit, server):
    own = PatternSet.of(["1100", "0011", "1111"])
    tab = visit(links.link(letter_cue.Settings().with_own(own), server.url) + ".&authuser=0")
    tab.press("All cues")
    tab.says("Over all 18 cues")


def test_pictures_of_another_shape_warn_first_and_a_stroke_survives_a_restart(visit, server):
    tab = visit("pictures")
    draw_and_store(tab)
    choose_pictures(tab, "Import pictures…", 80)
    tab.says("would take the place of 1 picture of yours")
    tab.press("Store 80 patterns in place of mine")
    cells = tab.page.locator(".sdm-grid button")
    cells.nth(5).click()
    tab.idle()
    tab.page.wait_for_function("!location.search")
    server.stop()
    cells.nth(700).click()
    server.start()
    tab.idle()
    reload(tab)
    expect(tab.page.locator(".sdm-grid [aria-pressed=true]")).to_have_count(2)


def test_an_import_offers_only_as_many_pictures_as_still_fit(visit):
    tab = visit("pictures")
    choose_pictures(tab, "Import pictures…", 5)
    tab.press("Store 5 patterns")
    choose_pictures(tab, "Import pictures…", 2000, seed=1)
    expect(tab.page.get_by_role("button", name="Store the first 1,995 of 2,000")).to_be_visible()


def test_only_the_chosen_picture_is_removed(visit):
    tab = visit("pictures")
    choose_pictures(tab, "Import pictures…", 4)
    tab.press("Store 4 patterns")
    remove = tab.page.get_by_role("button", name="Remove the chosen one")
    remove.dblclick(delay=100)
    tab.press("Use it as the cue")
    tab.says("of 3 pictures")
    expect(remove).to_be_disabled()


def test_typed_values_are_undone_one_by_one_and_rules_keep_their_tuning(visit):
    tab = visit("overflow")
    for bits in 4, 5:
        tab.set("Integer width (bits)", bits)
    tab.press("Undo")
    tab.says("The 4-bit integer")
    tab.page.locator(".st-key-extras").get_by_text("Wrapping", exact=True).click()
    expect(tab.page.get_by_label("Integer width (bits): exact value")).to_have_count(0)
    tab.page.locator(".st-key-extras").get_by_text("Wrapping", exact=True).click()
    tab.says("The 4-bit integer")


def test_copy_needs_no_secure_context_and_the_address_stays_short(visit):
    tab = visit("pictures", script="delete Navigator.prototype.clipboard")
    choose_pictures(tab, "Import pictures…", 20)
    tab.press("Store 20 patterns", "Share and save", "Copy the link")
    link = tab.page.locator("code").inner_text()
    assert len(link) > 2000
    tab.page.wait_for_function("!location.search")
    tab.page.evaluate("document.body.append(Object.assign(document.createElement('input'), { id: 'pasted' }))")
    tab.page.locator("#pasted").press("Control+V")
    assert tab.page.locator("#pasted").input_value() == link


def test_full_storage_keeps_saying_so_and_a_reload_rolls_nothing_back(visit, server):
    tab = visit()
    tools = tab.page.context.new_cdp_session(tab.page)
    origin = {"origin": f"http://127.0.0.1:{server.port}"}
    tools.send("Storage.overrideQuotaForOrigin", origin | {"quotaSize": 1})
    choose_pictures(tab, "Import words…", 2000)
    tab.press("Write 2,000 patterns")
    for _ in range(2):
        tab.says("storage is full")
        tab.press("Write")
    reload(tab)
    shows(tab, "Write 3 of 3")
    tab.says("storage is full")
    tools.send("Storage.overrideQuotaForOrigin", origin)
    tab.press("Write")
    expect(tab.page.get_by_text("storage is full")).to_have_count(0)


BLOCKED = """for (const name of ["indexedDB", "localStorage", "sessionStorage"])
    Object.defineProperty(window, name, { get() { throw new DOMException("blocked", "SecurityError"); } })"""


def test_with_storage_blocked_the_app_works_says_so_and_outlives_a_restart(visit, server):
    tab = visit(script=BLOCKED)
    tab.press("Write", "Write")
    server.stop()
    server.start()
    tab.press("Undo")
    shows(tab, "Write 3 of 3")
    tab.says("blocks storage")


def test_back_does_not_bring_back_what_was_forgotten(visit, server):
    tab = visit()
    tab.press("Write")
    tab.page.wait_for_url("**step=3**")
    tab.page.goto(f"{server.url}/geometry")
    tab.press("Share and save", "Forget my work", "Erase it all")
    tab.says("has been erased")
    tab.page.go_back()
    tab.says("has been erased")
    shows(tab, "A read, after 2 writes")


def test_the_offer_stays_until_it_is_answered(visit):
    first = visit("pictures")
    draw_and_store(first)
    tab = visit(beside=first)
    tab.press("Write")
    tab.says("Your earlier work: Pictures (1 picture)")
    tab.press("Not now")
    expect(tab.page.get_by_text("Your earlier work")).to_have_count(0)


def test_the_browser_asks_before_it_drops_pasted_patterns(visit):
    tab = visit()
    tab.press("Import words…")
    tab.page.locator("textarea").fill("0110\n1100")
    tab.page.locator("textarea").press("Control+Enter")
    tab.says("Found 2 patterns")
    with tab.page.expect_event("dialog") as asked:
        tab.page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    tab.says("Found 2 patterns")
