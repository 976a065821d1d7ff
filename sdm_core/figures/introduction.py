"""Figures for the introduction: one for each step."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits, distance, format_bits
from sdm_core.experiments import introduction
from sdm_core.experiments.introduction import BITS, LOCATIONS, NAMES, PICTURES, RADIUS, SHAPE, WORDS, Result
from sdm_core.figures import circles, style
from sdm_core.figures.circles import titled
from sdm_core.figures.drawing import Drawing, Panel
from sdm_core.figures.film import Film

_WIDTH, _HEIGHT = 440, 440  # of each of two panels
_LEFT, _TOP, _SIDE = 30, 30, 380  # of the picture in such a panel
_SKETCH = "The map is a sketch of a small part of the memory. Its counts are real, and its places are made up."
_COUNTERS = "Blue counters lean to 1 (ink), and orange ones to 0 (no ink)."


def figure(result: Result) -> Drawing:
    """Draw the step that the settings are at.

    Parameters
    ----------
    result : introduction.Result
        From `sdm_core.experiments.introduction.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> figure(introduction.run(introduction.Settings())).film.loops
    True
    """
    return {
        introduction.OPENING: _opening,
        introduction.WORD: _word,
        introduction.SCATTER: _scatter,
        introduction.WRITE: _write,
        introduction.OVERLAP: _overlap,
        introduction.VOTE: _vote,
        introduction.AGAIN: _again,
        introduction.ENDING: _ending,
    }[result.settings.step](result)


def _opening(result: Result) -> Drawing:
    shown, recalled = Panel(_WIDTH, _HEIGHT), Panel(_WIDTH, _HEIGHT)
    for panel, title in (shown, "You show it this"), (recalled, "It remembers this"):
        panel.text(_WIDTH / 2, 16, title, 28, font_weight=600)
    _picture(shown, result.path[0], 22, 42, 396)
    for frame, word in enumerate(result.path):
        with recalled.during(frame, _unless_last(frame, len(result.path))):
            _picture(recalled, word, 22, 42, 396)
    film = Film(len(result.path), 1.0, _captions(result), starts=True, loops=True)
    return Drawing("A spoilt picture is restored", [shown, recalled], film=film)


def _word(result: Result) -> Drawing:
    rows, columns = SHAPE
    cell = _SIDE / columns
    drawn, spelt = titled(f"The {result.name}", _WIDTH, _HEIGHT), titled(f"Its {BITS} bits", _WIDTH, _HEIGHT)
    _picture(drawn, result.picture, _LEFT, _TOP, _SIDE)
    spelt.bitmap(_LEFT, _TOP, _SIDE, _SIDE, result.picture.reshape(SHAPE), opacity=0.3)
    spelt.frame(_LEFT, _TOP, _SIDE, _SIDE)
    for row, bits in enumerate(result.picture.reshape(rows, columns)):
        spelt.texts(_LEFT, _TOP + (row + 0.5) * cell, cell, list(format_bits(bits)), 17)
    _note(spelt, f"Line after line: {format_bits(result.picture[:32])}…")
    return Drawing("A picture as a word of bits", [drawn, spelt])


def _scatter(result: Result) -> Drawing:
    field = titled(f"Some of the {LOCATIONS:,} locations", _WIDTH, _HEIGHT)
    dots = circles.sketch(field, _one_circle(result), (), filled=False)
    x, y = dots[result.settings.location % len(dots)].tolist()
    field.add("circle", cx=x, cy=y, r=5, fill=style.ACTIVE)
    field.add("circle", cx=x, cy=y, r=12, fill="none", stroke=style.ACTIVE, stroke_width=3)
    inside = titled("The address of the ringed one", _WIDTH, _HEIGHT)
    _picture(inside, result.address, _LEFT, _TOP, _SIDE)
    inside.frame(_LEFT, _TOP, _SIDE, _SIDE, style.ACTIVE, 3)
    _note(inside, f"{distance(result.address, result.picture)} bits away from the {result.name}")
    return Drawing("Scattered locations", [field, inside], "The map is a sketch. The address is a real one.")


def _write(result: Result) -> Drawing:
    field = titled(f"Within {RADIUS} bits of the {result.name}", _WIDTH, _HEIGHT)
    with field.during(0, 0):
        circles.sketch(field, _one_circle(result), (result.name,), filled=False)
    with field.during(1):
        circles.sketch(field, _one_circle(result), (result.name,))
    row = titled("The counters of one row in the circle", _WIDTH, _HEIGHT)
    row.frame(_LEFT, _TOP, _SIDE, _SIDE)
    with row.during(0, 0):
        _note(row, f"{BITS} counters, all at 0")
    notes = "+1 for each 1, and −1 for each 0", "Another word voted here too. Blank: the votes cancel."
    for frame, (counters, note) in enumerate(zip(result.counters, notes, strict=True), 1):
        with row.during(frame, _unless_last(frame, 3)):
            _votes(row, counters / np.abs(result.counters).max(), _LEFT, _TOP, _SIDE)
            is_changed = frame == 1 or not np.array_equal(*result.counters)
            _note(row, note if is_changed else "No other word has reached this row")
    stages = "Empty", f"Write the {result.name}", f"Write {WORDS - 1} more words"
    film = Film(3, 1.8, stages=stages, starts=True)
    return Drawing("A write", [field, row], f"{_COUNTERS} The map is a sketch, with a true count.", film)


def _overlap(result: Result) -> Drawing:
    names = result.name, "cue"
    panels = circles.side_by_side(result.distances, result.settings.noise, RADIUS, _rows(result, 0), names, 490)
    legend = (
        "The sketch makes up where the dots lie. To scale, every location is at its true distance from both centres: "
        "the circles are almost empty, and their rows hug the rim. A larger dot is several locations."
    )
    return Drawing("The circles of the picture and of the cue", panels, legend)


def _vote(result: Result) -> Drawing:
    width, side, top = 292, 264, 160
    left = (width - side) / 2
    sums = result.shared.sum(axis=0), result.others.sum(axis=0)
    total = sums[0] + sums[1]
    strongest = max(1, np.abs([*sums, total]).max())  # one scale, so that the two sides can be compared
    panels = []
    for frame, (counters, kind) in enumerate([(result.shared, "shared row"), (result.others, "other row")]):
        panel = titled(count_of(len(counters), kind), width, _HEIGHT + 8)
        panel.frame(left, top, side, side)
        with panel.during(frame):
            _some_rows(panel, counters, left)
            panel.text(width / 2, top - 13, "↓ all added up", 16)
            _votes(panel, sums[frame] / strongest, left, top, side)
        panels.append(panel)
    both = titled("Both sides together", width, _HEIGHT + 8)
    both.frame(left, top, side, side)
    with both.during(2):
        _votes(both, total / strongest, width / 2 - 51, _TOP, 102)
        both.text(width / 2, top - 13, "↓ each bit goes to the majority", 16)
        _picture(both, result.path[1], left, top, side, result.picture)
        _note(both, count_of(distance(result.path[1], result.picture), "wrong bit"))
    film = Film(3, 1.4, stages=("Shared rows", "Other rows", "Majority"), starts=True)
    legend = f"The small squares are some of the rows. {_COUNTERS} A cross is a wrong bit."
    return Drawing("The vote", [*panels, both], legend, film)


def _again(result: Result) -> Drawing:
    read, field = Panel(_WIDTH, _HEIGHT), titled(f"The rows that it shares with the {result.name}", _WIDTH, _HEIGHT)
    for frame, word in enumerate(result.path):
        last = _unless_last(frame, len(result.path))
        with read.during(frame, last):
            read.text(_WIDTH / 2, 12, f"After {count_of(frame, 'read')}" if frame else "The cue", 18, font_weight=600)
            _picture(read, word, _LEFT, _TOP, _SIDE, result.picture)
            _note(read, count_of(distance(word, result.picture), "wrong pixel"))
        with field.during(frame, last):
            circles.sketch(field, _rows(result, frame), (result.name, "cue"))
    film = Film(len(result.path), 1.4, _captions(result), starts=True)
    return Drawing("Reading again", [read, field], f"A cross is a wrong pixel. {_SKETCH}", film)


def _ending(result: Result) -> Drawing:
    panels = []
    for name, picture, cue, recalled in zip(NAMES, PICTURES, result.cues, result.recalled, strict=True):
        panel = titled(f"A spoilt {name}", 215, 470)
        _picture(panel, cue, 10, _TOP, 195)
        panel.text(107, 245, "↓", 24)
        _picture(panel, recalled, 10, 268, 195, picture)
        panels.append(panel)
    return Drawing("One memory recalls them all", panels)


def _captions(result: Result) -> tuple[str, ...]:
    return tuple(
        f"{f'Read {read}' if read else 'At the start'}: {count_of(wrong, 'wrong pixel')}"
        for read, wrong in enumerate(result.records.wrong_bits)
    )


def _rows(result: Result, read: int) -> circles.Rows:
    first, both, second, neither = result.rows[read].tolist()
    return first, both, second, neither


def _one_circle(result: Result) -> circles.Rows:
    first, both, second, neither = _rows(result, 0)
    return first + both, 0, 0, second + neither


def _unless_last(frame: int, count: int) -> int | None:
    """Where a frame's own marks end. Those of the last frame stay."""
    return None if frame == count - 1 else frame


def _note(panel: Panel, text: str) -> None:
    panel.text(panel.width / 2, panel.height - 11, text, 17)


def _picture(panel: Panel, word: Bits, x: float, y: float, side: float, truth: Bits | None = None) -> None:
    """Draw a word in ink. With its ``truth``, cross out the wrong bits."""
    _, columns = SHAPE
    place = f"translate({x} {y}) scale({side / columns:.3f})"

    def marks(chosen: Array, mark: str) -> str:
        return "".join(f"M{bit % columns} {bit // columns}{mark}" for bit in np.flatnonzero(chosen).tolist())

    panel.path(marks(word, "h1v1h-1z"), transform=place, shape_rendering="crispEdges")
    if truth is not None:
        crosses = marks(word != truth, "m.25 .25l.5 .5m0-.5l-.5 .5")
        panel.path(crosses, transform=place, stroke=style.WRONG, stroke_width=0.16, stroke_linecap="round")
    panel.frame(x, y, side, side)


def _votes(panel: Panel, shares: Array, x: float, y: float, side: float) -> None:
    panel.heatmap(x, y, side, side, shares.reshape(SHAPE))
    panel.frame(x, y, side, side)


def _some_rows(panel: Panel, counters: Array, left: float) -> None:
    """The first ten rows, as small pictures in two lines."""
    for index, row in enumerate(counters[:10]):
        line, place = divmod(index, 5)
        _votes(panel, row / 1.5, left + 54 * place, _TOP + 54 * line, 48)
