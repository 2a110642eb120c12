"""From logistic regression's coefficients to probabilities."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel
from mekatwin_native.compiling.lanes import WIDTH, aligned_lines, load, padded, spread, store, where
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query
from mekatwin_native.java.exp_log import exp
from mekatwin_native.learners.by_column import blocks_by_column, read_column
from mekatwin_native.learners.filters import ITS_VALUE, Encoding
from mekatwin_native.learners.grouped import HIDDEN, Asked


class LogisticModels(NamedTuple):
    encoding: Encoding
    is_extra: np.ndarray
    """For each predictor, whether its column is one of the extra ones."""
    first_class: np.ndarray
    coefficients: np.ndarray
    """For each class: the intercept, then a factor for each predictor in its own units; 0 for the last."""

    def distributions(self, query: Query, asked: Asked, into: np.ndarray) -> None:
        for first_row, columns in blocks_by_column(query):
            _probabilities(self, asked, first_row, columns, into)


@kernel
def _probabilities(
    models: LogisticModels, asked: Asked, first_row: int, columns: Rows, into: np.ndarray
) -> None:
    block, size, line = slice(first_row, first_row + columns.width), padded(columns.width), 0
    spare = np.empty(size)
    for number in range(len(asked.tasks)):
        first, end = models.first_class[asked.tasks[number]], models.first_class[asked.tasks[number] + 1]
        logits = aligned_lines(end - first, size)
        for k in range(end - first - 1):
            _add_up(models, models.coefficients[first + k], asked, number, block, columns, spare, logits[k])
        for k in range(end - first):
            _take_probability(logits, k, spare)
            own = into[line + k][block]
            for row in range(len(own)):
                own[row] = spare[row]
        line += end - first


@inner_step
def _add_up(
    models: LogisticModels,
    coefficients: np.ndarray,
    asked: Asked,
    number: int,
    block: slice,
    columns: Rows,
    spare: np.ndarray,
    logits: np.ndarray,
) -> None:
    logits[:] = coefficients[0]
    for predictor in range(len(models.is_extra)):
        column, code = models.encoding.column[predictor], models.encoding.code[predictor]
        stand_in, coefficient = models.encoding.stand_in[predictor], coefficients[1 + predictor]
        if models.is_extra[predictor]:
            if asked.lines[number, column] == HIDDEN:
                continue
            values = asked.extras[asked.lines[number, column]][block]
        elif columns.dense:
            values = columns.values[columns.start[column] : columns.start[column + 1]]
        elif code == 0:  # The one predictor to which an omitted zero is not 0.
            values = spare[: columns.width]
            read_column(columns, column, values)
        else:
            for entry in range(np.uint64(columns.start[column]), np.uint64(columns.start[column + 1])):
                term = coefficient * _encoded(columns.values[entry], stand_in, code)
                logits[np.uint32(columns.columns[entry])] += term
            continue
        for row in range(len(values)):
            logits[row] += coefficient * _encoded(values[row], stand_in, code)


@inner_step
def _encoded(value: float, stand_in: float, code: int) -> float:
    known = stand_in if np.isnan(value) else value
    return known if code == ITS_VALUE else 1.0 * (known == code)


@inner_step
def _take_probability(logits: np.ndarray, k: int, probabilities: np.ndarray) -> None:
    """Each class has a sum of its own, so a row's probabilities add up to 1 only within rounding."""
    for row in range(0, len(probabilities), WIDTH):
        own, total = load(logits[k], row), spread(0.0)
        for other in range(len(logits)):
            logit = load(logits[other], row)
            total += spread(1.0) if other == k else where(logit == own, 1.0, exp(logit - own))
        store(probabilities, row, 1 / total)
