"""A binary SVM ("machine") in training, and its output for one of its own rows.

A linear machine keeps a weight for each predictor. Any other has a `Support`, and sums over its support
vectors. A linear one passes None for that, so that Numba compiles only the variant that is used.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step
from mekatwin_native.compiling.lanes import WIDTH, load, rough_total, spread, store
from mekatwin_native.core.rows import Rows
from mekatwin_native.learners.smo.gram import Gram, product
from mekatwin_native.learners.smo.svm_kernel import (
    FULL_CACHE,
    POLYNOMIAL,
    KernelCache,
    SVMKernel,
    bring_to_front,
    evaluate,
    is_cached,
)

_ROUNDING = 2.0**-53


class Machine(NamedTuple):
    """All but `weights` have a value for each of its rows."""

    rows: np.ndarray
    """Their indices in the family's table."""
    signs: np.ndarray
    """-1 for the first class, 1 for the second."""
    caps: np.ndarray
    """The largest multiplier allowed: C times the row's weight."""
    multipliers: np.ndarray
    errors: np.ndarray
    """Output minus sign, as last computed. A free row's current error is kept with the free set instead."""
    weights: np.ndarray


class Support(NamedTuple):
    svm_kernel: SVMKernel
    cache: KernelCache
    squares: np.ndarray
    """Each of the machine's rows' dot product with itself."""
    members: np.ndarray
    """The rows whose multiplier is above 0, oldest first."""
    size: np.ndarray
    """Their number, in an array so that it can change."""


@inner_step
def kernel_value(machine: Machine, gram: Gram, support: Support | None, one: int, other: int) -> float:
    """The kernel value of two of the machine's rows, as Weka's kernel and its cache give it."""
    if support is None:
        return product(gram, machine.rows[one], machine.rows[other])
    return _through_cache(machine.rows, gram, support, one, other)


@inner_step
def _through_cache(rows: np.ndarray, gram: Gram, support: Support, one: int, other: int) -> float:
    svm_kernel, cache, line = support.svm_kernel, support.cache, 0
    later, earlier = max(one, other), min(one, other)
    if is_cached(svm_kernel):
        key = later + earlier * len(rows)
        line = key % svm_kernel.cache_size
        if bring_to_front(cache, line, key + 1):
            return cache.values[line, 0]
    elif svm_kernel.cache_size == FULL_CACHE:
        one, other = later, earlier
    value = 1.0
    if one != other or svm_kernel.kind == POLYNOMIAL:
        own, theirs = support.squares[one], support.squares[other]
        value = evaluate(svm_kernel, product(gram, rows[one], rows[other]), own, theirs)
    cache.values[line, 0] = value
    return value


@inner_step
def output(machine: Machine, gram: Gram, support: Support | None, row: int) -> float:
    """The machine's output for a row, without the bias. Weka sums the support vectors from the newest."""
    if support is None:
        return weighted_sum(gram.table, machine.rows[row], machine.weights)
    total = 0.0
    for position in range(support.size[0] - 1, -1, -1):
        other = support.members[position]
        factor = machine.signs[other] * machine.multipliers[other]
        total += factor * kernel_value(machine, gram, support, row, other)
    return total


@inner_step
def weighted_sum(table: Rows, row: int, weights: np.ndarray) -> float:
    first, end, total = table.start[row], table.start[row + 1], 0.0
    values, columns = table.values[first:end], table.columns[first:end]
    for index in range(len(values)):
        total += weights[np.uint32(index if table.dense else columns[index])] * values[index]
    return total


@inner_step
def rough_weighted_sum(table: Rows, row: int, weights: np.ndarray) -> tuple[float, float]:
    """For a dense row: `weighted_sum` in a faster order, and a bound on the difference between the two.

    In any order, a sum of n terms is off by less than n roundings of the sum of their absolute values. The
    bound is twice that of two such sums, which covers its own rounding.
    """
    totals, sizes, first = spread(0.0), spread(0.0), table.start[row]
    for at in range(0, table.width, WIDTH):
        terms = load(weights, at) * load(table.values, first + at)
        totals, sizes = totals + terms, sizes + abs(terms)
    return rough_total(totals), rough_total(sizes) * (4 * table.width * _ROUNDING)


@inner_step
def add_row(table: Rows, row: int, factor: float, weights: np.ndarray) -> None:
    first = table.start[row]
    if table.dense:
        for at in range(0, table.width, WIDTH):
            store(weights, at, load(weights, at) + load(table.values, first + at) * factor)
    else:
        values, columns = table.values[first:], table.columns[first : table.start[row + 1]]
        for index in range(len(columns)):
            weights[np.uint32(columns[index])] += factor * values[index]


@inner_step
def update_support(support: Support, row: int, was_member: bool, is_member: bool) -> None:
    count = support.size[0]
    if is_member and not was_member:
        support.members[count], support.size[0] = row, count + 1
    elif was_member and not is_member:
        position = count - 1
        while support.members[position] != row:
            position -= 1
        for later in range(position + 1, count):
            support.members[later - 1] = support.members[later]
        support.size[0] = count - 1
