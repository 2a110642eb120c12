"""What naive Bayes learns by sorting the numeric columns, which is most of its training."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.by_column import read_column
from mekatwin_native.weka.sorting import weka_sort

# `weka.classifiers.bayes.NaiveBayes`: the precision of a column with fewer than two distinct values.
_DEFAULT_PRECISION = 0.01
_MISSING_SORTS_AS = np.finfo(np.float64).max


class Precisions(NamedTuple):
    precision: np.ndarray
    """For each column, the step to whose multiples its values are rounded; 1 for a nominal one."""
    order: np.ndarray
    """The order in which the rows are added up."""
    has_missing: np.ndarray
    """For each numeric column."""
    n_distinct: np.ndarray
    """For each numeric column, at least the number of its distinct values; 0 for a nominal one."""


@kernel
def find_grid(columns: Rows, n_values: np.ndarray) -> Precisions:
    """Weka sorts the rows by each numeric column in turn, and trains on them as the last sort leaves them."""
    width = len(n_values)
    grid = Precisions(
        np.ones(width), np.arange(columns.width), np.zeros(width, np.bool_), np.zeros(width, np.int64)
    )
    values = np.empty(columns.width)
    for column in range(len(n_values)):
        if not n_values[column]:
            read_column(columns, column, values)
            n_known = _send_missing_last(values)
            weka_sort(values, grid.order)
            grid.precision[column], n_gaps = _mean_gap(values, grid.order[:n_known])
            grid.n_distinct[column] = n_gaps + 1
            grid.has_missing[column] = n_known < len(values)
    return grid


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
def _mean_gap(values: np.ndarray, ascending: np.ndarray) -> tuple[float, int]:
    """The mean gap between distinct values, and the number of gaps.

    Their sum differs from the range by rounding.
    """
    total, n_gaps = 0.0, 0
    for position in range(1, len(ascending)):
        gap = values[ascending[position]] - values[ascending[position - 1]]
        total += gap
        n_gaps += gap != 0
    return total / n_gaps if n_gaps else _DEFAULT_PRECISION, n_gaps
