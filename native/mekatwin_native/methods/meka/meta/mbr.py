"""Binary relevance, stacked on its own scores."""

from dataclasses import dataclass, replace

import numpy as np

from mekatwin_native.core.declaration import MEKA_BR, CommandLine, Declaration
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import LEADING_COLUMN, Models, Tasks, binary_tasks
from mekatwin_native.core.method import Outputs, Scorers, WeightedMethod, by_row
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Extras, Views, whole_view
from mekatwin_native.methods.deciding import deciding
from mekatwin_native.methods.label_pairs import BYTES_A_LINK, require_for_pairs
from mekatwin_native.methods.meka.binary_relevance import Relevances
from mekatwin_native.methods.meka.meta.base import MetaMethod, is_mekas_relevance, with_base_documented
from mekatwin_native.methods.rehearsal import own_copy, scores_after
from mekatwin_native.methods.stacked import Reading, as_codes, minding_scores
from mekatwin_native.methods.votes import PROBABILITY, add_votes, in_turns


@Declaration(
    "meka.classifiers.multilabel.meta.MBR",
    base=MEKA_BR,
    missing_labels="kept",
    command_line=CommandLine(uses_test_labels="alters the rows that it scores"),
)
@with_base_documented
@estimator
class MBR(MetaMethod, WeightedMethod):
    """Binary relevance twice, the second on the first's scores: `meka.classifiers.multilabel.meta.MBR`.

    The second level sees the scores of all labels before the features. It learns from the scores that the
    first gives its own training rows. MEKA stores them in nominal columns, so a tree, naive Bayes and IBk see
    only whether a score is exactly 1, and `Logistic` drops a column in which all scores differ.

    Parameters
    ----------
    estimator : classifier, optional
        The learner, or a `BinaryRelevance` over it (MEKA's -W). None is J48, with the options below.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import MBR
    >>> X, Y = [[1], [2], [8], [9]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> MBR().fit(X, Y).predict_proba([[7]]).tolist()
    [[0.0, 1.0]]
    """

    def _count_bases(self, n_labels: int) -> int:
        return 2

    def _check_estimator(self) -> None:
        super()._check_estimator()
        if not is_mekas_relevance(base := self._base()):
            raise ValueError(f"MBR's base must be MEKA's binary relevance, and not {base!r}.")

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        require_for_pairs(2 * BYTES_A_LINK, Y.shape[1])
        base, view = self._base(), whole_view(weights)
        assert is_mekas_relevance(base)
        self._first, reading = base.fit_many(store, view, Y, None), Reading.of(base)
        self._rehearsed = own_copy(store.rows) if base._learner()._learns_from_test_rows() else None
        scores = self._first.totals(store.rows, 1)[0]
        self._second: _BesideRows | _InRows
        if not reading.keeps_fractions:
            self._second = _BesideRows(base._fit_tasks(store, _tasks_with_codes(view, Y, as_codes(scores))))
        else:
            base = minding_scores(base, range(len(scores)))
            store = reading.store(store, scores, with_features=True, leading=True)
            self._second = _InRows(base.fit_many(store, view, Y, None), reading)

    def _score(self, rows: Rows) -> np.ndarray:
        return by_row(self._second.scores(rows, scores_after(self._rehearsed, self._first, rows)))

    def _outputs(self, rows: Rows) -> Outputs:
        earlier = scores_after(self._rehearsed, self._first, rows)
        scores = by_row(self._second.scores(rows, earlier))
        if (decider := self._second.decider()) is None:
            return Outputs.cut(scores)
        return Outputs.cut(by_row(decider.scores(rows, earlier)))._replace(scores=scores)

    def _format_trees(self) -> list[str]:
        raise ValueError("format_trees has no names for the scores that MBR's second level reads.")


def _tasks_with_codes(view: Views, Y: np.ndarray, codes: np.ndarray) -> Tasks:
    """The codes follow a hidden column for each label, so that every class is printed before them."""
    n_labels = len(codes)
    extras = Extras(
        np.vstack([np.zeros_like(codes), codes]), np.full(2 * n_labels, 2, np.int64), 2 * n_labels
    )
    shown = np.tile(np.arange(2 * n_labels) >= n_labels, (n_labels, 1))
    views = view.repeated(n_labels)._replace(extras=extras, shown=shown)
    return binary_tasks(views, Y.T, np.arange(n_labels), LEADING_COLUMN)


@dataclass
class _BesideRows:
    """A second level that reads the scores as extra columns, which spares a copy of the test rows."""

    models: Models

    def scores(self, rows: Rows, earlier: np.ndarray) -> np.ndarray:
        labels, totals = np.arange(len(earlier)), np.zeros(earlier.shape)
        query = Query(rows, as_codes(earlier), np.tile(labels.astype(np.int32), (len(labels), 2)))
        for turn, answers in in_turns(self.models, query, labels):
            add_votes(answers, PROBABILITY, turn, labels, totals)
        return totals

    def decider(self) -> "_BesideRows | None":
        """One whose scores are the learner's own decisions, if it has a rule for them."""
        return _BesideRows(deciding(self.models)) if self.models.has_own_rule() else None


@dataclass
class _InRows:
    """One that finds them in its rows. Its models then share the work on these numeric columns."""

    scorers: Scorers
    reading: Reading

    def scores(self, rows: Rows, earlier: np.ndarray) -> np.ndarray:
        return self.scorers.totals(self.reading.rows(rows, earlier, leading=True), 1)[0]

    def decider(self) -> "_InRows | None":
        level = self.scorers
        if isinstance(level, Relevances) and level.models.has_own_rule():
            return _InRows(replace(level, models=deciding(level.models)), self.reading)
        return None
