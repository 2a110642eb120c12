"""Weka's filters `Normalize` and `Standardize`, which follow those of `learners/filters.py`."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.filters import ITS_VALUE, as_binary, find_stand_ins

SCALINGS = ("normalize", "standardize", "none")
NORMALIZE, STANDARDIZE, UNSCALED = range(3)


class Scaling(NamedTuple):
    """An `Encoding`, after which each predictor has its offset taken away and is divided by its span."""

    column: np.ndarray
    code: np.ndarray
    stand_in: np.ndarray
    """NaN if missing values are left, which then count as 0 after scaling."""
    offset: np.ndarray
    span: np.ndarray


def find_scaling(
    columns: Rows,
    n_values: np.ndarray,
    weights: np.ndarray,
    kind: int,
    replaces_missing: bool,
    is_sparse: bool,
) -> Scaling:
    """`Normalize` makes a predictor that is constant in training 0 for every row, so that is left out."""
    stand_ins = (
        find_stand_ins(columns, n_values, weights, is_sparse) if replaces_missing else n_values * np.nan
    )
    encoding = as_binary(n_values, stand_ins)
    scaling = Scaling(*encoding, np.zeros(len(encoding.column)), np.ones(len(encoding.column)))
    if kind == STANDARDIZE:
        _standardize(scaling, columns, weights)
    elif kind == NORMALIZE:
        _normalize(scaling, columns)
        varying = np.flatnonzero(scaling.span > 0)
        return Scaling(*(part[varying] for part in scaling))
    return scaling


def count_filled(scaling: Scaling) -> int:
    """The number of predictors in which a 0 is scaled to another number."""
    return int(np.count_nonzero((scaling.code == 0) != scaling.offset))


@inner_step
def scale_column(scaling: Scaling, predictor: int, columns: Rows, values: np.ndarray) -> int:
    """`scale`, from the predictor's own column."""
    first, end = columns.start[scaling.column[predictor]], columns.start[scaling.column[predictor] + 1]
    return scale(scaling, predictor, columns.columns[first:end], columns.values[first:end], values)


@inner_step
def row_of(columns: Rows, column: int, index: int, count: int) -> int:
    """The row of one of the `count` values that `scale_column` wrote."""
    return index if count == columns.width else columns.columns[columns.start[column] + index]


@inner_step
def scale(scaling: Scaling, predictor: int, rows: np.ndarray, raw: np.ndarray, values: np.ndarray) -> int:
    """Write the scaled predictor into `values`, which has an entry for every row. Return the count written.

    If that is fewer than all, they are the values of `rows`, and the other rows have 0.
    """
    code, stand_in = float(scaling.code[predictor]), scaling.stand_in[predictor]
    offset, span = scaling.offset[predictor], scaling.span[predictor]
    of_zero = _scaled(0.0, code, stand_in, offset, span)
    if len(raw) == len(values) or of_zero == 0:
        for index in range(len(raw)):
            values[index] = _scaled(raw[index], code, stand_in, offset, span)
        return len(raw)
    for row in range(len(values)):
        values[row] = of_zero
    for index in range(len(raw)):
        values[rows[index]] = _scaled(raw[index], code, stand_in, offset, span)
    return len(values)


@inner_step
def _scaled(raw: float, code: float, stand_in: float, offset: float, span: float) -> float:
    value = stand_in if np.isnan(raw) else raw
    return 0.0 if np.isnan(value) else (_coded(value, code) - offset) / span


@inner_step
def _coded(value: float, code: float) -> float:
    return value if code == ITS_VALUE else (1.0 if value == code else 0.0)


@kernel
def _normalize(scaling: Scaling, columns: Rows) -> None:
    for predictor in range(len(scaling.column)):
        column, code = scaling.column[predictor], float(scaling.code[predictor])
        raw = columns.values[columns.start[column] : columns.start[column + 1]]
        low, high = np.inf, -np.inf
        if len(raw) < columns.width:
            low = high = _coded(0.0, code)
        for value in raw:
            value = scaling.stand_in[predictor] if np.isnan(value) else value
            if not np.isnan(value):
                low, high = min(low, _coded(value, code)), max(high, _coded(value, code))
        scaling.offset[predictor], scaling.span[predictor] = low, high - low


@kernel
def _standardize(scaling: Scaling, columns: Rows, weights: np.ndarray) -> None:
    """A predictor without a deviation is only centred."""
    listed, values = np.empty(columns.width), np.empty(columns.width)
    for predictor in range(len(scaling.column)):
        count = scale_column(scaling, predictor, columns, listed)
        values[:] = 0.0
        for index in range(count):
            values[row_of(columns, scaling.column[predictor], index, count)] = listed[index]
        total = mass = 0.0
        for row in range(len(values)):
            total += weights[row] * values[row]
            mass += weights[row]
        deviation = np.sqrt(_variance(values, weights))
        scaling.offset[predictor] = total / mass if mass > 0 else 0.0
        scaling.span[predictor] = deviation if deviation > 0 else 1.0


@inner_step
def _variance(values: np.ndarray, weights: np.ndarray) -> float:
    """By a running mean (`Instances.variance`). It is NaN if the total weight is 1 or less."""
    mean = mass = squares = 0.0
    for row in range(len(values)):
        mass += weights[row]
        if row == 0:
            mean = values[row]
        else:
            pull = weights[row] * (values[row] - mean)
            mean += pull / mass
            squares += pull * (values[row] - mean)
    return squares / (mass - 1) if mass > 1 else np.nan
