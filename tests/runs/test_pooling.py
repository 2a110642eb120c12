"""The folds of a cross-validation, averaged and pooled."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, hamming_loss, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from mekatwin import Experiment, InputError, measure_run, open_run, run_experiment
from runs.specimens import NEAREST, toy_dataset
from support import java

TOY = toy_dataset()
# Seven folds of sixty rows differ in size.
POOLED = Experiment(
    data=[TOY], methods=["br"], protocol="cv", folds=7, measures="all", aggregate="pooled", control=False
)
pytestmark = pytest.mark.usefixtures("computed")


def predictions(run, method, repeat=0):
    """Each fold's training rows, test rows and scores."""
    cells = run.results[(run.results.method == method) & (run.results["repeat"] == repeat)]
    for cell in cells.iloc[:, :6].itertuples(index=False):
        yield *run.rows("toy", *cell[3:]), run.scores(*cell)


def mekas_pooled_statistics(folds):
    """What MEKA's own cross-validation does with each fold's true labels and scores."""
    from jpype import JArray, JClass, JDouble, JInt

    results = []
    for truth, scores in folds:
        results.append(result := JClass("meka.core.Result")(len(truth), len(truth[0])))
        for relevant, row in zip(truth, scores, strict=True):
            result.predictions.add(JArray(JDouble)(row))
            result.actuals.add(JArray(JInt)(relevant))
    pooled = JClass("meka.core.MLEvalUtils").combinePredictions(results)
    for key, value in ("Type", "ML-CV"), ("Threshold", "0.5"):
        pooled.setInfo(key, value)
    statistics = JClass("meka.core.Result").getStats(pooled, "3")
    return {
        str(key): float(it) for key, it in statistics.items() if isinstance(it, JClass("java.lang.Double"))
    }


def test_pooled_measures_are_mekas_on_the_same_predictions(tmp_path):
    pooled = run_experiment(replace(POOLED, repeats=2), tmp_path)
    run = open_run(tmp_path)
    assert pooled[["repeat", "size", "status"]].values.tolist() == [[0, 52, "ok"], [1, 52, "ok"]]
    folds = [(TOY.Y[test].tolist(), scores.tolist()) for _, test, scores in predictions(run, "br", 1)]
    mekas = java.in_java(mekas_pooled_statistics, folds)
    names = {
        "log_loss": "Log Loss (lim. D)",
        "ranking_loss": "Rank loss",
        "hamming_loss": "Hamming loss",
        "exact_match": "Exact match",
        "accuracy": "Accuracy",
        "micro_f1": "F1 (micro averaged)",
        "macro_f1": "F1 (macro averaged by label)",
        "one_error": "One error",
        "average_precision": "Avg precision",
        "macro_auc": "AUROC (macro averaged)",
    }
    for ours, theirs in names.items():
        assert pooled[ours][1] == pytest.approx(mekas[theirs], abs=1e-12)
    assert pooled.log_loss.mean() > 1.3 * run.results.log_loss.mean()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "pooled.csv"), run.pooled, check_dtype=False)


def test_each_size_is_pooled_apart_and_a_failed_fold_is_not_passed_over(orders):
    (orders / "raise-8").touch()
    pooled = run_experiment(replace(POOLED, methods=[NEAREST], sizes=[8, 51]))
    assert pooled.status.tolist() == ["error: in fold 0, ArithmeticError: first line second line", "ok"]
    assert pooled.log_loss.isna().tolist() == [True, False]


def test_under_pcut1_each_fold_keeps_its_own_decisions(tmp_path):
    pooled = run_experiment(replace(POOLED, methods=["mlknn(k=5)"], folds=5, threshold="pcut1"), tmp_path)
    assert pooled.hamming_loss[0] == pytest.approx(open_run(tmp_path).results.hamming_loss.mean())


def test_the_mean_is_the_default_and_the_terminal_says_which_is_which(cli, toy_file, tmp_path, no_report):
    flags = ["--data", toy_file, "--methods", "br", "--protocol", "cv", "--out", out := tmp_path / "out"]
    text = cli("run", *flags, "--keep-scores")[1]
    assert "means over the folds" in text and "--aggregate pooled" in text
    assert open_run(out).pooled.empty and not (out / "pooled.csv").exists()
    text = cli("measure", out, "--aggregate", "pooled")[1]
    assert f"{open_run(out).pooled.log_loss[0]:.4f}" in text.partition("Pooled in that way")[2]
    cli("run", *flags, "--repeats", "2")
    assert len(open_run(out).pooled) == 4


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"protocol": "nested", "sizes": [2]}, "use the protocol cv"),
        ({"max_folds": 2}, "needs all 7 folds"),
        ({"aggregate": "pool"}, "Did you mean 'pooled'"),
    ],
)
def test_what_cannot_be_pooled_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        run_experiment(replace(POOLED, **fields))


def test_an_svm_decides_by_predict_and_ranks_by_its_margins(tmp_path):
    experiment = replace(POOLED, methods=["sklearn.svm.LinearSVC()"], folds=3, measures=["hamming_loss"])
    run_experiment(experiment, tmp_path)
    first = open_run(tmp_path).results
    pooled = measure_run(tmp_path, threshold=0.9, aggregate="pooled")
    run, truths, decisions = open_run(tmp_path), [], []
    for (train, test, scores), row in zip(
        predictions(run, "LinearSVC"), run.results.itertuples(), strict=True
    ):
        model = OneVsRestClassifier(LinearSVC(random_state=0)).fit(TOY.X[train], TOY.Y[train])
        truths.append(TOY.Y[test])
        decisions.append(model.predict(TOY.X[test]))
        assert row.hamming_loss == first.hamming_loss[row.fold] == hamming_loss(truths[-1], decisions[-1])
        assert row.macro_auc == pytest.approx(roc_auc_score(truths[-1], scores))
        assert np.isnan(row.log_loss) and "log loss needs probabilities" in row.status
    expected = f1_score(np.vstack(truths), np.vstack(decisions), average="macro")
    assert pooled.macro_f1[0] == pytest.approx(expected)
