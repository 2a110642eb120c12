"""Ranking labels by contests between pairs of them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mekatwin_native.core.declaration import ON_A_CLASSIFIER, WEKA_J48, Declaration, Trait
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.inputs import missing_as_irrelevant
from mekatwin_native.core.learner import Models, binary_tasks
from mekatwin_native.core.method import Outputs, WeightedMethod
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.deciding import tally
from mekatwin_native.methods.mulan.by_view import EachView, ViewByView, ViewModel, within
from mekatwin_native.methods.transformation import with_learner_documented
from mekatwin_native.methods.votes import (
    BINARY_CLASSES,
    MULAN_DECISION,
    MULAN_REJECTION,
    NOBODY,
)

# Pairs are trained in batches of about this many cells, to bound the memory.
_BATCH = 1 << 22


class Contests(NamedTuple):
    """Model `m` votes for `label[m]`, or else for `rival[m]` if it has one."""

    models: Models
    label: np.ndarray
    rival: np.ndarray


@Declaration(
    "mulan.classifier.transformation.CalibratedLabelRanking",
    constructors=ON_A_CLASSIFIER,
    lacking={"standardVoting": "QWeighted voting"},
    base=WEKA_J48,
    traits=Trait.LABEL_CODES | Trait.REARRANGES_SCORED_ROWS,
    missing_labels="kept",
    examples=("{learner}",),
)
@with_learner_documented
@estimator
class CalibratedLabelRanking(ViewByView, WeightedMethod):
    """Votes between pairs of labels: `mulan.classifier.transformation.CalibratedLabelRanking`.

    A label's own model can give it one vote. A pair's model, trained on the rows that have just one of the
    two, votes for either; a pair without such rows has no model and no vote. A score is a label's votes
    over the number of labels. Its own decisions are the labels with at least as many votes as there are
    labels whose own model says no. It takes up to 1,413 labels, which are a million models.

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
    >>> from mekatwin.native import CalibratedLabelRanking
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> CalibratedLabelRanking().fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0]]
    """

    _keeps_rows_apart = True

    def _count_models(self, n_labels: int) -> int:
        return n_labels * (n_labels + 1) // 2

    def _fit_view(self, store: Store, view: Views, Y: np.ndarray, seed: int | None) -> ViewModel:
        by_label, labels = np.ascontiguousarray(Y.T), np.arange(Y.shape[1])
        # A pair takes a missing label for 0. The label's own model, whose target comes later, does not.
        relevant = missing_as_irrelevant(by_label)
        in_view, targets, contests = relevant[:, view.samples.rows], np.vstack([relevant, by_label]), []
        first, second = np.nonzero(labels[:, np.newaxis] < labels)
        size = 1 + _BATCH // len(Y)
        if len(first) > size:  # The learner checks one batch, and does not know of the others.
            counts = in_view.sum(axis=0, dtype=np.int64)
            n_rows = int(counts @ (len(labels) - counts))  # A pair has the rows with one label of two.
            self._learner()._require_memory(store, 2 * len(first), n_rows)
        for start in range(0, max(len(first), 1), size):
            label, rival = first[start : start + size], second[start : start + size]
            differ = in_view[label] != in_view[rival]
            pairs = np.flatnonzero(differ.any(axis=1))
            # The first batch also has the labels' own models, which share a sample of every row.
            alone = labels[: 0 if start else None]
            marks = np.vstack([np.ones(in_view.shape[1], np.bool_), differ])
            views = within(view, marks, np.append(np.zeros_like(alone), 1 + pairs))
            label, rival = (
                np.append(alone, label[pairs]),
                np.append(np.full_like(alone, NOBODY), rival[pairs]),
            )
            if len(label):
                line = np.where(rival == NOBODY, label + len(labels), label)
                models = self._fit_tasks(store, binary_tasks(views, targets, line))
                contests.append(Contests(models, label, rival))
        return Tournament(contests, len(labels))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if contests := self.__dict__.pop("_contests", None):  # From before it took a batch of views.
            self._scorers = EachView([Tournament(contests, self._n_labels)])


@dataclass
class Tournament:
    contests: list[Contests]
    n_labels: int

    def _shares(self, rows: Rows, *, with_virtual_label: bool) -> np.ndarray:
        """The last row is the virtual label's, which gets a vote from each label's own model that says no."""
        votes = np.zeros((self.n_labels + with_virtual_label, count_rows(rows)))
        for models, label, rival in self.contests:
            others = np.where(rival == NOBODY, self.n_labels, rival) if with_virtual_label else rival
            numbers = np.arange(len(label))
            tally(
                models, Query(rows), numbers, (MULAN_DECISION, label, votes), (MULAN_REJECTION, others, votes)
            )
        votes /= self.n_labels
        return votes

    def scores(self, rows: Rows) -> np.ndarray:
        return self._shares(rows, with_virtual_label=False)

    def outputs(self, rows: Rows) -> Outputs:
        shares = self._shares(rows, with_virtual_label=True)
        return Outputs(shares[:-1], shares[:-1] >= shares[-1])

    def format_trees(self) -> list[str]:
        return [
            models.format_tree(model, BINARY_CLASSES)
            for models, label, _ in self.contests
            for model in range(len(label))
        ]
