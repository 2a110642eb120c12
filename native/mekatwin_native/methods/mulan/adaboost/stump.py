"""Weka's `DecisionStump` on the table that AdaBoost.MH expands: case `row * n_labels + label` for each pair.

Under boosting, tests often tie mathematically, and rounding picks the winner. A quick pass finds the
columns that could win; where more than one answer is left, Weka's sums are replayed in Weka's order.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.table import MISSING_SORTS_AS, SortedTable, cell
from mekatwin_native.weka.cuts import LEFT, RIGHT, Cases, sort_by_value
from mekatwin_native.weka.sorting import weka_sort
from mekatwin_native.weka.stump import best_test

# Entropies this close, or class weights relatively this close, may compare differently in another sum.
NEAR_TIE = 1e-9
_MOST_STORED_PLACES = 1 << 22


class Expanded(NamedTuple):
    """The expanded table. Column `table.features.width` names the label."""

    table: SortedTable
    n_labels: int
    row: np.ndarray
    kind: np.ndarray
    weight: np.ndarray


class Stump(NamedTuple):
    """`by_branch` has the class weights of the rows that pass the test, fail it, or lack the value."""

    entropy: float
    column: int
    point: float
    by_branch: np.ndarray
    has_close_rival: bool


class Orders(NamedTuple):
    """Each numeric column sorts the cases from the order that the last one left, whatever their weights.

    `before[i]` is the order in which column `i * stride` finds them; the first `n_known[0]` are worked out.
    """

    before: np.ndarray
    stride: int
    n_known: np.ndarray


@step
def start_orders(n_cases: int, n_features: int) -> Orders:
    stride = 1 + n_cases * n_features // _MOST_STORED_PLACES
    before = np.empty((n_features // stride + 1, n_cases), np.int32)
    for case in range(n_cases):
        before[0, case] = case
    n_known = np.zeros(1, np.int64)
    n_known[0] = 1
    return Orders(before, stride, n_known)


@step
def order_before(cases: Expanded, orders: Orders, column: int) -> np.ndarray:
    stored = min(column // orders.stride, orders.n_known[0] - 1)
    order, keys = copy_order(orders.before[stored]), np.empty(len(cases.row), np.float64)
    for earlier in range(stored * orders.stride, column):
        if cases.table.n_values[earlier] == 0:
            _fill_values(cases, earlier, MISSING_SORTS_AS, keys)
            weka_sort(keys, order)
        if earlier + 1 == orders.n_known[0] * orders.stride:
            for position in range(len(order)):
                orders.before[orders.n_known[0], position] = order[position]
            orders.n_known[0] += 1
    return order


@step
def copy_order(order: np.ndarray) -> np.ndarray:
    copy = np.empty(len(order), np.int32)
    for position in range(len(order)):
        copy[position] = order[position]
    return copy


@step
def stump_on(cases: Expanded, column: int, found: np.ndarray) -> Stump:
    """A column's best stump, for cases that come in the order `found`."""
    values, by_branch = np.empty(len(found), np.float64), np.zeros((3, 2), np.float64)
    _fill_values(cases, column, np.nan, values)
    n_values = cases.n_labels if column == cases.table.features.width else cases.table.n_values[column]
    order = found if n_values else copy_order(found)
    if not n_values:
        sort_by_value(values, order)
    plain = Cases(cases.row, cases.kind, cases.weight)
    entropy, point, runner_up = best_test(values, n_values, plain, found, order, by_branch, np.inf)
    return Stump(
        entropy, column, point, by_branch, runner_up - entropy < NEAR_TIE or _has_even_branch(by_branch)
    )


@inner_step
def _has_even_branch(by_branch: np.ndarray) -> bool:
    total = by_branch[LEFT, 0] + by_branch[LEFT, 1] + by_branch[RIGHT, 0] + by_branch[RIGHT, 1]
    even = False
    for branch in range(3):
        even |= abs(by_branch[branch, 0] - by_branch[branch, 1]) <= NEAR_TIE * total
    return even


@inner_step
def _fill_values(cases: Expanded, column: int, if_missing: float, values: np.ndarray) -> None:
    names_label = column == cases.table.features.width
    for row in range(len(values) // cases.n_labels):
        value = 0.0 if names_label else cell(cases.table, row, column)
        value = if_missing if np.isnan(value) else value
        of_row = values[row * cases.n_labels : (row + 1) * cases.n_labels]
        for label in range(len(of_row)):
            of_row[label] = label if names_label else value
