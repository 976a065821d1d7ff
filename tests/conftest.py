import os
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from browsing import Tab
from streamlit.testing.v1 import AppTest

from benchmarks.serving import CHROMIUM, Server, chromium
from sdm_core import rules
from sdm_core.experiments._shared.reuse import recent_curves
from sdm_core.explorer import links
from sdm_core.explorer.comparisons import NO_COMPARISONS
from sdm_core.ui import frame


@pytest.fixture(autouse=True)
def no_recent_curves():
    """No test finds its work done by an earlier one."""
    recent_curves.clear()


@pytest.fixture
def own_rules():
    """Rules that a test defines are forgotten after it."""
    known = dict(rules.RULES)
    yield
    rules.RULES.clear()
    rules.RULES.update(known)


@pytest.fixture
def draw(monkeypatch, caplog):
    """Open a link, and return the screen as the page's script left it, with all that it said. A logged error fails."""

    class Recorded(frame.Screen):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.said = ""
            drawn.append(self)

        def say(self, *lines):
            self.said += " ".join(text for _, text in lines) or self.result.summary
            super().say(*lines)

    def draw(settings, comparisons=NO_COMPARISONS):
        app = AppTest.from_file(Path(__file__).with_name("driver.py"), default_timeout=200)
        app.query_params.update(parse_qsl(links.query(settings, comparisons), keep_blank_values=True))
        app.run()
        assert not app.exception
        assert not [record.exc_text for record in caplog.records if record.exc_info], "an error was logged"
        assert drawn[-1].settings == settings
        return drawn[-1]

    drawn = draw.screens = []
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # Streamlit replaces it
    monkeypatch.setattr(frame, "Screen", Recorded)
    return draw


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        give_up = pytest.fail if os.environ.get("SDM_REQUIRE_BROWSER") else pytest.skip
        give_up("Chromium is not on the PATH. Install it, or set SDM_CHROMIUM to a browser's path.")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser):
    with Server(base_path="/class/sdm") as server:  # under a sub-path, which is the harder case
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def visit(browser, server):
    """Open tabs. No page may raise an error, or ask anything of another host."""
    faults, contexts = [], []

    def visit(path="memory", beside=None, script="", **options):
        if not beside:
            contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options))
        page = (beside.page.context if beside else contexts[-1]).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request",
            lambda request: urlsplit(request.url).hostname in (None, "127.0.0.1") or faults.append(request.url),
        )
        if script:
            page.add_init_script(script)
        page.goto(path if "://" in path else f"{server.url}/{path}")
        tab = Tab(page)
        tab.idle()
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert not faults
