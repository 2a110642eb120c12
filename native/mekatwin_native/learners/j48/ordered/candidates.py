"""A column's candidate split, from a node's rows sorted by that column, with missing values last."""

import numpy as np

from mekatwin_native.compiling import step
from mekatwin_native.core.table import cell
from mekatwin_native.learners.j48.branching import J48Options
from mekatwin_native.learners.j48.gain import (
    SMALLEST_GAP,
    CandidateSplit,
    Totals,
    best_cut,
    gain_ratio,
    halfway,
    minimum_side,
    nominal_candidate,
    x_log_x,
)
from mekatwin_native.learners.j48.ordered.node import Sample, TreeTask
from mekatwin_native.weka.tolerance import exceeds, reaches


@step
def assess(task: TreeTask, column: int, by_value: Sample, node_weight: float) -> CandidateSplit:
    """Rows are identified by position from here on, since two copies of one row may differ in weight."""
    options, n_classes, (rows, weights) = task.options, task.n_classes, by_value
    values, kinds = np.empty(len(rows), np.float64), np.empty(len(rows), np.int32)
    positions, by_class = np.empty(len(rows), np.uint32), np.zeros(3 * n_classes, np.float64)
    n_known, weight = 0, 0.0
    for index in range(len(rows)):
        positions[index], kinds[index] = index, task.target[rows[index]]
        values[index] = cell(task.table, rows[index], column)
        if not np.isnan(values[index]):
            by_class[kinds[index]] += weights[index]
            n_known, weight = n_known + 1, weight + weights[index]
    disorder = x_log_x(weight)
    for kind in range(n_classes):
        disorder -= x_log_x(by_class[kind])
    node_phi = x_log_x(node_weight) - x_log_x(node_weight - weight)
    totals, known = Totals(weight, x_log_x(weight), disorder, node_weight, node_phi), values[:n_known]

    if task.table.n_values[column] == 0:
        minimum = minimum_side(weight, n_known, n_classes, options.min_leaf)
        return _numeric_candidate(known, kinds, weights, by_class[:n_classes], totals, minimum, options)
    if options.binary_splits:
        return _code_against_rest(positions, known, kinds, weights, by_class, totals, options.min_leaf)
    return nominal_candidate(
        positions[:n_known], known, kinds, weights, by_class, known, totals, options.min_leaf
    )


@step
def _numeric_candidate(
    values: np.ndarray,
    kinds: np.ndarray,
    weights: np.ndarray,
    class_weights: np.ndarray,
    totals: Totals,
    minimum: float,
    options: J48Options,
) -> CandidateSplit:
    n_cuts = max(len(values) - 1, 0)
    cuts, branch_phi = np.empty(n_cuts, np.float64), np.empty(n_cuts, np.float64)
    left, class_phi = np.zeros(len(class_weights), np.float64), totals.phi - totals.disorder
    side, lowest, n_admissible = 0.0, np.inf, 0
    for index in range(n_cuts):
        kind = kinds[index]
        class_phi -= x_log_x(left[kind]) + x_log_x(class_weights[kind] - left[kind])
        left[kind] += weights[index]
        class_phi += x_log_x(left[kind]) + x_log_x(class_weights[kind] - left[kind])
        side += weights[index]
        cuts[index] = np.inf
        if values[index] + SMALLEST_GAP < values[index + 1] and reaches(
            min(side, totals.weight - side), minimum
        ):
            branch_phi[index] = x_log_x(side) + x_log_x(totals.weight - side)
            cuts[index] = branch_phi[index] - class_phi
            lowest, n_admissible = min(lowest, cuts[index]), n_admissible + 1
    cost = np.log(n_admissible) if options.mdl_correction else 0.0
    if n_admissible == 0 or totals.disorder - lowest <= cost:
        return CandidateSplit(-1.0, 0.0, 0.0)
    best, gain = best_cut(cuts, lowest, cost, totals)
    return CandidateSplit(
        gain, gain_ratio(totals, gain, branch_phi[best]), halfway(values[best], values[best + 1])
    )


@step
def _code_against_rest(
    positions: np.ndarray,
    codes: np.ndarray,
    kinds: np.ndarray,
    weights: np.ndarray,
    by_class: np.ndarray,
    totals: Totals,
    min_leaf: int,
) -> CandidateSplit:
    """The code of highest gain ratio (`BinC45Split`). A code that gains nothing is still a candidate."""
    best, first = CandidateSplit(-1.0, 0.0, 0.0), 0
    for end in range(1, len(codes) + 1):
        if end < len(codes) and codes[end] == codes[first]:
            continue
        own = nominal_candidate(
            positions[first:end], codes[first:end], kinds, weights, by_class, codes, totals, min_leaf
        )
        if own.gain >= 0 and (codes[first] == 0 or exceeds(own.ratio, best.ratio)):
            best = CandidateSplit(own.gain, own.ratio, codes[first])
        elif own.gain >= 0 and best.gain < 0:
            best = CandidateSplit(0.0, 0.0, 0.0)
        first = end
    return best
