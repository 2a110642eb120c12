"""A tree under construction: its nodes, with the rows that each holds."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, lean_step, step
from mekatwin_native.learners.j48.branching import LEAF, branch_of
from mekatwin_native.learners.j48.forest import Distributions, append_answer, with_room
from mekatwin_native.weka.tolerance import is_zero

NO_ROW = -1

DRAFT = np.dtype(
    [
        ("weight", np.float64),
        ("majority", np.float64),  # The weight of the heaviest class, which is `leader`.
        ("leader", np.int64),
        ("branch_weight", np.float64),  # The part of the parent's weight that goes to this child.
        ("errors", np.float64),  # The subtree's: on the training rows while collapsing, then estimated.
        ("threshold", np.float64),
        ("column", np.int64),
        ("parent", np.int64),
        ("first_child", np.int64),
        ("n_children", np.int64),
        ("first_row", np.int64),  # The head of the linked list of its own rows.
        ("n_holders", np.int64),  # This many children, even if pruned, hold its other rows.
        ("first", np.int64),  # The slice of rows that is being sent through it.
        ("end", np.int64),
        ("level", np.int64),  # The buffer that has its entries until it is split.
        ("nominal", np.bool_),
        ("empty", np.bool_),
        ("pruned", np.bool_),
    ],
    align=True,
)


class LinkedRows(NamedTuple):
    """Each row's class and weight, and the next row in its node's linked list."""

    target: np.ndarray
    weight_of: np.ndarray
    after: np.ndarray


@lean_step
def gather(nodes: np.ndarray, top: int, after: np.ndarray, stack: np.ndarray, into: np.ndarray) -> int:
    """Write the rows of the subtree at `top` to `into`, and return their number."""
    stack[0] = top
    depth, count = 1, 0
    while depth:
        depth -= 1
        node = nodes[stack[depth]]
        row = node.first_row
        while row != NO_ROW:
            into[count] = row
            row = after[row]
            count += 1
        for child in range(node.first_child, node.first_child + node.n_holders):
            stack[depth] = child
            depth += 1
    return count


@inner_step
def chain_to(node: np.void, rows: np.ndarray, after: np.ndarray) -> None:
    """Prepend rows to a node's linked list, keeping their order."""
    for index in range(len(rows) - 1, -1, -1):
        after[rows[index]] = node["first_row"]
        node["first_row"] = rows[index]


@step
def store(
    nodes: np.ndarray,
    n_nodes: int,
    cases: LinkedRows,
    n_classes: int,
    laplace: bool,
    into: np.ndarray,
    answers: Distributions,
    n_stored: int,
) -> tuple[int, Distributions]:
    """Append the nodes that survived pruning to the forest, breadth first, with their distributions."""
    queue, stack = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    count = _write_nodes(nodes, queue, into[n_stored:])
    rows, shares = np.empty(len(cases.after), np.uint32), np.empty(n_classes, np.float64)
    start, classes, probabilities = answers
    start = with_room(start, n_stored + count + 1)
    for index in range(count):
        start[n_stored + index + 1] = to = start[n_stored + index]
        node = nodes[queue[index]]
        if node.column != LEAF:
            continue
        if to + n_classes > len(classes):
            classes = with_room(classes, to + n_classes)
            probabilities = with_room(probabilities, to + n_classes)
        # An empty leaf predicts as its parent would.
        source = node.parent if index and node.empty else queue[index]
        n_rows = gather(nodes, source, cases.after, stack, rows)
        _share_out(shares, cases, rows, n_rows, nodes[source].weight, laplace)
        append_answer(Distributions(start, classes, probabilities), n_stored + index, shares)
    return count, Distributions(start, classes, probabilities)


@inner_step
def _write_nodes(nodes: np.ndarray, queue: np.ndarray, into: np.ndarray) -> int:
    queue[0] = 0
    index, count = 0, 1
    while index < count:
        node, record = nodes[queue[index]], into[index]
        record.column, record.threshold, record.nominal = node.column, node.threshold, node.nominal
        record.first_child, record.n_children = count, node.n_children
        record.weight, record.errors = node.weight, node.weight - node.majority
        record.share = node.branch_weight / nodes[node.parent].weight if index and not node.empty else 0.0
        for child in range(node.first_child, node.first_child + node.n_children):
            nodes[child].parent = queue[index]
            queue[count] = child
            count += 1
        index += 1
    for index in range(count - 1, -1, -1):
        record = into[index]
        record.zero_leaf = index
        if record.column != LEAF:
            branch = branch_of(0.0, record.threshold, record.nominal)
            record.zero_leaf = into[record.first_child + branch].zero_leaf
    return count


@inner_step
def _share_out(
    shares: np.ndarray, cases: LinkedRows, rows: np.ndarray, n_rows: int, weight: float, laplace: bool
) -> None:
    for kind in range(len(shares)):
        shares[kind] = 0.0
    for index in range(n_rows):
        shares[np.uint32(cases.target[rows[index]])] += cases.weight_of[rows[index]]
    for kind in range(len(shares)):
        if laplace:
            shares[kind] = (shares[kind] + 1) / (weight + len(shares))
        else:
            shares[kind] = 0.0 if is_zero(weight) else shares[kind] / weight
