"""A batch of trees as they are grown, and the rules of growth that RandomTree and REPTree share.

A column is known by its position in the learner's order: leading extras, features, other extras.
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
# A node's children are adjacent, and come after it. Its class weights are the entries `first:end` of `Grown`.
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
    """The tasks as the compiled functions take them, each with the state of its random generator."""

    views: Views
    targets: np.ndarray
    target: np.ndarray
    n_classes: np.ndarray
    states: np.ndarray


class Rules(NamedTuple):
    draws_columns: bool
    """RandomTree tries a few columns at random, and REPTree all in turn."""
    n_drawn: int
    """How many columns to draw. Below 1, it is derived from the number of columns."""
    first_drawn_wins: bool
    min_leaf: float
    max_depth: int


def empty_trees(n_trees: int, room: int) -> Grown:
    nodes, kinds = np.empty(room, NODE), np.empty(room, np.int32)
    return Grown(np.zeros(n_trees + 1, np.int64), nodes, kinds, np.empty(room), np.zeros(2, np.int64))


@inner_step
def has_room(grown: Grown, count: int) -> bool:
    """Whether `count` more nodes and entries fit."""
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
    """Append `count` leaves without class weights, and return the index of the first."""
    first = grown.used[0]
    for node in grown.nodes[first : first + count]:
        node["place"], node["first"], node["end"], node["share"] = LEAF, 0, 0, 0.0
    grown.used[0] += count
    return first


@inner_step
def set_classes(grown: Grown, node: int, weights: np.ndarray) -> None:
    """Store a node's non-zero class weights, given a weight for every class."""
    to = grown.nodes[node]["first"] = grown.used[1]
    for kind in range(len(weights)):
        grown.kinds[to], grown.weights[to] = kind, weights[kind]
        to += weights[kind] != 0
    grown.nodes[node]["end"] = grown.used[1] = to


@inner_step
def mark_as_reached(grown: Grown, node: int) -> None:
    """Record that the last node given to `set_classes` has rows. If they weigh nothing, add an entry of 0."""
    if grown.nodes[node]["first"] == grown.used[1]:
        grown.kinds[grown.used[1]], grown.weights[grown.used[1]] = 0, 0.0
        grown.nodes[node]["end"] = grown.used[1] = grown.used[1] + 1


@inner_step
def has_answer(grown: Grown, node: int, initial: float) -> bool:
    """Whether a node has its own distribution: it has weight, or has rows and a positive `initial` count."""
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
def list_positions(views: Views, task: int, width: int, window: np.ndarray) -> int:
    """Write the positions of the columns that a task sees into `window`, and return their number."""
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
    """The least number of columns that a node tries. More are tried until one has a gain."""
    if not rules.draws_columns:
        return n_columns
    return rules.n_drawn if rules.n_drawn > 0 else int(math.log(max(n_columns, 1)) / LN_2) + 1


@inner_step
def next_position(rules: Rules, window: np.ndarray, n_tried: int, state: np.ndarray) -> int:
    """The next column to try.

    A drawn one is swapped to the end of `window`, whose order the next node inherits.
    """
    if not rules.draws_columns:
        return window[n_tried]
    last = len(window) - 1 - n_tried
    drawn, last = unsigned(next_below(state, last + 1)), unsigned(last)
    window[drawn], window[last] = window[last], window[drawn]
    return window[last]


@inner_step
def wins(rules: Rules, gain: float, position: int, best_gain: float, best_position: int) -> bool:
    """Whether a column beats the best so far.

    Gains compare exactly, and one within Weka's tolerance of 0 loses.
    """
    is_earlier = gain == best_gain and position < best_position and not rules.first_drawn_wins
    return exceeds(gain, 0.0) and (gain > best_gain or is_earlier)


@inner_step
def point_between(low: float, high: float) -> float:
    """The split point between two values. Values below it go left.

    If their sum overflows to infinity, Java recurses without end.
    """
    middle = (low + high) / 2
    return middle if low < middle <= high else high


@inner_step
def branch_of(value: float, point: float, n_values: int) -> int:
    return int(value) if n_values else int(value >= point)
