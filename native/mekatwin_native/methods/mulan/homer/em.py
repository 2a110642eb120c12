"""Weka's `EM` for 0/1 vectors: a mixture of normal distributions with independent axes."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, step
from mekatwin_native.java.exp_log import exp_of_one, log
from mekatwin_native.java.random import generator, next_bits, next_int
from mekatwin_native.java.stacks import TODAY, LegacyBehaviour
from mekatwin_native.methods.mulan.homer.kmeans import k_means

_SEED = 100
_K_MEANS_RUNS = 10
_MOST_ITERATIONS = 100
_LEAST_IMPROVEMENT = 1e-6
_LEAST_DEVIATION = 1e-6
_RESTARTS_BEFORE_ONE_CLUSTER_LESS = 6
_LOG_ROOT_TWO_PI = float(np.log(np.sqrt(2 * np.pi)))


class _Mixture(NamedTuple):
    priors: np.ndarray
    means: np.ndarray
    deviations: np.ndarray


def em_clusters(
    points: np.ndarray, n_clusters: int, legacy: LegacyBehaviour = TODAY, is_sparse: bool = False
) -> np.ndarray:
    """Each point's likeliest cluster."""
    overlooks = is_sparse and not legacy.ranges_see_all_zeros
    return _clusters(points, n_clusters, legacy.variance_from_sums, legacy.em_keeps_last_step, overlooks)


@kernel
def _clusters(
    points: np.ndarray, n_clusters: int, from_sums: bool, keeps_last_step: bool, is_sparse: bool
) -> np.ndarray:
    """When a cluster dies out, Weka starts again with the next seed."""
    everyone = np.empty(len(points), np.int64)
    for point in range(len(points)):
        everyone[point] = point
    overall = _deviations(points, everyone, from_sums)
    restarts = 0
    while True:
        state = generator(_SEED + restarts)
        for _ in range(30 if restarts else 20):  # Weka throws these steps away.
            next_bits(state, 32)
        mixture = _start(points, n_clusters, state, overall, from_sums, is_sparse)
        memberships = _iterate(points, mixture, overall, keeps_last_step)
        if len(memberships):
            break
        restarts += 1
        n_clusters = len(mixture.priors) - (restarts % _RESTARTS_BEFORE_ONE_CLUSTER_LESS == 0)

    cluster = np.zeros(len(points), np.int64)
    for point in range(len(points)):
        for other in range(memberships.shape[1]):
            if memberships[point, other] > memberships[point, cluster[point]]:
                cluster[point] = other
    return cluster


@step
def _start(
    points: np.ndarray,
    n_clusters: int,
    state: np.ndarray,
    overall: np.ndarray,
    from_sums: bool,
    is_sparse: bool,
) -> _Mixture:
    """From the best of ten k-means runs."""
    best = k_means(points, n_clusters, next_int(state), is_sparse)
    for _ in range(_K_MEANS_RUNS - 1):
        run = k_means(points, n_clusters, next_int(state), is_sparse)
        if run.squared_error < best.squared_error:
            best = run
    priors, deviations = np.empty(len(best.centres), np.float64), np.empty(best.centres.shape, np.float64)
    members = np.empty(len(points), np.int64)
    for cluster in range(len(priors)):
        size = 0
        for position in range(len(points)):
            if best.cluster[position] == cluster:
                members[size] = best.order[position]
                size += 1
        priors[cluster] = size / len(points)
        own = _deviations(points, members[:size], from_sums)
        for axis in range(len(own)):
            # Where a cluster of one has no deviation at all, it gets the least instead of the overall one.
            deviation = overall[axis] if own[axis] < _LEAST_DEVIATION else own[axis]
            deviations[cluster, axis] = deviation if deviation > _LEAST_DEVIATION else _LEAST_DEVIATION
    return _Mixture(priors, best.centres, deviations)


@step
def _iterate(points: np.ndarray, mixture: _Mixture, overall: np.ndarray, keeps_last_step: bool) -> np.ndarray:
    """The memberships under the last mixture that lost no likelihood; empty if a cluster died out."""
    likelihood, memberships = _expect(points, mixture)
    for iteration in range(1, _MOST_ITERATIONS + 1):
        mixture = _maximise(points, memberships, overall)
        for prior in mixture.priors:
            if not prior > 0:
                return memberships[:0]
        new_likelihood, new_memberships = _expect(points, mixture)
        if new_likelihood < likelihood and iteration < _MOST_ITERATIONS and not keeps_last_step:
            break
        memberships = new_memberships
        if new_likelihood - likelihood < _LEAST_IMPROVEMENT:
            break
        likelihood = new_likelihood
    return memberships


