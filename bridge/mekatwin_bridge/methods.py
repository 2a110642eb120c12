"""The paper's methods, each as the recipe of its Java original."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Any, Self

import numpy as np

from mekatwin_bridge.errors import JavaError
from mekatwin_bridge.estimator import MultiLabelClassifier
from mekatwin_bridge.inputs import choice, integer, number, targets_given
from mekatwin_bridge.recipes import Recipe, constant, new, result_of
from mekatwin_bridge.trees import TreeBased

MEKA = "meka.classifiers.multilabel."
MULAN = "mulan.classifier."
CLUSTERINGS = {"em": "Clustering", "balanced": "BalancedClustering"}


def _need_two_labels(learner: str, n_labels: int | None) -> None:
    """Mulan itself says so only once it trains."""
    if n_labels == 1:
        raise JavaError(f"Too few labels: Mulan's {learner} needs at least 2.")


@dataclass(kw_only=True, eq=False, repr=False)
class MajorityLabelset(MultiLabelClassifier):
    """MEKA's MajorityLabelset: the most frequent set of labels, whatever the features."""

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(MEKA + "MajorityLabelset")


@dataclass(kw_only=True, eq=False, repr=False)
class BinaryRelevance(TreeBased, MultiLabelClassifier):
    """MEKA's BR: a tree for each label."""

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(MEKA + "BR", setClassifier=self._tree())

    def _n_base_models(self, n_labels: int) -> int:
        return n_labels

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, Y: Any = None) -> Self:
        """Train in Java, with an optional weight for each row. `Y` is another name for `y`."""
        return self._fit_labels(X, targets_given(y, Y), sample_weight)


@dataclass(kw_only=True, eq=False, repr=False)
class ClassifierChain(TreeBased, MultiLabelClassifier):
    """MEKA's CC: each label's tree also sees the labels before it.

    `order` is "shuffled" (by `seed`), "columns", or a sequence of label indices.
    """

    order: str | Sequence[int] = "shuffled"
    seed: int = 0

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(MEKA + "CC", setClassifier=self._tree(), prepareChain=self._chain(n_labels))

    def _n_base_models(self, n_labels: int) -> int:
        return n_labels

    def _chain(self, n_labels: int | None) -> Recipe | list[int]:
        seed = integer("seed", self.seed)
        if np.ndim(self.order) == 1:
            chain = [integer("An index in order", label, 0) for label in self.order]
            if sorted(chain) != list(range(n_labels or len(chain))):
                raise ValueError(f"order must hold each label's index once, not {chain}.")
            return chain
        if choice("order", self.order, ("shuffled", "columns")) == "columns":
            return list(range(n_labels or 1))
        return result_of("mekatwin.Learners", "shuffledChain", n_labels or 1, seed)


@dataclass(kw_only=True, eq=False, repr=False)
class LabelCombination(TreeBased, MultiLabelClassifier):
    """MEKA's LC, the label powerset: one tree whose classes are the sets of labels."""

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(MEKA + "LC", setClassifier=self._tree())


@dataclass(kw_only=True, eq=False, repr=False)
class CalibratedLabelRanking(TreeBased, MultiLabelClassifier):
    """Mulan's CalibratedLabelRanking: the votes of a tree for each label and each pair of labels."""

    def _n_base_models(self, n_labels: int) -> int:
        return n_labels * (n_labels + 1) // 2

    def _recipe(self, n_labels: int | None) -> Recipe:
        _need_two_labels("CalibratedLabelRanking", n_labels)
        return new(MULAN + "transformation.CalibratedLabelRanking", self._tree())


@dataclass(kw_only=True, eq=False, repr=False)
class AdaBoostMH(MultiLabelClassifier):
    """Mulan's AdaBoostMH: boosted stumps on a row for each item and label."""

    n_rounds: int = 10

    def _recipe(self, n_labels: int | None) -> Recipe:
        _need_two_labels("AdaBoostMH", n_labels)
        calls = {"getBaseClassifier.setNumIterations": integer("n_rounds", self.n_rounds, 1)}
        return new(MULAN + "transformation.AdaBoostMH", **calls)


