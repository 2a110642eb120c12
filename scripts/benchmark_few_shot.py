"""The tables of docs/few-shot.md.

python scripts/benchmark_few_shot.py targets DIR         the paper's protocol, in a run folder that it fills
python scripts/benchmark_few_shot.py unseen DIR FILES    five public files, in the folder FILES
python scripts/benchmark_few_shot.py forest              rf-pct beside scikit-learn's forest
python scripts/benchmark_few_shot.py speed               fewshot's time, by corpus and by training rows
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import mekatwin
from mekatwin import terminal
from mekatwin.data import Dataset
from mekatwin.data.corpora import CORPORA
from mekatwin.intervals import interval
from mekatwin.measures import label_scores
from mekatwin.methods import PAPER_METHODS
from mekatwin.runs.manifest import hardware
from mekatwin.runs.plan import PAPER_SIZES
from mekatwin.splits import nested_split

RIVALS = list(PAPER_METHODS)
OURS = ["fewshot", "prior", "rf-pct"]
LOSSES = {
    "log_loss": "log loss",
    "ranking_loss": "ranking loss, meka",
    "ranking_loss_half": "ranking loss, half",
}
TARGETS = dict(zip(LOSSES, (0.10, 0.06, 0.06), strict=True))
UNSEEN = {
    "flags.arff": None,
    "medical.arff": None,
    "Corel5k-test-sparse.arff": "Corel5k.xml",
    "VirusGO.arff": None,
    "Water-quality.arff": None,
}


def show(title: str, rows: list[dict[str, Any]]) -> None:
    texts = ([f"{it:.4f}" if isinstance(it, float) else it for it in row.values()] for row in rows)
    print(f"\n{title}\n\n{terminal.table(list(rows[0]), texts)}")


def run(out: Path, jobs: int | None, **experiment: Any) -> pd.DataFrame:
    asked = mekatwin.Experiment(methods=RIVALS + OURS, engines=["native"], **experiment)
    results = mekatwin.run_experiment(asked, out, jobs=jobs, progress=True)
    if len(failed := results[results.status != "ok"]):
        raise SystemExit(f"{len(failed)} cells failed, so the means would mislead: {failed.status.iloc[0]}")
    return results


def compared(results: pd.DataFrame, loss: str) -> dict[str, Any]:
    """Our methods beside the best of the twelve. The interval is over folds, of the paired difference."""
    cells = results.pivot_table(loss, ["dataset", "fold", "repeat", "size"], "method")
    means = cells.mean()
    best = means[RIVALS].idxmin()
    gain, low, _ = interval(((cells[best] - cells.fewshot) / means[best]).to_frame()).iloc[0]
    return {
        **{name: means[name] for name in OURS},
        "best of the twelve": f"{means[best]:.4f} {best}",
        "fewshot below it": f"{gain:.1%} ± {gain - low:.1%}",
    }


def show_by_dataset(results: pd.DataFrame) -> None:
    for loss, title in LOSSES.items():
        datasets = results.groupby("dataset", sort=False)
        show(title, [{"dataset": name, **compared(cells, loss)} for name, cells in datasets])


def rows_to_reach(curve: pd.Series, loss: float) -> str:
    """Where a learning curve first reaches a loss, by interpolation in the logarithm of the size."""
    for place, size in enumerate(curve.index):
        if curve[size] <= loss:
            if not place:
                return f"≤ {size}"
            around = curve.iloc[[place, place - 1]]
            return f"{np.ceil(2 ** np.interp(loss, around, np.log2(around.index))):.0f}"
    return f"> {curve.index[-1]}"


def targets(out: Path, jobs: int | None) -> None:
    results = run(out, jobs, data=list(CORPORA))
    show(
        "Targets",
        [
            {"loss": title, **compared(results, loss), "target": f"{TARGETS[loss]:.0%}"}
            for loss, title in LOSSES.items()
        ],
    )
    show_by_dataset(results)
    curves = results.groupby(["method", "size"])[list(LOSSES)].mean()
    rows = []
    for rival in curves.xs(PAPER_SIZES[-1], level="size").log_loss.drop("fewshot").sort_values().index:
        goals = curves.loc[rival, PAPER_SIZES[-1]]
        needed = {
            title: f"{rows_to_reach(curves.loc['fewshot'][loss], goals[loss])} ({goals[loss]:.3f})"
            for loss, title in LOSSES.items()
        }
        rows.append({"rival": rival, **needed})
    show("Rows that fewshot needs to match a rival's loss at 64 rows (that loss)", rows)


def unseen(out: Path, jobs: int | None, files: Path) -> None:
    data = [mekatwin.load_dataset(files / file, xml and files / xml) for file, xml in UNSEEN.items()]
    # A fifth of flags or of VirusGO is fewer than 64 rows.
    show_by_dataset(run(out, jobs, data=data, folds=3, repeats=10))


def timed(model: Any, data: Dataset, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, float]:
    """The scores, and the CPU milliseconds to train and to score."""
    X, Y, X_test = data.X[train], data.Y[train], data.X[test]
    start = process_time()
    model.fit(X, Y).predict_proba(X_test)
    milliseconds = 1000 * (process_time() - start)
    return label_scores(model, X_test), milliseconds


def first_series(data: Dataset) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for fold, size in product(range(5), PAPER_SIZES):
        split = nested_split(len(data.Y), data.fingerprint, fold, 0)
        yield split.pool[:size], split.test


def forest() -> None:
    rows = []
    for name in CORPORA:
        data, cells = mekatwin.load_dataset(name), []
        for train, test in first_series(data):
            for model in mekatwin.make_classifier("rf-pct"), RandomForestClassifier(random_state=0):
                scores, milliseconds = timed(model, data, train, test)
                Y = data.Y[test]
                cells.append([mekatwin.log_loss(Y, scores), mekatwin.ranking_loss(Y, scores), milliseconds])
        by_size = np.reshape(cells, (-1, len(PAPER_SIZES), 2, 3)).mean(axis=0)
        ours, theirs = by_size.mean(axis=0)
        rows.append(
            {
                "corpus": name,
                "log loss": f"{ours[0]:.3f} / {theirs[0]:.3f}",
                "ranking loss": f"{ours[1]:.3f} / {theirs[1]:.3f}",
                "ms": f"{ours[2]:.1f} / {theirs[2]:.0f}",
                "times as fast": f"{theirs[2] / ours[2]:.0f}",
                "at its worst size": f"{(by_size[:, 1, 2] / by_size[:, 0, 2]).min():.0f}",
            }
        )
    show("rf-pct / scikit-learn", rows)


def speed() -> None:
    rows, random = [], np.random.default_rng(0)

    def milliseconds(data: Dataset, size: int) -> float:
        train, test = random.permutation(len(data.Y))[:size], random.integers(len(data.Y), size=6000)
        return timed(mekatwin.make_classifier("fewshot"), data, train, test)[1]

    for name in CORPORA:
        data = mekatwin.load_dataset(name)
        times = [milliseconds(data, 64) for _ in range(20)]
        rows.append({"corpus": name, "median": f"{np.median(times):.0f}", "slowest": f"{max(times):.0f}"})
    show("Milliseconds to train on 64 rows and score 6,000", rows)
    imdb = mekatwin.load_dataset("imdb")
    show(
        "Seconds on Imdb, by training rows",
        [{f"{n:,}": f"{milliseconds(imdb, n) / 1000:.1f}" for n in (500, 2000, 6000)}],
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    for table, folders in (targets, ["out"]), (unseen, ["out", "files"]), (forest, []), (speed, []):
        command = commands.add_parser(table.__name__)
        command.set_defaults(table=table)
        for folder in folders:
            command.add_argument(folder, type=Path)
        if folders:
            command.add_argument("--jobs", type=int)
    arguments = vars(parser.parse_args())
    print(hardware())
    mekatwin.native.compile_kernels()
    with threadpool_limits(1):
        arguments.pop("table")(**arguments)


if __name__ == "__main__":
    main()
