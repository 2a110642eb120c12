"""Weka's quasi-Newton search (`weka.core.Optimization.findArgmin`).

Where a plane separates the classes, the loss is almost flat near its minimum, and the search stops well short
of it. The scores then depend on every step of the path, so no other optimiser can stand in for this one.
"""

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.learners.logistic.curvature import (
    NEGLIGIBLE,
    add_outer_product,
    copy_into,
    identity,
    remove_outer_product,
    take_newton_direction,
)
from mekatwin_native.learners.logistic.line_search import Line, dot, relative_size, search
from mekatwin_native.learners.logistic.loss import Objective, loss_at, take_gradient

UNTIL_CONVERGED = -1
_STEPS_BEFORE_RESTART = 200
_LONGEST_STEP_FACTOR = 100.0


def minimise(objective: Objective, point: np.ndarray, max_iterations: int) -> None:
    """Move `point` downhill. Without a limit, the search forgets its curvature every 200 steps."""
    n_steps = _STEPS_BEFORE_RESTART if max_iterations == UNTIL_CONVERGED else max_iterations
    while True:
        has_converged = _descend(objective, point, n_steps)
        if has_converged or max_iterations != UNTIL_CONVERGED:
            return


@kernel
def _descend(objective: Objective, point: np.ndarray, n_steps: int) -> bool:
    """Take up to `n_steps`, and say whether the search has converged."""
    size, curvature = len(point), identity(len(point))
    gradient, direction, origin, old_gradient = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    moved, turned = np.empty(size), np.empty(size)
    loss = loss_at(objective, point)
    take_gradient(objective, point, gradient)
    longest_step = _LONGEST_STEP_FACTOR * max(np.sqrt(dot(gradient, gradient)), float(size))
    for position in range(size):
        direction[position] = -gradient[position]

    for _ in range(n_steps):
        longest = _limit(direction, longest_step)
        copy_into(origin, point)
        copy_into(old_gradient, gradient)
        line = Line(origin, direction, loss, dot(gradient, direction), point, gradient)
        loss = search(objective, line, longest)
        _subtract(point, origin, moved)
        _subtract(gradient, old_gradient, turned)
        bend = dot(moved, turned)
        if _has_converged(line, loss, moved, bend):
            return True
        if bend >= max(NEGLIGIBLE * np.sqrt(dot(moved, moved)) * np.sqrt(dot(turned, turned)), NEGLIGIBLE):
            add_outer_product(curvature, turned, 1.0 / bend, old_gradient)
            remove_outer_product(curvature, old_gradient, 1.0 / line.slope, gradient, direction)
        else:
            take_newton_direction(curvature, gradient, direction)
    return False


@inner_step
def _limit(direction: np.ndarray, longest_step: float) -> float:
    """Shrink a direction that is too long. Return the largest multiple of it that may be taken."""
    norm = np.sqrt(dot(direction, direction))
    if norm <= longest_step:
        return longest_step / norm
    for position in range(len(direction)):
        direction[position] *= longest_step / norm
    return 1.0


@inner_step
def _has_converged(line: Line, loss: float, moved: np.ndarray, bend: float) -> bool:
    """The point has hardly moved, or the gradient is about 0, or has hardly changed along the step."""
    steepest = 0.0
    for position in range(len(moved)):
        pull = abs(line.gradient[position]) * max(abs(line.direction[position]), 1.0)
        steepest = max(steepest, pull / max(abs(loss), 1.0))
    return relative_size(moved, line.point) < NEGLIGIBLE or steepest < NEGLIGIBLE or abs(bend) < NEGLIGIBLE


@inner_step
def _subtract(a: np.ndarray, b: np.ndarray, difference: np.ndarray) -> None:
    for position in range(len(a)):
        difference[position] = a[position] - b[position]
