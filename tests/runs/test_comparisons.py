"""What can be compared, and that a cell's row says what the method really scored."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import mekatwin
from mekatwin import Experiment, open_run, run_experiment
from mekatwin.methods.notation import split_methods
from mekatwin.runs.execution.computer import largest_difference
from mekatwin.runs.planning.lineup import line_up
from mekatwin.splits import cross_validation_split, nested_split
from runs.specimens import NEAREST, Nearest, assert_same_measures, toy_dataset

TOY = toy_dataset()
pytestmark = pytest.mark.usefixtures("computed")


def one_series(*methods, out=None, **fields):
    defaults = {"data": [TOY], "sizes": [12], "repeats": 1, "max_folds": 1, "control": False}
    return run_experiment(Experiment(methods=methods, **defaults | fields), out)


def test_a_nested_cell_is_the_method_on_the_rows_of_its_split():
    results = run_experiment(Experiment(data=[TOY], methods=["br"], sizes=[4, 8], repeats=2, seed=5))
    results = results[results.method == "br"]
    assert len(results) == 5 * 2 * 2
    for row in results.itertuples():
        split = nested_split(60, TOY.fingerprint, row.fold, row.repeat, seed=5)
        train = split.pool[: row.size]
        scores = (
            mekatwin.make_classifier("br").fit(TOY.X[train], TOY.Y[train]).predict_proba(TOY.X[split.test])
        )
        assert row.log_loss == mekatwin.log_loss(TOY.Y[split.test], scores)
        assert row.ranking_loss_half == mekatwin.ranking_loss(TOY.Y[split.test], scores, ties="half")
        assert row.status == "ok"
        assert row.fit_seconds > 0


def test_cross_validation_trains_on_all_the_other_folds():
    results = one_series(NEAREST, protocol="cv", sizes=None, folds=7, max_folds=None)
    assert results["size"].tolist() == [52, 51, 52, 51, 52, 51, 51]
    split = cross_validation_split(60, TOY.fingerprint, 3, 0, folds=7)
    scores = Nearest().fit(TOY.X[split.pool], TOY.Y[split.pool]).predict_proba(TOY.X[split.test])
    assert results.log_loss[3] == mekatwin.log_loss(TOY.Y[split.test], scores)


def test_a_given_training_file_keeps_its_order(toy_file, tmp_path, cli, no_report):
    test = toy_dataset(rows=20, seed=1)
    mekatwin.write_arff(test, tmp_path / "test.arff")
    flags = ["--data", toy_file, "--test", tmp_path / "test.arff", "--methods", "ecc", "--no-control"]
    assert cli("run", *flags, "--out", tmp_path / "out")[0] == 0
    (row,) = open_run(tmp_path / "out").results.itertuples()
    scores = mekatwin.make_classifier("ecc").fit(TOY.X, TOY.Y).predict_proba(test.X)
    assert (row.size, row.log_loss) == (60, mekatwin.log_loss(test.Y, scores))


def test_nominal_features_reach_the_method(tmp_path):
    codes = np.arange(60)[:, None] % 4
    names = {"feature_names": ["colour"], "label_names": ["odd", "even"], "categories": {0: tuple("abcd")}}
    data = mekatwin.Dataset(name="codes", X=codes, Y=np.hstack([codes % 2, 1 - codes % 2]), **names)
    one_series("br(min_leaf=1)", data=[data], keep_scores=True, out=tmp_path)
    run = open_run(tmp_path)
    train, test = run.rows("codes", 0, 0, 12)
    model = mekatwin.make_classifier("br", nominal={0: 4}, min_leaf=1).fit(data.X[train], data.Y[train])
    assert (
        run.scores("codes", "br(min_leaf=1)", "native", 0, 0, 12) == model.predict_proba(data.X[test])
    ).all()


def test_methods_get_telling_names():
    methods = [
        {"method": "mlknn(smoothing=2)", "grid": {"k": [1, 3]}},
        {"method": "cc", "name": "chain", "grid": {"seed": [1], "order": ["columns"]}},
        "meka.classifiers.multilabel.meta.BaggingML -I 5 -W meka.classifiers.multilabel.CC",
        "meka.RAkEL",
        "mulan.classifier.meta.RAkEL",
        "sklearn.multioutput.ClassifierChain(estimator=sklearn.svm.SVC(C=2))",
        KNeighborsClassifier(3),
    ]
    assert list(line_up(Experiment(methods=methods, control=False))) == [
        "mlknn(k=1, smoothing=2)",
        "mlknn(k=3, smoothing=2)",
        "chain(order=columns, seed=1)",
        "meka.BaggingML -I 5 -W CC",
        "meka.RAkEL",
        "mulan.RAkEL",
        "ClassifierChain(estimator=SVC(C=2))",
        "KNeighborsClassifier",
    ]


def test_a_list_of_methods_is_cut_only_between_methods():
    network = "meka.BR -W weka.classifiers.functions.MultilayerPerceptron -- -H 4,a"
    methods = ["br", "cc(order=[1,0], seed=2)", network, "mulan.MLkNN(3, 1.0)", "lp"]
    assert split_methods(", ".join(methods) + ",") == methods


@pytest.mark.parametrize("labels", [1, 3])
@pytest.mark.parametrize("estimator", [KNeighborsClassifier(1), LogisticRegression()])
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_scikit_learn_scores_constant_labels(estimator, labels, tmp_path):
    data = toy_dataset(labels=labels)
    data.Y[:, 0], data.Y[:, 2:] = 1, 0
    assert one_series(estimator, data=[data], keep_scores=True, out=tmp_path).status[0] == "ok"
    scores = open_run(tmp_path).scores("toy", type(estimator).__name__, "native", 0, 0, 12)
    assert scores.shape == (48, labels)
    assert (scores[:, 0] == 1).all()
    assert (scores[:, 2:] == 0).all()


def test_margins_rank_an_unseen_label_last_and_give_no_log_loss(tmp_path):
    data = toy_dataset()
    data.Y[:, 0] = 0
    row = one_series("sklearn.svm.LinearSVC", data=[data], keep_scores=True, out=tmp_path).iloc[0]
    assert (open_run(tmp_path).scores("toy", "LinearSVC", "native", 0, 0, 12).argmin(axis=1) == 0).all()
    assert row.status.startswith("invalid-scores: ")
    assert np.isnan(row.log_loss)
    assert 0 < row.ranking_loss < 0.5


def test_an_unseeded_estimator_gives_the_same_measures_twice():
    forest = "sklearn.ensemble.RandomForestClassifier(n_estimators=3)"
    assert_same_measures(one_series(forest), one_series(forest))


def test_an_estimator_cannot_spoil_the_rows_of_later_cells():
    class Scribbler(Nearest):
        def predict_proba(self, X):
            scores = super().predict_proba(X)
            X[:] = 0
            return scores

    scribbled, clean = (
        one_series({"method": it, "name": "a"}, sizes=[4, 8]) for it in (Scribbler(), Nearest())
    )
    assert_same_measures(scribbled, clean)


def test_scores_of_the_wrong_shape_are_a_status():
    class Narrow(Nearest):
        def predict_proba(self, X):
            return super().predict_proba(X)[:, 1:]

    assert one_series(Narrow()).status[0] == "invalid-scores: the scores have shape (48, 4), not (48, 5)"


def test_java_cells_give_the_measures_that_they_can_or_their_cause():
    nested = "meka.classifiers.multilabel.meta.BaggingML -I 5 -W meka.classifiers.multilabel.CC -- -W "
    methods = [
        nested + "weka.classifiers.functions.SMO",
        "meka.FW",
        "mulan.MMPLearner",
        "mulan.MLkNN(20, 1.0)",
    ]
    smo, votes, ranks, failed = one_series(*methods, measures="all", engines="meka").itertuples()
    assert (smo.engine, smo.status) == ("meka", "ok")
    assert votes.status.startswith("invalid-scores: ")
    assert np.isnan([votes.log_loss, ranks.log_loss, ranks.hamming_loss, failed.ranking_loss]).all()
    assert np.isfinite([votes.ranking_loss, votes.hamming_loss, ranks.ranking_loss, ranks.coverage]).all()
    assert failed.status.startswith("java-error: java.lang.IllegalArgumentException")


def test_nan_is_not_agreement():
    assert largest_difference(np.array([0.5, np.nan]), np.array([0.25, np.nan])) == 0.25
    assert largest_difference(np.array([0.5, np.nan]), np.array([0.5, 0.5])) == np.inf
