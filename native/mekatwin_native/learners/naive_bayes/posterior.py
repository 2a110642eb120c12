"""Scoring with naive Bayes: the prior times each column's likelihood, multiplied in the order of columns."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, column_of, count_rows
from mekatwin_native.java.normal import normal_integral
from mekatwin_native.learners.naive_bayes.estimate import Estimates

# `weka.classifiers.bayes.NaiveBayes` takes no likelihood below the floor, and lifts products that sink
# below it. Nothing lowers those that grow: they reach infinity, and the class's probability is then NaN.
_FLOOR = 1e-75
_LIFT = 1e75
_MEMORY_SIZE = 256


class _Memory(NamedTuple):
    """The likelihoods of the points that a column has lately had. Rounding leaves few distinct ones."""

    points: np.ndarray
    likelihoods: np.ndarray


@kernel
def posteriors(estimates: Estimates, columns: Rows, result: np.ndarray) -> None:
    """Write each row's class probabilities into `result`."""
    n_rows, n_classes = result.shape
    products, factors = np.empty((n_classes, n_rows)), np.empty((n_classes, n_rows))
    memory = _Memory(np.empty(_MEMORY_SIZE), np.empty((_MEMORY_SIZE, n_classes)))
    largest = np.empty(n_rows)
    for k in range(n_classes):
        products[k] = estimates.prior[k]
    for column in range(count_rows(columns)):
        memory.points[:] = np.nan
        largest[:] = 0.0
        if not columns.dense:
            _assume_zeros(estimates, column, memory, factors)
        _look_up_values(estimates, columns, column, memory, factors, largest)
        _multiply(products, factors, largest)
        _lift_sunken(products, largest)
    _normalise(products, result)


@inner_step
def _assume_zeros(estimates: Estimates, column: int, memory: _Memory, factors: np.ndarray) -> None:
    slot = _recall(estimates, column, 0.0, memory)
    for k in range(len(factors)):
        factors[k] = memory.likelihoods[slot, k]


@inner_step
def _look_up_values(
    estimates: Estimates,
    columns: Rows,
    column: int,
    memory: _Memory,
    factors: np.ndarray,
    largest: np.ndarray,
) -> None:
    """A missing value leaves its row as it is: the factors are 1, and the row is not lifted."""
    for entry in range(columns.start[column], columns.start[column + 1]):
        row, value = np.uint64(column_of(columns, column, entry)), columns.values[np.uint64(entry)]
        if np.isnan(value):
            factors[:, row] = 1.0
            largest[row] = np.inf
            continue
        slot = _recall(estimates, column, np.rint(value / estimates.precision[column]), memory)
        for k in range(len(factors)):
            factors[k, row] = memory.likelihoods[slot, k]


@inner_step
def _recall(estimates: Estimates, column: int, point: float, memory: _Memory) -> np.uint64:
    """The slot that holds the likelihoods of a code, or of a number that is `point` steps from 0."""
    slot = np.uint64(int(point) & (_MEMORY_SIZE - 1) if abs(point) < 2.0**62 else 0)
    if memory.points[slot] != point:
        memory.points[slot] = point
        for k in range(len(estimates.prior)):
            likelihood = _likelihood(estimates, column, point, k)
            # Where huge values make it NaN, Weka throws; here it is the floor.
            memory.likelihoods[slot, k] = likelihood if likelihood > _FLOOR else _FLOOR
    return slot


@inner_step
def _likelihood(estimates: Estimates, column: int, point: float, k: int) -> float:
    """A code's frequency, or the curve's mean height over one step (`NormalEstimator.getProbability`)."""
    if estimates.first_code[column] < estimates.first_code[column + 1]:
        return estimates.frequency[estimates.first_code[column] + int(point), k]
    precision, deviation = estimates.precision[column], estimates.deviation[column, k]
    offset = point * precision - estimates.mean[column, k]
    below = normal_integral((offset - precision / 2) / deviation)
    return (normal_integral((offset + precision / 2) / deviation) - below) / precision


@inner_step
def _multiply(products: np.ndarray, factors: np.ndarray, largest: np.ndarray) -> None:
    for k in range(len(products)):
        for row in range(len(largest)):
            products[k, row] *= factors[k, row]
            largest[row] = max(largest[row], products[k, row])


@inner_step
def _lift_sunken(products: np.ndarray, largest: np.ndarray) -> None:
    any_sunken = False
    for row in range(len(largest)):
        any_sunken |= largest[row] < _FLOOR
    if any_sunken:
        for k in range(len(products)):
            for row in range(len(largest)):
                products[k, row] *= _LIFT if largest[row] < _FLOOR else 1.0


@inner_step
def _normalise(products: np.ndarray, result: np.ndarray) -> None:
    for row in range(len(result)):
        total = 0.0
        for k in range(len(products)):
            total += products[k, row]
        for k in range(len(products)):
            result[row, k] = products[k, row] / total
