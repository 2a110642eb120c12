"""Choosing a node's split among its columns' candidates (`weka.classifiers.trees.j48.C45ModelSelection`)."""

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.table import comes_before, largest_value_up_to
from mekatwin_native.java.tolerance import exceeds, is_zero
from mekatwin_native.learners.j48.gain import Candidate
from mekatwin_native.learners.j48.node import LEAF, Node, Options, Problem

OFFER = np.dtype([("column", np.int64), *((field, np.float64) for field in Candidate._fields)])


@step
def is_worth_splitting(options: Options, node: Node) -> bool:
    return not (exceeds(2 * options.min_leaf, node.weight) or is_zero(node.weight - node.majority))


@inner_step
def many_valued_from(problem: Problem, n_rows: int) -> float:
    """The number of declared values from which a nominal column is left out of the mean gain.

    On up to six rows even a binary column has that many. If every column has, none is left out.
    """
    limit, n_values = 0.3 * n_rows, problem.table.n_values
    for column in range(len(n_values)):
        if problem.visible[column] and (n_values[column] == 0 or exceeds(limit, n_values[column])):
            return limit
    return np.inf


@inner_step
def note(offers: np.ndarray, count: int, column: int, candidate: Candidate) -> int:
    """Append a column's candidate to the first `count` offers, if it has one; return the new count."""
    offer = offers[np.uint64(count)]
    offer.column, offer.threshold = column, candidate.threshold
    offer.gain, offer.ratio = candidate.gain, candidate.ratio
    return count + (candidate.gain >= 0)


@inner_step
def choose(problem: Problem, offers: np.ndarray, n_first: int, many_valued: float) -> tuple[int, float]:
    """The first column of highest gain ratio among those whose gain is about the mean or more.

    The offers are two runs, each in Weka's order of the columns, of which the first has `n_first`.
    A threshold is lowered to a value that one of the tree's rows has (`C45Split.setSplitPoint`).
    """
    table, total, count = problem.table, 0.0, 0
    for offer in offers:
        declared = table.n_values[np.uint64(offer.column)]
        if declared == 0 or exceeds(many_valued, declared):
            total, count = total + offer.gain, count + 1
    winner, threshold, ratio = LEAF, 0.0, 0.0
    first, second = 0, n_first
    for _ in range(len(offers) if count else 0):
        from_first = second == len(offers) or (
            first < n_first and comes_before(table, offers[first].column, offers[second].column)
        )
        offer = offers[np.uint64(first if from_first else second)]
        first, second = first + from_first, second + (not from_first)
        if exceeds(offer.ratio, ratio) and offer.gain >= total / count - 1e-3:
            winner, threshold, ratio = offer.column, offer.threshold, offer.ratio
    if winner == LEAF or table.n_values[winner]:
        return winner, np.nan
    return winner, largest_value_up_to(table, winner, threshold, problem.drawn)
