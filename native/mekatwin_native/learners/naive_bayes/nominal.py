"""The frequencies of classes, and of a nominal column's values in each (`weka.estimators.DiscreteEstimator`).

Counts start at 1, and their total is a running sum of its own.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.by_column import read_column
from mekatwin_native.learners.grouped import Group


class NominalCounts(NamedTuple):
    first_code: np.ndarray
    """The codes of column `c` are numbered from `first_code[c]` to `first_code[c + 1]`."""
    frequency: np.ndarray
    """Of shape (classes of the group's tasks, codes)."""


def count_codes(group: Group, order: np.ndarray, columns: Rows, n_values: np.ndarray) -> NominalCounts:
    first_code = np.concatenate([[0], n_values.cumsum()], dtype=np.int64)
    counts = NominalCounts(first_code, np.ones((group.first_class[-1], first_code[-1])))
    if first_code[-1]:
        _count_codes(counts, group, order, columns)
    return counts


@kernel
def find_priors(group: Group, order: np.ndarray) -> np.ndarray:
    priors = np.ones(group.first_class[-1])
    for task in range(len(group.targets)):
        own = priors[group.first_class[task] : group.first_class[task + 1]]
        total = float(len(own))
        for row in order:
            own[group.targets[task, row]] += group.weights[row]
            total += group.weights[row]
        for k in range(len(own)):
            own[k] /= total
    return priors


@kernel
def _count_codes(counts: NominalCounts, group: Group, order: np.ndarray, columns: Rows) -> None:
    codes, totals = np.empty(columns.width), np.empty(len(counts.frequency))
    for column in range(len(counts.first_code) - 1):
        first, end = counts.first_code[column], counts.first_code[column + 1]
        if first == end:
            continue
        read_column(columns, column, codes)
        totals[:] = end - first
        for row in order:
            if not np.isnan(codes[row]):
                _count_row(group, row, first + int(codes[row]), counts.frequency, totals)
        for k in range(len(totals)):
            for code in range(first, end):
                counts.frequency[k, code] /= totals[k]


@inner_step
def _count_row(group: Group, row: int, code: int, frequency: np.ndarray, totals: np.ndarray) -> None:
    weight = group.weights[row]
    for task in range(len(group.targets)):
        k = np.uint64(group.first_class[task] + group.targets[task, np.uint64(row)])
        frequency[k, np.uint64(code)] += weight
        totals[k] += weight
