"""Record docs/animation.gif from the real app. Run it with ``make animation``; it needs Chromium."""

import io
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.serving import Server, chromium

SIZE, SHOWN_SIZE = (1280, 720), (960, 540)
SCENES = (("", None, 6.0), ("memory", "Read", 4.5), ("overflow", "▶ Play", 6.5))  # address, button to press, seconds


def record(page: Page, seconds: float) -> list[tuple[Image.Image, int]]:
    """Screenshots, each with the milliseconds until the next."""
    shots, start = [], time.perf_counter()
    while (now := time.perf_counter()) < start + seconds:
        shots.append((now, page.screenshot()))
        page.wait_for_timeout(80)
    ends = [when for when, _ in shots[1:]] + [start + seconds]
    return [
        (Image.open(io.BytesIO(shot)).resize(SHOWN_SIZE, Image.Resampling.LANCZOS), max(20, round(1000 * (end - when))))
        for (when, shot), end in zip(shots, ends, strict=True)
    ]


def main() -> None:
    frames = []
    with Server() as server, chromium() as browser:
        for address, button, seconds in SCENES:
            page = browser.new_page(viewport={"width": SIZE[0], "height": SIZE[1]})
            page.goto(f"{server.url}/{address}")
            page.locator(".sdm-player").first.wait_for()
            if button:
                page.wait_for_timeout(800)
                page.get_by_role("button", name=button, exact=True).first.click()
            frames += record(page, seconds)
            page.close()
    first, *rest = (
        image.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE) for image, _ in frames
    )
    durations = [duration for _, duration in frames]
    first.save(Path(__file__).with_suffix(".gif"), save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
