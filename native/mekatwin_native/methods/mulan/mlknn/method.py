"""ML-kNN (Zhang and Zhou, 2007), as Mulan has it."""

import numpy as np

from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Method
from mekatwin_native.core.parameters import number_between, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.methods.mulan.mlknn.distance import measure_ranges
from mekatwin_native.methods.mulan.mlknn.neighbours import nearest_in_any, nearest_in_dense


@documented()
@estimator
class MLkNN(Method):
    """A label's posterior, given how many of the `k` nearest rows have it (`mulan.classifier.lazy.MLkNN`).

    Mulan needs more than `k` rows; with fewer, every other row is a neighbour.

    Parameters
    ----------
    k : int, default 1
        The number of neighbours. The default is the paper's; Mulan's is 10.
    smoothing : float, default 1.0
        What is added to every count.
    {nominal}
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

    def _check_parameters(self) -> None:
        whole_number("k", self.k)
        number_between("smoothing", self.smoothing, 0)

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        rows, smoothing = store.rows, float(self.smoothing)
        self._k, self._has_nominal = min(int(self.k), len(Y) - 1), bool(store.n_values.any())
        # The caller may change its arrays later.
        self._rows = rows._replace(
            start=rows.start.copy(), columns=rows.columns.copy(), values=rows.values.copy()
        )
        self._Y, self._scale = Y, measure_ranges(rows, store.n_values)
        self._posteriors = _posteriors(
            Y, self._count(self._neighbours(rows, skip_own=True)), self._k, smoothing
        )

    def _score(self, rows: Rows) -> np.ndarray:
        neighbours, labels = self._neighbours(rows, skip_own=False), np.arange(self._n_labels)
        if self._k == 1:  # The scores are then one of as many as there are training rows.
            return self._posteriors[self._Y, labels].take(neighbours[:, 0], axis=0)
        return self._posteriors[self._count(neighbours), labels]

    def _neighbours(self, queries: Rows, *, skip_own: bool) -> np.ndarray:
        if self._k == 0:
            return np.empty((len(queries.start) - 1, 0), np.int64)
        plain = not self._has_nominal and _is_complete(self._rows) and _is_complete(queries)
        search = nearest_in_dense if plain else nearest_in_any
        return search(self._scale, self._rows, queries, self._k, skip_own)

    def _count(self, neighbours: np.ndarray) -> np.ndarray:
        """For each row and label, the number of its neighbours that have the label."""
        counts = np.zeros((len(neighbours), self._n_labels), np.int64)
        for neighbour in neighbours.T:
            counts += self._Y[neighbour]
        return counts


def _is_complete(rows: Rows) -> bool:
    return rows.dense and not np.isnan(rows.values.max())


def _posteriors(Y: np.ndarray, counts: np.ndarray, k: int, smoothing: float) -> np.ndarray:
    """The score for each number of neighbours (a line) and label, by Mulan's very operations."""
    n_rows, n_labels = Y.shape
    cells = (Y.astype(np.int64) * (k + 1) + counts) * n_labels + np.arange(n_labels)
    without, having = np.bincount(cells.reshape(-1), minlength=2 * (k + 1) * n_labels).reshape(2, k + 1, -1)
    n_having = having.sum(axis=0)
    prior = (smoothing + n_having) / (smoothing * 2 + n_rows)
    relevant = prior * ((smoothing + having) / (smoothing * (k + 1) + n_having))
    irrelevant = (1 - prior) * ((smoothing + without) / (smoothing * (k + 1) + (n_rows - n_having)))
    return relevant / (relevant + irrelevant)
