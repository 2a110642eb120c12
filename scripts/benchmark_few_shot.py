"""The tables of docs/results/few-shot.md.

python scripts/benchmark_few_shot.py catalogue DIR    every corpus, in a run folder that it fills
python scripts/benchmark_few_shot.py targets DIR      the paper's whole protocol, likewise
python scripts/benchmark_few_shot.py forest           rf-pct beside scikit-learn's forest
python scripts/benchmark_few_shot.py speed            fewshot's time, by corpus and by training rows

`catalogue` can go on in the folder of examples/sequel.toml, and `targets` in that of `mekatwin reproduce`.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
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
from mekatwin.data.corpora.catalogue import CATALOGUE
from mekatwin.data.corpora.registry import CORPORA
from mekatwin.intervals import SplitDesign, interval
from mekatwin.measures import label_scores
from mekatwin.methods import PAPER_METHODS
from mekatwin.paper.protocol import PAPER_SIZES
from mekatwin.runs.storage.manifest import hardware
from mekatwin.splits import nested_split

RIVALS = list(PAPER_METHODS)
OURS = ["fewshot", "prior", "rf-pct"]
LOSSES = {
    "log_loss": "log loss",
    "ranking_loss": "ranking loss, meka",
    "ranking_loss_half": "ranking loss, half",
}
TARGETS = dict(zip(LOSSES, (0.10, 0.06, 0.06), strict=True))
DEVELOPED_ON = ["emotions-mulan", "yeast-mulan", "scene-mulan", "slashdot", "imdb"]
"""The paper's corpora, on which fewshot's constants were chosen."""
CATALOGUE_REPEATS = 4
DELICIOUS_ROWS = 2000
BY_CORPUS = SplitDesign(("corpus",))


def show(title: str, rows: list[dict[str, Any]]) -> None:
    texts = ([f"{it:.4f}" if isinstance(it, float) else it for it in row.values()] for row in rows)
    print(f"\n{title}\n\n{terminal.table(list(rows[0]), texts)}")


def run(out: Path, jobs: int | None, **experiment: Any) -> pd.DataFrame:
    asked = mekatwin.Experiment(methods=RIVALS + OURS, engines=["native"], **experiment)
    results = mekatwin.run_experiment(asked, out, jobs=jobs, progress=True)
    if len(failed := results[results.status != "ok"]):
        raise SystemExit(f"{len(failed)} cells failed, so the means would mislead: {failed.status.iloc[0]}")
    return results


def by_split(results: pd.DataFrame, loss: str) -> pd.DataFrame:
    return results.pivot_table(loss, ["dataset", "fold", "repeat", "size"], "method")


def compared(results: pd.DataFrame, loss: str) -> dict[str, Any]:
    """Our methods beside the best of the twelve. The interval is over folds, of the paired difference."""
    cells = by_split(results, loss)
    means = cells.mean()
    best = means[RIVALS].idxmin()
    gain, low, _ = interval(((cells[best] - cells.fewshot) / means[best]).to_frame()).iloc[0]
    return {
        **{name: means[name] for name in OURS},
        "best of the twelve": f"{means[best]:.4f} {best}",
        "lead": f"{gain:.1%} ± {gain - low:.1%}",
    }


def leads_over_corpora(results: pd.DataFrame, loss: str) -> dict[str, str]:
    """The mean of the corpora's leads. To speak of other data, the interval's unit must be the corpus."""
    means = by_split(results, loss).groupby("dataset").mean().rename_axis("corpus")
    leads = 1 - means.assign(best=means[RIVALS].min(axis=1)).rdiv(means.fewshot, axis=0)
    closest = leads[RIVALS].mean().idxmin()
    leads = leads[["best", closest, "prior", "rf-pct"]].rename(columns={"best": "each corpus's best"})
    wins = (leads > 0).sum()
    return {
        str(rival): f"{mean:.1%} ({low:.1%} to {high:.1%}), ahead on {wins[rival]} of {len(leads)}"
        for rival, (mean, low, high) in interval(leads, BY_CORPUS).iterrows()
    }


def rows_to_reach(curve: pd.Series, loss: float) -> str:
    """Where a learning curve first reaches a loss, by interpolation in the logarithm of the size."""
    for place, size in enumerate(curve.index):
        if curve[size] <= loss:
            if not place:
                return f"≤ {size}"
            around = curve.iloc[[place, place - 1]]
            return f"{np.ceil(2 ** np.interp(loss, around, np.log2(around.index))):.0f}"
    return f"> {curve.index[-1]}"


def rows_saved(results: pd.DataFrame, loss: str) -> str:
    """The rows that fewshot needs to match the best of the twelve at the largest size."""
    curves = by_split(results, loss).groupby("size").mean()
    return rows_to_reach(curves.fewshot, curves[RIVALS].iloc[-1].min())


def catalogue(out: Path, jobs: int | None) -> None:
    delicious = mekatwin.load_dataset("delicious")
    kept = np.sort(np.random.RandomState(0).permutation(len(delicious.Y))[:DELICIOUS_ROWS])
    sample = replace(delicious, name="delicious-sample", X=delicious.X[kept], Y=delicious.Y[kept])
    whole = [
        name for name in dict.fromkeys([*CATALOGUE, *DEVELOPED_ON]) if name not in ("delicious", "flags")
    ]
    # A fold of flags has 38 rows.
    parts = ([*whole, sample], PAPER_SIZES), (["flags"], PAPER_SIZES[:-1])
    results = pd.concat(
        run(out, jobs, data=data, sizes=sizes, repeats=CATALOGUE_REPEATS) for data, sizes in parts
    )
    is_new = ~results.dataset.isin(DEVELOPED_ON)
    groups = {"all corpora": results, "new to it": results[is_new], "developed on": results[~is_new]}
    for loss, title in LOSSES.items():
        leads = [
            {"corpora": group, "rival": rival, "fewshot's lead": lead}
            for group, cells in groups.items()
            for rival, lead in leads_over_corpora(cells, loss).items()
        ]
        show(f"{title}, over the corpora", leads)
        each = [
            {"corpus": name, **compared(cells, loss), "rows": rows_saved(cells, loss)}
            for name, cells in results.groupby("dataset")
        ]
        show(f"{title}, on each corpus", each)


def targets(out: Path, jobs: int | None) -> None:
    results = run(out, jobs, data=list(CORPORA))
    rows = [
        {"loss": title, **compared(results, loss), "target": f"{TARGETS[loss]:.0%}"}
        for loss, title in LOSSES.items()
    ]
    show("Targets", rows)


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
    mekatwin.native.compile_kernels()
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
    mekatwin.native.compile_kernels()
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
    for table, folders in (catalogue, ["out"]), (targets, ["out"]), (forest, []), (speed, []):
        command = commands.add_parser(table.__name__)
        command.set_defaults(table=table)
        for folder in folders:
            command.add_argument(folder, type=Path)
        if folders:
            command.add_argument("--jobs", type=int)
    arguments = vars(parser.parse_args())
    print(hardware())
    with threadpool_limits(1):
        arguments.pop("table")(**arguments)


if __name__ == "__main__":
    main()
