"""Scores as the columns of a second level of models."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from mekatwin_native.core.estimator import Classifier, estimator
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.learners.filters import _MOST_DISTINCT_PERCENT
from mekatwin_native.learners.grouped import Group
from mekatwin_native.learners.logistic.learner import Logistic
from mekatwin_native.learners.logistic.model import LogisticModels
from mekatwin_native.learners.sgd.learner import SGD
from mekatwin_native.learners.smo.learner import SMO


def with_scores(rows: Rows | None, scores: np.ndarray, *, leading: bool = False) -> Rows:
    """Each row of `scores` as a column: after the features of `rows`, before them, or alone."""
    n_lines, n_rows = scores.shape
    if rows is None:
        start = np.arange(n_rows + 1, dtype=np.int64) * n_lines
        return Rows(start, np.empty(0, np.int32), scores.T.ravel(), n_lines, True)
    return gathered(rows, None, None, np.ascontiguousarray(scores), np.arange(n_lines), n_lines * leading)


def as_codes(scores: np.ndarray) -> np.ndarray:
    """The codes that Weka reads from scores in a nominal column of 0 and 1, where it truncates to an index.

    A fraction becomes -0, as a sparse row stores it though its code is 0.
    """
    return np.where(np.isnan(scores), np.nan, np.where(scores >= 1, 1.0, np.where(scores == 0, 0.0, -0.0)))


class Reading(NamedTuple):
    """How a learner reads the scores that MEKA and Mulan store in *nominal* columns of 0 and 1.

    Trees, naive Bayes and IBk cut off the fraction, so that all but a score of 1 is 0. SMO, SGD and Logistic
    filter such a column into a numeric one, which keeps it. A classifier of scikit-learn gets it too.
    """

    keeps_fractions: bool

    @classmethod
    def of(cls, part: Any) -> "Reading":
        """For a method or learner, that of the innermost learner. None is J48."""
        while isinstance(part, Classifier) and hasattr(part, "estimator"):
            part = part.estimator
        is_foreign = part is not None and not isinstance(part, Classifier)
        return cls(is_foreign or isinstance(part, SMO | SGD | Logistic))

    def rows(self, rows: Rows | None, scores: np.ndarray, *, leading: bool = False) -> Rows:
        return with_scores(rows, scores if self.keeps_fractions else as_codes(scores), leading=leading)

    def store(self, first: Store, scores: np.ndarray, *, with_features: bool, leading: bool = False) -> Store:
        """The second level's store, made from the first level's."""
        parts = [np.full(len(scores), 0 if self.keeps_fractions else 2, np.int64)]
        shift, categories = len(scores) * leading, first.relation.categories if with_features else {}
        if with_features:
            parts.insert(int(leading), first.n_values)
        relation = replace(first.relation, categories={shift + old: it for old, it in categories.items()})
        rows = self.rows(first.rows if with_features else None, scores, leading=leading)
        return Store(rows, np.concatenate(parts), relation)


AS_CODES = Reading(keeps_fractions=False)
"""As a row is printed."""


def minding_scores(part: Any, columns: range) -> Any:
    """The method or learner, with any `Logistic` in it told which numeric columns are nominal in Java."""
    if isinstance(part, Logistic):
        return _LogisticOnScores(
            columns=columns, **{it.name: getattr(part, it.name) for it in fields(Logistic)}
        )
    inner = getattr(part, "estimator", None) if isinstance(part, Classifier) else None
    return part if inner is None else replace(part, estimator=minding_scores(inner, columns))


@estimator
class _LogisticOnScores(Logistic):
    """Its `RemoveUseless` drops a nominal column in which nearly every row has a value of its own."""

    columns: range

    def fit_group(self, group: Group) -> LogisticModels:
        rows, n_rows = group.rows, len(group.weights)
        row = np.arange(n_rows).repeat(np.diff(rows.start))
        column = np.arange(len(row)) - rows.start[row] if rows.dense else rows.columns
        entries = np.flatnonzero((self.columns.start <= column) & (column < self.columns.stop))
        line, scores = column[entries] - self.columns.start, np.zeros((len(self.columns), n_rows))
        scores[line, row[entries]] = rows.values[entries]
        n_distinct = 1 + (np.diff(np.sort(scores)) > 0).sum(axis=1)
        is_useless = n_distinct / max(n_rows, 1) * 100.0 > _MOST_DISTINCT_PERCENT
        values = rows.values.copy()
        values[entries[is_useless[line]]] = 0.0  # A constant column is dropped too.
        return super().fit_group(group._replace(rows=rows._replace(values=values)))
