"""Weka's quicksort (`weka.core.Utils.sort`), whose way with equal values decides ties elsewhere."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel


@kernel
def weka_sort(values: np.ndarray, order: np.ndarray) -> None:
    """Sort the positions in `order`, in place, by their `values`, none of which is NaN."""
    # Taking the shorter side first bounds the waiting ranges by the logarithm of the length.
    waiting = np.empty((40, 2), np.int64)
    n_waiting, first, last = 0, 0, len(order) - 1
    while True:
        if last - first >= 3:
            pivot = _partition(values, order, first, last)
            if pivot - first < last - pivot:
                waiting[n_waiting, 0], waiting[n_waiting, 1] = pivot + 1, last
                last = pivot - 1
            else:
                waiting[n_waiting, 0], waiting[n_waiting, 1] = first, pivot - 1
                first = pivot + 1
            n_waiting += 1
            continue
        if last - first == 2:
            _order_ends_and_middle(values, order, first, last)
        elif last - first == 1:
            _order_pair(values, order, first, last)
        if n_waiting == 0:
            return
        n_waiting -= 1
        first, last = waiting[n_waiting, 0], waiting[n_waiting, 1]


@inner_step
def _partition(values: np.ndarray, order: np.ndarray, first: int, last: int) -> int:
    """Divide around the median of three, exchanging entries equal to it too; return its place."""
    middle = _order_ends_and_middle(values, order, first, last)
    order[middle], order[last - 1] = order[last - 1], order[middle]
    pivot = values[order[last - 1]]
    up, down = first + 1, last - 2
    while True:
        while values[order[up]] < pivot:
            up += 1
        while values[order[down]] > pivot:
            down -= 1
        if up >= down:
            break
        order[up], order[down] = order[down], order[up]
        up, down = up + 1, down - 1
    order[up], order[last - 1] = order[last - 1], order[up]
    return up


@inner_step
def _order_ends_and_middle(values: np.ndarray, order: np.ndarray, first: int, last: int) -> int:
    middle = (first + last) // 2
    _order_pair(values, order, first, middle)
    _order_pair(values, order, first, last)
    _order_pair(values, order, middle, last)
    return middle


@inner_step
def _order_pair(values: np.ndarray, order: np.ndarray, first: int, second: int) -> None:
    if values[order[first]] > values[order[second]]:
        order[first], order[second] = order[second], order[first]
