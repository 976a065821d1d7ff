"""The main paths in Firefox, driven through Marionette. They skip without it, unless SDM_REQUIRE_BROWSER is set."""

import os
import shutil
from contextlib import contextmanager

import pytest
from browsing import IDLE
from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

from benchmarks.serving import Server, free_port

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server():
    if not FIREFOX:
        give_up = pytest.fail if os.environ.get("SDM_REQUIRE_BROWSER") else pytest.skip
        give_up("Firefox is not on the PATH.")
    with Server() as server:
        yield server
        assert "Traceback" not in server.log.read_text()


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def until(self, condition, *arguments):
        def holds(driver):
            return driver.execute_script(f"return Boolean({condition})", arguments, sandbox=None)

        Wait(self.driver, 30, ignored_exceptions=errors.JavascriptException).until(
            holds, message=f"{condition} {arguments}"
        )

    def go(self, url):
        self.driver.navigate(url)
        self.until(IDLE)

    def press(self, *labels):
        for label in labels:
            self.driver.find_element(By.XPATH, f"//button[.='{label}' or @aria-label='{label}']").click()
            self.until(IDLE)

    def says(self, text):
        self.until("document.body.innerText.includes(arguments[0])", text)


@contextmanager
def firefox(folder, **preferences):
    options = {"port": free_port(), "headless": True, "workspace": str(folder), "gecko_log": str(folder / "log")}
    driver = Marionette(bin=FIREFOX, prefs=preferences, **options)
    try:
        driver.start_session()
        driver.timeout.implicit = 30
        driver.set_window_rect(width=1280, height=900)
        yield Firefox(driver)
    finally:
        driver.cleanup()


def test_work_survives_a_reload_the_lesson_and_a_closed_browser(server, tmp_path):
    with firefox(tmp_path) as browser:
        browser.go(f"{server.url}/memory")
        browser.press("Write", "Write")
        browser.driver.refresh()
        browser.says("Write 4 of 4")
        browser.press("Undo", "Lesson", "Next", "Show the picture")
        browser.until("document.querySelector('.js-plotly-plot .main-svg')")
        browser.press("Close")
        browser.says("Write 3 of 3")
        browser.go(f"{server.url}/pictures")
        browser.press("bit 17", "bit 18", "Store it", "Share and save", "Copy the link")
        browser.says("Copied")
        browser.driver.restart(in_app=True)
        browser.driver.timeout.implicit = 30
        browser.driver.switch_to_window(browser.driver.open(type="tab")["handle"])
        browser.go(f"{server.url}/memory")
        browser.says("Your earlier work: Write and read (1 write) and Pictures (1 picture)")
        browser.press("Continue")
        browser.says("off “#1”")
        browser.press("Share and save", "Forget my work", "Erase it all")
        browser.says("10 of 10 pictures")
        browser.go(f"{server.url}/memory")
        browser.says("A read, after 2 writes")


def test_with_storage_blocked_clicks_count_and_the_app_keeps_saying_so(server, tmp_path):
    with firefox(tmp_path, **{"network.cookie.cookieBehavior": 2}) as browser:
        browser.go(f"{server.url}/memory")
        for writes in 3, 4:
            browser.press("Write")
            browser.says(f"Write {writes} of {writes}")
            browser.says("This browser blocks storage")
