"""Weka's OneR, which predicts from the one feature that classifies the most training rows correctly."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import Tags

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.declaration import CommandLine, Configured, Declaration, Trait
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.options import Option, integer
from mekatwin_native.core.parameters import whole_number
from mekatwin_native.core.rows import Rows, count_rows, value_at
from mekatwin_native.core.simple import Certain, Examples, Model, SimpleLearner
from mekatwin_native.learners.by_column import by_column, read_column
from mekatwin_native.weka.sorting import weka_sort


def _has_an_empty_column(learner: Configured, X: Any, Y: np.ndarray) -> bool:
    is_missing = X != X  # Unlike np.isnan, this takes a sparse matrix too.
    return bool((is_missing.sum(axis=0) == len(Y)).any())


@Declaration(
    "weka.classifiers.rules.OneR",
    options={"-B": Option("min_bucket", integer, 6)},
    setters={"minBucketSize": "min_bucket"},
    traits=Trait.UNWEIGHTED,
    command_line=CommandLine(may_throw=_has_an_empty_column),
    model_parts=("OneFeatureRule",),
    examples=("", "-B 1", "-B 3", "-B 0"),
)
@documented()
@estimator
class OneR(SimpleLearner):
    """A rule on a single feature, the twin of `weka.classifiers.rules.OneR`.

    The predicted class has probability 1. As in Weka, rows with weights are refused, and a category or a
    missing value that no training row had gets the first class. Without features it predicts the most
    frequent class. Java throws if a numeric feature has only missing values; the twin skips that feature.

    Parameters
    ----------
    min_bucket : int, default 6
        Weka's -B. An interval of a numeric feature grows until its most frequent class has this many rows.
    {nominal}

    Examples
    --------
    >>> from mekatwin.native import OneR
    >>> OneR(min_bucket=2).fit([[1], [2], [8], [9]], ["no", "no", "yes", "yes"]).predict([[4], [5]]).tolist()
    ['no', 'yes']
    """

    min_bucket: int = 6

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Learn the classes y of the rows of X, which can have no weights."""
        return super().fit(X, y)

    def _check_parameters(self) -> None:
        whole_number("min_bucket", self.min_bucket, least=-(2**31))  # Below 1 it acts as 1.

    def fit_one(self, examples: Examples) -> Model:
        rows, n_values, target, n_classes, weights = examples
        if (weights != 1).any():
            raise ValueError("OneR, as in Weka, takes no row weight but 1, from sample_weight or BaggingML.")
        column, fitted = _best_column(by_column(rows), n_values, target, n_classes, int(self.min_bucket))
        if column < 0:
            return Certain(int(np.bincount(target, minlength=1).argmax()), n_classes)
        return _as_rule(column, _values_of(rows, column), fitted, n_values[column], n_classes)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class OneFeatureRule(NamedTuple):
    column: int
    cuts: np.ndarray
    """Where each interval but the first begins. A nominal feature has an interval for each category."""
    classes: np.ndarray
    """The class of each interval."""
    class_if_missing: int
    n_classes: int

    def distributions(self, rows: Rows) -> np.ndarray:
        values = _values_of(rows, self.column)
        if_known = self.classes[self.cuts.searchsorted(values, "right")]
        predicted = np.where(np.isnan(values), self.class_if_missing, if_known)
        return (predicted[:, np.newaxis] == np.arange(self.n_classes)).astype(np.float64)


def _as_rule(
    column: int, values: np.ndarray, fitted: np.ndarray, n_categories: int, n_classes: int
) -> OneFeatureRule:
    """The rule that gives the training rows, which have these values, their fitted classes."""
    is_missing = np.isnan(values)
    class_if_missing = int(fitted[is_missing][0]) if is_missing.any() else 0
    distinct, first_row = np.unique(values[~is_missing], return_index=True)
    of_distinct = fitted[~is_missing][first_row]
    if n_categories:
        classes = np.zeros(n_categories, fitted.dtype)
        classes[distinct.astype(np.int64)] = of_distinct
        return OneFeatureRule(column, np.arange(1.0, n_categories), classes, class_if_missing, n_classes)
    starts = np.flatnonzero(np.diff(of_distinct)) + 1
    with np.errstate(over="ignore"):
        cuts = (distinct[starts - 1] + distinct[starts]) / 2
    return OneFeatureRule(column, cuts, of_distinct[np.append(0, starts)], class_if_missing, n_classes)


