"""Classifier chains: each label's tree also sees the labels before it."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.parameters import java_seed, one_of, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import every_row
from mekatwin_native.java.random import shuffle
from mekatwin_native.methods.tree_based import TreeBased
from mekatwin_native.methods.votes import MEKA_DECISION, scores_by_row


@estimator
class ClassifierChain(TreeBased, MultiLabelClassifier):
    """`meka.classifiers.multilabel.CC`. The scores are its decisions, 0 or 1, in column order.

    `order` is "shuffled" (by `seed`, as MEKA did in 2013), "columns" (today's default) or a sequence
    of label indices.
    """

    order: str | Sequence[int] = "shuffled"
    seed: int = 0

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        chain = self._chain(Y.shape[1])
        self._train(rows, Y.T, every_row(np.ones(len(Y))), target=chain, chains=chain[np.newaxis])

    def _chain(self, n_labels: int) -> np.ndarray:
        seed = java_seed(self.seed)
        if np.ndim(self.order) == 1:
            chain = [whole_number("An index in order", label, least=0) for label in self.order]
            if sorted(chain) != list(range(n_labels)):
                raise ValueError(f"order must hold each label's index once, not {chain}.")
            return np.array(chain)
        shuffled = one_of("order", self.order, ("shuffled", "columns")) == "shuffled"
        return shuffled_chain(n_labels, seed) if shuffled else np.arange(n_labels)

    def _score(self, rows: Rows) -> np.ndarray:
        return scores_by_row(
            self._poll(self._columns(rows), MEKA_DECISION, self._n_labels), np.ones(self._n_labels)
        )


def shuffled_chain(n_labels: int, seed: int) -> np.ndarray:
    chain = np.arange(n_labels, dtype=np.int64)
    shuffle(chain, seed)
    return chain


def chain_for_seed(n_labels: int, seed: int) -> np.ndarray:
    """The order that today's `CC` gives itself: seed 0 means no shuffle."""
    return shuffled_chain(n_labels, seed) if seed else np.arange(n_labels)
