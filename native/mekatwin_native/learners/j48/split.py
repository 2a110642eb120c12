"""Finding a node's split where weights are whole and values known, from what it inherits of its parent's.

The flags come from their counts, and the other columns from their sorted entries.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.table import SortedColumns, restrict
from mekatwin_native.learners.j48.choice import OFFER, choose, note
from mekatwin_native.learners.j48.flags import Flags, offer_flags
from mekatwin_native.learners.j48.gain import (
    LARGEST_MINIMUM_SIDE,
    Tally,
    Terms,
    minimum_side,
    nominal_candidate,
    numeric_candidate,
    side_term,
)
from mekatwin_native.learners.j48.node import Options, Problem, Sample


class Scratch(NamedTuple):
    """What the trees of a forest share. `weight_of` and the last two lines of `by_class` are left zero."""

    terms: Terms
    weight_of: np.ndarray
    by_class: np.ndarray
    cuts: np.ndarray
    offers: np.ndarray


@step
def new_scratch(phi_table: np.ndarray, n_rows: int, n_columns: int, n_classes: int) -> Scratch:
    size = len(phi_table)
    terms = Terms(
        phi_table,
        np.empty(size, np.float64),
        np.empty(size + n_classes, np.float64),
        np.empty(n_classes, np.int64),
    )
    weight_of, by_class = np.zeros(n_rows, np.int64), np.zeros((3, n_classes), np.int64)
    return Scratch(terms, weight_of, by_class, np.empty(n_rows, np.float64), np.empty(n_columns + 1, OFFER))


@step
def entries_of(
    sample: Sample, columns: SortedColumns, weight_of: np.ndarray, options: Options
) -> SortedColumns:
    """A sample's part of the columns that could split it."""
    if len(columns.columns) == 0:
        return columns
    _enter_weights(weight_of, sample)
    # Of any split, some branch that holds only non-zero values weighs this much.
    entries = restrict(columns, weight_of, min(options.min_leaf, LARGEST_MINIMUM_SIDE))
    _clear_weights(weight_of, sample)
    return entries


@inner_step
def find_split(
    problem: Problem,
    sample: Sample,
    weight: float,
    entries: SortedColumns,
    flags: Flags,
    counts: np.ndarray,
    commonest: int,
    scratch: Scratch,
    many_valued: float,
) -> tuple[int, float]:
    """The column and threshold for a sample that is in order of class; `LEAF` if there is none."""
    options, by_class, n_classes = problem.options, scratch.by_class, problem.n_classes
    class_phi = _tabulate_classes(problem.target, sample, by_class[0], scratch.terms)
    n_distinct = _enter_weights(scratch.weight_of, sample) if len(entries.columns) else 0
    tally = Tally(
        problem.target, scratch.weight_of, by_class[0][:n_classes], by_class[1][:n_classes],
        by_class[2][:n_classes], scratch.cuts, scratch.terms, len(sample.rows), n_distinct, int(weight),
        weight, class_phi, minimum_side(weight, n_classes, options.min_leaf),
    )  # fmt: skip
    n_offers = n_of_flags = offer_flags(problem, tally, sample, flags, counts, commonest, scratch.offers)
    if len(entries.columns):
        for side in range(tally.weight + 1):
            scratch.terms.sides[side] = side_term(tally, side)
        for place in range(len(entries.columns)):
            first, end = np.uint64(entries.start[place]), np.uint64(entries.start[place + 1])
            rows, values, column = entries.rows[first:end], entries.values[first:end], entries.columns[place]
            if not problem.visible[np.uint64(column)]:
                continue
            if problem.table.n_values[np.uint64(column)]:
                candidate = nominal_candidate(tally, rows, values, options.min_leaf)
            else:
                candidate = numeric_candidate(tally, rows, values, options.mdl_correction)
            n_offers = note(scratch.offers, n_offers, column, candidate)
        _clear_weights(scratch.weight_of, sample)
    return choose(problem, scratch.offers[:n_offers], n_of_flags, many_valued)


@inner_step
def _tabulate_classes(target: np.ndarray, sample: Sample, class_weights: np.ndarray, terms: Terms) -> float:
    """Note the weight and the terms of each class that the sample has; return Σ φ(class weight)."""
    class_phi, index, start = 0.0, 0, 0
    while index < len(sample.rows):
        kind, weight = target[sample.rows[index]], 0
        while index < len(sample.rows) and target[sample.rows[np.uint64(index)]] == kind:
            weight += int(sample.weights[np.uint64(index)])
            index += 1
        class_weights[kind], terms.class_start[kind] = weight, start
        for held in range(weight + 1):
            terms.classes[np.uint64(start + held)] = terms.phi[held] + terms.phi[np.uint64(weight - held)]
        class_phi += terms.phi[weight]
        start += weight + 1
    return class_phi


@inner_step
def _enter_weights(weight_of: np.ndarray, sample: Sample) -> int:
    """Give each row the weight of all its copies; return the number of different rows."""
    n_distinct = 0
    for index in range(len(sample.rows)):
        n_distinct += weight_of[sample.rows[index]] == 0
        weight_of[sample.rows[index]] += int(sample.weights[index])
    return n_distinct


@inner_step
def _clear_weights(weight_of: np.ndarray, sample: Sample) -> None:
    for index in range(len(sample.rows)):
        weight_of[sample.rows[index]] = 0
