"""Growing a J48 tree (`weka.classifiers.trees.j48.ClassifierTree`) on whole weights and known values.

Sums of whole numbers come out alike in any order, so a node can inherit its parent's sorted columns and
counts, and the tree's rows can be rearranged in place.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.kernels.j48_choice import OFFER, choose, is_worth_splitting, many_valued_from, note
from mekatwin_native.kernels.j48_flags import Flags, count_flags, offer_flags
from mekatwin_native.kernels.j48_gain import (
    LARGEST_MINIMUM_SIDE,
    Tally,
    Terms,
    minimum_side,
    nominal_candidate,
    numeric_candidate,
    side_term,
)
from mekatwin_native.kernels.j48_node import (
    LEAF,
    Node,
    Options,
    Problem,
    Sample,
    branches_of,
    new_leaf,
    set_test,
)
from mekatwin_native.kernels.table import SortedColumns, Table, restrict


class Scratch(NamedTuple):
    """What the trees of a forest share. `weight_of` and the last two lines of `by_class` are left zero."""

    terms: Terms
    weight_of: np.ndarray
    by_class: np.ndarray
    cuts: np.ndarray
    offers: np.ndarray


@step
def new_scratch(phi_table: np.ndarray, n_rows: int, n_columns: int, n_classes: int) -> Scratch:
    size = len(phi_table)
    terms = Terms(
        phi_table,
        np.empty(size, np.float64),
        np.empty(size + n_classes, np.float64),
        np.empty(n_classes, np.int64),
    )
    weight_of, by_class = np.zeros(n_rows, np.int64), np.zeros((3, n_classes), np.int64)
    return Scratch(terms, weight_of, by_class, np.empty(n_rows, np.float64), np.empty(n_columns + 1, OFFER))


@step
def entries_of(
    sample: Sample, columns: SortedColumns, weight_of: np.ndarray, options: Options
) -> SortedColumns:
    """A sample's part of the columns that could split it."""
    if len(columns.columns) == 0:
        return columns
    _set_weights(weight_of, sample, 1)
    # Of any split, some branch that holds only non-zero values weighs this much.
    entries = restrict(columns, weight_of, min(options.min_leaf, LARGEST_MINIMUM_SIDE))
    _set_weights(weight_of, sample, 0)
    return entries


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
        column, threshold = _find_split(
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


@inner_step
def _find_split(
    problem: Problem,
    sample: Sample,
    weight: float,
    entries: SortedColumns,
    flags: Flags,
    counts: np.ndarray,
    commonest: int,
    scratch: Scratch,
    many_valued: float,
) -> tuple[int, float]:
    options, by_class, n_classes = problem.options, scratch.by_class, problem.n_classes
    class_phi = _tabulate_classes(problem.target, sample, by_class[0], scratch.terms)
    tally = Tally(
        problem.target, scratch.weight_of, by_class[0][:n_classes], by_class[1][:n_classes],
        by_class[2][:n_classes], scratch.cuts, scratch.terms, len(sample.rows), int(weight), weight,
        class_phi, minimum_side(weight, n_classes, options.min_leaf),
    )  # fmt: skip
    n_offers = n_of_flags = offer_flags(problem, tally, sample, flags, counts, commonest, scratch.offers)
    if len(entries.columns):
        _set_weights(scratch.weight_of, sample, 1)
        for side in range(tally.weight + 1):
            scratch.terms.sides[side] = side_term(tally, side)
        for place in range(len(entries.columns)):
            first, end = np.uint64(entries.start[place]), np.uint64(entries.start[place + 1])
            rows, values, column = entries.rows[first:end], entries.values[first:end], entries.columns[place]
            if problem.table.n_values[np.uint64(column)]:
                candidate = nominal_candidate(tally, rows, values, options.min_leaf)
            else:
                candidate = numeric_candidate(tally, rows, values, options.mdl_correction)
            n_offers = note(scratch.offers, n_offers, column, candidate)
        _set_weights(scratch.weight_of, sample, 0)
    return choose(problem, scratch.offers[:n_offers], n_of_flags, many_valued)


@inner_step
def _tabulate_classes(target: np.ndarray, sample: Sample, class_weights: np.ndarray, terms: Terms) -> float:
    """Note the weight and the terms of each class that the sample has; return Σ φ(class weight)."""
    class_phi, index, start = 0.0, 0, 0
    while index < len(sample.rows):
        kind, weight = target[sample.rows[index]], 0
        while index < len(sample.rows) and target[sample.rows[np.uint64(index)]] == kind:
            weight += int(sample.weights[np.uint64(index)])
            index += 1
        class_weights[kind], terms.class_start[kind] = weight, start
        for held in range(weight + 1):
            terms.classes[np.uint64(start + held)] = terms.phi[held] + terms.phi[np.uint64(weight - held)]
        class_phi += terms.phi[weight]
        start += weight + 1
    return class_phi


@inner_step
def _set_weights(weight_of: np.ndarray, sample: Sample, factor: int) -> None:
    for index in range(len(sample.rows)):
        weight_of[sample.rows[index]] = factor * int(sample.weights[index])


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
    for index in range(len(groups) - 1, -1, -1):
        group = np.uint64(groups[np.uint64(index)])
        start[group] -= 1
        to = np.uint64(start[group])
        arranged.rows[to], arranged.weights[to] = (
            sample.rows[np.uint64(index)],
            sample.weights[np.uint64(index)],
        )
    return arranged, start
