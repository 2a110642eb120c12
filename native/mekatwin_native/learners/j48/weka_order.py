"""Growing a J48 tree where values are missing or weights fractional, so that the order of a sum matters.

Like Weka, it sorts each node's rows by every numeric column in turn, and adds them up as they then lie.
"""

import numpy as np

from mekatwin_native.compiling import step
from mekatwin_native.core.table import MISSING_SORTS_AS, Table, cell, column_at
from mekatwin_native.java.sorting import weka_sort
from mekatwin_native.java.summing import add_up
from mekatwin_native.learners.j48.choice import OFFER, choose, is_worth_splitting, many_valued_from, note
from mekatwin_native.learners.j48.gain import (
    Candidate,
    Tally,
    Terms,
    minimum_side,
    nominal_candidate,
    numeric_candidate,
    x_log_x,
)
from mekatwin_native.learners.j48.node import (
    LEAF,
    Node,
    Problem,
    Sample,
    add_class_weights,
    divide,
    new_leaf,
    part_of,
    set_test,
    take_counts,
)


@step
def grow_in_weka_order(problem: Problem, nodes: list[Node]) -> None:
    """Append the unpruned tree under a root, each node after its parent."""
    table, columns = problem.table, _visible_columns(problem)
    many_valued = many_valued_from(problem, len(nodes[0].sample.rows))
    index = 0
    while index < len(nodes):
        node, unsorted = nodes[index], nodes[index].sample
        index += 1
        if not is_worth_splitting(problem.options, node):
            continue
        offers = _offer_columns(problem, node, columns)
        winner, threshold = choose(problem, offers, len(offers), many_valued)
        if winner == LEAF:
            continue
        set_test(node, winner, table.n_values[winner], threshold, len(nodes))
        seen = _as_seen_by(table, unsorted, columns, winner)
        division = divide(table, node, node.sample, seen, table.n_values[winner] == 0)
        take_counts(problem, node, division)
        for branch in range(node.n_children):
            nodes.append(new_leaf(problem, part_of(division, branch)))
            nodes[-1].branch_weight = division.branch_weights[branch]


@step
def _visible_columns(problem: Problem) -> np.ndarray:
    """In the learner's order."""
    n_columns = len(problem.visible)
    columns, count = np.empty(n_columns, np.int64), 0
    for place in range(n_columns):
        columns[count] = column_at(place, problem.table.features.width, problem.table.n_leading)
        count += problem.visible[columns[count]]
    return columns[:count]


@step
def _offer_columns(problem: Problem, node: Node, columns: np.ndarray) -> np.ndarray:
    """The columns' candidates. The node keeps its rows in the order of the last numeric one."""
    offers, n_offers = np.empty(len(columns), OFFER), 0
    for column in columns:
        by_value = _sorted_by(problem.table, node.sample, column)
        if problem.table.n_values[column] == 0:
            node.sample = by_value
        n_offers = note(offers, n_offers, column, _assess(problem, column, by_value, node.weight))
    return offers[:n_offers]


@step
def _as_seen_by(table: Table, sample: Sample, columns: np.ndarray, winner: int) -> Sample:
    """The order in which the rows lay when the winning column had its turn."""
    for column in columns:
        if table.n_values[column] == 0:
            sample = _sorted_by(table, sample, column)
        if column == winner:
            break
    return sample


@step
def _sorted_by(table: Table, sample: Sample, column: int) -> Sample:
    size = len(sample.rows)
    keys, order = np.empty(size, np.float64), np.empty(size, np.int32)
    for index in range(size):
        value = cell(table, sample.rows[index], column)
        keys[index], order[index] = MISSING_SORTS_AS if np.isnan(value) else value, index
    weka_sort(keys, order)
    result = Sample(np.empty(size, np.uint32), np.empty(size, np.float64))
    for index in range(size):
        result.rows[index], result.weights[index] = sample.rows[order[index]], sample.weights[order[index]]
    return result


@step
def _assess(problem: Problem, column: int, by_value: Sample, weight: float) -> Candidate:
    """The tally knows a row by its position, since two copies of one row may differ in weight."""
    nominal, options = problem.table.n_values[column] > 0, problem.options
    values = np.empty(len(by_value.rows), np.float64)
    positions, kinds = np.empty(len(values), np.uint32), np.empty(len(values), np.int32)
    n_known = n_implied = 0
    for index in range(len(values)):
        positions[index], kinds[index] = index, problem.target[by_value.rows[index]]
        values[index] = cell(problem.table, by_value.rows[index], column)
        n_known += not np.isnan(values[index])
        n_implied += nominal and values[index] == 0
    known = Sample(by_value.rows[:n_known], by_value.weights[:n_known])
    counts = np.zeros((3, problem.n_classes), np.float64)
    add_class_weights(counts[0], problem.target, known)
    class_phi, known_weight = 0.0, add_up(known.weights)
    for count in counts[0]:
        class_phi += x_log_x(count)
    cuts = np.empty(n_known, np.float64)
    untabulated = Terms(cuts[:0], cuts[:0], cuts[:0], problem.table.n_values[:0])
    tally = Tally(
        kinds, by_value.weights, counts[0], counts[1], counts[2], cuts, untabulated, n_known, n_known,
        known_weight, weight, class_phi, minimum_side(known_weight, problem.n_classes, options.min_leaf),
    )  # fmt: skip
    rows, values = positions[n_implied:n_known], values[n_implied:n_known]
    if nominal:
        return nominal_candidate(tally, rows, values, options.min_leaf)
    return numeric_candidate(tally, rows, values, options.mdl_correction)
