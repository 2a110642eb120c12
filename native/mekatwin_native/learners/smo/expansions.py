"""Machines that are not linear, as they score test rows: by sums over their support vectors."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import kernel
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.learners.smo.similarity import POLYNOMIAL, Similarity, evaluate_all
from mekatwin_native.learners.vectors.family import Family
from mekatwin_native.learners.vectors.products import (
    HIDDEN,
    Block,
    dot_products,
    sparse_rows,
    squared_lengths,
)
from mekatwin_native.learners.vectors.scaling import Scaling


class Expansions(NamedTuple):
    """An output is the sum of a machine's factors times the row's similarities, plus its bias."""

    scaling: Scaling
    similarity: Similarity
    vectors: Rows
    """The training rows that support any of the machines."""
    factors: Rows
    """For each machine, the numbers of its vectors in Weka's order, with their factors."""
    bias: np.ndarray

    def results_a_row(self) -> int:
        return count_rows(self.vectors)

    def outputs(self, machines: np.ndarray, lines: np.ndarray, block: Block) -> np.ndarray:
        """Machines that see the same extra columns share their similarities."""
        sums, end = np.zeros((len(machines), block.end - block.first)), 0
        for _, alike in groupby(lines, np.ndarray.tobytes):
            first, end = end, end + len(list(alike))
            used = np.flatnonzero(_used_by(self.factors, machines[first:end]))
            if len(used):
                similarities = self._similarities(used, lines[first], block)
                _add_terms(self.factors, machines[first:end], used, similarities, sums[first:end])
        sums += self.bias[machines, np.newaxis]
        return sums

    def _similarities(self, used: np.ndarray, lines: np.ndarray, block: Block) -> np.ndarray:
        products = np.empty((len(used), block.end - block.first))
        dot_products(self.scaling, self.vectors, used, np.tile(lines, (len(used), 1)), block, products)
        own = (
            products[0] if self.similarity.kind == POLYNOMIAL else squared_lengths(self.scaling, lines, block)
        )
        evaluate_all(self.similarity, products, own, _squares(self.scaling, self.vectors, used, lines))
        return products

    def extras_read(self, task: np.ndarray, shown: np.ndarray) -> np.ndarray:
        return shown


def as_expansions(family: Family, similarity: Similarity, terms: Rows, bias: np.ndarray) -> Expansions:
    used, numbers = np.unique(terms.columns, return_inverse=True)
    vectors = gathered(family.table, used, None)
    if vectors.dense:
        vectors = sparse_rows(vectors.values.reshape(len(used), vectors.width))
    factors = terms._replace(columns=numbers.astype(np.int32), width=len(used))
    return Expansions(family.scaling, similarity, vectors, factors, bias)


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
    factors: Rows, machines: np.ndarray, used: np.ndarray, similarities: np.ndarray, sums: np.ndarray
) -> None:
    place = np.empty(factors.width, np.int64)
    for index in range(len(used)):
        place[used[index]] = index
    for index in range(len(machines)):
        totals = sums[index]
        for entry in range(factors.start[machines[index]], factors.start[machines[index] + 1]):
            factor, values = factors.values[entry], similarities[place[factors.columns[entry]]]
            for row in range(len(totals)):
                totals[row] += factor * values[row]
