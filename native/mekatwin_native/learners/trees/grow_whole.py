"""Growing trees where every weight is a whole number and no value is missing, as in nearly all forests."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import bulky_kernel, inner_step
from mekatwin_native.learners.trees.counting import best_test, node_of
from mekatwin_native.learners.trees.grown import (
    LEAF,
    Batch,
    Grown,
    Rules,
    add_leaves,
    enlarged,
    fewest_tried,
    has_room,
    list_places,
    point_between,
    set_classes,
)
from mekatwin_native.learners.trees.integers import unsigned
from mekatwin_native.learners.trees.levels import Levels, Seats, find_rows, seat_at
from mekatwin_native.learners.trees.tally import HALF, Node, Tally, new_tally

_UNSEATED = 2**32 - 1


class _Room(NamedTuple):
    """What one tree after another works in."""

    seats: Seats
    tally: Tally
    window: np.ndarray
    counts: np.ndarray
    stretch: np.ndarray
    """The seats of each child of the node that was just divided."""
    waiting: np.ndarray
    """Each node that has yet to grow, with its first seat, the end of its seats, and its depth."""


@bulky_kernel
def grow_whole(levels: Levels, x_log_x: np.ndarray, batch: Batch, rules: Rules, grown: Grown) -> Grown:
    n_rows, n_classes, n_branches = batch.targets.shape[1], 2, 2
    for count in batch.n_classes:
        n_classes = max(n_classes, count)
    for column in levels.columns:
        n_branches = max(n_branches, column["n_values"])
    rows, seat, kind = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    seat[:] = _UNSEATED
    room = _Room(
        Seats(rows, seat, kind, np.empty(n_rows, np.uint64), np.empty(n_rows, np.uint64)),
        new_tally(x_log_x, n_rows, n_classes),
        np.empty(len(levels.columns) + 1, np.uint32),
        np.empty(n_classes, np.uint64),
        np.empty((n_branches, 2), np.int64),
        np.empty((n_rows + 1, 4), np.int64),
    )
    task = 0
    while True:
        task = _grow_while_there_is_room(levels, batch, task, rules, room, grown)
        if task == len(batch.target):
            return grown
        grown = enlarged(grown)


@inner_step
def _grow_while_there_is_room(
    levels: Levels, batch: Batch, first: int, rules: Rules, room: _Room, grown: Grown
) -> int:
    """The first task that is not done."""
    for task in range(first, len(batch.target)):
        state, n_entries = batch.states[task, 0], grown.used[1]
        n_seated = _seat_rows(batch, task, room)
        is_done = _grow_tree(levels, batch, task, n_seated, rules, room, grown)
        for row in room.seats.rows[:n_seated]:
            room.seats.seat[row] = _UNSEATED
        if not is_done:
            batch.states[task, 0], grown.used[0], grown.used[1] = state, grown.root[task], n_entries
            return task
        grown.root[task + 1] = grown.used[0]
    return len(batch.target)


@inner_step
def _seat_rows(batch: Batch, task: int, room: _Room) -> int:
    """Seat and count the distinct rows, and count their classes."""
    samples, sample, seats, count = batch.views.samples, batch.views.sample[task], room.seats, 0
    target = batch.targets[batch.target[task]]
    room.counts[: batch.n_classes[task]] = 0
    for index in range(unsigned(samples.start[sample]), unsigned(samples.start[sample + 1])):
        row, weight = samples.rows[index], unsigned(samples.weights[index])
        if seats.seat[row] == _UNSEATED:
            seats.rows[count], seats.seat[row], seats.kind[row], seats.weight[row] = (
                row,
                count,
                target[row],
                0,
            )
            count += 1
        seats.weight[row] += weight
        seats.packed[row] = seats.weight[row] << HALF if target[row] else seats.weight[row]
        room.counts[seats.kind[row]] += weight
    return count


@inner_step
def _grow_tree(
    levels: Levels, batch: Batch, task: int, n_seated: int, rules: Rules, room: _Room, grown: Grown
) -> bool:
    """Depth first, as the random stream demands. False if the tree found no room."""
    n_classes = batch.n_classes[task]
    if not has_room(grown, n_classes + 1):
        return False
    root, waiting, state = add_leaves(grown, 1), room.waiting, batch.states[task]
    set_classes(grown, root, room.counts[:n_classes])
    if _is_pure(grown, root):
        return True
    width = len(levels.columns) - len(batch.views.extras.n_values)
    window = room.window[: list_places(batch.views, task, width, room.window)]
    n_fewest = fewest_tried(rules, len(window))
    waiting[0, 0], waiting[0, 1], waiting[0, 2], waiting[0, 3], n_waiting = root, 0, n_seated, 0, 1
    while n_waiting:
        n_waiting -= 1
        number, first, end, depth = waiting[n_waiting]
        node = _read_node(grown, number, first, end, room)
        if node.total < 2 * rules.min_leaf or depth >= rules.max_depth:
            continue
        place, low, high = best_test(
            node, n_classes, levels, room.seats, room.tally, window, n_fewest, state, rules
        )
        if place == LEAF:
            continue
        n_branches = max(levels.columns[place]["n_values"], 2)
        if not has_room(grown, n_branches + min(n_branches * len(node.counts), end - first) + 1):
            return False
        child = add_leaves(grown, n_branches)
        n_large = _divide(levels, node, number, place, high, child, rules, room, grown)
        if n_large < 2 and not rules.draws_columns:
            grown.used[0] = child
            continue
        values = levels.values[levels.columns[place]["first_value"] :]
        point = point_between(values[low], values[high])
        grown.nodes[number]["place"], grown.nodes[number]["point"], grown.nodes[number]["child"] = (
            place,
            point,
            child,
        )
        for branch in range(n_branches - 1, -1, -1):
            waiting[n_waiting, 0], waiting[n_waiting, 3] = child + branch, depth + 1
            waiting[n_waiting, 1], waiting[n_waiting, 2] = room.stretch[branch, 0], room.stretch[branch, 1]
            n_waiting += not _is_pure(grown, child + branch)
    return True


@inner_step
def _is_pure(grown: Grown, node: int) -> bool:
    return grown.nodes[node]["end"] - grown.nodes[node]["first"] < 2


@inner_step
def _read_node(grown: Grown, node: int, first: int, end: int, room: _Room) -> Node:
    entries = range(grown.nodes[node]["first"], grown.nodes[node]["end"])
    for number, entry in enumerate(entries):
        room.counts[number], room.tally.number[grown.kinds[entry]] = grown.weights[entry], number
    return node_of(first, end, room.counts[: len(entries)], room.tally.x_log_x)


@inner_step
def _divide(
    levels: Levels,
    node: Node,
    parent: int,
    place: int,
    high: int,
    child: int,
    rules: Rules,
    room: _Room,
    grown: Grown,
) -> int:
    """Give each child its rows and classes, and count those that weigh `min_leaf`.

    The rows of the branch that 0 takes stay where they are, so a sparse column costs only its entries.
    """
    seats, found, column = room.seats, room.tally.found, levels.columns[place]
    first, end = node.first, node.end
    count, values = find_rows(levels, place, seats, first, end, found), levels.values[column["first_value"] :]
    n_branches, has_many = max(column["n_values"], 2), column["n_values"] > 2
    of_zero, moved, line, n_large = (
        int(not has_many and column["zero"] >= high),
        room.tally.levels,
        room.tally.line,
        0,
    )
    for turn in range(1, n_branches + 1):
        branch, n_moved = (of_zero + turn) % n_branches, unsigned(0)
        for index in range(count if branch != of_zero else 0):
            level, moved[n_moved] = found.levels[index], found.rows[index]
            n_moved += unsigned(values[level] == branch if has_many else (level >= high) == branch)
        for number in range(len(node.counts)):
            line[number] = node.counts[number] if branch == of_zero else unsigned(0)
        room.stretch[branch, 1] = end
        for row in moved[:n_moved]:
            end -= 1
            seat_at(seats, row, unsigned(end))
            line[room.tally.number[seats.kind[row]]] += seats.weight[row]
        room.stretch[branch, 0] = first if branch == of_zero else end
        n_large += _take_classes(node, parent, line, child + branch, grown) >= rules.min_leaf
    return n_large


@inner_step
def _take_classes(node: Node, parent: int, line: np.ndarray, child: int, grown: Grown) -> float:
    """Move the weights on the line from the node's counts to a child; return their sum."""
    to, total = grown.used[1], 0.0
    grown.nodes[child]["first"] = to
    for number in range(len(node.counts)):
        grown.kinds[to], grown.weights[to] = grown.kinds[grown.nodes[parent]["first"] + number], line[number]
        node.counts[number] -= line[number]
        to, total = to + (line[number] != 0), total + line[number]
    grown.nodes[child]["end"] = grown.used[1] = to
    grown.nodes[child]["share"] = total / node.total
    return total
