"""Label powersets: trees whose classes are whole labelsets."""

import warnings
from collections.abc import Sequence
from math import comb

import numpy as np

from mekatwin_native.core.estimator import MultiLabelClassifier, estimator
from mekatwin_native.core.parameters import java_seed, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.samples import every_row
from mekatwin_native.java.random import draw_subset, generator
from mekatwin_native.learners.j48.node import Options
from mekatwin_native.methods.labelsets import labelset_classes
from mekatwin_native.methods.tree_based import TreeBased
from mekatwin_native.methods.votes import Powersets, choose_classes, count_labels, scores_by_row


@estimator
class _PowersetTrees(TreeBased, MultiLabelClassifier):
    def _learn_subsets(self, rows: Rows, Y: np.ndarray, subsets: np.ndarray, *, as_mulan: bool) -> None:
        classes, n_classes, order_is_open = labelset_classes(Y, subsets, as_mulan)
        if order_is_open:
            message = "Java leaves the order of these labelsets open, so it may break their ties another way."
            warnings.warn(message, stacklevel=5)
        self._train(rows, classes, every_row(np.ones(len(Y))), n_classes=n_classes)
        first_class = np.concatenate(([0], n_classes.cumsum()))
        labelsets = np.empty((first_class[-1], subsets.shape[1]), np.int8)
        labelsets[first_class[:-1] + classes.T] = Y[:, subsets]
        self._powersets = Powersets(subsets, first_class, labelsets)

    def _labelsets(self, tree: int) -> np.ndarray:
        return self._powersets.labelsets[slice(*self._powersets.first_class[tree : tree + 2])]


@estimator
class LabelCombination(_PowersetTrees):
    """One tree over the labelsets (`meka.classifiers.multilabel.LC`). The scores are 0 or 1.

    With one label MEKA always answers 1, and so does this.
    """

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        subsets = np.arange(Y.shape[1], dtype=np.int64)[np.newaxis]
        self._learn_subsets(rows, Y if Y.shape[1] > 1 else np.ones_like(Y), subsets, as_mulan=False)

    def _score(self, rows: Rows) -> np.ndarray:
        chosen = choose_classes(self._forest, self._columns(rows), False).reshape(-1)
        return self._labelsets(0).astype(np.float64).take(chosen, axis=0)

    def _options(self) -> Options:
        # MEKA asks J48 for a class, and J48 chooses that without smoothing.
        return super()._options()._replace(laplace=False)

    def _class_names(self, tree: int) -> Sequence[str]:
        return [str(np.flatnonzero(labelset).tolist()) for labelset in self._labelsets(tree)]


@estimator
class RAkEL(_PowersetTrees):
    """Label powersets on random subsets of the labels (`mulan.classifier.meta.RAkEL`).

    With L labels, `n_models=None` is 2L and `subset_size=None` is L // 2. A score is the share of the trees
    that cover a label whose labelset holds it, and 0 if none covers it.

    Ties are drawn from a random stream that runs through the test rows, so never split or reorder those.
    """

    n_models: int | None = 10
    subset_size: int | None = None
    seed: int = 0

    def _learn(self, rows: Rows, Y: np.ndarray) -> None:
        n_labels = Y.shape[1]
        n_models = 2 * n_labels if self.n_models is None else whole_number("n_models", self.n_models)
        size = n_labels // 2 if self.subset_size is None else whole_number("subset_size", self.subset_size)
        self._learn_subsets(
            rows, Y, random_subsets(n_labels, n_models, size, java_seed(self.seed)), as_mulan=True
        )

    def _score(self, rows: Rows) -> np.ndarray:
        chosen = choose_classes(self._forest, self._columns(rows), True)
        cover = np.bincount(self._powersets.labels.reshape(-1), minlength=self._n_labels)
        return scores_by_row(count_labels(chosen, self._powersets, self._n_labels), np.maximum(cover, 1.0))

    def _class_names(self, tree: int) -> Sequence[str]:
        return ["".join(map(str, labelset)) for labelset in self._labelsets(tree)]


def random_subsets(n_labels: int, n_models: int, size: int, seed: int) -> np.ndarray:
    """Distinct subsets as Mulan draws them. Where it would throw or never return, as many as there are."""
    size = min(max(size, 1), n_labels)
    state, n_wanted = generator(seed), min(n_models, comb(n_labels, size))
    subsets: dict[bytes, np.ndarray] = {}
    while len(subsets) < n_wanted:
        subset = draw_subset(state, n_labels, size)
        subsets.setdefault(subset.tobytes(), subset)
    return np.array(list(subsets.values()))
