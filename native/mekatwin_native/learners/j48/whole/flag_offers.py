"""J48's candidates among the columns that are made of flags, from the flags' counts."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, lean_step
from mekatwin_native.learners.j48.branching import J48Options
from mekatwin_native.learners.j48.choice import note
from mekatwin_native.learners.j48.draft import LinkedRows
from mekatwin_native.learners.j48.gain import LN_2, CandidateSplit, Totals, gain_ratio, halfway, plain_gain
from mekatwin_native.learners.j48.whole.flags import Flags
from mekatwin_native.learners.j48.whole.tally import Terms
from mekatwin_native.weka.tolerance import EPSILON


class FlagScratch(NamedTuple):
    """Scratch arrays with an item for each flag. `held` is all zero between uses."""

    heavy_enough: np.ndarray
    held: np.ndarray
    class_phi_change: np.ndarray


@lean_step
def offer_flags(
    offers: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    counts: np.ndarray,
    scratch: FlagScratch,
    terms: Terms,
    totals: Totals,
    n_values: np.ndarray,
    visible: np.ndarray,
    commonest: int,
    two_classes: bool,
    lightest_cut: int,
    options: J48Options,
) -> int:
    """Write the columns' candidates to `offers`, and return their number."""
    n_heavy, weight, min_leaf = 0, int(totals.weight), options.min_leaf
    heavy, lightest_of_all = scratch.heavy_enough, lightest_cut if lightest_cut < min_leaf else min_leaf
    for flag in range(len(columns)):
        heavy[np.uint64(n_heavy)] = flag
        n_heavy += counts[0, flag] + counts[1, flag] >= lightest_of_all

    of_commonest, margin = terms.classes[terms.start[commonest] :], EPSILON * totals.weight * LN_2
    index = n_offers = 0
    while index < n_heavy:
        column = columns[heavy[np.uint64(index)]]
        nominal = n_values[np.uint64(column)] > 0
        lightest = (min_leaf if nominal else lightest_cut) if visible[np.uint64(column)] else weight
        lowest = np.inf if nominal else totals.disorder  # Only a nominal column is a candidate without gain.
        below, n_admissible, best_branch_phi, threshold = 0.0, 0, 0.0, 0.0
        while index < n_heavy and columns[heavy[np.uint64(index)]] == column:
            flag = heavy[np.uint64(index)]
            index += 1
            side = counts[0, flag] + counts[1, flag]
            if _repeats_next(columns, counts, flag):
                continue
            if side >= lightest and weight - side >= lightest:
                n_admissible += 1
                class_phi = of_commonest[np.uint64(counts[0, flag])]
                if two_classes:
                    class_phi += terms.classes[np.uint64(terms.start[1 - commonest] + counts[1, flag])]
                else:
                    class_phi += (
                        totals.phi - totals.disorder - of_commonest[0] + scratch.class_phi_change[flag]
                    )
                branch_phi = terms.phi[np.uint64(side)] + terms.phi[np.uint64(weight - side)]
                if lowest - (branch_phi - class_phi) > margin:
                    lowest, best_branch_phi = branch_phi - class_phi, branch_phi
                    threshold = halfway(below, values[flag])
            below = values[flag]
        if n_admissible > 1 and options.mdl_correction:
            lowest += terms.phi[np.uint64(n_admissible)] / n_admissible
        if n_admissible and (nominal or totals.disorder - lowest > margin):
            gain = plain_gain(totals, lowest)
            threshold = (0.0 if options.binary_splits else np.nan) if nominal else threshold
            candidate = CandidateSplit(gain, gain_ratio(totals, gain, best_branch_phi), threshold)
            n_offers = note(offers, n_offers, column, candidate)
    return n_offers


@inner_step
def _repeats_next(columns: np.ndarray, counts: np.ndarray, flag: int) -> bool:
    """Whether no row of the node has just this flag's value, so that its cut is the next one's."""
    after = flag + 1
    return (
        after < len(columns)
        and columns[after] == columns[flag]
        and counts[0, after] + counts[1, after] == counts[0, flag] + counts[1, flag]
    )


@lean_step
def weigh_rarer_classes(
    rows: np.ndarray, cases: LinkedRows, flags: Flags, scratch: FlagScratch, terms: Terms, commonest: int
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
                position = np.uint64(terms.start[kind] + held[flag])
                held[flag] += cases.weight_of[row]
                change[flag] += (
                    terms.classes[position + np.uint64(cases.weight_of[row])] - terms.classes[position]
                )
        for index in range(first, end):
            for entry in range(np.uint64(flags.start[rows[index]]), np.uint64(flags.start[rows[index] + 1])):
                held[flags.raised[entry]] = 0
