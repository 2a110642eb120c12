"""Growing a J48 tree (`weka.classifiers.trees.j48.ClassifierTree`).

Like Weka, it sorts each node's rows by every numeric column in turn, and adds them up as they then lie.
"""

import numpy as np

from mekatwin_native.compiling import step
from mekatwin_native.core.table import MISSING_SORTS_AS, Table, cell, column_at, largest_value_up_to
from mekatwin_native.learners.j48.branching import LEAF
from mekatwin_native.learners.j48.choice import OFFER, choose, is_worth_splitting, many_valued_from, note
from mekatwin_native.learners.j48.old_thresholds import old_threshold
from mekatwin_native.learners.j48.ordered.candidates import assess
from mekatwin_native.learners.j48.ordered.node import (
    Node,
    Problem,
    Sample,
    divide,
    new_leaf,
    part_of,
    set_test,
    take_counts,
)
from mekatwin_native.weka.sorting import weka_sort


@step
def grow(problem: Problem, nodes: list[Node], all_rows: np.ndarray) -> None:
    """Append the unpruned tree under a root, each node after its parent."""
    table, columns, options = problem.table, _visible_columns(problem), problem.options
    n_values, width = table.n_values, table.features.width
    many_valued, index = many_valued_from(n_values, problem.visible, len(all_rows)), 0
    while index < len(nodes):
        node, unsorted = nodes[index], nodes[index].sample
        index += 1
        if not is_worth_splitting(node.weight, node.majority, options.min_leaf):
            continue
        offers = _offer_columns(problem, node, columns)
        winner, threshold = choose(
            offers, len(offers), len(offers), n_values, many_valued, width, table.n_leading
        )
        if winner == LEAF:
            continue
        cut = threshold
        if options.old_thresholds and not n_values[winner]:
            threshold, _ = old_threshold(table, winner, cut, all_rows)
            if not _has_value_up_to(table, winner, threshold, unsorted):  # Java would split for ever.
                threshold = cut
        elif not (n_values[winner] or options.midpoints):
            threshold = largest_value_up_to(table, winner, threshold, problem.drawn)
        set_test(node, winner, n_values[winner], threshold, len(nodes))
        division = divide(table, node, node.sample, _as_seen_by(table, unsorted, columns, winner), True, cut)
        take_counts(problem, node, division)
        for branch in range(node.n_children):
            nodes.append(new_leaf(problem, part_of(division, branch)))
            nodes[-1].branch_weight = division.branch_weights[branch]


@step
def _has_value_up_to(table: Table, column: int, limit: float, sample: Sample) -> bool:
    found = False
    for row in sample.rows:
        found |= cell(table, row, column) <= limit
    return found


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
        n_offers = note(offers, n_offers, column, assess(problem, column, by_value, node.weight))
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
