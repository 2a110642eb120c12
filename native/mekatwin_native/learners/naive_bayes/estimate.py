"""Training naive Bayes: counts for a nominal column, and a normal curve for a numeric one, in each class."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.simple import Examples
from mekatwin_native.learners.by_column import by_column, read_column
from mekatwin_native.learners.naive_bayes.grid import Grid

# `weka.estimators.NormalEstimator`: no curve is narrower than a sixth of the precision.
_DEVIATIONS_IN_A_STEP = 6
_NO_DEVIATION = 1e-10


class Estimates(NamedTuple):
    """A trained model. The last axis of `prior`, `mean`, `deviation` and `frequency` is the class."""

    prior: np.ndarray
    precision: np.ndarray
    """Of each column; 1 for a nominal one."""
    mean: np.ndarray
    deviation: np.ndarray
    first_code: np.ndarray
    """The codes of column `c` have the rows of `frequency` from `first_code[c]` to `first_code[c + 1]`."""
    frequency: np.ndarray


def estimate(examples: Examples, grid: Grid) -> Estimates:
    rows, n_values, target, n_classes, weights = examples
    precision = np.ones(len(n_values))
    precision[n_values == 0] = grid.precision
    first_code = np.concatenate([[0], np.cumsum(n_values)])
    estimates = Estimates(
        prior=np.ones(n_classes),
        precision=precision,
        mean=np.zeros((len(n_values), n_classes)),
        deviation=np.zeros((len(n_values), n_classes)),
        first_code=first_code,
        frequency=np.ones((first_code[-1], n_classes)),
    )
    _fill(estimates, by_column(rows), grid.order, target, weights)
    return estimates


@kernel
def _fill(
    estimates: Estimates, columns: Rows, order: np.ndarray, target: np.ndarray, weights: np.ndarray
) -> None:
    _count_classes(estimates.prior, order, target, weights)
    values, sums = np.empty(columns.width), np.empty((3, len(estimates.prior)))
    for column in range(count_rows(columns)):
        read_column(columns, column, values)
        frequency = estimates.frequency[estimates.first_code[column] : estimates.first_code[column + 1]]
        if len(frequency):
            _count_codes(frequency, values, order, target, weights, sums[0])
        else:
            _fit_curves(estimates, column, values, order, target, weights, sums)


@inner_step
def _count_classes(prior: np.ndarray, order: np.ndarray, target: np.ndarray, weights: np.ndarray) -> None:
    """Counts start at 1, and their total is a running sum of its own (`DiscreteEstimator`)."""
    total = float(len(prior))
    for row in order:
        prior[target[row]] += weights[row]
        total += weights[row]
    for k in range(len(prior)):
        prior[k] /= total


@inner_step
def _count_codes(
    frequency: np.ndarray,
    codes: np.ndarray,
    order: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    totals[:] = len(frequency)
    for row in order:
        if not np.isnan(codes[row]):
            frequency[int(codes[row]), target[row]] += weights[row]
            totals[target[row]] += weights[row]
    for code in range(len(frequency)):
        for k in range(len(totals)):
            frequency[code, k] /= totals[k]


@inner_step
def _fit_curves(
    estimates: Estimates,
    column: int,
    values: np.ndarray,
    order: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`NormalEstimator` is refitted after every row, and keeps the last deviation that was not about 0."""
    precision = estimates.precision[column]
    mean, deviation = estimates.mean[column], estimates.deviation[column]
    narrowest = precision / _DEVIATIONS_IN_A_STEP
    deviation[:] = narrowest
    sums[:] = 0.0
    mass, total, squares = sums[0], sums[1], sums[2]
    for row in order:
        if weights[row] == 0 or np.isnan(values[row]):
            continue
        k, value = target[row], np.rint(values[row] / precision) * precision
        mass[k] += weights[row]
        total[k] += value * weights[row]
        squares[k] += value * value * weights[row]
        mean[k] = total[k] / mass[k]
        spread = np.sqrt(abs(squares[k] - mean[k] * total[k]) / mass[k])
        if spread > _NO_DEVIATION:
            deviation[k] = max(narrowest, spread)
