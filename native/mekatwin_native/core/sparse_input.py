"""Checking a sparse matrix's structure. SciPy and our compiled code both trust it, and would crash."""

from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

_MOST_COLUMNS = 2**31 - 1


def checked_csr(matrix: Any, name: str) -> Any:
    """The matrix as CSR, with each row's columns in rising order. The one given is left as it is."""
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} must have rows and columns, not the shape {matrix.shape}. Reshape your data."
        )
    if matrix.shape[1] > _MOST_COLUMNS:
        raise ValueError(f"{name} has {matrix.shape[1]:,} columns, and the limit is {_MOST_COLUMNS:,}.")
    if flaw := _FLAWS[matrix.format](matrix):
        raise ValueError(
            f"{name} is not a valid {matrix.format.upper()} matrix of shape {matrix.shape}: {flaw}."
        )
    csr = (_without_outer_diagonals(matrix) if matrix.format == "dia" else matrix).tocsr()
    if _has_rising_columns(csr):
        return csr
    tidy = sparse.csr_array((csr.data, csr.indices, csr.indptr), csr.shape, copy=True)
    tidy.sum_duplicates()
    return tidy


def _has_rising_columns(csr: Any) -> bool:
    """SciPy's `has_canonical_format` is remembered, and so wrong after an edit to the indices."""
    columns = csr.indices[: csr.indptr[-1]]
    rises = np.empty(len(columns) + 1, np.bool_)
    np.greater(columns[1:], columns[:-1], out=rises[1:-1])
    rises.put(csr.indptr, True)  # Where a row starts or ends, any column may follow.
    return int(np.count_nonzero(rises)) == len(rises)


def _without_outer_diagonals(matrix: Any) -> Any:
    """Drop diagonals outside the matrix.

    They are valid, but SciPy's arithmetic on their offsets can overflow.
    """
    inside = (-matrix.shape[0] < matrix.offsets) & (matrix.offsets < matrix.shape[1])
    return sparse.dia_array((matrix.data[inside], matrix.offsets[inside]), matrix.shape)


def _are_whole_numbers(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "iu"


def _flaw_of_indices(indices: np.ndarray, size: int, axis: str) -> str | None:
    if not len(indices):
        return None
    if not _are_whole_numbers(indices):
        return f"its {axis} indices are not whole numbers"
    # On a few rows, argmin and count_nonzero take a fraction of the time of min and any.
    if (index := indices[indices.argmin()]) < 0 or (index := indices[indices.argmax()]) >= size:
        return f"it has the {axis} index {index}, which is not from 0 to {size - 1}"
    return None


def _flaw_of_compressed(matrix: Any) -> str | None:
    starts, indices, values = matrix.indptr, matrix.indices, np.asarray(matrix.data)
    n_lines, size = matrix.shape[::-1] if matrix.format == "csc" else matrix.shape
    if values.ndim != (3 if matrix.format == "bsr" else 1):
        return f"its data have the shape {values.shape}"
    if matrix.format == "bsr":
        height, width = values.shape[1:]
        if not (height and width) or n_lines % height or size % width:
            return f"blocks of {height} by {width} do not fill it"
        n_lines, size = n_lines // height, size // width
    if not (_are_whole_numbers(starts) and _are_whole_numbers(indices)):
        return "its indptr and indices are not arrays of whole numbers"
    if len(indices) != len(values):
        return "its indices and data differ in length"
    if (
        len(starts) != n_lines + 1
        or starts[0]
        or starts[-1] > len(indices)
        or np.count_nonzero(starts[1:] < starts[:-1])
    ):
        return f"its indptr must be {n_lines + 1} numbers that rise from 0 to at most {len(indices)}"
    return _flaw_of_indices(indices[: starts[-1]], size, "row" if matrix.format == "csc" else "column")


def _flaw_of_places(matrix: Any, rows: Any, columns: Any) -> str | None:
    n_rows, width = matrix.shape
    return _flaw_of_indices(np.asarray(rows), n_rows, "row") or _flaw_of_indices(
        np.asarray(columns), width, "column"
    )


def _flaw_of_coordinates(matrix: Any) -> str | None:
    if np.ndim(matrix.data) != 1 or [np.shape(it) for it in matrix.coords] != [np.shape(matrix.data)] * 2:
        return "its coordinates and data differ in length"
    return _flaw_of_places(matrix, *matrix.coords)


def _flaw_of_keys(matrix: Any) -> str | None:
    keys = list(matrix.keys())
    return _flaw_of_places(matrix, [row for row, _ in keys], [column for _, column in keys])


def _flaw_of_lists(matrix: Any) -> str | None:
    lengths = list(map(len, matrix.rows))
    if len(lengths) != matrix.shape[0] or lengths != list(map(len, matrix.data)):
        return "its rows and data differ in length"
    return _flaw_of_places(matrix, [], list(chain.from_iterable(matrix.rows)))


def _flaw_of_diagonals(matrix: Any) -> str | None:
    offsets = matrix.offsets
    if not _are_whole_numbers(offsets) or np.ndim(matrix.data) != 2 or len(matrix.data) != len(set(offsets)):
        return "it needs an offset of its own for each row of its data"
    return None if len(offsets) == len(matrix.data) else "its offsets and data differ in length"


_FLAWS = {
    **dict.fromkeys(("csr", "csc", "bsr"), _flaw_of_compressed),
    "coo": _flaw_of_coordinates,
    "dok": _flaw_of_keys,
    "lil": _flaw_of_lists,
    "dia": _flaw_of_diagonals,
}
