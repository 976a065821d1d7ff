"""Controls, generated from the fields of a settings model."""

import re
import secrets
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args, get_origin

import numpy as np
from pydantic.fields import FieldInfo

from sdm_core.errors import InputError
from sdm_core.explorer.catalogue import PAGE_OF
from sdm_core.explorer.sweep_plan import Axis, SweepPlan, can_sweep, suggested_axis
from sdm_core.explorer.sweep_run import affordable_seeds
from sdm_core.model import Model, hints_of, plain_errors
from sdm_core.rules import RULES, Rule
from sdm_core.ui import components
from sdm_core.ui.outline import has_widget, here
from sdm_core.ui.tab import Tab, Widget

_LIVE_BYTES = 100_000_000  # a larger memory is rebuilt only when the slider is released


class Setting(NamedTuple):
    """One field of a view's settings, or of a rule in them: ``radius``, or ``Sarsa.step``."""

    tab: Tab
    view: str
    path: str

    @property
    def key(self) -> str:
        return f"{self.view}.{self.path}"

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def owner(self) -> Model | None:
        """The settings or the rule; None for a rule that is not in use."""
        owner: Model | None = self.tab.session.get(self.view).owner_of(self.path)
        return owner

    @property
    def info(self) -> FieldInfo:
        assert self.owner is not None
        return type(self.owner).model_fields[self.name]

    @property
    def value(self) -> Any:
        return getattr(self.owner, self.name, None)

    def set(self, value: object, gesture: Hashable = None) -> None:
        """Whoever edits a setting means to replace what it held, but is asked about anything else that would go."""
        session, owner = self.tab.session, self.owner
        if owner is None:
            return
        with _under_titles(owner):
            if isinstance(owner, Rule):
                new = session.get(self.view).with_values({self.path: value})
            else:
                new = session.edited(self.view, self.name, value)
        session.change(new, f"Changing “{self.info.title}”", agreed=[self.name], gesture=gesture)

    def suggested_axis(self, few: bool = False) -> Axis:
        """The values with which a sweep of it starts."""
        return suggested_axis(self.tab.session.get(self.view), self.path, _known_rules(self), few)

    def sweep_button(self) -> str:
        """The markup of its "Sweep this", if it can be swept and its page has the tools for that."""
        if not (can_sweep(self.info) and PAGE_OF[self.view].chapter):
            return ""
        plan = self.tab.session.comparisons(self.view).sweep
        self.tab.handlers[event := f"sweep {self.key}"] = lambda _: self._toggle_sweep()
        is_swept, hint = bool(plan and plan.along.setting == self.path), f"Plot the results against “{self.info.title}”"
        return components.button(event, "Sweep this", pressed=is_swept, hint=hint, once=True)

    def _toggle_sweep(self) -> None:
        """A sweep of another setting hands on its measure and its seeds."""
        session = self.tab.session
        comparisons, along = session.comparisons(self.view), self.suggested_axis()
        if (plan := comparisons.sweep) is None:
            seeds = affordable_seeds(session.get(self.view), len(along.values), self.tab.token)
            plan = SweepPlan(along=along, seeds=seeds)
        elif plan.along.setting == self.path:
            plan = None
        else:
            plan = plan.changed(along=along, across=None, heatmap=False)
        session.compare(self.view, comparisons.with_sweep(plan))


@contextmanager
def _under_titles(model: Model) -> Iterator[None]:
    """An error calls a setting what its control does, and not what a link does."""
    try:
        with plain_errors():
            yield
    except InputError as error:
        name, colon, rest = str(error).partition(": ")
        field = type(model).model_fields.get(name)
        raise InputError(f"{field.title or name if field else name}{colon}{rest}") from None


def control(setting: Setting) -> None:
    """The control that suits the field's type."""
    if setting.owner is None:
        return
    info, value, hints = setting.info, setting.value, hints_of(setting.info)
    if hints.span:
        _slider(setting, *hints.span)
        return
    if sweep := setting.sweep_button():
        components.markup(f"sweep this {setting.key}", f'<div class="sdm-sweep-this">{sweep}</div>')
    if get_origin(info.annotation) is Literal:
        hidden = setting.tab.session.get(setting.view).unavailable() - {value}
        _choice(
            setting, tuple(each for each in get_args(info.annotation) if each not in hidden), value, lambda each: each
        )
    elif isinstance(value, Rule):
        _choice(setting, tuple(RULES), value.name, lambda name: _known_rules(setting).get(name) or RULES[name]())
    elif setting.path in setting.tab.session.get(setting.view).rules_by_field():
        _rules(setting)
    elif isinstance(value, bool):
        _native(setting, value, here.toggle, value=value)
    elif isinstance(value, int | float):
        _native(setting, value, here.number_input, value=value)
    elif isinstance(value, tuple):
        text = " ".join(f"{number:g}" for number in value)
        _native(setting, text, here.text_input, numbers_in, value=text)
    else:
        _native(setting, value, here.text_area if hints.multiline else here.text_input, value=value)