@kernel
def _values_of(rows: Rows, column: int) -> np.ndarray:
    values = np.empty(count_rows(rows))
    for row in range(len(values)):
        values[row] = value_at(rows, row, column)
    return values


@kernel
def _best_column(
    columns: Rows, n_values: np.ndarray, target: np.ndarray, n_classes: int, min_bucket: int
) -> tuple[int, np.ndarray]:
    """The first column whose rule is right for the most rows, or -1, and the rule's class for each row."""
    values, counts = np.empty(len(target)), np.zeros((2, n_classes), np.int64)
    fitted, best_fitted = np.empty_like(target), np.empty_like(target)
    best, most_correct = -1, -1
    for column in range(len(n_values)):
        read_column(columns, column, values)
        known, missing = _known_and_missing_rows(values)
        if not (len(known) or n_values[column]):
            continue
        weka_sort(values, known)
        n_correct = _close_bucket(
            missing, target, _add_rows(missing, target, counts[0], 0), counts[0], fitted
        )
        n_correct += _fit_buckets(
            known, values, target, 0 if n_values[column] else min_bucket, counts, fitted
        )
        if n_correct > most_correct:
            best, most_correct = column, n_correct
            best_fitted, fitted = fitted, best_fitted
    return best, best_fitted


@step
def _known_and_missing_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, n_known, n_missing = np.empty(len(values), np.int64), 0, 0
    for row in range(len(values)):
        if np.isnan(values[row]):
            n_missing += 1
            rows[-n_missing] = row
        else:
            rows[n_known] = row
            n_known += 1
    return rows[:n_known], rows[n_known:]


@inner_step
def _fit_buckets(
    rows: np.ndarray,
    values: np.ndarray,
    target: np.ndarray,
    min_bucket: int,
    counts: np.ndarray,
    fitted: np.ndarray,
) -> int:
    """Cut the sorted rows into buckets, and return how many rows have their bucket's most frequent class.

    Rows of equal value go together. They start a new bucket if their most frequent class is another than the
    current bucket's, and that one has `min_bucket` rows.
    """
    in_bucket, in_run = counts[0], counts[1]
    n_correct, majority, start, first = 0, 0, 0, 0
    for end in range(1, len(rows) + 1):
        if end < len(rows) and values[rows[end]] == values[rows[first]]:
            continue
        run = rows[first:end]
        own = _add_rows(run, target, in_run, 0)
        _close_bucket(run, target, own, in_run, fitted)
        if own != majority and in_bucket[majority] >= min_bucket:
            n_correct += _close_bucket(rows[start:first], target, majority, in_bucket, fitted)
            start = first
        majority, first = _add_rows(run, target, in_bucket, majority), end
    return n_correct + _close_bucket(rows[start:], target, majority, in_bucket, fitted)


@inner_step
def _add_rows(rows: np.ndarray, target: np.ndarray, counts: np.ndarray, majority: int) -> int:
    """Count the rows' classes, and return the first of the most frequent. Until now that was `majority`."""
    for row in rows:
        kind = target[row]
        counts[kind] += 1
        if counts[kind] > counts[majority] or (counts[kind] == counts[majority] and kind < majority):
            majority = kind
    return majority


@inner_step
def _close_bucket(
    rows: np.ndarray, target: np.ndarray, majority: int, counts: np.ndarray, fitted: np.ndarray
) -> int:
    """Give the rows the class `majority`, clear their counts, and return for how many it is right."""
    n_correct = counts[majority]
    for row in rows:
        fitted[row], counts[target[row]] = majority, 0
    return int(n_correct)
