"""RAkEL (Tsoumakas and Vlahavas, 2007) and its form with disjoint subsets, as Mulan has them."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from mekatwin_native.core.declaration import MULAN_BR, ON_A_CLASSIFIER, Declaration, Trait
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Outputs
from mekatwin_native.core.options import Parameters
from mekatwin_native.core.parameters import java_seed, number_between, whole_number
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.random import draw_subset, generator, next_seeds
from mekatwin_native.methods.labelset_votes import LABELSET, NOT_WANTED, Rule
from mekatwin_native.methods.labelsets import as_subsets
from mekatwin_native.methods.mulan.by_view import EachView, ViewModel
from mekatwin_native.methods.mulan.parts import OnParts, takes_labels_apart, with_base_documented
from mekatwin_native.methods.mulan.powerset import LabelPowerset
from mekatwin_native.methods.powerset_models import Parts, PowersetParts, every_label
from mekatwin_native.methods.votes import NOBODY


@Declaration(
    "mulan.classifier.meta.RAkEL",
    defaults={"n_models": None, "subset_size": 3},
    constructors=(
        *ON_A_CLASSIFIER,
        ("estimator", "n_models", "subset_size"),
        ("estimator", "n_models", "subset_size", "own_threshold"),
    ),
    setters={"seed": "seed", "numModels": "n_models", "sizeOfSubset": "subset_size"},
    readers={"n_models": lambda count: None if count == 0 else count},  # For Mulan, 0 means the default.
    base=MULAN_BR,
    built_in="mulan.classifier.transformation.LabelPowerset",
    traits=Trait.LABEL_HIERARCHY,
    missing_labels="passed on",
    examples=(
        "LabelPowerset({learner})",
        "LabelPowerset({learner}), 4, 2",
        "LabelPowerset({learner}), 4, 3, 0.3, seed=2",
        "BinaryRelevance({learner}), 3, 3",
        "LabelPowerset({learner}, confidenceCalculationMethod=2, seed=4), 3, 3",
        "CalibratedLabelRanking({learner}), 3, 3",
    ),
)
@with_base_documented
@estimator
class RAkEL(OnParts):
    """Votes of label powersets, or of any method, on random subsets of labels: `mulan.classifier.meta.RAkEL`.

    A label's score is the share of the models that cover it which predict it, and 0 if none covers it.
    A powerset draws its ties from a random stream that runs through the test rows, so never split or reorder
    those.

    Parameters
    ----------
    {estimator}
    n_models : int or None, default 10
        The number of subsets. None is twice the number of labels.
    subset_size : int or None, default None
        None is half the number of labels, rounded down.
    seed : int, default 0
        Of the subsets.
    own_threshold : float, default 0.5
        The score from which the method's own decisions give a label.
    {label_names}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import RAkEL
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0, 1], [1, 0, 1], [0, 1, 1], [0, 1, 1]]
    >>> RAkEL(n_models=3, subset_size=2).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0, 1.0]]
    """

    n_models: int | None = 10
    subset_size: int | None = None
    seed: int = 0
    own_threshold: float = 0.5

    def _check_parameters(self) -> None:
        super()._check_parameters()
        java_seed(self.seed)
        number_between("own_threshold", self.own_threshold)
        for name in "n_models", "subset_size":
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name))

    def _size(self, n_labels: int) -> int:
        """Where Mulan would throw, the nearest that there is."""
        return min(max(n_labels // 2 if self.subset_size is None else int(self.subset_size), 1), n_labels)

    def _count_subsets(self, n_labels: int) -> int:
        """Where Mulan would never return, as many as there are."""
        wanted = 2 * n_labels if self.n_models is None else int(self.n_models)
        return min(wanted, comb(n_labels, self._size(n_labels)))

    def _count_models(self, n_labels: int) -> int:
        return self._count_subsets(n_labels) * self._models_a_part(n_labels)

    def _fit_view(self, store: Store, view: Views, Y: np.ndarray, seed: int | None) -> ViewModel:
        n_labels, base, own = Y.shape[1], self._base(), int(self.seed if seed is None else seed)
        subsets = random_subsets(n_labels, self._count_subsets(n_labels), self._size(n_labels), own)
        if takes_labels_apart(base):  # All the models of a label would agree.
            subsets = np.unique(subsets)[np.newaxis]
        parts = self._fit_subsets(base, store, view, Y, subsets)
        return VoteShares(parts, subsets, n_labels, float(self.own_threshold))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if powersets := self.__dict__.pop("_powersets", None):  # From before it took other methods.
            seeds = np.full(len(powersets.labels), LabelPowerset.seed, np.int64)
            parts = PowersetParts(self.__dict__.pop("_models"), powersets, Rule(LABELSET), seeds)
            self._scorers = EachView(
                [VoteShares(parts, powersets.labels, self._n_labels, self.own_threshold)]
            )


@dataclass
class VoteShares:
    """A label's score is the share of the parts that have it which predict it."""

    parts: Parts
    subsets: np.ndarray
    n_labels: int
    threshold: float

    def scores(self, rows: Rows) -> np.ndarray:
        votes, subsets = np.zeros((self.n_labels, count_rows(rows))), self.subsets
        self.parts.add(rows, subsets, np.full(len(subsets), NOBODY), NOT_WANTED, votes)
        votes /= np.maximum(np.bincount(subsets.reshape(-1), minlength=self.n_labels), 1.0)[:, np.newaxis]
        return votes

    def outputs(self, rows: Rows) -> Outputs:
        scores = self.scores(rows)
        return Outputs(scores, scores >= self.threshold)

    def format_trees(self) -> list[str]:
        return self.parts.format_trees()


