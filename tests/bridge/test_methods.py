"""The estimators build the Java objects that they claim to, and pass rows on unchanged."""

from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.utils.validation import has_fit_parameter

import mekatwin_bridge as bridge
from mekatwin_bridge import JavaError, Meka, Mulan
from support.java import in_java

TREE = {
    "confidence": 0.1,
    "min_leaf": 3,
    "collapse": False,
    "subtree_raising": False,
    "laplace": True,
    "mdl_correction": False,
}
OPTIONS = "-C 0.1 -M 3 -O -S -A -J"
MEKA_TREE = f"-W weka.classifiers.trees.J48 -- {OPTIONS}"
MULAN_TREE = f"J48(options='{OPTIONS}')"
MEMBER = "-W meka.classifiers.multilabel."

TWINS = [
    (bridge.MajorityLabelset(), Meka(command="MajorityLabelset")),
    (bridge.BinaryRelevance(**TREE), Meka(command=f"BR {MEKA_TREE}")),
    (bridge.BinaryRelevance(unpruned=True), Meka(command="BR -W weka.classifiers.trees.J48 -- -U")),
    (bridge.ClassifierChain(order="columns", seed=3), Meka(command="CC")),
    (bridge.ClassifierChain(seed=2, **TREE), Meka(command=f"CC -S 2 {MEKA_TREE}")),
    (bridge.LabelCombination(**TREE), Meka(command=f"LC {MEKA_TREE}")),
    (bridge.CalibratedLabelRanking(**TREE), Meka(command=f"MULAN -S CLR {MEKA_TREE}")),
    (bridge.AdaBoostMH(n_rounds=3), Mulan(learner="IncludeLabelsClassifier(AdaBoostM1(numIterations=3))")),
    (bridge.MLkNN(k=10), Meka(command="MULAN -S MLkNN")),
    (bridge.MLkNN(k=3, smoothing=2), Mulan(learner="MLkNN(3, 2.0)")),
    (bridge.RAkEL(), Meka(command="MULAN -S RAkEL1")),
    (bridge.RAkEL(n_models=None, subset_size=3), Meka(command="MULAN -S RAkEL2")),
    (
        bridge.RAkEL(n_models=4, subset_size=2, seed=5, **TREE),
        Mulan(learner=f"RAkEL(LabelPowerset({MULAN_TREE}), 4, 2, seed=5)"),
    ),
    (
        bridge.HOMER(n_clusters=2, **TREE),
        Mulan(learner=f"HOMER(BinaryRelevance({MULAN_TREE}), 2, HierarchyBuilder.Method.Clustering)"),
    ),
    (bridge.HOMER(clustering="balanced"), Mulan(learner="HOMER")),
    (
        bridge.BaggingML(n_members=3, seed=4, **TREE),
        Meka(command=f"meta.BaggingML -I 3 -S 4 {MEMBER}CC -- {MEKA_TREE}"),
    ),
    (bridge.EnsembleML(n_members=3, percent=50), Meka(command=f"EnsembleML -I 3 -P 50 {MEMBER}BR")),
]


@pytest.mark.parametrize(("estimator", "original"), TWINS, ids=[str(i) for i in range(len(TWINS))])
def test_parameters_mean_what_javas_options_do(estimator, original, rows):
    X, Y, X_test = rows
    assert_array_equal(estimator.fit(X, Y).predict_proba(X_test), original.fit(X, Y).predict_proba(X_test))


def test_a_chain_is_shuffled_by_seed_0_too(rows):
    X, Y, _ = rows
    shuffled = bridge.ClassifierChain().fit(X, Y).format_trees()
    assert shuffled == bridge.ClassifierChain(order=[4, 1, 2, 5, 3, 0]).fit(X, Y).format_trees()
    assert shuffled[0] == bridge.BinaryRelevance().fit(X, Y).format_trees()[4]


def test_scores_come_back_in_column_order():
    X = np.array([[-4, -3, -2, -1, 1, 2, 3, 4]]).T
    chain = bridge.ClassifierChain(order=[2, 0, 1]).fit(X, [[x > 0, 0, 1] for x in X[:, 0]])
    assert_array_equal(chain.predict_proba([[3]]), [[1, 0, 1]])
    assert chain.format_trees() == [": 1 (8.0)", "x0 <= -1: 0 (4.0)\nx0 > -1: 1 (4.0)", ": 0 (8.0)"]


def test_weights_reach_the_trees():
    X, weights = [[0], [1], [2]], [1, 1, 2]
    model = bridge.BinaryRelevance(min_leaf=9).fit(X, [[1, 0], [0, 0], [0, 1]], sample_weight=weights)
    assert_array_equal(model.predict_proba([[0]]), [[0.25, 0.5]])
    tree = bridge.J48(min_leaf=9).fit(X, ["c", "a", "b"], sample_weight=weights)
    assert_array_equal(tree.predict_proba([[0]]), [[0.25, 0.5, 0.25]])
    assert tree.predict([[0]]) == ["b"]


@pytest.mark.parametrize("cls", dict.fromkeys(type(it) for twins in TWINS for it in twins))
def test_fit_takes_weights_exactly_where_they_change_javas_scores(cls, rows):
    X, Y, X_test = rows
    estimator = cls(learner="LabelPowerset") if cls is Mulan else cls()
    Y = Y[np.arange(len(Y)) % 7]  # MajorityLabelset counts only the labelsets that recur.
    plain = estimator.fit(X, Y).predict_proba(X_test)
    weights = np.where((Y[6] == Y).all(axis=1), 9.0, 0.5)
    if has_fit_parameter(estimator, "sample_weight"):
        assert (estimator.fit(X, Y, sample_weight=weights).predict_proba(X_test) != plain).any()
    else:
        assert_array_equal(estimator._fit_labels(X, Y, weights).predict_proba(X_test), plain)


