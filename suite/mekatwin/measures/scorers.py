"""The measures as scikit-learn scorers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mekatwin.measures.predictions import Threshold, check_threshold
from mekatwin.measures.table import MEASURES, find_measure, measure


@dataclass(frozen=True)
class Scorer:
    name: str
    threshold: Threshold
    train_cardinality: float | None

    def __call__(self, estimator: Any, X: Any, Y: Any) -> float:
        scores = label_scores(estimator, X)
        value = measure(
            self.name, Y, scores, threshold=self.threshold, train_cardinality=self.train_cardinality
        )
        return -value if MEASURES[self.name].lower_is_better else value


def get_scorer(name: str, *, threshold: Threshold = 0.5, train_cardinality: float | None = None) -> Scorer:
    """A measure for scikit-learn's `scoring=`. Losses are negated, since there higher is better."""
    find_measure(name)
    check_threshold(threshold, train_cardinality)
    return Scorer(name, threshold, train_cardinality)


def label_scores(estimator: Any, X: Any) -> Any:
    """Any fitted estimator's `predict_proba` as rows × labels.

    Multi-output classifiers return an array a label, with a column for each value seen in training.
    """
    scores = estimator.predict_proba(X)
    if not (isinstance(scores, list) and np.ndim(scores[0]) == 2):
        return scores
    by_label = zip(scores, estimator.classes_, strict=True)
    return np.column_stack([columns[:, np.asarray(seen) == 1].sum(axis=1) for columns, seen in by_label])
