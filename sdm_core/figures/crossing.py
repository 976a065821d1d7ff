"""Two sequences that cross: as they were stored, as they come back, and the votes where they have to part."""

from itertools import pairwise

from sdm_core.bits import Bits
from sdm_core.experiments import sequence
from sdm_core.figures import style
from sdm_core.figures.drawing import Panel, shorten
from sdm_core.figures.tiles import Slot

FOLDS = "A fold is a memory of its own: fold 1 is cued by the last picture, fold 2 by the one before, and so on."

_WIDTH = 440  # pixels of each panel, so that two fit side by side
_SIZE = 58  # of a picture
_HEADING = 20  # the height of one
_PLACE = _SIZE + 38  # the height of a picture with its title and note
_ROW = _HEADING + _PLACE + 22  # of a replay, with the names of the folds under it


def crossing_panels(result: sequence.Result) -> list[Panel]:
    """Draw both stored sequences, the replay of each, and what each fold votes for just after the crossing.

    Parameters
    ----------
    result : sequence.Result
        From `sdm_core.experiments.sequence.run`, with a crossing.

    Returns
    -------
    list of Panel

    Examples
    --------
    >>> stored, replays, first, second = crossing_panels(sequence.run(sequence.Settings(crossing=1, folds=2)))
    >>> first.svg()
    '...>Fold 1<...>from “5”<...>Fold 2<...>from “4”<...'
    """
    replays = Panel(_WIDTH, 2 * _ROW, grow=True)
    for index in range(2):
        _draw_replay(replays, index * _ROW, result, index)
    return [_stored(result), replays, _votes(result, 0), _votes(result, 1)]


def _heading(panel: Panel, top: int, text: str) -> None:
    panel.text(0, top + 9, text, 14, "start", font_weight=600)


def _place(panel: Panel, result: sequence.Result, column: int, top: int) -> Slot:
    """The place of a picture, in a row that has room for a whole sequence."""
    step = (_WIDTH - 10) // max(5, result.pictures.shape[1])
    return Slot(panel, column * step + (step - _SIZE) // 2, _SIZE, result.settings.shape, top, step)


def _middle(slot: Slot) -> tuple[float, float]:
    x, y, width, height = slot.box
    return x + width / 2, y + height / 2


def _between(before: Slot, after: Slot, sign: str) -> None:
    (left, y), (right, _) = _middle(before), _middle(after)
    before.panel.text((left + right) / 2, y, sign, 14)


def _highlight(slot: Slot) -> None:
    x, y, width, height = slot.box
    slot.panel.frame(x - 1, y - 1, width + 2, height + 2, style.ACTIVE, 3)


def _stored(result: sequence.Result) -> Panel:
    """One sequence above the other, with the pictures that they share between them."""
    settings = result.settings
    panel = Panel(_WIDTH, 2 * _ROW, grow=True)
    _heading(panel, 0, "Stored: two sequences that cross")
    for index, route in enumerate(settings.routes()):
        shared = range(len(route))[settings.shared]
        own_top = _HEADING + index * _ROW
        tops = [_HEADING + _ROW // 2 if frame in shared else own_top for frame in range(len(route))]
        places = [_place(panel, result, frame, top) for frame, top in enumerate(tops)]
        for frame, (slot, picture) in enumerate(zip(places, route, strict=True)):
            if frame not in shared:
                note = "" if frame else f"Sequence {index + 1}"
                slot.bits(settings.labels[picture], result.pictures[index, frame], note=note)
            elif index == 0:
                slot.bits(settings.labels[picture], result.pictures[index, frame], note="shared")
                _highlight(slot)
        for before, after in pairwise(places):
            _arrow(before, after, lane=20 * index - 10)
    return panel


def _verdict(word: Bits, successors: Bits, index: int) -> str:
    """What a read after the crossing is, beside the two pictures that could follow. ``index`` says which should."""
    right, other = successors[index], successors[1 - index]
    if (word == right).all():
        return "right"
    if (word == other).all():
        return "wrong turn"
    return "a blend" if ((word == right) | (word == other)).all() else "wrong"


def _arrow(before: Slot, after: Slot, lane: int) -> None:
    """An arrow from one picture to the next. It runs ``lane`` pixels below their middles, to keep two apart."""
    (x1, y1), (x2, y2) = _middle(before), _middle(after)
    x1, x2 = x1 + _SIZE / 2 + 1, x2 - _SIZE / 2 - 1
    turn = x1 + (x2 - x1) / 3
    path = f"M{x1:.1f} {y1 + lane:.1f}H{turn:.1f}V{y2 + lane:.1f}H{x2:.1f}m-4-4l4 4l-4 4"
    before.panel.path(path, fill="none", stroke=style.GREY, stroke_width=1.5)


def _draw_replay(panel: Panel, top: int, result: sequence.Result, index: int) -> None:
    """One sequence as it comes back, with a line from the cue of each fold to the read after the crossing."""
    settings, film, truths = result.settings, result.replays[index].film, result.pictures[index]
    _heading(panel, top, f"Sequence {index + 1}, replayed from a noisy cue")
    words = [*film, None][: len(truths)]  # None stands for an empty read
    places = [_place(panel, result, frame, top + _HEADING) for frame in range(len(words))]
    for frame, (slot, word) in enumerate(zip(places, words, strict=True)):
        slot.bits(f"Read {frame}" if frame else "Cue", word, truths[frame])
    for before, after in pairwise(places):
        _arrow(before, after, lane=0)
    if len(film) <= settings.fork:
        return

    _highlight(places[settings.fork])
    _, y, _, height = places[0].box
    level = y + height + 29
    for fold in range(1, min(settings.folds, settings.fork) + 1):
        (x, _), (next_x, _) = _middle(places[settings.fork - fold]), _middle(places[settings.fork - fold + 1])
        panel.text(x, level, f"fold {fold}", 13, font_weight=600)
        ending = f"H{next_x:.1f}v-11m-4 4l4-4l4 4" if fold == 1 else f"H{next_x - 24:.1f}"
        panel.path(f"M{x + 24:.1f} {level:.1f}{ending}", fill="none", stroke=style.ACTIVE, stroke_width=2)


def _votes(result: sequence.Result, index: int) -> Panel:
    """The read after the crossing as a sum: the votes of each fold, and the picture that their total gives."""
    settings, replay = result.settings, result.replays[index]
    fork, route = settings.fork, settings.routes()[index]
    panel = Panel(_WIDTH, _HEADING + _PLACE + 2, grow=True)
    _heading(panel, 0, f"The votes in read {fork} of sequence {index + 1}")
    if len(replay.film) <= fork:
        panel.text(0, _HEADING + 12, f"There are none: read {len(replay.film)} was empty.", 13, "start")
        return panel

    votes = replay.votes[fork - 1]
    *places, output = (_place(panel, result, column, _HEADING) for column in range(len(votes) + 1))
    for fold, (slot, sums) in enumerate(zip(places, votes, strict=True), start=1):
        frame = fork - fold
        if (replay.film[frame] == result.pictures[index, frame]).all():
            source = f"“{shorten(settings.labels[route[frame]], 4)}”"
        else:
            source = f"read {frame}" if frame else "cue"
        slot.counters(f"Fold {fold}", sums, note=f"from {source}")
    for before, after in pairwise(places):
        _between(before, after, "+")
    _arrow(places[-1], output, lane=0)
    output.bits(f"Read {fork}", replay.film[fork], note=_verdict(replay.film[fork], result.pictures[:, fork], index))
    return panel
