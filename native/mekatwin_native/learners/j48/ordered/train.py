"""Training all the trees of a batch in one call."""

import numpy as np

from mekatwin_native.compiling import bulky_kernel, step
from mekatwin_native.core.table import SortedTable
from mekatwin_native.core.views import Samples
from mekatwin_native.learners.j48.branching import LEAF, J48Options
from mekatwin_native.learners.j48.draft import DRAFT, NO_ROW, LinkedRows, store
from mekatwin_native.learners.j48.forest import (
    NODE,
    FlatTasks,
    Forest,
    new_answers,
    show_columns,
    trimmed,
    with_room,
)
from mekatwin_native.learners.j48.ordered.grow import grow
from mekatwin_native.learners.j48.ordered.node import J48Node, Sample, TreeTask, new_leaf
from mekatwin_native.learners.j48.ordered.prune import collapse, prune


@bulky_kernel
def train_ordered(
    table: SortedTable, flat_tasks: FlatTasks, options: J48Options, given: Samples, of_tree: np.ndarray
) -> Forest:
    """Sample `of_tree[t]` of `given` has the rows of tree `t`, and also those whose class is missing."""
    n_trees, visible = len(flat_tasks.target), np.ones(len(table.n_values), np.bool_)
    root, stored, answers = np.zeros(n_trees + 1, np.int64), np.empty(2 * n_trees, NODE), new_answers()
    for tree in range(n_trees):
        first, end = flat_tasks.start[flat_tasks.sample[tree]], flat_tasks.start[flat_tasks.sample[tree] + 1]
        sample, drawn = (
            Sample(flat_tasks.rows[first:end], flat_tasks.weights[first:end]),
            np.zeros(flat_tasks.targets.shape[1], np.bool_),
        )
        all_rows = given.rows[given.start[of_tree[tree]] : given.start[of_tree[tree] + 1]]
        for row in all_rows:
            drawn[row] = True
        show_columns(visible, flat_tasks.features, flat_tasks.shown, flat_tasks.sample[tree], tree)
        task = TreeTask(
            table,
            flat_tasks.targets[flat_tasks.target[tree]],
            flat_tasks.n_classes[tree],
            visible,
            options,
            drawn,
        )
        nodes = [new_leaf(task, sample)]
        grow(task, nodes, all_rows)
        if options.collapse:
            collapse(nodes)
        if options.prune:
            prune(task, nodes)
        stored, (draft, cases) = with_room(stored, root[tree] + len(nodes)), _as_draft(nodes, task.target)
        count, answers = store(
            draft, len(draft), cases, task.n_classes, options.laplace, stored, answers, root[tree]
        )
        root[tree + 1] = root[tree] + count
    return Forest(root, flat_tasks.n_classes, stored[: root[n_trees]], trimmed(answers, root[n_trees]))


@step
def _as_draft(nodes: list[J48Node], target: np.ndarray) -> tuple[np.ndarray, LinkedRows]:
    """Convert the nodes for `store`. Branches share rows, so each node that predicts gets its own copies.

    Those are in Weka's order.
    """
    answering, size = np.zeros(len(nodes), np.bool_), 0
    for index, node in enumerate(nodes):
        answering[index] = node.column == LEAF
        for child in range(node.first_child, node.first_child + node.n_children):
            answering[index] |= nodes[child].empty
        size += len(node.counted.rows) * answering[index]
    draft, to = np.empty(len(nodes), DRAFT), 0
    cases = LinkedRows(np.empty(size, np.int32), np.empty(size, np.float64), np.empty(size, np.int64))
    for index, node in enumerate(nodes):
        record, (rows, weights) = draft[index], node.counted
        record.weight, record.majority = node.weight, node.majority
        record.branch_weight, record.empty = node.branch_weight, node.empty
        record.column, record.threshold, record.nominal = node.column, node.threshold, node.nominal
        record.first_child, record.n_children, record.n_holders = node.first_child, node.n_children, 0
        record.first_row = NO_ROW
        for position in range(len(rows) - 1 if answering[index] else -1, -1, -1):
            cases.target[to], cases.weight_of[to] = target[rows[position]], weights[position]
            cases.after[to], record.first_row = record.first_row, to
            to += 1
    return draft, cases
