"""Transposed rows, for learners that go through the columns one by one.

Such a learner works on many rows at once, while each row's own sum keeps Java's order.
"""

from collections.abc import Iterator

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.gather import stretch_of
from mekatwin_native.core.rows import Rows, column_of, count_rows
from mekatwin_native.core.store import Query

# A block's running scores stay in the processor's cache.
_BLOCK = 2048
_ROWS_AT_ONCE = 32


def by_column(rows: Rows) -> Rows:
    """The transpose, stored as the rows are: its "rows" are the columns, and its width is their length."""
    columns = np.empty(len(rows.columns), np.int32)
    turned = Rows(
        np.zeros(rows.width + 1, np.int64), columns, np.empty(len(rows.values)), count_rows(rows), rows.dense
    )
    _turn(rows, turned)
    return turned


@kernel
def _turn(rows: Rows, turned: Rows) -> None:
    if rows.dense:
        _turn_dense(rows, turned)
    else:
        _turn_sparse(rows, turned)


@inner_step
def _turn_dense(rows: Rows, turned: Rows) -> None:
    for first in range(0, turned.width, _ROWS_AT_ONCE):
        for column in range(rows.width):
            for row in range(first, min(first + _ROWS_AT_ONCE, turned.width)):
                value = rows.values[np.uint64(row * rows.width + column)]
                turned.values[np.uint64(column * turned.width + row)] = value
    for column in range(rows.width + 1):
        turned.start[column] = column * turned.width


@inner_step
def _turn_sparse(rows: Rows, turned: Rows) -> None:
    for column in rows.columns:
        turned.start[column] += 1
    for column in range(rows.width):
        turned.start[column + 1] += turned.start[column]
    for row in range(turned.width - 1, -1, -1):  # Each column is filled from its end.
        for entry in range(rows.start[row], rows.start[row + 1]):
            turned.start[rows.columns[entry]] = position = turned.start[rows.columns[entry]] - 1
            turned.columns[position], turned.values[position] = row, rows.values[entry]


def blocks_by_column(query: Query) -> list[tuple[int, Rows]]:
    """Each block of consecutive test rows: its first row, and its transpose. All models share them."""
    return query.shared(blocks_by_column, lambda: list(_blocks(query.rows)))


def _blocks(rows: Rows) -> Iterator[tuple[int, Rows]]:
    for first in range(0, count_rows(rows), _BLOCK):
        yield first, by_column(stretch_of(rows, first, first + _BLOCK))


@inner_step
def read_column(columns: Rows, column: int, values: np.ndarray) -> None:
    """Write every row's value into `values`, omitted zeros too."""
    values[:] = 0.0
    for entry in range(columns.start[column], columns.start[column + 1]):
        values[column_of(columns, column, entry)] = columns.values[entry]
