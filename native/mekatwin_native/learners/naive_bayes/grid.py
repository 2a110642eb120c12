"""What naive Bayes learns by sorting the numeric columns, which is most of its training."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.simple import Examples
from mekatwin_native.java.sorting import weka_sort
from mekatwin_native.learners.by_column import by_column, read_column

# `weka.classifiers.bayes.NaiveBayes`: the precision of a column with fewer than two distinct values.
_DEFAULT_PRECISION = 0.01
_MISSING_SORTS_AS = np.finfo(np.float64).max


class Grid(NamedTuple):
    precision: np.ndarray
    """For each numeric column, the step to whose multiples its values are rounded."""
    order: np.ndarray
    """The order in which the rows are added up."""


class GridFinder:
    """Remembers its last grid. Tasks in a row often differ only in their target and their nominal columns."""

    def __init__(self) -> None:
        self._last: tuple[list[bytes], Grid] | None = None

    def find(self, examples: Examples) -> Grid:
        numeric = examples.rows
        if examples.n_values.any():
            numeric = gathered(numeric, None, np.flatnonzero(examples.n_values == 0))
        key = [np.asarray(part).tobytes() for part in numeric]
        if self._last is None or self._last[0] != key:
            self._last = key, _sort_in_turn(by_column(numeric))
        return self._last[1]


@kernel
def _sort_in_turn(columns: Rows) -> Grid:
    """Weka sorts the rows by each numeric column in turn, and trains on them as the last sort leaves them."""
    precision, values = np.empty(count_rows(columns)), np.empty(columns.width)
    order = np.arange(columns.width)
    for column in range(count_rows(columns)):
        read_column(columns, column, values)
        n_known = _send_missing_last(values)
        weka_sort(values, order)
        precision[column] = _mean_gap(values, order[:n_known])
    return Grid(precision, order)


@inner_step
def _send_missing_last(values: np.ndarray) -> int:
    """Return the number of known values."""
    n_known = len(values)
    for row in range(len(values)):
        if np.isnan(values[row]):
            values[row] = _MISSING_SORTS_AS
            n_known -= 1
    return n_known


@inner_step
def _mean_gap(values: np.ndarray, ascending: np.ndarray) -> float:
    """The gaps between distinct values are added one by one: their sum is not quite the range."""
    total, n_gaps = 0.0, 0
    for place in range(1, len(ascending)):
        gap = values[ascending[place]] - values[ascending[place - 1]]
        total += gap
        n_gaps += gap != 0
    return total / n_gaps if n_gaps else _DEFAULT_PRECISION
