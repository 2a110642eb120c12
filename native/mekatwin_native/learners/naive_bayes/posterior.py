"""Scoring with naive Bayes: the prior times each column's likelihood, multiplied in the order of columns."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.compiling.lanes import WIDTH, aligned_lines, any_of, load, padded, spread, store, where
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.grouped import HIDDEN, Asked
from mekatwin_native.learners.naive_bayes.bumps import Bumps, bump_heights
from mekatwin_native.learners.naive_bayes.curves import Curves, curve_heights
from mekatwin_native.learners.naive_bayes.nominal import NominalCounts
from mekatwin_native.learners.naive_bayes.points import Points

# `weka.classifiers.bayes.NaiveBayes` takes no likelihood below the floor, and rescales products that fall
# below it. Nothing lowers those that grow: they reach infinity, and the class's probability is then NaN.
_FLOOR = 1e-75
_LIFT = 1e75
# Sentinels for a likelihood: of a zero that a sparse row omits, and of a missing value.
_OMITTED, _MISSING = 0.0, -1.0


class Estimates(NamedTuple):
    """The trained models of a group. It has either `curves` or `bumps`."""

    first_class: np.ndarray
    priors: np.ndarray
    precision: np.ndarray
    curves: Curves | None
    bumps: Bumps | None
    counts: NominalCounts
    extra_counts: NominalCounts
    n_leading: int


class _Running(NamedTuple):
    """One model's state during scoring. The matrices have the shape (classes, rows)."""

    first_class: int
    products: np.ndarray
    factors: np.ndarray
    of_omitted: np.ndarray
    likelihoods: np.ndarray
    """Scratch for the likelihoods of a column's points."""


@kernel
def posteriors(
    estimates: Estimates, asked: Asked, first_row: int, columns: Rows, points: Points, into: np.ndarray
) -> None:
    """Write the class probabilities of a block of rows."""
    size, block, line = padded(columns.width), slice(first_row, first_row + columns.width), 0
    for number in range(len(asked.tasks)):
        first, end = (
            estimates.first_class[asked.tasks[number]],
            estimates.first_class[asked.tasks[number] + 1],
        )
        products, factors = aligned_lines(end - first, size), aligned_lines(end - first, size)
        model = _Running(first, products, factors, np.ones(end - first), np.empty(size + 2 * WIDTH))
        for k in range(end - first):
            products[k] = estimates.priors[first + k]
        _multiply_all(estimates, model, asked.extras, asked.lines[number], block, columns, points)
        _normalise(products, into[line:], first_row, columns.width)
        line += end - first


@inner_step
def _multiply_all(
    estimates: Estimates,
    model: _Running,
    extras: np.ndarray,
    lines: np.ndarray,
    block: slice,
    columns: Rows,
    points: Points,
) -> None:
    """The leading extra columns, the features, and the other extra columns."""
    width = len(estimates.precision)
    for turn in range(len(lines) + width):
        column = turn - estimates.n_leading
        extra = turn if column < 0 else turn - width
        if 0 <= column < width:
            _look_up_column(estimates, model, columns, points, column)
        elif lines[extra] != HIDDEN:
            _look_up_extra(estimates.extra_counts, model, extra, extras[lines[extra]][block])
        else:
            continue
        _multiply(model)


@inner_step
def _look_up_extra(counts: NominalCounts, model: _Running, extra: int, codes: np.ndarray) -> None:
    for k in range(len(model.factors)):
        frequency = counts.frequency[model.first_class + k][counts.first_code[extra] :]
        for row in range(len(codes)):
            is_missing = np.isnan(codes[row])
            model.factors[k, row] = _MISSING if is_missing else max(frequency[np.uint32(codes[row])], _FLOOR)


@inner_step
def _look_up_column(
    estimates: Estimates, model: _Running, columns: Rows, points: Points, column: int
) -> None:
    steps, likelihoods = points.steps[points.start[column] :], model.likelihoods
    count = points.start[column + 1] - points.start[column]
    stretch = slice(columns.start[column], columns.start[column + 1])
    slots, rows = points.slot[stretch], columns.columns[stretch]
    for k in range(len(model.factors)):
        _find_likelihoods(estimates, model.first_class + k, column, steps, count, likelihoods)
        likelihoods[count], factors = _MISSING, model.factors[k]
        if columns.dense:
            for row in range(len(slots)):
                factors[row] = likelihoods[slots[row]]
        else:
            model.of_omitted[k] = likelihoods[count - 1]
            for position in range(len(slots)):
                factors[np.uint32(rows[position])] = likelihoods[slots[position]]


@inner_step
def _find_likelihoods(
    estimates: Estimates, k: int, column: int, steps: np.ndarray, count: int, into: np.ndarray
) -> None:
    first_code, precision = estimates.counts.first_code[column], estimates.precision[column]
    if first_code < estimates.counts.first_code[column + 1]:
        for position in range(count):
            code = 0 if np.isnan(steps[position]) else int(steps[position])
            into[position] = estimates.counts.frequency[k, first_code + code]
    else:
        _find_heights(estimates.curves, estimates.bumps, k, column, precision, steps, count, into)
    # Where huge values make a likelihood NaN, Weka throws; here it is the floor.
    for position in range(0, count, WIDTH):
        store(into, position, where(load(into, position) > _FLOOR, load(into, position), _FLOOR))


@inner_step
def _find_heights(
    curves: Curves | None,
    bumps: Bumps | None,
    k: int,
    column: int,
    precision: float,
    steps: np.ndarray,
    count: int,
    into: np.ndarray,
) -> None:
    """Numba compiles nothing for an argument that is None."""
    if curves is not None:
        curve_heights(curves, k, column, precision, steps[: padded(count)], into)
    if bumps is not None:
        bump_heights(bumps, k, column, precision, steps[:count], into)


@inner_step
def _multiply(model: _Running) -> None:
    """Multiply the products by the factors, and reset those.

    A missing value neither changes nor rescales its row.
    """
    products, factors, size = model.products, model.factors, model.products.shape[1]
    for row in range(0, size, WIDTH):
        largest = where(load(factors, row) == _MISSING, np.inf, 0.0)
        for k in range(len(products)):
            factor = load(factors, k * size + row)
            product = load(products, k * size + row) * where(
                factor == _OMITTED, model.of_omitted[k], abs(factor)
            )
            store(products, k * size + row, product)
            store(factors, k * size + row, spread(_OMITTED))
            largest = where(product > largest, product, largest)
        if any_of(largest < _FLOOR):
            for k in range(len(products)):
                store(
                    products,
                    k * size + row,
                    load(products, k * size + row) * where(largest < _FLOOR, _LIFT, 1.0),
                )


@inner_step
def _normalise(products: np.ndarray, into: np.ndarray, first_row: int, n_rows: int) -> None:
    for row in range(n_rows):
        total = 0.0
        for k in range(len(products)):
            total += products[k, row]
        for k in range(len(products)):
            into[k, np.uint64(first_row + row)] = products[k, row] / total
