"""Pins and sweeps in Chromium."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from sdm_core.explorer import links

pytestmark = pytest.mark.slow


def sweep_this(tab, title):
    tab.page.get_by_title(f"Plot the results against “{title}”").click()


def click_point(tab, index):
    box = tab.page.locator(".st-key-sweep .scatterlayer .point").nth(index).bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)


def test_a_pin_stays_through_a_reload_and_goes_into_the_link_and_the_table(visit):
    tab = visit("capacity")
    tab.press("Pin")
    tab.set("Stored words T", 50)
    pins = tab.page.get_by_label("Pins")
    expect(pins).to_contain_text("Stored words T: 100 → 50. Recall distance: ")
    tab.page.reload()
    tab.idle()
    expect(pins).to_contain_text("100 → 50")
    tab.press("Share and save")
    table = pd.read_csv(io.BytesIO(tab.download("Table as CSV")))
    assert table.pin.unique().tolist() == ["now", "A"]
    other = visit(tab.page.locator(".sdm-copy code").inner_text())
    other.press("Go back")
    expect(other.page.get_by_label("Stored words T: exact value")).to_have_value("100")
    other.press("Unpin")
    expect(other.page.get_by_label("Pins")).to_have_count(0)


def test_a_sweep_is_set_up_and_a_click_on_a_point_goes_there(visit):
    tab = visit("geometry")
    sweep_this(tab, "Radius r (bits)")
    tab.says("over 5 seeds")
    tab.type("Values of Radius r (bits)", "100 banana")
    tab.says("“banana” is not a number")
    tab.type("Values of Radius r (bits)", "100, 120 300")
    tab.says("× at 300: ")
    tab.idle()
    click_point(tab, 1)
    expect(tab.page.get_by_label("Radius r (bits): exact value")).to_have_value("120")
    expect(tab.page.locator(".st-key-sweep")).to_contain_text("now: 120")
    tab.page.get_by_label("Second setting").select_option(label="Locations M")
    tab.press("Heatmap")
    expect(tab.page.locator(".st-key-sweep .hm")).to_be_visible()
    tab.press("Share and save")
    assert len(pd.read_csv(io.BytesIO(tab.download("Sweep as CSV")))) == 5 * 3 * 3
    assert links.read_link(tab.page.locator(".sdm-copy code").inner_text()).comparisons.sweep.heatmap
    tab.press("Close")
    expect(tab.page.locator(".st-key-sweep")).to_have_count(0)


def test_a_choice_can_be_swept(visit):
    tab = visit("pictures")
    sweep_this(tab, "Locations lie")
    tab.says("at Locations lie = near; lowest")


def test_a_slow_sweep_draws_as_it_goes_and_keeps_its_points_when_stopped(visit):
    tab = visit("letters?view=letters&runs=3")
    sweep_this(tab, "Runs")
    expect(tab.page.locator(".st-key-sweep .scatterlayer .point").first).to_be_visible()
    tab.press("Stop")
    tab.says("Measured so far")
    assert tab.page.locator(".st-key-sweep .scatterlayer .point").count()
    tab.press("Carry on")
    tab.says("highest")
