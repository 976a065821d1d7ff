"""SDM from zero."""

from dataclasses import dataclass

from sdm_core._engine.progress import Progress, quiet
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings


class Settings(SeededSettings):
    """To be written."""


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """To be written."""


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """To be written."""
    return Result(settings, "To be written.", tidy([{"x": [0]}]))
