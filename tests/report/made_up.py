"""Runs whose truth is known."""

from itertools import product

import numpy as np
import pandas as pd

from mekatwin.data.corpora.registry import CORPORA
from mekatwin.measures import PAPER_MEASURES
from mekatwin.runs import Run

KEY = ["dataset", "method", "engine", "fold", "repeat", "size"]
SIZES = (2, 4, 8, 16, 32, 64)
COLUMNS = ["log_loss", "log_slope", "ranking_loss", "ranking_slope", "fit_seconds", "predict_seconds"]

AS_THE_PAPER_SAYS = pd.DataFrame.from_dict(
    {
        "mlknn": [0.40, -0.02, 0.27, -0.030, 0.002, 0.2],
        "adaboost-mh": [0.45, -0.02, 0.35, -0.010, 0.5, 1.0],
        "ecc": [0.55, -0.03, 0.29, -0.015, 1.0, 1.0],
        "ebr": [0.50, -0.03, 0.31, -0.015, 1.5, 1.5],
        "rakel2": [0.60, -0.03, 0.33, -0.010, 0.4, 2.0],
        "rakel1": [0.65, -0.03, 0.37, -0.010, 0.3, 1.0],
        "clr": [0.70, -0.02, 0.25, -0.035, 0.8, 4.0],
        "homer": [0.90, 0.02, 0.39, -0.005, 0.6, 0.3],
        "lp": [1.20, -0.04, 0.41, -0.005, 0.02, 0.01],
        "br": [1.00, 0.02, 0.43, -0.005, 0.1, 0.1],
        "cc": [1.30, 0.02, 0.45, -0.005, 0.15, 0.12],
        "baseline": [1.50, 0.02, 0.47, 0.0, 0.0002, 0.001],
    },
    orient="index",
    columns=COLUMNS,
)
"""Each method's true means, and its changes when the training set doubles. All eleven claims are true."""


def changed(**rows):
    """The paper's truth with some values changed or some methods added, as in ecc={"log_loss": 0.1}."""
    truth = AS_THE_PAPER_SAYS.copy()
    for name, values in rows.items():
        method = name.replace("_", "-")
        if method not in truth.index:
            truth.loc[method] = truth.loc["homer"]
        truth.loc[method, list(values)] = list(values.values())
    return truth


def made_up_run(
    folder=None,
    truth=AS_THE_PAPER_SAYS,
    *,
    datasets=("yeast", "scene"),
    folds=5,
    repeats=1,
    java_repeats=1,
    sizes=SIZES,
    protocol="nested",
    noise=0.002,
    seed=0,
):
    """`noise` is the deviation of a method's luck in a fold, and again in a cell."""
    rng = np.random.default_rng(seed)
    splits = product(datasets, truth.index, ["native"], range(folds), range(repeats), sizes or [80])
    native = pd.DataFrame(splits, columns=KEY).assign(status="ok")
    true = truth.loc[native["method"]].reset_index(drop=True)
    doublings = np.log2(native["size"]) - np.log2(sizes or [80]).mean()
    fold = native.groupby(["dataset", "method", "fold"]).ngroup()
    hardness = native["dataset"].map({name: i - (len(datasets) - 1) / 2 for i, name in enumerate(datasets)})

    def luck():
        return noise * (rng.standard_normal(fold.max() + 1)[fold] + rng.standard_normal(len(fold)))

    shift = 0.1 * hardness / len(datasets)
    native["log_loss"] = true["log_loss"] + true["log_slope"] * doublings + shift + luck()
    native[list(PAPER_MEASURES[1:])] = np.outer(
        true["ranking_loss"] + true["ranking_slope"] * doublings + shift + luck(), np.ones(5)
    )
    for time in "fit_seconds", "predict_seconds":
        native[time] = true[time] * np.exp(luck()) / 100
    paired = (native["repeat"] < java_repeats) & ~native["method"].isin(["prior", "rf-pct", "fewshot"])
    native["score_difference"] = np.where(paired, 1e-16, np.nan)
    java = native[paired].assign(engine="meka")
    java[["fit_seconds", "predict_seconds"]] *= 100
    results = pd.concat([native, java], ignore_index=True)
    settings = {"protocol": protocol, "folds": folds, "sizes": sizes, "repeats": repeats, "threshold": 0.5}
    hardware = {"processor": "Abacus", "cores": 2, "memory_bytes": 2**33, "system": "Linux"}
    manifest = {
        "seed": seed,
        "experiment": settings,
        "datasets": {
            name: {
                "source": name if name in CORPORA else f"./{name}.arff",
                "fingerprint": "f" * 64,
                "training_rows": 80 if protocol == "holdout" else None,
                "description": CORPORA.get(name, CORPORA["yeast"]).paper._asdict() | {"rows": 100},
            }
            for name in datasets
        },
        "methods": {name: {"method": name, "parameters": {}} for name in truth.index},
        "commands": ["mekatwin reproduce --out run"],
        "history": [{"versions": {"mekatwin": "0.1.0"}, "hardware": hardware, "java": None}],
    }
    return Run(folder, manifest, results[KEY], results)


def fail(run, query, status="java-error: no answer"):
    rows = run.results.eval(query)
    run.results.loc[rows, run.results.columns.difference([*KEY, "status"])] = np.nan
    run.results.loc[rows, "status"] = status
    return run


def leave_undone(run, query):
    return Run(run.folder, run.manifest, run.plan, run.results[~run.results.eval(query)])
