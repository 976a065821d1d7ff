"""The ``sdm-explorer`` command: start the app, and pass any flags on to Streamlit."""

import sys
from pathlib import Path


def main() -> None:
    from streamlit.web import cli

    package = Path(__file__).parent
    home = package / "_app" if (package / "_app").is_dir() else package.parent  # a wheel, or else a checkout
    cli.main(["run", str(home / "app.py"), *sys.argv[1:]], prog_name="sdm-explorer")
