"""Thresholds as J48 set and read them until 2018, when it compared values only to within 1e-6 (`C45Split`).

A tree stores the highest value that such a threshold sends left, and so is read as any other tree is.
"""

import numpy as np

from mekatwin_native.compiling import step
from mekatwin_native.core.table import SortedTable, cell
from mekatwin_native.weka.tolerance import EPSILON, exceeds, reaches


@step
def old_threshold(table: SortedTable, column: int, cut: float, rows: np.ndarray) -> tuple[float, bool]:
    """The highest value that goes left, and whether all of the tree's rows up to the cut do.

    Of values that lie close together, the first row's becomes the threshold. A value exactly 1e-6 above it
    is too close to replace it, yet too far to go left with it.
    """
    chosen = highest = -np.inf
    for row in rows:
        value = cell(table, row, column)
        if exceeds(value, chosen) and reaches(cut, value):
            chosen = value
        if highest < value <= cut:
            highest = value
    left, right = chosen, chosen + 2 * EPSILON
    while True:
        middle = left + (right - left) / 2
        if middle <= left or middle >= right:
            return left, highest <= left
        if reaches(chosen, middle):
            left = middle
        else:
            right = middle


def as_printed(nodes: np.ndarray) -> np.ndarray:
    """The nodes with the thresholds that Weka holds, to as many digits as it prints."""
    printed = nodes.copy()
    is_small = ~nodes["nominal"] & (np.abs(nodes["threshold"]) < 2.0**33)  # Larger ones have no near values.
    printed["threshold"][is_small] = (nodes["threshold"][is_small] - EPSILON).round(12) + 0.0
    return printed
