"""The labels as the classes of one single-label problem: MEKA's RT and Mulan's MultiClassLearner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mekatwin_native.core.answers import as_matrix
from mekatwin_native.core.declaration import WEKA_J48, CommandLine, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import ClassColumn, Models, Tasks
from mekatwin_native.core.method import Outputs, Scorers, WeightedMethod, in_groups
from mekatwin_native.core.options import constant_of
from mekatwin_native.core.parameters import one_of
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views
from mekatwin_native.errors import NoTwin
from mekatwin_native.java.syntax import Expression, is_called
from mekatwin_native.methods.copies import Copies
from mekatwin_native.methods.meka.options import lacks_labelsets, trains_a_random_tree
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented


def _one_for_each_label(rows: Copies, Y: np.ndarray) -> Copies:
    origin, label = np.nonzero(Y[rows.rows])
    return rows.take(origin)._replace(classes=label)


def _sharing_a_weight(rows: Copies, Y: np.ndarray) -> Copies:
    """`CopyWeight` forgets the row's own weight."""
    copies = _one_for_each_label(rows, Y)
    return copies._replace(weights=1 / Y.sum(axis=1)[copies.rows])


def _of_single_labels(rows: Copies, Y: np.ndarray) -> Copies:
    return _one_for_each_label(rows.take(Y.sum(axis=1)[rows.rows] == 1), Y)


def _by_frequency(rows: Copies, Y: np.ndarray, sign: int) -> Copies:
    """`SelectBasedOnFrequency` starts from the first label, whether or not the row has it."""
    eligible = Y[rows.rows].astype(np.float64)
    frequencies = np.zeros((rows.view.max(initial=0) + 1, Y.shape[1]))
    np.add.at(frequencies, rows.view, eligible)
    eligible[:, 0] = 1
    return rows._replace(classes=np.where(eligible, sign * frequencies[rows.view], -np.inf).argmax(axis=1))


_TRANSFORMATIONS = {
    "copy": _one_for_each_label,
    "copy_weight": _sharing_a_weight,
    "ignore": _of_single_labels,
    "most_frequent": lambda rows, Y: _by_frequency(rows, Y, 1),
    "least_frequent": lambda rows, Y: _by_frequency(rows, Y, -1),
}


@estimator
class _LabelsAsClasses(BatchTransformation, WeightedMethod):
    _keeps_rows_apart = True

    def _fit_copies(
        self, store: Store, views: Views, copies: Copies, names: list[str], *, leads: bool
    ) -> Scorers:
        store, views, targets = copies.stored(store, views)
        n_classes, named = np.full(views.size, len(names), np.int64), ClassColumn(leads, lambda view: names)
        tasks = Tasks(views, targets, np.arange(views.size), n_classes, class_column=named)
        return ClassScores(self._fit_tasks(store, tasks), views.size, names, self.gives_ranks)

    def _score(self, rows: Rows) -> np.ndarray:
        assert isinstance(self._scorers, ClassScores)
        return self._scorers.scores(Query(rows), 0)  # They come row by row, and need no turning.

    def _outputs(self, rows: Rows) -> Outputs:
        return Outputs.cut(self._score(rows))


