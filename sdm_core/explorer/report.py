"""A report to hand in: one HTML file that needs no server and no network."""

import json
from collections.abc import Sequence
from html import escape
from string import Template

from sdm_core.experiments._shared.results import BaseResult
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, view_name
from sdm_core.figures.chart import Chart, plotly_js
from sdm_core.figures.drawing import Drawing, shorten

ROWS = 500
_PAGE = Template("""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>$title</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 920px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } td, th { border: 1px solid #ccc; padding: 2px 10px; text-align: left }
td { overflow-wrap: anywhere } figure { margin: 1em 0 } figcaption { color: #555; font-size: 14px }
.sdm-panels { display: flex; flex-wrap: wrap; gap: 8px; align-items: flex-start } .sdm-panels svg { max-width: 100% }
</style>
$plotly
<p>SDM Explorer · $page</p><h1>$title</h1><p>$summary</p>
$figures
<h2>Settings</h2><table>$settings</table>
<h2>Numbers</h2>$cut$table
</html>
""")


def report(result: BaseResult, figures: Sequence[Chart | Drawing]) -> str:
    name, table, fields = view_name(result.settings), result.table(), type(result.settings).model_fields
    settings = (
        f"<tr><th>{escape(fields[field].title or field)}"
        f"<td>{escape(shorten(json.dumps(value, ensure_ascii=False), 5000))}"
        for field, value in result.settings.model_dump(mode="json").items()
    )
    charts = any(isinstance(figure, Chart) for figure in figures)
    return _PAGE.substitute(
        title=escape(VIEWS[name].question),
        page=escape(PAGE_OF[name].title),
        summary=escape(result.summary),
        plotly=f"<script>{plotly_js()}</script>" if charts else "",
        figures="\n".join(map(_html, figures)),
        settings="".join(settings),
        cut=f"<p>The first {ROWS} of {len(table):,} rows.</p>" if len(table) > ROWS else "",
        table=table.head(ROWS).to_html(index=False, na_rep="", border=0),
    )


def _html(figure: Chart | Drawing) -> str:
    if isinstance(figure, Drawing):
        return figure.html()
    return figure.figure().to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
