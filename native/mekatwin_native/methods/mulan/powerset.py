"""Mulan's label powerset: one model, whose classes are whole labelsets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mekatwin_native.core.declaration import ON_A_CLASSIFIER, WEKA_J48, Declaration
from mekatwin_native.core.documenting import documented
from mekatwin_native.core.estimator import estimator
from mekatwin_native.core.learner import ClassColumn
from mekatwin_native.core.method import Scorers, WeightedMethod
from mekatwin_native.core.parameters import java_seed, number_between, one_of, switch
from mekatwin_native.core.store import Store
from mekatwin_native.core.views import Views
from mekatwin_native.methods.labelset_votes import LABELSET, LIKELIEST, MARGINAL, Rule
from mekatwin_native.methods.labelsets import as_classes
from mekatwin_native.methods.powerset_models import (
    PowersetParts,
    Problems,
    WholePowersets,
    every_label,
)
from mekatwin_native.methods.transformation import BatchTransformation, with_learner_documented

_SCORINGS = {"labelset": LABELSET, "likeliest": LIKELIEST, "marginal": MARGINAL}

with_rule_documented = documented(
    scoring="""    A label's score. "labelset": 1 if the chosen labelset holds it, else 0. "likeliest": that
        labelset's probability, else 1 minus it. "marginal": the summed probability of the labelsets that
        hold it.""",
    decide_by_scores="""    Whether the method's own decisions are the labels that score above
        `own_threshold`, and not the chosen labelset.""",
    tie_seed="""seed : int, default 1
        Of the draws among labelsets that tie.""",
)


_JAVA_SCORINGS = ("labelset", "likeliest", "marginal")
POWERSET_SETTERS = {
    "confidenceCalculationMethod": "scoring",
    "makePredictionsBasedOnConfidences": "decide_by_scores",
    "threshold": "own_threshold",
    "seed": "seed",
}


def read_scoring(given: Any) -> str:
    if type(given) is not int or given not in range(len(_JAVA_SCORINGS)):
        raise ValueError(f"confidenceCalculationMethod is 0, 1 or 2, not {given!r}.")
    return _JAVA_SCORINGS[given]


def with_each_setter(arguments: str) -> list[str]:
    """Examples that add each of the setters to a constructor's arguments."""
    setters = (
        *(f"confidenceCalculationMethod={method}" for method in (1, 2)),  # With 0, Java throws.
        *(f"makePredictionsBasedOnConfidences={it}" for it in ("true", "false", "true, threshold=0.3")),
        "seed=5",
    )
    return [f"{arguments}, {setter}" for setter in setters]


@Declaration(
    "mulan.classifier.transformation.LabelPowerset",
    constructors=ON_A_CLASSIFIER,
    setters=POWERSET_SETTERS,
    readers={"scoring": read_scoring},
    base=WEKA_J48,
    missing_labels="irrelevant",
    examples=("{learner}", *with_each_setter("{learner}")),
)
@with_learner_documented
@with_rule_documented
@estimator
class LabelPowerset(BatchTransformation, WeightedMethod):
    """One model, with a class for each labelset: `mulan.classifier.transformation.LabelPowerset`.

    It chooses the most probable labelset. Ties are drawn from a random stream that runs through the test
    rows, so never split or reorder those. With the default scoring, the chosen labels score below the others
    when that probability is under a half; `threshold="own"` predicts the chosen ones.

    Parameters
    ----------
    {estimator}
    scoring : {"likeliest", "labelset", "marginal"}, default "likeliest"
    {scoring}
    decide_by_scores : bool, default False
    {decide_by_scores}
    own_threshold : float, default 0.5
    {tie_seed}
    {tree_options}
    {n_jobs}
    {nominal}
    {header}
    {threshold}

    Examples
    --------
    >>> from mekatwin.native import LabelPowerset
    >>> X, Y = [[0]] * 4, [[1, 0, 1], [1, 0, 1], [1, 0, 1], [0, 1, 1]]
    >>> LabelPowerset().fit(X, Y).predict_proba([[0]]).tolist()
    [[0.75, 0.25, 0.75]]
    """

    scoring: str = "likeliest"
    decide_by_scores: bool = False
    own_threshold: float = 0.5
    seed: int = 1

    def _check_parameters(self) -> None:
        super()._check_parameters()
        one_of("scoring", self.scoring, _SCORINGS)
        switch("decide_by_scores", self.decide_by_scores)
        number_between("own_threshold", self.own_threshold)
        java_seed(self.seed)

    def _problems(self, store: Store, views: Views, Y: np.ndarray, subsets: np.ndarray) -> Problems:
        return Problems(store, views, *as_classes(Y, subsets, views, as_mulan=True))

    def _fit_parts(
        self, store: Store, views: Views, Y: np.ndarray, subsets: np.ndarray, seeds: Sequence[int] | None
    ) -> PowersetParts:
        """A model for each view `v`, on the labels `subsets[v]`."""
        problems = self._problems(store, views, Y, subsets)
        tasks = problems.tasks(ClassColumn(names=problems.powersets.bit_strings))
        rule = Rule(_SCORINGS[self.scoring], bool(self.decide_by_scores), float(self.own_threshold))
        own = np.array([self.seed] * views.size if seeds is None else seeds, np.int64)
        return PowersetParts(self._fit_tasks(problems.store, tasks), problems.powersets, rule, own)

    def fit_many(self, store: Store, views: Views, Y: np.ndarray, seeds: Sequence[int] | None) -> Scorers:
        return WholePowersets(self._fit_parts(store, views, Y, every_label(Y.shape[1], views.size), seeds))
