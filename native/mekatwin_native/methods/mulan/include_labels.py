"""The label as one more feature, so that one model of two classes serves all labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mekatwin_native.core.declaration import ON_A_CLASSIFIER, WEKA_J48, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import Models, binary_tasks
from mekatwin_native.core.method import Outputs, Scorers, WeightedMethod, in_groups
from mekatwin_native.core.rows import Rows, count_rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Extras, Samples, Views
from mekatwin_native.methods.copies import copied
from mekatwin_native.methods.deciding import tally
from mekatwin_native.methods.label_names import NamedLabels, names_of_labels
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented
from mekatwin_native.methods.votes import BINARY_CLASSES, MULAN_DECISION, PROBABILITY
from mekatwin_native.weka.class_columns import AfterAName


@Declaration(
    "mulan.classifier.transformation.IncludeLabelsClassifier",
    constructors=ON_A_CLASSIFIER,
    base=WEKA_J48,
    missing_labels="irrelevant",
    examples=("{learner}",),
)
@with_learner_documented
@estimator
class IncludeLabelsClassifier(BatchTransformation, NamedLabels, WeightedMethod):
    """One model for all labels: `mulan.classifier.transformation.IncludeLabelsClassifier`.

    It learns from a copy of each row for each label, with a last, nominal feature that names the label.
    A label's score is the probability that it is relevant.

    Parameters
    ----------
    {estimator}
    label_names : list of str, optional
        Only random trees can tell, as they seed themselves from a printed row. None is those of the
        `header`, or else y0, y1, ….
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import IncludeLabelsClassifier
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [1, 0], [1, 0]]
    >>> IncludeLabelsClassifier().fit(X, Y).predict_proba([[7]]).tolist()
    [[1.0, 0.0]]
    """

    _keeps_rows_apart = True

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        (start, rows, weights), n_labels = views.samples, Y.shape[1]
        row, label = np.divmod(np.arange(Y.size), n_labels)
        copies = (rows[:, np.newaxis] * n_labels + np.arange(n_labels)).astype(np.uint32).reshape(-1)
        named = Extras(label.astype(np.float64)[np.newaxis], np.array([n_labels], np.int64), 0)
        samples, shown = (
            Samples(start * n_labels, copies, weights.repeat(n_labels)),
            np.ones((views.size, 1), bool),
        )
        longer = Views(samples, views.sample, views.features, named, shown)
        class_column = AfterAName(names_of_labels(self.label_names, store.relation, n_labels))
        tasks = binary_tasks(longer, Y.reshape(1, -1), np.zeros(views.size, np.int64), class_column)
        models = self._fit_tasks(copied(store, row), tasks)
        return NamedInTurn(models, views.size, n_labels, bool(models.extras_read(shown).any()))


@dataclass
class NamedInTurn(Scorers):
    """Each view has one model, which is asked about one label after another."""

    models: Models
    n_views: int
    n_labels: int
    reads_the_label: bool

    def _by_rules(self, rows: Rows, *rules: int) -> np.ndarray:
        """Rules × views × labels × rows."""
        n_asked, numbers = self.n_labels if self.reads_the_label else 1, np.arange(self.n_views)
        query = Query(rows, np.empty((1, count_rows(rows))), np.zeros((self.n_views, 1), np.int32))
        values = np.zeros((len(rules), self.n_views * n_asked, query.n_rows))
        for label in range(n_asked):
            query.extras[0] = label
            wanted = (
                (rule, numbers * n_asked + label, into) for rule, into in zip(rules, values, strict=True)
            )
            tally(self.models, query, numbers, *wanted)
        by_view = values.reshape(len(rules), self.n_views, n_asked, query.n_rows)
        return by_view if self.reads_the_label else by_view.repeat(self.n_labels, axis=2)

    def totals(self, rows: Rows, group: int) -> np.ndarray:
        return in_groups(self._by_rules(rows, PROBABILITY)[0], group)

    def outputs(self, rows: Rows) -> Outputs:
        scores, decisions = self._by_rules(rows, PROBABILITY, MULAN_DECISION)
        return Outputs(scores, decisions > 0)

    def format_trees(self) -> list[str]:
        return [self.models.format_tree(view, BINARY_CLASSES) for view in range(self.n_views)]
