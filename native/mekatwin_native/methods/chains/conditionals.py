"""P(label | row, other labels) from the models of any learner, which is always queried in batches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.answers import Answers
from mekatwin_native.core.gather import gathered
from mekatwin_native.core.learner import Models
from mekatwin_native.core.store import Query
from mekatwin_native.methods.chains.link_cache import INPUTS_A_WORD, TABULATED, LinkCache, spread
from mekatwin_native.methods.votes import BINARY_CLASSES, NOBODY, in_turns

# A block's cache holds about this many numbers, and so do the rows copied for one query.
NUMBERS_AT_ONCE = 1 << 23
_ONE_SLOT = np.zeros(1, np.int64)


@dataclass(eq=False)
class Conditionals:
    """Binary models, of which model `m` reads the labels marked in `reads[m]`."""

    models: Models
    reads: np.ndarray
    learns_from_test_rows: bool
    """True for IBk.

    Scoring a row twice changes nothing further, so only the rows before a row matter to it.
    """

    def blocks(
        self, query: Query, links: slice, most_slots: int, met: np.ndarray | None = None, first_row: int = 0
    ) -> Iterator["CachedBlock"]:
        """The rows from `first_row` on, in blocks, for these models, which a block numbers from 0.

        A link is tabulated if that takes at most `most_slots`, a power of 2. `met` marks for each link the
        rows that Java's model scores, if it learns from them and they are not all.
        """
        reads = self.reads[links]
        n_inputs = reads.sum(axis=1)
        is_tabulated = (n_inputs < most_slots.bit_length()) & (met is None)
        n_slots = np.where(is_tabulated, 1 << n_inputs * is_tabulated, most_slots)
        n_keys, n_words = n_slots * ~is_tabulated, int(n_inputs.max()) // INPUTS_A_WORD + 1
        layout = (
            _starts(n_inputs),
            reads.nonzero()[1].astype(np.uint32),
            _starts(n_slots),
            np.where(is_tabulated, TABULATED, n_keys.cumsum() - n_keys),
        )
        all_slots, all_keys = int(n_slots.sum()), int(n_keys.sum())
        n_blocks = 1 + (query.n_rows - first_row) * (2 * all_slots + n_words * all_keys) // NUMBERS_AT_ONCE
        size = -(-(query.n_rows - first_row) // n_blocks)
        for first in range(first_row, query.n_rows, size):
            n_rows = min(size, query.n_rows - first)
            chances, keys = np.empty((all_slots, n_rows, 2)), np.zeros((all_keys, n_rows, n_words), np.int64)
            yield CachedBlock(
                self, query, links, slice(first, first + n_rows), LinkCache(*layout, chances, keys), met
            )

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(model, BINARY_CLASSES) for model in range(len(self.reads))]


def _starts(sizes: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


@dataclass(eq=False)
class CachedBlock:
    """A block of test rows, numbered from 0, with a cache whose lookup tables are filled."""

    conditionals: Conditionals
    query: Query
    links: slice
    rows: slice
    memory: LinkCache
    met: np.ndarray | None

    def __post_init__(self) -> None:
        self.n_rows = self.rows.stop - self.rows.start
        self._line = np.full(self.conditionals.reads.shape, NOBODY, np.int32)
        self._tabulate()

    def inputs(self, link: int) -> np.ndarray:
        return self.memory.inputs[self.memory.first_input[link] : self.memory.first_input[link + 1]]

    def chances(self, link: int, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """P(0) and P(1) for each of the rows, which ascend and may repeat. `values` is inputs × rows."""
        if self.memory.first_key[link] == TABULATED:
            slots = self.memory.first_slot[link] + (1 << np.arange(len(values))[::-1]) @ values
            return self.memory.chances.reshape(-1, 2).take(slots * self.n_rows + rows, axis=0)
        size = 1 + NUMBERS_AT_ONCE // (1 + len(self.query.rows.values) // self.query.n_rows + len(values))
        turns = (slice(first, first + size) for first in range(0, len(rows), size))
        parts = [self._ask(link, rows[turn] + self.rows.start, values[:, turn]) for turn in turns]
        return np.concatenate([np.empty((0, 2)), *parts])

    def _ask(self, link: int, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        positions: np.ndarray | slice = slice(None)
        if self.conditionals.learns_from_test_rows:
            rows, positions = self._with_earlier_rows(link, rows)
        extras, model = np.zeros((len(values), len(rows))), self.links.start + link
        extras[:, positions] = values
        self._line[model, self.inputs(link)] = np.arange(len(values))
        answers: Answers = self.conditionals.models.distributions(
            self._about(rows, extras), np.array([model])
        )
        chances = np.empty((1, len(rows), 2))
        spread(answers, _ONE_SLOT, chances)
        return chances[0, positions]

    def _with_earlier_rows(self, link: int, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These rows merged with all that the link's model has seen by then, and their new indices."""
        is_added = (
            np.ones(rows[-1] + 1, np.bool_) if self.met is None else self.met[link, : rows[-1] + 1].copy()
        )
        is_added[rows] = False
        (added,) = is_added.nonzero()
        return np.sort(np.append(rows, added)), np.arange(len(rows)) + added.searchsorted(rows)

    def _about(self, rows: np.ndarray, extras: np.ndarray) -> Query:
        """The query for these rows. For all rows, it shares the learner's cached work on the features."""
        chosen = gathered(self.query.rows, rows, None)
        query = self.query.for_models(0, 0) if chosen is self.query.rows else Query(chosen)
        query.extras, query.extra_index = extras, self._line
        return query

    def _tabulate(self) -> None:
        """Fill the lookup tables. All links are queried at once, on one combination of inputs at a time."""
        memory, reads = self.memory, self.conditionals.reads[self.links]
        n_slots = (memory.first_slot[1:] - memory.first_slot[:-1]) * (memory.first_key == TABULATED)
        if not n_slots.any():
            return
        rows = np.arange(0 if self.conditionals.learns_from_test_rows else self.rows.start, self.rows.stop)
        zeros_and_ones = np.zeros((2, len(rows)))
        zeros_and_ones[1] = 1
        query, later_inputs = (
            self._about(rows, zeros_and_ones),
            reads[:, ::-1].cumsum(axis=1)[:, ::-1] - reads,
        )
        for combination in range(n_slots.max()):
            self._line[self.links] = np.where(reads, combination >> later_inputs & 1, NOBODY)
            models = (n_slots > combination).nonzero()[0] + self.links.start
            for turn, answers in in_turns(self.conditionals.models, query, models):
                spread(answers, memory.first_slot[turn - self.links.start] + combination, memory.chances)
