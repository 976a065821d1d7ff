"""Pins on the screen: their runs, and the lines that compare them with the live result."""

from functools import partial
from html import escape

from streamlit.delta_generator import DeltaGenerator

from sdm_core.errors import InputError
from sdm_core.explorer.budget import check_budget, key_for
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.explorer.changes import Comparison
from sdm_core.explorer.comparisons import Pin
from sdm_core.figures.gallery import figures_of
from sdm_core.figures.pins import PinnedFigure
from sdm_core.ui import components, running
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import button, row
from sdm_core.ui.tab import PinnedRun, Tab

_MOST_PHRASES = 2  # of settings, and of measures, in a pin's line


def pin_button(tab: Tab, view: str) -> str:
    """The markup of the button that pins a view's present result."""

    def pin(_: object) -> None:
        tab.session.compare(view, tab.session.comparisons(view).with_pin(tab.session.get(view)))

    tab.handlers["pin"] = pin
    is_pinned = tab.session.comparisons(view).has_pinned(tab.session.get(view))
    return button("pin", "Pin", enabled=not is_pinned, hint="Keep this result in view, to compare others with it")


def pinned_runs(channel: Channel, view: str, where: DeltaGenerator) -> list[PinnedRun]:
    """Run the view's pins. The tab keeps what is drawn of them, so that a drag has no more to compute."""
    tab = channel.tab
    with where:
        runs = [tab.pinned.get(pin) or _run(channel, view, pin) for pin in tab.session.comparisons(view).pins]
    tab.pinned = {run.pin: run for run in runs if not run.problem}
    return runs


def _run(channel: Channel, view: str, pin: Pin) -> PinnedRun:
    if channel.waiting_for:  # one slow run at a time
        return PinnedRun(pin, problem="It has yet to run.")
    slot, key = f"pin {pin.letter}", key_for(pin.settings, channel.tab.token)
    try:
        needs = check_budget(pin.settings)
        result = running.result_of(channel, slot, key, needs, partial(VIEWS[view].run, pin.settings))
    except running.Stopped:
        return PinnedRun(pin, problem="Its run was stopped.")
    except InputError as refusal:
        return PinnedRun(pin, problem=f"It was refused. {refusal}")
    if slot in channel.unfinished:
        return PinnedRun(pin, problem="Its run is not finished.")
    figures = [PinnedFigure(pin.letter, figure) for figure in figures_of(result)]
    return PinnedRun(pin, result.headline, figures, result.table())


def lines(tab: Tab, view: str, comparisons: list[Comparison]) -> None:
    """A line for each pin, with its buttons."""

    def go_back(pin: Pin, _: object) -> None:
        tab.forget_refusals()
        tab.session.change(pin.settings, f"Going back to pin {pin.letter}")

    def remove(pin: Pin, _: object) -> None:
        tab.session.compare(view, tab.session.comparisons(view).without_pin(pin.letter))

    items = []
    for comparison in comparisons:
        pin, name = comparison.pin, f"pin {comparison.pin.letter}"
        tab.handlers |= {f"go back to {name}": partial(go_back, pin), f"remove {name}": partial(remove, pin)}
        buttons = [
            button(
                f"go back to {name}", "Go back", enabled=bool(comparison.settings), hint=f"Use the settings of {name}"
            ),
            button(f"remove {name}", "Unpin", hint=f"Remove {name}"),
        ]
        text = escape(
            comparison.sentence(_MOST_PHRASES) + ("" if comparison.settings else " Move a control to compare.")
        )
        items.append(f"<li><b>{pin.letter}</b><span>{text}</span>{row(buttons)}</li>")
    components.markup("pins", f'<ul class="sdm-pins" aria-label="Pins">{"".join(items)}</ul>')
