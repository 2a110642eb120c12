"""The training rows of one fit and the test rows of one call, with what models share of each."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from mekatwin_native.core.rows import Rows

Shared = TypeVar("Shared")

_NO_VALUES = np.empty((0, 0))
_NO_LINES = np.empty((0, 0), np.int32)


class _Sharing:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.n_rows = len(rows.start) - 1
        self._made: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, make: Callable[[], Shared]) -> Shared:
        """What `make` returns, made only for the first who asks with this key."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]


class Store(_Sharing):
    """The training rows. `n_values` has each nominal feature's number of values, and 0 for a numeric one."""

    def __init__(self, rows: Rows, n_values: np.ndarray) -> None:
        super().__init__(rows)
        self.n_values = n_values


class Query(_Sharing):
    """The test rows. Model `m` finds its extra column `e` on line `line[m, e]` of `extras`.

    A method may fill those lines as it goes, as a chain does with its decisions.
    """

    def __init__(self, rows: Rows, extras: np.ndarray = _NO_VALUES, line: np.ndarray = _NO_LINES) -> None:
        super().__init__(rows)
        self.extras, self.line = extras, line
