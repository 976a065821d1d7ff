"""Objects show themselves in a notebook, experiments take patterns as people have them, and the examples run."""

import gc
import json
import os
import pickle
import re
import subprocess
import sys
import weakref
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from sdm_core import InputError, Memory, _notebook, load_patterns, rules
from sdm_core.activation import Activation, Nearest, Radius
from sdm_core.experiments import capacity, letter_cue, machine, pictures, sweep
from sdm_core.experiments._shared.measures import Measure
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer import links
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.figures import diagram, style
from sdm_core.figures.chart import Chart
from sdm_core.figures.gallery import figures_of
from sdm_core.model import plain_errors

ROOT = Path(__file__).parent.parent
EXAMPLES = sorted((ROOT / "examples").glob("*.ipynb"))
PLOTLY = "application/vnd.plotly.v1+json"
PICTURES = np.random.default_rng(0).integers(0, 2, (5, 8, 8))
TABLE = b"name,bits,count\nhen,011011,3\ncow,110000,1\n"


@dataclass(frozen=True)
class OtherFirstBit(Activation):
    def reaches(self, addresses, cue):
        return (addresses[:, :3] != cue[:3]).all(axis=1)


def shown(thing):
    """What IPython would send to a notebook."""
    return DisplayFormatter().format(thing)[0]


def tree(html):
    return ElementTree.fromstring(html.partition("</style>")[2])


def texts(html):
    return ["".join(each.itertext()) for each in tree(html).iterfind(".//{*}text")]


def words(count, width):
    return np.random.default_rng(width).integers(0, 2, (count, width), np.uint8)


@pytest.mark.slow
def test_importing_and_using_the_library_loads_nothing_for_display():
    heavy = {"plotly", "streamlit", "tqdm", "IPython", "sdm_core.figures", "sdm_core.experiments", "sdm_core._notebook"}
    code = f"import sys, sdm_core; repr(sdm_core.Memory(4, 9).trace('0110')); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_a_memory_shows_its_facts_and_counters():
    memory = Memory.from_addresses(["000", "011", "111"], radius=1, data_bits=2, rule=rules.Clamped(limit=2))
    memory.write(["001"] * 3, ["10"] * 3)
    html = shown(memory)["text/html"]
    facts = {item[0].text: item[1].text for item in tree(html).find("dl")}
    assert facts.items() >= {"Data": "2 bits", "Activation": "radius 1", "Written": "3 words, to 2 rows"}.items()
    assert facts["Rule"] == "Clamped(±2)"
    assert texts(html)[-3:] == ["2−2", "2−2", "00"]


def test_a_million_locations_show_in_a_few_kilobytes():
    memory = Memory(64, 10**6, radius=22)
    assert "Nothing is written yet" in memory._repr_html_()
    memory.write(words(5, 64))
    assert len(memory._repr_html_()) < 20_000
    assert len(memory.trace(words(5, 64)[0])._repr_html_()) < 100_000


def test_a_trace_shows_its_read_whatever_becomes_of_the_memory():
    memory, cue = Memory.from_addresses(["000", "011", "111"], radius=1, data_bits=2), np.array([0, 1, 0], np.uint8)
    memory.write(["001", "001"], ["00", "01"])
    trace = memory.trace(cue)
    memory.write("001", "11")
    cue[:] = 1
    parts = [weakref.ref(part) for part in (memory, memory._counters.values, memory._locations.planes)]
    del memory
    gc.collect()
    assert [part() for part in parts] == [None] * 3
    html = shown(pickle.loads(pickle.dumps(trace)))["text/html"]
    assert texts(html)[1] == "010"
    assert texts(html)[-8:] == ["−20", "−20", "00", "Sums", "−40", "Output", "01", "?"]
    assert "1 tie" in html


def test_an_empty_read_says_so():
    assert "none: the read is empty" in texts(Memory(64, 100, radius=0).trace("0" * 64)._repr_html_())


