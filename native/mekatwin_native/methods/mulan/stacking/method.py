"""Multi-label stacking (Tsoumakas and others, 2009), as Mulan has it."""

from collections.abc import Iterator
from dataclasses import field
from functools import partial
from typing import Any

import numpy as np

from mekatwin_native.core.declaration import WEKA_J48, Declaration, Trait
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import binary_tasks
from mekatwin_native.core.method import Outputs, WeightedMethod, by_row
from mekatwin_native.core.parameters import number_between, switch
from mekatwin_native.core.rows import Rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import whole_view
from mekatwin_native.learners.ibk.learner import IBk
from mekatwin_native.methods.meka.binary_relevance import BinaryRelevance, Relevances
from mekatwin_native.methods.mulan.filtered import through_a_filter
from mekatwin_native.methods.mulan.stacking.first_level import N_FOLDS, by_folds, by_neighbours
from mekatwin_native.methods.stacked import AS_CODES, Reading, minding_scores
from mekatwin_native.methods.transformation import Transformation, with_learner_documented
from mekatwin_native.weka.class_columns import AfterScores


@Declaration(
    "mulan.classifier.transformation.MultiLabelStacking",
    constructors=((), ("estimator", "meta_estimator")),
    setters={
        "includeAttrs": "with_features",
        "metaAlgorithm": "meta_estimator",
        "metaPercentage": "label_share",
        "normalize": "normalize",
    },
    lacking={"eval": "choosing the scores by an evaluator", "partialBuild": "training level by level"},
    base=WEKA_J48,
    also_wraps={"meta_estimator": WEKA_J48},
    traits=Trait.FILTERS_LEARNER | Trait.LABEL_CODES | Trait.REARRANGES_SCORED_ROWS,
    examples=(
        "{learner}, {learner}",
        *(
            "{learner}, {learner}, " + it
            for it in ("includeAttrs=true", "metaPercentage=0.5", "normalize=true")
        ),
        "IBk(3), {learner}",
        "{learner}, Logistic()",
    ),
)
@with_learner_documented
@estimator
class MultiLabelStacking(Transformation, WeightedMethod):
    """Binary relevance on the scores of another: `mulan.classifier.transformation.MultiLabelStacking`.

    The second level learns from scores that come from ten folds for each label. With fewer than ten rows,
    on which Mulan throws, each row is a fold. For an `IBk` as the first learner, the scores are instead the
    labels' shares among its `k` nearest rows, and none of its other options counts. Only the first
    level's models heed the rows' weights.

    Mulan stores the scores in nominal columns. So a tree, naive Bayes and IBk see only whether a score is
    exactly 1, and `Logistic` drops a column in which all scores differ.

    Parameters
    ----------
    {estimator}
    meta_estimator : classifier, optional
        The learner of the second level. None is `J48()`.
    with_features : bool, default False
        Whether the second level sees the features too.
    label_share : float, default 1.0
        Below 1, a label's second model sees only this share of the scores, rounded down but at least one:
        those of the labels most correlated with it. With the features as well, Mulan throws.
    normalize : bool, default False
        Mulan means to scale each label's training scores from 0 to 1, but subtracts `min / max + min` from
        them, and leaves the test scores as they are.
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import Logistic, MultiLabelStacking
    >>> X, Y = [[x] for x in range(20)], [[x < 10, x >= 10] for x in range(20)]
    >>> MultiLabelStacking(meta_estimator=Logistic()).fit(X, Y).predict([[2], [18]]).tolist()
    [[1, 0], [0, 1]]
    """

    meta_estimator: Any = field(default=None, kw_only=False)
    with_features: bool = False
    label_share: float = 1.0
    normalize: bool = False

    _keeps_rows_apart = True

    @property
    def tolerance(self) -> float:
        """How far a score may lie from Java's, which depends on the learners."""
        return max(super().tolerance, self._second_level().tolerance)

    def _second_level(self) -> BinaryRelevance:
        return BinaryRelevance(self.meta_estimator, n_jobs=self.n_jobs)

    def _may_score_in_pieces(self) -> bool:
        return super()._may_score_in_pieces() and self._second_level()._may_score_in_pieces()

    def _check_parameters(self) -> None:
        super()._check_parameters()
        try:
            self._second_level().check()
        except ValueError as error:
            raise ValueError(f"In meta_estimator: {error}") from None
        switch("with_features", self.with_features)
        switch("normalize", self.normalize)
        number_between("label_share", self.label_share)

    def _count_models(self, n_labels: int) -> int:
        return (N_FOLDS + 2) * n_labels

    def _learn(self, store: Store, Y: np.ndarray, weights: np.ndarray) -> None:
        if isinstance(self.estimator, IBk):
            self._first, scores = by_neighbours(int(self.estimator.k), store, Y)
        else:
            self._first, scores = by_folds(self, store, Y, weights)
            scores = _shifted_for_scaled(scores) if self.normalize else scores
        self._reading, self._sees_features = Reading.of(self.meta_estimator), bool(self.with_features)
        width, second = (
            store.rows.width * self._sees_features,
            partial(Reading.store, with_features=self._sees_features),
        )
        n_labels, level = Y.shape[1], self._second_level()
        views = whole_view(np.ones(len(Y))).repeated(n_labels)
        tasks = binary_tasks(views, Y.T, np.arange(n_labels), AfterScores())
        _, seeds = through_a_filter(level._learner(), views, lambda: (second(AS_CODES, store, scores), tasks))
        tasks = tasks._replace(seeds=seeds)
        self._seconds = []
        for labels, inputs in _inputs_by_label(Y, max(int(float(self.label_share) * n_labels), 1)):
            minding = minding_scores(level, range(width, width + len(inputs)))
            models = minding._fit_tasks(second(self._reading, store, scores[inputs]), tasks.take(labels))
            self._seconds.append((inputs, Relevances(models, 1, len(labels), as_mulan=True)))

    def _stacked(self, rows: Rows) -> Iterator[tuple[Relevances, Rows]]:
        scores = self._first.totals(rows, 1)[0]
        for inputs, second in self._seconds:
            yield second, self._reading.rows(rows if self._sees_features else None, scores[inputs])

    def _score(self, rows: Rows) -> np.ndarray:
        return by_row(np.concatenate([second.totals(own, 1)[0] for second, own in self._stacked(rows)]))

    def _outputs(self, rows: Rows) -> Outputs:
        parts = zip(*(second.outputs(own) for second, own in self._stacked(rows)), strict=True)
        scores, decisions = (np.concatenate(each, axis=1)[0] for each in parts)
        return Outputs(by_row(scores), np.ascontiguousarray(decisions.T))

    def _format_trees(self) -> list[str]:
        """In the second level's trees, the last columns are the scores."""
        return self._first.format_trees() + [tree for _, it in self._seconds for tree in it.format_trees()]


def _shifted_for_scaled(scores: np.ndarray) -> np.ndarray:
    """`MultiLabelStacking.normalizePredictions` lacks its brackets. Scores that are all 0 become missing."""
    low, high = scores.min(axis=1, keepdims=True), scores.max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return scores - low / high - low


def _inputs_by_label(Y: np.ndarray, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Labels, with the scores that they see. For `Statistics`, a constant label is the most correlated."""
    n_rows, labels = len(Y), np.arange(Y.shape[1])
    if count >= len(labels):
        return [(labels, labels)]
    both = Y.T.astype(np.float64) @ Y
    having = both.diagonal()
    spread = (n_rows - having) * having * (n_rows - having[:, np.newaxis]) * having[:, np.newaxis]
    with np.errstate(invalid="ignore"):
        phi = (n_rows * both - np.outer(having, having)) / np.sqrt(spread)
    ranked = np.argsort(np.abs(phi), kind="stable")[:, ::-1]
    return [(labels[label : label + 1], ranked[label, :count].copy()) for label in labels]
