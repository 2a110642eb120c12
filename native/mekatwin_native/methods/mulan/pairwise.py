"""Ranking labels by contests between pairs of them."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Models, binary_tasks
from mekatwin_native.core.method import WeightedMethod, by_row
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views, marked_rows
from mekatwin_native.methods.transformation import Transformation, with_learner_documented
from mekatwin_native.methods.votes import (
    BINARY_CLASSES,
    MULAN_DECISION,
    MULAN_REJECTION,
    NOBODY,
    add_votes,
    in_turns,
)

# Pairs are trained in batches of about this many cells, to bound the memory.
_BATCH = 1 << 22


class Contests(NamedTuple):
    """Model `m` votes for `label[m]`, or else for `rival[m]` if it has one."""

    models: Models
    label: np.ndarray
    rival: np.ndarray


@with_learner_documented
@estimator
class CalibratedLabelRanking(Transformation, WeightedMethod):
    """Votes between pairs of labels: `mulan.classifier.transformation.CalibratedLabelRanking`.

    A label's own model can give it one vote. A pair's model, trained on the rows that have just one of the
    two, votes for either; a pair without such rows has no model and no vote. A score is a label's votes
    over the number of labels. It takes up to 1,413 labels, which are a million models.

    Parameters
    ----------
    {estimator}
    {tree_options}
    {n_jobs}
    {nominal}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import CalibratedLabelRanking
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> CalibratedLabelRanking().fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0]]
    """

    def _count_models(self, n_labels: int) -> int:
        return n_labels * (n_labels + 1) // 2

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        by_label, labels = np.ascontiguousarray(Y.T), np.arange(Y.shape[1])
        first, second = np.nonzero(labels[:, np.newaxis] < labels)
        size, self._contests = 1 + _BATCH // len(Y), []
        for start in range(0, max(len(first), 1), size):
            label, rival = first[start : start + size], second[start : start + size]
            differ = by_label[label] != by_label[rival]
            pairs = np.flatnonzero(differ.any(axis=1))
            # The first batch also has the labels' own models, which share a sample of every row.
            alone = labels[: 0 if start else None]
            samples = marked_rows(np.vstack([np.ones(len(Y), np.bool_), differ]), weights)
            views = Views(samples, np.append(np.zeros_like(alone), 1 + pairs))
            label, rival = (
                np.append(alone, label[pairs]),
                np.append(np.full_like(alone, NOBODY), rival[pairs]),
            )
            if len(label):
                models = self._fit_tasks(store, binary_tasks(views, by_label, label))
                self._contests.append(Contests(models, label, rival))

    def _score(self, rows: Rows) -> np.ndarray:
        votes = np.zeros((self._n_labels, len(rows.start) - 1))
        for models, label, rival in self._contests:
            for turn, answers in in_turns(models, Query(rows), np.arange(len(label))):
                add_votes(answers, MULAN_DECISION, turn, label, votes)
                add_votes(answers, MULAN_REJECTION, turn, rival, votes)
        votes /= self._n_labels
        return by_row(votes)

    def _format_trees(self) -> list[str]:
        return [
            models.format_tree(model, BINARY_CLASSES)
            for models, label, _ in self._contests
            for model in range(len(label))
        ]
