"""Methods whose many models for one view already make a batch, and which take an ensemble's views in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.method import Outputs, Scorers, in_groups
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Samples, Views, marked_rows
from mekatwin_native.methods.transformation import BatchTransformation


class ViewModel(Protocol):
    """A method as it was trained on one view. Its arrays are labels × test rows."""

    def scores(self, rows: Rows) -> np.ndarray: ...

    def outputs(self, rows: Rows) -> Outputs: ...

    def format_trees(self) -> list[str]: ...


@estimator
class ViewByView(BatchTransformation):
    def _fit_view(self, store: Store, view: Views, Y: np.ndarray, seed: int | None) -> ViewModel:
        """`view` is a batch of one, with one sample. `seed` is an ensemble's."""
        raise NotImplementedError

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        own = [None] * views.size if seeds is None else seeds
        return EachView([self._fit_view(store, alone(views, it), Y, own[it]) for it in range(views.size)])


@dataclass
class EachView(Scorers):
    trained: list[ViewModel]

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return in_groups(_stacked([each.scores(rows) for each in self.trained]), group)

    def outputs(self, rows: Rows) -> Outputs:
        return Outputs(*map(_stacked, zip(*(each.outputs(rows) for each in self.trained), strict=True)))

    def format_trees(self) -> list[str]:
        return [tree for each in self.trained for tree in each.format_trees()]


def _stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0][np.newaxis] if len(arrays) == 1 else np.stack(arrays)


def alone(views: Views, number: int) -> Views:
    """One view, as a batch of its own."""
    if views.size == 1 and len(views.samples.start) == 2:
        return views
    view, sample = views.one(number), views.sample[number]
    samples = Samples(np.array([0, len(view.rows)], np.int64), view.rows, view.weights)
    features = views.features[sample : sample + 1] if len(views.features) else views.features
    return Views(samples, np.zeros(1, np.int64), features)


def within(view: Views, marks: np.ndarray, sample: np.ndarray) -> Views:
    """Views on subsamples of a single view. Each row of `marks` selects one, by position in that view."""
    start, positions, weights = marked_rows(marks, view.samples.weights)
    features = view.features.repeat(len(marks), axis=0) if len(view.features) else view.features
    return Views(Samples(start, view.samples.rows[positions], weights), sample, features)
