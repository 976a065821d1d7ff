"""The relabelled diagram: a real network with these weights gives the memory's output."""

from itertools import product

import numpy as np
import pytest

from sdm_core import parse_bits
from sdm_core.datasets import kanerva
from sdm_core.experiments import readings
from sdm_core.figures.readings import relabelled


def signs(*words):
    return 2 * np.array([parse_bits(word) for word in words], int) - 1


@pytest.mark.parametrize(("radius", "cue"), list(product([2, 3, 5, 10], ["0101010110", "1011001010", "1" * 10])))
def test_a_network_with_fixed_hidden_weights_and_hebbian_outputs_is_the_memory(radius, cue):
    def hidden(word):
        return signs(*kanerva.ADDRESSES) @ signs(word)[0] >= 10 - 2 * radius

    weights = sum(np.outer(hidden(address), signs(data)) for address, data in kanerva.WRITES)
    result = readings.run(readings.Settings(radius=radius, cue=cue))
    assert result.table().input.tolist() == (signs(*kanerva.ADDRESSES) @ signs(cue)[0]).tolist()
    assert result.table().activated.tolist() == hidden(cue).tolist()
    assert result.trace.sums.tolist() == (hidden(cue) @ weights).tolist()


def test_the_readings_differ_only_in_their_words():
    results = [readings.run(readings.Settings(reading=name)) for name in ("memory", "network", "cerebellum")]
    assert all(result.measures == {"activated_rows": 4, "wrong_bits": 0} for result in results)
    for result, name in zip(results, ("Hard addresses", "Learnt output weights", "climbing fibres"), strict=True):
        html = relabelled(result).html()
        assert name in html
        assert html.count("data-cells") == 1


def test_both_presets_fail():
    everything, nothing = (readings.run(readings.Settings(**changes)) for changes in readings.PRESETS.values())
    assert everything.measures["wrong_bits"] > 0
    assert "no output" in nothing.summary
