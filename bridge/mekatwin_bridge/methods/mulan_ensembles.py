"""Mulan's methods that combine other methods, each as the recipe of its Java original."""

from dataclasses import dataclass
from math import comb

from mekatwin_bridge.errors import JavaError
from mekatwin_bridge.estimator import TakesWeights
from mekatwin_bridge.inputs import choice, flag, integer, number
from mekatwin_bridge.methods.transformation import Transformation
from mekatwin_bridge.recipes import MULAN, Recipe, constant, new

CLUSTERINGS = {"em": "Clustering", "balanced": "BalancedClustering", "random": "Random"}
MEMBERS = {"br": "BinaryRelevance", "lp": "LabelPowerset"}


@dataclass(kw_only=True, eq=False, repr=False)
class RAkEL(Transformation, TakesWeights):
    """Mulan's RAkEL: the votes of label powersets on random subsets of the labels.

    Parameters
    ----------
    n_models : int or None, default 10
        The number of subsets. None is twice the number of labels.
    subset_size : int, optional
        The labels in each; by default half of all, rounded down.
    seed : int, default 0
        For drawing the subsets.
    estimator, confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The learner, as for `BinaryRelevance`.
    nominal, header, threshold, time_limit, heap, jars, meka_version, stack, strict_math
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
        powerset = new(MULAN + "transformation.LabelPowerset", self._learner_recipe())
        return new(MULAN + "meta.RAkEL", powerset, models, size, setSeed=integer("seed", self.seed))


@dataclass(kw_only=True, eq=False, repr=False)
class HOMER(Transformation, TakesWeights):
    """Mulan's HOMER: binary relevance or label powersets down a hierarchy of the labels.

    Parameters
    ----------
    n_clusters : int, default 3
        The children of each node of the hierarchy, at least 2.
    clustering : "em", "balanced" or "random", default "em"
        How labels are grouped: by Weka's EM, by Mulan's balanced k-means, or at random.
    member : "br" or "lp", default "br"
        Whether a node predicts its children by binary relevance or as a label powerset.
    seed : int, default 0
        Without effect, and there only because the twin has it: Mulan's random groups cannot be seeded.
    estimator, confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The learner, as for `BinaryRelevance`.
    nominal, header, threshold, time_limit, heap, jars, meka_version, stack, strict_math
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
    member: str = "br"
    seed: int = 0

    def _storage(self) -> str:
        return "FIRST_ROW_DENSE" if super()._storage() == "SPARSE" else "DENSE"

    def _recipe(self, n_labels: int | None) -> Recipe:
        clustering = CLUSTERINGS[choice("clustering", self.clustering, CLUSTERINGS)]
        member = MEMBERS[choice("member", self.member, MEMBERS)]
        clusters = integer("n_clusters", self.n_clusters, 2)
        integer("seed", self.seed)
        if n_labels and n_labels < clusters:
            raise JavaError(f"Too few labels: Mulan's HOMER cannot make {clusters} clusters of {n_labels}.")
        return new(
            MULAN + "meta.HOMER",
            new(f"{MULAN}transformation.{member}", self._learner_recipe()),
            clusters,
            constant(MULAN + "meta.HierarchyBuilder$Method", clustering),
        )


@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleOfClassifierChains(Transformation, TakesWeights):
    """Mulan's EnsembleOfClassifierChains: the mean of chains in random orders, each on a sample of the rows.

    Parameters
    ----------
    n_members : int, default 10
        How many chains.
    use_confidences : bool, default True
        Whether to average the members' probabilities, or else their decisions.
    with_replacement : bool, default True
        Whether a member's rows are drawn with replacement.
    bag_percent : int, default 100
        With replacement, the size of a sample as a share of the rows.
    sample_percent : float, default 67
        The same without replacement.
    seed : int, default 1
        For the shuffles of rows and labels. Mulan itself offers no other than 1.
    estimator, confidence, min_leaf, unpruned, collapse, subtree_raising, laplace, mdl_correction
        The learner, as for `BinaryRelevance`.
    nominal, header, threshold, time_limit, heap, jars, meka_version, stack, strict_math
        As for `BinaryRelevance`.

    Examples
    --------
    >>> from mekatwin.bridge import EnsembleOfClassifierChains
    >>> X = [[0], [1], [2], [3], [4], [5], [6], [7]]
    >>> Y = [[1, 1, 0, 0]] * 5 + [[0, 0, 1, 1]] * 3
    >>> EnsembleOfClassifierChains().fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 1, 0, 0], [0, 0, 1, 1]]
    """

    n_members: int = 10
    use_confidences: bool = True
    with_replacement: bool = True
    bag_percent: int = 100
    sample_percent: float = 67
    seed: int = 1

    def _n_base_models(self, n_labels: int) -> int:
        return integer("n_members", self.n_members, 1) * n_labels

    def _recipe(self, n_labels: int | None) -> Recipe:
        return new(
            "mekatwin.SeededChains",
            self._learner_recipe(),
            integer("n_members", self.n_members, 1),
            flag("use_confidences", self.use_confidences),
            flag("with_replacement", self.with_replacement),
            integer("seed", self.seed),
            setBagSizePercent=integer("bag_percent", self.bag_percent, 1),
            setSamplingPercentage=number("sample_percent", self.sample_percent, above=0),
        )
