"""From a row's stored values to its measurements and tokens, alike for dense and sparse rows."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, column_of, stored_value, value_at

NOT_GATHERED = -1
# No value counts for more than so many of its column's typical ones.
_FURTHEST = 2.0
_SATURATED = 1e9


class Layout(NamedTuple):
    """What becomes of each column."""

    place: np.ndarray
    """Its position among the gathered columns, where the measurements come first and then `coded`."""
    centre: np.ndarray
    spread: np.ndarray
    """Of each measurement."""
    coded: np.ndarray
    """The nominal columns in which code 0 is a token like the others."""
    is_nominal: np.ndarray
    typical: np.ndarray
    """The mean size of its values other than 0, or 0 if training had none."""
    first_code: np.ndarray
    codes: np.ndarray
    tokens: np.ndarray
    """Its codes seen in training, and their tokens, as CSR. Token 0 stands for all unseen ones."""


@kernel
def encode(rows: Rows, first: int, end: int, layout: Layout) -> tuple[np.ndarray, ...]:
    """The measurements of some rows, and the values, tokens and row starts of their tokens."""
    n_measurements = len(layout.centre)
    measurements = np.zeros((end - first, n_measurements))
    room = rows.start[end] - rows.start[first] + (end - first) * len(layout.coded)
    weights, tokens = np.empty(room), np.empty(room, np.int32)
    start, count = np.zeros(end - first + 1, np.int32), 0
    for row in range(first, end):
        measured = measurements[row - first]
        for entry in range(rows.start[row], rows.start[row + 1]):
            value = rows.values[entry]
            if value == 0:
                continue
            column = column_of(rows, row, entry)
            position = layout.place[column]
            if position == NOT_GATHERED and not np.isnan(value):
                nominal = layout.is_nominal[column]
                tokens[count] = _token(layout, column, int(value) if nominal else 1)
                weights[count] = 1.0 if nominal else _weight(value, layout.typical[column])
                count += 1
            elif 0 <= position < n_measurements:
                measured[position] = value
        for column in layout.coded:
            value = value_at(rows, row, column)
            if not np.isnan(value):
                tokens[count], weights[count] = _token(layout, column, int(value)), 1.0
                count += 1
        start[row - first + 1] = count
        _squash(measured, layout.centre, layout.spread)
    return measurements, weights[:count], tokens[:count], start


@inner_step
def _token(layout: Layout, column: int, code: int) -> int:
    first, end = layout.first_code[column], layout.first_code[column + 1]
    return int(stored_value(layout.codes, layout.tokens, first, end, code))


@inner_step
def _weight(value: float, typical: float) -> float:
    size = min(np.sqrt(abs(value) / typical), _FURTHEST) if typical else 1.0
    return size if value > 0 else -size


@inner_step
def _squash(values: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> None:
    """Standardise, and draw outliers in smoothly. A missing value is the centre."""
    for index in range(len(values)):
        z = (values[index] - centre[index]) / spread[index]
        z = 0.0 if np.isnan(z) else min(max(z, -_SATURATED), _SATURATED)
        values[index] = z / np.sqrt(1 + (z / _FURTHEST) ** 2)
