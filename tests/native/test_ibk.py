"""IBk against Weka's, live and frozen. It has no exp or log, so every score is equal to the bit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import mekatwin_bridge as bridge
import mekatwin_native as native
from mekatwin_native.learners import grouped
from mekatwin_native.learners.ibk import model
from support.learners import (
    EDGE_CASES,
    SMALL,
    Case,
    cases,
    in_both_engines,
    methods_over,
    twin_distributions,
    weka_distributions,
)
from support.problems import COLUMN_KINDS, Problem, seeded

IBK = "weka.classifiers.lazy.IBk"
FROZEN = [
    [0.41412620666380867, 0.047234602201088285, 0.5386391911351031],
    [0.1552668605623527, 0.5319529263932706, 0.3127802130443767],
    [0.3337473776939702, 0.01883187541145548, 0.6474207468945743],
]
OPTIONS = {
    "-K 3 -I": {"k": 3, "weighting": "inverse"},
    "": {},
    "-K 6 -F": {"k": 6, "weighting": "similarity"},
    "-K 9 -I": {"k": 9, "weighting": "inverse"},
    "-K 2": {"k": 2},
    "-K 2 -W 5 -F": {"k": 2, "window": 5, "weighting": "similarity"},
}


def twin(case, options="", is_sparse=False):
    return twin_distributions(native.IBk(**OPTIONS[options]), case, is_sparse)


def assert_agrees(case, options):
    java = weka_distributions(f"{IBK} {options}", case)
    for is_sparse in (False, True):
        assert_array_equal(twin(case, options, is_sparse), java)


def test_frozen_scores():
    assert_array_equal(twin(SMALL, "-K 3 -I"), FROZEN)
    assert_array_equal(weka_distributions(f"{IBK} -K 3 -I", SMALL), FROZEN)


@seeded(60)
@given(case=cases(), options=st.sampled_from(list(OPTIONS)))
def test_agrees_with_weka_on_any_rows_in_either_storage(case, options):
    assert_agrees(case, options)


@pytest.mark.parametrize("name", EDGE_CASES)
def test_agrees_with_weka_at_the_edges(name):
    for options in ("", "-K 3 -I"):
        assert_agrees(EDGE_CASES[name], options)


def test_tied_rows_are_added_up_in_the_order_of_wekas_heap():
    random = np.random.RandomState(0)
    X = (random.rand(260, 6) < 0.3) * 1.0
    assert_agrees(Case(X[:200], random.randint(2, size=200), 2, random.rand(200), X[200:], {}), "-K 9 -I")


def test_a_test_row_widens_the_ranges_for_later_rows_of_its_call():
    fitted, row = native.IBk().fit([[0, 0], [1, 1]], ["a", "b"]), [0.9, 0.2]
    assert fitted.predict([row, [100, 0], row]).tolist() == ["b", "a", "a"]
    assert fitted.predict([row]).tolist() == ["b"]


@pytest.mark.parametrize("text", methods_over(IBK, "-K 3 -I"))
def test_methods_agree_over_it(text):
    assert_array_equal(*in_both_engines(text, *Problem(6, 20, 7, COLUMN_KINDS, 0.05, is_sparse=True).build()))


@pytest.mark.parametrize(("room", "n_searches"), [(grouped.MOST_KEPT, 1), (100_000, 3), (0, 2)])
def test_labels_share_a_search_if_its_ties_fit_in_memory(monkeypatch, room, n_searches):
    X, Y, X_test, _ = Problem(1, 24, 4, ("binary", "discrete"), n_test=50_000).build()
    alone = [native.IBk().fit(X, label).predict_proba(X_test)[:, 1] for label in Y.T]
    fitted, searches, scale_rows = native.BinaryRelevance(native.IBk()).fit(X, Y), [], model.scale_rows
    monkeypatch.setattr(grouped, "MOST_KEPT", room)
    monkeypatch.setattr(model, "scale_rows", lambda *given: searches.append(given) or scale_rows(*given))
    assert_array_equal(fitted.predict_proba(X_test).T, alone)
    assert len(searches) == n_searches


def test_only_wekas_default_search_has_a_twin():
    search = '-A "weka.core.neighboursearch.LinearNNSearch -A \\"weka.core.{} -R first-last\\""'.format
    assert native.from_java(f"meka.BR -W {IBK} -- -K 4 -W 0 {search('EuclideanDistance')}").estimator.k == 4
    for options in search("ManhattanDistance"), "-A weka.core.neighboursearch.KDTree", "-X":
        with pytest.raises(native.NoTwin, match="IBk's"):
            native.from_java(f"meka.BR -W {IBK} -- {options}")


def test_two_weightings_are_refused_as_in_weka():
    with pytest.raises(bridge.JavaError, match="Illegal options: -F"):
        weka_distributions(f"{IBK} -I -F", SMALL)
    with pytest.raises(ValueError, match="-F cannot go with another"):
        native.from_java(f"meka.BR -W {IBK} -- -I -F")


def test_a_mulan_constructor_takes_k():
    assert native.from_java("mulan.BinaryRelevance(IBk(5))").estimator.k == 5
    assert native.from_java("mulan.BinaryRelevance(IBk(KNN=7))").estimator.k == 7


@pytest.mark.parametrize(("name", "value"), [("k", 0), ("k", 1.5), ("weighting", "distance"), ("window", -1)])
def test_a_bad_parameter_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        native.IBk(**{name: value}).fit([[0.0], [1.0]], [0, 1])
