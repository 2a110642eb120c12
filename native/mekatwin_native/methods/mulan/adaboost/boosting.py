"""Weka's `AdaBoostM1` over stumps, on the expanded table of Mulan's `AdaBoostMH`."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.rows import Rows, count_rows, value_at
from mekatwin_native.core.table import Table
from mekatwin_native.java.exp_log import exp_of_one, log
from mekatwin_native.java.summing import add_up
from mekatwin_native.java.tolerance import is_zero, reaches
from mekatwin_native.methods.mulan.adaboost.stump import (
    MISSING,
    Cases,
    Orders,
    Stump,
    best_test,
    copy_order,
    line_of,
    order_before,
    start_orders,
)
from mekatwin_native.methods.mulan.adaboost.stump_screen import contending_columns


class Stumps(NamedTuple):
    """`answers[s, line]` is stump `s`'s class distribution on a line, and `votes[s]` its say."""

    columns: np.ndarray
    points: np.ndarray
    nominal: np.ndarray
    answers: np.ndarray
    votes: np.ndarray


@kernel
def boost(table: Table, Y: np.ndarray, weights: np.ndarray, n_rounds: int) -> Stumps:
    cases, label_column = _expand(table, Y, weights), table.features.width
    orders = start_orders(Y.size, label_column)
    columns, points = np.empty(n_rounds, np.int64), np.empty(n_rounds, np.float64)
    nominal, votes = np.empty(n_rounds, np.bool_), np.zeros(n_rounds, np.float64)
    answers = np.empty((n_rounds, 3, 2), np.float64)
    wrong = np.empty(Y.size, np.bool_)
    unweighted = True
    for weight in weights:
        unweighted &= weight == 1
    n_kept, only_labels_so_far = 0, unweighted
    while n_kept < n_rounds:
        stump = _best_stump(cases, orders, n_kept == 0 and unweighted, only_labels_so_far)
        columns[n_kept], points[n_kept] = stump.column, stump.point
        nominal[n_kept] = stump.column == label_column or table.n_values[stump.column] > 0
        _normalise(stump.lines, answers[n_kept])
        error = _mark_errors(cases, stump, nominal[n_kept], answers[n_kept], wrong)
        if reaches(error, 0.5) or is_zero(error):
            n_kept = max(n_kept, 1)
            break
        votes[n_kept] = log((1 - error) / error)
        _reweight(cases.weight, wrong, (1 - error) / error)
        only_labels_so_far &= stump.column == label_column
        n_kept += 1
    return Stumps(columns[:n_kept], points[:n_kept], nominal[:n_kept], answers[:n_kept], votes[:n_kept])


@step
def _expand(table: Table, Y: np.ndarray, row_weights: np.ndarray) -> Cases:
    n_rows, n_labels = Y.shape
    rows, kinds, weights = (
        np.empty(Y.size, np.uint32),
        np.empty(Y.size, np.uint32),
        np.empty(Y.size, np.float64),
    )
    for row in range(n_rows):
        for label in range(n_labels):
            case = row * n_labels + label
            rows[case], kinds[case], weights[case] = row, Y[row, label], row_weights[row]
    return Cases(table, n_labels, rows, kinds, weights)


@step
def _best_stump(cases: Cases, orders: Orders, first_round: bool, only_labels_so_far: bool) -> Stump:
    """The first column of lowest entropy. Weka's order of the cases is worked out only where it matters."""
    columns = contending_columns(cases)
    best = best_test(cases, columns[0], copy_order(orders.before[0]))
    # Equal weights add up alike in any order: all are equal at first, and a label's until a feature is used.
    any_order = first_round or (only_labels_so_far and columns[0] == cases.table.features.width)
    if len(columns) == 1 and (any_order or not best.has_close_rival):
        return best
    for place in range(len(columns)):
        order = copy_order(orders.before[0]) if any_order else order_before(cases, orders, columns[place])
        stump = best_test(cases, columns[place], order)
        if place == 0 or stump.entropy < best.entropy:
            best = stump
    return best


@inner_step
def _normalise(lines: np.ndarray, answers: np.ndarray) -> None:
    """A line without weight answers as the missing line does."""
    for line in range(3):
        source = MISSING if lines[line, 0] + lines[line, 1] == 0 else line
        for kind in range(2):
            answers[line, kind] = lines[source, kind] / (lines[source, 0] + lines[source, 1])


@inner_step
def _mark_errors(cases: Cases, stump: Stump, nominal: bool, answers: np.ndarray, wrong: np.ndarray) -> float:
    """The share of the weight that a stump gets wrong."""
    features, error = cases.table.features, 0.0
    for case in range(len(wrong)):
        row = cases.row[case]
        named = stump.column == features.width
        value = float(case - row * cases.n_labels) if named else value_at(features, row, stump.column)
        line = line_of(value, stump.point, nominal)
        wrong[case] = (answers[line, 1] > answers[line, 0]) != cases.kind[case]
        error += cases.weight[case] if wrong[case] else 0.0
    return error / add_up(cases.weight)


@inner_step
def _reweight(weights: np.ndarray, wrong: np.ndarray, factor: float) -> None:
    old_total = add_up(weights)
    for case in range(len(weights)):
        weights[case] *= factor if wrong[case] else 1.0
    new_total = add_up(weights)
    for case in range(len(weights)):
        weights[case] = weights[case] * old_total / new_total


@kernel
def boosted_scores(stumps: Stumps, rows: Rows, n_labels: int) -> np.ndarray:
    """Rows that take the same lines have the same scores, which are worked out once."""
    n_rows = count_rows(rows)
    twin = _first_twins(stumps, rows)
    scores = np.empty((n_rows, n_labels), np.float64)
    lines = np.empty(len(stumps.columns), np.int64)
    for row in range(n_rows):
        if twin[row] < row:
            source, copy = scores[twin[row]], scores[row]
            for label in range(n_labels):
                copy[label] = source[label]
            continue
        for label in range(n_labels):
            for index in range(len(lines)):
                column = stumps.columns[index]
                if column == rows.width or label == 0:
                    value = float(label) if column == rows.width else value_at(rows, row, column)
                    lines[index] = line_of(value, stumps.points[index], stumps.nominal[index])
            scores[row, label] = _probability(stumps, lines)
    return scores


@step
def _first_twins(stumps: Stumps, rows: Rows) -> np.ndarray:
    """For each row, the first row that takes the same line in every stump."""
    n_rows = count_rows(rows)
    twin, first_on_line = np.zeros(n_rows, np.int64), np.empty(3 * n_rows, np.int64)
    for index in range(len(stumps.columns)):
        if stumps.columns[index] == rows.width:
            continue
        first_on_line[:] = -1
        for row in range(n_rows):
            value = value_at(rows, row, stumps.columns[index])
            group = 3 * twin[row] + line_of(value, stumps.points[index], stumps.nominal[index])
            if first_on_line[group] < 0:
                first_on_line[group] = row
            twin[row] = first_on_line[group]
    return twin


@inner_step
def _probability(stumps: Stumps, lines: np.ndarray) -> float:
    """A lone stump gives its frequencies; several give the softmax of their votes."""
    if len(lines) == 1:
        return stumps.answers[0, lines[0], 1]
    no = yes = 0.0
    for index in range(len(lines)):
        if stumps.answers[index, lines[index], 1] > stumps.answers[index, lines[index], 0]:
            yes += stumps.votes[index]
        else:
            no += stumps.votes[index]
    lesser = exp_of_one(-abs(yes - no))
    return (1.0 if yes > no else lesser) / (1.0 + lesser)
