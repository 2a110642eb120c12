import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import mekatwin_bridge as bridge
from mekatwin_bridge import BinaryRelevance

X = np.array([[0.0, 1], [1, 2], [0, 3], [1, 4]])
Y = np.array([[1, 0], [0, 1], [1, 0], [0, 1]])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (BinaryRelevance(confidence=1), "confidence must be"),
        (BinaryRelevance(min_leaf=2.5), "min_leaf must be"),
        (BinaryRelevance(laplace="no"), "laplace must be"),
        (BinaryRelevance(threshold="high"), "threshold must be"),
        (BinaryRelevance(time_limit=0), "time_limit must be"),
        (BinaryRelevance(heap="2g -verbose"), "heap must be"),
        (BinaryRelevance(meka_version="../1"), "meka_version must be"),
        (BinaryRelevance(jars=[__file__]), "There is no jar"),
        (BinaryRelevance(nominal=[0]), "nominal must map"),
        (BinaryRelevance(nominal={2: 2}), "column indices from 0 to 1"),
        (BinaryRelevance(nominal={0: 0}), "counts from 1"),
        (BinaryRelevance(nominal={1: 4}), "column 1 holds 4"),
        (bridge.ClassifierChain(order=[0, 0]), "each label's index once"),
        (bridge.ClassifierChain(order="random"), "order must be"),
        (bridge.ClassifierChain(seed=2**31), "seed must be"),
        (bridge.HOMER(clustering="spectral"), "clustering must be"),
        (bridge.EnsembleML(percent=0), "percent must be"),
        (bridge.Meka(command=" "), "command must be"),
        (bridge.Mulan(learner="MLkNN("), "learner must be"),
        (bridge.Mulan(learner="MLkNN(2 * 3)"), "neither a value nor a constructor"),
    ],
)
def test_bad_parameters(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, Y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X[:, 0], Y), "rows and columns"),
        ((X[:3], Y), "3 rows"),
        ((X[:0], Y[:0]), "rows and columns"),
        ((X + 1j, Y), "real numbers"),
        ((X + np.inf, Y), "infinity"),
        ((pd.DataFrame({"title": list("abcd")}), Y), "'title' is not numeric"),
        ((X, Y[:, 0]), "a column for each label"),
        ((X, Y * 2), "only 0 and 1"),
        ((X, Y * np.nan), "only 0 and 1"),
        ((X, Y.astype(str)), "only 0 and 1"),
        ((X, Y, [1, 1, -1, 1]), "sample_weight"),
    ],
)
def test_bad_training_rows(arguments, message):
    with pytest.raises(ValueError, match=message):
        BinaryRelevance().fit(*arguments)


def test_bad_test_rows():
    model = BinaryRelevance(nominal={0: 2}).fit(pd.DataFrame(X, columns=["a", "b"]), Y)
    for X_test, message in [
        (X[:, :1], "1 features"),
        (pd.DataFrame(X, columns=["b", "a"]), "same order"),
        (sparse.csr_array([[0.5, 1]]), "column 0 holds 0.5"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict_proba(X_test)


def test_unsorted_and_repeated_sparse_entries_are_summed_in_a_copy():
    untidy = sparse.csr_array(([7.0, 0.5, 0.5], [1, 0, 0], [0, 3]), shape=(1, 2))
    assert_array_equal(BinaryRelevance().fit(X, sparse.csr_array(Y)).predict_proba(untidy), [[0, 1]])
    assert list(untidy.indices) == [1, 0, 0]


def test_read_only_and_strided_arrays():
    frozen = np.asfortranarray(X), X.copy(), Y.astype(np.int32)
    for array in frozen:
        array.setflags(write=False)
    assert_array_equal(BinaryRelevance().fit(frozen[0], frozen[2]).predict(frozen[1]), Y)


def test_a_category_unseen_in_training_is_missing():
    model = BinaryRelevance().fit(pd.DataFrame({"kind": pd.Categorical(list("abab"))}), Y)
    assert_array_equal(model.predict_proba(pd.DataFrame({"kind": ["b", "z"]})), [[0, 1], [0.5, 0.5]])


@pytest.mark.parametrize("model", [BinaryRelevance(), bridge.ClassifierChain()])
def test_the_labels_are_called_y(model):
    assert model.fit(X=X, y=Y).score(X=X, y=Y) == 1
    assert model.score(X, np.vstack([Y[:3], Y[:1]]), [1, 1, 1, 3]) == 0.5
    with pytest.raises(TypeError, match="'Y'"):
        model.fit(X, Y=Y)


@pytest.mark.parametrize(
    ("model", "most_labels", "count"),
    [
        (bridge.CalibratedLabelRanking(), 1413, "1,000,405"),
        (bridge.BaggingML(n_members=1000), 1000, "1,001,000"),
        (bridge.EnsembleML(n_members=500), 2000, "1,000,500"),
        (bridge.RAkEL(n_models=None, subset_size=3), 500_000, "1,000,002"),
    ],
)
def test_more_than_a_million_base_models_are_refused_before_any_work(model, most_labels, count):
    model.check(most_labels)
    too_many = np.zeros((4, most_labels + 1), np.int8)
    for work in (
        lambda: model.check(most_labels + 1),
        lambda: model.fit(X, too_many),
        lambda: model.fit_and_score(X, too_many, X),
    ):
        with pytest.raises(ValueError, match=f"would train {count} base models.*limit is 1,000,000"):
            work()
