"""Dot products of test rows with a model's vectors: its weights, or its support vectors.

The rows go by column, so thousands of sums advance at once, each in Java's order.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.gather import stretch_of
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query
from mekatwin_native.learners.by_column import by_column
from mekatwin_native.learners.vectors.scaling import Scaling, scale, scale_column

HIDDEN = -1
"""The index that stands for an extra column that is not in view."""
_OF_FEATURES = -2
# The results of one block of test rows take at most so many numbers (32 MB), unless it is a single row.
_MOST_RESULTS = 1 << 22
_MOST_ROWS = 1 << 13
# So many vectors share one scaling of the test rows, and their sums stay in the processor's cache.
_VECTORS_AT_ONCE = 16


class ColumnBlock(NamedTuple):
    """The test rows from `first` to `end` by column, and the extra columns of all test rows."""

    first: int
    end: int
    columns: Rows
    extras: np.ndarray


def blocks(query: Query, results_a_row: int) -> Iterator[ColumnBlock]:
    size = _MOST_ROWS
    while size > 1 and min(size, query.n_rows) * results_a_row > _MOST_RESULTS:
        size //= 2
    turned: Iterable[Rows] = _turned_blocks(query.rows, size)
    if size == _MOST_ROWS:
        turned = query.shared("blocks for dot products", lambda: list(_turned_blocks(query.rows, size)))
    for number, columns in enumerate(turned):
        yield ColumnBlock(number * size, number * size + columns.width, columns, query.extras)


def _turned_blocks(rows: Rows, size: int) -> Iterator[Rows]:
    for first in range(0, len(rows.start) - 1, size):
        yield by_column(stretch_of(rows, first, first + size))


def lines_of(query: Query, models: np.ndarray) -> np.ndarray:
    """For each of these models, the index in `query.extras` of each of its extra columns."""
    return (
        query.extra_index[models].astype(np.int32)
        if query.extra_index.size
        else np.empty((len(models), 0), np.int32)
    )


def sparse_rows(matrix: np.ndarray) -> Rows:
    is_stored, start = matrix != 0, np.zeros(len(matrix) + 1, np.int64)
    is_stored.sum(axis=1).cumsum(out=start[1:])
    columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
    return Rows(start, columns[is_stored], matrix[is_stored], matrix.shape[1], False)


@kernel
def dot_products(
    scaling: Scaling,
    vectors: Rows,
    chosen: np.ndarray,
    lines: np.ndarray,
    block: ColumnBlock,
    sums: np.ndarray,
) -> None:
    """Write the test rows' dot products with sparse vector `chosen[i]` to `sums[i]`.

    `lines[i]` locates that vector's extra columns.
    """
    values, entries = np.empty(block.end - block.first), np.empty(_VECTORS_AT_ONCE, np.int64)
    for first in range(0, len(chosen), _VECTORS_AT_ONCE):
        some = slice(first, first + _VECTORS_AT_ONCE)
        _some_products(scaling, vectors, chosen[some], lines[some], block, sums[some], values, entries)


@inner_step
def _some_products(
    scaling: Scaling,
    vectors: Rows,
    chosen: np.ndarray,
    lines: np.ndarray,
    block: ColumnBlock,
    sums: np.ndarray,
    values: np.ndarray,
    entries: np.ndarray,
) -> None:
    for index in range(len(chosen)):
        entries[index] = vectors.start[chosen[index]]
        sums[index][:] = 0.0
    for predictor in range(len(scaling.column)):
        column, count, held = scaling.column[predictor], 0, HIDDEN
        for index in range(len(chosen)):
            entry = entries[index]
            if entry == vectors.start[chosen[index] + 1] or vectors.columns[entry] != predictor:
                continue
            entries[index] += 1
            line = _line(column, lines[index])
            if line != HIDDEN:
                if line != held:
                    count, held = _read(scaling, predictor, line, block, values), line
                _add_multiple(sums[index], vectors.values[entry], values, block.columns, column, count)


@kernel
def squared_lengths(scaling: Scaling, lines: np.ndarray, block: ColumnBlock) -> np.ndarray:
    """Each test row's dot product with itself."""
    values, sums = np.empty(block.end - block.first), np.zeros(block.end - block.first)
    for predictor in range(len(scaling.column)):
        line = _line(scaling.column[predictor], lines)
        if line != HIDDEN:
            count = _read(scaling, predictor, line, block, values)
            for index in range(count):
                values[index] *= values[index]
            _add_multiple(sums, 1.0, values, block.columns, scaling.column[predictor], count)
    return sums


@inner_step
def _line(column: int, lines: np.ndarray) -> int:
    return _OF_FEATURES if column >= 0 else lines[~column]


@inner_step
def _read(scaling: Scaling, predictor: int, line: int, block: ColumnBlock, values: np.ndarray) -> int:
    if line == _OF_FEATURES:
        return scale_column(scaling, predictor, block.columns, values)
    return scale(
        scaling, predictor, block.columns.columns, block.extras[line][block.first : block.end], values
    )


@inner_step
def _add_multiple(
    sums: np.ndarray, factor: float, values: np.ndarray, columns: Rows, column: int, count: int
) -> None:
    if count == len(sums):
        for row in range(count):
            sums[row] += factor * values[row]
    else:
        rows = columns.columns[columns.start[column] :]
        for index in range(count):
            sums[np.uint32(rows[index])] += factor * values[index]
