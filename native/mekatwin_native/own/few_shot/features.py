"""How `FewShot` sees a row, and how far apart it finds two rows.

A numeric column that is mostly not 0 is a *measurement*. Everything else is a *token*, which a row has or
lacks: a word, a flag, a value of a nominal column. The training values decide, never their storage.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mekatwin_native.core.rows import Rows
from mekatwin_native.own.few_shot.encode import NOT_GATHERED, Layout, encode
from mekatwin_native.own.stored import nonzero_entries

# The squared length that every row's tokens are given besides their own.
_COMMON_TOKENS = 2.0
# Tokens whose variances add up to this are taken to hold as much as one measurement.
_VARIANCE_OF_A_COLUMN = 1 / 3
_ROUNDING_ERROR = 1e-9


class Encoded(NamedTuple):
    measurements: np.ndarray
    tokens: sparse.csr_array


def lay_out(rows: Rows, n_values: np.ndarray) -> Layout:
    """Decide from the training rows what becomes of each column."""
    n_rows, width = len(rows.start) - 1, rows.width
    _, row, column, value = nonzero_entries(rows)
    known = ~np.isnan(value)

    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(column[chosen], minlength=width)

    n_present, is_nominal = count(known), n_values > 0
    is_common = 2 * n_present > n_rows - count(~known)
    is_measurement = is_common & ~is_nominal & (count(known & (value != 1)) > 0)
    measured, coded = np.flatnonzero(is_measurement), np.flatnonzero(is_common & (n_values > 2))
    position = np.full(width, NOT_GATHERED)
    position[np.concatenate([measured, coded])] = np.arange(len(measured) + len(coded))

    table, inside = np.zeros((len(measured), n_rows)), is_measurement[column]
    table[position[column[inside]], row[inside]] = value[inside]
    centre, spread = _centre_and_spread(table)

    column, value = column[known & ~inside], value[known & ~inside]
    typical = np.bincount(column, abs(value) / n_present[column], width).astype(np.float64)
    n_codes = max(2, n_values.max())
    keys = column * n_codes + np.where(is_nominal[column], value, 1).astype(np.int64)
    keys = np.union1d(keys, coded * n_codes)
    first_code = np.searchsorted(keys, np.arange(width + 1) * n_codes)
    tokens = np.arange(1.0, len(keys) + 1)
    return Layout(position, centre, spread, coded, is_nominal, typical, first_code, keys % n_codes, tokens)


@np.errstate(over="ignore")
def _centre_and_spread(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Robust estimates for each row of `table`.

    A constant one gets an infinite spread, and so counts for nothing.
    """
    n_known, lines = (~np.isnan(table)).sum(axis=1), np.arange(len(table))

    def median(values: np.ndarray) -> np.ndarray:
        ordered = np.sort(values)
        return ordered[lines, (n_known - 1) // 2] / 2 + ordered[lines, n_known // 2] / 2

    centre = median(table)
    deviations = abs(table - centre[:, np.newaxis])
    mean, middle = np.nansum(deviations, axis=1) / n_known, median(deviations)
    # Ties shrink the median deviation, and outliers swell the mean one. Few rows understate both.
    spread = np.sqrt(mean) * np.sqrt(np.where(middle > 0, middle, mean)) * (1 + 2 / n_known)
    return centre, np.where(spread > 0, spread, np.inf)


def encoded(rows: Rows, first: int, end: int, layout: Layout) -> Encoded:
    measurements, *tokens = encode(rows, first, end, layout)
    return Encoded(measurements, sparse.csr_array(tuple(tokens), (end - first, len(layout.tokens) + 1)))


class Aspect:
    """Distances to the training rows by one kind of feature: 1 - cosine, scaled to average 1 among them.

    Every vector gets one more, constant coordinate, so that length counts and an empty row has a direction.
    """

    def __init__(self, training: Encoded, kind: int) -> None:
        self._kind, vectors = kind, training[kind]
        n_rows, squares = vectors.shape[0], _squared_lengths(vectors)
        if sparse.issparse(vectors):
            self._columns, self._common = training.tokens.T.tocsr(), _COMMON_TOKENS
            variance = squares.mean() - ((vectors.sum(axis=0) / n_rows) ** 2).sum()
            self.n_columns = variance / _VARIANCE_OF_A_COLUMN
        else:
            self._columns, self._common = vectors.T, squares.mean() + _ROUNDING_ERROR
            self.n_columns = vectors.any(axis=0).sum()
        self._lengths = np.sqrt(squares + self._common)
        self._unit = 1.0
        self._unit = self.distances(training).sum() / max(1, n_rows * (n_rows - 1))

    @property
    def tells_rows_apart(self) -> bool:
        return self._unit > _ROUNDING_ERROR

    def distances(self, rows: Encoded, weight: float = 1.0) -> np.ndarray:
        vectors, scale = rows[self._kind], weight / self._unit
        products = vectors @ self._columns
        distances = products.toarray() if sparse.issparse(products) else products
        distances += self._common
        distances *= -scale / self._lengths
        distances /= np.sqrt(_squared_lengths(vectors) + self._common)[:, np.newaxis]
        distances += scale
        return distances


def _squared_lengths(vectors: Any) -> np.ndarray:
    if sparse.issparse(vectors):
        return vectors.power(2) @ np.ones(vectors.shape[1])
    return np.einsum("ij,ij->i", vectors, vectors)
