"""The control: what can be had without looking at the features."""

import numpy as np

from mekatwin_native.core.declaration import Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.inputs import MISSING
from mekatwin_native.core.method import WeightedMethod
from mekatwin_native.core.parameters import number_between
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store


@Declaration(missing_labels="kept")
@documented()
@estimator
class LabelPrior(WeightedMethod):
    """Each label's smoothed frequency, whatever the features. Not from the paper; no Java twin.

    The training rows are joined by `smoothing` imaginary ones, in which every label is as frequent as
    labels are on the whole. A row counts as often as it weighs, but not for a label that is missing.

    Parameters
    ----------
    smoothing : float, default 4.0
        The number of imaginary rows.
    {nominal}
    {header}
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
        relevant, known = weights @ (Y == 1), weights @ (Y != MISSING)
        density = (relevant.sum() + 1) / (known.sum() + 2)
        self._frequencies = (relevant + smoothing * density) / (known + smoothing)

    def _score(self, rows: Rows) -> np.ndarray:
        return self._frequencies[np.newaxis].repeat(len(rows.start) - 1, axis=0)
