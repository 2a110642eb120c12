"""What `predict` makes of a learner's own rule, and of scores that are NaN."""

import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mekatwin
from mekatwin import bridge, native

RANDOM = np.random.default_rng(5)
X, TEST = RANDOM.normal(size=(2, 40, 3))
Y = (X + RANDOM.normal(size=X.shape) > 0.4).astype(int)
EAGER = FixedThresholdClassifier(LogisticRegression(), threshold=0.2)


class LeastLikely(LogisticRegression):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmin(axis=1)]


class ByPredictAlone:
    """The same decisions, with no probabilities from which a method could take others."""

    def __init__(self, learner):
        self.learner = learner

    def fit(self, X, y):
        self.learner.fit(X, y)
        return self

    def predict(self, X):
        return self.learner.predict(X)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "learner",
    [
        EAGER,
        make_pipeline(StandardScaler(), EAGER),
        TunedThresholdClassifierCV(LogisticRegression(), scoring="f1", cv=2, thresholds=8),
        SVC(probability=True, C=0.1, random_state=0),
    ],
)
@pytest.mark.parametrize("options", [{}, {"label_place": "last", "n_jobs": 2}])
def test_binary_relevance_predicts_what_its_learner_does(learner, options):
    model = native.BinaryRelevance(learner, threshold="own", **options).fit(X, Y)
    each = [(learner.fit(X, y).predict(TEST), learner.predict_proba(TEST)[:, 1]) for y in Y.T]
    decisions, scores = np.transpose(each, (1, 2, 0))
    assert (decisions != (scores >= 0.5)).any()
    assert (pickle.loads(pickle.dumps(model)).predict(TEST) == decisions).all()
    assert np.allclose(model.predict_proba(TEST), scores)
    assert (model.set_params(threshold=0.5).predict(TEST) == (scores >= 0.5)).all()


def test_a_chain_passes_on_what_its_learner_predicts():
    known, expected = np.empty((len(X), 0)), np.empty((len(TEST), 0))
    for y in Y.T:
        decided = EAGER.fit(np.hstack([known, X]), y).predict(np.hstack([expected, TEST]))
        known, expected = np.column_stack([known, y]), np.column_stack([expected, decided])
    assert (native.ClassifierChain(EAGER, order="columns").fit(X, Y).predict(TEST) == expected).all()


@pytest.mark.parametrize(
    "make",
    [
        native.MulanClassifierChain,
        native.QuickBinaryRelevance,
        native.BayesianClassifierChain,
        native.CalibratedLabelRanking,
        native.IncludeLabelsClassifier,
        native.LabelCombination,
        native.LabelPowerset,
        lambda it: native.LabelPowerset(it, scoring="labelset"),
        lambda it: native.LabelPowerset(it, scoring="marginal"),
        lambda it: native.HOMER(native.LabelPowerset(it, scoring="marginal"), n_clusters=2),
        lambda it: native.HOMER(it, n_clusters=2),
        lambda it: native.RAkEL(it, n_models=3, subset_size=2),
        lambda it: native.ClassifierTrellis(it, n_samples=0),
        lambda it: native.MulanWrapper(it, preset="BR"),
        lambda it: native.SubsetMapper(native.BinaryRelevance(it)),
        lambda it: native.MultiLabelStacking(LogisticRegression(), it),
        lambda it: native.BaggingML(native.ClassifierChain(it), n_members=3),
    ],
)
def test_decisions_come_from_predict_and_not_from_the_probabilities(make):
    contrary, without_scores, usual = (
        make(it).set_params(threshold="own").fit(X, Y).predict(TEST)
        for it in (LeastLikely(), ByPredictAlone(LeastLikely()), LogisticRegression())
    )
    assert (contrary == without_scores).all()
    assert (contrary != usual).any()


def test_a_powerset_scores_by_the_probability_of_the_class_that_its_learner_chose():
    scores, decisions = native.LabelPowerset(LeastLikely(), scoring="likeliest").fit(X, Y).outputs(TEST)
    least = LogisticRegression().fit(X, Y @ [4, 2, 1]).predict_proba(TEST).min(axis=1, keepdims=True)
    assert np.allclose(scores, np.where(decisions, least, 1 - least))


