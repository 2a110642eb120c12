"""J48's candidates among the flags: the columns that hold only 0 and 1, such as words and labels.

A flag has one cut, so counts can stand in for its entries. Trees on words are long chains that shed
a few rows at each node, and a child's counts are then its parent's less those few rows.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, step
from mekatwin_native.core.table import SortedColumns
from mekatwin_native.java.tolerance import EPSILON
from mekatwin_native.learners.j48.choice import note
from mekatwin_native.learners.j48.gain import (
    Candidate,
    Tally,
    class_term,
    gain_ratio,
    has_rows_for_a_cut,
    phi,
    plain_gain,
)
from mekatwin_native.learners.j48.node import Problem, Sample


class Flags(NamedTuple):
    """Flag `f` is column `columns[f]`. Row `r` has those from `start[r]` to `start[r + 1]` of `raised`."""

    columns: np.ndarray
    start: np.ndarray
    raised: np.ndarray
    # Scratch with an item for each flag. The last two are left zero.
    heavy_enough: np.ndarray
    held: np.ndarray
    class_phi_change: np.ndarray


@step
def separate_flags(table: SortedColumns, n_rows: int) -> tuple[Flags, SortedColumns]:
    """The flags, and the other columns."""
    n_columns, size = len(table.columns), table.start[-1]
    flags, start = np.empty(n_columns, np.int64), np.zeros(n_rows + 1, np.int64)
    others = SortedColumns(
        np.empty(n_columns, np.int64),
        np.zeros(n_columns + 1, np.int64),
        np.empty(size, np.uint32),
        np.empty(size, np.float64),
    )
    n_flags = n_others = 0
    for place in range(n_columns):
        first, end = table.start[place], table.start[place + 1]
        if table.values[first] == 1 and table.values[end - 1] == 1:
            flags[n_flags] = place
            n_flags += 1
            for entry in range(first, end):
                start[table.rows[entry]] += 1
            continue
        to = others.start[n_others]
        for index in range(end - first):
            others.rows[to + index] = table.rows[first + index]
            others.values[to + index] = table.values[first + index]
        others.columns[n_others], others.start[n_others + 1] = table.columns[place], to + end - first
        n_others += 1

    for row in range(n_rows):
        start[row + 1] += start[row]
    # Filling each row from its end leaves `start` at the rows' beginnings.
    raised = np.empty(start[-1], np.uint32)
    for flag in range(n_flags - 1, -1, -1):
        for entry in range(table.start[flags[flag]], table.start[flags[flag] + 1]):
            start[table.rows[entry]] -= 1
            raised[start[table.rows[entry]]] = flag
        flags[flag] = table.columns[flags[flag]]
    scratch = np.empty(n_flags, np.uint32), np.zeros(n_flags, np.int64), np.zeros(n_flags, np.float64)
    return (
        Flags(flags[:n_flags], start, raised, *scratch),
        SortedColumns(others.columns[:n_others], others.start[: n_others + 1], others.rows, others.values),
    )


@inner_step
def count_flags(
    counts: np.ndarray, flags: Flags, target: np.ndarray, commonest: int, sample: Sample, sign: int
) -> None:
    """Add or take away a sample's weight: line 0 of `counts` is for one class, and line 1 for the rest."""
    for index in range(len(sample.rows)):
        row, weight = sample.rows[index], sign * int(sample.weights[index])
        line = np.uint64(target[row] != commonest)
        for entry in range(np.uint64(flags.start[row]), np.uint64(flags.start[row + 1])):
            counts[line, flags.raised[entry]] += weight


@inner_step
def offer_flags(
    problem: Problem,
    tally: Tally,
    sample: Sample,
    flags: Flags,
    counts: np.ndarray,
    commonest: int,
    offers: np.ndarray,
) -> int:
    """Note the flags' candidates, and return their number. The sample is in order of class."""
    two_classes, min_leaf = problem.n_classes == 2, problem.options.min_leaf
    lightest_numeric = int(tally.minimum_side - EPSILON) + 1 if has_rows_for_a_cut(tally) else tally.weight
    lightest, n_heavy_enough = min(min_leaf, lightest_numeric), 0
    for flag in range(len(flags.columns)):
        flags.heavy_enough[np.uint64(n_heavy_enough)] = flag
        n_heavy_enough += counts[0, flag] + counts[1, flag] >= lightest
    if not two_classes:
        _weigh_rarer_classes(tally, sample, flags, commonest)

    n_offers = 0
    for flag in flags.heavy_enough[:n_heavy_enough]:
        column, side = np.uint64(flags.columns[flag]), counts[0, flag] + counts[1, flag]
        nominal = problem.table.n_values[column] > 0
        lighter_side = min(side, tally.weight - side)
        if not problem.visible[column] or lighter_side < (min_leaf if nominal else lightest_numeric):
            continue
        class_phi = class_term(tally, commonest, counts[0, flag])
        if two_classes:
            class_phi += class_term(tally, 1 - commonest, counts[1, flag])
        else:
            class_phi += tally.class_phi - class_term(tally, commonest, 0) + flags.class_phi_change[flag]
        branch_phi = phi(side, tally.terms) + phi(tally.weight - side, tally.terms)
        gain = plain_gain(tally, branch_phi - class_phi)
        if nominal or gain > EPSILON:  # Only a nominal column offers a split that gains nothing.
            candidate = Candidate(gain, gain_ratio(tally, gain, branch_phi), 0.5)
            n_offers = note(offers, n_offers, flags.columns[flag], candidate)
    for flag in range(0 if two_classes else len(flags.columns)):
        flags.class_phi_change[flag] = 0.0
    return n_offers


@inner_step
def _weigh_rarer_classes(tally: Tally, sample: Sample, flags: Flags, commonest: int) -> None:
    """How each flag's cut changes Σ φ(class weight) over the classes that the counts lump together."""
    end = 0
    while end < len(sample.rows):
        first, kind = end, tally.target[sample.rows[end]]
        while end < len(sample.rows) and tally.target[sample.rows[end]] == kind:
            end += 1
        if kind == commonest or end - first == 1:  # No cut divides a lone row.
            continue
        terms = tally.terms.classes[tally.terms.class_start[kind] :]
        for index in range(first, end):
            row, weight = sample.rows[index], int(sample.weights[index])
            for entry in range(np.uint64(flags.start[row]), np.uint64(flags.start[row + 1])):
                flag = flags.raised[entry]
                held = flags.held[flag]
                flags.held[flag] = held + weight
                flags.class_phi_change[flag] += terms[np.uint64(held + weight)] - terms[np.uint64(held)]
        for row in sample.rows[first:end]:
            for entry in range(np.uint64(flags.start[row]), np.uint64(flags.start[row + 1])):
                flags.held[flags.raised[entry]] = 0
