"""Classifiers of scikit-learn as the learners of native methods."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import mekatwin_native as native
from slow.java import Random
from support.problems import COLUMN_KINDS, Problem

X, Y, X_TEST, _ = Problem(4, 50, 5, ("continuous", "signed", "discrete", "continuous")).build()
METHODS = ["BinaryRelevance", "ClassifierChain", "LabelCombination", "CalibratedLabelRanking"]
METHODS += ["RAkEL", "HOMER", "BaggingML", "EnsembleML"]
every_method = pytest.mark.parametrize("method", [getattr(native, name) for name in METHODS], ids=METHODS)


def by_hand(classifier, X, Y, **options):
    return np.column_stack([clone(classifier).fit(X, y, **options).predict_proba(X_TEST)[:, 1] for y in Y.T])


class Tree:
    """J48, seen only through fit and predict_proba."""

    def fit(self, X, y, sample_weight=None):
        self.tree = native.J48().fit(X, y, sample_weight)

    def predict_proba(self, X):
        return self.tree.predict_proba(X)


@every_method
def test_the_adapter_gives_a_method_what_the_batch_gives_it(method):
    adapted, batched = (method(learner).fit(X, Y).predict_proba(X_TEST) for learner in (Tree(), None))
    assert_array_equal(adapted, batched)
    assert len(np.unique(batched, axis=0)) > 3


def test_binary_relevance_is_a_loop_over_the_labels():
    learner = LogisticRegression(C=0.3)
    for stored in X, sparse.csr_array(X):
        model = native.BinaryRelevance(learner).fit(stored, Y)
        assert_allclose(model.predict_proba(X_TEST), by_hand(learner, stored, Y), rtol=0, atol=1e-12)
    assert not hasattr(learner, "coef_")
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X_TEST), model.predict_proba(X_TEST))


def test_a_chain_passes_the_earlier_labels_first_and_in_column_order():
    learner, order = DecisionTreeClassifier(max_depth=3, random_state=0), [3, 0, 4, 1, 2]
    expected = np.zeros((len(X_TEST), 5))
    for place, label in enumerate(order):
        earlier = sorted(order[:place])
        link = clone(learner).fit(np.hstack([Y[:, earlier], X]), Y[:, label])
        expected[:, label] = link.predict(np.hstack([expected[:, earlier], X_TEST]))
    assert_array_equal(native.ClassifierChain(learner, order=order).fit(X, Y).predict_proba(X_TEST), expected)


def test_a_bag_is_weights_where_they_are_taken_and_else_copies():
    random = Random(1)
    counts = np.bincount([random.below(len(X)) for _ in X], minlength=len(X))
    drawn, copies = np.flatnonzero(counts), np.arange(len(X)).repeat(counts)
    for learner, expected in (
        (GaussianNB(), by_hand(GaussianNB(), X[drawn], Y[drawn], sample_weight=counts[drawn])),
        (KNeighborsClassifier(), by_hand(KNeighborsClassifier(), X[copies], Y[copies])),
    ):
        bag = native.BaggingML(learner, member="br", n_members=1).fit(X, Y)
        assert_array_equal(bag.predict_proba(X_TEST), expected)
    with pytest.raises(ValueError, match="KNeighborsClassifier takes no sample_weight"):
        native.BinaryRelevance(KNeighborsClassifier()).fit(X, Y, np.full(len(X), 0.5))


def test_a_constant_label_is_predicted_as_it_was():
    labels, weights = (
        np.column_stack([Y[:, 0], np.ones(50), np.zeros(50), np.arange(50) < 5]),
        np.arange(50) >= 5,
    )
    scores = native.BinaryRelevance(LogisticRegression()).fit(X, labels, weights).predict_proba(X_TEST)
    assert_array_equal(scores[:, 1:], np.tile([1, 0, 0], (len(X_TEST), 1)))


def test_a_class_that_a_sample_lacks_keeps_its_column():
    from mekatwin_native.core.simple import Examples
    from mekatwin_native.learners.foreign import ForeignLearner

    rows = native.J48()._store(X).rows
    target = np.where(X[:, 0] > 0, 3, 1)
    model = ForeignLearner(classifier=GaussianNB()).fit_one(
        Examples(rows, np.zeros(4), target, 5, np.ones(50))
    )
    assert_array_equal(model.distributions(rows)[:, [1, 3]], GaussianNB().fit(X, target).predict_proba(X))
    assert not model.distributions(rows)[:, [0, 2, 4]].any()


def test_a_classifier_without_probabilities_gives_its_decisions():
    expected = np.column_stack([LinearSVC().fit(X, y).predict(X_TEST) for y in Y.T])
    assert_array_equal(native.BinaryRelevance(LinearSVC()).fit(X, Y).predict_proba(X_TEST), expected)


def test_a_learner_that_writes_into_its_rows_harms_no_other():
    given, test = X.copy(), X_TEST.copy()
    scores = native.BinaryRelevance(make_pipeline(StandardScaler(copy=False), GaussianNB())).fit(given, Y)
    assert_array_equal(
        scores.predict_proba(test), by_hand(make_pipeline(StandardScaler(), GaussianNB()), X, Y)
    )
    assert_array_equal(given, X)
    assert_array_equal(test, X_TEST)


@every_method
@pytest.mark.parametrize("n_rows", [1, 2])
def test_the_smallest_samples_have_an_answer(method, n_rows):
    labels = np.array([[1, 0, 1, 0, 0], [1, 1, 0, 0, 1]])[:n_rows]
    model = method(LogisticRegression(), **({"percent": 100} if method is native.EnsembleML else {}))
    scores = model.fit(X[:n_rows], labels).predict_proba(X_TEST)
    assert (scores[:, 0] > scores[:, 3]).all()


def test_a_search_reaches_the_learner():
    grid = {"estimator__C": [1e-9, 10.0]}
    search = GridSearchCV(native.ClassifierChain(LogisticRegression()), grid, scoring="f1_micro", cv=2)
    assert search.fit(X, Y).best_params_ == {"estimator__C": 10.0}


def test_nominal_counts_whether_the_method_or_its_learner_has_it():
    X, Y, X_test, nominal = Problem(0, 60, 4, COLUMN_KINDS).build()
    outer, inner, neither = (
        native.BinaryRelevance(native.NaiveBayes(nominal=its), nominal=own).fit(X, Y).predict_proba(X_test)
        for own, its in ((nominal, None), (None, nominal), (None, None))
    )
    assert_array_equal(inner, outer)
    assert not np.array_equal(outer, neither)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (native.BinaryRelevance(GaussianNB), r"GaussianNB\(\), and not its class"),
        (native.BinaryRelevance("SMO"), "must be a classifier, with fit and predict"),
        (native.BinaryRelevance(LinearRegression()), "is a regressor"),
        (native.BinaryRelevance(native.MLkNN()), "must learn one target"),
        (native.BinaryRelevance(native.J48(min_leaf=0)), "min_leaf must be"),
        (native.RAkEL(GaussianNB(), confidence=0.1), r"estimator=J48\(confidence=0.1\)"),
        (native.BaggingML(native.LabelCombination(), member="br"), "member cannot go with"),
        (native.BaggingML(native.ClassifierChain(order=[1, 0])), "each label's index once"),
        (native.HOMER(native.J48(nominal={0: 2}), nominal={1: 2}), "different values of nominal"),
    ],
)
def test_what_cannot_be_meant_is_refused(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, Y)


def test_a_classifier_that_takes_no_sparse_rows_gets_dense_ones():
    model = native.BinaryRelevance(GaussianNB())
    expected = model.fit(X, Y).predict_proba(X_TEST)
    scores = model.fit(sparse.lil_matrix(X), sparse.lil_matrix(Y)).predict_proba(sparse.lil_matrix(X_TEST))
    assert np.array_equal(scores, expected)


def test_sparse_rows_are_not_made_dense_past_the_limit_on_memory():
    X = sparse.eye_array(25_000, 28_000, format="csr")
    with pytest.raises(native.NotEnoughMemoryError, match=r"GaussianNB needs 5\.6 GB"):
        native.BinaryRelevance(GaussianNB()).fit(X, np.arange(25_000)[:, None] % 2)
