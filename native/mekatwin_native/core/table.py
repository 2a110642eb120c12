"""The training rows by column, sorted once for all the trees or stumps of a fit."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.rows import Rows, column_of, count_rows, value_at
from mekatwin_native.java.sorting import weka_sort

MISSING_SORTS_AS = np.finfo(np.float64).max
_MOST_SORTED_BY_COUNTING = 64


class SortedColumns(NamedTuple):
    """The non-zero entries of some columns, each ascending with missing values last.

    The entries of `columns[i]` lie from `start[i]` to `start[i + 1]`.
    """

    columns: np.ndarray
    start: np.ndarray
    rows: np.ndarray
    values: np.ndarray


class Table(NamedTuple):
    """Column `features.width + l` is label `l`, which later links of a chain may read.

    `sorted` has the labels first, where MEKA puts them, and no constant column.
    """

    features: Rows
    labels: np.ndarray
    n_values: np.ndarray
    sorted: SortedColumns
    has_missing: bool


@inner_step
def cell(table: Table, row: int, column: int) -> float:
    if column < table.features.width:
        return value_at(table.features, row, column)
    return float(table.labels[row, column - table.features.width])


@inner_step
def comes_before(table: Table, column: int, other: int) -> bool:
    """In MEKA's order, which has the labels first."""
    is_label, other_is_label = column >= table.features.width, other >= table.features.width
    return column < other if is_label == other_is_label else is_label


@inner_step
def largest_value_up_to(table: Table, column: int, limit: float, among: np.ndarray) -> float:
    """Of the rows marked in `among`, at least one of which must have such a value."""
    entries, place, last = table.sorted, 0, len(table.sorted.columns) - 1
    while place < last:
        middle = (place + last) // 2
        place, last = (
            (middle + 1, last) if comes_before(table, entries.columns[middle], column) else (place, middle)
        )
    first, end = entries.start[place], entries.start[place + 1]
    entry, above = first, end
    while entry < above:
        middle = (entry + above) // 2
        entry, above = (middle + 1, above) if entries.values[middle] <= limit else (entry, middle)
    while entry > first and not among[entries.rows[entry - 1]]:
        entry -= 1
    if entry == first:
        return 0.0
    if not entries.values[entry - 1] < 0 <= limit:
        return entries.values[entry - 1]
    n_zeros = 0
    for row in range(len(among)):
        n_zeros += among[row]
    for row in entries.rows[first:end]:
        n_zeros -= among[row]
    return 0.0 if n_zeros else entries.values[entry - 1]


@kernel
def sort_table(features: Rows, n_values: np.ndarray, labels: np.ndarray) -> Table:
    """`n_values` covers the features, then the labels; it is 0 for a numeric column."""
    n_rows, n_labels = labels.shape
    start, rows, values = _by_column(features, labels)
    kept = SortedColumns(
        np.empty(len(n_values), np.int64),
        np.zeros(len(n_values) + 1, np.int64),
        np.empty(len(rows), np.uint32),
        np.empty(len(rows), np.float64),
    )
    keys, order = np.empty(n_rows, np.float64), np.empty(n_rows, np.int32)
    n_kept, has_missing = 0, False
    for place in range(len(n_values)):
        first, count = start[place], start[place + 1] - start[place]
        all_equal = True
        for index in range(count):
            value = values[first + index]
            keys[index], order[index] = MISSING_SORTS_AS if np.isnan(value) else value, index
            has_missing |= np.isnan(value)
            all_equal &= value == values[first]
        if all_equal and (count == 0 or count == n_rows):
            continue
        if not all_equal and count <= _MOST_SORTED_BY_COUNTING:
            _sort_by_counting(keys[:count], order)
        elif not all_equal:
            weka_sort(keys, order[:count])
        to = kept.start[n_kept]
        for index in range(count):
            kept.rows[to + index] = rows[first + order[index]]
            kept.values[to + index] = values[first + order[index]]
        kept.columns[n_kept] = features.width + place if place < n_labels else place - n_labels
        n_kept += 1
        kept.start[n_kept] = to + count
    varying = SortedColumns(kept.columns[:n_kept], kept.start[: n_kept + 1], kept.rows, kept.values)
    return Table(features, labels, n_values, varying, has_missing)


@inner_step
def _sort_by_counting(keys: np.ndarray, order: np.ndarray) -> None:
    """Comparing every key with every other needs no branch, and so beats quicksort on a short column."""
    for rank in range(len(keys)):
        order[rank] = -1
    for index in range(len(keys)):
        key, rank = keys[index], 0
        for other in range(len(keys)):
            rank += keys[other] < key
        while order[np.uint64(rank)] >= 0:
            rank += 1
        order[np.uint64(rank)] = index


@step
def _by_column(features: Rows, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The non-zero entries of the labels and then the features, as CSC."""
    n_labels = labels.shape[1]
    start = np.zeros(n_labels + features.width + 1, np.int64)
    for row in range(count_rows(features)):
        for label in range(n_labels):
            start[label] += labels[row, label]
        for entry in range(features.start[row], features.start[row + 1]):
            start[n_labels + column_of(features, row, entry)] += features.values[entry] != 0
    for place in range(1, len(start)):
        start[place] += start[place - 1]

    # Filling each column from its end leaves `start` at the columns' beginnings.
    rows, values = np.empty(start[-1], np.uint32), np.empty(start[-1], np.float64)
    for row in range(count_rows(features) - 1, -1, -1):
        for label in range(n_labels):
            if labels[row, label]:
                start[label] -= 1
                rows[start[label]], values[start[label]] = row, 1.0
        for entry in range(features.start[row], features.start[row + 1]):
            if features.values[entry] != 0:
                place = n_labels + column_of(features, row, entry)
                start[place] -= 1
                rows[start[place]], values[start[place]] = row, features.values[entry]
    return start, rows, values


@step
def restrict(source: SortedColumns, weight_of: np.ndarray, least: int) -> SortedColumns:
    """The entries of the rows that have weight, in the columns where those weigh at least `least`."""
    size = source.start[-1] + 1
    columns, start = np.empty(len(source.columns), np.int64), np.empty(len(source.start), np.int64)
    rows, values = np.empty(size, np.uint32), np.empty(size, np.float64)
    n_columns = start[0] = 0
    one = np.uint64(1)
    for place in range(len(source.columns)):
        to, mass = np.uint64(start[n_columns]), 0
        for entry in range(np.uint64(source.start[place]), np.uint64(source.start[place + 1])):
            # Written always and kept by moving on, as a branch here would be guessed wrong half the time.
            row = source.rows[entry]
            rows[to], values[to] = row, source.values[entry]
            to += min(np.uint64(weight_of[row]), one)
            mass += weight_of[row]
        columns[n_columns], start[n_columns + 1] = source.columns[place], to
        n_columns += mass >= least
    return SortedColumns(columns[:n_columns], start[: n_columns + 1], rows, values)
