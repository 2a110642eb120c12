"""Training a batch of models in several threads.

Compiled functions release the GIL, so they run in parallel.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from mekatwin_native.core.answers import Answers, joined_answers
from mekatwin_native.core.learner import Learner, Models, Tasks
from mekatwin_native.core.store import Query, Store

# Models differ in cost, so a thread that is done early takes another piece.
_PIECES_A_THREAD = 4


def fit_in_threads(learner: Learner, store: Store, tasks: Tasks, n_threads: int) -> Models:
    """The models of `learner.fit_many`, to the bit."""
    n_pieces = min(_PIECES_A_THREAD * n_threads, tasks.views.size)
    if n_threads == 1 or n_pieces == 1:
        return learner.fit_many(store, tasks)
    bounds = np.arange(n_pieces + 1) * tasks.views.size // n_pieces
    pieces = [tasks.piece(first, end) for first, end in pairwise(bounds.tolist())]
    with store.locked(), ThreadPoolExecutor(n_threads) as threads:
        return Pieces(list(threads.map(partial(learner.fit_many, store), pieces)), bounds)


@dataclass(eq=False)
class Pieces(Models):
    """Piece `p` has the models from `bounds[p]` to `bounds[p + 1]`."""

    pieces: list[Models]
    bounds: np.ndarray

    def _runs(self, query: Query, models: np.ndarray) -> Iterator[tuple[Models, Query, np.ndarray]]:
        """Yield each run of models that lie in one piece, with their indices within that piece."""
        piece = self.bounds.searchsorted(models, side="right") - 1
        for first, end in pairwise([0, *(np.flatnonzero(np.diff(piece)) + 1), len(models)]):
            low, high = self.bounds[piece[first] : piece[first] + 2]
            yield self.pieces[piece[first]], query.for_models(low, high), models[first:end] - low

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        return joined_answers(
            [piece.distributions(own, run) for piece, own, run in self._runs(query, models)]
        )

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        return max(piece.classes_a_row(own, run) for piece, own, run in self._runs(query, models))

    def classify(self, query: Query, models: np.ndarray) -> np.ndarray:
        return np.concatenate([piece.classify(own, run) for piece, own, run in self._runs(query, models)])

    def has_own_rule(self) -> bool:
        return self.pieces[0].has_own_rule()

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        parts = zip(self.pieces, np.split(shown, self.bounds[1:-1]), strict=True)
        return np.concatenate([piece.extras_read(own) for piece, own in parts])

    def format_tree(self, model: int, class_names: Sequence[str]) -> str:
        piece = self.bounds.searchsorted(model, side="right") - 1
        return self.pieces[piece].format_tree(model - self.bounds[piece], class_names)
