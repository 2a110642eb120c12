"""Scores from sampled labelsets: the likeliest that a chain draws, or the mean of a network's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mekatwin_native.core.method import Scorers, in_groups
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query
from mekatwin_native.java.leaps import after, double_at, leap, leaps
from mekatwin_native.methods.chains.conditionals import CachedBlock, Conditionals
from mekatwin_native.methods.chains.cycles import mark_lasting
from mekatwin_native.methods.chains.walks import (
    ARRIVED,
    Candidates,
    Population,
    Sweeps,
    Walkers,
    resample_labels,
    sample_chains,
)

NO_PICKS = np.empty(0)
_NO_COUNTS = np.empty((0, 0), np.int64)


def _most_slots(n_sweeps: int) -> int:
    """A link's cache size. A table pays up to about one entry for each sweep, within a bound on memory."""
    return min(max(1 << n_sweeps.bit_length(), 16), 256)


def _row_streams(stream: int, n_doubles: int, n_rows: int) -> np.ndarray:
    """Each row's first random state, if each row draws `n_doubles`."""
    return leap(stream, *leaps(n_doubles, n_rows))


def _walk(
    walk: Callable[..., None], block: CachedBlock, labels: np.ndarray, streams: np.ndarray, *plan: Any
) -> None:
    """Sample every row to its end. Cache misses are served link by link, as rows reach them."""
    sweep, position, awaited, slot = np.zeros((4, block.n_rows), np.int64)
    walkers, link = Walkers(labels, streams.copy(), sweep, position, awaited, slot), ARRIVED
    walk(block.memory, walkers, np.arange(block.n_rows), *plan)
    while (last := awaited.max()) != ARRIVED:
        link = awaited[awaited > (link if link < last else ARRIVED)].min()
        rows = np.flatnonzero(awaited == link)
        values = labels[rows].T[block.inputs(link)]
        block.memory.chances[slot[rows], rows] = block.chances(link, rows, values)
        walk(block.memory, walkers, rows, *plan)


class Sampler(NamedTuple):
    """One view's chains."""

    chains: Population
    stream: int
    """The random state that training left."""
    n_samples: int
    scored: Rows | None = None
    """Rows that its models scored in training, if they learn from such."""


def orders_of(samplers: list[Sampler]) -> np.ndarray:
    return np.concatenate([sampler.chains.orders for sampler in samplers])


@dataclass(eq=False)
class LikeliestSamples(Scorers):
    """The scores are a labelset: a chain's decisions, unless a sample is likelier."""

    conditionals: Conditionals
    samplers: list[Sampler]

    @property
    def chains(self) -> np.ndarray:
        return orders_of(self.samplers)

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        query, first = Query(rows), 0
        scores = np.empty((len(self.samplers), self.conditionals.reads.shape[1], query.n_rows))
        for sampler, into in zip(self.samplers, scores, strict=True):
            self._sample(query, slice(first, first + sampler.chains.orders.size), sampler, into)
            first += sampler.chains.orders.size
        return in_groups(scores, group)

    def _sample(self, query: Query, links: slice, sampler: Sampler, into: np.ndarray) -> None:
        n_draws = len(into) + bool(len(sampler.chains.limits))
        sweeps = Sweeps(sampler.n_samples, *leaps(1, n_draws + 1))
        streams = _row_streams(sampler.stream, n_draws * sweeps.size, query.n_rows)
        met, n_before = None, 0
        if sampler.scored is not None:
            query, n_before = Query(_stacked(sampler.scored, query.rows)), count_rows(sampler.scored)
            met = _rows_met(sampler, streams, n_before).repeat(len(into), axis=0)
        for block in self.conditionals.blocks(query, links, _most_slots(sweeps.size), met, n_before):
            own, shape = (
                slice(block.rows.start - n_before, block.rows.stop - n_before),
                (block.n_rows, len(into)),
            )
            found = Candidates(
                np.empty(shape, np.uint8), np.zeros(shape[0]), np.zeros(shape), np.empty(shape[0])
            )
            _walk(
                sample_chains, block, np.zeros(shape, np.uint8), streams[own], sampler.chains, sweeps, found
            )
            into[:, own] = found.labels.T

    def format_trees(self) -> list[str]:
        return self.conditionals.format_trees()


