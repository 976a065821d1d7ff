"""A report to hand in: one HTML file that needs no server and no network."""

import json
from collections.abc import Iterator, Sequence
from html import escape
from string import Template

import pandas as pd

from sdm_core.experiments._shared.results import BaseResult
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.experiments._shared.sweeping import Outcome, as_cell, table_of
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, view_name
from sdm_core.explorer.changes import Comparison, title_of
from sdm_core.figures.chart import Chart, plotly_js
from sdm_core.figures.drawing import Drawing, shorten

ROWS = 500
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 920px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } td, th { border: 1px solid #ccc; padding: 2px 10px; text-align: left }
td { overflow-wrap: anywhere } figure { margin: 1em 0 } figcaption { color: #555; font-size: 14px }
.numbers { max-height: 30em; overflow: auto } .numbers td { white-space: nowrap }
@media print { .numbers { max-height: none; overflow: visible; font-size: 9px } }
.sdm-panels { display: flex; flex-wrap: wrap; gap: 8px; align-items: flex-start } .sdm-panels svg { max-width: 100% }
"""
_PAGE = Template("""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>$title</title>
<style>$style</style>
$plotly
<p>SDM Explorer · $page</p><h1>$title</h1><p>$summary</p>
$pins
$figures
<h2>Settings</h2>$settings
<h2>Numbers</h2>$table
$sweep
</html>
""")


def report(
    result: BaseResult,
    figures: Sequence[Chart | Drawing],
    compared: Sequence[Comparison] = (),
    swept: Sequence[Outcome] = (),
    sweep_summary: str = "",
) -> str:
    """A result with its figures, how it differs from each pin, and the runs of its sweep."""
    name = view_name(result.settings)
    charts = any(isinstance(figure, Chart) for figure in figures)
    return _PAGE.substitute(
        title=escape(VIEWS[name].question),
        page=escape(PAGE_OF[name].title),
        summary=escape(result.summary),
        plotly=f"<script>{plotly_js()}</script>" if charts else "",
        figures="\n".join(map(_html, figures)),
        style=STYLE,
        settings=settings_table(result.settings),
        pins="".join(
            f"<p><b>From pin {each.pin.letter} to now.</b> {escape(each.sentence())}</p>" for each in compared
        ),
        table=_table(result.table()),
        sweep=f"<h2>Sweep</h2><p>{escape(sweep_summary)}</p>{_table(table_of(swept))}" if swept else "",
    )


def settings_table(settings: BaseSettings) -> str:
    """Every control's value, and whatever else the visitor has made or chosen."""
    return f"<table>{''.join(_rows(settings))}</table>"


def _rows(settings: BaseSettings) -> Iterator[str]:
    spelt_out = settings.model_dump(mode="json")
    for name, value in settings:
        if type(settings).model_fields[name].title:
            text = str(as_cell(value))
        elif spelt_out[name] and name not in settings.viewing:
            text = json.dumps(spelt_out[name], ensure_ascii=False)
        else:
            continue
        yield f"<tr><th>{escape(title_of(settings, name))}<td>{escape(shorten(text, 5000))}"


def _table(table: pd.DataFrame) -> str:
    cut = f"<p>The first {ROWS} of {len(table):,} rows. The CSV has them all.</p>" if len(table) > ROWS else ""
    return f'{cut}<div class="numbers" tabindex="0">{table.head(ROWS).to_html(index=False, na_rep="", border=0)}</div>'


def _html(figure: Chart | Drawing) -> str:
    heading = f"<h3>{escape(figure.title)}</h3>"
    if isinstance(figure, Drawing):
        return heading + figure.html()
    return heading + figure.figure().to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
