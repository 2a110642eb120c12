"""From rows to logistic regression's coefficients, and from those to probabilities."""

import math
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.simple import Examples
from mekatwin_native.errors import TooLarge
from mekatwin_native.learners.by_column import blocks_by_column, by_column
from mekatwin_native.learners.filters import Encoding, encode, find_encoding, read_predictor
from mekatwin_native.learners.logistic.bfgs import minimise
from mekatwin_native.learners.logistic.loss import Problem, add_multiple

# The optimiser holds a number for each pair of coefficients: 3.6 GB for this many (Weka's, 14 GB).
MOST_COEFFICIENTS = 30_000


class Options(NamedTuple):
    ridge: float
    max_iterations: int
    standardize: bool


class LogisticModel(NamedTuple):
    encoding: Encoding
    coefficients: np.ndarray
    """For each class but the last: the intercept, then a factor for each predictor in its own units."""

    def distributions(self, rows: Rows) -> np.ndarray:
        result = np.empty((count_rows(rows), len(self.coefficients) + 1))
        for block, columns in blocks_by_column(rows):
            _probabilities(self.encoding, self.coefficients, columns, result[block])
        return result


def train(examples: Examples, options: Options) -> LogisticModel:
    rows, n_values, target, n_classes, weights = examples
    columns, weights = by_column(rows), _heavy_enough(weights)
    encoding = find_encoding(columns, n_values, weights)
    coefficients = _null_model(target, n_classes, len(encoding.column))
    predictors = np.ones((1 + len(encoding.column), len(target)))
    encode(encoding, columns, predictors[1:])

    means, deviations = np.zeros(len(predictors)), np.ones(len(predictors))
    if options.standardize:
        _standardise(predictors, weights, means, deviations)
    logits = np.empty((n_classes - 1, len(target)))
    problem = Problem(predictors, predictors.T.copy(), target, weights, options.ridge, logits)
    minimise(problem, coefficients.reshape(-1), options.max_iterations)
    _restore_units(coefficients, means, deviations)
    return LogisticModel(encoding, coefficients)


def _heavy_enough(weights: np.ndarray) -> np.ndarray:
    """Weka throws if several rows weigh 1 or less in all. Here they are scaled to weigh 1 on average."""
    total = np.cumsum(weights)[-1] if len(weights) > 1 else 0.0
    return weights / total * len(weights) if 0 < total <= 1 else weights


def _null_model(target: np.ndarray, n_classes: int, n_predictors: int) -> np.ndarray:
    """Where the search starts: the log odds of each class's number of rows plus 1, whatever their weights."""
    size = (n_classes - 1) * (n_predictors + 1)
    if size > MOST_COEFFICIENTS:
        raise TooLarge(
            f"Logistic takes at most {MOST_COEFFICIENTS:,} coefficients, and {n_classes:,} classes with "
            f"{n_predictors:,} varying columns need {size:,}. Use fewer columns or another learner."
        )
    logs = [math.log(count + 1.0) for count in np.bincount(target, minlength=n_classes)]
    coefficients = np.zeros((n_classes - 1, n_predictors + 1))
    coefficients[:, 0] = np.subtract(logs[:-1], logs[-1])
    return coefficients


@kernel
def _standardise(
    predictors: np.ndarray, weights: np.ndarray, means: np.ndarray, deviations: np.ndarray
) -> None:
    """A predictor whose deviation comes out as 0 is not even centred."""
    mass = 0.0
    for weight in weights:
        mass += weight
    for predictor in range(1, len(predictors)):
        values, total, squares = predictors[predictor], 0.0, 0.0
        for row in range(len(values)):
            total += weights[row] * values[row]
            squares += weights[row] * values[row] * values[row]
        mean = total / mass
        deviation = np.sqrt(abs(squares - mass * mean * mean) / (mass - 1))
        if deviation > 0:
            means[predictor], deviations[predictor] = mean, deviation
            for row in range(len(values)):
                values[row] = (values[row] - mean) / deviation


def _restore_units(coefficients: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> None:
    coefficients /= deviations
    terms = coefficients * means
    terms[:, 0] = coefficients[:, 0]
    coefficients[:, 0] = np.subtract.accumulate(terms, axis=1)[:, -1]


@kernel
def _probabilities(encoding: Encoding, coefficients: np.ndarray, columns: Rows, result: np.ndarray) -> None:
    logits, values = np.zeros((len(coefficients) + 1, len(result))), np.empty(len(result))
    for k in range(len(coefficients)):
        logits[k] = coefficients[k, 0]
    for predictor in range(len(encoding.column)):
        read_predictor(encoding, predictor, columns, values)
        for k in range(len(coefficients)):
            add_multiple(logits[k], coefficients[k, predictor + 1], values)
    for row in range(len(result)):
        for k in range(len(logits)):
            result[row, k] = _probability(logits[:, row], k)


@inner_step
def _probability(logits: np.ndarray, k: int) -> float:
    """Each class has a sum of its own, so a row's probabilities add up to 1 only within rounding."""
    total = 0.0
    for logit in logits:
        total += 1.0 if logit == logits[k] else math.exp(logit - logits[k])
    return 1 / total
