"""All the J48 trees of one fit, trained in one call and stored flat."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import kernel, step
from mekatwin_native.kernels.j48_gain import x_log_x
from mekatwin_native.kernels.j48_grow import grow
from mekatwin_native.kernels.j48_node import (
    LEAF,
    Node,
    Options,
    Problem,
    Sample,
    add_up,
    branch_of,
    class_weights_of,
)
from mekatwin_native.kernels.j48_prune import collapse, prune
from mekatwin_native.kernels.j48_split import Scratch
from mekatwin_native.kernels.table import Table
from mekatwin_native.kernels.tolerance import is_zero

# Beyond this total weight a table of x·ln x would cost more than it saves.
_HEAVIEST_TABULATED = 1 << 24

NODE = np.dtype(
    [
        ("threshold", np.float64),
        ("share", np.float64),  # Of the parent's weight; 0 for an empty leaf.
        ("weight", np.float64),
        ("errors", np.float64),  # On the training rows.
        ("column", np.int32),
        ("first_child", np.int32),  # Counted from the tree's root.
        ("n_children", np.int32),
        ("zero_leaf", np.int32),  # Where a row of zeros ends from here.
    ]
)


class Plan(NamedTuple):
    """The trees to train. Tree `t` learns `targets[target[t]]` on sample `sample[t]`.

    Sample `s` lies from `start[s]` to `start[s + 1]` of `rows` and `weights`. In a chain,
    `place[s, label]` is a label's position, and a tree sees the labels placed before its own target.
    """

    target: np.ndarray
    sample: np.ndarray
    targets: np.ndarray
    n_classes: np.ndarray
    start: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    place: np.ndarray


class Answers(NamedTuple):
    """Class distributions, as CSR without the zeros."""

    start: np.ndarray
    classes: np.ndarray
    probabilities: np.ndarray


class Forest(NamedTuple):
    """Tree `t` lies from `root[t]` to `root[t + 1]` of `nodes`, parents first; each node has an answer."""

    root: np.ndarray
    n_classes: np.ndarray
    nodes: np.ndarray
    answers: Answers


@kernel
def train_forest(table: Table, plan: Plan, options: Options) -> Forest:
    n_trees, n_features = len(plan.target), table.features.width
    phi_table = _tabulate_phi(plan)
    in_weka_order = table.has_missing or len(phi_table) == 0
    candidates = np.empty((len(table.n_values), 3), np.float64)
    n_rows = plan.targets.shape[1]
    scratch = Scratch(np.zeros(n_rows, np.int64), phi_table, candidates, np.empty(n_rows, np.float64))
    visible = np.empty(len(table.n_values), np.bool_)
    visible[:] = True

    root, n_classes = np.zeros(n_trees + 1, np.int64), np.empty(n_trees, np.int64)
    stored = np.empty(2 * n_trees, NODE)
    answers = Answers(np.zeros(1, np.int64), np.empty(0, np.int64), np.empty(0, np.float64))
    for tree in range(n_trees):
        target, drawn = plan.target[tree], plan.sample[tree]
        for label in range(table.labels.shape[1]):
            visible[n_features + label] = plan.place[drawn, label] < plan.place[drawn, target]
        problem = Problem(
            table, plan.targets[target], plan.n_classes[target], visible, options, in_weka_order
        )
        first, end = plan.start[drawn], plan.start[drawn + 1]

        nodes = grow(problem, Sample(plan.rows[first:end], plan.weights[first:end]), scratch)
        if options.collapse:
            collapse(nodes)
        if options.prune:
            prune(problem, nodes)

        stored = with_room(stored, root[tree] + len(nodes))
        n_nodes, answers = _store(problem, nodes, stored[root[tree] :], answers, root[tree])
        root[tree + 1], n_classes[tree] = root[tree] + n_nodes, problem.n_classes
    return Forest(root, n_classes, stored[: root[-1]], trimmed(answers, root[-1]))


@step
def _tabulate_phi(plan: Plan) -> np.ndarray:
    """x·ln x for every sum of weights that can occur; empty unless all weights are positive whole numbers."""
    heaviest, whole = 0.0, True
    for drawn in range(len(plan.start) - 1):
        heaviest = max(heaviest, add_up(plan.weights[plan.start[drawn] : plan.start[drawn + 1]]))
    for weight in plan.weights:
        whole &= weight >= 1 and weight == np.floor(weight)
    table = np.empty(int(heaviest) + 1 if whole and heaviest <= _HEAVIEST_TABULATED else 0, np.float64)
    for weight in range(len(table)):
        table[weight] = x_log_x(float(weight))
    return table


@step
def _store(
    problem: Problem, nodes: list[Node], stored: np.ndarray, answers: Answers, n_answers: int
) -> tuple[int, Answers]:
    """Write the nodes that pruning left, level by level, and append their answers."""
    queue = [(nodes[0], nodes[0])]
    index = 0
    while index < len(queue):
        node, parent = queue[index]
        record = stored[index]
        record.column, record.threshold = node.column, node.threshold
        record.first_child, record.n_children = len(queue), node.n_children
        record.weight, record.errors = node.weight, node.weight - node.majority
        record.share = 0.0 if node.empty or index == 0 else node.branch_weight / parent.weight
        for branch in range(node.n_children):
            queue.append((nodes[node.first_child + branch], node))
        # An empty leaf answers as its parent would.
        distribution = (
            _distribution(problem, parent if node.empty else node) if node.column == LEAF else np.empty(0)
        )
        answers = with_answer(answers, n_answers + index, distribution)
        index += 1

    for index in range(len(queue) - 1, -1, -1):
        record = stored[index]
        if record.column == LEAF:
            record.zero_leaf = index
        else:
            record.zero_leaf = stored[record.first_child + branch_of(0.0, record.threshold)].zero_leaf
    return len(queue), answers


@step
def _distribution(problem: Problem, node: Node) -> np.ndarray:
    shares = class_weights_of(problem, node.counted)
    for kind in range(len(shares)):
        if problem.options.laplace:
            shares[kind] = (shares[kind] + 1) / (node.weight + len(shares))
        else:
            shares[kind] = 0.0 if is_zero(node.weight) else shares[kind] / node.weight
    return shares


@step
def with_answer(answers: Answers, index: int, distribution: np.ndarray) -> Answers:
    """Append a dense distribution as answer number `index`."""
    start, to = with_room(answers.start, index + 2), answers.start[index]
    classes = with_room(answers.classes, to + len(distribution))
    probabilities = with_room(answers.probabilities, to + len(distribution))
    for kind in range(len(distribution)):
        classes[to], probabilities[to] = kind, distribution[kind]
        to += distribution[kind] != 0
    start[index + 1] = to
    return Answers(start, classes, probabilities)


@step
def trimmed(answers: Answers, count: int) -> Answers:
    end = answers.start[count]
    return Answers(answers.start[: count + 1], answers.classes[:end], answers.probabilities[:end])


@step
def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array, or a copy with room for `size` items and as many again."""
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for index in range(len(array)):
        larger[index] = array[index]
    return larger