@pytest.mark.parametrize("activation", [Radius(0), Radius(7), Radius(20), Nearest(5), OtherFirstBit()], ids=repr)
@pytest.mark.parametrize("locations", [10, 17, 100, 20_000])
def test_a_trace_keeps_the_activated_rows_and_then_the_nearest(activation, locations):
    memory, (cue, *others) = Memory(20, locations, activation=activation, data_bits=40), words(9, 20)
    memory.write([cue, *others], words(9, 40), allow_empty=True)
    trace, distances = memory.trace(cue), (memory.addresses != cue).sum(axis=1)
    ranked = np.lexsort((distances, ~np.isin(np.arange(locations), memory.activated(cue))))
    rows = ranked[:16] if locations > 16 else np.arange(locations)
    assert np.array_equal(trace._excerpt.rows, rows)
    assert np.array_equal(trace._excerpt.addresses, memory.addresses[rows])
    assert np.array_equal(trace._excerpt.counters, memory.counters[rows])
    assert any(text.startswith(f"{len(trace.rows):,} activated") for text in texts(trace._repr_html_()))


@pytest.mark.slow
@pytest.mark.parametrize("rule", [rules.Exact(), rules.Leaky(), rules.Wrapping(bits=3)], ids=str)
@pytest.mark.parametrize(("address_bits", "data_bits"), [(1, 1), (256, 1), (8, 1000), (65_000, 65_000), (30, 300_000)])
def test_words_of_any_length_are_drawn_in_bounded_room(address_bits, data_bits, rule):
    memory = Memory(address_bits, 70, nearest=3, data_bits=data_bits, rule=rule)
    memory.write(words(2, address_bits), words(2, data_bits))
    for html in memory._repr_html_(), memory.trace(words(2, address_bits)[0])._repr_html_():
        assert len(tree(html).findall(".//{*}svg")) == 2
        assert len(html) < 500_000
        assert ("Only the first 4,096 bits" in html) == (data_bits > 4096)


def test_a_trace_and_the_app_draw_the_same_addresses():
    settings = machine.random_memory(256, 2000, 111, words=20)
    trace = machine.build(settings.recipe()).memory.trace(settings.address)
    in_the_app = re.sub(r"<rect[^>]*data-cells[^>]*></rect>", "", figures_of(machine.run(settings))[0].panels[0].svg())
    assert diagram.read(trace).panels[0].svg() == in_the_app


def test_a_recall_shows_each_read():
    memory = Memory.from_addresses(["0000", "1111"], radius=1)
    memory.write("0000")
    assert texts(memory.recall("0001")._repr_html_()) == ["Cue", "", "Read 1", "1 changed", "Read 2", "no change"]
    html = memory.recall(["0001", "1111"] * 50, allow_empty=True)._repr_html_()
    assert "50 of 100 cues settled within 2 reads. 50 reached no written row." in html
    assert html.count("<figure") == 3
    assert "0 of 0 cues" in memory.recall(np.zeros((0, 4)))._repr_html_()


def test_patterns_show_as_a_bounded_number_of_tiles_and_their_text_stays_text():
    found = load_patterns(TABLE)
    assert texts(shown(found)["text/html"]) == ["hen", "3", "cow", "1"]
    many = replace(found, bits=words(5000, 64), labels=["<b>&</b>"] * 5000, weights=None, notes=["<i>"] * 5000)
    html = many._repr_html_()
    assert texts(html).count("<b>&</b>") == 40
    assert "<i>" not in html
    assert len(html) < 60_000
    assert len(repr(many)) < 200


