"""J48, Weka's C4.5, on its own."""

from typing import Any, Self

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.inputs import check_row_count, read_weights
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import every_row
from mekatwin_native.methods.tree_based import TreeBased
from mekatwin_native.methods.votes import class_distributions


@estimator
class J48(TreeBased):
    """A decision tree for one target of any number of classes (`weka.classifiers.trees.J48`)."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """As in Weka, a weight is not quite a number of copies: a few of J48's rules count rows."""
        rows = self._read_training_rows(X)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        check_row_count(len(y), len(rows.start) - 1)
        classes, codes = np.unique(y, return_inverse=True)
        self._train(
            rows, codes[np.newaxis], every_row(read_weights(sample_weight, len(y))), n_classes=len(classes)
        )
        self.classes_ = classes
        return self

    def _score(self, rows: Rows) -> np.ndarray:
        return class_distributions(self._forest, self._columns(rows))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class; the first of several."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]
