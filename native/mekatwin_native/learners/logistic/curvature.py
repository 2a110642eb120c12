"""BFGS's estimate of the Hessian, kept as its factors L D Lᵀ, as in `weka.core.Optimization`.

The two changes of rank one are methods C1 and C2 of Gill, Golub, Murray and Saunders, "Methods for modifying
matrix factorizations" (1974).
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.learners.logistic.loss import add_multiple

# What the optimiser takes for zero: the root of the machine's precision.
NEGLIGIBLE = 2.0**-26


class Curvature(NamedTuple):
    lower: np.ndarray
    """What L has below its diagonal of ones, column after column."""
    diagonal: np.ndarray
    rest: np.ndarray
    solved: np.ndarray
    """Room for two vectors."""


def identity(size: int) -> Curvature:
    return Curvature(np.zeros(size * (size - 1) // 2), np.ones(size), np.empty(size), np.empty(size))


@inner_step
def add_outer_product(curvature: Curvature, vector: np.ndarray, scale: float) -> None:
    """Add `scale` v vᵀ, for a positive scale."""
    rest, diagonal = curvature.rest, curvature.diagonal
    copy_into(rest, vector)
    for j in range(len(diagonal)):
        pivot, before = rest[j], diagonal[j]
        diagonal[j] = before + scale * pivot * pivot
        _revise_column(
            curvature.lower[_column(curvature, j)], rest[j + 1 :], pivot, pivot * scale / diagonal[j]
        )
        scale *= before / diagonal[j]


@inner_step
def remove_outer_product(curvature: Curvature, vector: np.ndarray, scale: float) -> None:
    """Add `scale` v vᵀ, for a negative scale, in a way that keeps D positive whatever the rounding."""
    rest, solved, diagonal = curvature.rest, curvature.solved, curvature.diagonal
    copy_into(rest, vector)
    copy_into(solved, vector)
    remaining = 0.0
    for j in range(len(diagonal)):
        add_multiple(solved[j + 1 :], -solved[j], curvature.lower[_column(curvature, j)])
        remaining += solved[j] * solved[j] / diagonal[j]

    sigma = scale / (1.0 + np.sqrt(max(1.0 + scale * remaining, 0.0)))
    for j in range(len(diagonal)):
        share = solved[j] * solved[j] / diagonal[j]
        remaining = max(remaining - share, 0.0)
        theta, margin = 1.0 + sigma * share, sigma * sigma * share * remaining
        # Weka's own guard, which inflates every entry of D but the last a little at each step.
        if j < len(diagonal) - 1:
            margin = max(margin, NEGLIGIBLE)
        growth = theta * theta + margin
        diagonal[j] *= growth
        _revise_column(
            curvature.lower[_column(curvature, j)], rest[j + 1 :], solved[j], scale * solved[j] / diagonal[j]
        )
        scale /= growth
        root = np.sqrt(growth)
        sigma *= (1.0 + root) / (root * (theta + root))


@inner_step
def take_newton_direction(curvature: Curvature, gradient: np.ndarray, direction: np.ndarray) -> None:
    """Solve L D Lᵀ direction = -gradient. Weka rounds the product L D before it substitutes."""
    for j in range(len(direction)):
        direction[j] = -gradient[j]
    for j in range(len(direction)):
        column, later, entry = (
            curvature.lower[_column(curvature, j)],
            direction[j + 1 :],
            curvature.diagonal[j],
        )
        direction[j] = known = direction[j] / entry
        for place in range(len(column)):
            later[place] -= column[place] * entry * known
    for j in range(len(direction) - 1, -1, -1):
        column, later, value = curvature.lower[_column(curvature, j)], direction[j + 1 :], direction[j]
        for place in range(len(column)):
            value -= column[place] * later[place]
        direction[j] = value


@inner_step
def copy_into(copy: np.ndarray, vector: np.ndarray) -> None:
    for place in range(len(vector)):
        copy[place] = vector[place]


@inner_step
def _column(curvature: Curvature, j: int) -> slice:
    size = len(curvature.diagonal)
    first = j * (2 * size - j - 1) // 2
    return slice(first, first + size - j - 1)


@inner_step
def _revise_column(column: np.ndarray, rest: np.ndarray, pivot: float, gain: float) -> None:
    for place in range(len(column)):
        rest[place] -= pivot * column[place]
        column[place] += gain * rest[place]
