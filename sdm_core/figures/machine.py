"""Kanerva's figure: registers on top, locations in the middle, sums and output below."""

import numpy as np

from sdm_core.bits import Array
from sdm_core.experiments.machine import NUMBERED_BITS, Explanation, Result
from sdm_core.figures import style
from sdm_core.figures.drawing import Drawing, Panel, shorten, signed
from sdm_core.reads import threshold

_LINE, _TOP, _BODY = 25, 22, 72  # the height of a register; where the registers start; where the locations start


def machine(result: Result) -> Drawing:
    panels = [_Machine(result).draw(), *([_why(result.explanation)] if result.explanation else [])]
    total, shown, active = result.settings.locations, len(result.rows), result.activated
    legend = "Blue counts for 1 and orange for 0. Click a counter"
    legend += " to ask why." if result.settings.step else " or an output bit to ask why."
    if shown < total:
        rest = f"{total - max(shown, active):,} others"
        left_out = f"{active - shown:,} more activated rows and {rest}" if active > shown else f"{rest}, none activated"
        legend = f"The {shown} nearest rows are shown. Left out: {left_out}. {legend}"
    return Drawing("The memory", panels, legend)


class _Machine:
    def __init__(self, result: Result) -> None:
        self.result, self.bits = result, result.settings.address_bits
        self.numbered = self.bits <= NUMBERED_BITS
        self.width = min(max(26 * self.bits, 150), 370)  # of the addresses, and of the counters
        self.cell, self.row = self.width / self.bits, min(_LINE, 290 / len(result.rows))
        self.left = 12 + 8 * max(3, len(str(result.rows.max()))) if self.row > 12 else 4
        self.middle, self.right = self.left + self.width, self.left + self.width + 104
        self.height = self.row * len(result.rows)
        self.panel = Panel(self.right + self.width + 4, round(_BODY + self.height + 2 * _LINE + 16), grow=True)

    def draw(self) -> Panel:
        self._register("address", "Address", self.left, self.result.address)
        self._register("data", "Data", self.right, self.result.data)
        self._locations()
        self._distances()
        if self.result.settings.step:
            self.panel.text(self.right + self.width / 2, _BODY + self.height + 22, "A write gives no output.")
        else:
            self._output()
        self._selection()
        return self.panel

    def _grid(self, x: float, y: float, row: float, values: Array, counts: bool, opacity: float = 1) -> None:
        """Bits or counts, as shades, and as numbers too if there is room."""
        box, panel = (x, y, self.width, row * len(values)), self.panel
        if counts:
            panel.heatmap(*box, values / (np.abs(values).max() or 1), opacity * (0.62 if self.numbered else 1))
        else:
            panel.bitmap(*box, values, opacity * (0.38 if self.numbered else 1))
        if self.numbered:
            texts = [[_short(value) for value in line] for line in values.tolist()]
            size = min(18, 0.75 * row, 1.75 * self.cell / max(len(text) for line in texts for text in line))
            for index, line in enumerate(texts):
                panel.texts(x, y + (index + 0.5) * row, self.cell, line, size)
        panel.frame(*box)

    def _register(self, name: str, title: str, x: float, word: Array) -> None:
        unused = name == "data" and not self.result.settings.step
        self.panel.text(x, 10, f"{title} (a read ignores it)" if unused else f"{title} register", 15, "start")
        self._grid(x, _TOP, _LINE, word[None], counts=False)
        self.panel.cells(name, f"{title} register: Enter flips a bit", (x, _TOP, self.width, _LINE), 1, self.bits)

    def _locations(self) -> None:
        panel, result = self.panel, self.result
        panel.text(self.left, _BODY - 11, "Hard addresses", 15, "start")
        panel.text(self.right, _BODY - 11, "Counters", 15, "start")
        self._grid(self.left, _BODY, self.row, result.addresses, counts=False)
        self._grid(self.right, _BODY, self.row, result.counters, counts=True)
        if self.row > 12:
            panel.text(self.left - 7, _BODY - 11, "row", 13, "end")
            for index, row in enumerate(result.rows.tolist()):
                panel.text(self.left - 7, _BODY + (index + 0.5) * self.row, row, 13, "end")
        box = self.right, _BODY, self.width, self.height
        panel.cells("counter", "Counters: Enter explains one", box, len(result.rows), self.bits)

    def _distances(self) -> None:
        """Each row's distance, and a band across every run of activated rows."""
        panel, distances, radius = self.panel, self.result.distances, self.result.settings.radius
        panel.text(self.middle + 52, _TOP + 4, f"{self.result.activated:,} activated", 13, font_weight=600)
        panel.text(self.middle + 52, _TOP + 20, f"(≤ {radius} bits)", 13)
        panel.text(self.middle + 52, _BODY - 11, "Distance", 15)
        active = distances <= radius
        for first, last in np.flatnonzero(np.diff(active, prepend=False, append=False)).reshape(-1, 2).tolist():
            top, height = _BODY + first * self.row, (last - first) * self.row
            panel.rect(self.middle, top, 104, height, style.ACTIVE, 0.25)
            panel.frame(self.left, top, self.right + self.width - self.left, height, style.ACTIVE, 2)
        for index in range(0, len(distances), every := int(np.ceil(15 / self.row))):
            y = _BODY + (index + every / 2) * self.row
            shown = min(index + every // 2, len(distances) - 1)
            panel.text(
                self.middle + 44,
                y,
                distances[shown],
                17 if every == 1 else 13,
                font_weight=700 if active[shown] else 400,
            )
            if active[shown]:
                panel.text(self.middle + 84, y, "▶", 11)

    def _output(self) -> None:
        panel, result, top = self.panel, self.result, _BODY + self.height + 8
        panel.text(self.right - 8, top + _LINE / 2, "Sums of activated rows", 15, "end")
        self._grid(self.right, top, _LINE, result.sums[None], counts=True)
        top += _LINE + 5
        panel.text(self.right - 8, top + _LINE / 2, "Output", 15, "end", font_weight=700)
        if result.empty:
            panel.text(self.right + self.width / 2, top + _LINE / 2, "none: the read is empty", 15, font_style="italic")
            return
        self._grid(self.right, top, _LINE, threshold(result.sums)[None], counts=False)
        for bit in np.flatnonzero(result.sums == 0).tolist():
            x = self.right + bit * self.cell
            panel.rect(x, top + _LINE - 4, self.cell, 6, style.WRONG)
            if self.numbered:
                panel.text(x + self.cell - 1, top + 7, "?", 12, "end", font_weight=700)
        panel.cells(
            "output",
            "Output: Enter explains a bit",
            (self.right, top - _LINE - 5, self.width, 2 * _LINE + 5),
            1,
            self.bits,
        )

    def _selection(self) -> None:
        settings = self.result.settings
        if settings.bit is None:
            return
        top, height = float(_BODY), self.height + (0 if settings.step else 2 * _LINE + 13)
        if len(place := np.flatnonzero(self.result.rows == settings.row)):
            top, height = _BODY + int(place[0]) * self.row, self.row
        self.panel.frame(self.right + settings.bit * self.cell, top, max(self.cell, 2), height, style.PINK, 2.5)


def _short(value: float) -> str:
    if 0 < abs(value) < 10 and value != round(value):
        return signed(round(value, 2 if abs(value) < 1 else 1)).replace("0.", ".")
    return signed(round(value / 1000)) + "k" if abs(value) >= 10_000 else signed(round(value))


def _why(explanation: Explanation) -> Panel:
    groups = {"Why this bit? By row": explanation.rows, "By write": explanation.writes}
    panel, y = Panel(226, 22 + sum(26 + 17 * max(1, len(votes)) for votes in groups.values())), 10
    for title, votes in groups.items():
        panel.text(0, y, title, 15, "start", font_weight=600)
        largest = max((abs(count) for _, count in votes), default=1) or 1
        for name, count in votes or [("no votes", 0)]:
            y += 17
            panel.rect(0, y - 7, 226 * abs(count) / largest, 15, style.POSITIVE if count > 0 else style.NEGATIVE, 0.4)
            panel.text(3, y, shorten(name, 26), 13, "start")
            panel.text(223, y, "+" * (count > 0) + signed(count), 13, "end")
        y += 26
    panel.text(0, y, "+ votes for 1, − votes for 0", 13, "start")
    return panel
