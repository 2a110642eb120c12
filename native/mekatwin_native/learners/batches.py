"""Facts about a batch of tasks that trees and ensembles need."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from mekatwin_native.core.learner import Models, Tasks
from mekatwin_native.core.memory import require_memory
from mekatwin_native.core.store import Query
from mekatwin_native.core.threads import Pieces
from mekatwin_native.core.views import Views

# Tasks are trained together until their samples have this many rows in all, which bounds the memory.
_ROWS_AT_ONCE = 1 << 21
_BYTES_A_PIECE = 100 * 10**6


def sizes_of(views: Views) -> np.ndarray:
    """Each view's number of rows."""
    return views.samples.start[views.sample + 1] - views.samples.start[views.sample]


def sees_no_column(views: Views, width: int) -> np.ndarray:
    """Whether each view has no column at all. Weka's trees and its boosting then fall back on ZeroR."""
    is_blind = (
        views.features.sum(axis=1)[views.sample] == 0
        if len(views.features)
        else np.full(views.size, not width)
    )
    return is_blind & ~views.shown.any(axis=1) if len(views.shown) else is_blind


def fit_in_pieces(fit: Callable[[Tasks], Models], tasks: Tasks, n_copies: int = 1) -> Models:
    """Call `fit` on chunks of the tasks, for a learner that makes `n_copies` of each task's sample."""
    piece = np.cumsum(sizes_of(tasks.views) + len(tasks.views.extras.n_values)) * n_copies // _ROWS_AT_ONCE
    bounds = np.concatenate([[0], np.flatnonzero(np.diff(piece)) + 1, [len(piece)]])
    if len(bounds) == 2:
        return fit(tasks)
    pieces = []
    for first, end in pairwise(bounds):
        # How large trees will grow cannot be foreseen. This stops a fit before the system kills it.
        purpose = f"Training more than the first {first:,} of {tasks.views.size:,} models"
        require_memory(_BYTES_A_PIECE, purpose, "Use fewer rows, labels or members.")
        pieces.append(fit(tasks.piece(first, end)))
    return Pieces(pieces, bounds)


def for_members(query: Query, owners: np.ndarray) -> Query:
    """The query for models that each stand in for one of the `owners`."""
    own = query.for_models(0, 0)
    own.extra_index = query.extra_index[owners] if len(query.extra_index) else query.extra_index
    return own
