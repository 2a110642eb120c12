"""Each measure against MEKA's and Mulan's own functions."""

import numpy as np
import pytest

from measures.examples import EXAMPLES
from mekatwin.measures import MEASURES, measure, measure_all
from mekatwin.measures.predictions import pcut1
from support import java

pytestmark = pytest.mark.parametrize(("truth", "scores"), EXAMPLES.values(), ids=EXAMPLES)


def meka(function, truth, answers):
    return java.call_static("meka.core.Metrics", function, truth, answers)


def test_meka_agrees(truth, scores):
    predicted = (scores >= 0.5).astype(int)
    expected = {
        "log_loss": meka("L_LogLossD", truth, scores),
        "ranking_loss": meka("L_RankLoss", truth, scores),
        "hamming_loss": meka("L_Hamming", truth, predicted),
        "exact_match": meka("P_ExactMatch", truth, predicted),
        "accuracy": meka("P_Accuracy", truth, predicted),
        "micro_f1": meka("P_FmicroAvg", truth, predicted),
        "macro_f1": meka("P_FmacroAvgL", truth, predicted),
        "one_error": meka("L_OneError", truth, scores),
        "average_precision": meka("P_AveragePrecision", truth, scores),
    }
    if (varying := np.ptp(truth, axis=0) > 0).any():
        expected["macro_auc"] = meka("P_macroAUROC", truth[:, varying], scores[:, varying])
    values = measure_all(truth, scores, names=MEASURES).values
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1e-12)


def test_mulan_agrees(truth, scores):
    in_mulan = {
        "ranking_loss_mulan": "RankingLoss",
        "coverage": "Coverage",
        "hamming_loss": "HammingLoss",
        "exact_match": "SubsetAccuracy",
        "accuracy": "ExampleBasedAccuracy",
    }
    expected = {name: java.mulan_measure(twin, truth, scores) for name, twin in in_mulan.items()}
    assert measure_all(truth, scores, names=in_mulan).values == pytest.approx(expected, abs=1e-12)


def test_pcut1_is_mekas_threshold(truth, scores):
    rows, labels = scores.shape
    for cardinality in 0, 1 / rows, 2 / rows, 2.5 / rows, truth.sum() / rows, labels - 0.5, labels:
        threshold = java.pcut1(scores, cardinality)
        assert pcut1(scores, cardinality) == threshold
        calibrated = measure("hamming_loss", truth, scores, threshold="pcut1", train_cardinality=cardinality)
        assert calibrated == np.mean((scores >= threshold) != truth)
