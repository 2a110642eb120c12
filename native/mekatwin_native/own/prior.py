"""The control: what can be had without looking at the features."""

import numpy as np

from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Method
from mekatwin_native.core.parameters import number_between
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store


@documented()
@estimator
class LabelPrior(Method):
    """Each label's smoothed frequency, whatever the features. Not from the paper; no Java twin.

    The training rows are joined by `smoothing` imaginary ones, in which every label is as frequent as
    labels are on the whole.

    Parameters
    ----------
    smoothing : float, default 4.0
        The number of imaginary rows.
    {nominal}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import LabelPrior
    >>> LabelPrior().fit([[1], [2], [3], [4]], [[1, 0]] * 4).predict_proba([[9]]).tolist()
    [[0.75, 0.25]]
    """

    smoothing: float = 4.0

    def _check_parameters(self) -> None:
        number_between("smoothing", self.smoothing, 0)

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        smoothing = float(self.smoothing)
        density = (Y.sum() + 1) / (Y.size + 2)
        self._frequencies = (Y.sum(axis=0) + smoothing * density) / (len(Y) + smoothing)

    def _score(self, rows: Rows) -> np.ndarray:
        return self._frequencies[np.newaxis].repeat(len(rows.start) - 1, axis=0)
