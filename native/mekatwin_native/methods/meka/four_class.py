"""A model of four classes for each pair of labels."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import ClassColumn, Tasks
from mekatwin_native.core.method import Scorers, WeightedMethod
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.labelsets import Powersets
from mekatwin_native.methods.meka.class_votes import ClassVotes, Voters
from mekatwin_native.methods.meka.options import lacks_labelsets
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented

# Pairs are trained in batches of about this many cells, to bound the memory.
_BATCH = 1 << 22
_LABELSETS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], np.int8)
_CLASS_COLUMN = ClassColumn(leads=True, names=lambda pair: ("00", "10", "01", "11"))


@Declaration(
    "meka.classifiers.multilabel.FW",
    base=WEKA_J48,
    missing_labels="irrelevant",
    command_line=CommandLine(may_throw=lacks_labelsets),
)
@with_learner_documented
@estimator
class FourClassPairwise(BatchTransformation, WeightedMethod):
    """Votes of a model for each pair of labels: `meka.classifiers.multilabel.FW`.

    A pair's classes are neither label, the first, the second and both. A label's score is the number of
    models that vote for it, so it can exceed 1. It takes up to 1,414 labels, which are a million models.

    Parameters
    ----------
    {estimator}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import FourClassPairwise
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0, 1], [1, 0, 1], [0, 1, 1], [0, 1, 1]]
    >>> FourClassPairwise().fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 2.0, 2.0]]
    """

    _keeps_rows_apart = True

    def _count_models(self, n_labels: int) -> int:
        return n_labels * (n_labels - 1) // 2

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        by_label, labels = np.ascontiguousarray(Y.T, np.int32), np.arange(Y.shape[1])
        n_models = views.size * self._count_models(len(labels))
        self._learner()._require_memory(store, n_models * len(_LABELSETS), len(views.samples.rows))
        every_pair, size, batches = np.argwhere(labels[:, np.newaxis] < labels), 1 + _BATCH // len(Y), []
        for start in range(0, len(every_pair), size):
            pairs = every_pair[start : start + size]
            targets = by_label[pairs[:, 0]] + 2 * by_label[pairs[:, 1]]
            pair = np.arange(views.size * len(pairs)) % len(pairs)
            n_classes = np.full(len(pair), len(_LABELSETS), np.int64)
            tasks = Tasks(views.repeated(len(pairs)), targets, pair, n_classes, True, _CLASS_COLUMN)
            first_class, labelsets = (
                np.arange(len(pair) + 1) * len(_LABELSETS),
                np.tile(_LABELSETS, (len(pair), 1)),
            )
            powersets = Powersets(np.ascontiguousarray(pairs[pair]), first_class, labelsets)
            batches.append(Voters(self._fit_tasks(store, tasks), powersets))
        return ClassVotes(batches, views.size, len(labels), Powersets.bit_strings)
