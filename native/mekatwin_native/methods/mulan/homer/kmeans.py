"""The two k-means that HOMER can meet: Weka's `SimpleKMeans`, which starts EM, and Mulan's balanced one.

The points are 0/1 vectors, on which Weka's scaling to the range changes nothing, unless they are sparse.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.core.rows import Rows
from mekatwin_native.java.random import generator, next_below
from mekatwin_native.weka.ranges import lacking_zero

_MOST_ITERATIONS = 500
_MOST_BALANCED_SWEEPS = 21
_BALANCED_SEED = 10


class Clustering(NamedTuple):
    """`cluster[i]` is that of point `order[i]`: choosing the first centres partly shuffles the points."""

    order: np.ndarray
    cluster: np.ndarray
    centres: np.ndarray
    squared_error: float


@step
def k_means(given: np.ndarray, n_clusters: int, seed: int, is_sparse: bool) -> Clustering:
    order, centres = _first_centres(given, n_clusters, seed)
    points, n_used = _without_rangeless_axes(given, order, centres) if is_sparse else given, len(centres)
    cluster = np.zeros(len(points), np.int64)
    for _ in range(_MOST_ITERATIONS):
        moved = False
        for position in range(len(points)):
            nearest, _distance = _nearest(points[order[position]], centres, False)
            moved |= nearest != cluster[position]
            cluster[position] = nearest
        n_used, centres = len(centres), _means(points, order, cluster, len(centres))
        if not moved:
            break

    errors = np.zeros(len(centres), np.float64)
    for point in order:
        # Weka takes the root and squares it again, which can decide between equally good runs.
        nearest, root = _nearest(points[point], centres, True)
        errors[nearest] += root * root
    squared_error = 0.0
    for error in errors:
        squared_error += error
    centres = _means(given, order, cluster, n_used) if is_sparse else centres
    return Clustering(order, cluster, centres, squared_error)


@step
def _without_rangeless_axes(points: np.ndarray, order: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Clear each axis whose range saw no zero, in a copy of the points and in `centres`. Weka ignores it."""
    (n_points, width), start = points.shape, np.empty(len(points) + 1, np.int64)
    shuffled, left = np.empty(points.size, np.float64), np.empty(points.shape, np.float64)
    for position in range(n_points + 1):
        start[position] = position * width
    for position in range(n_points):
        for axis in range(width):
            shuffled[position * width + axis] = points[order[position], axis]
    rows = Rows(start, np.empty(0, np.int32), shuffled, width, width > 0)
    is_rangeless = lacking_zero(rows, np.zeros(n_points, np.int64))
    for axis in range(width):
        for point in range(n_points):
            left[point, axis] = 0.0 if is_rangeless[axis] else points[point, axis]
        for centre in range(len(centres) if is_rangeless[axis] else 0):
            centres[centre, axis] = 0.0
    return left


@kernel
def balanced_clusters(points: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each point's cluster under `mulan.classifier.meta.ConstrainedKMeans`."""
    order, centres = _first_centres(points, n_clusters, _BALANCED_SEED)
    cluster = np.zeros(len(points), np.int64)
    for _ in range(_MOST_BALANCED_SWEEPS):
        moved = _sweep(points, order, centres, n_clusters, cluster)
        centres = _means(points, order, cluster, len(centres))
        if not moved:
            break
    for position in range(len(order)):
        order[position] = position
    _sweep(points, order, centres, n_clusters, cluster)
    return cluster


@step
def _sweep(
    points: np.ndarray, order: np.ndarray, centres: np.ndarray, n_clusters: int, cluster: np.ndarray
) -> bool:
    """Each point joins its nearest centre, where the farthest member may have to move on to its next.

    What is recorded for a point is where that chain of moves ends, not where the point went.
    """
    capacity = -(-len(points) // n_clusters)
    if capacity * len(centres) < len(points):  # Java never returns.
        capacity = -(-len(points) // len(centres))
    members, n_members = np.empty((len(centres), capacity + 1), np.int64), np.zeros(len(centres), np.int64)
    distances = np.empty((len(points), len(centres)), np.float64)
    moved = False
    for position in range(len(order)):
        homeless = order[position]
        for centre in range(len(centres)):
            distances[homeless, centre] = _squared_distance(points[homeless], centres[centre])
        while True:
            home = 0
            for centre in range(len(centres)):
                home = centre if distances[homeless, centre] < distances[homeless, home] else home
            rank = n_members[home]
            while rank and distances[members[home, rank - 1], home] >= distances[homeless, home]:
                members[home, rank] = members[home, rank - 1]
                rank -= 1
            members[home, rank] = homeless
            if n_members[home] < capacity:
                n_members[home] += 1
                break
            homeless = members[home, capacity]
            distances[homeless, home] = np.inf
        moved |= cluster[position] != home
        cluster[position] = home
    return moved


@step
def _first_centres(points: np.ndarray, n_clusters: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle from the end until enough distinct points have come up, or all have."""
    state, order = generator(seed), np.empty(len(points), np.int64)
    for position in range(len(order)):
        order[position] = position
    centres, count = np.empty((n_clusters, points.shape[1]), np.float64), 0
    for last in range(len(points) - 1, -1, -1):
        drawn = next_below(state, last + 1)
        point = points[order[drawn]]
        if count == 0 or _nearest(point, centres[:count], False)[1] > 0:
            for axis in range(len(point)):
                centres[count, axis] = point[axis]
            count += 1
        order[last], order[drawn] = order[drawn], order[last]
        if count == n_clusters:
            break
    return order, centres[:count]


@step
def _means(points: np.ndarray, order: np.ndarray, cluster: np.ndarray, n_clusters: int) -> np.ndarray:
    """The clusters' means, without the empty clusters."""
    centres, count = np.zeros((n_clusters, points.shape[1]), np.float64), 0
    for wanted in range(n_clusters):
        size = 0
        for position in range(len(order)):
            if cluster[position] == wanted:
                size += 1
                for axis in range(points.shape[1]):
                    centres[count, axis] += points[order[position], axis]
        for axis in range(points.shape[1] if size else 0):
            centres[count, axis] /= size
        count += size > 0
    return centres[:count]


@inner_step
def _nearest(point: np.ndarray, centres: np.ndarray, take_root: bool) -> tuple[int, float]:
    nearest, smallest = 0, np.inf
    for centre in range(len(centres)):
        found = _squared_distance(point, centres[centre])
        found = np.sqrt(found) if take_root else found
        if found < smallest:
            nearest, smallest = centre, found
    return nearest, smallest


@inner_step
def _squared_distance(point: np.ndarray, centre: np.ndarray) -> float:
    total = 0.0
    for axis in range(len(point)):
        total += (point[axis] - centre[axis]) * (point[axis] - centre[axis])
    return total
