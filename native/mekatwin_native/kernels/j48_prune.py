"""Collapsing and pruning a J48 tree (`weka.classifiers.trees.j48.C45PruneableClassifierTree`)."""

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.kernels.j48_node import (
    LEAF,
    Node,
    Options,
    Problem,
    Sample,
    add_class_weights,
    add_up,
    class_weights_of,
    divide,
    majority_weight,
    part_of,
    take_counts,
)
from mekatwin_native.kernels.tolerance import first_largest, is_zero, reaches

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
    options = problem.options
    waiting = [(nodes[0], False)]
    while waiting:
        node, children_are_pruned = waiting.pop()
        if node.column != LEAF and not children_are_pruned:
            waiting.append((node, True))
            for branch in range(node.n_children):
                waiting.append((nodes[node.first_child + branch], False))
            continue
        as_leaf = estimated_errors(options, node.weight, node.weight - node.majority)
        if node.column == LEAF:
            node.errors = as_leaf
            continue

        node.errors = _errors_of_children(nodes, node)
        heaviest = _heaviest_child(nodes, node)
        as_raised = _errors_if_raised(problem, nodes, node, heaviest) if options.subtree_raising else np.inf
        if reaches(min(node.errors, as_raised) + _PRUNING_BIAS, as_leaf):
            _make_leaf(node)
            node.errors = as_leaf
        elif reaches(node.errors + _PRUNING_BIAS, as_raised):
            _raise_subtree(problem, nodes, node, nodes[heaviest])
            waiting.append((node, False))


@inner_step
def estimated_errors(options: Options, weight: float, errors: float) -> float:
    """The upper confidence limit on a leaf's errors (`Stats.addErrs`), which is off for a confidence over ½."""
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
def _errors_if_raised(problem: Problem, nodes: list[Node], node: Node, heaviest: int) -> float:
    """The estimated errors of the heaviest child's subtree, if it were given all the node's rows."""
    # Where no row is shared between branches, the child's own rows stay put, and only the others move.
    own_rows_stay = not problem.in_weka_order
    moving = _rows_of_siblings(nodes, node, heaviest) if own_rows_stay else node.sample
    errors = 0.0
    waiting = [(nodes[heaviest], moving)]
    while waiting:
        below, arriving = waiting.pop()
        if len(arriving.rows) == 0:
            errors += below.errors if own_rows_stay else 0.0
        elif below.column == LEAF:
            class_weights = class_weights_of(problem, arriving)
            if own_rows_stay:
                add_class_weights(class_weights, problem.target, below.sample)
            weight = add_up(class_weights)
            majority = class_weights[first_largest(class_weights)]
            errors += estimated_errors(problem.options, weight, weight - majority)
        else:
            division = divide(problem.table, below, arriving, arriving, np.bool_(False))
            for branch in range(below.n_children):
                waiting.append((nodes[below.first_child + branch], part_of(division, branch)))
    return errors


@step
def _rows_of_siblings(nodes: list[Node], parent: Node, child: int) -> Sample:
    size = len(parent.sample.rows) - len(nodes[child].sample.rows)
    rows, weights, to = np.empty(size, np.uint32), np.empty(size, np.float64), 0
    for sibling in range(parent.first_child, parent.first_child + parent.n_children):
        sample = nodes[sibling].sample
        for index in range(len(sample.rows) if sibling != child else 0):
            rows[to], weights[to] = sample.rows[index], sample.weights[index]
            to += 1
    return Sample(rows, weights)


@step
def _raise_subtree(problem: Problem, nodes: list[Node], node: Node, child: Node) -> None:
    """Put a child's tests in its parent's place, and count the parent's rows afresh through them."""
    node.column, node.threshold = child.column, child.threshold
    node.first_child, node.n_children = child.first_child, child.n_children
    waiting = [(node, node.sample)]
    while waiting:
        below, sample = waiting.pop()
        below.sample = sample
        if below.column == LEAF:
            below.counted, below.weight = sample, add_up(sample.weights)
            below.majority = majority_weight(problem, sample)
            below.empty = below.empty and is_zero(below.weight)
            continue
        division = divide(problem.table, below, sample, sample, np.bool_(False))
        take_counts(problem, below, division)
        for branch in range(below.n_children):
            next_below = nodes[below.first_child + branch]
            next_below.branch_weight = division.branch_weights[branch]
            waiting.append((next_below, part_of(division, branch)))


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
