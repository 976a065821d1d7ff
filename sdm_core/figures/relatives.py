"""Figures for the page "Relatives"."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array, distance
from sdm_core.datasets import glyphs
from sdm_core.experiments import attention_weights, relatives_load, side_by_side
from sdm_core.experiments._shared.four_models import ATTENTION, HOPFIELD, JAECKEL, SDM
from sdm_core.experiments._shared.results import Records
from sdm_core.figures import style
from sdm_core.figures.chart import FROM_ZERO, LOG, PERCENT, Chart, Properties, groups, values
from sdm_core.figures.drawing import Drawing, Panel
from sdm_core.figures.film import Film
from sdm_core.figures.tiles import MARKS, Slot

LOOKS = {
    SDM: style.METHODS["SDM"],
    JAECKEL: style.GREEN_DIAMONDS,
    HOPFIELD: style.RED_CROSSES,
    ATTENTION: style.PINK_TRIANGLES,
}

_SIZE = 140  # of a picture, in pixels
_LINE = 18  # the height of a line of text under it
_HEIGHT = 360  # of a chart
_TICKS = {"dtick": "D2", "minorloglabels": "complete", "tickangle": 0}  # at 1, 2 and 5 on a logarithmic axis


def four_reads(result: side_by_side.Result) -> Drawing:
    """Draw a word, its cue, and what each of the four models makes of that. The film goes read by read.

    Parameters
    ----------
    result : side_by_side.Result
        From `sdm_core.experiments.side_by_side.run`.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> four_reads(side_by_side.run(side_by_side.Settings())).html()
    '...>Stored<...>Cue<...>SDM<...>Jaeckel<...>Hopfield<...>Attention<...'
    """
    stored, cue = _slot(), _slot()
    stored.bits("Stored", result.word)
    _draw_cue(cue, "Cue", result)
    panels = [stored.panel, cue.panel, *(_model_panel(path, result) for path in result.paths)]
    reads = max(len(path.words) for path in result.paths) - 1
    captions = ("All four get the same cue.", *(f"After {count_of(read, 'read')}." for read in range(1, reads + 1)))
    return Drawing("Four models, read by read", panels, MARKS, Film(reads + 1, captions=captions))


def _slot(lines: int = 0) -> Slot:
    """A place for a picture, with room for more lines of text under its note."""
    return Slot(Panel(_SIZE, _SIZE + 42 + lines * _LINE), 0, _SIZE, glyphs.SHAPE)


def _draw_cue(slot: Slot, title: str, result: side_by_side.Result) -> None:
    """The cue, with its unknown part shaded and named."""
    if result.known.all():
        slot.bits(title, result.cue, result.word)
        return
    truth = result.word & result.known
    slot.bits(title, result.cue, truth, f"{distance(result.cue, truth)} off, {np.sum(~result.known)} unknown")
    x, y, width, height = slot.box
    slot.panel.bitmap(x, y, width, height, ~result.known.reshape(slot.shape), opacity=0.4)
    if (hidden := height * float(np.mean(~result.known))) > _LINE:
        slot.panel.text(x + width / 2, y + height - hidden / 2, "unknown", 13)


def _model_panel(path: side_by_side.Path, result: side_by_side.Result) -> Panel:
    """One model's reads, over its layout and storage. Its last read stays to the end of the film."""
    slot = _slot(lines=3)
    panel, last = slot.panel, len(path.words) - 1
    for read, word in enumerate(path.words):
        with panel.during(read, None if read == last else read):
            if read == 0:
                _draw_cue(slot, path.model, result)
            elif read == last and path.empty:
                slot.bits(path.model, None)
            else:
                slot.bits(path.model, word, result.word)
    look, top = LOOKS[path.model], _SIZE + 41
    panel.line(1, top, _SIZE - 1, top, look.colour, stroke_width=look.width, stroke_dasharray=look.dash)
    share = result.headline[f"{path.model.lower()}_recalled"]
    for line, text in enumerate([f"recalls {share} of cues", path.layout, path.storage]):
        panel.text(_SIZE / 2, top + 12 + line * _LINE, text, 13)
    return panel


