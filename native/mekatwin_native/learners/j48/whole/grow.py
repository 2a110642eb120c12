"""The steps of growing a tree (`weka.classifiers.trees.j48.ClassifierTree`), each node from its parent."""

import numpy as np

from mekatwin_native.compiling import inner_step, lean_step
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.j48.branching import LEAF
from mekatwin_native.learners.j48.choice import is_worth_splitting
from mekatwin_native.learners.j48.draft import NO_ROW, LinkedRows, chain_to
from mekatwin_native.learners.j48.whole.entries import (
    NOBODY,
    EntryBuffers,
    NodeEntries,
    keep_entries,
    level_of,
    touch,
)
from mekatwin_native.learners.j48.whole.flags import Flags, count_flags
from mekatwin_native.learners.j48.whole.rows import AllColumns, Sorter, arrange, note_branches, weigh
from mekatwin_native.learners.j48.whole.tally import pack


@lean_step
def make_leaf(
    node: np.void, rows: np.ndarray, first: int, end: int, cases: LinkedRows, class_weights: np.ndarray
) -> None:
    node["weight"], node["majority"], node["leader"] = weigh(rows[first:end], cases, class_weights)
    node["first"], node["end"], node["branch_weight"] = first, end, node["weight"]
    node["column"], node["threshold"], node["nominal"], node["pruned"] = LEAF, 0.0, False, False
    node["first_child"] = node["n_children"] = node["n_holders"] = node["parent"] = node["level"] = 0
    node["first_row"], node["empty"] = NO_ROW, first == end


@inner_step
def prepare(
    rows: np.ndarray,
    n_rows: int,
    cases: LinkedRows,
    n_classes: int,
    two_classes: bool,
    sorter: Sorter,
    packed: np.ndarray,
    class_totals: np.ndarray,
) -> None:
    """Sort the root's rows by class, an order that every node keeps. Also pack them, and sum the classes."""
    for kind in range(n_classes):
        class_totals[kind] = 0
    for index in range(n_rows):
        row = rows[index]
        sorter.groups[index] = kind = cases.target[row]
        packed[row] = pack(cases.weight_of[row], kind, two_classes)
        class_totals[kind] += cases.weight_of[row]
    arrange(rows[:n_rows], n_classes, sorter)


@inner_step
def inherit(
    nodes: np.ndarray,
    index: int,
    rows: np.ndarray,
    cases: LinkedRows,
    features: Rows,
    table: NodeEntries,
    levels: EntryBuffers,
    visible: np.ndarray,
    flags: Flags,
) -> None:
    """Make a node's entries, and its counts of flags, from its parent's."""
    node = nodes[index]
    parent, own, counts = nodes[node.parent], levels.sizes[node.level], levels.counts[node.level]
    in_place = index > 0 and node.level == parent.level
    if not in_place:
        own.tag = index + 1
        for flag in range(counts.shape[1]):
            counts[0, flag] = counts[1, flag] = 0
    # The rows that move are its siblings', on either side of its own, if it stays on its parent's level.
    before = rows[parent.first : node.first] if in_place else rows[node.first : node.end]
    after = rows[node.end : parent.end if in_place else node.end]
    for side in range(2):
        count_flags(counts, flags, after if side else before, cases, nodes[0].leader, -1 if in_place else 1)
    if len(table.lines) == 0:
        return

    for side in range(2):
        moving = after if side else before
        touch(levels.touched, features, moving, True)
        for position in range(len(moving)):
            levels.owner[moving[position]] = NOBODY if in_place else own.tag
    above = parent.level if index else 0
    source = level_of(levels, above, levels.sizes[above].n_lines) if index else table
    into, wanted = level_of(levels, node.level, len(source.lines)), levels.touched if index else visible
    top, few = levels.sizes[above].top, 12 * (node.end - node.first) < parent.end - parent.first
    own.n_lines, own.top = keep_entries(source, into, top, wanted, levels.owner, own.tag, in_place, few)
    for side in range(2):
        touch(levels.touched, features, after if side else before, False)


@inner_step
def divide(
    nodes: np.ndarray,
    index: int,
    rows: np.ndarray,
    cases: LinkedRows,
    cells: AllColumns,
    sorter: Sorter,
    class_weights: np.ndarray,
    min_leaf: int,
    waiting: np.ndarray,
    count: int,
) -> int:
    """Make the children of a node that has its test, push them on the stack, and return its new size.

    The largest child is grown last, as the others need its parent's entries.
    """
    node = nodes[index]
    own = rows[node.first : node.end]
    note_branches(cells, node, own, sorter.groups)
    arrange(own, node.n_children, sorter)
    first, largest = node.first, node.first_child
    for branch in range(node.n_children):
        number = node.first_child + branch
        child = nodes[number]
        make_leaf(child, rows, first, node.first + sorter.end[branch], cases, class_weights)
        child.parent, child.level, first = index, node.level + 1, child.end
        if child.end - child.first > nodes[largest].end - nodes[largest].first:
            largest = number
    nodes[largest].level = node.level
    for turn in range(-1, node.n_children):
        number = largest if turn < 0 else node.first_child + turn
        if turn < 0 or number != largest:
            waiting[count] = number
            count += is_worth_splitting(nodes[number].weight, nodes[number].majority, min_leaf)
    return count


@inner_step
def chain_leaves(nodes: np.ndarray, n_nodes: int, rows: np.ndarray, after: np.ndarray) -> None:
    for index in range(n_nodes):
        if nodes[index].column == LEAF:
            chain_to(nodes[index], rows[nodes[index].first : nodes[index].end], after)
