"""Choosing a node's split among its columns' candidates (`weka.classifiers.trees.j48.C45ModelSelection`)."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.kernels.j48_gain import (
    Candidate,
    Tally,
    minimum_side,
    nominal_candidate,
    numeric_candidate,
    x_log_x,
)
from mekatwin_native.kernels.j48_node import LEAF, Node, Problem, Sample, add_class_weights, add_up
from mekatwin_native.kernels.table import MISSING_SORTS_AS, SortedColumns, Table, cell
from mekatwin_native.kernels.tolerance import exceeds, is_zero
from mekatwin_native.kernels.weka_sort import weka_sort

_GAIN, _RATIO, _THRESHOLD = range(3)


class Scratch(NamedTuple):
    """What the trees of a forest share. `weight_of` holds the current node's rows, and is otherwise zero."""

    weight_of: np.ndarray
    phi_table: np.ndarray
    candidates: np.ndarray
    cuts: np.ndarray


@step
def is_worth_splitting(problem: Problem, node: Node) -> bool:
    return not (exceeds(2 * problem.options.min_leaf, node.weight) or is_zero(node.weight - node.majority))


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


@step
def find_split(
    problem: Problem, node: Node, entries: SortedColumns, scratch: Scratch, many_valued: float
) -> tuple[int, float]:
    """The column and provisional threshold for a node whose weights are whole and whose values are known."""
    counts = np.zeros((3, problem.n_classes), np.int64)
    for row in node.sample.rows:
        counts[0, problem.target[row]] += scratch.weight_of[row]
    class_phi = 0.0
    for count in counts[0]:
        class_phi += scratch.phi_table[count]
    tally = Tally(
        problem.target, scratch.weight_of, counts[0], counts[1], counts[2], scratch.cuts, scratch.phi_table,
        len(node.sample.rows), int(node.weight), node.weight, class_phi,
    )  # fmt: skip
    _assess_columns(problem, tally, entries, scratch.candidates)
    return _choose(problem.table.n_values, entries.columns, scratch.candidates, many_valued)


@inner_step
def _assess_columns(problem: Problem, tally: Tally, entries: SortedColumns, candidates: np.ndarray) -> None:
    options, n_values = problem.options, problem.table.n_values
    least = minimum_side(tally, options.min_leaf)
    for place in range(len(entries.columns)):
        first, end = np.uint64(entries.start[place]), np.uint64(entries.start[place + 1])
        rows, values = entries.rows[first:end], entries.values[first:end]
        if n_values[entries.columns[place]]:
            _note(candidates, place, nominal_candidate(tally, rows, values, options.min_leaf))
        else:
            _note(candidates, place, numeric_candidate(tally, rows, values, least, options.mdl_correction))


@step
def find_split_in_weka_order(
    problem: Problem, node: Node, scratch: Scratch, many_valued: float
) -> tuple[int, float, Sample]:
    """The same for any node, sorting its rows by each numeric column in turn as Weka does.

    The node keeps the last order. Also returns the order in which the winning column saw the rows.
    """
    table, unsorted = problem.table, node.sample
    columns = _visible_columns(problem)
    weight_of = np.empty(len(scratch.weight_of), np.float64)
    for index in range(len(unsorted.rows)):
        weight_of[unsorted.rows[index]] = unsorted.weights[index]
    for place in range(len(columns)):
        column = columns[place]
        by_value = _sorted_by(table, node.sample, column)
        if table.n_values[column] == 0:
            node.sample = by_value
        candidate = _assess_with_unknowns(problem, column, by_value, weight_of, node.weight, scratch)
        _note(scratch.candidates, place, candidate)

    winner, threshold = _choose(table.n_values, columns, scratch.candidates, many_valued)
    seen = unsorted
    for column in columns[: len(columns) if winner != LEAF else 0]:
        if table.n_values[column] == 0:
            seen = _sorted_by(table, seen, column)
        if column == winner:
            break
    return winner, threshold, seen


@step
def _visible_columns(problem: Problem) -> np.ndarray:
    """A chain's earlier labels, then the features."""
    n_columns = len(problem.visible)
    columns, count = np.empty(n_columns, np.int64), 0
    for place in range(n_columns):
        columns[count] = (problem.table.features.width + place) % n_columns
        count += problem.visible[columns[count]]
    return columns[:count]


@step
def _sorted_by(table: Table, sample: Sample, column: int) -> Sample:
    size = len(sample.rows)
    keys, order = np.empty(size, np.float64), np.empty(size, np.int32)
    for index in range(size):
        value = cell(table, sample.rows[index], column)
        keys[index], order[index] = MISSING_SORTS_AS if np.isnan(value) else value, index
    weka_sort(keys, order)
    result = Sample(np.empty(size, np.uint32), np.empty(size, np.float64))
    for index in range(size):
        result.rows[index], result.weights[index] = sample.rows[order[index]], sample.weights[order[index]]
    return result


@step
def _assess_with_unknowns(
    problem: Problem,
    column: int,
    by_value: Sample,
    weight_of: np.ndarray,
    weight: float,
    scratch: Scratch,
) -> Candidate:
    nominal = problem.table.n_values[column] > 0
    values = np.empty(len(by_value.rows), np.float64)
    n_known = n_implied = 0
    for index in range(len(values)):
        values[index] = cell(problem.table, by_value.rows[index], column)
        n_known += not np.isnan(values[index])
        n_implied += nominal and values[index] == 0
    known = Sample(by_value.rows[:n_known], by_value.weights[:n_known])
    counts = np.zeros((3, problem.n_classes), np.float64)
    add_class_weights(counts[0], problem.target, known)
    class_phi = 0.0
    for count in counts[0]:
        class_phi += x_log_x(count)
    tally = Tally(
        problem.target, weight_of, counts[0], counts[1], counts[2], scratch.cuts, scratch.phi_table,
        n_known, add_up(known.weights), weight, class_phi,
    )  # fmt: skip
    options, rows, values = problem.options, known.rows[n_implied:], values[n_implied:n_known]
    if nominal:
        return nominal_candidate(tally, rows, values, options.min_leaf)
    return numeric_candidate(
        tally, rows, values, minimum_side(tally, options.min_leaf), options.mdl_correction
    )


@inner_step
def _note(candidates: np.ndarray, place: int, candidate: Candidate) -> None:
    candidates[place, _GAIN] = candidate.gain
    candidates[place, _RATIO] = candidate.ratio
    candidates[place, _THRESHOLD] = candidate.threshold


@inner_step
def _choose(
    n_values: np.ndarray, columns: np.ndarray, candidates: np.ndarray, many_valued: float
) -> tuple[int, float]:
    """The first column of highest gain ratio among those whose gain is about the mean or more."""
    total, count = 0.0, 0
    for place in range(len(columns)):
        declared = n_values[columns[place]]
        if candidates[place, _GAIN] >= 0 and (declared == 0 or exceeds(many_valued, declared)):
            total, count = total + candidates[place, _GAIN], count + 1
    winner, threshold, ratio = LEAF, 0.0, 0.0
    for place in range(len(columns) if count else 0):
        if exceeds(candidates[place, _RATIO], ratio) and candidates[place, _GAIN] >= total / count - 1e-3:
            winner, threshold, ratio = (
                columns[place],
                candidates[place, _THRESHOLD],
                candidates[place, _RATIO],
            )
    return winner, threshold
