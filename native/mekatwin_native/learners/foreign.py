"""Any classifier of scikit-learn as a learner."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.simple import Certain, Examples, Model, SimpleLearner
from mekatwin_native.core.views import as_copies


@estimator
class ForeignLearner(SimpleLearner):
    """Trains a clone of `classifier` for each task, and spares it what scikit-learn's classifiers refuse.

    A target with one value is predicted as it was, and a class that the rows lack scores 0. Weights go to
    `sample_weight`, or else become copies of rows. A nominal column is passed as its codes. Wherever a
    method needs a decision, it is that of the classifier's `predict`.
    """

    classifier: Any

    def _check_parameters(self) -> None:
        given = self.classifier
        if isinstance(given, type):
            raise ValueError(f"estimator must be a classifier, {given.__name__}(), and not its class.")
        answers = hasattr(given, "predict_proba") or hasattr(given, "predict")
        if not (hasattr(given, "fit") and answers):
            raise ValueError(f"estimator must be a classifier, with fit and predict, not {given!r}.")
        if hasattr(given, "__sklearn_tags__") and is_regressor(given):
            raise ValueError(f"estimator must be a classifier, and {type(given).__name__} is a regressor.")

    def _takes_weights(self) -> bool:
        return bool(has_fit_parameter(self.classifier, "sample_weight"))

    def _has_own_rule(self) -> bool:
        return hasattr(self.classifier, "predict")

    def _reseeded(self, seed: int) -> "ForeignLearner":
        """Every `random_state`, a pipeline's steps' too, gets the seed as an unsigned number."""
        names = self.classifier.get_params() if hasattr(self.classifier, "get_params") else ()
        seeds = {name: seed % 2**32 for name in names if name.rpartition("__")[2] == "random_state"}
        return ForeignLearner(classifier=clone(self.classifier).set_params(**seeds)) if seeds else self

    def fit_one(self, examples: Examples) -> Model:
        kept = np.flatnonzero(examples.weights)
        weights, seen = examples.weights[kept], np.unique(examples.target[kept])
        if len(seen) < 2:
            return Certain(int(seen[0]) if len(seen) else 0, examples.n_classes)
        classifier, options = clone(self.classifier, safe=False), {}
        if (weights != 1).any() and has_fit_parameter(classifier, "sample_weight"):
            options["sample_weight"] = weights
        else:
            kept = kept[as_copies(weights, type(classifier).__name__)]
        # Some classifiers take only classes that count from 0 without a gap.
        X = _as_it_takes(classifier, _as_matrix(examples.rows)[kept])
        classifier.fit(X, seen.searchsorted(examples.target[kept]), **options)
        return _Fitted(classifier, seen, examples.n_classes)


@dataclass
class _Fitted:
    classifier: Any
    seen: np.ndarray
    n_classes: int

    def distributions(self, rows: Rows) -> np.ndarray:
        """A classifier without probabilities gives its class all of it, as in Weka."""
        distributions = np.zeros((count_rows(rows), self.n_classes))
        if hasattr(self.classifier, "predict_proba"):
            distributions[:, self.seen] = self.classifier.predict_proba(self._input(rows))
        else:
            distributions[np.arange(len(distributions)), self.classify(rows)] = 1
        return distributions

    def classify(self, rows: Rows) -> np.ndarray:
        return self.seen[np.ravel(self.classifier.predict(self._input(rows))).astype(np.intp)]

    def _input(self, rows: Rows) -> Any:
        return _as_it_takes(self.classifier, _as_matrix(rows).copy())  # A pipeline's step may write into it.


def _as_it_takes(classifier: Any, X: Any) -> Any:
    """Dense for the likes of GaussianNB. Others' classifiers and wrappers may take more than they declare."""
    if not (sparse.issparse(X) and type(classifier).__module__.startswith("sklearn.")):
        return X
    is_wrapper = any("__" in name for name in classifier.get_params())
    if is_wrapper or get_tags(classifier).input_tags.sparse:
        return X
    purpose, remedy = f"A dense copy for {type(classifier).__name__}", "Use a learner that takes sparse rows."
    require_memory(8 * X.shape[0] * X.shape[1], purpose, remedy, makes_dense=True)
    return X.toarray()


def _as_matrix(rows: Rows) -> Any:
    shape = len(rows.start) - 1, rows.width
    if rows.dense:
        return rows.values.reshape(shape)
    start = rows.start.astype(np.int32) if len(rows.values) < 2**31 else rows.start
    return sparse.csr_array((rows.values, rows.columns, start), shape)
