"""A normal curve for each numeric column in each class (`weka.estimators.NormalEstimator`)."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.compiling.lanes import WIDTH, Lanes, load, store
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.by_column import read_column
from mekatwin_native.learners.grouped import Group
from mekatwin_native.learners.naive_bayes.grid import Precisions
from mekatwin_native.weka.normal import normal_integral

# No curve is narrower than a sixth of the precision.
DEVIATIONS_IN_A_STEP = 6
_NO_DEVIATION = 1e-10


class Curves(NamedTuple):
    """Normal distributions. Both arrays have the shape (classes of the group's tasks, columns)."""

    mean: np.ndarray
    deviation: np.ndarray


@kernel
def fit_curves(group: Group, columns: Rows, grid: Precisions) -> Curves:
    """Weka refits a curve after every row, but the last fit nearly always replaces all the others."""
    mass, totals, squares = _add_up(group, grid)
    curves = Curves(totals, squares)  # Each sum is read once, and makes way for its result.
    values = np.empty(columns.width)
    for column in range(len(grid.precision)):
        is_read, narrowest = False, grid.precision[column] / DEVIATIONS_IN_A_STEP
        for task in range(0 if group.n_values[column] else len(group.targets)):
            for k in range(group.first_class[task], group.first_class[task + 1]):
                mean, spread = _moments(mass[k], totals[k, column], squares[k, column])
                if squares[k, column] == 0 and not grid.has_missing[column]:
                    mean, spread = mean if mass[k] else 0.0, 0.0
                elif grid.has_missing[column] or not spread > _NO_DEVIATION:
                    if not is_read:
                        read_column(columns, column, values)
                        is_read = True
                    mean, spread = _refit_row_by_row(group, task, k, values, grid, column)
                curves.mean[k, column], curves.deviation[k, column] = mean, max(narrowest, spread)
    return curves


@kernel
def _add_up(group: Group, grid: Precisions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's weight, and its weighted sums of each column's rounded values and of their squares."""
    rows, n_classes = group.rows, group.first_class[-1]
    mass, totals, squares = (
        np.zeros(n_classes),
        np.zeros((n_classes, rows.width)),
        np.zeros((n_classes, rows.width)),
    )
    terms, square_terms = np.empty(rows.width), np.empty(rows.width)
    for row in grid.order:
        weight, stretch = group.weights[row], slice(rows.start[row], rows.start[row + 1])
        values, columns = rows.values[stretch], rows.columns[stretch]
        if weight == 0:
            continue
        for position in range(len(values)):
            precision = grid.precision[position] if rows.dense else grid.precision[columns[position]]
            value = rounded(values[position], precision)
            terms[position], square_terms[position] = value * weight, value * value * weight
        for task in range(len(group.targets)):
            k = group.first_class[task] + group.targets[task, row]
            mass[k] += weight
            _add_row(totals[k], terms, columns, rows.dense)
            _add_row(squares[k], square_terms, columns, rows.dense)
    return mass, totals, squares


@inner_step
def _add_row(sums: np.ndarray, terms: np.ndarray, columns: np.ndarray, is_dense: bool) -> None:
    for column in range(len(sums) if is_dense else 0):
        sums[column] += terms[column]
    for position in range(len(columns)):
        sums[np.uint32(columns[position])] += terms[position]


@inner_step
def rounded(value: float, precision: float) -> float:
    return np.rint(value / precision) * precision


@inner_step
def _moments(mass: float, total: float, squares: float) -> tuple[float, float]:
    mean = total / mass
    return mean, np.sqrt(abs(squares - mean * total) / mass)


@inner_step
def _refit_row_by_row(
    group: Group, task: int, k: int, values: np.ndarray, grid: Precisions, column: int
) -> tuple[float, float]:
    """The mean, and the last deviation that was not about 0."""
    mass = total = squares = mean = deviation = 0.0
    for row in grid.order:
        weight, is_own = group.weights[row], group.first_class[task] + group.targets[task, row] == k
        if is_own and weight != 0 and not np.isnan(values[row]):
            value = rounded(values[row], grid.precision[column])
            mass, total, squares = mass + weight, total + value * weight, squares + value * value * weight
            mean, spread = _moments(mass, total, squares)
            deviation = spread if spread > _NO_DEVIATION else deviation
    return mean, deviation


@inner_step
def curve_heights(
    curves: Curves, k: int, column: int, precision: float, points: np.ndarray, heights: np.ndarray
) -> None:
    """The curve's mean height over one step around each point."""
    mean, deviation = curves.mean[k, column], curves.deviation[k, column]
    for position in range(0, len(points), WIDTH):
        offset = load(points, position) * precision - mean
        store(heights, position, area_of_step(offset, precision, deviation) / precision)


@inner_step
def area_of_step(offset: Lanes, precision: float, deviation: float) -> Lanes:
    """Under a normal curve, over the step whose middle lies `offset` from the mean."""
    below = normal_integral((offset - precision / 2) / deviation)
    return normal_integral((offset + precision / 2) / deviation) - below
