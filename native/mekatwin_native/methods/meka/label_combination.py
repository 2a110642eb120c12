"""MEKA's label powerset: one model, whose classes are whole labelsets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import ClassColumn, Models, Tasks
from mekatwin_native.core.method import Scorers, WeightedMethod, in_groups
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.labelsets import as_classes
from mekatwin_native.methods.meka.options import lacks_labelsets, trains_a_random_tree
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented


@Declaration(
    "meka.classifiers.multilabel.LC",
    base=WEKA_J48,
    missing_labels="irrelevant",
    command_line=CommandLine(changes_options=trains_a_random_tree, may_throw=lacks_labelsets),
    model_parts=("Combinations",),
)
@with_learner_documented
@estimator
class LabelCombination(BatchTransformation, WeightedMethod):
    """One model, with a class for each set of labels that it has seen: `meka.classifiers.multilabel.LC`.

    The scores are 0 or 1. With one label MEKA always answers 1, and so does this.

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
    >>> from mekatwin.native import LabelCombination
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0, 1], [1, 0, 1], [0, 1, 1], [0, 1, 1]]
    >>> LabelCombination().fit(X, Y).predict([[7]]).tolist()
    [[0, 1, 1]]
    """

    _keeps_rows_apart = True

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        Y = Y if Y.shape[1] > 1 else np.ones_like(Y)
        every_label = np.arange(Y.shape[1], dtype=np.int64)[np.newaxis]
        targets, labelsets = np.zeros((views.size, len(Y)), np.int32), []
        as_bits = self._legacy.labelsets_are_bit_strings
        for number in range(views.size):
            rows = views.one(number).rows
            targets[number, rows], powersets = as_classes(Y[rows], every_label, as_mulan=as_bits)
            # A member without rows predicts no label.
            labelsets.append(powersets.labelsets if len(rows) else np.zeros_like(Y[:1]))
        n_classes = np.array([len(own) for own in labelsets], np.int64)
        named = ClassColumn(leads=True, names=lambda view: _names(labelsets[view], as_bits))
        tasks = Tasks(
            views, targets, np.arange(views.size), n_classes, only_classify=True, class_column=named
        )
        return Combinations(self._fit_tasks(store, tasks), labelsets, as_bits)

    def _score(self, rows: Rows) -> np.ndarray:
        assert isinstance(self._scorers, Combinations)
        return self._scorers.scores(rows)[0]  # They come row by row, and need no turning.


@dataclass
class Combinations(Scorers):
    """Class `k` of view `v`'s model stands for `labelsets[v][k]`."""

    models: Models
    labelsets: list[np.ndarray]
    as_bits: bool = False

    def scores(self, rows: Rows) -> list[np.ndarray]:
        chosen = self.models.classify(Query(rows), np.arange(len(self.labelsets)))
        pairs = zip(self.labelsets, chosen, strict=True)
        return [_as_scores(labelsets, classes) for labelsets, classes in pairs]

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return in_groups(np.ascontiguousarray([scores.T for scores in self.scores(rows)]), group)

    def format_trees(self) -> list[str]:
        names = (_names(own, self.as_bits) for own in self.labelsets)
        return [self.models.format_tree(view, own) for view, own in enumerate(names)]


def _as_scores(labelsets: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """It turns the smaller of the two into floats: the labelsets, or those that were chosen."""
    if len(labelsets) <= len(classes):
        return labelsets.astype(np.float64).take(classes, axis=0)
    return labelsets.take(classes, axis=0).astype(np.float64)


def _names(labelsets: np.ndarray, as_bits: bool) -> list[str]:
    """MEKA names a class by the list of its labels, such as "[0, 2]". In 2013 it wrote "101"."""
    if as_bits:
        return ["".join(map(str, labelset)) for labelset in labelsets.tolist()]
    return [str(np.flatnonzero(labelset).tolist()) for labelset in labelsets]
