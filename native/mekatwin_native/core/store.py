"""The training rows of one fit and the test rows of one call, with what models share of each."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy
from threading import RLock
from typing import Any, TypeVar

import numpy as np

from mekatwin_native.core.gather import gathered
from mekatwin_native.core.relation import BARE, Relation
from mekatwin_native.core.rows import Rows

Shared = TypeVar("Shared")

_NO_VALUES = np.empty((0, 0))
_NO_INDICES = np.empty((0, 0), np.int32)


class _Sharing:
    _lock: AbstractContextManager = nullcontext()

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.n_rows = len(rows.start) - 1
        self._made: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, make: Callable[[], Shared]) -> Shared:
        """The result of `make`, which is computed once for each key and then cached."""
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Guard the cache while threads share it.

        The lock is then removed, as a model that keeps the rows must pickle.
        """
        self._lock = RLock()
        try:
            yield
        finally:
            del self._lock


class Store(_Sharing):
    """The training rows. `n_values` has each nominal feature's number of values, and 0 for a numeric one."""

    relation = BARE

    def __init__(self, rows: Rows, n_values: np.ndarray, relation: Relation = BARE) -> None:
        super().__init__(rows)
        self.n_values, self.relation = n_values, relation

    def described_by(self, relation: Relation) -> "Store":
        """The same rows with other metadata. The copy shares this store's cache."""
        other = copy(self)
        other.relation = relation
        return other

    def part(self, rows: np.ndarray, features: np.ndarray | None = None) -> "Store":
        """A store of its own for these rows and features."""
        n_values, relation = self.n_values, self.relation.scoring_first(None)
        if features is not None:
            n_values, relation = n_values[features], relation.with_features(features.tolist())
        return Store(gathered(self.rows, rows, features), n_values, relation)


class Query(_Sharing):
    """The test rows. Extra column `e` of model `m` has the values `extras[extra_index[m, e]]`.

    A method may fill in `extras` as it goes, as a chain does with its decisions.
    """

    carried: dict[Hashable, Any] | None = None
    """Set if the rows are one piece of a query. A model that learns from test rows keeps its state here."""

    def __init__(
        self, rows: Rows, extras: np.ndarray = _NO_VALUES, extra_index: np.ndarray = _NO_INDICES
    ) -> None:
        super().__init__(rows)
        self.extras, self.extra_index = extras, extra_index

    def for_models(self, first: int, end: int) -> "Query":
        """The query for the models `first:end`, renumbered from 0. It shares this one's cache."""
        part = copy(self)
        part.extra_index = self.extra_index[first:end]
        return part
