"""Each kernel against a slow and obvious twin."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import mekatwin
from mekatwin_native import J48
from mekatwin_native.core.inputs import read_training_rows
from mekatwin_native.core.store import Store
from mekatwin_native.core.table import largest_value_up_to, sorted_table
from mekatwin_native.java.hashing import hash_order
from mekatwin_native.java.random import draws, generator, shuffle
from mekatwin_native.learners.j48.errors import estimated_errors
from mekatwin_native.methods.mulan.homer.em import em_clusters
from mekatwin_native.methods.mulan.homer.kmeans import balanced_clusters
from mekatwin_native.methods.mulan.rakel import random_subsets
from mekatwin_native.weka.sorting import weka_sort
from slow import clustering, java, methods
from slow.j48 import Tree
from support.problems import COLUMN_KINDS, Problem, problems, seeded


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def sorted_positions(values):
    order = np.arange(len(values), dtype=np.int32)
    weka_sort(np.array(values, np.float64), order)
    return order.tolist()


def shuffled(count, seed):
    items = np.arange(count)
    shuffle(items, generator(seed))
    return items.tolist()


def test_values_observed_in_java():
    assert sorted_positions([0] * 14) == [0, 9, 10, 11, 8, 7, 6, 5, 1, 12, 2, 4, 3, 13]
    assert sorted_positions([0, 1, 0, 0, 1, 0]) == [0, 3, 2, 5, 4, 1]
    assert [shuffled(6, seed) for seed in (0, 2)] == [[4, 1, 2, 5, 3, 0], [5, 0, 1, 3, 2, 4]]
    assert np.bincount(draws(generator(1), 8, 8), minlength=8).tolist() == [2, 1, 1, 2, 0, 2, 0, 0]
    assert random_subsets(6, 4, 3, 0).tolist() == [[0, 1, 4], [2, 3, 5], [2, 4, 5], [3, 4, 5]]
    added = {
        (1, 0): 0.75,
        (4, 1): 1.1719911166685133,
        (6, 0.5): 1.2706517010318281,
        (16, 1): 1.4757146318372634,
    }
    for (weight, errors), expected in added.items():
        assert estimated_errors(J48()._options(smooth=False), weight, errors) - errors == pytest.approx(
            expected, abs=1e-14
        )


@seeded(100)
@given(st.lists(st.integers(0, 5), max_size=200))
def test_sort(values):
    assert sorted_positions(values) == java.weka_sorted(range(len(values)), values.__getitem__)


@seeded(60)
@given(problems(rows=(2, 90), labels=(1, 1)), st.data())
def test_sorted_columns_and_their_largest_values(problem, data):
    X, _, _, _ = problem.build()
    schema, rows = read_training_rows(X, None, "a test")
    table, X = sorted_table(Store(rows, schema.n_values)), dense(X)
    among = np.random.RandomState(problem.seed).random_sample(len(X)) < 0.6
    for place, column in enumerate(table.sorted.columns):
        entries = slice(*table.sorted.start[place : place + 2])
        assert_array_equal(table.sorted.values[entries], np.sort(X[X[:, column] != 0, column]))
        assert_array_equal(table.sorted.values[entries], X[table.sorted.rows[entries], column])
        limit = data.draw(st.floats(-2, 2))
        if len(below := X[among & (X[:, column] <= limit), column]):
            assert largest_value_up_to(table, column, limit, among) == below.max()


@seeded(50)
@given(st.integers(-(2**31), 2**31 - 1), st.integers(1, 2**31 - 1))
def test_generator(seed, bound):
    random = java.Random(seed)
    assert draws(generator(seed), bound, 20).tolist() == [random.below(bound) for _ in range(20)]
    assert shuffled(17, seed) == java.shuffled(range(17), seed)


@seeded(50)
@given(st.lists(st.integers(0, 2**32 - 1) | st.integers(0, 30).map(lambda n: 16 * n), max_size=70))
def test_hash_order(hashes):
    order, _ = hash_order(np.array(hashes, np.int64), 16)
    assert order.tolist() == java.in_hash_order(range(len(hashes)), hashes.__getitem__)


def test_a_bucket_that_java_would_make_a_tree_is_reported():
    assert [hash_order(np.arange(count) * 64, 64)[1] for count in (8, 9)] == [False, True]


@seeded(60)
@given(problems(rows=(4, 70), labels=(1, 2)), st.sampled_from([(1,), (1, 2, 3), (0.4, 1.5)]))
def test_j48(problem, weights):
    X, Y, X_test, nominal = problem.build()
    classes, y = np.unique(Y @ 2 ** np.arange(Y.shape[1]), return_inverse=True)
    weights = np.random.RandomState(problem.seed).choice(weights, len(y))
    expected = Tree(dense(X), y, weights, nominal, len(classes)).answers(dense(X_test))
    assert_allclose(
        J48(nominal=nominal).fit(X, y, weights).predict_proba(X_test), expected, rtol=0, atol=1e-9
    )


def test_a_large_tree_is_walked_as_a_small_one_is_swept():
    X, Y, X_test, nominal = Problem(0, 1500, 3, COLUMN_KINDS, missing=0.02, n_test=200).build()
    model = J48(nominal=nominal, unpruned=True, mdl_correction=False).fit(X, Y @ [1, 2, 4])
    assert len(model.format_trees()[0].splitlines()) > 200
    assert_array_equal(model.predict_proba(X_test), model.predict_proba(sparse.csr_array(X_test)))


@pytest.mark.parametrize("n_labels", [1, 3, 9])
@pytest.mark.parametrize("weights", [(1,), (1, 2, 3)])
def test_counted_flags_grow_the_tree_that_scanned_columns_grow(n_labels, weights):
    X, Y, _, _ = Problem(n_labels, 1500, n_labels, ("word",) * 300, is_sparse=True).build()
    y, weights = Y @ 2 ** np.arange(n_labels), np.random.RandomState(0).choice(weights, len(Y))
    # A column of 0 and 2 is no flag, but has the same cut.
    counted, scanned = (J48(unpruned=True).fit(rows, y, weights).format_trees()[0] for rows in (X, 2 * X))
    assert counted == scanned
    assert "|   " * 30 in counted


SLOW_METHODS = {
    "br": methods.br,
    "cc": methods.cc,
    "ecc": methods.ecc,
    "clr": methods.clr,
    "lp": methods.lp,
    "rakel1": methods.rakel1,
    "homer": partial(methods.homer, cluster=lambda points: em_clusters(points, 3)),
    "mlknn": methods.mlknn,
    "adaboost-mh": methods.adaboost_mh,
}


@pytest.mark.parametrize("name", SLOW_METHODS)
def test_methods(name):
    # The slow tree adds fractional weights in another order, which an exact tie in a vote would show.
    missing = (0.0, 0.15) if name in ("br", "mlknn", "adaboost-mh") else (0.0,)

    @seeded(3 if name == "ecc" else 12)
    @given(problems(rows=(8, 24), labels=(5, 7), missing=missing))
    def check(problem):
        X, Y, X_test, nominal = problem.build()
        scores = mekatwin.make_classifier(name, nominal=nominal).fit(X, Y).predict_proba(X_test)
        assert_allclose(scores, SLOW_METHODS[name](dense(X), Y, dense(X_test), nominal), rtol=0, atol=1e-9)

    check()


@pytest.mark.parametrize("seed", range(15))
def test_clusterings(seed):
    _, Y, _, _ = Problem(seed, 30 + seed, 6 + seed, COLUMN_KINDS[:2]).build()
    points = np.ascontiguousarray(Y.T, np.float64)
    assert_array_equal(balanced_clusters(points, 3), clustering.balanced(points))
    # Equally good k-means runs can number the same clusters differently.
    fast, slow = em_clusters(points, 3), clustering.em(points)
    assert_array_equal(fast[:, np.newaxis] == fast, slow[:, np.newaxis] == slow)


def test_long_columns_are_sorted_whatever_the_lengths_of_their_neighbours():
    random = np.random.RandomState(0)
    X = random.randint(1, 50, (300, 130)) * 0.5 - 9.25
    for column, n_zeros in {3: 10, 4: 10, 5: 280, 6: 10, 70: 300, 129: 1}.items():
        X[random.permutation(300)[:n_zeros], column] = 0
    X[5, 8] = np.nan
    schema, rows = read_training_rows(X, None, "")
    columns, start, in_order, values = sorted_table(Store(rows, schema.n_values)).sorted
    assert columns.tolist() == [column for column in range(130) if column != 70]
    for column, first, end in zip(columns, start, start[1:], strict=False):
        assert_array_equal(values[first:end], np.sort(X[X[:, column] != 0, column]))
        assert_array_equal(values[first:end], X[in_order[first:end], column])
