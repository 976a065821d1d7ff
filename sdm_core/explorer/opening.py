"""Settings from a link or a file, laid over a page."""

from collections.abc import Sequence

from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import shared_by, view_name
from sdm_core.explorer.page_work import PageWork


def steps_to_open(mine: PageWork, theirs: Sequence[BaseSettings], shown: str) -> list[tuple[PageWork, str]]:
    """The states that a page goes through to take some of its views' settings, each with the view that it is for.

    That is one state, unless the views disagree on what they share, as they may in a file from release 0.1.0. Then the
    view with the most of the visitor's own material decides, or else the one that was ``shown``. Each view that is
    overruled gets a state of its own first, so that Undo reaches it as it was saved.
    """

    def claim(settings: BaseSettings) -> tuple[int, bool]:
        view = view_name(settings)
        material = (made for name, made in settings.material().items() if name in shared_by(view))
        return sum(made.items.total() for made in material), view == shown

    ranked = sorted(theirs, key=claim)
    work = mine
    for settings in ranked:
        work = work.with_settings(settings)
    overruled = [settings for settings in ranked if not work.agrees_with(settings)]
    steps = [(work.with_settings(settings), view_name(settings)) for settings in overruled]
    for settings in ranked:
        if work.agrees_with(settings):  # an earlier turn may have made it adapt
            work = work.with_settings(settings)
    return [*steps, (work, view_name(ranked[-1]))]
