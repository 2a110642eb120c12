"""The arithmetic of Weka's `DecisionStump`: the best test on one column, and the class shares that it gives.

`by_branch` has a row of class weights for each branch: `LEFT` for the rows that pass the test, `RIGHT` for
those that fail it, and `MISSING` for those without a value.
"""

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.java.summing import add_up
from mekatwin_native.weka.cuts import LEFT, NO_CUT, RIGHT, Cases, best_cut
from mekatwin_native.weka.entropy import entropy_given_branch

MISSING = 2


@step
def best_test(
    values: np.ndarray,
    n_values: int,
    cases: Cases,
    found: np.ndarray,
    order: np.ndarray,
    by_branch: np.ndarray,
    to_beat: float,
) -> tuple[float, float, float]:
    """Return a column's lowest entropy, the point of that test, and the second lowest entropy.

    `n_values` is 0 for a numeric column, whose cases `order` lists by value. The totals are added up in the
    order `found`, which the cases had before that sort. `by_branch` comes as zeros, and gets the test's
    weights. `to_beat` is as for `best_cut`.
    """
    counts, n_known = np.zeros((max(n_values, 1), by_branch.shape[1]), np.float64), 0
    for case in found:
        if np.isnan(values[case]):
            by_branch[MISSING, cases.kinds[case]] += cases.weights[case]
        else:
            counts[int(values[case]) if n_values else 0, cases.kinds[case]] += cases.weights[case]
            n_known += 1
    known = np.empty(by_branch.shape[1], np.float64)
    for kind in range(len(known)):
        by_branch[RIGHT, kind] = known[kind] = add_up(counts[:, kind])

    lowest, runner_up, point = np.inf, np.inf, 0.0
    if n_values:
        for value in range(n_values):
            _set_apart(counts[value], known, by_branch)
            entropy = entropy_given_branch(by_branch)
            runner_up = min(runner_up, max(entropy, lowest))
            if entropy < lowest:
                lowest, point = entropy, float(value)
        _set_apart(counts[int(point)], known, by_branch)
    else:
        lowest, cut, runner_up = best_cut(values, cases, order[:n_known], by_branch, 0.0, to_beat)
        if cut != NO_CUT:
            point = (values[order[cut - 1]] + values[order[cut]]) / 2
    for kind in range(len(known) if n_known == len(found) else 0):
        by_branch[MISSING, kind] = known[kind]
    return lowest, point, runner_up


@inner_step
def _set_apart(inside: np.ndarray, known: np.ndarray, by_branch: np.ndarray) -> None:
    for kind in range(len(known)):
        by_branch[LEFT, kind], by_branch[RIGHT, kind] = inside[kind], known[kind] - inside[kind]


@inner_step
def normalise(by_branch: np.ndarray, shares: np.ndarray) -> None:
    """A branch without weight gets the shares of the `MISSING` one. If that has none either, Java throws."""
    for branch in range(3):
        source = by_branch[branch] if add_up(by_branch[branch]) != 0 else by_branch[MISSING]
        total = add_up(source)
        for kind in range(len(source)):
            shares[branch, kind] = source[kind] / total if total != 0 else 1 / len(source)


@inner_step
def branch_taken(value: float, point: float, is_nominal: bool) -> int:
    """The branch that a value takes."""
    if np.isnan(value):
        return MISSING
    return LEFT if (value == point if is_nominal else value <= point) else RIGHT
