"""A batch of trees as they are grown, and the rules of growth that RandomTree and REPTree share.

A column is known by its place in the learner's order: leading extras, features, other extras.
"""

import math
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.views import Views
from mekatwin_native.java.random import next_below
from mekatwin_native.learners.trees.integers import unsigned
from mekatwin_native.weka.entropy import LN_2
from mekatwin_native.weka.tolerance import exceeds

LEAF = -1
# A node's children lie side by side after it. Its classes with their weights lie from `first` to `end`.
NODE = np.dtype(
    [(name, np.int32) for name in ("place", "child", "first", "end")] + [("point", float), ("share", float)]
)


class Grown(NamedTuple):
    """Tree `t` has the nodes from `root[t]` to `root[t + 1]`. `used` counts the nodes and the entries."""

    root: np.ndarray
    nodes: np.ndarray
    kinds: np.ndarray
    weights: np.ndarray
    used: np.ndarray


class Batch(NamedTuple):
    """The tasks, as kernels take them, each with its random stream."""

    views: Views
    targets: np.ndarray
    target: np.ndarray
    n_classes: np.ndarray
    states: np.ndarray


class Rules(NamedTuple):
    draws_columns: bool
    """RandomTree tries a few columns at random, and REPTree all in turn."""
    n_drawn: int
    """Below 1, it depends on the number of columns."""
    first_drawn_wins: bool
    min_leaf: float
    max_depth: int


def empty_trees(n_trees: int, room: int) -> Grown:
    nodes, kinds = np.empty(room, NODE), np.empty(room, np.int32)
    return Grown(np.zeros(n_trees + 1, np.int64), nodes, kinds, np.empty(room), np.zeros(2, np.int64))


@inner_step
def has_room(grown: Grown, count: int) -> bool:
    """For so many more nodes and entries."""
    return max(grown.used[0], grown.used[1]) + count <= len(grown.nodes)


@step
def enlarged(grown: Grown) -> Grown:
    room = 2 * len(grown.nodes)
    nodes, kinds, weights = np.empty(room, NODE), np.empty(room, np.int32), np.empty(room, np.float64)
    for node in range(grown.used[0]):
        nodes[node] = grown.nodes[node]
    for entry in range(grown.used[1]):
        kinds[entry], weights[entry] = grown.kinds[entry], grown.weights[entry]
    return Grown(grown.root, nodes, kinds, weights, grown.used)


@inner_step
def add_leaves(grown: Grown, count: int) -> int:
    """The number of the first. They have no class yet."""
    first = grown.used[0]
    for node in grown.nodes[first : first + count]:
        node["place"], node["first"], node["end"], node["share"] = LEAF, 0, 0, 0.0
    grown.used[0] += count
    return first


@inner_step
def set_classes(grown: Grown, node: int, weights: np.ndarray) -> None:
    """From a weight for every class."""
    to = grown.nodes[node]["first"] = grown.used[1]
    for kind in range(len(weights)):
        grown.kinds[to], grown.weights[to] = kind, weights[kind]
        to += weights[kind] != 0
    grown.nodes[node]["end"] = grown.used[1] = to


@inner_step
def mark_as_reached(grown: Grown, node: int) -> None:
    """The last node to get its classes has rows. If those weigh nothing, an entry of 0 says so."""
    if grown.nodes[node]["first"] == grown.used[1]:
        grown.kinds[grown.used[1]], grown.weights[grown.used[1]] = 0, 0.0
        grown.nodes[node]["end"] = grown.used[1] = grown.used[1] + 1


@inner_step
def has_answer(grown: Grown, node: int, initial: float) -> bool:
    """Whether it has weight, or at least rows and a count to add to every class."""
    total, first, end = 0.0, grown.nodes[node]["first"], grown.nodes[node]["end"]
    for entry in range(first, end):
        total += grown.weights[entry]
    return total > 0 or (end > first and initial > 0)


@inner_step
def read_classes(grown: Grown, node: int, weights: np.ndarray) -> None:
    weights[:] = 0.0
    for entry in range(grown.nodes[node]["first"], grown.nodes[node]["end"]):
        weights[grown.kinds[entry]] = grown.weights[entry]


@inner_step
def list_places(views: Views, task: int, width: int, window: np.ndarray) -> int:
    """List and count the columns that a task sees."""
    count, n_leading = 0, views.extras.n_leading
    for extra in range(n_leading):
        window[count] = extra
        count += views.shown[task, extra]
    if len(views.features):
        for column in range(width):
            window[count] = n_leading + column
            count += views.features[views.sample[task], column]
    else:
        of_features = window[count : count + width]
        for column in range(width):
            of_features[column] = n_leading + column
        count += width
    for extra in range(n_leading, len(views.extras.n_values)):
        window[count] = width + extra
        count += views.shown[task, extra]
    return count


@inner_step
def fewest_tried(rules: Rules, n_columns: int) -> int:
    """More are tried until one has a gain."""
    if not rules.draws_columns:
        return n_columns
    return rules.n_drawn if rules.n_drawn > 0 else int(math.log(max(n_columns, 1)) / LN_2) + 1


@inner_step
def next_place(rules: Rules, window: np.ndarray, n_tried: int, state: np.ndarray) -> int:
    """A drawn column moves to the window's end, and the next node finds the window as this one left it."""
    if not rules.draws_columns:
        return window[n_tried]
    last = len(window) - 1 - n_tried
    drawn, last = unsigned(next_below(state, last + 1)), unsigned(last)
    window[drawn], window[last] = window[last], window[drawn]
    return window[last]


@inner_step
def wins(rules: Rules, gain: float, place: int, best_gain: float, best_place: int) -> bool:
    """Gains are compared exactly, and one within Weka's tolerance of 0 is none."""
    is_earlier = gain == best_gain and place < best_place and not rules.first_drawn_wins
    return exceeds(gain, 0.0) and (gain > best_gain or is_earlier)


@inner_step
def point_between(low: float, high: float) -> float:
    """Values below it go left. Where the sum overflows upwards, Java's recursion has no end."""
    middle = (low + high) / 2
    return middle if low < middle <= high else high


@inner_step
def branch_of(value: float, point: float, n_values: int) -> int:
    return int(value) if n_values else int(value >= point)
