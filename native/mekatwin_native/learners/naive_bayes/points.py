"""Test values, rounded to whole steps of their column. Each distinct one is scored only once."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.compiling.lanes import WIDTH
from mekatwin_native.core.rows import Rows

# Equal points are found with a table of all steps between the extremes, if it has fewer than this many per
# value.
_MOST_MARKS = 8


class Points(NamedTuple):
    """Column `c` has the points from `start[c]` to `start[c + 1]`, in steps from 0; if sparse, 0 is last."""

    start: np.ndarray
    steps: np.ndarray
    slot: np.ndarray
    """For each stored value, which of its column's points it is. A missing value has the slot after them."""


@kernel
def find_points(columns: Rows, precision: np.ndarray) -> Points:
    n_values = len(columns.values)
    start, slot = np.zeros(len(precision) + 1, np.int64), np.empty(n_values, np.uint16)
    steps = np.empty(n_values + len(precision) + WIDTH)
    own, marks = np.empty(columns.width), np.empty(_MOST_MARKS * columns.width + 1, np.uint16)
    for column in range(len(precision)):
        stretch = slice(columns.start[column], columns.start[column + 1])
        values, slots, found = columns.values[stretch], slot[stretch], steps[start[column] :]
        for position in range(len(values)):
            own[position] = np.rint(values[position] / precision[column])
        count = _list_distinct(own[: len(values)], marks, found, slots)
        found[count] = 0.0
        count += not columns.dense
        for position in range(len(values)):
            slots[position] = count if np.isnan(values[position]) else slots[position]
        start[column + 1] = start[column] + count
    steps[start[-1] : start[-1] + WIDTH] = 0.0
    return Points(start, steps[: start[-1] + WIDTH], slot)


@inner_step
def _list_distinct(steps: np.ndarray, marks: np.ndarray, distinct: np.ndarray, slots: np.ndarray) -> int:
    """Write the distinct steps, ascending so that the lanes of a normal integral mostly share a formula."""
    lowest, highest = np.inf, -np.inf
    for step in steps:
        lowest, highest = step if step < lowest else lowest, step if step > highest else highest
    if not 0 <= highest - lowest < _MOST_MARKS * len(steps):
        for position in range(len(steps)):
            distinct[position], slots[position] = steps[position], position
        return len(steps)
    n_marks, count = int(highest - lowest) + 1, 0
    marks[:n_marks] = 0
    for position in range(len(steps)):
        slots[position] = steps[position] - lowest if steps[position] >= lowest else 0.0
    for slot in slots:
        marks[slot] = 1
    for mark in range(n_marks):
        distinct[np.uint64(count)] = lowest + mark
        marks[mark], count = count, count + marks[mark]
    for position in range(len(slots)):
        slots[position] = marks[slots[position]]
    return count
