"""The nearest rows, in the order in which `weka.core.neighboursearch.LinearNNSearch` lists them.

The k nearest come out of a heap, and all that tie with the last follow. The heap's mechanics decide the order
of equally far rows, and so the last bits of a sum of their weights.
"""

import numpy as np

from mekatwin_native.compiling import inner_step


@inner_step
def list_nearest(distances: np.ndarray, k: int, rows: np.ndarray) -> int:
    """Write the neighbours into `rows`, which has room for all, and return their number."""
    count = k = min(k, len(distances))
    for row in range(k):
        _push(distances, rows, row, row)
    farthest = distances[rows[0]] if k else 0.0
    for row in range(k, len(distances)):
        if distances[np.uint64(row)] <= farthest:
            leaving = row
            if distances[row] < farthest:
                leaving = _pop(distances, rows, k)
                _push(distances, rows, k - 1, row)
                farthest = distances[rows[0]]
            rows[count] = leaving
            count = count + 1 if distances[leaving] == farthest else k
    for size in range(k, 1, -1):
        rows[size - 1] = _pop(distances, rows, size)
    return count


@inner_step
def _push(distances: np.ndarray, heap: np.ndarray, size: int, row: int) -> None:
    place = size
    while place and distances[row] > distances[heap[(place - 1) // 2]]:
        heap[place], place = heap[(place - 1) // 2], (place - 1) // 2
    heap[place] = row


@inner_step
def _pop(distances: np.ndarray, heap: np.ndarray, size: int) -> int:
    """Take out the farthest row. Of two equally far children, the right one rises."""
    top, sinking, place = heap[0], heap[size - 1], 0
    while 2 * place + 1 < size - 1:
        left, right = 2 * place + 1, 2 * place + 2
        child = left if right == size - 1 or distances[heap[left]] > distances[heap[right]] else right
        if not distances[heap[child]] > distances[sinking]:
            break
        heap[place], place = heap[child], child
    heap[place] = sinking
    return top
