"""The heaviest spanning tree of the labels, with the ties of the `mst` library that MEKA calls.

That is Kruskal's algorithm on a binary heap. Among equal edges, and NaN equals any, the heap's shape decides.
"""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel


def rooted_tree(weights: np.ndarray, root: int) -> tuple[list[int], list[int]]:
    """The labels in `BCC`'s order, and the parents of all but the root. It reads the upper triangle."""
    neighbours: list[list[int]] = [[] for _ in weights]
    for edge in _heaviest_edges(weights.reshape(-1), len(weights)).tolist():
        one, other = divmod(edge, len(weights))
        neighbours[one].append(other)
        neighbours[other].append(one)
    order, parents, waiting = [root], [], [root]
    while waiting:
        children = sorted(neighbours[label := waiting.pop()])
        for child in children:
            neighbours[child].remove(label)
        order += children
        parents += [label] * len(children)
        waiting += reversed(children)
    return order, parents


@kernel
def _heaviest_edges(weights: np.ndarray, n_labels: int) -> np.ndarray:
    """An edge is an index into the flattened matrix of weights."""
    heap, size = np.empty(len(weights) + 1, np.int64), 0
    part, edges = np.empty(n_labels, np.int64), np.empty(n_labels - 1, np.int64)
    for one in range(n_labels - 1, -1, -1):
        part[one] = one
        for other in range(one + 1, n_labels):
            size += 1
            _put_from_below(heap, size, one * n_labels + other, weights)
    for number in range(len(edges)):
        kept = dropped = 0
        while kept == dropped:
            edges[number], size = heap[1], size - 1
            _put_from_above(heap, size, heap[size + 1], weights)
            kept, dropped = part[edges[number] // n_labels], part[edges[number] % n_labels]
        for label in range(n_labels):
            part[label] = kept if part[label] == dropped else part[label]
    return edges


@inner_step
def _put_from_below(heap: np.ndarray, hole: int, edge: int, weights: np.ndarray) -> None:
    while hole > 1 and weights[edge] > weights[heap[hole // 2]]:
        heap[hole], hole = heap[hole // 2], hole // 2
    heap[hole] = edge


@inner_step
def _put_from_above(heap: np.ndarray, size: int, edge: int, weights: np.ndarray) -> None:
    hole, child = 1, 2
    while child <= size:
        child += child < size and weights[heap[child + 1]] > weights[heap[child]]
        if not weights[heap[child]] > weights[edge]:
            break
        heap[hole], hole, child = heap[child], child, 2 * child
    heap[hole] = edge
