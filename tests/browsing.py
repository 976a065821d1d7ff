"""Drive the app in Chromium as a visitor would."""

from pathlib import Path

from playwright.sync_api import expect

from sdm_core.explorer.catalogue import PAGES

IDLE = """window.sdm?.runs && !sdm.queue.length
    && document.querySelector('.sdm-note, .sdm-veil, [class*=st-key-stopped]')
    && !document.querySelector('[class*=st-key-progress]:not([class*=stopped])')
    && document.querySelector('[data-testid=stApp]').dataset.testScriptState == 'notRunning'"""
FOLD = "Bulk writes, import and rules"  # on Write and read
FOLDED = {"Random", "Read from output", "Import words…", "Clear"}
expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, page):
        self.page = page

    def idle(self):
        self.page.wait_for_function(IDLE, timeout=120_000)

    def press(self, *labels):
        for label in labels:
            if label in FOLDED and self.page.get_by_text(FOLD).count():
                self.unfold(FOLD)
            self.page.get_by_role("button", name=label, exact=True).first.click()
            self.idle()

    def unfold(self, title):
        fold = self.page.locator("details").filter(has_text=title)
        if fold.get_attribute("open") is None:
            fold.locator("summary").click()
            fold.locator("button, p").locator("visible=true").nth(1).wait_for()
            self.idle()
            self.page.wait_for_function("!document.getAnimations().length")

    def go_to(self, title):
        (page,) = (page for page in PAGES if page.title == title)
        self.page.get_by_test_id("stHeader").get_by_text(page.chapter).locator("visible=true").click()
        self.page.locator("a").filter(has_text=title).locator("visible=true").click()
        self.page.wait_for_url(f"**/{page.path}**")
        self.idle()

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True).and_(self.page.locator("input, textarea"))
        box.fill(str(text))
        box.press("Enter")

    def write(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(text)
        box.blur()
        self.idle()

    def set(self, slider, value):
        self.type(f"{slider}: exact value", value)
        self.idle()

    def says(self, text):
        expect(self.page.locator(".sdm-note").filter(has_text=text).first).to_be_visible()

    def click_cell(self, grid, row, column):
        measure = """([grid, row, column]) => {
            const cells = document.querySelector(`[data-cells=${grid}]`), box = cells.getBoundingClientRect();
            const { rows, columns } = cells.dataset;
            return [box.x + box.width * (column + 0.5) / columns, box.y + box.height * (row + 0.5) / rows];
        }"""
        self.page.mouse.click(*self.page.evaluate(measure, [grid, row, column]))

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label, exact=True).click()
        return Path(download.value.path()).read_bytes()

    def upload(self, name, data):
        self.page.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        )

    @property
    def address(self):
        return self.page.get_by_role("textbox", name="Address", exact=True)


def draw_and_store(tab):
    first, last = (tab.page.get_by_role("button", name=f"bit {bit}", exact=True) for bit in (17, 238))
    first.drag_to(last)
    tab.press("Store it")
    tab.says("off “#1”. After 1 read it is 0 bits off")
