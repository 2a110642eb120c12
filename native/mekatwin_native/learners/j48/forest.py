"""All the J48 trees of one fit, trained in one call and stored flat."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.learner import Tasks
from mekatwin_native.core.table import Table
from mekatwin_native.java.summing import add_up
from mekatwin_native.java.tolerance import is_zero
from mekatwin_native.learners.j48.choice import is_worth_splitting
from mekatwin_native.learners.j48.flags import separate_flags
from mekatwin_native.learners.j48.gain import x_log_x
from mekatwin_native.learners.j48.grow import grow
from mekatwin_native.learners.j48.node import (
    LEAF,
    Node,
    Options,
    Problem,
    Sample,
    add_class_weights,
    branch_of,
    new_leaf,
)
from mekatwin_native.learners.j48.prune import collapse, prune
from mekatwin_native.learners.j48.split import entries_of, new_scratch
from mekatwin_native.learners.j48.weka_order import grow_in_weka_order

# A node fills tables as long as its weight. Past these, in all or for each value, sorting is cheaper.
_HEAVIEST_TABULATED = 1 << 24
_HEAVIEST_PER_VALUE = 64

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
    """A batch of tasks, flat. `Tasks`, `Views` and `Samples` describe the fields."""

    targets: np.ndarray
    target: np.ndarray
    n_classes: np.ndarray
    sample: np.ndarray
    features: np.ndarray
    shown: np.ndarray
    start: np.ndarray
    rows: np.ndarray
    weights: np.ndarray


class Distributions(NamedTuple):
    """Class distributions, as CSR without the zeros."""

    start: np.ndarray
    classes: np.ndarray
    probabilities: np.ndarray


class Forest(NamedTuple):
    """Tree `t` lies from `root[t]` to `root[t + 1]` of `nodes`, parents first; each node has an answer."""

    root: np.ndarray
    n_classes: np.ndarray
    nodes: np.ndarray
    answers: Distributions


def train_forest(table: Table, tasks: Tasks, options: Options) -> Forest:
    views = tasks.views
    plan = Plan(
        tasks.targets,
        tasks.target,
        tasks.n_classes,
        views.sample,
        views.features,
        views.shown,
        *views.samples,
    )
    n_values = plan.targets.shape[1] * len(table.n_values)
    limit = 0 if table.has_missing else min(_HEAVIEST_TABULATED, _HEAVIEST_PER_VALUE * n_values)
    phi_table = _tabulate_phi(plan.start, plan.weights, limit)
    return _train_forest(table, plan, options, (phi_table,) if len(phi_table) else ())


@kernel
def _train_forest(table: Table, plan: Plan, options: Options, phi_table: tuple[np.ndarray, ...]) -> Forest:
    """Without a table of x·ln x, the trees grow in Weka's order.

    Numba knows a tuple's length when it compiles, so each way of growing is compiled only once it is needed.
    """
    n_trees, n_rows, n_columns = len(plan.target), plan.targets.shape[1], len(table.n_values)
    most_classes = 0
    for count in plan.n_classes:
        most_classes = max(most_classes, count)
    visible, drawn = np.empty(n_columns, np.bool_), np.zeros(n_rows, np.bool_)
    visible[:] = True
    class_weights = np.zeros(most_classes, np.float64)
    if len(phi_table) == 1:
        flags, columns = separate_flags(table.sorted, n_rows)
        scratch = new_scratch(phi_table[0], n_rows, n_columns, most_classes)
        entries, entered = columns, -1

    root, n_classes = np.zeros(n_trees + 1, np.int64), plan.n_classes
    stored = np.empty(2 * n_trees, NODE)
    answers = Distributions(np.zeros(1, np.int64), np.empty(0, np.int64), np.empty(0, np.float64))
    for tree in range(n_trees):
        target, number = plan.target[tree], plan.sample[tree]
        first, end = plan.start[number], plan.start[number + 1]
        sample = Sample(plan.rows[first:end], plan.weights[first:end])
        problem = Problem(
            table, plan.targets[target], n_classes[tree], visible, options, len(phi_table) == 0, drawn,
            class_weights[: n_classes[tree]],
        )  # fmt: skip
        nodes = [new_leaf(problem, sample)]
        if is_worth_splitting(options, nodes[0]):
            for feature in range(plan.features.shape[1]):
                visible[feature] = plan.features[number, feature]
            for extra in range(plan.shown.shape[1]):
                visible[table.features.width + extra] = plan.shown[tree, extra]
            _mark(drawn, sample, True)
            if len(phi_table) == 0:
                grow_in_weka_order(problem, nodes)
            else:
                if number != entered:  # Trees on one sample share their root's entries.
                    entries, entered = entries_of(sample, columns, scratch.weight_of, options), number
                grow(problem, nodes, entries, flags, scratch)
            _mark(drawn, sample, False)
            if options.collapse:
                collapse(nodes)
            if options.prune and nodes[0].column != LEAF:
                prune(problem, nodes)

        stored = with_room(stored, root[tree] + len(nodes))
        n_nodes, answers = _store(problem, nodes, stored[root[tree] :], answers, root[tree])
        root[tree + 1] = root[tree] + n_nodes
    return Forest(root, n_classes, stored[: root[-1]], trimmed(answers, root[-1]))


@inner_step
def _mark(marks: np.ndarray, sample: Sample, mark: bool) -> None:
    for row in sample.rows:
        marks[row] = mark


@kernel
def _tabulate_phi(start: np.ndarray, weights: np.ndarray, limit: int) -> np.ndarray:
    """x·ln x for every sum of weights that can occur; empty unless all are whole, from 1 to `limit`."""
    heaviest, whole = 0.0, True
    for drawn in range(len(start) - 1):
        heaviest = max(heaviest, add_up(weights[start[drawn] : start[drawn + 1]]))
    for weight in weights:
        whole &= weight >= 1 and weight == np.floor(weight)
    table = np.empty(int(heaviest) + 1 if whole and heaviest <= limit else 0, np.float64)
    for weight in range(len(table)):
        table[weight] = x_log_x(float(weight))
    return table


@step
def _store(
    problem: Problem, nodes: list[Node], stored: np.ndarray, answers: Distributions, n_answers: int
) -> tuple[int, Distributions]:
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
        distribution = problem.class_weights[: problem.n_classes if node.column == LEAF else 0]
        if node.column == LEAF:  # An empty leaf answers as its parent would.
            source = parent if node.empty else node
            _fill_distribution(problem, source.counted, source.weight, distribution)
        answers = with_answer(answers, n_answers + index, distribution)
        distribution[:] = 0.0
        index += 1

    for index in range(len(queue) - 1, -1, -1):
        record = stored[index]
        if record.column == LEAF:
            record.zero_leaf = index
        else:
            record.zero_leaf = stored[record.first_child + branch_of(0.0, record.threshold)].zero_leaf
    return len(queue), answers


@inner_step
def _fill_distribution(problem: Problem, sample: Sample, weight: float, shares: np.ndarray) -> None:
    add_class_weights(shares, problem.target, sample)
    for kind in range(len(shares)):
        if problem.options.laplace:
            shares[kind] = (shares[kind] + 1) / (weight + len(shares))
        else:
            shares[kind] = 0.0 if is_zero(weight) else shares[kind] / weight


@step
def with_answer(answers: Distributions, index: int, distribution: np.ndarray) -> Distributions:
    """Append a dense distribution as answer number `index`."""
    start, to = with_room(answers.start, index + 2), answers.start[index]
    classes = with_room(answers.classes, to + len(distribution))
    probabilities = with_room(answers.probabilities, to + len(distribution))
    for kind in range(len(distribution)):
        classes[to], probabilities[to] = kind, distribution[kind]
        to += distribution[kind] != 0
    start[index + 1] = to
    return Distributions(start, classes, probabilities)


@step
def trimmed(answers: Distributions, count: int) -> Distributions:
    end = answers.start[count]
    return Distributions(answers.start[: count + 1], answers.classes[:end], answers.probabilities[:end])


@step
def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array, or a copy with room for `size` items and as many again."""
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for index in range(len(array)):
        larger[index] = array[index]
    return larger
