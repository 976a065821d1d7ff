"""From input to painted frame in Chromium, on every view, beside the stock page."""

import statistics
import sys
import time
from collections.abc import Iterator

from benchmarks.serving import Server, chromium
from benchmarks.timing import table
from sdm_core.experiments import machine
from sdm_core.explorer import links
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS

CLICKS = 11
THUMB = 16  # pixels; a click on the thumb moves nothing
FIGURES = ".js-plotly-plot, .sdm-figure"
SWEEPS = (
    "guard",
    "letters",
    "induction",
    "prior_step",
    "number_game_size",
)  # these show progress, and have no live control
SLID = [name for name in PAGE_OF if name not in (*SWEEPS, "people")]  # the views that open on a live slider
STARTS = {"machine": machine.random_memory(256, 2000, 111, words=20)}  # the 10-bit example has too few radii to drag
# Note each input, and the end of each frame in which a figure or a sentence changed.
WATCH = """(input) => {
  window.paints = [];
  addEventListener(input, (event) => (window.began = event.timeStamp), true);
  let waiting = false;
  new MutationObserver((changes) => {
    const counts = ({ target }) => target.closest?.(".js-plotly-plot, .sdm-markup");
    if (waiting || !changes.some(counts)) return;
    waiting = true;
    requestAnimationFrame(() => setTimeout(() => { waiting = false; paints.push(performance.now()); }));
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""
SETTLED = "paints.at(-1) > began && performance.now() - paints.at(-1) > 350"


def open_page(browser, url: str, input_event: str):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    page.locator(FIGURES).first.wait_for()
    page.wait_for_timeout(1500)
    page.evaluate(WATCH, input_event)
    return page


class Slider:
    """The first slider of one of our pages, or the stock page's."""

    def __init__(self, page, stock: bool = False) -> None:
        self.page, self.middle, self.is_coarse = page, 0.43, False
        if stock:
            self.box = page.get_by_test_id("stSlider").locator("[data-orientation]").last.bounding_box()
            return
        slider = page.get_by_role("slider").first
        middle, stops = slider.evaluate("s => [(s.value - s.min) / (s.max - s.min), s.max - s.min]")
        self.box, self.middle, self.is_coarse = slider.bounding_box(), min(max(middle, 0.25), 0.75), 1 < stops < 30

    def point(self, share: float) -> tuple[float, float]:
        along = THUMB / 2 + (self.box["width"] - THUMB) * share
        return self.box["x"] + along, self.box["y"] + self.box["height"] / 2

    def click_at(self, share: float) -> float:
        """Click the track, and return the milliseconds until the last frame that changed."""
        self.page.mouse.click(*self.point(share))
        self.page.wait_for_function(SETTLED, polling=100)
        return self.page.evaluate("paints.at(-1) - began")

    def latency(self, turn: int) -> float:
        """Click near the first value, on alternate sides, at a place not clicked before if there are enough."""
        turn = 9 - turn % 2 if self.is_coarse else turn
        return self.click_at(self.middle + (0.05 + 0.012 * (turn // 2)) * (1 if turn % 2 else -1))

    def repaints_per_second(self) -> float:
        page, start = self.page, min(max(self.middle - 0.15, 0.03), 0.65)
        page.mouse.move(*self.point(start))
        page.mouse.down()
        runs, began = page.evaluate("sdm.runs"), time.perf_counter()
        while (elapsed := time.perf_counter() - began) < 2:
            page.mouse.move(*self.point(start + 0.3 * (1 - abs(1 - elapsed))))
            time.sleep(0.01)
        count = page.evaluate("sdm.runs") - runs
        page.mouse.up()
        return count / elapsed


def views(browser, names: list[str]) -> Iterator[list[object]]:
    with Server() as ours, Server("baseline") as stock:
        plain = Slider(open_page(browser, stock.url, "pointerup"), stock=True)  # it reports on release
        for name in names:
            page = open_page(browser, links.link(STARTS.get(name) or VIEWS[name].settings(), ours.url), "pointerdown")
            slider = Slider(page)
            pairs = [(slider.latency(turn), plain.latency(turn)) for turn in range(CLICKS)]
            own, baseline = map(statistics.median, zip(*pairs, strict=True))
            rate = slider.repaints_per_second()
            yield [PAGE_OF[name].title, name, f"{own:.0f}", f"{baseline:.0f}", f"{own / baseline:.2f}", f"{rate:.0f}"]
            page.close()


def main(names: list[str]) -> None:
    with chromium() as browser:
        header = ["Page", "View", "Ours (ms)", "Stock (ms)", "Ratio", "Repaints a second in a drag"]
        table("Input to painted frame", header, views(browser, names))


if __name__ == "__main__":
    main(sys.argv[1:] or SLID)
