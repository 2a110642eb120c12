"""Checking parameters and data, and laying rows out as `java/Table.java` takes them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

JAVA_INT = 2**31 - 1
MOST_NOMINAL_VALUES = 1_000_000

Rows = dict[str, Any]
"""The arguments of a Table. Arrays travel as bytes, which pickle several times faster."""


def integer(name: str, value: Any, least: int = -JAVA_INT - 1, most: int = JAVA_INT) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be an integer from {least} to {most}, not {value!r}.")
    return int(value)


def number(name: str, value: Any, above: float = -np.inf, below: float = np.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not above < float(value) < below:
        raise ValueError(f"{name} must be a number above {above:g} and below {below:g}, not {value!r}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
    return value


def label_matrix(Y: Any) -> np.ndarray:
    labels = Y.toarray() if sparse.issparse(Y) else np.asarray(Y)
    if labels.ndim != 2 or labels.shape[1] == 0:
        raise ValueError(f"Y must have a column for each label, not the shape {labels.shape}.")
    has_na = labels.dtype == object and pd.isna(labels).any()  # pandas' NA cannot be compared.
    if has_na or not ((labels == 0) | (labels == 1)).all():
        raise ValueError("Y must hold only 0 and 1.")
    return np.ascontiguousarray(labels, dtype=np.int32)


def row_weights(sample_weight: Any, n_rows: int) -> bytes | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"sample_weight must be {n_rows} finite numbers, none of them negative.")
    return weights.tobytes()


@dataclass(frozen=True)
class Features:
    """What the training rows say about the columns, to which test rows are held."""

    declared: np.ndarray
    """Each column's number of nominal values, or 0 if it is numeric."""
    names: list[str] | None
    categories: dict[int, pd.Index]

    @classmethod
    def of(cls, X: Any, nominal: Mapping[Any, int] | None) -> "Features":
        shape = X.shape if hasattr(X, "shape") else np.shape(X)
        if len(shape) != 2:
            raise ValueError(f"X must have rows and columns, not the shape {shape}.")
        declared = np.zeros(shape[1], dtype=np.int32)
        if nominal is not None and not isinstance(nominal, Mapping):
            raise ValueError("nominal must map each nominal column's index to its number of values.")
        if nominal:
            columns, counts = np.array(list(nominal)), np.array(list(nominal.values()))
            if columns.dtype.kind not in "iu" or columns.min() < 0 or columns.max() >= shape[1]:
                raise ValueError(f"The keys of nominal must be column indices from 0 to {shape[1] - 1}.")
            if counts.dtype.kind not in "iu" or counts.min() < 1 or counts.max() > MOST_NOMINAL_VALUES:
                raise ValueError(f"The values of nominal must be counts from 1 to {MOST_NOMINAL_VALUES}.")
            declared[columns] = counts
        categories = {}
        if isinstance(X, pd.DataFrame):
            for column, dtype in enumerate(X.dtypes):
                if isinstance(dtype, pd.CategoricalDtype):
                    categories[column] = dtype.categories
                    declared[column] = max(declared[column], len(dtype.categories))
        return cls(declared, _column_names(X), categories)

    def rows(self, X: Any) -> Rows:
        """The values of X, dense or CSR as they came."""
        names = _column_names(X)
        if None not in (names, self.names) and names != self.names:
            raise ValueError("X must have the columns that it had in fit, in the same order.")
        matrix = _matrix(self._coded(X) if isinstance(X, pd.DataFrame) else X)
        if matrix.shape[1] != len(self.declared):
            raise ValueError(f"X has {matrix.shape[1]} features, but had {len(self.declared)} in fit.")
        rows = {"rows": matrix.shape[0], "declared": self.declared.tobytes()}
        if isinstance(matrix, np.ndarray):
            if len(nominal := self.declared.nonzero()[0]):
                self._check_codes(matrix[:, nominal], nominal)
            return rows | {"values": matrix.tobytes()}
        self._check_codes(matrix.data, matrix.indices)
        columns, starts = (index.astype(np.int32).tobytes() for index in (matrix.indices, matrix.indptr))
        return rows | {"values": matrix.data.tobytes(), "columns": columns, "starts": starts}

    def _coded(self, frame: pd.DataFrame) -> np.ndarray:
        """Categories become the codes that they had in training; one that had none is missing."""
        coded = np.empty(frame.shape)
        for column, (name, values) in enumerate(frame.items()):
            if column in self.categories:
                codes = self.categories[column].get_indexer(values)
                coded[:, column] = np.where(codes < 0, np.nan, codes)
            elif pd.api.types.is_numeric_dtype(values.infer_objects()):
                coded[:, column] = values.to_numpy(dtype=np.float64, na_value=np.nan)
            else:
                raise ValueError(f"Column {name!r} is not numeric, and was not categorical in fit.")
        return coded

    def _check_codes(self, values: np.ndarray, columns: np.ndarray) -> None:
        counts = self.declared[columns]
        wrong = (counts > 0) & ((values < 0) | (values >= counts) | (values > np.floor(values)))
        if wrong.any():
            column = np.broadcast_to(columns, values.shape)[wrong][0]
            raise ValueError(
                f"Nominal column {column} holds {values[wrong][0]:g}, "
                f"which is not a code from 0 to {self.declared[column] - 1}."
            )


def _column_names(X: Any) -> list[str] | None:
    named = isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)
    return list(X.columns) if named else None


def _matrix(X: Any) -> Any:
    """X as float64, in C order or tidy CSR. check_array would take longer than Java's small fits."""
    is_sparse = sparse.issparse(X)
    matrix: Any = X.tocsr() if is_sparse else np.asarray(X)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise ValueError(f"X must have rows and columns, not the shape {matrix.shape}.")
    if matrix.dtype.kind not in "biufO":
        raise ValueError(f"X must hold real numbers, not {matrix.dtype}.")
    if is_sparse:
        matrix = matrix.astype(np.float64, copy=not matrix.has_canonical_format)
        matrix.sum_duplicates()
    else:
        matrix = np.ascontiguousarray(matrix, dtype=np.float64)
    if np.isinf(matrix.data if is_sparse else matrix).any():
        raise ValueError("X must not hold infinity; NaN marks a missing value.")
    return matrix
