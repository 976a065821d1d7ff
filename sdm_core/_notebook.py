"""How the library's objects look in a notebook. Their display methods import this when they are first called."""

import base64
import gzip
import json
import re
import uuid
from collections.abc import Iterable, Mapping
from html import escape
from string import Template
from typing import Any

import numpy as np

from sdm_core._excerpt import rows_that_fit
from sdm_core._wording import count_of, format_bytes
from sdm_core.bits import Bits, distance
from sdm_core.experiments._shared.pattern_set import squarest_shape
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.figures import diagram
from sdm_core.figures.chart import Chart, plotly_js
from sdm_core.figures.drawing import Drawing, Panel, shorten
from sdm_core.figures.gallery import figures_of
from sdm_core.figures.tiles import tile
from sdm_core.files._patterns import Patterns
from sdm_core.memory import Memory
from sdm_core.reads import Recall, Trace

_MOST_TILES = 40
_MOST_TILED_BITS = 40_000  # over all the tiles of one output
_MOST_NOTES = 6
_TILE = 84  # pixels wide
_STRIP = 170  # for a word that is drawn in one row
_CHART_INK = "#7b8089"  # Plotly cannot inherit the text's colour, so this one suits both themes
_ON_CLICKING = re.compile(r"(?:(?<=\. )|(?<=<figcaption>))Click [^.<]*\. ?|(?<=>Cue): click to change")

# No colour is set, so text and ink follow the notebook's theme.
_STYLE = """<style>
.sdm-notebook { text-align: left; overflow-wrap: anywhere; padding: 2px 6px }
div.sdm-notebook p { margin: 0 0 0.5em; max-width: 60em; text-align: left }
div.sdm-notebook dl { display: flex; flex-wrap: wrap; gap: 0.4em 1.8em; margin: 0 0 0.7em }
div.sdm-notebook dl dt, div.sdm-notebook dl dd { float: none; width: auto; margin: 0; padding: 0 }
div.sdm-notebook dl dt { font-size: 0.87em; font-weight: 400; opacity: 0.8 }
div.sdm-notebook dl dd { font-weight: 600 }
div.sdm-notebook figure { margin: 0 }
.sdm-notebook figcaption { font-size: 0.9em; opacity: 0.8; margin-top: 0.3em; max-width: 60em }
.sdm-notebook .sdm-panels { display: flex; flex-wrap: wrap; gap: 5px 10px; align-items: flex-start }
.sdm-notebook .sdm-panels svg { max-width: 100%; min-width: 0; overflow: visible }
.sdm-notebook .sdm-pointed, .sdm-notebook text { pointer-events: none }
.sdm-notebook .sdm-pointable:hover .sdm-pointed { display: inline }
</style>"""

# For pages that do not know Plotly's MIME type, such as nbconvert's. One chart brings plotly.js for all of them.
_LIBRARY = Template("""<script>
window.sdmPlotly ??= (async () => {
  const packed = new Blob([Uint8Array.from(atob("$packed"), (letter) => letter.charCodeAt(0))]);
  const source = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).text();
  new Function("define", "module", source).call(window);
})();
</script>""")
_CHART = Template("""<div id="$name" role="img" aria-label="$title" style="max-width:60em"></div><script>
Promise.resolve(window.sdmPlotly).then(() => {
  const place = document.getElementById("$name");
  if (window.Plotly) Plotly.newPlot(place, $spec);
  else place.textContent = "To draw this chart here, restart the kernel and run all cells.";
});
</script>""")
_is_library_sent = False


def memory_html(memory: Memory) -> str:
    """Its sizes, how much is written, and the counters of a few rows."""
    written = memory._counters.rows[: memory._counters.used]
    facts = {
        "Locations": f"{memory.locations:,}",
        "Address": count_of(memory.address_bits, "bit"),
        "Data": count_of(memory.data_bits, "bit"),
        "Activation": str(memory.activation),
        "Rule": str(memory.rule),
        "Written": f"{count_of(memory._counters.clock, 'word')}, to {count_of(len(written), 'row')}",
        "In use": format_bytes(memory.nbytes),
    }
    most = rows_that_fit(memory.address_bits, memory.data_bits)
    if memory.locations <= most:
        rows, caption = np.arange(memory.locations), ""
    elif len(written) == 0:
        rows, caption = np.arange(most), f"The first {count_of(most, 'row')}. Nothing is written yet."
    else:
        rows = np.sort(written)[:most].astype(int)
        caption = f"{'All the' if len(written) <= most else f'The first {most}'} written rows."
    return _output(_facts(facts.items()), diagram.contents(memory._excerpt(rows), caption).html())


def trace_html(trace: Trace) -> str:
    """What the read came to, above Kanerva's diagram."""
    sentence = f"The cue activates {len(trace.rows):,} of {count_of(len(trace.distances), 'row')}"
    if trace.empty:
        sentence += ", and reaches no written row: the read is empty."
    else:
        ties = np.count_nonzero(trace.ties)
        sentence += f", {trace.reached:,} of them written."
        sentence += f" The output has {count_of(ties, 'tie')}, read as 1." if ties else ""
    return _output(_paragraph(sentence), diagram.read(trace).html())


