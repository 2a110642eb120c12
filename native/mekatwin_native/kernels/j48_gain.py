"""One column's candidate for a J48 split (`weka.classifiers.trees.j48.C45Split`).

Weka compares gains with a tolerance, so they need not be summed in its order: they are updated a row
at a time, in nats, as sums of φ(x) = x·ln x. Whole weights look φ up; fractional ones compute it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from mekatwin_native.compiling import INNER_OPTIONS, inner_step
from mekatwin_native.kernels.tolerance import EPSILON, exceeds, is_zero, reaches

_LN_2 = float(np.log(2.0))
_SMALLEST_GAP = 1e-5
LARGEST_MINIMUM_SIDE = 25


class Tally(NamedTuple):
    """A node's rows with a known value. `side` and `branch` are scratch that is left zero, `cuts` is not."""

    target: np.ndarray
    weight_of: np.ndarray
    class_weights: np.ndarray
    side: np.ndarray
    branch: np.ndarray
    cuts: np.ndarray
    phi_table: np.ndarray
    n_rows: int
    weight: Any
    # With the rows whose value is missing.
    node_weight: float
    # Σ φ(class weight)
    class_phi: float


class Candidate(NamedTuple):
    """A negative gain means that the column offers no split."""

    gain: float
    ratio: float
    threshold: float


@inner_step
def x_log_x(x: float) -> float:
    return x * np.log(x) if x >= EPSILON else 0.0


def phi(x: Any, table: np.ndarray) -> float:
    return x_log_x(x)


@overload(phi, jit_options=INNER_OPTIONS)
def _compile_phi(x, table) -> Callable:  # type: ignore[no-untyped-def]  # Numba compares the signatures.
    if isinstance(x, types.Integer):
        return lambda x, table: table[np.uint64(x)]
    return lambda x, table: x_log_x(x)


@inner_step
def minimum_side(tally: Tally, min_leaf: int) -> float:
    """The least weight on each side of a cut."""
    side = 0.1 * tally.weight / len(tally.class_weights)
    if reaches(min_leaf, side):
        return float(min_leaf)
    return float(LARGEST_MINIMUM_SIDE) if exceeds(side, LARGEST_MINIMUM_SIDE) else side


@inner_step
def numeric_candidate(
    tally: Tally, rows: np.ndarray, values: np.ndarray, least: float, mdl_correction: bool
) -> Candidate:
    """The best cut of a column's ascending entries. The tally's other rows hold zero.

    Each entry before `middle` stands for the cut after it, and each later one for the cut before it,
    so that one side of every cut is made of entries alone.
    """
    if exceeds(2 * least, tally.n_rows):  # The one test that counts rows, not their weight.
        return Candidate(-1.0, 0.0, 0.0)
    count = len(rows)
    if count == tally.n_rows:
        middle, count, hinge = count - 1, count - 1, values[count - 1]
    else:
        middle, hinge = 0, 0.0
        while middle < count and values[middle] < 0:
            middle += 1
    lowest, n_admissible = np.inf, 0
    for first, direction, length in ((0, 1, middle), (count - 1, -1, count - middle)):
        if length:
            found, n_found = _weigh_cuts(tally, rows, values, first, direction, length, hinge, least)
            lowest, n_admissible = min(lowest, found), n_admissible + n_found
    if n_admissible == 0:
        return Candidate(-1.0, 0.0, 0.0)

    disorder = phi(tally.weight, tally.phi_table) - tally.class_phi
    cost = phi(type(tally.weight)(n_admissible), tally.phi_table) / n_admissible if mdl_correction else 0.0
    if disorder - lowest <= cost:
        return Candidate(-1.0, 0.0, 0.0)
    one_bit = tally.node_weight * _LN_2
    best, left = _first_lowest(tally.cuts[:count], disorder, EPSILON * one_bit)
    gain = (disorder - left - cost) / one_bit
    if reaches(0.0, gain):
        return Candidate(-1.0, 0.0, 0.0)

    side = tally.weight - tally.weight
    for row in rows[: best + 1] if best < middle else rows[best:]:
        side += tally.weight_of[row]
    branch_phi = phi(side, tally.phi_table) + phi(tally.weight - side, tally.phi_table)
    if best < middle:
        below, above = values[best], values[best + 1] if best + 1 < middle else hinge
    else:
        below, above = values[best - 1] if best > middle else hinge, values[best]
    halfway = (below + above) / 2
    return Candidate(gain, _ratio(tally, gain, branch_phi), below if halfway == above else halfway)


