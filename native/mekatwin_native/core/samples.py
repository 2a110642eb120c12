"""Which rows each tree learns from, and with what weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Samples(NamedTuple):
    """Sample `s` lies from `start[s]` to `start[s + 1]`."""

    start: np.ndarray
    rows: np.ndarray
    weights: np.ndarray


def every_row(weights: np.ndarray) -> Samples:
    return Samples(np.array([0, len(weights)], np.int64), np.arange(len(weights), dtype=np.uint32), weights)


def rows_with_weight(weights: np.ndarray) -> Samples:
    """A sample for each line of a matrix of weights or flags."""
    samples, rows = np.nonzero(weights)
    start = np.searchsorted(samples, np.arange(len(weights) + 1))
    return Samples(start.astype(np.int64), rows.astype(np.uint32), weights[samples, rows].astype(np.float64))


def listed_rows(rows: np.ndarray) -> Samples:
    """A sample for each line of a matrix of row numbers."""
    start = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1]
    return Samples(start, rows.astype(np.uint32).reshape(-1), np.ones(rows.size))


def joined(parts: Sequence[Samples]) -> Samples:
    sizes = np.concatenate([[0], *(np.diff(part.start) for part in parts)])
    rows, weights = (
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )
    return Samples(np.cumsum(sizes, dtype=np.int64), rows, weights)
