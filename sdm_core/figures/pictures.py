"""Figures for the page "Pictures"."""

from sdm_core._wording import count_of
from sdm_core.bits import Bits, distance
from sdm_core.experiments import damage, pictures, prototype, sequence
from sdm_core.figures import style
from sdm_core.figures.chart import PERCENT, Chart
from sdm_core.figures.crossing import FOLDS, crossing_panels
from sdm_core.figures.drawing import INK, Drawing, Panel, button
from sdm_core.figures.film import Film
from sdm_core.figures.tiles import GAP, MARKS, SHADES, Slot, slots, tile
from sdm_core.figures.voters import draw_map

SHELF = 40  # pictures on show at once

_STAGE_WIDTH = 900  # pixels that a row of pictures may take
_SPACE = 9  # between panels


def filmstrip(result: pictures.Result) -> Drawing:
    """Draw a stored picture, its noisy cue, and the output of each read, which is the cue of the next.

    The read that is looked at is laid open: the locations that vote, and the sum of their votes, come before it.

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
    count = result.reads + 4
    size = min(156, _STAGE_WIDTH // count - _SPACE)
    places = [slot for _ in range(count) for slot in slots(1, shape, size)]
    for slot in places:
        slot.panel.grow = True
    stored, *played = places
    stored.bits(f"Stored: {result.settings.labels[result.target]}", truth)

    stages = [_frame_title(reads) for reads in range(result.reads + 1)]
    stages[result.read : result.read] = ["Select", "Vote"]
    words = iter([*result.film[1:], None])  # None is reached only after an empty read
    captions = []
    for frame, (stage, slot) in enumerate(zip(stages, played, strict=True)):
        _outline(slot)
        with slot.panel.during(frame):
            if stage == "Select":
                draw_map(slot, result.ballot)
                nearest = count_of(len(result.ballot.activated), "nearest location")
                subject = "The cue" if result.ballot.known_bits is None else "The known part of the cue"
                captions.append(f"{subject} activates its {nearest}.")
            elif stage == "Vote":
                slot.counters("Vote totals", result.ballot.sums)
                captions.append(f"Their counters are added up. Of them, {result.ballot.written:,} had been written to.")
            elif stage == "Cue":
                slot.bits(stage, result.film[0], truth, known=result.known)
                where = "" if result.known is None else " where it is known"
                captions.append(f"The cue is {result.headline['cue_errors']} off{where}.")
            else:
                word = next(words)
                slot.bits(stage, word, truth)
                captions.append(_about_read(word, truth))
    film = Film(len(stages), seconds=1.3, captions=tuple(captions), stages=tuple(stages))
    legend = f"{MARKS} {SHADES}" if result.known is None else f"{GAP} {MARKS} {SHADES}"
    return Drawing("Iterated reads", [slot.panel for slot in places], legend, film)


def _outline(slot: Slot) -> None:
    """Hold the place of a picture that a later frame brings."""
    slot.panel.rect(*slot.box, "none", stroke=style.GREY, stroke_opacity=0.4)


def _bits_off(word: Bits, truth: Bits) -> str:
    return f"{count_of(distance(word, truth), 'bit')} off"


def _about_read(word: Bits | None, truth: Bits) -> str:
    if word is None:
        return "No activated location was ever written."
    return f"A total of 0 or more becomes ink: {_bits_off(word, truth)}."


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
    legend = "Click one to start from it. ✓ comes back exactly, ✗ does not."
    if shown[-1] >= len(result.recalled):
        legend += " Those without a mark were not tried."
    if len(shown) < total:
        legend += f" Showing {len(shown)} of {total:,}."
    return Drawing("Stored pictures", [_picture_button(result, index) for index in shown], legend)


def _picture_button(result: pictures.Result, index: int) -> Panel:
    """One stored picture, which is lit if the cue was made from it."""
    settings = result.settings
    label = settings.labels[index]
    title = label
    if index < len(result.recalled):  # of very many pictures, not all are tried
        title = f"✓ {label}" if result.recalled[index] else f"✗ {label}"
    panel = tile(title, result.pictures[index], settings.shape, size=50)

    chosen = index == settings.picture and not settings.from_canvas
    target = button("picture", index, f"Picture {label}", pressed=chosen)
    colour = style.ACTIVE if chosen else INK
    panel.rect(0, 0, panel.width, panel.height, colour, opacity=0.25 if chosen else 0.0, **target)
    return panel


def emergence(result: prototype.Result) -> Drawing:
    """Draw a new noisy copy, what the memory makes of it, and the prototype that was never stored.

    Below are the stored copies. The film adds them one by one, and the output follows.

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
    '...>Cue: a new copy<...>Prototype, never stored<...>Output<...'
    """
    shape = result.settings.shape
    truth = result.prototype
    count = len(result.copies)
    size = 205 if count <= 12 else 165  # more copies take a second row
    cue, sums = slots(2, shape, size, gap=223 - size)
    output, original = slots(2, shape, size, gap=223 - size)
    cue.bits("Cue: a new copy", result.cue, truth)
    original.bits("Prototype, never stored" if result.settings.flips else "Prototype", truth)
    panels = [cue.panel, output.panel, Panel(4 * _STAGE_WIDTH, 1)]  # the last is so wide that a new row starts

    captions = []
    for frame, copy in enumerate(result.copies):
        word = None if result.empty[frame] else result.outputs[frame]
        last = frame if frame < count - 1 else None
        with sums.panel.during(frame, last):
            sums.counters("Vote totals", result.sums[frame])
        with output.panel.during(frame, last):
            output.bits("Output", word, truth)
        (slot,) = slots(1, shape, size=91 if count <= 9 else 66)
        _outline(slot)
        with slot.panel.during(frame):
            slot.bits(f"Copy {frame + 1}", copy, note=_bits_off(copy, truth))
        panels.append(slot.panel)
        outcome = "the read is empty" if word is None else f"the output is {_bits_off(word, truth)}"
        captions.append(f"With {frame + 1} {'copies' if frame else 'copy'} stored, {outcome}.")
    film = Film(count, seconds=min(0.9, 9 / count), captions=tuple(captions)) if count > 1 else None
    return Drawing("The prototype emerges", panels, f"{MARKS} {SHADES}", film)


def chain(result: sequence.Result) -> Drawing:
    """Draw a sequence as it is replayed from a noisy cue: each read gives the next picture.

    Two sequences that cross are both drawn, with the votes of each fold where they part.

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
    title = "A sequence replayed"
    if result.settings.crossing:
        return Drawing(title, crossing_panels(result), f"{FOLDS} {SHADES} A tie becomes ink. {MARKS}")
    labels = result.records.expected.tolist()
    words = [*result.film, None][: sequence.READS + 1]  # None stands for an empty read, which ends the chain early
    pairs = [slots(2, result.settings.shape, size=176, gap=46) for _ in range(0, len(words), 2)]
    captions = []
    for reads, word in enumerate(words):
        slot = pairs[reads // 2][reads % 2]
        _outline(slot)
        with slot.panel.during(reads):
            if word is None:
                slot.bits(_frame_title(reads), None)
                captions.append(f"Read {reads} reaches no written row.")
            else:
                truth = result.expected[reads]
                slot.bits(_frame_title(reads), word, truth)
                subject = f"Read {reads}" if reads else "The cue"
                captions.append(f"{subject} is {_bits_off(word, truth)} “{labels[reads]}”.")
        if reads < len(words) - 1:
            _, top, _, height = slot.box
            with slot.panel.during(reads + 1):
                slot.panel.text(slot.left + slot.size + 25, top + height / 2, "→", 26)
    film = Film(len(words), captions=tuple(captions))
    legend = MARKS if result.settings.folds == 1 else f"{FOLDS} {MARKS}"
    return Drawing(title, [first.panel for first, _ in pairs], legend, film)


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
        panels.append(tile(label, None if is_empty else output, result.settings.shape, size=81, truth=truth))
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
    table = result.records
    chart = Chart("Recall against damage", "Share of locations deleted", "Cues recalled exactly", height=330)
    chart.axes(x=PERCENT | {"range": [-0.02, 1.02]}, y=PERCENT | {"range": [-0.05, 1.08]})
    chart.line(None, table.deleted, table.recalled, style.MEASURED, mode="lines+markers")
    is_low = table.recalled[table.deleted == result.deleted].item() < 0.5
    return chart.mark("x", result.deleted, "now", place=0.9 if is_low else 0.2)  # clear of the curve
