"""The ``sdm-explorer`` command."""

import gc
import os
import sys
from argparse import ArgumentParser
from pathlib import Path


def main() -> None:
    """Start the app. Flags that are not its own go to Streamlit, as in ``sdm-explorer --server.port 8600``."""
    parser = ArgumentParser(
        "sdm-explorer", description="Start SDM Explorer.", epilog="Other flags go to Streamlit.", allow_abbrev=False
    )
    parser.add_argument("--lessons", type=Path, metavar="FOLDER", help="offer the lessons (.toml) in this folder")
    parser.add_argument(
        "--room", action="store_true", help="serve everyone on this network, with no log-in, and show them the address"
    )
    own, streamlits = parser.parse_known_args(sys.argv[1:])
    if own.lessons:
        if not own.lessons.is_dir():
            parser.error(f"there is no folder {own.lessons}")
        os.environ["SDM_LESSONS"] = str(own.lessons.resolve())
    if own.room:
        streamlits.insert(0, "--server.address=0.0.0.0")  # first, so that an address among the flags overrules it

    gc.disable()  # until the app's lifespan begins: imports make little garbage, and looking for it slows them
    try:
        from streamlit.web import cli

        cli.main(["run", str(_app_script()), *streamlits], prog_name="sdm-explorer")
    finally:
        gc.enable()


def _app_script() -> Path:
    """Find ``app.py``: a wheel has it inside the package, and a checkout has it beside the package."""
    package = Path(__file__).parent
    if (package / "_app").is_dir():
        return package / "_app" / "app.py"
    return package.parent / "app.py"


if __name__ == "__main__":
    main()
