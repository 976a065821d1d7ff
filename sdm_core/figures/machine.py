"""Kanerva's figure: registers on top, locations in the middle, sums and output below."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments.machine import NUMBERED_BITS, Explanation, Result
from sdm_core.figures import style
from sdm_core.figures.drawing import Drawing, Panel, shorten, signed
from sdm_core.reads import threshold

# The layout of the memory, in pixels.
_REGISTER_HEIGHT = 25
_REGISTERS_TOP = 22
_LOCATIONS_TOP = 72
_HEADINGS_Y = _LOCATIONS_TOP - 11
_LOCATIONS_MOST_HEIGHT = 290
_DISTANCES_WIDTH = 104
_GAP_ABOVE_SUMS = 8
_GAP_ABOVE_OUTPUT = 5
_SUMS_AND_OUTPUT_HEIGHT = 2 * _REGISTER_HEIGHT + _GAP_ABOVE_OUTPUT

# The layout of the explanation beside it.
_WHY_WIDTH = 226
_WHY_HEADING_HEIGHT = 26
_WHY_LINE_HEIGHT = 17


def machine(result: Result) -> Drawing:
    """Draw the whole memory during one write or read, in the layout of Kanerva's worked example.

    The hard addresses are on the left, their counters on the right, and their distances from the address register
    between them. If a bit is selected, a second panel lists the votes that it got.

    Parameters
    ----------
    result : machine.Result
        From `sdm_core.experiments.machine.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments.machine import Settings, run
    >>> drawing = machine(run(Settings()))
    >>> "4 activated" in drawing.html()
    True
    """
    panels = [_Machine(result).draw()]
    if result.explanation:
        panels.append(_why(result.explanation))
    return Drawing("The memory", panels, _legend(result))


def _legend(result: Result) -> str:
    """What is left out of the drawing, what its colours mean, and what can be clicked."""
    clickable = "a counter" if result.settings.step else "a counter or an output bit"
    key = f"Blue counts for 1 and orange for 0. Click {clickable} to ask why."
    total = result.settings.locations
    shown = len(result.rows)
    if shown >= total:
        return key
    if result.activated > shown:
        left_out = count_of(result.activated - shown, "more activated row")
        if total > result.activated:
            left_out += f" and {count_of(total - result.activated, 'other')}"
    else:
        left_out = f"{count_of(total - shown, 'other')}, not activated"
    return f"The {shown} nearest rows are shown. Left out: {left_out}. {key}"


class _Machine:
    """The measurements of one drawing of the memory, and a method for each of its parts."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.is_write = bool(result.settings.step)
        self.bits = result.settings.address_bits
        self.shows_values = self.bits <= NUMBERED_BITS

        self.grid_width = min(max(26 * self.bits, 150), 370)  # of the addresses, and of the counters
        self.cell_width = self.grid_width / self.bits
        self.row_height = min(_REGISTER_HEIGHT, _LOCATIONS_MOST_HEIGHT / len(result.rows))
        self.grid_height = self.row_height * len(result.rows)
        self.shows_row_numbers = self.row_height > 12

        digits = max(3, len(str(result.rows.max())))
        self.addresses_left = 12 + 8 * digits if self.shows_row_numbers else 4
        self.distances_left = self.addresses_left + self.grid_width
        self.counters_left = self.distances_left + _DISTANCES_WIDTH
        self.counters_middle = self.counters_left + self.grid_width / 2
        self.right = self.counters_left + self.grid_width
        self.bottom = _LOCATIONS_TOP + self.grid_height
        self.panel = Panel(self.right + 4, round(self.bottom + 2 * _REGISTER_HEIGHT + 16), grow=True)

    def draw(self) -> Panel:
        """Draw every part, from top to bottom."""
        self._register("address", "Address", self.addresses_left, self.result.address)
        self._register("data", "Data", self.counters_left, self.result.data, ignored=not self.is_write)
        self._locations()
        self._distances()
        if self.is_write:
            self.panel.text(self.counters_middle, self.bottom + 22, "A write gives no output.")
        else:
            self._sums()
            self._output()
        self._selection()
        return self.panel

    def _bit_grid(self, x: float, y: float, row_height: float, bits: Array) -> None:
        """Draw rows of bits, faintly if their values go on top."""
        opacity = 0.38 if self.shows_values else 1
        self.panel.bitmap(x, y, self.grid_width, row_height * len(bits), bits, opacity)
        self._values_and_frame(x, y, row_height, bits)

    def _count_grid(self, x: float, y: float, row_height: float, counts: Array) -> None:
        """Draw rows of counters or sums, faintly if their values go on top."""
        opacity = 0.62 if self.shows_values else 1
        largest = np.abs(counts).max() or 1
        self.panel.heatmap(x, y, self.grid_width, row_height * len(counts), counts / largest, opacity)
        self._values_and_frame(x, y, row_height, counts)

    def _values_and_frame(self, x: float, y: float, row_height: float, values: Array) -> None:
        """Write each cell's value in it if there is room, and frame the grid."""
        if self.shows_values:
            lines = [[_short(value) for value in row] for row in values.tolist()]
            longest = max(len(text) for line in lines for text in line)
            size = min(18, 0.75 * row_height, 1.75 * self.cell_width / longest)
            for index, line in enumerate(lines):
                self.panel.texts(x, y + (index + 0.5) * row_height, self.cell_width, line, size)
        self.panel.frame(x, y, self.grid_width, row_height * len(values))

    def _register(self, name: str, title: str, x: float, word: Array, ignored: bool = False) -> None:
        """Draw a register whose bits can be clicked."""
        heading = f"{title} (a read ignores it)" if ignored else f"{title} register"
        self.panel.text(x, 10, heading, 15, "start")
        self._bit_grid(x, _REGISTERS_TOP, _REGISTER_HEIGHT, word[np.newaxis])
        box = (x, _REGISTERS_TOP, self.grid_width, _REGISTER_HEIGHT)
        self.panel.cells(name, f"{title} register: Enter flips a bit", box, rows=1, columns=self.bits)

    def _locations(self) -> None:
        """Draw each row's number, hard address and counters."""
        panel = self.panel
        result = self.result
        panel.text(self.addresses_left, _HEADINGS_Y, "Hard addresses", 15, "start")
        panel.text(self.counters_left, _HEADINGS_Y, "Counters", 15, "start")
        self._bit_grid(self.addresses_left, _LOCATIONS_TOP, self.row_height, result.addresses)
        self._count_grid(self.counters_left, _LOCATIONS_TOP, self.row_height, result.counters)
        if self.shows_row_numbers:
            x = self.addresses_left - 7
            panel.text(x, _HEADINGS_Y, "row", 13, "end")
            for index, row in enumerate(result.rows.tolist()):
                panel.text(x, _LOCATIONS_TOP + (index + 0.5) * self.row_height, row, 13, "end")
        box = (self.counters_left, _LOCATIONS_TOP, self.grid_width, self.grid_height)
        panel.cells("counter", "Counters: Enter explains one", box, rows=len(result.rows), columns=self.bits)

    def _distances(self) -> None:
        """Draw the column of distances, and mark the rows that are within the radius."""
        panel = self.panel
        distances = self.result.distances
        radius = self.result.settings.radius
        middle = self.distances_left + _DISTANCES_WIDTH // 2
        panel.text(middle, _REGISTERS_TOP + 4, f"{self.result.activated:,} activated", 13, font_weight=600)
        panel.text(middle, _REGISTERS_TOP + 20, f"(≤ {count_of(radius, 'bit')})", 13)
        panel.text(middle, _HEADINGS_Y, "Distance", 15)
        active = self.result.active
        self._bands(active)

        # Where rows are thinner than a line of text, several share one label: that of the middle row.
        rows_per_label = int(np.ceil(15 / self.row_height))
        size = 17 if rows_per_label == 1 else 13
        for first in range(0, len(distances), rows_per_label):
            y = _LOCATIONS_TOP + (first + rows_per_label / 2) * self.row_height
            labelled = min(first + rows_per_label // 2, len(distances) - 1)
            panel.text(middle - 8, y, distances[labelled], size, font_weight=700 if active[labelled] else 400)
            if active[labelled]:
                panel.text(middle + 32, y, "▶", 11)

    def _bands(self, active: Array) -> None:
        """Draw a band across every unbroken run of activated rows."""
        changes = np.flatnonzero(np.diff(active, prepend=False, append=False))  # a start, then a stop, and so on
        for start, stop in changes.reshape(-1, 2).tolist():
            top = _LOCATIONS_TOP + start * self.row_height
            height = (stop - start) * self.row_height
            self.panel.rect(self.distances_left, top, _DISTANCES_WIDTH, height, style.ACTIVE, opacity=0.25)
            width = self.right - self.addresses_left
            self.panel.frame(self.addresses_left, top, width, height, style.ACTIVE, thickness=2)

    def _sums(self) -> None:
        """Draw the sum of each column over the activated rows."""
        top = self.bottom + _GAP_ABOVE_SUMS
        self.panel.text(self.counters_left - 8, top + _REGISTER_HEIGHT / 2, "Sums of activated rows", 15, "end")
        self._count_grid(self.counters_left, top, _REGISTER_HEIGHT, self.result.sums[np.newaxis])

    def _output(self) -> None:
        """Draw the bits that the sums give, and underline each tie."""
        panel = self.panel
        sums = self.result.sums
        sums_top = self.bottom + _GAP_ABOVE_SUMS
        top = sums_top + _REGISTER_HEIGHT + _GAP_ABOVE_OUTPUT
        middle = top + _REGISTER_HEIGHT / 2
        panel.text(self.counters_left - 8, middle, "Output", 15, "end", font_weight=700)
        if self.result.empty:
            panel.text(self.counters_middle, middle, "none: the read is empty", 15, font_style="italic")
            return
        self._bit_grid(self.counters_left, top, _REGISTER_HEIGHT, threshold(sums)[np.newaxis])
        for tied_bit in np.flatnonzero(sums == 0).tolist():
            x = self.counters_left + tied_bit * self.cell_width
            panel.rect(x, top + _REGISTER_HEIGHT - 4, self.cell_width, 6, style.WRONG)
            if self.shows_values:
                panel.text(x + self.cell_width - 1, top + 7, "?", 12, "end", font_weight=700)
        box = (self.counters_left, sums_top, self.grid_width, _SUMS_AND_OUTPUT_HEIGHT)
        panel.cells("output", "Output: Enter explains a bit", box, rows=1, columns=self.bits)

    def _selection(self) -> None:
        """Frame the selected counter or, if no row on show is selected, the selected bit's whole column."""
        settings = self.result.settings
        if settings.bit is None:
            return
        rows = self.result.rows.tolist()
        if settings.row in rows:
            top = _LOCATIONS_TOP + rows.index(settings.row) * self.row_height
            height = self.row_height
        else:
            top = float(_LOCATIONS_TOP)
            height = self.grid_height
            if not self.is_write:
                height += _GAP_ABOVE_SUMS + _SUMS_AND_OUTPUT_HEIGHT
        x = self.counters_left + settings.bit * self.cell_width
        self.panel.frame(x, top, max(self.cell_width, 2), height, style.PINK, thickness=2.5)


def _short(value: float) -> str:
    """A number in few enough characters for a cell, such as .25, 2.5, 250 or 25k."""
    if abs(value) >= 10_000:
        return signed(round(value / 1000)) + "k"
    if abs(value) >= 10 or value == round(value):
        return signed(round(value))
    decimals = 2 if abs(value) < 1 else 1
    return signed(round(value, decimals)).replace("0.", ".")


def _why(explanation: Explanation) -> Panel:
    """The votes for the selected bit as bars: first by the row that holds them, then by the write that cast them."""
    sections = {"Why this bit? By row": explanation.rows, "By write": explanation.writes}
    lines = sum(max(1, len(votes)) for votes in sections.values())
    panel = Panel(_WHY_WIDTH, 22 + _WHY_HEADING_HEIGHT * len(sections) + _WHY_LINE_HEIGHT * lines)
    y = 10
    for title, votes in sections.items():
        panel.text(0, y, title, 15, "start", font_weight=600)
        largest = max((abs(count) for _, count in votes), default=1) or 1
        for name, count in votes or [("no votes", 0)]:
            y += _WHY_LINE_HEIGHT
            colour = style.POSITIVE if count > 0 else style.NEGATIVE
            plus = "+" if count > 0 else ""
            panel.rect(0, y - 7, _WHY_WIDTH * abs(count) / largest, 15, colour, opacity=0.4)
            panel.text(3, y, shorten(name, 26), 13, "start")
            panel.text(_WHY_WIDTH - 3, y, plus + signed(count), 13, "end")
        y += _WHY_HEADING_HEIGHT
    panel.text(0, y, "+ votes for 1, − votes for 0", 13, "start")
    return panel
