"""From what users pass to what kernels take."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from mekatwin_native.core.rows import Rows, first_bad_code, has_infinity

_MOST_NOMINAL_VALUES = 1_000_000
_NO_COLUMNS = np.empty(0, np.int32)


@dataclass(frozen=True)
class Schema:
    """The training columns, to which test rows are held."""

    owner: str
    n_values: np.ndarray
    """The number of declared values of a nominal column; 0 for a numeric one."""
    names: list[str] | None
    categories: dict[int, Any]

    def read(self, X: Any) -> Rows:
        if _is_frame(X):
            names = _names_of(X)
            if names and self.names and names != self.names:
                raise ValueError("X must have the columns that it had in fit, in the same order.")
        return self.checked(_as_rows(X, self.categories))

    def checked(self, rows: Rows) -> Rows:
        if rows.width != len(self.n_values):
            expected = f"{self.owner} is expecting {len(self.n_values)} features as input"
            raise ValueError(f"X has {rows.width} features, but {expected}.")
        if has_infinity(rows.values):
            raise ValueError("Input X contains infinity. Write a missing value as NaN.")
        if self.n_values.any():
            row, column = first_bad_code(rows, self.n_values)
            if row >= 0:
                last = self.n_values[column] - 1
                raise ValueError(f"Nominal column {column} holds, in row {row}, not a code from 0 to {last}.")
        return rows


def read_training_rows(X: Any, nominal: Mapping[int, int] | None, owner: str) -> tuple[Schema, Rows]:
    """A data frame's categoricals are nominal, whether or not `nominal` lists them."""
    dtypes = X.dtypes if _is_frame(X) else ()
    categories = {column: dtype.categories for column, dtype in enumerate(dtypes) if dtype.name == "category"}
    rows = _as_rows(X, categories)
    n_values = _declared_values(nominal, rows.width)
    for column, values in categories.items():
        n_values[column] = max(n_values[column], len(values))
    schema = Schema(owner, n_values, _names_of(X) if _is_frame(X) else None, categories)
    return schema, schema.checked(rows)


def read_labels(Y: Any, n_rows: int) -> np.ndarray:
    labels = Y.toarray() if sparse.issparse(Y) else np.asarray(Y)
    if labels.ndim != 2 or not labels.shape[1]:
        raise ValueError(f"Y must have a column for each label, not the shape {labels.shape}.")
    check_row_count(len(labels), n_rows)
    try:
        relevant = labels == 1
        is_binary = (relevant | (labels == 0)).all()
    except TypeError:  # pandas' NA
        is_binary = False
    if not is_binary:
        raise ValueError("Y must hold only 0 and 1.")
    return np.ascontiguousarray(relevant, np.int8)


def check_row_count(n_labelled: int, n_rows: int) -> None:
    if n_labelled != n_rows:
        raise ValueError(f"X has {n_rows} rows, but the labels have {n_labelled}.")


def read_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = np.ones(n_rows) if sample_weight is None else np.array(sample_weight, np.float64)
    if weights.shape != (n_rows,) or not (weights.min() >= 0 and weights.max() < np.inf):
        raise ValueError(f"sample_weight must be {n_rows} finite numbers, none of them negative.")
    if not weights.any():
        raise ValueError("sample_weight must not be all zero.")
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


def _as_rows(X: Any, categories: Mapping[int, Any]) -> Rows:
    if _is_frame(X):
        X = _encode(X, categories)
    # scikit-learn's check takes longer than some fits, so what is already right goes past it.
    ready = type(X) is np.ndarray or (sparse.issparse(X) and X.format == "csr")
    if not (ready and X.dtype == np.float64 and X.ndim == 2 and all(X.shape)):
        X = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False, input_name="X")
    n_rows, width = X.shape
    if not sparse.issparse(X):
        start = np.arange(0, (n_rows + 1) * width, width, dtype=np.int64)
        return Rows(start, _NO_COLUMNS, _plain(X, np.float64).reshape(-1), width, True)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    columns, values = _plain(X.indices[: X.nnz], np.int32), _plain(X.data[: X.nnz], np.float64)
    return Rows(_plain(X.indptr, np.int64), columns, values, width, False)


def _plain(array: np.ndarray, dtype: type) -> np.ndarray:
    """The one kind of array that kernels are compiled for."""
    flags = array.flags
    is_plain = array.dtype == dtype and flags.c_contiguous and flags.aligned and flags.writeable
    return np.asarray(array) if is_plain else np.array(array, dtype, order="C")


def _encode(frame: Any, categories: Mapping[int, Any]) -> np.ndarray:
    """A category gets the code that it had in training, and is missing if it had none."""
    encoded = np.empty(frame.shape)
    for column, (name, values) in enumerate(frame.items()):
        if column in categories:
            codes = categories[column].get_indexer(values)
            encoded[:, column] = np.where(codes >= 0, codes, np.nan)
        elif values.infer_objects().dtype.kind in "biuf":
            encoded[:, column] = values.to_numpy(np.float64, na_value=np.nan)
        else:
            raise ValueError(f"Column {name!r} is not numeric, and was not categorical in fit.")
    return encoded


def _is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def _names_of(frame: Any) -> list[str] | None:
    return list(frame.columns) if all(isinstance(name, str) for name in frame.columns) else None
