"""Counter rules: what a vote of +1 or -1 does to a counter.

To add a rule, subclass `Rule` here. It then appears on every page and in the contract tests.
"""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny, computed_field

from sdm_core.errors import InputError
from sdm_core.model import Model, knob, option

RULES: dict[str, type["Rule"]] = {}


class Rule(Model):
    """How counters are stored and updated."""

    widens: ClassVar[bool] = False  # whether storage grows before a counter could overflow
    title: ClassVar[str]  # for people; by default the class's name
    shown: ClassVar[str] = ""  # a format for its parameters in a legend

    def __init_subclass__(cls, abstract: bool = False, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls.title = vars(cls).get("title", cls.__name__)
        if not abstract:
            RULES[cls.__name__] = cls

    @computed_field  # type: ignore[prop-decorator]
    @property
    def name(self) -> str:
        return type(self).__name__

    @staticmethod
    def update(counter: Any, vote: Any, constants: Any) -> Any:
        """The counter after one vote. Numba compiles this; all three arguments have the storage type."""
        raise NotImplementedError

    @property
    def constants(self) -> tuple[float, ...]:
        """The numbers that `update` needs."""
        return ()

    @property
    def dtype(self) -> np.dtype[Any]:
        """The storage type of one counter."""
        raise NotImplementedError

    @property
    def bound(self) -> float | None:
        """The highest value that a counter can reach or approach, if there is one."""
        return None

    @property
    def fade(self) -> float:
        """The factor by which every row, activated or not, shrinks at each write."""
        return 1.0

    def __str__(self) -> str:
        shown = self.shown.format(**dict(self)) or ", ".join(f"{v:g}" for name, v in self if name != "precision")
        parts = ", ".join(filter(None, [shown, "float32" * (self.dtype == np.float32)]))
        return f"{self.title}({parts})" if parts else self.title


def smallest_integer(highest: int) -> np.dtype[Any]:
    """The narrowest signed type that holds ``±highest``."""
    return np.min_scalar_type(-highest - 1)


class Exact(Rule):
    """Count every vote: ``R += vote``. Storage starts at 8 bits and widens, so nothing wraps or clips."""

    widens = True

    @staticmethod
    def update(counter: Any, vote: Any, constants: Any) -> Any:
        return counter + vote

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.int8)


class Wrapping(Rule):
    """Count in a fixed-width integer with no guard. One vote past the top lands on the bottom."""

    shown = "{bits} bits"
    bits: int = knob(8, 2, 64, "Integer width (bits)", "Narrower counters wrap sooner.")

    @staticmethod
    def update(counter: Any, vote: Any, constants: Any) -> Any:
        end = constants[0] if vote > 0 else ~constants[0]
        return ~end if counter == end else counter + vote

    @property
    def bound(self) -> int:
        return 2 ** (self.bits - 1) - 1

    @property
    def constants(self) -> tuple[float, ...]:
        return (self.bound,)

    @property
    def dtype(self) -> np.dtype[Any]:
        return smallest_integer(self.bound)


class Clamped(Rule):
    """Count, but stop at ``±limit``, as Kanerva proposed. Votes past the limit are lost."""

    shown = "±{limit}"
    limit: int = knob(
        15, 1, 10**9, "Limit", "The counter stops here. Smaller forgets faster.", log=True, span=[1, 1000]
    )

    @staticmethod
    def update(counter: Any, vote: Any, constants: Any) -> Any:
        end = constants[0] if vote > 0 else -constants[0]
        return counter if counter == end else counter + vote

    @property
    def bound(self) -> int:
        return self.limit

    @property
    def constants(self) -> tuple[float, ...]:
        return (self.limit,)

    @property
    def dtype(self) -> np.dtype[Any]:
        return smallest_integer(self.limit)


class FloatRule(Rule, abstract=True):
    """A rule whose counters are floating-point numbers."""

    precision: Literal[32, 64] = option(
        64, "Float bits", "32-bit floats take half the room, and stall sooner.", last=True
    )

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"float{self.precision}")


class Geometric(FloatRule):
    """Shrink the counter, then add the vote: ``R = vote * increment + ratio * R``.

    Counters stay within ``±increment / (1 - ratio)``. The price is that old writes fade.
    """

    shown = "a={increment:g}, q={ratio:.10g}"
    increment: float = knob(
        1.0, 1e-9, 1e9, "Increment a", "What one vote adds. It only sets the scale.", log=True, span=[0.01, 1000]
    )
    ratio: float = knob(
        0.95, 0, 0.999999999, "Ratio q", "What a vote keeps. Smaller forgets faster.", span=[0, 0.999], step=0.001
    )

    @staticmethod
    def update(counter: Any, vote: Any, constants: Any) -> Any:
        return vote * constants[0] + constants[1] * counter

    @property
    def bound(self) -> float:
        return self.increment / (1 - self.ratio)

    @property
    def constants(self) -> tuple[float, ...]:
        return self.increment, self.ratio


class Sarsa(FloatRule):
    """Move each counter a fraction of the way to its vote: ``R += step * (vote * target - R)``.

    Counters stay within ``±target``. This is `Geometric` with ``ratio = 1 - step`` and ``increment = step * target``.
    """

    title = "SARSA"
    shown = "α={step:g}, g={target:g}"
    step: float = knob(
        0.05,
        1e-9,
        1,
        "SARSA step α",
        "How far one vote moves the counter. Larger forgets faster.",
        log=True,
        span=[0.0001, 1],
    )
    target: float = knob(
        1.0, 1e-9, 1e9, "Target g", "The value approached. It only sets the scale.", log=True, span=[0.01, 1000]
    )

    @staticmethod
    def update(counter: Any, vote: Any, constants: Any) -> Any:
        return counter + constants[0] * (vote * constants[1] - counter)

    @property
    def bound(self) -> float:
        return self.target

    @property
    def constants(self) -> tuple[float, ...]:
        return self.step, self.target


class Leaky(FloatRule):
    """Shrink every row at each write, then add the vote to the activated rows.

    All rows forget at the same pace, so a row that is written twice as often stays twice as large.
    """

    shown = "h={half_life:g}"
    half_life: float = knob(
        350.0, 0.1, 1e9, "Half-life h (writes)", "Writes until a vote counts half.", log=True, span=[5, 100_000]
    )

    update = staticmethod(Exact.update)

    @property
    def fade(self) -> float:
        return 2 ** (-1 / self.half_life)

    @property
    def bound(self) -> float:
        return 1 / (1 - self.fade)


def every_rule(*chosen: Rule) -> tuple[Rule, ...]:
    """One rule of each kind: those given, and the rest at their defaults."""
    given = {rule.name: rule for rule in chosen}
    return tuple(given.get(name) or kind() for name, kind in RULES.items())


def parse_rule(value: Any) -> Rule:
    """A rule from what ``model_dump`` gave: its name and its parameters."""
    if isinstance(value, Rule):
        return value
    name = value.get("name") if isinstance(value, dict) else None
    if not isinstance(name, str) or name not in RULES:
        raise InputError(f"A rule must be one of {', '.join(RULES)}, such as rules.Exact(), not {value!r:.60}.")
    return RULES[name](**{field: setting for field, setting in value.items() if field != "name"})


AnyRule = Annotated[SerializeAsAny[Rule], BeforeValidator(parse_rule)]
