"""One column's candidate for a J48 split (`weka.classifiers.trees.j48.C45Split`).

Weka compares gains with a tolerance, so they need not be summed in its order: they are updated a row
at a time, in nats, as sums of φ(x) = x·ln x. Whole weights look the terms up; fractional ones compute them.
"""

from typing import Any, NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.java.tolerance import EPSILON, exceeds, is_zero, reaches

LN_2 = float(np.log(2.0))
LARGEST_MINIMUM_SIDE = 25
_SMALLEST_GAP = 1e-5


class Terms(NamedTuple):
    """For whole weights: `phi`, and a node's `side_term` and `class_term`, each class from its start."""

    phi: np.ndarray
    sides: np.ndarray
    classes: np.ndarray
    class_start: np.ndarray


class Tally(NamedTuple):
    """A node's rows with a known value. `side` and `branch` are scratch that is left zero, `cuts` is not."""

    target: np.ndarray
    weight_of: np.ndarray
    class_weights: np.ndarray
    side: np.ndarray
    branch: np.ndarray
    cuts: np.ndarray
    terms: Terms
    n_rows: int
    # Of those, the different ones: a column has one entry for all the copies of a row.
    n_distinct: int
    weight: Any
    # With the rows whose value is missing.
    node_weight: float
    # Σ φ(class weight)
    class_phi: float
    minimum_side: float


class Candidate(NamedTuple):
    """A negative gain means that the column offers no split."""

    gain: float
    ratio: float
    threshold: float


@inner_step
def x_log_x(x: float) -> float:
    return x * np.log(x) if x >= EPSILON else 0.0


@inner_step
def phi(x: Any, terms: Terms) -> float:
    return x_log_x(x) if isinstance(x, float) else terms.phi[np.uint64(x)]


@inner_step
def side_term(tally: Tally, side: Any) -> float:
    """φ of both sides of a cut; infinite if either is too light."""
    if not reaches(min(side, tally.weight - side), tally.minimum_side):
        return np.inf
    return phi(side, tally.terms) + phi(tally.weight - side, tally.terms)


@inner_step
def class_term(tally: Tally, kind: int, held: Any) -> float:
    """φ of a class on both sides of a cut, one of which holds `held` of it."""
    return phi(held, tally.terms) + phi(tally.class_weights[kind] - held, tally.terms)


@inner_step
def _known_side_term(tally: Tally, side: Any) -> float:
    return side_term(tally, side) if isinstance(side, float) else tally.terms.sides[np.uint64(side)]


@inner_step
def _known_class_term(tally: Tally, kind: Any, held: Any) -> float:
    if isinstance(held, float):
        return class_term(tally, kind, held)
    return tally.terms.classes[np.uint64(tally.terms.class_start[kind] + held)]


@inner_step
def minimum_side(weight: float, n_classes: int, min_leaf: int) -> float:
    """The least weight on each side of a cut."""
    side = 0.1 * weight / n_classes
    if reaches(min_leaf, side):
        return float(min_leaf)
    return float(LARGEST_MINIMUM_SIDE) if exceeds(side, LARGEST_MINIMUM_SIDE) else side


@inner_step
def has_rows_for_a_cut(tally: Tally) -> bool:
    """The one test that counts rows, not their weight."""
    return not exceeds(2 * tally.minimum_side, tally.n_rows)


@inner_step
def numeric_candidate(tally: Tally, rows: np.ndarray, values: np.ndarray, mdl_correction: bool) -> Candidate:
    """The best cut of a column's ascending entries. The tally's other rows hold zero.

    Each entry before `middle` stands for the cut after it, and each later one for the cut before it,
    so that one side of every cut is made of entries alone.
    """
    if not has_rows_for_a_cut(tally):
        return Candidate(-1.0, 0.0, 0.0)
    count = len(rows)
    if count == tally.n_distinct:
        middle, count, hinge = count - 1, count - 1, values[count - 1]
    else:
        middle, hinge = 0, 0.0
        while middle < count and values[middle] < 0:
            middle += 1
    lowest, n_admissible = np.inf, 0
    for first, direction, length in ((0, 1, middle), (count - 1, -1, count - middle)):
        if length:
            found, n_found = _weigh_cuts(tally, rows, values, first, direction, length, hinge)
            lowest, n_admissible = min(lowest, found), n_admissible + n_found
    if n_admissible == 0:
        return Candidate(-1.0, 0.0, 0.0)

    disorder = phi(tally.weight, tally.terms) - tally.class_phi
    cost = phi(type(tally.weight)(n_admissible), tally.terms) / n_admissible if mdl_correction else 0.0
    if disorder - lowest <= cost:
        return Candidate(-1.0, 0.0, 0.0)
    one_bit = tally.node_weight * LN_2
    best, left = _first_lowest(tally.cuts[:count], lowest, disorder, EPSILON * one_bit)
    gain = (disorder - left - cost) / one_bit
    if reaches(0.0, gain):
        return Candidate(-1.0, 0.0, 0.0)

    side = tally.weight - tally.weight
    for row in rows[: best + 1] if best < middle else rows[best:]:
        side += tally.weight_of[row]
    branch_phi = phi(side, tally.terms) + phi(tally.weight - side, tally.terms)
    if best < middle:
        below, above = values[best], values[best + 1] if best + 1 < middle else hinge
    else:
        below, above = values[best - 1] if best > middle else hinge, values[best]
    halfway = (below + above) / 2
    return Candidate(gain, gain_ratio(tally, gain, branch_phi), below if halfway == above else halfway)


