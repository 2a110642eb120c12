"""The first level of a stack: its scorers, and each training row's scores from models that lacked it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import Models, binary_tasks
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.method import Scorers
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Extras, Samples, Views, listed_rows
from mekatwin_native.java.random import generator, shuffle
from mekatwin_native.methods.meka.binary_relevance import Relevances
from mekatwin_native.methods.mulan.filtered import through_a_filter
from mekatwin_native.methods.mulan.mlknn.searching import NeighbourMethod
from mekatwin_native.methods.mulan.stacking.folds import dealt_by_label
from mekatwin_native.methods.transformation import Transformation
from mekatwin_native.methods.votes import PROBABILITY, add_votes
from mekatwin_native.weka.class_columns import AmongLabels
from mekatwin_native.weka.folds import fold_start, split_fold

N_FOLDS = 10
_FOLD_SEED = 1


def by_folds(
    method: Transformation, store: Store, Y: np.ndarray, weights: np.ndarray
) -> tuple[Scorers, np.ndarray]:
    """The final model of a label has the rows in the order of its folds, and the seed of its last fold."""
    (n_rows, n_labels), learner, stream = Y.shape, method._learner(), generator(_FOLD_SEED)
    n_folds, targets, labels = min(N_FOLDS, n_rows), np.ascontiguousarray(Y.T, np.int32), np.arange(n_labels)
    require_memory(  # Each label's rows in each fold: their numbers and weights, and their scores.
        24 * n_folds * Y.size,
        f"Stacking, with {n_folds} folds of {n_rows:,} rows for each of {n_labels:,} labels,",
        "Use fewer rows or labels, or MBR.",
    )
    shuffle(positions := np.arange(n_rows, dtype=np.int64), stream)
    dealt = dealt_by_label(positions, targets, n_folds)
    bounds = [fold_start(n_rows, n_folds, fold) for fold in range(n_folds + 1)]
    kept = [split_fold(np.arange(n_rows), n_folds, fold)[0] for fold in range(n_folds)]
    for positions in kept:
        shuffle(positions, stream)
    rows = dealt[:, np.concatenate(kept)].astype(np.uint32).ravel()
    start = np.cumsum([0, *[len(positions) for positions in kept] * n_labels], dtype=np.int64)
    views = Views(Samples(start, rows, weights[rows]), np.arange(n_labels * n_folds))
    column = AmongLabels(store.relation.n_leading_labels, n_before=1)
    tasks = binary_tasks(views, targets, labels.repeat(n_folds), column)

    index = Extras(np.arange(n_rows, dtype=np.float64)[np.newaxis], np.zeros(1, np.int64), 1)
    with_index = views._replace(extras=index, shown=np.ones((views.size, 1), np.bool_))
    views, seeds = through_a_filter(learner, views, lambda: (store, tasks._replace(views=with_index)))
    trials = method._fit_tasks(store, tasks._replace(views=views, seeds=seeds))
    scores = _held_out(trials, store.rows, dealt, bounds, in_turn=learner._learns_from_test_rows())

    final = binary_tasks(Views(listed_rows(dealt, weights[dealt]), labels), targets, labels, column)
    final = final._replace(seeds=None if seeds is None else seeds[n_folds - 1 :: n_folds].copy())
    return Relevances(method._fit_tasks(store, final), 1, n_labels), scores


def _held_out(
    trials: Models, rows: Rows, dealt: np.ndarray, bounds: Sequence[int], *, in_turn: bool
) -> np.ndarray:
    """A model that remembers its test rows must see its fold alone. Others may as well score all rows."""
    n_folds, scores = len(bounds) - 1, np.empty(dealt.shape)
    if not in_turn:
        every = Relevances(trials, len(dealt), n_folds).totals(rows, 1)
        fold, label = np.arange(n_folds).repeat(np.diff(bounds)), np.arange(len(dealt))[:, np.newaxis]
        scores[label, dealt] = every[label, fold, dealt]
        return scores
    line = np.zeros(len(dealt) * n_folds, np.int64)
    for model in np.arange(len(line))[:, np.newaxis]:
        label, fold = divmod(model[0], n_folds)
        own = dealt[label, bounds[fold] : bounds[fold + 1]]
        answers, found = (
            trials.distributions(Query(gathered(rows, own, None)), model),
            np.zeros((1, len(own))),
        )
        add_votes(answers, PROBABILITY, model, line, found)
        scores[label, own] = found[0]
    return scores


@estimator
class _Searcher(NeighbourMethod):
    def shares(self, rows: Rows, own: np.ndarray | None = None) -> np.ndarray:
        return np.ascontiguousarray(self._shares(self._search(rows, own, skip_identical=True).nearest).T)


@dataclass
class _Shares(Scorers):
    searcher: _Searcher

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return self.searcher.shares(rows)[np.newaxis]


def by_neighbours(k: int, store: Store, Y: np.ndarray) -> tuple[Scorers, np.ndarray]:
    """In place of IBk, Mulan takes the labels' shares among the k nearest rows that are not identical."""
    searcher = _Searcher()
    searcher._n_labels = Y.shape[1]
    searcher._remember(store, Y, min(k, len(Y)))
    return _Shares(searcher), searcher.shares(store.rows, np.arange(len(Y)))
