"""The front door, the way through the app, and motion."""

import pytest
from playwright.sync_api import expect

from sdm_core.explorer.catalogue import VIEWS

pytestmark = pytest.mark.slow


def is_at(tab, view):
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(VIEWS[view].question)


def test_the_bare_address_opens_on_a_playing_introduction_with_few_buttons(visit):
    tab = visit("")
    is_at(tab, "introduction")
    runs = tab.page.evaluate("sdm.runs")
    expect(tab.page.get_by_role("button", name="Pause")).to_be_visible()
    for frame in 1, 0:  # it goes round
        tab.page.wait_for_function(f"document.querySelector('.sdm-player').frame === {frame}")
    assert tab.page.evaluate("sdm.runs") == runs, "no frame needs the server"
    assert tab.page.locator("button, a[href]:not([href^='#'])").locator("visible=true").count() <= 12


def test_under_reduced_motion_nothing_starts_by_itself(visit):
    tab = visit("", reduced_motion="reduce")
    expect(tab.page.get_by_role("button", name="▶ Play")).to_be_visible()


@pytest.mark.parametrize("query", ["radius=4", "v=1&view=machine&radius=4&end=1"])
def test_a_released_link_to_the_bare_address_opens_the_memory(query, visit):
    tab = visit(f"?{query}")
    is_at(tab, "machine")
    expect(tab.page.get_by_label("Radius r (bits): exact value")).to_have_value("4")


def test_next_leads_on_and_back_moves_between_views(visit):
    tab = visit("geometry")
    for view in "overlap", "capacity", "load":
        tab.press(f"Next: {VIEWS[view].question} →")
        is_at(tab, view)
        tab.page.wait_for_url(f"**view={view}**")
    for view in "capacity", "overlap", "geometry":
        tab.page.go_back()
        is_at(tab, view)
        tab.idle()
    tab.page.go_forward()
    is_at(tab, "overlap")


def test_play_uncovers_a_chart_from_the_left(visit):
    tab, width = visit("overflow"), "Number(document.querySelector('.plotclip rect').getAttribute('width'))"
    play = tab.page.get_by_role("button", name="▶ Play")
    play.wait_for()
    whole = tab.page.evaluate(width)
    play.click()
    tab.page.wait_for_function(f"{width} < {whole / 2}")
    tab.page.wait_for_function(f"{width} == {whole}")


def test_a_sweep_draws_while_it_runs(visit):
    tab = visit("letters")
    tab.page.get_by_role("button", name=VIEWS["letters"].label).click()
    tab.says("Still running")
    expect(tab.page.locator(".js-plotly-plot .scatterlayer .point").first).to_be_attached()
    stale = "[...document.querySelectorAll('[data-stale=true]:has(.js-plotly-plot)')]"
    opacities = set()
    while tab.page.get_by_text("Still running").count():
        opacities |= set(tab.page.evaluate(f"{stale}.map((each) => getComputedStyle(each).opacity)"))
    assert opacities <= {"1"}
    tab.says("The best score is")


def test_a_larger_screen_is_filled_alike(visit):
    shares = []
    for width, height in (1280, 720), (1920, 1080):
        box = visit(viewport={"width": width, "height": height}).page.locator(".sdm-figure").first.bounding_box()
        shares.append(box["height"] / height)
    assert shares[1] == pytest.approx(shares[0], rel=0.05)


def test_back_moves_between_the_steps_of_the_introduction(visit):
    tab = visit("")
    tab.press("See how, in six steps →", "Next →")
    for text in "Step 1 of 6", "It remembers by likeness":
        tab.page.go_back()
        expect(tab.page.get_by_text(text)).to_be_visible()
