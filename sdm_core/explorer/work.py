"""A visitor's work on all pages, and the form in which the browser keeps it."""

import json
from dataclasses import dataclass, field
from typing import Self

from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import PAGE_OF, PAGES, Page
from sdm_core.explorer.comparisons import Comparisons
from sdm_core.explorer.history import History

PIECE = "piece/"


@dataclass
class Work:
    """The pages that were changed, and where the visitor is."""

    histories: dict[Page, History] = field(default_factory=dict)
    visited: list[str] = field(default_factory=list)  # the open view of each page, the present one last

    @property
    def shown(self) -> str:
        """The view that the visitor is at."""
        return self.visited[-1] if self.visited else PAGES[0].views[0].name

    def view_on(self, page: Page) -> str:
        """The view that is open on a page."""
        return next((view for view in self.visited if PAGE_OF[view] is page), page.views[0].name)

    def show(self, view: str) -> None:
        """Go to a view."""
        self.visited = [*(other for other in self.visited if PAGE_OF[other] is not PAGE_OF[view]), view]

    def all_settings(self) -> list[BaseSettings]:
        """Those of every view on the pages that were changed."""
        return [history.now.settings(view.name) for page, history in self.histories.items() for view in page.views]

    def all_comparisons(self) -> dict[str, Comparisons]:
        """The pins and the sweep of every view that has any."""
        return {view: each for history in self.histories.values() for view, each in history.now.comparisons.items()}

    def entries(self, prefix: str) -> dict[str, str]:
        """The histories as named texts, of which a change alters only a few."""
        entries = {}
        for page, history in self.histories.items():
            entries[f"{prefix}/{page.path}"] = json.dumps(history.outline())
            entries |= {PIECE + name: text for name, text in history.texts.items()}
        return entries

    @classmethod
    def from_entries(cls, entries: dict[str, str], prefix: str, visited: list[str]) -> Self:
        """From what `entries` gave."""
        texts = pieces_in(entries)
        histories = {
            page: History.from_outline(page, json.loads(outline), texts)
            for page in PAGES
            if (outline := entries.get(f"{prefix}/{page.path}"))
        }
        return cls(histories, [view for view in visited if view in PAGE_OF])


def pieces_in(entries: dict[str, str]) -> dict[str, str]:
    """The texts of the pieces among what a browser kept, by their names."""
    return {name.removeprefix(PIECE): text for name, text in entries.items() if name.startswith(PIECE)}
