"""Figures for the page "The number game"."""

import numpy as np

from sdm_core.bits import Array
from sdm_core.datasets.number_concepts import LARGEST, NUMBERS
from sdm_core.experiments import number_game, number_game_size
from sdm_core.experiments._shared.measures import SHARE, Measure
from sdm_core.figures import style
from sdm_core.figures.chart import Chart, groups
from sdm_core.figures.drawing import INK, Drawing, Panel

COLUMNS = 10  # of the board

# The layout, in pixels.
_HEIGHT = 384
_BOARD_TOP = 24
_CELL_WIDTH = 33
_CELL_HEIGHT = 25
_BOARD_WIDTH = COLUMNS * _CELL_WIDTH
_LEADERS_TOP = 293
_BARS_LEFT = 16
_BAR_STEP = 4.8
_BARS_RIGHT = _BARS_LEFT + _BAR_STEP * LARGEST
_HEADING = 24  # above each row of bars
_TALL, _SHORT = 58, 24  # a bar at probability 1: of a method, and of a baseline

_UNIFORM = style.RED_CROSSES


def generalisation(result: number_game.Result) -> Drawing:
    """Draw a board of the numbers, the hypotheses that lead, and how likely each number is to fit by each method.

    A click on the board sends its row and column as the event "number".

    Parameters
    ----------
    result : number_game.Result
        From `sdm_core.experiments.number_game.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import number_game
    >>> "powers of 2" in generalisation(number_game.run(number_game.Settings(examples=(16, 8, 2)))).html()
    True
    """
    board = Panel(_BOARD_WIDTH + 14, _HEIGHT)
    _draw_board(board, result)
    _draw_leaders(board, result)
    legend = (
        "A bar is the probability that a number fits, and a dash is exact Bayes, which also shades the board. "
        "A score is the correlation with it: 1 is a perfect match."
    )
    return Drawing("Which numbers fit", [board, _answers(result)], legend)


def _draw_board(panel: Panel, result: number_game.Result) -> None:
    """Draw the numbers in rows of ten, with a frame round each example."""
    panel.text(0, 10, "Click to add or remove an example", 15, "start", font_weight=600)
    examples, rows = result.settings.examples, LARGEST // COLUMNS
    for number, probability in zip(NUMBERS.tolist(), result.records.bayes, strict=True):
        row, column = divmod(number - 1, COLUMNS)
        box = (column * _CELL_WIDTH + 1, _BOARD_TOP + row * _CELL_HEIGHT + 1, _CELL_WIDTH - 2, _CELL_HEIGHT - 2)
        if number in examples:
            panel.rect(*box, style.ACTIVE, opacity=0.4, rx=4, stroke=INK, stroke_width=2)
        else:
            panel.rect(*box, style.METHODS["Exact Bayes"].colour, opacity=0.08 + 0.55 * probability, rx=4)
    for row, numbers in enumerate(NUMBERS.reshape(rows, COLUMNS).tolist()):
        panel.texts(0, _BOARD_TOP + (row + 0.5) * _CELL_HEIGHT, _CELL_WIDTH, [str(number) for number in numbers], 14)
    chosen = ", ".join(map(str, examples)) or "none"
    label = f"The numbers 1 to 100 in rows of ten. Arrow keys move, and Enter adds or removes one. Examples: {chosen}."
    panel.cells("number", label, (0, _BOARD_TOP, _BOARD_WIDTH, rows * _CELL_HEIGHT), rows, COLUMNS)


def _draw_leaders(panel: Panel, result: number_game.Result) -> None:
    """List the likeliest hypotheses, and say whether the memory has a location at each."""
    lines = [("Leading hypotheses", "Probability", "Has a row")]
    for name, share, has_row in zip(result.leaders, result.shares, result.has_row, strict=True):
        lines.append((name, Measure("Posterior", share, SHARE).number, "yes" if has_row else "no"))
    for line, texts in enumerate(lines):
        for x, anchor, text in zip((0, 240, _BOARD_WIDTH), ("start", "end", "end"), texts, strict=True):
            panel.text(x, _LEADERS_TOP + 20 * line, text, 14, anchor, font_weight=400 if line else 600)


