"""The likeliest labelset of a chain, without trying them all.

A labelset is an integer, with label 0 as its lowest bit. A prefix that is less likely than the chain's own
decisions cannot win, and at most 1 / p prefixes have a probability of p.
"""

from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.method import Scorers, in_groups
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query
from mekatwin_native.methods.chains.conditionals import CachedBlock, Conditionals
from mekatwin_native.methods.chains.walks import SLACK

_MOST_SLOTS = 16
_BEGINNINGS_AT_ONCE = 1 << 18


@dataclass(eq=False)
class LikeliestLabelsets(Scorers):
    """A chain for each view. A label's score is its probability, given the earlier labels of the winner."""

    conditionals: Conditionals
    chains: np.ndarray

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        query, n_labels = Query(rows), self.chains.shape[1]
        scores = np.ones((*self.chains.shape, query.n_rows))  # As in Java, if no labelset has a chance.
        for view, chain in enumerate(self.chains.tolist()):
            links = slice(view * n_labels, (view + 1) * n_labels)
            for block in self.conditionals.blocks(query, links, _MOST_SLOTS):
                bar = _greedy_likelihoods(block, chain) * (1 - SLACK)
                turn = (1 / np.fmax(bar, 2.0**-n_labels)).cumsum() // _BEGINNINGS_AT_ONCE
                for own in np.split(np.arange(block.n_rows), np.flatnonzero(np.diff(turn)) + 1):
                    _score_winners(
                        block, chain, *_finalists(block, chain, own, bar), scores[view, :, block.rows]
                    )
        return in_groups(scores, group)

    def format_trees(self) -> list[str]:
        return self.conditionals.format_trees()


def _chances(block: CachedBlock, link: int, rows: np.ndarray, labelsets: np.ndarray) -> np.ndarray:
    return block.chances(link, rows, labelsets >> block.inputs(link)[:, np.newaxis] & 1)


def _greedy_likelihoods(block: CachedBlock, chain: list[int]) -> np.ndarray:
    rows, labelsets, likelihoods = (
        np.arange(block.n_rows),
        np.zeros(block.n_rows, np.int64),
        np.ones(block.n_rows),
    )
    for link, label in enumerate(chain):
        no, yes = _chances(block, link, rows, labelsets).T
        labelsets += (yes > no) * (1 << label)
        likelihoods *= np.maximum(no, yes)
    return likelihoods


def _finalists(
    block: CachedBlock, chain: list[int], rows: np.ndarray, bar: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The labelsets that are the likeliest of their row but for rounding, and their rows."""
    labelsets, likelihoods = np.zeros(len(rows), np.int64), np.ones(len(rows))
    for link, label in enumerate(chain):
        longer = _chances(block, link, rows, labelsets).reshape(-1) * likelihoods.repeat(2)
        (kept,) = (longer > bar[rows].repeat(2)).nonzero()
        shorter = kept >> 1
        rows, labelsets, likelihoods = rows[shorter], labelsets[shorter] | (kept & 1) << label, longer[kept]
    (kept,) = (likelihoods >= _highest_of_row(rows, likelihoods) * (1 - SLACK)).nonzero()
    return rows[kept], labelsets[kept]


def _score_winners(
    block: CachedBlock, chain: list[int], rows: np.ndarray, labelsets: np.ndarray, into: np.ndarray
) -> None:
    """`PCC` multiplies in the order of the columns, and of equals keeps the first that it counts."""
    factors, each = np.empty((len(chain), len(rows))), 2 * np.arange(len(rows))
    for link, label in enumerate(chain):
        factors[label] = _chances(block, link, rows, labelsets).take(each + (labelsets >> label & 1))
    likelihoods = factors.cumprod(axis=0)[-1]
    merit = np.where(likelihoods == _highest_of_row(rows, likelihoods), -labelsets, -np.inf)
    (won,) = (merit == _highest_of_row(rows, merit)).nonzero()
    has_label = labelsets[won] >> np.arange(len(chain))[:, np.newaxis] & 1
    into[:, rows[won]] = np.where(has_label, factors[:, won], np.abs(factors[:, won] - 1))


def _highest_of_row(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    highest = np.full(rows.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, rows, values)
    return highest[rows]
