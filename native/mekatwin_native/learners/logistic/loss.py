"""What logistic regression minimises: the weighted negative log-likelihood, plus the ridge.

The coefficients lie in one vector, class after class, each with its intercept first. The last class has
none: its logit is 0. Every sum runs in the order of `weka.classifiers.functions.Logistic`.
"""

import math
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step


class Problem(NamedTuple):
    """The predictors, the first of which is all 1, are held both ways so that each loop reads in a line."""

    by_predictor: np.ndarray
    by_row: np.ndarray
    target: np.ndarray
    weights: np.ndarray
    ridge: float
    logits: np.ndarray
    """Of each class but the last, for each row, at the point where the loss was last taken."""


@step
def loss_at(problem: Problem, point: np.ndarray) -> float:
    logits, n_predictors = problem.logits, len(problem.by_predictor)
    _take_logits(problem, point)
    loss = 0.0
    for row in range(len(problem.target)):
        own = logits[problem.target[row], row] if problem.target[row] < len(logits) else 0.0
        log_of_total = 0.0
        for k in range(len(logits)):
            log_of_total = _log_of_sum(log_of_total, logits[k, row])
        loss -= problem.weights[row] * (own - log_of_total)
    for k in range(len(logits)):
        for coefficient in point[k * n_predictors + 1 : (k + 1) * n_predictors]:
            loss += problem.ridge * coefficient * coefficient
    return loss


@step
def take_gradient(problem: Problem, point: np.ndarray, gradient: np.ndarray) -> None:
    """The gradient at `point`, which must be where the loss was last taken. Uses up the logits."""
    shares, n_predictors = problem.logits, len(problem.by_predictor)
    for row in range(len(problem.target)):
        _to_probabilities(shares[:, row])
    gradient[:] = 0.0
    for k in range(len(shares)):
        first, end = k * n_predictors, (k + 1) * n_predictors
        for row in range(len(problem.target)):
            add_multiple(gradient[first:end], problem.weights[row] * shares[k, row], problem.by_row[row])
            if problem.target[row] == k:
                add_multiple(gradient[first:end], -problem.weights[row], problem.by_row[row])
        add_multiple(gradient[first + 1 : end], 2 * problem.ridge, point[first + 1 : end])


@inner_step
def add_multiple(total: np.ndarray, factor: float, vector: np.ndarray) -> None:
    for place in range(len(total)):
        total[place] += factor * vector[place]


@inner_step
def _take_logits(problem: Problem, point: np.ndarray) -> None:
    n_predictors = len(problem.by_predictor)
    for k in range(len(problem.logits)):
        problem.logits[k] = 0.0
        for predictor in range(n_predictors):
            add_multiple(
                problem.logits[k], point[k * n_predictors + predictor], problem.by_predictor[predictor]
            )


@inner_step
def _log_of_sum(a: float, b: float) -> float:
    """log(exp(a) + exp(b)), without `log1p`: a term below 1e-16 is lost, as it is in Weka."""
    larger, smaller = (a, b) if a > b else (b, a)
    return larger + math.log(1 + math.exp(smaller - larger))


@inner_step
def _to_probabilities(logits: np.ndarray) -> None:
    """Shifted by the largest of these logits, even where the last class's 0 is larger."""
    largest = -np.inf
    for logit in logits:
        largest = max(largest, logit)
    total = math.exp(-largest)
    for k in range(len(logits)):
        logits[k] = math.exp(logits[k] - largest)
        total += logits[k]
    for k in range(len(logits)):
        logits[k] /= total
