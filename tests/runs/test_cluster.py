"""A real scheduler and two worker processes on loopback."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from subprocess import DEVNULL
from zipfile import ZipFile

import pytest

from mekatwin import Experiment, InputError, open_run, run_experiment
from runs.specimens import (
    NEAREST,
    PATIENCE,
    assert_same_measures,
    hanging_process,
    started,
    toy_dataset,
    until,
)

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path, orders):
    """The scheduler, and its workers' processes."""
    with ExitStack() as stack:
        options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
        options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
        local = stack.enter_context(distributed.LocalCluster(**options))
        flags = ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        flags += ["--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path / "dask"]
        worker = ("distributed.cli.dask_worker", local.scheduler_address, *flags)
        processes = [stack.enter_context(started(*worker, stderr=DEVNULL)) for _ in range(2)]
        until(lambda: len(local.scheduler.workers) == 2)
        yield local.scheduler, processes


def test_a_cluster_that_loses_a_worker_gives_the_measures_of_a_local_run(cluster, orders, tmp_path, request):
    scheduler, processes = cluster
    with ZipFile(tmp_path / "own.jar", "w") as jar:
        jar.writestr("note.txt", "A jar of the user's own.")
    experiment = Experiment(
        data=[toy_dataset(), toy_dataset("other", seed=1)],
        methods=["br", NEAREST],
        engines=["native", "meka"],
        sizes=[4, 8],
        repeats=1,
        jars=[tmp_path / "own.jar"],
    )
    (orders / "hang-8").touch()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run_experiment, experiment, tmp_path / "out", scheduler=scheduler.address)
        victim = hanging_process(orders).parent()
        assert victim.pid in [process.pid for process in processes]
        victim.kill()
        # The workers have their own copy by now.
        (tmp_path / "own.jar").rename(tmp_path / "moved.jar")
        (orders / "hang-8").unlink()
        results = running.result(PATIENCE)

    assert len(scheduler.workers) == 1
    assert not [name for name in scheduler.worker_plugins if name.startswith("mekatwin")]
    manifest = open_run(tmp_path / "out").manifest
    assert "own.jar" in manifest["java"]["jars"]
    assert len(manifest["history"][0]["cluster"]) == 2
    assert (results.status == "ok").all()

    request.getfixturevalue("computed")
    plain = replace(experiment, jars=[])
    assert_same_measures(results, run_experiment(plain))
    with pytest.raises(InputError, match=r"the jar own\.jar is \w+ there and not given here"):
        run_experiment(plain, tmp_path / "out")
