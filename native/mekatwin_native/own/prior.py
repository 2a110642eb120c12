"""The control: what can be had without looking at the features."""

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.parameters import number_between
from mekatwin_native.core.rows import Rows


@estimator
class LabelPrior(MultiLabelClassifier):
    """Each label's smoothed frequency, whatever the features. Not from the paper; no Java twin.

    The training rows are joined by `smoothing` imaginary ones, in which every label is as frequent as
    labels are on the whole.
    """

    smoothing: float = 4.0

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        smoothing = number_between("smoothing", self.smoothing, 0)
        density = (Y.sum() + 1) / (Y.size + 2)
        self._frequencies = (Y.sum(axis=0) + smoothing * density) / (len(Y) + smoothing)

    def _score(self, rows: Rows) -> np.ndarray:
        return self._frequencies[np.newaxis].repeat(len(rows.start) - 1, axis=0)
