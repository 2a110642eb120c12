"""The nearest equivalents of the paper's methods in scikit-learn and scikit-multilearn-ng, for timing alone.

Each is a function of the training labels that gives a fresh estimator. Their scores are not MEKA's.
"""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, hstack, issparse
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler
from sklearn.svm import SVC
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


class OverLearner:
    """BR, CC or ECC over the nearest equivalent of a Weka learner, with the features scaled once for all.

    scikit-learn's own wrappers fail where a label is constant, and scale or copy more than they must.
    """

    def __init__(self, learner: str, method: str, n_members: int) -> None:
        self.learner, self.method, self.n_members = learner, method, n_members

    def _model(self, y: np.ndarray) -> Any:
        if y.min() == y.max():
            return DummyClassifier()
        return {
            "SMO": SVC(kernel="linear"),
            "Logistic": LogisticRegression(),
            "NaiveBayes": GaussianNB(),
            "RandomForest": RandomForestClassifier(criterion="entropy", max_features="log2", random_state=0),
        }[self.learner]

    def _stored(self, X: Any) -> Any:
        if not issparse(X):
            return X
        if self.learner == "NaiveBayes":
            return X.toarray()
        return csr_matrix((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)

    def _beside(self, X: Any, earlier: np.ndarray) -> Any:
        if self.method == "BR":
            return X
        return hstack([X, csr_matrix(earlier)], "csr") if issparse(X) else np.hstack([X, earlier])

    def fit(self, X: Any, Y: np.ndarray) -> "OverLearner":
        X = self._stored(X)
        self.scaler = MaxAbsScaler() if issparse(X) else MinMaxScaler()
        X, self.members = self.scaler.fit_transform(X), []
        for seed in range(self.n_members):
            rows = np.arange(len(Y))
            if self.method == "ECC":
                rows = np.random.RandomState(seed).choice(rows, len(rows))
            # As in MEKA, a row's copies become its weight.
            rows, copies = np.unique(rows, return_counts=True)
            weights, bag, labels = copies if self.method == "ECC" else None, X[rows], Y[rows]
            self.members.append(
                [
                    self._model(y).fit(self._beside(bag, labels[:, :place]), y, sample_weight=weights)
                    for place, y in enumerate(labels.T)
                ]
            )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self.scaler.transform(self._stored(X))
        decisions = np.zeros((self.n_members, X.shape[0], len(self.members[0])))
        for decided, models in zip(decisions, self.members, strict=True):
            for place, model in enumerate(models):
                decided[:, place] = model.predict(self._beside(X, decided[:, :place]))
        return decisions.mean(axis=0)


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
