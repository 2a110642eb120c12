"""Sampling labelsets, link by link. A pass over all links is a sweep.

Java takes the test rows in turn, with one random stream. But each link draws one double whatever it decides,
so every draw's position in the stream is known, and rows can be sampled independently. Each runs until a
link's prediction is not in the cache, and then waits, so that the learner is queried for many rows at once.
"""

from typing import NamedTuple

import numpy as np

from mekatwin_native.compiling import inner_step, kernel, signed
from mekatwin_native.java.leaps import double_at, leap
from mekatwin_native.methods.chains.link_cache import LinkCache, find

ARRIVED = -1
# Far more than rounding can move a product of probabilities, in whichever order they are taken.
SLACK = 1e-6
# Below this a product may have lost digits.
_SMALLEST_EXACT = 1e-290


class Walkers(NamedTuple):
    """The sampling state of each row of a block."""

    labels: np.ndarray
    """Rows × labels, of uint8."""
    stream: np.ndarray
    """The random state at the start of its sweep."""
    sweep: np.ndarray
    place: np.ndarray
    awaited: np.ndarray
    """The link whose prediction it waits for, or `ARRIVED` once it is done."""
    slot: np.ndarray
    """The cache slot for that prediction."""


class Sweeps(NamedTuple):
    size: int
    factors: np.ndarray
    terms: np.ndarray
    """The `leaps` from the start of a sweep to each of its draws, and last to the next sweep."""


class Population(NamedTuple):
    """Chain `c` has the order `orders[c]`. Links are numbered consecutively across the chains."""

    orders: np.ndarray
    best: int
    """The chain whose decisions are the first candidate."""
    limits: np.ndarray
    """The cumulative probabilities with which a sweep picks each chain. If it is empty, no chain is drawn."""


class Candidates(NamedTuple):
    """For each row, its likeliest labelset so far, and the label probabilities of the current sweep."""

    labels: np.ndarray
    likelihood: np.ndarray
    factors: np.ndarray
    product: np.ndarray


@kernel
def resample_labels(
    memory: LinkCache,
    walkers: Walkers,
    rows: np.ndarray,
    drawn: np.ndarray,
    sweeps: Sweeps,
    counts: np.ndarray,
) -> None:
    """Gibbs sampling of the labels that `drawn` marks for a row.

    `counts` adds them up, unless it is empty.
    """
    links = np.empty(len(memory.first_key), np.uint32)
    for row in rows:
        labels, stream, sweep = walkers.labels[row], walkers.stream[row], walkers.sweep[row]
        position, slot, n_links = walkers.place[row], signed(0), 0
        for label in range(len(links)):
            links[n_links] = label
            n_links += drawn[row, label]
        while sweep < sweeps.size:
            may_move = position > 0
            while position < n_links:
                link = links[np.uint64(position)]
                slot = find(memory, link, row, labels)
                if slot < 0:
                    break
                no = memory.chances[np.uint64(slot), np.uint64(row), 0]
                value = no < double_at(leap(stream, sweeps.factors[link], sweeps.terms[link]))
                may_move |= (value != labels[link]) | ((no > 0) & (no < 1))
                labels[link], position = value, position + 1
            if slot < 0:
                break
            # A sweep in which every label was certain to stay stands for all that follow. Only a draw of
            # exactly 0, one of the stream's 2 ** 48, would make Java move a label that is certain to be 1.
            n_alike = 1 if may_move else sweeps.size - sweep
            for label in range(len(labels) if len(counts) else 0):
                counts[row, label] += n_alike * labels[label]
            stream, sweep, position = leap(stream, sweeps.factors[-1], sweeps.terms[-1]), sweep + n_alike, 0
        _stop(walkers, row, stream, sweep, position, links[position] if slot < 0 else ARRIVED, slot)


@kernel
def sample_chains(
    memory: LinkCache,
    walkers: Walkers,
    rows: np.ndarray,
    chains: Population,
    sweeps: Sweeps,
    found: Candidates,
) -> None:
    """Sweep 0 decides each label, and the others draw it. A sweep ends once it cannot be the likeliest."""
    n_labels, n_picks = chains.orders.shape[1], min(len(chains.limits), 1)
    for row in rows:
        labels, stream, sweep = walkers.labels[row], walkers.stream[row], walkers.sweep[row]
        position, link, slot, factors = walkers.place[row], signed(0), signed(0), found.factors[row]
        while sweep <= sweeps.size:
            chain = _picked(chains.limits, double_at(stream)) if sweep and n_picks else chains.best
            product, best = found.product[row] if position else 1.0, found.likelihood[row]
            bar = best * (1 - SLACK) if best > _SMALLEST_EXACT else -np.inf
            while position < n_labels and not product < bar:
                link, label = chain * n_labels + position, chains.orders[chain, position]
                slot = find(memory, link, row, labels)
                if slot < 0:
                    break
                no, yes = memory.chances[slot, row, 0], memory.chances[slot, row, 1]
                draw = double_at(
                    leap(stream, sweeps.factors[n_picks + position], sweeps.terms[n_picks + position])
                )
                labels[label] = no < draw if sweep else yes > no
                factors[label] = yes if labels[label] else no
                product, position = product * factors[label], position + 1
            found.product[row] = product
            if slot < 0:
                break
            if position == n_labels:
                _keep_if_likelier(found, row, labels, sweep == 0)
            if sweep:
                stream = leap(stream, sweeps.factors[-1], sweeps.terms[-1])
            # One chain's labelsets share a probability of 1, so one that has over half of it has won.
            has_won = not n_picks and found.likelihood[row] > 0.5 + SLACK
            sweep, position = sweeps.size + 1 if has_won else sweep + 1, 0
        _stop(walkers, row, stream, sweep, position, link if slot < 0 else ARRIVED, slot)


@inner_step
def _picked(limits: np.ndarray, draw: float) -> int:
    chain = 0
    while chain < len(limits) - 1 and limits[chain] < draw:
        chain += 1
    return chain


@inner_step
def _keep_if_likelier(found: Candidates, row: int, labels: np.ndarray, is_first: bool) -> None:
    """MEKA multiplies in the order of the columns, not of the chain, and a last bit can decide."""
    likelihood = 1.0
    for label in range(len(labels)):
        likelihood *= found.factors[row, label]
    if is_first or likelihood > found.likelihood[row]:
        found.likelihood[row] = likelihood
        for label in range(len(labels)):
            found.labels[row, label] = labels[label]


@inner_step
def _stop(walkers: Walkers, row: int, stream: int, sweep: int, position: int, link: int, slot: int) -> None:
    walkers.stream[row], walkers.sweep[row], walkers.place[row] = stream, sweep, position
    walkers.awaited[row], walkers.slot[row] = link, ~slot
