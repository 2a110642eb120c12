"""A batch of label powersets, each on some labels of some rows. MEKA's and Mulan's methods share it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mekatwin_native.core.answers import Answers, as_matrix
from mekatwin_native.core.learner import ClassColumn, Models, Tasks
from mekatwin_native.core.method import Outputs, Scorers
from mekatwin_native.core.nan_scores import watched
from mekatwin_native.core.pieces import query_in_pieces
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views
from mekatwin_native.java.random import generators
from mekatwin_native.methods.deciding import one_class_a_row
from mekatwin_native.methods.labelset_votes import MARGINAL, NOT_WANTED, Rule, add_outputs
from mekatwin_native.methods.labelsets import NO_LABEL, Powersets
from mekatwin_native.methods.votes import NOBODY, turns


class Problems(NamedTuple):
    """Model `m` learns `classes[m]` from view `m`. The store may have copies of rows."""

    store: Store
    views: Views
    classes: np.ndarray
    powersets: Powersets

    def tasks(self, class_column: ClassColumn, *, only_classify: bool = False) -> Tasks:
        target, n_classes = np.arange(self.views.size), self.powersets.n_classes
        return Tasks(self.views, self.classes, target, n_classes, only_classify, class_column)


def every_label(n_labels: int, n_models: int) -> np.ndarray:
    return np.arange(n_labels, dtype=np.int64)[np.newaxis].repeat(n_models, axis=0)


def lines_in_groups(labels: np.ndarray, n_labels: int, n_each: int) -> np.ndarray:
    """The index in the totals of each model's labels. Each `n_each` consecutive models share theirs."""
    if n_each == len(labels):
        return labels
    first_line = np.arange(len(labels)) // n_each * n_labels
    return np.where(labels == NO_LABEL, NO_LABEL, labels + first_line[:, np.newaxis])


class Parts:
    """A method as it was trained on each of several parts of the labels."""

    def add(
        self, rows: Rows, lines: np.ndarray, gates: np.ndarray, scores: np.ndarray, decisions: np.ndarray
    ) -> None:
        """Add the outputs of each part `p` in turn to the totals at `lines[p]`, as `add_outputs` does."""
        raise NotImplementedError

    def format_trees(self) -> list[str]:
        raise NotImplementedError


@dataclass
class PowersetParts(Parts):
    """Each model breaks its ties by its own seed."""

    models: Models
    powersets: Powersets
    rule: Rule
    seeds: np.ndarray

    def add(
        self, rows: Rows, lines: np.ndarray, gates: np.ndarray, scores: np.ndarray, decisions: np.ndarray
    ) -> None:
        placed, rule, streams = Powersets(lines, *self.powersets[1:]), self.rule, generators(self.seeds)
        for turn, first_row, query in self._pieces(Query(rows)):
            answers = watched(self.models.distributions(query, turn))
            common = turn, placed, rule, streams, first_row, gates
            if not self.models.has_own_rule() or (rule.scoring == MARGINAL and rule.by_scores):
                add_outputs(answers, *common, scores, decisions)
            elif rule.scoring != MARGINAL:
                add_outputs(self._chosen(query, turn, answers), *common, scores, decisions)
            else:  # The scores come from all classes. Their pass reads the gates, and must add no decision.
                add_outputs(self._chosen(query, turn, answers), *common, NOT_WANTED, decisions)
                add_outputs(answers, *common, scores, decisions.copy())

    def _pieces(self, query: Query) -> Iterator[tuple[np.ndarray, int, Query]]:
        """Yield a chunk of the models, the index of a piece's first row, and that piece of the query."""
        for turn in turns(query, np.arange(len(self.seeds))):
            for some, rows, piece in query_in_pieces(
                query, len(turn), self.models.classes_a_row(query, turn)
            ):
                yield turn[some], rows.start, piece

    def _chosen(self, query: Query, turn: np.ndarray, answers: Answers) -> Answers:
        """The answers, cut down to the class that each model itself decides on."""
        classes, rows = self.models.classify(query, turn), np.arange(query.n_rows)
        counts = self.powersets.n_classes[turn]
        chances = [
            as_matrix(answers, position, count)[rows, classes[position]]
            for position, count in enumerate(counts)
        ]
        return one_class_a_row(classes, np.array(chances))

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(it, self.powersets.bit_strings(it)) for it in range(len(self.seeds))]


@dataclass
class WholePowersets(Scorers):
    """Each view has one model, of every label."""

    parts: PowersetParts

    def _added(self, rows: Rows, group: int, *, with_decisions: bool) -> tuple[np.ndarray, np.ndarray]:
        labels = self.parts.powersets.labels
        scores = np.zeros((labels.size // group, count_rows(rows)))
        decisions = np.zeros(scores.shape) if with_decisions else NOT_WANTED
        lines = lines_in_groups(labels, labels.shape[1], group)
        self.parts.add(rows, lines, np.full(len(labels), NOBODY), scores, decisions)
        return scores.reshape(len(labels) // group, labels.shape[1], -1), decisions

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return self._added(rows, group, with_decisions=False)[0]

    def outputs(self, rows: Rows) -> Outputs:
        scores, decisions = self._added(rows, 1, with_decisions=True)
        return Outputs(scores, decisions.reshape(scores.shape) > 0)

    def format_trees(self) -> list[str]:
        return self.parts.format_trees()
