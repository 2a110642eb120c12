"""Growing a J48 tree (`weka.classifiers.trees.j48.ClassifierTree`)."""

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.kernels.j48_gain import LARGEST_MINIMUM_SIDE
from mekatwin_native.kernels.j48_node import (
    LEAF,
    Node,
    Problem,
    Sample,
    divide,
    new_leaf,
    part_of,
    take_counts,
)
from mekatwin_native.kernels.j48_split import (
    Scratch,
    find_split,
    find_split_in_weka_order,
    is_worth_splitting,
    many_valued_from,
)
from mekatwin_native.kernels.table import SortedColumns, restrict


@step
def grow(problem: Problem, sample: Sample, scratch: Scratch) -> list[Node]:
    """The unpruned tree: the root first, and every node after its parent."""
    table = problem.table
    nodes = [new_leaf(problem, sample, 0.0)]
    if not is_worth_splitting(problem, nodes[0]):
        return nodes
    many_valued = many_valued_from(problem, len(sample.rows))
    # Of any split, some branch that holds only non-zero values weighs this much.
    least_nonzero = min(problem.options.min_leaf, LARGEST_MINIMUM_SIDE)

    in_sample = np.zeros(len(scratch.weight_of), np.int64)
    for row in sample.rows:
        in_sample[row] = 1

    waiting = [(nodes[0], table.sorted)]
    while waiting:
        node, entries = waiting.pop()
        if problem.in_weka_order:
            column, threshold, known_order = find_split_in_weka_order(problem, node, scratch, many_valued)
        else:
            _set_weights(scratch.weight_of, node.sample, 1)
            entries = restrict(entries, scratch.weight_of, problem.visible, least_nonzero)
            column, threshold = find_split(problem, node, entries, scratch, many_valued)
            _set_weights(scratch.weight_of, node.sample, 0)
            known_order = node.sample
        if column == LEAF:
            continue

        numeric = table.n_values[column] == 0
        node.column, node.first_child = column, len(nodes)
        node.n_children = 2 if numeric else table.n_values[column]
        node.threshold = np.nan
        if numeric:
            node.threshold = _training_value_below(
                table.sorted, in_sample, len(sample.rows), column, threshold
            )
        division = divide(table, node, node.sample, known_order, numeric)
        take_counts(problem, node, division)
        first_waiting = len(waiting)
        for branch in range(node.n_children):
            child = new_leaf(problem, part_of(division, branch), division.branch_weights[branch])
            nodes.append(child)
            if is_worth_splitting(problem, child):
                waiting.append((child, entries))
                # The heaviest child waits longest, so that few ancestors' entries are held at once.
                if child.weight > waiting[first_waiting][0].weight:
                    waiting[first_waiting], waiting[-1] = waiting[-1], waiting[first_waiting]
    return nodes


@inner_step
def _set_weights(weight_of: np.ndarray, sample: Sample, factor: int) -> None:
    for index in range(len(sample.rows)):
        weight_of[sample.rows[index]] = factor * int(sample.weights[index])


@inner_step
def _training_value_below(
    entries: SortedColumns, in_sample: np.ndarray, sample_size: int, column: int, threshold: float
) -> float:
    """The largest value up to `threshold` among all the tree's rows (`C45Split.setSplitPoint`)."""
    place = 0
    while entries.columns[place] != column:
        place += 1
    largest, n_stored = -np.inf, 0
    for entry in range(entries.start[place], entries.start[place + 1]):
        n_stored += in_sample[entries.rows[entry]]
        if entries.values[entry] <= threshold and in_sample[entries.rows[entry]]:
            largest = entries.values[entry]
    return max(largest, 0.0) if n_stored < sample_size and threshold >= 0 else largest
