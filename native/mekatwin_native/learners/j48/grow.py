"""Growing a J48 tree (`weka.classifiers.trees.j48.ClassifierTree`) on whole weights and known values.

Sums of whole numbers come out alike in any order, so a node can inherit its parent's sorted columns and
counts, and the tree's rows can be rearranged in place.
"""

import numpy as np

from mekatwin_native.compiling import step
from mekatwin_native.core.table import SortedColumns, Table
from mekatwin_native.learners.j48.choice import is_worth_splitting, many_valued_from
from mekatwin_native.learners.j48.flags import Flags, count_flags
from mekatwin_native.learners.j48.node import LEAF, Node, Problem, Sample, branches_of, new_leaf, set_test
from mekatwin_native.learners.j48.split import Scratch, entries_of, find_split


@step
def grow(problem: Problem, nodes: list[Node], entries: SortedColumns, flags: Flags, scratch: Scratch) -> None:
    """Append the unpruned tree under a root, each node after its parent. `entries` are the root's."""
    root, target, options, n_values = nodes[0], problem.target, problem.options, problem.table.n_values
    root.sample, commonest = _in_order_of_class(root.sample, target, problem.n_classes)
    many_valued = many_valued_from(problem, len(root.sample.rows))
    uncounted = np.zeros((0, 0), np.int32)
    waiting = [(0, entries, uncounted)]
    while waiting:
        index, entries, counts = waiting.pop()
        node = nodes[index]
        if index:
            entries = entries_of(node.sample, entries, scratch.weight_of, options)
        if len(counts) == 0:
            counts = np.zeros((2, len(flags.columns)), np.int32)
            count_flags(counts, flags, target, commonest, node.sample, 1)
        column, threshold = find_split(
            problem, node.sample, node.weight, entries, flags, counts, commonest, scratch, many_valued
        )
        if column == LEAF:
            continue

        set_test(node, column, n_values[column], threshold, len(nodes))
        start, heaviest = _arrange_by_branch(problem.table, node), len(nodes)
        for branch in range(node.n_children):
            first, end = start[branch], start[branch + 1]
            part = Sample(node.sample.rows[first:end], node.sample.weights[first:end])
            nodes.append(new_leaf(problem, part))
            heaviest = len(nodes) - 1 if nodes[-1].weight > nodes[heaviest].weight else heaviest
        # The heaviest child takes over the counts. It waits longest, so that few are held at once.
        goes_on = is_worth_splitting(options, nodes[heaviest])
        if goes_on:
            waiting.append((heaviest, entries, counts))
        for child in range(node.first_child, len(nodes)):
            if child != heaviest and goes_on:
                count_flags(counts, flags, target, commonest, nodes[child].sample, -1)
            if child != heaviest and is_worth_splitting(options, nodes[child]):
                waiting.append((child, entries, uncounted))


@step
def _in_order_of_class(sample: Sample, target: np.ndarray, n_classes: int) -> tuple[Sample, int]:
    """A copy of the sample, and the class that has the most rows."""
    kinds = np.empty(len(sample.rows), np.int64)
    for index in range(len(kinds)):
        kinds[index] = target[sample.rows[index]]
    arranged, start = _arranged(sample, kinds, n_classes)
    commonest = 0
    for kind in range(n_classes):
        if start[kind + 1] - start[kind] > start[commonest + 1] - start[commonest]:
            commonest = kind
    return arranged, commonest


@step
def _arrange_by_branch(table: Table, node: Node) -> np.ndarray:
    """Reorder a node's sample in place, and return where each branch starts."""
    sample = node.sample
    arranged, start = _arranged(sample, branches_of(table, node, sample), node.n_children)
    for index in range(len(sample.rows)):
        sample.rows[index], sample.weights[index] = arranged.rows[index], arranged.weights[index]
    return start


@step
def _arranged(sample: Sample, groups: np.ndarray, n_groups: int) -> tuple[Sample, np.ndarray]:
    """The sample group by group, each in its old order, and where each group starts."""
    start = np.zeros(n_groups + 1, np.int64)
    for group in groups:
        start[np.uint64(group)] += 1
    for group in range(n_groups):
        start[group + 1] += start[group]
    arranged = Sample(np.empty(len(groups), np.uint32), np.empty(len(groups), np.float64))
    # Filling each group from its end leaves `start` at the groups' beginnings.
    for from_end in range(len(groups)):
        index = np.uint64(len(groups) - 1 - from_end)
        group = np.uint64(groups[index])
        start[group] -= 1
        to = np.uint64(start[group])
        arranged.rows[to], arranged.weights[to] = sample.rows[index], sample.weights[index]
    return arranged, start
