"""A learner on a view must equal the learner on the table that the view stands for, as Java is given it."""

import re
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import mekatwin_bridge as bridge
import mekatwin_native as native
from mekatwin_native.core.answers import as_matrix
from mekatwin_native.core.inputs import read_training_rows
from mekatwin_native.core.learner import Tasks
from mekatwin_native.core.method import by_row
from mekatwin_native.core.store import Query, Store
from mekatwin_native.core.views import Extras, Samples, Views
from support.problems import COLUMN_KINDS, Problem

N_ROWS, N_TEST = 60, 40
# J48 grows trees in one way on whole weights and known values, and in another on all else.
both_ways = pytest.mark.parametrize("missing", [0.0, 0.1])
both_learners = pytest.mark.parametrize("learner", [native.J48(), native.NaiveBayes()], ids=repr)


class Case(NamedTuple):
    """Training rows, and after them the test rows."""

    X: np.ndarray
    Y: np.ndarray
    nominal: dict

    @classmethod
    def of(cls, seed, missing):
        X, Y, _, nominal = Problem(seed, N_ROWS + N_TEST, 3, COLUMN_KINDS, missing=missing).build()
        return cls(X, Y, nominal)


def assert_as_on_a_table(learner, case, y, *, rows=None, weights=None, features=None, extras=(), n_leading=0):
    """`extras` are pairs of a column and its number of values. Returns J48's tree."""
    X, _, nominal = case
    rows = np.arange(N_ROWS) if rows is None else rows
    weights = np.ones(len(rows)) if weights is None else weights
    features = np.ones(X.shape[1], bool) if features is None else features
    values = np.array([column for column, _ in extras], np.float64).reshape(-1, len(X))
    added = Extras(values[:, :N_ROWS].copy(), np.array([count for _, count in extras], np.int64), n_leading)
    sample = Samples(np.array([0, len(rows)]), rows.astype(np.uint32), weights.astype(np.float64))
    first = np.zeros(1, np.int64)
    view = Views(sample, first, features[np.newaxis], added, np.ones((1, len(extras)), bool))

    own = [(X[:, column], nominal.get(column, 0)) for column in np.flatnonzero(features)]
    columns = [*extras[:n_leading], *own, *extras[n_leading:]]
    table = np.column_stack([column for column, _ in columns])
    declared = {place: count for place, (_, count) in enumerate(columns) if count}
    plain = bridge.J48 if isinstance(learner, native.J48) else type(learner)
    expected = plain(nominal=declared).fit(table[rows], y[rows], weights).predict_proba(table[N_ROWS:])

    for stored in X, sparse.csr_array(X):
        schema, training = read_training_rows(stored[:N_ROWS], nominal, "a test")
        tasks = Tasks(view, y[np.newaxis, :N_ROWS].astype(np.int32), first, np.array([2]))
        models = learner.fit_many(Store(training, schema.n_values), tasks)
        lines = np.arange(len(extras), dtype=np.int32)[np.newaxis]
        query = Query(schema.read(stored[N_ROWS:]), values[:, N_ROWS:].copy(), lines)
        assert_array_equal(as_matrix(models.distributions(query, first), 0, 2), expected)
    return models.format_tree(0, "01") if isinstance(learner, native.J48) else None


@both_ways
@both_learners
def test_a_numeric_column_can_be_hidden(learner, missing):
    case = Case.of(0, missing)
    y = case.X[:, 0] > 0
    tree = assert_as_on_a_table(learner, case, y, features=np.arange(7) != 0)
    assert tree is None or "x0" not in tree
    tree = assert_as_on_a_table(learner, case, y)
    assert tree is None or tree.startswith("x0")


@both_ways
@both_learners
@pytest.mark.parametrize("seed", range(6))
def test_a_row_can_occur_many_times_with_other_weights(learner, missing, seed):
    case, random = Case.of(seed, missing), np.random.RandomState(seed)
    rows = random.randint(N_ROWS // 2, size=90)
    tree = assert_as_on_a_table(learner, case, case.Y[:, 0], rows=rows, weights=random.randint(1, 4, 90))
    assert tree is None or "x" in tree


@both_ways
@both_learners
@pytest.mark.parametrize(("n_leading", "winner"), [(1, "y0"), (0, "x3")])
def test_extra_columns_can_follow_the_features_and_then_lose_ties(learner, missing, n_leading, winner):
    case = Case.of(1, missing)
    flag = case.X[:, 3]
    tree = assert_as_on_a_table(learner, case, flag == 1, extras=[(flag, 0)], n_leading=n_leading)
    assert tree is None or tree.startswith(winner)


@both_ways
@both_learners
def test_extra_columns_can_hold_probabilities_codes_and_missing_values(learner, missing):
    case, random = Case.of(2, missing), np.random.RandomState(2)
    probabilities, codes = random.random_sample(len(case.X)), random.randint(3, size=len(case.X)) * 1.0
    y = (probabilities > 0.3) & (codes > 0)
    probabilities[random.random_sample(len(y)) < missing] = np.nan
    probabilities[-3:] = np.nan
    tree = assert_as_on_a_table(learner, case, y, extras=[(codes, 3), (probabilities, 0)], n_leading=1)
    assert tree is None or (re.search(r"y1 <= 0\.[23]", tree) and "y0 = 2" in tree)


@pytest.mark.parametrize(
    "name", ["BinaryRelevance", "ClassifierChain", "LabelCombination", "BaggingML", "MLkNN"]
)
def test_a_method_on_views_is_the_method_on_their_tables(name):
    X, Y, nominal = Case.of(3, 0.0)
    Y[:, :2] = X[:, :2] > np.median(X[:, :2], axis=0)  # Each view has one of these columns.
    schema, training = read_training_rows(X[:N_ROWS], nominal, "a test")
    parts, features = [np.arange(40)[::-1], np.arange(25, 60)], np.arange(7) % [[2], [3]] > 0
    samples = Samples(np.array([0, 40, 75]), np.concatenate(parts).astype(np.uint32), np.ones(75))
    method, views = getattr(native, name)(), Views(samples, np.arange(2), features)
    scorers = method.fit_many(Store(training, schema.n_values), views, Y[:N_ROWS], None)
    each = []
    for rows, kept in zip(parts, features, strict=True):
        method.nominal = {new: nominal[old] for new, old in enumerate(np.flatnonzero(kept)) if old in nominal}
        each.append(method.fit(X[rows][:, kept], Y[rows]).predict_proba(X[N_ROWS:, kept]))
    assert not np.array_equal(*each)
    test = schema.read(X[N_ROWS:])
    assert_array_equal([by_row(totals) for totals in scorers.totals(test, 1)], each)
    assert_allclose(by_row(scorers.totals(test, 2)[0]), sum(each), rtol=0, atol=0)
