"""What the bridge and the runner add to Java's time: the same cells through them and in a plain Java loop.

Both sides start and warm up on a corpus's first rows, untimed, and then do the same chains of the whole
corpus. The runner's time includes its measures, its store and its export; the plain loop's includes none.
Run it on a quiet machine. It exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np
import pandas as pd

import mekatwin
from mekatwin.data import Dataset, write_arff
from mekatwin.methods import PAPER_METHODS
from mekatwin.runs.cells import Cell, Outcome
from mekatwin.runs.plan import Plan, make_plan
from mekatwin.runs.runner import execute
from mekatwin.runs.worker import Worker
from mekatwin_bridge.classpath import compile_classes, library_jars
from mekatwin_bridge.jvm import FIRST_HEAP, JVM_OPTIONS
from mekatwin_bridge.runtime import find_java

WALL_SHARE, WALL_SECONDS = 0.15, 0.003
REPORTED_SHARE, REPORTED_SECONDS = 0.10, 0.005
# Enough chains for some fifteen seconds a side, or one.
CHAINS = {"emotions": 20, "yeast": 2, "scene": 2, "slashdot": 1, "imdb": 1}
WARM_UP = "warm-up"
WARM_UP_ROWS = 320  # The fewest that have a pool of 64.
WARM_UP_SIZES = (8, 16)  # The bridge warms a method up on fewer than 16 rows, and again on more.
WARM_UP_SECONDS, WARM_UP_ROUNDS = 0.15, 20  # As in its Model.java.
TIMES = ["fit_seconds", "predict_seconds"]


def plan_of(data: Dataset, methods: list[str], chains: int) -> Plan:
    head = replace(data, name=WARM_UP, X=data.X[:WARM_UP_ROWS], Y=data.Y[:WARM_UP_ROWS])
    plan = make_plan(
        mekatwin.Experiment(
            data=[head, data], methods=methods, engines=["meka"], control=False, max_folds=1, repeats=chains
        )
    )
    warm_up = [cell for cell in plan.cells if cell.dataset == WARM_UP and cell.size in WARM_UP_SIZES]
    return replace(plan, cells=warm_up + [cell for cell in plan.cells if cell.dataset != WARM_UP])


def through_runner(plan: Plan, folder: Path) -> tuple[pd.DataFrame, float]:
    """The results in the plan's order, and the wall time from the last warm-up cell to the run's end."""
    compute, warmed_up = Worker.compute, perf_counter()

    def watched(worker: Worker, batch: Sequence[Cell]) -> Iterator[Outcome]:
        nonlocal warmed_up
        yield from compute(worker, batch)
        if batch[0].dataset == WARM_UP:
            warmed_up = perf_counter()

    with patch.object(Worker, "compute", watched):
        run = execute(plan, folder, jobs=1)
    seconds = perf_counter() - warmed_up
    return pd.DataFrame(plan.cells).merge(run.results), seconds


def with_warm_up(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells, with each first one repeated about as often as the bridge runs it to warm up."""
    rounds = np.ceil(WARM_UP_SECONDS / cells[TIMES].sum(axis=1)).clip(upper=WARM_UP_ROUNDS)
    first = (cells["dataset"] == WARM_UP) & (cells["repeat"] == 0)
    return cells.loc[cells.index.repeat(1 + rounds.where(first, 0).astype(int))]


def in_plain_java(data: Dataset, plan: Plan, cells: pd.DataFrame, folder: Path) -> pd.DataFrame:
    files = [folder / name for name in ("data.arff", "cells.txt", "results.txt")]
    # The bridge's names, because those of the labels change HOMER's hierarchy.
    features, labels = [f"x{i}" for i in range(data.X.shape[1])], [f"y{i}" for i in range(data.Y.shape[1])]
    write_arff(replace(data, feature_names=features, label_names=labels), files[0])
    with files[1].open("w") as lines:
        dataset = None
        for cell in (plan.cells[position] for position in cells.index):
            train, test = plan.problems[cell.dataset].splitter.rows(cell.fold, cell.repeat, cell.size)
            if cell.dataset != dataset:
                dataset = cell.dataset
                print("test", *test, file=lines)
            print(cell.method, *train, file=lines)

    java, jars = find_java(), library_jars(None)
    classes = compile_classes(java, [Path(__file__).with_name("PlainLoop.java")], jars)
    class_path = os.pathsep.join(map(str, [classes, *jars]))
    no_logging = f"-Djava.util.logging.config.file={os.devnull}"
    subprocess.run(
        [java.executable, *FIRST_HEAP, *JVM_OPTIONS, no_logging, "-cp", class_path, "PlainLoop", *files],
        cwd=folder,
        env=os.environ | {"WEKA_HOME": str(folder)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return pd.read_csv(files[2], sep=" ", names=["wall_seconds", *TIMES, "log_loss"]).set_index(cells.index)


def compare(corpus: str, methods: list[str], chains: int, folder: Path) -> bool:
    """Print the comparison for one corpus, and say whether it meets the targets."""
    data = mekatwin.load_dataset(corpus)
    plan = plan_of(data, methods, chains)
    cells, seconds = through_runner(plan, folder / "run")
    plain = in_plain_java(data, plan, with_warm_up(cells), folder)
    cells = cells[cells["dataset"] != WARM_UP]
    plain = plain.loc[cells.index]

    bridged, alone = seconds / len(cells), plain["wall_seconds"].mean()
    allowed = max(WALL_SHARE * alone, WALL_SECONDS)
    # The runner cannot be much faster than Java alone, so that can only be noise.
    verdict = "MISSED" if bridged - alone > allowed else "TOO NOISY" if alone - bridged > allowed else "met"
    same = np.isclose(cells["log_loss"], plain["log_loss"], rtol=0, atol=1e-9, equal_nan=True)
    print(f"{corpus}: {same.sum()} of {len(cells)} cells have the same log loss on both sides")
    print(
        f"Wall time a cell: {bridged * 1e3:.1f} ms against {alone * 1e3:.1f} ms "
        f"({(bridged - alone) * 1e3:+.1f} ms, {bridged / alone - 1:+.0%}): {verdict}"
    )
    learning, learning_alone = (side[TIMES].sum(axis=1).mean() for side in (cells, plain))
    print(
        f"Of which outside the learner: {(bridged - learning) * 1e3:.1f} ms "
        f"against {(alone - learning_alone) * 1e3:.1f} ms"
    )

    ours, theirs = (side[TIMES].groupby(cells["method"], sort=False).mean() for side in (cells, plain))
    met = ((ours - theirs).abs() <= np.maximum(REPORTED_SHARE * theirs, REPORTED_SECONDS)).all(axis=1)
    table = (pd.concat([ours, theirs], axis=1) * 1e3).round(1)
    table.columns = ["fit ms", "predict ms", "plain fit ms", "plain predict ms"]
    print(table.assign(target=met.map({True: "met", False: "MISSED"})).to_string(), end="\n\n", flush=True)
    return verdict == "met" and bool(met.all())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", choices=CHAINS, default=list(CHAINS))
    parser.add_argument("--methods", nargs="+", choices=PAPER_METHODS, default=list(PAPER_METHODS))
    parser.add_argument("--chains", type=int, help="chains to compare; by default, more for smaller corpora")
    options = parser.parse_args()
    met = []
    for corpus in options.data:
        with TemporaryDirectory() as folder:
            met.append(compare(corpus, options.methods, options.chains or CHAINS[corpus], Path(folder)))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
