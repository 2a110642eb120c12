"""The best test at a node: the one that leaves the labels the least variance."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.core.rows import Rows, value_at


class Training(NamedTuple):
    """The values other than 0 by column, each column ascending, and the relevant labels by row."""

    start: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    places: Rows
    """The features, with each value replaced by 1 + its index in `values`."""
    is_nominal: np.ndarray
    first_label: np.ndarray
    labels: np.ndarray


class PCTNode(NamedTuple):
    """The rows at the node that is being split, and scratch arrays."""

    members: np.ndarray
    weights: np.ndarray
    """Of every training row: how often the tree drew it, or 0 if it is not at this node."""
    totals: np.ndarray
    """The weight of each label."""
    weight: int
    squares: int
    """The sum of the squares of `totals`."""
    min_leaf: int
    side: np.ndarray
    entries: np.ndarray


@inner_step
def best_test(training: Training, node: PCTNode, column: int) -> tuple[float, float, float]:
    """The merit of a column's best test `low <= value <= high`, or -1 if it has none; then low and high.

    The rows that hold 0 are never visited: a side is gathered from the negative or the positive end.
    """
    count, values, entries = _find_entries(training, node, column), training.values, node.entries
    has_zeros, nominal = count < len(node.members), training.is_nominal[column]
    best, low, high = -1.0, -np.inf, 0.0
    for direction in (1, -1):
        at, weight, squares, products = 0 if direction > 0 else count - 1, 0, 0, 0
        while 0 <= at < count:
            value = values[entries[at]]
            # A nominal column is read upwards for each code alone, and downwards for all of them against 0.
            if not nominal and direction * value > 0:
                break
            if weight == 0:
                for label in range(len(node.side)):
                    node.side[label] = 0
            row = training.rows[entries[at]]
            added = node.weights[row]
            weight += added
            for position in range(training.first_label[row], training.first_label[row + 1]):
                label = training.labels[position]
                squares += added * (2 * node.side[label] + added)
                products += added * node.totals[label]
                node.side[label] += added
            at += direction
            following = values[entries[at]] if 0 <= at < count else 0.0
            if following == value or (nominal and direction < 0 and at >= 0):
                continue
            merit = _merit(node, weight, squares, products)
            if merit > best:
                best = merit
                if nominal:
                    low = high = value if direction > 0 else 0.0
                else:
                    high = _between(value, 0.0 if has_zeros and direction * following > 0 else following)
            if nominal:
                weight, squares, products = 0, 0, 0
    return best, low, high


@inner_step
def _find_entries(training: Training, node: PCTNode, column: int) -> int:
    """Put the node's part of a column into `node.entries`, ascending, and count it."""
    first, end, count = training.start[column], training.start[column + 1], 0
    if len(node.members) ** 2 > end - first:
        for entry in range(first, end):
            node.entries[np.uint64(count)] = entry
            count += node.weights[training.rows[np.uint64(entry)]] > 0
        return count
    # With so few rows, sorting them is faster than scanning the column.
    for member in range(len(node.members)):
        entry, at = int(value_at(training.places, node.members[member], column)) - 1, count
        if entry >= 0:
            while at and node.entries[at - 1] > entry:
                node.entries[at] = node.entries[at - 1]
                at -= 1
            node.entries[at] = entry
            count += 1
    return count


@inner_step
def _merit(node: PCTNode, weight: int, squares: int, products: int) -> float:
    """Up to a constant, the variance that a split removes from all the labels."""
    rest = node.weight - weight
    if weight < node.min_leaf or rest < node.min_leaf:
        return -1.0
    return squares / weight + (node.squares - 2 * products + squares) / rest


@inner_step
def _between(one: float, other: float) -> float:
    middle = one / 2 + other / 2
    return middle if middle < max(one, other) else min(one, other)
