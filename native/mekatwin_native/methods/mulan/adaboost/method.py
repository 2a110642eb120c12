"""Mulan's AdaBoost.MH."""

import numpy as np

from mekatwin_native.core.declaration import Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.method import Outputs, WeightedMethod
from mekatwin_native.core.parameters import whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.table import sorted_table
from mekatwin_native.java.stacks import StackMixin
from mekatwin_native.methods.mulan.adaboost.boosted_stumps import boost, boosted_scores

# A copy has no features of its own: just its row's number, class and weight, and its position in a few
# orders.
_BYTES_A_COPY = 40


@Declaration("mulan.classifier.transformation.AdaBoostMH", missing_labels="irrelevant")
@documented()
@estimator
class AdaBoostMH(StackMixin, WeightedMethod):
    """Boosted stumps: `mulan.classifier.transformation.AdaBoostMH`, not Schapire and Singer's algorithm.

    It is one AdaBoost.M1 model of stumps, on a table with a row for each item and label. Only stumps
    on the column that names the label tell labels apart, so many scores tie.

    Parameters
    ----------
    n_rounds : int, default 10
        The most stumps that are trained.
    {stack}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import AdaBoostMH
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [1, 0], [1, 1]]
    >>> AdaBoostMH().fit(X, Y).predict([[1]]).tolist()
    [[1, 0]]
    """

    n_rounds: int = 10

    _keeps_rows_apart = True

    def _check_parameters(self) -> None:
        whole_number("n_rounds", self.n_rounds)

    def _count_models(self, n_labels: int) -> int:
        return int(self.n_rounds)

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        purpose = f"AdaBoostMH, with a copy of {len(Y):,} rows for each of {Y.shape[1]:,} labels,"
        require_memory(_BYTES_A_COPY * Y.size, purpose, "Use fewer rows or labels, or BR over AdaBoostM1.")
        self._stumps = boost(sorted_table(store), Y, weights, int(self.n_rounds))

    def _score(self, rows: Rows) -> np.ndarray:
        return boosted_scores(self._stumps, rows, self._n_labels)

    def _outputs(self, rows: Rows) -> Outputs:
        """Mulan compares P(1) with P(0). Only a lone stump's can differ while P(1) rounds to a half."""
        scores, stumps = self._score(rows), self._stumps
        if len(stumps.columns) > 1:
            return Outputs.cut(scores)
        mirrored = stumps._replace(answers=np.ascontiguousarray(stumps.answers[:, :, ::-1]))
        return Outputs(scores, scores >= boosted_scores(mirrored, rows, self._n_labels))
