"""Weka's squared Euclidean distance on range-scaled features (`weka.core.NormalizableDistance`).

A last bit can decide which row is nearest, so a distance that counts is summed in column order.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, column_of, count_rows
from mekatwin_native.weka.distance import nominal_term, normalised, numeric_term
from mekatwin_native.weka.ranges import is_stored, lacking_zero


class Scale(NamedTuple):
    """Each column's training range. It is not widened for test rows."""

    low: np.ndarray
    width: np.ndarray
    n_values: np.ndarray


@kernel
def measure_ranges(rows: Rows, n_values: np.ndarray, least_reach: np.ndarray) -> Scale:
    low, high = np.empty(rows.width, np.float64), np.empty(rows.width, np.float64)
    low[:], high[:] = np.inf, -np.inf
    lacks_zero = lacking_zero(rows, least_reach)
    for row in range(count_rows(rows)):
        for entry in range(rows.start[row], rows.start[row + 1]):
            column, value = column_of(rows, row, entry), rows.values[entry]
            if is_stored(value) and not np.isnan(value):
                low[column], high[column] = min(low[column], value), max(high[column], value)
    width = np.empty(rows.width, np.float64)
    for column in range(rows.width):
        if not lacks_zero[column]:
            low[column], high[column] = min(low[column], 0.0), max(high[column], 0.0)
        # A column without a known value scales every value to NaN, as in Java.
        width[column] = high[column] - low[column] if high[column] >= low[column] else np.inf
    return Scale(low, width, n_values)


@inner_step
def scaled(scale: Scale, column: int, value: float) -> float:
    return normalised(value, scale.low[column], scale.width[column])


@inner_step
def squared_difference(scale: Scale, column: int, one: float, other: float) -> float:
    if scale.n_values[column]:
        return nominal_term(one, other)
    return numeric_term(
        scaled(scale, column, one), scaled(scale, column, other), np.isnan(one), np.isnan(other)
    )


@inner_step
def distance(scale: Scale, rows: Rows, row: int, others: Rows, other: int) -> float:
    """Columns where both rows omit their zero add nothing, and are passed over."""
    entry, end = rows.start[row], rows.start[row + 1]
    other_entry, other_end = others.start[other], others.start[other + 1]
    total = 0.0
    while entry < end or other_entry < other_end:
        column = column_of(rows, row, entry) if entry < end else rows.width
        other_column = column_of(others, other, other_entry) if other_entry < other_end else rows.width
        value = rows.values[entry] if column <= other_column else 0.0
        other_value = others.values[other_entry] if other_column <= column else 0.0
        total += squared_difference(scale, min(column, other_column), value, other_value)
        entry += column <= other_column
        other_entry += other_column <= column
    return total
