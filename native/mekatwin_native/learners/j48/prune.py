"""Collapsing and pruning a J48 tree (`weka.classifiers.trees.j48.C45PruneableClassifierTree`)."""

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.table import Table, cell
from mekatwin_native.java.summing import add_up
from mekatwin_native.java.tolerance import is_zero, reaches
from mekatwin_native.learners.j48.node import (
    LEAF,
    UNKNOWN,
    Node,
    Options,
    Problem,
    Sample,
    add_class_weights,
    branch_of,
    divide,
    majority_weight,
    part_of,
    take_counts,
)

_PRUNING_BIAS = 0.1


@step
def collapse(nodes: list[Node]) -> None:
    """Make a leaf of every subtree that does no better on the training rows than a leaf would."""
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        as_leaf = node.weight - node.majority
        node.errors = as_leaf if node.column == LEAF else _errors_of_children(nodes, node)
        if node.errors >= as_leaf - 1e-3:
            _make_leaf(node)


@step
def prune(problem: Problem, nodes: list[Node]) -> None:
    """From the leaves up, replace a subtree by a leaf, or by its heaviest child, unless that looks worse."""
    options, class_totals = problem.options, np.zeros(problem.n_classes, np.float64)
    add_class_weights(class_totals, problem.target, nodes[0].sample)
    stored = np.zeros(problem.table.features.width, np.bool_)
    waiting = [nodes[0]]
    while waiting:
        node, n_waiting = waiting[-1], len(waiting)
        for child in range(node.first_child, node.first_child + node.n_children):
            if not nodes[child].pruned:
                waiting.append(nodes[child])
        if len(waiting) > n_waiting:
            continue

        as_leaf = estimated_errors(options, node.weight, node.weight - node.majority)
        if node.column != LEAF:
            node.errors = _errors_of_children(nodes, node)
            heaviest = _heaviest_child(nodes, node)
            moving, as_raised = _moving_rows(problem.in_weka_order, nodes, node, heaviest), np.inf
            if options.subtree_raising:
                _mark_stored(stored, problem.table.features, moving.rows, True)
                as_raised = _errors_if_raised(problem, nodes, heaviest, moving, stored)
                _mark_stored(stored, problem.table.features, moving.rows, False)
            if reaches(min(node.errors, as_raised) + _PRUNING_BIAS, as_leaf):
                _make_leaf(node)
            elif reaches(node.errors + _PRUNING_BIAS, as_raised):
                _raise_subtree(problem, nodes, node, nodes[heaviest], moving, class_totals)
                continue
        node.errors, node.pruned = as_leaf if node.column == LEAF else node.errors, True
        waiting.pop()


@inner_step
def estimated_errors(options: Options, weight: float, errors: float) -> float:
    """The upper confidence limit on a leaf's errors (`Stats.addErrs`); off for a confidence over ½."""
    if is_zero(weight):
        return 0.0
    if options.confidence > 0.5:
        return errors
    if errors >= 1:
        return errors + _added_errors(options.z, weight, errors)
    for_none = weight * (1 - options.confidence ** (1 / weight))
    return errors + for_none + errors * (_added_errors(options.z, weight, 1.0) - for_none)


@inner_step
def _added_errors(z: float, n: float, errors: float) -> float:
    if errors + 0.5 >= n:
        return max(n - errors, 0.0)
    rate = (errors + 0.5) / n
    spread = z * np.sqrt(rate / n - rate * rate / n + z * z / (4 * n * n))
    return n * (rate + z * z / (2 * n) + spread) / (1 + z * z / n) - errors


@step
def _errors_if_raised(
    problem: Problem, nodes: list[Node], child: int, moving: Sample, stored: np.ndarray
) -> float:
    """The estimated errors of a child's subtree, if it were given all its parent's rows.

    Of sparse features, `stored` marks those that any moving row stores.
    """
    table, own_rows_stay = problem.table, not problem.in_weka_order
    errors = 0.0
    waiting = [(nodes[child], moving)]
    while waiting:
        below, arriving = waiting.pop()
        if len(arriving.rows) == 0:
            errors += below.errors if own_rows_stay else 0.0
            continue
        # Trees on sparse data are long chains, down which a few rows mostly travel together.
        while own_rows_stay and below.column != LEAF:
            branch = _common_branch(table, below.column, below.threshold, arriving.rows, stored)
            if branch == UNKNOWN:
                break
            errors += below.errors - nodes[below.first_child + branch].errors
            below = nodes[below.first_child + branch]
        if below.column == LEAF:
            sample = _joined(below.sample, arriving) if own_rows_stay else arriving
            weight = add_up(sample.weights)
            errors += estimated_errors(problem.options, weight, weight - majority_weight(problem, sample))
            continue
        division = divide(table, below, arriving, arriving, False)
        for branch in range(below.n_children):
            waiting.append((nodes[below.first_child + branch], part_of(division, branch)))
    return errors


