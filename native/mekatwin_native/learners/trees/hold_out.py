"""The held-out fold of a tree, which is used for pruning and backfitting."""

import numpy as np

from mekatwin_native.compiling import bulky_kernel, inner_step, signed, step
from mekatwin_native.core.views import Samples, Views
from mekatwin_native.java.random import shuffle
from mekatwin_native.java.summing import add_up
from mekatwin_native.learners.trees.columns import (
    Source,
    cases_in_branch,
    cases_of,
    count_classes,
    positions,
    read_values,
)
from mekatwin_native.learners.trees.grown import (
    LEAF,
    Batch,
    Grown,
    branch_of,
    enlarged,
    has_answer,
    has_room,
    read_classes,
    set_classes,
)
from mekatwin_native.weka.cuts import Cases
from mekatwin_native.weka.folds import fold_start, stratified

NO_FOLD = -1


def with_fold_held_out(batch: Batch, n_folds: int, fold: np.ndarray) -> tuple[Batch, Samples]:
    """The batch without each task's `fold`, and for each task that fold's rows.

    With `NO_FOLD`, or with fewer rows than folds, on which Java throws, all rows are used to grow.
    """
    views, size = batch.views, np.diff(batch.views.samples.start)[batch.views.sample].sum()
    growing, held = (
        Samples(np.zeros(views.size + 1, np.int64), np.empty(size, np.uint32), np.empty(size))
        for _ in range(2)
    )
    _deal(batch, n_folds, fold, growing, held)
    features = views.features[views.sample] if len(views.features) else views.features
    growing = Samples(growing.start, growing.rows[: growing.start[-1]], growing.weights[: growing.start[-1]])
    return batch._replace(
        views=Views(growing, np.arange(views.size), features, views.extras, views.shown)
    ), held


@bulky_kernel
def _deal(batch: Batch, n_folds: int, folds: np.ndarray, growing: Samples, held: Samples) -> None:
    for task in range(len(batch.target)):
        cases = cases_of(batch.views.samples, batch.views.sample[task], batch.targets[batch.target[task]])
        order, fold, first, end = positions(len(cases.rows)), folds[task], 0, 0
        shuffle(order, batch.states[task])
        order = stratified(order, cases.kinds, n_folds)
        if fold != NO_FOLD and len(order) >= n_folds:
            first, end = fold_start(len(order), n_folds, fold), fold_start(len(order), n_folds, fold + 1)
        _append(held, task, cases, order[first:end])
        for position in range(end, len(order)):
            order[position - end + first] = order[position]
        order = order[: len(order) - end + first]
        if end:
            shuffle(order, batch.states[task])
        _append(growing, task, cases, order)


@inner_step
def _append(samples: Samples, sample: int, cases: Cases, order: np.ndarray) -> None:
    to = samples.start[sample]
    for case in order:
        samples.rows[to], samples.weights[to] = cases.rows[case], cases.weights[case]
        to += 1
    samples.start[sample + 1] = to


@bulky_kernel
def use_held_out(
    source: Source, batch: Batch, held: Samples, prunes: bool, initial: np.ndarray, grown: Grown
) -> Grown:
    """REPTree prunes by the held-out rows and then adds them. RandomTree answers from those rows alone.

    `initial` has what each task's tree adds to the weight of every class.
    """
    for task in range(len(batch.target)):
        cases = cases_of(held, task, batch.targets[batch.target[task]])
        if len(cases.rows):
            root, errors = grown.root[task], np.zeros(grown.root[task + 1] - grown.root[task], np.float64)
            grown = _pour(source, cases, root, batch.n_classes[task], prunes, initial[task], errors, grown)
            if prunes:
                _prune(source, root, errors, grown)
    return grown


@step
def _pour(
    source: Source,
    held: Cases,
    root: int,
    n_classes: int,
    prunes: bool,
    initial: float,
    errors: np.ndarray,
    grown: Grown,
) -> Grown:
    """Send the held-out rows down the tree.

    Update each node's class weights, and note the old ones' errors.
    """
    classes, added = np.empty(n_classes, np.float64), np.empty(n_classes, np.float64)
    waiting = [(root, 0, held)]
    while waiting:
        node, predicted, cases = waiting.pop()
        read_classes(grown, node, classes)
        if has_answer(grown, node, initial):
            predicted = _likeliest(classes, initial)
        for case in range(len(cases.rows)):
            errors[node - root] += cases.weights[case] if cases.kinds[case] != predicted else 0.0
        count_classes(cases, added)
        for kind in range(n_classes if prunes else 0):
            added[kind] += classes[kind]
        while not has_room(grown, n_classes + 1):
            grown = enlarged(grown)
        set_classes(grown, node, added)

        position, point, child = (
            grown.nodes[node]["place"],
            grown.nodes[node]["point"],
            grown.nodes[node]["child"],
        )
        if position == LEAF:
            continue
        values, n_values = read_values(source, signed(position), cases.rows), source.n_values[position]
        children = grown.nodes[child : child + max(n_values, 2)]
        if not (prunes or _share_anew(cases, values, point, n_values, children)):
            grown.nodes[node]["place"] = LEAF
            continue
        order = positions(len(values))
        for branch in range(len(children)):
            part, _ = cases_in_branch(
                cases, order, values, point, n_values, branch, children[branch]["share"]
            )
            waiting.append((child + branch, predicted, part))
    return grown


@inner_step
def _likeliest(classes: np.ndarray, initial: float) -> int:
    """Weka compares probabilities, in which weights that differ in a last bit may tie."""
    total, holder = 0.0, 0
    for weight in classes:
        total += weight + initial
    for kind in range(len(classes)):
        if (classes[kind] + initial) / total > (classes[holder] + initial) / total:
            holder = kind
    return holder


@inner_step
def _share_anew(cases: Cases, values: np.ndarray, point: float, n_values: int, children: np.ndarray) -> bool:
    """Set the branches' shares from these rows. Return False if no row with weight has a known value."""
    total = 0.0
    for child in children:
        child["share"] = 0.0
    for case in range(len(values)):
        if not np.isnan(values[case]):
            children[branch_of(values[case], point, n_values)]["share"] += cases.weights[case]
    for child in children:
        total += child["share"]
    for child in children:
        child["share"] /= total
    return total > 0


@inner_step
def _prune(source: Source, root: int, errors: np.ndarray, grown: Grown) -> None:
    """From the leaves up, a subtree stays only if it makes fewer errors than a leaf would."""
    for index in range(len(errors) - 1, -1, -1):
        node = grown.nodes[root + index]
        if node["place"] != LEAF:
            first = node["child"] - root
            of_subtree = add_up(errors[first : first + max(source.n_values[node["place"]], 2)])
            if of_subtree >= errors[index]:
                node["place"] = LEAF
            else:
                errors[index] = of_subtree
