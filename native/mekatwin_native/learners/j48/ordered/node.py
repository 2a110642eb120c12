"""A node of a J48 tree while it is grown and pruned, and how it divides its rows."""

from typing import NamedTuple

import numpy as np
from numba import types
from numba.experimental import structref

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.table import SortedTable, cell
from mekatwin_native.java.summing import add_up
from mekatwin_native.learners.j48.branching import LEAF, UNKNOWN, J48Options, branch_of, count_branches
from mekatwin_native.weka.tolerance import exceeds, first_largest, is_zero


class TreeTask(NamedTuple):
    """What one tree learns: the class of each row, from the table's visible columns."""

    table: SortedTable
    target: np.ndarray
    n_classes: int
    visible: np.ndarray
    options: J48Options
    # Whether each row is in the tree's sample.
    drawn: np.ndarray


class Sample(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray


class J48Node(structref.StructRefProxy):
    """All nodes are in one list, where the children of each are adjacent."""

    sample: Sample
    # The same rows in the order in which Weka adds them up, which decides the last bits.
    counted: Sample
    weight: float
    majority: float
    # The part of the parent's weight that goes to this child.
    branch_weight: float
    empty: bool
    column: int
    threshold: float
    nominal: bool
    first_child: int
    n_children: int
    # The errors of the subtree: on the training rows while collapsing, estimated while pruning.
    errors: float
    pruned: bool


@structref.register
class _NodeType(types.StructRef):
    def preprocess_fields(self, fields: tuple) -> tuple:
        return tuple((name, types.unliteral(kind)) for name, kind in fields)


structref.define_proxy(J48Node, _NodeType, list(J48Node.__annotations__))


@step
def new_leaf(task: TreeTask, sample: Sample) -> J48Node:
    weight = add_up(sample.weights)
    majority = majority_weight(task, sample)
    return J48Node(
        sample, sample, weight, majority, weight, is_zero(weight), LEAF, 0.0, False, 0, 0, 0.0, False
    )


@step
def set_test(node: J48Node, column: int, n_values: int, threshold: float, first_child: int) -> None:
    node.column, node.threshold, node.nominal = column, threshold, n_values > 0
    node.first_child, node.n_children = first_child, count_branches(threshold, n_values)


@inner_step
def add_class_weights(class_weights: np.ndarray, target: np.ndarray, sample: Sample) -> None:
    for index in range(len(sample.rows)):
        class_weights[np.uint32(target[sample.rows[index]])] += sample.weights[index]


@step
def majority_weight(task: TreeTask, sample: Sample) -> float:
    class_weights = np.zeros(task.n_classes, np.float64)
    add_class_weights(class_weights, task.target, sample)
    return class_weights[first_largest(class_weights)]


class Division(NamedTuple):
    """A sample divided by a node's test. Branch `b` lies from `start[b]` to `start[b + 1]` of `parts`."""

    parts: Sample
    start: np.ndarray
    branch_weights: np.ndarray
    weight: float
    counted: Sample


@step
def part_of(division: Division, branch: int) -> Sample:
    first, end = division.start[branch], division.start[branch + 1]
    return Sample(division.parts.rows[first:end], division.parts.weights[first:end])


@step
def divide(
    table: SortedTable, node: J48Node, sample: Sample, known_order: Sample, just_found: bool, cut: float
) -> Division:
    """Send a sample down a node's branches; a row without a value takes each, by the branch's share.

    Weka weighs the known rows in `known_order` and then the others (`Distribution.addInstWithUnknown`).
    For a cut that was just found, it takes the known total from the two sides (`Distribution.addRange`);
    for one code against the rest, the second side from the total. The branches are weighed at `cut`, which
    parts the rows as the node's threshold does, but for a rare case of `old_thresholds.py`.
    """
    size, n_branches = len(sample.rows), node.n_children
    counted = Sample(np.empty(size, np.uint32), np.empty(size, np.float64))
    branch_weights, start = np.zeros(n_branches, np.float64), np.zeros(n_branches + 1, np.int64)
    branches = branches_of(table, node, cut, known_order)
    n_counted, weight = 0, 0.0
    for index in range(size):
        if branches[index] != UNKNOWN:
            counted.rows[n_counted] = known_order.rows[index]
            counted.weights[n_counted] = known_order.weights[index]
            n_counted += 1
            branch_weights[branches[index]] += known_order.weights[index]
            weight += known_order.weights[index]
    if just_found and not node.nominal:
        weight = add_up(branch_weights)
    elif just_found and not np.isnan(node.threshold):
        branch_weights[1] = weight - branch_weights[0]

    if known_order.rows is not sample.rows or cut > node.threshold:
        branches = branches_of(table, node, node.threshold, sample)
    for taken in branches:
        if taken != UNKNOWN:
            start[taken] += 1
    n_unknown = size - n_counted
    if n_unknown:
        weight = _weigh_unknown(sample, branches, branch_weights, weight, counted, n_counted)
    for branch in range(n_branches):
        start[branch] += n_unknown if n_unknown and exceeds(branch_weights[branch] / weight, 0.0) else 0
        start[branch + 1] += start[branch]

    # Filling each branch from its end leaves `start` at the branches' beginnings.
    parts = Sample(np.empty(start[-1], np.uint32), np.empty(start[-1], np.float64))
    for index in range(size - 1, -1, -1):
        row, row_weight, taken = sample.rows[index], sample.weights[index], branches[index]
        if taken != UNKNOWN:
            start[taken] -= 1
            parts.rows[start[taken]], parts.weights[start[taken]] = row, row_weight
            continue
        for branch in range(n_branches):
            share = branch_weights[branch] / weight
            if exceeds(share, 0.0):
                start[branch] -= 1
                parts.rows[start[branch]], parts.weights[start[branch]] = row, share * row_weight
    return Division(parts, start, branch_weights, weight, counted)


@step
def branches_of(table: SortedTable, node: J48Node, threshold: float, sample: Sample) -> np.ndarray:
    column, nominal = node.column, node.nominal
    branches = np.empty(len(sample.rows), np.int64)
    for index in range(len(sample.rows)):
        branches[index] = branch_of(cell(table, sample.rows[index], column), threshold, nominal)
    return branches


@step
def _weigh_unknown(
    sample: Sample, branches: np.ndarray, branch_weights: np.ndarray, weight: float, counted: Sample, to: int
) -> float:
    """Spread the rows with a missing value over the branches and append them to `counted`.

    Return the total.
    """
    shares = np.empty(len(branch_weights), np.float64)
    for branch in range(len(shares)):
        shares[branch] = 1 / len(shares) if is_zero(weight) else branch_weights[branch] / weight
    for index in range(len(sample.rows)):
        if branches[index] == UNKNOWN:
            counted.rows[to], counted.weights[to] = sample.rows[index], sample.weights[index]
            to += 1
            weight += sample.weights[index]
            for branch in range(len(shares)):
                branch_weights[branch] += shares[branch] * sample.weights[index]
    return weight


@step
def take_counts(task: TreeTask, node: J48Node, division: Division) -> None:
    node.counted, node.weight = division.counted, division.weight
    node.majority = majority_weight(task, division.counted)