@inner_step
def _weigh_cuts(
    tally: Tally,
    rows: np.ndarray,
    values: np.ndarray,
    first: int,
    direction: int,
    length: int,
    hinge: float,
    least: float,
) -> tuple[float, int]:
    """Move entries onto one side, from an end towards the value `hinge`, noting each cut's disorder.

    Returns the lowest disorder and the number of admissible cuts. The others' disorder is infinite.
    """
    table, class_weights, two_classes = tally.phi_table, tally.class_weights, len(tally.class_weights) == 2
    side = second = tally.weight - tally.weight
    class_phi, lowest, n_admissible = tally.class_phi, np.inf, 0
    for moved in range(length):
        index = np.uint64(first + moved * direction)
        kind, weight = np.uint32(tally.target[rows[index]]), tally.weight_of[rows[index]]
        side += weight
        if two_classes:  # Kept out of memory, where each step would wait for the last.
            second += weight * kind
        else:
            held, rest = tally.side[kind], class_weights[kind] - tally.side[kind]
            tally.side[kind] = held + weight
            class_phi += (phi(held + weight, table) - phi(held, table)) + (
                phi(rest - weight, table) - phi(rest, table)
            )

        value = values[index]
        neighbour = values[np.uint64(first + (moved + 1) * direction)] if moved + 1 < length else hinge
        apart = value + _SMALLEST_GAP < neighbour if direction > 0 else neighbour + _SMALLEST_GAP < value
        disorder = np.inf
        if apart and reaches(min(side, tally.weight - side), least):
            if two_classes:
                class_phi = (phi(second, table) + phi(class_weights[1] - second, table)) + (
                    phi(side - second, table) + phi(class_weights[0] - (side - second), table)
                )
            disorder = phi(side, table) + phi(tally.weight - side, table) - class_phi
            lowest, n_admissible = min(lowest, disorder), n_admissible + 1
        tally.cuts[index] = disorder
    if not two_classes:
        _clear(tally.side, tally.target, rows)
    return lowest, n_admissible


@inner_step
def _first_lowest(disorders: np.ndarray, uncut: float, margin: float) -> tuple[int, float]:
    """From the left, a cut must beat the best so far by the margin."""
    best, lowest = 0, uncut
    for index in range(len(disorders)):
        if lowest - disorders[index] > margin:
            best, lowest = index, disorders[index]
    return best, lowest


@inner_step
def nominal_candidate(tally: Tally, rows: np.ndarray, codes: np.ndarray, min_leaf: int) -> Candidate:
    """The split by a column's ascending non-zero codes. The tally's other rows hold code 0."""
    table = tally.phi_table
    rest_weight, rest_phi = tally.weight, tally.class_phi
    branch_phi, cell_phi, n_heavy = 0.0, 0.0, 0
    first = 0
    while first < len(rows):
        end, branch_weight = first, tally.weight - tally.weight
        while end < len(rows) and codes[end] == codes[first]:
            kind, weight = tally.target[rows[end]], tally.weight_of[rows[end]]
            held, rest = tally.branch[kind], tally.class_weights[kind] - tally.side[kind]
            cell_phi += phi(held + weight, table) - phi(held, table)
            rest_phi += phi(rest - weight, table) - phi(rest, table)
            tally.branch[kind] += weight
            tally.side[kind] += weight
            branch_weight += weight
            end += 1
        _clear(tally.branch, tally.target, rows[first:end])
        branch_phi += phi(branch_weight, table)
        n_heavy += reaches(branch_weight, min_leaf)
        rest_weight -= branch_weight
        first = end
    _clear(tally.side, tally.target, rows)
    if n_heavy + reaches(rest_weight, min_leaf) < 2:
        return Candidate(-1.0, 0.0, 0.0)

    branch_phi += phi(rest_weight, table)
    removed = phi(tally.weight, table) - tally.class_phi - (branch_phi - cell_phi - rest_phi)
    gain = removed / (tally.node_weight * _LN_2)
    if is_zero(gain * tally.weight):
        gain = 0.0
    return Candidate(gain, _ratio(tally, gain, branch_phi), np.nan)


@inner_step
def _ratio(tally: Tally, gain: float, branch_phi: float) -> float:
    """The gain ratio (`GainRatioSplitCrit`), for which the rows without a value are one more branch."""
    if tally.weight == tally.node_weight:
        split_information = (phi(tally.weight, tally.phi_table) - branch_phi) / _LN_2
    else:
        unknown = tally.node_weight - tally.weight
        split_information = (x_log_x(tally.node_weight) - x_log_x(unknown) - branch_phi) / _LN_2
    return 0.0 if is_zero(split_information) else gain * tally.node_weight / split_information


@inner_step
def _clear(class_weights: np.ndarray, target: np.ndarray, rows: np.ndarray) -> None:
    for row in rows:
        class_weights[np.uint32(target[row])] = 0
