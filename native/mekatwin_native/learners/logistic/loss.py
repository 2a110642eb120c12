"""What logistic regression minimises: the weighted negative log-likelihood, plus the ridge.

The coefficients lie in one vector, class after class, each with its intercept first. The last class has
none: its logit is 0. Every sum runs in the order of `weka.classifiers.functions.Logistic`.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.compiling.lanes import WIDTH, Lanes, load, padded, spread, store, where
from mekatwin_native.java.exp_log import exp, log, log_up_to_two
from mekatwin_native.learners.logistic.design import (
    PREDICTORS_AT_ONCE,
    ROWS_AT_ONCE,
    DesignMatrix,
    read_lanes,
)


class Objective(NamedTuple):
    design: DesignMatrix
    ridge: float
    target: np.ndarray
    weights: np.ndarray
    logits: np.ndarray
    """Of each class but the last, for each row, at the point where the loss was last taken."""
    spare: np.ndarray
    """Scratch, with a value for each row or for each predictor."""
    of_2013: bool
    """Weka 3.7.9's loss can overflow, and its search can take a step that climbs. IBLR ran only there."""


def pose(
    design: DesignMatrix, ridge: float, target: np.ndarray, n_classes: int, weights: np.ndarray, of_2013: bool
) -> Objective:
    lines = np.zeros((1 + n_classes, padded(design.n_rows, ROWS_AT_ONCE)))
    lines[0, : design.n_rows], lines[1, : design.n_rows] = target, weights
    spare = np.empty(max(lines.shape[1], design.n_predictors + PREDICTORS_AT_ONCE))
    return Objective(design, ridge, lines[0], lines[1], lines[2:], spare, of_2013)


@step
def loss_at(objective: Objective, point: np.ndarray) -> float:
    logits, n_rows, n_predictors = objective.logits, objective.design.n_rows, objective.design.n_predictors
    _take_logits(objective.design, point, logits)
    if objective.of_2013:
        _take_terms_of_2013(objective)
    for row in range(0, 0 if objective.of_2013 else n_rows, WIDTH):
        own = log_of_total = spread(0.0)
        for k in range(len(logits)):
            logit = load(logits[k], row)
            own = where(load(objective.target, row) == k, logit, own)
            log_of_total = _log_of_sum(log_of_total, logit)
        store(objective.spare, row, load(objective.weights, row) * (own - log_of_total))
    loss = 0.0
    for row in range(n_rows):
        loss -= objective.spare[row]
    for k in range(len(logits)):
        for coefficient in point[k * n_predictors + 1 : (k + 1) * n_predictors]:
            loss += objective.ridge * coefficient * coefficient
    return loss


@step
def take_gradient(objective: Objective, point: np.ndarray, gradient: np.ndarray) -> None:
    """The gradient at `point`, which must be where the loss was last taken. It overwrites the logits."""
    n_predictors, sums = objective.design.n_predictors, objective.spare
    _to_weighted_probabilities(objective)
    for k in range(len(objective.logits)):
        _add_up_rows(objective, k, sums)
        own, coefficients = gradient[k * n_predictors :], point[k * n_predictors :]
        for predictor in range(n_predictors):
            own[predictor] = sums[predictor] + 2 * objective.ridge * coefficients[predictor]
        own[0] = sums[0]


@inner_step
def _take_terms_of_2013(objective: Objective) -> None:
    """For two classes. Both logits are shifted by the first, even where that is far below the second's 0."""
    logits, terms = objective.logits[0], objective.spare
    for row in range(0, objective.design.n_rows, WIDTH):
        store(terms, row, exp(-load(logits, row)) + 1.0)
    for row in range(objective.design.n_rows):
        own = -logits[row] if objective.target[row] else 0.0
        terms[row] = objective.weights[row] * (own - log(terms[row]))


@inner_step
def _take_logits(design: DesignMatrix, point: np.ndarray, logits: np.ndarray) -> None:
    panels = design.for_logits
    for first in range(0, design.n_rows, ROWS_AT_ONCE):
        for k in range(len(logits)):
            coefficients, into = point[k * design.n_predictors :], logits[k][first:]
            a, b, c, d = spread(0.0), spread(0.0), spread(0.0), spread(0.0)
            for predictor in range(design.n_predictors):
                position = first * design.n_predictors + predictor * ROWS_AT_ONCE
                coefficient, one, other = (
                    coefficients[predictor],
                    design.one[predictor],
                    design.other[predictor],
                )
                a += coefficient * read_lanes(panels, position, one, other)
                b += coefficient * read_lanes(panels, position + WIDTH, one, other)
                c += coefficient * read_lanes(panels, position + 2 * WIDTH, one, other)
                d += coefficient * read_lanes(panels, position + 3 * WIDTH, one, other)
            store(into, 0, a)
            store(into, WIDTH, b)
            store(into, 2 * WIDTH, c)
            store(into, 3 * WIDTH, d)


@inner_step
def _add_up_rows(objective: Objective, k: int, sums: np.ndarray) -> None:
    """A row adds its share of class `k`, and in a second step takes away its weight if it has that class."""
    design, shares = objective.design, objective.logits[k]
    for first in range(0, design.n_predictors, PREDICTORS_AT_ONCE):
        one_x, one_y, one_z = _three_lanes(design.one, first)
        other_x, other_y, other_z = _three_lanes(design.other, first)
        a = b = c = spread(0.0)
        for row in range(design.n_rows):
            share, position = shares[row], first * design.n_rows + row * PREDICTORS_AT_ONCE
            own = where(spread(objective.target[row]) == k, objective.weights[row], 0.0)
            x = read_lanes(design.for_gradient, position, one_x, other_x)
            y = read_lanes(design.for_gradient, position + WIDTH, one_y, other_y)
            z = read_lanes(design.for_gradient, position + 2 * WIDTH, one_z, other_z)
            a, b, c = a + share * x - own * x, b + share * y - own * y, c + share * z - own * z
        store(sums, first, a)
        store(sums, first + WIDTH, b)
        store(sums, first + 2 * WIDTH, c)


@inner_step
def _three_lanes(values: np.ndarray, first: int) -> tuple[Lanes, Lanes, Lanes]:
    return load(values, first), load(values, first + WIDTH), load(values, first + 2 * WIDTH)


@inner_step
def _log_of_sum(a: Lanes, b: Lanes) -> Lanes:
    """log(exp(a) + exp(b)), without `log1p`: a term below 1e-16 is lost, as it is in Weka."""
    larger, smaller = where(a > b, a, b), where(a > b, b, a)
    return larger + log_up_to_two(1 + exp(smaller - larger))


@inner_step
def _to_weighted_probabilities(objective: Objective) -> None:
    """Shifted by the largest of the logits, even where the last class's 0 is larger."""
    logits = objective.logits
    for row in range(0, objective.design.n_rows, WIDTH):
        largest = load(logits, row)
        for k in range(1, len(logits)):
            largest = where(load(logits[k], row) > largest, load(logits[k], row), largest)
        total = exp(-largest)
        for k in range(len(logits)):
            term = exp(load(logits[k], row) - largest) if len(logits) > 1 else spread(1.0)
            store(logits[k], row, term)
            total += term
        for k in range(len(logits)):
            store(logits[k], row, load(objective.weights, row) * (load(logits[k], row) / total))
