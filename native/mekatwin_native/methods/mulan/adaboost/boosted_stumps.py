"""Weka's `AdaBoostM1` over stumps, on the expanded table of Mulan's `AdaBoostMH`."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.rows import Rows, count_rows, value_at
from mekatwin_native.core.table import SortedTable
from mekatwin_native.methods.mulan.adaboost.stump import (
    Expanded,
    Orders,
    Stump,
    order_before,
    start_orders,
    stump_on,
)
from mekatwin_native.methods.mulan.adaboost.stump_screen import contending_columns
from mekatwin_native.weka.boosting import ends_boosting, exponentiate, reweight, weighted_error
from mekatwin_native.weka.stump import branch_taken, normalise


class BoostedStumps(NamedTuple):
    """`answers[s, b]` is the class distribution of stump `s` in branch `b`, and `votes[s]` its weight."""

    columns: np.ndarray
    points: np.ndarray
    nominal: np.ndarray
    answers: np.ndarray
    votes: np.ndarray


@kernel
def boost(table: SortedTable, Y: np.ndarray, weights: np.ndarray, n_rounds: int) -> BoostedStumps:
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
        normalise(stump.by_branch, answers[n_kept])
        _mark_errors(cases, stump, nominal[n_kept], answers[n_kept], wrong)
        error = weighted_error(cases.weight, wrong)
        if ends_boosting(error):
            n_kept = max(n_kept, 1)
            break
        votes[n_kept] = reweight(cases.weight, wrong, error)
        only_labels_so_far &= stump.column == label_column
        n_kept += 1
    return BoostedStumps(
        columns[:n_kept], points[:n_kept], nominal[:n_kept], answers[:n_kept], votes[:n_kept]
    )


@step
def _expand(table: SortedTable, Y: np.ndarray, row_weights: np.ndarray) -> Expanded:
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
    return Expanded(table, n_labels, rows, kinds, weights)


@step
def _best_stump(cases: Expanded, orders: Orders, first_round: bool, only_labels_so_far: bool) -> Stump:
    """The first column of lowest entropy. Weka's order of the cases is worked out only where it matters."""
    columns = contending_columns(cases)
    best = stump_on(cases, columns[0], orders.before[0])
    # Equal weights add up alike in any order: all are equal at first, and a label's until a feature is used.
    any_order = first_round or (only_labels_so_far and columns[0] == cases.table.features.width)
    if len(columns) == 1 and (any_order or not best.has_close_rival):
        return best
    for position in range(len(columns)):
        order = orders.before[0] if any_order else order_before(cases, orders, columns[position])
        stump = stump_on(cases, columns[position], order)
        if position == 0 or stump.entropy < best.entropy:
            best = stump
    return best


@inner_step
def _mark_errors(
    cases: Expanded, stump: Stump, nominal: bool, answers: np.ndarray, wrong: np.ndarray
) -> None:
    features = cases.table.features
    for case in range(len(wrong)):
        row = cases.row[case]
        named = stump.column == features.width
        value = float(case - row * cases.n_labels) if named else value_at(features, row, stump.column)
        branch = branch_taken(value, stump.point, nominal)
        wrong[case] = (answers[branch, 1] > answers[branch, 0]) != cases.kind[case]


@kernel
def boosted_scores(stumps: BoostedStumps, rows: Rows, n_labels: int) -> np.ndarray:
    """Rows that take the same branches have the same scores, which are computed once."""
    n_rows = count_rows(rows)
    twin = _first_twins(stumps, rows)
    scores = np.empty((n_rows, n_labels), np.float64)
    branches, votes = np.empty(len(stumps.columns), np.int64), np.empty(2, np.float64)
    for row in range(n_rows):
        if twin[row] < row:
            source, copy = scores[twin[row]], scores[row]
            for label in range(n_labels):
                copy[label] = source[label]
            continue
        for label in range(n_labels):
            for index in range(len(branches)):
                column = stumps.columns[index]
                if column == rows.width or label == 0:
                    value = float(label) if column == rows.width else value_at(rows, row, column)
                    branches[index] = branch_taken(value, stumps.points[index], stumps.nominal[index])
            scores[row, label] = _probability(stumps, branches, votes)
    return scores


@step
def _first_twins(stumps: BoostedStumps, rows: Rows) -> np.ndarray:
    """For each row, the first row that takes the same branch in every stump."""
    n_rows = count_rows(rows)
    twin, first_in_branch = np.zeros(n_rows, np.int64), np.empty(3 * n_rows, np.int64)
    for index in range(len(stumps.columns)):
        if stumps.columns[index] == rows.width:
            continue
        first_in_branch[:] = -1
        for row in range(n_rows):
            value = value_at(rows, row, stumps.columns[index])
            group = 3 * twin[row] + branch_taken(value, stumps.points[index], stumps.nominal[index])
            if first_in_branch[group] < 0:
                first_in_branch[group] = row
            twin[row] = first_in_branch[group]
    return twin


@inner_step
def _probability(stumps: BoostedStumps, branches: np.ndarray, votes: np.ndarray) -> float:
    """A lone stump gives its frequencies; several give the softmax of their votes, summed in `votes`."""
    if len(branches) == 1:
        return stumps.answers[0, branches[0], 1]
    votes[0] = votes[1] = 0.0
    for index in range(len(branches)):
        shares = stumps.answers[index, branches[index]]
        votes[int(shares[1] > shares[0])] += stumps.votes[index]
    exponentiate(votes)
    return votes[1] / (votes[0] + votes[1])
