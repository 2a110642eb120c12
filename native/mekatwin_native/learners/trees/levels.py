"""The training columns as levels: a value's level is its rank among the column's distinct values and 0.

With whole weights and no missing value, the order of equal values cannot matter. A node then needs no sort:
it adds its rows' weights up by level. The levels are found once for all the trees of a fit.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, signed
from mekatwin_native.core.rows import count_rows
from mekatwin_native.core.table import Table, place_of
from mekatwin_native.learners.trees.integers import unsigned

NO_LINE = -1
# A column with at least one non-zero value in so many rows also has every row's level on a line.
_SPARSEST_WITH_A_LINE = 16
# The non-zero entries lie from `first` to `end`, and the levels' values start at `first_value`.
COLUMN = np.dtype(
    [(name, np.int64) for name in ("first", "end", "first_value")]
    + [(name, np.int32) for name in ("n_levels", "zero", "line", "n_values")]
)


class Levels(NamedTuple):
    """`columns` has a record for each place. A constant column has no entries."""

    columns: np.ndarray
    rows: np.ndarray
    levels: np.ndarray
    values: np.ndarray
    lines: np.ndarray


class Seats(NamedTuple):
    """The rows of the tree that is growing, so arranged that each node's are a stretch of `rows`."""

    rows: np.ndarray
    seat: np.ndarray
    """Each row's index in `rows`, or a number beyond them."""
    kind: np.ndarray
    weight: np.ndarray
    packed: np.ndarray
    """A row's weight, in the upper half of the number unless its class is 0."""


class Found(NamedTuple):
    """Some rows of a node, with their levels in one column."""

    rows: np.ndarray
    levels: np.ndarray


def levels_of(table: Table) -> Levels:
    """Shorter numbers keep more of the lines in the processor's cache."""
    return _find_levels(table, np.empty(0, np.uint16 if count_rows(table.features) < 2**16 else np.uint32))


@kernel
def _find_levels(table: Table, no_lines: np.ndarray) -> Levels:
    """`no_lines` is of the type that the lines are to have."""
    entries, n_rows, width = table.sorted, count_rows(table.features), table.features.width
    columns = np.zeros(len(table.n_values), COLUMN)
    levels, values = (
        np.empty(entries.start[-1], np.uint32),
        np.empty(entries.start[-1] + len(entries.columns)),
    )
    to = n_lines = 0
    for index in range(len(entries.columns)):
        column = columns[place_of(entries.columns[index], width, table.n_leading)]
        first, end, first_value, zero = entries.start[index], entries.start[index + 1], to, -1
        for entry in range(first, end + 1):
            if zero < 0 and (entry == end or entries.values[entry] > 0):
                values[to], zero, to = 0.0, to - first_value, to + 1
            if entry == end:
                break
            if entry == first or entries.values[entry] > entries.values[entry - 1]:
                values[to], to = entries.values[entry], to + 1
            levels[entry] = to - 1 - first_value
        column["first"], column["end"], column["first_value"] = first, end, first_value
        column["n_levels"], column["zero"] = to - first_value, zero
        column["n_values"] = table.n_values[entries.columns[index]]
        has_line = (end - first) * _SPARSEST_WITH_A_LINE >= n_rows
        column["line"], n_lines = n_lines if has_line else NO_LINE, n_lines + has_line

    lines = np.empty((n_lines, n_rows), no_lines.dtype)
    for column in columns:
        if column["n_levels"] and column["line"] != NO_LINE:
            lines[column["line"]] = column["zero"]
            for entry in range(column["first"], column["end"]):
                lines[column["line"], entries.rows[entry]] = levels[entry]
    return Levels(columns, entries.rows, levels, values, lines)


@inner_step
def find_rows(levels: Levels, place: int, seats: Seats, first: int, end: int, found: Found) -> int:
    """List and count the rows of a node's stretch. Those at the level of 0 may be left out."""
    column = levels.columns[place]
    if reads_line(column, end - first):
        line, rows = levels.lines[column["line"]], seats.rows[first:end]
        for index in range(len(rows)):
            found.rows[index], found.levels[index] = rows[index], line[rows[index]]
        return len(rows)
    return find_entries(levels, place, seats, first, end, found)


@inner_step
def reads_line(column: np.void, n_rows: int) -> bool:
    """Whether it is quicker to look up a node's rows than to go through the column's entries."""
    return column["end"] - column["first"] > n_rows and column["line"] != NO_LINE


@inner_step
def find_entries(levels: Levels, place: int, seats: Seats, first: int, end: int, found: Found) -> int:
    column, count = levels.columns[place], unsigned(0)
    for entry in range(unsigned(column["first"]), unsigned(column["end"])):
        # Written always and kept by moving on, as a branch here would often be guessed wrong.
        found.rows[count], found.levels[count] = levels.rows[entry], levels.levels[entry]
        count += unsigned(unsigned(seats.seat[levels.rows[entry]] - first) < unsigned(end - first))
    return signed(count)


@inner_step
def seat_at(seats: Seats, row: int, seat: int) -> None:
    """The row that sat there takes this one's seat."""
    other, vacated = seats.rows[seat], seats.seat[row]
    seats.rows[vacated], seats.seat[other] = other, vacated
    seats.rows[seat], seats.seat[row] = row, seat
