"""MEKA's label powersets on subsets of the labels, which differ in how they choose the subsets."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Declaration, Trait
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Scorers
from mekatwin_native.core.options import Option, integer
from mekatwin_native.core.parameters import java_seed, whole_number
from mekatwin_native.core.relation import Relation
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.java.random import generator, shuffle
from mekatwin_native.methods.label_names import NamedLabels, in_hash_order, names_in_meka
from mekatwin_native.methods.labelsets import NO_LABEL, as_subsets
from mekatwin_native.methods.meka.class_votes import ClassVotes
from mekatwin_native.methods.meka.options import (
    PRUNING_EXAMPLES,
    PRUNING_OPTIONS,
    SEED_OPTION,
    lacks_labelsets,
)
from mekatwin_native.methods.meka.pruned_sets import MekaPowersets, PrunedPowersets, with_pruning_documented
from mekatwin_native.methods.transformation import with_learner_documented


@estimator
class _OnSubsets(MekaPowersets):
    def _subsets(self, relation: Relation, n_labels: int, seed: int | None) -> list[list[int]]:
        """As many for every seed, which is an ensemble's."""
        raise NotImplementedError

    @property
    def subsets_(self) -> list[list[int]]:
        """Each model's labels, in Java's order."""
        self._check_fitted()
        assert isinstance(self._scorers, ClassVotes)
        return [line[line != NO_LABEL].tolist() for line in self._scorers.batches[0].powersets.labels]

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        own = [None] * views.size if seeds is None else seeds
        subsets = as_subsets(
            [subset for seed in own for subset in self._subsets(store.relation, Y.shape[1], seed)]
        )
        problems = self._problems(store, views.repeated(len(subsets) // views.size), Y, subsets)
        return ClassVotes([self._fit_voters(problems)], views.size, Y.shape[1])


@estimator
class _OnRandomSubsets(_OnSubsets, PrunedPowersets):
    subset_size: int = 3
    seed: int = 0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("subset_size", self.subset_size)
        java_seed(self.seed)

    def _shuffles(self, n_labels: int, seed: int | None, count: int) -> np.ndarray:
        state = generator(int(self.seed if seed is None else seed))
        orders = np.arange(n_labels, dtype=np.int64)[np.newaxis].repeat(count, axis=0)
        for order in orders:
            shuffle(order, state)
        return orders


_OPTIONS = {"-k": Option("subset_size", integer, 3), **PRUNING_OPTIONS, **SEED_OPTION}


@Declaration(
    "meka.classifiers.multilabel.RAkEL",
    options={"-M": Option("n_models", integer, 10), **_OPTIONS},
    base=WEKA_J48,
    missing_labels="irrelevant",
    command_line=CommandLine(may_throw=lacks_labelsets),
    examples=("", "-M 4", "-k 2", *PRUNING_EXAMPLES),
)
@with_learner_documented
@with_pruning_documented
@estimator
class MekaRAkEL(_OnRandomSubsets):
    """Votes of pruned sets on random subsets of the labels: `meka.classifiers.multilabel.RAkEL`.

    A label's score is the number of models that vote for it, so it can exceed 1. A subset may be drawn twice,
    and a label that is in none scores 0.

    Parameters
    ----------
    {estimator}
    n_models : int, default 10
        MEKA's -M: the number of subsets.
    subset_size : int, default 3
        MEKA's -k. If there are fewer labels, a subset has them all.
    seed : int, default 0
        MEKA's -S.
    {pruning}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MekaRAkEL
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0, 1], [1, 0, 1], [0, 1, 1], [0, 1, 1]]
    >>> MekaRAkEL(n_models=4).fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 4.0, 4.0]]
    """

    n_models: int = 10

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("n_models", self.n_models)

    def _count_models(self, n_labels: int) -> int:
        return int(self.n_models)

    def _subsets(self, relation: Relation, n_labels: int, seed: int | None) -> list[list[int]]:
        return np.sort(self._shuffles(n_labels, seed, int(self.n_models))[:, : self.subset_size]).tolist()


@Declaration(
    "meka.classifiers.multilabel.RAkELd",
    options=_OPTIONS,
    base=WEKA_J48,
    missing_labels="irrelevant",
    command_line=CommandLine(may_throw=lacks_labelsets),
    examples=("", "-k 2", *PRUNING_EXAMPLES),
)
@with_learner_documented
@with_pruning_documented
@estimator
class MekaRAkELd(_OnRandomSubsets):
    """Pruned sets on a random partition of the labels: `meka.classifiers.multilabel.RAkELd`.

    The scores are 0 or 1.

    Parameters
    ----------
    {estimator}
    subset_size : int, default 3
        MEKA's -k. The number of parts is that of the labels over this, rounded down, and at least 1.
    seed : int, default 0
        MEKA's -S.
    {pruning}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MekaRAkELd
    >>> X, Y = [[1], [2], [8], [9]], [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]
    >>> MekaRAkELd(subset_size=2).fit(X, Y).predict([[7]]).tolist()
    [[0, 0, 1, 1]]
    """

    def _count_models(self, n_labels: int) -> int:
        return max(n_labels // int(self.subset_size), 1)

    def _subsets(self, relation: Relation, n_labels: int, seed: int | None) -> list[list[int]]:
        (order,) = self._shuffles(n_labels, seed, 1)
        return [sorted(part.tolist()) for part in np.array_split(order, self._count_models(n_labels))]


@Declaration(
    "meka.classifiers.multilabel.HASEL",
    # Java reads the options of RAkELd, and uses none.
    options={name: option._replace(parameter=None) for name, option in _OPTIONS.items()},
    base=WEKA_J48,
    traits=Trait.LABEL_GROUPS,
    missing_labels="irrelevant",
    command_line=CommandLine(may_throw=lacks_labelsets),
    examples=("", "-k 2 -P 2 -N 1 -S 4"),
)
@with_learner_documented
@estimator
class HASEL(_OnSubsets, NamedLabels):
    """Label powersets on the branches of a hierarchy of names: `meka.classifiers.multilabel.HASEL`.

    Labels whose names agree up to the first dot share a model. The scores are 0 or 1.

    Parameters
    ----------
    {estimator}
    label_names : list of str, optional
        Such as "Europe.Spain". None is those of the `header`. Without either, each label has a model of
        its own.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import HASEL
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0, 1], [1, 0, 1], [0, 1, 0], [0, 1, 0]]
    >>> model = HASEL(label_names=["Europe.Spain", "Asia.Japan", "Europe.Italy"]).fit(X, Y)
    >>> len(model.format_trees()), model.predict([[1]]).tolist()
    (2, [[1, 0, 1]])
    """

    def _count_models(self, n_labels: int) -> int:
        return n_labels

    def _subsets(self, relation: Relation, n_labels: int, seed: int | None) -> list[list[int]]:
        branches: dict[str, list[int]] = {}
        for label, name in enumerate(names_in_meka(self.label_names, relation, n_labels)):
            branches.setdefault(name.partition(".")[0], []).append(label)
        return [branches[name] for name in in_hash_order(list(branches))]
