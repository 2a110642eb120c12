"""BFGS's estimate of the Hessian, kept as its factors L D Lᵀ, as in `weka.core.Optimization`.

The two changes of rank one are methods C1 and C2 of Gill, Golub, Murray and Saunders, "Methods for modifying
matrix factorizations" (1974).
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.compiling.lanes import WIDTH, aligned_lines, load, padded, store

# What the optimiser takes for zero: the root of the machine's precision.
NEGLIGIBLE = 2.0**-26


class Curvature(NamedTuple):
    lower: np.ndarray
    """The entries of L below its unit diagonal, column after column, padded with zeros to whole SIMD vectors.
    """
    origin: np.ndarray
    """Row `r` of column `j` is at `origin[j] + r`."""
    diagonal: np.ndarray
    rest: np.ndarray
    solved: np.ndarray
    halfway: np.ndarray
    """Three scratch vectors."""


@step
def identity(size: int) -> Curvature:
    origin, filled = np.empty(size, np.int64), 0
    for j in range(size):
        origin[j] = filled - _first_lanes(j)
        filled = origin[j] + padded(size)
    vectors = aligned_lines(3, padded(size))
    return Curvature(aligned_lines(1, filled)[0], origin, np.ones(size), vectors[0], vectors[1], vectors[2])


@inner_step
def take_newton_direction(curvature: Curvature, gradient: np.ndarray, direction: np.ndarray) -> None:
    """Solve L D Lᵀ direction = -gradient."""
    _begin_solving(curvature, gradient)
    curvature.rest[:] = 0.0
    for j in range(len(direction)):
        _revise_and_solve(curvature, j, 0.0, 0.0)
    _substitute_back(curvature, direction)


@inner_step
def add_outer_product(curvature: Curvature, vector: np.ndarray, scale: float, following: np.ndarray) -> None:
    """Add `scale` v vᵀ, for a positive scale.

    The same pass solves L p = `following`, for `remove_outer_product`.
    """
    rest, solved, diagonal = curvature.rest, curvature.solved, curvature.diagonal
    copy_into(rest, vector)
    copy_into(solved, following)
    for j in range(len(diagonal)):
        pivot, before = rest[j], diagonal[j]
        diagonal[j] = before + scale * pivot * pivot
        _revise_column(curvature, j, pivot, pivot * scale / diagonal[j], solved, 1.0, solved[j])
        scale *= before / diagonal[j]


@inner_step
def remove_outer_product(
    curvature: Curvature, vector: np.ndarray, scale: float, gradient: np.ndarray, direction: np.ndarray
) -> None:
    """Add `scale` v vᵀ, for a negative scale, in a way that keeps D positive whatever the rounding.

    The vector must have been `add_outer_product`'s following one. The same pass takes the Newton direction.
    """
    solved, diagonal, remaining = curvature.solved, curvature.diagonal, 0.0
    copy_into(curvature.rest, vector)
    _begin_solving(curvature, gradient)
    for j in range(len(diagonal)):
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
        _revise_and_solve(curvature, j, solved[j], scale * solved[j] / diagonal[j])
        scale /= growth
        root = np.sqrt(growth)
        sigma *= (1.0 + root) / (root * (theta + root))
    _substitute_back(curvature, direction)


@inner_step
def copy_into(copy: np.ndarray, vector: np.ndarray) -> None:
    for position in range(len(vector)):
        copy[position] = vector[position]


@inner_step
def _first_lanes(j: int) -> int:
    """The first row of the SIMD vector in which column `j` begins."""
    return (j + 1) // WIDTH * WIDTH


@inner_step
def _begin_solving(curvature: Curvature, gradient: np.ndarray) -> None:
    for j in range(len(gradient)):
        curvature.halfway[j] = -gradient[j]


@inner_step
def _revise_and_solve(curvature: Curvature, j: int, pivot: float, gain: float) -> None:
    """A step in solving L D halfway = -gradient. Weka rounds the product L D before it substitutes."""
    known = curvature.halfway[j] / curvature.diagonal[j]
    _revise_column(curvature, j, pivot, gain, curvature.halfway, curvature.diagonal[j], known)
    curvature.halfway[j] = known


@inner_step
def _revise_column(
    curvature: Curvature, j: int, pivot: float, gain: float, unknown: np.ndarray, factor: float, known: float
) -> None:
    """Update a column of L and, in the same pass, eliminate it from a system that is being solved."""
    lower, rest, origin = curvature.lower, curvature.rest, curvature.origin[j]
    rest[j] = 0.0  # So that the zeros above the diagonal stay.
    for row in range(_first_lanes(j), len(rest), WIDTH):
        entries = load(lower, origin + row)
        left = load(rest, row) - pivot * entries
        entries += gain * left
        store(rest, row, left)
        store(lower, origin + row, entries)
        store(unknown, row, load(unknown, row) - entries * factor * known)


@inner_step
def _substitute_back(curvature: Curvature, direction: np.ndarray) -> None:
    """Each sum needs the result of the one before, so this alone cannot be vectorised."""
    for j in range(len(direction) - 1, -1, -1):
        column, later = curvature.lower[curvature.origin[j] + j + 1 :], direction[j + 1 :]
        value = curvature.halfway[j]
        for position in range(len(later)):
            value -= column[position] * later[position]
        direction[j] = value
