"""A small dataset, estimators that misbehave on request, and ways to watch real processes."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import mekatwin
from mekatwin.runs.storage.store import open_store

TIMES = ["fit_seconds", "predict_seconds"]
PATIENCE = 180


def toy_dataset(name="toy", rows=60, labels=5, seed=0):
    X = np.random.RandomState(seed).normal(size=(rows, 8))
    Y = X[:, :labels] + X[:, 1 : labels + 1] > 0.3
    features, names = [f"x{i}" for i in range(8)], [f"y{i}" for i in range(labels)]
    return mekatwin.Dataset(name=name, X=X, Y=Y, feature_names=features, label_names=names)


class Nearest:
    """Softened labels of the nearest training row.

    While SPECIMEN_FOLDER holds a file such as `hang-8`, a fit on 8 rows does what the file's name says.
    """

    def fit(self, X, Y):
        self.X, self.Y = X, Y
        if folder := os.environ.get("SPECIMEN_FOLDER"):
            misbehave(Path(folder), len(Y))
        return self

    def predict_proba(self, X):
        return 0.1 + 0.8 * self.Y[((X[:, None] - self.X) ** 2).sum(axis=2).argmin(axis=1)]


def misbehave(folder, size):
    print("An estimator's chatter must not reach the worker's answers.")
    while (folder / f"hang-{size}").exists():
        (folder / f"hanging-{os.getpid()}").touch()
        time.sleep(0.05)
    if (folder / f"raise-{size}").exists():
        raise ArithmeticError("first line\nsecond line")
    if (folder / f"die-{size}").exists():
        psutil.Process().kill()


NEAREST = "runs.specimens.Nearest"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.25)
    return value


def hanging_process(folder):
    """Wait for a fit to hang, and return its process."""
    marker = until(lambda: next((it for it in folder.glob("hanging-*") if is_alive(pid_in(it))), None))
    return psutil.Process(pid_in(marker))


def pid_in(marker):
    return int(marker.name.removeprefix("hanging-"))


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def count_finished(folder):
    with suppress(mekatwin.InputError):
        return len(mekatwin.open_run(folder).results)
    return 0


def without_times(results):
    key = ["dataset", "method", "engine", "fold", "repeat", "size"]
    return results.drop(columns=TIMES).sort_values(key, ignore_index=True)


def assert_same_measures(results, expected):
    pd.testing.assert_frame_equal(without_times(results), without_times(expected), check_exact=True)


@contextmanager
def started(module, *arguments, **options):
    """A Python program in a session of its own, as a shell starts one; killed when the block ends."""
    paths = filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | options.pop("env", {})
    with subprocess.Popen(
        [sys.executable, "-c", f"from {module} import main; main()", *map(str, arguments)],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        env=environment,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def command(*arguments, **options):
    return started("mekatwin.cli", *arguments, **options)


@contextmanager
def edited_manifest(folder):
    """Change a folder's manifest, as if another version had written it."""
    with open_store(folder) as store:
        manifest = store.manifest()
        yield manifest
        store.write_manifest(manifest)
