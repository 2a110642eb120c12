"""The heap of Weka's neighbour searches (`NearestNeighbourSearch.MyHeap`), whose top is the farthest row.

It is the first `size` entries of two arrays: `rows`, and their `distances`. The way in which it moves them
decides which of several equally far rows is dropped, and the order of the others.
"""

import numpy as np

from mekatwin_native.compiling import inner_step


@inner_step
def push(distances: np.ndarray, rows: np.ndarray, size: int, distance: float, row: int) -> None:
    place = size
    while place and distance > distances[(place - 1) // 2]:
        parent = (place - 1) // 2
        distances[place], rows[place], place = distances[parent], rows[parent], parent
    distances[place], rows[place] = distance, row


@inner_step
def pop(distances: np.ndarray, rows: np.ndarray, size: int) -> int:
    """Remove the farthest row and return it. Of two equally far children, the right one rises."""
    top, last, place = rows[0], size - 1, 0
    sinking, sinking_row = distances[last], rows[last]
    while 2 * place + 1 < last:
        left, right = 2 * place + 1, 2 * place + 2
        child = left if right == last or distances[left] > distances[right] else right
        if not distances[child] > sinking:
            break
        distances[place], rows[place], place = distances[child], rows[child], child
    distances[place], rows[place] = sinking, sinking_row
    return top
