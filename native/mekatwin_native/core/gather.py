"""Copying a subset of the rows and columns, for learners and methods that take one table at a time."""

import math

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, column_of, count_rows

_HIDDEN = -1
_NO_EXTRAS = np.empty((0, 0))
_NO_LINES = np.empty(0, np.int64)


def gathered(
    source: Rows,
    rows: np.ndarray | None,
    features: np.ndarray | None,
    extras: np.ndarray = _NO_EXTRAS,
    lines: np.ndarray = _NO_LINES,
    n_leading: int = 0,
) -> Rows:
    """Select these rows and features (None is all), and add the extra columns `extras[lines]`.

    The first `n_leading` of those come before the features, and the rest after.

    Sparse rows stay sparse, and keep a -0 that they store.
    """
    n_rows = count_rows(source)
    if features is None and not len(lines) and (rows is None or np.array_equal(rows, np.arange(n_rows))):
        return source
    features = np.arange(source.width) if features is None else features
    position = np.full(source.width, _HIDDEN, np.int64)
    position[features] = n_leading + np.arange(len(features))
    rows = np.arange(n_rows, dtype=np.uint32) if rows is None else rows.astype(np.uint32)
    width = len(features) + len(lines)
    size = len(rows) * width if source.dense else np.diff(source.start)[rows].sum() + len(rows) * len(lines)
    start, columns = np.zeros(len(rows) + 1, np.int64), np.empty(0 if source.dense else size, np.int32)
    into = Rows(start, columns, np.empty(size), width, source.dense)
    _gather(source, rows, position, extras, lines.astype(np.int64), int(n_leading), into)
    return into._replace(columns=columns[: start[-1]], values=into.values[: start[-1]])


def stretch_of(rows: Rows, first: int, end: int) -> Rows:
    """Consecutive rows, without a copy of their values."""
    start = rows.start[first : end + 1]
    entries = slice(start[0], start[-1])
    return Rows(start - start[0], rows.columns[entries], rows.values[entries], rows.width, rows.dense)


def omitting_zeros(rows: Rows) -> Rows:
    """In sparse form, without a stored 0. A -0 stays."""
    stored = np.flatnonzero((rows.values != 0) | np.signbit(rows.values))
    columns = (stored % max(rows.width, 1)).astype(np.int32) if rows.dense else rows.columns[stored]
    return Rows(np.searchsorted(stored, rows.start), columns, rows.values[stored], rows.width, False)


def without_signed_zeros(rows: Rows) -> Rows:
    """A `SparseInstance` omits -0, and so loses its sign."""
    has_any = (rows.values.view(np.uint64) == np.float64(-0.0).view(np.uint64)).any()
    return rows._replace(values=rows.values + 0.0) if has_any else rows


@kernel
def _gather(
    source: Rows,
    rows: np.ndarray,
    position: np.ndarray,
    extras: np.ndarray,
    lines: np.ndarray,
    n_leading: int,
    into: Rows,
) -> None:
    to = into.start[0]
    for index in range(len(rows)):
        row = rows[index]
        for extra in range(n_leading):
            to = _append(into, to, extra, extras[lines[extra], row])
        for entry in range(source.start[row], source.start[row + 1]):
            if position[column_of(source, row, entry)] != _HIDDEN:
                to = _append(into, to, position[column_of(source, row, entry)], source.values[entry])
        for extra in range(n_leading, len(lines)):
            to = _append(into, to, into.width - len(lines) + extra, extras[lines[extra], row])
        into.start[index + 1] = to


@inner_step
def _append(rows: Rows, to: int, column: int, value: float) -> int:
    rows.values[to] = value
    if rows.dense:
        return to + 1
    rows.columns[to] = column
    return to + (value != 0 or math.copysign(1.0, value) < 0)
