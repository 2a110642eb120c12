"""One column's candidate for a J48 split (`weka.classifiers.trees.j48.C45Split`).

Weka compares gains with a tolerance, so they need not be summed in its order: they are updated a row
at a time, in nats, as sums of φ(x) = x·ln x. Whole weights look φ up; fractional ones compute it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from mekatwin_native.compiling import inner_step
from mekatwin_native.kernels.tolerance import EPSILON, exceeds, is_zero, reaches

_LN_2 = float(np.log(2.0))
_SMALLEST_GAP = 1e-5
LARGEST_MINIMUM_SIDE = 25


class Tally(NamedTuple):
    """A node's rows with a known value. `side` and `branch` are scratch, and all zero between columns."""

    target: np.ndarray
    weight_of: np.ndarray
    class_weights: np.ndarray
    side: np.ndarray
    branch: np.ndarray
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


class _Cut(NamedTuple):
    """The best cut so far: the disorder that it leaves, its neighbours, and the weight on one side."""

    disorder: float
    below: float
    above: float
    side_weight: float
    n_admissible: int


@inner_step
def x_log_x(x: float) -> float:
    return x * np.log(x) if x >= EPSILON else 0.0


def phi(x: Any, table: np.ndarray) -> float:
    return x_log_x(x)


@overload(phi, jit_options={"forceinline": True, "_nrt": False})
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
    """The best cut of a column's ascending entries. The tally's other rows hold zero."""
    if exceeds(2 * least, tally.n_rows):  # The one test that counts rows, not their weight.
        return Candidate(-1.0, 0.0, 0.0)
    disorder = phi(tally.weight, tally.phi_table) - tally.class_phi
    best = _Cut(disorder, 0.0, 0.0, 0.0, 0)
    # The gain of a cut, in bits, for each nat of disorder that it removes.
    scale = 1 / (tally.node_weight * _LN_2)
    margin = EPSILON * tally.node_weight * _LN_2
    count = len(rows)

    # Rows join one side from the left, up to the zeros if there are any.
    side_weight, class_phi, passed = tally.weight - tally.weight, tally.class_phi, 0
    has_zeros = count < tally.n_rows
    while passed < count and (not has_zeros or values[passed] < 0):
        if passed:
            best = _better(
                tally, best, values[passed - 1], values[passed], side_weight, class_phi, least, margin
            )
        side_weight, class_phi = _move(tally, rows[passed], 1, side_weight, class_phi)
        passed += 1
    if passed and has_zeros:
        best = _better(tally, best, values[passed - 1], 0.0, side_weight, class_phi, least, margin)
    _clear(tally.side, tally.target, rows[:passed])

    # Disorder is symmetric, so past the zeros that side is the right one, and rows leave it.
    if passed < count:
        side_weight, class_phi, below = tally.weight - tally.weight, tally.class_phi, 0.0
        for index in range(passed, count):
            side_weight, class_phi = _move(tally, rows[index], 1, side_weight, class_phi)
        for index in range(passed, count):
            best = _better(tally, best, below, values[index], side_weight, class_phi, least, margin)
            below = values[index]
            if below == values[count - 1]:
                break
            side_weight, class_phi = _move(tally, rows[index], -1, side_weight, class_phi)
        _clear(tally.side, tally.target, rows[passed:])

    gain = (disorder - best.disorder) * scale
    if mdl_correction and best.n_admissible > 1:
        gain -= np.log(float(best.n_admissible)) * scale
    if reaches(0.0, gain):
        return Candidate(-1.0, 0.0, 0.0)
    side_weight = type(tally.weight)(best.side_weight)
    branch_phi = phi(side_weight, tally.phi_table) + phi(tally.weight - side_weight, tally.phi_table)
    middle = (best.below + best.above) / 2
    return Candidate(gain, _ratio(tally, gain, branch_phi), best.below if middle == best.above else middle)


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
def _move(tally: Tally, row: int, sign: int, side_weight: Any, class_phi: float) -> tuple[Any, float]:
    """Move a row onto the side, or off it; return the side's weight and Σ φ over both sides' classes."""
    kind, weight, table = np.uint32(tally.target[row]), sign * tally.weight_of[row], tally.phi_table
    held = tally.side[kind]
    rest = tally.class_weights[kind] - held
    tally.side[kind] = held + weight
    change = (phi(held + weight, table) - phi(held, table)) + (phi(rest - weight, table) - phi(rest, table))
    return side_weight + weight, class_phi + change


@inner_step
def _better(
    tally: Tally,
    best: _Cut,
    below: float,
    above: float,
    side: Any,
    class_phi: float,
    least: float,
    margin: float,
) -> _Cut:
    """The better of `best` and the cut between two neighbouring values. The earlier wins a near tie."""
    other = tally.weight - side
    if not (below + _SMALLEST_GAP < above and reaches(min(side, other), least)):
        return best
    disorder = phi(side, tally.phi_table) + phi(other, tally.phi_table) - class_phi
    if best.disorder - disorder > margin:
        return _Cut(disorder, below, above, float(side), best.n_admissible + 1)
    return _Cut(best.disorder, best.below, best.above, best.side_weight, best.n_admissible + 1)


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
    if len(class_weights) == 2:
        class_weights[0] = class_weights[1] = 0
    else:
        for row in rows:
            class_weights[target[row]] = 0
