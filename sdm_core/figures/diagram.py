"""Kanerva's diagram of any memory: registers on top, locations in the middle, sums and output below."""

from typing import NamedTuple

import numpy as np

from sdm_core._excerpt import NUMBERED_BITS, Excerpt
from sdm_core._wording import count_of
from sdm_core.activation import Activation, Coordinates, Nearest, Radius
from sdm_core.bits import Array, Bits
from sdm_core.figures import style
from sdm_core.figures.drawing import INK, Drawing, Panel, shorten, signed
from sdm_core.reads import Trace, threshold

# The frames of the film. A write ends with its vote.
COMPARE, SELECT, SUM, THRESHOLD = range(4)
VOTE = SUM

# The layout of the memory's two halves, in pixels.
_REGISTER_HEIGHT = 25
_REGISTERS_TOP = 22
_LOCATIONS_TOP = 72
_LOCATIONS_MOST_HEIGHT = 276
_GRID_MOST_WIDTH = 304  # with the row numbers
_DISTANCES_WIDTH = 64
_GAP_ABOVE_SUMS = 8
_GAP_ABOVE_OUTPUT = 5
_SUMS_AND_OUTPUT_HEIGHT = 2 * _REGISTER_HEIGHT + _GAP_ABOVE_OUTPUT
_SUMS_LABEL_WIDTH = 48

_PAPER = "Canvas"  # the browser's background colour, which follows the theme
_MOST_MARKED_BITS = 1024  # in a longer word, a mark on one bit is too thin to see
MOST_BITS_MARKED_AT_ONCE = 256  # in a longer word, comparing marks the first row alone
_MOST_DRAWN_BITS = 4096  # of a longer word, only the beginning is drawn
KEY = "Blue counts for 1 and orange for 0."


class Names(NamedTuple):
    """What the diagram calls its parts. The defaults are a memory's."""

    cue: str = "Address register: the cue"
    addresses: str = "Hard addresses"
    distances: str = "Distance"
    activated: str = ""  # the line under the addresses, if it is not to count the activated rows
    counters: str = "Counters"
    output: str = "Output"


class Scene(NamedTuple):
    """What the two halves show of one write or read. The arrays are as in `machine.Result`."""

    address: Bits
    rows: Array
    active: Array
    addresses: Bits
    distances: Array
    counters: Array
    activation: Activation
    activated: int
    sums: Array
    empty: bool
    data: Bits | None = None  # the data register, if there is one
    before: Array | None = None  # the counters before a write; None for a read
    bit: int | None = None  # what is selected
    row: int | None = None
    known: Array | None = None  # the bits of a cue that count, if some do not
    names: Names = Names()
    shown_distances: Array | None = None  # what the column has in place of the distances
    clickable: tuple[str, ...] = ()  # of "address", "data", "counter" and "output", which are also their events

    @classmethod
    def of(cls, trace: Trace) -> "Scene":
        """The scene of one read."""
        excerpt = trace._excerpt
        return cls(
            address=trace.cue[:_MOST_DRAWN_BITS],
            rows=excerpt.rows,
            active=np.isin(excerpt.rows, trace.rows),
            addresses=excerpt.addresses[:, :_MOST_DRAWN_BITS],
            distances=trace.distances[excerpt.rows],
            counters=excerpt.counters[:, :_MOST_DRAWN_BITS],
            activation=trace.activation,
            activated=len(trace.rows),
            sums=trace.sums[:_MOST_DRAWN_BITS],
            empty=trace.empty,
            known=None if trace.known is None else trace.known[:_MOST_DRAWN_BITS],
        )


def halves(scene: Scene) -> list[Panel]:
    """Draw the half that chooses the rows, and the half that holds the data.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> len(halves(Scene.of(Memory(8, 4).trace("01101001"))))
    2
    """
    return [_Addresses(scene).draw(), _Counters(scene).draw()]


def read(trace: Trace) -> Drawing:
    """Draw one read of any memory, in the layout of Kanerva's worked example.

    Parameters
    ----------
    trace : reads.Trace
        From `Memory.trace`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core import Memory
    >>> "2 activated" in read(Memory.from_addresses(["000", "011", "111"], radius=1).trace("010")).html()
    True
    """
    scene = Scene.of(trace)
    legend = rows_left_out(scene, len(trace.distances)) + _bits_left_out(trace._excerpt) + KEY
    if trace.known is not None:
        legend += " The cue's pale blue bits are unknown, and are left out of the distances."
    if trace.ties.any():
        legend += " A red mark under the output is a tie."
    return Drawing("One read", halves(scene), legend)


