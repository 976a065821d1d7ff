"""Figures for the page "Pictures"."""

from sdm_core.experiments import damage, pictures, prototype, sequence
from sdm_core.figures import style
from sdm_core.figures.chart import PERCENT, Chart
from sdm_core.figures.drawing import INK, Drawing, Panel, button
from sdm_core.figures.tiles import MARKS, tile

SHELF = 40  # pictures on show at once


def filmstrip(result: pictures.Result) -> Drawing:
    """Draw a stored picture, its noisy cue, and the output of each read, which is the cue of the next.

    Parameters
    ----------
    result : pictures.Result
        From `sdm_core.experiments.pictures.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import pictures
    >>> drawing = filmstrip(pictures.run(pictures.Settings(picture=3)))
    >>> drawing.html()
    '...>Stored: 3<...>Cue<...>Read 1<...>exact<...'
    """
    truth = result.pictures[result.target]
    shape = result.settings.shape
    frames = [*result.film, None] if result.empty else list(result.film)
    size = 140 if len(frames) < 6 else 104
    panels = [tile(f"Stored: {result.settings.labels[result.target]}", truth, shape, size)]
    for reads, word in enumerate(frames):
        panels.append(tile(_frame_title(reads), word, shape, size, truth))
    return Drawing("Iterated reads", panels, MARKS)


def _frame_title(reads: int) -> str:
    """What a word is called after so many reads."""
    return f"Read {reads}" if reads else "Cue"


def shelf(result: pictures.Result) -> Drawing:
    """Draw the stored pictures around the chosen one as buttons, each marked with whether it comes back.

    Parameters
    ----------
    result : pictures.Result
        From `sdm_core.experiments.pictures.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import pictures
    >>> drawing = shelf(pictures.run(pictures.Settings(builtin="digits")))
    >>> drawing.html().count('role="button"')
    10
    """
    total = len(result.pictures)
    centred = result.settings.picture - SHELF // 2
    first = max(0, min(centred, total - SHELF))
    shown = range(first, min(first + SHELF, total))
    size = 58 if len(shown) <= 14 else 48
    legend = "Click one to start from it. ✓ comes back exactly, ✗ does not."
    if shown[-1] >= len(result.recalled):
        legend += " Those without a mark were not tried."
    if len(shown) < total:
        legend += f" Showing {len(shown)} of {total:,}."
    return Drawing("Stored pictures", [_picture_button(result, index, size) for index in shown], legend)


def _picture_button(result: pictures.Result, index: int, size: int) -> Panel:
    """One stored picture, which is lit if the cue was made from it."""
    settings = result.settings
    label = settings.labels[index]
    title = label
    if index < len(result.recalled):  # of very many pictures, not all are tried
        title = f"✓ {label}" if result.recalled[index] else f"✗ {label}"
    panel = tile(title, result.pictures[index], settings.shape, size)

    chosen = index == settings.picture and not settings.from_canvas
    target = button("picture", index, f"Picture {label}", pressed=chosen)
    colour = style.ACTIVE if chosen else INK
    panel.rect(0, 0, panel.width, panel.height, colour, opacity=0.25 if chosen else 0.0, **target)
    return panel


def copies(result: prototype.Result) -> Drawing:
    """Draw the noisy copies of a prototype, which are all that the memory is given.

    Parameters
    ----------
    result : prototype.Result
        From `sdm_core.experiments.prototype.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import prototype
    >>> drawing = copies(prototype.run(prototype.Settings(copies=5)))
    >>> len(drawing.panels)
    5
    """
    shape = result.settings.shape
    panels = [tile(f"Copy {number}", copy, shape, size=88) for number, copy in enumerate(result.copies, start=1)]
    return Drawing("The stored copies", panels, "All that the memory was given.")


def emergence(result: prototype.Result) -> Drawing:
    """Draw a new noisy copy, what the memory makes of it, and the prototype that was never stored.

    Parameters
    ----------
    result : prototype.Result
        From `sdm_core.experiments.prototype.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import prototype
    >>> drawing = emergence(prototype.run(prototype.Settings()))
    >>> drawing.html()
    '...>Cue: a new copy<...>Output<...>Prototype, never stored<...'
    """
    shape = result.settings.shape
    size = 190
    prototype_title = "Prototype, never stored" if result.settings.flips else "Prototype"
    panels = [
        tile("Cue: a new copy", result.cue, shape, size, truth=result.prototype),
        tile("Output", result.output, shape, size, truth=result.prototype),
        tile(prototype_title, result.prototype, shape, size),
    ]
    return Drawing("The prototype emerges", panels, MARKS)


def chain(result: sequence.Result) -> Drawing:
    """Draw a sequence as it is replayed from a noisy cue: each read gives the next picture.

    Parameters
    ----------
    result : sequence.Result
        From `sdm_core.experiments.sequence.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import sequence
    >>> drawing = chain(sequence.run(sequence.Settings()))
    >>> drawing.html()
    '...>Cue<...>Read 1<...>Read 2<...'
    """
    panels = []
    for reads, (word, truth) in enumerate(zip(result.film, result.expected, strict=True)):
        panels.append(tile(_frame_title(reads), word, result.settings.shape, size=170, truth=truth))
    if len(result.film) <= sequence.READS:
        panels.append(tile(_frame_title(len(result.film)), None, result.settings.shape, size=170))
    return Drawing("A sequence replayed", panels, MARKS)


def survivors(result: damage.Result) -> Drawing:
    """Draw each picture as it is recalled after some of the locations have been deleted.

    Parameters
    ----------
    result : damage.Result
        From `sdm_core.experiments.damage.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments import damage
    >>> drawing = survivors(damage.run(damage.Settings(builtin="digits", deleted=0.5)))
    >>> len(drawing.panels)
    10
    """
    panels = []
    for label, output, truth, is_empty in zip(
        result.labels, result.outputs, result.pictures, result.empty, strict=True
    ):
        panels.append(tile(label, None if is_empty else output, result.settings.shape, size=78, truth=truth))
    legend = MARKS
    if len(panels) < (total := len(result.settings.labels)):
        legend += f" Showing {len(panels)} of {total:,} pictures."
    return Drawing("Recalled after the damage", panels, legend)


def recall_by_damage(result: damage.Result) -> Chart:
    """Chart the share of cues that are recalled exactly, against the share of locations deleted.

    Parameters
    ----------
    result : damage.Result
        From `sdm_core.experiments.damage.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> from sdm_core.experiments import damage
    >>> chart = recall_by_damage(damage.run(damage.Settings()))
    >>> chart.traces[0]["y"][0] > chart.traces[0]["y"][-1]
    True
    """
    table = result.table()
    chart = Chart("Recall against damage", "Share of locations deleted", "Cues recalled exactly", height=280)
    chart.axes(x=PERCENT | {"range": [-0.02, 1.02]}, y=PERCENT | {"range": [-0.05, 1.08]})
    chart.line(None, table.deleted, table.recalled, style.MEASURED, mode="lines+markers")
    is_low = table.recalled[table.deleted == result.deleted].item() < 0.5
    return chart.mark("x", result.deleted, "now", place=0.9 if is_low else 0.2)  # clear of the curve
