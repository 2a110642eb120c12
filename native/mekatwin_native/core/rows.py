"""Feature rows, dense or sparse, in the one form that all compiled functions read."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel


class Rows(NamedTuple):
    """CSR with sorted columns. Dense rows store every value, and list no columns."""

    start: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int
    dense: bool


@inner_step
def count_rows(rows: Rows) -> int:
    return len(rows.start) - 1


@inner_step
def column_of(rows: Rows, row: int, entry: int) -> int:
    return entry - rows.start[row] if rows.dense else rows.columns[entry]


@inner_step
def value_at(rows: Rows, row: int, column: int) -> float:
    if rows.dense:
        return rows.values[rows.start[row] + column]
    return stored_value(rows.columns, rows.values, rows.start[row], rows.start[row + 1], column)


@inner_step
def stored_value(indices: np.ndarray, values: np.ndarray, first: int, end: int, index: int) -> float:
    """The value for `index` among the sorted entries `first:end` of a sparse matrix, else 0."""
    if first == end:
        return 0.0
    # A branchless binary search: the number of steps depends on the length alone.
    position, length = np.uint64(first), np.uint64(end - first)
    while length > np.uint64(1):
        half = length >> np.uint64(1)
        position += half * np.uint64(indices[position + half] <= index)
        length -= half
    return values[position] if indices[position] == index else 0.0


@kernel
def first_bad_code(rows: Rows, n_values: np.ndarray) -> tuple[int, int]:
    """The row and column of the first value that is not a code of its nominal column, else (-1, -1)."""
    for row in range(count_rows(rows)):
        for entry in range(rows.start[row], rows.start[row + 1]):
            column, value = column_of(rows, row, entry), rows.values[entry]
            if n_values[column] and (value < 0 or value >= n_values[column] or value > np.floor(value)):
                return row, column
    return -1, -1


@kernel
def has_infinity(values: np.ndarray) -> bool:
    found = False
    for index in range(len(values)):
        found |= abs(values[index]) == np.inf
    return found
