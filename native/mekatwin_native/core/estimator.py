"""What all native estimators share: scikit-learn's conventions, and checked input."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from mekatwin_native.core.inputs import read_labels, read_training_rows
from mekatwin_native.core.parameters import number_between
from mekatwin_native.core.rows import Rows

Class = TypeVar("Class", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def estimator(cls: Class) -> Class:
    """Turn a class's fields, and those of its bases, into the explicit `__init__` that scikit-learn reads."""
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    return cls


def _writable(value: Any) -> Any:
    """joblib can load a model's arrays read-only, and Numba would compile every kernel again for those."""
    if isinstance(value, np.ndarray) and not value.flags.writeable:
        return np.array(value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_writable, value))
    return value


@estimator
class Classifier(ClassifierMixin, BaseEstimator):
    nominal: Mapping[int, int] | None = None

    def _read_training_rows(self, X: Any) -> Rows:
        # A fit that fails must not leave the last model behind the new columns.
        for name in ("classes_", "feature_names_in_"):
            if hasattr(self, name):
                delattr(self, name)
        self._schema, rows = read_training_rows(X, self.nominal, type(self).__name__)
        self.n_features_in_ = rows.width
        if self._schema.names:
            self.feature_names_in_ = np.array(self._schema.names, dtype=object)
        return rows

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _score(self, rows: Rows) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        """Scores as float64, a row for each row of X. Equal calls give equal scores."""
        self._check_fitted()
        return self._score(self._schema.read(X))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: _writable(value) for name, value in state.items()})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


@estimator
class MultiLabelClassifier(MultiOutputMixin, Classifier):
    """A subclass learns in `_learn`, and scores in `_score`."""

    threshold: float = 0.5

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        raise NotImplementedError

    def fit(self, X: Any, Y: Any) -> Self:
        """Learn from the rows of X, and from Y, which has a column of 0 and 1 for each label."""
        return self._fit(X, Y)

    def _fit(self, X: Any, Y: Any, **extras: Any) -> Self:
        number_between("threshold", self.threshold)
        rows = self._read_training_rows(X)
        labels = read_labels(Y, len(rows.start) - 1)
        self._n_labels = labels.shape[1]
        self._learn(rows, labels, **extras)
        self.classes_ = np.array([[0, 1]]).repeat(self._n_labels, axis=0)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """1 where the score is at least `threshold`."""
        return (self.predict_proba(X) >= number_between("threshold", self.threshold)).astype(int)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        tags.target_tags.single_output = False
        return tags