def test_a_result_shows_its_sentence_measures_and_figures(monkeypatch):
    result = capacity.run(capacity.Settings(words=5, cues=2))
    result = replace(result, headline={"far": Measure("A <b>", 27.6, "bits"), **result.headline})
    outputs = []
    monkeypatch.setattr("IPython.display.display", lambda each, raw=False: outputs.append(each if raw else shown(each)))
    result._ipython_display_()
    assert list(tree(outputs[0]["text/html"]).itertext())[:3] == [result.summary, "A <b>", "28 bits"]
    assert [each[PLOTLY]["data"] for each in outputs[1:]] == [chart.traces for chart in figures_of(result)]
    assert repr(result) == f"<capacity.Result: {result.summary}>"


@pytest.mark.parametrize("experiment", [machine, pictures, letter_cue])
def test_drawings_invite_no_clicks(experiment):
    result = experiment.run(experiment.Settings())
    assert "<svg" in result._repr_html_()
    assert not re.search("[Cc]lick ", re.sub("<script>.*?</script>", "", result._repr_html_(), flags=re.DOTALL))


@pytest.mark.slow
def test_charts_draw_offline_and_only_the_first_carries_plotly(browser, monkeypatch):
    monkeypatch.setattr(_notebook, "_is_library_sent", False)
    chart = Chart("Squares", "n", "n²").line("</script>", [1, 2], [1, 4], style.THEORY)
    first, second = shown(chart), shown(chart)
    assert len(json.dumps(second)) < 5000
    with browser.new_context(offline=True) as context:
        page, requests = context.new_page(), []
        page.on("request", requests.append)
        page.set_content(first["text/html"] + second["text/html"])
        page.wait_for_function("document.querySelectorAll('.scatterlayer .js-line').length === 2")
        assert not requests


@pytest.mark.parametrize(
    "given", [PICTURES, PICTURES.reshape(5, 64), PICTURES.tolist(), 2 * PICTURES - 1, PICTURES == 1, list(PICTURES)]
)
def test_every_way_in_takes_an_array(given):
    packed = PatternSet.of(PICTURES.reshape(5, 64))
    expected = pictures.Settings(own=packed, builtin="none")
    assert pictures.Settings(own=given) == pictures.Settings().changed(own=given) == expected
    assert pictures.Settings().with_imported(given) == expected.changed(picture=0)
    start = letter_cue.Settings()
    assert letter_cue.Settings(own=given) == start.changed(own=given) == start.with_own(given) == start.with_own(packed)
    assert machine.Settings().after_patterns(given) == machine.Settings().after_patterns(packed)


def test_shapes_labels_and_weights_are_kept():
    assert pictures.Settings(own=PICTURES[:, :, :2]).shape == (8, 2)
    assert pictures.Settings(own=["0110", "1001"]).pictures().tolist() == [[0, 1, 1, 0], [1, 0, 0, 1]]
    settings = letter_cue.Settings(own=load_patterns(TABLE, size=(3, 2)))
    assert (settings.labels, settings.own.shape, settings.cue) == (("hen", "cow"), (3, 2), "011011")
    assert settings.probabilities().tolist() == [0.75, 0.25]
    assert links.open_link(links.link(settings)) == settings


@pytest.mark.slow
@pytest.mark.parametrize("own", [PICTURES, ["0110", "1001", "1111"]], ids=["pictures", "strings"])
@pytest.mark.parametrize("name", [name for name, view in VIEWS.items() if "own" in view.settings.model_fields])
def test_every_experiment_with_own_patterns_runs_and_shows_on_them_alone(name, own):
    settings = VIEWS[name].settings(own=own)
    assert len(settings.labels) == len(own)
    assert "<p>" in sys.modules[f"sdm_core.experiments.{name}"].run(settings)._repr_html_()