@inner_step
def _weigh_cuts(
    tally: Tally, rows: np.ndarray, values: np.ndarray, first: int, direction: int, length: int, hinge: float
) -> tuple[float, int]:
    """Move entries onto one side, from an end towards the value `hinge`, noting each cut's disorder.

    Returns the lowest disorder and the number of admissible cuts. The others' disorder is infinite.
    """
    two_classes = len(tally.class_weights) == 2
    side = second = tally.weight - tally.weight
    class_phi, lowest, n_admissible = tally.class_phi, np.inf, 0
    for moved in range(length):
        index = np.uint64(first + moved * direction)
        kind, weight = np.uint32(tally.target[rows[index]]), tally.weight_of[rows[index]]
        side += weight
        if two_classes:  # Kept out of memory, where each step would wait for the last.
            second += weight * kind
            class_phi = _known_class_term(tally, 0, side - second) + _known_class_term(tally, 1, second)
        else:
            held = tally.side[kind]
            tally.side[kind] = held + weight
            class_phi += _known_class_term(tally, kind, held + weight) - _known_class_term(tally, kind, held)

        value = values[index]
        neighbour = values[np.uint64(first + (moved + 1) * direction)] if moved + 1 < length else hinge
        apart = value + _SMALLEST_GAP < neighbour if direction > 0 else neighbour + _SMALLEST_GAP < value
        disorder = _known_side_term(tally, side) - class_phi if apart else np.inf
        tally.cuts[index] = disorder
        lowest, n_admissible = min(lowest, disorder), n_admissible + (disorder < np.inf)
    if not two_classes:
        _clear(tally.side, tally.target, rows)
    return lowest, n_admissible


@inner_step
def _first_lowest(disorders: np.ndarray, lowest: float, uncut: float, margin: float) -> tuple[int, float]:
    """From the left, a cut must beat the best so far by the margin."""
    best = 0
    while disorders[np.uint64(best)] - lowest > margin:
        best += 1
    if disorders[best] == lowest and uncut - lowest > margin:  # It has no close rival before it.
        return best, lowest
    best, lowest = 0, uncut
    for index in range(len(disorders)):
        if lowest - disorders[index] > margin:
            best, lowest = index, disorders[index]
    return best, lowest


@inner_step
def nominal_candidate(tally: Tally, rows: np.ndarray, codes: np.ndarray, min_leaf: int) -> Candidate:
    """The split by a column's ascending non-zero codes. The tally's other rows hold code 0."""
    terms = tally.terms
    rest_weight, rest_phi = tally.weight, tally.class_phi
    branch_phi, cell_phi, n_heavy = 0.0, 0.0, 0
    first = 0
    while first < len(rows):
        end, branch_weight = first, tally.weight - tally.weight
        while end < len(rows) and codes[end] == codes[first]:
            kind, weight = tally.target[rows[end]], tally.weight_of[rows[end]]
            held, rest = tally.branch[kind], tally.class_weights[kind] - tally.side[kind]
            cell_phi += phi(held + weight, terms) - phi(held, terms)
            rest_phi += phi(rest - weight, terms) - phi(rest, terms)
            tally.branch[kind] += weight
            tally.side[kind] += weight
            branch_weight += weight
            end += 1
        _clear(tally.branch, tally.target, rows[first:end])
        branch_phi += phi(branch_weight, terms)
        n_heavy += reaches(branch_weight, min_leaf)
        rest_weight -= branch_weight
        first = end
    _clear(tally.side, tally.target, rows)
    if n_heavy + reaches(rest_weight, min_leaf) < 2:
        return Candidate(-1.0, 0.0, 0.0)

    branch_phi += phi(rest_weight, terms)
    gain = plain_gain(tally, branch_phi - cell_phi - rest_phi)
    return Candidate(gain, gain_ratio(tally, gain, branch_phi), np.nan)


@inner_step
def plain_gain(tally: Tally, disorder_left: float) -> float:
    """The gain in bits of a split that has no choice of cut to pay for (`InfoGainSplitCrit`)."""
    gain = (phi(tally.weight, tally.terms) - tally.class_phi - disorder_left) / (tally.node_weight * LN_2)
    return 0.0 if is_zero(gain * tally.weight) else gain


@inner_step
def gain_ratio(tally: Tally, gain: float, branch_phi: float) -> float:
    """The rows without a value count as one more branch (`GainRatioSplitCrit`)."""
    if tally.weight == tally.node_weight:
        split_information = (phi(tally.weight, tally.terms) - branch_phi) / LN_2
    else:
        unknown = tally.node_weight - tally.weight
        split_information = (x_log_x(tally.node_weight) - x_log_x(unknown) - branch_phi) / LN_2
    return 0.0 if is_zero(split_information) else gain * tally.node_weight / split_information


@inner_step
def _clear(class_weights: np.ndarray, target: np.ndarray, rows: np.ndarray) -> None:
    if len(class_weights) < len(rows):
        for kind in range(len(class_weights)):
            class_weights[kind] = 0
    else:
        for row in rows:
            class_weights[np.uint32(target[row])] = 0
