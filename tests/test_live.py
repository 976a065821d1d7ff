"""A slider's move is answered without a rerun, and leaves the page just as a rerun would."""

import json
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect
from test_pages import start

from benchmarks.browser import SLID
from sdm_core.explorer.budget import JOBS
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.explorer.sweep_plan import suggested_axis
from sdm_core.ui import live


def move(tab, slider, value):
    message = {"session": tab.token, "first": tab.applied, "saved": 0, "events": [[slider, value, None]]}
    return message, json.loads(live.answer(message))


def first_slider(tab):
    return next(key for key in tab.parts if key in tab.sliders)


@pytest.mark.parametrize("view", SLID)
def test_a_live_answer_brings_every_part_to_what_a_new_visit_shows(view, draw):
    settings = start(view)
    tab = draw(settings).tab
    slider, before = first_slider(tab), dict(tab.parts)
    path = slider.partition(".")[2]
    for value in suggested_axis(settings, path, {}, few=True).values:
        if (
            moved := tab.session.edited(view, path, value) if "." not in path else settings.with_values({path: value})
        ) != settings:
            break
    VIEWS[view].run(moved)  # so that nothing has yet to be compiled or loaded
    fresh = draw(moved).tab
    _, answer = move(tab, slider, value)
    assert tab.session.get(view) == moved
    if answer is None:  # some element has come or gone
        assert fresh.parts.keys() != before.keys()
        return
    assert all(part["part"]["key"] in before for part in answer["parts"])
    assert len(answer["parts"]) < len(before)
    shown = {key: part.data for key, part in before.items()}
    shown |= {part.pop("part")["key"]: part for part in answer["parts"]}
    assert json.loads(json.dumps(shown)) == json.loads(
        json.dumps({key: part.data for key, part in fresh.parts.items()})
    )


def test_a_move_is_applied_once_however_often_it_comes(draw):
    tab = draw(start("geometry")).tab
    message, answer = move(tab, "geometry.radius", 100)
    move(tab, "geometry.radius", 90)
    live.answer(message)
    assert (tab.session.get("geometry").radius, tab.applied, answer["outbox"]["applied"]) == (90, 2, 1)


def test_what_a_live_answer_cannot_show_is_left_to_streamlit(draw, monkeypatch):
    tab = draw(start("geometry")).tab
    assert move(tab, "reset", 1)[1] is None
    assert tab.applied == 0
    assert json.loads(live.answer({"session": "unknown", "first": 0, "saved": 0, "events": []})) is None
    assert move(tab, "geometry.radius", 999)[1] is None  # a refusal needs its notice
    assert "at most 256" in tab.session.notice.text
    assert move(tab, "geometry.radius", 100)[1] is None  # the browser has yet to get that notice

    tab = draw(start("geometry")).tab
    monkeypatch.setattr(JOBS, "budget", 10)
    assert move(tab, "geometry.locations", 54_321)[1] is None


@pytest.mark.slow
def test_the_route_refuses_what_is_no_message(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for body, status in (b"{", 400), (b'{"session": 1}', 400), (b" " * 30_000, 413):
        with pytest.raises(urllib.error.HTTPError, match=str(status)):
            direct.open(f"{server.url}/sdm-live", body)


@pytest.mark.slow
@pytest.mark.parametrize("is_blocked", [False, True])
def test_a_move_and_its_undo_show_in_the_browser_whichever_way_they_go(visit, is_blocked):
    tab = visit("geometry")
    if is_blocked:
        tab.page.route("**/sdm-live", lambda route: route.abort())
    reruns = []
    tab.page.expose_function("noteRerun", lambda: reruns.append(1))
    tab.page.evaluate(
        "new MutationObserver(() => noteRerun()).observe(document.querySelector('[data-testid=stApp]'), "
        "{ attributeFilter: ['data-test-script-state'] })"
    )
    for radius in 115, 120:
        tab.set("Radius r (bits)", radius)
        tab.says(f"Radius {radius} activates")
        expect(tab.page.locator(".sdm-figure")).to_contain_text(f"radius {radius}")
    assert bool(reruns) == is_blocked
    tab.press("Undo", "Undo")  # Streamlit last sent exactly this, so it has to know that the parts have moved on
    tab.says("Radius 111 activates")
    expect(tab.page.locator(".sdm-figure")).to_contain_text("radius 111")
    tab.set("Radius r (bits)", 100)
    tab.page.reload()
    tab.says("Radius 100 activates")
