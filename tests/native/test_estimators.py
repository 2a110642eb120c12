"""scikit-learn's conventions, bad input, and the answers that Java lacks."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mekatwin
import mekatwin_native as native
from support.problems import COLUMN_KINDS, TWINS, Problem

X, Y, X_TEST, NOMINAL = Problem(0, 40, 6, COLUMN_KINDS, missing=0.05).build()
every_method = pytest.mark.parametrize("name", TWINS)


def scores_of(name, X, Y, X_test, nominal=None, **parameters):
    return mekatwin.make_classifier(name, nominal=nominal, **parameters).fit(X, Y).predict_proba(X_test)


def test_j48_passes_the_checks_of_scikit_learn():
    results = check_estimator(native.J48(), on_skip=None, on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    # Weka's J48 counts rows, not weight, in a few of its rules, so weights are not copies.
    assert {name for name in failed if "sample_weight_equivalence" not in name} == set()
    assert len(results) > 40


@every_method
def test_both_engines_have_the_same_parameters(name):
    twin, java = (mekatwin.make_classifier(name, engine).get_params() for engine in ("native", "meka"))
    assert twin.pop("estimator", None) is None
    assert twin == {
        key: value
        for key, value in java.items()
        if key not in ("time_limit", "heap", "jars", "meka_version", "strict_math")
    }


@every_method
def test_fit_clone_and_pickle(name):
    model = mekatwin.make_classifier(name, nominal=NOMINAL, threshold=0.3)
    with pytest.raises(NotFittedError):
        model.predict_proba(X_TEST)
    given = X.copy()
    scores = model.fit(given, Y).predict_proba(X_TEST)
    given[:] = 0
    assert (scores.dtype, scores.shape) == (np.float64, (len(X_TEST), 6))
    assert_array_equal(model.classes_, np.tile([0, 1], (6, 1)))
    assert_array_equal(model.predict(X_TEST), scores >= 0.3)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X_TEST), scores)
    assert_array_equal(clone(model).fit(X[:9], 1 - Y[:9]).fit(X, Y).predict_proba(X_TEST), scores)


@every_method
def test_pipelines_and_searches(name):
    pipeline = make_pipeline(StandardScaler(), mekatwin.make_classifier(name))
    held_out = cross_val_predict(pipeline, X, Y, cv=2, method="predict_proba")
    assert_array_equal(held_out[20:], pipeline.fit(X[:20], Y[:20]).predict_proba(X[20:]))
    parameter = f"{pipeline.steps[-1][0]}__threshold"
    search = GridSearchCV(pipeline, {parameter: [2, 0]}, scoring="recall_micro", cv=2, error_score="raise")
    assert search.fit(X, Y).best_params_ == {parameter: 0}


@every_method
def test_scores_do_not_depend_on_storage(name):
    expected = scores_of(name, X, Y, X_TEST, NOMINAL)
    read_only = np.asfortranarray(X_TEST)
    read_only.flags.writeable = False
    for train, test in [(sparse.csc_matrix(X), read_only), (X.tolist(), sparse.coo_array(X_TEST))]:
        assert_array_equal(scores_of(name, train, sparse.csr_array(Y), test, NOMINAL), expected)

    ((column, count),) = NOMINAL.items()
    values = np.vstack([X, X_TEST])
    frame, words = pd.DataFrame(values).add_prefix("f"), list("qwerty"[:count])
    frame[f"f{column}"] = pd.Categorical.from_codes(
        np.nan_to_num(values[:, column], nan=-1).astype(int), words
    )
    recoded = frame[len(X) :].astype({f"f{column}": pd.CategoricalDtype(sorted(words))})
    assert_array_equal(scores_of(name, frame[: len(X)], pd.DataFrame(Y, dtype=bool), recoded), expected)


@every_method
def test_sparse_input_stays_sparse(name):
    wide = sparse.random_array((3000, 100_000), density=1e-4, format="csr", rng=np.random.default_rng(0))
    scores_of(name, X, Y, X_TEST)
    tracemalloc.start()
    scores_of(name, wide[:40], Y, wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * wide.shape[1] * 8  # Less than even the training rows would take dense.


@every_method
@pytest.mark.parametrize(("n_rows", "n_labels"), [(1, 1), (1, 6), (2, 2), (2, 30), (20, 3), (20, 4)])
def test_there_is_an_answer_where_java_has_none(name, n_rows, n_labels):
    scores = scores_of(name, *Problem(1, n_rows, n_labels, COLUMN_KINDS).build())
    assert scores.shape == (30, n_labels)
    assert ((scores >= 0) & (scores <= 1)).all()


def test_the_natural_answers():
    features, same = np.arange(4.0)[:, np.newaxis], np.tile([1, 0, 1, 0], (4, 1))
    for name in ("lp", "rakel1", "rakel2", "homer-balanced"):
        assert_array_equal(scores_of(name, features, same, features), same)
    assert_array_equal(
        scores_of("mlknn", X[:5], Y[:5], X_TEST, k=10), scores_of("mlknn", X[:5], Y[:5], X_TEST, k=4)
    )
    assert scores_of("mlknn", [[0.0]], [[1, 0]], [[5.0]]) == pytest.approx(np.array([[2 / 3, 1 / 3]]))


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("br", {"confidence": 0}, "confidence must be a number above"),
        ("br", {"min_leaf": 1.5}, "min_leaf must be an integer"),
        ("br", {"unpruned": "no"}, "unpruned must be True or False"),
        ("br", {"threshold": np.nan}, "threshold must be a number"),
        ("br", {"nominal": {7: 2}}, "column indices, from 0 to 6"),
        ("br", {"nominal": {0: 2}}, "Nominal column 0"),
        ("br", {"nominal": [5]}, "nominal must map"),
        ("cc", {"order": [0, 1, 2, 3, 4, 4]}, "each label's index once"),
        ("cc", {"order": "random"}, "'shuffled' or 'columns'"),
        ("mlknn", {"k": 0}, "k must be an integer from 1"),
        ("ebr", {"percent": 101}, "from 1 to 100"),
        ("ecc", {"seed": 2**31}, "seed must be an integer"),
        ("homer", {"n_clusters": 1}, "n_clusters must be an integer from 2"),
    ],
)
def test_bad_parameters_are_named(name, parameters, message):
    with pytest.raises(ValueError, match=message):
        mekatwin.make_classifier(name, **parameters).fit(X, Y)


@pytest.mark.parametrize(
    ("train", "labels", "test", "message"),
    [
        (X, 2 * Y, X_TEST, "only 0 and 1"),
        (X, np.where(Y, np.nan, 0), X_TEST, "only 0 and 1"),
        (X, Y[:, 0], X_TEST, "a column for each label"),
        (X, Y[1:], X_TEST, "40 rows, but the labels have 39"),
        (X[:0], Y[:0], X_TEST, "0 sample"),
        (X, Y, X_TEST[:, 1:], "6 features"),
        (X, Y, X_TEST + np.eye(30, 7) * 99, "Nominal column 5"),
        (X, Y, np.full((1, 7), np.inf), "infinity"),
        (pd.DataFrame(X).add_prefix("f"), Y, pd.DataFrame(X).add_prefix("g"), "columns that it had in fit"),
        (pd.DataFrame(X).astype({0: str}), Y, X_TEST, "Column 0 is not numeric"),
    ],
)
def test_bad_data_is_named(train, labels, test, message):
    with pytest.raises(ValueError, match=message):
        scores_of("br", train, labels, test, NOMINAL)


def test_a_failed_fit_leaves_no_model_behind():
    model = native.BinaryRelevance().fit(X, Y)
    with pytest.raises(ValueError, match="only 0 and 1"):
        model.fit(X[:, :2], 2 * Y)
    with pytest.raises(NotFittedError):
        model.predict_proba(X_TEST[:, :2])


def test_an_edit_to_a_callee_is_compiled_and_announced(tmp_path, monkeypatch):
    monkeypatch.setenv("MEKATWIN_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "mekatwin_trial"
    folder.mkdir()
    header = "from mekatwin_native.compiling import kernel, step\n"
    (folder / "caller.py").write_text(
        f"{header}from .callee import one\n@kernel\ndef two(): return 2 * one()"
    )

    def run(value):
        (folder / "callee.py").write_text(f"{header}@step\ndef one(): return {value}")
        code = "from mekatwin_trial.caller import two; print(two())"
        done = subprocess.run(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    assert [run(1), run(1), run(5)] == [("2", True), ("2", False), ("10", True)]
