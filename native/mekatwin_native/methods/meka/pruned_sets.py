"""MEKA's label powersets that learn only the frequent labelsets (Read, Pfahringer and Holmes, 2008)."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import ClassColumn
from mekatwin_native.core.method import Outputs, Scorers, WeightedMethod
from mekatwin_native.core.options import Option, Parameters, integer
from mekatwin_native.core.parameters import switch, whole_number
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.labelset_votes import MARGINAL, Rule
from mekatwin_native.methods.labelsets import Powersets, as_classes
from mekatwin_native.methods.meka.class_votes import ClassVotes, Voters
from mekatwin_native.methods.meka.options import (
    PRUNING_EXAMPLES,
    PRUNING_OPTIONS,
    count_or_range,
    lacks_labelsets,
    trains_a_random_tree,
)
from mekatwin_native.methods.powerset_models import PowersetParts, Problems, WholePowersets, every_label
from mekatwin_native.methods.pruning import Labelset, counted, with_stand_ins
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented

_MANY_LABELS_A_ROW = 2

with_pruning_documented = documented(
    pruning="""rare_count : int, default 0
        MEKA's -P. A labelset is rare if at most so many rows have it, and is then no class. The count is
        lowered until two labelsets are left.
    n_stand_ins : int, default 0
        MEKA's -N. A row with a rare labelset gives way to at most so many copies, whose labelsets are the
        largest and then the most frequent of its frequent subsets.""",
    only_if_few_labels="""only_if_few_labels : bool, default False
        A negative -N: there are no stand-ins if the training rows have more than two labels on average.""",
)


@estimator
class MekaPowersets(BatchTransformation, WeightedMethod):
    _keeps_rows_apart = True

    def _problems(self, store: Store, views: Views, Y: np.ndarray, subsets: np.ndarray) -> Problems:
        return Problems(store, views, *as_classes(Y, subsets, views, as_mulan=False))

    def _fit_voters(self, problems: Problems, *, only_classify: bool = True) -> Voters:
        named = ClassColumn(leads=True, names=problems.powersets.label_lists)
        tasks = problems.tasks(named, only_classify=only_classify)
        return Voters(self._fit_tasks(problems.store, tasks), problems.powersets)


@estimator
class PrunedPowersets(MekaPowersets):
    rare_count: int = 0
    n_stand_ins: int = 0

    def _check_parameters(self) -> None:
        super()._check_parameters()
        whole_number("rare_count", self.rare_count, least=0)
        whole_number("n_stand_ins", self.n_stand_ins, least=0)

    def _have_stand_ins(self, views: Views, Y: np.ndarray) -> np.ndarray:
        return np.ones(views.size, np.bool_)

    def _problems(self, store: Store, views: Views, Y: np.ndarray, subsets: np.ndarray) -> Problems:
        """In `PSUtils`, a row's first copy takes its place, and the others go last. All keep its weight."""
        if not self.rare_count:
            return super()._problems(store, views, Y, subsets)
        classes, powersets = as_classes(Y, subsets, views, as_mulan=False)
        rows, counts = counted(views, classes, powersets)
        is_frequent = _frequent(counts, powersets, int(self.rare_count))
        rows = rows.take(is_frequent[rows.classes] | self._have_stand_ins(views, Y)[rows.view])
        choose = partial(_best_subsets, int(self.n_stand_ins))
        copies, _, nth = with_stand_ins(rows, powersets, counts, is_frequent, choose)
        copies = copies.take(np.lexsort((nth > 0, copies.view)))
        # The classes that are left keep their order, as a hash table never shrinks.
        n_before = np.append(0, is_frequent.cumsum())
        left = Powersets(subsets, n_before[powersets.first_class], powersets.labelsets[is_frequent])
        copies = copies._replace(classes=n_before[copies.classes] - left.first_class[copies.view])
        return Problems(*copies.stored(store, views), left)


def _frequent(counts: np.ndarray, powersets: Powersets, rare_count: int) -> np.ndarray:
    listed, least = counts.tolist(), []
    for first, end in pairwise(powersets.first_class.tolist()):
        least.append(min(rare_count + 1, *sorted(listed[first:end])[-2:]))
    return counts >= np.repeat(least, powersets.n_classes)


def _best_subsets(count: int, subsets: list[Labelset]) -> list[Labelset]:
    """The best comes last. `LabelSetComparator` takes two of one size and frequency for the same labelset."""
    first_of_its_kind = {(it.n_labels, it.n_rows): it for it in reversed(subsets)}
    return [first_of_its_kind[kind] for kind in sorted(first_of_its_kind)[-count:]] if count else []


