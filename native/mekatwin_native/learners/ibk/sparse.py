"""What `IBk` overlooks in sparse rows. That depends on the class, so tasks may not share their search."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.learner import Tasks
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.learners.grouped import HIDDEN, Group
from mekatwin_native.weka.class_columns import AfterScores, class_places, is_a_label
from mekatwin_native.weka.ranges import lacking_zero, reach_of


class SparseRanges(NamedTuple):
    """Task `t` uses row `kind[t]` of the other arrays."""

    kind: np.ndarray
    lacks_zero: np.ndarray
    """A mask of the numeric columns whose training range saw no zero."""
    class_is_stored: np.ndarray
    """For each of the first rows to be scored, whether it stores a class after its features. The last flag
    stands for all further rows."""

    def reaches(self, kind: int, rows: Rows, later_columns: np.ndarray, n_before: int) -> np.ndarray:
        """For each test row, how many leading columns Weka sees the zeros of.

        `n_before` rows were scored before these. `later_columns` are the columns after the features.
        """
        has_more = self.class_is_stored[kind].take(n_before + np.arange(count_rows(rows)), mode="clip")
        return _reaches(rows, (has_more | (later_columns != 0).any(axis=0)) * rows.width)


def sparse_ranges(group: Group, tasks: Tasks, scored_first: np.ndarray | None) -> SparseRanges | None:
    """For the group of these tasks. None if every range has its zero, as it has in dense rows."""
    rows, later = group.rows, slice(group.n_leading, None)
    extras = group.extras.values.reshape(len(group.extra_n_values), count_rows(rows))
    follows = (class_places(tasks) > tasks.views.extras.n_leading)[:, np.newaxis]
    has_more = (follows & (group.targets != 0)) | (group.shown[:, later] @ (extras[later] != 0))
    lacks_zero = _lacking_zeros(rows, has_more * rows.width) & (group.n_values == 0)
    if not lacks_zero.any():
        return None
    patterns = np.hstack([lacks_zero, follows & _stores_its_class(tasks, scored_first)])
    distinct, kind = np.unique(patterns, axis=0, return_inverse=True)
    return SparseRanges(kind.reshape(-1), distinct[:, : rows.width].copy(), distinct[:, rows.width :].copy())


def later_extras(group: Group, extras: np.ndarray, lines: np.ndarray, n_rows: int) -> np.ndarray:
    """The test rows' values in a task's extra columns after the features."""
    own = lines[group.n_leading :]
    return extras[own[own != HIDDEN]].reshape(-1, n_rows)


def _stores_its_class(tasks: Tasks, scored_first: np.ndarray | None) -> np.ndarray:
    """A missing class is stored, and the code 0 is not."""
    of_others = np.full((tasks.views.size, 1), not isinstance(tasks.class_column, AfterScores))
    if scored_first is None or not is_a_label(tasks.class_column):
        return of_others
    return np.hstack([tasks.targets[tasks.target][:, scored_first] != 0, of_others])


@kernel
def _lacking_zeros(rows: Rows, least_reach: np.ndarray) -> np.ndarray:
    lacks = np.empty((len(least_reach), rows.width), np.bool_)
    for task in range(len(lacks)):
        own = lacking_zero(rows, least_reach[task])
        for column in range(rows.width):
            lacks[task, column] = own[column]
    return lacks


@kernel
def _reaches(rows: Rows, least: np.ndarray) -> np.ndarray:
    reaches = np.empty(len(least), np.int64)
    for row in range(len(least)):
        reaches[row] = reach_of(rows, row, least[row])
    return reaches
