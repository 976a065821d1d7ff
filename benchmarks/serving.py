"""Start a server on loopback, and a browser for it. The browser tests use these too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parent.parent
BROWSERS = (os.environ.get("SDM_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """The app; or a ``stock`` page, "baseline" or "minimal", under Streamlit's own defaults."""

    def __init__(
        self,
        stock: str = "",
        base_path: str = "",
        launcher: list[str] | None = None,
        flags: Sequence[str] = (),
        waits: bool = True,
    ) -> None:
        self.stock, self._waits = stock, waits and not stock
        self.port, self._folder = free_port(), tempfile.TemporaryDirectory()
        self.url, self.log = f"http://127.0.0.1:{self.port}{base_path}", Path(self._folder.name, "log")
        script = ROOT / (f"benchmarks/{stock}.py" if stock else "app.py")
        self._command = [
            sys.executable,
            *(launcher or ["-m", "streamlit", "run", str(script)]),
            f"--server.port={self.port}",
        ]
        self._command += ["--server.headless=true", f"--server.baseUrlPath={base_path}", *flags]
        self._command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"] if stock else []

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._command, cwd=self._folder.name, stdout=log, stderr=log)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), direct.open(f"{self.url}/_stcore/health", timeout=300):
                return
            time.sleep(0.02)
        self.stop()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def wait_until_ready(self) -> None:
        """The app serves at once, and compiles meanwhile. Wait for that to end."""
        deadline = time.monotonic() + 300
        while "Every view is ready" not in self.log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The server did not warm up:\n{self.log.read_text()}")
            time.sleep(0.05)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "Server":
        self.start()
        if self._waits:
            self.wait_until_ready()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()


@contextmanager
def chromium() -> Iterator:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()
