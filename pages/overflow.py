"""Overflow: one counter under each rule, the argument for saturation, and the cost of a guard."""

from functools import partial
from typing import get_args

from sdm_core import ui
from sdm_core.experiments import guard, overflow, saturation
from sdm_core.explorer import catalogue
from sdm_core.figures import overflow as figures

RULES = r"""
A vote $v = \pm 1$ turns the counter $R$ into:

- **Exact:** $R + v$. It has no bound, so it grows.
- **Wrapping:** $R + v$, but one past $2^{\text{bits}-1} - 1$ is $-2^{\text{bits}-1}$. It flips sign.
- **Clamped:** $R + v$, but never past $\pm$ the limit. It forgets.
- **Geometric:** $v a + q R$, within $\pm a / (1 - q)$. It forgets.
- **SARSA:** $R + \alpha (v g - R)$, within $\pm g$. It forgets.
- **Leaky:** $2^{-1/h} R + v$ for a half-life $h$, while all other rows shrink too. It forgets, but of the bounded
  rules it alone keeps track of how often a row is written.

SARSA is a rule from reinforcement learning. It moves an estimate a step of the way to each new target.
"""
COMPARED = {"Wrapping": "bits", "Geometric": "ratio", "Sarsa": "step"}  # the main control of each rule
FIELD_OF_PATTERN = {"biased coin": "bias", "typed": "typed"}  # the kinds of votes that have a setting of their own
PARTS = {  # the equation of each step of the argument, and the settings that matter to it
    "series": (r"a + aq + aq^2 + \dots \;\to\; \frac{a}{1-q}", "increment", "ratio"),
    "recurrence": (
        r"R' = a + q\,(a + \dots + aq^n) = a + qR",
        "increment",
        "ratio",
    ),
    "no way down": (
        r"R' = a + qR \quad\to\quad R' = v\,a + qR",
        "increment",
        "ratio",
    ),
    "SARSA": (r"R' = R + \alpha\,(v\,g - R)", "step", "target"),
    "one rule": (r"R + \alpha\,(v\,g - R) = v\,(\alpha g) + (1 - \alpha)\,R", "increment", "ratio", "step", "target"),
    "target": (r"R'/g = R/g + \alpha\,(v - R/g)", "step", "target"),
    "old votes": (r"R = \alpha g \sum_k (1-\alpha)^k\, v_k ", "step"),
    "float32": (r"R + \alpha\,(g - R) \text{ rounds to } R", "step", "target"),
}


@ui.draws(catalogue.OVERFLOW)
def draw_overflow(screen: ui.Screen[overflow.Settings, overflow.Result]) -> None:
    rules = screen.settings.rules_in_use()
    for name, field in COMPARED.items():
        if name in rules:
            screen.side.markdown(f"**{rules[name].title}**")
            screen.controls(f"{name}.{field}")
    screen.presets(overflow.PRESETS)
    pattern = screen.settings.pattern
    unused = [field for kind, field in FIELD_OF_PATTERN.items() if kind != pattern]
    idle = [] if pattern == "biased coin" else ["seed"]
    if "Wrapping" not in rules:
        idle.append("near_limit")
    screen.more(*unused, idle=idle)
    screen.show(figures.counters(screen.run()))
    screen.say()
    screen.maths(RULES)


@ui.draws(catalogue.SATURATION)
def draw_saturation(screen: ui.Screen[saturation.Settings, saturation.Result]) -> None:
    part = screen.settings.part
    equation, *fields = PARTS[part]
    screen.controls(*fields)
    if part == "one rule":
        screen.buttons(
            "match", screen.button("Lay them on top of each other", saturation.Settings.matched, primary=True)
        )
    steps = (
        screen.button(
            f"{number}. {name[0].upper()}{name[1:]}",
            partial(saturation.Settings.changed, part=name),
            pressed=name == part,
        )
        for number, name in enumerate(get_args(saturation.Part), 1)
    )
    screen.buttons("parts", *steps, where=screen.stage)
    screen.stage.latex(equation)
    screen.show(figures.argument(screen.run()))
    screen.say()
    screen.maths(RULES)


@ui.draws(catalogue.GUARD)
def draw_guard(screen: ui.Screen[guard.Settings, guard.Result]) -> None:
    screen.buttons("time", screen.button("Time it again", guard.Settings.afresh, primary=True))
    screen.controls("locations", "radius")
    screen.more()
    screen.show(figures.timings(screen.run()))
    screen.say()


ui.page(draw_overflow, draw_saturation, draw_guard)
