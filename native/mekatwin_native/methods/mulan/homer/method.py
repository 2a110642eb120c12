"""HOMER (Tsoumakas, Katakis and Vlahavas, 2008): binary relevance down a hierarchy of the labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.parameters import one_of, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import rows_with_weight
from mekatwin_native.java.hashing import FIRST_TABLE_SIZE, extend_hash, hash_order
from mekatwin_native.methods.mulan.homer.em import em_clusters
from mekatwin_native.methods.mulan.homer.kmeans import balanced_clusters
from mekatwin_native.methods.tree_based import TreeBased
from mekatwin_native.methods.votes import MULAN_DECISION, NOBODY, PROBABILITY, hierarchy_scores, scores_by_row

_CLUSTERINGS = {"em": em_clusters, "balanced": balanced_clusters}


class _Group(NamedTuple):
    parent: int
    labels: np.ndarray


@estimator
class HOMER(TreeBased, MultiLabelClassifier):
    """`mulan.classifier.meta.HOMER`, with the labels clustered by Weka's "em" or by "balanced" k-means.

    A group's tree says whether any of its labels is relevant, and learns from the rows where its parent's is.
    """

    n_clusters: int = 3
    clustering: str = "em"

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        cluster = _CLUSTERINGS[one_of("clustering", self.clustering, _CLUSTERINGS)]
        groups = _hierarchy(Y, whole_number("n_clusters", self.n_clusters, least=2), cluster)
        self._parent = np.array([group.parent for group in groups], np.int64)
        self._label = np.array([labels[0] if len(labels) == 1 else NOBODY for _, labels in groups], np.int64)
        relevant = np.array([Y[:, group.labels].any(axis=1) for group in groups])
        samples = rows_with_weight(np.vstack([np.ones(len(Y), bool), relevant]))
        self._train(rows, relevant, samples, sample=self._parent + 1)

    def _score(self, rows: Rows) -> np.ndarray:
        columns = self._columns(rows)
        confidences = self._poll(columns, PROBABILITY, len(self._parent))
        decisions = self._poll(columns, MULAN_DECISION, len(self._parent))
        totals = hierarchy_scores(confidences, decisions, self._parent, self._label, self._n_labels)
        return scores_by_row(totals, np.ones(self._n_labels))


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