def recall_by_load(result: relatives_load.Result) -> Chart:
    """Chart the share of cues that each model recalls as it fills, at the chosen number of locations.

    Parameters
    ----------
    result : relatives_load.Result
        From `sdm_core.experiments.relatives_load.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> chart = recall_by_load(relatives_load.run(relatives_load.Settings(words=20)))
    >>> [trace["name"] for trace in chart.traces]
    ['SDM', 'Jaeckel', 'Hopfield', 'Attention']
    """
    chart = Chart("Four models against load", "Stored words T", "Cues recalled exactly", height=_HEIGHT)
    chart.axes(x=LOG | _TICKS, y=PERCENT | {"range": [-0.04, 1.06], "dtick": 0.25})
    for model, rows in groups(result.records, "model"):
        chosen = np.isin(rows["locations"], (0, result.settings.locations))
        bars = _range_bars(model, rows, "recalled", chosen)
        chart.line(model, rows["words"][chosen], rows["recalled"][chosen], LOOKS[model], **bars)
    return chart.mark("y", 0.5)


def _range_bars(model: str, rows: Records, column: str, chosen: Array) -> Properties:
    """Markers, with bars over the likely range of a column."""
    low, middle, high = (rows[column + end][chosen] for end in ("_low", "", "_high"))
    bars = {"array": values(high - middle), "arrayminus": values(middle - low), "thickness": 1, "width": 2}
    return {"mode": "lines+markers", "error_y": bars | {"color": LOOKS[model].colour}}


def words_by_locations(result: relatives_load.Result) -> Chart:
    """Chart the words that each model holds against the number of locations, which only two of them have.

    Hopfield and attention are level lines, or only named in the legend if they hold the heaviest load tried.

    Parameters
    ----------
    result : relatives_load.Result
        From `sdm_core.experiments.relatives_load.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> words_by_locations(relatives_load.run(relatives_load.Settings(words=20))).traces[0]["x"]
    [256, 1024, 2000]
    """
    settings = result.settings
    sizes = settings.sizes()
    chart = Chart("Words held as M grows", "Locations M", "Words held (half recalled)", height=_HEIGHT)
    chart.axes(x=LOG | _TICKS, y=FROM_ZERO)
    for model, rows in groups(result.records, "model"):
        locations, first = np.unique(rows["locations"], return_index=True)
        held = rows["held"][first]
        name = f"{model}: {settings.words:,} or more" if (held == settings.words).all() else model
        if model in (SDM, JAECKEL):
            chart.line(name, locations, held, LOOKS[model], **_range_bars(model, rows, "held", first))
        elif held[0] < settings.words:
            chart.line(
                name,
                [sizes[0], sizes[-1]],
                [held[0]] * 2,
                LOOKS[model],
                **_range_bars(model, rows, "held", first[[0, 0]]),
            )
        else:
            chart.line(name, [sizes[0], sizes[-1]], [np.nan] * 2, LOOKS[model])
    return chart.mark("x", relatives_load.EQUAL, "equal storage")


def weights(result: attention_weights.Result) -> Chart:
    """Chart each stored word's share of one read against its distance from the cue, in SDM and in attention.

    Parameters
    ----------
    result : attention_weights.Result
        From `sdm_core.experiments.attention_weights.run`.

    Returns
    -------
    Chart

    Examples
    --------
    >>> [trace["name"] for trace in weights(attention_weights.run(attention_weights.Settings())).traces]
    ['SDM, by theory', 'Attention', 'SDM, measured']
    """
    table = result.records
    chart = Chart("Weights of the stored words", "Word's distance from the cue (bits)", "Share of the read", _HEIGHT)
    chart.axes(y={"tickformat": "~%"} | FROM_ZERO)
    chart.line("SDM, by theory", table.distance, table.theory, style.THEORY, width=1.5)
    chart.line(ATTENTION, table.distance, table.attention, LOOKS[ATTENTION], mode="lines+markers")
    return chart.points("SDM, measured", table.distance, table.sdm, LOOKS[SDM], size=9)
