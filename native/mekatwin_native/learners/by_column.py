"""Rows turned on their side, for learners that go through the columns one by one.

Such a kernel works on many rows at once, while each row's own sum keeps Java's order.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mekatwin_native.compiling import inner_step
from mekatwin_native.core.rows import Rows, column_of, count_rows

# A block's running scores stay in the processor's cache, and its copy is small beside the rows.
_BLOCK = 2048


def by_column(rows: Rows) -> Rows:
    """The transpose, stored as the rows are: its "rows" are the columns, and its width is their length."""
    n_rows = count_rows(rows)
    if rows.dense:
        start = np.arange(rows.width + 1, dtype=np.int64) * n_rows
        return Rows(start, rows.columns, rows.values.reshape(n_rows, rows.width).T.flatten(), n_rows, True)
    turned = sparse.csr_array((rows.values, rows.columns, rows.start), shape=(n_rows, rows.width)).tocsc()
    return Rows(turned.indptr.astype(np.int64), turned.indices.astype(np.int32), turned.data, n_rows, False)


def blocks_by_column(rows: Rows) -> Iterator[tuple[slice, Rows]]:
    """Each block of consecutive rows: which they are, and their transpose."""
    for first in range(0, count_rows(rows), _BLOCK):
        start = rows.start[first : first + _BLOCK + 1]
        entries = slice(start[0], start[-1])
        block = Rows(start - start[0], rows.columns[entries], rows.values[entries], rows.width, rows.dense)
        yield slice(first, first + _BLOCK), by_column(block)


@inner_step
def read_column(columns: Rows, column: int, values: np.ndarray) -> None:
    """Write every row's value into `values`, omitted zeros too."""
    values[:] = 0.0
    for entry in range(columns.start[column], columns.start[column + 1]):
        values[column_of(columns, column, entry)] = columns.values[entry]
