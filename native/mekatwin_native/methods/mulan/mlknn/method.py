"""ML-kNN (Zhang and Zhou, 2007), as Mulan has it."""

import numpy as np

from mekatwin_native.core.declaration import Declaration, Trait
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Outputs
from mekatwin_native.core.parameters import number_between, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.java.stacks import StackMixin
from mekatwin_native.methods.mulan.mlknn.searching import NeighbourMethod


@Declaration(
    "mulan.classifier.lazy.MLkNN",
    defaults={"k": 10},
    constructors=((), ("k", "smoothing")),
    lacking={"dfunc": "another distance", "distanceWeighting": "weighted neighbours"},
    traits=Trait.DISTANCES | Trait.STORED_LABELS,
    missing_labels="kept",
    examples=("", "3, 1.0", "10, 0.5"),
)
@documented()
@estimator
class MLkNN(StackMixin, NeighbourMethod):
    """A label's posterior, given how many of the `k` nearest rows have it (`mulan.classifier.lazy.MLkNN`).

    Mulan needs more than `k` rows; with fewer, every other row is a neighbour. Where a label is exactly as
    likely as not, Mulan decides by a coin that has no seed; here the label is predicted. Its score is 0.5.

    Parameters
    ----------
    k : int, default 1
        The number of neighbours. The default is the paper's; Mulan's is 10.
    smoothing : float, default 1.0
        What is added to every count.
    {stack}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MLkNN
    >>> X, Y = [[x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> MLkNN(k=3).fit(X, Y).predict([[2], [18]]).tolist()
    [[1, 0], [0, 1]]
    """

    k: int = 1
    smoothing: float = 1.0

    _ignores_weights = True

    _keeps_rows_apart = True

    def _ranges_see_all_zeros(self) -> bool:
        return self._legacy.ranges_see_all_zeros

    def _check_parameters(self) -> None:
        whole_number("k", self.k)
        number_between("smoothing", self.smoothing, 0)

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        self._remember(store, Y, min(int(self.k), len(Y) - 1))
        self._posteriors, self._decisions = self._tabulate()

    def _tabulate(self) -> Outputs:
        counts = self._count(self._search(self._rows, np.arange(len(self._Y))).nearest)
        return _posteriors(self._Y, counts, self._k, float(self.smoothing))

    def _score(self, rows: Rows) -> np.ndarray:
        return self._look_up(self._posteriors, self._search(rows).nearest)

    def _outputs(self, rows: Rows) -> Outputs:
        nearest = self._search(rows).nearest
        # An earlier release pickled no decisions.
        decisions = self._decisions if hasattr(self, "_decisions") else self._tabulate().decisions
        return Outputs(self._look_up(self._posteriors, nearest), self._look_up(decisions, nearest))

    def _look_up(self, table: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        labels = np.arange(self._n_labels)
        if self._k == 1:  # The answers are then one of as many as there are training rows.
            return table[self._Y, labels].take(nearest[:, 0], axis=0)
        return table[self._count(nearest), labels]


def _posteriors(Y: np.ndarray, counts: np.ndarray, k: int, smoothing: float) -> Outputs:
    """The outputs, of shape (number of neighbours with the label, labels), by Mulan's very operations."""
    n_rows, n_labels = Y.shape
    cells = (Y.astype(np.int64) * (k + 1) + counts) * n_labels + np.arange(n_labels)
    without, having = np.bincount(cells.reshape(-1), minlength=2 * (k + 1) * n_labels).reshape(2, k + 1, -1)
    n_having = having.sum(axis=0)
    prior = (smoothing + n_having) / (smoothing * 2 + n_rows)
    relevant = prior * ((smoothing + having) / (smoothing * (k + 1) + n_having))
    irrelevant = (1 - prior) * ((smoothing + without) / (smoothing * (k + 1) + (n_rows - n_having)))
    return Outputs(relevant / (relevant + irrelevant), relevant >= irrelevant)
