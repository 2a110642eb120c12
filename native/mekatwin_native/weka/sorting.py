"""Weka's quicksort (`weka.core.Utils.sort`), whose way with equal values decides ties elsewhere."""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel


@kernel
def weka_sort(values: np.ndarray, order: np.ndarray) -> None:
    """Sort the positions in `order`, in place, by their `values`, none of which is NaN."""
    # Taking the shorter side first bounds the waiting ranges by the logarithm of the length.
    waiting = np.empty((40, 2), np.int64)
    strays = np.empty((2, len(order)), np.uint32)
    n_waiting, first, last = 0, 0, len(order) - 1
    while True:
        if last - first >= 3:
            pivot = _partition(values, order, first, last, strays)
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
def _partition(values: np.ndarray, order: np.ndarray, first: int, last: int, strays: np.ndarray) -> int:
    """Divide around the median of three, exchanging entries equal to it too; return its index."""
    middle = _order_ends_and_middle(values, order, first, last)
    order[middle], order[last - 1] = order[last - 1], order[middle]
    pivot = values[order[last - 1]]
    if values[order[first]] == values[order[last]]:
        position = _exchange_while_scanning(values, order, first, last, pivot)
    else:
        position = _exchange_from_lists(values, order, first, last, pivot, strays)
    order[position], order[last - 1] = order[last - 1], order[position]
    return position


@inner_step
def _exchange_while_scanning(
    values: np.ndarray, order: np.ndarray, first: int, last: int, pivot: float
) -> int:
    """Hoare's scans from both ends. They are quick among equal values, where each comparison is foreseen."""
    up, down = first + 1, last - 2
    while True:
        while values[order[up]] < pivot:
            up += 1
        while values[order[down]] > pivot:
            down -= 1
        if up >= down:
            return up
        order[up], order[down] = order[down], order[up]
        up, down = up + 1, down - 1


@inner_step
def _exchange_from_lists(
    values: np.ndarray, order: np.ndarray, first: int, last: int, pivot: float, strays: np.ndarray
) -> int:
    """The same exchanges, from lists of where each scan would stop. No comparison has to be guessed."""
    high, low, one = strays[0], strays[1], np.uint64(1)
    low[0], n_high, n_low = first, np.uint64(0), one
    for position in range(np.uint64(first + 1), np.uint64(last)):
        value = values[np.uint64(order[position])]
        high[n_high] = low[n_low] = position
        n_high, n_low = n_high + np.uint64(value >= pivot), n_low + np.uint64(value <= pivot)
    up, down = np.uint64(0), n_low - one - one  # The pivot ends both lists.
    while high[up] < low[down]:
        order[high[up]], order[low[down]] = order[low[down]], order[high[up]]
        up, down = up + one, down - one
    return min(high[up], low[down + one])


@inner_step
def _order_ends_and_middle(values: np.ndarray, order: np.ndarray, first: int, last: int) -> int:
    middle = (first + last) // 2
    _order_pair(values, order, first, middle)
    _order_pair(values, order, first, last)
    _order_pair(values, order, middle, last)
    return middle


@inner_step
def _order_pair(values: np.ndarray, order: np.ndarray, first: int, second: int) -> None:
    one, other = order[np.uint64(first)], order[np.uint64(second)]
    exchange = (one ^ other) * (values[np.uint64(one)] > values[np.uint64(other)])
    order[np.uint64(first)], order[np.uint64(second)] = one ^ exchange, other ^ exchange
