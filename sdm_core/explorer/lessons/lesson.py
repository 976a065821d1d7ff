"""A lesson and its tasks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import VIEWS, view_name


def run(settings: BaseSettings) -> Any:
    return VIEWS[view_name(settings)].run(settings)


@dataclass(frozen=True, eq=False)
class Task:
    title: str
    minutes: int  # in class; 0 for homework
    start: BaseSettings
    changes: dict[str, Any]  # what doing the task changes
    predict: str
    do: str
    explain: Callable[[Any, Any], str]  # from the results before and after
    veiled: bool = False  # the first picture gives the answer away, so the tour hides it until asked

    @property
    def end(self) -> BaseSettings:
        return self.start.changed(**self.changes)

    @property
    def homework(self) -> bool:
        return not self.minutes

    def answer(self) -> str:
        return _answer(self)


@cache
def _answer(task: Task) -> str:
    return task.explain(run(task.start), run(task.end))
