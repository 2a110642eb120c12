"""NaiveBayes against Weka's, live and frozen, and against a slow twin."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr

import mekatwin_bridge as bridge
import mekatwin_native as native
from mekatwin_native.weka.normal import normal_integral
from slow import naive_bayes as slow
from support.java import elsewhere, on_the_reference_jvm
from support.learners import (
    EDGE_CASES,
    NAIVE_BAYES,
    SMALL,
    Case,
    cases,
    in_both_engines,
    methods_over,
    twin_distributions,
    weka_distributions,
)
from support.problems import Problem, seeded

FROZEN = [
    [0.48294147082123917, 0.0017631873272847757, 0.5152953418514762],
    [0.015954535102823242, 0.7562980638053143, 0.22774740109186253],
    [0.00988853424348794, 0.9524410264110145, 0.037670439345497686],
]
KERNEL_FROZEN = [
    [0.36551542405702064, 0.008895082830133001, 0.6255894931128464],
    [0.17816829259799435, 0.34166607967713636, 0.48016562772486937],
    [0.010692083717462043, 0.951430660547589, 0.037877255734948836],
]
EDGES = EDGE_CASES | {
    "steps below 1e-6": SMALL._replace(X=SMALL.X * [4e-7, 1, 1], X_test=SMALL.X_test * [4e-7, 1, 1]),
    "squares that underflow": SMALL._replace(
        X=SMALL.X[[0, 1, 3, 4, 1, 1, 0], :1] * 1e-170, X_test=np.array([[1e-170]]), nominal={}
    ),
    "far test values": SMALL._replace(X_test=SMALL.X_test * [[1, 1, -1e9], [1, 1, 1], [40, 1, 1e300]]),
    # The last deviation of class 0 cancels to 0, and an earlier one is rounding error, but not small.
    "cancelling squares": Case(
        1e9 + np.array([[0.1]] * 5 + [[0.4]]),
        np.array([0] * 5 + [1]),
        2,
        np.ones(6),
        1e9 + np.array([[0.1], [0.4], [3.0]]),
        {},
    ),
}
both_estimates = pytest.mark.parametrize("option", ["", "-K"])


def twin(case, is_sparse=False, option=""):
    return twin_distributions(native.NaiveBayes(kernel_density=bool(option)), case, is_sparse)


def test_frozen_scores():
    assert_array_equal(twin(SMALL), FROZEN)
    assert_array_equal(twin(SMALL, option="-K"), KERNEL_FROZEN)


def test_the_frozen_scores_are_wekas():
    assert_allclose(weka_distributions(NAIVE_BAYES, SMALL), FROZEN, rtol=elsewhere(1e-12))
    assert_allclose(weka_distributions(f"{NAIVE_BAYES} -K", SMALL), KERNEL_FROZEN, rtol=elsewhere(1e-12))


@both_estimates
@seeded(40)
@given(case=cases())
def test_agrees_with_weka_on_any_rows_in_either_storage(option, case):
    scores = twin(case, option=option)
    assert_allclose(scores, weka_distributions(f"{NAIVE_BAYES} {option}", case), rtol=0, atol=elsewhere(1e-9))
    assert_array_equal(twin(case, True, option), scores)


@on_the_reference_jvm
@both_estimates
@seeded(8)
@given(case=cases(n_test=4))
def test_equals_weka_on_few_test_rows(option, case):
    scores = twin_distributions(native.NaiveBayes(kernel_density=bool(option)), case)
    assert_array_equal(scores, weka_distributions(f"{NAIVE_BAYES} {option}", case))


@both_estimates
@pytest.mark.parametrize("name", EDGES)
def test_agrees_with_weka_at_the_edges(name, option):
    java = weka_distributions(f"{NAIVE_BAYES} {option}", EDGES[name])
    for is_sparse in (False, True):
        assert_allclose(twin(EDGES[name], is_sparse, option), java, rtol=elsewhere(1e-12))


@seeded(25)
@given(case=cases(n_test=8))
def test_agrees_with_the_slow_twin(case):
    assert_allclose(twin(case), slow.distributions(*case), rtol=0, atol=1e-9)


def test_the_normal_integral_is_the_normal_integral():
    points = np.linspace(-37, 9, 464)
    assert_allclose(np.ravel([normal_integral(z) for z in points.reshape(-1, 8)]), ndtr(points), rtol=1e-12)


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


@pytest.mark.parametrize("text", methods_over(NAIVE_BAYES))
@pytest.mark.parametrize("n_constant", [0, 155, 156, 400], ids=["finite", "the sum", "some classes", "all"])
def test_methods_agree_over_it_even_where_it_overflows(text, n_constant):
    X, Y, X_test, nominal = Problem(5, 24, 4, ("continuous", "nominal", "signed", "continuous")).build()
    X, X_test = (np.pad(rows, [(0, 0), (0, n_constant)]) for rows in (X, X_test))
    assert_allclose(*in_both_engines(text, X, Y, X_test, nominal), rtol=0, atol=elsewhere(1e-9))
