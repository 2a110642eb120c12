"""HOMER (Tsoumakas, Katakis and Vlahavas, 2008): binary relevance down a hierarchy of the labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import binary_tasks
from mekatwin_native.core.method import WeightedMethod, by_row
from mekatwin_native.core.parameters import one_of, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views, marked_rows
from mekatwin_native.java.hashing import FIRST_TABLE_SIZE, extend_hash, hash_order
from mekatwin_native.methods.mulan.homer.em import em_clusters
from mekatwin_native.methods.mulan.homer.kmeans import balanced_clusters
from mekatwin_native.methods.transformation import Transformation, with_learner_documented
from mekatwin_native.methods.votes import (
    BINARY_CLASSES,
    MULAN_DECISION,
    NOBODY,
    PROBABILITY,
    add_votes,
    in_turns,
)

_CLUSTERINGS = {"em": em_clusters, "balanced": balanced_clusters}


class _Group(NamedTuple):
    parent: int
    labels: np.ndarray


@with_learner_documented
@estimator
class HOMER(Transformation, WeightedMethod):
    """Binary relevance down a hierarchy of groups of labels: `mulan.classifier.meta.HOMER`.

    A group's model says whether any of its labels is relevant. It learns from the rows where its parent is.

    Parameters
    ----------
    {estimator}
    n_clusters : int, default 3
        The number of groups into which a group is divided.
    clustering : {"em", "balanced"}, default "em"
        How labels are grouped: by Weka's EM, or by Mulan's k-means with clusters of equal size.
    {tree_options}
    {n_jobs}
    {nominal}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import HOMER
    >>> X, Y = [[1], [2], [8], [9]], [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]
    >>> HOMER(n_clusters=2, clustering="balanced").fit(X, Y).predict([[7]]).tolist()
    [[0, 0, 1, 1]]
    """

    n_clusters: int = 3
    clustering: str = "em"
    _learns_from_test_rows = False

    def _check_parameters(self) -> None:
        super()._check_parameters()
        one_of("clustering", self.clustering, _CLUSTERINGS)
        whole_number("n_clusters", self.n_clusters, least=2)

    def _count_models(self, n_labels: int) -> int:
        return 2 * n_labels - 1

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        groups = _hierarchy(Y, int(self.n_clusters), _CLUSTERINGS[self.clustering])
        self._parent = np.array([group.parent for group in groups], np.int64)
        self._label = np.array([labels[0] if len(labels) == 1 else NOBODY for _, labels in groups], np.int64)
        relevant = np.array([Y[:, group.labels].any(axis=1) for group in groups])
        views = Views(marked_rows(np.vstack([np.ones(len(Y), bool), relevant]), weights), self._parent + 1)
        self._models = self._fit_tasks(store, binary_tasks(views, relevant, np.arange(len(groups))))
        self._learns_from_test_rows = self._learner()._learns_from_test_rows()

    def _score(self, rows: Rows) -> np.ndarray:
        query, groups = Query(rows), np.arange(len(self._parent))
        confidences, decisions = (np.zeros((len(groups), query.n_rows)) for _ in range(2))
        if self._learns_from_test_rows:
            self._ask_in_descent(rows, confidences, decisions)
        else:
            self._ask(query, groups, confidences, decisions)
        return by_row(_descend(confidences, decisions, self._parent, self._label, self._n_labels))

    def _ask(self, query: Query, groups: np.ndarray, confidences: np.ndarray, decisions: np.ndarray) -> None:
        """Fill a line of both for each of these groups."""
        line = np.full(len(self._parent), NOBODY)
        line[groups] = np.arange(len(groups))
        for turn, answers in in_turns(self._models, query, groups):
            add_votes(answers, PROBABILITY, turn, line, confidences)
            add_votes(answers, MULAN_DECISION, turn, line, decisions)

    def _ask_in_descent(self, rows: Rows, confidences: np.ndarray, decisions: np.ndarray) -> None:
        """Mulan shows a group's model only the rows that its parent accepts."""
        for parent in np.unique(self._parent):
            groups = np.flatnonzero(self._parent == parent)
            reached = np.arange(decisions.shape[1]) if parent == NOBODY else np.flatnonzero(decisions[parent])
            if len(reached):
                own = np.zeros((2, len(groups), len(reached)))
                self._ask(Query(gathered(rows, reached, None)), groups, *own)
                confidences[np.ix_(groups, reached)], decisions[np.ix_(groups, reached)] = own

    def _format_trees(self) -> list[str]:
        return [self._models.format_tree(group, BINARY_CLASSES) for group in range(len(self._parent))]


@kernel
def _descend(
    confidences: np.ndarray, decisions: np.ndarray, parent: np.ndarray, label: np.ndarray, n_labels: int
) -> np.ndarray:
    """The labels' scores (`mulan.classifier.meta.HMC`), from a line for each group. The lines are used up.

    The labels under a rejected group all get its confidence, but a label rejected on its own gets 0.
    """
    n_rows = confidences.shape[1]
    totals = np.empty((n_labels, n_rows), np.float64)
    for group in range(len(parent)):
        above, confidence, accepted = parent[group], confidences[group], decisions[group]
        if label[group] != NOBODY:
            for row in range(n_rows):
                confidence[row] *= accepted[row]
        for row in range(n_rows if above != NOBODY else 0):
            confidence[row] = confidence[row] if decisions[above, row] else confidences[above, row]
            accepted[row] *= decisions[above, row]
        for row in range(n_rows if label[group] != NOBODY else 0):
            totals[label[group], row] = confidence[row]
    return totals


def _hierarchy(
    Y: np.ndarray, n_clusters: int, cluster: Callable[[np.ndarray, int], np.ndarray]
) -> list[_Group]:
    """Groups of labels, each after its parent, down to single labels (`HierarchyBuilder`)."""
    points = np.ascontiguousarray(Y.T, np.float64)
    groups: list[_Group] = []
    waiting = [(NOBODY, _in_order_of_names(Y.shape[1]))]
    while waiting:
        parent, labels = waiting.pop()
        # Mulan clusters the root even if it has just one label for each cluster.
        if len(labels) < n_clusters + (parent != NOBODY):
            assigned = np.arange(len(labels))
        else:
            assigned = cluster(points[labels], n_clusters)
            if (assigned == assigned[0]).all():  # Mulan deals them out at random, without a seed.
                assigned = np.arange(len(labels)) % n_clusters
        for number in sorted(set(assigned.tolist())):
            groups.append(_Group(parent, labels[assigned == number]))
            if len(groups[-1].labels) > 1:
                waiting.append((len(groups) - 1, groups[-1].labels))
    return groups


def _in_order_of_names(n_labels: int) -> np.ndarray:
    """The labels as Mulan lists the names y0, y1, …: out of one hash table, and then out of a copy of it."""
    hashes = np.zeros(n_labels, np.int64)
    for label in range(n_labels):
        hash_code = 0
        for character in f"y{label}".encode():
            hash_code = extend_hash(hash_code, character)
        hashes[label] = hash_code
    first_order, _ = hash_order(hashes, FIRST_TABLE_SIZE)
    size_of_copy = max(FIRST_TABLE_SIZE, 1 << int(n_labels / 0.75).bit_length())
    return first_order[hash_order(hashes[first_order], size_of_copy)[0]]