def numbers_in(text: str) -> list[str]:
    """The items of a typed list of numbers."""
    if re.search(r"(?<![\d.])[1-9]\d?,\d{3}(?![\d,])|(?<![\d.])0,0", text):
        raise InputError("A comma here is ambiguous. Write 2048 or 0.05, with spaces between the numbers.")
    return re.findall(r"[^\s,;]+", text)


def _label(option: Any) -> str:
    return RULES[option].title if option in RULES else str(option)[0].upper() + str(option)[1:]


def _choice(setting: Setting, options: tuple[Any, ...], chosen: Any, parse: Callable[[Any], Any]) -> None:
    if sum(len(str(option)) + 4 for option in options) <= 42:
        _native(
            setting,
            chosen,
            here.segmented_control,
            parse,
            options=options,
            default=chosen,
            format_func=_label,
            required=True,
            size="small",
        )
    else:
        _native(
            setting, chosen, here.selectbox, parse, options=options, index=options.index(chosen), format_func=_label
        )


def _known_rules(setting: Setting) -> dict[str, Rule]:
    return setting.tab.session.page_work(PAGE_OF[setting.view]).known_rules(setting.view)


def _rules(setting: Setting) -> None:
    def parse(names: list[str]) -> tuple[Rule, ...]:
        known = _known_rules(setting)
        return tuple(known.get(name) or RULES[name]() for name in RULES if name in names)

    names = [rule.name for rule in setting.value]
    _native(
        setting,
        names,
        here.pills,
        parse,
        options=list(RULES),
        default=names,
        selection_mode="multi",
        format_func=_label,
        size="small",
    )


def _native(
    setting: Setting,
    shown: Any,
    widget: Callable[..., Any],
    parse: Callable[[Any], Any] = lambda typed: typed,
    **options: Any,
) -> None:
    """A refused entry stays in its widget, with the reason under it, until it is mended or the setting moves on."""

    widgets = setting.tab.widgets

    def apply(entered: Any) -> None:
        setting.set(parse(entered))
        if not setting.tab.session.question:
            widgets[setting.key].stands_for = setting.value
        else:  # it shows the setting again until the question is settled
            del widgets[setting.key]

    state = widgets.get(setting.key)
    if state and not state.error and state.shown == shown:  # as when a rule is tuned, and the widget only names it
        state.stands_for = setting.value
    is_current = state is not None and state.stands_for == setting.value and has_widget(state.key)
    if state is None or not is_current:
        state = widgets[setting.key] = Widget(f"{setting.key}#{secrets.token_hex(4)}", shown, setting.value, apply)
    widget(setting.info.title, key=state.key, help=setting.info.description, **options)
    if state.error:
        components.notes(f"{setting.key}.error", ("problem", state.error))


def picker(tab: Tab, name: str, title: str, labels: Sequence[str], choose: Callable[[int], None]) -> None:
    """A list that stands for no setting: it acts on a choice, and is then replaced by a blank one."""

    def apply(index: int | None) -> None:
        if index is not None:
            choose(index)
            del tab.widgets[name]

    state = tab.widgets.get(name)
    if state is None or state.stands_for != labels or not has_widget(state.key):
        state = tab.widgets[name] = Widget(f"{name}#{secrets.token_hex(4)}", None, labels, apply)
    uses = Counter(labels)
    shown = [label if uses[label] == 1 else f"{label} (no. {place})" for place, label in enumerate(labels, 1)]
    here.selectbox(title, range(len(labels)), None, shown.__getitem__, key=state.key, placeholder="Choose by label")
    if state.error:
        components.notes(f"{name}.error", ("problem", state.error))


def _slider(setting: Setting, low: float, high: float) -> None:
    info, settings, value = setting.info, setting.tab.session.get(setting.view), setting.value
    hints, whole = hints_of(info), info.annotation is int
    high = min(high, settings.ceilings().get(setting.path, high))
    data = {"name": setting.key, "title": info.title, "help": info.description, "value": value}
    if hints.log:
        data["stops"] = sorted({value, *_ratio_stops(low, high, whole)})
    else:
        data |= {"min": low, "max": high, "step": 1 if whole else hints.step}
    setting.tab.handlers[setting.key] = lambda moved: setting.set(moved, setting.tab.gesture)
    setting.tab.sliders.add(setting.key)
    components.mount(
        "slider", setting.key, data | {"live": settings.bytes_needed() < _LIVE_BYTES, "sweep": setting.sweep_button()}
    )


@lru_cache(maxsize=256)
def _ratio_stops(low: float, high: float, whole: bool) -> frozenset[float]:
    """Round numbers at about equal ratios. Whole ones include the powers of two."""
    steps = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
    stops = {float(f"{step}e{power}") for power in range(int(np.log10(low)) - 1, 10) for step in steps} | {low, high}
    stops = {round(stop) for stop in stops} | {2**power for power in range(17)} if whole else stops
    return frozenset(stop for stop in stops if low <= stop <= high)
