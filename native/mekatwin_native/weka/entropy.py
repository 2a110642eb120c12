"""Entropies of class weights, summed as `weka.core.ContingencyTables` sums them.

`by_branch` has a row for each branch of a test, and a column for each class.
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
def purity(by_branch: np.ndarray) -> tuple[float, float]:
    """The entropy left within the branches, in nats, negated and times their weight; and that weight."""
    result = total = 0.0
    for branch in range(by_branch.shape[0]):
        weight = 0.0
        for kind in range(by_branch.shape[1]):
            result += x_log_x(by_branch[branch, kind])
            weight += by_branch[branch, kind]
        result -= x_log_x(weight)
        total += weight
    return result, total


@inner_step
def entropy_given_branch(by_branch: np.ndarray) -> float:
    result, total = purity(by_branch)
    return 0.0 if is_zero(total) else -result / (total * LN_2)


@inner_step
def entropy_of_classes(by_branch: np.ndarray) -> float:
    result = total = 0.0
    for kind in range(by_branch.shape[1]):
        weight = 0.0
        for branch in range(by_branch.shape[0]):
            weight += by_branch[branch, kind]
        result -= x_log_x(weight)
        total += weight
    return 0.0 if is_zero(total) else (result + x_log_x(total)) / (total * LN_2)
