"""The ``sdm-explorer`` command."""

import sys
from pathlib import Path


def main() -> None:
    """Start the app, and pass any flags on to Streamlit, as in ``sdm-explorer --server.port 8600``."""
    from streamlit.web import cli

    cli.main(["run", str(_app_script()), *sys.argv[1:]], prog_name="sdm-explorer")


def _app_script() -> Path:
    """Find ``app.py``: a wheel has it inside the package, and a checkout has it beside the package."""
    package = Path(__file__).parent
    if (package / "_app").is_dir():
        return package / "_app" / "app.py"
    return package.parent / "app.py"
