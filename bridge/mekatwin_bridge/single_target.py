"""What Weka's learners share: each is a classifier of one target, and can be a method's `estimator`."""

from typing import Any, Self

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from mekatwin_bridge.estimator import JavaClassifier, refuse_nan
from mekatwin_bridge.recipes import Recipe


class Learner(JavaClassifier):
    _is_multi_label = False

    def _recipe_in(self, owner: JavaClassifier) -> Recipe:
        """The unfitted Java object, for the JVM of `owner`: itself, or the method that has it."""
        raise NotImplementedError

    def _recipe(self, n_labels: int | None) -> Recipe:
        return self._recipe_in(self)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train in Java on the rows of X, each with its class in y and an optional weight."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        self._fit(X, codes.astype(np.int32)[:, np.newaxis], len(classes), sample_weight)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class; the first of several."""
        probabilities = self.predict_proba(X)
        refuse_nan(probabilities)
        return self.classes_[probabilities.argmax(axis=1)]
