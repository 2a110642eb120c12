"""Kernel density estimates: a Gaussian kernel ("bump") on each value of a class.

They follow `weka.estimators.KernelEstimator`.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.compiling.lanes import WIDTH, load, spread, store
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.by_column import read_column
from mekatwin_native.learners.grouped import Group
from mekatwin_native.learners.naive_bayes.curves import DEVIATIONS_IN_A_STEP, area_of_step, rounded
from mekatwin_native.learners.naive_bayes.grid import Precisions
from mekatwin_native.weka.sorting import weka_sort

FINEST_PRECISION = 1e-6
# Weka stops adding bumps once those that are left could add less than this share.
_GOOD_ENOUGH = 0.01
_UNKNOWN = -1
# A column's weights by class and distinct value are added up for so many pairs of these at a time.
_WEIGHTS_AT_ONCE = 1 << 20


class Bumps(NamedTuple):
    """`first`, `end`, `mass` and `deviation` have the shape (classes, columns).

    The bumps lie in ascending order from `first` to `end` of `centres` and `weights`.
    """

    first: np.ndarray
    end: np.ndarray
    mass: np.ndarray
    deviation: np.ndarray
    centres: np.ndarray
    weights: np.ndarray


def fit_bumps(group: Group, columns: Rows, grid: Precisions) -> Bumps:
    shape = (group.first_class[-1], group.rows.width)
    by_rows, by_values = len(group.targets) * np.diff(columns.start) + shape[0], shape[0] * grid.n_distinct
    room = WIDTH + int(np.minimum(by_rows, by_values).sum()) + WIDTH  # SIMD loads reach beyond both ends.
    require_memory(
        32 * (room + shape[0] * shape[1]),
        f"NaiveBayes, with a kernel density for each of {shape[0]:,} classes and {shape[1]:,} columns,",
        "Use fewer labels or columns, or no kernel density.",
    )
    bumps = Bumps(*np.zeros((2, *shape), np.int64), *np.zeros((2, *shape)), *np.zeros((2, room)))
    size = _place_bumps(bumps, group, columns, grid) + WIDTH
    return bumps._replace(centres=bumps.centres[:size].copy(), weights=bumps.weights[:size].copy())


@kernel
def _place_bumps(bumps: Bumps, group: Group, columns: Rows, grid: Precisions) -> int:
    values, distinct, rank = (
        np.empty(columns.width),
        np.empty(columns.width),
        np.empty(columns.width, np.int64),
    )
    size = WIDTH
    for column in range(len(grid.precision)):
        if group.n_values[column]:
            continue
        read_column(columns, column, values)
        n_distinct = _rank(values, grid.precision[column], distinct, rank)
        for task in range(len(group.targets)):
            first_class, end_class = group.first_class[task], group.first_class[task + 1]
            n_at_once = 1 + _WEIGHTS_AT_ONCE // max(n_distinct, 1)
            for first in range(first_class, end_class, n_at_once):
                weights = np.zeros((min(n_at_once, end_class - first), n_distinct))
                for row in grid.order:
                    k = first_class + group.targets[task, row] - first
                    if rank[row] != _UNKNOWN and 0 <= k < len(weights):
                        weights[k, rank[row]] += group.weights[row]
                        bumps.mass[first + k, column] += group.weights[row]
                for k in range(len(weights)):
                    size = _list_bumps(bumps, first + k, column, distinct, weights[k], size)
                    _choose_deviation(bumps, first + k, column, grid.precision[column])
    return size


@kernel
def _rank(values: np.ndarray, precision: float, distinct: np.ndarray, rank: np.ndarray) -> int:
    """List the distinct rounded values in ascending order, note each row's, and return their number."""
    known, n_known, n_distinct = np.empty(len(values), np.int64), 0, 0
    for row in range(len(values)):
        values[row], rank[row], known[n_known] = rounded(values[row], precision), _UNKNOWN, row
        n_known += not np.isnan(values[row])
    weka_sort(values, known[:n_known])
    for row in known[:n_known]:
        n_distinct += n_distinct == 0 or values[row] != distinct[n_distinct - 1]
        distinct[n_distinct - 1], rank[row] = values[row], n_distinct - 1
    return n_distinct


@inner_step
def _list_bumps(
    bumps: Bumps, k: int, column: int, centres: np.ndarray, weights: np.ndarray, size: int
) -> int:
    bumps.first[k, column] = size
    for position in range(len(weights)):
        bumps.centres[size], bumps.weights[size] = centres[position], weights[position]
        size += weights[position] != 0
    bumps.end[k, column] = size
    return size


@inner_step
def _choose_deviation(bumps: Bumps, k: int, column: int, precision: float) -> None:
    first, end = bumps.first[k, column], bumps.end[k, column]
    reach = bumps.centres[end - 1] - bumps.centres[first]
    deviation = reach / np.sqrt(bumps.mass[k, column]) if end > first else 0.0
    bumps.deviation[k, column] = max(deviation, precision / DEVIATIONS_IN_A_STEP)


@inner_step
def bump_heights(
    bumps: Bumps, k: int, column: int, precision: float, points: np.ndarray, heights: np.ndarray
) -> None:
    """The estimate's mean height over one step around each point: bumps above it first, then those below.

    The last lanes of `heights` are spare.
    """
    first, end = bumps.first[k, column], bumps.end[k, column]
    mass, deviation, areas = bumps.mass[k, column], bumps.deviation[k, column], heights[-WIDTH:]
    for position in range(len(points)):
        value = points[position] * precision
        if first == end:  # A class without a value has a bump on 0, whose area Weka takes for a height.
            store(areas, 0, area_of_step(spread(value), precision, deviation))
            heights[position] = areas[0]
            continue
        nearest, total, seen = _first_from(bumps.centres, first, end, value), 0.0, 0.0
        for start, stop, way in (nearest, end, 1), (nearest - 1, first - 1, -1):
            for count in range((stop - start) * way):
                bump, lane = start + count * way, count % WIDTH if way > 0 else WIDTH - 1 - count % WIDTH
                if count % WIDTH == 0:
                    store(
                        areas, 0, area_of_step(load(bumps.centres, bump - lane) - value, precision, deviation)
                    )
                total, seen = total + areas[lane] * bumps.weights[bump], seen + bumps.weights[bump]
                if areas[lane] * (mass - seen) < total * _GOOD_ENOUGH:
                    break
        heights[position] = total / (mass * precision)


@inner_step
def _first_from(ascending: np.ndarray, first: int, end: int, value: float) -> int:
    while first < end:
        middle = (first + end) // 2
        first, end = (middle + 1, end) if ascending[middle] < value else (first, middle)
    return first
