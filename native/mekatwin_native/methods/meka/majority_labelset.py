"""The paper's baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.declaration import CommandLine, Configured, Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Scorers, WeightedMethod, in_groups
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.java.stacks import StackMixin


def _other_measures(method: Configured) -> str | None:
    reason = "MajorityLabelset gets the multi-target measures, which the twin does not print"
    return None if method.is_wrapped else reason


@Declaration(
    "meka.classifiers.multilabel.MajorityLabelset",
    missing_labels="irrelevant",
    command_line=CommandLine(needs_java=_other_measures),
    model_parts=("_Labelsets",),
)
@documented()
@estimator
class MajorityLabelset(StackMixin, WeightedMethod):
    """The most frequent set of labels, whatever the features: `meka.classifiers.multilabel.MajorityLabelset`.

    MEKA never considers a labelset's first occurrence: if none occurs twice, no label is predicted.
    Of equally frequent labelsets, the first to reach that count wins.

    Parameters
    ----------
    {stack}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MajorityLabelset
    >>> MajorityLabelset().fit([[1], [2], [3]], [[1, 0], [0, 1], [0, 1]]).predict([[1]]).tolist()
    [[0, 1]]
    """

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        self._labelset = _leading_labelset(Y, weights.tolist())

    def _score(self, rows: Rows) -> np.ndarray:
        return self._labelset[np.newaxis].repeat(len(rows.start) - 1, axis=0)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        """A weight is not a number of copies here, since a first occurrence does not count."""
        each = map(views.one, range(views.size))
        return _Labelsets(np.array([_leading_labelset(Y[view.rows], view.weights.tolist()) for view in each]))


@dataclass
class _Labelsets(Scorers):
    labelsets: np.ndarray

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return in_groups(self.labelsets, group)[:, :, np.newaxis].repeat(len(rows.start) - 1, axis=2)


def _leading_labelset(Y: np.ndarray, weights: list[float]) -> np.ndarray:
    counts: dict[bytes, float] = {}
    leader, lead = np.zeros(Y.shape[1]), 0.0
    for labelset, weight in zip(Y, weights, strict=True):
        key = labelset.tobytes()
        if key not in counts:
            counts[key] = weight
            continue
        counts[key] += weight
        if counts[key] > lead:
            leader, lead = labelset.astype(np.float64), counts[key]
    return leader
