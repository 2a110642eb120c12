"""This checkout's native engine against an earlier commit's, side by side.

It fails if a score differs, or if the cells take 10% more CPU in all or 25% more for some method.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import ROOT
from benchmarks.data import CORPORA, FOLDS, METHODS, Names
from benchmarks.report import Report, Row
from benchmarks.timing import Race, medians, ratio, ratio_rows

PYTHON = [sys.executable, "-P", "-c"]
MOST_IN_ALL, MOST_FOR_A_METHOD = 1.10, 1.25

# Both programs use only what every release offers.
_SERVE_CELLS = """
import functools, gc, json, os, sys, time, zlib
import mekatwin
from mekatwin.splits import nested_split

@functools.lru_cache(1)
def rows(corpus, fold, repeat):
    data = mekatwin.load_dataset(corpus)
    split = nested_split(len(data.Y), data.fingerprint, fold, repeat)
    return data.X[split.pool[:64]], data.Y[split.pool[:64]], data.X[split.test]

mekatwin.native.compile_kernels()
gc.freeze()
if hasattr(os, "sched_setaffinity"):  # Both on one core, as two can differ in speed.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for line in sys.stdin:
    *series, method = json.loads(line)
    (X, Y, X_test), seconds, checksum = rows(*series), 0.0, 0
    for size in (2, 4, 8, 16, 32, 64):
        model, train = mekatwin.make_classifier(method), (X[:size], Y[:size])
        start = time.process_time()
        scores = model.fit(*train).predict_proba(X_test)
        seconds += time.process_time() - start
        checksum = zlib.crc32(scores, checksum)
    print(json.dumps([seconds, checksum]), flush=True)
"""
_FIRST_PREDICTION = """
import json, time
wall, cpu = time.perf_counter(), time.process_time()
import mekatwin
data = mekatwin.load_dataset("yeast")
mekatwin.make_classifier("br").fit(data.X[:64], data.Y[:64]).predict_proba(data.X[64:])
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu]))
"""


def variables_for(tree: Path) -> dict[str, str]:
    packages = os.pathsep.join(str(tree / part) for part in ("suite", "native", "bridge", "jars"))
    return os.environ | {"PYTHONPATH": packages, "OPENBLAS_NUM_THREADS": "1"}


def tree_of(commit: str) -> Path:
    # A fixed place, as Numba's cache of an earlier commit may go by the path.
    tree = ROOT / "build" / "commits" / commit
    if not tree.is_dir():
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(tree, filter="data")
    return tree


def growth(races: pd.DataFrame) -> float:
    return 1 / ratio(races)


def cells(
    report: Report, commit: str, repeats: int = 3, data: Names = CORPORA, methods: Names = METHODS
) -> None:
    """The two take turns at each method's six sizes, and in going first. A further repeat warms them up."""
    races: dict[str, list[Race]] = {method: [] for method in methods}
    with ExitStack() as stack:
        earlier, ours = (
            stack.enter_context(
                subprocess.Popen(
                    [*PYTHON, _SERVE_CELLS], stdin=PIPE, stdout=PIPE, env=variables_for(tree), text=True
                )
            )
            for tree in (tree_of(commit), ROOT)
        )
        for corpus, repeat, fold, method in product(data, range(repeats + 1), FOLDS, methods):
            answers = {}
            for server in (ours, earlier) if (repeat + fold) % 2 else (earlier, ours):
                assert server.stdin and server.stdout
                print(json.dumps([corpus, fold, repeat, method]), file=server.stdin, flush=True)
                answers[server] = json.loads(server.stdout.readline())
            if repeat:
                (before, old_sum), (now, new_sum) = answers[earlier], answers[ours]
                races[method].append(Race(corpus, before, now, old_sum != new_sum))

    def totals(it: pd.DataFrame) -> Row:
        return (
            f"{1000 * it.theirs.sum():.0f}",
            f"{1000 * it.ours.sum():.0f}",
            6 * len(it),
            it.difference.sum(),
        )

    columns = "method", *data, "all", f"{commit}, ms", "now, ms", "cells", "series with another score"
    report.table(
        f"CPU time over that of {commit}", columns, ratio_rows(races.items(), data, totals, "all", of=growth)
    )
    frames = {method: pd.DataFrame(own) for method, own in races.items()}
    for method, frame in frames.items():
        report.check(not frame.difference.any(), f"{method} has other scores")
        report.check(growth(frame) <= MOST_FOR_A_METHOD, f"{method} is slower")
    report.check(growth(pd.concat(frames)) <= MOST_IN_ALL, "the cells are slower in all")


def cold(report: Report, commit: str, repeats: int = 3) -> None:
    """A first `br` prediction from an empty cache, imports included."""

    def seconds(tree: Path) -> list[float]:
        with TemporaryDirectory() as cache:
            variables = variables_for(tree) | {"MEKATWIN_CACHE": cache}
            return json.loads(subprocess.check_output([*PYTHON, _FIRST_PREDICTION], env=variables))

    before, now = medians(seconds, [tree_of(commit), ROOT], repeats)
    lines = {commit: before, "this checkout": now, "ratio": now / before}
    rows = ([name, f"{wall:.2f}", f"{cpu:.2f}"] for name, (wall, cpu) in lines.items())
    report.table(f"A first prediction: the median of {repeats}", ["", "wall, s", "CPU, s"], rows)


PARTS = cells, cold
