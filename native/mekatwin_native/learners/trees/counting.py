"""The best split of a node whose weights are integers.

Counts sum exactly in any order, and x ln x comes from a table. Only the terms of an entropy must keep Weka's
order, in which an empty class or branch adds an exact 0. A cheaper estimate, summed in another order, finds
the few cuts that need Weka's exact sum.
"""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, lean_step, signed
from mekatwin_native.learners.trees.grown import LEAF, Rules, next_position, wins
from mekatwin_native.learners.trees.histogram import (
    HALF,
    HEAVIEST_PAIRED,
    LOW_HALF,
    Histogram,
    NodeCounts,
    add_two_classes,
    link_by_level,
    list_levels,
)
from mekatwin_native.learners.trees.integers import unsigned
from mekatwin_native.learners.trees.levels import Levels, RowPartition
from mekatwin_native.weka.entropy import LN_2, x_log_x

# Per unit of weight: far more than the estimate can differ from Weka's sum.
_MARGIN = 1e-7


@kernel
def x_log_x_table(size: int) -> np.ndarray:
    table = np.empty(size, np.float64)
    for count in range(size):
        table[count] = x_log_x(float(count))
    return table


@inner_step
def node_of(first: int, end: int, counts: np.ndarray, table: np.ndarray) -> NodeCounts:
    result, total = 0.0, unsigned(0)
    for count in counts:
        result -= table[count]
        total += count
    return NodeCounts(first, end, counts, total, (result + table[total]) / (total * LN_2))


@lean_step
def best_test(
    node: NodeCounts,
    n_classes: int,
    levels: Levels,
    partition: RowPartition,
    histogram: Histogram,
    window: np.ndarray,
    n_fewest: int,
    state: np.ndarray,
    rules: Rules,
) -> tuple[int, int, int]:
    """The position of the best column, and the levels on either side of its cut."""
    is_paired = n_classes == 2 and node.total <= HEAVIEST_PAIRED * (node.end - node.first)
    if is_paired:
        _fill_pairs(node, histogram)
    best_gain, best_position, low, high = 0.0, LEAF, 0, 0
    for n_tried in range(len(window)):
        if n_tried >= n_fewest and best_position != LEAF:
            break
        position = signed(next_position(rules, window, n_tried, state))
        column = levels.columns[position]
        has_many_branches = column["n_values"] > 2
        if is_paired and not has_many_branches:
            count = add_two_classes(node, levels, position, partition, histogram)
        else:
            count = link_by_level(node, levels, position, partition, histogram)
        if not count:
            continue
        listed = histogram.levels[: list_levels(count, column, histogram)]
        if has_many_branches:
            gain, cut = _gain_of_values(node, partition, listed, column["zero"], histogram), 0
        elif is_paired:
            gain, cut = _cut_two_classes(node, listed, histogram, best_gain)
        else:
            gain, cut = _cut_any_classes(node, partition, listed, column["zero"], histogram, best_gain)
        if wins(rules, gain, position, best_gain, best_position):
            best_gain, best_position, low, high = (
                gain,
                position,
                histogram.levels[cut],
                histogram.levels[cut + 1],
            )
    return best_position, low, high


@inner_step
def _gain(node: NodeCounts, score: float) -> float:
    return node.entropy - -score / (node.total * LN_2)


@inner_step
def _gain_of_cut(node: NodeCounts, left: np.ndarray, table: np.ndarray) -> float:
    score = 0.0
    for is_left in (True, False):
        weight = unsigned(0)
        for number in range(len(node.counts)):
            count = left[number] if is_left else node.counts[number] - left[number]
            score, weight = score + table[count], weight + count
        score -= table[weight]
    return _gain(node, score)


@inner_step
def _fill_pairs(node: NodeCounts, histogram: Histogram) -> None:
    for line in range(3):
        pairs, table, count = (
            histogram.pairs[line],
            histogram.x_log_x,
            node.counts[line] if line < 2 else node.total,
        )
        for left in range(count + unsigned(1)):
            pairs[left] = table[left] + table[count - left]