def test_numbers_are_not_rounded_on_their_way():
    # ML-kNN scales by the range, which six decimals would make 0.
    model = bridge.MLkNN().fit([[1e-7], [1.1e-7], [4e-7], [4.1e-7]], [[1, 0], [1, 0], [0, 1], [0, 1]])
    assert_allclose(model.predict_proba([[1e-7], [4e-7]]), [[0.75, 0.25], [0.25, 0.75]], rtol=1e-15)


def test_ties_are_drawn_row_after_row_and_anew_in_each_call():
    X, Y, same_rows = [[0], [1]], [[1, 0, 1, 0, 1, 0], [0, 1, 0, 1, 0, 1]], np.zeros((12, 1))
    model = bridge.RAkEL().fit(X, Y)
    scores = model.predict_proba(same_rows)
    assert len(np.unique(scores, axis=0)) > 1
    assert_array_equal(model.predict_proba(same_rows), scores)
    for _ in ("with the warm-up", "without"):
        assert_array_equal(model.fit_and_score(X, Y, same_rows, "ties").scores, scores)


def sparse_cases():
    """Counts with many zeros, and rows without a label: where Weka's ranges of sparse rows go wrong."""
    for seed in range(12):
        random = np.random.default_rng(seed)
        X = random.integers(1, 9, (30, 3)) * (random.random((30, 3)) < 0.7)
        yield X[:8], random.random((8, 6)) < 0.15, X[8:]


@pytest.mark.parametrize(
    ("estimator", "plain"),
    [
        (bridge.MLkNN(), "MLkNN(1, 1.0)"),
        (bridge.HOMER(), "HOMER(BinaryRelevance, 3, HierarchyBuilder.Method.Clustering)"),
    ],
)
def test_sparse_rows_score_as_dense_ones_where_plain_javas_do_not(estimator, plain):
    plain_differences = 0
    for X, Y, X_test in sparse_cases():
        dense = estimator.fit(X, Y).predict_proba(X_test)
        X, X_test = sparse.csr_array(X), sparse.csr_array(X_test)
        assert_array_equal(estimator.fit(X, Y).predict_proba(X_test), dense)
        assert_array_equal(Mulan(learner=plain).fit(X, Y).predict_proba(X_test), dense)
        as_stored = Mulan(learner=plain, sparse_rows=True).fit(X, Y).predict_proba(X_test)
        plain_differences += not np.array_equal(as_stored, dense)
    assert plain_differences > 0


def listed_labels(count):
    from jpype import JClass

    names = JClass("mekatwin.LabelNames")()
    for label in range(count):
        names.addRootNode(JClass("mulan.data.LabelNodeImpl")(f"y{label}"))
    return list(names.getLabelNames())


@pytest.mark.parametrize(("count", "buckets"), [(6, 16), (12, 32), (23, 32), (24, 64), (36, 64), (48, 128)])
def test_homer_starts_from_java_17s_hash_order_on_any_java(count, buckets):
    hashes = [
        reduce(lambda value, letter: 31 * value + ord(letter), name, 0)
        for name in in_java(listed_labels, count)
    ]
    places = [(value ^ value >> 16) % buckets for value in hashes]
    assert len(places) == count
    assert places == sorted(places)


def test_fit_and_score_times_java_and_fits_nothing(rows):
    X, Y, X_test = rows
    model = bridge.BaggingML()
    timed = model.fit_and_score(X, Y, X_test)
    assert not hasattr(model, "classes_")
    assert_array_equal(timed.scores, model.fit(X, Y).predict_proba(X_test))
    assert timed.kind == "confidences"
    assert timed.fit_seconds > 0
    assert timed.predict_seconds >= 0


def test_test_rows_are_sent_once_for_a_key(rows):
    X, Y, X_test = rows
    model = bridge.MLkNN()
    first = model.fit_and_score(X, Y, X_test, "fold 0").scores
    assert_array_equal(model.fit_and_score(X, Y, None, "fold 0").scores, first)
    assert_array_equal(model.fit_and_score(X, Y, X_test[::-1], "fold 1").scores, first[::-1])
    assert model.fit_and_score(X, Y[:, :4], X_test[:5], "fold 1").scores.shape == (5, 4)
    for size in (3, 2):
        assert_array_equal(model.fit_and_score(X, Y, X_test[:size]).scores, first[:size])


def test_javas_failure_comes_back_with_its_message():
    with pytest.raises(JavaError, match="Cannot handle unary class"):
        bridge.LabelCombination().fit([[0], [1]], [[1, 0], [1, 0]])


@pytest.mark.parametrize(
    ("estimator", "labels", "plain"),
    [
        (bridge.RAkEL(), 2, "RAkEL(LabelPowerset, 10, 1)"),
        (bridge.RAkEL(subset_size=3), 3, "RAkEL(LabelPowerset, 10, 3)"),
        (bridge.RAkEL(), 4, None),  # Java would never return.
        (bridge.HOMER(), 2, "HOMER"),
    ],
)
def test_too_few_labels_are_refused_before_any_work(estimator, labels, plain, rows):
    estimator.check()
    with pytest.raises(JavaError, match="Too few labels"):
        estimator.check(labels)
    if plain:
        with pytest.raises(JavaError, match="Exception"):
            Mulan(learner=plain).fit(rows[0], rows[1][:, :labels])
