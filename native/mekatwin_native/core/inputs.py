"""Validating what users pass, and converting it to what the compiled functions take."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from mekatwin_native.core.frames import (
    column_labels,
    encode,
    is_frame,
    refuse_ambiguous_numbers,
    same_columns,
)
from mekatwin_native.core.gather import without_signed_zeros
from mekatwin_native.core.rows import Rows, first_bad_code, has_infinity
from mekatwin_native.core.sparse_input import checked_csr

MISSING = -1
"""In place of a training label or a class that is not known."""
_MOST_NOMINAL_VALUES = 1_000_000
# The learners multiply weights, and some index by a result that must not overflow or underflow.
_WEIGHT_RANGE = 1e100
_NO_COLUMNS = np.empty(0, np.int32)


@dataclass(frozen=True)
class Schema:
    """The training columns, against which test rows are validated."""

    owner: str
    n_values: np.ndarray
    """The number of declared values of a nominal column; 0 for a numeric one."""
    names: list[str] | None
    """The columns' names if all are text, which alone scikit-learn records."""
    categories: dict[int, Any]
    labels: list[Any] | None = None
    """The columns' names, of any type."""
    is_sparse: bool = False
    """Whether Java's rows are `SparseInstance`s."""

    def read(self, X: Any) -> Rows:
        fitted, given = self.labels or self.names, column_labels(X)
        if given is not None:
            self._check_width(len(given))
            if fitted and not same_columns(fitted, given):
                raise ValueError("X must have the columns that it had in fit, in the same order.")
        if is_frame(X):
            X = encode(X, self.categories, self.n_values)
        else:
            refuse_ambiguous_numbers(self.categories)
        rows = self.checked(_as_rows(X))
        return without_signed_zeros(rows) if self.is_sparse else rows

    def _check_width(self, width: int) -> None:
        if width != len(self.n_values):
            expected = f"{self.owner} is expecting {len(self.n_values)} features as input"
            raise ValueError(f"X has {width} features, but {expected}.")

    def checked(self, rows: Rows) -> Rows:
        self._check_width(rows.width)
        if has_infinity(rows.values):
            raise ValueError("Input X contains infinity. Write a missing value as NaN.")
        if self.n_values.any():
            row, column = first_bad_code(rows, self.n_values)
            if row >= 0:
                last = self.n_values[column] - 1
                raise ValueError(
                    f"In nominal column {column}, the value of row {row} is not a code from 0 to {last}."
                )
        return rows


def read_training_rows(
    X: Any, nominal: Mapping[int, int] | None, owner: str, *, is_sparse: bool = False
) -> tuple[Schema, Rows]:
    """A data frame's categoricals are nominal, whether or not `nominal` lists them."""
    dtypes = X.dtypes if is_frame(X) else ()
    categories = {column: dtype.categories for column, dtype in enumerate(dtypes) if dtype.name == "category"}
    rows = _as_rows(encode(X, categories, _declared_values(nominal, len(dtypes))) if is_frame(X) else X)
    n_values = _declared_values(nominal, rows.width)
    for column, values in categories.items():
        n_values[column] = max(n_values[column], len(values))
    labels = column_labels(X)
    names = labels if labels and all(isinstance(label, str) for label in labels) else None
    schema = Schema(owner, n_values, names, categories, labels, is_sparse)
    return schema, schema.checked(rows)


def read_labels(Y: Any, n_rows: int, *, may_be_missing: bool = False) -> np.ndarray:
    labels = checked_csr(Y, "Y").toarray() if sparse.issparse(Y) else np.asarray(Y)
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: Y must hold only 0 and 1.")
    if may_be_missing and labels.dtype.kind == "f" and (is_missing := np.isnan(labels)).any():
        known = read_labels(np.where(is_missing, 0, labels), n_rows)
        known[is_missing] = MISSING
        return known
    try:
        relevant = labels == 1
        is_binary = (relevant | (labels == 0)).all()
    except TypeError:  # pandas' NA
        is_binary = False
    if not is_binary:
        raise ValueError(
            "Y must hold only 0 and 1, not classes or continuous values. "
            "Only binary classification is supported. Give each label a column of its own."
        )
    if labels.ndim != 2 or not labels.shape[1]:
        raise ValueError(f"Y must have a column for each label, not the shape {labels.shape}.")
    check_row_count(len(labels), n_rows)
    return np.ascontiguousarray(relevant, np.int8)


def missing_as_irrelevant(Y: np.ndarray) -> np.ndarray:
    """Java's cast of NaN to an int, and its rounding, give 0."""
    return np.maximum(Y, 0)


def check_row_count(n_labelled: int, n_rows: int) -> None:
    if n_labelled != n_rows:
        raise ValueError(f"X has {n_rows} rows, but the labels have {n_labelled}.")


def read_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(sample_weight, np.float64)
    if weights.shape != (n_rows,) or not (weights.min() >= 0 and weights.max() < np.inf):
        raise ValueError(f"sample_weight must be {n_rows} finite numbers, none of them negative.")
    if not weights.any():
        raise ValueError("sample_weight must not be all zero.")
    if not 1 / _WEIGHT_RANGE <= (largest := weights.max()) <= _WEIGHT_RANGE:
        raise ValueError(
            f"Rescale sample_weight. Its largest is {largest:g}, "
            f"and must be from {1 / _WEIGHT_RANGE:g} to {_WEIGHT_RANGE:g}."
        )
    return weights


def _declared_values(nominal: Any, width: int) -> np.ndarray:
    n_values = np.zeros(width, np.int64)
    if nominal is not None and not isinstance(nominal, Mapping):
        raise ValueError("nominal must map each nominal column's index to its number of values.")
    if nominal:
        pairs = np.array(list(nominal.items()))
        if pairs.dtype.kind not in "iu" or not (pairs[:, 0].min() >= 0 and pairs[:, 0].max() < width):
            raise ValueError(f"nominal must map column indices, from 0 to {width - 1}, to whole numbers.")
        if not (pairs[:, 1].min() >= 1 and pairs[:, 1].max() <= _MOST_NOMINAL_VALUES):
            raise ValueError(f"The values of nominal must be counts from 1 to {_MOST_NOMINAL_VALUES}.")
        n_values[pairs[:, 0]] = pairs[:, 1]
    return n_values


def _as_rows(X: Any) -> Rows:
    if sparse.issparse(X):
        X = checked_csr(X, "X")
    # scikit-learn's check takes longer than some fits, so input that needs no conversion skips it.
    ready = type(X) is np.ndarray or sparse.issparse(X)
    if not (ready and X.dtype == np.float64 and X.ndim == 2 and all(X.shape)):
        X = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False, input_name="X")
    n_rows, width = X.shape
    if not sparse.issparse(X):
        start = np.arange(0, (n_rows + 1) * width, width, dtype=np.int64)
        return Rows(start, _NO_COLUMNS, _plain(X, np.float64).reshape(-1), width, True)
    columns, values = _plain(X.indices[: X.nnz], np.int32), _plain(X.data[: X.nnz], np.float64)
    return Rows(_plain(X.indptr, np.int64), columns, values, width, False)


def _plain(array: np.ndarray, dtype: type) -> np.ndarray:
    """The array as C-contiguous, aligned and writable, which is what the functions are compiled for."""
    flags = array.flags
    is_plain = array.dtype == dtype and flags.c_contiguous and flags.aligned and flags.writeable
    return np.asarray(array) if is_plain else np.array(array, dtype, order="C")