@step
def _raise_subtree(
    problem: Problem, nodes: list[Node], node: Node, child: Node, moving: Sample, class_totals: np.ndarray
) -> None:
    """Put a child's tests in its parent's place, and count again wherever the parent's rows now arrive."""
    own_rows_stay, waiting = not problem.in_weka_order, [(node, moving)]
    node.column, node.threshold = child.column, child.threshold
    node.first_child, node.n_children = child.first_child, child.n_children
    while waiting:
        above, moving = waiting.pop()
        if above.column == LEAF:
            continue
        division = divide(problem.table, above, moving, moving, False)
        if not own_rows_stay:
            take_counts(problem, above, division)
        for branch in range(above.n_children):
            below, arriving = nodes[above.first_child + branch], part_of(division, branch)
            if own_rows_stay and len(arriving.rows) == 0:
                continue
            below.sample = below.counted = _joined(below.sample, arriving) if own_rows_stay else arriving
            below.weight = (below.weight if own_rows_stay else 0.0) + add_up(arriving.weights)
            if (
                not own_rows_stay
                or _largest_total(class_totals, problem.target, arriving.rows) > below.majority
            ):
                below.majority = majority_weight(problem, below.sample)
            below.branch_weight = below.weight if own_rows_stay else division.branch_weights[branch]
            below.empty, below.pruned = below.empty and is_zero(below.weight), False
            waiting.append((below, arriving))


@step
def _moving_rows(in_weka_order: bool, nodes: list[Node], parent: Node, raised: int) -> Sample:
    """The rows to send down a raised child. Unless branches share rows, its own stay where they are."""
    if in_weka_order:
        return parent.sample
    moving = Sample(parent.sample.rows[:0], parent.sample.weights[:0])
    for sibling in range(parent.first_child, parent.first_child + parent.n_children):
        if sibling != raised and not nodes[sibling].empty:
            moving = _joined(moving, nodes[sibling].sample)
    return moving


@step
def _joined(first: Sample, second: Sample) -> Sample:
    size = len(first.rows) + len(second.rows)
    both = Sample(np.empty(size, np.uint32), np.empty(size, np.float64))
    for index in range(len(first.rows)):
        both.rows[index], both.weights[index] = first.rows[index], first.weights[index]
    for index in range(len(second.rows)):
        both.rows[len(first.rows) + index] = second.rows[index]
        both.weights[len(first.rows) + index] = second.weights[index]
    return both


@inner_step
def _largest_total(class_totals: np.ndarray, target: np.ndarray, rows: np.ndarray) -> float:
    """The most that any of these rows' classes can weigh in a node."""
    largest = 0.0
    for row in rows:
        largest = max(largest, class_totals[target[row]])
    return largest


@inner_step
def _mark_stored(stored: np.ndarray, features: Rows, rows: np.ndarray, mark: bool) -> None:
    for row in rows[: 0 if features.dense else len(rows)]:
        for entry in range(features.start[row], features.start[row + 1]):
            stored[features.columns[entry]] = mark


@inner_step
def _common_branch(table: Table, column: int, threshold: float, rows: np.ndarray, stored: np.ndarray) -> int:
    if not table.features.dense and column < len(stored) and not stored[column]:
        return branch_of(0.0, threshold)
    branch = branch_of(cell(table, rows[0], column), threshold)
    for row in rows[1:]:
        if branch_of(cell(table, row, column), threshold) != branch:
            return UNKNOWN
    return branch


@step
def _heaviest_child(nodes: list[Node], node: Node) -> int:
    """The last of equally heavy children (`Distribution.maxBag`)."""
    heaviest, weight = node.first_child, 0.0
    for child in range(node.first_child, node.first_child + node.n_children):
        if reaches(nodes[child].branch_weight, weight):
            heaviest, weight = child, nodes[child].branch_weight
    return heaviest


@step
def _errors_of_children(nodes: list[Node], node: Node) -> float:
    errors = 0.0
    for child in range(node.first_child, node.first_child + node.n_children):
        errors += nodes[child].errors
    return errors


@step
def _make_leaf(node: Node) -> None:
    node.column, node.n_children = LEAF, 0
