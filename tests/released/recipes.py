"""What was stored with release ac07d0d. `make.py` ran this with that release, and the tests run it today."""

import inspect
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mekatwin

HERE = Path(__file__).parent
PROBLEMS = ("mixed", "missing", "words", "large")
NAMED = (
    *("baseline", "br", "cc", "lp", "clr", "adaboost-mh", "mlknn", "rakel1", "rakel2", "homer", "ecc", "ebr"),
    *("cc-columns", "ebr-bagging", "homer-balanced", "prior", "rf-pct", "fewshot"),
)
# Each class of both engines, with its defaults and with other parameters.
TWINS = (
    ("MajorityLabelset", {}),
    ("BinaryRelevance", {}),
    ("BinaryRelevance", {"confidence": 0.1, "laplace": True}),
    ("ClassifierChain", {}),
    ("ClassifierChain", {"order": [5, 0, 3, 1, 4, 2], "unpruned": True}),
    ("LabelCombination", {}),
    ("LabelCombination", {"laplace": True, "min_leaf": 1}),
    ("CalibratedLabelRanking", {}),
    ("AdaBoostMH", {"n_rounds": 4}),
    ("MLkNN", {"k": 3}),
    ("RAkEL", {"n_models": 4, "subset_size": 3, "seed": 2}),
    ("HOMER", {}),
    ("HOMER", {"clustering": "balanced", "n_clusters": 2}),
    ("BaggingML", {"n_members": 3}),
    ("BaggingML", {"member": "br", "n_members": 3, "seed": 5}),
    ("EnsembleML", {"n_members": 3}),
    ("EnsembleML", {"member": "cc", "n_members": 3, "percent": 80}),
    ("J48", {}),
)
NATIVE_ONLY = (("LabelPrior", {}), ("PCTForest", {}), ("FewShot", {}))


def problem(name):
    """X, Y, X_test and nominal."""
    if name == "yeast":
        data = mekatwin.load_dataset("yeast")
        return data.X[:64], data.Y[:64], data.X[-12:], None
    with np.load(HERE / "problems.npz") as saved:
        X, Y, X_test, nominal = (saved[f"{name} {part}"] for part in ("X", "Y", "X_test", "nominal"))
    if name == "words":
        X, X_test = sparse.csr_array(X), sparse.csr_array(X_test)
    return X, Y, X_test, dict(nominal.tolist())


def named_scores(name, method):
    X, Y, X_test, nominal = problem(name)
    return mekatwin.make_classifier(method, "native", nominal).fit(X, Y).predict_proba(X_test)


def as_frame(X, nominal):
    frame = pd.DataFrame(X, columns=pd.Index([f"f{column}" for column in range(X.shape[1])], dtype=object))
    for column, count in nominal.items():
        frame[f"f{column}"] = pd.Categorical(X[:, column], categories=np.arange(count)[::-1] * 1.0)
    return frame


def model_input(name):
    """As `problem`, where "frame" is "mixed" in data frames."""
    if name != "frame":
        return problem(name)
    X, Y, X_test, nominal = problem("mixed")
    return as_frame(X, nominal), Y, as_frame(X_test, nominal), None


def models():
    """The key of each pickled model, with its engine, problem, class and parameters."""
    for engine, classes, names in (
        ("native", TWINS + NATIVE_ONLY, ("missing", "words", "frame")),
        ("bridge", (*TWINS, ("Meka", {"command": "PS"}), ("Mulan", {"learner": "BRkNN(3)"})), ("frame",)),
    ):
        for name in names:
            for number, (cls, parameters) in enumerate(classes):
                yield f"{engine} {name} {number} {cls}", (engine, name, cls, parameters)


def experiment(folder, repeats):
    """That of the run folder: every way to name a method. Its default engines must stay as they were."""
    native, bridge = mekatwin.native, mekatwin.bridge
    methods = [
        "br",
        "ecc(n_members=2, confidence=0.1)",
        "meka.PS",
        "meka.classifiers.multilabel.CC -W weka.classifiers.bayes.NaiveBayes",
        "mulan.RAkEL(LabelPowerset(J48()), 4, 3)",
        native.ClassifierChain(seed=3, min_leaf=1),
        native.BaggingML(member="br", n_members=2),
        {"name": "own forest", "method": native.PCTForest()},
        {"name": "scaled", "method": make_pipeline(StandardScaler(), native.MLkNN(k=2))},
        bridge.BinaryRelevance(laplace=True),
        bridge.Meka(command="LC"),
        LogisticRegression(),
        {"name": "forest", "method": RandomForestClassifier(n_estimators=3)},
        "sklearn.svm.LinearSVC(C=0.5)",
    ]
    data = [folder / "toy.arff", {"source": folder / "tagged.csv", "labels": "tags"}]
    settings = {"sizes": [16], "max_folds": 1, "folds": 2, "seed": 7, "keep_scores": True}
    return mekatwin.Experiment(data=data, methods=methods, repeats=repeats, **settings)


def arithmetic():
    """Results of the system's exp, log and LAPACK, whose last bits vary with the processor."""
    values = np.random.RandomState(0).random_sample((64, 64))
    product = values @ values.T
    parts = [np.exp(-values), np.log(values), product, *np.linalg.eigh(product)]
    return np.concatenate([part.ravel() for part in parts])


def interface():
    """Each public name's parameters, and each command's flags."""
    import typer

    from mekatwin.cli import app

    offered = {}
    for module in map(import_module, ("mekatwin", "mekatwin.native", "mekatwin.bridge")):
        for name in module.__all__:
            offered |= _described(f"{module.__name__}.{name}", getattr(module, name))
    for name, command in typer.main.get_command(app).commands.items():
        flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        offered[f"mekatwin {name}"] = sorted(flag for flag in flags if flag.startswith("-"))
    return offered


def _described(path, value):
    if not callable(value) or (isinstance(value, type) and issubclass(value, Exception)):
        return {path: []}
    parameters = inspect.signature(value).parameters.values()
    described = {path: [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]}
    for name in dir(value) if isinstance(value, type) else ():
        member = getattr(value, name)
        if not name.startswith("_") and getattr(member, "__module__", "").startswith("mekatwin"):
            described |= _described(f"{path}.{name}", member)
    return described
