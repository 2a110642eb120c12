"""Scoring with non-linear machines, by a kernel expansion over their support vectors."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.learners.smo.svm_kernel import POLYNOMIAL, SVMKernel, evaluate_all
from mekatwin_native.learners.vectors.family import Family
from mekatwin_native.learners.vectors.products import (
    HIDDEN,
    ColumnBlock,
    dot_products,
    sparse_rows,
    squared_lengths,
)
from mekatwin_native.learners.vectors.scaling import Scaling


class Expansions(NamedTuple):
    """A machine's output is the sum of its dual coefficients times the row's kernel values, plus its bias."""

    scaling: Scaling
    svm_kernel: SVMKernel
    vectors: Rows
    """The training rows that are a support vector of any of the machines."""
    factors: Rows
    """For each machine, the indices of its support vectors in Weka's order, with their dual coefficients."""
    bias: np.ndarray

    def results_a_row(self) -> int:
        return count_rows(self.vectors)

    def outputs(self, machines: np.ndarray, lines: np.ndarray, block: ColumnBlock) -> np.ndarray:
        """The outputs, of shape (machines, rows).

        Machines with the same extra columns share their kernel values.
        """
        sums, end = np.zeros((len(machines), block.end - block.first)), 0
        for _, alike in groupby(lines, np.ndarray.tobytes):
            first, end = end, end + len(list(alike))
            used = np.flatnonzero(_used_by(self.factors, machines[first:end]))
            if len(used):
                kernel_values = self._kernel_values(used, lines[first], block)
                _add_terms(self.factors, machines[first:end], used, kernel_values, sums[first:end])
        sums += self.bias[machines, np.newaxis]
        return sums

    def _kernel_values(self, used: np.ndarray, lines: np.ndarray, block: ColumnBlock) -> np.ndarray:
        products = np.empty((len(used), block.end - block.first))
        dot_products(self.scaling, self.vectors, used, np.tile(lines, (len(used), 1)), block, products)
        own = (
            products[0] if self.svm_kernel.kind == POLYNOMIAL else squared_lengths(self.scaling, lines, block)
        )
        evaluate_all(self.svm_kernel, products, own, _squares(self.scaling, self.vectors, used, lines))
        return products

    def extras_read(self, task: np.ndarray, shown: np.ndarray) -> np.ndarray:
        return shown


def as_expansions(family: Family, svm_kernel: SVMKernel, terms: Rows, bias: np.ndarray) -> Expansions:
    used, numbers = np.unique(terms.columns, return_inverse=True)
    vectors = gathered(family.table, used, None)
    if vectors.dense:
        vectors = sparse_rows(vectors.values.reshape(len(used), vectors.width))
    factors = terms._replace(columns=numbers.astype(np.int32), width=len(used))
    return Expansions(family.scaling, svm_kernel, vectors, factors, bias)


@kernel
def _used_by(factors: Rows, machines: np.ndarray) -> np.ndarray:
    is_used = np.zeros(factors.width, np.bool_)
    for machine in machines:
        for entry in range(factors.start[machine], factors.start[machine + 1]):
            is_used[factors.columns[entry]] = True
    return is_used


@kernel
def _squares(scaling: Scaling, vectors: Rows, used: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Each used vector's dot product with itself, over the predictors in view."""
    squares = np.zeros(len(used))
    for index in range(len(used)):
        for entry in range(vectors.start[used[index]], vectors.start[used[index] + 1]):
            column = scaling.column[vectors.columns[entry]]
            if column >= 0 or lines[~column] != HIDDEN:
                squares[index] += vectors.values[entry] * vectors.values[entry]
    return squares


@kernel
def _add_terms(
    factors: Rows, machines: np.ndarray, used: np.ndarray, kernel_values: np.ndarray, sums: np.ndarray
) -> None:
    position = np.empty(factors.width, np.int64)
    for index in range(len(used)):
        position[used[index]] = index
    for index in range(len(machines)):
        totals = sums[index]
        for entry in range(factors.start[machines[index]], factors.start[machines[index] + 1]):
            factor, values = factors.values[entry], kernel_values[position[factors.columns[entry]]]
            for row in range(len(totals)):
                totals[row] += factor * values[row]
