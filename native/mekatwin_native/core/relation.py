"""The metadata of Java's table, such as names and storage. Weka calls such a table a relation."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class Relation:
    """The defaults describe bare arrays: dense rows, values named by their codes, and labels y0, y1, …."""

    is_sparse: bool = False
    """Whether Java's rows are `SparseInstance`s, however ours are stored."""
    categories: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """The values of each nominal feature that does not name them by their codes."""
    label_names: Sequence[str] | None = None
    hierarchy: tuple[tuple[str, str | None], ...] = ()
    """Each label and its parent, as Mulan's XML file lists them. Empty if the labels come from no file."""
    labels_were_moved: bool = False
    """Whether MEKA has moved the labels from the end of the row to its front."""
    label_values: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    """In MEKA, the values of each label that does not call them 0 and 1."""
    label_places: Sequence[int] | None = None
    """In Mulan, the number of features before each label. None is all of them."""
    scored_first: np.ndarray | None = None
    """Training rows that the models will score before any other, and that Java leaves their labels in."""

    @property
    def n_leading_labels(self) -> int:
        """The number of labels that come before the features in Mulan."""
        return self.label_places.count(0) if self.label_places else 0

    def with_labels(self, names: Sequence[str] | None, positions: Sequence[int] | None = None) -> Self:
        """A copy for a table whose labels a method has replaced. The new ones have the values 0 and 1."""
        return replace(
            self,
            label_names=names,
            hierarchy=(),
            labels_were_moved=False,
            label_values={},
            label_places=positions,
        )

    def with_features(self, features: Sequence[int]) -> Self:
        """A copy for a table with only these features, given in ascending order."""
        named = {new: self.categories[old] for new, old in enumerate(features) if old in self.categories}
        positions = self.label_places and [bisect_left(features, position) for position in self.label_places]
        return replace(self, categories=named, label_places=positions)

    def scoring_first(self, rows: np.ndarray | None) -> Self:
        return self if rows is self.scored_first else replace(self, scored_first=rows)


BARE = Relation()
