"""Sweeps give the same numbers wherever their tasks run."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import pytest

from sdm_core.experiments import capacity, forgetting, induction, letters, load, prior_step, retention, sweep
from sdm_core.experiments._shared.reuse import recent_curves
from sdm_core.rules import Exact, Sarsa

pytestmark = pytest.mark.slow
SWEEPS = {
    letters: {"locations": (512, 4096), "write_radii": (0, 2), "runs": 3},
    induction: {"locations": (128, 512), "runs": 3},
    forgetting: {"words": 200, "runs": 2},
    retention: {"runs": 1},
    load: {"words": 100},
    prior_step: {"letters": 2000},
}


@pytest.fixture(scope="module", params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        distributed = pytest.importorskip("distributed", reason='needs the extra "cluster"')
        options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
        with (
            distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
            distributed.Client(cluster) as client,
        ):
            yield client.get_executor()
    else:
        processes = request.param == "processes"
        with (
            ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) if processes else ThreadPoolExecutor(3) as pool
        ):
            yield pool


@pytest.mark.parametrize("experiment", SWEEPS, ids=lambda module: module.__name__.rpartition(".")[2])
def test_any_executor_gives_identical_results(experiment, executor):
    settings, heard = experiment.Settings(**SWEEPS[experiment]), []
    shared = experiment.run(settings, heard.append, executor=executor)
    recent_curves.clear()
    pd.testing.assert_frame_equal(shared.table(), experiment.run(settings).table(), check_exact=True)
    assert heard == sorted(heard)
    assert heard[-1] == 1


def test_any_executor_gives_the_same_table_of_measures(executor):
    values = {"rule": [Exact(), Sarsa(step=0.5)], "radius": [111, 300], "seed": range(2)}
    shared = sweep(capacity.Settings(words=30, cues=10), executor=executor, **values)
    pd.testing.assert_frame_equal(shared, sweep(capacity.Settings(words=30, cues=10), **values), check_exact=True)
    assert shared.refused.astype(bool).tolist() == [False, False, True, True] * 2