def test_the_second_level_of_mbr_decides_by_its_learner():
    scores, decisions = native.MBR(native.BinaryRelevance(EAGER)).fit(X, Y).outputs(TEST)
    assert (decisions == (scores >= 0.2)).all()


def test_a_run_with_the_threshold_own_takes_the_learners_decisions(tmp_path):
    data = mekatwin.Dataset(name="toy", X=X, Y=Y, feature_names=[*"abc"], label_names=[*"pqr"])

    def losses(learner, threshold):
        experiment = mekatwin.Experiment(
            data=[data],
            methods=[native.BinaryRelevance(learner)],
            protocol="cv",
            folds=2,
            engines=["native"],
            threshold=threshold,
            measures=["hamming_loss"],
            control=False,
        )
        return mekatwin.run_experiment(experiment, tmp_path / str(threshold))["hamming_loss"].tolist()

    assert losses(EAGER, "own") == losses(LogisticRegression(), 0.2)


def test_a_thresholder_in_java_decides_by_default():
    learner = "OneThreshold(MLkNN(), ExampleBasedRecall())"
    default, own, cut = (
        bridge.Mulan(learner=learner, **it).fit(X, Y).predict(TEST).tolist()
        for it in ({}, {"threshold": "own"}, {"threshold": 0.5})
    )
    assert default == own != cut


def test_an_extension_of_brknn_counts_by_default():
    model = native.BRkNN(extension="a").fit(X, Y)
    assert not (model.predict_proba(TEST) >= 0.5).any(axis=1).all()
    assert model.predict(TEST).any(axis=1).all()
    with pytest.raises(ValueError, match="extension would have no effect"):
        model.set_params(threshold=0.4).predict(TEST)


# Naive Bayes overflows on the constant columns, unless a test row lacks their values.
CONSTANT = np.column_stack([X[:, 0], np.zeros((len(X), 200))])
ONE_OVERFLOWS = np.vstack([CONSTANT[:1], np.where(np.arange(201), np.nan, CONSTANT[:2])])


@pytest.mark.parametrize("threshold", [0.5, 0.0, "own"])
@pytest.mark.parametrize("engine", ["native", "meka"])
@pytest.mark.parametrize(
    "text", ["meka.BR -W weka.classifiers.bayes.NaiveBayes", "mulan.BinaryRelevance(NaiveBayes())"]
)
def test_predict_refuses_scores_that_are_nan(text, engine, threshold):
    model = mekatwin.make_classifier(text, engine=engine, threshold=threshold).fit(CONSTANT, Y)
    is_nan = np.isnan(model.predict_proba(ONE_OVERFLOWS)).any(axis=1)
    assert is_nan.tolist() == [True, False, False]
    with pytest.raises(ValueError, match=r"1 of 3 rows.*NaN.*NaiveBayesMultinomial"):
        model.predict(ONE_OVERFLOWS)
    assert model.predict(ONE_OVERFLOWS[1:]).shape == (2, 3)


@pytest.mark.parametrize(
    "make",
    [
        native.ClassifierChain,
        native.LabelCombination,
        native.CalibratedLabelRanking,
        lambda it: native.RCut(native.BinaryRelevance(it)),
    ],
)
def test_predict_refuses_a_learners_nan_that_the_scores_hide(make):
    model = make(native.NaiveBayes()).fit(CONSTANT, Y)
    assert np.isfinite(model.predict_proba(ONE_OVERFLOWS)).all()
    with pytest.raises(ValueError, match="the learner has NaN"):
        model.predict(ONE_OVERFLOWS)
    assert model.fit(X, Y).predict(TEST).any()


def test_a_learner_by_itself_refuses_them_too():
    with pytest.raises(ValueError, match="NaN among their scores"):
        native.NaiveBayes().fit(CONSTANT, Y[:, 0]).predict(CONSTANT)
