"""The arithmetic of Weka's `AdaBoostM1`: a member's error and vote, the new weights, and the softmax."""

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.java.exp_log import exp_of_one, log
from mekatwin_native.java.summing import add_up
from mekatwin_native.weka.tolerance import is_zero, reaches


@inner_step
def weighted_error(weights: np.ndarray, is_wrong: np.ndarray) -> float:
    error, total = 0.0, 0.0
    for case in range(len(weights)):
        error += weights[case] if is_wrong[case] else 0.0
        total += weights[case]
    return error / total if total > 0 else 0.0


@inner_step
def ends_boosting(error: float) -> bool:
    return reaches(error, 0.5) or is_zero(error)


@inner_step
def reweight(weights: np.ndarray, is_wrong: np.ndarray, error: float) -> float:
    """Raise the weights of the wrong cases, with the total unchanged. Return the member's vote."""
    odds, old_total = (1 - error) / error, add_up(weights)
    for case in range(len(weights)):
        weights[case] *= odds if is_wrong[case] else 1.0
    new_total = add_up(weights)
    for case in range(len(weights)):
        weights[case] = weights[case] * old_total / new_total
    return log(odds)


@inner_step
def exponentiate(votes: np.ndarray) -> None:
    """Turn the classes' summed votes into the numerators of their softmax (`Utils.logs2probs`)."""
    largest = votes[0]
    for value in votes:
        largest = max(largest, value)
    for kind in range(len(votes)):
        votes[kind] = exp_of_one(votes[kind] - largest) if votes[kind] < largest else 1.0
