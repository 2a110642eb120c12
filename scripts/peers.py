"""The nearest equivalents of the paper's methods in scikit-learn and scikit-multilearn-ng, for timing alone.

Each is a function of the training labels that gives a fresh estimator. Their scores are not MEKA's.
"""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

Maker = Callable[[np.ndarray], Any]


def tree() -> DecisionTreeClassifier:
    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)


class LabelsetTree:
    def fit(self, X: Any, Y: np.ndarray) -> "LabelsetTree":
        self.labelsets, classes = np.unique(Y, axis=0, return_inverse=True)
        self.tree = tree().fit(X, classes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.labelsets[self.tree.predict(X)]


class Chains:
    """Decisions, as MEKA's chains give; scikit-learn's `predict_proba` fails on a constant label."""

    def __init__(self, count: int) -> None:
        self.chains = [ClassifierChain(tree(), order="random", random_state=seed) for seed in range(count)]

    def fit(self, X: Any, Y: np.ndarray) -> "Chains":
        for seed, chain in enumerate(self.chains):
            rows = np.random.RandomState(seed).randint(len(Y), size=len(Y)) if seed else np.arange(len(Y))
            chain.fit(X[rows], Y[rows])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.mean([chain.predict(X) for chain in self.chains], axis=0)


class Decisions:
    """For the ensembles that have no `predict_proba`."""

    def __init__(self, estimator: Any) -> None:
        self.fit, self.predict_proba = estimator.fit, estimator.predict


def scikit_learn() -> dict[str, Maker]:
    return {
        "br": lambda Y: MultiOutputClassifier(tree()),
        "cc": lambda Y: Chains(1),
        "lp": lambda Y: LabelsetTree(),
        "adaboost-mh": lambda Y: MultiOutputClassifier(AdaBoostClassifier(n_estimators=10, random_state=0)),
        "mlknn": lambda Y: KNeighborsClassifier(1),
        "ecc": lambda Y: Chains(10),
        "ebr": lambda Y: MultiOutputClassifier(
            BaggingClassifier(tree(), max_samples=len(Y) * 67 // 100, bootstrap=False, random_state=0)
        ),
    }


def scikit_multilearn() -> dict[str, Maker]:
    if not find_spec("skmultilearn"):
        return {}
    from skmultilearn import adapt, cluster, ensemble, problem_transform

    sparse_features = {"require_dense": [False, True]}

    def relevance() -> Any:
        return problem_transform.BinaryRelevance(tree(), **sparse_features)

    def rakel(size: int, count: int) -> Decisions:
        return Decisions(ensemble.RakelO(tree(), count, size, base_classifier_require_dense=[False, True]))

    def partitions(Y: np.ndarray) -> Decisions:
        clusterer = cluster.MatrixLabelSpaceClusterer(KMeans(3, random_state=0))
        return Decisions(ensemble.LabelSpacePartitioningClassifier(relevance(), clusterer, [False, False]))

    return {
        "br": lambda Y: Decisions(relevance()),
        "cc": lambda Y: Decisions(problem_transform.ClassifierChain(tree(), **sparse_features)),
        "lp": lambda Y: Decisions(problem_transform.LabelPowerset(tree(), **sparse_features)),
        "mlknn": lambda Y: adapt.MLkNN(k=1),
        "rakel1": lambda Y: rakel(Y.shape[1] // 2, 10),
        "rakel2": lambda Y: rakel(3, 2 * Y.shape[1]),
        "homer": partitions,
    }
