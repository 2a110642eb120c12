"""Test values, rounded to whole steps of their column. Each distinct one is scored only once."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.compiling.lanes import WIDTH
from mekatwin_native.core.rows import Rows

# Equal points are found with a mark for every step between the extremes, if that is not too many a value.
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
        for place in range(len(values)):
            own[place] = np.rint(values[place] / precision[column])
        count = _list_distinct(own[: len(values)], marks, found, slots)
        found[count] = 0.0
        count += not columns.dense
        for place in range(len(values)):
            slots[place] = count if np.isnan(values[place]) else slots[place]
        start[column + 1] = start[column] + count
    steps[start[-1] : start[-1] + WIDTH] = 0.0
    return Points(start, steps[: start[-1] + WIDTH], slot)


@inner_step
def _list_distinct(steps: np.ndarray, marks: np.ndarray, distinct: np.ndarray, slots: np.ndarray) -> int:
    """They ascend, so that the lanes of one normal integral mostly need the same formula."""
    lowest, highest = np.inf, -np.inf
    for step in steps:
        lowest, highest = step if step < lowest else lowest, step if step > highest else highest
    if not 0 <= highest - lowest < _MOST_MARKS * len(steps):
        for place in range(len(steps)):
            distinct[place], slots[place] = steps[place], place
        return len(steps)
    n_marks, count = int(highest - lowest) + 1, 0
    marks[:n_marks] = 0
    for place in range(len(steps)):
        slots[place] = steps[place] - lowest if steps[place] >= lowest else 0.0
    for slot in slots:
        marks[slot] = 1
    for mark in range(n_marks):
        distinct[np.uint64(count)] = lowest + mark
        marks[mark], count = count, count + marks[mark]
    for place in range(len(slots)):
        slots[place] = marks[slots[place]]
    return count