def contents(excerpt: Excerpt, caption: str = "") -> Drawing:
    """Draw some rows of a memory at rest: their hard addresses, and their counters.

    Parameters
    ----------
    excerpt : Excerpt
    caption : str
        Which rows they are. It opens the legend.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core import Memory
    >>> contents(Memory(8, 4)._excerpt(np.arange(4)), "All rows.").legend
    'All rows. Blue counts for 1 and orange for 0.'
    """
    addresses, counters = excerpt.addresses[:, :_MOST_DRAWN_BITS], excerpt.counters[:, :_MOST_DRAWN_BITS]
    left = _Half(excerpt.rows, addresses.shape[1], top=_REGISTERS_TOP)
    left._headings("Hard addresses")
    left._bit_grid(left.top, left.row_height, addresses)
    right = _Half(excerpt.rows, counters.shape[1], top=_REGISTERS_TOP)
    right._headings("Counters")
    right._count_grid(right.top, right.row_height, counters, np.abs(counters).max())
    left.panel.height = right.panel.height = round(left.bottom + 2)
    legend = f"{caption} {_bits_left_out(excerpt)}{KEY}".lstrip()
    return Drawing("The memory", [left.panel, right.panel], legend)


def rows_left_out(scene: Scene, total: int) -> str:
    """Which rows the drawing lacks, with a space after it. Empty if it has all.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> rows_left_out(Scene.of(Memory(8, 20, radius=0).trace("01101001")), 20)
    'The 16 nearest rows are shown. Left out: 4 others, not activated. '
    """
    shown = len(scene.rows)
    if shown >= total:
        return ""
    if scene.activated > shown:
        left_out = count_of(scene.activated - shown, "more activated row")
        if total > scene.activated:
            left_out += f" and {count_of(total - scene.activated, 'other')}"
    else:
        left_out = f"{count_of(total - shown, 'other')}, not activated"
    if isinstance(scene.activation, Radius | Nearest):
        return f"The {shown} nearest rows are shown. Left out: {left_out}. "
    return f"Activated rows come first, nearest first. Left out: {left_out}. "


def _bits_left_out(excerpt: Excerpt) -> str:
    """The same for the bits of a very long word."""
    is_cut = max(excerpt.address_bits, excerpt.counters.shape[1]) > _MOST_DRAWN_BITS
    return f"Only the first {_MOST_DRAWN_BITS:,} bits of a word are drawn. " if is_cut else ""


def _reach(activation: Activation) -> str:
    """What chose the rows, in a few words."""
    if isinstance(activation, Radius):
        return f"≤ {count_of(activation.radius, 'bit')}"
    if isinstance(activation, Nearest):
        return f"nearest {activation.count:,}"
    if isinstance(activation, Coordinates):
        return count_of(activation.count, "coordinate")
    return shorten(type(activation).__name__, 24)


