"""Squared distances from one test row to all training rows (`weka.core.NormalizableDistance`).

Each column is scaled to its range. `IBk` first widens the ranges to take in the test row, and never narrows
them again, so a row's distances depend on the rows before it. All sums advance together, column by column.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, column_of


class Ruler(NamedTuple):
    """The training rows as they are scaled by now. Scoring changes it, so each call makes its own."""

    columns: Rows
    n_values: np.ndarray
    full: np.ndarray
    """The columns whose ranges may exclude 0, and then the number of columns."""
    low: np.ndarray
    high: np.ndarray
    scaled: np.ndarray
    """For each stored value."""
    from_zero: np.ndarray
    """For each value of sparse rows, what it adds to the distance from a row that omits its column."""
    spare: np.ndarray


@kernel
def make_ruler(columns: Rows, n_values: np.ndarray, lacks_zero: np.ndarray) -> Ruler:
    """`lacks_zero` marks the columns whose omitted zeros stay out of their ranges."""
    width, size = len(n_values), len(columns.values)
    full, n_full = np.empty(width + 1, np.int64), 0
    for column in range(width):
        full[n_full] = column
        n_full += lacks_zero[column] or columns.start[column + 1] - columns.start[column] == columns.width
    full[n_full] = width
    low, high, from_zero = np.zeros(width), np.zeros(width), np.empty(len(columns.columns))
    for column in full[:n_full]:
        low[column], high[column] = np.inf, -np.inf
    ruler = Ruler(columns, n_values, full, low, high, np.empty(size), from_zero, np.empty(columns.width))
    for column in range(width):
        for value in columns.values[columns.start[column] : columns.start[column + 1]]:
            _widen(ruler, column, value)
        _rescale(ruler, column)
    return ruler


@inner_step
def add_features(ruler: Ruler, rows: Rows, row: int, reach: int, sums: np.ndarray) -> None:
    """Columns in which both rows omit their zero add nothing. From `reach` on, a zero widens no range."""
    entry, end, n_full, done = rows.start[row], rows.start[row + 1], 0, 0
    while True:
        stored = column_of(rows, row, entry) if entry < end else rows.width
        column = min(stored, ruler.full[n_full])
        if column == rows.width:
            break
        value, is_full = rows.values[entry] if stored == column else 0.0, ruler.full[n_full] == column
        entry, n_full = entry + (stored == column), n_full + is_full
        if value != 0 or (is_full and column < reach):
            _add_omitted(ruler, done, ruler.columns.start[column], sums)
            if _widen(ruler, column, value):
                _rescale(ruler, column)
            _add_column(ruler, column, _scaled(ruler, column, value), sums)
            done = ruler.columns.start[column + 1]
    _add_omitted(ruler, done, len(ruler.scaled), sums)


@inner_step
def add_nominal(codes: np.ndarray, code: float, sums: np.ndarray) -> None:
    """A missing value differs from every other."""
    for row in range(len(sums)):
        sums[row] += codes[row] != code


@inner_step
def _add_omitted(ruler: Ruler, first: int, end: int, sums: np.ndarray) -> None:
    for entry in range(np.uint64(first), np.uint64(end)):
        sums[np.uint32(ruler.columns.columns[entry])] += ruler.from_zero[entry]


@inner_step
def _add_column(ruler: Ruler, column: int, value: float, sums: np.ndarray) -> None:
    stretch, is_nominal = (
        slice(ruler.columns.start[column], ruler.columns.start[column + 1]),
        ruler.n_values[column] > 0,
    )
    scaled, rows = ruler.scaled[stretch], ruler.columns.columns[stretch]
    if len(scaled) == len(sums):
        for row in range(len(sums)):
            sums[row] += _squared_difference(value, scaled[row], is_nominal)
        return
    for place in range(len(rows)):
        ruler.spare[place] = sums[rows[place]] + _squared_difference(value, scaled[place], is_nominal)
    from_zero = _squared_difference(value, _scaled(ruler, column, 0.0), is_nominal)
    for row in range(len(sums)):
        sums[row] += from_zero
    for place in range(len(rows)):
        sums[rows[place]] = ruler.spare[place]


@inner_step
def _widen(ruler: Ruler, column: int, value: float) -> bool:
    is_lower, is_higher = value < ruler.low[column], value > ruler.high[column]
    if is_lower:
        ruler.low[column] = value
    if is_higher:
        ruler.high[column] = value
    return is_lower or is_higher


@inner_step
def _rescale(ruler: Ruler, column: int) -> None:
    stretch = slice(ruler.columns.start[column], ruler.columns.start[column + 1])
    values, scaled, from_zero = ruler.columns.values[stretch], ruler.scaled[stretch], ruler.from_zero[stretch]
    for place in range(len(values)):
        scaled[place] = _scaled(ruler, column, values[place])
    zero = _scaled(ruler, column, 0.0)
    for place in range(len(from_zero)):
        from_zero[place] = _squared_difference(zero, scaled[place], ruler.n_values[column] > 0)


@inner_step
def _scaled(ruler: Ruler, column: int, value: float) -> float:
    """A code stays as it is, and so does NaN."""
    span = ruler.high[column] - ruler.low[column]
    if ruler.n_values[column] or np.isnan(value):
        return value
    return 0.0 if span == 0 else (value - ruler.low[column]) / span


@inner_step
def _squared_difference(one: float, other: float, is_nominal: bool) -> float:
    """A missing value is as far from the other as it could be."""
    if is_nominal:
        return 1.0 * (one != other)
    if np.isnan(one):
        difference = 1.0 if np.isnan(other) else _to_far_end(other)
    else:
        difference = _to_far_end(one) if np.isnan(other) else one - other
    return difference * difference


@inner_step
def _to_far_end(scaled: float) -> float:
    return 1.0 - scaled if scaled < 0.5 else scaled
