"""Trees, or groups of them that vote, as the models of a batch."""

import numpy as np

from mekatwin_native.core.answers import Answers
from mekatwin_native.core.columns import Inputs, take_columns
from mekatwin_native.core.learner import Models
from mekatwin_native.core.store import Query
from mekatwin_native.learners.answering import room_for_answers, trimmed
from mekatwin_native.learners.trees.compact import CompactForest
from mekatwin_native.learners.trees.sieve import sieve


class TreeGroups(Models):
    """Each model is `group` consecutive trees. With `averages`, their sum is normalised, as by `Bagging`."""

    def __init__(
        self, forest: CompactForest, n_features: int, n_classes: np.ndarray, group: int, averages: bool
    ) -> None:
        self.forest, self.n_features, self.n_classes = forest, n_features, n_classes
        self.group, self.averages = group, averages

    def distributions(self, query: Query, models: np.ndarray) -> Answers:
        features = query.shared(
            TreeGroups, lambda: take_columns(query.rows, np.arange(self.n_features, dtype=np.int64))
        )
        answers = room_for_answers(self.n_classes[models], query.n_rows, max(query.n_rows, self.group + 1))
        inputs = Inputs(features, query.extras, query.extra_index)
        sieve(self.forest, self.group, self.averages, self.n_classes, models, inputs, answers)
        return trimmed(answers)

    def classes_a_row(self, query: Query, models: np.ndarray) -> int:
        return int(self.n_classes[models].max())

    def extras_read(self, shown: np.ndarray) -> np.ndarray:
        read, columns = np.zeros(shown.shape, np.bool_), self.forest.nodes["column"]
        (nodes,) = (columns >= self.n_features).nonzero()
        trees = self.forest.root.searchsorted(nodes, side="right") - 1
        read[trees // self.group, columns[nodes] - self.n_features] = True
        return read
