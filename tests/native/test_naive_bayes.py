"""NaiveBayes against Weka's, live and frozen, and against a slow twin."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr

import mekatwin_bridge as bridge
import mekatwin_native as native
from mekatwin_native.core.simple import SimpleLearner
from mekatwin_native.java.normal import normal_integral
from slow import naive_bayes as slow
from support.learners import (
    EDGE_CASES,
    NAIVE_BAYES,
    SMALL,
    Case,
    cases,
    on_javas_exp_and_log,
    twin_distributions,
    weka_distributions,
)
from support.problems import COLUMN_KINDS, Problem, seeded

FROZEN = [
    [0.48294147082123917, 0.0017631873272847757, 0.5152953418514762],
    [0.015954535102823242, 0.7562980638053143, 0.22774740109186253],
    [0.00988853424348794, 0.9524410264110145, 0.037670439345497686],
]


def twin(case, is_sparse=False):
    return twin_distributions(native.NaiveBayes(), case, is_sparse)


def test_frozen_scores():
    assert_array_equal(twin(SMALL), FROZEN)


def test_the_frozen_scores_are_wekas():
    assert_allclose(weka_distributions(NAIVE_BAYES, SMALL), FROZEN, rtol=1e-12)


@seeded(50)
@given(case=cases())
def test_agrees_with_weka_on_any_rows_in_either_storage(case):
    scores = twin(case)
    assert_allclose(scores, weka_distributions(NAIVE_BAYES, case), rtol=0, atol=1e-9)
    assert_array_equal(twin(case, is_sparse=True), scores)


@seeded(15)
@given(case=cases(n_test=6))
def test_only_the_last_bit_of_exp_parts_it_from_weka(case):
    scores = on_javas_exp_and_log(twin_distributions, native.NaiveBayes(), case)
    assert_array_equal(scores, weka_distributions(NAIVE_BAYES, case))


@pytest.mark.parametrize("name", EDGE_CASES)
def test_agrees_with_weka_at_the_edges(name):
    case = EDGE_CASES[name]
    for is_sparse in (False, True):
        assert_allclose(twin(case, is_sparse), weka_distributions(NAIVE_BAYES, case), rtol=1e-12)


@seeded(25)
@given(case=cases(n_test=8))
def test_agrees_with_the_slow_twin(case):
    assert_allclose(twin(case), slow.distributions(*case), rtol=0, atol=1e-9)


def test_the_normal_integral_is_the_normal_integral():
    points = np.linspace(-37, 9, 461)
    assert_allclose([normal_integral(z) for z in points], ndtr(points), rtol=1e-12)


def test_products_that_would_underflow_are_lifted():
    X, X_test = np.tile([[0.0], [1.0], [2.0], [4.0]], 40), np.full((1, 40), -300.0)
    case = Case(X, np.array([0, 0, 0, 1]), 2, np.ones(4), X_test, {})
    assert_allclose(twin(case), [[4 / 6, 2 / 6]], rtol=1e-12)


def test_products_overflow_as_in_weka_unless_the_columns_are_nominal():
    case = Case(np.zeros((3, 160)), np.array([0, 0, 1]), 2, np.ones(3), np.zeros((1, 160)), {})
    assert np.isnan(weka_distributions(NAIVE_BAYES, case)).all()
    assert np.isnan(twin(case)).all()
    assert np.isfinite(twin(case._replace(nominal=dict.fromkeys(range(160), 2)))).all()


def test_values_too_large_for_weka_leave_the_prior():
    X = np.array([[-1.7e308], [1.7e308], [1.7e308]])
    case = Case(X, np.array([0, 1, 1]), 2, np.ones(3), X, {})
    with pytest.raises(bridge.JavaError, match="NaN returned from estimator"):
        weka_distributions(NAIVE_BAYES, case)
    assert_allclose(twin(case), [[0.4, 0.6]] * 3)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_row_scores_alike_in_any_block_and_beside_any_other(is_sparse):
    X, Y, X_test, nominal = Problem(3, 900, 1, ("continuous", "signed", "nominal"), 0.1, n_test=4200).build()
    case = Case(X, Y[:, 0], 2, np.ones(len(X)), X_test, nominal)
    assert_array_equal(twin(case, is_sparse)[::-1], twin(case._replace(X_test=X_test[::-1])))


@pytest.mark.parametrize(
    "text",
    [
        f"meka.classifiers.multilabel.BR -W {NAIVE_BAYES}",
        f"meka.classifiers.multilabel.LC -W {NAIVE_BAYES}",
        f"meka.classifiers.multilabel.meta.BaggingML -W meka.classifiers.multilabel.CC -- -W {NAIVE_BAYES}",
        "mulan.CalibratedLabelRanking(NaiveBayes())",
        "mulan.RAkEL(LabelPowerset(NaiveBayes()), 4, 3)",
        "mulan.HOMER(BinaryRelevance(NaiveBayes()), 2, HierarchyBuilder.Method.Clustering)",
    ],
)
@pytest.mark.parametrize("n_constant", [0, 155, 156, 400], ids=["finite", "the sum", "some classes", "all"])
def test_methods_agree_over_it_even_where_it_overflows(text, n_constant):
    X, Y, X_test, nominal = Problem(5, 24, 4, ("continuous", "nominal", "signed", "continuous")).build()
    X, X_test = (np.pad(rows, [(0, 0), (0, n_constant)]) for rows in (X, X_test))
    java = bridge.Mulan(learner=text) if text.startswith("mulan") else bridge.Meka(command=text)
    theirs, ours = (
        model.set_params(nominal=nominal).fit(X, Y).predict_proba(X_test)
        for model in (java, native.from_java(text))
    )
    assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_shared_sorts_change_no_model(is_sparse):
    class Unshared(native.NaiveBayes):
        fit_many = SimpleLearner.fit_many

    X, Y, X_test, nominal = Problem(4, 40, 4, COLUMN_KINDS, 0.1, is_sparse=is_sparse).build()
    for member in native.BinaryRelevance, native.ClassifierChain:
        shared, unshared = (
            native.BaggingML(estimator=member(learner), nominal=nominal).fit(X, Y).predict_proba(X_test)
            for learner in (native.NaiveBayes(), Unshared())
        )
        assert_array_equal(shared, unshared)
