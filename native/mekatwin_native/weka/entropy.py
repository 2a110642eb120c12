"""Entropies of class weights, summed as `weka.core.ContingencyTables` sums them.

`lines` has a line for each branch of a test, and a column for each class.
"""

import math

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.java.exp_log import log
from mekatwin_native.weka.tolerance import is_zero

LN_2 = math.log(2)


@inner_step
def x_log_x(x: float) -> float:
    return x * log(x) if x > 0 else 0.0


@inner_step
def purity(lines: np.ndarray) -> tuple[float, float]:
    """The entropy that is left within the lines, in nats, negated and times their weight; and that weight."""
    result = total = 0.0
    for line in range(lines.shape[0]):
        weight = 0.0
        for kind in range(lines.shape[1]):
            result += x_log_x(lines[line, kind])
            weight += lines[line, kind]
        result -= x_log_x(weight)
        total += weight
    return result, total


@inner_step
def entropy_given_line(lines: np.ndarray) -> float:
    result, total = purity(lines)
    return 0.0 if is_zero(total) else -result / (total * LN_2)


@inner_step
def entropy_of_classes(lines: np.ndarray) -> float:
    result = total = 0.0
    for kind in range(lines.shape[1]):
        weight = 0.0
        for line in range(lines.shape[0]):
            weight += lines[line, kind]
        result -= x_log_x(weight)
        total += weight
    return 0.0 if is_zero(total) else (result + x_log_x(total)) / (total * LN_2)
