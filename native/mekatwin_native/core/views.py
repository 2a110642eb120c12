"""Which rows and columns of the store a model learns from.

A fit may train thousands of models, so views come in batches of flat arrays, and never as an object each.
"""

from typing import NamedTuple

import numpy as np

EVERY_FEATURE = np.empty((0, 0), np.bool_)


class Samples(NamedTuple):
    """Weighted, ordered lists of row indices into the store. Sample `s` is `start[s]:start[s + 1]`.

    A row may occur in a sample more than once.
    """

    start: np.ndarray
    rows: np.ndarray
    weights: np.ndarray


class Extras(NamedTuple):
    """Columns that a method adds to the features, such as a chain's earlier labels or a stack's scores."""

    values: np.ndarray
    """float64, of shape (extra columns, rows of the store)."""
    n_values: np.ndarray
    """Each one's number of declared values; 0 for a numeric one."""
    n_leading: int
    """This many come before the features, and the rest after them. The order of columns breaks ties."""


NO_EXTRAS = Extras(np.empty((0, 0)), np.empty(0, np.int64), 0)


class View(NamedTuple):
    """One view: its rows with their weights, and the indices of its features and extra columns."""

    rows: np.ndarray
    weights: np.ndarray
    features: np.ndarray | None
    """None is all of them."""
    extras: np.ndarray


class Views(NamedTuple):
    """View `v` has the rows of sample `sample[v]`. Views that share a sample can share work on it."""

    samples: Samples
    sample: np.ndarray
    features: np.ndarray = EVERY_FEATURE
    """A boolean mask of shape (samples, features). An empty one selects every feature."""
    extras: Extras = NO_EXTRAS
    shown: np.ndarray = np.empty((0, 0), np.bool_)
    """A boolean mask of shape (views, extra columns)."""

    @property
    def size(self) -> int:
        return len(self.sample)

    def one(self, number: int) -> View:
        sample = self.sample[number]
        stretch = slice(*self.samples.start[sample : sample + 2])
        return View(
            self.samples.rows[stretch],
            self.samples.weights[stretch],
            np.flatnonzero(self.features[sample]) if len(self.features) else None,
            np.flatnonzero(self.shown[number] if len(self.shown) else ()),
        )

    def repeated(self, times: int) -> "Views":
        """Repeat each view `times` times, as `np.repeat` does."""
        shown = self.shown.repeat(times, axis=0) if len(self.shown) else self.shown
        return Views(self.samples, self.sample.repeat(times), self.features, self.extras, shown)


def whole_view(weights: np.ndarray) -> Views:
    """One view, of every row and feature."""
    start = np.array([0, len(weights)], np.int64)
    return Views(Samples(start, np.arange(len(weights), dtype=np.uint32), weights), np.zeros(1, np.int64))


def rows_with_weight(weights: np.ndarray) -> Samples:
    """One sample for each row of a matrix of weights or flags, made of its non-zero entries."""
    samples, rows = np.nonzero(weights)
    start = np.searchsorted(samples, np.arange(len(weights) + 1))
    return Samples(start.astype(np.int64), rows.astype(np.uint32), weights[samples, rows].astype(np.float64))


def marked_rows(marks: np.ndarray, weights: np.ndarray) -> Samples:
    """One sample for each row of a boolean mask. The selected rows get their entries of `weights`."""
    start, rows, _ = rows_with_weight(marks)
    return Samples(start, rows, weights[rows])


def listed_rows(rows: np.ndarray, weights: np.ndarray) -> Samples:
    """One sample for each row of a matrix of row indices. `weights` has the same shape."""
    start = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1]
    return Samples(start, rows.astype(np.uint32).reshape(-1), weights.reshape(-1))


def joined(parts: list[Samples]) -> Samples:
    if len(parts) == 1:
        return parts[0]
    sizes = np.concatenate([[0], *(np.diff(part.start) for part in parts)])
    rows, weights = (np.concatenate(arrays) for arrays in list(zip(*parts, strict=True))[1:])
    return Samples(np.cumsum(sizes, dtype=np.int64), rows, weights)


def as_copies(weights: np.ndarray, learner: str) -> np.ndarray:
    """Repeat each index as often as its weight says, for a learner that takes no weights."""
    counts = weights.astype(np.int64)
    if (counts != weights).any():
        raise ValueError(f"{learner} takes no sample_weight, and a fraction is no number of copies of a row.")
    return np.arange(len(weights)).repeat(counts)
