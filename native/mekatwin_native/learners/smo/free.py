"""The free rows of a machine: those whose multiplier lies strictly between its bounds.

Every step moves all their errors and looks for the least and the greatest, so that is where the time goes.
They lie in slots side by side, oldest first. A row that leaves makes a hole, whose error is NaN.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.compiling.lanes import (
    WIDTH,
    greatest,
    last_true,
    least,
    load,
    padded,
    spread,
    store,
    where,
)
from mekatwin_native.learners.smo.gram import Gram, product

NONE = -1
LARGEST = np.finfo(np.float64).max
# The numbers in `Free.counts`: of the slots used, holes included; of the free rows; of slots in a line;
# and one less than the number of lines, which is a power of two.
USED, MEMBERS, CAPACITY, LINE_MASK = range(4)
_SPARE_SLOTS = 32


class Free(NamedTuple):
    counts: np.ndarray
    slot: np.ndarray
    """For each row of the machine, its slot or `NONE`."""
    member: np.ndarray
    """For each slot, the row's number in the machine."""
    table_row: np.ndarray
    errors: np.ndarray
    lines: np.ndarray
    """A cache. A line has one row's dot products with the slots' rows, for the first `n_known` slots."""
    owner: np.ndarray
    n_known: np.ndarray


@inner_step
def most_slots(n_members: int) -> int:
    return padded(n_members + n_members // 2 + _SPARE_SLOTS)


@inner_step
def insert(free: Free, row: int, table_row: int) -> None:
    slot = free.counts[USED]
    free.slot[row], free.member[slot], free.table_row[slot] = slot, row, table_row
    free.counts[USED] += 1
    free.counts[MEMBERS] += 1


@inner_step
def remove(free: Free, row: int) -> None:
    free.errors[free.slot[row]], free.member[free.slot[row]], free.slot[row] = np.nan, NONE, NONE
    free.counts[MEMBERS] -= 1


@inner_step
def needs_packing(free: Free) -> bool:
    """A step may need two new slots."""
    used = free.counts[USED]
    return used + 2 > free.counts[CAPACITY] or used > 2 * free.counts[MEMBERS] + _SPARE_SLOTS


@inner_step
def pack(free: Free, n_rows: int) -> None:
    """Close the holes, which makes all lines void."""
    used = 0
    for slot in range(free.counts[USED]):
        row = free.member[slot]
        if row != NONE:
            free.slot[row], free.member[used], free.table_row[used] = used, row, free.table_row[slot]
            free.errors[used], used = free.errors[slot], used + 1
    capacity, n_lines = most_slots(used), 1
    while n_lines < n_rows and (2 * n_lines + 1) * capacity <= len(free.lines):
        n_lines *= 2
    free.counts[USED], free.counts[CAPACITY], free.counts[LINE_MASK] = used, capacity, n_lines - 1
    free.errors[used:capacity] = np.nan
    free.owner[: n_lines + 1] = NONE


@inner_step
def line_of(free: Free, gram: Gram, row: int, table_row: int, taken: int) -> int:
    """Where in `lines` a row's products with all slots begin. The line at `taken` is left alone."""
    number, capacity = row & free.counts[LINE_MASK], free.counts[CAPACITY]
    if number * capacity == taken:
        number = free.counts[LINE_MASK] + 1
    first, used = free.n_known[number] if free.owner[number] == row else 0, free.counts[USED]
    line, others = free.lines[number * capacity + first :], free.table_row[first:used]
    for index in range(len(others)):
        line[index] = product(gram, table_row, others[index])
    free.owner[number], free.n_known[number] = row, used
    return number * capacity


@inner_step
def move_errors(free: Free, by1: float, line1: int, by2: float, line2: int) -> tuple[float, float]:
    """Add multiples of two lines to the errors; return the least and the greatest of them."""
    low, high = spread(LARGEST), spread(-LARGEST)
    for at in range(0, free.counts[USED], WIDTH):
        errors = load(free.errors, at) + (
            load(free.lines, line1 + at) * by1 + load(free.lines, line2 + at) * by2
        )
        store(free.errors, at, errors)
        low, high = where(errors < low, errors, low), where(errors > high, errors, high)
    return least(low), greatest(high)


@inner_step
def newest_with(free: Free, error: float) -> int:
    """Of the rows with this error, the one that became free last: `SMOset` lists the newest first."""
    for at in range(padded(free.counts[USED]) - WIDTH, -1, -WIDTH):
        lane = last_true(load(free.errors, at) == error)
        if lane != NONE:
            return free.member[at + lane]
    return NONE
