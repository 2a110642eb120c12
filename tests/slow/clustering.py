"""The two ways of cutting 0/1 vectors into three clusters."""

import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from slow.java import Random


def _distances(point, centres):
    return [float(np.cumsum((point - centre) ** 2)[-1]) for centre in centres]


def _first_centres(points, seed):
    """The centres, and the points as choosing them leaves them."""
    points, random, centres = list(points), Random(seed), []
    for last in reversed(range(len(points))):
        drawn = random.below(last + 1)
        if all(_distances(points[drawn], centres)):
            centres.append(points[drawn])
        points[last], points[drawn] = points[drawn], points[last]
        if len(centres) == 3:
            break
    return centres, np.array(points)


def _settle(points, seed, assign, most_rounds):
    """The clusters' members when an assignment repeats."""
    centres, points = _first_centres(points, seed)
    previous = np.zeros(len(points))
    for _ in range(most_rounds):
        assigned = np.array(assign(points, centres))
        clusters = [points[assigned == number] for number in sorted(set(assigned))]
        centres = [cluster.mean(axis=0) for cluster in clusters]
        if (assigned == previous).all():
            break
        previous = assigned
    return clusters


def balanced(points):
    def sweep(points, centres):
        members, record = [[] for _ in centres], []
        for point in points:
            homeless = _distances(point, centres)
            while True:
                home = int(np.argmin(homeless))
                members[home] = sorted([homeless, *members[home]], key=lambda far, home=home: far[home])
                if len(members[home]) <= np.ceil(len(points) / len(centres)):
                    break
                homeless = members[home].pop()
                homeless[home] = np.inf
            record.append(home)
        return record

    return np.array(sweep(points, [cluster.mean(axis=0) for cluster in _settle(points, 10, sweep, 21)]))


def em(points):
    def nearest(points, centres):
        return [np.argmin(_distances(point, centres)) for point in points]

    def squared_error(clusters):
        return round(sum(((cluster - cluster.mean(axis=0)) ** 2).sum() for cluster in clusters), 9)

    def widened(deviations):
        return np.maximum(np.where(deviations <= 1e-6, points.std(axis=0, ddof=1), deviations), 1e-6)

    random = Random(100)
    seeds = [np.int64(random.bits(32)).astype(np.int32).item() for _ in range(30)][20:]
    clusters = min((_settle(points, seed, nearest, 500) for seed in seeds), key=squared_error)
    sizes, means = np.array([len(c) for c in clusters]), np.array([c.mean(axis=0) for c in clusters])
    deviations = np.array(
        [widened(c.std(axis=0, ddof=1)) if len(c) > 1 else c[0] * 0 + 1e-6 for c in clusters]
    )
    likelihood, memberships = -np.inf, None
    for _ in range(101):
        joint = norm.logpdf(points[:, np.newaxis], means, deviations).sum(axis=2) + np.log(
            sizes / len(points)
        )
        improvement = logsumexp(joint, axis=1).mean() - likelihood
        if improvement >= 0:
            likelihood, memberships = logsumexp(joint, axis=1).mean(), softmax(joint, axis=1)
        if improvement < 1e-6:
            break
        sizes = memberships.sum(axis=0)
        means = memberships.T @ points / sizes[:, np.newaxis]
        deviations = widened(np.sqrt(np.maximum(means - means**2, 0)))
    return memberships.argmax(axis=1)