class _Half:
    """What the two halves of the memory share: their measurements, which keep their rows level, and their grids."""

    def __init__(
        self, rows: Array, bits: int, least_margin: int = 0, width_beside: int = 0, top: int = _LOCATIONS_TOP
    ) -> None:
        self.rows = rows
        self.clickable: tuple[str, ...] = ()
        self.top = top
        self.headings_y = top - 11
        self.bits = bits
        self.shows_values = self.bits <= NUMBERED_BITS

        self.row_height = min(_REGISTER_HEIGHT, _LOCATIONS_MOST_HEIGHT / len(rows))
        self.grid_height = self.row_height * len(rows)
        self.bottom = self.top + self.grid_height
        self.shows_row_numbers = self.row_height > 12

        numbers_width = 8 + 7 * max(3, len(str(rows.max()))) if self.shows_row_numbers else 2
        self.left = max(least_margin, numbers_width)
        self.grid_width = min(max(25 * self.bits, 230), _GRID_MOST_WIDTH - (numbers_width + self.left) // 2)
        self.cell_width = self.grid_width / self.bits
        self.right = self.left + self.grid_width + width_beside
        self.panel = Panel(self.right + 2, round(self.bottom + _GAP_ABOVE_SUMS + _SUMS_AND_OUTPUT_HEIGHT + 2))

    def _top_of(self, index: float) -> float:
        """Where a row on show begins."""
        return self.top + index * self.row_height

    def _bit_grid(self, y: float, row_height: float, bits: Array) -> None:
        """Draw rows of bits, faintly if their values go on top."""
        opacity = 0.38 if self.shows_values else 1
        self.panel.bitmap(self.left, y, self.grid_width, row_height * len(bits), bits, opacity)
        self._values_and_frame(y, row_height, bits)

    def _count_grid(self, y: float, row_height: float, counts: Array, largest: float) -> None:
        """Draw rows of counters or sums, faintly if their values go on top. ``largest`` gets the strongest shade."""
        opacity = 0.62 if self.shows_values else 1
        self.panel.heatmap(self.left, y, self.grid_width, row_height * len(counts), counts / (largest or 1), opacity)
        self._values_and_frame(y, row_height, counts)

    def _values_and_frame(self, y: float, row_height: float, values: Array) -> None:
        """Write each cell's value in it if there is room, and frame the grid."""
        if self.shows_values:
            lines = [[_short(value) for value in row] for row in values.tolist()]
            longest = max(len(text) for line in lines for text in line)
            size = min(18, 0.75 * row_height, 1.75 * self.cell_width / longest)
            for index, line in enumerate(lines):
                self.panel.texts(self.left, y + (index + 0.5) * row_height, self.cell_width, line, size)
        self.panel.frame(self.left, y, self.grid_width, row_height * len(values))

    def _register(self, name: str, heading: str, word: Array) -> None:
        """Draw a register whose bits can be clicked."""
        self.panel.text(self.left, 10, heading, 15, "start")
        self._bit_grid(_REGISTERS_TOP, _REGISTER_HEIGHT, word[np.newaxis])
        box = (self.left, _REGISTERS_TOP, self.grid_width, _REGISTER_HEIGHT)
        self._cells(name, f"{name.capitalize()} register: Enter flips a bit", box, rows=1)

    def _cells(self, name: str, label: str, box: tuple[float, float, float, float], rows: int) -> None:
        """Let a grid be clicked, if its page listens to that."""
        if name in self.clickable:
            self.panel.cells(name, label, box, rows, self.bits)

    def _headings(self, heading: str) -> None:
        """Name the grid, and number its rows if there is room."""
        self.panel.text(self.left, self.headings_y, heading, 15, "start")
        if self.shows_row_numbers:
            self.panel.text(self.left - 6, self.headings_y, "row", 13, "end")
            for index, row in enumerate(self.rows.tolist()):
                self.panel.text(self.left - 6, self._top_of(index + 0.5), row, 13, "end")

    def _bands(self, is_active: Array, shaded_left: float, shaded_width: float) -> None:
        """Frame every unbroken run of activated rows, and shade a part of it beside the grid."""
        for start, stop in _runs(is_active):
            top = self._top_of(start)
            height = (stop - start) * self.row_height
            self.panel.rect(shaded_left, top, shaded_width, height, style.ACTIVE, opacity=0.25)
            self.panel.frame(self.left, top, self.right - self.left, height, style.ACTIVE, thickness=2)


class _Addresses(_Half):
    """The half that chooses rows: the address register, the hard addresses, and the distances between them."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene.rows, len(scene.address), width_beside=_DISTANCES_WIDTH)
        self.scene, self.clickable = scene, scene.clickable
        self.is_write = scene.before is not None
        self.word = "address" if self.is_write else "cue"
        self.distances_left = self.left + self.grid_width
        self.differences = (scene.addresses != scene.address) & (True if scene.known is None else scene.known)

    def draw(self) -> Panel:
        """Draw every part, from top to bottom."""
        heading = "Address register" if self.is_write else self.scene.names.cue
        self._register("address", heading, self.scene.address)
        if self.scene.known is not None:
            self._marks(_REGISTERS_TOP, _REGISTER_HEIGHT, ~self.scene.known, style.SKY)
        self._headings(self.scene.names.addresses)
        self._bit_grid(_LOCATIONS_TOP, self.row_height, self.scene.addresses)
        with self.panel.during(COMPARE, COMPARE):
            for index in range(len(self.differences) if self.bits <= MOST_BITS_MARKED_AT_ONCE else 1):
                self._marks(self._top_of(index), self.row_height, self.differences[index])
        with self.panel.during(SELECT):
            self._bands(self.scene.active, self.distances_left, _DISTANCES_WIDTH)
            within = f"{self.scene.activated:,} activated ({_reach(self.scene.activation)})"
            self.panel.text(
                self.right, self.bottom + 14, self.scene.names.activated or within, 14, "end", font_weight=600
            )
        self._distances()
        self._pointing()
        return self.panel

    def _marks(self, top: float, height: float, is_marked: Array, colour: str = style.PINK) -> None:
        """Shade some bits of a row. One dashed line does it, in far fewer bytes than a rectangle for each bit."""
        if self.bits > _MOST_MARKED_BITS:
            return
        edges = np.flatnonzero(np.diff(is_marked, prepend=True))  # a dash comes first, though it may have no length
        lengths = np.diff(edges, prepend=0, append=self.bits)
        y = top + height / 2
        dashes = {"pathLength": self.bits, "stroke_dasharray": " ".join(map(str, lengths.tolist()))}
        looks = {"stroke_width": height, "opacity": 0.5 if self.shows_values else 1}
        self.panel.line(self.left, y, self.distances_left, y, colour, **dashes, **looks)

    def _distances(self) -> None:
        """Draw the column of distances, and point out those that are within the radius."""
        distances = self.scene.distances if self.scene.shown_distances is None else self.scene.shown_distances
        middle = self.distances_left + _DISTANCES_WIDTH // 2
        self.panel.text(middle, self.headings_y, self.scene.names.distances, 15)

        # Where rows are thinner than a line of text, several share one label: that of the middle row.
        rows_per_label = int(np.ceil(15 / self.row_height))
        size = 17 if rows_per_label == 1 else 13
        for first in range(0, len(distances), rows_per_label):
            y = self._top_of(first + rows_per_label / 2)
            labelled = min(first + rows_per_label // 2, len(distances) - 1)
            self.panel.text(middle - 6, y, signed(distances[labelled]), size)
            if self.scene.active[labelled]:
                with self.panel.during(SELECT):
                    self.panel.text(middle + 22, y, "▶", 11)

    def _pointing(self) -> None:
        """While a row is pointed at, mark the bits in which it differs from the address register, and count them."""
        panel = self.panel
        panel.text(self.left, self.bottom + 54, f"Point at a row to compare it with the {self.word}.", 13, "start")
        for index, row in enumerate(self.scene.rows.tolist()):
            top = self._top_of(index)
            with panel.on_pointing(0, top, self.right, self.row_height):
                overhang = 0 if self.shows_row_numbers else 2  # so that the marks of a thin row stand out
                self._marks(top - overhang, self.row_height + 2 * overhang, self.differences[index])
                if self.shows_values:
                    self._marks(_REGISTERS_TOP, _REGISTER_HEIGHT, self.differences[index])
                panel.frame(self.left, top - overhang, self.grid_width, self.row_height + 2 * overhang, INK)
                differs = f"Row {row:,} differs in {count_of(self.scene.distances[index], 'bit')}."
                panel.text(self.left, self.bottom + 35, differs, 15, "start", font_weight=600)


class _Counters(_Half):
    """The half that holds the data: its register, the counters, and below them the votes, or the sums and output."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene.rows, len(scene.sums), least_margin=_SUMS_LABEL_WIDTH)
        self.scene, self.clickable = scene, scene.clickable
        self.is_write = scene.before is not None
        self.sums_top = self.bottom + _GAP_ABOVE_SUMS
        self.output_top = self.sums_top + _REGISTER_HEIGHT + _GAP_ABOVE_OUTPUT

    def draw(self) -> Panel:
        """Draw every part, from top to bottom."""
        scene = self.scene
        if scene.data is not None:
            self._register("data", "Data register" if self.is_write else "Data (a read ignores it)", scene.data)
        self._headings(scene.names.counters)
        if scene.data is not None and scene.before is not None:
            self._write(scene.data, scene.before)
        else:
            self._read()
        with self.panel.during(SELECT):
            self._bands(self.scene.active, 0, self.left)
        box = (self.left, _LOCATIONS_TOP, self.grid_width, self.grid_height)
        self._cells("counter", "Counters: Enter explains one", box, rows=len(scene.rows))
        self._selection()
        return self.panel

    def _label(self, top: float, text: str, weight: int = 400) -> None:
        """Name a row below the counters."""
        self.panel.text(self.left - 4, top + _REGISTER_HEIGHT / 2, text, 14, "end", font_weight=weight)

    def _remark(self, text: str) -> None:
        """Say why there is no output, in its place."""
        middle = self.left + self.grid_width / 2
        self.panel.text(middle, self.output_top + _REGISTER_HEIGHT / 2, text, 15, font_style="italic")

    def _write(self, data: Bits, before: Array) -> None:
        """Draw the counters before and after the vote, and the votes themselves."""
        after = self.scene.counters
        largest = max(np.abs(before).max(), np.abs(after).max())
        with self.panel.during(COMPARE, SELECT):
            self._count_grid(_LOCATIONS_TOP, self.row_height, before, largest)
        with self.panel.during(VOTE):
            self._count_grid(_LOCATIONS_TOP, self.row_height, after, largest)
            self._label(self.sums_top, "Votes")
            self._count_grid(self.sums_top, _REGISTER_HEIGHT, np.where(data, 1, -1)[np.newaxis], 1)
            self._remark("A write gives no output.")

    def _read(self) -> None:
        """Draw the counters, their sums and the output. While it sums, the rows that take no part fade."""
        panel, scene = self.panel, self.scene
        self._count_grid(_LOCATIONS_TOP, self.row_height, scene.counters, np.abs(scene.counters).max())
        with panel.during(SUM, SUM):
            for start, stop in _runs(~scene.active):
                height = (stop - start) * self.row_height
                panel.rect(self.left, self._top_of(start), self.grid_width, height, _PAPER, opacity=0.85)
        with panel.during(SUM):
            self._label(self.sums_top, "Sums")
            self._count_grid(self.sums_top, _REGISTER_HEIGHT, scene.sums[np.newaxis], np.abs(scene.sums).max())
        with panel.during(THRESHOLD):
            self._output()
        if not scene.empty:
            box = (self.left, self.sums_top, self.grid_width, _SUMS_AND_OUTPUT_HEIGHT)
            self._cells("output", "Output: Enter explains a bit", box, rows=1)

    def _output(self) -> None:
        """Draw the bits that the sums give, and underline each tie."""
        sums, top = self.scene.sums, self.output_top
        self._label(top, self.scene.names.output, weight=700)
        if self.scene.empty:
            self._remark("none: the read is empty")
            return
        self._bit_grid(top, _REGISTER_HEIGHT, threshold(sums)[np.newaxis])
        for tied_bit in np.flatnonzero(sums == 0).tolist():
            x = self.left + tied_bit * self.cell_width
            self.panel.rect(x, top + _REGISTER_HEIGHT - 4, self.cell_width, 6, style.WRONG)
            if self.shows_values:
                self.panel.text(x + self.cell_width - 1, top + 7, "?", 12, "end", font_weight=700)

    def _selection(self) -> None:
        """Frame the selected counter or, if no row on show is selected, the selected bit's whole column."""
        scene = self.scene
        if scene.bit is None:
            return
        rows = scene.rows.tolist()
        if scene.row in rows:
            top = self._top_of(rows.index(scene.row))
            height = self.row_height
        else:
            top = float(_LOCATIONS_TOP)
            height = self.grid_height
            if not self.is_write:
                height += _GAP_ABOVE_SUMS + _SUMS_AND_OUTPUT_HEIGHT
        x = self.left + scene.bit * self.cell_width
        self.panel.frame(x, top, max(self.cell_width, 2), height, style.PINK, thickness=2.5)


def _runs(is_chosen: Array) -> list[list[int]]:
    """Where each unbroken run of chosen rows starts and stops."""
    changes = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False))  # a start, then a stop, and so on
    runs: list[list[int]] = changes.reshape(-1, 2).tolist()
    return runs


def _short(value: float) -> str:
    """A number in few enough characters for a cell, such as .25, 2.5, 250 or 25k."""
    if abs(value) >= 10_000:
        return signed(round(value / 1000)) + "k"
    if abs(value) >= 10 or value == round(value):
        return signed(round(value))
    decimals = 2 if abs(value) < 1 else 1
    return signed(round(value, decimals)).replace("0.", ".")
