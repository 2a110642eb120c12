"""Choosing a node's split among its columns' candidates (`weka.classifiers.trees.j48.C45ModelSelection`)."""

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.core.table import position_of
from mekatwin_native.learners.j48.branching import LEAF
from mekatwin_native.learners.j48.gain import CandidateSplit
from mekatwin_native.weka.tolerance import exceeds, is_zero

OFFER = np.dtype([("column", np.int64), *((field, np.float64) for field in CandidateSplit._fields)])


@inner_step
def is_worth_splitting(weight: float, majority: float, min_leaf: int) -> bool:
    return not (exceeds(2.0 * min_leaf, weight) or is_zero(weight - majority))


@inner_step
def many_valued_from(n_values: np.ndarray, visible: np.ndarray, n_rows: int) -> float:
    """The number of declared values from which a nominal column is left out of the mean gain.

    On up to six rows even a binary column has that many. If every column has, none is left out.
    """
    limit = 0.3 * n_rows
    for column in range(len(n_values)):
        if visible[column] and (n_values[column] == 0 or exceeds(limit, float(n_values[column]))):
            return limit
    return np.inf


@inner_step
def note(offers: np.ndarray, count: int, column: int, candidate: CandidateSplit) -> int:
    """Append a column's candidate split, if it has one, to the first `count` offers. Return the new count."""
    offer = offers[np.uint64(count)]
    offer.column, offer.threshold = column, candidate.threshold
    offer.gain, offer.ratio = candidate.gain, candidate.ratio
    return count + (candidate.gain >= 0)


@inner_step
def choose(
    offers: np.ndarray,
    n_first: int,
    n_offers: int,
    n_values: np.ndarray,
    many_valued: float,
    width: int,
    n_leading: int,
) -> tuple[int, float]:
    """The column and threshold of the first highest gain ratio, among gains of about the mean or more.

    The offers are two runs, each in Weka's order of the columns, of which the first has `n_first`.
    """
    total, count = 0.0, 0
    for index in range(n_offers):
        declared = n_values[np.uint64(offers[index].column)]
        if declared == 0 or exceeds(many_valued, float(declared)):
            total += offers[index].gain
            count += 1
    winner, threshold, ratio = LEAF, 0.0, 0.0
    first, second = 0, n_first
    for _ in range(n_offers if count else 0):
        from_first = second == n_offers or (
            first < n_first
            and position_of(offers[first].column, width, n_leading)
            < position_of(offers[second].column, width, n_leading)
        )
        offer = offers[np.uint64(first if from_first else second)]
        first += from_first
        second += not from_first
        if exceeds(offer.ratio, ratio) and offer.gain >= total / count - 1e-3:
            winner, threshold, ratio = offer.column, offer.threshold, offer.ratio
    return winner, threshold
