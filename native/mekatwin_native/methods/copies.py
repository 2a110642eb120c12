"""Training sets in which a row may occur several times, each time with another class."""

from typing import NamedTuple

import numpy as np

from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Samples, Views
from mekatwin_native.errors import TooLarge

MOST_COPIED_VALUES = 250_000_000


class Copies(NamedTuple):
    """The training rows of a batch of views, view after view, with a class for each."""

    view: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, views: Views) -> "Copies":
        """The views' own rows, all of class 0."""
        start, rows, weights = views.samples
        first, end = start[views.sample], start[views.sample + 1]
        view, nth = spread(end - first)
        positions = first[view] + nth
        return cls(view, rows[positions], weights[positions], np.zeros(len(view), np.int64))

    def take(self, chosen: np.ndarray) -> "Copies":
        return Copies(*(part[chosen] for part in self))

    def as_views(self, old: Views, rows: np.ndarray) -> Views:
        """Views with the features of the old ones, and these row indices instead of their own."""
        samples = Samples(
            self.view.searchsorted(np.arange(old.size + 1)), rows.astype(np.uint32), self.weights
        )
        features = old.features[old.sample] if len(old.features) else old.features
        return Views(samples, np.arange(old.size), features)

    def stored(self, store: Store, old: Views) -> tuple[Store, Views, np.ndarray]:
        """A store with a copy of a row for each class that it has in one view; the views; their targets."""
        rows, targets = self.rows, np.zeros((old.size, store.n_rows), np.int32)
        targets[self.view, rows] = self.classes
        if (targets[self.view, rows] != self.classes).any():
            n_classes, owner = self.classes.max() + 1, self.view * store.n_rows + rows
            pairs, pair = np.unique(owner * n_classes + self.classes, return_inverse=True)
            owners = pairs // n_classes
            nth = np.arange(len(pairs)) - owners.searchsorted(owners)
            wanted, rows = np.unique(rows * n_classes + nth[pair], return_inverse=True)
            store, targets = copied(store, wanted // n_classes), np.zeros((old.size, len(wanted)), np.int32)
            targets[self.view, rows] = self.classes
        return store, self.as_views(old, rows), targets


def spread(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repeat each index by its count. Also return each repeat's number: 0, 1, …."""
    owner = np.arange(len(counts)).repeat(counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]


def copied(store: Store, rows: np.ndarray) -> Store:
    if (size := int(np.diff(store.rows.start)[rows].sum())) > MOST_COPIED_VALUES:
        raise TooLarge(
            f"The method's copies of the training rows would hold {size:,} values, and the limit is "
            f"{MOST_COPIED_VALUES:,}. Use fewer rows or labels, or a sparse matrix."
        )
    return store.part(rows)
