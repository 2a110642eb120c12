"""What the bridge and the runner add to Java's time: the same cells through them and in a plain Java loop.

Both sides start and warm up on a corpus's first rows, untimed, and then do the same chains of the whole
corpus. They take turns, so that a drift in the machine's speed falls on both. The runner's time includes its
measures, its store and its export; the plain loop's includes none. It exits with 1 if a target is missed.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import ceil
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np
import pandas as pd

import mekatwin
from mekatwin.data import Dataset, write_arff
from mekatwin.methods import PAPER_METHODS
from mekatwin.runs.cells import Cell, Outcome
from mekatwin.runs.plan import PAPER_SIZES, Plan, make_plan
from mekatwin.runs.runner import execute
from mekatwin.runs.worker import Worker
from mekatwin_bridge.classpath import compile_classes, library_jars
from mekatwin_bridge.jvm import FIRST_HEAP, JVM_OPTIONS
from mekatwin_bridge.runtime import find_java

WALL_SHARE, WALL_SECONDS = 0.15, 0.003
REPORTED_SHARE, REPORTED_SECONDS = 0.10, 0.005
# Emotions has as many chains as in the protocol, and the others what fits in a few minutes.
CHAINS = {"emotions": 100, "yeast": 3, "scene": 3, "slashdot": 1, "imdb": 1}
WARM_UP = "warm-up"
WARM_UP_ROWS = 320  # The fewest that have a pool of 64.
WARM_UP_SIZES = (8, 16)  # The bridge warms a method up on fewer than 16 rows, and again on more.
WARM_UP_SECONDS, WARM_UP_ROUNDS = 0.15, 20  # As in its Model.java.
TIMES = ["fit_seconds", "predict_seconds"]
PLAIN_COLUMNS = ["wall_seconds", *TIMES, "log_loss"]


def plan_of(data: Dataset, methods: list[str], chains: int) -> Plan:
    head = replace(data, name=WARM_UP, X=data.X[:WARM_UP_ROWS], Y=data.Y[:WARM_UP_ROWS])
    plan = make_plan(
        mekatwin.Experiment(
            data=[head, data], methods=methods, engines=["meka"], control=False, max_folds=1, repeats=chains
        )
    )
    warm_up = [cell for cell in plan.cells if cell.dataset == WARM_UP and cell.size in WARM_UP_SIZES]
    return replace(plan, cells=warm_up + [cell for cell in plan.cells if cell.dataset != WARM_UP])


@contextmanager
def plain_java(data: Dataset, plan: Plan, folder: Path) -> Iterator[Callable[[Cell], list[float]]]:
    """A function that has the plain loop compute a cell, and returns its `PLAIN_COLUMNS`."""
    # The bridge's names, because those of the labels change HOMER's hierarchy.
    features, labels = [f"x{i}" for i in range(data.X.shape[1])], [f"y{i}" for i in range(data.Y.shape[1])]
    write_arff(replace(data, feature_names=features, label_names=labels), folder / "data.arff")
    java, jars = find_java(), library_jars(None)
    classes = compile_classes(java, [Path(__file__).with_name("PlainLoop.java")], jars)
    class_path = os.pathsep.join(map(str, [classes, *jars]))
    no_logging = f"-Djava.util.logging.config.file={os.devnull}"
    command: list[str | Path] = [
        java.executable,
        *FIRST_HEAP,
        *JVM_OPTIONS,
        no_logging,
        "-cp",
        class_path,
        "PlainLoop",
        "data.arff",
    ]
    dataset = None

    def compute(cell: Cell) -> list[float]:
        nonlocal dataset
        assert loop.stdout is not None
        train, test = plan.problems[cell.dataset].splitter.rows(cell.fold, cell.repeat, cell.size)
        if cell.dataset != dataset:
            dataset = cell.dataset
            print("test", *test, file=loop.stdin)
        print(cell.method, *train, file=loop.stdin, flush=True)
        return [float(number) for number in loop.stdout.readline().split()]

    environment = os.environ | {"WEKA_HOME": str(folder)}
    with Popen(command, stdin=PIPE, stdout=PIPE, cwd=folder, env=environment, text=True) as loop:
        yield compute


def take_turns(
    plan: Plan, in_plain_java: Callable[[Cell], list[float]], turn: int, folder: Path
) -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """Each side's results, and the runner's wall time from the last warm-up cell to the run's end."""
    compute, plain, start = Worker.compute, {}, perf_counter()

    def in_turns(worker: Worker, batch: Sequence[Cell]) -> Iterator[Outcome]:
        nonlocal start
        for first in range(0, len(batch), turn):
            outcomes = list(compute(worker, batch[first : first + turn]))
            paused = perf_counter()
            for outcome in outcomes:
                for _ in range(1 + warm_up_rounds(outcome)):
                    plain[outcome.cell] = in_plain_java(outcome.cell)
            start = perf_counter() - (0 if batch[0].dataset == WARM_UP else paused - start)
            yield from outcomes

    with patch.object(Worker, "compute", in_turns):
        run = execute(plan, folder, jobs=1)
    seconds = perf_counter() - start
    timed = [cell for cell in plan.cells if cell.dataset != WARM_UP]
    alone = pd.DataFrame([plain[cell] for cell in timed], columns=PLAIN_COLUMNS)
    return pd.DataFrame(timed).merge(run.results), alone, seconds


def warm_up_rounds(outcome: Outcome) -> int:
    """About as often as the bridge ran this cell beforehand."""
    if outcome.cell.dataset != WARM_UP or outcome.cell.repeat or not outcome.fit_seconds:
        return 0
    return min(ceil(WARM_UP_SECONDS / (outcome.fit_seconds + (outcome.predict_seconds or 0))), WARM_UP_ROUNDS)


def compare(corpus: str, methods: list[str], chains: int, folder: Path) -> bool:
    """Print the comparison for one corpus, and say whether it meets the targets."""
    data = mekatwin.load_dataset(corpus)
    plan = plan_of(data, methods, chains)
    with plain_java(data, plan, folder) as in_plain_java:
        # A turn is a cell. Where the runner's cost of handing over a chain would show, it is the chain.
        turn = len(PAPER_SIZES) if corpus == "emotions" else 1
        cells, plain, seconds = take_turns(plan, in_plain_java, turn, folder / "run")

    bridged, alone = seconds / len(cells), plain["wall_seconds"].mean()
    allowed = max(WALL_SHARE * alone, WALL_SECONDS)
    # The runner cannot be much faster than Java alone, so that can only be noise.
    verdict = "MISSED" if bridged - alone > allowed else "TOO NOISY" if alone - bridged > allowed else "met"
    same = np.isclose(cells["log_loss"], plain["log_loss"], rtol=0, atol=1e-9, equal_nan=True)
    print(f"{corpus}: {same.sum()} of {len(cells)} cells have the same log loss on both sides")
    if not same.all():
        # Expected of homer and mlknn, whose scores on plain sparse rows may not be those on dense ones.
        print(f"The others are of {', '.join(cells['method'][~same].unique())}")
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
