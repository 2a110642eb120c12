"""Reading the training rows one column at a time, in Weka's order of columns."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.rows import Rows, value_at
from mekatwin_native.core.store import Store
from mekatwin_native.core.table import column_at
from mekatwin_native.core.views import Extras, Samples
from mekatwin_native.learners.trees.grown import branch_of
from mekatwin_native.weka.cuts import Cases


class Source(NamedTuple):
    features: Rows
    extras: Extras
    n_values: np.ndarray
    """Each column's number of declared values, in the learner's order; 0 for a numeric one."""


def source_of(store: Store, extras: Extras) -> Source:
    n_values = np.concatenate(
        [extras.n_values[: extras.n_leading], store.n_values, extras.n_values[extras.n_leading :]]
    )
    return Source(store.rows, extras, n_values)


@step
def cases_of(samples: Samples, sample: int, target: np.ndarray) -> Cases:
    rows = samples.rows[samples.start[sample] : samples.start[sample + 1]]
    kinds = np.empty(len(rows), np.uint32)
    for case in range(len(rows)):
        kinds[case] = target[rows[case]]
    return Cases(rows, kinds, samples.weights[samples.start[sample] : samples.start[sample + 1]])


@step
def positions(count: int) -> np.ndarray:
    order = np.empty(count, np.uint32)
    for case in range(count):
        order[case] = case
    return order


@step
def read_values(source: Source, position: int, rows: np.ndarray) -> np.ndarray:
    values, width = np.empty(len(rows), np.float64), source.features.width
    column = column_at(position, width, source.extras.n_leading)
    for case in range(len(rows)):
        if column < width:
            values[case] = value_at(source.features, rows[case], column)
        else:
            values[case] = source.extras.values[column - width, rows[case]]
    return values


@inner_step
def count_classes(cases: Cases, weights: np.ndarray) -> None:
    weights[:] = 0.0
    for case in range(len(cases.rows)):
        weights[cases.kinds[case]] += cases.weights[case]


@step
def cases_in_branch(
    cases: Cases,
    order: np.ndarray,
    values: np.ndarray,
    point: float,
    n_values: int,
    branch: int,
    share: float,
) -> tuple[Cases, np.ndarray]:
    """The cases that take a branch, in this order, and their old indices.

    A case with a missing value takes it with `share` of its weight.
    """
    taken, count = np.empty(len(order), np.uint32), 0
    for case in order:
        taken[count] = case
        count += share > 0 if np.isnan(values[case]) else branch_of(values[case], point, n_values) == branch
    part = Cases(np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count, np.float64))
    for index in range(count):
        case = taken[index]
        part.rows[index], part.kinds[index] = cases.rows[case], cases.kinds[case]
        part.weights[index] = cases.weights[case] * (share if np.isnan(values[case]) else 1.0)
    return part, taken[:count]