def _rows_met(sampler: Sampler, streams: np.ndarray, n_before: int) -> np.ndarray:
    """For each chain, a mask of the rows that it scores: those of training, and test rows that pick it."""
    orders, best, limits = sampler.chains
    met, rows = np.zeros((len(orders), n_before + len(streams)), np.bool_), n_before + np.arange(len(streams))
    met[:, :n_before] = met[best] = True
    for _ in range(sampler.n_samples):
        met[limits[:-1].searchsorted(double_at(streams)), rows] = True
        streams = after(streams, orders.shape[1] + 1)
    return met


def _stacked(upper: Rows, lower: Rows) -> Rows:
    dense, columns = upper.dense and lower.dense, [np.empty(0, np.int32)]
    for rows in () if dense else (upper, lower):
        every = np.arange(rows.width, dtype=np.int32)
        columns.append(np.tile(every, count_rows(rows)) if rows.dense else rows.columns)
    start = np.append(upper.start[:-1], lower.start + upper.start[-1])
    return Rows(start, np.concatenate(columns), np.append(upper.values, lower.values), upper.width, dense)


@dataclass(eq=False)
class GibbsMeans(Scorers):
    """Each view has a model for each label, in their order. All labels start as 0."""

    conditionals: Conditionals
    streams: list[int]
    n_sweeps: int
    n_collected: int
    spoils_the_row: bool
    """`CDN` leaves its last sample in the test row, whose last label it turns into a feature. So each
    further member of an ensemble starts from that sample, and scores one label fewer."""

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        query, n_labels = Query(rows), self.conditionals.reads.shape[1]
        scores = np.zeros((len(self.streams), n_labels, query.n_rows))
        for view, stream in enumerate(self.streams):
            n_lost = view % group if self.spoils_the_row else 0
            if not n_lost:
                labels = np.zeros((query.n_rows, n_labels), np.uint8)
            if (n_left := n_labels - n_lost) > 0:
                counts = self._count(query, slice(view * n_labels, view * n_labels + n_left), stream, labels)
                scores[view, :n_left] = counts.T[:n_left] / self.n_collected
        return in_groups(scores, group)

    def _count(self, query: Query, links: slice, stream: int, labels: np.ndarray) -> np.ndarray:
        n_links, counts = links.stop - links.start, np.zeros(labels.shape, np.int64)
        counted, to_draws = first_counted(self.n_sweeps, self.n_collected), leaps(1, n_links + 1)
        streams = _row_streams(stream, n_links * self.n_sweeps, query.n_rows)
        for block in self.conditionals.blocks(query, links, _most_slots(self.n_sweeps)):
            every, lasting = np.ones((2, *labels[block.rows].shape), np.bool_)
            awake = max(counted - mark_lasting(block.memory, lasting), 0)
            stages = (lasting, 0, awake), (every, awake, counted), (every, counted, self.n_sweeps)
            for drawn, first, end in stages:
                if first < end:
                    starts, into = after(streams[block.rows], first * n_links), counts[block.rows]
                    plan = drawn, Sweeps(end - first, *to_draws), into if first == counted else _NO_COUNTS
                    _walk(resample_labels, block, labels[block.rows], starts, *plan)
        return counts

    def format_trees(self) -> list[str]:
        return self.conditionals.format_trees()


def first_counted(n_sweeps: int, n_collected: int) -> int:
    """`CDN` and `CDT` count one sweep fewer than they divide by, so a certain label scores 0.99."""
    return max(n_sweeps - n_collected + 1, 0)