@inner_step
def _cut_two_classes(
    node: NodeCounts, listed: np.ndarray, histogram: Histogram, to_beat: float
) -> tuple[float, int]:
    """The best gain, if it reaches `to_beat`, and the index in `listed` of the last level left of its cut."""
    mass, left, best = histogram.mass, unsigned(0), -np.inf
    of_no, of_yes, of_all = histogram.pairs[0], histogram.pairs[1], histogram.pairs[2]
    for cut in range(len(listed) - 1):
        level = listed[cut]
        left += mass[level]
        no, yes = left & LOW_HALF, left >> HALF
        estimate = of_no[no] + of_yes[yes] - of_all[no + yes]
        mass[level], histogram.left[cut], histogram.estimates[cut] = 0, left, estimate
        best = estimate if estimate > best else best
    mass[listed[-1]] = 0

    near, best_gain, best_cut = best - _MARGIN * node.total, -np.inf, 0
    if _gain(node, best) + _MARGIN < to_beat:
        return best_gain, best_cut
    for cut in range(len(listed) - 1):
        if histogram.estimates[cut] >= near:
            histogram.line[0], histogram.line[1] = histogram.left[cut] & LOW_HALF, histogram.left[cut] >> HALF
            gain = _gain_of_cut(node, histogram.line, histogram.x_log_x)
            if gain > best_gain:
                best_gain, best_cut = gain, cut
    return best_gain, best_cut


@inner_step
def _cut_any_classes(
    node: NodeCounts,
    partition: RowPartition,
    listed: np.ndarray,
    zero: int,
    histogram: Histogram,
    to_beat: float,
) -> tuple[float, int]:
    """As `_cut_two_classes`. The estimate is a running sum, in which a row changes only its class's terms."""
    table, left = histogram.x_log_x, histogram.line
    bar, best_gain, best_cut = (to_beat - node.entropy) * node.total * LN_2, -np.inf, 0
    for is_last_pass in (False, True):
        cells, n_left, came_near = 0.0, unsigned(0), False
        for number in range(len(node.counts)):
            left[number] = 0
            cells += table[node.counts[number]]
        for cut in range(len(listed) - 1):
            link, n_zeros = histogram.mass[listed[cut]], 0
            if listed[cut] == zero:
                link, n_zeros = unsigned(0), len(node.counts)
            while n_zeros or link:
                if n_zeros:
                    n_zeros -= 1
                    number, weight = n_zeros, histogram.zeros[n_zeros]
                else:
                    row, link = histogram.found.rows[link - unsigned(1)], histogram.following[link]
                    number, weight = histogram.number[partition.kind[row]], partition.weight[row]
                was, other = left[number], node.counts[number] - left[number]
                cells += table[was + weight] - table[was] + table[other - weight] - table[other]
                left[number], n_left = was + weight, n_left + weight
            estimate = cells - table[n_left] - table[node.total - n_left]
            if estimate >= bar - _MARGIN * node.total:
                bar, came_near = max(bar, estimate), True
                gain = _gain_of_cut(node, left, table) if is_last_pass else -np.inf
                if gain > best_gain:
                    best_gain, best_cut = gain, cut
        if not came_near:
            break
    for level in listed:
        histogram.mass[level] = 0
    return best_gain, best_cut


@inner_step
def _gain_of_values(
    node: NodeCounts, partition: RowPartition, listed: np.ndarray, zero: int, histogram: Histogram
) -> float:
    """The gain of a split with one branch for each value of a nominal column."""
    line, score = histogram.line, 0.0
    for level in listed:
        for number in range(len(node.counts)):
            line[number] = histogram.zeros[number] if level == zero else unsigned(0)
        link, weight = unsigned(0) if level == zero else histogram.mass[level], unsigned(0)
        histogram.mass[level] = 0
        while link:
            row, link = histogram.found.rows[link - unsigned(1)], histogram.following[link]
            line[histogram.number[partition.kind[row]]] += partition.weight[row]
        for number in range(len(node.counts)):
            score, weight = score + histogram.x_log_x[line[number]], weight + line[number]
        score -= histogram.x_log_x[weight]
    return _gain(node, score)
