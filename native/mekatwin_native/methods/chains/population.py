"""PMCC's search for good orders of a chain: swap two labels, and keep that if it beats the worst kept."""

from collections.abc import Sequence

import numpy as np

from mekatwin_native.java.leaps import double_at, leap, leaps
from mekatwin_native.java.random import draws
from mekatwin_native.methods.chains.payoffs import Order, OrderEvaluator
from mekatwin_native.weka.sorting import weka_sort

Swap = tuple[int, int]


def swapped(order: Sequence[int], swap: Swap) -> Order:
    changed = list(order)
    changed[swap[0]], changed[swap[1]] = order[swap[1]], order[swap[0]]
    return tuple(changed)


def even_swaps(stream: np.ndarray, n_labels: int, count: int) -> list[Swap]:
    """Pairs of different positions (`meka.core.A.swap`)."""
    if n_labels == 1:
        return [(0, 0)] * count
    pairs = ((draws(stream, n_labels, 1).item(), draws(stream, n_labels - 1, 1).item()) for _ in range(count))
    return [(one, n_labels - 1 if one == other else other) for one, other in pairs]


def cooling_swaps(stream: np.ndarray, n_labels: int, count: int, rate: float) -> list[Swap]:
    """Pairs in which the early positions grow rarer from step to step (`PMCC.pi`)."""
    states = leap(stream[0], *leaps(1, 2 * count + 1))
    stream[0], swaps = states[-1], []
    for step, pair in enumerate(double_at(states[:-1]).reshape(count, 2)):
        chances, positions = (1 / n_labels) ** (rate * step / np.arange(1, n_labels + 1)), []
        for draw in pair:
            chances /= chances.cumsum()[-1] or 1
            positions.append(int(chances.cumsum()[:-1].searchsorted(draw)))
            chances[positions[-1]] = 0
        swaps.append((positions[0], positions[1]))
    return swaps


def evolve(
    order: Order, swaps: list[Swap], size: int, evaluator: OrderEvaluator
) -> tuple[list[Order], np.ndarray]:
    """The kept orders that have a payoff, with their payoffs; or the first order if none has.

    Each step depends on the last one's verdict. To train in batches, it speculates that orders are kept until
    the population is full, and then refused.
    """
    known: dict[Order, float] = {}

    def learn(orders: list[Order]) -> None:
        new = [it for it in dict.fromkeys(orders) if it not in known]
        known.update(zip(new, evaluator.payoffs(new), strict=True))

    learn([order, *_guessed(order, swaps[: min(size, evaluator.batch_size) - 1], size)])
    kept, payoffs = [order] * size, np.zeros(size)
    payoffs[0], was_kept = known[order], known[order] > 0
    for step, swap in enumerate(swaps):
        if (proposal := swapped(order, swap)) not in known:
            n_free = int((payoffs == 0).sum()) if was_kept else 0
            learn(_guessed(order, swaps[step : step + evaluator.batch_size], n_free))
        ascending = np.arange(size, dtype=np.uint32)
        weka_sort(payoffs, ascending)
        was_kept = bool(known[proposal] > payoffs[ascending[0]])
        if was_kept:
            order = kept[ascending[0]] = proposal
            payoffs[ascending[0]] = known[proposal]
    (paying,) = payoffs.nonzero()
    return ([kept[it] for it in paying], payoffs[paying]) if len(paying) else (kept[:1], np.ones(1))


def _guessed(order: Order, swaps: list[Swap], n_kept: int) -> list[Order]:
    """The proposals of these steps, if just the first `n_kept` are kept."""
    proposals = []
    for step, swap in enumerate(swaps):
        proposals.append(swapped(order, swap))
        order = proposals[-1] if step < n_kept else order
    return proposals
