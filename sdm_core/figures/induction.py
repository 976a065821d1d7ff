"""Figures for the page "Property induction"."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.datasets.mammals import ANIMALS, TREE, Branch
from sdm_core.experiments import argument, induction, people
from sdm_core.experiments._shared.measures import SHARE, Measure
from sdm_core.figures import style
from sdm_core.figures.chart import Chart, groups
from sdm_core.figures.drawing import INK, Drawing, Panel, button

# The layout of the tree, in pixels. Both panels have a row for each animal, and one more below.
_TOP = 44
_ROW_HEIGHT = 33
_LAST_ROW = len(ANIMALS)
_HEIGHT = _TOP + (len(ANIMALS) + 1) * _ROW_HEIGHT
_LEAVES = 88  # where the tree ends, and the animals' buttons begin
_BRANCH_LENGTH = 17  # for one unit of a join's height
_BUTTON_WIDTH = 112
_BUTTON_MIDDLE = _LEAVES + _BUTTON_WIDTH // 2
_BARS_LEFT = 216
_BAR_WIDTH = 236  # at probability 1


def tree(result: argument.Result) -> Drawing:
    """Draw the tree of mammals, how likely each is to have the property, and the hypotheses that lead.

    Each animal is a button, which makes it an example.

    Parameters
    ----------
    result : argument.Result
        From `sdm_core.experiments.argument.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import argument
    >>> drawing = tree(argument.run(argument.Settings(examples=("cow", "seal", "seal"))))
    >>> "cow ✓" in drawing.html(), "seal ×2" in drawing.html()
    (True, True)
    """
    legend = "Click an animal to see it once, twice, three times, or not at all. The orange line is the prior alone."
    return Drawing("Who has the property", [_animals(result), _leading_hypotheses(result)], legend)


def _middle_of(row: int) -> float:
    """The y of the middle of a row."""
    return _TOP + (row + 0.5) * _ROW_HEIGHT


def _animals(result: argument.Result) -> Panel:
    """The tree, with a button and two bars at each leaf."""
    panel = Panel(500, _HEIGHT)
    _draw_branch(panel, TREE)
    panel.text(_BUTTON_MIDDLE, 12, "Examples", 15, font_weight=600)
    panel.text(_BARS_LEFT, 12, "Probability of the property", 15, "start", font_weight=600)
    for x, method in (_BARS_LEFT, "Exact Bayes"), (_BARS_LEFT + 110, "SDM"):
        panel.rect(x, 27, 12, 10, style.METHODS[method].colour)
        panel.text(x + 16, 32, method, 13, "start")

    table = result.records
    for row, (exact, sdm, prior) in enumerate(zip(table.bayes, table.sdm, table.prior_alone, strict=True)):
        y = _middle_of(row)
        if row == _LAST_ROW:
            panel.text(_BUTTON_MIDDLE, y, "all ten", 16, font_weight=400)
        else:
            _draw_button(panel, row, times_seen=result.settings.examples.count(ANIMALS[row]))
        _draw_bar(panel, y - 13, exact, "Exact Bayes")
        _draw_bar(panel, y + 1, sdm, "SDM")
        x = _BARS_LEFT + _BAR_WIDTH * prior
        panel.line(x, y - 15, x, y + 15, style.METHODS["Prior alone"].colour, stroke_width=2.5)
    return panel


def _draw_button(panel: Panel, row: int, times_seen: int) -> None:
    """Draw an animal's name on a button, which is lit if the animal is an example."""
    name = ANIMALS[row]
    y = _middle_of(row)
    target = button("animal", row, f"{name}, seen {count_of(times_seen, 'time')}", pressed=times_seen > 0)
    if times_seen:
        mark = "✓" if times_seen == 1 else f"×{times_seen}"
        panel.text(_BUTTON_MIDDLE, y, f"{name} {mark}", 16, font_weight=700)
        panel.rect(_LEAVES, y - 14, _BUTTON_WIDTH, 28, style.ACTIVE, opacity=0.28, rx=6, **target)
    else:
        panel.text(_BUTTON_MIDDLE, y, name, 16, font_weight=400)
        panel.rect(_LEAVES, y - 14, _BUTTON_WIDTH, 28, INK, opacity=0.06, rx=6, **target)


def _draw_bar(panel: Panel, top: float, probability: float, method: str) -> None:
    """Draw one method's probability as a bar and a number. NaN is an empty read."""
    length = _BAR_WIDTH * float(np.nan_to_num(probability))
    panel.rect(_BARS_LEFT, top, length, 12, style.METHODS[method].colour)
    text = "empty" if np.isnan(probability) else f"{probability:.2f}"
    panel.text(_BARS_LEFT + _BAR_WIDTH + 6, top + 6, text, 13, "start")


def _draw_branch(panel: Panel, branch: Branch) -> tuple[float, float]:
    """Draw a branch, and return the x and y at which it joins its parent."""
    x = float(_LEAVES - _BRANCH_LENGTH * branch.height)
    if not branch.children:
        return x, _middle_of(branch.first)
    joins = [_draw_branch(panel, child) for child in branch.children]
    (_, upper_y), (_, lower_y) = joins
    y = (upper_y + lower_y) / 2
    for child_x, child_y in joins:
        panel.path(f"M{child_x} {child_y}H{x}V{y}", fill="none", stroke=style.GREY, stroke_width=2)
    return x, y


def _leading_hypotheses(result: argument.Result) -> Panel:
    """A column for each of the likeliest hypotheses, with a dot at each animal that it holds."""
    panel = Panel(320, _HEIGHT)
    panel.text(200, 12, "Leading hypotheses", 15, font_weight=600)
    for row, name in enumerate((*ANIMALS, "posterior")):
        panel.text(76, _middle_of(row), name, 14, "end")
    for column, (members, share) in enumerate(zip(result.leaders, result.shares, strict=True)):
        x = 108 + 46 * column
        panel.rect(x - 19, _TOP, 38, len(ANIMALS) * _ROW_HEIGHT, INK, opacity=0.05, rx=6)
        panel.text(x, _middle_of(_LAST_ROW), Measure("Posterior", share, SHARE).number, 15)
        for row in np.flatnonzero(members).tolist():
            panel.add("circle", cx=x, cy=_middle_of(row), r=8, fill=style.GREY)
    return panel


def by_locations(result: induction.Result) -> list[Chart]:
    """Chart how closely the memory follows exact Bayes as it gains locations, under each kind of sampling.

    This is the sweep of Figure 4 in Abbott, Hamrick & Griffiths (2013), whose values it does not reproduce.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.induction.run`.

    Returns
    -------
    list of Chart

    Examples
    --------
    >>> from sdm_core.experiments import induction
    >>> charts = by_locations(induction.run(induction.Settings(locations=(128,), write_radii=(0,), runs=1)))
    >>> [chart.title.lower() for chart in charts]
    ['weak sampling', 'strong sampling']
    """
    table = result.records
    lowest = min((table.correlation - table.standard_error).min(), table.prior_alone.min(), table.examples_alone.min())
    charts = []
    for sampling, part in groups(table, "sampling"):
        x_label = f"Locations M, {sampling} sampling"
        chart = Chart(f"{sampling} sampling", x_label, "Correlation with exact Bayes (± 1 SE)")
        chart.axes(y={"range": [lowest - 0.06, 1.02]})
        for index, (radius, rows) in enumerate(groups(part, "write_radius")):
            name = f"Write radius {radius}"
            chart.measured(name, rows["locations"], rows["correlation"], rows["standard_error"], style.nth(index))
        chart.mark("y", part.examples_alone[0], "examples alone", style.METHODS["Cue alone"].colour)
        chart.mark("y", part.prior_alone[0], "prior alone", style.METHODS["Prior alone"].colour)
        charts.append(chart)
    return charts


def ratings(result: people.Result) -> list[Chart]:
    """Chart people's ratings against each model or, until there are ratings, one model against the other.

    A point is one argument. Each kind of argument has its own chart.

    Parameters
    ----------
    result : BaseResult
        From `sdm_core.experiments.people.run`.

    Returns
    -------
    list of Chart

    Examples
    --------
    >>> from sdm_core.experiments import people
    >>> charts = ratings(people.run(people.Settings()))
    >>> [chart.title for chart in charts]
    ['Arguments about one animal', 'Arguments about all mammals']
    """
    charts = []
    for kind, rows in groups(result.records, "kind"):
        about = "one animal" if kind == "specific" else "all mammals"
        title = f"Arguments about {about}"
        arguments = zip(rows["premises"], rows["conclusion"], strict=True)
        names = [f"{premises} → {conclusion}" for premises, conclusion in arguments]
        if result.settings.ratings:
            chart = Chart(title, f"Model: P({about})", "People's rating")
            for method, column in ("Exact Bayes", "bayes"), ("SDM", "sdm"):
                chart.points(method, rows[column], rows["people"], style.METHODS[method], text=names)
        else:
            chart = Chart(title, f"Exact Bayes: P({about})", f"SDM: P({about})")
            ends = [rows["bayes"].min(), rows["bayes"].max()]
            chart.line("Agreement", ends, ends, style.REFERENCE, width=1.5)
            chart.points("One argument", rows["bayes"], rows["sdm"], style.MEASURED, text=names)
        charts.append(chart)
    return charts
