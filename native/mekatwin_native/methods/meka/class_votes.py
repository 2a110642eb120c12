"""Scores that count the models whose class holds a label, as MEKA's methods on labelsets and pairs have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mekatwin_native.core.learner import Models
from mekatwin_native.core.method import Scorers
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query
from mekatwin_native.methods.labelset_votes import add_labelsets
from mekatwin_native.methods.labelsets import Powersets
from mekatwin_native.methods.powerset_models import lines_in_groups
from mekatwin_native.methods.votes import turns


class Voters(NamedTuple):
    """A batch of models, view after view, and as many for each."""

    models: Models
    powersets: Powersets


@dataclass
class ClassVotes(Scorers):
    batches: list[Voters]
    n_views: int
    n_labels: int
    class_names: Callable[[Powersets, int], list[str]] = Powersets.label_lists

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        query = Query(rows)
        votes = np.zeros((self.n_views // group * self.n_labels, query.n_rows))
        for models, (labels, first_class, labelsets) in self.batches:
            lines = lines_in_groups(labels, self.n_labels, len(labels) // self.n_views * group)
            placed, numbers = Powersets(lines, first_class, labelsets), np.arange(len(labels))
            for turn in turns(query, numbers):
                add_labelsets(models.classify(query, turn), turn, placed, votes)
        return votes.reshape(-1, self.n_labels, query.n_rows)

    def format_trees(self) -> list[str]:
        return [
            models.format_tree(model, self.class_names(powersets, model))
            for models, powersets in self.batches
            for model in range(len(powersets.labels))
        ]
