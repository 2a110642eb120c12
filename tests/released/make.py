"""Write the fixtures beside this file. They were made with commit ac07d0d, and no later code may make them.

PYTHONPATH=tests python tests/released/make.py     # in an environment that has that commit installed
"""

import hashlib
import json
import os
import pickle
import shutil
from importlib import import_module
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

import mekatwin
from released import recipes
from released.recipes import HERE
from support.problems import COLUMN_KINDS, Problem

GENERATED = {
    "mixed": Problem(10, 64, 6, COLUMN_KINDS, n_test=16),
    "missing": Problem(11, 48, 6, COLUMN_KINDS, missing=0.15, n_test=16),
    "words": Problem(12, 40, 6, ("binary",) * 30, is_sparse=True, n_test=16),
    "large": Problem(13, 300, 12, COLUMN_KINDS, n_test=16),
}


def write_problems():
    arrays = {}
    for name, problem in GENERATED.items():
        X, Y, X_test, nominal = problem.build()
        X, X_test = (part.toarray() if sparse.issparse(part) else part for part in (X, X_test))
        parts = {"X": X, "Y": Y, "X_test": X_test, "nominal": np.array(list(nominal.items()))}
        arrays |= {f"{name} {part}": values for part, values in parts.items()}
    np.savez_compressed(HERE / "problems.npz", **arrays)


def write_scores_and_models():
    names = (*recipes.PROBLEMS, "yeast")
    scores = {f"{name} {it}": recipes.named_scores(name, it) for name in names for it in recipes.NAMED}
    trees = {}
    with ZipFile(HERE / "models.zip", "w", ZIP_DEFLATED) as archive:
        for key, (engine, name, cls, parameters) in recipes.models():
            X, Y, X_test, nominal = recipes.model_input(name)
            model = getattr(import_module(f"mekatwin.{engine}"), cls)(nominal=nominal, **parameters)
            archive.writestr(f"{key} unfitted", pickle.dumps(model))
            model.fit(X, Y[:, :2].sum(axis=1) if cls == "J48" else Y)
            archive.writestr(key, pickle.dumps(model))
            scores[key] = model.predict_proba(X_test)
            if hasattr(model, "format_trees"):
                trees[key] = model.format_trees()
        archive.writestr("trees.json", json.dumps(trees))
        archive.writestr("arithmetic", hashlib.sha256(recipes.arithmetic()).hexdigest())
    np.savez_compressed(HERE / "scores.npz", **scores)


def write_run():
    folder = HERE / "run"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    os.chdir(folder)  # So that the manifest has no path of this machine.
    X, Y, _, _ = Problem(14, 48, 5, ("continuous", "discrete", "signed", "binary")).build()
    features, labels = list("abcd"), list("vwxyz")
    toy = mekatwin.Dataset(name="toy", X=X.round(3), Y=Y, feature_names=features, label_names=labels)
    mekatwin.write_arff(toy, "toy.arff")
    tags = ["|".join(np.array(["red", "green", "blue", "dark grey", "white"])[row == 1]) for row in Y]
    pd.DataFrame(X.round(2), columns=features).assign(tags=tags).to_csv("tagged.csv", index=False)
    mekatwin.run_experiment(recipes.experiment(Path(), repeats=1), Path(), jobs=1)
    for name in "run.lock", "workers.log", "toy.xml":
        Path(name).unlink(missing_ok=True)


if __name__ == "__main__":
    threadpool_limits(1)
    write_problems()
    write_scores_and_models()
    write_run()
    lines = [f"{json.dumps(name)}: {json.dumps(parts)}" for name, parts in recipes.interface().items()]
    (HERE / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
