"""The bit-sliced scan against plain NumPy, at the edges of its bytes, groups, tiles, blocks and strips."""

import numpy as np
import pytest

from sdm_core._engine import threads
from sdm_core._engine.masks import rows_of
from sdm_core._engine.packing import pack, unpack
from sdm_core._engine.scan import Locations
from sdm_core._engine.streams import Stream

SIZES = [(1, 1), (2, 63), (7, 64), (8, 65), (14, 511), (31, 512), (32, 513), (63, 1024), (64, 1025), (65, 2000)]
SIZES += [(127, 700), (128, 33), (255, 100), (256, 1600), (1000, 3700), (4096, 1100), (65_000, 3), (20, 40_000)]


def words_of_every_density(random, count, width):
    """From all 0s to all 1s, shuffled, so that cues of both sides meet in a band."""
    return (random.random((count, width)) < random.permutation(np.linspace(0, 1, count))[:, None]).astype(np.uint8)


def marked(hits, count):
    bits = np.unpackbits(hits.view(np.uint8), axis=1, bitorder="little")
    assert not bits[:, count:].any()
    return bits[:, :count] == 1


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(("width", "count"), SIZES)
def test_the_scan_gives_what_numpy_does(width, count, gaps):
    random = np.random.default_rng([width, count])
    addresses, cues = words_of_every_density(random, count, width), words_of_every_density(random, 9, width)
    known = words_of_every_density(random, 9, width) == 1 if gaps else None
    counted = known if gaps else np.ones(cues.shape, bool)
    distances = np.array([((addresses != cue) & mask).sum(axis=1) for cue, mask in zip(cues, counted, strict=True)])
    locations = Locations.from_packed(pack(addresses), width)
    for index, cue in enumerate(cues):
        assert np.array_equal(locations.distances(cue[None], known[[index]] if gaps else None), distances[index])
    for radius in 0, width // 2, width - 1, width, distances[:, 0]:
        expected = distances <= np.reshape(radius, (-1, 1))
        hits = locations.within(cues, radius, known)
        assert np.array_equal(marked(hits, count), expected)
        assert np.array_equal(rows_of(hits[0]), np.flatnonzero(expected[0]))
    for wanted in 1, -(-count // 3), count:
        expected = distances <= np.sort(distances)[:, [wanted - 1]]
        assert np.array_equal(marked(locations.nearest(cues, wanted, known), count), expected)


@pytest.mark.parametrize("width", [47, 48, 599, 600, 1199, 1200])
@pytest.mark.parametrize("cue_count", [0, 2, 3, 4, 5, 7, 242, 483])
def test_cues_in_whole_and_broken_bands_reach_what_they_would_alone(width, cue_count):
    random = np.random.default_rng([width, cue_count])
    addresses, cues = words_of_every_density(random, 600, width), random.integers(0, 2, (cue_count, width), np.uint8)
    cues[1::5], cues[2::7] = cues[:-1:5], 1 - cues[1:-1:7]  # a twin or an opposite needs all of its neighbour's planes
    distances = (width - (2.0 * cues - 1) @ (2.0 * addresses - 1).T) / 2
    locations = Locations.from_packed(pack(addresses), width)
    assert np.array_equal(marked(locations.within(cues, width // 2), 600), distances <= width // 2)
    assert np.array_equal(marked(locations.nearest(cues, 50), 600), distances <= np.sort(distances)[:, [49]])


@pytest.mark.parametrize(("width", "count"), [*SIZES, (1000, 17_000)])
def test_a_seed_draws_runs_of_32_addresses_limb_by_limb(width, count):
    runs = Stream(5, "locations").raw(-(-count // 32), -(-width // 64), 32)
    expected = unpack(runs.transpose(0, 2, 1).reshape(-1, runs.shape[1])[:count], width)
    rows = np.random.default_rng(0).integers(count, size=40)
    for locations in Locations.uniform(count, width, 5), Locations.from_packed(pack(expected), width):
        assert np.array_equal(locations.packed(np.arange(count)), pack(expected))
        assert np.array_equal(locations.bits(rows), expected[rows])


@pytest.mark.parametrize("thread_count", [1, 3])
def test_a_long_batch_finds_its_hits_and_its_unreached_cues(thread_count, monkeypatch):
    monkeypatch.setattr(threads, "count", thread_count)
    monkeypatch.setattr(threads, "worth_a_thread", 1)
    locations, cues = Locations.uniform(5000, 100, 0), Stream(0, "cues").words(515, 100)
    agreements = (2.0 * cues - 1) @ (2.0 * locations.bits(np.arange(5000)) - 1).T
    expected = (100 - agreements) / 2 <= 31
    assert 0 < expected.any(axis=1).sum() < len(cues)
    assert np.array_equal(marked(locations.within(cues, 31), 5000), expected)
    assert np.array_equal(locations.unreached(cues, 31), np.flatnonzero(~expected.any(axis=1)))