def test_defaults_follow_the_patterns_but_choices_and_stored_work_do_not():
    wide = letter_cue.Settings(own=PICTURES)
    assert (wide.prior, wide.placement) == ("own", "near")
    assert wide.changed(own=None) == letter_cue.Settings()
    assert letter_cue.Settings(prior="flat").changed(own=PICTURES).prior == "flat"
    assert letter_cue.Settings(own=PICTURES, placement="uniform").changed(own=PICTURES[:2]).placement == "uniform"
    stored = letter_cue.Settings(own=wide.own.model_dump(), cue=wide.cue)
    assert (stored.prior, stored.placement) == ("English", "uniform")
    with pytest.raises(InputError, match="16×16"), plain_errors():
        pictures.Settings(own=PICTURES, builtin="letters")


def test_a_sweep_takes_sets_of_patterns():
    sets = [PICTURES, load_patterns(TABLE)]
    table = sweep(pictures.Settings(), own=sets)
    expected = [pictures.run(pictures.Settings(own=own)).measures for own in sets]
    np.testing.assert_equal([table.drop(columns="own").iloc[row].to_dict() for row in range(2)], expected)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "at least one"),
        (np.zeros((2, 0)), "at least one"),
        (np.zeros((2, 2, 2, 2)), "3-D array"),
        (7, "3-D array"),
        (PICTURES * 255, "is 255"),
        (["01", "011"], "same number"),
        ([np.eye(2), np.eye(3)], "same shape"),
        ("digits.csv", "load_patterns"),
        (np.zeros((2001, 4)), "At most 2,000"),
    ],
)
def test_bad_patterns_are_refused_with_the_cause(given, cause):
    for attempt in pictures.Settings, letter_cue.Settings().changed:
        with pytest.raises(InputError, match=cause), plain_errors():
            attempt(own=given)


# What each example says in words, as code that runs after its last cell.
CLAIMS = {
    "first_memory": """
assert (cue != digits[3]).sum() == 50 and recall.converged and recall.found(digits[3])
""",
    "sweep": """
small, large = spread["mean"][2000], spread["mean"][8000]
assert small[111] < 1 and large[111] < 10
assert small.idxmax() in (103, 105) and 10 <= small.max() <= 20
assert large.idxmax() == 107 and 45 < large.max() < 60
assert 45 < capacity.run(capacity.Settings(words=50, seed=SEED)).recall_distance < 65
""",
    "bayesian_model": """
lit = np.arange(5)
assert np.allclose(found.exact, lit * 0.12 / (0.12 + 0.17) + (8 - lit) * 0.03 / (0.03 + 0.68))
assert found.exact[4] < 2 and np.allclose(found.sdm, found.sampled) and (np.diff(found.effective_samples) < 0).all()
assert errors[: sizes.index(64) + 1].mean(axis=1).min() > 0.1 and errors[-1].mean() < 0.05
""",
}


def execute(notebook, folder):
    """Run it on this interpreter and this checkout. Without folders of kernels, Jupyter takes its own interpreter."""
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), ip="127.0.0.1")
    environment = os.environ | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(folder)}
    return NotebookClient(notebook, km=kernel, timeout=300).execute(cwd=str(folder), env=environment, cleanup_kc=True)


def test_the_examples_are_stored_without_outputs():
    assert {path.stem for path in EXAMPLES} == set(CLAIMS)
    for path in EXAMPLES:
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in nbformat.read(path, 4).cells)


@pytest.mark.slow
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs_and_its_words_are_true_for_other_seeds_too(path, tmp_path):
    notebook = nbformat.read(path, 4)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert code.count("SEED = 0") == 1
    here = sys.executable, [str(ROOT / "sdm_core")]
    checks = [
        f"import sys, sdm_core\nassert (sys.executable, sdm_core.__path__) == {here}",
        CLAIMS[path.stem],
        *(code.replace("SEED = 0", f"SEED = {seed}") + CLAIMS[path.stem] for seed in (10, 20, 30)),
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, checks)
    outputs = [output for cell in execute(notebook, tmp_path).cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.output_type == "error" or "Warning" in output.get("text", "")]
    assert any(PLOTLY in output.get("data", {}) or "<svg" in str(output.get("data")) for output in outputs)
