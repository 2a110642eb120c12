"""This checkout's native engine against an earlier commit's, side by side.

python scripts/benchmark_release.py COMMIT [--repeats N] [--only cells,cold], on an otherwise idle machine.
It exits with 1 if a score differs, or if the cells take 10% more CPU in all or 25% more for some method.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from timing import print_hardware, print_header, print_row

from mekatwin.data.corpora.registry import CORPORA
from mekatwin.methods import PAPER_METHODS

ROOT = Path(__file__).resolve().parent.parent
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


def compare_cells(trees: dict[str, Path], repeats: int) -> bool:
    """The two take turns at each method's six sizes, and in going first. The first repeat only warms up."""
    timed = []
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-P", "-c", _SERVE_CELLS],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=variables_for(tree),
                    text=True,
                )
            )
            for name, tree in trees.items()
        }
        for corpus, repeat, fold, method in product(CORPORA, range(repeats + 1), range(5), PAPER_METHODS):
            answers = {}
            for name in sorted(servers, reverse=(repeat + fold) % 2 == 1):
                requests, replies = servers[name].stdin, servers[name].stdout
                assert requests and replies
                print(json.dumps([corpus, fold, repeat, method]), file=requests, flush=True)
                answers[name] = json.loads(replies.readline())
            if repeat:
                (before, old_sum), (now, new_sum) = (answers[name] for name in trees)
                timed.append((corpus, method, before, now, old_sum != new_sum))
    table = pd.DataFrame(timed, columns=["corpus", "method", "before", "now", "differs"])

    def ratio(part: pd.DataFrame) -> float:
        return float(part["now"].sum() / part["before"].sum())

    commit = next(iter(trees))
    title = f"CPU time over that of {commit}, on {6 * len(table):,} of the paper's cells"
    print_header(title, "method", *CORPORA, "all", f"{commit}, ms", "now, ms")
    by_method = list(table.groupby("method", sort=False))
    for name, part in [*by_method, ("all twelve", table)]:
        ratios = [*(ratio(part[part["corpus"] == corpus]) for corpus in CORPORA), ratio(part)]
        totals = (f"{1000 * part[side].sum():.0f}" for side in ("before", "now"))
        print_row([name, *(f"{value:.2f}" for value in ratios), *totals])
    print(f"\nSeries of six cells with any other score: {table['differs'].sum()} of {len(table):,}")
    worst = max(ratio(part) for _, part in by_method)
    return not table["differs"].any() and ratio(table) <= MOST_IN_ALL and worst <= MOST_FOR_A_METHOD


def compare_cold_starts(trees: dict[str, Path], repeats: int) -> None:
    timed = []
    for _, (name, tree) in product(range(repeats), trees.items()):
        with TemporaryDirectory() as cache:
            variables = variables_for(tree) | {"MEKATWIN_CACHE": cache}
            command = [sys.executable, "-P", "-c", _FIRST_PREDICTION]
            timed.append([name, *json.loads(subprocess.check_output(command, env=variables))])
    medians = pd.DataFrame(timed, columns=["tree", "wall", "cpu"]).groupby("tree", sort=False).median()
    title = f"A first `br` prediction from an empty cache, imports included: the median of {repeats}"
    print_header(title, "", "wall, s", "CPU, s")
    for name, row in [*medians.iterrows(), ("ratio", medians.iloc[1] / medians.iloc[0])]:
        print_row([name, f"{row['wall']:.2f}", f"{row['cpu']:.2f}"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="cells,cold", type=lambda text: text.split(","))
    options = parser.parse_args()
    print_hardware()
    # A fixed place, as Numba's cache of an earlier commit may go by the path.
    earlier = ROOT / "build" / "commits" / options.commit
    if not earlier.is_dir():
        archive = subprocess.check_output(["git", "archive", options.commit], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(earlier, filter="data")
    trees = {options.commit: earlier, "this checkout": ROOT}
    kept_pace = "cells" not in options.only or compare_cells(trees, options.repeats)
    if "cold" in options.only:
        compare_cold_starts(trees, options.repeats)
    return 0 if kept_pace else 1


if __name__ == "__main__":
    sys.exit(main())
