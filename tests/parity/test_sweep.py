"""A seeded sample of the benchmark sweep-learners."""

from collections import Counter
from itertools import cycle

import pytest

import mekatwin
from mekatwin_native.services import Trait, declaration_named
from support import sweep

SAMPLES = [sweep.generated_case(seed, size) for seed, size in ((0, 32), (1, 16), (2, 4))]
WITHOUT_JAVAS_ANSWER = {
    "bayes.NaiveBayesMultinomial": {"both refuse": 10},  # Nominal columns, such as a chain's labels.
    "functions.SGD": {"both refuse": 8},  # More than two classes, or weights.
    "meta.Bagging": {"only Java fails": 2},  # Too few rows, here and below.
    "trees.REPTree": {"only Java fails": 2},
    "trees.RandomForest": {"only Java fails": 1},
}


@pytest.mark.parametrize("learner", sweep.twinned_learners())
def test_a_learner_equals_wekas_under_each_method(learner):
    outcomes, options = Counter(), cycle(sweep.LEARNERS[learner])
    for case in SAMPLES:
        for method in sweep.METHODS:
            spec = sweep.method_spec(method, learner, next(options))
            swept = sweep.sweep_cell(spec, case)
            assert swept.outcome != "different", f"{spec.text}: {swept.cause}"
            outcomes[swept.outcome] += 1
    # Of these methods, BaggingML alone gives the rows weights.
    refuses_weights = Trait.UNWEIGHTED in declaration_named(sweep.WEKA + learner).traits
    others = WITHOUT_JAVAS_ANSWER.get(learner, {"both refuse": len(SAMPLES)} if refuses_weights else {})
    assert outcomes == {"identical": len(SAMPLES) * len(sweep.METHODS) - sum(others.values()), **others}


@pytest.mark.parametrize(
    ("learner", "error", "outcome"),
    [
        ("bayes.NaiveBayesMultinomial", None, "different"),
        ("bayes.NaiveBayesMultinomial", ValueError, "both refuse"),
        ("bayes.NaiveBayesMultinomial", IndexError, "different"),
        ("trees.J48", ValueError, "different"),
    ],
)
def test_a_twin_must_refuse_what_weka_refuses_and_nothing_else(learner, error, outcome, monkeypatch):
    def make(*_):
        if error:
            raise error("No.")
        return mekatwin.native.LabelPrior()

    monkeypatch.setattr(sweep.NativeEngine, "make", make)
    assert sweep.sweep_cell(sweep.method_spec("BR", learner, ""), SAMPLES[0]).outcome == outcome
