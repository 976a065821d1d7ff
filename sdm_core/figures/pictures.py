"""Figures for the page "Pictures"."""

from sdm_core.experiments import damage, pictures, prototype, sequence
from sdm_core.figures import style
from sdm_core.figures.chart import PERCENT, Chart
from sdm_core.figures.drawing import INK, Drawing, button
from sdm_core.figures.tiles import MARKS, tile

SHELF = 40  # pictures on show at once


def filmstrip(result: pictures.Result) -> Drawing:
    truth, shape = result.pictures[result.target], result.settings.shape
    size = 140 if len(result.film) + result.empty < 6 else 104
    frames = [
        tile(f"Read {number}" if number else "Cue", word, shape, size, truth) for number, word in enumerate(result.film)
    ]
    ending = [tile(f"Read {len(frames)}", None, shape, size)] if result.empty else []
    stored = tile(f"Stored: {result.settings.labels[result.target]}", truth, shape, size)
    return Drawing("Iterated reads", [stored, *frames, *ending], MARKS)


def shelf(result: pictures.Result) -> Drawing:
    """The stored pictures around the chosen one, each marked with whether it comes back."""
    settings, panels = result.settings, []
    first = max(0, min(settings.picture - SHELF // 2, len(result.pictures) - SHELF))
    shown = range(first, min(first + SHELF, len(result.pictures)))
    for index in shown:
        label, chosen = settings.labels[index], index == settings.picture and not settings.from_canvas
        mark = "" if index >= len(result.recalled) else "✓ " if result.recalled[index] else "✗ "
        panel = tile(mark + label, result.pictures[index], settings.shape, 58 if len(shown) <= 14 else 48)
        target = button("picture", index, f"Picture {label}", chosen)
        panel.rect(0, 0, panel.width, panel.height, style.ACTIVE if chosen else INK, 0.25 * chosen, **target)
        panels.append(panel)
    part = f" Showing {len(shown)} of {len(result.pictures):,}." if len(shown) < len(result.pictures) else ""
    return Drawing("Stored pictures", panels, f"Click one to start from it. ✓ comes back exactly, ✗ does not.{part}")


def copies(result: prototype.Result) -> Drawing:
    panels = [tile(f"Copy {number}", copy, result.settings.shape, 88) for number, copy in enumerate(result.copies, 1)]
    return Drawing("The stored copies", panels, "All that the memory was given.")


def emergence(result: prototype.Result) -> Drawing:
    shape, truth = result.settings.shape, result.prototype
    read = [
        tile(name, word, shape, 190, truth)
        for name, word in (("Cue: a new copy", result.cue), ("Output", result.output))
    ]
    return Drawing("The prototype emerges", [*read, tile("Prototype, never stored", truth, shape, 190)], MARKS)


def chain(result: sequence.Result) -> Drawing:
    frames = enumerate(zip(result.film, result.expected, strict=True))
    panels = [tile(f"Read {n}" if n else "Cue", word, result.settings.shape, 170, truth) for n, (word, truth) in frames]
    return Drawing("A sequence replayed", panels, MARKS)


def survivors(result: damage.Result) -> Drawing:
    rows = zip(result.settings.labels, result.outputs, result.pictures, strict=False)
    panels = [
        tile(label, word if word.any() or not truth.any() else None, result.settings.shape, 78, truth)
        for label, word, truth in rows
    ]
    return Drawing("Recalled after the damage", panels, MARKS)


def recall_by_damage(result: damage.Result) -> Chart:
    table = result.table()
    chart = Chart("Recall against damage", "Share of locations deleted", "Cues recalled exactly", 280)
    chart.axes(PERCENT | {"range": [-0.02, 1.02]}, PERCENT | {"range": [-0.05, 1.08]})
    chart.line(None, table.deleted, table.recalled, style.MEASURED, mode="lines+markers")
    return chart.mark("x", result.settings.deleted, "now", place=0.2)
