"""The quick pass of a boosting round: the columns whose best stump could be the best of all."""

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.methods.mulan.adaboost.stump import NEAR_TIE, Expanded
from mekatwin_native.weka.cuts import LEFT, RIGHT
from mekatwin_native.weka.entropy import LN_2, entropy_given_branch
from mekatwin_native.weka.stump import MISSING

# Far more than the rounding error of the bound on a test's gain.
_SLACK = 1e-6


@step
def contending_columns(cases: Expanded) -> np.ndarray:
    """The columns that could win, ascending.

    A row's cases share its features, so their weights are summed.
    """
    entries, n_values, width = cases.table.sorted, cases.table.n_values, cases.table.features.width
    by_row = np.zeros((len(cases.row) // cases.n_labels, 2), np.float64)
    by_label, totals = np.zeros((cases.n_labels, 2), np.float64), np.zeros(2, np.float64)
    for case in range(len(cases.row)):
        row, kind, weight = cases.row[case], cases.kind[case], cases.weight[case]
        by_row[row, kind] += weight
        by_label[case - row * cases.n_labels, kind] += weight
        totals[kind] += weight

    by_branch = np.zeros((3, 2), np.float64)
    lowest = np.empty(width + 1, np.float64)
    # A constant nominal column still offers a test, which tells nothing.
    uninformed = _entropy_with_inside(by_branch, totals, 0.0, 0.0, 0.0)
    for column in range(width):
        lowest[column] = uninformed if n_values[column] else np.inf
    best = np.inf
    for label in range(cases.n_labels):
        best = min(best, _entropy_with_inside(by_branch, totals, by_label[label, 0], by_label[label, 1], 0.0))
    lowest[width] = best
    for position in range(len(entries.columns)):
        column, first, end = entries.columns[position], entries.start[position], entries.start[position + 1]
        rows, values, needed = entries.rows[first:end], entries.values[first:end], uninformed - best - _SLACK
        lowest[column] = _lowest_entropy(
            rows, values, n_values[column] > 0, by_row, totals, by_branch, needed
        )
        best = min(best, lowest[column])

    columns, count = np.empty(width + 1, np.int64), 0
    for column in range(width + 1):
        columns[count] = column
        count += lowest[column] < best + NEAR_TIE
    return columns[:count]


@inner_step
def _lowest_entropy(
    rows: np.ndarray,
    values: np.ndarray,
    nominal: bool,
    by_row: np.ndarray,
    totals: np.ndarray,
    by_branch: np.ndarray,
    needed: float,
) -> float:
    """The lowest entropy of a column's tests.

    It is symmetric, so `inside` is the side without omitted zeros.
    """
    n_known = len(rows)
    by_branch[MISSING, 0] = by_branch[MISSING, 1] = 0.0
    while n_known and np.isnan(values[n_known - 1]):
        n_known -= 1
        by_branch[MISSING, 0] += by_row[rows[n_known], 0]
        by_branch[MISSING, 1] += by_row[rows[n_known], 1]
    has_zeros = len(rows) < len(by_row)
    needed = needed if n_known == len(rows) else 0.0

    lowest, no, yes, passed = np.inf, 0.0, 0.0, 0
    while passed < n_known and (nominal or not has_zeros or values[passed] < 0):
        no, yes = no + by_row[rows[passed], 0], yes + by_row[rows[passed], 1]
        passed += 1
        if values[passed - 1] < values[passed] if passed < n_known else nominal or has_zeros:
            lowest = min(lowest, _entropy_with_inside(by_branch, totals, no, yes, needed))
            if nominal:
                no = yes = 0.0
    no = yes = 0.0
    for index in range(n_known - 1, -1 if nominal else passed - 1, -1):
        no, yes = no + by_row[rows[index], 0], yes + by_row[rows[index], 1]
        if not nominal and (index == passed or values[index - 1] < values[index]):
            lowest = min(lowest, _entropy_with_inside(by_branch, totals, no, yes, needed))
    if nominal:  # Code 0 against the others.
        lowest = min(lowest, _entropy_with_inside(by_branch, totals, no, yes, needed))
    return lowest


@inner_step
def _entropy_with_inside(
    by_branch: np.ndarray, totals: np.ndarray, no: float, yes: float, needed: float
) -> float:
    """A test's entropy, or infinity if χ², which bounds the gain in nats, rules out the `needed` bits."""
    inside, total = no + yes, totals[0] + totals[1]
    imbalance = yes * totals[0] - no * totals[1]
    if (
        needed > 0
        and imbalance * imbalance < needed * LN_2 * inside * (total - inside) * totals[0] * totals[1]
    ):
        return np.inf
    by_branch[LEFT, 0], by_branch[RIGHT, 0] = no, totals[0] - by_branch[MISSING, 0] - no
    by_branch[LEFT, 1], by_branch[RIGHT, 1] = yes, totals[1] - by_branch[MISSING, 1] - yes
    return entropy_given_branch(by_branch)
