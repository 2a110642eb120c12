"""The paper's baseline."""

from collections import Counter

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.rows import Rows


@estimator
class MajorityLabelset(MultiLabelClassifier):
    """The most frequent labelset, whatever the features (`meka.classifiers.multilabel.MajorityLabelset`).

    MEKA never considers a labelset's first occurrence: if none occurs twice, no label is predicted.
    Of equally frequent labelsets, the first to reach that count wins.
    """

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        counts: Counter[bytes] = Counter()
        self._labelset, lead = np.zeros(Y.shape[1]), 1
        for labelset in Y:
            key = labelset.tobytes()
            counts[key] += 1
            if counts[key] > lead:
                self._labelset, lead = labelset.astype(np.float64), counts[key]

    def _score(self, rows: Rows) -> np.ndarray:
        return self._labelset[np.newaxis].repeat(len(rows.start) - 1, axis=0)
