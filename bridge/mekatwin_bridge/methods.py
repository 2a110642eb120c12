"""The paper's methods, each as the recipe of its Java original."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from mekatwin_bridge.errors import JavaError
from mekatwin_bridge.estimator import MultiLabelClassifier, TakesWeights
from mekatwin_bridge.inputs import choice, integer, number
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
class MajorityLabelset(TakesWeights):
    """MEKA's MajorityLabelset: the most frequent set of labels, whatever the features.

    Parameters
    ----------
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import MajorityLabelset
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> MajorityLabelset().fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [1, 1, 0, 0]]
    """

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(MEKA + "MajorityLabelset")


@dataclass(kw_only=True, eq=False, repr=False)
class BinaryRelevance(TreeBased, TakesWeights):
    """MEKA's BR: a tree for each label.

    Parameters
    ----------
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal : mapping of int to int, optional
        Each nominal column's number of values. Such a column holds codes from 0, and NaN where its value is
        missing. A data frame's categorical columns are nominal without it.
    threshold : float, default 0.5
        The least score at which `predict` calls a label relevant.
    time_limit : float or None, default 600.0
        Seconds for each fit or prediction, after which `JavaTimeout` is raised.
    heap : str, optional
        Java's largest heap, such as "4g".
    jars : sequence of paths, default ()
        Your own jars, which come first on the class path.
    meka_version : str, optional
        Another MEKA than 1.9.9, such as "1.9.2".
    strict_math : bool, default False
        Run in a JVM whose `exp`, `log` and `pow` are those of `StrictMath`, and not the faster ones of
        x86 processors. Their last bits differ, which shows how far Java's scores depend on its machine.

    Attributes
    ----------
    classes_ : ndarray of shape (labels, 2)
        0 and 1, for each label.
    n_features_in_ : int
        The number of columns in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if `fit` had a data frame whose names are all text.

    Examples
    --------
    >>> from mekatwin.bridge import BinaryRelevance
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> BinaryRelevance(min_leaf=1).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(MEKA + "BR", setClassifier=self._tree())

    def _n_base_models(self, n_labels: int) -> int:
        return n_labels


@dataclass(kw_only=True, eq=False, repr=False)
class ClassifierChain(TreeBased, TakesWeights):
    """MEKA's CC: each label's tree also sees the labels before it.

    Parameters
    ----------
    order : "shuffled", "columns" or sequence of int, default "shuffled"
        The order of the labels: random, as in Y, or by their indices.
    seed : int, default 0
        For the shuffled order.
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import ClassifierChain
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> ClassifierChain(order=[3, 2, 1, 0]).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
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
class LabelCombination(TreeBased, TakesWeights):
    """MEKA's LC, the label powerset: one tree whose classes are the sets of labels.

    Parameters
    ----------
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import LabelCombination
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> LabelCombination().fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(MEKA + "LC", setClassifier=self._tree())


@dataclass(kw_only=True, eq=False, repr=False)
class CalibratedLabelRanking(TreeBased, TakesWeights):
    """Mulan's CalibratedLabelRanking: the votes of a tree for each label and each pair of labels.

    It takes from 2 to 1,413 labels, as more would need over 1,000,000 trees.

    Parameters
    ----------
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import CalibratedLabelRanking
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> CalibratedLabelRanking().fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

    def _n_base_models(self, n_labels: int) -> int:
        return n_labels * (n_labels + 1) // 2

    def _recipe(self, n_labels: int | None) -> Recipe:
        _need_two_labels("CalibratedLabelRanking", n_labels)
        return new(MULAN + "transformation.CalibratedLabelRanking", self._tree())


@dataclass(kw_only=True, eq=False, repr=False)
class AdaBoostMH(TakesWeights):
    """Mulan's AdaBoostMH: boosted stumps on a row for each item and label.

    Parameters
    ----------
    n_rounds : int, default 10
        The most rounds of boosting.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import AdaBoostMH
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> AdaBoostMH(n_rounds=5).fit(X, Y).predict_proba(X).shape
    (8, 4)
    """

    n_rounds: int = 10

    def _recipe(self, n_labels: int | None) -> Recipe:
        _need_two_labels("AdaBoostMH", n_labels)
        calls = {"getBaseClassifier.setNumIterations": integer("n_rounds", self.n_rounds, 1)}
        return new(MULAN + "transformation.AdaBoostMH", **calls)


@dataclass(kw_only=True, eq=False, repr=False)
class MLkNN(MultiLabelClassifier):
    """Mulan's MLkNN: a label's posterior, given how many of a row's neighbours have it.

    Parameters
    ----------
    k : int, default 1
        The number of neighbours.
    smoothing : float, default 1.0
        What is added to each count.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import MLkNN
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> MLkNN(k=2).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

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
class RAkEL(TreeBased, TakesWeights):
    """Mulan's RAkEL: the votes of label powersets on random subsets of the labels.

    Parameters
    ----------
    n_models : int or None, default 10
        The number of subsets. None is twice the number of labels.
    subset_size : int, optional
        The labels in each; by default half of all, rounded down.
    seed : int, default 0
        For drawing the subsets.
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import RAkEL
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> RAkEL(n_models=4, subset_size=3).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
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
class HOMER(TreeBased, TakesWeights):
    """Mulan's HOMER: binary relevance down a hierarchy of the labels.

    Parameters
    ----------
    n_clusters : int, default 3
        The children of each node of the hierarchy, at least 2.
    clustering : "em" or "balanced", default "em"
        How labels are grouped: by Weka's EM, or by Mulan's balanced k-means.
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import HOMER
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> HOMER(n_clusters=2).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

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
    """MEKA's BaggingML: the mean of members that are each trained on a bootstrap sample.

    Parameters
    ----------
    member : "cc" or "br", default "cc"
        Classifier chains, or binary relevance.
    n_members : int, default 10
        How many.
    seed : int, default 1
        For drawing the members' rows.
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import BaggingML
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> BaggingML(n_members=5).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

    def _recipe(self, n_labels: int | None) -> Recipe:
        return self._ensemble("meta.BaggingML")


@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleML(_Ensemble, TakesWeights):
    """MEKA's EnsembleML: the mean of members that are each trained on a part of the rows.

    Parameters
    ----------
    member : "cc" or "br", default "br"
        Classifier chains, or binary relevance.
    n_members : int, default 10
        How many.
    seed : int, default 1
        For drawing the members' rows.
    percent : int, default 67
        The share of the rows that a member gets.
    confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The trees' options, as for `J48`.
    nominal, threshold, time_limit, heap, jars, meka_version, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import EnsembleML
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> EnsembleML(percent=90).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

    member: str = "br"
    percent: int = 67

    def _recipe(self, n_labels: int | None) -> Recipe:
        return self._ensemble("meta.EnsembleML", setBagSizePercent=integer("percent", self.percent, 1, 100))
