"""What a user can say about how to read a file, and the error that asks them to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sdm_core.errors import InputError
from sdm_core.files.limits import LIBRARY_LIMITS, Limits

Size: TypeAlias = tuple[int, int]
Layout: TypeAlias = Literal["rows", "grids"]


class AmbiguousFileError(InputError):
    r"""A file can be read in more than one way, and an option of `load_patterns` settles which.

    Attributes
    ----------
    problem : str
        What is unclear, without the advice for Python.
    option : str
        The option's name.
    choices : tuple of str
        Its possible values, if the file decides those.

    Examples
    --------
    >>> from sdm_core import load_patterns
    >>> try:
    ...     load_patterns(b"O11O\n1100\n1011")
    ... except AmbiguousFileError as error:
    ...     print(error.option)
    header
    """

    def __init__(self, problem: str, option: str = "", advice: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem, self.option, self.advice, self.choices = problem, option, advice, tuple(choices)


@dataclass(frozen=True)
class Reading:
    """The options of `load_patterns` that a reader needs."""

    size: Size | None = None
    sheet: str | int | None = None
    array: str | None = None
    encoding: str | None = None
    layout: Layout | None = None
    limits: Limits = LIBRARY_LIMITS