# With one model for all labels, the seed is not used.
_OPTIONS = {**PRUNING_OPTIONS, "-N": Option("n_stand_ins", count_or_range, 0), "-S": Option(None, integer, 0)}
_COMMAND_LINE = CommandLine(
    changes_options=lambda method: method.settings["-N"] < 0 or trains_a_random_tree(method),
    may_throw=lacks_labelsets,
)


def _with_signed_stand_ins(parameters: Parameters) -> Parameters:
    if (count := parameters.get("n_stand_ins", 0)) >= 0:
        return parameters
    return parameters | {"n_stand_ins": -count, "only_if_few_labels": True}


@Declaration(
    "meka.classifiers.multilabel.PS",
    options=_OPTIONS,
    base=WEKA_J48,
    finish=_with_signed_stand_ins,
    missing_labels="irrelevant",
    command_line=_COMMAND_LINE,
    model_parts=("Marginals",),
    examples=("", *PRUNING_EXAMPLES),
)
@with_learner_documented
@with_pruning_documented
@estimator
class MekaPrunedSets(PrunedPowersets):
    """One model, with a class for each frequent labelset: `meka.classifiers.multilabel.PS`.

    The scores are 0 or 1. With its defaults it is `LabelCombination`. With one label it always answers 1.

    Parameters
    ----------
    {estimator}
    {pruning}
    {only_if_few_labels}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MekaPrunedSets
    >>> X, Y = [[1], [2], [8], [9], [20]], [[1, 0], [1, 0], [0, 1], [0, 1], [1, 1]]
    >>> MekaPrunedSets(rare_count=1, min_leaf=1).fit(X, Y).predict([[20]]).tolist()
    [[0, 1]]
    """

    only_if_few_labels: bool = False

    def _check_parameters(self) -> None:
        super()._check_parameters()
        switch("only_if_few_labels", self.only_if_few_labels)

    def _have_stand_ins(self, views: Views, Y: np.ndarray) -> np.ndarray:
        if not self.only_if_few_labels:
            return super()._have_stand_ins(views, Y)
        each = (views.one(number).rows for number in range(views.size))
        return np.array([Y[rows].sum() <= _MANY_LABELS_A_ROW * len(rows) for rows in each])

    def _whole_problems(self, store: Store, views: Views, Y: np.ndarray) -> Problems:
        Y = Y if Y.shape[1] > 1 else np.ones_like(Y)
        return self._problems(store, views, Y, every_label(Y.shape[1], views.size))

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        return ClassVotes([self._fit_voters(self._whole_problems(store, views, Y))], views.size, Y.shape[1])


@Declaration(
    "meka.classifiers.multilabel.PSt",
    options=_OPTIONS,
    base=WEKA_J48,
    finish=_with_signed_stand_ins,
    missing_labels="irrelevant",
    command_line=_COMMAND_LINE,
    model_parts=("Marginals",),
    examples=("", *PRUNING_EXAMPLES),
)
@with_learner_documented
@with_pruning_documented
@estimator
class ThresholdedPrunedSets(MekaPrunedSets):
    """Pruned sets that score each label: `meka.classifiers.multilabel.PSt`.

    A label's score is the summed probability of the labelsets that hold it, so a threshold can give a
    labelset that no training row has. With one label it always answers 1.

    Parameters
    ----------
    {estimator}
    {pruning}
    {only_if_few_labels}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import ThresholdedPrunedSets
    >>> X, Y = [[0]] * 4, [[1, 0], [1, 0], [1, 1], [0, 1]]
    >>> ThresholdedPrunedSets().fit(X, Y).predict_proba([[0]]).tolist()
    [[0.75, 0.5]]
    """

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        voters = self._fit_voters(self._whole_problems(store, views, Y), only_classify=False)
        return Marginals(PowersetParts(*voters, Rule(MARGINAL), np.zeros(views.size, np.int64)))


class Marginals(WholePowersets):
    def outputs(self, rows: Rows) -> Outputs:
        return Outputs.cut(self.totals(rows, 1))

    def format_trees(self) -> list[str]:
        models, powersets = self.parts.models, self.parts.powersets
        return [
            models.format_tree(view, powersets.label_lists(view)) for view in range(len(powersets.labels))
        ]
