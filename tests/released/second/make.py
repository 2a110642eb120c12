"""Write the fixtures beside this file. They were made with commit 9af69dc, and no later code may make them.

PYTHONPATH=tests python tests/released/second/make.py     # in an environment that has that commit installed
"""

import json
import os
import pickle
import shlex
import subprocess
import sys
from contextlib import chdir
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_LZMA, ZipFile

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits

import mekatwin
from mekatwin import bridge, native
from released.recipes import interface
from released.second import recipes
from support.problems import Problem


def small(cls, **parameters):
    fewer = {name: value for name, value in recipes.SMALL.items() if name in cls().get_params()}
    return cls(**fewer | parameters)


def estimators():
    """Each pickle's key and estimator, and the name of its rows."""
    others = cycle(recipes.OTHER_LEARNERS)
    for engine in native, bridge:
        for name in engine.__all__:
            cls = getattr(engine, name)
            if not (isinstance(cls, type) and issubclass(cls, BaseEstimator)):
                continue
            key = f"{engine.__name__.rpartition('_')[2].rpartition('.')[2]} {name}"
            stack = {"stack": "2013"} if cls is bridge.IBLR else {}
            yield key, small(cls, **stack), "counts" if name == "NaiveBayesMultinomial" else "missing"
            if "estimator" in cls().get_params():
                learner, options = next(others)
                other = small(cls, estimator=getattr(native, learner)(**options))
                yield f"{key} over {learner}", other, "missing"
    yield "native SMO with RBF", native.SMO(kernel="rbf"), "missing"
    yield "bridge MLkNN on words", bridge.MLkNN(), "words"
    for number, (name, parameters) in enumerate(recipes.BRIDGE_TEXTS):
        yield f"bridge {name} {number}", getattr(bridge, name)(**parameters), "words"


def write_models():
    Path("models").mkdir()
    scores, inputs = {}, {}
    for key, model, rows in estimators():
        X, Y, X_test, nominal = recipes.model_rows(rows.replace("counts", "words"))
        model.set_params(nominal=None if rows == "counts" else nominal)
        model.fit(X, Y if model.__sklearn_tags__().classifier_tags.multi_label else Y[:, 0])
        Path("models", key).write_bytes(pickle.dumps(model))
        scores[key], inputs[key] = model.predict_proba(X_test), rows.replace("counts", "words")
    np.savez("scores.npz", **scores)
    Path("inputs.json").write_text(json.dumps(inputs))


def write_data():
    X, Y, _, _ = Problem(21, 48, 6, ("continuous", "discrete", "signed", "signed", "binary")).build()
    X, labels = X.round(3), ["sea.calm", "sea.rough", "sky.clear", "sky.grey", "land.dry", "land.wet"]
    names = {"feature_names": list("abcde"), "label_names": labels}
    mekatwin.write_arff(
        mekatwin.Dataset(name="toy", X=X, Y=Y, categories={4: ("no", "yes")}, **names), "toy.arff"
    )
    X_sparse = sparse.csr_array(np.abs(X[:, ::-1]) + 3 * (X[:, ::-1] != 0)).multiply(X[:, ::-1] > 0)
    mekatwin.write_arff(mekatwin.Dataset(name="sparse", X=X_sparse, Y=Y, **names), "sparse.arff")
    tags = ["|".join(np.array(labels)[row == 1]) for row in Y]
    random = np.random.RandomState(0)
    notes = [" ".join([*(f"w{it}" for it in np.flatnonzero(row)), f"r{random.randint(60)}"]) for row in Y]
    pd.DataFrame({"note": notes, "tags": tags}).to_csv("texts.csv", index=False)
    towns = np.array(["Arles", "Brest", "Caen", "Dax", "Eu"])[np.arange(48) % 5]
    pd.DataFrame({"size": X[:, 0], "town": towns, "tags": tags}).to_csv("shops.csv", index=False)


def command(line):
    program = [sys.executable, "-c", "from mekatwin.cli import main; main()"]
    return subprocess.run([*program, *shlex.split(line)], check=True, capture_output=True, text=True).stdout


def write_saved_models():
    for name, line in recipes.SAVED_BY_D.items():
        method, _, file, *_ = line.split()
        command(f"meka --engine native {line.replace(' -t ', f' -d {name}.model -t ')}")
        printed = command(f"meka {method} -l {name}.model -T {file} -threshold 0.5 -verbosity 8")
        Path(f"{name}.txt").write_text(printed, encoding="utf-8")


def write_splits():
    for suffix in "csv", "arff":
        command(f"export-splits splits-{suffix} --data toy.arff --sizes 8 --repeats 1 --format {suffix}")
    for cell in pd.read_csv("splits-csv/cells.csv").itertuples():
        train, test = (pd.read_csv(f"splits-csv/{it}").to_numpy() for it in (cell.train, cell.test))
        model = mekatwin.make_classifier("homer-balanced", nominal={4: 2}).fit(train[:, 6:], train[:, :6])
        for suffix in "csv", "arff":
            np.savetxt(f"splits-{suffix}/{cell.scores}", model.predict_proba(test[:, 6:]), delimiter=",")


if __name__ == "__main__":
    threadpool_limits(1)
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    # In a folder of its own, so that no manifest has a path of this machine.
    with TemporaryDirectory() as scratch, chdir(scratch):
        write_data()
        write_models()
        write_saved_models()
        write_splits()
        for name, experiment in recipes.experiments(Path()).items():
            mekatwin.run_experiment(experiment, name, jobs=1)
        Path("interface.json").write_text(json.dumps(interface()))
        with ZipFile(recipes.HERE / "stored.zip", "w", ZIP_LZMA) as archive:
            for path in sorted(Path().rglob("*")):
                if path.is_file() and path.suffix not in (".lock", ".log"):
                    archive.write(path)
