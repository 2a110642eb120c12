"""scikit-learn's conventions, bad input, and the answers that Java lacks."""

import pickle
import tracemalloc

import joblib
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

import mekatwin
import mekatwin_native as native
from support.problems import COLUMN_KINDS, TWINS, Problem

X, Y, X_TEST, NOMINAL = Problem(0, 40, 6, COLUMN_KINDS, missing=0.05).build()
every_method = pytest.mark.parametrize("name", TWINS)


def scores_of(name, X, Y, X_test, nominal=None, **parameters):
    return mekatwin.make_classifier(name, nominal=nominal, **parameters).fit(X, Y).predict_proba(X_test)


@every_method
def test_both_engines_have_the_same_parameters(name):
    twin, java = (mekatwin.make_classifier(name, engine).get_params() for engine in ("native", "meka"))
    # Java's side has these only in a method's text.
    unshared = ("n_jobs", "label_place", "label_names", "own_threshold", "scoring", "decide_by_scores")
    twin = {key: value for key, value in twin.items() if key not in unshared}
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
    assert_array_equal(scores, scores_of(name, X, Y, X_TEST, NOMINAL))
    assert name == "baseline" or len(np.unique(scores, axis=0)) > 1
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
    X, Y, X_test, nominal = Problem(1, n_rows, n_labels, COLUMN_KINDS).build()
    Y[:, 0] = 1
    scores = scores_of(name, X, Y, X_test, nominal)
    assert scores.shape == (30, n_labels)
    assert ((scores >= 0) & (scores <= 1)).all()
    # The label that every row has is found, but for Java's oddities: a labelset must occur twice to be the
    # baseline, and 67% of one row are none.
    has_repeat = len(np.unique(Y, axis=0)) < n_rows
    predicts_nothing = (name == "baseline" and not has_repeat) or (name == "ebr" and n_rows == 1)
    assert (scores[:, 0] == 0).all() if predicts_nothing else (scores[:, 0] > 0).all()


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
        ("br", {"nominal": {0: 2}}, "nominal column 0"),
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
        (X, Y, X_TEST + np.eye(30, 7) * 99, "nominal column 5"),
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


def test_the_labels_are_called_y():
    expected = native.BinaryRelevance().fit(X, Y).predict_proba(X_TEST)
    assert_array_equal(native.BinaryRelevance().fit(X=X, y=Y).predict_proba(X=X_TEST), expected)
    with pytest.raises(TypeError, match="'Y'"):
        native.BinaryRelevance().fit(X, Y=Y)


@pytest.mark.parametrize(
    ("model", "most_labels"),
    [
        (native.CalibratedLabelRanking(), 1413),
        (native.BaggingML(n_members=5000), 200),
        (native.EnsembleML(native.CalibratedLabelRanking(), n_members=100), 140),
        (native.RAkEL(n_models=10**7), 22),
    ],
)
def test_a_million_models_are_the_limit(model, most_labels):
    model.check(most_labels)
    with pytest.raises(native.TooLarge, match="the limit is 1,000,000"):
        model.fit(X, np.zeros((len(X), most_labels + 1)))


def test_pairs_that_are_trained_in_batches_vote_as_in_one(monkeypatch):
    whole = native.CalibratedLabelRanking().fit(X, Y)
    monkeypatch.setattr("mekatwin_native.methods.mulan.pairwise._BATCH", 3 * len(X))
    batched = native.CalibratedLabelRanking().fit(X, Y)
    [tournament] = batched._scorers.trained
    assert len(tournament.contests) == 4
    assert_array_equal(batched.predict_proba(X_TEST), whole.predict_proba(X_TEST))
    assert batched.format_trees() == whole.format_trees()


@pytest.mark.parametrize("name", ["ecc", "clr", "rakel1", "homer"])
def test_models_that_answer_in_turns_score_as_at_once(name, monkeypatch):
    expected = scores_of(name, X, Y, X_TEST)
    monkeypatch.setattr("mekatwin_native.methods.votes._ANSWERS_AT_ONCE", 2 * len(X_TEST))
    assert_array_equal(scores_of(name, X, Y, X_TEST), expected)


@pytest.mark.parametrize("text", ["ecc", "clr", "lp", "mlknn", "meka.CC -W NaiveBayes"])
def test_a_model_that_joblib_loads_read_only_compiles_nothing(text, tmp_path, monkeypatch):
    model = mekatwin.make_classifier(text).fit(X, Y)
    expected = model.predict_proba(X_TEST)
    joblib.dump(model, tmp_path / "model")
    monkeypatch.setattr("mekatwin_native.compiling.internals.cache.CachedKernel.compile", None)
    assert_array_equal(joblib.load(tmp_path / "model", mmap_mode="r").predict_proba(X_TEST), expected)


def test_a_pickle_of_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("mekatwin_native.core.estimator.PICKLE_FORMAT", 99)
        saved = pickle.dumps(native.MLkNN())
    with pytest.raises(ValueError, match="a later version of mekatwin"):
        pickle.loads(saved)