def random_subsets(n_labels: int, count: int, size: int, seed: int) -> np.ndarray:
    """Distinct subsets as Mulan draws them. There must be so many."""
    state = generator(seed)
    subsets: dict[bytes, np.ndarray] = {}
    while len(subsets) < count:
        subset = draw_subset(state, n_labels, size)
        subsets.setdefault(subset.tobytes(), subset)
    return np.array(list(subsets.values()))


def _only_with_a_seed(parameters: Parameters) -> Parameters:
    if "seed" not in parameters:
        raise NoTwin(
            "Mulan's RAkELd has a native twin only with a seed, as Java otherwise draws new parts at each "
            "fit. Write, for example, mulan.RAkELd(LabelPowerset(J48()), 3, seed=1)."
        )
    return parameters


@Declaration(
    "mulan.classifier.meta.RAkELd",
    constructors=(*ON_A_CLASSIFIER, ("estimator", "subset_size")),
    setters={"seed": "seed", "sizeOfSubset": "subset_size"},
    base=MULAN_BR,
    built_in="mulan.classifier.transformation.LabelPowerset",
    finish=_only_with_a_seed,
    traits=Trait.LABEL_HIERARCHY,
    missing_labels="passed on",
    remark="With a seed. Without one, Java does not repeat itself.",
    examples=(
        "BinaryRelevance({learner}), seed=1",
        *("LabelPowerset({learner}), " + it for it in ("seed=1", "2, seed=1", "seed=7, sizeOfSubset=4")),
        "CalibratedLabelRanking({learner}), seed=1",
        "PPT({learner}, 1, PPT.Strategy.NO_INFORMATION_LOSS), seed=1",
    ),
)
@with_base_documented
@estimator
class MulanRAkELd(OnParts):
    """Label powersets, or any method, on a random partition of the labels: `mulan.classifier.meta.RAkELd`.

    A label has the score that its part gives it. Java repeats itself only once it has been given a seed.

    Parameters
    ----------
    {estimator}
    subset_size : int, default 3
        The last part has the rest. A single label that is left over joins it.
    seed : int, default 0
        Of the partition.
    {label_names}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MulanRAkELd
    >>> X, Y = [[1], [2], [8], [9]], [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]
    >>> MulanRAkELd(subset_size=2).fit(X, Y).predict([[7]]).tolist()
    [[0, 0, 1, 1]]
    """

    subset_size: int = 3
    seed: int = 0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("subset_size", self.subset_size)
        java_seed(self.seed)

    def _count_subsets(self, n_labels: int) -> int:
        n_full, n_left = divmod(n_labels, int(self.subset_size))
        return max(n_full + (n_left > 1), 1)

    def _size(self, n_labels: int) -> int:
        return min(int(self.subset_size) + (n_labels % int(self.subset_size) == 1), n_labels)

    def _count_models(self, n_labels: int) -> int:
        return self._count_subsets(n_labels) * self._models_a_part(n_labels)

    def _partition(self, n_labels: int, seed: int) -> np.ndarray:
        size, left = int(self.subset_size), list(range(n_labels))
        (numbers,) = next_seeds(generator(seed)[np.newaxis], (self._count_subsets(n_labels) - 1) * size)
        drawn = [left.pop(abs(number) % len(left)) for number in numbers.tolist()]
        return as_subsets([*(sorted(drawn[it : it + size]) for it in range(0, len(drawn), size)), left])

    def _fit_view(self, store: Store, view: Views, Y: np.ndarray, seed: int | None) -> ViewModel:
        n_labels, base, own = Y.shape[1], self._base(), int(self.seed if seed is None else seed)
        subsets = every_label(n_labels, 1) if takes_labels_apart(base) else self._partition(n_labels, own)
        return Partition(self._fit_subsets(base, store, view, Y, subsets), subsets, n_labels)


@dataclass
class Partition:
    parts: Parts
    subsets: np.ndarray
    n_labels: int

    def _scores(self, rows: Rows, decisions: np.ndarray) -> np.ndarray:
        scores = np.zeros((self.n_labels, count_rows(rows)))
        self.parts.add(rows, self.subsets, np.full(len(self.subsets), NOBODY), scores, decisions)
        return scores

    def scores(self, rows: Rows) -> np.ndarray:
        return self._scores(rows, NOT_WANTED)

    def outputs(self, rows: Rows) -> Outputs:
        decisions = np.zeros((self.n_labels, count_rows(rows)))
        return Outputs(self._scores(rows, decisions), decisions > 0)

    def format_trees(self) -> list[str]:
        return self.parts.format_trees()