def _answers(result: number_game.Result) -> Panel:
    """A row of bars for each method and each baseline, over one axis of the numbers."""
    table, found, size = result.records, result.headline, result.settings.locations
    exact, sampled, sdm = (table[column] for column in ("bayes", "sampled", "sdm"))
    rows = [
        ("Exact Bayes", "Exact Bayes", exact, None, _TALL),
        (f"Importance sampling, exemplars: {size:,}", "Importance sampling", sampled, found["sampling_score"], _TALL),
        (f"SDM, rows: {size:,}, exemplars: {result.settings.exemplars:,}", "SDM", sdm, found["memory_score"], _TALL),
        ("Baseline: the examples alone", "Cue alone", result.examples_alone, found["examples_score"], _SHORT),
        ("Baseline: the prior alone", "Prior alone", result.prior_alone, found["prior_score"], _SHORT),
    ]
    panel = Panel(510, _HEIGHT)
    floor = -4
    for title, method, answer, score, height in rows:
        heading = floor + 14
        floor += _HEADING + height + 4
        panel.text(_BARS_LEFT, heading, title, 15, "start", font_weight=600 if height == _TALL else 400)
        _draw_bars(panel, floor, height, answer, style.METHODS[method].colour)
        if score is not None:
            panel.text(_BARS_RIGHT, heading, f"score {score}", 15, "end")
        if np.isnan(answer).all():
            panel.text(256, floor - height / 2, "No answer: it holds nothing that fits the examples", 15)
        elif score is not None and height == _TALL:
            _draw_dashes(panel, floor, height, exact)
    for number in (1, *range(10, LARGEST + 1, 10)):
        x = _BARS_LEFT + (number - 0.5) * _BAR_STEP
        panel.line(x, floor, x, floor + 4)
        panel.text(x, floor + 14, number, 14)
    for number, *chances in zip(NUMBERS.tolist(), exact, sampled, sdm, strict=True):
        _draw_readout(panel, floor, number, chances)
    return panel


def _draw_bars(panel: Panel, floor: float, height: float, answer: Array, colour: str) -> None:
    """Draw a bar for each number, all as one path, in a box from probability 0 to 1."""
    panel.rect(_BARS_LEFT, floor - height, _BARS_RIGHT - _BARS_LEFT, height, opacity=0.05)
    panel.text(_BARS_LEFT - 4, floor - height + 4, 1, 12, "end")
    panel.text(_BARS_LEFT - 4, floor - 4, 0, 12, "end")
    bars = (
        f"M{_BARS_LEFT + (place + 0.5) * _BAR_STEP:.1f} {floor}v{-height * probability:.1f}"
        for place, probability in enumerate(np.nan_to_num(answer).tolist())
    )
    panel.path("".join(bars), stroke=colour, stroke_width=_BAR_STEP - 1)


def _draw_dashes(panel: Panel, floor: float, height: float, exact: Array) -> None:
    """Draw a dash where each bar should end."""
    dashes = (
        f"M{_BARS_LEFT + place * _BAR_STEP:.1f} {floor - height * probability:.1f}h{_BAR_STEP}"
        for place, probability in enumerate(exact.tolist())
    )
    panel.path("".join(dashes), stroke=INK, stroke_width=1.2)


def _draw_readout(panel: Panel, floor: float, number: int, chances: list[float]) -> None:
    """Give one number's three probabilities while the pointer is on its bars."""
    exact, sampled, sdm = ("none" if np.isnan(chance) else f"{chance:.2f}" for chance in chances)
    column = (_BARS_LEFT + (number - 1) * _BAR_STEP, _HEADING, _BAR_STEP, floor - _HEADING)
    with panel.on_pointing(*column):
        panel.rect(*column, opacity=0.2)
        panel.text(_BARS_RIGHT, 10, f"{number}: Bayes {exact}, sampling {sampled}, SDM {sdm}", 14, "end")


def by_locations(result: number_game_size.Result) -> Chart:
    """Chart how closely two kinds of memory and a sampler follow exact Bayes as they grow.

    Parameters
    ----------
    result : number_game_size.Result
        From `sdm_core.experiments.number_game_size.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import number_game_size
    >>> chart = by_locations(number_game_size.run(number_game_size.Settings(locations=(50,), runs=1)))
    >>> [trace["name"] for trace in chart.traces]
    ['SDM, locations from the prior', 'Importance sampling', 'SDM, uniform locations']
    """
    table, found = result.records, result.measures
    chart = Chart(
        "Score against locations", "Locations M, or the sampler's exemplars", "Correlation with Bayes (± 1 SE)"
    )
    lowest = min(0, (table.score - table.standard_error).min())
    sizes = sorted(set(result.settings.locations))
    ends = [float(np.log10(sizes[0])) - 0.05, float(np.log10(sizes[-1])) + 0.05]  # fixed while the points arrive
    chart.axes(x={"type": "log", "tickvals": sizes, "range": ends}, y={"range": [float(lowest) - 0.03, 1.03]})
    looks = (style.METHODS["SDM"], style.METHODS["Importance sampling"], _UNIFORM)
    for (method, rows), look in zip(groups(table, "method"), looks, strict=True):
        chart.measured(method, rows["locations"], rows["score"], rows["standard_error"], look)
    chart.mark("y", found["examples_score"], "examples alone", style.METHODS["Cue alone"].colour)
    return chart.mark("y", found["prior_score"], "prior alone", style.METHODS["Prior alone"].colour)