def recall_html(recall: Recall) -> str:
    """How the cues ended, and the paths of the first few as tiles."""
    steps, width = len(recall.trajectory), recall.trajectory.shape[-1]
    paths = recall.trajectory.reshape(steps, -1, width).swapaxes(0, 1)
    settled, empty = np.count_nonzero(recall.converged), np.count_nonzero(recall.empty)
    within = f"within {count_of(steps - 1, 'read')}"
    if len(paths) != 1:
        sentence = f"{settled:,} of {len(paths):,} cues settled {within}."
        sentence += f" {empty:,} reached no written row." if empty else ""
    elif empty:
        sentence = f"Read {steps - 1} reached no written row."
    else:
        sentence = f"The cue {'settled' if settled else 'did not settle'} {within}."
    most = max(2, _tiles_that_fit(width))
    shown = paths[: max(1, min(3, most // steps))]
    if len(shown) < len(paths):
        sentence += f" The first {count_of(len(shown), 'path')}:"
    reads = [*range(min(steps, most) - 1), steps - 1]
    drawings = [Drawing("Iterated reads", [_read_tile(path, read) for read in reads]).html() for path in shown]
    return _output(_paragraph(sentence), *drawings)


def patterns_html(patterns: Patterns) -> str:
    """The first patterns as tiles under their labels, and what the importer decided."""
    count, width = patterns.bits.shape
    shown = min(count, _tiles_that_fit(width))
    labels = patterns.labels or [f"#{number + 1}" for number in range(shown)]
    weights = [""] * shown if patterns.weights is None else [f"{weight:.4g}" for weight in patterns.weights[:shown]]
    tiles = [_tile(labels[index], patterns.bits[index], patterns.shape, weights[index]) for index in range(shown)]
    legend = f"The first {shown} are shown. " if shown < count else ""
    legend += "" if patterns.weights is None else "Under each is its weight."
    found = f"{count_of(count, 'pattern')} of {count_of(width, 'bit')}."
    notes = [shorten(note, 300) for note in patterns.notes[:_MOST_NOTES]]
    if len(patterns.notes) > _MOST_NOTES:
        notes.append(f"And {count_of(len(patterns.notes) - _MOST_NOTES, 'more note')}.")
    return _output(_paragraph(" ".join([found, *notes])), Drawing("Patterns", tiles, legend).html())


def drawing_html(drawing: Drawing) -> str:
    """The drawing at rest, with the styles that it needs. Only the app takes clicks, so it invites none."""
    return _output(_ON_CLICKING.sub("", drawing.html()))


def chart_bundle(chart: Chart) -> dict[str, Any]:
    """The chart in Plotly's MIME type, which JupyterLab and VS Code draw, and as HTML for other pages."""
    return {"application/vnd.plotly.v1+json": _spec(chart), "text/html": _chart_html(chart)}


def show_result(result: BaseResult[Any]) -> None:
    """The finding, and then each figure as an output of its own: a notebook draws only one chart in each."""
    from IPython.display import display  # only IPython calls this

    display({"text/plain": repr(result), "text/html": _finding(result)}, raw=True)
    for figure in figures_of(result):
        display(figure)


def result_html(result: BaseResult[Any]) -> str:
    """The same as one piece of HTML, for notebooks that are not built on IPython."""
    figures = [_chart_html(each) if isinstance(each, Chart) else drawing_html(each) for each in figures_of(result)]
    return _finding(result) + "".join(figures)


def _finding(result: BaseResult[Any]) -> str:
    measures = [(measure.label, str(measure)) for measure in result.headline.values()]
    return _output(_paragraph(result.summary), _facts(measures))


def _spec(chart: Chart) -> Mapping[str, Any]:
    modebar = {"bgcolor": "rgba(0,0,0,0)", "color": _CHART_INK, "activecolor": _CHART_INK}
    layout = chart.layout | {"font": chart.layout["font"] | {"color": _CHART_INK}, "modebar": modebar}
    return {"data": chart.traces, "layout": layout, "config": {"displaylogo": False, "responsive": True}}


def _chart_html(chart: Chart) -> str:
    global _is_library_sent
    spec = json.dumps(_spec(chart), separators=(",", ":")).replace("<", "\\u003c")  # so no label can end the script
    html = _CHART.substitute(name=f"sdm-{uuid.uuid4().hex}", title=escape(chart.title), spec=spec)
    if _is_library_sent:
        return html
    _is_library_sent = True
    packed = gzip.compress(plotly_js().encode(), compresslevel=6)
    return _LIBRARY.substitute(packed=base64.b64encode(packed).decode()) + html


def _tiles_that_fit(width: int) -> int:
    return max(1, min(_MOST_TILES, _MOST_TILED_BITS // width))


def _tile(title: str, bits: Bits, shape: tuple[int, int] | None, note: str) -> Panel:
    """Without a shape, a word is folded as squarely as it divides; but a short one that is no square is one row."""
    rows, columns = shape or squarest_shape(len(bits))
    if shape is None and rows != columns and len(bits) <= 64:
        rows, columns = 1, len(bits)
    return tile(title, bits, (rows, columns), _STRIP if rows == 1 else _TILE, note=note)


def _read_tile(path: Bits, read: int) -> Panel:
    if read == 0:
        return _tile("Cue", path[0], None, "")
    changed = distance(path[read], path[read - 1])
    return _tile(f"Read {read}", path[read], None, f"{changed:,} changed" if changed else "no change")


def _facts(facts: Iterable[tuple[str, str]]) -> str:
    items = "".join(f"<div><dt>{escape(name)}</dt><dd>{escape(value)}</dd></div>" for name, value in facts)
    return f"<dl>{items}</dl>" if items else ""


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _output(*parts: str) -> str:
    """The last two classes keep MathJax from reading a label with dollar signs as a formula."""
    return f'{_STYLE}<div class="sdm-notebook tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
