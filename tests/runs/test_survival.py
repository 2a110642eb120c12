"""Real processes and real signals: whatever stops a run, it ends as an unbroken one does."""

import os
import signal
import sys
from dataclasses import replace

import psutil
import pytest

import mekatwin
from mekatwin import Experiment, InputError, RunStopped, open_run, run_experiment
from runs.specimens import (
    NEAREST,
    PATIENCE,
    assert_same_measures,
    command,
    count_finished,
    hanging_process,
    is_alive,
    toy_dataset,
    until,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

FLAGS = ["--methods", NEAREST, "--sizes", "2,4,8,12", "--repeats", "2", "--no-control", "--keep-scores"]
SAME = Experiment(methods=[NEAREST], sizes=[2, 4, 8, 12], repeats=2, control=False, keep_scores=True)
# Small in memory, and so many rounds that it does not end.
ENDLESS = "meka.BR -W weka.classifiers.functions.MultilayerPerceptron -- -N 2000000000"


def jvms_of(pid):
    """The processes below `pid` that have loaded a JVM."""
    descendants = psutil.Process(pid).children(recursive=True)
    return [it for it in descendants if any("libjvm" in part.path for part in memory_of(it))]


def memory_of(process):
    try:
        return process.memory_maps()
    except psutil.Error:
        return []


def test_one_disaster_after_another(toy_file, orders, tmp_path, request):
    out, experiment = tmp_path / "out", replace(SAME, data=[toy_file])
    arguments = ["run", "--data", toy_file, *FLAGS, "--jobs", "1", "--out", out]

    (orders / "hang-4").touch()
    with command(*arguments) as process:
        # A dead worker is replaced, and its cell is tried again.
        first = hanging_process(orders)
        first.kill()
        until(lambda: not is_alive(first.pid))
        worker = hanging_process(orders)
        until(lambda: count_finished(out) == 1)
        with pytest.raises(InputError, match="in use by another run"):
            run_experiment(experiment, out)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert process.stderr.read().splitlines()[-1].startswith("Interrupted. Finished cells are kept")
    assert not is_alive(worker.pid)
    assert len((out / "results.csv").read_text(encoding="utf-8").splitlines()) == 2
    first_time = open_run(out).results.fit_seconds[0]

    (orders / "hang-4").rename(orders / "hang-8")
    with command(*arguments) as process:
        worker = hanging_process(orders)
        until(lambda: count_finished(out) == 2)
        process.kill()
    until(lambda: not is_alive(worker.pid))

    (orders / "hang-8").rename(orders / "hang-12")
    with command(*arguments) as process:
        hanging_process(orders)
        until(lambda: count_finished(out) == 3)
        # From here on its writes fail, as on a full disk.
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        (orders / "hang-12").unlink()
        assert process.wait(PATIENCE) == 1
        assert process.stderr.read().splitlines()[-1].startswith(f"Error: Cannot use {out / 'run.sqlite'}")
    assert (count_finished(out), open_run(out).planned) == (3, 40)

    resumed = run_experiment(experiment, out, jobs=2)
    assert resumed.fit_seconds[0] == first_time
    request.getfixturevalue("computed")
    assert_same_measures(resumed, run_experiment(experiment))


def test_a_cell_that_hangs_or_crashes_does_not_stop_the_others(orders, tmp_path, request):
    experiment = replace(SAME, data=[toy_dataset()], sizes=[2, 4, 8], repeats=1, max_folds=1, time_limit=2)
    (orders / "hang-2").touch()
    (orders / "die-8").touch()
    timeout = "timeout: no answer within the time limit of 2 s"
    with pytest.raises(RunStopped, match="1 of the cells could not be computed") as stop:
        run_experiment(experiment, tmp_path / "out")
    assert stop.value.results.status.tolist() == [timeout, "ok", "crashed: its process ended with signal 9"]

    (orders / "die-8").unlink()
    request.getfixturevalue("computed")
    assert run_experiment(experiment, tmp_path / "out").status.tolist() == [timeout, "ok", "ok"]


def test_a_long_java_fit_outlives_a_dead_jvm_and_ends_at_ctrl_c(tmp_path):
    folder = tmp_path / "mes données" / "run 1"
    for name in "work", "temporary":
        (folder / name).mkdir(parents=True)
    mekatwin.write_arff(toy_dataset(), folder / "toy.arff")
    flags = ["--data", folder / "toy.arff", "--methods", f"meka.BR,{ENDLESS}", "--sizes", "12", "--jobs", "1"]
    flags += ["--engines", "meka"]
    (folder / "work").chmod(0o555)
    places = {"cwd": folder / "work", "env": {"TMPDIR": str(folder / "temporary")}}
    with command("run", *flags, "--no-control", "--out", folder / "out", **places) as process:
        until(lambda: count_finished(folder / "out") == 1)
        (first,) = jvms_of(process.pid)
        first.kill()
        (second,) = until(lambda: [jvm for jvm in jvms_of(process.pid) if jvm != first])
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    assert not is_alive(second.pid)
    assert open_run(folder / "out").results.status.tolist() == ["ok"]
    assert not [*(folder / "work").iterdir(), *(folder / "temporary").iterdir()]


def test_a_full_heap_and_a_time_limit_fail_only_their_own_java_cells(computed):
    hungry = "meka.BR -W weka.classifiers.meta.Bagging -- -I 100000000"
    methods = [hungry, "meka.MajorityLabelset"]
    experiment = replace(SAME, data=[toy_dataset()], methods=methods, sizes=[12], repeats=1, max_folds=1)
    with pytest.raises(RunStopped, match="OutOfMemoryError") as stop:
        run_experiment(replace(experiment, heap="32m", engines="meka"))
    full, fine = stop.value.results.status
    assert full.startswith("crashed: java.lang.OutOfMemoryError")
    assert "heap option" in full
    assert fine == "ok"
    (late,) = run_experiment(replace(experiment, methods=[ENDLESS], time_limit=0.5)).status
    assert late.startswith("timeout: ")
