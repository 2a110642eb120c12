"""Which zeros `weka.core.NormalizableDistance` takes into a column's range.

Of a sparse row it sees only those before the last stored value, unless the row is the first. So a column
near the end may get a range without 0, or none at all. A row's *reach* is the number of columns whose zeros
it sees. That is all of them if the row is dense, or stores something after them, such as its class.
"""

import math

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.rows import Rows, column_of, count_rows, value_at


@inner_step
def is_stored(value: float) -> bool:
    """-0 stands for a score that Java stores in a nominal column, and reads as the code 0."""
    return value != 0 or math.copysign(1.0, value) < 0


@inner_step
def reach_of(rows: Rows, row: int, least: int) -> int:
    """`least` is the reach that the row has from what it stores beside these columns."""
    for entry in range(rows.start[row + 1] - 1, rows.start[row] - 1, -1):
        if is_stored(rows.values[entry]):
            return max(column_of(rows, row, entry), least)
    return least


@step
def lacking_zero(rows: Rows, least_reach: np.ndarray) -> np.ndarray:
    """For each column, whether no omitted zero gets into its range."""
    lacks = np.zeros(rows.width, np.bool_)
    for entry in range(rows.start[min(count_rows(rows), 1)]):
        column = column_of(rows, 0, entry)
        lacks[column], row = is_stored(rows.values[entry]), 1
        while lacks[column] and row < count_rows(rows):
            if not is_stored(value_at(rows, row, column)):
                lacks[column] = column >= reach_of(rows, row, least_reach[row])
            row += 1
    return lacks
