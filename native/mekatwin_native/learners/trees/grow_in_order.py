"""Growing trees on fractional weights or missing values, where the order of the rows decides last bits.

RandomTree sorts a node's rows by each numeric column that it tries, and the children inherit the order that
is left. REPTree sorts each column once, at the root.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, signed, step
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
    Rules,
    add_leaves,
    enlarged,
    fewest_tried,
    has_room,
    list_positions,
    mark_as_reached,
    next_position,
    point_between,
    read_classes,
    set_classes,
    wins,
)
from mekatwin_native.weka.cuts import NO_CUT, RIGHT, Cases, best_cut, sort_by_value
from mekatwin_native.weka.entropy import entropy_given_branch, entropy_of_classes
from mekatwin_native.weka.sorting import weka_sort
from mekatwin_native.weka.tolerance import is_zero


class _Test(NamedTuple):
    gain: float
    point: float
    by_branch: np.ndarray
    shares: np.ndarray


class _Root(NamedTuple):
    """`ranks[i]` has each case's rank in the tree's `i`th column."""

    cases: Cases
    ranks: np.ndarray


@kernel
def grow_in_order(source: Source, batch: Batch, rules: Rules, most_ranks: int, grown: Grown) -> Grown:
    positions = np.empty(len(source.n_values) + 1, np.uint32)
    for task in range(len(batch.target)):
        window = positions[: list_positions(batch.views, task, source.features.width, positions)]
        cases = cases_of(batch.views.samples, batch.views.sample[task], batch.targets[batch.target[task]])
        n_ranked = 0 if rules.draws_columns else min(len(window), most_ranks // (len(cases.rows) + 1))
        root = _Root(cases, np.empty((n_ranked, len(cases.rows)), np.uint32))
        for index in range(n_ranked):
            if not source.n_values[window[index]]:
                _fill_ranks(source, window[index], cases, root.ranks[index])
        grown = _grow_tree(source, root, batch.n_classes[task], window, batch.states[task], rules, grown)
        grown.root[task + 1] = grown.used[0]
    return grown


@step
def _grow_tree(
    source: Source,
    root: _Root,
    n_classes: int,
    window: np.ndarray,
    state: np.ndarray,
    rules: Rules,
    grown: Grown,
) -> Grown:
    classes = np.empty(n_classes, np.float64)
    count_classes(root.cases, classes)
    while not has_room(grown, n_classes + 1):
        grown = enlarged(grown)
    waiting = [(add_leaves(grown, 1), 0, root.cases, positions(len(root.cases.rows)))]
    set_classes(grown, waiting[0][0], classes)
    while waiting:
        node, depth, cases, at_root = waiting.pop()
        read_classes(grown, node, classes)
        total = add_up(classes if depth or rules.draws_columns else cases.weights)
        if total < 2 * rules.min_leaf or _is_pure(classes) or depth >= rules.max_depth:
            continue
        order = positions(len(cases.rows))
        position, test = _best_test(source, root, cases, at_root, order, n_classes, window, state, rules)
        if position == LEAF or not (rules.draws_columns or _count_large(test.by_branch, rules.min_leaf) > 1):
            continue
        while not has_room(grown, len(test.by_branch) * (n_classes + 1)):
            grown = enlarged(grown)
        child, values = add_leaves(grown, len(test.by_branch)), read_values(source, position, cases.rows)
        grown.nodes[node]["place"], grown.nodes[node]["point"], grown.nodes[node]["child"] = (
            position,
            test.point,
            child,
        )
        for branch in range(len(test.by_branch) - 1, -1, -1):
            share = grown.nodes[child + branch]["share"] = test.shares[branch]
            part, taken = cases_in_branch(
                cases, order, values, test.point, source.n_values[position], branch, share
            )
            for index in range(len(taken)):
                taken[index] = at_root[taken[index]]
            if len(taken):
                set_classes(grown, child + branch, test.by_branch[branch])
                mark_as_reached(grown, child + branch)
                waiting.append((child + branch, depth + 1, part, taken))
    return grown


@inner_step
def _is_pure(classes: np.ndarray) -> bool:
    largest = classes[0]
    for weight in classes:
        largest = max(largest, weight)
    return is_zero(largest - add_up(classes))


@inner_step
def _count_large(by_branch: np.ndarray, least: float) -> int:
    count = 0
    for branch in range(len(by_branch)):
        count += add_up(by_branch[branch]) >= least
    return count


@step
def _best_test(
    source: Source,
    root: _Root,
    cases: Cases,
    at_root: np.ndarray,
    order: np.ndarray,
    n_classes: int,
    window: np.ndarray,
    state: np.ndarray,
    rules: Rules,
) -> tuple[int, _Test]:
    best_position, best = LEAF, _Test(0.0, 0.0, np.empty((0, 0), np.float64), np.empty(0, np.float64))
    n_fewest = fewest_tried(rules, len(window))
    for n_tried in range(len(window)):
        if n_tried >= n_fewest and best_position != LEAF:
            break
        position = signed(next_position(rules, window, n_tried, state))
        values, n_values, own = read_values(source, position, cases.rows), source.n_values[position], order
        if not n_values and rules.draws_columns:
            sort_by_value(values, order)
        elif not n_values:
            own = _order_as_at_root(source, root, window[n_tried], n_tried, at_root)
        test = _test_of(values, cases, own, n_values, n_classes, best.gain, rules)
        if wins(rules, test.gain, position, best.gain, best_position):
            best_position, best = position, test
    return best_position, best


@step
def _fill_ranks(source: Source, position: int, cases: Cases, ranks: np.ndarray) -> None:
    order = positions(len(ranks))
    sort_by_value(read_values(source, signed(position), cases.rows), order)
    for rank in range(len(order)):
        ranks[order[rank]] = rank


@step
def _order_as_at_root(
    source: Source, root: _Root, position: int, index: int, at_root: np.ndarray
) -> np.ndarray:
    ranks = root.ranks[index] if index < len(root.ranks) else np.empty(len(root.cases.rows), np.uint32)
    if index >= len(root.ranks):
        _fill_ranks(source, position, root.cases, ranks)
    keys, order = np.empty(len(at_root), np.float64), positions(len(at_root))
    for case in range(len(keys)):
        keys[case] = ranks[at_root[case]]
    weka_sort(keys, order)
    return order


@step
def _test_of(
    values: np.ndarray,
    cases: Cases,
    order: np.ndarray,
    n_values: int,
    n_classes: int,
    to_beat: float,
    rules: Rules,
) -> _Test:
    """A cut is chosen on the known values. The gain then counts the others too, which can only lower it."""
    by_branch, point, n_known = np.zeros((n_values if n_values else 2, n_classes), np.float64), 0.5, 0
    for case in order:
        if not np.isnan(values[case]):
            by_branch[int(values[case]) if n_values else RIGHT, cases.kinds[case]] += cases.weights[case]
            n_known += 1
    if not n_values:
        _, cut, _ = best_cut(
            values, cases, order[:n_known], by_branch, entropy_of_classes(by_branch), -to_beat
        )
        # Weka may test a column that has no cut, if its known values weigh next to nothing. They go right.
        point = -np.inf if cut == NO_CUT else point_between(values[order[cut - 1]], values[order[cut]])

    shares = np.empty(len(by_branch), np.float64)
    for branch in range(len(by_branch)):
        shares[branch] = add_up(by_branch[branch])
    known = add_up(shares)
    is_unknown = is_zero(known) if rules.draws_columns else not known > 0
    for branch in range(len(by_branch)):
        shares[branch] = 1 / len(by_branch) if is_unknown else shares[branch] / known
    for case in order[: len(order) if n_known < len(order) else 0]:
        for branch in range(len(by_branch) if np.isnan(values[case]) else 0):
            by_branch[branch, cases.kinds[case]] += shares[branch] * cases.weights[case]
    return _Test(entropy_of_classes(by_branch) - entropy_given_branch(by_branch), point, by_branch, shares)
