"""What a page's script works with: one view's settings, and places for its controls, figures and words."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, partial
from html import escape
from typing import Any, Generic, TypeAlias, TypeVar, Unpack

from streamlit.delta_generator import DeltaGenerator

from sdm_core._engine.progress import Progress
from sdm_core.bits import Bits, format_bits
from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.experiments._shared.sweeping import Outcome
from sdm_core.explorer.budget import check_budget, key_for, key_of
from sdm_core.explorer.catalogue import R, S, View
from sdm_core.explorer.changes import Comparison, off_default
from sdm_core.figures.gallery import Figure
from sdm_core.figures.pins import with_pins
from sdm_core.model import Model, hints_of
from sdm_core.ui import components, outline, pins, running
from sdm_core.ui.channel import Channel
from sdm_core.ui.controls import Setting, control, picker
from sdm_core.ui.outline import here
from sdm_core.ui.tab import PinnedRun

Action: TypeAlias = Callable[[S], S | None]  # from the settings as they are by then, to new ones
Line: TypeAlias = tuple[components.Level, str]
Other = TypeVar("Other", bound=BaseSettings)
T = TypeVar("T")
_CLICK = " Click a point to go there; the full result is below."
_LIVE = "live"  # the slot of the view's own job


class Screen(Generic[S, R]):
    """Main controls go beside the picture, and the rest below them. Figures and sentences go on the stage."""

    def __init__(self, channel: Channel, view: View[S, R], above: DeltaGenerator) -> None:
        self.channel, self.tab, self.above = channel, channel.tab, above
        self.view, self.name = view, view.name
        self.settings: S = self.tab.session.get(view.name)
        self.comparisons = self.tab.session.comparisons(view.name)
        self.result: R | None = None
        self.compared: list[Comparison] = []  # with each pin
        self.swept: list[Outcome] = []
        self.sweep_summary = ""
        self.figures: list[Figure] = []
        with here.container(key="layout"):
            self.side, self.stage, self.extras = (here.container(key=key) for key in ("controls", "stage", "extras"))
        self._changes = self.stage.container(key="also changed")
        self.sweep_place = self.stage.container(key="sweep place") if self.comparisons.sweep else self.stage
        self.pins_place = self.stage.container(key="pins place") if self.comparisons.pins else self.stage
        self._drawn: set[str] = set()
        self._shown = self._said = 0  # figures, and groups of sentences

    def controls(self, *paths: str, where: DeltaGenerator | None = None) -> None:
        """A control for each field, such as ``"radius"`` or ``"Sarsa.step"``."""
        with where or self.side:
            for path in paths:
                self._drawn.add(path)
                control(Setting(self.tab, self.name, path))

    def more(self, *hidden: str, idle: Collection[str] = ()) -> None:
        """Fold away every other field that has a title, but for the ``hidden`` ones.

        Folded settings that are off their defaults are listed above the picture, unless they are ``idle``: without
        effect on it just now.
        """
        done, rules = self._drawn | set(hidden), self.settings.rules_in_use()
        rest = [name for name in _titled_fields(self.settings) if name not in done]
        for name in self.settings.rules_by_field():
            if name in rest:
                rest.remove(name)
                self.controls(name, where=self.extras)
        tunable = {
            rule.title: [path for field in _titled_fields(rule) if (path := f"{name}.{field}") not in done]
            for name, rule in rules.items()
        }
        folded = [path for paths in (rest, *tunable.values()) for path in paths if path not in idle]
        with self._changes:
            if changes := off_default(self.settings, folded):
                components.markup("changes", f'<p class="sdm-changes">Also changed: {escape("; ".join(changes))}.</p>')
        if any(tunable.values()) and (fold := self.fold("Tune the rules" if len(rules) > 1 else "Tune the rule")):
            for title, paths in tunable.items():
                if paths:
                    fold.markdown(f"**{title}**")
                    self.controls(*paths, where=fold)
        if rest and (fold := self.fold("More settings")):
            self.controls(*rest, where=fold)

    def pick(
        self, title: str, labels: Sequence[str], action: Callable[[S, int], S], where: DeltaGenerator | None = None
    ) -> None:
        """A list to search and choose from. A choice calls ``action(settings, index)``, and the list is blank again."""
        tab, name = self.tab, self.name

        def choose(index: int) -> None:
            tab.session.change(action(tab.session.get(name), index))

        with where or self.side:
            picker(tab, f"{name}.pick.{title}", title, labels, choose)

    def fold(self, title: str, where: DeltaGenerator | None = None) -> DeltaGenerator | None:
        """A container if the fold is open, else None. A closed fold costs nothing."""
        return outline.fold(where or self.extras, title)

    def maths(self, markdown: str) -> None:
        """The project's own words, never a visitor's."""
        if fold := self.fold("The maths", self.stage):
            fold.markdown(markdown)

    def on(
        self, event: str, action: Callable[[S, Any], S | None], replaces: Collection[str] = (), cause: str = "This"
    ) -> None:
        """When a drawing or a grid sends ``event``, call ``action(settings, value)``.

        The visitor is asked before it removes any of their material, but for the settings that it plainly ``replaces``.
        """
        tab, name = self.tab, self.name

        def handle(value: Any) -> None:
            if (new := action(tab.session.get(name), value)) is not None:
                tab.session.change(new, cause, agreed=replaces)

        tab.handlers[event] = handle

    def button(
        self,
        label: str,
        action: Action[S],
        event: str = "",
        replaces: Collection[str] = (),
        **looks: Unpack[components.ButtonLooks],
    ) -> str:
        """The markup of a button that calls ``action(settings)``, for `buttons`. See `on` for ``replaces``."""
        event = f"{self.name}.{event or label}"
        self.on(event, lambda settings, _: action(settings), replaces, f"“{label}”")
        return components.button(event, label, **looks)

    def once_typed(self, action: Action[S], *fields: str) -> Action[S]:
        """Hold an action back while one of its fields has a refused entry, so that it never uses an older value."""
        tab, name = self.tab, self.name

        def guarded(settings: S) -> S | None:
            for field in fields:
                widget = tab.widgets.get(f"{name}.{field}")
                if widget and widget.error and widget.stands_for == getattr(settings, field):
                    raise InputError(f"Nothing was done. Mend the {field} first.")
            return action(settings)

        return guarded

    def buttons(self, key: str, *buttons: str, caption: str = "", where: DeltaGenerator | None = None) -> None:
        """A row of what `button` gave."""
        with where or self.side:
            components.markup(f"{self.name}.{key}", components.row(buttons, caption))

    def presets(self, presets: Mapping[str, Mapping[str, Any]]) -> None:
        """One-click experiments. Each changes only what it names, and takes back the one before it."""
        tab, name = self.tab, self.name

        def apply(changes: Mapping[str, Any], _: S) -> None:
            tab.forget_refusals()
            tab.session.try_preset(name, changes)

        buttons = (self.button(label, partial(apply, changes)) for label, changes in presets.items())
        self.buttons("presets", *buttons, caption="Try:", where=self.extras)

    def bit_grid(
        self,
        field: str,
        label: str,
        bits_of: Callable[[S], Bits],
        columns: int,
        where: DeltaGenerator,
        pen: bool = False,
    ) -> None:
        """Paint the bit string in ``field``, which ``bits_of`` reads from the settings.

        A drag that starts on ink erases; but with ``pen`` every drag draws, and only a click erases.
        """

        def paint(settings: S, stroke: dict[str, Any]) -> S | None:
            word = bits_of(settings).copy()
            if stroke["of"] != len(word):  # it was drawn on a grid that has since been replaced
                return None
            word[stroke["bits"]] = stroke["to"]
            return settings.changed(**{field: format_bits(word)})

        event, bits = f"{self.name}.paint.{field}", bits_of(self.settings)
        self.on(event, paint, replaces=[field])
        with where:
            components.mount(
                "bit_grid",
                event,
                {"name": event, "label": label, "bits": format_bits(bits), "columns": columns, "pen": pen},
            )

    def compute(self, run: Callable[[Other, Progress], T], settings: Other) -> T:
        """``run(settings, progress)``, as one of the server's shared jobs."""
        slot, needs = type(settings).__name__, check_budget(settings)
        with self.above:
            return running.result_of(self.channel, slot, key_of(settings), needs, partial(run, settings))

    def run(self, instead: Callable[[S, Progress], R] | None = None, needs: int | None = None) -> R:
        """The result of the view's experiment, or of a function that stands in for it and ``needs`` so many bytes."""
        needs = check_budget(self.settings) if needs is None else needs
        key, run = key_for(self.settings, self.tab.token), partial(instead or self.view.run, self.settings)
        with self.above:
            result = self.result = running.result_of(self.channel, _LIVE, key, needs, run)
        return result

    def show(self, *figures: Figure, where: DeltaGenerator | None = None) -> None:
        """Figures side by side. Pinned curves go under a chart's own, and other pinned figures next to the live one."""
        where = where or self.stage
        for place, figure in zip(where.columns(len(figures)) if len(figures) > 1 else [where], figures, strict=True):
            key = f"{self.name}.figure{self._shown}"
            figure, beside = with_pins(figure, [run.figures for run in self.pinned], is_first=self._shown == 0)
            layout = "beside strip" if all(pin.is_strip for pin in beside) else "beside"
            with place.container(key=f"{layout} {key}") if beside else place:
                components.figure(key, figure, self.tab.session.jumps, self.tab.replays)
                for pin in beside:
                    components.figure(f"{key}.pinned {pin.letter}", pin.still, self.tab.session.jumps)
            self.figures += [figure, *(pin.still for pin in beside)]
            self._shown += 1

    @cached_property
    def pinned(self) -> list[PinnedRun]:
        """What the view's pins gave."""
        return pins.pinned_runs(self.channel, self.name, self.above)

    def compare_with_pins(self) -> None:
        """Say, above the figures, how the result differs from each pin's."""
        live = self.result.headline if self.result and _LIVE not in self.channel.unfinished else {}
        self.compared = [Comparison.of(run.pin, run.headline, self.settings, live, run.problem) for run in self.pinned]
        if self.compared:
            with self.pins_place:
                pins.lines(self.tab, self.name, self.compared)
            if fold := self.fold("All differences from the pins", self.stage):
                with fold:
                    whole = (f"Pin {each.pin.letter}. {each.sentence()}" for each in self.compared)
                    components.notes("all differences", *(("note", text) for text in whole))

    def replaying(self, action: Action[S]) -> Action[S]:
        """An action after which the figures play their films."""
        tab = self.tab

        def act(settings: S) -> S | None:
            new = action(settings)
            tab.replays += 1
            return new

        return act

    def link(self, label: str, view: View[Any, Any], **looks: Unpack[components.ButtonLooks]) -> str:
        """The markup of a button that goes to another view, for `buttons`."""
        tab = self.tab
        return self.button(label, lambda _: tab.session.show(view.name), f"go to {view.name}", **looks)

    def say(self, *lines: Line, where: DeltaGenerator | None = None) -> None:
        """Sentences, each with its level. By default, the result's summary."""
        if _LIVE in self.channel.unfinished and all(level != "problem" for level, _ in lines):
            state = "Stopped" if _LIVE in self.tab.halted else "Still running"
            lines = (("note", f"{state}. The picture shows what has been measured so far."),)
        elif not lines:
            assert self.result, "Run the experiment first."
            lines = (("note", self.result.summary),)
        with where or self.stage:
            components.notes(f"summary{self._said or ''}", *lines)
        self._said += 1

    def say_of_sweep(self, *lines: Line) -> None:
        """Sentences under the sweep's chart. The first gets a word on clicking."""
        (level, first), *others = lines
        components.notes(
            "sweep summary",
            (level, first + (_CLICK if any(not outcome.refusal for outcome in self.swept) else "")),
            *others,
        )


def _titled_fields(model: Model) -> list[str]:
    """The fields that have a control, in the order in which they are shown."""
    fields = type(model).model_fields
    return sorted((name for name in fields if fields[name].title), key=lambda name: hints_of(fields[name]).last)
