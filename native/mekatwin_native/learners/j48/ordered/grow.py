"""Growing a J48 tree (`weka.classifiers.trees.j48.ClassifierTree`).

Like Weka, it sorts each node's rows by every numeric column in turn, and sums them in that order.
"""

import numpy as np

from mekatwin_native.compiling import step
from mekatwin_native.core.table import MISSING_SORTS_AS, SortedTable, cell, column_at, largest_value_up_to
from mekatwin_native.learners.j48.branching import LEAF
from mekatwin_native.learners.j48.choice import OFFER, choose, is_worth_splitting, many_valued_from, note
from mekatwin_native.learners.j48.old_thresholds import old_threshold
from mekatwin_native.learners.j48.ordered.candidates import assess
from mekatwin_native.learners.j48.ordered.node import (
    J48Node,
    Sample,
    TreeTask,
    divide,
    new_leaf,
    part_of,
    set_test,
    take_counts,
)
from mekatwin_native.weka.sorting import weka_sort


@step
def grow(task: TreeTask, nodes: list[J48Node], all_rows: np.ndarray) -> None:
    """Append the unpruned tree under a root, each node after its parent."""
    table, columns, options = task.table, _visible_columns(task), task.options
    n_values, width = table.n_values, table.features.width
    many_valued, index = many_valued_from(n_values, task.visible, len(all_rows)), 0
    while index < len(nodes):
        node, unsorted = nodes[index], nodes[index].sample
        index += 1
        if not is_worth_splitting(node.weight, node.majority, options.min_leaf):
            continue
        offers = _offer_columns(task, node, columns)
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
            threshold = largest_value_up_to(table, winner, threshold, task.drawn)
        set_test(node, winner, n_values[winner], threshold, len(nodes))
        division = divide(table, node, node.sample, _as_seen_by(table, unsorted, columns, winner), True, cut)
        take_counts(task, node, division)
        for branch in range(node.n_children):
            nodes.append(new_leaf(task, part_of(division, branch)))
            nodes[-1].branch_weight = division.branch_weights[branch]


@step
def _has_value_up_to(table: SortedTable, column: int, limit: float, sample: Sample) -> bool:
    found = False
    for row in sample.rows:
        found |= cell(table, row, column) <= limit
    return found


@step
def _visible_columns(task: TreeTask) -> np.ndarray:
    """In the learner's order."""
    n_columns = len(task.visible)
    columns, count = np.empty(n_columns, np.int64), 0
    for position in range(n_columns):
        columns[count] = column_at(position, task.table.features.width, task.table.n_leading)
        count += task.visible[columns[count]]
    return columns[:count]


@step
def _offer_columns(task: TreeTask, node: J48Node, columns: np.ndarray) -> np.ndarray:
    """The columns' candidates. The node keeps its rows in the order of the last numeric one."""
    offers, n_offers = np.empty(len(columns), OFFER), 0
    for column in columns:
        by_value = _sorted_by(task.table, node.sample, column)
        if task.table.n_values[column] == 0:
            node.sample = by_value
        n_offers = note(offers, n_offers, column, assess(task, column, by_value, node.weight))
    return offers[:n_offers]


@step
def _as_seen_by(table: SortedTable, sample: Sample, columns: np.ndarray, winner: int) -> Sample:
    """The rows in the order that they had when Weka evaluated the winning column."""
    for column in columns:
        if table.n_values[column] == 0:
            sample = _sorted_by(table, sample, column)
        if column == winner:
            break
    return sample


@step
def _sorted_by(table: SortedTable, sample: Sample, column: int) -> Sample:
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
