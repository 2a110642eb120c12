"""Weka's `DecisionStump` on the table that AdaBoost.MH expands: case `row * n_labels + label` for each pair.

Under boosting, tests often tie mathematically, and rounding picks the winner. A quick pass finds the
columns that could win; where more than one answer is left, Weka's sums are replayed in Weka's order.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.table import MISSING_SORTS_AS, Table, cell
from mekatwin_native.java.entropy import entropy_given_line
from mekatwin_native.java.sorting import weka_sort

INSIDE, OUTSIDE, MISSING = range(3)
# Entropies this close, or class weights this close in relation, may swap places with the order of a sum.
NEAR_TIE = 1e-9
_MOST_STORED_PLACES = 1 << 22


class Cases(NamedTuple):
    """The expanded table. Column `table.features.width` names the label."""

    table: Table
    n_labels: int
    row: np.ndarray
    kind: np.ndarray
    weight: np.ndarray


class Stump(NamedTuple):
    """`lines` holds the class weights inside the test, outside it and missing."""

    entropy: float
    column: int
    point: float
    lines: np.ndarray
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
def order_before(cases: Cases, orders: Orders, column: int) -> np.ndarray:
    stored = min(column // orders.stride, orders.n_known[0] - 1)
    order, keys = copy_order(orders.before[stored]), np.empty(len(cases.row), np.float64)
    for earlier in range(stored * orders.stride, column):
        if cases.table.n_values[earlier] == 0:
            _fill_values(cases, earlier, keys)
            weka_sort(keys, order)
        if earlier + 1 == orders.n_known[0] * orders.stride:
            for place in range(len(order)):
                orders.before[orders.n_known[0], place] = order[place]
            orders.n_known[0] += 1
    return order


@step
def copy_order(order: np.ndarray) -> np.ndarray:
    copy = np.empty(len(order), np.int32)
    for place in range(len(order)):
        copy[place] = order[place]
    return copy


@step
def best_test(cases: Cases, column: int, order: np.ndarray) -> Stump:
    """A column's best test, for cases that it finds in `order`; a numeric column sorts that."""
    values = np.empty(len(order), np.float64)
    _fill_values(cases, column, values)
    n_values = cases.n_labels if column == cases.table.features.width else cases.table.n_values[column]
    # Weights by declared value, or all together for a numeric column; then those without a value.
    counts = np.zeros((max(n_values, 1) + 1, 2), np.float64)
    n_known = 0
    for case in order:
        known = values[case] != MISSING_SORTS_AS
        counts[(int(values[case]) if n_values else 0) if known else -1, cases.kind[case]] += cases.weight[
            case
        ]
        n_known += known
    totals, lines, best_lines = (
        np.zeros(2, np.float64),
        np.zeros((3, 2), np.float64),
        np.zeros((3, 2), np.float64),
    )
    for kind in range(2):
        for value in range(len(counts) - 1):
            totals[kind] += counts[value, kind]
        lines[OUTSIDE, kind], lines[MISSING, kind] = totals[kind], counts[-1, kind]

    best, runner_up, point = np.inf, np.inf, 0.0
    if not n_values:
        weka_sort(values, order)
    for test in range(n_values if n_values else n_known - 1):
        if n_values:
            for kind in range(2):
                lines[INSIDE, kind], lines[OUTSIDE, kind] = (
                    counts[test, kind],
                    totals[kind] - counts[test, kind],
                )
            at = float(test)
        else:
            case, following = order[test], order[test + 1]
            lines[INSIDE, cases.kind[case]] += cases.weight[case]
            lines[OUTSIDE, cases.kind[case]] -= cases.weight[case]
            if values[case] == values[following]:
                continue
            at = (values[case] + values[following]) / 2
        found = entropy_given_line(lines)
        runner_up = min(runner_up, max(found, best))
        if found < best:
            best, point = found, at
            for index in range(6):
                best_lines[index // 2, index % 2] = lines[index // 2, index % 2]
    if n_known == len(order):
        best_lines[MISSING, 0], best_lines[MISSING, 1] = totals[0], totals[1]
    return Stump(best, column, point, best_lines, runner_up - best < NEAR_TIE or _has_even_line(best_lines))


@inner_step
def line_of(value: float, point: float, nominal: bool) -> int:
    if np.isnan(value):
        return MISSING
    return INSIDE if (value == point if nominal else value <= point) else OUTSIDE


@inner_step
def _has_even_line(lines: np.ndarray) -> bool:
    total = lines[INSIDE, 0] + lines[INSIDE, 1] + lines[OUTSIDE, 0] + lines[OUTSIDE, 1]
    even = False
    for line in range(3):
        even |= abs(lines[line, 0] - lines[line, 1]) <= NEAR_TIE * total
    return even


@inner_step
def _fill_values(cases: Cases, column: int, values: np.ndarray) -> None:
    names_label = column == cases.table.features.width
    for row in range(len(values) // cases.n_labels):
        value = 0.0 if names_label else cell(cases.table, row, column)
        value = MISSING_SORTS_AS if np.isnan(value) else value
        of_row = values[row * cases.n_labels : (row + 1) * cases.n_labels]
        for label in range(len(of_row)):
            of_row[label] = label if names_label else value
