"""J48's candidates among the flags: the columns that hold only 0 and 1, such as words and labels.

A flag has one cut, so counts can stand in for its entries. Trees on words are long chains that shed
a few rows at each node, and a child's counts are then its parent's less those few rows.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, lean_step
from mekatwin_native.core.table import Table
from mekatwin_native.java.tolerance import EPSILON
from mekatwin_native.learners.j48.branching import Options
from mekatwin_native.learners.j48.choice import note
from mekatwin_native.learners.j48.draft import Cases
from mekatwin_native.learners.j48.gain import Candidate, Totals, gain_ratio, plain_gain
from mekatwin_native.learners.j48.whole.tally import Terms


class Flags(NamedTuple):
    """Flag `f` is column `columns[f]`. Row `r` has those from `start[r]` to `start[r + 1]` of `raised`."""

    columns: np.ndarray
    start: np.ndarray
    raised: np.ndarray


class FlagScratch(NamedTuple):
    """An item for each flag. `held` is left zero."""

    heavy_enough: np.ndarray
    held: np.ndarray
    class_phi_change: np.ndarray


def flags_by_row(table: Table) -> Flags:
    places, (columns, column_start, rows, _) = table.flags, table.sorted
    if not len(places):
        return Flags(places, column_start, rows)
    start, raised = np.zeros(len(table.features.start), np.int64), np.empty(len(rows), np.uint32)
    _list_by_row(places, column_start, rows, start, raised)
    return Flags(columns[places], start, raised)


@kernel
def _list_by_row(
    places: np.ndarray, column_start: np.ndarray, rows: np.ndarray, start: np.ndarray, raised: np.ndarray
) -> None:
    for place in places:
        for entry in range(column_start[place], column_start[place + 1]):
            start[rows[entry]] += 1
    for row in range(1, len(start)):
        start[row] += start[row - 1]
    # Filling each row from its end leaves `start` at the rows' beginnings.
    for flag in range(len(places) - 1, -1, -1):
        for entry in range(column_start[places[flag]], column_start[places[flag] + 1]):
            start[rows[entry]] -= 1
            raised[start[rows[entry]]] = flag


@inner_step
def count_flags(
    counts: np.ndarray, flags: Flags, rows: np.ndarray, cases: Cases, commonest: int, sign: int
) -> None:
    """Add or take away the rows' weight: line 0 of `counts` is for one class, and line 1 for the rest."""
    for index in range(len(rows) if len(flags.columns) else 0):
        row = rows[index]
        line, weight = np.uint64(cases.target[row] != commonest), sign * cases.weight_of[row]
        for entry in range(np.uint64(flags.start[row]), np.uint64(flags.start[row + 1])):
            counts[line, flags.raised[entry]] += weight


@lean_step
def offer_flags(
    offers: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    scratch: FlagScratch,
    terms: Terms,
    totals: Totals,
    n_values: np.ndarray,
    visible: np.ndarray,
    commonest: int,
    two_classes: bool,
    lightest_cut: int,
    options: Options,
) -> int:
    """Note the flags' candidates, and return their number."""
    n_heavy_enough, weight, min_leaf = 0, int(totals.weight), options.min_leaf
    lightest_of_all = lightest_cut if lightest_cut < min_leaf else min_leaf
    for flag in range(len(columns)):
        scratch.heavy_enough[np.uint64(n_heavy_enough)] = flag
        n_heavy_enough += counts[0, flag] + counts[1, flag] >= lightest_of_all

    of_commonest, n_offers = terms.classes[terms.start[commonest] :], 0
    for index in range(n_heavy_enough):
        flag = scratch.heavy_enough[index]
        column, side = np.uint64(columns[flag]), counts[0, flag] + counts[1, flag]
        nominal = n_values[column] > 0
        lightest = min_leaf if nominal else lightest_cut
        if not visible[column] or side < lightest or weight - side < lightest:
            continue
        class_phi = of_commonest[np.uint64(counts[0, flag])]
        if two_classes:
            class_phi += terms.classes[np.uint64(terms.start[1 - commonest] + counts[1, flag])]
        else:
            class_phi += totals.phi - totals.disorder - of_commonest[0] + scratch.class_phi_change[flag]
        branch_phi = terms.phi[np.uint64(side)] + terms.phi[np.uint64(weight - side)]
        gain = plain_gain(totals, branch_phi - class_phi)
        if nominal or gain > EPSILON:  # Only a nominal column offers a split that gains nothing.
            threshold = (0.0 if options.binary_splits else np.nan) if nominal else 0.5
            candidate = Candidate(gain, gain_ratio(totals, gain, branch_phi), threshold)
            n_offers = note(offers, n_offers, columns[flag], candidate)
    return n_offers


@lean_step
def weigh_rarer_classes(
    rows: np.ndarray, cases: Cases, flags: Flags, scratch: FlagScratch, terms: Terms, commonest: int
) -> None:
    """How each flag's cut changes Σ φ(class weight) over the classes that the counts lump together.

    The rows are in order of class.
    """
    held, change = scratch.held, scratch.class_phi_change
    for flag in range(len(change)):
        change[flag] = 0.0
    end = 0
    while end < len(rows):
        first, kind = end, cases.target[rows[end]]
        while end < len(rows) and cases.target[rows[end]] == kind:
            end += 1
        if kind == commonest or end - first == 1:  # No cut divides a lone row.
            continue
        for index in range(first, end):
            row = rows[index]
            for entry in range(np.uint64(flags.start[row]), np.uint64(flags.start[row + 1])):
                flag = flags.raised[entry]
                place = np.uint64(terms.start[kind] + held[flag])
                held[flag] += cases.weight_of[row]
                change[flag] += terms.classes[place + np.uint64(cases.weight_of[row])] - terms.classes[place]
        for index in range(first, end):
            for entry in range(np.uint64(flags.start[rows[index]]), np.uint64(flags.start[rows[index] + 1])):
                held[flags.raised[entry]] = 0
