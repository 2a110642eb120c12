"""Mulan's AdaBoost.MH."""

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.parameters import whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.table import sort_table
from mekatwin_native.methods.mulan.adaboost.boosting import boost, boosted_scores


@estimator
class AdaBoostMH(MultiLabelClassifier):
    """`mulan.classifier.transformation.AdaBoostMH`, which is not Schapire and Singer's algorithm.

    It is one AdaBoost.M1 model of stumps, on a table with a row for each item and label. Only stumps
    on the column that names the label tell labels apart, so many scores tie.
    """

    n_rounds: int = 10

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        table = sort_table(rows, self._schema.n_values, np.empty((len(Y), 0), np.int8))
        self._stumps = boost(table, Y, whole_number("n_rounds", self.n_rounds))

    def _score(self, rows: Rows) -> np.ndarray:
        return boosted_scores(self._stumps, rows, self._n_labels)
