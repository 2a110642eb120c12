"""A node's rows, added up by their levels in one column."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, signed, step
from mekatwin_native.learners.trees.integers import lowest_bit, unsigned
from mekatwin_native.learners.trees.levels import Found, Levels, Seats, find_entries, find_rows, reads_line

# Two classes have a search of their own while a node's rows weigh no more than this on average.
HEAVIEST_PAIRED = 8
# Their weights then share a number, a half each.
HALF, LOW_HALF = unsigned(32), unsigned(2**32 - 1)
# Where rows fill at least one level in so many, it is quicker to look at every level than to mark them.
_LEVELS_TO_A_ROW = 6


class Node(NamedTuple):
    """It has the seats from `first` to `end`. `counts[i]` is the weight of its `i`th class."""

    first: int
    end: int
    counts: np.ndarray
    total: int
    entropy: float


class Tally(NamedTuple):
    """Room to count in. Between columns, `mass` and `marks` are all 0."""

    found: Found
    mass: np.ndarray
    """For each level: two classes' weights, or else a link, which is 1 plus a found row's index."""
    following: np.ndarray
    """For each link, the next one of its level, or 0."""
    zeros: np.ndarray
    """The weight of each class at the level of 0, whose rows have no links."""
    number: np.ndarray
    """Each class's number among those of the node."""
    marks: np.ndarray
    levels: np.ndarray
    """The levels that have mass, ascending."""
    line: np.ndarray
    left: np.ndarray
    estimates: np.ndarray
    x_log_x: np.ndarray
    pairs: np.ndarray
    """For each of two classes and for both, by its weight left of a cut: x ln x of that and of the rest."""


@step
def new_tally(x_log_x: np.ndarray, n_rows: int, n_classes: int) -> Tally:
    size = n_rows + 2
    return Tally(
        found=Found(np.empty(size, np.uint32), np.empty(size, np.uint32)),
        mass=np.zeros(size, np.uint64),
        following=np.empty(size, np.uint64),
        zeros=np.empty(n_classes, np.uint64),
        number=np.empty(n_classes, np.uint32),
        marks=np.zeros(size // 64 + 1, np.uint64),
        levels=np.empty(size, np.uint32),
        line=np.empty(n_classes, np.uint64),
        left=np.empty(size, np.uint64),
        estimates=np.empty(size, np.float64),
        x_log_x=x_log_x,
        pairs=np.empty((3, HEAVIEST_PAIRED * size), np.float64),
    )


@inner_step
def add_two_classes(node: Node, levels: Levels, place: int, seats: Seats, tally: Tally) -> int:
    """Add each row to its level's mass. Return how many were found; with none, all are at the level of 0."""
    column, mass, found = levels.columns[place], tally.mass, tally.found
    if reads_line(column, node.end - node.first):
        line, rows = levels.lines[column["line"]], seats.rows[node.first : node.end]
        for index in range(len(rows)):
            row = rows[index]
            level = found.levels[index] = line[row]
            mass[level] += seats.packed[row]
        return len(rows)
    count = find_entries(levels, place, seats, node.first, node.end, found)
    rest = node.counts[0] | node.counts[1] << HALF
    for index in range(count):
        packed = seats.packed[found.rows[index]]
        mass[found.levels[index]] += packed
        rest -= packed
    mass[np.uint32(column["zero"])] = rest if count else unsigned(0)
    return count


@inner_step
def link_by_level(node: Node, levels: Levels, place: int, seats: Seats, tally: Tally) -> int:
    """As `add_two_classes`, for any classes. The mass at the level of 0 only says that it has rows."""
    count = find_rows(levels, place, seats, node.first, node.end, tally.found)
    zero, rest = levels.columns[place]["zero"], node.total
    if not count:
        return 0
    for number in range(len(node.counts)):
        tally.zeros[number] = node.counts[number]
    for index in range(count):
        row, level = tally.found.rows[index], tally.found.levels[index]
        if level != zero:
            tally.following[index + 1], tally.mass[level] = tally.mass[level], index + 1
            tally.zeros[tally.number[seats.kind[row]]] -= seats.weight[row]
            rest -= seats.weight[row]
    tally.mass[zero] = rest
    return count


@inner_step
def list_levels(count: int, column: np.void, tally: Tally) -> int:
    """List and count the levels that have mass."""
    n_listed, n_words, one = unsigned(0), column["n_levels"] // 64 + 1, unsigned(1)
    if column["n_levels"] <= _LEVELS_TO_A_ROW * count + 2:
        for level in range(unsigned(column["n_levels"])):
            tally.levels[n_listed] = level
            n_listed += unsigned(tally.mass[level] != 0)
        return signed(n_listed)
    if tally.mass[column["zero"]]:
        _mark(tally.marks, unsigned(column["zero"]))
    for index in range(count):
        _mark(tally.marks, unsigned(tally.found.levels[index]))
    for first in range(0, n_words, 64):
        marks, words = tally.marks[first : min(first + 64, n_words)], unsigned(0)
        for word in range(unsigned(len(marks))):
            words |= unsigned(marks[word] != 0) << word
        while words:
            word, words = lowest_bit(words), words & (words - one)
            bits, marks[word], lowest = marks[word], 0, (unsigned(first) + word) * unsigned(64)
            while bits:
                # Several at a time, whether or not they are there, so that the loop's end is easy to guess.
                for _ in range(4):
                    tally.levels[n_listed] = lowest + lowest_bit(bits)
                    n_listed, bits = n_listed + unsigned(bits != 0), bits & (bits - one)
    return signed(n_listed)


@inner_step
def _mark(marks: np.ndarray, level: int) -> None:
    marks[level >> unsigned(6)] |= unsigned(1) << (level & unsigned(63))
