"""Ranking labels by contests between pairs of them."""

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import every_row, joined, rows_with_weight
from mekatwin_native.methods.tree_based import TreeBased
from mekatwin_native.methods.votes import MULAN_DECISION, NOBODY, scores_by_row

# Pairs are compared in batches of about this many cells, to bound the memory.
_BATCH = 1 << 22


@estimator
class CalibratedLabelRanking(TreeBased, MultiLabelClassifier):
    """`mulan.classifier.transformation.CalibratedLabelRanking`. A score is a label's votes over the labels.

    A label's own tree can give it one vote. A pair's tree, trained on the rows that have just one of the
    two, votes for either; a pair without such rows has no tree and no vote.
    """

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        n_rows, n_labels = Y.shape
        labels, by_label = np.arange(n_labels), np.ascontiguousarray(Y.T)
        first, second = np.nonzero(labels[:, np.newaxis] < labels)
        parts, step = [every_row(np.ones(n_rows))], 1 + _BATCH // n_rows
        for batch in (slice(pair, pair + step) for pair in range(0, len(first), step)):
            parts.append(rows_with_weight(by_label[first[batch]] != by_label[second[batch]]))
        samples = joined(parts)
        pairs = np.flatnonzero(np.diff(samples.start[1:]))
        sample = np.append(np.zeros_like(labels), 1 + pairs)
        self._train(rows, by_label, samples, target=np.append(labels, first[pairs]), sample=sample)
        self._rival = np.append(np.full(n_labels, NOBODY), second[pairs])

    def _score(self, rows: Rows) -> np.ndarray:
        votes = self._poll(self._columns(rows), MULAN_DECISION, self._n_labels, self._rival)
        return scores_by_row(votes, np.full(self._n_labels, float(self._n_labels)))
