"""What was stored with release 9af69dc. `make.py` ran this with that release, and the tests run it today."""

from pathlib import Path

import mekatwin
from released.recipes import problem

HERE = Path(__file__).parent
BAYES, IBK, FOREST = (
    f"weka.classifiers.{it}" for it in ("bayes.NaiveBayes", "lazy.IBk", "trees.RandomForest")
)
RBF = 'weka.classifiers.functions.SMO -- -M -K "weka.classifiers.functions.supportVector.RBFKernel -G 0.5"'

# A method stands over its default learner, and over one of these, which take turns.
OTHER_LEARNERS = (
    ("SMO", {}),
    ("IBk", {"k": 3}),
    ("RandomForest", {"n_trees": 2}),
    ("NaiveBayes", {}),
    ("REPTree", {}),
    ("AdaBoostM1", {"n_members": 2}),
    ("Logistic", {"ridge": 1.0}),
)
SMALL = {"n_members": 2, "n_models": 3, "n_trees": 3, "n_swaps": 2, "n_chains": 2, "n_sweeps": 20}
SMALL |= {"n_collected": 10}
BRIDGE_TEXTS = (
    ("Meka", {"command": f"CC -W {BAYES}"}),
    ("Meka", {"command": f"BR -W {IBK}", "sparse_rows": True}),
    ("Mulan", {"learner": "RAkEL(LabelPowerset(NaiveBayes()), 3, 3)"}),
    ("Mulan", {"learner": "BRkNN(3)", "sparse_rows": True}),
)
SAVED_BY_D = {
    "chain": "CC -t toy.arff",
    "neighbours": f"BR -t toy.arff -W {IBK} -- -K 3",
    "sparse": "RAkEL -t sparse.arff",
    "groups": "HASEL -t toy.arff -W weka.classifiers.functions.SMO",
}


def model_rows(name="missing"):
    X, Y, X_test, nominal = problem(name)
    return X[:32], Y[:32], X_test, nominal


def experiments(folder, repeats=1):
    """Those of the run folders, by their names. `folder` holds the data files."""
    toy, sparse = folder / "toy.arff", folder / "sparse.arff"
    common = {"repeats": repeats, "folds": 2, "max_folds": 1, "seed": 3, "control": False}
    tuned = [
        {"method": "mlknn", "tune": {"k": [1, 3], "threshold": [0.3, 0.5]}},
        {"name": "bayes", "method": f"meka.CC -W {BAYES} -- {{K}}", "tune": {"K": ["", "-K"]}},
    ]
    on_files = [
        *("br", "mlknn", "homer-balanced", "meka.HASEL", "prior"),
        *(f"meka.BR -W {it}" for it in (IBK, f"{FOREST} -- -I 3", RBF)),
    ]
    tables = [
        {"source": folder / "texts.csv", "labels": "tags", "text": "note"},
        {"source": folder / "shops.csv", "labels": "tags"},
    ]
    return {
        "tuned": mekatwin.Experiment(
            data=[toy],
            methods=tuned,
            protocol="cv",
            stratify=True,
            tune_measure="micro_f1",
            keep_scores=True,
            **common,
        ),
        "stack": mekatwin.Experiment(
            data=[toy], methods=["br", "ecc(n_members=2)"], sizes=[16], stack="2013", **common
        ),
        "files": mekatwin.Experiment(
            data=[toy, sparse], methods=on_files, engines=["native", "meka"], sizes=[16], **common
        ),
        "tables": mekatwin.Experiment(
            data=tables, methods=["prior", f"meka.BR -W {BAYES}"], sizes=[4, 20], **common
        ),
    }
