"""Weka's DecisionStump: one test, with a third branch for a missing value.

Each numeric column sorts the rows from the order that the last one left. That order depends on neither the
classes nor the weights, so tasks on the same rows, such as the labels in a round of boosting, share it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.utils import Tags

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.answers import Answers
from mekatwin_native.core.declaration import Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.rows import Rows, count_rows, value_at
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.table import column_at
from mekatwin_native.core.views import Views
from mekatwin_native.learners.answering import append_answers, room_for_answers, trimmed
from mekatwin_native.learners.trees.columns import Source, cases_of, positions, read_values, source_of
from mekatwin_native.learners.trees.grown import LEAF
from mekatwin_native.learners.zero_r import fill_shares
from mekatwin_native.weka.cuts import sort_by_value
from mekatwin_native.weka.stump import best_test, branch_taken, normalise
from mekatwin_native.weka.tolerance import is_zero


class Stumps(NamedTuple):
    """`by_branch[s]` has stump `s`'s distributions for rows that pass its test, fail it, or have NaN."""

    column: np.ndarray
    point: np.ndarray
    is_nominal: np.ndarray
    by_branch: np.ndarray
    last_point: np.ndarray
    """Weka's stump keeps the point of the last column that had one, and a column without a cut takes it over.
    That shows where boosting trains a faultless stump again on new rows, so only those have it right."""


@Declaration("weka.classifiers.trees.DecisionStump", model_parts=("Stumps", "_StumpModels"))
@documented()
@estimator
class DecisionStump(Learner):
    """The one test that leaves the least entropy: `weka.classifiers.trees.DecisionStump`.

    It asks whether a number is at most some point, or whether a category is a certain one.

    Parameters
    ----------
    {nominal}

    Examples
    --------
    >>> from mekatwin.native import DecisionStump
    >>> stump = DecisionStump().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
    >>> stump.predict([[0], [7]]).tolist()
    ['low', 'high']
    """

    def fit_many(self, store: Store, tasks: Tasks) -> Models:
        return self._fit(store, tasks, np.zeros(tasks.views.size))

    def _fit_again(self, store: Store, tasks: Tasks, earlier: Models, numbers: np.ndarray) -> Models:
        assert isinstance(earlier, _StumpModels)
        return self._fit(store, tasks, earlier.stumps.last_point[numbers])

    def _fit(self, store: Store, tasks: Tasks, last_point: np.ndarray) -> Models:
        count = tasks.views.size
        by_branch = np.zeros((count, 3, tasks.n_classes.max()))
        stumps = Stumps(
            np.full(count, LEAF, np.int64), np.zeros(count), np.zeros(count, np.bool_), by_branch, last_point
        )
        source = source_of(store, tasks.views.extras)
        _find_stumps(source, tasks.views, tasks.targets, tasks.target, tasks.n_classes, stumps)
        return _StumpModels(stumps, tasks.n_classes, store.rows.width)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # One test cannot tell three classes apart.
        return tags


@dataclass(eq=False)
class _StumpModels(Models):
    stumps: Stumps
    n_classes: np.ndarray
    n_features: int

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        answers = room_for_answers(self.n_classes[models], query.n_rows, 3)
        _answer(self.stumps, models, query.rows, query.extras, query.extra_index, answers)
        return trimmed(answers)

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        return self.stumps.column[:, np.newaxis] == self.n_features + np.arange(shown.shape[1])


@kernel
def _find_stumps(
    source: Source,
    views: Views,
    targets: np.ndarray,
    target: np.ndarray,
    n_classes: np.ndarray,
    stumps: Stumps,
) -> None:
    first, lowest = 0, np.empty(len(target), np.float64)
    lowest[:] = np.inf
    while first < len(target):
        group = [cases_of(views.samples, views.sample[first], targets[target[first]])]
        for task in range(first + 1, len(target)):
            if not _sort_alike(views, first, task):
                break
            group.append(cases_of(views.samples, views.sample[task], targets[target[task]]))
        order = positions(len(group[0].rows))
        for position in range(len(source.n_values)):
            column, n_values = (
                column_at(position, source.features.width, views.extras.n_leading),
                source.n_values[position],
            )
            if not (n_values or _is_shown(views, first, column, source.features.width)):
                continue
            values, found = read_values(source, position, group[0].rows), order.copy()
            if not n_values:
                sort_by_value(values, order)
            for task in range(first, first + len(group)):
                if _is_shown(views, task, column, source.features.width):
                    cases, by_branch = group[task - first], np.zeros((3, n_classes[task]), np.float64)
                    to_beat = np.inf if is_zero(lowest[task]) else lowest[task]
                    entropy, point, _ = best_test(values, n_values, cases, found, order, by_branch, to_beat)
                    point = stumps.last_point[task] = point if entropy < np.inf else stumps.last_point[task]
                    if entropy < lowest[task] or stumps.column[task] == LEAF:
                        lowest[task], stumps.column[task], stumps.point[task] = entropy, column, point
                        stumps.is_nominal[task] = n_values > 0
                        normalise(by_branch, stumps.by_branch[task])
        first += len(group)
    for task in range(len(target)):
        for line in range(3 if stumps.column[task] == LEAF else 0):
            fill_shares(
                views.samples,
                views.sample[task],
                targets[target[task]],
                stumps.by_branch[task, line, : n_classes[task]],
            )


@inner_step
def _is_shown(views: Views, task: int, column: int, width: int) -> bool:
    if column >= width:
        return views.shown[task, column - width]
    return not len(views.features) or views.features[views.sample[task], column]


@inner_step
def _sort_alike(views: Views, one: int, other: int) -> bool:
    """Whether two tasks have the same rows and the same numeric columns."""
    start, rows, mine, yours = views.samples.start, views.samples.rows, views.sample[one], views.sample[other]
    alike = start[mine + 1] - start[mine] == start[yours + 1] - start[yours]
    for case in range(start[mine + 1] - start[mine] if alike else 0):
        alike &= rows[start[mine] + case] == rows[start[yours] + case]
    for column in range(views.features.shape[1]):
        alike &= views.features[mine, column] == views.features[yours, column]
    for extra in range(len(views.extras.n_values)):
        alike &= views.extras.n_values[extra] > 0 or views.shown[one, extra] == views.shown[other, extra]
    return alike


@kernel
def _answer(
    stumps: Stumps, models: np.ndarray, rows: Rows, extras: np.ndarray, line: np.ndarray, answers: Answers
) -> None:
    for index in range(len(models)):
        model = models[index]
        column, point = stumps.column[model], stumps.point[model]
        answers.first[index], answers.end[index] = 3 * index, 3 * index + 3
        append_answers(stumps.by_branch[model], False, 3 * index, answers)
        for row in range(count_rows(rows)):
            if column >= rows.width:
                value = extras[line[model, column - rows.width], row]
            else:
                value = np.nan if column == LEAF else value_at(rows, row, column)
            answers.which[index, row] = branch_taken(value, point, stumps.is_nominal[model])
