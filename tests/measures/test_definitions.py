"""The measures against values worked by hand, slow twins of the kernels, and scikit-learn."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics

import mekatwin
from measures.examples import EXAMPLES
from mekatwin import InputError
from mekatwin.measures import MEASURES, PAPER_MEASURES, TIE_RULES, measure_all
from mekatwin.measures.predictions import Predictions
from mekatwin.measures.thresholds import pcut1
from mekatwin_native import losses
from mekatwin_native.weka.sorting import weka_sort

Y = [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0]]
SCORES = [[0.9, 0.2, 0.2, 0.2], [1, 0, 0, 0], [0.5, 0.1, 0, 0]]
every_example = pytest.mark.parametrize(("truth", "scores"), EXAMPLES.values(), ids=EXAMPLES)


def slow_log_loss(truth, scores):
    def loss(y, p):
        likelihood = p if y else 1 - p
        if abs(y - p) < 1e-6:
            return 0
        return min(-math.log(likelihood) if likelihood else math.inf, math.log(len(truth)))

    return math.fsum(map(loss, truth.ravel().tolist(), scores.ravel().tolist())) / truth.size


def slow_ranking_loss(truth, scores, ties):
    losses = []
    for y, p in zip(truth, scores, strict=True):
        order = np.arange(len(p), dtype=np.int32)
        weka_sort(p.copy(), order)
        place = np.argsort(order)
        a, b = np.meshgrid(np.flatnonzero(y), np.flatnonzero(y == 0))
        tie = {"meka": place[a] < place[b], "mulan": a < b, "strict": 0, "half": 0.5, "worst": 1}[ties]
        losses.append(np.where(p[a] == p[b], tie, p[a] < p[b]).mean() if a.size else 0)
    return np.mean(losses)


def test_the_worked_example():
    assert mekatwin.log_loss(Y, SCORES) == pytest.approx(0.3871660150423622, abs=1e-15)
    by_rule = [mekatwin.ranking_loss(Y, SCORES, ties=ties) for ties in TIE_RULES]
    assert by_rule == pytest.approx([5 / 12, 1 / 3, 1 / 9, 11 / 36, 1 / 2], abs=1e-15)
    assert mekatwin.ranking_loss(Y, SCORES) == by_rule[0]
    assert pcut1(np.array(SCORES), 1) == pytest.approx(0.7)


def test_a_label_that_is_always_relevant_is_not_taken_for_irrelevant():
    assert mekatwin.log_loss(np.ones((4, 1)), np.full((4, 1), 0.9)) == pytest.approx(0.10536, abs=1e-5)


def test_log_loss_is_capped_by_the_number_of_rows():
    assert mekatwin.log_loss([[1]], [[0]]) == 0
    assert mekatwin.log_loss(np.ones((6000, 2)), np.zeros((6000, 2))) == pytest.approx(math.log(6000))


def test_scores_that_differ_in_the_last_bit_are_not_tied():
    assert mekatwin.ranking_loss([[1, 0]], [[np.nextafter(0.3, 1), 0.3]], ties="worst") == 0
    assert mekatwin.ranking_loss([[1, 0]], [[0.0, -0.0]], ties="worst") == 1


@every_example
def test_the_kernels_equal_their_slow_twins(truth, scores):
    expected = [slow_log_loss(truth, scores), *(slow_ranking_loss(truth, scores, t) for t in TIE_RULES)]
    measured = measure_all(truth, scores)
    assert measured.problem is None
    assert measured.values == pytest.approx(dict(zip(PAPER_MEASURES, expected, strict=True)), abs=1e-13)


@every_example
def test_sorting_and_comparing_agree_to_the_last_bit(truth, scores):
    given = Predictions(truth, scores)
    assert losses.by_sorting(given.truth, given.scores) == losses.by_comparing(given.truth, given.scores)


@every_example
def test_scikit_learn_agrees_where_it_has_the_rule(truth, scores):
    values = measure_all(truth, scores, names=MEASURES).values
    predicted = scores >= 0.5
    assert values["hamming_loss"] == pytest.approx(metrics.hamming_loss(truth, predicted))
    assert values["exact_match"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    if truth.shape[1] == 1:
        return  # scikit-learn takes one column for a two-class problem.
    expected = {
        "ranking_loss_worst": metrics.label_ranking_loss(truth, scores),
        "accuracy": metrics.jaccard_score(truth, predicted, average="samples", zero_division=1),
        "micro_f1": metrics.f1_score(truth, predicted, average="micro", zero_division=0),
        "macro_f1": metrics.f1_score(truth, predicted, average="macro", zero_division=0),
        "example_f1": metrics.f1_score(truth, predicted, average="samples", zero_division=0),
        "macro_precision": metrics.precision_score(truth, predicted, average="macro", zero_division=0),
        "average_precision": metrics.label_ranking_average_precision_score(truth, scores),
    }
    if varying := [label for label in range(truth.shape[1]) if np.ptp(truth[:, label])]:
        expected["macro_auc"] = np.mean([metrics.roc_auc_score(truth[:, j], scores[:, j]) for j in varying])
    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1e-12)


def test_coverage_is_one_less_than_scikit_learns_without_ties():
    truth, scores = EXAMPLES["distinct"]
    some = truth.any(axis=1)
    expected = metrics.coverage_error(truth[some], scores[some]) - 1
    assert mekatwin.measure("coverage", truth[some], scores[some]) == pytest.approx(expected)


def test_every_kind_of_matrix_gives_the_same_values_from_one_compilation():
    truth, scores = EXAMPLES["votes"]
    expected = measure_all(truth, scores, names=MEASURES)
    for convert in (np.ndarray.tolist, np.asfortranarray, pd.DataFrame, sparse.csr_array):
        for dtype in (bool, np.int64, np.float32):
            assert measure_all(convert(truth.astype(dtype)), convert(scores), names=MEASURES) == expected
    assert len(losses.by_comparing.signatures) == len(losses.summed_log_loss.signatures) == 1
    assert truth.flags.writeable and scores.flags.writeable


def test_own_decisions_count_in_place_of_a_cut():
    assert mekatwin.measure("exact_match", Y, SCORES, threshold="own", decisions=Y) == 1


def test_a_measure_that_one_label_cannot_have_is_no_fault_of_the_scores():
    values, problem = measure_all(*EXAMPLES["one label"], names=MEASURES)
    assert (set(MEASURES) - set(values), problem) == ({"harmonic_score"}, None)


def test_vote_counts_keep_all_but_log_loss():
    values, problem = measure_all(Y, np.multiply(SCORES, 10), names=MEASURES)
    assert set(MEASURES) - set(values) == {"log_loss", "log_loss_lim_l"}
    assert values["ranking_loss"] == pytest.approx(5 / 12)
    assert problem == "log loss needs scores from 0 to 1, and these run from 0.0 to 10.0"


def test_ranks_keep_only_the_measures_of_a_rows_order():
    values, problem = measure_all(Y, SCORES, names=MEASURES, ranks_only=True)
    assert set(values) == {
        *PAPER_MEASURES[1:],
        "one_error",
        "coverage",
        "average_precision",
        "one_error_mulan",
        "average_precision_mulan",
        "is_error",
        "error_set_size",
    }
    assert problem == "the method ranks labels without scoring them"


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_scores_that_are_not_finite_have_no_measure(bad):
    assert measure_all([[1, 0]], [[0.5, bad]]) == ({}, "1 of 2 scores are not finite")
    with pytest.raises(InputError, match="not finite"):
        mekatwin.ranking_loss([[1, 0]], [[0.5, bad]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mekatwin.log_loss([[1]], [[-0.1]]), "from 0 to 1"),
        (lambda: mekatwin.log_loss(SCORES, Y), "only 0 and 1, but has 0.9"),
        (lambda: mekatwin.log_loss(np.int8([[1, -1]]), [[1, 0]]), "but has -1"),
        (lambda: mekatwin.log_loss([[256, 1]], [[1, 0]]), "but has 256"),
        (lambda: mekatwin.log_loss([["yes"]], [[1]]), "Y must be a matrix of numbers"),
        (lambda: mekatwin.log_loss([1, 0], [1, 0]), r"shape \(rows, labels\)"),
        (lambda: mekatwin.log_loss(np.empty((0, 3)), np.empty((0, 3))), "at least one"),
        (lambda: mekatwin.log_loss(Y, SCORES[:2]), r"\(2, 4\), but Y has \(3, 4\)"),
        (lambda: mekatwin.ranking_loss(Y, SCORES, ties="mulen"), "Did you mean 'mulan'"),
        (lambda: mekatwin.measure("haming_loss", Y, SCORES), "Did you mean 'hamming_loss'"),
        (lambda: mekatwin.measure("accuracy", Y, SCORES, threshold="pcut1"), "needs train_cardinality"),
        (lambda: mekatwin.measure("accuracy", Y, SCORES, threshold=np.nan), "a number or 'pcut1'"),
        (lambda: mekatwin.measure("accuracy", Y, SCORES, threshold="pcut1", train_cardinality=5), "only 4"),
        (lambda: mekatwin.measure("accuracy", Y, SCORES, threshold="pcutl", train_cardinality=1), "by label"),
        (lambda: mekatwin.measure("accuracy", Y, SCORES, threshold="pcutl", train_cardinality=[1]), "has 1"),
        (lambda: mekatwin.measure("accuracy", Y, SCORES, threshold="own"), "needs the method's decisions"),
        (lambda: mekatwin.measure("harmonic_score", [[1]], [[1]]), "a relevant and an irrelevant"),
        (lambda: mekatwin.measure("macro_auc", [[1, 0]], [[1, 0]]), "some test rows have"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
