"""What the bridge and the runner add to Java's time: the same cells through them and in a plain Java loop.

Both sides first run one chain of every method, which pays for starting and warming up and is reported
apart; the comparison is of the chains that follow. Run it on a quiet machine. It exits with 1 if a target
is missed.
"""

import argparse
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd

import mekatwin
from mekatwin.data import Dataset, write_arff
from mekatwin.methods import PAPER_METHODS
from mekatwin.runs import Run
from mekatwin_bridge.classpath import compile_classes, library_jars
from mekatwin_bridge.jvm import FIRST_HEAP, JVM_OPTIONS
from mekatwin_bridge.runtime import find_java

WALL_SHARE, WALL_SECONDS = 0.15, 0.003
REPORTED_SHARE, REPORTED_SECONDS = 0.10, 0.005
# Enough chains for some twenty seconds a side, or one.
CHAINS = {"emotions": 30, "yeast": 3, "scene": 3, "slashdot": 1, "imdb": 1}


def through_runner(experiment: mekatwin.Experiment, folder: Path) -> tuple[Run, float]:
    start = perf_counter()
    mekatwin.run_experiment(experiment, folder, jobs=1)
    seconds = perf_counter() - start
    return mekatwin.open_run(folder), seconds


def in_plain_java(data: Dataset, run: Run, cells: pd.DataFrame, folder: Path) -> pd.DataFrame:
    files = [folder / name for name in ("data.arff", "cells.txt", "results.txt")]
    # The bridge's names, because those of the labels change HOMER's hierarchy.
    features, labels = [f"x{i}" for i in range(data.X.shape[1])], [f"y{i}" for i in range(data.Y.shape[1])]
    write_arff(replace(data, feature_names=features, label_names=labels), files[0])
    lines: list[list[object]] = []
    for method, repeat, size in zip(cells["method"], cells["repeat"], cells["size"], strict=True):
        train, test = run.rows(data.name, 0, repeat, size)
        lines.append([method, *train])
    files[1].write_text("".join(" ".join(map(str, line)) + "\n" for line in [[*test], *lines]))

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
    columns = ["wall_seconds", "fit_seconds", "predict_seconds", "log_loss"]
    return pd.read_csv(files[2], sep=" ", names=columns).set_index(cells.index)


def compare(corpus: str, methods: list[str], chains: int, folder: Path) -> bool:
    """Print the comparison for one corpus, and say whether it meets the targets."""
    experiment = mekatwin.Experiment(
        data=[corpus], methods=methods, engines=["meka"], control=False, max_folds=1, repeats=1
    )
    through_runner(replace(experiment, methods=["baseline"]), folder / "caches")
    _, first_chain = through_runner(experiment, folder / "first")
    run, all_chains = through_runner(replace(experiment, repeats=1 + chains), folder / "all")
    cells = run.results.sort_values("repeat", kind="stable")
    plain = in_plain_java(mekatwin.load_dataset(corpus), run, cells, folder)

    timed = cells["repeat"] > 0
    bridged, alone = (all_chains - first_chain) / timed.sum(), plain["wall_seconds"][timed].mean()
    allowed = max(WALL_SHARE * alone, WALL_SECONDS)
    # The runner cannot be much faster than Java alone, so that can only be noise.
    verdict = "MISSED" if bridged - alone > allowed else "TOO NOISY" if alone - bridged > allowed else "met"
    same = np.isclose(cells["log_loss"], plain["log_loss"], rtol=0, atol=1e-9, equal_nan=True)
    print(f"\n{corpus}: {same.sum()} of {len(cells)} cells have the same log loss on both sides")
    first_alone = plain["wall_seconds"][~timed].sum()
    print(f"Start and first chain: {first_chain:.1f} s; the first chain in plain Java: {first_alone:.1f} s")
    print(
        f"Wall time a cell, over {timed.sum()} more: {bridged * 1e3:.1f} ms against {alone * 1e3:.1f} ms "
        f"({(bridged - alone) * 1e3:+.1f} ms, {bridged / alone - 1:+.0%}): {verdict}"
    )

    times = ["fit_seconds", "predict_seconds"]
    ours, theirs = (side[times][timed].groupby(cells["method"], sort=False).mean() for side in (cells, plain))
    met = ((ours - theirs).abs() <= np.maximum(REPORTED_SHARE * theirs, REPORTED_SECONDS)).all(axis=1)
    table = (pd.concat([ours, theirs], axis=1) * 1e3).round(1)
    table.columns = ["fit ms", "predict ms", "plain fit ms", "plain predict ms"]
    print(table.assign(target=met.map({True: "met", False: "MISSED"})).to_string())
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
