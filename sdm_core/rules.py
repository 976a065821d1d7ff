"""Counter rules: what a vote of +1 or -1 does to a counter.

To add a rule, subclass `Rule` here. It then appears in every choice of rules, and in the contract tests.
"""

import math
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny, computed_field

from sdm_core.bits import Array
from sdm_core.errors import InputError
from sdm_core.model import Model, knob, option

RULES: dict[str, type["Rule"]] = {}  # every kind of rule, by its name


class Rule(Model):
    """How counters are stored and updated.

    A subclass declares its parameters as fields, and gives `update` and `dtype`; `FloatRule` has the latter already.
    A rule with integer counters is tried before its first use, and refused by name if they cannot hold its results.

    Attributes
    ----------
    widens : bool
        Whether storage grows before a counter could overflow. A vote may then add at most 1.
    title : str
        The name for people. By default, the class's.
    shown : str
        A format for the parameters in a legend. By default they are just listed.

    Examples
    --------
    >>> print(Sarsa(step=0.1), Clamped(limit=5).bound)
    SARSA(α=0.1, g=1) 5
    """

    widens: ClassVar[bool] = False
    title: ClassVar[str]
    shown: ClassVar[str] = ""

    def __init_subclass__(cls, abstract: bool = False, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls.title = vars(cls).get("title", cls.__name__)
        if "name" in vars(cls).get("__annotations__", ()):
            raise InputError(f"The rule {cls.__name__} cannot have a field called 'name': that holds its kind.")
        if cls.__name__ in RULES and RULES[cls.__name__].__module__ == __name__ != cls.__module__:
            raise InputError(f"{cls.__name__} is a built-in rule, and links and files use its name. Choose another.")
        if not abstract:
            RULES[cls.__name__] = cls

    @computed_field  # type: ignore[prop-decorator]
    @property
    def name(self) -> str:
        """The kind of rule, as links and files spell it."""
        return type(self).__name__

    @staticmethod
    def update(counter: float, vote: float, constants: Array) -> float:
        """The counter after one vote. Numba compiles this.

        Parameters
        ----------
        counter, vote : scalars of the storage type
            The vote is +1 or -1.
        constants : array of the storage type
            What `constants` gives.

        Returns
        -------
        scalar

        Examples
        --------
        >>> Clamped.update(15, +1, Clamped(limit=15).constants)
        15
        """
        raise NotImplementedError

    @property
    def constants(self) -> tuple[float, ...]:
        """The numbers that `update` needs."""
        return ()

    @property
    def dtype(self) -> np.dtype[np.number]:
        """The storage type of one counter."""
        raise NotImplementedError

    @property
    def bound(self) -> float | None:
        """The highest value that a counter can reach or approach, if there is one."""
        return None

    @property
    def lowest(self) -> float:
        """The lowest value that a counter can reach or approach."""
        return -math.inf if self.bound is None else -self.bound

    @property
    def fade(self) -> float:
        """The factor by which every row, activated or not, shrinks at each write."""
        return 1.0

    def __str__(self) -> str:
        parts = self._legend()
        return f"{self.title}({', '.join(parts)})" if parts else self.title

    def _legend(self, inherited: type[Model] = Model) -> list[str]:
        """The parameters, but for those that ``inherited`` declares."""
        if self.shown:
            return [self.shown.format(**dict(self))]
        values = [value for name, value in self if name not in inherited.model_fields]
        return [f"{value:g}" if isinstance(value, float) else str(value) for value in values]


def smallest_integer(highest: int) -> np.dtype[np.number]:
    """The narrowest signed type that holds ``±highest``.

    Examples
    --------
    >>> smallest_integer(127), smallest_integer(128)
    (dtype('int8'), dtype('int16'))
    """
    return np.min_scalar_type(-highest - 1)


class Exact(Rule):
    """Count every vote: ``R += vote``. Storage starts at 8 bits and widens, so nothing wraps or clips.

    Examples
    --------
    >>> from sdm_core.counters import follow
    >>> follow(Exact(), [1, 1, 1, -1])
    array([0, 1, 2, 3, 2])
    """

    widens = True

    @staticmethod
    def update(counter: float, vote: float, constants: Array) -> float:
        return counter + vote

    @property
    def dtype(self) -> np.dtype[np.number]:
        return np.dtype(np.int8)


class Wrapping(Rule):
    """Count in a fixed-width integer with no guard. One vote past the top lands on the bottom.

    Parameters
    ----------
    bits : int
        The integer's width, from 2 to 64.

    Examples
    --------
    >>> from sdm_core.counters import follow
    >>> follow(Wrapping(bits=2), [1, 1, 1, -1])
    array([ 0,  1, -2, -1, -2])
    """

    shown = "{bits} bits"
    bits: int = knob(8, 2, 64, "Integer width (bits)", "Narrower counters wrap sooner.")

    @staticmethod
    def update(counter: float, vote: float, constants: Array) -> float:
        highest = constants[0]
        end = highest if vote > 0 else ~highest  # in two's complement, ~ turns either end into the other
        return ~end if counter == end else counter + vote

    @property
    def lowest(self) -> int:
        return -self.bound - 1

    @property
    def bound(self) -> int:
        return 2 ** (self.bits - 1) - 1

    @property
    def constants(self) -> tuple[float, ...]:
        return (self.bound,)

    @property
    def dtype(self) -> np.dtype[np.number]:
        return smallest_integer(self.bound)


class Clamped(Rule):
    """Count, but stop at ``±limit``, as Kanerva proposed. Votes past the limit are lost.

    Parameters
    ----------
    limit : int
        Kanerva's is 15.

    References
    ----------
    Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> from sdm_core.counters import follow
    >>> follow(Clamped(limit=2), [1, 1, 1, -1])
    array([0, 1, 2, 2, 1])
    """

    shown = "±{limit}"
    limit: int = knob(
        15, 1, 10**9, "Limit", "The counter stops here. Smaller forgets faster.", log=True, span=[1, 1000]
    )

    @staticmethod
    def update(counter: float, vote: float, constants: Array) -> float:
        end = constants[0] if vote > 0 else -constants[0]
        return counter if counter == end else counter + vote

    @property
    def bound(self) -> int:
        return self.limit

    @property
    def constants(self) -> tuple[float, ...]:
        return (self.limit,)

    @property
    def dtype(self) -> np.dtype[np.number]:
        return smallest_integer(self.limit)


class FloatRule(Rule, abstract=True):
    """A rule whose counters are floating-point numbers. It is the easiest base for a rule of your own.

    Parameters
    ----------
    precision : {64, 32}
        The bits of each float.

    Examples
    --------
    >>> Sarsa(precision=32).dtype
    dtype('float32')
    """

    precision: Literal[32, 64] = option(
        64, "Float bits", "32-bit floats take half the room, and stall sooner.", last=True
    )

    @property
    def dtype(self) -> np.dtype[np.number]:
        return np.dtype(f"float{self.precision}")

    def _legend(self, inherited: type[Model] = Model) -> list[str]:
        parameters = super()._legend(inherited=FloatRule)
        return [*parameters, "float32"] if self.precision == 32 else parameters


class Geometric(FloatRule):
    """Shrink the counter, then add the vote: ``R = vote * increment + ratio * R``.

    Counters stay within ``±increment / (1 - ratio)``. The price is that old writes fade.

    Parameters
    ----------
    increment : float
        a, what one vote adds. It only sets the scale.
    ratio : float
        q, the share of the counter that a vote keeps: at least 0, and below 1.
    precision : {64, 32}
        The bits of each float.

    Examples
    --------
    >>> from sdm_core.counters import follow
    >>> follow(Geometric(ratio=0.5), [1, 1, 1]).tolist()
    [0.0, 1.0, 1.5, 1.75]
    """

    shown = "a={increment:g}, q={ratio:.10g}"
    increment: float = knob(
        1.0, 1e-9, 1e9, "Increment a", "What one vote adds. It only sets the scale.", log=True, span=[0.01, 1000]
    )
    ratio: float = knob(
        0.95, 0, 0.999999999, "Ratio q", "What a vote keeps. Smaller forgets faster.", span=[0, 0.999], step=0.001
    )

    @staticmethod
    def update(counter: float, vote: float, constants: Array) -> float:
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

    Parameters
    ----------
    step : float
        α, above 0 and at most 1. A vote that is k votes old weighs ``(1 - step) ** k``.
    target : float
        g, the value approached. It only sets the scale.
    precision : {64, 32}
        The bits of each float.

    Examples
    --------
    >>> from sdm_core.counters import follow
    >>> follow(Sarsa(step=0.5), [1, 1, -1]).tolist()
    [0.0, 0.5, 0.75, -0.125]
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
    def update(counter: float, vote: float, constants: Array) -> float:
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

    Parameters
    ----------
    half_life : float
        h, the number of writes to the memory after which a vote counts half.
    precision : {64, 32}
        The bits of each float.

    Examples
    --------
    >>> from sdm_core.counters import follow
    >>> follow(Leaky(half_life=1), [1, 1, -1]).tolist()
    [0.0, 1.0, 1.5, -0.25]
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
    """One rule of each kind: those given, and the rest at their defaults.

    Examples
    --------
    >>> print(*every_rule(Wrapping(bits=4))[:3])
    Exact Wrapping(4 bits) Clamped(±15)
    """
    given = {rule.name: rule for rule in chosen}
    return tuple(given.get(name) or kind() for name, kind in RULES.items())


def parse_rule(value: object) -> Rule:
    """A rule from its name, or from what ``model_dump`` gave: its name and its parameters. A rule stays as it is.

    Examples
    --------
    >>> parse_rule({"name": "Clamped", "limit": 3}) == Clamped(limit=3)
    True
    """
    if isinstance(value, Rule):
        return value
    fields = dict(value) if isinstance(value, dict) else {"name": value}
    name = fields.pop("name", None)
    if not isinstance(name, str) or name not in RULES:
        raise InputError(f"A rule must be one of {', '.join(RULES)}, such as rules.Exact(), not {value!r:.60}.")
    return RULES[name](**fields)


AnyRule = Annotated[SerializeAsAny[Rule], BeforeValidator(parse_rule)]
