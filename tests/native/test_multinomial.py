"""NaiveBayesMultinomial against Weka's, live and frozen."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

import mekatwin_bridge as bridge
import mekatwin_native as native
from support.java import elsewhere
from support.learners import (
    EDGE_CASES,
    SMALL,
    cases,
    in_both_engines,
    methods_over,
    twin_distributions,
    weka_distributions,
)
from support.problems import Problem, seeded

MULTINOMIAL = "weka.classifiers.bayes.NaiveBayesMultinomial"
FROZEN = [
    [0.27518222229874345, 0.05994312759423732, 0.6648746501070192],
    [0.17045682163663936, 0.44853834825558464, 0.381004830107776],
    [0.13751230937479494, 0.7338109018646798, 0.1286767887605253],
]


def as_counts(case):
    """Test rows may be negative."""
    return case._replace(X=np.nan_to_num(abs(case.X)), X_test=np.nan_to_num(case.X_test), nominal={})


def twin(case, is_sparse=False):
    return twin_distributions(native.NaiveBayesMultinomial(), case, is_sparse)


def test_frozen_scores():
    assert_allclose(twin(as_counts(SMALL)), FROZEN, rtol=elsewhere(1e-14))
    assert_allclose(weka_distributions(MULTINOMIAL, as_counts(SMALL)), FROZEN, rtol=elsewhere(1e-14))


@seeded(25)
@given(case=cases(n_test=8).map(as_counts))
def test_agrees_with_weka_on_any_rows_in_either_storage(case):
    scores, java = twin(case), weka_distributions(MULTINOMIAL, case)
    assert_allclose(scores, java, rtol=0, atol=elsewhere(1e-12))
    assert_array_equal(twin(case, is_sparse=True), scores)


@pytest.mark.parametrize("name", [name for name in EDGE_CASES if name != "no rows"])
def test_agrees_with_weka_at_the_edges(name):
    case = as_counts(EDGE_CASES[name])
    assert_allclose(twin(case), weka_distributions(MULTINOMIAL, case), rtol=elsewhere(1e-12))


def test_with_a_single_labelset_only_meka_looks_at_the_data():
    X, Y, learner = np.array([[0.0], [1.0]]), np.array([[1, 0, 1]] * 2), native.NaiveBayesMultinomial()
    assert_array_equal(native.LabelCombination(learner).fit(X, Y).predict_proba(X), Y)
    with pytest.raises(ValueError, match="no nominal column"):
        native.LabelCombination(learner, nominal={0: 2}).fit(X, Y)
    text = f"mulan.RAkEL(LabelPowerset({MULTINOMIAL}()), 3, 2)"
    assert_array_equal(*in_both_engines(text, X, Y, X, {0: 2}))


def test_without_rows_all_classes_are_alike():
    assert_allclose(twin(as_counts(EDGE_CASES["no rows"])), 1 / 3)


@pytest.mark.parametrize("text", [text for text in methods_over(MULTINOMIAL) if "CC" not in text])
def test_methods_agree_over_it(text):
    problem = Problem(6, 30, 5, ("word", "binary", "discrete") * 4, is_sparse=True)
    assert_allclose(*in_both_engines(text, *problem.build()), rtol=0, atol=elsewhere(1e-12))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"nominal": {1: 3}}, "no nominal column"),
        ({"X": abs(SMALL.X)}, "no missing value"),
        ({"X_test": SMALL.X_test}, "no missing value"),
        ({"X": -np.nan_to_num(SMALL.X)}, "Negative values"),
    ],
)
def test_it_refuses_the_data_that_weka_refuses(change, message):
    case = as_counts(SMALL)._replace(**change)
    with pytest.raises(bridge.JavaError):
        weka_distributions(MULTINOMIAL, case)
    with pytest.raises(ValueError, match=message):
        twin(case)


def test_a_chain_is_refused():
    with pytest.raises(ValueError, match="a chain's earlier labels"):
        native.ClassifierChain(native.NaiveBayesMultinomial()).fit([[1], [2]], [[0, 1], [1, 0]])
