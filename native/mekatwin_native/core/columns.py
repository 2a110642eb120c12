"""The test rows by column, for just the columns that a model reads."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, count_rows, stored_value

UNUSED = -1
# Dense rows are transposed in blocks that stay in the processor's cache.
_BLOCK = 64


class Columns(NamedTuple):
    """A CSC matrix in which column `c` has the entries `start[slot[c]]:start[slot[c] + 1]`.

    A column with a value for every row need not list its row indices.
    """

    n_rows: int
    slot: np.ndarray
    start: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    has_missing: np.ndarray


class Inputs(NamedTuple):
    """The test rows' features, and their extra columns as a `Query` has them."""

    features: Columns
    extras: np.ndarray
    extra_index: np.ndarray


@kernel
def take_columns(source: Rows, wanted: np.ndarray) -> Columns:
    n_rows = count_rows(source)
    slot = np.empty(source.width, np.int64)
    slot[:] = UNUSED
    start = np.zeros(len(wanted) + 1, np.int64)
    for position in range(len(wanted)):
        slot[wanted[position]] = position
        start[position + 1] = n_rows if source.dense else 0

    entries = np.empty(0 if source.dense or not len(wanted) else len(source.columns) + 1, np.int64)
    n_entries = _find_entries(source, slot, entries) if len(entries) else 0
    for entry in entries[:n_entries]:
        start[slot[source.columns[entry]] + 1] += 1
    for position in range(len(wanted)):
        start[position + 1] += start[position]

    rows, values = np.empty(n_entries, np.uint32), np.empty(start[-1], np.float64)
    if source.dense:
        _turn(source, wanted, values)
    filled, row = np.zeros(len(wanted), np.int64), 0
    for entry in entries[:n_entries]:
        while source.start[row + 1] <= entry:
            row += 1
        position = slot[source.columns[entry]]
        rows[start[position] + filled[position]], values[start[position] + filled[position]] = (
            row,
            source.values[entry],
        )
        filled[position] += 1

    has_missing = np.zeros(len(wanted), np.bool_)
    for position in range(len(wanted)):
        has_missing[position] = has_nan(values[start[position] : start[position + 1]])
    return Columns(n_rows, slot, start, rows, values, has_missing)


@inner_step
def column_value(columns: Columns, row: int, column: int) -> float:
    first, end = columns.start[columns.slot[column]], columns.start[columns.slot[column] + 1]
    if end - first == columns.n_rows:
        return columns.values[first + row]
    return stored_value(columns.rows, columns.values, first, end, row)


@inner_step
def _find_entries(source: Rows, slot: np.ndarray, entries: np.ndarray) -> int:
    count = 0
    for entry in range(len(source.columns)):
        entries[np.uint64(count)] = entry
        count += slot[np.uint32(source.columns[entry])] != UNUSED
    return count


@inner_step
def _turn(source: Rows, wanted: np.ndarray, values: np.ndarray) -> None:
    n_rows = count_rows(source)
    for first in range(0, n_rows, _BLOCK):
        for position in range(len(wanted)):
            for row in range(first, min(first + _BLOCK, n_rows)):
                values[np.uint64(position * n_rows + row)] = source.values[
                    np.uint64(row * source.width + wanted[position])
                ]


@inner_step
def has_nan(values: np.ndarray) -> bool:
    found = False
    for index in range(len(values)):
        found |= np.isnan(values[index])
    return found
