"""The hierarchy of labels of MEKA's HOMER, which shares nothing with Mulan's.

Java holds each group in a hash set, whose order decides the next division.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.java.hashing import FIRST_TABLE_SIZE, hash_order
from mekatwin_native.java.random import next_below, shuffle

# In place of a label, for a group that is divided and for one that clustering left empty.
DIVIDED, EMPTY = -1, -2
NO_PARENT = -1
# In place of a number of parts: ERFH draws one for each group.
DRAWN = 0
FEWEST_DRAWN, MOST_DRAWN = 2, 6
_ROUNDS = 2
_BARRED = float(np.finfo(np.float64).max)


class Hierarchy(NamedTuple):
    """Groups of labels, of which the first has all. A group's parts lie together, somewhere after it."""

    parent: np.ndarray
    depth: np.ndarray
    label: np.ndarray
    relevant: np.ndarray
    """For each group and each row of the store, 1 if the row has any of its labels."""
    hangs_in_java: bool


@kernel
def grow(
    Y: np.ndarray, codes: np.ndarray, rows: np.ndarray, n_parts: int, by_clusters: bool, stream: np.ndarray
) -> Hierarchy:
    """Divide the labels depth first. Only these rows are clustered, and by the labels' `codes`."""
    n_rows, n_labels = Y.shape
    room = 4 * n_labels  # At least half of a group's parts have a label.
    parent, depth, label = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    first, end, waiting = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    listed, relevant = np.empty(n_labels, np.int64), np.empty((room, n_rows), np.int32)
    for position in range(n_labels):
        listed[position] = position
    _mark_rows(Y, listed, relevant[0])
    parent[0], depth[0], label[0], first[0], end[0], waiting[0] = NO_PARENT, 0, DIVIDED, 0, n_labels, 0
    n_groups, n_waiting, hangs = 1, 1, False
    while n_waiting:
        n_waiting -= 1
        group = waiting[n_waiting]
        count = FEWEST_DRAWN + next_below(stream, MOST_DRAWN - 1) if n_parts == DRAWN else n_parts
        labels = listed[first[group] : end[group]]
        sizes = np.empty(min(count, len(labels)), np.int64)
        if len(labels) <= count:
            sizes[:] = 1
        elif by_clusters:
            hangs |= _cluster(_vectors(codes, rows, relevant[group], labels), labels, sizes, stream)
        else:
            _deal(labels, sizes, stream)
        position = end[group]
        for number in range(len(sizes) - 1, -1, -1):
            part, size = n_groups + number, sizes[number]
            parent[part], depth[part], first[part], end[part] = (
                group,
                depth[group] + 1,
                position - size,
                position,
            )
            own, position = listed[position - size : position], position - size
            _mark_rows(Y, own, relevant[part])
            label[part] = DIVIDED if size > 1 else own[0] if size else EMPTY
            if size > 1:
                copied = max(int(size / 0.75) + 1, FIRST_TABLE_SIZE)
                _put_in_set_order(own, copied if by_clusters else len(labels) // count)
                waiting[n_waiting], n_waiting = part, n_waiting + 1
        n_groups += len(sizes)
    return Hierarchy(parent[:n_groups], depth[:n_groups], label[:n_groups], relevant[:n_groups], hangs)


@inner_step
def _mark_rows(Y: np.ndarray, labels: np.ndarray, marks: np.ndarray) -> None:
    for row in range(len(marks)):
        marks[row] = 0
        for label in labels:
            marks[row] |= Y[row, label]


@step
def _put_in_set_order(numbers: np.ndarray, capacity: int) -> None:
    """Reorder the numbers as a Java hash set with this initial capacity lists them."""
    table_size = 1
    while table_size < capacity:
        table_size *= 2
    order = hash_order(numbers, table_size)[0]
    for position in range(len(order)):
        order[position] = numbers[order[position]]
    for position in range(len(order)):
        numbers[position] = order[position]


@step
def _deal(labels: np.ndarray, sizes: np.ndarray, stream: np.ndarray) -> None:
    shuffle(labels, stream)
    for part in range(len(sizes)):
        sizes[part] = len(labels) // len(sizes) + (part < len(labels) % len(sizes))


@step
def _vectors(Y: np.ndarray, rows: np.ndarray, marks: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each label's values in the marked ones of these rows."""
    size = 0
    for row in rows:
        size += marks[row]
    vectors, size = np.empty((len(labels), size), np.float64), 0
    for row in rows:
        for position in range(len(labels) if marks[row] else 0):
            vectors[position, size] = Y[row, labels[position]]
        size += marks[row]
    return vectors


@step
def _cluster(vectors: np.ndarray, labels: np.ndarray, sizes: np.ndarray, stream: np.ndarray) -> bool:
    """Balanced k-means (`HOMER.ClusterLabelSplitter`). It lists the labels anew, cluster after cluster.

    A centre *is* the vector of the label that it was drawn as, so moving the centre moves that label.
    The result says whether Java hangs.
    """
    n_labels, n_parts, hangs = len(labels), len(sizes), False
    centres, far = np.empty(n_parts, np.int64), np.empty((n_labels, n_parts), np.float64)
    members = np.empty((n_parts, (n_labels + n_parts - 1) // n_parts + 1), np.int64)
    _draw_distinct(stream, n_labels, centres)
    _put_in_set_order(centres, n_parts)
    for _ in range(_ROUNDS):
        sizes[:] = 0
        for position in range(n_labels):
            for part in range(n_parts):
                far[position, part] = _distance(vectors[centres[part]], vectors[position])
            hangs |= _settle(position, far, members, sizes)
        for part in range(n_parts):
            _move(vectors[centres[part]], vectors, members[part, : sizes[part]])
    for part in range(n_parts):
        for rank in range(sizes[part]):
            members[part, rank] = labels[members[part, rank]]
    position = 0
    for part in range(n_parts):
        for rank in range(sizes[part]):
            labels[position], position = members[part, rank], position + 1
    return hangs


@inner_step
def _draw_distinct(stream: np.ndarray, bound: int, drawn: np.ndarray) -> None:
    count = 0
    while count < len(drawn):
        drawn[count], is_new = next_below(stream, bound), True
        for earlier in range(count):
            is_new &= drawn[earlier] != drawn[count]
        count += is_new


@inner_step
def _distance(one: np.ndarray, other: np.ndarray) -> float:
    total = 0.0
    for row in range(len(one)):
        total += (one[row] - other[row]) * (one[row] - other[row])
    return np.sqrt(total)


@inner_step
def _move(centre: np.ndarray, vectors: np.ndarray, members: np.ndarray) -> None:
    """The members are added to the old centre. An empty cluster's is divided by 0."""
    for row in range(len(centre)):
        for member in members:
            centre[row] += vectors[member, row]
        centre[row] /= len(members)


@inner_step
def _settle(position: int, far: np.ndarray, members: np.ndarray, sizes: np.ndarray) -> bool:
    """Assign a label to its nearest cluster. An overfull one evicts its farthest member, which tries another.

    A label without any finite distance tries the first cluster, and in Java does so for ever if it is
    evicted. Here it then takes the first that is not full, and the result is True.
    """
    most = members.shape[1] - 1
    while True:
        part, least = 0, _BARRED
        for other in range(len(sizes)):
            if far[position, other] < least:
                part, least = other, far[position, other]
        rank = sizes[part]
        while rank and _is_farther(far[members[part, rank - 1], part], far[position, part]):
            members[part, rank], rank = members[part, rank - 1], rank - 1
        if is_stuck := rank == most and far[position, part] == _BARRED:
            while sizes[part] == most:
                part += 1
            rank = sizes[part]
        members[part, rank] = position
        if sizes[part] < most:
            sizes[part] += 1
            return is_stuck
        position = members[part, most]
        far[position, part] = _BARRED


@inner_step
def _is_farther(one: float, other: float) -> bool:
    """NaN is the farthest of all."""
    return one > other or (np.isnan(one) and not np.isnan(other))
