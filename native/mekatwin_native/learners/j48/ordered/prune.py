"""Collapsing and pruning a tree whose branches may share rows, so that a raised subtree is recounted."""

import numpy as np

from mekatwin_native.compiling import step
from mekatwin_native.java.summing import add_up
from mekatwin_native.learners.j48.branching import LEAF
from mekatwin_native.learners.j48.errors import MAKE_LEAF, RAISE, collapses, estimated_errors, verdict
from mekatwin_native.learners.j48.ordered.node import (
    J48Node,
    Sample,
    TreeTask,
    divide,
    majority_weight,
    part_of,
    take_counts,
)
from mekatwin_native.weka.tolerance import is_zero, reaches


@step
def collapse(nodes: list[J48Node]) -> None:
    """Make a leaf of every subtree that does no better on the training rows than a leaf would."""
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        as_leaf = node.weight - node.majority
        node.errors = as_leaf if node.column == LEAF else _errors_of_children(nodes, node)
        if collapses(node.errors, as_leaf):
            node.column, node.n_children, node.errors = LEAF, 0, as_leaf


@step
def prune(task: TreeTask, nodes: list[J48Node]) -> None:
    """From the leaves up, replace a subtree by a leaf, or by its heaviest child, unless that looks worse."""
    options, waiting = task.options, [nodes[0]]
    while waiting:
        node, n_waiting = waiting[-1], len(waiting)
        for child in range(node.first_child, node.first_child + node.n_children):
            if not nodes[child].pruned:
                waiting.append(nodes[child])
        if len(waiting) > n_waiting:
            continue

        fate, as_leaf = MAKE_LEAF, estimated_errors(options, node.weight, node.weight - node.majority)
        if node.column != LEAF:
            node.errors, heaviest = _errors_of_children(nodes, node), _heaviest_child(nodes, node)
            as_raised = (
                _errors_with(task, nodes, heaviest, node.sample) if options.subtree_raising else np.inf
            )
            fate = verdict(node.errors, as_leaf, as_raised)
            if fate == RAISE:
                _raise_subtree(task, nodes, node, heaviest)
                continue
        if fate == MAKE_LEAF:
            node.column, node.n_children, node.errors = LEAF, 0, as_leaf
        node.pruned = True
        waiting.pop()


@step
def _errors_with(task: TreeTask, nodes: list[J48Node], top: J48Node, sample: Sample) -> float:
    """The estimated errors of a subtree, if it were given these rows."""
    errors, waiting = 0.0, [(top, sample)]
    while waiting:
        node, arriving = waiting.pop()
        if node.column == LEAF:
            weight = add_up(arriving.weights)
            errors += estimated_errors(task.options, weight, weight - majority_weight(task, arriving))
        elif len(arriving.rows):
            division = divide(task.table, node, arriving, arriving, False, node.threshold)
            for branch in range(node.n_children):
                waiting.append((nodes[node.first_child + branch], part_of(division, branch)))
    return errors


@step
def _raise_subtree(task: TreeTask, nodes: list[J48Node], node: J48Node, child: J48Node) -> None:
    """Replace a node's test by its child's, and send the node's rows down the subtree again."""
    node.column, node.threshold, node.nominal = child.column, child.threshold, child.nominal
    node.first_child, node.n_children = child.first_child, child.n_children
    waiting = [node]
    while waiting:
        above = waiting.pop()
        if above.column == LEAF:
            continue
        division = divide(task.table, above, above.sample, above.sample, False, above.threshold)
        take_counts(task, above, division)
        for branch in range(above.n_children):
            below = nodes[above.first_child + branch]
            below.sample = below.counted = part_of(division, branch)
            below.weight, below.majority = (
                add_up(below.sample.weights),
                majority_weight(task, below.sample),
            )
            below.branch_weight = division.branch_weights[branch]
            below.empty, below.pruned = below.empty and is_zero(below.weight), False
            waiting.append(below)


@step
def _heaviest_child(nodes: list[J48Node], node: J48Node) -> J48Node:
    """The last of equally heavy children (`Distribution.maxBag`)."""
    heaviest, weight = node.first_child, 0.0
    for child in range(node.first_child, node.first_child + node.n_children):
        if reaches(nodes[child].branch_weight, weight):
            heaviest, weight = child, nodes[child].branch_weight
    return nodes[heaviest]


@step
def _errors_of_children(nodes: list[J48Node], node: J48Node) -> float:
    errors = 0.0
    for child in range(node.first_child, node.first_child + node.n_children):
        errors += nodes[child].errors
    return errors
