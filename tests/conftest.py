import sys
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

from sdm_core import rules
from sdm_core.explorer import links
from sdm_core.ui import frame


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

    def draw(settings):
        app = AppTest.from_file(Path(__file__).with_name("driver.py"), default_timeout=200)
        app.query_params.update(parse_qsl(links.query(settings), keep_blank_values=True))
        app.run()
        assert not app.exception
        assert not [record.exc_text for record in caplog.records if record.exc_info], "an error was logged"
        assert drawn[-1].settings == settings
        return drawn[-1]

    drawn = draw.screens = []
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # Streamlit replaces it
    monkeypatch.setattr(frame, "Screen", Recorded)
    return draw
