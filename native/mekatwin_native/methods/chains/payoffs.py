"""How well a chain in a given order does on its own training rows, by MEKA's measures."""

from collections.abc import Callable
from functools import reduce
from itertools import accumulate
from operator import or_

import numpy as np

from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import Models, Tasks
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.chains.links import Chains, earlier, link_tasks
from mekatwin_native.methods.deciding import tally
from mekatwin_native.methods.votes import MEKA_DECISION

Order = tuple[int, ...]

# Each payoff is a mean over the rows, or 1 minus that. MEKA maximises even a loss.
PAYOFFS = {
    "exact_match": ("is_wrong", True),
    "zero_one_loss": ("is_wrong", False),
    "hamming_score": ("share_wrong", True),
    "hamming_loss": ("share_wrong", False),
    "jaccard_index": ("overlap", False),
    "jaccard_distance": ("overlap", True),
}
# A call of the learner costs about as much as training chains on this many rows in all.
_ROWS_A_BATCH = 128


class OrderEvaluator:
    """Computes the payoffs of chain orders on one view."""

    def __init__(
        self, fit: Callable[[Store, Tasks], Models], store: Store, view: Views, Y: np.ndarray, payoff: str
    ) -> None:
        self._fit, self._store, self._view, self._Y = fit, store, view, Y
        self._measure, self._is_complement = PAYOFFS[payoff]
        own = view.one(0).rows
        self.rows, self._truth = gathered(store.rows, own, None), np.ascontiguousarray(Y[own].T > 0)
        self.batch_size = max(_ROWS_A_BATCH // max(len(own), 1), 1)
        self._mistakes: dict[tuple[int, int], int] = {}

    def payoffs(self, orders: list[Order]) -> list[float]:
        if not self._truth.size:
            return [0.0] * len(orders)
        sums = (
            self._count_wrong(orders)
            if self._measure == "is_wrong"
            else self._add_up(np.array(orders, np.int64))
        )
        means = sums / self._truth.shape[1]
        return (1 - means if self._is_complement else means).tolist()

    def _add_up(self, chains: np.ndarray) -> np.ndarray:
        tasks = link_tasks(self._view.repeated(len(chains)), self._Y, chains, earlier(chains))
        truth, decided = self._truth, Chains(self._fit(self._store, tasks), chains).totals(self.rows, 1) > 0
        if self._measure == "share_wrong":
            of_rows = (truth != decided).sum(axis=1) / len(truth)
        else:
            either = (truth | decided).sum(axis=1)
            of_rows = np.where(either, (truth & decided).sum(axis=1) / np.maximum(either, 1), 1.0)
        return of_rows.cumsum(axis=1)[:, -1]  # In order, as payoffs often nearly tie.

    def _count_wrong(self, orders: list[Order]) -> np.ndarray:
        """Count each order's wrong rows. A chain is right exactly if each link is, given the true labels.

        So each link is evaluated once, though many orders have it. Its key is its label and the bitset of the
        labels before it, and its mistakes are a bitset of rows.
        """
        chains = [
            list(zip(it, accumulate((1 << label for label in it), initial=0), strict=False)) for it in orders
        ]
        if new := list({link: None for chain in chains for link in chain if link not in self._mistakes}):
            self._mistakes.update(zip(new, self._try_out(new), strict=True))
        return np.array([reduce(or_, map(self._mistakes.__getitem__, it)).bit_count() for it in chains])

    def _try_out(self, links: list[tuple[int, int]]) -> list[int]:
        n_labels, numbers = len(self._truth), np.arange(len(links))
        labels = np.array([[label for label, _ in links]], np.int64)
        packed = np.frombuffer(
            b"".join(bits.to_bytes(n_labels // 8 + 1, "little") for _, bits in links), np.uint8
        )
        shown = np.unpackbits(packed.reshape(len(links), -1), axis=1, count=n_labels, bitorder="little") > 0
        models = self._fit(self._store, link_tasks(self._view, self._Y, labels, shown))
        line = np.arange(n_labels, dtype=np.int32)[np.newaxis].repeat(len(links), axis=0)
        query = Query(self.rows, self._truth.astype(np.float64), line)
        decided = np.zeros((len(links), query.n_rows))
        tally(models, query, numbers, (MEKA_DECISION, numbers, decided))
        return [int.from_bytes(it.tobytes()) for it in np.packbits(decided != self._truth[labels[0]], axis=1)]
