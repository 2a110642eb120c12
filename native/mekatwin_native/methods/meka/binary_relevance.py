"""Binary relevance: the labels one by one."""

from typing import Any, Self

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.inputs import read_weights
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import every_row
from mekatwin_native.methods.tree_based import TreeBased
from mekatwin_native.methods.votes import PROBABILITY, scores_by_row


@estimator
class BinaryRelevance(TreeBased, MultiLabelClassifier):
    """A tree for each label, whose leaf frequency is the score (`meka.classifiers.multilabel.BR`)."""

    def fit(self, X: Any, Y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, Y, sample_weight=sample_weight)

    def _learn(self, rows: Rows, Y: np.ndarray, sample_weight: Any = None) -> None:
        self._train(rows, Y.T, every_row(read_weights(sample_weight, len(Y))))

    def _score(self, rows: Rows) -> np.ndarray:
        return scores_by_row(
            self._poll(self._columns(rows), PROBABILITY, self._n_labels), np.ones(self._n_labels)
        )