@dataclass
class ClassScores(Scorers):
    """Each view has one model, whose classes are the labels."""

    models: Models
    n_views: int
    names: list[str]
    as_ranks: bool

    def scores(self, query: Query, view: int) -> np.ndarray:
        answers = self.models.distributions(query, np.array([view], np.int64))
        if not self.as_ranks:
            return as_matrix(answers, 0, len(self.names))
        n_answers = answers.end[0] - answers.first[0]
        ranks = _ranks(
            as_matrix(answers._replace(which=np.arange(n_answers)[np.newaxis]), 0, len(self.names))
        )
        return ranks.take(answers.which[0], axis=0) if n_answers > 1 else ranks.repeat(query.n_rows, axis=0)

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        query = Query(rows)
        return in_groups(
            np.ascontiguousarray([self.scores(query, it).T for it in range(self.n_views)]), group
        )

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(view, self.names) for view in range(self.n_views)]


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ranks within each row, from 1 for the lowest.

    Of equal values the later is higher (`MultiLabelOutput`).
    """
    ranks = np.empty(values.shape)
    np.put_along_axis(
        ranks, values.argsort(axis=1, kind="stable"), np.arange(1.0, values.shape[1] + 1), axis=1
    )
    return ranks


@Declaration(
    "meka.classifiers.multilabel.RT",
    base=WEKA_J48,
    missing_labels="irrelevant",
    command_line=CommandLine(changes_options=trains_a_random_tree, may_throw=lacks_labelsets),
    model_parts=("ClassScores",),
)
@with_learner_documented
@estimator
class RankingThreshold(_LabelsAsClasses):
    """One model whose classes are the labels: `meka.classifiers.multilabel.RT`.

    It learns from a copy of each row for each label that the row has. The scores are the probabilities of
    the classes, so they add up to 1.

    Parameters
    ----------
    {estimator}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import RankingThreshold
    >>> X, Y = [[0]] * 3, [[1, 0], [1, 0], [1, 1]]
    >>> RankingThreshold().fit(X, Y).predict_proba([[0]]).tolist()
    [[0.75, 0.25]]
    """

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        names = [f"C{label}" for label in range(Y.shape[1])]
        return self._fit_copies(store, views, _one_for_each_label(Copies.of(views), Y), names, leads=True)


_MULTICLASS = "mulan.transformations.multiclass."
_COPYING = {"Copy": "copy", "CopyWeight": "copy_weight", "Ignore": "ignore"}
_read_selection = constant_of(
    _MULTICLASS + "SelectionType", {"MIN": "least_frequent", "MAX": "most_frequent"}
)


def _read_transformation(given: Any) -> str:
    if isinstance(given, Expression) and not (given.setters or given.words):
        if is_called(_MULTICLASS + "SelectRandom", given.name):
            raise NoTwin(
                "SelectRandom has no native twin: Java draws without a seed, and never repeats itself."
            )
        if is_called(_MULTICLASS + "SelectBasedOnFrequency", given.name) and len(given.arguments) == 1:
            return _read_selection(*given.arguments)
        for name, transformation in _COPYING.items():
            if is_called(_MULTICLASS + name, given.name) and not given.arguments:
                return transformation
    raise ValueError(
        "MultiClassLearner's second argument is Copy(), CopyWeight(), Ignore(), or "
        "SelectBasedOnFrequency(SelectionType.MIN) or MAX."
    )


@Declaration(
    "mulan.classifier.transformation.MultiClassLearner",
    constructors=((), ("estimator", "transformation")),
    readers={"transformation": _read_transformation},
    base=WEKA_J48,
    missing_labels="irrelevant",
    remark="But for SelectRandom, which has no seed.",
    examples=(
        *("{learner}, Copy()", "{learner}, CopyWeight()", "{learner}, Ignore()"),
        "{learner}, SelectBasedOnFrequency(SelectionType.MIN)",
        "{learner}, SelectBasedOnFrequency(SelectionType.MAX)",
    ),
)
@with_learner_documented
@estimator
class MultiClassLearner(_LabelsAsClasses):
    """One model whose classes are the labels: `mulan.classifier.transformation.MultiClassLearner`.

    It only ranks the labels: of L, the most probable scores L and the least probable 1. Of equally probable
    labels the later scores higher. It predicts no labels.

    Parameters
    ----------
    {estimator}
    transformation : {"copy", "copy_weight", "ignore", "most_frequent", "least_frequent"}, default "copy"
        What becomes of a row: a copy for each of its labels; such copies that share a weight of 1; nothing,
        unless it has just one label; or itself, with the most or the least frequent of its labels. For the
        last two Mulan counts the first label as one that every row has.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MultiClassLearner
    >>> X, Y = [[0]] * 3, [[1, 0, 0], [1, 0, 0], [1, 0, 1]]
    >>> MultiClassLearner().fit(X, Y).predict_proba([[0]]).tolist()
    [[3.0, 1.0, 2.0]]
    """

    transformation: str = "copy"

    @property
    def gives_ranks(self) -> bool:
        return True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        one_of("transformation", self.transformation, _TRANSFORMATIONS)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        names = [f"Class{label + 1}" for label in range(Y.shape[1])]
        copies = _TRANSFORMATIONS[self.transformation](Copies.of(views), Y)
        return self._fit_copies(store, views, copies, names, leads=False)
