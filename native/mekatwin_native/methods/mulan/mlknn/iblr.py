"""IBLR (Cheng and Hüllermeier, 2009), as Mulan ran it on the Weka of 2013."""

import numpy as np

from mekatwin_native.core.declaration import Declaration, Trait
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import by_row
from mekatwin_native.core.parameters import switch, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import whole_view
from mekatwin_native.java.stacks import StackMixin, legacy_behaviour
from mekatwin_native.learners.logistic.learner import Logistic
from mekatwin_native.learners.logistic.training import LogisticOptions
from mekatwin_native.methods.meka.binary_relevance import BinaryRelevance
from mekatwin_native.methods.mulan.mlknn.searching import NeighbourMethod
from mekatwin_native.methods.stacked import with_scores


@estimator
class _LogisticOf2013(Logistic):
    def _options(self) -> LogisticOptions:
        return super()._options()._replace(of_2013=True)


@Declaration(traits=Trait.DISTANCES, missing_labels="kept")
@documented()
@estimator
class IBLR(StackMixin, NeighbourMethod):
    """A logistic regression for each label, on the share of the `k` nearest rows that has each label.

    It follows `mulan.classifier.lazy.IBLR_ML` on Weka 3.7.9. On today's Weka that class throws at its first
    prediction. Mulan needs more than `k` rows; with fewer, every other row is a neighbour.

    Parameters
    ----------
    k : int, default 10
        The number of neighbours.
    with_features : bool, default False
        Whether the regressions see the features too (IBLR-ML+). They take a nominal one's code for a number.
    {stack}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import IBLR
    >>> X, Y = [[x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> IBLR(k=3).fit(X, Y).predict([[2], [18]]).tolist()
    [[1, 0], [0, 1]]
    """

    _ignores_weights = True

    k: int = 10
    with_features: bool = False

    _keeps_rows_apart = True

    def _check_parameters(self) -> None:
        whole_number("k", self.k)
        switch("with_features", self.with_features)
        if self._legacy == legacy_behaviour("1.9.2"):
            raise ValueError(
                "IBLR cannot follow the stack 1.9.2, whose Logistic is neither 2013's nor today's."
            )

    def _ranges_see_all_zeros(self) -> bool:
        """As in every Weka on which Mulan's class runs."""
        return True

    def _count_models(self, n_labels: int) -> int:
        return n_labels

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        self._remember(store, Y, min(int(self.k), len(Y) - 1))
        self._sees_features = bool(self.with_features)
        inputs = self._inputs(store.rows, self._search(store.rows, np.arange(len(Y))).nearest)
        numeric = Store(inputs, np.zeros(inputs.width, np.int64))
        self._regressions = BinaryRelevance(_LogisticOf2013()).fit_many(
            numeric, whole_view(weights), self._Y, None
        )

    def _inputs(self, rows: Rows, nearest: np.ndarray) -> Rows:
        return with_scores(rows if self._sees_features else None, self._shares(nearest).T)

    def _score(self, rows: Rows) -> np.ndarray:
        nearest = self._search(rows).nearest
        if self._k == 1 and not self._sees_features:  # There are then as many answers as training rows.
            return self._regress(rows, np.arange(len(self._Y))[:, np.newaxis]).take(nearest[:, 0], axis=0)
        return self._regress(rows, nearest)

    def _regress(self, rows: Rows, nearest: np.ndarray) -> np.ndarray:
        return by_row(self._regressions.totals(self._inputs(rows, nearest), 1)[0])
