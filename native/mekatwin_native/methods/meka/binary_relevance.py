"""Binary relevance: the labels one by one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mekatwin_native.core.declaration import ON_A_CLASSIFIER, WEKA_J48, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import LAST_COLUMN, LEADING_COLUMN, Models, binary_tasks
from mekatwin_native.core.method import Outputs, Scorers, WeightedMethod
from mekatwin_native.core.parameters import one_of
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.deciding import tally
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented
from mekatwin_native.methods.votes import BINARY_CLASSES, MULAN_DECISION, PROBABILITY

_LABEL_PLACES = {"first": LEADING_COLUMN, "last": LAST_COLUMN}


@Declaration(
    "meka.classifiers.multilabel.BR", base=WEKA_J48, missing_labels="kept", model_parts=("Relevances",)
)
@Declaration(
    "mulan.classifier.transformation.BinaryRelevance",
    defaults={"label_place": "last"},
    constructors=ON_A_CLASSIFIER,
    base=WEKA_J48,
    missing_labels="kept",
    examples=("{learner}",),
)
@with_learner_documented
@estimator
class BinaryRelevance(BatchTransformation, WeightedMethod):
    """A model for each label, whose probability is the score: `meka.classifiers.multilabel.BR`.

    Parameters
    ----------
    {estimator}
    label_place : {"first", "last"}, default "first"
        MEKA puts the label before the features, and Mulan's `BinaryRelevance` after them. Only random trees
        can tell, as they seed themselves from a printed row. "last" also has Mulan's own decisions.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from mekatwin.native import BinaryRelevance
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> BinaryRelevance(LogisticRegression()).fit(X, Y).predict([[0], [7]]).tolist()
    [[1, 0], [0, 1]]
    """

    label_place: str = "first"

    _keeps_rows_apart = True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        one_of("label_place", self.label_place, _LABEL_PLACES)

    def _count_models(self, n_labels: int) -> int:
        return n_labels

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        n_labels = Y.shape[1]
        label = np.arange(views.size * n_labels) % n_labels
        tasks = binary_tasks(views.repeated(n_labels), Y.T, label, _LABEL_PLACES[self.label_place])
        return Relevances(self._fit_tasks(store, tasks), views.size, n_labels, self.label_place == "last")

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if isinstance(scorers := vars(self).get("_scorers"), Relevances):  # Older ones do not say.
            scorers.as_mulan = self.label_place == "last"


@dataclass
class Relevances(Scorers):
    """Each view has a model for each label, in their order."""

    models: Models
    n_views: int
    n_labels: int
    as_mulan: bool = False

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        query, numbers = Query(rows), np.arange(self.n_views * self.n_labels)
        line = numbers if group == 1 else lines_of(numbers % self.n_labels, self.n_labels, group)
        totals = np.zeros((len(numbers) // group, query.n_rows))
        tally(self.models, query, numbers, (PROBABILITY, line, totals))
        return totals.reshape(-1, self.n_labels, query.n_rows)

    def outputs(self, rows: Rows) -> Outputs:
        """Mulan predicts a label unless P(0) exceeds P(1). A learner's own rule comes first."""
        if not (self.as_mulan or self.models.has_own_rule()):
            return super().outputs(rows)
        query, numbers = Query(rows), np.arange(self.n_views * self.n_labels)
        scores, decisions = np.zeros((2, len(numbers), query.n_rows))
        tally(
            self.models, query, numbers, (PROBABILITY, numbers, scores), (MULAN_DECISION, numbers, decisions)
        )
        shape = self.n_views, self.n_labels, query.n_rows
        return Outputs(scores.reshape(shape), decisions.reshape(shape) > 0)

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(it, BINARY_CLASSES) for it in range(self.n_views * self.n_labels)]


def lines_of(label: np.ndarray, n_labels: int, group: int) -> np.ndarray:
    """For each model, its index in the flattened totals, where each view has one model per label."""
    return np.arange(len(label)) // (n_labels * group) * n_labels + label
