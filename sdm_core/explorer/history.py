"""One page's work as it is now, with the steps to undo and to redo."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from sdm_core.explorer import pieces
from sdm_core.explorer.catalogue import Page
from sdm_core.explorer.page_work import PageWork
from sdm_core.explorer.pieces import Pieces

MOST_STEPS = 100
MOST_BYTES = 20_000_000  # of data that only older steps hold. The last step is kept whatever its size.


class Step(NamedTuple):
    """The whole page as it was on one side of a change."""

    view: str  # where the change was made
    work: Pieces


@dataclass(frozen=True)
class History:
    """It never changes: each method gives a new one. Steps are oldest first."""

    now: PageWork
    now_in_pieces: Pieces
    undo: tuple[Step, ...] = ()
    redo: tuple[Step, ...] = ()

    @classmethod
    def starting_at(cls, work: PageWork) -> Self:
        """With nothing to undo."""
        return cls(work, pieces.split(work.as_json(), {}))

    def amended(self, work: PageWork) -> Self:
        """With other work, but no further step to undo."""
        return replace(self, now=work, now_in_pieces=pieces.split(work.as_json(), self.texts))

    def advanced(self, work: PageWork, view: str) -> Self:
        """With other work, as one step to undo."""
        new = self.amended(work)
        return replace(new, undo=_newest((*self.undo, Step(view, self.now_in_pieces)), new.now_in_pieces), redo=())

    def undone(self) -> Self:
        """One step back."""
        view, earlier = self.undo[-1]
        return replace(self._at(earlier), undo=self.undo[:-1], redo=(*self.redo, Step(view, self.now_in_pieces)))

    def redone(self) -> Self:
        """One step forward again."""
        view, later = self.redo[-1]
        return replace(self._at(later), undo=(*self.undo, Step(view, self.now_in_pieces)), redo=self.redo[:-1])

    def _at(self, work: Pieces) -> Self:
        return replace(self, now=PageWork.from_json(self.now.page, pieces.join(work)), now_in_pieces=work)

    @cached_property
    def texts(self) -> dict[str, str]:
        """All the pieces that it needs, by name."""
        texts = dict(self.now_in_pieces.texts)
        for step in self.undo + self.redo:
            texts |= step.work.texts
        return texts

    def outline(self) -> dict[str, Any]:
        """As JSON, with the names of pieces in place of their `texts`."""
        return {
            "now": self.now_in_pieces.root,
            "undo": [[step.view, step.work.root] for step in self.undo],
            "redo": [[step.view, step.work.root] for step in self.redo],
        }

    @classmethod
    def from_outline(cls, page: Page, outline: dict[str, Any], texts: dict[str, str]) -> Self:
        """From what `outline` and `texts` gave. Steps are put together only when they are undone."""
        found: dict[str, Pieces] = {}
        now = pieces.gather(outline["now"], texts, found)
        undo = tuple(Step(view, pieces.gather(root, texts, found)) for view, root in outline["undo"])
        redo = tuple(Step(view, pieces.gather(root, texts, found)) for view, root in outline["redo"])
        return cls(PageWork.from_json(page, pieces.join(now)), now, undo, redo)


def _newest(steps: tuple[Step, ...], now: Pieces) -> tuple[Step, ...]:
    """The last step, and as many before it as the limits allow."""
    seen, room = {*now.texts, *steps[-1].work.texts}, MOST_BYTES
    kept = 1
    for step in reversed(steps[-MOST_STEPS:-1]):
        room -= sum(len(step.work.texts[name]) for name in step.work.texts.keys() - seen)
        if room < 0:
            break
        seen.update(step.work.texts)
        kept += 1
    return steps[-kept:]
