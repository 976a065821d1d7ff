"""``progress=True``: a bar from tqdm in place of a function that hears the progress."""

import inspect
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from sdm_core._engine.progress import quiet
from sdm_core.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

_LAYOUT = "{percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} to go"


def reports_progress(run: Function) -> Function:
    """Let the argument ``progress`` of a function also be True, for a bar, or False or None, for silence."""
    signature = inspect.signature(run)

    @wraps(run)
    def run_and_report(*arguments: Any, **keywords: Any) -> Any:
        call = signature.bind(*arguments, **keywords)
        progress = call.arguments.get("progress", quiet)
        if callable(progress):
            return run(*arguments, **keywords)
        if progress is not None and not isinstance(progress, bool):
            raise InputError(f"progress must be True, or a function that hears the share done, not {progress!r:.60}.")

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IProgress not found")  # without ipywidgets, the bar is text
            from tqdm.auto import tqdm  # it looks for a notebook, which takes a while

        with tqdm(total=1, bar_format=_LAYOUT, disable=not progress) as bar:
            call.arguments["progress"] = lambda done: bar.update(min(done, 1) - bar.n)
            result = run(*call.args, **call.kwargs)
            bar.update(1 - bar.n)
        return result

    return cast(Function, run_and_report)
