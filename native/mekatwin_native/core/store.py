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
_NO_LINES = np.empty((0, 0), np.int32)


class _Sharing:
    _lock: AbstractContextManager = nullcontext()

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.n_rows = len(rows.start) - 1
        self._made: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, make: Callable[[], Shared]) -> Shared:
        """What `make` returns, made only for the first who asks with this key."""
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """While threads share it. The lock goes afterwards, as a model that keeps the rows must pickle."""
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
        """The same rows in another table of Java's. It shares all that this one does."""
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
    """The test rows. Model `m` finds its extra column `e` on line `line[m, e]` of `extras`.

    A method may fill those lines as it goes, as a chain does with its decisions.
    """

    carried: dict[Hashable, Any] | None = None
    """If the rows are one piece of a query: what a model that learns from them leaves for the next piece."""

    def __init__(self, rows: Rows, extras: np.ndarray = _NO_VALUES, line: np.ndarray = _NO_LINES) -> None:
        super().__init__(rows)
        self.extras, self.line = extras, line

    def for_models(self, first: int, end: int) -> "Query":
        """For some of the models, numbered from 0. It shares all that this one does."""
        part = copy(self)
        part.line = self.line[first:end]
        return part