@step
def _expect(points: np.ndarray, mixture: _Mixture) -> tuple[float, np.ndarray]:
    """The mean log-likelihood, and each point's probabilities of the clusters."""
    n_clusters, n_axes = mixture.means.shape
    joint = np.zeros((len(points), n_clusters), np.float64)
    for cluster in range(n_clusters):
        for axis in range(n_axes):
            mean, deviation = mixture.means[cluster, axis], mixture.deviations[cluster, axis]
            spread, log_deviation = 2 * deviation * deviation, log(deviation)
            at_zero = -(mean * mean / spread) - _LOG_ROOT_TWO_PI - log_deviation
            at_one = -((1 - mean) * (1 - mean) / spread) - _LOG_ROOT_TWO_PI - log_deviation
            for point in range(len(points)):
                joint[point, cluster] += at_one if points[point, axis] else at_zero
    likelihood = 0.0
    for point in range(len(points)):
        for cluster in range(n_clusters):
            joint[point, cluster] += log(mixture.priors[cluster])
        likelihood += _to_probabilities(joint[point])
    return likelihood / len(points), joint


@inner_step
def _to_probabilities(logs: np.ndarray) -> float:
    """Normalise in place; return the logarithm of the sum."""
    highest, total = -np.inf, 0.0
    for value in logs:
        highest = max(highest, value)
    for index in range(len(logs)):
        logs[index] = exp_of_one(logs[index] - highest)
        total += logs[index]
    for index in range(len(logs)):
        logs[index] /= total
    return highest + log(total)


@step
def _maximise(points: np.ndarray, memberships: np.ndarray, overall: np.ndarray) -> _Mixture:
    n_clusters, n_axes = memberships.shape[1], points.shape[1]
    priors, total = np.zeros(n_clusters, np.float64), 0.0
    means, deviations = np.zeros((n_clusters, n_axes), np.float64), np.empty((n_clusters, n_axes), np.float64)
    for cluster in range(n_clusters):
        for point in range(len(points)):
            priors[cluster] += memberships[point, cluster]
            for axis in range(n_axes):
                means[cluster, axis] += points[point, axis] * memberships[point, cluster]
        weight = priors[cluster]
        total += weight
        for axis in range(n_axes):
            ones = means[cluster, axis]  # Also the sum of squares.
            deviation = np.sqrt(max((ones - ones * ones / weight) / weight, 0.0))
            if deviation <= _LEAST_DEVIATION:
                deviation = max(overall[axis], _LEAST_DEVIATION)
            means[cluster, axis], deviations[cluster, axis] = ones / weight, deviation
    for cluster in range(n_clusters):
        priors[cluster] /= total
    return _Mixture(priors, means, deviations)


@step
def _deviations(points: np.ndarray, members: np.ndarray, from_sums: bool) -> np.ndarray:
    """Sample deviations as in `weka.core.Instances`: by Welford's updates, and NaN for a single member."""
    if from_sums:
        return _deviations_from_sums(points, members)
    means, squares = np.zeros(points.shape[1], np.float64), np.zeros(points.shape[1], np.float64)
    for count in range(len(members)):
        for axis in range(len(means)):
            value = points[members[count], axis]
            change = value - means[axis]
            means[axis] += change / (count + 1)
            squares[axis] += change * (value - means[axis])
    for axis in range(len(squares)):
        squares[axis] = np.sqrt(squares[axis] / (len(members) - 1))
    return squares


@step
def _deviations_from_sums(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """As in Weka 3.7, where a single member has the deviation 0."""
    deviations, size = np.zeros(points.shape[1], np.float64), len(members)
    for axis in range(len(deviations) if size > 1 else 0):
        ones = 0.0  # Also the sum of squares.
        for member in members:
            ones += points[member, axis]
        deviations[axis] = np.sqrt(max((ones - ones * ones / size) / (size - 1), 0.0))
    return deviations