@dataclass(kw_only=True, eq=False, repr=False)
class MLkNN(MultiLabelClassifier):
    """Mulan's MLkNN: a label's posterior, given how many of the `k` neighbours have it."""

    k: int = 1
    smoothing: float = 1.0

    def _storage(self) -> str:
        return "LAST_COLUMN_STORED"

    def _recipe(self, n_labels: int | None) -> Recipe:
        _need_two_labels("MLkNN", n_labels)
        return new(
            MULAN + "lazy.MLkNN", integer("k", self.k, 1), number("smoothing", self.smoothing, above=0)
        )


@dataclass(kw_only=True, eq=False, repr=False)
class RAkEL(TreeBased, MultiLabelClassifier):
    """Mulan's RAkEL: the votes of label powersets on random subsets of the labels.

    With L labels, `n_models=None` is 2L and `subset_size=None` is L // 2.
    """

    n_models: int | None = 10
    subset_size: int | None = None
    seed: int = 0

    def _n_base_models(self, n_labels: int) -> int:
        return 2 * n_labels if self.n_models is None else integer("n_models", self.n_models, 1)

    def _recipe(self, n_labels: int | None) -> Recipe:
        labels = n_labels or 2
        models = self._n_base_models(labels)
        size = labels // 2 if self.subset_size is None else integer("subset_size", self.subset_size, 1)
        if n_labels and not 1 < size < labels:
            raise JavaError(f"Too few labels: Mulan's RAkEL cannot take subsets of {size} from {labels}.")
        if n_labels and models > comb(labels, size):
            raise JavaError(
                f"Too few labels: {labels} have {comb(labels, size)} subsets of {size}, "
                f"and Mulan's RAkEL would look for {models} for ever."
            )
        powerset = new(MULAN + "transformation.LabelPowerset", self._tree())
        return new(MULAN + "meta.RAkEL", powerset, models, size, setSeed=integer("seed", self.seed))


@dataclass(kw_only=True, eq=False, repr=False)
class HOMER(TreeBased, MultiLabelClassifier):
    """Mulan's HOMER over binary relevance: a hierarchy of labels, clustered by "em" or "balanced" k-means."""

    n_clusters: int = 3
    clustering: str = "em"

    def _storage(self) -> str:
        return "FIRST_ROW_DENSE"

    def _recipe(self, n_labels: int | None) -> Recipe:
        clustering = CLUSTERINGS[choice("clustering", self.clustering, CLUSTERINGS)]
        clusters = integer("n_clusters", self.n_clusters, 2)
        if n_labels and n_labels < clusters:
            raise JavaError(f"Too few labels: Mulan's HOMER cannot make {clusters} clusters of {n_labels}.")
        return new(
            MULAN + "meta.HOMER",
            new(MULAN + "transformation.BinaryRelevance", self._tree()),
            clusters,
            constant(MULAN + "meta.HierarchyBuilder$Method", clustering),
        )


@dataclass(kw_only=True, eq=False, repr=False)
class _Ensemble(TreeBased, MultiLabelClassifier):
    member: str = "cc"
    n_members: int = 10
    seed: int = 1

    def _n_base_models(self, n_labels: int) -> int:
        return integer("n_members", self.n_members, 1) * n_labels

    def _ensemble(self, class_name: str, **calls: int) -> Recipe:
        member = choice("member", self.member, ("cc", "br")).upper()
        return new(
            MEKA + class_name,
            setClassifier=new(MEKA + member, setClassifier=self._tree()),
            setNumIterations=integer("n_members", self.n_members, 1),
            setSeed=integer("seed", self.seed),
            **calls,
        )


@dataclass(kw_only=True, eq=False, repr=False)
class BaggingML(_Ensemble):
    """MEKA's BaggingML: the mean of "cc" or "br" members, each trained on a bootstrap sample."""

    def _recipe(self, n_labels: int | None) -> Recipe:
        return self._ensemble("meta.BaggingML")


@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleML(_Ensemble):
    """MEKA's EnsembleML: the mean of "br" or "cc" members, each trained on `percent` of the rows."""

    member: str = "br"
    percent: int = 67

    def _recipe(self, n_labels: int | None) -> Recipe:
        return self._ensemble("meta.EnsembleML", setBagSizePercent=integer("percent", self.percent, 1, 100))
