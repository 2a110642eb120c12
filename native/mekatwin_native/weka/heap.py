"""The heap of Weka's neighbour searches (`NearestNeighbourSearch.MyHeap`), whose top is the farthest row.

It is the first `size` entries of two arrays: `rows`, and their `distances`. The way in which it moves them
decides which of several equally far rows is dropped, and the order of the others.
"""

import numpy as np

from mekatwin_native.compiling import inner_step


@inner_step
def push(distances: np.ndarray, rows: np.ndarray, size: int, distance: float, row: int) -> None:
    position = size
    while position and distance > distances[(position - 1) // 2]:
        parent = (position - 1) // 2
        distances[position], rows[position], position = distances[parent], rows[parent], parent
    distances[position], rows[position] = distance, row


@inner_step
def pop(distances: np.ndarray, rows: np.ndarray, size: int) -> int:
    """Remove the farthest row and return it. Of two equally far children, the right one rises."""
    top, last, position = rows[0], size - 1, 0
    sinking, sinking_row = distances[last], rows[last]
    while 2 * position + 1 < last:
        left, right = 2 * position + 1, 2 * position + 2
        child = left if right == last or distances[left] > distances[right] else right
        if not distances[child] > sinking:
            break
        distances[position], rows[position], position = distances[child], rows[child], child
    distances[position], rows[position] = sinking, sinking_row
    return top
