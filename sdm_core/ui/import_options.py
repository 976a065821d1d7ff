"""The importer's questions on how to read a file. One that the file raises comes out of the fold, and stays out."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sdm_core.errors import InputError
from sdm_core.files.choices import AmbiguousFileError, Size
from sdm_core.files.patterns import Survey
from sdm_core.ui import components

_COLUMNS_TO_PICK = 20  # with more, the visitor picks those that are not bits
_TITLES = {
    "sheet": "Sheet",
    "array": "Array",
    "header": "The first line is",
    "layout": "One pattern is",
    "encoding": "The text is in",
    "size": "Rows × columns",
    "threshold": "Threshold",
}
_TEXT_CHOICES: dict[str, Mapping[str, object]] = {
    "header": {"a header": True, "a pattern": False},
    "layout": {"a line": "rows", "a block of lines": "grids"},
    "encoding": {
        "Unicode (UTF-8)": "utf-8",
        "Western (Windows)": "cp1252",
        "Western (Mac)": "mac_roman",
        "DOS": "cp437",
        "Central European": "cp1250",
        "Cyrillic": "cp1251",
        "Greek": "cp1253",
        "Turkish": "cp1254",
        "Hebrew": "cp1255",
        "Arabic": "cp1256",
        "Baltic": "cp1257",
        "Japanese": "cp932",
        "Chinese, simplified": "gb18030",
        "Chinese, traditional": "cp950",
        "Korean": "cp949",
    },
}


class Options:
    """What the visitor has said about one upload. It is read before the widgets are drawn, since errors move them."""

    def __init__(self, identity: str, is_text: bool, usual_size: Size | None) -> None:
        self._identity, self._is_text = identity, is_text
        self._usual_size = "{}×{}".format(*usual_size) if usual_size else ""
        self._asked: dict[str, Mapping[str, object]] = st.session_state.setdefault(f"asked.{identity}", {})

    def reading(self) -> dict[str, Any]:
        """The options that decide what a file holds: those of `survey`."""
        chosen = {option: choices.get(self._entered(option)) for option, choices in self._lists().items()}
        return chosen | {"size": _size(self._entered("size", self._usual_size))}

    def shading(self) -> dict[str, Any]:
        """The options that turn values into bits."""
        return {"threshold": self._entered("threshold"), "invert": self._entered("invert", False)}

    def offer(self, option: str, choices: Sequence[str]) -> None:
        """Show a question outside the fold."""
        self._asked[option] = {choice: choice for choice in choices} or _TEXT_CHOICES.get(option, {})

    def ask(self, error: AmbiguousFileError) -> str:
        """Show the question that an error raises, and return the error in the page's words."""
        if error.option not in _TITLES:
            return error.problem
        self.offer(error.option, error.choices)
        return f"{error.problem} Say which under “{_TITLES[error.option]}”, or correct the file."

    def draw(self, where: DeltaGenerator) -> None:
        """The widgets."""
        with where.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input(_TITLES["size"], self._usual_size, key=self._key("size"), placeholder="automatic")
            st.number_input(
                _TITLES["threshold"], value=None, key=self._key("threshold"), placeholder="automatic", format="%g"
            )
            st.toggle("Invert", key=self._key("invert"))
        asked = where.container()
        fold = where.expander("Not what you meant?") if self._lists().keys() - self._asked.keys() else asked
        for option, choices in self._lists().items():
            place = asked if option in self._asked else fold
            place.selectbox(_TITLES[option], list(choices), None, key=self._key(option), placeholder="automatic")

    def _lists(self) -> dict[str, Mapping[str, object]]:
        return (_TEXT_CHOICES if self._is_text else {}) | {option: each for option, each in self._asked.items() if each}

    def _key(self, option: str) -> str:
        return f"{option}.{self._identity}"

    def _entered(self, option: str, default: object = None) -> Any:
        return st.session_state.get(self._key(option), default)


def columns(found: Survey, identity: str) -> dict[str, Any] | None:
    """Widgets for a table's columns, and the options that they give; None while a doubt waits for an answer."""
    names, key = found.columns, f"{identity}.{hash((*found.columns, *found.bit_columns))}"
    if found.doubt:
        components.notes("import.doubt", ("problem", f"{found.doubt} Check the columns below."))
    with st.container(horizontal=True):
        label = _one_column("Labels in", names, found.label, key)
        weight = _one_column("Frequencies in", names, found.weight, key)
    if len(names) <= _COLUMNS_TO_PICK:
        bits = set(st.multiselect("Bits in", names, found.bit_columns, key=f"bits.{key}"))
    else:
        usual = set(found.bit_columns)
        bits = set(names) - set(
            st.multiselect("Not bits", names, [name for name in names if name not in usual], key=f"bits.{key}")
        )
    if found.doubt and not st.checkbox("These columns are right", key=f"right.{key}"):
        return None
    options: dict[str, Any] = {
        "columns": [place for place, name in enumerate(names) if name in bits and name not in (label, weight)]
    }
    if label or found.label:  # if neither names one, the labels may come from one-hot columns
        options["label"] = label or ""
    return options | {"weight": weight or ""}


def _one_column(title: str, names: list[str], usual: str | None, key: str) -> str | None:
    none = "(none)"
    chosen = st.selectbox(
        title, [none, *names], names.index(usual) + 1 if usual else 0, key=f"{title}.{key}", width=150
    )
    return None if chosen == none else chosen


def _size(text: str) -> Size | None:
    if not text.strip():
        return None
    if sides := re.fullmatch(r"\s*(\d{1,5})\s*[x×*, ]\s*(\d{1,5})\s*", text.lower().strip(" ()")):
        return int(sides[1]), int(sides[2])
    raise InputError("Write the shape as rows × columns, such as 28x28.")
