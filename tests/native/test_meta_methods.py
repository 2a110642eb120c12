"""Oddities and limits of MEKA's meta methods, stacking, BRkNN and IBLR. test_twins.py has their options."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import mekatwin
from mekatwin_native import (
    ERFH,
    IBLR,
    MBR,
    BaggingMLdup,
    BRkNN,
    IBk,
    MekaHOMER,
    MLkNN,
    MulanWrapper,
    MultiLabelStacking,
    NoTwin,
    RandomSubspaceML,
    SubsetMapper,
    from_java,
)
from mekatwin_native.methods.meka.meta.subset_mapper import as_bit_strings
from mekatwin_native.methods.meka.mulan_wrapper import as_printed
from mekatwin_native.methods.mulan.mlknn import brknn
from mekatwin_native.weka.number_text import number_text
from support.java import elsewhere
from support.problems import COLUMN_KINDS, Problem

X, Y, X_TEST, NOMINAL = Problem(3, 24, 6, COLUMN_KINDS).build()
WEKA = "weka.classifiers."
EVERY = (BaggingMLdup, RandomSubspaceML, MBR, SubsetMapper, MekaHOMER, ERFH, MulanWrapper, MultiLabelStacking)


@pytest.mark.parametrize(
    "text",
    [
        f"meka.MBR -W meka.BR -- -W {WEKA}functions.Logistic -- -R 1",  # It drops the scores.
        f"meka.MBR -W meka.BR -- -W {WEKA}lazy.IBk -- -W 9",  # Scoring its training rows widens its ranges.
        f"meka.MBR -W meka.BR -- -W {WEKA}trees.RandomTree",  # The label is printed before the scores.
        "meka.SubsetMapper -W meka.RandomSubspaceML",  # 10 votes are two digits.
        f"meka.HOMER -t PCut1 -W meka.BR -- -W {WEKA}lazy.IBk",
        "meka.BaggingML -I 2 -W meka.MULAN -- -S MLkNN",  # It takes no notice of weights.
        "mulan.MultiLabelStacking(RandomTree(), SMO(), metaPercentage=0.7)",
    ],
)
def test_what_a_wrapper_and_its_base_do_to_each_other_is_as_in_java(text):
    twin, java = (mekatwin.make_classifier(text, it, NOMINAL).fit(X, Y) for it in ("native", "meka"))
    assert_allclose(twin.predict_proba(X_TEST), java.predict_proba(X_TEST), rtol=0, atol=elsewhere(1e-6))


def test_mulans_training_rows_are_rounded_and_its_test_rows_are_not():
    rows, labels = np.array([[1], [2], [3], [4]]) * 1e-7 + 0.5, [[1, 0], [1, 0], [0, 1], [0, 1]]
    assert (MulanWrapper(IBk(), preset="BR").fit(rows, labels).predict_proba(rows) == 0.5).all()
    rounded = MulanWrapper(preset="BR").fit([[0], [1.0000004], [2], [3]], labels)
    assert rounded.predict([[1], [1.0000004]]).tolist() == [[1, 0], [0, 1]]


def test_rounding_is_that_of_wekas_text():
    random = np.random.RandomState(0)
    halves = (random.randint(-(10**8), 10**8, 300) + 0.5) / 1e6
    values = np.r_[halves, random.randn(300) * 10.0 ** random.randint(-8, 18, 300), 5e-7, 0.0078125, 1e308]
    assert as_printed(values).tolist() == [float(number_text(value)) for value in values.tolist()]
    assert np.isnan(as_printed(np.array([np.nan])))


def test_a_count_of_ten_votes_moves_the_later_labels_on():
    scores = np.array([[10, 3, 0, 1], [0.49, 0.5, 0, 100], [0, 0, 0, 9.5]])
    assert as_bit_strings(scores.T).T.astype(int).tolist() == [[1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 0, 1]]


def test_clustering_ends_where_javas_does_not():
    # Equal labels leave a cluster empty, whose centre is then divided by 0.
    same = np.ones((len(X), 14), int)
    model = ERFH().fit(X, same)
    assert model.hangs_in_java_
    assert model.predict(X_TEST).all()
    assert not MekaHOMER().fit(X, same).hangs_in_java_


def test_homer_never_predicts_from_rows_without_labels():
    assert not MekaHOMER(node_threshold=-1).fit(X, np.zeros_like(Y)).predict(X_TEST).any()


@pytest.mark.parametrize("method", [*EVERY, BRkNN, IBLR])
@pytest.mark.parametrize(("n_rows", "n_labels"), [(1, 6), (2, 6), (5, 1)])
def test_few_rows_or_one_label_get_an_answer(method, n_rows, n_labels):
    scores = method().fit(X[:n_rows, :1], Y[:n_rows, :n_labels]).predict_proba(X_TEST[:, :1])
    assert scores.shape == (len(X_TEST), n_labels)
    assert ((scores >= 0) & (scores <= (10 if method is RandomSubspaceML else 1))).all()


@pytest.mark.parametrize("method", [MBR, MultiLabelStacking])
def test_a_classifier_of_scikit_learn_sees_the_fractions_of_scores(method):
    seen = []

    class Spy(LogisticRegression):
        def fit(self, X, y):
            seen.append(X)
            return super().fit(X, y)

    (method(Spy()) if method is MBR else method(Spy(), Spy())).fit(X[:12, :2], Y[:12, :2])
    assert ((seen[-1][:, :2] > 0) & (seen[-1][:, :2] < 1)).any()


@pytest.mark.parametrize(
    "model",
    [
        MBR(IBk(window=9)),
        MekaHOMER(IBk(), node_threshold="pcutl"),
        MultiLabelStacking(IBk(k=3), with_features=True, label_share=0.5),
        BRkNN(k=3, extension="b", choose_k=True),
        IBLR(k=3, with_features=True),
    ],
    ids=repr,
)
def test_storage_and_pickling_change_nothing(model):
    expected = model.fit(X, Y).outputs(X_TEST)
    assert_array_equal(pickle.loads(pickle.dumps(model)).outputs(sparse.csr_array(X_TEST)), expected)
    assert_array_equal(model.fit(sparse.csr_array(X), Y).outputs(X_TEST), expected)


@pytest.mark.parametrize("label", [0, 1])
def test_brknn_b_answers_where_the_neighbours_have_no_label_or_all(label):
    model = BRkNN(k=20, extension="b", threshold="own").fit(X, np.full_like(Y, label))
    assert (model.predict(X_TEST) == label).all()


def test_brknn_searches_in_parts_with_the_same_result(monkeypatch):
    model = BRkNN(k=6, extension="a", choose_k=True)
    expected = model.fit(X, Y).outputs(X_TEST)
    monkeypatch.setattr(brknn, "_DISTANCES_AT_ONCE", 100)
    assert_array_equal(model.fit(X, Y).outputs(X_TEST), expected)


def test_mlknn_predicts_a_label_on_which_java_tosses_a_coin():
    pairs = [[0], [1], [3], [4], [6], [7], [9], [10]]  # Their labels agree as often as not.
    scores, decisions = MLkNN().fit(pairs, [[1], [1], [0], [0], [1], [0], [0], [1]]).outputs([[0]])
    assert (scores.item(), decisions.item()) == (0.5, True)


def test_iblr_equals_mulans_of_2013_on_rows_where_todays_logistic_ends_elsewhere():
    data = mekatwin.load_dataset("yeast")
    rows, labels, test_rows = data.X[:32], data.Y[:32], data.X[-20:]
    java = mekatwin.bridge.IBLR(k=10, stack="2013").fit(rows, labels).predict_proba(test_rows)
    assert_allclose(IBLR().fit(rows, labels).predict_proba(test_rows), java, rtol=0, atol=elsewhere(1e-6))


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("meka.MULAN -S BPMLL", NoTwin, "BPMLL .* does not repeat"),
        ("meka.MULAN -S IBLR_ML", NoTwin, "IBLR_ML .* throws"),
        ("meka.MULAN -S HOMER.Random.3.LabelPowerset", NoTwin, "HOMER.Random .* does not repeat"),
        ("meka.MULAN -S HOMER", ValueError, "like HOMER.Clustering.3.BinaryRelevance"),
        ("mulan.IBLR_ML()", NoTwin, "throws when it predicts"),
        ("meka.MBR -W meka.CC", ValueError, "must be MEKA's binary relevance"),
        ("meka.BaggingML -W meka.SubsetMapper -- -W meka.MBR", NoTwin, "reads the wrong features"),
        ("meka.ERFH -W meka.SubsetMapper -- -W meka.CC", NoTwin, "would reseed"),
        ("meka.HOMER -W meka.MULAN -- -S HOMER.Clustering.3.LabelPowerset", NoTwin, "renames the labels"),
        ("meka.HOMER -k 1", ValueError, "n_parts must be an integer from 2"),
        ("meka.HOMER -t [0.5,0.5]", ValueError, "a number for each of 3 parts"),
        ("meka.HOMER -t half", ValueError, "a number, PCut1, PCutL or a list"),
        ("mulan.MultiLabelStacking(J48(), IBk(0))", ValueError, "In meta_estimator: k must"),
    ],
)
def test_refusals_say_why(text, error, message):
    with pytest.raises(error, match=message):
        from_java(text)
